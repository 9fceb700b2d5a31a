/** Reports in, evidence out. One transaction takes many reports, so they share one disk flush. */
import type { ClaimVerdicts } from "memkeep/protocol/report";
import { groupBy } from "memkeep/sweep/identity";
import type { Run } from "../../../prisma/generated/sqlite/client.ts";
import { insertRows, type RowChange, updateRows } from "../../_server/database/bulk.ts";
import { fromJson, lockRows, transaction, type Transaction } from "../../_server/database/db.ts";
import { type Contact, recordContacts, removeIfGuest } from "../machines/store.ts";
import {
  type AgentRow,
  type Arrival,
  type Changes,
  checkSoon,
  type MachineRow,
  newRow,
  nextUnsaved,
  takeRun,
} from "./arrival.rules.ts";
import { parseStored } from "./evidence.rules.ts";
import { dateRun } from "./intake.rules.ts";

export interface Receipt {
  /** False while the sender is not known as one of the agent's machines. */
  counted: boolean;
  exposed: boolean;
  internal: boolean;
  wantsCheck: boolean;
  /** Only where it counted. */
  claims?: ClaimVerdicts | undefined;
}

async function lockAgents(tx: Transaction, ids: string[]): Promise<Map<string, AgentRow>> {
  await lockRows(tx, "Agent", ids);
  const rows = await tx.agent.findMany({ where: { id: { in: ids } } });
  return new Map(rows.map((row) => [row.id, row]));
}

/** Adds those that are new, unless only a guest speaks of them. */
async function loadAgents(tx: Transaction, arrivals: Arrival[]): Promise<Map<string, AgentRow>> {
  const ids = [...new Set(arrivals.map(({ report }) => report.agentId))];
  const known = await lockAgents(tx, ids);
  if (known.size === ids.length) return known;
  // Another instance may meet the same new agents at the same moment, and takes them in this order too.
  const sorted = arrivals.toSorted((a, b) => a.report.agentId.localeCompare(b.report.agentId));
  const rows = sorted
    .filter(({ report, isGuest }) => !known.has(report.agentId) && !isGuest)
    .map(({ report: { agentId: id, agent: name }, receivedAt }) => ({
      id,
      name,
      createdAt: receivedAt,
      nextCheckAt: receivedAt,
    }));
  await insertRows(tx, "Agent", rows, { skipDuplicates: true });
  return lockAgents(tx, ids);
}

async function loadRows(tx: Transaction, ids: string[]): Promise<MachineRow[]> {
  const stored = await tx.agentMachine.findMany({
    where: { agentId: { in: ids } },
    omit: { lastReport: true },
    orderBy: { machineId: "asc" },
  });
  return stored.map((row) => ({ ...row, run: parseStored("run", row.run) }));
}

/** A row that is the same object as before has not changed. */
async function saveRows(tx: Transaction, before: MachineRow[], after: MachineRow[], now: number) {
  const old = new Map(before.map((row) => [row.id, row]));
  const changed = after
    .filter((row) => row !== old.get(row.id))
    .map((row) => ({ ...row, run: row.run && JSON.stringify(row.run) }));
  const added = changed.filter(({ id }) => !old.has(id));
  const kept = new Set(after.map(({ id }) => id));
  await insertRows(tx, "AgentMachine", added);
  await updateRows(tx, "AgentMachine", changed);
  // A dead path comes from a change in the project and not in a note, so nothing else would start a new sweep.
  for (const { id, agentId, run } of after)
    if (run?.deadPaths !== old.get(id)?.run?.deadPaths)
      await tx.agentSweep.updateMany({ where: { agentId, isLatest: true }, data: { retryAt: 0 } });
  for (const { id, machineId } of before.filter((row) => !kept.has(row.id))) {
    await tx.agentMachine.deleteMany({ where: { id } });
    if ((await tx.agentMachine.count({ where: { machineId } })) === 0)
      await removeIfGuest(tx, machineId, now);
  }
}

async function findStoredRuns(tx: Transaction, arrivals: Arrival[]): Promise<Set<string>> {
  const stored = await tx.run.findMany({
    where: {
      agentId: { in: arrivals.map(({ report }) => report.agentId) },
      runId: { in: arrivals.map(({ report }) => report.runId) },
    },
    select: { agentId: true, runId: true },
  });
  return new Set(stored.map(runKey));
}

const runKey = ({ agentId, runId }: { agentId: string; runId: string }) => `${agentId}/${runId}`;

