/** The one place that settles what the disk and the backup disagree on. It writes nothing. */
import { foldersOf, toTextPath, type RawPath } from "../git/repo-path.ts";
import { blobId, isRegular, isSameEntry, type Tree, type TreeEntry } from "../git/tree.ts";
import { conflictCopyOf } from "../protocol/conflicts.ts";
import { listDiffering, put, type Base } from "./base.ts";
import type { History, Scan, Tip } from "./ports.ts";

/** One path on each side. Undefined where it has no file. */
export type Versions = Record<"base" | "disk" | "tip", TreeEntry | undefined>;

export function compare({ base, disk, tip }: Versions): "same" | "outgoing" | "incoming" | "both" {
  if (isSameEntry(disk, tip)) return "same";
  if (isSameEntry(tip, base)) return "outgoing";
  return isSameEntry(disk, base) ? "incoming" : "both";
}

export interface Reconciled {
  /** What both sides are to hold. */
  tree: Tree;
  /** The content of the versions that a merge made, by their ids. */
  contents: Map<string, Buffer>;
  /** The paths that the disk has yet to take in. */
  waiting: RawPath[];
  /** The paths whose tip and base stay, and that are never written. */
  undecided: Set<RawPath>;
  /** For each new conflict copy, the path that it is a version of. */
  copies: Map<RawPath, RawPath>;
  base: Base;
}

interface Resolution {
  version: TreeEntry | undefined;
  content?: Buffer;
  /** The side that did not prevail has to go beside it. */
  hasClash?: boolean;
}

/** A crash can leave a file as long as it was, and full of NUL bytes. */
export const isBlank = (bytes: Buffer) => bytes.every((byte) => byte <= 0x20);

const MOST_COMPARED = { versions: 1000, bytes: 128 * 1024 * 1024 };

const linesOf = (bytes: Buffer) => new Set(bytes.toString("latin1").split(/\r?\n/));

export function hasAllLines(whole: Buffer, part: Buffer): boolean {
  const lines = linesOf(whole);
  return [...linesOf(part)].every((line) => lines.has(line));
}

/**
 * Of versions that are listed the newest first, the one that differs from a text in the fewest lines.
 * It is in doubt if the text has lines that it lacks and that another version had. It is unlike the text
 * if that lacks most of its lines, as a note does that was written elsewhere under the same name.
 */
async function findClosest(history: History, versions: TreeEntry[], text: Buffer) {
  const lines = linesOf(text);
  const compared = versions.filter(({ mode }) => isRegular(mode)).slice(0, MOST_COMPARED.versions);
  const known = new Set<string>();
  let closest: { bytes: Buffer; distance: number; shared: number } | undefined;
  let room = MOST_COMPARED.bytes;
  for await (const [, bytes] of history.readBlobs(compared)) {
    const own = linesOf(bytes);
    const shared = [...own].filter((line) => lines.has(line));
    for (const line of shared) known.add(line);
    const distance = own.size + lines.size - 2 * shared.length;
    // A tie goes to the older version, from which less of the disk's text looks like an edit.
    if (!closest || distance <= closest.distance)
      closest = { bytes, distance, shared: shared.length };
    if ((room -= bytes.length) < 0) break;
  }
  if (!closest) return undefined;
  const written = [...linesOf(closest.bytes)].filter((line) => line.trim() !== "");
  const isUnlike = written.filter((line) => lines.has(line)).length * 2 < written.length;
  return { bytes: closest.bytes, isUnlike, isInDoubt: known.size > closest.shared };
}

class Reconciler {
  private readonly history: History;
  private readonly scan: Scan;
  private readonly tip: Tip;
  private readonly paths: RawPath[];
  private versions: Promise<Map<RawPath, TreeEntry[]>> | undefined;

  constructor(history: History, scan: Scan, tip: Tip, paths: RawPath[]) {
    this.history = history;
    this.scan = scan;
    this.tip = tip;
    this.paths = paths;
  }

  /** Null where the disk's version cannot be read. */
  async resolve(
    path: RawPath,
    known: TreeEntry | "unsure" | undefined,
  ): Promise<Resolution | null> {
    const [disk, tip] = [this.scan.files.get(path), this.tip.tree.get(path)];
    if (isSameEntry(disk, tip)) return { version: disk };
    // No deletion is drawn from a guess: a file that the disk lacks has no base.
    const base =
      known === "unsure"
        ? disk && (await this.pastOf(path)).find(({ id }) => id === disk.id)
        : known;
    const verdict = compare({ base, disk, tip });
    if (verdict === "outgoing") return { version: disk };
    if (verdict === "incoming") return { version: !tip && this.tip.skips(path) ? disk : tip };
    // An edit beats a deletion.
    if (!disk || !tip) return { version: disk ?? tip };
    return this.merge(path, { base, disk, tip }, known === "unsure");
  }

