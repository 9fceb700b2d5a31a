/** Status claims come in clusters, so a sentence is also judged by the scores of those around it. */
import type { Passage } from "../markdown/passages.ts";
import { present, type ReadSentence } from "./reading.ts";
import { type Feature, sumOf, type Weights } from "./weights.ts";

/** A sentence need not quite be a claim on its own to count as one for its neighbours. */
const LEANING = -0.5;
/** Only a clear claim passes its meaning on to a bare entry. */
const CLEAR = 1;
const NUMBERED = /^\W{0,3}?(#|[A-Z][A-Za-z]{0,10}[ -]?)\d/;
/** With fewer other sentences than this, a lack of claims among them says nothing. */
const TELLING_SILENCE = 4;

class Tally {
  all = 0;
  claims = 0;

  /** The share of claims among the other sentences. It is made smaller where they are few. */
  shareBeside(isClaim: boolean): number {
    return (this.claims - Number(isClaim)) / (this.all + 1);
  }
}

/** For each reading, the features that the others give it. */
export function companyOf(readings: ReadSentence[], weights: Weights): Feature[][] {
  const note = new Tally();
  const groups = new Map<Passage | undefined, Tally>();
  const claiming = new Set<Passage | undefined>();
  const placed = readings.map(({ sentence: { passage }, features }) => {
    const group = groups.get(titleOf(passage)) ?? new Tally();
    groups.set(titleOf(passage), group);
    const score = sumOf(features, weights);
    const isClaim = score >= LEANING;
    for (const tally of [note, group]) {
      tally.all += 1;
      tally.claims += Number(isClaim);
    }
    if (score >= CLEAR) claiming.add(passage);
    return { passage, group, isClaim };
  });
  return placed.map(({ passage, group, isClaim }, index) => {
    const neighbours = [placed[index - 1], placed[index + 1]]
      .filter((other) => other !== undefined)
      .filter((other) => other.isClaim && other.group === group)
      .map((other) => other.passage)
      .filter(({ kind }) => kind === passage.kind);
    const inNote = note.shareBeside(isClaim);
    return present({
      besideClaim: neighbours.length > 0,
      likeNeighbour: neighbours.some((other) => claiming.has(other) && isAlike(other, passage)),
      listedByClaim: claiming.has(passage.leadIn) && passage.leadIn?.text.endsWith(":") === true,
      groupIsClaims: group.shareBeside(isClaim) >= 0.4,
      noteHasClaims: inNote >= 0.1,
      noteHasNoClaims: inNote === 0 && note.all > TELLING_SILENCE,
    });
  });
}

export function titleOf({ leadIn, heading }: Passage): Passage | undefined {
  return leadIn ?? heading;
}

/** "Phase 3: reports", beside a phase that has a state, is one more line of the same account. */
function isAlike(a: Passage, b: Passage): boolean {
  if (a === b) return false;
  const [first, second] = [a, b].map(({ text }) => NUMBERED.exec(text)?.[1]);
  return a.columns ? a.columns === b.columns : first !== undefined && first === second;
}
