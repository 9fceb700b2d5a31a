/** What the loss guard looks at: the files that the new commit would have, and earlier snapshots. */
import { isBlank } from "../../core/reconcile.ts";
import { toTextPath, type RawPath } from "../../git/repo-path.ts";
import { EMPTY_BLOB, type Tree, type TreeEntry } from "../../git/tree.ts";
import { unzipped } from "../../protocol/gzip.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { findDatabaseFolders, isPartOf } from "../../sources/many-files.ts";
import { DATABASE_MAGIC, SMALLEST_PAGE, startsWith } from "../../sources/sqlite-format.ts";
import { editBetween, type Edit } from "./edits.ts";
import type { Evidence } from "./judge.ts";
import { regeneratedFinder } from "./regenerated.ts";
import { isCompaction } from "./rules.ts";
import { isFile, isNote, sourceFinder, type Source } from "./sources.ts";
import { hasStoreName, stringsOf } from "./strings.ts";
import { missingFrom, pool, runsOf, sizeOf, textOf, type Runs } from "./text.ts";

export interface Version extends TreeEntry {
  path: RawPath;
}

/** An earlier file whose bytes no file has now. */
export interface Replaced extends Version {
  bytesBefore: number;
  bytesNow: number;
}

/** Such a file that is a note, or a store. The bytes of a store are those of its strings. */
export interface Altered extends Replaced, Edit {}

/** Text seldom moves into a file that stays the same, so only this much of those is searched. */
const UNCHANGED_DATA_BYTES = 4 * 1024 * 1024;
const START_BYTES = 1024;
const FIRST_PAGE_BYTES = 4096;

/** An index of the notes is a database with a copy of them that no one can read. */
const isBinary = (bytes: Buffer) => bytes.subarray(0, START_BYTES).includes(0);

export const versionsOf = (tree: Tree): Version[] =>
  Array.from(tree, ([path, { mode, id }]) => ({ path, mode, id }));

const keyOf = ({ id, path }: Version) => `${id}${path}`;

/** Of each path, the last. */
export const distinctPaths = <File extends Version>(files: File[]) => [
  ...new Map(files.map((file) => [file.path, file])).values(),
];

/** It reads a file only when it is asked about it, and few runs ask about more than they changed. */
export class Scene {
  readonly manifest: Manifest;
  readonly tip: Tree;
  readonly present: Tree;
  private readonly evidence: Evidence;
  private readonly repo: Evidence["repo"];
  private readonly isSkipped: Evidence["isSkipped"];
  private readonly databaseFolders: RawPath[];
  private readonly databases = new Set<RawPath>();
  private readonly sources = new Map<RawPath, Source>();
  private readonly presentIds: Set<string>;
  private readonly sizes = new Map<string, number>();
  private readonly textSizes = new Map<string, number>();
  private readonly snapshots = new Map<string, Version[]>();
  private readonly edits = new Map<string, Altered>();
  private readonly texts = new Map<string, Runs>();
  private readonly readings = new Map<string, Record<"all" | "lasting", Runs>>();
  private presentText: Runs | undefined;

  constructor(evidence: Evidence) {
    const { manifest, earlier, listings, tip, present, isSkipped } = evidence;
    this.evidence = evidence;
    this.repo = evidence.repo;
    this.manifest = manifest;
    this.tip = tip;
    // Left out on both sides, so that such files neither make a loss nor hide one.
    const isRegenerated = regeneratedFinder(listings);
    this.present = new Map([...present].filter(([path]) => !isRegenerated(path)));
    this.presentIds = new Set(Array.from(this.present.values(), ({ id }) => id));
    this.isSkipped = (path) => isRegenerated(path) || isSkipped(path);
    this.databaseFolders = findDatabaseFolders([...present.keys()]);
    const listed = new Map(listings.flatMap(({ files }) => files.map((file) => [file.path, file])));
    for (const [path, { id }] of present) {
      const { size = 0, location } = listed.get(path) ?? {};
      this.sizes.set(id, size);
      if (location && size % SMALLEST_PAGE === 0 && evidence.isDatabaseAt(location))
        this.databases.add(path);
    }
    this.attribute(listed.keys(), manifest, earlier);
    this.attribute(tip.keys(), earlier ?? manifest, manifest);
  }

