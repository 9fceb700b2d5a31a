/** The memory that no agent covers, and which of it the owner has left out on purpose. It contacts nothing. */
import { readValidConfigs } from "../config/config.ts";
import type { DiscoveredFolder } from "../discovery/discover.ts";
import { recognise } from "../discovery/project-memory.ts";
import { findWorktreeTrackers } from "../discovery/project-parts.ts";
import { withFound } from "../discovery/source-names.ts";
import { findUncoveredTrackers, listLiveTrackers } from "../discovery/trackers.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { attempt } from "../machine/paths.ts";
import { freeAgentName } from "../protocol/names.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import { leftOutFinder } from "../sources/left-out.ts";
import { listRestoreGaps } from "./unrestored.ts";

function remedyOf({ path, project, tool, remedy }: DiscoveredFolder): string {
  const caveat = recognise(path, undefined)?.caveat;
  if (remedy || !caveat) return remedy ?? "Run: memkeep add";
  // The guided set-up does not offer such a folder.
  const name = freeAgentName(`${project?.split("/").at(-1) ?? ""}-${tool}`, []);
  return `${caveat} To take this folder too, run: ${shellCommand("memkeep", "add", name, "--memory", path)}`;
}

export interface Uncovered {
  message: string;
  /** False for what its owner has left out, and for a further tracker, which may well be code. */
  isGap: boolean;
  remedies: string[];
}

const orLeaveOut = (path: string) =>
  `If it needs no backup, run: ${shellCommand("memkeep", "discover", "--leave-out", path)}`;

/** The trackers that an agent's project and its worktrees have beside its own, less those that the owner took out of its config. */
function listTrackers(home: Home): Uncovered[] {
  const [agents, findLeftOut] = [readValidConfigs(home), leftOutFinder(home)];
  return agents.flatMap((config) => {
    const { known = [] } = attempt(() => readCoverageRecord(home, config.name)) ?? {};
    const own = listLiveTrackers(config);
    const { project = "" } = config;
    const ofWorktrees = project ? findWorktreeTrackers(project, agents) : [];
    // A worktree's may have the name of the project's tracker, and goes with its worktree. So it is a found source.
    const flagsFor = (path: string) =>
      ofWorktrees.includes(path)
        ? withFound([], [path], { project, machineId: readMachine(home).id }).flatMap(
            ({ name = "" }) => ["--memory", `${name}=${path}`],
          )
        : [...own, path].flatMap((tracker) => ["--tracker", tracker]);
    return [...findUncoveredTrackers(config, agents), ...ofWorktrees]
      .filter((path) => !known.includes(path) && !findLeftOut({ folders: [path] }))
      .map((path) => ({
        message: `${abbreviatePath(path, home.userDir)} looks like a tracker, and ${config.name} does not back it up.`,
        isGap: false,
        remedies: [
          `Run: ${shellCommand("memkeep", "add", config.name, ...flagsFor(path))}`,
          orLeaveOut(path),
        ],
      }));
  });
}

/** One for each remedy. */
export function listUncovered(home: Home, folders: DiscoveredFolder[]): Uncovered[] {
  const findLeftOut = leftOutFinder(home);
  const groups = new Map<string | null, DiscoveredFolder[]>();
  for (const folder of folders.filter(({ agent }) => agent === null)) {
    // Only the owner can say that a lookalike needs no backup.
    const isLeftOut = findLeftOut({ project: folder.project, folders: [folder.path] }) === "itself";
    const remedy = isLeftOut ? null : remedyOf(folder);
    groups.set(remedy, [...(groups.get(remedy) ?? []), folder]);
  }
  const memory = Array.from(groups, ([remedy, group]): Uncovered => {
    const places = group.map(({ project, path }) => abbreviatePath(project ?? path, home.userDir));
    const names = listSome([...new Set(places)]);
    if (!remedy)
      return {
        message: `You left out ${names}, so no backup covers that.`,
        isGap: false,
        remedies: [],
      };
    const only = group.length === 1 ? group[0]?.path : undefined;
    // A folder with a remedy of its own belongs to an agent whose project has moved.
    const remedies = group[0]?.remedy ? [remedy] : [remedy, orLeaveOut(only ?? "DIR")];
    return { message: `No backup covers the memory of ${names}.`, isGap: true, remedies };
  });
  const unrestored = listRestoreGaps(home).map((gap) => ({ ...gap, isGap: true }));
  return [...unrestored, ...memory, ...listTrackers(home)];
}