  private async merge(
    path: RawPath,
    { base, disk, tip }: Versions & Record<"disk" | "tip", TreeEntry>,
    isUnsure: boolean,
  ): Promise<Resolution | null> {
    const yields = this.tip.diskLabel !== undefined;
    if (!isRegular(disk.mode) || !isRegular(tip.mode))
      return { version: yields ? tip : disk, hasClash: true };
    const mode = disk.mode === base?.mode ? tip.mode : disk.mode;
    if (disk.id === tip.id) return { version: { mode, id: disk.id } };
    const [own, other] = [await this.scan.read(path), await this.history.readContent(tip.id)];
    if (!own || !other) return null;
    if (isBlank(own) || isBlank(other)) return { version: isBlank(other) ? disk : tip };

    const { insertLost, mergeFile } = await import("../merge/merge.ts");
    const name = toTextPath(path);
    const common = base ? await this.history.readContent(base.id) : null;
    const isGuessed = !common && (isUnsure || !!base);
    const closest = isGuessed && (await findClosest(this.history, await this.pastOf(path), own));
    // Against a guess, the disk's edits count and its deletions do not.
    const whole =
      closest && insertLost(name, { lost: closest.bytes, present: own, next: closest.bytes });
    const [start, ours] = whole ? [closest.bytes, whole] : [common, own];
    const sides = yields ? { kept: other, other: ours } : { kept: ours, other };
    const { merged, hasClash } = mergeFile(name, { base: start, ...sides });
    // What looks like an edit of the guessed version may be an older form of its line. Beside another
    // machine's, it may also be a note that this machine wrote by itself, under the same name.
    const mayBeOwn = yields || (this.tip.isOthers && closest && closest.isUnlike);
    const isInDoubt = whole && (closest.isInDoubt || mayBeOwn) && !hasAllLines(merged, other);
    if (isInDoubt && yields) return { version: tip, hasClash: true };
    return {
      version: { mode, id: blobId(merged) },
      content: merged,
      hasClash: hasClash || !!isInDoubt,
    };
  }

  private async pastOf(path: RawPath): Promise<TreeEntry[]> {
    const { commit } = this.tip;
    if (commit === null) return [];
    return (
      (await (this.versions ??= this.history.listVersions(commit, this.paths))).get(path) ?? []
    );
  }
}

/** Never over an earlier copy. One that has this very version is enough, as after a crash. */
export function nameCopy(
  path: RawPath,
  label: string,
  isFree: (copy: RawPath) => boolean,
): RawPath {
  for (let number = 1; ; number += 1) {
    const copy = conflictCopyOf(path, label, number);
    if (isFree(copy)) return copy;
  }
}

export async function reconcile(
  history: History,
  scan: Scan,
  tip: Tip,
  base: Base,
): Promise<Reconciled> {
  const tree = new Map(scan.files);
  const contents: Reconciled["contents"] = new Map();
  const undecided = new Set<RawPath>();
  const displaced: [RawPath, TreeEntry | undefined][] = [];
  const paths = [...new Set([...listDiffering(tree, tip.tree), ...listDiffering(base, tip.tree)])];
  const reconciler = new Reconciler(history, scan, tip, paths);

  for (const path of paths) {
    const [standing, known, stored] = [scan.standingOf(path), base.get(path), tip.tree.get(path)];
    if (standing === "skipped") continue;
    const isOthers = standing === "outside" && (known === "unsure" || !isSameEntry(known, stored));
    const resolved =
      standing === "unknown" || isOthers ? null : await reconciler.resolve(path, known);
    put(tree, path, resolved ? resolved.version : stored);
    if (!resolved) undecided.add(path);
    if (resolved?.version && resolved.content) contents.set(resolved.version.id, resolved.content);
    if (resolved?.hasClash)
      displaced.push([path, tip.diskLabel === undefined ? stored : scan.files.get(path)]);
  }

  // Where one side has a file and the other a folder of that name, the file makes way.
  const arrivals = paths.filter((path) => tree.has(path) && !scan.files.has(path));
  const folders = new Set(arrivals.length > 0 ? [...tree.keys()].flatMap(foldersOf) : []);
  for (const path of paths.filter((each) => tree.has(each) && folders.has(each))) {
    displaced.push([path, tree.get(path)]);
    undecided.delete(path);
    tree.delete(path);
  }

  const copies: Reconciled["copies"] = new Map();
  for (const [path, version] of displaced) {
    const isFree = (copy: RawPath) =>
      isSameEntry(tree.get(copy), version) ||
      !(tree.has(copy) || tip.tree.has(copy) || base.has(copy) || scan.files.has(copy));
    const isOwn = isSameEntry(version, scan.files.get(path));
    const content = isOwn && (await scan.read(path));
    if (content) contents.set(blobId(content), content);
    const copy = nameCopy(path, (isOwn && tip.diskLabel) || tip.label, isFree);
    put(tree, copy, version);
    copies.set(copy, path);
  }
  const waiting = listDiffering(tree, scan.files).filter((path) => !undecided.has(path));
  return { tree, contents, waiting, undecided, copies, base };
}
