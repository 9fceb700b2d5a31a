/** Weighs each sentence with its section, its neighbours and its note, and decides. */
import { WEIGHTS } from "./evidence.ts";
import type { RuleId } from "./findings.ts";
import { fieldOf, type ParsedNote } from "./note.ts";
import type { Passage } from "./passages.ts";
import { type Reading, readPassage } from "./reading.ts";
import { type Section, Sections } from "./sections.ts";
import type { Sentence } from "./sentences.ts";
import { type Topic, topicOf } from "./topics.ts";

export interface Claim {
  sentence: Sentence;
  rule: RuleId;
  /** The phrase, in the sentence's text. */
  start: number;
  end: number;
  under?: string;
}

const THRESHOLD = WEIGHTS.sure;
const LESSON_PRIOR = -1;
const NEIGHBOUR_WEIGHT = 0.5;
const NUMBERED = /^\W{0,3}?(#|[A-Z][A-Za-z]{0,10}[ -]?)\d/;
const NEARBY_LINES = 6;
const SECTION_WEIGHTS: Record<Topic, number> = {
  open: 1,
  state: 1,
  near: 0.5,
  finished: -0.5,
  lasting: -0.5,
};

export function findClaims(note: ParsedNote): Claim[] {
  const topic = note.type === "feedback" ? undefined : topicOfNote(note);
  const sections = new Sections(topic === "open" ? { topic, title: note.stem } : undefined);
  const readings = note.passages.flatMap((passage) => readPassage(passage, sections));
  const prior = priorOf(note, topic, readings);
  const claims: Claim[] = [];
  for (const [index, reading] of readings.entries()) {
    const isSupported = [readings[index - 1], readings[index + 1]].some(
      (other) => other && other.score + prior >= THRESHOLD && isBeside(other, reading),
    );
    const context =
      (pointsAtLesson(reading) ? LESSON_PRIOR : prior) + (isSupported ? NEIGHBOUR_WEIGHT : 0);
    const [own, listed] = [byOwnWords(reading, context), bySection(reading, note)];
    // A title explains a claim better than a weak cue does.
    const isSure = reading.cue !== undefined && reading.cue.weight >= THRESHOLD;
    const claim =
      (isSure ? (own ?? listed) : (listed ?? own)) ?? byCompany(reading, claims.slice(-2));
    if (claim) claims.push(claim);
  }
  return claims;
}

function topicOfNote(note: ParsedNote): Topic | undefined {
  const name = note.stem.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return topicOf(name.replace(/^project /, "")) ?? topicOf(fieldOf(note.fields, "name") ?? "");
}

/** Status gathers: a note that has some is likely to have more, and a lesson seldom has any. */
function priorOf(note: ParsedNote, topic: Topic | undefined, readings: Reading[]): number {
  if (note.type === "feedback") return LESSON_PRIOR;
  const sure = readings.filter(({ score }) => score >= THRESHOLD).length;
  const isDense = sure >= 2 && sure >= readings.length / 12;
  const isNamed = topic !== undefined && topic !== "lasting";
  if (isDense && isNamed) return 1;
  return isDense || isNamed || note.type === "project" ? 0.5 : 0;
}

/** An index line speaks for the note that it links to. */
function pointsAtLesson({ sentence }: Reading): boolean {
  return /(?:^|\/)feedback[_-]/.test(sentence.passage.links[0]?.href ?? "");
}

function isBeside({ sentence: a }: Reading, { sentence: b }: Reading): boolean {
  return a.passage.heading === b.passage.heading && a.passage.kind === b.passage.kind;
}

function byOwnWords(
  { sentence, cue, section, score }: Reading,
  context: number,
): Claim | undefined {
  if (!cue) return undefined;
  if (isTitle(sentence)) {
    // "Next steps" names a topic, and "Phase 2: in progress" states something.
    const states =
      cue.rule !== "next-step" && cue.weight >= THRESHOLD && /\d/.test(sentence.spoken);
    return states && score + context >= THRESHOLD ? { sentence, ...cue } : undefined;
  }
  // A checklist that is run again and again has boxes that stay empty.
  if (cue.rule === "open-checkbox" && section?.topic === "lasting") return undefined;
  const total = score + context + (section ? SECTION_WEIGHTS[section.topic] : 0);
  return total >= THRESHOLD ? { sentence, ...cue } : undefined;
}

/** A bare entry takes its meaning from the title over it. */
function bySection(reading: Reading, note: ParsedNote): Claim | undefined {
  const { sentence, section } = reading;
  if (!section || !isEntry(reading, section)) return undefined;
  const isOpen = section.topic === "open" && !(note.type === "feedback" && reading.isAdvice);
  if (!isOpen && !(section.topic === "state" && tellsState(reading))) return undefined;
  const end = sentence.text.length;
  return { sentence, rule: "status-section", start: 0, end, under: section.title };
}

/** "Phase 3: reports", after phases that each have a state, is one more line of the same account. */
function byCompany({ sentence }: Reading, earlier: Claim[]): Claim | undefined {
  const { passage, text, start } = sentence;
  if (start > 0 || earlier.length < 2 || !(passage.kind === "row" || NUMBERED.test(text)))
    return undefined;
  const shape = ({ text }: Passage) => NUMBERED.exec(text)?.[1];
  const isAlike = ({ sentence: { passage: other }, rule }: Claim) =>
    rule !== "live-value" &&
    other.heading === passage.heading &&
    other.columns === passage.columns &&
    shape(other) === shape(passage) &&
    passage.line - other.line <= NEARBY_LINES;
  if (!earlier.every(isAlike)) return undefined;
  const under = (passage.leadIn ?? passage.heading)?.text ?? "a list of states";
  return { sentence, rule: "status-section", start: 0, end: text.length, under };
}

function isTitle({ passage, text }: Sentence): boolean {
  return passage.kind === "heading" || (text.endsWith(":") && text.split(" ").length <= 4);
}

function isEntry({ sentence, isAside }: Reading, { isDistant }: Section): boolean {
  const { passage, text } = sentence;
  if (isAside || isTitle(sentence) || passage.opensStruck || /^\[x\]/i.test(passage.text))
    return false;
  if (passage.kind === "item" || passage.kind === "row") return true;
  return passage.kind === "paragraph" && !isDistant && !text.endsWith(":");
}

/** "Current state" also collects stable facts, which tend to be full sentences with no figure. */
function tellsState({ sentence, cue, isAdvice }: Reading): boolean {
  const isTerse = sentence.text.split(" ").length <= 8;
  return !isAdvice && (cue !== undefined || isTerse || /\d/.test(sentence.spoken));
}