  /** A database's journal, such as 000003.log, is none. */
  isNote = (file: Version) =>
    isNote(file.path, file, this.manifest) &&
    !this.databaseFolders.some((folder) => isPartOf(folder, file.path));
  /** A file that is not a note. */
  isData = (file: Version) => isFile(file) && !this.isNote(file);
  /** Such a file whose strings are text. */
  isStore = (file: Version) =>
    this.isData(file) && (hasStoreName(file.path) || this.databases.has(file.path));
  descendsFrom = (commit: string, ancestor: string) => this.repo.descendsFrom(commit, ancestor);
  sourceOf = (path: RawPath) => this.sources.get(path) ?? sourceFinder(this.manifest, null)(path);
  isPresent = ({ id }: TreeEntry) => this.presentIds.has(id);
  readPresent = (path: RawPath) => this.evidence.readPresent(path);

  /** Deleted or emptied. A note that is blank in another way shows in `Altered.bytesNow`. */
  isGone({ path, id }: Version): boolean {
    const now = this.present.get(path)?.id;
    return now === undefined || (now === EMPTY_BLOB && id !== EMPTY_BLOB);
  }

  /** Those of these files whose place is now empty or blank. */
  async findBlank<File extends Version>(files: File[]): Promise<File[]> {
    const blank: File[] = [];
    for (const file of files) {
      const isBlankNote = async () => sizeOf(await this.readPresent(file.path)) === 0;
      if (this.isGone(file) || (this.isNote(file) && (await isBlankNote()))) blank.push(file);
    }
    return blank;
  }

  /** A commit's files, less those that a rule now skips, or that their tool rebuilds or has compacted. */
  async filesAt(commit: string): Promise<Version[]> {
    const known = this.snapshots.get(commit);
    if (known) return known;
    const tree = commit === this.evidence.commit ? this.tip : await this.repo.readTree(commit);
    let files = this.watched(tree);
    for (const folder of this.databaseFolders) {
      const isPart = (file: Version) => isPartOf(folder, file.path) && !this.isStore(file);
      const [before, now] = [files.filter(isPart), versionsOf(this.present).filter(isPart)];
      await this.measure(before);
      if (isCompaction(this.sizeOf(before), this.sizeOf(now)))
        files = files.filter((file) => !isPart(file));
    }
    // Trackers are mingled in the repo, and only a commit's own manifest says what was whose.
    if (files.some(({ path }) => !this.sources.has(path)))
      this.attribute(
        tree.keys(),
        (await this.repo.readManifest(commit)) ?? this.manifest,
        this.manifest,
      );
    this.snapshots.set(commit, files);
    return files;
  }

  watched(tree: Tree): Version[] {
    return versionsOf(tree).filter(({ path }) => this.present.has(path) || !this.isSkipped(path));
  }

  /** Of versions that are present, or that `findShrunk` was asked about. */
  sizeOf(files: Version[]): number {
    return files.reduce((sum, { id }) => sum + (this.sizes.get(id) ?? 0), 0);
  }

  /** Of notes that are present, and of what `findAltered` or `withText` was asked about. */
  textSizeOf(files: Version[]): number {
    return files.reduce(
      (sum, { id }) => sum + (this.textSizes.get(id) ?? this.sizes.get(id) ?? 0),
      0,
    );
  }

  /** Those of these stores that have any strings. */
  async withText(stores: Version[]): Promise<Version[]> {
    await this.findAltered(stores);
    const unread = stores.filter(({ id }) => !this.textSizes.has(id));
    for await (const [file, bytes] of this.readEach(unread)) this.readText(file, bytes);
    return stores.filter((file) => this.textSizeOf([file]) > 0);
  }

