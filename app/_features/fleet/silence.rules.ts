/** Why a machine's reports have stopped, and whether the owner expects that. */
import { staleLimitMs } from "memkeep/protocol/schedule";
import { DAY, spanInWords } from "memkeep/protocol/time";
import {
  type Evidence,
  type MachineEvidence,
  type RunEvidence,
  trouble,
  type Trouble,
} from "./evidence.rules.ts";
import { isShared } from "./machines.rules.ts";

const SLEEP_ALLOWANCE_MS = 3 * DAY;

const overdueAt = (run: RunEvidence) => run.at + staleLimitMs(run.intervalMinutes);

/** A machine that sleeps may do so for as long as another member backs the agent up. */
function excusedUntil(
  machine: MachineEvidence["machine"],
  { run }: Evidence,
  own: RunEvidence,
): number {
  const lastRunAt = Math.max(own.at, run?.at ?? 0);
  return Math.max(machine?.awayUntil ?? 0, machine?.sleeps ? lastRunAt + SLEEP_ALLOWANCE_MS : 0);
}

/** When the head moved after the machine's report was overdue. It stays set until a report comes, so the trouble does not come and go. */
function unreportedPush(run: RunEvidence, evidence: Evidence): number | null {
  // On a shared agent, other machines move the head too.
  const check = isShared(evidence) ? null : evidence.check;
  const movedAt = check?.head && check.head !== run.commit ? (check.headMovedAt ?? 0) : 0;
  return movedAt > overdueAt(run) && !check?.isForeign ? movedAt : null;
}

export function silence(
  { run, role, machine }: MachineEvidence,
  evidence: Evidence,
  now: number,
): Trouble | null {
  if (!run || role === "guest") return null;
  if (run.isRemoved) {
    const reason = "It was removed from its machine, so nothing backs it up.";
    return trouble("stale", "removed", run.at, reason);
  }
  if (machine?.revokedAt) {
    const reason = "Its machine was revoked, so its reports are refused.";
    return trouble("stale", "machine-revoked", machine.revokedAt, reason);
  }
  const since = overdueAt(run);
  if (now <= since) return null;
  const until = excusedUntil(machine, evidence, run);
  if (now < until) return null;
  const [span, pushedAt] = [spanInWords(now - run.at), unreportedPush(run, evidence)];
  if (pushedAt === null)
    return trouble("stale", "silent", Math.max(since, until), `No run for ${span}.`);
  const moved = `the head moved ${spanInWords(now - pushedAt)} ago`;
  const reason = `No report for ${span}, but ${moved}: pushing, not reporting.`;
  return trouble("stale", "not-reporting", Math.max(since, until), reason);
}

/** Null unless the machine is silent, and is expected to be. */
export function awayReason(row: MachineEvidence, evidence: Evidence, now: number) {
  const { run, role, machine } = row;
  if (!run || role === "guest" || now <= overdueAt(run) || silence(row, evidence, now)) return null;
  const why = now < (machine?.awayUntil ?? 0) ? "is marked as away" : "sleeps";
  const what = unreportedPush(run, evidence) === null ? "No run" : "Pushes but no report";
  const reason = `${what} for ${spanInWords(now - run.at)}, on a machine that ${why}.`;
  return { since: overdueAt(run), reason };
}

/**
 * Whether backups go on although no timer starts them, so that they will stop when the agent does.
 * It counts from the first such run, so a machine that has just woken is not blamed for its sleep.
 */
export function isTimerSilent({ run, role }: MachineEvidence): boolean {
  if (!run?.untimedSince || role === "guest") return false;
  return run.at - run.untimedSince > staleLimitMs(run.intervalMinutes);
}
