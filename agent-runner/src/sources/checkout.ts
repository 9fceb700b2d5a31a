/** Reads a git checkout's own files, since a hook must not wait for git to start. */
import fs from "node:fs";
import path from "node:path";
import { isGone, realPath, textOf } from "../machine/paths.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";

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

/** The URL of the repo's origin as its config spells it, without starting git. */
export function originOfCheckout(dir: string): string | undefined {
  const config = textOf(path.join(repoRootOf(dir), ".git/config"));
  return /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.*\S)/m.exec(config)?.[1];
}

/** What tells another clone of a whole checkout. A folder that is none itself may lie in one, such as a home of dotfiles. */
export function codeOfCheckout(dir: string | null | undefined): string | undefined {
  const origin = dir && !isGone(path.join(dir, ".git")) && originOfCheckout(dir);
  return origin ? repoKeyOf(origin) : undefined;
}
