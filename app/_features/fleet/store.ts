/** Agents with their verdicts: what pages, API, metrics and alerts all read. */
import { withGone } from "memkeep/protocol/gone";
import type { Report } from "memkeep/protocol/report";
import { parseJson } from "memkeep/protocol/text";
import { MINUTE } from "memkeep/protocol/time";
import { groupBy } from "memkeep/sweep/identity";
import { type Columns, selectRows } from "../../_server/database/bulk.ts";
import { db, storable } from "../../_server/database/db.ts";
import { readWriteFailure } from "../../_server/database/write-failure.ts";
import { settings } from "../../_server/settings.ts";
import {
  type Evidence,
  type FleetMachine,
  leadOf,
  type MachineEvidence,
  type StoredEvidence,
  type Strip,
  validateEvidence,
} from "./evidence.rules.ts";
import { isBackingUp, nameOf } from "./machines.rules.ts";
import { judge, STATES, type Verdict } from "./state.rules.ts";

export interface FleetAgent {
  id: string;
  name: string;
  /** The member that backed it up last. Null for a watched repo. `evidence.rows` has all. */
  machine: FleetMachine | null;
  remote: string | null;
  retiredAt: number | null;
  /** The commit whose notes may be shown. */
  mirrorHead: string | null;
  evidence: Evidence;
  verdict: Verdict;
  /** For `stripCells`. */
  strip: Strip | null;
  /** Another agent of the fleet has this name, so link to it by id. */
  nameClash: boolean;
}

export interface Fleet {
  /** Worst state first, then those with conflicts, then by name. Without the retired ones. */
  agents: FleetAgent[];
  machines: FleetMachine[];
  /** The newest check of any remote that succeeded. */
  lastCheckedAt: number | null;
  /** Set when a round of checks cannot keep up: how long the oldest due check has waited. */
  checksBehindMs: number | null;
}

type Row = StoredEvidence &
  Omit<
    Evidence,
    keyof StoredEvidence | "damaged" | "rows" | "run" | "checkIntervalMs" | "writeFailure"
  > &
  Pick<FleetAgent, "id" | "name" | "remote" | "retiredAt" | "mirrorHead"> & {
    nextCheckAt: number;
  };

const AGENT_COLUMNS: Columns<Row> = {
  id: "plain",
  name: "plain",
  kind: "plain",
  remote: "plain",
  createdAt: "plain",
  pausedAt: "plain",
  pausedUntil: "plain",
  retiredAt: "plain",
  maxHeadAgeMinutes: "plain",
  differsSince: "plain",
  mirrorHead: "plain",
  nextCheckAt: "plain",
  check: "json",
  drill: "json",
  setAside: "json",
  strip: "json",
};

type MachineRow = Omit<MachineEvidence, "machine" | "run"> & { agentId: string; run: unknown };

const ROW_COLUMNS: Columns<MachineRow> = {
  agentId: "plain",
  machineId: "plain",
  role: "plain",
  name: "plain",
  key: "plain",
  run: "json",
};

const MACHINE_COLUMNS: Columns<FleetMachine> = {
  id: "plain",
  name: "plain",
  system: "plain",
  runnerVersion: "plain",
  runnerBuild: "plain",
  lastSeenAt: "plain",
  awayUntil: "plain",
  revokedAt: "plain",
  removedAt: "plain",
  isGuest: "boolean",
  sleeps: "boolean",
};

/** Checks fall this far behind only when more are due than the pace allows. */
const BEHIND_AFTER_MS = 2 * MINUTE;

const byName = new Intl.Collator("en", { numeric: true }).compare;
const byCode = (a: string, b: string) => (a < b ? -1 : Number(a > b));

