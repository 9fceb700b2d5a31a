/** Which of the agent's files each commit changed. Git reads only trees for this, never a file's content. */
import { toTextPath } from "../git/repo-path.ts";
import { isRegular, type TreeEntry } from "../git/tree.ts";
import { isUserFile } from "../protocol/layout.ts";
import { COMMITTER_DOMAIN } from "../protocol/manifest.ts";
import { findTrackerFile } from "../sweep/boards/tracker-files.ts";
import type { Change } from "./diff.ts";
import { rangeOf, SNAPSHOTS, walkLog, type Commit, type LoggedCommit } from "./history.ts";
import { listOwn } from "./rejoin.ts";
import type { Repository } from "./repository.ts";
import { splitHistory, type Period } from "./timeline.ts";

export interface FileChange {
  path: string;
  change: Change;
  /** The blobs' ids. Null where there was no file, or only a link or a submodule. */
  before: string | null;
  after: string | null;
}

export interface Snapshot extends Commit {
  /** As the commit says. Null if memkeep did not make it. */
  machineId: string | null;
  /** Without memkeep's own. */
  files: FileChange[];
}

/** Whether git can be asked about it. It rejects a path that leads out of the repo. */
function isRepoPath(path: string): boolean {
  const isName = (name: string) => !["", ".", ".."].includes(name) && !name.includes("\0");
  return path.length <= 4096 && path.split("/").every(isName);
}

const fileIdOf = (entry: TreeEntry | null) => (entry && isRegular(entry.mode) ? entry.id : null);

function toSnapshot({ commit, parent, at, details: email, changes }: LoggedCommit): Snapshot {
  const machineId = email.endsWith(COMMITTER_DOMAIN) ? email.replace(COMMITTER_DOMAIN, "") : null;
  const files = changes
    .filter(({ path }) => isUserFile(path))
    .map(({ path, before, after }): FileChange => ({
      path: toTextPath(path),
      change: !before ? "added" : after ? "modified" : "deleted",
      before: fileIdOf(before),
      after: fileIdOf(after),
    }));
  return { commit, parent, at, machineId, files };
}

interface Walk {
  /** Only the commits that changed these files or folders. */
  paths?: string[];
  period?: Period;
  take?: number;
}

/** Newest first. Git is ended as soon as the caller has seen enough. */
export async function* walkSnapshots(repo: Repository, tip: string, walk: Walk = {}) {
  const { paths = [], period, take } = walk;
  if (!paths.every(isRepoPath)) return;
  const { last, later } = period ? await splitHistory(repo, tip, period) : {};
  const times = new Map(later?.map(({ commit, at }) => [commit, at]));
  const limit = take === undefined ? [] : [`--max-count=${take}`];
  const range = rangeOf({ tip, since: last?.commit });
  for await (const logged of walkLog(repo, range, [...SNAPSHOTS, ...limit], { paths }))
    yield { ...toSnapshot(logged), at: times.get(logged.commit) ?? logged.at };
}

export async function listSnapshots(repo: Repository, tip: string, walk: Walk) {
  const snapshots: Snapshot[] = [];
  for await (const snapshot of walkSnapshots(repo, tip, walk)) snapshots.push(snapshot);
  return snapshots;
}

/** Returns a function that gives the size in bytes of either side of these changes. */
export async function readBlobSizes(repo: Repository, changes: FileChange[]) {
  const ids = [
    ...new Set(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())),
  ];
  const sizes = await repo.readSizes(ids);
  const byId = new Map<string | null, number | undefined>(ids.map((id, at) => [id, sizes[at]]));
  return (id: string | null) => byId.get(id) ?? 0;
}

/**
 * The ids of the commits after `since`, oldest first. Where `since` is not in the line that leads
 * to `tip`, as after a rewind, they are all of that line, and `isAnew` says so.
 */
export async function listCommitsAfter(repo: Repository, tip: string, since: string | null) {
  if (since === tip) return { commits: [], isAnew: false };
  if (since !== null && (await repo.has(since))) {
    const commits = await listOwn(repo, tip, since);
    const follows = commits[0] && (await repo.resolveCommit(`${commits[0]}^`));
    if (follows === since) return { commits, isAnew: false };
  }
  return { commits: await listOwn(repo, tip, null), isAnew: true };
}

/** The path of the agent's log in a commit. */
export async function findLog(repo: Repository, commit: string): Promise<string | null> {
  const [tree, manifest] = await Promise.all([repo.readTree(commit), repo.readManifest(commit)]);
  return findTrackerFile("log", [...tree.keys()].map(toTextPath), manifest);
}

/** A snapshot, or several in a row from one machine that changed only the log, described by the newest. */
export interface SnapshotRow extends Snapshot {
  count: number;
  /** Of the oldest. So is `parent`, which starts the next page. */
  firstAt: number;
}

/** A row stops here, so that a page of an agent that only ever logs does not read its whole history. */
const MOST_FOLDED = 2000;

export async function listRows(repo: Repository, tip: string, log: string | null, take: number) {
  const isLogOnly = ({ files }: Snapshot) =>
    files.length === 1 && files[0]?.path === log && files[0].change === "modified";
  const rows: SnapshotRow[] = [];
  for await (const snapshot of walkSnapshots(repo, tip, { take: take + MOST_FOLDED })) {
    const last = rows.at(-1);
    if (last?.machineId === snapshot.machineId && isLogOnly(last) && isLogOnly(snapshot))
      Object.assign(last, { count: last.count + 1, firstAt: snapshot.at, parent: snapshot.parent });
    else if (rows.length === take) break;
    else rows.push({ ...snapshot, count: 1, firstAt: snapshot.at });
  }
  return rows;
}
