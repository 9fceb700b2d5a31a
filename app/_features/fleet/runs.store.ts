/** Runs by the hour. Old runs are folded into such counts, which keeps the database bounded. */
import type { Outcome } from "memkeep/protocol/report";
import { DAY, HOUR } from "memkeep/protocol/time";
import {
  db,
  fromJson,
  lockRows,
  transaction,
  type Transaction,
} from "../../_server/database/db.ts";
import { deleteTokens } from "../access/tokens.store.ts";
import { RUNS_KEPT_MS } from "./arrival.rules.ts";
import { isShared } from "./machines.rules.ts";
import type { FleetAgent } from "./store.ts";
import { hourCells, isSilentNightly, stripCells } from "./strip.rules.ts";

const SUMMARIES_KEPT_MS = 400 * DAY;
const FOLDED_AT_ONCE = 500;

/** How many runs ended each way, and how many of them pushed a commit. */
export type HourCounts = Record<Outcome | "changed", number>;

/** A RunDay's JSON: for each hour of the day with a run, its counts in the order of COUNTS. */
type Hours = Record<string, number[]>;
const COUNTS = ["verified", "partial", "failed", "changed"] as const;

type Counted = { at: number; outcome: Outcome; changed: boolean };
const counted = { at: true, outcome: true, changed: true } as const;

const dayOf = (time: number) => Math.floor(time / DAY) * DAY;

function addRuns(days: Map<number, Hours>, runs: Counted[]): void {
  for (const { at, outcome, changed } of runs) {
    const hours = days.get(dayOf(at)) ?? {};
    const hour = Math.floor((at - dayOf(at)) / HOUR);
    hours[hour] = COUNTS.map((name, index) => {
      const applies = name === "changed" ? changed : name === outcome;
      return (hours[hour]?.[index] ?? 0) + Number(applies);
    });
    days.set(dayOf(at), hours);
  }
}

async function readDays(tx: Transaction, agentId: string, from: number, to: number) {
  const rows = await tx.runDay.findMany({ where: { agentId, day: { gte: dayOf(from), lte: to } } });
  return new Map(rows.map(({ day, hours }) => [day, fromJson<Hours>(hours) ?? {}]));
}

/** By the start of each hour that had a run, from the hour of `from` up to `to`. Runs that are folded count for every machine. */
export async function readRunHours(agentId: string, from: number, to: number, machineId?: string) {
  const start = Math.floor(from / HOUR) * HOUR;
  const days = await readDays(db(), agentId, start, to);
  const where = { agentId, machineId, at: { gte: start, lte: to } };
  addRuns(days, await db().run.findMany({ where, select: counted }));
  const byHour = new Map<number, HourCounts>();
  for (const [day, hours] of days) {
    for (const [hour, counts] of Object.entries(hours)) {
      const at = day + Number(hour) * HOUR;
      const [verified = 0, partial = 0, failed = 0, changed = 0] = counts;
      if (at >= start && at <= to) byHour.set(at, { verified, partial, failed, changed });
    }
  }
  return byHour;
}

/** Whether this machine is silent each night, by the runs of one of its agents. */
export async function seemsToSleep(agent: FleetAgent, machineId: string, now: number) {
  const run = agent.evidence.rows.find((row) => row.machineId === machineId)?.run;
  // A strip with no missed run saves the query, except on a shared agent, whose strip has every machine's runs.
  if (!run || !(isShared(agent.evidence) || stripCells(agent, now).includes("missed")))
    return false;
  const from = Math.ceil((now - RUNS_KEPT_MS) / HOUR) * HOUR;
  return isSilentNightly(
    hourCells(await readRunHours(agent.id, from, now, machineId), run, from, now),
  );
}

/** Folds one agent's oldest runs in one short transaction. False when nothing is left to fold. */
export async function foldSomeRuns(now: number): Promise<boolean> {
  const isOld = { at: { lt: dayOf(now - RUNS_KEPT_MS) } };
  const oldest = await db().run.findFirst({ where: isOld, orderBy: { at: "asc" } });
  if (!oldest) return false;
  const { agentId } = oldest;
  await transaction(async (tx) => {
    await lockRows(tx, "Agent", [agentId]);
    const runs = await tx.run.findMany({
      where: { agentId, ...isOld },
      select: { ...counted, runId: true },
      orderBy: { at: "asc" },
      take: FOLDED_AT_ONCE,
    });
    const days = await readDays(tx, agentId, runs[0]?.at ?? now, runs.at(-1)?.at ?? 0);
    addRuns(days, runs);
    for (const [day, counts] of days) {
      const hours = JSON.stringify(counts);
      const where = { agentId_day: { agentId, day } };
      await tx.runDay.upsert({ where, create: { agentId, day, hours }, update: { hours } });
    }
    await tx.run.deleteMany({ where: { agentId, runId: { in: runs.map(({ runId }) => runId) } } });
  });
  return true;
}

export async function deleteExpired(now: number): Promise<void> {
  const [recent, longAgo] = [{ lt: now - RUNS_KEPT_MS }, { lt: now - SUMMARIES_KEPT_MS }];
  await db().runDay.deleteMany({ where: { day: longAgo } });
  await db().drill.deleteMany({ where: { at: longAgo } });
  await db().waitingRun.deleteMany({ where: { receivedAt: recent } });
  await deleteTokens(recent, longAgo);
}
