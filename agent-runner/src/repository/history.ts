/** A backup's commits, and when its files came and went. Times are by the committer's clock, in ms. */
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import type { BareRepo } from "../git/repo.ts";
import type { TreeEntry } from "../git/tree.ts";
import { COMMITTER_DOMAIN } from "../protocol/manifest.ts";

export interface Commit {
  commit: string;
  parent: string | null;
  at: number;
}

export interface LoggedCommit extends Commit {
  tree: string;
  /** What the log's `details` gave, one byte a character. */
  details: string;
  /** Empty unless the log was given `--raw`. A side is null where there was no file. */
  changes: { path: RawPath; before: TreeEntry | null; after: TreeEntry | null }[];
}

/** Git's flags for a commit's changes, so that every reader counts the same ones. */
export const CHANGES = ["--root", "--no-renames", "--diff-merges=first-parent"];
/** The line of snapshots, each with its changes. */
export const SNAPSHOTS = ["--first-parent", "--raw", ...CHANGES];
export const BY_MEMKEEP = ["--fixed-strings", `--committer=${COMMITTER_DOMAIN}>`];

/** The latest time that a Date can hold with a four-digit year. A commit can claim any. */
const LATEST = Date.UTC(9999, 0);

const entryOf = (mode = "", id = "") => (mode === "000000" ? null : { mode, id });

/** The commits that `tip` has and `since` lacks. */
export const rangeOf = ({ since, tip }: { since?: string | null | undefined; tip: string }) =>
  since ? [tip, `^${since}`] : [tip];

interface LogOptions {
  /** Only the commits that changed these files or folders. */
  paths?: string[];
  /** A format of git's. By default, the committer's address. */
  details?: string;
}

/** The one reader of `git log`. Git is ended as soon as the caller has seen enough. */
export async function* walkLog(
  repo: BareRepo,
  revisions: string[],
  flags: string[] = [],
  { paths = [], details = "%ce" }: LogOptions = {},
): AsyncGenerator<LoggedCommit> {
  // With no revision, git would read HEAD.
  if (revisions.length === 0) return;
  const format = ["-z", "--no-abbrev", `--format=%H %T %ct %P%n${details}`];
  const args = ["log", ...format, ...flags, "--end-of-options", ...revisions, "--", ...paths];
  let logged: LoggedCommit | undefined;
  // A change is two fields: its modes and ids, and then its path.
  let change: string[] | undefined;
  for await (const field of repo.fields(args)) {
    if (change) {
      const [before, after] = [entryOf(change[0], change[2]), entryOf(change[1], change[3])];
      logged?.changes.push({ path: asRawPath(field), before, after });
      change = undefined;
    } else if (/^\n?:/.test(field)) {
      change = field.trimStart().slice(1).split(" ");
    } else {
      if (logged) yield logged;
      const end = field.indexOf("\n");
      const [commit = "", tree = "", seconds, parent] = field.slice(0, end).split(" ");
      const at = Math.min(Number(seconds) * 1000 || 0, LATEST);
      logged = {
        commit,
        parent: parent || null,
        at,
        tree,
        details: field.slice(end + 1),
        changes: [],
      };
    }
  }
  if (logged) yield logged;
}

export async function listLog(...log: Parameters<typeof walkLog>): Promise<LoggedCommit[]> {
  const commits: LoggedCommit[] = [];
  for await (const commit of walkLog(...log)) commits.push(commit);
  return commits;
}

export async function readCommitTime(repo: BareRepo, commit: string): Promise<number> {
  return (await listLog(repo, [commit], ["-1"]))[0]?.at ?? 0;
}

/** Who made each commit of the range, newest first. */
export async function listCommitters(repo: BareRepo, range: { since: string; tip: string }) {
  return (await listLog(repo, rangeOf(range))).map(({ details }) => ({ email: details }));
}

/** The commits of the range that changed a file or folder, newest first. An empty path is the whole backup. */
export function listCommitsOf(repo: BareRepo, path: string, range: Parameters<typeof rangeOf>[0]) {
  // Git cannot be handed a name that is not UTF-8.
  const paths = path === "" || path.includes("\ufffd") ? [] : [path];
  return listLog(repo, rangeOf(range), ["--first-parent"], { paths });
}

/** The newest commit that memkeep made, on any machine. */
export async function findLastRun(repo: BareRepo, tip: string) {
  const [run] = await listLog(repo, [tip], ["-1", "--first-parent", ...BY_MEMKEEP]);
  return run ? { commit: run.commit, atMs: run.at } : null;
}

/** Each version that these paths had, once, the newest first. */
export async function listVersions(repo: BareRepo, tip: string, paths: RawPath[]) {
  const versions = new Map(paths.map((path) => [path, new Map<string, TreeEntry>()]));
  for await (const { changes } of walkLog(repo, [tip], SNAPSHOTS))
    for (const { path, after } of changes)
      if (after) versions.get(path)?.set(after.mode + after.id, after);
  return new Map(Array.from(versions, ([path, own]) => [path, [...own.values()]]));
}

/** For each of these versions, the newest snapshot that has it at its path. */
export async function findHolders<Version extends { path: RawPath; id: string }>(
  repo: BareRepo,
  tip: string,
  versions: Version[],
) {
  const keyOf = (path: RawPath, entry?: { id: string } | null) => `${entry?.id} ${path}`;
  const found = new Map<string, string>();
  for (const [path, entry] of await repo.readTree(tip)) found.set(keyOf(path, entry), tip);
  for await (const { parent, changes } of walkLog(repo, [tip], SNAPSHOTS))
    for (const { path, before } of changes)
      if (parent && !found.has(keyOf(path, before))) found.set(keyOf(path, before), parent);
  return new Map(versions.map((version) => [version, found.get(keyOf(version.path, version))]));
}

/** When each of these paths last changed. */
export async function readChangeTimes(repo: BareRepo, commit: string, paths: RawPath[]) {
  const [times, wanted] = [new Map<RawPath, number>(), new Set(paths)];
  if (wanted.size === 0) return times;
  for await (const { at, changes } of walkLog(repo, [commit], SNAPSHOTS)) {
    for (const { path } of changes) if (wanted.delete(path)) times.set(path, at);
    if (wanted.size === 0) break;
  }
  return times;
}

const STARTER_FILE = /^((readme|licen[cs]e|copying)(\.\w+)?|\.gitignore|\.gitattributes)$/i;

/** Whether it is one commit, with nothing but what a host offers to put in a new repo. */
export async function isStarter(
  repo: Pick<BareRepo, "resolveCommit" | "readTree">,
  commit: string,
) {
  if (await repo.resolveCommit(`${commit}^`)) return false;
  return [...(await repo.readTree(commit)).keys()].every((path) => STARTER_FILE.test(path));
}
