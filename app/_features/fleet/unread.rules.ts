/** Why the dashboard has nothing of an agent's notes to show. Every feature says this. */
import { printable, shellCommand } from "memkeep/protocol/text";
import type { Evidence, Trouble } from "./evidence.rules.ts";
import { troublesOfRun } from "./intake.rules.ts";

export interface Unread {
  name: string;
  mirrorHead: string | null;
  evidence: Pick<Evidence, "check" | "run" | "rows" | "setAside">;
}

export const unlockCommand = (name: string) =>
  shellCommand("memkeep", "recipients", printable(name), "--dashboard-reads");

/** Null unless its backup is encrypted, and the dashboard cannot open it. */
export function whyLocked({ name, evidence: { check, run } }: Unread): string | null {
  if (check?.encryption !== "locked") return null;
  // The machine of a watched repo is not connected, so it cannot ask for the key.
  if (!run)
    return "Its backup is encrypted, and the dashboard may not read it. To change that, set dashboard_recipient in its config to the public key in Settings.";
  const cause =
    run.encryption === "readable"
      ? "the dashboard's key does not open it"
      : "the dashboard may not read it";
  return `Its backup is encrypted, and ${cause}. To change that, run on its machine: ${unlockCommand(name)}`;
}

/**
 * When a member found purged text on the remote, or null if one has purged since. Another member's
 * good run does not end it, because that machine may not know the text.
 */
export function purgeUndoneSince({ rows }: Pick<Evidence, "rows">): number | null {
  const runs = rows.flatMap(({ role, run }) => (role === "member" && run) || []);
  const purgedAt = Math.max(...runs.map(({ forgotAt = 0 }) => forgotAt));
  const since = runs.filter(({ backedUpAt = 0 }) => backedUpAt >= purgedAt);
  const found = since.flatMap(troublesOfRun).find(isUndone);
  const inherited = runs.find(({ inheritedUndoneAt = -Infinity }) => inheritedUndoneAt > purgedAt);
  return found?.since ?? inherited?.inheritedUndoneAt ?? null;
}

export const isUndone = ({ cause }: Trouble) => cause === "purge-undone";

export const isPurgeUndone = (agent: Pick<Evidence, "rows">) => purgeUndoneSince(agent) !== null;

/** Null if its backup can be read. */
export function whyUnread(agent: Unread): string | null {
  const { check } = agent.evidence;
  if (isPurgeUndone(agent.evidence))
    return "Text that was purged is on its remote again. Its notes are not shown until you run memkeep purge once more.";
  if (check?.claimedBy?.kind === "agent") return "Its remote holds another agent's backup.";
  if (agent.mirrorHead !== null) return null;
  if (check?.encryption === "locked") return whyLocked(agent);
  if (check?.isOwn === false) return "Its remote has no manifest that names this agent.";
  if (check?.problem) return `The dashboard has no copy of its backup. ${check.problem.message}`;
  if (!check?.checkedAt || check.head) return "The dashboard has not fetched its backup yet.";
  return check.confirmedAt
    ? "The repo is empty now, and what it lost is not shown."
    : "The repo is empty.";
}

/** Whether the mirror may be the only copy. Plain git cannot tell a deleted repo from a failed fetch. */
export function isRemoteGone({ evidence }: { evidence: Pick<Evidence, "check"> }): boolean {
  return ["repo-not-found", "fetch-failed"].includes(evidence.check?.problem?.code ?? "");
}

/** Whether a restore from the remote would fail, or bring back an older state. */
export const lacksLastBackup = (agent: { evidence: Pick<Evidence, "check"> }) =>
  isRemoteGone(agent) || agent.evidence.check?.relation === "missing";
