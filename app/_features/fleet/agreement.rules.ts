/** Whether the remote, as the dashboard saw it, bears out the runner's report. */
import { shortCommit } from "memkeep/protocol/text";
import { MINUTE } from "memkeep/protocol/time";
import { type CheckEvidence, type Evidence, trouble, type Trouble } from "./evidence.rules.ts";

/** How long report and head may differ before that is a trouble. */
export const AGREEMENT_MS = 2 * MINUTE;

export function checkOverdueAfterMs(checkIntervalMs: number): number {
  return 2 * checkIntervalMs + AGREEMENT_MS;
}

/** A later head proves a report only if all that came since is signed. What a guest signed is told as `behind`. */
export function bearsOut(
  seen: Pick<CheckEvidence, "relation" | "signedBy" | "claimedBy">,
): boolean {
  return (seen.relation === "same" || seen.signedBy !== undefined) && !seen.claimedBy;
}

export function isAgreed({ run, check }: Evidence): boolean {
  if (!run?.commit || check?.compared !== run.commit) return false;
  return bearsOut(check);
}

function isPastAgreement({ differsSince }: Evidence, now: number): boolean {
  return differsSince !== null && now - differsSince >= AGREEMENT_MS;
}

/** A push and its report never arrive together, so an agent that was just confirmed stays so for a moment. No other agent gains by this. */
function isInGrace(evidence: Evidence, now: number): boolean {
  const { check, differsSince, checkIntervalMs } = evidence;
  if (!check?.confirmedAt || check.isDoubted || differsSince === null) return false;
  const wasConfirmed = differsSince - check.confirmedAt <= checkOverdueAfterMs(checkIntervalMs);
  return wasConfirmed && !isPastAgreement(evidence, now);
}

/** What the last check found in place of the reported commit. Null unless that was missing. */
function missingReason({ run, check }: Evidence): string | null {
  if (check?.relation !== "missing" || !run?.commit || check.compared !== run.commit) return null;
  const found = check.head ? `its head, ${shortCommit(check.head)}, lacks it` : "it is empty";
  return `The remote does not hold the reported commit ${shortCommit(run.commit)}: ${found}.`;
}

export function commitLost(evidence: Evidence, now: number): Trouble | null {
  const reason = missingReason(evidence);
  if (evidence.check?.isReplaced && evidence.check.compared === evidence.run?.commit) {
    const replaced = "The remote now holds a history that has nothing to do with this backup.";
    return trouble("failed", "remote-unrelated", evidence.differsSince ?? now, replaced);
  }
  // GitHub can lag a push, so one reading is not enough.
  const isSure = (evidence.check?.misses ?? 0) >= 2 && isPastAgreement(evidence, now);
  return reason && isSure
    ? trouble("failed", "commit-lost", evidence.differsSince ?? now, reason)
    : null;
}

export function unconfirmed(evidence: Evidence, now: number): Trouble | null {
  const { kind, run, check, createdAt, differsSince } = evidence;
  const since = differsSince ?? createdAt;
  const unverified = (cause: Parameters<typeof trouble>[1], reason: string) =>
    trouble("unverified", cause, since, reason);
  if (kind === "watched")
    return check?.head ? null : unverified("repo-empty", "The repo is empty.");
  if (isAgreed(evidence) || isInGrace(evidence, now)) return null;
  // Where every run has failed, there is no commit to confirm.
  if (run?.outcome === "failed" && run.commit === null) return null;
  if (check?.claimedBy) {
    const { kind: what, name } = check.claimedBy;
    return unverified("repo-claimed", `The repo's manifest names another ${what}, ${name}.`);
  }
  if (check?.relation === "ahead" && check.compared === run?.commit) {
    const reason = check.isForeign
      ? "Something other than its runner has pushed to the remote since the last report."
      : "The remote's head is newer than the last report.";
    return unverified("head-newer", reason);
  }
  const reason = missingReason(evidence) ?? "The remote has not shown the reported commit.";
  return unverified("unconfirmed", reason);
}