  /** Those of these notes and stores that have changed or gone. */
  async findAltered(files: Version[]): Promise<Altered[]> {
    const changed = files.filter(
      (file) => !this.isPresent(file) && (this.isNote(file) || this.isStore(file)),
    );
    const unread = changed.filter((file) => !this.edits.has(keyOf(file)));
    for await (const [{ path, mode, id }, bytes] of this.repo.readBlobs(unread)) {
      const before = this.readText({ path, mode, id }, bytes);
      const entry = this.present.get(path) ?? { mode, id: EMPTY_BLOB };
      const now = this.readText({ path, ...entry }, await this.readPresent(path));
      const sizes = { bytesBefore: sizeOf(before), bytesNow: sizeOf(now) };
      this.edits.set(`${id}${path}`, { path, mode, id, ...sizes, ...editBetween(before, now) });
    }
    return changed.flatMap((file) => this.edits.get(keyOf(file)) ?? []);
  }

  /** Those of these files that are not notes, and in whose place there is now less. By sizes alone. */
  async findShrunk(files: Version[]): Promise<Replaced[]> {
    const replaced = files.filter((file) => !this.isPresent(file) && this.isData(file));
    await this.measure(replaced);
    const measured: Replaced[] = [];
    for (const { path, mode, id } of replaced) {
      const now = await this.readPresent(path);
      const bytesBefore = this.sizeOf([{ path, mode, id }]);
      measured.push({ path, mode, id, bytesBefore, bytesNow: isBlank(now) ? 0 : now.length });
    }
    return measured.filter(({ bytesBefore, bytesNow }) => bytesNow < bytesBefore);
  }

  /** Those of these versions that the repo has. */
  async stored<File extends Version>(files: File[]): Promise<File[]> {
    const sizes = await this.repo.readSizes(files.map(({ id }) => id));
    return files.filter((_, index) => !Number.isNaN(sizes[index]));
  }

  /** Each stored file with its text: all of it, and what is left without its status claims. */
  async *readTexts<File extends Version>(notes: File[]) {
    const { passagesWithoutStatus } = await import("../../sweep/sweep.ts");
    const unread = notes.filter((note) => !this.readings.has(keyOf(note)));
    for await (const [note, bytes] of this.repo.readBlobs(unread)) {
      const all = this.runsOf(note, bytes);
      const isSwept =
        this.isNote(note) &&
        this.sourceOf(note.path).kind === "memory" &&
        bytes.length <= LIMITS.sweepNoteBytes;
      const path = toTextPath(note.path);
      const passages = isSwept ? passagesWithoutStatus({ path, bytes }, this.manifest.sweep) : [];
      this.readings.set(keyOf(note), {
        all,
        lasting: passages.length > 1 ? runsOf(passages) : all,
      });
    }
    for (const note of notes) {
      const reading = this.readings.get(keyOf(note));
      if (reading) yield { ...note, ...reading };
    }
  }

  /**
   * Gives a function that tells which of a file's runs the new commit lacks. For those of `files` that
   * are not notes, it also looks in their own place, and in any file that has arrived since their `commit`,
   * or without one since the tip. What the owner has had taken out since that commit is not missed.
   */
  async missingFinder(files: Version[], commit: string | null) {
    const earlier = commit === null ? versionsOf(this.tip) : await this.filesAt(commit);
    const askedAway = commit === null ? pool([]) : await this.readAskedAway(commit);
    const places = new Set(files.filter(this.isData).map(({ path }) => path));
    const ids = new Set(earlier.map(({ id }) => id));
    const heirs = versionsOf(this.present).filter(
      (file) =>
        places.size > 0 && this.isData(file) && (places.has(file.path) || !ids.has(file.id)),
    );
    const texts: Runs[] = [];
    for await (const [file, bytes] of this.readEach(heirs)) texts.push(this.runsOf(file, bytes));
    const [inData, plain] = [pool(texts), await this.readPresentText()];
    return (file: Version, runs: Runs) =>
      missingFrom(
        askedAway,
        missingFrom(plain, this.isData(file) ? missingFrom(inData, runs) : runs),
      );
  }

