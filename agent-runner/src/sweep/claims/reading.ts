/** Lists the features that a sentence has by its own words, its form and the titles over it. */
import { fieldOf, type ParsedNote } from "../markdown/note.ts";
import type { Passage } from "../markdown/passages.ts";
import type { Sentence } from "../markdown/sentences.ts";
import { type Cue, type Signals, evidenceIn } from "./evidence.ts";
import { type Section, Sections } from "./sections.ts";
import { LOOK_ALIKE_SIGNALS } from "./signals.ts";
import { type Topic, topicOf } from "./topics.ts";
import type { Feature } from "./weights.ts";
import { DONE, HELD, oneOf, UNDER_WAY } from "./words.ts";

export interface ReadSentence extends Pick<Signals, "cue" | "hints"> {
  sentence: Sentence;
  section: Section | undefined;
  features: Feature[];
}

type Flags = Partial<Record<Feature, boolean>>;

const ASIDE = /^(?:why|how to apply|related|see|rationale|reason|source)\b(?! not)/i;
const LABELLED = /^[\w /'-]{2,30}:/;
const ADVICE = new RegExp(
  `^\\W{0,4}(?:[\\w ]{1,20}: )?${oneOf`always never do~not don't avoid leave prefer use if when whenever before
    any every each run pass set put wrap call read look say show mark wait stop expect ask check verify treat keep make~sure ensure remember report an?~\w+~(?:that|which|is|can|does)`}\\b`,
  "i",
);
/** What follows a cue in a description of behaviour: "stays pending while the network is down". */
const GENERAL_CASE = /^(?: \w+){0,3} (?:when|whenever|while|if|as long as|by default)\b/;
/** What follows a cue that only describes a kind of thing: "unverified users cannot post". */
const KIND_OF_THING = /^(?:(?: \w+)? \w+s)? (?:are|can|cannot|get|go|lives?|stay|must|should)\b/;
/** What precedes a cue that is mentioned in passing: "since PR 12 (merged)", "an untested branch". */
const IN_PASSING = /\b(?:since|in|from|by|via|during|see|through|with|of|an?|no) $/i;
const PAST =
  /\b(?:was|were|had|did|didn't|wasn't|caused|turned out|found|said|told|showed|I \w+ed)\b/i;
const NEW_CLAUSE = /[;—–]| --? |\b(?:but|since|because|note that)\b/;
const STATE = oneOf`${DONE} ${HELD} ${UNDER_WAY} todo backlog queued running open`;
const LIST_OF_STATES = new RegExp(
  `\\b${STATE}(?:(?:,| ?/| ?→| or| to|, and) ?${STATE}){2}\\b`,
  "i",
);
const STATE_COLUMN = /^(?:status|state|label|value)/i;
const MEANING_COLUMN = /^(?:mean|desc|defin|when|use)/i;
const NO_EVIDENCE: Signals = { cue: undefined, hints: [], signals: [] };
/** Status is written tersely, and a long sentence has more room for a chance match. */
const LENGTH = { terse: 50, long: 160 };

/** The past tense this near to a sentence's start makes it part of a story. */
const STORY_REACH = 300;

export function readNote(note: ParsedNote): ReadSentence[] {
  const topic = note.type === "feedback" ? undefined : topicOfNote(note);
  const sections = new Sections(
    isNamedAsList(note) ? { topic: "open", title: note.stem } : undefined,
  );
  const ofNote = present({
    base: true,
    inLesson: note.type === "feedback",
    inStatusNote: topic !== undefined && topic !== "lasting",
    inLastingNote: topic === "lasting" || note.type === "user" || note.type === "reference",
  });
  const readings: ReadSentence[] = [];
  for (const passage of note.passages)
    for (const reading of readPassage(passage, sections, ofNote)) readings.push(reading);
  return readings;
}

export function present(flags: Flags): Feature[] {
  const features: Feature[] = [];
  for (const name in flags) if (flags[name as Feature]) features.push(name as Feature);
  return features;
}

export function isTitle({ passage, text }: Sentence): boolean {
  return passage.kind === "heading" || (text.endsWith(":") && text.split(" ").length <= 4);
}

function wordsOfName({ stem }: ParsedNote): string {
  return stem
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .replace(/^project /, "");
}

/** "Next steps" holds nothing else. A longer name gives a subject, of which some is status. */
function isNamedAsList(note: ParsedNote): boolean {
  const name = wordsOfName(note);
  return note.type !== "feedback" && name.split(" ").length <= 2 && topicOf(name) === "open";
}

function topicOfNote(note: ParsedNote): Topic | undefined {
  return topicOf(wordsOfName(note)) ?? topicOf(fieldOf(note.fields, "name") ?? "");
}

function readPassage(passage: Passage, sections: Sections, ofNote: Feature[]): ReadSentence[] {
  let section = sections.over(passage);
  let isAside = false;
  const readings = passage.sentences.map((sentence) => {
    const { cue, hints, signals } = namesStates(sentence) ? NO_EVIDENCE : evidenceIn(sentence);
    const label = LABELLED.exec(sentence.text)?.[0];
    if (label) section = sections.over(passage);
    isAside = ASIDE.test(sentence.text) || (isAside && !label);
    const placed = section ? sectionFeatures(sentence, section, isAside) : [];
    // A task may be about anything, so the words of a listed one cannot speak against it.
    const wording = placed.includes("openEntry")
      ? signals.filter((signal) => !(signal in LOOK_ALIKE_SIGNALS))
      : signals;
    const features = [
      ...placed,
      ...wording,
      ...formOf(sentence),
      ...(cue ? cueFeatures(sentence, cue, isAside) : []),
    ];
    if (placed.includes("nearEntry") && signals.includes("task")) features.push("taskInPlan");
    features.push(...ofNote);
    const reading = { sentence, cue, hints, section, features };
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

function claimsOpenWork({ cue, features }: ReadSentence): boolean {
  const isOpen = cue?.rule === "next-step" || cue?.rule === "blocked" || cue?.rule === "gap";
  const isDoubtful = features.includes("cueInRule") || features.includes("cueInStory");
  return isOpen && cue.kind === "sure" && !isDoubtful;
}

function formOf({ passage, text, spoken, start, line, endLine }: Sentence): Feature[] {
  return present({
    terse: text.length <= LENGTH.terse,
    long: text.length > LENGTH.long,
    wrapped: endLine > line,
    inStory: PAST.test(passage.spoken.slice(Math.max(0, start - STORY_REACH), start + STORY_REACH)),
    advice: ADVICE.test(spoken),
  });
}

/** "Todo, In progress, Done" and "pending | Waiting for payment" name states, and give none. */
function namesStates({ passage: { columns }, spoken }: Sentence): boolean {
  if (!columns) return LIST_OF_STATES.test(spoken);
  return STATE_COLUMN.test(columns[0] ?? "") && MEANING_COLUMN.test(columns[1] ?? "");
}

function cueFeatures({ spoken }: Sentence, cue: Cue, isAside: boolean): Feature[] {
  const clauses = spoken.slice(0, cue.start).split(NEW_CLAUSE);
  return present({
    sure: cue.kind !== "likely",
    likely: cue.kind === "likely",
    cueOpens: cue.start < 4,
    cueInRule:
      (clauses.length === 1 && ADVICE.test(spoken)) ||
      (cue.start > 0 && GENERAL_CASE.test(spoken.slice(cue.end))),
    cueNamesKind: KIND_OF_THING.test(spoken.slice(cue.end)),
    cueInPassing: IN_PASSING.test(spoken.slice(Math.max(0, cue.start - 10), cue.start)),
    cueInStory: PAST.test(isAside ? spoken : (clauses.at(-1) ?? "")),
  });
}

function sectionFeatures(sentence: Sentence, section: Section, isAside: boolean): Feature[] {
  const { topic } = section;
  const isListed = !isAside && isEntry(sentence, section);
  return present({
    openEntry: topic === "open" && isListed,
    stateEntry: topic === "state" && isListed,
    nearEntry: topic === "near" && isListed,
    nearProse: !isListed && (topic === "near" || topic === "open" || topic === "state"),
    underFinished: topic === "finished",
    underLasting: topic === "lasting",
  });
}

/** A bare entry takes its meaning from the title over it. */
function isEntry(sentence: Sentence, { isDistant }: Section): boolean {
  const { passage, text } = sentence;
  if (isTitle(sentence) || passage.opensStruck || /^\[x\]/i.test(passage.text)) return false;
  if (passage.kind === "item" || passage.kind === "row") return true;
  return passage.kind === "paragraph" && !isDistant && !text.endsWith(":");
}
