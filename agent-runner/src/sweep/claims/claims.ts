/** Sums the evidence on each sentence, decides, and names the reason. */
import type { DraftFinding } from "../draft.ts";
import type { RuleId } from "../findings.ts";
import type { ParsedNote } from "../markdown/note.ts";
import type { Sentence } from "../markdown/sentences.ts";
import { companyOf, titleOf } from "./company.ts";
import { isTitle, type ReadSentence, readNote } from "./reading.ts";
import { referencesIn } from "./references.ts";
import { type Feature, sumOf, WEIGHTS, type Weights } from "./weights.ts";

interface Claim {
  sentence: Sentence;
  rule: RuleId;
  /** The phrase, in the sentence's text. */
  start: number;
  end: number;
  under?: string;
}

/** A sentence that has a reason to be a claim. It is one if its features sum to 0 or more. */
interface ScoredSentence {
  claim: Claim;
  /** Undefined where its form has settled that it is one. */
  features: Feature[] | undefined;
}

const MAX_REFERENCES = 10;

/** A note's status claims. Those that start on one line, or form one entry of a list, are one. */
export function statusDrafts(note: ParsedNote): DraftFinding[] {
  const groups: [Claim, ...Claim[]][] = [];
  for (const { claim, features } of candidatesAmong(readNote(note), WEIGHTS)) {
    if (features && sumOf(features, WEIGHTS) < 0) continue;
    const group = groups.at(-1);
    if (group && belongsWith(group[0], claim)) group.push(claim);
    else groups.push([claim]);
  }
  return groups.map((group) => toDraft(note, group));
}

function belongsWith({ sentence: first }: Claim, { sentence, rule }: Claim): boolean {
  if (first.passage !== sentence.passage) return false;
  return (
    first.line === sentence.line || (rule === "status-section" && first.passage.kind === "item")
  );
}

function toDraft(note: ParsedNote, group: [Claim, ...Claim[]]): DraftFinding {
  const [{ sentence, rule, start, end, under }] = group;
  const last = group.at(-1)?.sentence ?? sentence;
  const text = sentence.passage.text.slice(sentence.start, last.start + last.text.length);
  return {
    line: sentence.line,
    endLine: last.endLine,
    rule,
    text: text.replaceAll("\n", " "),
    phrase: { start, end },
    identity: sentence.text,
    under,
    references: group.slice(0, MAX_REFERENCES).flatMap((one) => referencesIn(one.sentence, note)),
  };
}

export function candidatesAmong(readings: ReadSentence[], weights: Weights): ScoredSentence[] {
  const company = companyOf(readings, weights);
  const scored = readings.map((reading, index) => {
    const { sentence, cue, section } = reading;
    if (cue?.kind === "certain") {
      // A checklist that is run again and again has boxes that stay empty.
      const isInGuide =
        reading.features.includes("inLesson") || reading.features.includes("inLastingNote");
      const isRoutine =
        cue.rule === "open-checkbox" && (section ? section.topic === "lasting" : isInGuide);
      return isRoutine ? null : { claim: { sentence, ...cue }, features: undefined };
    }
    const features = [...reading.features, ...(company[index] ?? [])];
    const claim = isTitle(sentence) ? byTitle(reading) : reasonFor(reading, features, weights);
    return claim ? { claim, features } : null;
  });
  return scored.filter((one) => one !== null);
}

/** "Next steps" names a topic, and "Phase 2: in progress" states something. */
function byTitle({ sentence, cue }: ReadSentence): Claim | undefined {
  const states = cue?.kind === "sure" && cue.rule !== "next-step" && /\d/.test(sentence.spoken);
  return states ? { sentence, ...cue } : undefined;
}

/** A title explains a claim better than a weak cue does, and a cue better than a signal. */
function reasonFor(
  reading: ReadSentence,
  features: Feature[],
  weights: Weights,
): Claim | undefined {
  const { sentence, cue, hints, section } = reading;
  const under = (title: string): Claim => {
    return { sentence, rule: "status-section", start: 0, end: sentence.text.length, under: title };
  };
  if (cue?.kind === "sure") return { sentence, ...cue };
  if (section && (features.includes("openEntry") || features.includes("stateEntry")))
    return under(section.title);
  const [hint] = hints.toSorted((a, b) => weights[b.kind] - weights[a.kind]);
  const words = cue ?? hint;
  if (words && (cue || !features.includes("likeNeighbour"))) return { sentence, ...words };
  const { passage } = sentence;
  const isInAccount = features.includes("likeNeighbour") || features.includes("listedByClaim");
  if (!isInAccount || passage.opensStruck || /^\[x\]/i.test(passage.text)) return undefined;
  return under(titleOf(passage)?.text ?? "a list of states");
}
