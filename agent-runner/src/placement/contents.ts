/** Reads a commit of a backup. Anyone who could push may have made it, so nothing in it is trusted. */
import { asRawPath, toTextPath, type RawPath } from "../git/repo-path.ts";
import { MODE, type Tree, type TreeEntry } from "../git/tree.ts";
import { Failure } from "../protocol/failure.ts";
import { isUserFile } from "../protocol/layout.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Repository } from "../repository/repository.ts";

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
  /** The commit's own files, where `entries` has others in their place. */
  tree?: Tree | undefined;
}

const LONGEST_LINK = 4095;
const PAST_A_LIMIT = "Nothing was written. Clone the repo with git, and copy back what you need.";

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

async function listEntries(repo: Repository, commit: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const { path: stored, ...file } of repo.listFiles(commit)) {
    if (!isUserFile(stored)) continue;
    entries.push({ ...file, stored });
    refusePastLimits(stored, entries.length);
  }
  return entries;
}

async function listAccepted(repo: Repository, accepted: Tree): Promise<Entry[]> {
  const files = [...accepted].filter(([path]) => isUserFile(path));
  const sizes = await repo.readSizes(files.map(([, { id }]) => id));
  return files.map(([stored, file], index) => ({ ...file, stored, size: sizes[index] ?? 0 }));
}

/** With `accepted`, it has those files in place of the commit's. */
export async function readContents(
  repo: Repository,
  commit: string,
  accepted?: Tree | null,
): Promise<Contents> {
  const manifest = await repo.readManifest(commit);
  const entries = await (accepted ? listAccepted(repo, accepted) : listEntries(repo, commit));
  const links = entries.filter(({ mode, size }) => mode === MODE.link && size <= LONGEST_LINK);
  for await (const [link, text] of repo.readBlobs(links)) {
    if (text.length > 0 && !text.includes(0)) link.linkText = asRawPath(text.toString("latin1"));
  }
  return { commit, manifest, entries, tree: accepted ? await repo.readTree(commit) : undefined };
}
