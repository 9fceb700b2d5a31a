import { DAY, MINUTE } from "memkeep/protocol/time";
import type { Shortfall } from "memkeep/reviewer/review";
import type { ReviewedClaim } from "memkeep/sweep/review/answer";
import { IDS_A_QUERY, inGroupsOf } from "../../../_server/database/bulk.ts";
import { db, storable, transaction } from "../../../_server/database/db.ts";
import type { DueAgent } from "../../../_server/jobs.ts";

export const REVIEW_JOB = "review";
/** The retry time of a review that waits for the next sweep. */
const NEVER = Number.MAX_SAFE_INTEGER;

export async function readAnswers(agentId: string): Promise<Map<string, ReviewedClaim[]>> {
  const rows = await db().reviewAnswer.findMany({ where: { agentId } });
  return new Map(rows.map(({ key, claims }) => [key, JSON.parse(claims) as ReviewedClaim[]]));
}

export function saveAnswers(
  agentId: string,
  answers: [key: string, ReviewedClaim[]][],
  waiting: number,
) {
  return transaction(async (tx) => {
    await tx.reviewAnswer.deleteMany({
      where: { agentId, key: { in: answers.map(([key]) => key) } },
    });
    await tx.reviewAnswer.createMany({
      data: answers.map(([key, claims]) => ({ agentId, key, claims: JSON.stringify(claims) })),
    });
    await tx.agentSweep.updateMany({ where: { agentId, isLatest: true }, data: { waiting } });
  });
}

export async function deleteAnswers(agentId: string, keys: string[]): Promise<void> {
  for (const some of inGroupsOf(IDS_A_QUERY, keys))
    await db().reviewAnswer.deleteMany({ where: { agentId, key: { in: some } } });
}

export interface SentPrompt {
  agentId: string;
  destination: string;
  chars: number;
  files: string[];
}

/** False, and nothing is recorded, if with it more than `maxChars` would have been sent since then. */
export function recordPrompt(
  prompt: SentPrompt & { id: string; week: string; commit: string; at: number },
  { since, maxChars }: { since: number; maxChars: number },
): Promise<boolean> {
  return transaction(async (tx) => {
    const { _sum } = await tx.reviewPrompt.aggregate({
      where: { at: { gte: since, lte: prompt.at + MINUTE } },
      _sum: { chars: true },
    });
    if ((_sum.chars ?? 0) + prompt.chars > maxChars) return false;
    await tx.reviewPrompt.create({ data: { ...prompt, files: JSON.stringify(prompt.files) } });
    return true;
  });
}

export async function deletePrompt(id: string): Promise<void> {
  await db().reviewPrompt.deleteMany({ where: { id } });
}

export async function readSentPrompts(week: string): Promise<SentPrompt[]> {
  const rows = await db().reviewPrompt.findMany({ where: { week }, orderBy: { at: "asc" } });
  return rows.map((row) => ({ ...row, files: JSON.parse(row.files) as string[] }));
}

/** The agents are given without a remote, so that the worker treats them as one host's and sends one prompt at a time. */
export async function findDueReviews(now: number, take: number): Promise<DueAgent[]> {
  const rows = await db().$queryRaw<{ id: string }[]>`
    SELECT a."id" FROM "AgentSweep" s JOIN "Agent" a ON a."id" = s."agentId"
    WHERE s."isLatest" AND s."reviewAt" <= ${now} AND COALESCE(s."retryAt", 1) <> 0 AND a."retiredAt" IS NULL
    ORDER BY s."reviewAt" LIMIT ${take}`;
  return rows.map(({ id }) => ({ id, remote: null }));
}

/** Null if it is no longer due. */
export async function readDueReview(agentId: string, now: number) {
  const omit = { detail: true, verdicts: true } as const;
  const row = await db().agentSweep.findFirst({ where: { agentId, isLatest: true }, omit });
  return row && (row.reviewAt ?? NEVER) <= now && row.retryAt !== 0 ? row : null;
}

/** Has the agent swept again, now with its answers, and says when to ask for those that it lacks. */
export async function endReview(
  agentId: string,
  { reviewer, reviewFailures }: { reviewer: string | null; reviewFailures: number },
  shortfall: Shortfall | null,
  now: number,
): Promise<void> {
  const waitMs = Math.max(
    Math.min(MINUTE * 4 ** reviewFailures, DAY),
    shortfall?.retryAfterMs ?? 0,
  );
  const setback = shortfall && {
    reviewAt: shortfall.cause === "cap" ? NEVER : now + waitMs,
    reviewProblem: storable(shortfall.reason),
    reviewFailures: reviewFailures + 1,
  };
  const sameReviewer = { isLatest: true, reviewer };
  // A model that fails one agent will fail the others, so they wait too. They go first next time, in case this agent's notes are the cause.
  if (setback && shortfall.cause === "reviewer") {
    const data = { ...setback, reviewAt: setback.reviewAt - 1 };
    await db().agentSweep.updateMany({ where: { ...sameReviewer, reviewAt: { lte: now } }, data });
  }
  await db().agentSweep.updateMany({
    where: { ...sameReviewer, agentId },
    data: { retryAt: 0, ...(setback ?? { reviewProblem: null, reviewFailures: 0 }) },
  });
}
