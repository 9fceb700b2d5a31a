/**
 * A note's text, as the loss guard measures it: its distinct runs of three words. Moving, merging
 * and rewrapping keep them all. Pure.
 */
import { composed, decodeText } from "../../protocol/text.ts";

/** Hashes of runs, in order. A typed array holds the millions of a large memory in little room. */
export type Runs = Uint32Array;

const UNSPACED = String.raw`\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff`;
/** In a script without spaces, each character stands for a word. */
const WORD = new RegExp(
  String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}]){1,256}`,
  "gu",
);

export const textOf = (bytes: Uint8Array) => decodeText(bytes).replaceAll("\0", "");

/** A stretch that ends with a word, so that no step copies all of a large file. */
const STRETCH = /[^]{1,65536}[^\s,;"]*/g;

export function* wordsOf(text: string): Generator<string> {
  for (const [stretch] of text.matchAll(STRETCH))
    yield* composed(stretch).toLowerCase().match(WORD) ?? [];
}

/** A typed array's own `filter` gathers its result in a plain array, which takes several times the room. */
function keepOnly(runs: Runs, isKept: (run: number, at: number) => boolean, into = runs): Runs {
  let count = 0;
  runs.forEach((run, at) => {
    if (isKept(run, at)) into[count++] = run;
  });
  return into.subarray(0, count);
}

/** FNV-1a's step. */
const mix = (hash: number, value: number) => Math.imul(hash ^ value, 0x01000193);

function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at += 1) hash = mix(hash, word.charCodeAt(at));
  return hash ^ (hash >>> 15);
}

/** No run reaches from one passage into the next. One of fewer than three words is a run if it `standsAlone`. */
export function runsOf(passages: string[], standsAlone = passages.length === 1): Runs {
  // Room for a word at each character. The system gives memory only to the part that is used.
  const runs = new Uint32Array(passages.reduce((sum, { length }) => sum + length + 1, 0));
  let end = 0;
  for (const passage of passages) {
    let [count, last, lastTwo] = [0, 0, 0];
    for (const word of wordsOf(passage)) {
      const hash = hashOf(word);
      if (++count >= 3) runs[end++] = mix(lastTwo, hash);
      [lastTwo, last] = [mix(last, hash), mix(0, hash)];
    }
    if (count > 0 && count < 3 && standsAlone) runs[end++] = lastTwo;
  }
  const distinct = keepOnly(runs.subarray(0, end).sort(), (run, at) => run !== runs[at - 1]);
  return distinct.slice();
}

/** The runs of several notes. One that several have is there several times. */
export function pool(texts: Runs[]): Runs {
  const [only, ...others] = texts.filter(({ length }) => length > 0);
  if (only && others.length === 0) return only;
  const pooled = new Uint32Array(texts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const runs of texts) {
    pooled.set(runs, at);
    at += runs.length;
  }
  return pooled.sort();
}

function firstAtLeast(runs: Runs, wanted: number): number {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((runs[middle] ?? 0) < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function missingFrom(present: Runs, runs: Runs): Runs {
  if (present.length === 0) return runs;
  const isMissing = (run: number) => present[firstAtLeast(present, run)] !== run;
  return keepOnly(runs, isMissing, new Uint32Array(runs.length));
}

/** Notes that share a run share its weight, so their weights add up to the text of them all. */
export function weigh(runs: Runs, among: Runs): number {
  const holders = (run: number) => firstAtLeast(among, run + 1) - firstAtLeast(among, run);
  return runs.reduce((sum, run) => sum + 1 / holders(run), 0);
}

/** A file's bytes, of which NULs are none. Zero for a file that is blank. */
export function sizeOf(bytes: Buffer): number {
  if (bytes.every((byte) => byte <= 0x20)) return 0;
  return bytes.includes(0) ? bytes.reduce((sum, byte) => sum + Math.sign(byte), 0) : bytes.length;
}
