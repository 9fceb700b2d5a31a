/** Weighs each sentence's cues with its context, and decides which sentences claim status. */
import { type Cue, cuesOf, WEIGHTS } from "./evidence.ts";
import type { RuleId } from "./findings.ts";
import { fieldOf, type ParsedNote } from "./note.ts";
import type { Passage } from "./passages.ts";
import { type Sentence, sentencesOf } from "./sentences.ts";
import { type Topic, topicOf } from "./topics.ts";
import { oneOf } from "./words.ts";

export interface Claim {
  sentence: Sentence;
  rule: RuleId;
  /** The phrase, in the sentence's text. */
  start: number;
  end: number;
  under?: string;
}

interface Section {
  topic: Topic;
  title: string;
}

interface Reading {
  sentence: Sentence;
  cues: Cue[];
  section: Section | undefined;
  /** Of the sentence alone. */
  score: number;
  /** Whether it belongs to a "Why:" or "How to apply:". */
  isAside: boolean;
}

const THRESHOLD = WEIGHTS.sure;
const SECTION_WEIGHTS: Record<Topic, number> = { open: 1, state: 1, near: 0.5, lasting: -0.5 };

const opensWith = (words: string) => new RegExp(`^\\W{0,4}(?:[\\w ]{1,20}: )?${words}\\b`, "i");
const ASIDE = /^(?:why|how to apply|related|see|rationale|reason|source)\b(?! not)/i;
const ADVICE =
  opensWith(oneOf`always never do~not don't avoid prefer use if when whenever before after
  any every each ask check verify treat keep make~sure ensure remember`);
const PAST =
  /\b(?:was|were|had|did|didn't|wasn't|caused|turned out|found|said|asked|told|showed|I \w+ed)\b/i;
const BY_DESIGN = /\b(?:by design|on purpose|deliberate(?:ly)?|intentional(?:ly)?|trade-?off)\b/i;
const NEW_CLAUSE = /[;—–(]| --? |\b(?:but|since|because|note that)\b/;

export function findClaims(note: ParsedNote): Claim[] {
  const topic = topicOfNote(note);
  const sections = new Sections(topic === "open" ? { topic, title: note.stem } : undefined);
  const readings = note.passages.flatMap((passage) => read(passage, sections));
  const prior = priorOf(note, topic, readings);
  return readings.flatMap((reading, index) => {
    const isSupported = [readings[index - 1], readings[index + 1]].some(
      (other) => other && isBeside(other, reading) && other.score + prior >= THRESHOLD,
    );
    return judge(reading, prior + (isSupported ? 0.5 : 0)) ?? [];
  });
}

function read(passage: Passage, sections: Sections): Reading[] {
  const sentences = sentencesOf(passage);
  const section = sections.over(passage);
  let isAside = false;
  const readings = sentences.map((sentence) => {
    const cues = cuesOf(sentence);
    isAside ||= ASIDE.test(sentence.text);
    return { sentence, cues, section, isAside, score: scoreOf(sentence, cues, isAside) };
  });
  sections.note(passage, readings.at(-1));
  return readings;
}

/** The strongest cue counts in full. The next two count by half, unless they only repeat a kind. */
function scoreOf({ spoken }: Sentence, [first, ...others]: Cue[], isAside: boolean): number {
  if (!first || first.weight < WEIGHTS.likely) return 0;
  const support = others
    .filter((cue, index) => others.findIndex(({ rule }) => rule === cue.rule) === index)
    .slice(0, 2)
    .reduce((sum, { weight }) => sum + weight / 2, 0);
  const before = spoken.slice(0, first.start);
  const isAdvice = ADVICE.test(spoken) && !NEW_CLAUSE.test(before);
  const isStory = PAST.test(isAside ? spoken : (before.split(NEW_CLAUSE).at(-1) ?? ""));
  return first.weight + (isAdvice || isStory ? -1 : support);
}

function topicOfNote(note: ParsedNote): Topic | undefined {
  const name = note.stem.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]/g, " ");
  return topicOf(name.replace(/^project /, "")) ?? topicOf(fieldOf(note.fields, "name") ?? "");
}