async function keepWaiting(tx: Transaction, { report, receivedAt }: Arrival): Promise<void> {
  const { agentId, runId, machineId } = report;
  await tx.waitingRun.upsert({
    where: { agentId_runId: { agentId, runId } },
    create: { agentId, runId, machineId, receivedAt, report: JSON.stringify(report) },
    update: {},
  });
}

/** `named` is a machine that the repo's manifest names, which makes it one of the agent's. */
export async function applyReports(
  tx: Transaction,
  arrivals: Arrival[],
  named?: string,
): Promise<Receipt[]> {
  const agents = await loadAgents(tx, arrivals);
  const stored = await loadRows(tx, [...agents.keys()]);
  const rowsOf = groupBy(stored, ({ agentId }) => agentId);
  const seen = await findStoredRuns(tx, arrivals);
  const runs: Run[] = [];
  const updates = new Map<string, RowChange<"Agent">>();
  const receipts: Receipt[] = [];
  for (const arrival of arrivals) {
    const { report, receivedAt, isGuest } = arrival;
    const { agentId, machineId } = report;
    const [agent, rows = []] = [agents.get(agentId), rowsOf.get(agentId)];
    const listed = rows.find((row) => row.machineId === machineId);
    if (!agent || (isGuest && listed?.role !== "guest")) {
      receipts.push({ counted: false, exposed: false, internal: false, wantsCheck: false });
      continue;
    }
    const isFirst = rows.length === 0 && agent.kind === "runner";
    const own = listed ?? (isFirst || machineId === named ? newRow(agentId, machineId) : null);
    const isRepeat = seen.has(runKey(report));
    let changes: Changes | undefined;
    if (!own) {
      await keepWaiting(tx, arrival);
      changes = checkSoon(agent, receivedAt);
    } else if (!isRepeat) {
      seen.add(runKey(report));
      const taken = takeRun(agent, own, rows, arrival);
      if (taken) runs.push(taken.run);
      rowsOf.set(agentId, taken?.rows ?? rows);
      changes = taken?.changes;
    }
    const unsaved = isRepeat ? agent.unsaved : nextUnsaved(agent.unsaved, arrival);
    if (unsaved !== agent.unsaved) changes = { ...changes, unsaved };
    if (changes) updates.set(agentId, { id: agentId, ...updates.get(agentId), ...changes });
    Object.assign(agent, changes);
    const check = own && parseStored("check", agent.check);
    const [exposed, internal] = [Boolean(check?.exposedSince), check?.privacy === "internal"];
    receipts.push({ counted: !!own, exposed, internal, wantsCheck: changes?.urgent === true });
  }
  await insertRows(tx, "Run", runs);
  await updateRows(tx, "Agent", [...updates.values()]);
  await saveRows(tx, stored, [...rowsOf.values()].flat(), arrivals.at(-1)?.receivedAt ?? 0);
  return receipts;
}

function contactsOf(arrivals: Arrival[]): Contact[] {
  return [...new Set(arrivals.map(({ report }) => report.machineId))].map((id) => {
    const own = arrivals.filter(({ report }) => report.machineId === id);
    const last = own.at(-1) as Arrival;
    const { report, receivedAt } = own.findLast((arrival) => arrival.report.folders) ?? last;
    const said = { ...last.report, folders: report.folders };
    return { said, at: last.receivedAt, foldersAt: dateRun(report, receivedAt, null) };
  });
}

/** What the latest sweep of each has left for its runner. */
async function readClaimVerdicts(tx: Transaction, agentIds: string[]) {
  const rows = await tx.agentSweep.findMany({
    where: { isLatest: true, agentId: { in: agentIds } },
    select: { agentId: true, verdicts: true },
  });
  return new Map(
    rows.map(({ agentId, verdicts }) => [agentId, fromJson<ClaimVerdicts>(verdicts) ?? undefined]),
  );
}

/** Once this resolves they are on disk. A receipt for each, in order. */
export function storeReports(arrivals: Arrival[]): Promise<Receipt[]> {
  return transaction(async (tx) => {
    const receipts = await applyReports(tx, arrivals);
    await recordContacts(tx, contactsOf(arrivals));
    const agentIds = arrivals.map(({ report }) => report.agentId);
    const verdicts = await readClaimVerdicts(tx, agentIds);
    return receipts.map((receipt, index) =>
      receipt.counted ? { ...receipt, claims: verdicts.get(agentIds[index] ?? "") } : receipt,
    );
  });
}
