/** Finds the cues and signals in one sentence, and drops those that its grammar shows to claim nothing. */
import { matchesOf } from "../../protocol/text.ts";
import type { RuleId } from "../findings.ts";
import { CELL_GAP } from "../markdown/passages.ts";
import type { Sentence } from "../markdown/sentences.ts";
import { CUES, MARKERS, type Strength } from "./cues.ts";
import { PhraseSet } from "./phrase-set.ts";
import { LOOK_ALIKE_SIGNALS, type Signal, STATUS_SIGNALS, SUBJECT_SIGNALS } from "./signals.ts";
import { DONE, HELD, oneOf, UNDER_WAY } from "./words.ts";

/** Words that speak for a claim, by their place in the sentence's text. */
export interface Cue {
  rule: RuleId;
  /** `certain` is what structure alone proves, which no context outweighs. */
  kind: "certain" | Strength | Signal;
  start: number;
  end: number;
}

export type Hint = Cue & { kind: Signal };

export interface Signals {
  /** The strongest. */
  cue: Cue | undefined;
  /** The signals that can be the reason for a claim. */
  hints: Hint[];
  signals: Signal[];
}

const RANKS: Cue["kind"][] = ["certain", "sure", "likely"];
const MAX_CUES = 12;
const MAX_HINTS = 40;
const PART_BREAK = /[;—–|]| --? |, (?:and|but|so) | and (?=\w+s )/g;

type Label =
  | { role: "cue"; rule: RuleId; kind: Strength }
  | { role: "hint"; rule: RuleId; kind: Signal }
  | { role: "subject" | "lookAlike"; rule: undefined; kind: Signal };

const entriesOf = Object.entries as <Key extends string, Value>(
  table: Partial<Record<Key, Value>>,
) => [Key, Value][];

/** The later rules are the more specific, so they go first and win a tie. */
const cuesOf = (table: typeof MARKERS) =>
  entriesOf(table)
    .reverse()
    .flatMap(([rule, groups]) =>
      entriesOf(groups).map(([kind, group]) => [group, { role: "cue", rule, kind }] as const),
    );

const signalsOf = (table: Partial<Record<Signal, string>>, role: "subject" | "lookAlike") =>
  entriesOf(table).map(([kind, group]) => [group, { role, rule: undefined, kind }] as const);

const asWholeWords = (source: string) => `(?<![\\w-])(?=[^\\s_])${source}(?!\\w|-\\w)`;

const MARKER_PATTERNS = new PhraseSet<Label>(cuesOf(MARKERS), asWholeWords);
export const PHRASE_PATTERNS = new PhraseSet<Label>(
  [
    ...cuesOf(CUES),
    ...entriesOf<Signal, [RuleId, string]>(STATUS_SIGNALS).map(
      ([kind, [rule, group]]) => [group, { role: "hint", rule, kind }] as const,
    ),
    ...signalsOf(SUBJECT_SIGNALS, "subject"),
    ...signalsOf(LOOK_ALIKE_SIGNALS, "lookAlike"),
  ],
  asWholeWords,
);
const CAPITALS_OR_SYMBOL = /[A-Z]{4}|[\u2300-\udfff]/;

/** Addresses, wiki links, file names and identifiers that the writer did not mark as code. */
const NAME =
  /\[\[[^\]]{1,200}\]\]|(?<![\w./-])(?:https?:\/\/\S+|[\w/-]+\.[a-z][\w./-]*\w|[a-z/-]+_[\w/-]+)/gi;

