/** An agent's history, read from its mirror. Paths and contents are users' text: never markup. */
import { toTextPath } from "memkeep/git/repo-path";
import { MODE } from "memkeep/git/tree";
import { truncate } from "memkeep/protocol/text";
import {
  findLog,
  listRows,
  listSnapshots as listChanges,
  readBlobSizes,
  type Snapshot as Stored,
  type SnapshotRow as StoredRow,
} from "memkeep/repository/changes";
import { type FileDiff, readDiff, readRenames } from "memkeep/repository/diff";
import type { Commit } from "memkeep/repository/history";
import { findSnapshot } from "memkeep/repository/message";
import type { Repository } from "memkeep/repository/repository";
import { SEARCH_LIMITS } from "memkeep/search/query";
import { linesOf, openBackup, SHOWN_BYTES } from "../checks/backup.ts";

const QUOTED = { files: 8, lines: 3, chars: 200 };

export type { FileDiff };

type WithRenames<Each> = Omit<Each, "files"> & { files: Omit<FileDiff, "lines">[] };
export type Snapshot = WithRenames<Stored>;
export type SnapshotRow = WithRenames<StoredRow>;

/** Finding renames reads the files, so it is done only where one went and another came. */
async function withRenames<Each extends Stored>(repo: Repository, snapshots: Each[]) {
  const shown: WithRenames<Each>[] = [];
  for (const snapshot of snapshots) {
    const has = (kind: string) => snapshot.files.some(({ change }) => change === kind);
    const renames =
      has("added") && has("deleted") ? await readRenames(repo, snapshot.commit) : null;
    const oldPaths = new Set(renames?.values());
    const files = snapshot.files
      .filter(({ path }) => !oldPaths.has(path))
      .map(({ path, change }) => {
        const from = renames?.get(path);
        return { path, from, change: from ? ("renamed" as const) : change };
      });
    shown.push({ ...snapshot, files });
  }
  return shown;
}

export interface SnapshotFile {
  path: string;
  bytes: number;
  isLink: boolean;
}

/** Null unless the commit is in the history that the remote now has, so nothing set aside is shown. */
async function openAt(agentId: string, revision: string | undefined) {
  const mirror = await openBackup(agentId);
  if ("reason" in mirror || (revision !== undefined && !/^[0-9a-f]{7,40}$/.test(revision)))
    return null;
  const { repo, head } = mirror;
  const commit = revision === undefined ? head : await findSnapshot(repo, head, revision);
  return commit ? { repo, commit } : null;
}

export async function hasSnapshot(agentId: string, commit: string): Promise<boolean> {
  return (await openAt(agentId, commit)) !== null;
}

interface Listing {
  /** The head, if left out. The last one's `parent` starts the next page. */
  from?: string | undefined;
  take?: number;
}

/** Newest first. */
export async function listSnapshots(agentId: string, { from, take = 30 }: Listing = {}) {
  const found = await openAt(agentId, from);
  if (!found) return [];
  return withRenames(found.repo, await listChanges(found.repo, found.commit, { take }));
}

/** Newest first, with those that changed only the log folded. */
export async function listSnapshotRows(agentId: string, { from, take = 30 }: Listing) {
  const found = await openAt(agentId, from);
  if (!found) return [];
  const { repo, commit } = found;
  return withRenames(repo, await listRows(repo, commit, await findLog(repo, commit), take));
}

/** The newest, if `commit` is undefined. */
export async function readSnapshot(agentId: string, commit: string | undefined) {
  return (await listSnapshots(agentId, { from: commit, take: 1 }))[0] ?? null;
}

export async function readSnapshotDiff(agentId: string, commit: string) {
  const found = await openAt(agentId, commit);
  return found && readDiff(found.repo, found.commit, SHOWN_BYTES);
}

async function readEntries(repo: Repository, commit: string) {
  const entries: (SnapshotFile & { id: string })[] = [];
  for await (const { path, id, mode, size } of repo.listFiles(commit)) {
    if (mode === MODE.submodule) continue;
    entries.push({ path: toTextPath(path), id, bytes: size, isLink: mode === MODE.link });
  }
  return entries;
}

