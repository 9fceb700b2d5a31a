/** Reads a commit of a backup. Anyone who could push may have made it, so nothing in it is trusted. */
import { GitError } from "../git/process.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import type { BareRepo } from "../git/repo.ts";
import { MODE, type TreeEntry } from "../git/tree.ts";
import { Failure } from "../protocol/failure.ts";
import { placeOf } from "../protocol/layout.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Manifest } from "../protocol/manifest.ts";

export interface Entry extends TreeEntry {
  /** Its path in the repo. */
  stored: RawPath;
  size: number;
  /** Where a link points. Absent if no file system could hold it. */
  linkText?: RawPath;
}

export interface Contents {
  commit: string;
  /** Null for a backup that a script made. */
  manifest: Manifest | null;
  /** Without memkeep's own files. One path may occur twice. */
  entries: Entry[];
}

const LONGEST_LINK = 4095;
const PAST_A_LIMIT = "Nothing was written. Clone the repo with git, and copy back what you need.";

/** The NUL-ended fields of git's output. Git is ended as soon as the caller has seen enough. */
async function* fieldsOf(repo: BareRepo, args: string[]): AsyncGenerator<string> {
  const git = repo.start(args);
  git.stdin.end();
  try {
    let rest = "";
    for await (const chunk of git.stdout.setEncoding("latin1") as AsyncIterable<string>) {
      const fields = (rest + chunk).split("\0");
      rest = fields.pop() ?? "";
      yield* fields;
    }
    const exit = await git.exit;
    if (exit.status !== 0) throw new GitError(args[0] ?? "", exit);
  } finally {
    git.kill();
  }
}

function refusePastLimits(stored: RawPath, count: number): void {
  if (count > LIMITS.filesPerAgent) {
    throw new Failure("too-many-files", {
      message: `The backup holds more than ${LIMITS.filesPerAgent.toLocaleString("en-US")} files, which is the limit for one agent.`,
      remedy: PAST_A_LIMIT,
    });
  }
  // Besides its folders, a path has the file's name and perhaps its source's folder in the repo.
  if (stored.split("/").length > LIMITS.folderDepth + 2) {
    throw new Failure("too-deep", {
      message: `The backup's ${toTextPath(stored)} is more than ${LIMITS.folderDepth} folders deep, which is the limit.`,
      remedy: PAST_A_LIMIT,
    });
  }
}

/** Streamed, because a few small trees that name each other can list billions of files. */
async function listEntries(repo: BareRepo, commit: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const field of fieldsOf(repo, ["ls-tree", "-r", "-z", "-l", commit])) {
    const tab = field.indexOf("\t");
    const [mode = "", , id = "", size] = field.slice(0, tab).split(/ +/);
    const stored = field.slice(tab + 1);
    if (placeOf(stored, null).kind === "memkeep") continue;
    entries.push({ stored, mode, id, size: Number(size) || 0 });
    refusePastLimits(stored, entries.length);
  }
  return entries;
}

export async function readContents(repo: BareRepo, commit: string): Promise<Contents> {
  const manifest = await repo.readManifest(commit);
  const entries = await listEntries(repo, commit);
  const links = entries.filter(({ mode, size }) => mode === MODE.link && size <= LONGEST_LINK);
  for await (const [link, text] of repo.readBlobs(links)) {
    if (text.length > 0 && !text.includes(0)) link.linkText = text.toString("latin1");
  }
  return { commit, manifest, entries };
}

/** When each path last changed, in seconds, from one pass over the log. */
export async function readChangeTimes(
  repo: BareRepo,
  commit: string,
  paths: RawPath[],
): Promise<Map<RawPath, number>> {
  const times = new Map<RawPath, number>();
  const wanted = new Set(paths);
  if (wanted.size === 0) return times;
  const flags = ["-z", "--name-only", "--no-renames", "--first-parent", "--format=/%ct"];
  let [seconds, isFirstName] = [0, false];
  for await (const field of fieldsOf(repo, ["log", ...flags, commit, "--"])) {
    // No path starts with a slash, and git puts a line break before a commit's first path.
    const path: RawPath = isFirstName ? field.slice(1) : field;
    isFirstName = field.startsWith("/");
    if (isFirstName) seconds = Number(field.slice(1)) || 0;
    else if (wanted.delete(path)) times.set(path, seconds);
    if (wanted.size === 0) break;
  }
  return times;
}
