/** Reads a backup's board, and dates each item by the versions of the board that had it as it is. */
import { plural } from "memkeep/protocol/text";
import { listCommitsOf } from "memkeep/repository/history";
import { type Board, LARGEST_BOARD_MIB } from "memkeep/sweep/boards/board";
import { type BoardFiles, findBoard } from "memkeep/sweep/boards/tracker-files";
import type { Age } from "../checks/age.rules.ts";
import { type Backup, readBackup } from "../checks/backup.ts";
import { pathOnMachine } from "../checks/on-machine.rules.ts";
import { parseAside } from "../checks/parse-aside.ts";
import { pathsOf, readFiles, versionsToRead } from "./backup-files.ts";
import { thinningOut, type Tracker } from "./tracker.rules.ts";

const MOST_VERSIONS = 40;
const MOST_RENAMES = 3;

interface Version extends Board {
  backup: Backup;
  found: BoardFiles;
  bytes: number;
}

interface EarlierBoard {
  commit: string;
  board: NonNullable<Tracker["board"]>;
}

async function readVersion(backup: Backup): Promise<Version | null> {
  const found = findBoard(pathsOf(backup), backup.manifest);
  if (!found) return null;
  const { files, bytes } = await readFiles(backup, found.files, LARGEST_BOARD_MIB * 2 ** 20);
  if (files && files.length > 0) {
    const location = pathOnMachine(found.path, backup.manifest);
    const board = await parseAside("readBoard", { ...found, files, location }, bytes);
    return { ...board, backup, found, bytes };
  }
  const cause = files
    ? "the agent's config names it, and the backup has no board there"
    : `it is over the limit of ${LARGEST_BOARD_MIB} MiB`;
  return { format: null, items: [], unread: [{ file: found.path, cause }], backup, found, bytes };
}

const keysOf = (version: Version | null) => new Set(version?.items.map(({ key }) => key));

/** Walks back until each of these items has been seen to change. */
async function findAges(
  newest: Version,
  keys: Set<string>,
  earlier: EarlierBoard | null,
  renames = 0,
): Promise<Map<string, Age>> {
  const { repo, commit: tip } = newest.backup;
  const commits = await listCommitsOf(repo, newest.found.path, { since: earlier?.commit, tip });
  const steps = thinningOut(commits.length, versionsToRead(newest.bytes, MOST_VERSIONS));
  const ages = new Map<string, Age>();
  let unchanged = [...keys];
  for (const [step, position] of steps.entries()) {
    const { commit = tip, at = 0 } = commits[position] ?? {};
    const had = step === 0 ? keys : keysOf(await readVersion(await readBackup(repo, commit)));
    unchanged = unchanged.filter((key) => had.has(key));
    if (unchanged.length === 0) return ages;
    const orEarlier = (steps[step + 1] ?? commits.length) > position + 1;
    for (const key of unchanged) ages.set(key, { since: at, orEarlier });
  }
  const older = earlier
    ? new Map(earlier.board.items.map(({ key, since, orEarlier }) => [key, { since, orEarlier }]))
    : await findAgesBefore(newest, commits.at(-1)?.commit, new Set(unchanged), renames);
  for (const key of unchanged) {
    const age = ages.get(key) ?? { since: null, orEarlier: false };
    ages.set(key, older ? (older.get(key) ?? age) : { ...age, orEarlier: true });
  }
  return ages;
}

/** The ages on a board that had another name before `commit`. Null where there was none. */
async function findAgesBefore(
  { backup: { repo } }: Version,
  commit: string | undefined,
  keys: Set<string>,
  renames: number,
) {
  const parent = commit && renames < MOST_RENAMES && (await repo.resolveCommit(`${commit}^`));
  const version = parent ? await readVersion(await readBackup(repo, parent)) : null;
  if (!version?.format) return null;
  const kept = [...keysOf(version)].filter((key) => keys.has(key));
  return findAges(version, new Set(kept), null, renames + 1);
}

function remarksOn({ found, unread }: Version): string[] {
  const [first] = unread;
  if (!first) return [];
  if (first.file === found.path) return [`The board, ${found.path}, was not read: ${first.cause}.`];
  return [
    `Not read: ${plural(unread.length, "file")} of the board, such as ${first.file}: ${first.cause}.`,
  ];
}

/** With the reading of an earlier commit, only the versions since are read. */
export async function readBoardOf(
  backup: Backup,
  now: number,
  earlier: EarlierBoard | null,
): Promise<Pick<Tracker, "board" | "remarks">> {
  const version = await readVersion(backup);
  if (!version?.format) return { board: null, remarks: version ? remarksOn(version) : [] };
  const { path, isFolder } = version.found;
  const ages = await findAges(
    version,
    keysOf(version),
    earlier?.board.path === path ? earlier : null,
  );
  const items = version.items.map((item) => {
    const { since = null, orEarlier = false } = ages.get(item.key) ?? {};
    // A commit's date is by its machine's clock, which may run ahead.
    return { ...item, since: Math.min(since ?? now, now), orEarlier };
  });
  return { board: { path, isFolder, items }, remarks: remarksOn(version) };
}
