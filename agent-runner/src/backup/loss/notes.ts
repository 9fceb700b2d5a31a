/** Judges a source's text against one earlier snapshot. */
import { isTextLoss, MOST, QUARTER, type Measure, type Window } from "./rules.ts";
import { versionsOf, type Scene, type Version } from "./scene.ts";
import type { Source } from "./sources.ts";
import { pool, weigh, type Runs } from "./text.ts";

export interface LostNote extends Version {
  /** How many of its runs went. */
  missing: number;
}

export interface Comparand {
  source: Source;
  commit: string;
  /** The source's notes in that snapshot, and its stores if they are judged too. */
  notes: Version[];
}

const sum = <Item>(items: Item[], valueOf: (item: Item) => number) =>
  items.reduce((total, item) => total + valueOf(item), 0);

/** An upper bound, from lines alone. Doubling makes room for text that repeats, and for status. */
async function estimate(scene: Scene, { source, notes }: Comparand): Promise<Measure> {
  const altered = await scene.findAltered(notes);
  const own = versionsOf(scene.present).filter(
    ({ path }) => scene.sourceOf(path).key === source.key,
  );
  const stores = notes.some(scene.isStore) ? await scene.withText(own.filter(scene.isStore)) : [];
  const bytesBefore = scene.textSizeOf(notes);
  const removedBytes = sum(altered, (note) => note.removedShare * note.bytesBefore);
  const filled = notes.filter((note) => scene.textSizeOf([note]) > 0);
  const blank = altered.filter((note) => note.bytesNow === 0 && note.bytesBefore > 0);
  return {
    notesBefore: filled.length,
    bytesBefore,
    bytesNow: scene.textSizeOf([...own.filter(scene.isNote), ...stores]),
    lostShare: (2 * removedBytes) / bytesBefore,
    deletedShare: (2 * scene.textSizeOf(blank)) / bytesBefore,
    isAllGone: removedBytes > 0,
    isWiped: blank.length === filled.length,
  };
}

/** Each note with how much text it had and how much of that went, with its status and without. */
async function weighNotes(scene: Scene, { commit, notes }: Comparand) {
  const findMissing = await scene.missingFinder(notes, commit);
  const altered = await scene.findAltered(notes);
  const blank = new Set(altered.filter(({ bytesNow }) => bytesNow === 0).map(({ path }) => path));
  const texts = [];
  for await (const text of scene.readTexts(notes)) texts.push(text);
  const hasStatus = texts.some((text) => text.lasting !== text.all);
  const all = pool(texts.map((text) => text.all));
  const lasting = hasStatus ? pool(texts.map((text) => text.lasting)) : all;
  const weighed = (note: Version, runs: Runs, among: Runs) => {
    const missing = findMissing(note, runs);
    return { had: weigh(runs, among), lost: weigh(missing, among), missing: missing.length };
  };
  return texts.map((text) => {
    const ofAll = weighed(text, text.all, all);
    return {
      ...text,
      isBlank: blank.has(text.path),
      all: ofAll,
      lasting: hasStatus ? weighed(text, text.lasting, lasting) : ofAll,
    };
  });
}

const lostAtLeast = (share: number, { had, lost }: { had: number; lost: number }) =>
  lost > 0 && lost >= share * had;

export async function hasLostText(scene: Scene, comparand: Comparand, window: Window) {
  const { source } = comparand;
  const bound = await estimate(scene, comparand);
  if (!isTextLoss(source.kind, window, bound)) return false;
  const weighed = await weighNotes(scene, comparand);
  const withText = weighed.filter(({ lasting }) => lasting.had > 0);
  const deleted = withText.filter(({ isBlank, lasting }) => isBlank && lostAtLeast(MOST, lasting));
  const [had, lost] = [sum(withText, (n) => n.lasting.had), sum(withText, (n) => n.lasting.lost)];
  if (lost === 0) return false;
  return isTextLoss(source.kind, window, {
    ...bound,
    lostShare: lost / had,
    deletedShare: sum(deleted, (n) => n.lasting.had) / had,
    isAllGone: withText.every(({ lasting }) => lostAtLeast(MOST, lasting)),
  });
}

/** The notes that make up a loss. With these back, less than a quarter of the text is missing. */
export async function findLostNotes(
  scene: Scene,
  comparand: Comparand,
  share = QUARTER,
): Promise<LostNote[]> {
  const weighed = await weighNotes(scene, comparand);
  return weighed.flatMap(({ path, mode, id, isBlank, all, lasting }) => {
    // A wipe takes status notes along with the rest, but one that was cleared out earlier stays out.
    const isOverwritten = scene.tip.get(path)?.id === id && lostAtLeast(MOST, all);
    const text = (isBlank && scene.tip.has(path)) || isOverwritten ? all : lasting;
    return lostAtLeast(share, text) ? [{ path, mode, id, missing: all.missing }] : [];
  });
}
