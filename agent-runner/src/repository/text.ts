/** A backup's text, as search reads it: what its files hold, and what went from them. */
import { toTextPath } from "../git/repo-path.ts";
import { isRegular } from "../git/tree.ts";
import { isUserFile } from "../protocol/layout.ts";
import { deletedPassages, passagesOf, type Passage } from "../search/passages.ts";
import { SEARCH_LIMITS } from "../search/query.ts";
import { salvageNote } from "../sweep/decode.ts";
import { listSnapshots, readBlobSizes, type FileChange, type Snapshot } from "./changes.ts";
import type { Repository } from "./repository.ts";
import { STAND_IN_ID } from "./stand-ins.ts";

export interface TextFile {
  path: string;
  /** The blob's. */
  id: string;
  size: number;
}

const NEWLINE = 10;
const NO_BYTES = Buffer.alloc(0);

/** A binary file has no text. */
const textOf = (bytes: Buffer) => salvageNote(bytes) ?? "";

export async function listTextFiles(repo: Repository, commit: string) {
  const files: TextFile[] = [];
  const oversized: string[] = [];
  for await (const { path: rawPath, mode, id, size } of repo.listFiles(commit)) {
    const path = toTextPath(rawPath);
    if (!isRegular(mode) || !isUserFile(path)) continue;
    if (size > SEARCH_LIMITS.fileBytes) oversized.push(path);
    else files.push({ path, id, size });
  }
  return { files, oversized };
}

export async function* readPassages(repo: Repository, files: TextFile[]) {
  for await (const [file, bytes] of repo.readBlobs(files))
    yield { file, passages: passagesOf(file.path, textOf(bytes)) };
}

function sharedStart(a: Buffer, b: Buffer): number {
  let [low, high] = [0, Math.min(a.length, b.length)];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (a.compare(b, low, middle, low, middle) === 0) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Whether text was put in at one place and none taken out, as in a log. It spares decoding both. */
function hasOnlyGained(before: Buffer, after: Buffer): boolean {
  const shared = sharedStart(before, after);
  // A NUL can make all of a file binary, so its text would no longer be found.
  if (after.includes(0)) return false;
  if (shared === before.length) return true;
  const rest = before.subarray(before.subarray(0, shared).lastIndexOf(NEWLINE) + 1);
  const start = after.length - rest.length;
  const isLineStart = after.length > before.length && after[start - 1] === NEWLINE;
  return isLineStart && after.subarray(start).equals(rest);
}

interface Edit {
  path: string;
  before: Buffer;
  after: Buffer;
}

/** A line that the commit put into another file has moved, as in a rename, and is not deleted. */
function deletionsOf({ parent, at }: Snapshot, edits: Edit[]): Passage[] {
  const losing = edits.filter(({ before, after }) => !hasOnlyGained(before, after));
  if (parent === null || losing.length === 0) return [];
  const linesOf = (bytes: Buffer) => textOf(bytes).split("\n");
  const kept = new Set<string>();
  for (const edit of edits) {
    const { before, after } = edit;
    const start = after.subarray(0, sharedStart(before, after)).lastIndexOf(NEWLINE) + 1;
    for (const line of linesOf(losing.includes(edit) ? after : after.subarray(start)))
      kept.add(line.trim());
  }
  const when = { commit: parent, at };
  return losing.flatMap(({ path, before }) => deletedPassages(path, textOf(before), kept, when));
}

/** Leaves out the snapshots that only add files, and the changes to stand-ins or to files that are too large to search. */
async function withReadableFiles(repo: Repository, snapshots: Snapshot[]): Promise<Snapshot[]> {
  const changing = snapshots.filter(({ files }) => files.some(({ before }) => before !== null));
  const sizeOf = await readBlobSizes(
    repo,
    changing.flatMap(({ files }) => files),
  );
  const fits = ({ before, after }: FileChange) =>
    before !== STAND_IN_ID && Math.max(sizeOf(before), sizeOf(after)) <= SEARCH_LIMITS.fileBytes;
  return changing.map((snapshot) => ({ ...snapshot, files: snapshot.files.filter(fits) }));
}

/**
 * The text that these commits deleted. They follow each other, oldest first. Each version of a
 * file is read once, and only its latest is held. Text that went twice counts as of the last time.
 */
export async function readDeletions(repo: Repository, commits: string[]): Promise<Passage[]> {
  const tip = commits.at(-1);
  if (tip === undefined) return [];
  const listed = await listSnapshots(repo, tip, { take: commits.length });
  const snapshots = await withReadableFiles(repo, listed.reverse());

  const latestIds = new Map<string, string | null>();
  const reads = snapshots.flatMap(({ files }) =>
    files.flatMap((file) => {
      const isHeld = latestIds.get(file.path) === file.before;
      latestIds.set(file.path, file.after);
      return [
        ...(file.before && !isHeld ? [{ id: file.before, file, side: "before" as const }] : []),
        ...(file.after ? [{ id: file.after, file, side: "after" as const }] : []),
      ];
    }),
  );

  const found = new Map<string, Passage>();
  const latest = new Map<string, Buffer>();
  const blobs = repo.readBlobs(reads);
  try {
    let next = await blobs.next();
    for (const snapshot of snapshots) {
      const edits: Edit[] = [];
      for (const file of snapshot.files) {
        const { path } = file;
        const held = file.before === null ? undefined : latest.get(path);
        const edit: Edit = { path, before: held ?? NO_BYTES, after: NO_BYTES };
        for (; !next.done && next.value[0].file === file; next = await blobs.next())
          edit[next.value[0].side] = next.value[1];
        latest.set(path, edit.after);
        edits.push(edit);
      }
      for (const passage of deletionsOf(snapshot, edits)) found.set(passage.key, passage);
    }
  } finally {
    await blobs.return(undefined);
  }
  return [...found.values()];
}
