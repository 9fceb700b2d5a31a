/** What one look at a remote does to an agent's evidence. */
import { SECOND } from "memkeep/protocol/time";
import type { CheckProblem, RepoSighting } from "../../_hosts/answers.rules.ts";
import { AGREEMENT_MS, bearsOut } from "./agreement.rules.ts";
import type { CheckEvidence, Evidence, Relation } from "./evidence.rules.ts";
import { isPurgeUndone } from "./unread.rules.ts";

export interface HeadSighting {
  head: string | null;
  /** Of an encrypted backup: the commit inside `head`, or null where the dashboard cannot open it. */
  inner?: string | null | undefined;
  /** By the committer's clock. */
  committedAt: number | null;
  compared: string | null;
  relation: Relation | null;
  isForeign?: boolean | undefined;
  signedBy?: CheckEvidence["signedBy"];
  isReplaced?: boolean | undefined;
  isOwn?: CheckEvidence["isOwn"];
  claimedBy: CheckEvidence["claimedBy"];
}

/** The commit whose notes may be shown as this agent's, or undefined if a failed look changes nothing. No other code decides that. */
export function readableHead(agent: Pick<Evidence, "rows">, seen: HeadSighting | undefined) {
  if (isPurgeUndone(agent) || seen?.isOwn === false) return null;
  return seen?.inner === undefined ? seen?.head : seen.inner;
}

/** A look that fails half way may still have shown that the repo is public. */
export type Sighting = { repo: RepoSighting | null } & (
  { head: HeadSighting } | { problem: CheckProblem; isRepoHidden?: boolean; isReplaced?: boolean }
);

const NOTHING_SEEN: CheckEvidence = {
  problem: null,
  checkedAt: null,
  privacy: "unchecked",
  exposedSince: null,
  repo: null,
  webUrl: null,
  head: null,
  headMovedAt: null,
  compared: null,
  relation: null,
  misses: 0,
  confirmedAt: null,
  claimedBy: null,
};

type Before = Pick<Evidence, "run" | "check" | "differsSince">;
type After = { check: CheckEvidence; differsSince: number | null };

function withRepo(check: CheckEvidence, repo: RepoSighting | null, now: number): CheckEvidence {
  // A read that got no answer does not show that an exposed repo has been closed.
  if (!repo || (repo.privacy === "unchecked" && check.exposedSince !== null)) return check;
  const isExposed = repo.privacy === "public" || repo.privacy === "internal";
  return { ...check, ...repo, exposedSince: isExposed ? (check.exposedSince ?? now) : null };
}

function movedAt(check: CheckEvidence, { head, committedAt }: HeadSighting, now: number) {
  if (head === null) return null;
  if (head === check.head) return check.headMovedAt;
  return check.checkedAt === null ? Math.min(committedAt ?? now, now) : now;
}

/** `before` is read after the look, so it may have a report that the look knew nothing of. */
export function applySighting(before: Before, sighting: Sighting, now: number): After {
  const check = withRepo(before.check ?? NOTHING_SEEN, sighting.repo, now);
  if ("problem" in sighting) {
    const problem = { ...sighting.problem, since: check.problem?.since ?? now };
    // A repo that was public and is now hidden has been closed. An internal one is hidden from strangers anyway.
    const isClosed = sighting.isRepoHidden && check.privacy === "public";
    const closed = isClosed && ({ privacy: "unchecked", exposedSince: null } as const);
    const replaced = sighting.isReplaced && { isReplaced: true };
    return {
      check: { ...check, ...closed, ...replaced, problem },
      differsSince: before.differsSince,
    };
  }
  const reported = before.run?.commit ?? null;
  const { head, inner, isOwn, claimedBy } = sighting.head;
  const isAtReported = head !== null && head === reported;
  const compared = isAtReported ? reported : sighting.head.compared;
  const relation = isAtReported ? "same" : sighting.head.relation;
  const { isForeign, signedBy }: Partial<HeadSighting> = relation === "ahead" ? sighting.head : {};
  const agrees = bearsOut({ relation, signedBy, claimedBy });
  const earlierMisses = compared === check.compared ? check.misses : 0;
  const hasLostHistory = relation === "missing" && head !== check.head;
  const isSettled = reported === null || (agrees && compared === reported);
  return {
    check: {
      ...check,
      problem: null,
      checkedAt: now,
      head,
      encryption: inner === undefined ? undefined : inner === null ? "locked" : "opened",
      headMovedAt: movedAt(check, sighting.head, now),
      compared,
      relation,
      isForeign,
      signedBy,
      isReplaced: relation === "missing" ? sighting.head.isReplaced : undefined,
      misses: relation === "missing" ? earlierMisses + 1 : 0,
      confirmedAt: agrees ? now : check.confirmedAt,
      isDoubted: !agrees && (check.isDoubted === true || check.problem !== null || hasLostHistory),
      isOwn,
      claimedBy,
    },
    differsSince: isSettled ? null : agrees ? now : (before.differsSince ?? now),
  };
}

const REREAD_MS = 10 * SECOND;
const RETRY_MS = 30 * SECOND;

/** Sooner while report and head still have time to agree, and after a fault that may be a blip. */
export function nextCheckDelay({ check, differsSince }: After, intervalMs: number, now: number) {
  if (check.problem) {
    const mayPass = ["github-down", "fetch-failed"].includes(check.problem.code);
    const backOffMs = Math.max(RETRY_MS, now - check.problem.since);
    return mayPass ? Math.min(intervalMs, backOffMs) : intervalMs;
  }
  const isUndecided = differsSince !== null && now - differsSince < AGREEMENT_MS;
  return isUndecided || check.misses === 1 ? Math.min(intervalMs, REREAD_MS) : intervalMs;
}
