/** What the arrival of a report changes in the rows of its agent and of that agent's machines. */
import type { Report } from "memkeep/protocol/report";
import { DAY } from "memkeep/protocol/time";
import { leadOf, parseStored, type RunEvidence } from "./evidence.rules.ts";
import {
  asGuest,
  dateRun,
  detailOf,
  isOpenToDashboard,
  isOvertaken,
  nextRunEvidence,
} from "./intake.rules.ts";
import { isBackingUp, type Listed, listIn } from "./machines.rules.ts";
import { markRun } from "./strip.rules.ts";
import { isPurgeUndone } from "./unread.rules.ts";

export const RUNS_KEPT_MS = 7 * DAY;

export interface Arrival {
  report: Report;
  receivedAt: number;
  /** It came with a guest's token. */
  isGuest?: boolean;
}

/** As prisma/schema/fleet.prisma describes it. */
export interface AgentRow
  extends
    Record<"remote" | "check" | "drill" | "unsaved" | "strip" | "githubCache", string | null>,
    Record<"retiredAt" | "differsSince" | "nextDrillAt" | "forgetAt", number | null> {
  id: string;
  name: string;
  kind: "runner" | "watched";
  listChanges: number;
  retiredBy: "owner" | "runner" | null;
  urgent: boolean;
  nextCheckAt: number;
}

export type Changes = Partial<Omit<AgentRow, "id">>;

export interface MachineRow extends Listed {
  id: string;
  agentId: string;
  sequence: number | null;
  run: RunEvidence | null;
  /** Set only where it is to be written. */
  lastReport?: string;
}

export const newRow = (agentId: string, machineId: string): MachineRow => ({
  ...{ id: `${agentId}/${machineId}`, agentId, machineId, role: "member" },
  ...{ name: null, key: null, sequence: null, run: null },
});

/** When an agent moves, the evidence about its old remote is dropped. */
const NEW_REMOTE: Changes = { check: null, drill: null, githubCache: null, nextDrillAt: null };

/** `nextCheckAt` always changes, so a check that is under way can tell that another was asked for. */
export function checkSoon(agent: AgentRow, now: number): Changes {
  return { urgent: true, nextCheckAt: Math.min(agent.nextCheckAt - 1, now) };
}

const forgetSoon = (agent: AgentRow, now: number) => ({ forgetAt: now, ...checkSoon(agent, now) });

/** For `Agent.unsaved`. A `taken-over` failure has a path only if the machine has notes that no backup has. */
export function nextUnsaved(stored: string | null, { report, receivedAt }: Arrival): string | null {
  const { machineId, machine, failure } = report;
  // A run that failed for another cause has not looked.
  if (failure && failure.code !== "taken-over") return stored;
  const before = parseStored("unsaved", stored) ?? [];
  const since = before.find((each) => each.machineId === machineId)?.since ?? receivedAt;
  const after = before.filter((each) => each.machineId !== machineId);
  if (failure?.path) after.push({ machineId, name: machine.name, since });
  return after.length > 0 ? JSON.stringify(after) : null;
}

/** An agent that the owner retired stays so. One that `remove` took off its last member is back when it reports. */
function retirement(agent: AgentRow, rows: MachineRow[], { report, receivedAt }: Arrival): Changes {
  if (report.retired && agent.retiredAt === null && !rows.some(isBackingUp)) {
    return { retiredAt: receivedAt, retiredBy: "runner" };
  }
  if (report.retired || agent.retiredBy !== "runner") return {};
  return { retiredAt: null, retiredBy: null, urgent: true, nextCheckAt: receivedAt };
}

/** The rows after a member's report, or null if they stay. Its own row comes first in `rows`. */
function relist({ id, listChanges }: AgentRow, rows: MachineRow[], report: Report) {
  const { key = null, changes = 0 } = report.shared ?? {};
  // A take-over starts a new list under a new key, so there only the time tells which list is newer.
  const isNewer = key && key === rows[0]?.key ? changes >= listChanges : leadOf(rows) === rows[0];
  const listed = isNewer ? listIn(report) : null;
  if (!listed) return null;
  return listed.map((entry) => {
    const row = rows.find(({ machineId }) => machineId === entry.machineId);
    const isSame = row?.key === entry.key && row.role === entry.role;
    return isSame ? row : { ...(row ?? newRow(id, entry.machineId)), ...entry };
  });
}