export async function listSnapshotFiles(agentId: string, commit: string) {
  const found = await openAt(agentId, commit);
  if (!found) return null;
  const entries = await readEntries(found.repo, found.commit);
  return entries.map(({ path, isLink, bytes }) => ({ path, isLink, bytes }));
}

/**
 * `lines` is null for a file that is binary, or too large to search. They are numbered as a
 * search numbers them. A link's text is its target.
 */
export async function readSnapshotFile(
  agentId: string,
  revision: string | undefined,
  path: string,
) {
  const found = await openAt(agentId, revision);
  if (!found) return null;
  const { repo, commit } = found;
  const entry = (await readEntries(repo, commit)).find((file) => file.path === path);
  if (!entry) return null;
  const { id, bytes, isLink } = entry;
  const lines = bytes <= SEARCH_LIMITS.fileBytes ? linesOf(await repo.readBlob(id)) : null;
  return { commit, path, bytes, isLink, lines };
}

/** For each of these old versions, the first lines that went. Null where the history lacks it. */
export async function readOldTexts(agentId: string, files: { commit: string; path: string }[]) {
  const texts = new Array<string[] | null>(files.length).fill(null);
  const mirror = files.length > 0 ? await openBackup(agentId) : null;
  if (!mirror || "reason" in mirror) return texts;
  const { repo, head } = mirror;
  const entriesAt = async (commit: string) =>
    new Map((await readEntries(repo, commit)).map((entry) => [entry.path, entry]));
  const read = async (entry: { id: string; bytes: number } | undefined) =>
    (entry && entry.bytes <= SHOWN_BYTES && linesOf(await repo.readBlob(entry.id))) || [];
  const present = await entriesAt(head);
  for (const commit of new Set(files.map((file) => file.commit))) {
    if (!(await repo.descendsFrom(head, commit))) continue;
    const entries = await entriesAt(commit);
    for (const [index, file] of files.entries()) {
      if (file.commit !== commit) continue;
      const [old, now] =
        index < QUOTED.files ? [entries.get(file.path), present.get(file.path)] : [];
      // A file that is held is still in the backup as it was, and all of it went.
      const kept = new Set(now?.id === old?.id ? [] : await read(now));
      const gone = (await read(old)).filter((line) => line.trim() !== "" && !kept.has(line));
      texts[index] = gone.slice(0, QUOTED.lines).map((line) => truncate(line, QUOTED.chars));
    }
  }
  return texts;
}

export interface Version extends Commit, Pick<FileDiff, "change"> {
  /** Of a rename: the file's path on its other side. */
  renamed?: { way: "from" | "to"; path: string } | undefined;
  bytes: number;
  bytesBefore: number;
}

/** One file's own history, newest first. */
export async function listVersions(
  agentId: string,
  path: string,
  { from, take = 30 }: Listing,
): Promise<Version[]> {
  const found = await openAt(agentId, from);
  if (!found) return [];
  const snapshots = await listChanges(found.repo, found.commit, { paths: [path], take });
  const versions = snapshots.flatMap(({ files, ...snapshot }) =>
    files.filter((file) => file.path === path).map((file) => ({ ...snapshot, ...file })),
  );
  const sizeOf = await readBlobSizes(found.repo, versions);
  const shown: Version[] = [];
  for (const { before, after, ...version } of versions) {
    const renames = before && after ? [] : await readRenames(found.repo, version.commit);
    const [to, from] = [...renames].find((paths) => paths.includes(path)) ?? [];
    const sizes = { bytes: sizeOf(after), bytesBefore: sizeOf(before) };
    const renamed = {
      way: to === path ? "from" : "to",
      path: (to === path ? from : to) ?? "",
    } as const;
    shown.push({ ...version, ...sizes, ...(to && { change: "renamed", renamed }) });
  }
  return shown;
}
