/** What follows from `--project`. A manifest has a say in it, so the result is checked. */
import path from "node:path";
import { FOUND_PREFIX, type Source } from "../config/config.ts";
import { dashed } from "../discovery/encoded-names.ts";
import { currentSurroundings, isGone, realPath } from "../discovery/look.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import { claudeMemory } from "../discovery/tools/claude-code.ts";
import { TOOLS } from "../discovery/tools.ts";
import { hasUsualName } from "../discovery/trackers.ts";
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

/** An agent's project and sources, as its config or its manifest has them. */
interface Layout {
  project?: string | undefined;
  sources: Source[];
}

/** The folder that is named after the project's path, in whatever home the project was. */
function findNamedAfter({ userDir }: Home, folders: string[], project: string) {
  const tail = dashed(isWithin(project, userDir) ? project.slice(userDir.length) : project);
  const nameOf = (folder: string) => path.basename(path.dirname(folder));
  const named = folders.filter((folder) => nameOf(folder).endsWith(tail));
  const homes = named.map((folder) => nameOf(folder).slice(0, -tail.length));
  // The name of ~/trees/api ends like that of ~/api.
  return named.find((_, at) => !homes.some((other) => homes[at]?.startsWith(`${other}-`)));
}

/**
 * A tool reads one folder for a project, and an agent may have several of that tool, such as a worktree's.
 * Only the project's own follows it, whichever is the main source. True for each of the others.
 */
export function isOutranked(
  home: Home,
  { kind, path: label }: Pick<StoredSource, "kind" | "path">,
  old: Layout | null,
  project: string,
): boolean {
  if (kind !== "memory" || !label || !old) return false;
  const expand = (each: string) => resolvePath(each, home.userDir);
  const [lived, livedIn] = [expand(label), old.project && expand(old.project)];
  const placeIn = (dir: string, memory: string) =>
    relocateMemory({ memory, project: livedIn }, dir) ?? memory;
  const target = placeIn(project, lived);
  const rivals = old.sources
    .filter((each) => each.kind === "memory")
    .toSorted((a, b) => Number(!!a.name) - Number(!!b.name))
    .map((each) => expand(each.path))
    .filter((each) => placeIn(project, each) === target);
  const findOwn = (dir: string) =>
    rivals.find((each) => placeIn(dir, each) === each) ?? findNamedAfter(home, rivals, dir);
  const own = rivals.includes(target) ? target : ((livedIn && findOwn(livedIn)) ?? rivals[0]);
  return rivals.length > 1 && own !== lived;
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
 * worktree in a folder that has files. It is backed up from there. `remakesFolders` exempts the project's plain
 * folders, any of which may be yet to come until the project is cloned.
 */
export function findAside(
  home: Home,
  agent: string,
  { name, file, path: label }: StoredSource,
  oldProject: string | undefined,
  project: string | undefined,
  remakesFolders = !!project && isGone(project),
): string | null {
  if (!project || !oldProject || !label || !name?.startsWith(FOUND_PREFIX)) return null;
  const [lived, livedIn] = [
    resolvePath(label, home.userDir),
    resolvePath(oldProject, home.userDir),
  ];
  const place = recognise(lived, undefined);
  const isInWorkingFolder = place && (place.inProject ?? place.ofProject) && !place.stores;
  const dir = isInWorkingFolder
    ? lived.replace(place.shape, "")
    : (file || hasUsualName(lived)) && path.dirname(lived);
  if (!dir || dir === lived || dir === livedIn) return null;
  const inner = isWithin(dir, livedIn) ? path.relative(livedIn, dir) : null;
  const mayCome = inner !== null && remakesFolders && !/(^|\/)\./.test(inner);
  if (mayCome || !isGone(inner === null ? dir : path.join(project, inner))) return null;
  return path.join(asideFolder(home), agent, name, file ? path.basename(lived) : "");
}
