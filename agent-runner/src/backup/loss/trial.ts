/** One source, judged alone: against the tip, and against its largest snapshots of a day and a month. */
import { EMPTY_BLOB } from "../../git/tree.ts";
import type { LostFile, Peak } from "../../machine/agent-state.ts";
import { hasSetup } from "../../protocol/setup.ts";
import { isTrackerFile } from "./dropped.ts";
import { findGutted, isWiped } from "./gutted.ts";
import { isLostIndex } from "./indexes.ts";
import { findLostNotes, hasLostText, type Comparand } from "./notes.ts";
import { findGoneFiles } from "./other-files.ts";
import {
  findPeak,
  HALF,
  isFileLoss,
  ONE_SENTENCE_BYTES,
  QUARTER,
  SMALL_BYTES,
  type Window,
} from "./rules.ts";
import { distinctPaths, versionsOf, type Scene, type Version } from "./scene.ts";
import type { Source } from "./sources.ts";

export interface Occasion {
  /** The tip. Null for an empty remote. */
  commit: string | null;
  /** The commits from before a loss that the tip's manifest names, and the state does not. */
  lastGood: string[];
  now: number;
}

type Snapshot = Pick<Peak, "commit" | "untilMs">;

type Baseline = [Peak["part"], Window];

/** The day's come first, because a snapshot is judged once, and the day's rules are the stricter. */
const OF_TEXT: Baseline[] = [
  ["notes", "day"],
  ["stores", "day"],
  ["deletions", "day"],
  ["notes", "month"],
  ["stores", "month"],
];

export class Trial {
  private readonly scene: Scene;
  private readonly source: Source;
  private readonly occasion: Occasion;
  private readonly tip: Snapshot;

  constructor(scene: Scene, source: Source, occasion: Occasion, commit: string) {
    this.scene = scene;
    this.source = source;
    this.occasion = occasion;
    this.tip = { commit, untilMs: occasion.now };
  }

  /** The tip's parts, as they stand before this run replaces them. */
  async measureTip(): Promise<Peak[]> {
    const { scene } = this;
    const { notes, others } = await this.read(this.tip);
    const stores = others.filter(scene.isStore);
    const altered = await scene.findAltered([...notes, ...stores]);
    const of = { ...this.tip, source: this.source.key };
    const peak = (part: Peak["part"], size: number) => ({ ...of, part, size });
    return [
      peak("notes", scene.textSizeOf(notes)),
      peak("files", others.length),
      ...(stores.length > 0 ? [peak("stores", scene.sizeOf(stores))] : []),
      // New text makes a later snapshot the largest, which would hide what was deleted before it.
      ...(altered.some(({ bytesNow }) => bytesNow === 0) ? [peak("deletions", 0)] : []),
    ];
  }

  /** What is lost, as one list for each snapshot that has it, the newest first. */
  async findLost(peaks: Peak[]): Promise<LostFile[][]> {
    const { scene, source, tip } = this;
    const [ofNotes, ofStores] = [new Set<Snapshot>(), new Set<Snapshot>()];
    for (const [snapshot, window] of this.baselines(peaks, OF_TEXT)) {
      const comparand = await this.read(snapshot);
      // The notes alone too, or a large store would hide their wipe.
      if (await hasLostText(scene, comparand, window)) ofNotes.add(snapshot);
      const withStores = await this.withStores(comparand);
      if (withStores && (await hasLostText(scene, withStores, window))) ofStores.add(snapshot);
    }
    const [ofFiles, wiped] = [new Set<Snapshot>(), new Set<Snapshot>()];
    for (const [snapshot] of this.baselines(peaks, [["files", "day"]])) {
      const { notes, others } = await this.read(snapshot);
      if (await isWiped(scene, [...notes, ...others], snapshot.commit)) wiped.add(snapshot);
      const gone = findGoneFiles(scene, others);
      if (isFileLoss(source.kind, others.length, gone.length) || wiped.has(snapshot))
        ofFiles.add(snapshot);
    }
    const hasLostNotes = ofNotes.size > 0 || this.hasNothingLeft();
    if (hasLostNotes) ofNotes.add(tip);
    if (ofStores.size > 0) ofStores.add(tip);
    const found = hasLostNotes ? [] : [await this.findLostKeyFiles()];
    if (ofNotes.size + ofStores.size + ofFiles.size === 0) return found;

    // The tip comes first: it has the newest version of what this very run found gone.
    for (const snapshot of new Set([tip, ...ofNotes, ...ofStores, ...ofFiles])) {
      const comparand = await this.read(snapshot);
      const withStores = ofStores.has(snapshot) && (await this.withStores(comparand));
      const ofText = withStores || (ofNotes.has(snapshot) && comparand);
      const texts = ofText ? await findLostNotes(scene, ofText) : [];
      const gone = findGoneFiles(scene, comparand.others);
      const overwritten = (await scene.findShrunk(comparand.others)).filter(
        (file) => !scene.isGone(file) && (wiped.has(snapshot) || file.bytesBefore >= SMALL_BYTES),
      );
      const gutted = await findGutted(scene, overwritten, snapshot.commit);
      // Programs rewrite their small files all the time, so those are no part of a loss of notes.
      const churn = (await scene.findAltered(hasLostNotes ? texts : [])).filter(
        (file) => scene.isStore(file) && file.bytesBefore < SMALL_BYTES && file.bytesNow > 0,
      );
      const all = [
        ...texts.filter(({ id }) => !churn.some((file) => file.id === id)),
        ...gone,
        ...gutted,
      ];
      found.push(this.asLost(snapshot, distinctPaths(all)));
    }
    return found;
  }

