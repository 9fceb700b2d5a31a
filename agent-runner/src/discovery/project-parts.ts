/** What belongs to an agent's project beside the sources that it names. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { isWithin } from "../git/repo-path.ts";
import { blobId } from "../git/tree.ts";
import { covererFinder, discoverFolders, listWorkingFolders } from "./discover.ts";
import { isNameOf } from "./encoded-names.ts";
import { attempt, childrenOf, isGone, realPath, repoRootOf, textOf } from "./look.ts";
import { recognise } from "./project-memory.ts";
import { TOOLS } from "./tools.ts";
import { findUncoveredTrackers } from "./trackers.ts";

export const PRIVATE_FILES = TOOLS.flatMap(({ privateFiles = [] }) => privateFiles);

export function worktreesOf(project: string): string[] {
  return childrenOf(path.join(project, ".git/worktrees"))
    .map((dir) => textOf(path.join(dir, "gitdir")).trim())
    .filter(Boolean)
    .map((dotGit) => path.dirname(path.resolve(project, ".git/worktrees/_", dotGit)));
}

/** Whether a tool has named this memory folder after one of the project's worktrees. */
export const isWorktreesMemory = (folder: string, project: string) =>
  worktreesOf(realPath(project)).some((dir) => isNameOf(path.basename(path.dirname(folder)), dir));

function listPaths(target: string): string[] {
  const names = attempt(() => fs.readdirSync(target, { recursive: true, encoding: "utf8" }));
  return (names ?? [""]).map((name) => path.join(target, name));
}

/** A new worktree has a copy of what the project's git tracks, and often of its private files. */
function isMereCopy(target: string, project: string): boolean {
  const worktree = worktreesOf(project).find((dir) => isWithin(target, dir));
  if (worktree === undefined) return false;
  return listPaths(target).every(
    (file) => textOf(file) === textOf(path.join(project, path.relative(worktree, file))),
  );
}

/** Whether the worktree's git has each file as it is. Its index holds the id of each blob, so git need not be started. */
function isInGit(target: string, worktree: string): boolean {
  const gitDir = /^gitdir: (.+)$/m.exec(textOf(path.join(worktree, ".git")))?.[1] ?? ".git";
  const index = attempt(() => fs.readFileSync(path.resolve(worktree, gitDir, "index")));
  return listPaths(target).every((file) => {
    const bytes = attempt(() => fs.statSync(file).isFile() && fs.readFileSync(file));
    return !bytes || index?.includes(Buffer.from(blobId(bytes), "hex"));
  });
}

/** The trackers in the project's worktrees whose text is neither in git, nor in the project, nor in a backup of `agents`. */
export function findWorktreeTrackers(project: string, agents: AgentConfig[]): string[] {
  const real = realPath(project);
  return worktreesOf(real).flatMap((worktree) =>
    findUncoveredTrackers({ project: worktree, sources: [], name: "" }, agents).filter(
      (each) => !isMereCopy(each, real) && !isInGit(each, worktree),
    ),
  );
}

/** The private files that none of `agents` backs up: in the project, its worktrees, and its subfolders that a tool has worked in. */
export function findPrivateFiles(
  project: string,
  agents: AgentConfig[],
  working = listWorkingFolders(),
): string[] {
  const real = realPath(project);
  const inner = working.filter((dir) => dir.startsWith(`${real}/`) && repoRootOf(dir) === real);
  return [...new Set([project, ...worktreesOf(real), ...inner])]
    .flatMap((dir) => PRIVATE_FILES.map((name) => path.join(dir, name)))
    .filter((file) => !isGone(file) && attempt(() => fs.statSync(file).isFile()))
    .filter((file) => !isMereCopy(file, real) && covererFinder(agents)(file) === null);
}

/** The memory folders of the project, its subagents and its worktrees that none of `agents` backs up. */
export function findUncoveredMemory(project: string, agents: AgentConfig[]): string[] {
  const real = realPath(project);
  // Not any folder below it: a project can be the parent of other projects.
  const isOwn = (dir: string | null) =>
    dir !== null && (realPath(dir) === real || repoRootOf(dir) === real);
  return discoverFolders(agents, [project, ...worktreesOf(real)])
    .filter((folder) => folder.agent === null && isOwn(folder.project))
    .filter(
      (folder) => !folder.flags.includes("shared") && !recognise(folder.path, project)?.caveat,
    )
    .map((folder) => folder.path)
    .filter((folder) => !isMereCopy(folder, real));
}

/** The living project whose memory a tool keeps in this folder. */
export function findProjectOf(folder: string): string | undefined {
  const found = discoverFolders([]).find((each) => each.path === folder);
  return (found?.flags.length === 0 && found.project) || undefined;
}
