/** The memory folders on this machine. It runs with every report, so it starts no process. */
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { isWithin } from "../git/repo-path.ts";
import { warning } from "../machine/check.ts";
import type { Folder } from "../protocol/report.ts";
import { isWanted, roleInSetup } from "../protocol/setup.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { createDecoder, isNameOf, recallProject } from "./encoded-names.ts";
import { childrenOf, currentSurroundings, isGone, realPath, type Surroundings } from "./look.ts";
import { PLACES, type ToolPlace } from "./tools.ts";
import { fromWindows, windowsSideOf } from "./windows.ts";

type FolderFlag = "orphaned" | "split" | "shared";

export const FLAG_MEANINGS: Record<FolderFlag, string> = {
  orphaned: "its project folder is gone, so no agent reads it",
  split: "its project has another memory folder, and the agent reads only one",
  shared: "several projects write to it",
};

const FLAG_REMEDIES: Record<FolderFlag, string> = {
  orphaned: "If the project moved, run: memkeep restore AGENT --project NEW_PROJECT_DIR",
  split: "Move the notes into the folder that the agent reads. Run: memkeep discover",
  shared: "Rename one of the projects, unless they are meant to share their memory.",
};

export const warnOfFlags = (topic: string, folder: string, flags: FolderFlag[]) =>
  flags.map((flag) =>
    warning(topic, `${folder} is ${flag}: ${FLAG_MEANINGS[flag]}.`, FLAG_REMEDIES[flag]),
  );

export interface DiscoveredFolder extends Folder {
  flags: FolderFlag[];
  /** Set where an agent has lost this folder, so that adding a new agent would be wrong. */
  remedy?: string;
}

interface SeenFolder {
  place: ToolPlace;
  path: string;
  projects: string[];
  /** No folder on this machine has the name that this one was made from. */
  hasLostProject?: boolean;
}

export type Coverer = Pick<AgentConfig, "name" | "project" | "sources">;

/** Finds the agent that backs up a file or folder. */
export function covererFinder(agents: Coverer[]): (target: string) => string | null {
  const sources = agents.flatMap((agent) =>
    agent.sources.map(({ name, path, policy }) => ({ agent, name, policy, root: realPath(path) })),
  );
  return (target) => {
    const real = realPath(target);
    const source = sources.find(({ name, policy, root }) =>
      // A tool's folder holds its projects' memory too, which a set-up does not take.
      policy === "setup"
        ? [target, real].some(
            (at) => isWithin(at, root) && isWanted(roleInSetup(name, path.relative(root, at))),
          )
        : isWithin(real, root),
    );
    return source?.agent.name ?? null;
  };
}

/** Folders that outlive their projects, each with the projects that it may belong to. */
function searchStores(here: Surroundings, known: string[]): SeenFolder[] {
  const decode = createDecoder(here);
  return PLACES.flatMap((place) =>
    (place.stores?.(here) ?? [])
      .flatMap(childrenOf)
      .filter((dir) => holdsNotes(path.join(dir, "memory")))
      .map((dir): SeenFolder => {
        const [name, memory] = [path.basename(dir), path.join(dir, "memory")];
        const decoded = place.hasEncodedNames && decode(name);
        if (!decoded) return { place, path: memory, projects: [] };
        const { projects, isComplete } = decoded;
        if (projects.length > 0) return { place, path: memory, projects };
        const recalled = known.find((project) => isNameOf(name, project)) ?? recallProject(dir);
        return {
          place,
          path: memory,
          projects: [recalled ?? []].flat(),
          hasLostProject: isComplete,
        };
      }),
  );
}

function searchProjects(here: Surroundings, candidates: string[]): SeenFolder[] {
  return PLACES.flatMap((place) => {
    // Where a registry names the folders, one that is merely named like a project is not its own.
    const hasRegistry = place.stores && !place.hasEncodedNames;
    return (hasRegistry ? (place.projects?.(here) ?? []) : candidates).flatMap((project) =>
      [place.ofProject?.(here, project) ?? [], place.inProject?.(project) ?? []]
        .flat()
        // A folder with a caveat is a database, whose files may all be hidden, as under .dolt/.
        .filter((folder) => (place.caveat ? childrenOf(folder).length > 0 : holdsNotes(folder)))
        .map((folder) => ({ place, path: folder, projects: [project] })),
    );
  });
}

