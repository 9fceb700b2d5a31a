/** The memory that no agent covers, and which of it the owner has left out on purpose. It contacts nothing. */
import type { DiscoveredFolder } from "../discovery/discover.ts";
import { leftOutFinder } from "../discovery/left-out.ts";
import { recognise } from "../discovery/project-memory.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { freeAgentName } from "../protocol/names.ts";
import { listSome, shellCommand } from "../protocol/text.ts";

function remedyOf({ path, project, tool, remedy }: DiscoveredFolder): string {
  const caveat = recognise(path, undefined)?.caveat;
  if (remedy || !caveat) return remedy ?? "Run: memkeep add";
  // The guided set-up does not offer such a folder.
  const name = freeAgentName(`${project?.split("/").at(-1) ?? ""}-${tool}`, []);
  return `${caveat} To take this folder too, run: ${shellCommand("memkeep", "add", name, "--memory", path)}`;
}

export interface Uncovered {
  message: string;
  /** Null for what its owner has left out, which is no trouble. */
  remedy: string | null;
}

/** One for each remedy. */
export function listUncovered(home: Home, folders: DiscoveredFolder[]): Uncovered[] {
  const findLeftOut = leftOutFinder(home);
  const places = new Map<string | null, Set<string>>();
  for (const folder of folders.filter(({ agent }) => agent === null)) {
    // A new clone may be new work, so only the owner can say that it needs no backup.
    const isLeftOut = findLeftOut({ project: folder.project, folders: [folder.path] }) === "itself";
    const remedy = isLeftOut ? null : remedyOf(folder);
    const place = abbreviatePath(folder.project ?? folder.path, home.userDir);
    places.set(remedy, (places.get(remedy) ?? new Set<string>()).add(place));
  }
  return Array.from(places, ([remedy, own]) => {
    const names = listSome([...own]);
    if (remedy) return { message: `No backup covers the memory of ${names}.`, remedy };
    return { message: `You left out ${names}, so no backup covers that.`, remedy };
  });
}
