/**
 * Which remotes are due, and what was seen there. Prisma plans a query anew for each time that is
 * in it, which takes milliseconds, so the frequent queries are SQL or hold no time.
 */
import { randomUUID } from "node:crypto";
import type { Report } from "memkeep/protocol/report";
import { DAY, HOUR } from "memkeep/protocol/time";
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import { updateRows } from "../../_server/database/bulk.ts";
import {
  db,
  lockRows,
  storable,
  transaction,
  type Transaction,
} from "../../_server/database/db.ts";
import type { DueAgent } from "../../_server/jobs.ts";
import { settings } from "../../_server/settings.ts";
import {
  type DrillEvidence,
  parseEvidence,
  parseStored,
  type SetAsideEvidence,
} from "./evidence.rules.ts";
import { listIn } from "./machines.rules.ts";
import { applyReports } from "./reports.store.ts";
import { applySighting, nextCheckDelay, readableHead, type Sighting } from "./sighting.rules.ts";

const DRILL_INTERVAL_MS = 7 * DAY;
const DRILL_RETRY_MS = HOUR;

/**
 * Changed agents first, then those that have waited longest. A retired agent is looked at only on
 * demand: for a take-over, or to erase what was set aside.
 */
export async function findDueChecks(now: number, take: number): Promise<DueAgent[]> {
  // Two queries, because each can then read the index in order and stop early.
  const find = (urgent: boolean) => db().$queryRaw<DueAgent[]>`
      SELECT "id", "remote" FROM "Agent"
      WHERE "urgent" = ${urgent} AND "nextCheckAt" <= ${now} AND ("urgent" OR "retiredAt" IS NULL)
      ORDER BY "nextCheckAt" LIMIT ${take}`;
  const changed = await find(true);
  return changed.length === take ? changed : [...changed, ...(await find(false))];
}

export async function findDueDrills(now: number, take: number): Promise<DueAgent[]> {
  return db().$queryRaw<DueAgent[]>`
    SELECT "id", "remote" FROM "Agent" WHERE "nextDrillAt" <= ${now} AND "retiredAt" IS NULL
    ORDER BY "nextDrillAt" LIMIT ${take}`;
}

export async function readSubject(where: Prisma.AgentWhereInput, tx: Transaction = db()) {
  const machines = { omit: { lastReport: true }, orderBy: { machineId: "asc" } } as const;
  const row = await tx.agent.findFirst({ where, include: { machines } });
  return row && parseEvidence(row, row.machines);
}

/** An agent as a check or a drill finds it. */
export type Subject = NonNullable<Awaited<ReturnType<typeof readSubject>>>;

/** Null if it is no longer due, because another instance got there first. */
export async function readDueCheck(id: string, now: number): Promise<Subject | null> {
  const agent = await readSubject({ id });
  const isDue = agent && agent.nextCheckAt <= now && (agent.urgent || agent.retiredAt === null);
  return isDue ? agent : null;
}

export async function readDueDrill(id: string, now: number): Promise<Subject | null> {
  const agent = await readSubject({ id, retiredAt: null });
  return (agent?.nextDrillAt ?? Infinity) <= now ? agent : null;
}

/** Runs `work` on the agent as it is now, unless it has moved to another remote meanwhile. */
function whileSameRemote(
  subject: Subject,
  work: (tx: Transaction, agent: Subject) => Promise<void>,
) {
  return transaction(async (tx) => {
    await lockRows(tx, "Agent", [subject.id]);
    const agent = await readSubject({ id: subject.id, remote: subject.remote }, tx);
    if (agent) await work(tx, agent);
  });
}

/** Counts the reports that waited, of a machine that a member or the manifest now names. Says if there were any. */
async function admit(tx: Transaction, agentId: string, machineId: string): Promise<boolean> {
  const where = { agentId, machineId };
  const arrivals = (await tx.waitingRun.findMany({ where }))
    .map(({ report, receivedAt }) => ({ report: JSON.parse(report) as Report, receivedAt }))
    .sort((a, b) => a.report.sequence - b.report.sequence);
  // Before its first backup the machine was refused as a writer, so those failures do not count against the agent.
  const firstBackup = arrivals.findIndex(({ report }) => listIn(report) !== null);
  if (firstBackup < 0) return false;
  await tx.waitingRun.deleteMany({ where });
  await applyReports(tx, arrivals.slice(firstBackup), machineId);
  await tx.agent.updateMany({ where: { id: agentId }, data: { urgent: true } });
  return true;
}

export interface CheckResult {
  sighting: Sighting;
  /** The machine that the manifest names, where that has no row. */
  newcomer?: string | undefined;
  githubCache?: string | undefined;
  /** When it is worth asking again, where a limit says so. */
  retryAt?: number | undefined;
}

