/** From a project to its memory, and from a memory folder to its tool. */
import path from "node:path";
import type { Source } from "../config/config.ts";
import { isWithin } from "../git/repo-path.ts";
import { parseSetupName } from "../protocol/setup.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { describeTool } from "../tools/all.ts";
import type { Housekeeping } from "../tools/description.ts";
import { discoverFolders } from "./discover.ts";
import { currentSurroundings, realPath, repoRootOf, type Surroundings } from "./look.ts";
import type { MemoryPlace, Tool } from "./tool.ts";
import { PLACES, TOOLS, type ToolPlace } from "./tools.ts";
import { windowsSideOf } from "./windows.ts";

/** The kind of place that a folder is, by this machine's settings or else by its path alone. */
export function recognise(
  folder: string,
  project: string | undefined,
  here: Surroundings = currentSurroundings(),
): ToolPlace | undefined {
  const isHere = (place: ToolPlace) =>
    place.ofUser?.(here).includes(folder) ||
    (project !== undefined && place.ofProject?.(here, project) === folder);
  return PLACES.find(isHere) ?? PLACES.find((place) => place.shape.test(folder));
}

/** The tool that keeps a project's notes in this folder only because a setting says so. */
export function findRedirectedTool(folder: string, project?: string): string | undefined {
  const place = recognise(folder, project);
  return place?.ofProject && !place.shape.test(folder) ? place.tool : undefined;
}

/** The tools in use that have worked on a project. */
export function toolsOfProject(
  project: string,
  here: Surroundings = currentSurroundings(),
): Tool[] {
  const hasSeen = ({ projects }: MemoryPlace) =>
    projects?.(here).some((seen) => belongsToProject(seen, project));
  return TOOLS.filter((tool) => tool.isInUse?.(here) && tool.places.some(hasSeen));
}

/** Where the project's tools will keep its notes. For a new project, the first tool that is in use. */
function foreseeMemory(project: string, here: Surroundings): string[] {
  const known = toolsOfProject(project, here);
  const likeliest = [...TOOLS.filter((tool) => tool.isInUse?.(here)), ...TOOLS].slice(0, 1);
  return (known.length > 0 ? known : likeliest).flatMap(({ places: [main] }) => {
    if (main?.ofProject) return main.ofProject(here, project);
    const folders = main?.ofUser?.(here) ?? [];
    return folders.some(holdsNotes) ? folders.filter(holdsNotes) : folders.slice(0, 1);
  });
}

/**
 * The folders with notes that tools read for a project, the main one first. If it has none of its
 * own, those that its tools use or will use.
 */
export function findProjectMemory(
  project: string,
  here: Surroundings = currentSurroundings(),
): string[] {
  const real = realPath(project);
  const found = discoverFolders([], [real], here);
  const isUsable = (place: ToolPlace, folder: string) => {
    const seen = found.find((candidate) => realPath(candidate.path) === realPath(folder));
    const isOwn = place.hasEncodedNames || seen?.project === real;
    return seen !== undefined && isOwn && !place.caveat;
  };
  const folders = PLACES.flatMap((place) =>
    [place.ofProject?.(here, real) ?? [], place.inProject?.(real) ?? []]
      .flat()
      .filter((folder) => isUsable(place, folder)),
  );
  const windows = windowsSideOf(here)?.userDir;
  for (const { path: at, project: own } of found)
    if (windows && own === real && isWithin(at, windows) && !isWithin(at, real)) folders.push(at);
  return folders.length > 0 ? [...new Set(folders)] : foreseeMemory(real, here);
}

/** Makes sure that each tool gives these folders to this project, and to no other. */
export function assignMemory(
  folders: string[],
  project: string | undefined,
  here: Surroundings = currentSurroundings(),
): void {
  if (project === undefined) return;
  const real = realPath(project);
  for (const folder of folders) recognise(folder, real, here)?.assign?.(here, folder, real);
}

/** What a source's tool prunes or archives in it by itself. */
export function housekeepingOf({ kind, name, path, policy }: Source): Housekeeping | undefined {
  if (policy === "setup") return describeTool(parseSetupName(name)?.tool)?.setup?.housekeeping;
  return kind === "memory" ? recognise(path, undefined)?.housekeeping : undefined;
}

/**
 * Where the same tool looks once the project is at `newProject`. The old paths need not exist.
 * Null for a folder that does not depend on its project, such as Codex's.
 */
export function relocateMemory(
  old: { memory: string; project: string | undefined },
  newProject: string,
  here: Surroundings = currentSurroundings(),
): string | null {
  const target = realPath(newProject);
  const place = recognise(old.memory, old.project, here);
  if (place?.ofProject) return place.ofProject(place.accountOf?.(here, old.memory) ?? here, target);
  if (place?.ofUser?.(here).includes(old.memory)) return null;
  // With the home folder for a project, every tool's own folder would seem to lie inside it.
  const isInside = old.project !== undefined && isWithin(old.memory, old.project);
  if (!old.project || !isInside || (place && !place.inProject)) return null;
  return path.join(target, path.relative(old.project, old.memory));
}

/** Whether work in `dir` is work on `project`: in it, below it, or in one of its worktrees. */
export function belongsToProject(dir: string, project: string): boolean {
  const real = realPath(project);
  return isWithin(realPath(dir), real) || repoRootOf(dir) === real;
}
