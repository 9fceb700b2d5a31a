/** Agents with their verdicts: what pages, API, metrics and alerts all read. */
import { withGone } from "memkeep/protocol/gone";
import type { Report } from "memkeep/protocol/report";
import { parseJson } from "memkeep/protocol/text";
import { MINUTE } from "memkeep/protocol/time";
import { byCode } from "memkeep/search/passages";
import { groupBy } from "memkeep/sweep/identity";
import { selectRows } from "../../_server/database/bulk.ts";
import { db, storable } from "../../_server/database/db.ts";
import { readWriteFailure } from "../../_server/database/write-failure.ts";
import { settings } from "../../_server/settings.ts";
import {
  type Evidence,
  type FleetMachine,
  leadOf,
  type Strip,
  validateEvidence,
} from "./evidence.rules.ts";
import { isBackingUp, nameOf } from "./machines.rules.ts";
import { judge, type State, STATES, type Verdict } from "./state.rules.ts";

export interface FleetAgent {
  id: string;
  name: string;
  /** The member that backed it up last. Null for a watched repo. `evidence.rows` has all. */
  machine: FleetMachine | null;
  remote: string | null;
  retiredAt: number | null;
  /** The commit whose notes may be shown. */
  mirrorHead: string | null;
  nextCheckAt: number;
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

/** Checks fall this far behind only when more are due than the pace allows. */
const BEHIND_AFTER_MS = 2 * MINUTE;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The agents that fit an SQL condition, in the order of `Fleet.agents`, and all machines. */
export async function readAgents(now: number, condition = "TRUE", ...values: string[]) {
  const rows = await selectRows(
    "Agent",
    {
      plain: [
        "id",
        "name",
        "kind",
        "remote",
        "createdAt",
        "retiredAt",
        "pausedAt",
        "pausedUntil",
        "maxHeadAgeMinutes",
        "differsSince",
        "mirrorHead",
        "nextCheckAt",
      ],
      json: ["check", "drill", "setAside", "unsaved", "strip"],
    },
    condition,
    ...values,
  );
  const machineRows = await selectRows(
    "AgentMachine",
    { plain: ["agentId", "machineId", "role", "name", "key"], json: ["run"] },
    `"agentId" IN (SELECT "id" FROM "Agent" WHERE ${condition})`,
    ...values,
  );
  const machines: FleetMachine[] = await selectRows("Machine", {
    plain: [
      "id",
      "name",
      "system",
      "runnerVersion",
      "runnerBuild",
      "lastSeenAt",
      "awayUntil",
      "revokedAt",
      "removedAt",
    ],
    flags: ["isGuest", "sleeps"],
  });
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
  const agents = rows.map((row): FleetAgent => {
    const { id, name, remote, retiredAt, mirrorHead, nextCheckAt } = row;
    const evidence = Object.assign(validateEvidence(row, rowsOf.get(id) ?? []), {
      checkIntervalMs,
      writeFailure,
    });
    const lead = leadOf(evidence.rows.filter(isBackingUp)) ?? leadOf(evidence.rows);
    const machine = (lead ?? evidence.rows[0])?.machine ?? null;
    const [verdict, strip] = [judge(evidence, now), evidence.strip];
    const nameClash = (nameCounts.get(name) ?? 0) > 1;
    const judged = { evidence, verdict, strip, nameClash };
    return { id, name, machine, remote, retiredAt, mirrorHead, nextCheckAt, ...judged };
  });
  // Collating is slow, and a list that is nearly in order takes a tenth of the comparisons.
  agents.sort((a, b) => byCode(a.name, b.name) || byCode(a.id, b.id));
  agents.sort((a, b) => byName(a.name, b.name));
  // A conflict changes no state, and would otherwise be lost on a late page of a long fleet.
  const hasConflicts = ({ evidence }: FleetAgent) => Number(Boolean(evidence.run?.conflicts));
  agents.sort((a, b) => hasConflicts(b) - hasConflicts(a));
  const inState = (state: State) => agents.filter(({ verdict }) => verdict.state === state);
  return { agents: STATES.flatMap(inState), machines };
}

export async function readFleet(now: number): Promise<Fleet> {
  const { agents, machines } = await readAgents(now, `"retiredAt" IS NULL`);
  machines.sort((a, b) => byName(a.name, b.name));
  const lastCheckedAt = agents.reduce(
    (last, { evidence }) => Math.max(last, evidence.check?.checkedAt ?? 0),
    0,
  );
  const behindMs = agents.reduce((most, agent) => Math.max(most, now - agent.nextCheckAt), 0);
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

export async function readRetiredAgents(now: number): Promise<FleetAgent[]> {
  return (await readAgents(now, `"retiredAt" IS NOT NULL`)).agents;
}

/** The one with this id, else all with this name. */
export function agentsCalled(agents: FleetAgent[], idOrName: string): FleetAgent[] {
  const byId = agents.filter(({ id }) => id === idOrName);
  return byId.length > 0 ? byId : agents.filter(({ name }) => name === idOrName);
}

/** As `agentsCalled`, with retired ones only if there is no other. */
export async function findAgents(idOrName: string, now: number): Promise<FleetAgent[]> {
  // Its namesakes are read too, for `nameClash`.
  const condition = `"name" IN (?, (SELECT "name" FROM "Agent" WHERE "id" = ?))`;
  const named = agentsCalled(
    (await readAgents(now, condition, idOrName, idOrName)).agents,
    idOrName,
  );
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