  private baselines(peaks: Peak[], kinds: Baseline[]): [Snapshot, Window][] {
    const { lastGood, now } = this.occasion;
    const recent = [this.tip, ...lastGood.map((commit) => ({ commit, untilMs: now }))];
    const found = recent.map((snapshot): [Snapshot, Window] => [snapshot, "day"]);
    for (const [part, window] of kinds) {
      const peak = findPeak(peaks, { source: this.source.key, part }, window, now);
      if (peak && !found.some(([{ commit }]) => commit === peak.commit)) found.push([peak, window]);
    }
    return found;
  }

  /** Null unless a store has lost enough to matter, since this reads them all. Settings are no store of text. */
  private async withStores(
    comparand: Comparand & { others: Version[] },
  ): Promise<Comparand | null> {
    const stores = hasSetup(this.scene.manifest) ? [] : comparand.others.filter(this.scene.isStore);
    const altered = await this.scene.findAltered(stores);
    const cut = altered.filter(({ removedShare }) => 2 * removedShare >= QUARTER);
    if (this.scene.textSizeOf(cut) < ONE_SENTENCE_BYTES) return null;
    return { ...comparand, notes: [...comparand.notes, ...(await this.scene.withText(stores))] };
  }

  private async read({ commit }: Snapshot): Promise<Comparand & { others: Version[] }> {
    const { scene, source } = this;
    const files = (await scene.filesAt(commit)).filter(this.isOwn);
    return {
      source,
      commit,
      notes: files.filter(scene.isNote),
      others: files.filter((file) => !scene.isNote(file)),
    };
  }

  private isOwn = ({ path }: Version) => this.scene.sourceOf(path).key === this.source.key;

  /** It has no file, or only empty ones. */
  private hasNothingLeft(): boolean {
    const own = versionsOf(this.scene.present).filter(this.isOwn);
    return own.every(({ id }) => id === EMPTY_BLOB);
  }

  /** A board, a log or an index is a loss at any size. Renaming or rotating one loses nothing, since its text is still there. */
  private async findLostKeyFiles(): Promise<LostFile[]> {
    const { scene, source, tip } = this;
    const comparand = await this.read(tip);
    const altered = await scene.findAltered(comparand.notes);
    const blank = altered.filter(({ bytesNow }) => bytesNow === 0);
    if (blank.length === 0) return [];
    const [isBoard, isLog] = [isTrackerFile(scene, "board"), isTrackerFile(scene, "log")];
    const isTracker = source.kind === "tracker";
    const notes = [];
    for (const note of blank)
      if (isTracker ? isBoard(note) || isLog(note) : await isLostIndex(scene, note))
        notes.push(note);
    if (notes.length === 0) return [];
    // An index often repeats each note's description, so most of its words may be left when its links are gone.
    const share = isTracker ? HALF : 0;
    return this.asLost(tip, await findLostNotes(scene, { ...comparand, notes }, share));
  }

  private asLost({ commit }: Snapshot, files: (Version & { missing?: number })[]): LostFile[] {
    const atMs = this.occasion.now;
    return files.map(({ path, mode, id, missing }) => ({ path, mode, id, atMs, commit, missing }));
  }
}
