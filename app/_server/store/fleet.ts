/** Agents with their verdicts: what pages, API, metrics and alerts all read. */
import type { Report } from "memkeep/protocol/report";
import type { Evidence } from "../../_health/evidence.ts";
import { judge, STATES, type Verdict } from "../../_health/state.ts";
import type { Strip } from "../../_health/strip.ts";
import { settings } from "../settings.ts";
import { db, fromJson, storable, store } from "./db.ts";
import { inDialect } from "./plain-sql.ts";

export interface FleetMachine {
  id: string;
  name: string;
  system: string;
  runnerVersion: string;
  runnerBuild: string;
  lastSeenAt: number;
  sleeps: boolean;
  awayUntil: number | null;
  revokedAt: number | null;
}

export interface FleetAgent {
  id: string;
  name: string;
  /** Null for a watched repo. */
  machine: FleetMachine | null;
  remote: string | null;
  retiredAt: number | null;
  /** The commit that the mirror shows. */
  mirrorHead: string | null;
  evidence: Evidence;
  verdict: Verdict;
  /** For `stripCells`. */
  strip: Strip | null;
  /** Another agent of the fleet has this name, so link to it by id. */
  nameClash: boolean;
}

export interface Fleet {
  /** Worst state first, then by name. Without the retired ones. */
  agents: FleetAgent[];
  machines: FleetMachine[];
  /** The newest check of any remote that succeeded. */
  lastCheckedAt: number | null;
  /** Set when a round of checks cannot keep up: how long the oldest due check has waited. */
  checksBehindMs: number | null;
}

type Row = Omit<Evidence, "machine" | "checkIntervalMs"> &
  Pick<FleetAgent, "id" | "name" | "remote" | "retiredAt" | "mirrorHead" | "strip"> & {
    machineId: string | null;
    nextCheckAt: number;
  };

const PLAIN_COLUMNS: (keyof Row)[] = [
  "id",
  "name",
  "kind",
  "machineId",
  "remote",
  "createdAt",
  "pausedAt",
  "pausedUntil",
  "retiredAt",
  "maxHeadAgeMinutes",
  "differsSince",
  "mirrorHead",
  "nextCheckAt",
];
const JSON_COLUMNS: (keyof Row)[] = ["run", "check", "drill", "strip"];

/** The database builds one JSON text, because drivers spend far longer on a value for each cell. */
async function selectRows(condition: string, ...values: string[]): Promise<Row[]> {
  const isSqlite = store().dialect === "sqlite";
  const fields = [
    ...PLAIN_COLUMNS.map((name) => `'${name}', "${name}"`),
    ...JSON_COLUMNS.map((name) => `'${name}', ${isSqlite ? `json("${name}")` : `"${name}"::json`}`),
  ].join(", ");
  const all = isSqlite
    ? `json_group_array(json_object(${fields}))`
    : `json_agg(json_build_object(${fields}))::text`;
  const sql = inDialect(`SELECT ${all} AS agents FROM "Agent" WHERE ${condition}`);
  const [result] = await db().$queryRawUnsafe<{ agents: string | null }[]>(sql, ...values);
  return fromJson<Row[]>(result?.agents ?? null) ?? [];
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

function toAgents(rows: Row[], machines: FleetMachine[], now: number): FleetAgent[] {
  const { checkIntervalMs } = settings();
  const machinesById = new Map(machines.map((machine) => [machine.id, machine]));
  const nameCounts = new Map<string, number>();
  for (const { name, retiredAt } of rows) {
    if (retiredAt === null) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1);
  }
  const agents = rows.map((row) => {
    const { id, name, remote, retiredAt, mirrorHead, strip } = row;
    const machine = machinesById.get(row.machineId ?? "") ?? null;
    const evidence: Evidence = Object.assign(row, { machine, checkIntervalMs });
    const verdict = judge(evidence, now);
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
  const rank = ({ verdict }: FleetAgent) => STATES.indexOf(verdict.state);
  return agents.sort((a, b) => rank(a) - rank(b) || byName(a.name, b.name) || byName(a.id, b.id));
}

async function readMachines(ids?: string[]): Promise<FleetMachine[]> {
  const where = ids ? { id: { in: ids } } : {};
  const machines = await db().machine.findMany({ where, omit: { foldersHash: true } });
  return machines.sort((a, b) => byName(a.name, b.name));
}

export async function readFleet(now: number): Promise<Fleet> {
  const rows = await selectRows(`"retiredAt" IS NULL`);
  const machines = await readMachines();
  const lastCheckedAt = rows.reduce((last, row) => Math.max(last, row.check?.checkedAt ?? 0), 0);
  const behindMs = rows.reduce((most, row) => Math.max(most, now - row.nextCheckAt), 0);
  return {
    agents: toAgents(rows, machines, now),
    machines,
    lastCheckedAt: lastCheckedAt || null,
    checksBehindMs: behindMs > Math.max(settings().checkIntervalMs, 60_000) ? behindMs : null,
  };
}

async function readSome(now: number, condition: string, ...values: string[]) {
  const rows = await selectRows(condition, ...values.map(storable));
  const machineIds = new Set(rows.flatMap((row) => row.machineId ?? []));
  return toAgents(rows, await readMachines([...machineIds]), now);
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

/** Its times are by the machine's clock: `evidence.run.at` is its `finishedAt` by ours. */
export async function readLastReport(agentId: string): Promise<Report | null> {
  const row = await db().agent.findUnique({ where: { id: agentId }, select: { lastReport: true } });
  return fromJson<Report>(row?.lastReport ?? null);
}
