/** Finds the cues in one sentence, and drops those that its grammar shows to claim nothing. */
import { CUES, MARKERS, type Strength } from "./cues.ts";
import type { RuleId } from "./findings.ts";
import { CELL_GAP } from "./passages.ts";
import { PhraseSet } from "./phrase-set.ts";
import type { Sentence } from "./sentences.ts";
import { DONE, HELD, oneOf, UNDER_WAY } from "./words.ts";

export interface Cue {
  rule: RuleId;
  weight: number;
  /** In the sentence's text. */
  start: number;
  end: number;
}

export const WEIGHTS: Record<Strength, number> = { sure: 3, likely: 2, faint: 1 };
/** For what structure alone proves, so that no context can outweigh it. */
const CERTAIN = 10;
const MAX_CUES = 12;

type Patterns = PhraseSet<Pick<Cue, "rule" | "weight">>;

function compile(table: typeof MARKERS, strengths: Strength[]): Patterns {
  const patterns: Patterns = new PhraseSet();
  // The later rules are the more specific, so they go first and win a tie.
  for (const [rule, groups] of Object.entries(table).reverse()) {
    for (const strength of strengths) {
      const group = groups[strength];
      if (group) patterns.add(group, { rule: rule as RuleId, weight: WEIGHTS[strength] });
    }
  }
  return patterns;
}

const PHRASE_PATTERNS = compile(CUES, ["sure", "likely"]);
const FAINT_PATTERNS = compile(CUES, ["faint"]);
const MARKER_PATTERNS = compile(MARKERS, ["sure", "likely"]);
const CAPITALS_OR_SYMBOL = /[A-Z]{4}|[\u2300-\udfff]/;

/** Addresses, wiki links, file names and identifiers that the writer did not mark as code. */
const NAME =
  /\[\[[^\]]{1,200}\]\]|(?<![\w./-])(?:https?:\/\/\S+|[\w/-]+\.[a-z][\w./-]*\w|[a-z/-]+_[\w/-]+)/gi;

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
  oneOf`was were wasn't weren't had used~to previously originally formerly no~longer would might
    (?:may|can|could|must|should)(?:~not)?~(?:be|have) don't never avoid instead~of rather~than without (?<!,~)(?:that|which|who)(?=~(?:is|are)~|~$)`,
  3,
);

const STATUS_COLUMN = /\b(status|state|progress|done|complete|shipped)\b/i;
const STATUS_CELL = new RegExp(
  `^\\W{0,4}${oneOf`${DONE} ${UNDER_WAY} ${HELD} open todo to~do planned next partial started draft ready
    fixed active backlog queued future missing broken working passing failing stub(?:bed)? not~\w+`}\\b|^[\\p{Extended_Pictographic}✓]`,
  "u",
);

/** The strongest cue first. No two overlap. */
export function cuesOf(sentence: Sentence): Cue[] {
  const spoken = sentence.spoken.replace(NAME, (name) => "_".repeat(name.length));
  const lower = lowerCase(spoken);
  const found = [...matches(PHRASE_PATTERNS, lower), ...structuralCues(sentence, lower)];
  // Ticks in a table compare features, unless its header says that they are status.
  const marked = sentence.passage.kind === "row" ? spoken.replace(/[✓✔]/g, " ") : spoken;
  if (CAPITALS_OR_SYMBOL.test(marked)) found.push(...matches(MARKER_PATTERNS, marked));
  // Most sentences have no cue, and faint ones would not change that.
  if (found.length === 0) return [];
  found.push(...matches(FAINT_PATTERNS, lower));
  for (const cue of found) if (isLinkTitle(sentence, cue)) cue.weight -= 1;
  found.sort((a, b) => b.weight - a.weight || a.start - b.start);
  const cues: Cue[] = [];
  for (const cue of found) {
    if (cues.some(({ start, end }) => cue.start < end && cue.end > start)) continue;
    cues.push(cue);
    if (cues.length === MAX_CUES) break;
  }
  return cues.filter((cue) => cue.weight === CERTAIN || isAsserted(lower, cue.start));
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

/** The first words of an index line's link name a note, as "Status" or "Deferred imports" do. */
function isLinkTitle({ passage, start }: Sentence, cue: Cue): boolean {
  const [link] = passage.links;
  const isFirst = start === 0 && cue.start === 0 && link?.start === 0;
  return isFirst && cue.end <= link.end && !/\d/.test(passage.text.slice(0, cue.end));
}

function matches(patterns: Patterns, text: string): Cue[] {
  const cues: Cue[] = [];
  for (const { label, pattern } of patterns.candidatesFor(text)) {
    // `matchAll` would copy the pattern for each sentence.
    for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
      cues.push({
        rule: label.rule,
        weight: label.weight,
        start: found.index,
        end: pattern.lastIndex,
      });
    }
  }
  return cues;
}

function structuralCues({ passage, start }: Sentence, lower: string): Cue[] {
  if (start > 0) return [];
  if (passage.kind === "item" && lower.startsWith("[ ] ")) {
    return [{ rule: "open-checkbox", weight: CERTAIN, start: 0, end: "[ ]".length }];
  }
  if (!passage.columns) return [];
  let at = 0;
  for (const [column, cell] of lower.split(CELL_GAP).entries()) {
    // A table that starts with its states explains them.
    if (column > 0 && STATUS_COLUMN.test(passage.columns[column] ?? "") && STATUS_CELL.test(cell)) {
      return [{ rule: "progress", weight: CERTAIN, start: at, end: at + cell.length }];
    }
    at += cell.length + CELL_GAP.length;
  }
  return [];
}