  /** The runs that `tidy`, `undo` and the project's git have taken out of files since a commit. */
  private async readAskedAway(since: string): Promise<Runs> {
    const texts: Runs[] = [];
    for (const { commit, files } of this.evidence.readAskedEdits()) {
      if (!(await this.repo.resolveCommit(commit)) || !(await this.descendsFrom(commit, since)))
        continue;
      const ids = new Map(files.map(({ path, id }) => [path, id]));
      const edited = (await this.filesAt(commit)).filter(({ path }) => ids.has(path));
      const written = edited.map((file) => ({ ...file, id: ids.get(file.path) ?? EMPTY_BLOB }));
      // A version that was changed again before any backup had it is unknown, and excuses nothing.
      const after = new Map<RawPath, Runs>();
      for await (const [file, bytes] of this.repo.readBlobs(await this.stored(written)))
        after.set(file.path, this.runsOf(file, bytes));
      for (const file of written) {
        if (file.id === EMPTY_BLOB) after.set(file.path, pool([]));
        else if (this.present.get(file.path)?.id === file.id)
          after.set(file.path, this.runsOf(file, await this.readPresent(file.path)));
      }
      for await (const [file, bytes] of this.repo.readBlobs(edited)) {
        const kept = after.get(file.path);
        if (kept) texts.push(missingFrom(kept, this.runsOf(file, bytes)));
      }
    }
    return pool(texts);
  }

  /** The text that the new commit would have, in its notes and in other files that are plain text. */
  async readPresentText(): Promise<Runs> {
    if (this.presentText) return this.presentText;
    const files = versionsOf(this.present);
    let room = UNCHANGED_DATA_BYTES;
    const data = files
      .filter(this.isData)
      .sort((a, b) => this.sizeOf([a]) - this.sizeOf([b]))
      .filter((file) => !this.isStored(file) || (room -= this.sizeOf([file])) >= 0);
    const texts: Runs[] = [];
    for await (const [file, bytes] of this.readEach([...files.filter(this.isNote), ...data]))
      if (this.isNote(file) || !isBinary(unzipped(bytes))) texts.push(this.runsOf(file, bytes));
    return (this.presentText = pool(texts));
  }

  private async measure(files: Version[]): Promise<void> {
    const ids = files.map(({ id }) => id).filter((id) => !this.sizes.has(id));
    const sizes = await this.repo.readSizes(ids);
    for (const [index, id] of ids.entries()) this.sizes.set(id, sizes[index] ?? 0);
  }

  /** A note as it is, and a store as a line for each string. */
  private readText(file: Version, bytes: Buffer): Buffer {
    const text = this.isStore(file) ? Buffer.from(stringsOf(bytes).join("\n")) : bytes;
    this.textSizes.set(file.id, sizeOf(text));
    return text;
  }

  private isStored = ({ path, id }: Version) => this.tip.get(path)?.id === id;

  private async *readEach(files: Version[]): AsyncGenerator<[Version, Buffer]> {
    yield* this.repo.readBlobs(files.filter(this.isStored));
    for (const file of files)
      if (!this.isStored(file)) yield [file, await this.readPresent(file.path)];
  }

  private attribute(paths: Iterable<RawPath>, own: Manifest, other: Manifest | null): void {
    const find = sourceFinder(own, other);
    for (const path of paths) if (!this.sources.has(path)) this.sources.set(path, find(path));
  }

  private runsOf(file: Version, bytes: Buffer): Runs {
    const read = () => {
      const isDatabase = startsWith(bytes, DATABASE_MAGIC);
      const strings = this.isStore(file) || isDatabase ? stringsOf(bytes) : [];
      if (strings.length > 0) return runsOf(strings, true);
      // A database starts with its schema. Further on it may have rows that were deleted.
      return runsOf([textOf(isDatabase ? bytes.subarray(0, FIRST_PAGE_BYTES) : unzipped(bytes))]);
    };
    const runs = this.texts.get(file.id) ?? read();
    this.texts.set(file.id, runs);
    return runs;
  }
}
