/** What a backup's notes gained in the last day. */
import { isConflictCopy } from "memkeep/protocol/conflicts";
import { placeOf } from "memkeep/protocol/layout";
import { MANIFEST_PATH } from "memkeep/protocol/manifest";
import { formatCount, plural, truncate } from "memkeep/protocol/text";
import { DAY } from "memkeep/protocol/time";
import { listSnapshots, type Snapshot } from "memkeep/repository/changes";
import { listCommitsOf } from "memkeep/repository/history";
import { findLogs } from "memkeep/sweep/boards/tracker-files";
import { isNote } from "memkeep/sweep/decode";
import { groupBy } from "memkeep/sweep/identity";
import { readFrontMatter } from "memkeep/sweep/markdown/front-matter";
import { type Backup, readLines } from "../checks/backup.ts";
import { pathsOf } from "./backup-files.ts";
import type { Learned } from "./tracker.rules.ts";

const QUOTED = { notes: 30, lines: 8, chars: 400 };
const CHANGES = { added: "new", modified: "changed", deleted: "deleted" } as const;

/** An index's entry only repeats the note that it lists. */
export const INDEX_ENTRY = /^\s*[-*] \[[^\]]*\]\([^):]*\.md\)/;

/**
 * The index of the first backup among these snapshots, or their count if it is older. Its notes are not news,
 * since they were written at some earlier time. Only the oldest snapshot is asked for a manifest, because finding
 * that a commit has none reads all of its history.
 */
async function findFirstBackup({ repo, manifest, commit: tip }: Backup, snapshots: Snapshot[]) {
  const since = snapshots.at(-1)?.parent;
  if (since === undefined) return 0;
  if (since !== null && (manifest === null || (await repo.readManifest(since))))
    return snapshots.length;
  if (manifest === null) return snapshots.length - 1;
  const first = (await listCommitsOf(repo, MANIFEST_PATH, { since: since ?? undefined, tip })).at(
    -1,
  );
  return snapshots.findIndex(({ commit }) => commit === first?.commit);
}

/** Each file's change over all these snapshots, which are newest first. */
function netChanges(snapshots: Snapshot[], now: number) {
  const all = snapshots.flatMap(({ files, at }) => files.map((file) => ({ ...file, at })));
  return [...groupBy(all, ({ path }) => path)].flatMap(([path, changes]) => {
    const [{ after = null, at = 0 } = {}, { before = null } = {}] = [changes[0], changes.at(-1)];
    const change: Learned["change"] = !before ? "added" : after ? "modified" : "deleted";
    return before === after ? [] : { path, change, at: Math.min(at, now), before, after };
  });
}

/** Such as "1 new note, 2 changed". */
function summarise(notes: Learned[]): string {
  return Object.entries(CHANGES)
    .map(([kind, word]) => ({ word, count: notes.filter(({ change }) => change === kind).length }))
    .filter(({ count }) => count > 0)
    .map(({ word, count }, index) =>
      index === 0 ? plural(count, `${word} note`) : `${formatCount(count)} ${word}`,
    )
    .join(", ");
}

/** `oldestAt` is when the oldest of the day's snapshots was made. */
export async function readNotesOf(backup: Backup, now: number) {
  const { repo, commit, manifest } = backup;
  const snapshots = await listSnapshots(repo, commit, { period: { since: now - DAY, now } });
  const oldestAt = snapshots.at(-1)?.at ?? null;
  const hasFirstBackup = snapshots.splice(await findFirstBackup(backup, snapshots)).length > 0;
  const changes = netChanges(snapshots, now);
  const paths = new Set(pathsOf(backup));
  const logs = new Set(findLogs([...paths], manifest));
  const arrived = new Set(changes.map(({ after }) => after));
  const ofNotes = changes
    .filter(({ path }) => isNote(path) && placeOf(path, manifest).kind === "memory")
    .filter(({ path }) => !logs.has(path) && !isConflictCopy(path, paths))
    .filter(({ change, before }) => change !== "deleted" || !arrived.has(before));

  const quoted = ofNotes.slice(0, QUOTED.notes);
  const linesOf = await readLines(
    repo,
    quoted.flatMap(({ before, after }) => [before, after]),
  );
  // A line that moved from one note to another is not news.
  const known = new Set(quoted.flatMap(({ before }) => linesOf(before) ?? []));
  const gone = new Set(changes.map(({ change, before }) => change === "deleted" && before));
  const notes = ofNotes.flatMap(({ path, change, at, after }): Learned | [] => {
    if (gone.has(after)) return [];
    const all = linesOf(after);
    if (!all) return { path, change, at, lines: [], newLines: null };
    const fresh = all
      .slice(readFrontMatter(all).length)
      .filter((line) => line.trim() !== "" && !known.has(line) && !INDEX_ENTRY.test(line));
    if (after && fresh.length === 0 && path.endsWith("/MEMORY.md")) return [];
    const lines = fresh.slice(0, QUOTED.lines).map((line) => truncate(line, QUOTED.chars));
    return { path, change, at, lines, newLines: fresh.length };
  });
  const otherwise =
    changes.length > 0
      ? `${plural(changes.length, "file")} changed`
      : hasFirstBackup
        ? "First backup"
        : "";
  return { notes, oldestAt, summary: summarise(notes) || otherwise };
}
