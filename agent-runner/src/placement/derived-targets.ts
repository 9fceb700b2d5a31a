/** What follows from `--project`. A manifest has a say in it, so the result is checked. */
import path from "node:path";
import { FOUND_PREFIX, type Source } from "../config/config.ts";
import { currentSurroundings, isGone, realPath } from "../discovery/look.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import { claudeMemory } from "../discovery/tools/claude-code.ts";
import { TOOLS } from "../discovery/tools.ts";
import { isGitFolderName, isWithin, namesOf, toRawPath, toTextPath } from "../git/repo-path.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import type { StoredSource } from "./stored-sources.ts";

/** Keys, and files that other programs run or obey. */
const SENSITIVE = [
  /\/(\.ssh|\.gnupg|\.aws|\.husky|\.githooks)(\/|$)/i,
  ...TOOLS.flatMap(({ restore }) => restore?.obeyed ?? []),
];

const isKeyOrObeyed = (location: string) => SENSITIVE.some((pattern) => pattern.test(location));

export function isSensitive(location: string): boolean {
  return isKeyOrObeyed(location) || namesOf(toRawPath(location)).some(isGitFolderName);
}

export function reachesSensitive({ entries }: StoredSource, real: string): boolean {
  return (
    isSensitive(real) || entries.some((entry) => isKeyOrObeyed(`${real}/${toTextPath(entry.path)}`))
  );
}

/** Where a source is once its project is at `project`. Null if it does not depend on the project. */
export function followProject(
  source: Source,
  oldProject: string | undefined,
  project: string,
): string | null {
  if (source.kind === "memory") {
    return relocateMemory({ memory: source.path, project: oldProject }, project);
  }
  const isInside = oldProject !== undefined && isWithin(source.path, oldProject);
  return isInside ? path.join(project, path.relative(oldProject, source.path)) : null;
}

function derive(home: Home, source: StoredSource, oldProject: string | undefined, project: string) {
  const expand = (label: string | undefined) => label && resolvePath(label, home.userDir);
  const [lived, livedIn] = [expand(source.path), expand(oldProject)];
  const followed = lived && followProject({ kind: source.kind, path: lived }, livedIn, project);
  if (followed) return followed;
  // As with `add`, a project's memory is Claude Code's unless it is known to be another tool's.
  const isMain = source.kind === "memory" && source.name === undefined && !source.file;
  const isOtherTools = !!lived && recognise(lived, livedIn) !== undefined;
  return isMain && !isOtherTools ? claudeMemory(currentSurroundings(), realPath(project)) : null;
}

/** Null where the user must name the target. */
export function deriveTarget(
  home: Home,
  source: StoredSource,
  oldProject: string | undefined,
  project: string,
): string | null {
  const target = derive(home, source, oldProject, project);
  if (target === null) return null;
  const [real, realProject] = [realPath(target), realPath(project)];
  const isInProject = isWithin(target, project) || isWithin(target, realProject);
  // Inside a project that is the home folder, a manifest could name any of the user's files.
  const isHome = isWithin(realPath(home.userDir), realProject);
  const isToolsOwn =
    recognise(target, project)?.ofProject?.(currentSurroundings(), realProject) === target;
  if (isInProject && (!isWithin(real, realProject) || (isHome && !isToolsOwn))) return null;
  return reachesSensitive(source, real) ? null : target;
}

export const asideFolder = ({ userDir }: Home) => path.join(userDir, "memkeep-restored");

/**
 * A source that memkeep found in a worktree goes aside where that worktree is absent, since git makes no
 * worktree in a folder that has files. It is backed up from there.
 */
export function findAside(
  home: Home,
  agent: string,
  { name, file, path: label }: StoredSource,
  oldProject: string | undefined,
  project: string | undefined,
): string | null {
  if (!project || !oldProject || !label || !name?.startsWith(FOUND_PREFIX)) return null;
  const [lived, livedIn] = [
    resolvePath(label, home.userDir),
    resolvePath(oldProject, home.userDir),
  ];
  const place = recognise(lived, undefined);
  const isInWorkingFolder = place && (place.inProject ?? place.ofProject) && !place.stores;
  const dir = isInWorkingFolder ? lived.replace(place.shape, "") : file && path.dirname(lived);
  if (!dir || dir === lived || dir === livedIn) return null;
  const inner = isWithin(dir, livedIn) ? path.relative(livedIn, dir) : null;
  // Until the project is cloned, any plain folder of it may be yet to come.
  const mayCome = inner !== null && isGone(project) && !/(^|\/)\./.test(inner);
  if (mayCome || !isGone(inner === null ? dir : path.join(project, inner))) return null;
  return path.join(asideFolder(home), agent, name, file ? path.basename(lived) : "");
}