/** Status gathers: a note that has some is likely to have more, and a lesson seldom has any. */
function priorOf(note: ParsedNote, topic: Topic | undefined, readings: Reading[]): number {
  if (note.type === "feedback") return -1;
  const sure = readings.filter(({ score }) => score >= THRESHOLD).length;
  const isDense = sure >= 2 && sure >= readings.length / 12;
  const isNamed = topic !== undefined && topic !== "lasting";
  return isDense && isNamed ? 1 : isDense || isNamed || note.type === "project" ? 0.5 : 0;
}

function isBeside({ sentence: a }: Reading, { sentence: b }: Reading): boolean {
  return a.passage.heading === b.passage.heading && a.passage.kind === b.passage.kind;
}

function judge(reading: Reading, context: number): Claim | undefined {
  const { sentence, cues, section, score } = reading;
  const [cue] = cues;
  if (isTitle(sentence)) {
    // "Next steps" names a topic, and "Phase 2: in progress" states something.
    const states = cue && cue.start > 0 && cue.weight >= THRESHOLD && /\d/.test(sentence.spoken);
    return states ? { sentence, ...cue } : undefined;
  }
  const isLasting = BY_DESIGN.test(sentence.spoken);
  // A checklist that is run again and again has boxes that stay empty.
  if (cue?.rule === "open-checkbox" && section?.topic === "lasting") return undefined;
  const total = score + context + (section ? SECTION_WEIGHTS[section.topic] : 0);
  if (cue && total >= THRESHOLD && !(isLasting && cue.weight < THRESHOLD))
    return { sentence, ...cue };
  if (!section || !isListed(reading, section)) return undefined;
  const end = sentence.text.length;
  return { sentence, rule: "status-section", start: 0, end, under: section.title };
}

function isTitle({ passage, text }: Sentence): boolean {
  return passage.kind === "heading" || (text.endsWith(":") && text.split(" ").length <= 4);
}

/** Whether a sentence is an entry of its section, and so takes its meaning from the title. */
function isListed({ sentence, isAside }: Reading, { topic }: Section): boolean {
  if (isAside || sentence.passage.kind === "description") return false;
  if (sentence.passage.kind === "paragraph" && sentence.text.endsWith(":")) return false;
  if (sentence.passage.opensStruck || /^\[x\]/i.test(sentence.passage.text)) return false;
  return topic === "open" || (topic === "state" && !ADVICE.test(sentence.spoken));
}

/** Remembers what each heading and lead-in announces, for the passages that follow it. */
class Sections {
  private readonly announced = new Map<Passage | undefined, Section | undefined>();

  constructor(whole: Section | undefined) {
    this.announced.set(undefined, whole);
  }

  over(passage: Passage): Section | undefined {
    const led = passage.leadIn && this.announced.get(passage.leadIn);
    if (led) return led;
    const section = this.announced.get(passage.heading);
    // A note's title covers all of it, preamble and reasons too, so it speaks only for plain lists.
    const isOfNote = (passage.heading?.level ?? 1) === 1;
    const isEntry = passage.kind === "item" || passage.kind === "row";
    return isOfNote && (!isEntry || section?.topic === "state") ? weakened(section) : section;
  }

  note(passage: Passage, lastReading: Reading | undefined): void {
    if (!lastReading) return;
    const last = lastReading.sentence;
    const isHeading = passage.kind === "heading";
    const announces = isHeading || last.text.endsWith(":") || last.text.length < 40;
    const title = isHeading ? passage.text : last.text;
    const named = announces ? topicOf(isHeading ? passage.spoken : last.spoken) : undefined;
    const topic = opensWorkList(lastReading) ? "open" : named;
    const outer = this.over(passage);
    const isOutranked = topic === "near" && outer?.topic === "open";
    if (topic && !isOutranked) this.announced.set(passage, { topic, title });
    else if (passage.kind !== "paragraph") this.announced.set(passage, outer);
  }
}

/** As in "Three things still need doing:". */
function opensWorkList({ sentence, cues: [cue], score }: Reading): boolean {
  const isOfOpenWork = cue?.rule === "next-step" || cue?.rule === "blocked" || cue?.rule === "gap";
  return isOfOpenWork && score >= THRESHOLD && sentence.text.endsWith(":");
}

function weakened(section: Section | undefined): Section | undefined {
  return section && section.topic !== "lasting" ? { ...section, topic: "near" } : section;
}