/** NAME is slow, and most sentences have none of these. */
const MAY_HAVE_NAME = /\[\[|:\/\/|\.[a-z]|[a-z/-]_/i;

const inClause = (words: string, reach: number) =>
  new RegExp(`\\b${words} (?:[^\\s,;:|—–()]+ ){0,${reach}}$`);
/** "When CI is blocked", "check whether the fix is merged". */
const SUPPOSED = inClause(
  oneOf`if when whenever unless while until once whether after before where even~though in~case as~soon~as
    (?:ensure|verify|confirm|check|assume|assuming|claim|claiming|declare|declaring|say|saying|says|said|mean|means|report|reporting)(?:~that)?(?=~(?:the|an?|it|all|that|they|something|work|tests?)\b)
    make~sure mark(?:s|ed|ing)? treat(?:s|ed)? such~as e\.g\.,? like`,
  9,
);
/** "The job was in progress", "it may be blocked", "never leave work unmerged". */
const PAST_OR_POSSIBLE = inClause(
  oneOf`was were wasn't weren't had used~to previously originally formerly no~longer would might intentionally deliberately
    (?:may|can|could|must|should)(?:~not)?~(?:be|have) don't never avoid instead~of rather~than without (?<!,~)(?:that|which|who)(?=~(?:is|are|have)~|~$)`,
  3,
);

const STATUS_COLUMN = /\b(status|state|progress|done|complete|shipped|outcome|working)\b/i;
const STATUS_CELL = new RegExp(
  `^\\W{0,4}${oneOf`${DONE} ${UNDER_WAY} ${HELD} open todo to~do planned next partial started draft ready
    fixed active backlog queued future missing broken working passing failing stub(?:bed)? not~\w+`}\\b|^[\\p{Extended_Pictographic}✓]`,
  "u",
);

export function evidenceIn(sentence: Sentence): Signals {
  const spoken = MAY_HAVE_NAME.test(sentence.spoken)
    ? sentence.spoken.replace(NAME, (name) => "_".repeat(name.length))
    : sentence.spoken;
  const lower = lowerCase(spoken);
  const found = PHRASE_PATTERNS.matchesIn(lower);
  // Ticks in a table compare features, unless its header says that they are status.
  const marked = sentence.passage.kind === "row" ? spoken.replace(/[✓✔]/g, " ") : spoken;
  if (CAPITALS_OR_SYMBOL.test(marked)) found.push(...MARKER_PATTERNS.matchesIn(marked));
  const cues = structuralCues(sentence, lower);
  const allHints: Hint[] = [];
  for (const { phrase, start, end } of found) {
    const { role, rule, kind } = phrase.label;
    if (role === "cue") cues.push({ rule, kind, start, end });
    if (role === "hint" && allHints.length < MAX_HINTS) allHints.push({ rule, kind, start, end });
  }
  const cue = strongest(sentence, cues).find(
    ({ kind, start }) => kind === "certain" || isAsserted(lower, start),
  );
  const hints = allHints.filter(({ start }) => isAsserted(lower, start));
  const isNearReason = inPartsWith(cue ? [cue] : hints, lower);
  const signals = new Set(hints.map(({ kind }) => kind));
  for (const { phrase, start } of found) {
    const { role, kind } = phrase.label;
    if (role === "subject" || (role === "lookAlike" && isNearReason(start))) signals.add(kind);
  }
  return { cue, hints, signals: [...signals] };
}

/** One part of a sentence can give status while another, past a dash or a "but", gives a rule. */
function inPartsWith(reasons: Cue[], lower: string): (at: number) => boolean {
  if (reasons.length === 0) return () => true;
  const breaks = matchesOf(PART_BREAK, lower);
  const partOf = (at: number) => breaks.findIndex(({ index }) => index > at);
  return (at) => reasons.some(({ start }) => partOf(start) === partOf(at));
}

/** The strongest first. No two overlap. */
function strongest(sentence: Sentence, all: Cue[]): Cue[] {
  const found = all.map((cue) => weakenedInTitle(sentence, cue)).filter((cue) => cue !== null);
  found.sort((a, b) => RANKS.indexOf(a.kind) - RANKS.indexOf(b.kind) || a.start - b.start);
  const cues: Cue[] = [];
  for (const cue of found) {
    if (cues.some(({ start, end }) => cue.start < end && cue.end > start)) continue;
    cues.push(cue);
    if (cues.length === MAX_CUES) break;
  }
  return cues;
}

/** Whether what stands at this place is stated as so now, and not supposed, possible or past. */
export function isAsserted(lower: string, start: number): boolean {
  const before = lower.slice(Math.max(0, start - 120), start);
  return !SUPPOSED.test(before) && !PAST_OR_POSSIBLE.test(before);
}

/** Keeps every offset, which `toLowerCase` does not outside ASCII. */
export function lowerCase(text: string): string {
  const lower = text.toLowerCase();
  return lower.length === text.length ? lower : text.replace(/[A-Z]/g, (c) => c.toLowerCase());
}

/** A link that opens a line gives a note's title, such as "Deferred imports", so a cue in it counts for less or nothing. */
function weakenedInTitle({ passage, start }: Sentence, cue: Cue): Cue | null {
  const [link] = passage.links;
  const isFirst = start === 0 && cue.start === 0 && link?.start === 0;
  if (!isFirst || cue.end > link.end || /\d/.test(passage.text.slice(0, cue.end))) return cue;
  return cue.kind === "likely" || cue.end === link.end ? null : { ...cue, kind: "likely" };
}

function structuralCues({ passage, start }: Sentence, lower: string): Cue[] {
  if (start > 0) return [];
  if (passage.kind === "item" && lower.startsWith("[ ] ")) {
    return [{ rule: "open-checkbox", kind: "certain", start: 0, end: "[ ]".length }];
  }
  if (!passage.columns) return [];
  let at = 0;
  for (const [column, cell] of lower.split(CELL_GAP).entries()) {
    // A table that starts with its states explains them.
    if (column > 0 && STATUS_COLUMN.test(passage.columns[column] ?? "") && STATUS_CELL.test(cell)) {
      return [{ rule: "progress", kind: "certain", start: at, end: at + cell.length }];
    }
    at += cell.length + CELL_GAP.length;
  }
  return [];
}