function toAgents(
  rows: Row[],
  machineRows: MachineRow[],
  machines: FleetMachine[],
  now: number,
): FleetAgent[] {
  const { checkIntervalMs } = settings();
  const writeFailure = readWriteFailure();
  const machinesById = new Map(machines.map((machine) => [machine.id, machine]));
  const rowsOf = groupBy(
    machineRows
      .sort((a, b) => byCode(a.machineId, b.machineId))
      .map((row) => Object.assign(row, { machine: machinesById.get(row.machineId) ?? null })),
    ({ agentId }) => agentId,
  );
  const nameCounts = new Map<string, number>();
  for (const { name, retiredAt } of rows) {
    if (retiredAt === null) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1);
  }
  const agents = rows.map((row) => {
    const { id, name, remote, retiredAt, mirrorHead } = row;
    const evidence = Object.assign(validateEvidence(row, rowsOf.get(id) ?? []), {
      checkIntervalMs,
      writeFailure,
    });
    const lead = leadOf(evidence.rows.filter(isBackingUp)) ?? leadOf(evidence.rows);
    const machine = (lead ?? evidence.rows[0])?.machine ?? null;
    const [verdict, strip] = [judge(evidence, now), evidence.strip];
    const nameClash = (nameCounts.get(name) ?? 0) > 1;
    return {
      id,
      name,
      machine,
      remote,
      retiredAt,
      mirrorHead,
      evidence,
      verdict,
      strip,
      nameClash,
    };
  });
  // Collating is slow, and a list that is nearly in order takes a tenth of the comparisons.
  agents.sort((a, b) => byCode(a.name, b.name) || byCode(a.id, b.id));
  agents.sort((a, b) => byName(a.name, b.name));
  // A conflict changes no state, and would otherwise be lost on a late page of a long fleet.
  const hasConflicts = ({ evidence }: FleetAgent) => Number(Boolean(evidence.run?.conflicts));
  agents.sort((a, b) => hasConflicts(b) - hasConflicts(a));
  return STATES.flatMap((state) => agents.filter(({ verdict }) => verdict.state === state));
}

export async function readFleet(now: number): Promise<Fleet> {
  const rows = await selectRows<Row>(db(), "Agent", AGENT_COLUMNS, `"retiredAt" IS NULL`);
  const machineRows = await selectRows<MachineRow>(db(), "AgentMachine", ROW_COLUMNS);
  const machines = await selectRows<FleetMachine>(db(), "Machine", MACHINE_COLUMNS);
  machines.sort((a, b) => byName(a.name, b.name));
  const agents = toAgents(rows, machineRows, machines, now);
  const lastCheckedAt = agents.reduce(
    (last, { evidence }) => Math.max(last, evidence.check?.checkedAt ?? 0),
    0,
  );
  const behindMs = rows.reduce((most, row) => Math.max(most, now - row.nextCheckAt), 0);
  return {
    agents,
    // An agent that was brought back still needs its machine's card.
    machines: machines.filter(
      ({ id, removedAt }) => removedAt === null || agents.some(({ machine }) => machine?.id === id),
    ),
    lastCheckedAt: lastCheckedAt || null,
    checksBehindMs: behindMs > BEHIND_AFTER_MS ? behindMs : null,
  };
}

/** For an agent's history, by id. It knows machines that have since left. */
export async function readMachineNames({ evidence }: FleetAgent, ids: string[]) {
  const where = { id: { in: [...new Set(ids)].map(storable) } };
  const known = await db().machine.findMany({ where, select: { id: true, name: true } });
  const names = new Map(known.map(({ id, name }) => [id, name]));
  for (const row of evidence.rows) names.set(row.machineId, nameOf(row));
  return names;
}

async function readSome(now: number, condition: string, ...values: string[]) {
  const select = <Selected>(
    table: "Agent" | "AgentMachine" | "Machine",
    columns: Columns<Selected>,
    where: string,
  ) => selectRows<Selected>(db(), table, columns, where, ...values.map(storable));
  const ofAgents = `"agentId" IN (SELECT "id" FROM "Agent" WHERE ${condition})`;
  const ofRows = `"id" IN (SELECT "machineId" FROM "AgentMachine" WHERE ${ofAgents})`;
  return toAgents(
    await select<Row>("Agent", AGENT_COLUMNS, condition),
    await select<MachineRow>("AgentMachine", ROW_COLUMNS, ofAgents),
    await select<FleetMachine>("Machine", MACHINE_COLUMNS, ofRows),
    now,
  );
}

export function readRetiredAgents(now: number): Promise<FleetAgent[]> {
  return readSome(now, `"retiredAt" IS NOT NULL`);
}

/** The agent with this id, else those with this name; retired ones only if there is no other. */
export async function findAgents(idOrName: string, now: number): Promise<FleetAgent[]> {
  const namesakes = `"name" = (SELECT "name" FROM "Agent" WHERE "id" = ?)`;
  const byId = (await readSome(now, namesakes, idOrName)).filter(({ id }) => id === idOrName);
  if (byId.length > 0) return byId;
  const named = await readSome(now, `"name" = ?`, idOrName);
  const active = named.filter(({ retiredAt }) => retiredAt === null);
  return active.length > 0 ? active : named;
}

/** One for each machine. Its times are by that machine's clock: its row's `run.at` is its `finishedAt` by ours. */
export async function readLastReports(agentId: string): Promise<Report[]> {
  const rows = await db().agentMachine.findMany({ where: { agentId } });
  return rows
    .flatMap(({ lastReport }) => (parseJson(lastReport ?? "") as Report | undefined) ?? [])
    .map(withGone);
}