function searchSide(here: Surroundings, named: string[]): SeenFolder[] {
  const reach = (project: string) => fromWindows(here, project);
  const known = [...named, ...PLACES.flatMap((place) => place.projects?.(here) ?? [])].filter(
    (project) => path.isAbsolute(reach(project)),
  );
  const stored = searchStores(here, known);
  const ofUser = PLACES.flatMap((place) =>
    (place.ofUser?.(here) ?? [])
      .filter(holdsNotes)
      .map((at) => ({ place, path: at, projects: [] })),
  );
  const projects = new Set([...known, ...stored.flatMap((seen) => seen.projects)].map(reach));
  const living = [...projects].filter((project) => !isGone(project));
  const found: SeenFolder[] = [...stored, ...ofUser, ...searchProjects(here, living)];
  return found.map((seen) => ({ ...seen, projects: seen.projects.map(reach) }));
}

/** Each folder once. Its projects are those that exist or, failing that, those that did. */
function merge(folders: SeenFolder[]): SeenFolder[] {
  const byFolder = new Map<string, SeenFolder>();
  for (const seen of folders) {
    const key = realPath(seen.path);
    const first = byFolder.get(key);
    if (!first) byFolder.set(key, { ...seen });
    else first.projects = [...first.projects, ...seen.projects];
  }
  return [...byFolder.values()].map((seen) => {
    const rootOf = seen.place.rootOf ?? realPath;
    const living = seen.projects.filter((project) => !isGone(project)).map(rootOf);
    return { ...seen, projects: [...new Set(living.length > 0 ? living : seen.projects)] };
  });
}

function flagsOf(seen: SeenFolder, all: SeenFolder[], sides: Surroundings[]): FolderFlag[] {
  const { place, projects, hasLostProject } = seen;
  if (hasLostProject || (projects.length > 0 && projects.every(isGone))) return ["orphaned"];
  const storeOf = ({ path }: SeenFolder) =>
    sides.flatMap((side) => place.stores?.(side) ?? []).find((store) => isWithin(path, store));
  const isOtherAccount = (other: SeenFolder) => {
    const [own, others] = [storeOf(seen), storeOf(other)];
    return own !== undefined && others !== undefined && own !== others;
  };
  const isRival = (other: SeenFolder) =>
    other !== seen &&
    other.place === place &&
    other.projects.some((project) => projects.includes(project)) &&
    !isOtherAccount(other);
  return [
    ...(place.ofProject && all.some(isRival) ? (["split"] as const) : []),
    ...(projects.length > 1 ? (["shared"] as const) : []),
  ];
}

/** The result of each search of this round, by the projects that it was given. */
let sharedSearches: Map<string, SeenFolder[]> | undefined;

/** One search of the machine serves all the runs in `work`. A folder that appears meanwhile is the next round's. */
export function sharingSearches<Result>(work: () => Promise<Result>): Promise<Result> {
  sharedSearches = new Map();
  return work().finally(() => (sharedSearches = undefined));
}

/**
 * Every folder that holds notes, with the agent that backs it up. Folders inside projects are found
 * in the projects that some tool or agent knows, and in `moreProjects`.
 */
export function discoverFolders(
  agents: Coverer[],
  moreProjects: string[] = [],
  here: Surroundings = currentSurroundings(),
): DiscoveredFolder[] {
  const sides = [here, windowsSideOf(here) ?? []].flat();
  const named = [...agents.flatMap(({ project }) => project ?? []), ...moreProjects];
  const key = [...new Set(named)].join("\0");
  const folders =
    sharedSearches?.get(key) ??
    merge(sides.flatMap((side) => searchSide(side, side === here ? named : [])));
  sharedSearches?.set(key, folders);

  const findCoverer = covererFinder(agents);
  return folders
    .map((seen) => ({
      path: seen.path,
      tool: seen.place.tool,
      project: seen.projects[0] ?? null,
      agent: findCoverer(seen.path),
      flags: flagsOf(seen, folders, sides),
    }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The folders that some tool has worked in, and that are still there. */
export function listWorkingFolders(here: Surroundings = currentSurroundings()): string[] {
  const known = new Set(PLACES.flatMap((place) => place.projects?.(here) ?? []));
  return [...known].filter((dir) => path.isAbsolute(dir) && !isGone(dir));
}
