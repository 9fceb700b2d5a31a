/** Scores each sentence by its own words. */
import { type Cue, cuesOf, WEIGHTS } from "./evidence.ts";
import type { Passage } from "./passages.ts";
import type { Section, Sections } from "./sections.ts";
import { type Sentence, sentencesOf } from "./sentences.ts";
import { oneOf } from "./words.ts";

export interface Reading {
  sentence: Sentence;
  /** The strongest. */
  cue: Cue | undefined;
  section: Section | undefined;
  score: number;
  /** Whether it belongs to a "Why:" or "How to apply:". */
  isAside: boolean;
  isAdvice: boolean;
}

const ASIDE = /^(?:why|how to apply|related|see|rationale|reason|source)\b(?! not)/i;
const LABELLED = /^[\w /'-]{2,30}:/;
const ADVICE = new RegExp(
  `^\\W{0,4}(?:[\\w ]{1,20}: )?${oneOf`always never do~not don't avoid prefer use if when whenever before
    any every each ask check verify treat keep make~sure ensure remember report an?~\w+~(?:that|which|is|can|does)`}\\b`,
  "i",
);
/** What follows a cue in a description of behaviour: "stays pending while the network is down". */
const GENERAL_CASE = /^(?: \w+){0,3} (?:when|whenever|while|if|as long as|by default)\b/;
const BY_DESIGN = /\b(?:by design|on purpose|deliberate(?:ly)?|intentional(?:ly)?|trade-?off)\b/i;
const PAST =
  /\b(?:was|were|had|did|didn't|wasn't|caused|turned out|found|said|told|showed|I \w+ed)\b/i;
const NEW_CLAUSE = /[;—–]| --? |\b(?:but|since|because|note that)\b/;
/** Status is written tersely, and a long sentence has more room for a chance match. */
const LONG_SENTENCE = 220;

export function readPassage(passage: Passage, sections: Sections): Reading[] {
  let section = sections.over(passage);
  let isAside = false;
  const readings = sentencesOf(passage).map((sentence) => {
    const cues = cuesOf(sentence);
    const [cue] = cues;
    const label = LABELLED.exec(sentence.text)?.[0];
    if (label) section = sections.over(passage);
    isAside = ASIDE.test(sentence.text) || (isAside && !label);
    const isAdvice = ADVICE.test(sentence.spoken);
    const reading = { sentence, cue, section, isAside, isAdvice, score: 0 };
    reading.score = scoreOf(reading, cues);
    // "Next: do this. Then do that." goes on to the end of its paragraph.
    if (label && cue?.start === 0 && claimsOpenWork(reading))
      section = { topic: "open", title: label };
    return reading;
  });
  const last = readings.at(-1);
  if (passage.kind === "heading") sections.addHeading(passage);
  else if (last) sections.addLeadIn(last.sentence, claimsOpenWork(last));
  return readings;
}

function claimsOpenWork({ cue, score }: Reading): boolean {
  const isOpen = cue?.rule === "next-step" || cue?.rule === "blocked" || cue?.rule === "gap";
  return isOpen && score >= WEIGHTS.sure;
}

function scoreOf({ sentence, isAside, isAdvice }: Reading, [first, ...others]: Cue[]): number {
  if (!first || first.weight < WEIGHTS.likely) return 0;
  const { spoken } = sentence;
  if (first.weight < WEIGHTS.sure && BY_DESIGN.test(spoken)) return 0;
  const clauses = spoken.slice(0, first.start).split(NEW_CLAUSE);
  const isGeneral =
    (isAdvice && clauses.length === 1) ||
    (first.start > 0 && GENERAL_CASE.test(spoken.slice(first.end)));
  const isStory = PAST.test(isAside ? spoken : (clauses.at(-1) ?? ""));
  if (isGeneral || isStory) return first.weight - 1;
  const mayBeChance = first.weight < WEIGHTS.sure && spoken.length > LONG_SENTENCE;
  return first.weight + supportOf(others) - (mayBeChance ? 0.5 : 0);
}

/** The next two cues count by half, unless they only repeat a kind. */
function supportOf(cues: Cue[]): number {
  return cues
    .filter((cue, index) => cues.findIndex(({ rule }) => rule === cue.rule) === index)
    .slice(0, 2)
    .reduce((sum, { weight }) => sum + weight / 2, 0);
}
