/** All that is wrong with an agent. A trouble is left out only where another one is the same fault. */
import { HIDDEN_PATH } from "memkeep/protocol/encryption";
import { isOverdue } from "memkeep/protocol/schedule";
import { plural, printable } from "memkeep/protocol/text";
import { MINUTE, spanInWords } from "memkeep/protocol/time";
import { AGREEMENT_MS, checkOverdueAfterMs, commitLost, unconfirmed } from "./agreement.rules.ts";
import {
  type Evidence,
  type MachineEvidence,
  trouble,
  type Trouble,
  TROUBLE_STATES,
} from "./evidence.rules.ts";
import { isBehind, troublesOfRun } from "./intake.rules.ts";
import { isShared, judgedRows, nameOf, unsavedOn } from "./machines.rules.ts";
import { silence } from "./silence.rules.ts";
import { isPurgeUndone, isUndone, purgeUndoneSince } from "./unread.rules.ts";

function exposed({ check, createdAt }: Evidence): Trouble | null {
  if (check?.privacy !== "public" && check?.privacy !== "internal") return null;
  const [what, who] =
    check.privacy === "public"
      ? ["public", "anyone"]
      : ["internal, not private", "the whole enterprise"];
  const content = check.encryption ? "its encrypted files" : "these notes";
  const reason = check.problem
    ? `The repo was ${what} when it was last seen: ${who} could read ${content}.`
    : `The repo is ${what}: ${who} can read ${content}.`;
  return trouble("exposed", "repo-exposed", check.exposedSince ?? createdAt, reason);
}

function drillFailed({ drill }: Evidence): Trouble | null {
  if (!drill || drill.passed) return null;
  const reason = `The restore drill failed. ${drill.message}`;
  return trouble("failed", "drill-failed", drill.since, reason);
}

function historyLost({ setAside }: Evidence): Trouble | null {
  if (!setAside) return null;
  const reason = `The remote has lost ${plural(setAside.snapshots, "snapshot")}, which the dashboard has set aside.`;
  return trouble("partial", "history-lost", setAside.since, reason);
}

/** Only a check that works can tell that a watched repo's head stands still. */
function headTooOld({ check, maxHeadAgeMinutes }: Evidence, now: number): Trouble | null {
  if (maxHeadAgeMinutes === null || !check?.headMovedAt || check.checkedAt === null) return null;
  const since = check.headMovedAt + maxHeadAgeMinutes * MINUTE;
  if (check.checkedAt <= since) return null;
  const reason = `No new commit for ${spanInWords(now - check.headMovedAt)}.`;
  return trouble("stale", "head-too-old", since, reason);
}

export function isNew({ kind, check, createdAt }: Evidence, now: number): boolean {
  const isSettled = kind === "watched" ? check : check?.confirmedAt;
  return !isSettled && now - createdAt < AGREEMENT_MS;
}

function checkOverdue(evidence: Evidence, now: number): Trouble | null {
  const { check, createdAt, differsSince, checkIntervalMs } = evidence;
  if (!check?.checkedAt) {
    const reason = "The remote has not been checked yet.";
    return trouble("unverified", "check-overdue", differsSince ?? createdAt, reason);
  }
  const since = check.checkedAt + checkOverdueAfterMs(checkIntervalMs);
  if (now <= since) return null;
  const reason = `The remote was last checked ${spanInWords(now - check.checkedAt)} ago.`;
  return trouble("unverified", "check-overdue", since, reason);
}

/** Why the dashboard cannot vouch for the remote. Each reason makes those after it unknowable. */
function unverified(evidence: Evidence, now: number): Trouble | null {
  const { writeFailure, check } = evidence;
  if (writeFailure) {
    const why = writeFailure.isDiskFull ? "'s disk is full" : " cannot write to its database";
    const reason = `The dashboard${why}, so it stores no reports or checks, and can send no alerts.`;
    return trouble("unverified", "not-storing", writeFailure.since, reason);
  }
  if (evidence.damaged?.length) {
    const reason =
      "What the dashboard stored about it is damaged. The next backup and check replace that.";
    return trouble("unverified", "unconfirmed", evidence.createdAt, reason);
  }
  const problem = check?.problem;
  if (problem) return trouble("unverified", problem.code, problem.since, problem.message);
  if (isNew(evidence, now)) return null;
  return checkOverdue(evidence, now) ?? unconfirmed(evidence, now);
}

