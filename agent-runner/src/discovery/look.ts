/** Looks at other programs' files, any of which may be missing, unreadable or malformed. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt, realPath } from "../machine/paths.ts";
import { errnoOf } from "../protocol/failure.ts";
import { parseJson } from "../protocol/text.ts";
import { fieldOf } from "../tools/json.ts";

export { attempt, realPath };

/** What decides where a tool keeps its files. */
export interface Surroundings {
  userDir: string;
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
  /** For the Windows side of WSL: the folder in which its drives are mounted. */
  drives?: string;
}

export function currentSurroundings(): Surroundings {
  return { userDir: os.homedir(), env: process.env, platform: process.platform };
}

export function textOf(file: string): string {
  // Most of these files are absent, and asking is far cheaper than an exception.
  return (fs.existsSync(file) && attempt(() => fs.readFileSync(file, "utf8"))) || "";
}

export function jsonField(file: string, key: string): unknown {
  const text = textOf(file);
  return text.includes(key) ? fieldOf(parseJson(text), key) : undefined;
}

export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, found]) => found ?? []);
}

export function childrenOf(dir: string): string[] {
  const names = (fs.existsSync(dir) && attempt(() => fs.readdirSync(dir))) || [];
  return names.sort().map((name) => path.join(dir, name));
}

/** A folder that this process may not look at is not gone. */
export function isGone(target: string): boolean {
  try {
    return fs.statSync(target, { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return errnoOf(error) === "ENOTDIR";
  }
}

/** The main checkout of the repo that holds `dir`, from any worktree. Outside git, `dir` itself. */
export function repoRootOf(dir: string): string {
  const start = realPath(dir);
  for (let folder = start; ; folder = path.dirname(folder)) {
    const dotGit = path.join(folder, ".git");
    if (fs.existsSync(dotGit)) return mainCheckoutOf(dotGit) ?? folder;
    if (folder === path.dirname(folder)) return start;
  }
}

/** The root of the repo, for a project that is a folder inside one. */
export function findCheckoutAbove(project: string): string | undefined {
  const [real, root] = [realPath(project), repoRootOf(project)];
  return real.startsWith(`${root}/`) ? path.resolve(project, path.relative(real, root)) : undefined;
}

function mainCheckoutOf(dotGit: string): string | null {
  const gitDir = /^gitdir: (.+)$/m.exec(textOf(dotGit))?.[1];
  if (!gitDir) return null;
  const own = path.resolve(path.dirname(dotGit), gitDir);
  // A submodule has no commondir: it is a repo of its own.
  const common = textOf(path.join(own, "commondir")).trim();
  if (common === "") return null;
  const shared = realPath(path.resolve(own, common));
  return path.basename(shared) === ".git" ? path.dirname(shared) : shared;
}