export function saveCheck(subject: Subject, result: CheckResult, now: number): Promise<void> {
  const { sighting, newcomer, githubCache, retryAt } = result;
  return whileSameRemote(subject, async (tx, agent) => {
    const awaited = agent.rows.flatMap(({ run, machineId }) => (run ? [] : machineId));
    for (const machineId of newcomer ? [newcomer, ...awaited] : awaited) {
      // The next check, which is due at once, judges that machine's report.
      if (await admit(tx, agent.id, machineId)) return;
    }
    const after = applySighting(agent, sighting, now);
    const { check, differsSince } = after;
    const isForgetNew = agent.forgetAt !== null && agent.forgetAt !== subject.forgetAt;
    // A check that was asked for during this one may see something newer.
    const isAskedAgain = agent.urgent && agent.nextCheckAt !== subject.nextCheckAt;
    const isOutdated = agent.run?.commit !== subject.run?.commit || isForgetNew || isAskedAgain;
    const delayMs = isOutdated ? 0 : nextCheckDelay(after, settings().checkIntervalMs, now);
    const seen = "head" in sighting ? sighting.head : undefined;
    // By `subject`, because the check has erased by that.
    const mirrorHead = readableHead(subject, seen);
    // A fetch that fails from the start may be a damaged remote, which only a drill can say.
    const isWorthDrilling = mirrorHead || check.problem?.code === "fetch-failed";
    const drillAt = agent.damaged.includes("drill") ? now : agent.nextDrillAt;
    const data = {
      ...{ check: JSON.stringify(check), differsSince, githubCache, mirrorHead },
      urgent: isOutdated,
      nextCheckAt: Math.min(now + delayMs, retryAt ?? Infinity),
      nextDrillAt: drillAt ?? (isWorthDrilling ? now : null),
      // No drill can be run on a locked backup, so an earlier drill's result is dropped.
      ...(seen?.inner === null && { drill: null, nextDrillAt: null }),
    };
    await tx.agent.updateMany({ where: { id: agent.id }, data });
  });
}

/** Leaves alone a request that came after the one that was carried out. */
export async function markForgotten({ id, forgetAt }: Subject): Promise<void> {
  await db().agent.updateMany({ where: { id, forgetAt }, data: { forgetAt: null } });
}

/** Puts the agents of these remotes first in line. A look that is under way does not count. */
export async function requestChecks(isMeant: (remote: string) => boolean, now: number) {
  const select = { id: true, remote: true };
  const due = (await db().agent.findMany({ where: { retiredAt: null }, select }))
    .filter(({ remote }) => remote !== null && isMeant(remote))
    .map(({ id }) => ({ id, urgent: true, nextCheckAt: now }));
  await updateRows(db(), "Agent", due);
}

/** At start, failed checks are due at once, since new settings may have ended their cause. */
export async function bringChecksForward(now: number): Promise<void> {
  // A shorter interval must not wait out the longer one that was set before.
  const farOff = now + settings().checkIntervalMs;
  const select = { id: true, check: true, nextCheckAt: true };
  const due = (await db().agent.findMany({ select }))
    .filter(
      ({ check, nextCheckAt }) => nextCheckAt > farOff || parseStored("check", check)?.problem,
    )
    .map(({ id }) => ({ id, nextCheckAt: now }));
  await updateRows(db(), "Agent", due);
}

export interface DrillResult {
  passed: boolean;
  commit: string | null;
  message: string;
}

/** Null stands for a drill that could not be run, which says nothing about the backup. */
export function saveDrill(
  subject: Subject,
  result: DrillResult | null,
  now: number,
): Promise<void> {
  return whileSameRemote(subject, async (tx, { id, check, drill: before }) => {
    if (result?.passed && check?.encryption === "locked") return;
    const nextDrillAt = now + (result?.passed ? DRILL_INTERVAL_MS : DRILL_RETRY_MS);
    await tx.agent.updateMany({ where: { id }, data: { nextDrillAt } });
    if (!result) return;
    const { passed, commit } = result;
    const message = storable(result.message);
    const isRepeat = before?.passed === passed;
    const drill: DrillEvidence = { at: now, passed, since: isRepeat ? before.since : now, message };
    await tx.agent.updateMany({ where: { id }, data: { drill: JSON.stringify(drill) } });
    // A failed drill is repeated hourly, and one entry says all there is to say.
    if (isRepeat && !passed) return;
    await tx.drill.create({
      data: { id: randomUUID(), agentId: id, at: now, passed, commit, message },
    });
  });
}

/** With no snapshots, nothing waits for the owner. */
export async function saveSetAside(id: string, snapshots: number, now: number): Promise<void> {
  const row = await db().agent.findUnique({ where: { id }, select: { setAside: true } });
  const since = parseStored("setAside", row?.setAside ?? null)?.since ?? now;
  const setAside =
    snapshots > 0 ? JSON.stringify({ since, snapshots } satisfies SetAsideEvidence) : null;
  if (setAside !== row?.setAside)
    await db().agent.updateMany({ where: { id }, data: { setAside } });
}

export async function markUnmirrored(id: string): Promise<void> {
  await db().agent.updateMany({ where: { id }, data: { mirrorHead: null, setAside: null } });
}
