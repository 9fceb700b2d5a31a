/** The memory that no agent covers, and which of it the owner has removed on purpose. It contacts nothing. */
import * as z from "zod/mini";
import { findLastConfig, listAgents } from "../config/config.ts";
import type { DiscoveredFolder } from "../discovery/discover.ts";
import { recognise } from "../discovery/project-memory.ts";
import { listIfPresent } from "../machine/files.ts";
import { abbreviatePath, agentsStateDir, type Home } from "../machine/home.ts";
import { attempt, identityOf } from "../machine/paths.ts";
import { agentRecord } from "../machine/records.ts";
import { freeAgentName } from "../protocol/names.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import { readRuns } from "./run-log.ts";

/** The marks of a removed agent's folders, as they were when it was removed. */
export const removalMarks = agentRecord("removalMarks", z.array(z.string()));

/** What a folder is known by: its path, and its identity, which outlasts a rename. */
export function marksOf(folder: string): string[] {
  const identity = identityOf(folder);
  // Without a time of birth, a new folder that reuses the inode would pass for this one.
  return identity && !identity.endsWith(":0") ? [folder, identity] : [folder];
}

/** An agent whose config is only lost still has its runs, and was not removed. */
export function listRemoved(home: Home): string[] {
  return listIfPresent(agentsStateDir(home))
    .filter((name) => !listAgents(home).includes(name) && readRuns(home, name, 1).length === 0)
    .flatMap((name) => [
      ...(findLastConfig(home, name)?.sources.map(({ path }) => path) ?? []),
      ...(attempt(() => removalMarks(home, name).read()) ?? []),
    ]);
}

function remedyOf({ path, project, tool, remedy }: DiscoveredFolder): string {
  const caveat = recognise(path, undefined)?.caveat;
  if (remedy || !caveat) return remedy ?? "Run: memkeep add";
  // The guided set-up does not offer such a folder.
  const name = freeAgentName(`${project?.split("/").at(-1) ?? ""}-${tool}`, []);
  return `${caveat} To take this folder too, run: ${shellCommand("memkeep", "add", name, "--memory", path)}`;
}

export interface Uncovered {
  message: string;
  /** Null for what its owner has removed, which is no trouble. */
  remedy: string | null;
}

/** One for each remedy. */
export function listUncovered(home: Home, folders: DiscoveredFolder[]): Uncovered[] {
  const removed = listRemoved(home);
  const places = new Map<string | null, Set<string>>();
  for (const folder of folders.filter(({ agent }) => agent === null)) {
    const isRemoved = marksOf(folder.path).some((mark) => removed.includes(mark));
    const remedy = isRemoved ? null : remedyOf(folder);
    const place = abbreviatePath(folder.project ?? folder.path, home.userDir);
    places.set(remedy, (places.get(remedy) ?? new Set<string>()).add(place));
  }
  return Array.from(places, ([remedy, own]) => {
    const names = listSome([...own]);
    if (remedy) return { message: `No backup covers the memory of ${names}.`, remedy };
    return { message: `You removed ${names}, so no backup covers that.`, remedy };
  });
}
