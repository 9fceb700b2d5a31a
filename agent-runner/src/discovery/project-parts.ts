/** What belongs to an agent's project beside the sources that it names. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { covererFinder, discoverFolders } from "./discover.ts";
import { attempt, childrenOf, realPath, repoRootOf, textOf } from "./look.ts";
import { recognise } from "./project-memory.ts";
import { TOOLS } from "./tools.ts";

export const PRIVATE_FILES = TOOLS.flatMap(({ privateFiles = [] }) => privateFiles);

function worktreesOf(project: string): string[] {
  return childrenOf(path.join(project, ".git/worktrees"))
    .map((dir) => textOf(path.join(dir, "gitdir")).trim())
    .filter(Boolean)
    .map((dotGit) => path.dirname(path.resolve(project, ".git/worktrees/_", dotGit)));
}

/** The private files of the project and its worktrees that none of `agents` backs up. A worktree's mere copy needs no backup. */
export function findPrivateFiles(project: string, agents: AgentConfig[]): string[] {
  const present = PRIVATE_FILES.flatMap((name) => {
    const own = path.join(project, name);
    const others = worktreesOf(realPath(project)).map((worktree) => path.join(worktree, name));
    return [own, ...others.filter((file) => textOf(file) !== textOf(own))];
  }).filter((file) => attempt(() => fs.statSync(file).isFile()));
  return present.filter((file) => covererFinder(agents)(file) === null);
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
    .map((folder) => folder.path);
}

/** The URL of the repo's origin as its config spells it, without starting git. */
export function originOfCheckout(dir: string): string | undefined {
  const config = textOf(path.join(repoRootOf(dir), ".git/config"));
  return /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.*\S)/m.exec(config)?.[1];
}