function newestRun(
  agent: AgentRow,
  own: MachineRow,
  all: MachineRow[],
  arrival: Arrival,
  at: number,
) {
  const { report, receivedAt } = arrival;
  const [stored, others] = [own.run, all.filter((row) => row !== own)];
  // Members may spell one repo differently, so the agent moves only when one of them changes its own.
  const isOwnSpelling = own.key !== null && report.remote === (stored?.remote ?? report.remote);
  const remote = (own.role === "guest" || isOwnSpelling ? null : report.remote) ?? agent.remote;
  const hasMoved = remote !== agent.remote;
  const before =
    stored && hasMoved ? { ...stored, commit: null, tree: null, branch: null } : stored;
  const run = nextRunEvidence(before, report, at, receivedAt);
  // The folders are the machine's, and are kept with it.
  const lastReport = JSON.stringify({ ...report, folders: undefined });
  const ran = [{ ...own, sequence: report.sequence, run, lastReport }, ...others];
  const check = parseStored("check", agent.check);
  // A guest has no say in what the agent is called, where it is kept, or who shares it.
  if (own.role === "guest") {
    const isUnseen = report.commit !== null && report.commit !== check?.head;
    return { rows: ran, changes: isUnseen ? checkSoon(agent, receivedAt) : {} };
  }
  const relisted = relist(agent, ran, report);
  const rows = relisted ?? ran;
  // The text stays on the remote when the machine that found it there goes.
  if (isPurgeUndone({ rows: ran }) && !isPurgeUndone({ rows })) run.inheritedUndoneAt = at;
  const [formerLead, lead] = [leadOf(all)?.run ?? null, leadOf(rows)?.run ?? null];
  const isNewCommit = (lead?.commit ?? null) !== ((hasMoved ? null : formerLead?.commit) ?? null);
  const differsSince = (hasMoved ? null : agent.differsSince) ?? (isNewCommit ? receivedAt : null);
  // Whoever backs up by hand has often just mended something, and is waiting to see it verified.
  const isByHand = report.trigger === "manual";
  // A remote that cannot be checked is tried early only after a run has recovered, which suggests that the owner has acted.
  const hasRecovered = stored?.outcome === "failed" && run.outcome !== "failed";
  const maySettle = check?.problem
    ? hasRecovered
    : differsSince !== null || (hasRecovered && Boolean(check?.exposedSince));
  const isWithdrawn = isOpenToDashboard(formerLead) && !isOpenToDashboard(lead);
  const hidesOrShows = isPurgeUndone({ rows }) !== isPurgeUndone({ rows: all });
  const isWorthChecking = hasMoved || isNewCommit || isByHand || maySettle || hidesOrShows;
  const changes: Changes = {
    ...(isWithdrawn && forgetSoon(agent, receivedAt)),
    ...(hasMoved && NEW_REMOTE),
    ...(isWorthChecking && checkSoon(agent, receivedAt)),
    ...retirement(agent, rows, arrival),
    listChanges: relisted ? (report.shared?.changes ?? 0) : agent.listChanges,
    name: report.agent,
    remote,
    differsSince,
  };
  return { rows, changes };
}

/** `own` is the sender's, among `rows`. Null for a report so old that its run has been folded away, which makes it a repeat. */
export function takeRun(agent: AgentRow, own: MachineRow, rows: MachineRow[], arrival: Arrival) {
  const [{ receivedAt }, isGuest] = [arrival, own.role === "guest"];
  const report = isGuest ? asGuest(arrival.report) : arrival.report;
  const { runId, machineId, sequence, outcome, trigger, changed, commit } = report;
  const newest = own.run && { ...own.run, sequence: own.sequence ?? 0 };
  // A guest's containers each number their own runs.
  const isLater = isGuest
    ? dateRun(report, receivedAt, null) < (newest?.at ?? 0)
    : isOvertaken(report, receivedAt, newest);
  const at = dateRun(report, receivedAt, newest && { at: newest.at, isLater });
  if (sequence <= (own.sequence ?? -1) && receivedAt - at > RUNS_KEPT_MS) return null;
  const detail = detailOf(report, newest);
  const run = {
    ...{ agentId: agent.id, runId, machineId, sequence, at, outcome, trigger, changed, commit },
    durationMs: Math.max(0, Date.parse(report.finishedAt) - Date.parse(report.startedAt)),
    detail: detail && JSON.stringify(detail),
  };
  const after = isLater ? null : newestRun(agent, own, rows, { report, receivedAt }, at);
  const changes: Changes = {
    ...after?.changes,
    ...(report.forget && !isGuest && forgetSoon(agent, receivedAt)),
    strip: JSON.stringify(markRun(parseStored("strip", agent.strip), at, outcome)),
  };
  return { run, changes, rows: after?.rows ?? rows };
}
