/** Has one agent's notes reviewed, a prompt at a time. */
import { type Answer, readAnswer, type ReviewedClaim } from "../sweep/review/answer.ts";
import { batchesOf, type Prompt, promptFor } from "../sweep/review/prompt.ts";
import { NoAnswer } from "./failure.ts";
import type { Reviewer } from "./reviewer.ts";
import type { Submission } from "./submission.ts";

/** A model that is wrong this often in a row will be wrong about the rest too. */
const MOST_BAD_ANSWERS = 4;

/** Where a review counts what it spends, and leaves what it learns. */
export interface Ledger {
  /** Records that the prompt is about to be sent. False if that would pass the cap. */
  spend(prompt: Prompt<Submission>): Promise<boolean>;
  /** Takes back the last `spend`, for a prompt that never left. */
  unspend(): Promise<void>;
  keep(answers: Map<Submission, ReviewedClaim[]>): Promise<void>;
}

/** Why some note got no answer. */
export interface Shortfall {
  /** `reviewer` is likely to be every agent's trouble, and `notes` only this one's. */
  cause: "cap" | "notes" | "reviewer";
  /** Completes "not reviewed: ...". */
  reason: string;
  retryAfterMs?: number;
}

const OVER_CAP: Shortfall = {
  cause: "cap",
  reason:
    "this sweep has reached its cap (MEMKEEP_REVIEW_MAX_CHARS), and the next one goes on from here",
};

async function answerTo(
  prompt: Prompt<Submission>,
  reviewer: Reviewer,
  signal?: AbortSignal,
): Promise<Answer<Submission> | NoAnswer> {
  try {
    return readAnswer(prompt, await reviewer.ask(prompt, signal));
  } catch (error) {
    if (error instanceof NoAnswer) return error;
    throw error;
  }
}

/** Null once every note has an answer. */
export async function reviewNotes(
  notes: Submission[],
  reviewer: Reviewer,
  ledger: Ledger,
  signal?: AbortSignal,
): Promise<Shortfall | null> {
  const queue = batchesOf([...new Map(notes.map((note) => [note.key, note])).values()]);
  let shortfall: Shortfall | null = null;
  let badAnswers = 0;
  // The loop also takes what is added to the queue on the way.
  for (const batch of queue) {
    const prompt = promptFor(batch);
    if (!(await ledger.spend(prompt))) return OVER_CAP;
    let answer = await answerTo(prompt, reviewer, signal);
    if (answer instanceof NoAnswer) {
      const { isUnsent, mayBePrompt, retryAfterMs } = answer.circumstances;
      if (isUnsent) await ledger.unspend();
      if (!mayBePrompt || (await tryReviewer(reviewer, signal)) !== null)
        return { cause: "reviewer", reason: answer.message, retryAfterMs };
      // It answers a short prompt, so the cause is in these notes.
      answer = {
        claims: new Map(),
        problem: `it may be too long for the model: ${answer.message}`,
      };
    } else {
      badAnswers = answer.claims.size > 0 ? 0 : badAnswers + 1;
    }
    const { claims, problem } = answer;
    await ledger.keep(claims);
    if (problem === null) continue;
    if (batch.length === 1 || badAnswers === MOST_BAD_ANSWERS)
      shortfall = { cause: "notes", reason: problem };
    if (badAnswers === MOST_BAD_ANSWERS) break;
    // The rest is sent again in halves, which fit a smaller context and separate a note that confuses the model from the others.
    const rest = batch.length === 1 ? [] : batch.filter((note) => !claims.has(note));
    const half = Math.ceil(rest.length / 2);
    queue.push(...[rest.slice(0, half), rest.slice(half)].filter((part) => part.length > 0));
  }
  return shortfall;
}

/** Sends the control note alone. Returns why the reviewer cannot be used, or null if it can. */
export async function tryReviewer(
  reviewer: Reviewer,
  signal?: AbortSignal,
): Promise<string | null> {
  const answer = await answerTo(promptFor<Submission>([]), reviewer, signal);
  return answer instanceof NoAnswer ? answer.message : answer.problem;
}