/** On a shared agent, says which machine it is about. */
export function naming<Told extends { reason: string }>(
  told: Told,
  row: MachineEvidence,
  evidence: Evidence,
) {
  if (!isShared(evidence)) return told;
  const machine = { id: row.machineId, name: nameOf(row) };
  return { ...told, machine, reason: `On ${printable(machine.name)}: ${told.reason}` };
}

function troublesOfMachines(evidence: Evidence, now: number): Trouble[] {
  const { run: lead } = evidence;
  return judgedRows(evidence).flatMap((row) => {
    const { run } = row;
    // A machine that sleeps cannot say that another has since pulled what waited, or purged.
    const isPulled =
      lead !== null &&
      (lead.backedUpAt ?? 0) > run.at &&
      !troublesOfRun(lead).some(isBehind) &&
      isOverdue(run.at, run.intervalMinutes, now);
    const isOver = (each: Trouble) =>
      isUndone(each)
        ? row.role === "member" && !isPurgeUndone(evidence)
        : isPulled && isBehind(each);
    const open = troublesOfRun(run).filter((each) => !isOver(each));
    const silent = silence(row, evidence, now);
    return open.concat(silent ?? []).map((each) => naming(each, row, evidence));
  });
}

/** The machines that stay may not know the text, so their runs do not tell of it. */
function undoneAndLeft(evidence: Evidence): Trouble | null {
  const since = purgeUndoneSince(evidence);
  if (since === null || judgedRows(evidence).some(({ run }) => troublesOfRun(run).some(isUndone)))
    return null;
  const reason =
    "Text that was purged is on the remote again, and the machine that found it has left. If the text may stay, memkeep forget ends this.";
  return trouble("partial", "purge-undone", since, reason);
}

/** The remedy asks only whether there is a path, so none is stored. */
function unsavedNotes(evidence: Evidence): Trouble[] {
  return unsavedOn(evidence).map(({ machineId: id, name, since }) => {
    const reason = `${printable(name)} no longer backs it up, and has notes of it that are in no backup.`;
    return {
      ...trouble("partial", "taken-over", since, reason),
      machine: { id, name },
      path: HIDDEN_PATH,
    };
  });
}

/** The dashboard tells of a guest's push until a member's next run reports `behind` itself. */
function guestWaits({ check, run, createdAt }: Evidence): Trouble | null {
  if (check?.signedBy !== "guests" || !run || troublesOfRun(run).some(isBehind)) return null;
  const reason = "A guest has pushed changes, which wait for a pull.";
  const since = check.headMovedAt ?? createdAt;
  return check.compared === run.commit ? trouble("partial", "behind", since, reason) : null;
}

const REPLACED = ["remote-unrelated", "remote-plain"];

/** Whether this trouble only repeats another open one, as when both the runner and a check find that the repo is public. */
function isEcho(found: Trouble, open: Trouble[], { run, check }: Evidence, now: number): boolean {
  const { cause } = found;
  // Nothing can be put back or confirmed until the agent has another repo.
  const [first, ...others] = open.filter((each) => REPLACED.includes(each.cause));
  if (
    first &&
    check?.isReplaced &&
    ["unconfirmed", "repo-claimed", "fetch-failed", "history-lost"].includes(cause)
  )
    return true;
  if (others.includes(found) && !found.machine) return true;
  const isOpen = (other: string) => open.some((each) => each.cause === other);
  if (cause === "remote-exposed") return isOpen("repo-exposed");
  if (cause === "unconfirmed") return isOpen("commit-lost");
  // Lost history is told once a new backup has ended `commit-lost`, which brings back only today's files.
  if (cause === "history-lost")
    return isOpen("commit-lost") || (isOpen("unconfirmed") && check?.relation === "missing");
  if (check?.isForeign) return false;
  // A newer head is no trouble of its own while the report that would name it is overdue.
  return cause === "head-newer" && run !== null && isOverdue(run.at, run.intervalMinutes, now);
}

const rank = ({ state }: Trouble) => TROUBLE_STATES.indexOf(state);

/** The worst first. */
export function openTroubles(evidence: Evidence, now: number): Trouble[] {
  const open = [
    exposed(evidence),
    ...troublesOfMachines(evidence, now),
    undoneAndLeft(evidence),
    ...unsavedNotes(evidence),
    guestWaits(evidence),
    drillFailed(evidence),
    commitLost(evidence, now),
    historyLost(evidence),
    headTooOld(evidence, now),
    unverified(evidence, now),
  ].filter((found) => found !== null);
  return open
    .filter((each) => !isEcho(each, open, evidence, now))
    .sort((a, b) => rank(a) - rank(b));
}
