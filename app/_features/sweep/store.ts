import { HOUR, MINUTE } from "memkeep/protocol/time";
import { isStatusClaim } from "memkeep/sweep/findings";
import * as z from "zod";
import { IDS_A_QUERY, inGroupsOf } from "../../_server/database/bulk.ts";
import {
  db,
  fromJson,
  lockRows,
  storable,
  transaction,
  type Transaction,
} from "../../_server/database/db.ts";
import { readValue, writeValue } from "../../_server/database/key-values.ts";
import { Refusal } from "../../_server/refusal.ts";
import { parseStored } from "../fleet/evidence.rules.ts";
import {
  countsOf,
  isDisproved,
  isListed,
  isOpenClaim,
  nextDetail,
  type Overview,
  overviewOf,
  parseDetail,
  type Reading,
  type SweepCounts,
  type SweepDetail,
  type SweptFinding,
  verdictsOf,
} from "./record.rules.ts";
import { lastSweepAt, type SweepSchedule, sweepScheduleSchema } from "./schedule.rules.ts";

export interface SweepRow extends SweepCounts, Overview {
  agentId: string;
  week: string;
  sweptAt: number;
  commit: string;
  problem: string | null;
  /** Notes that are still to be sent to the reviewer, when that is next tried, and why it failed last. */
  waiting: number;
  reviewAt: number | null;
  reviewProblem: string | null;
}

const RETRY_UNREAD_MS = 10 * MINUTE;
const SCHEDULE_KEY = "sweep-schedule";
const CHANGE_KEY = "sweep-schedule-changed-at";
const REQUEST_KEY = "sweep-requested-at";

function storedForm(detail: SweepDetail) {
  // `faults` has no column of its own.
  const { faults, ...counts } = countsOf(detail);
  return {
    ...counts,
    overview: JSON.stringify({ ...overviewOf(detail), faults }),
    verdicts: JSON.stringify(verdictsOf(detail)),
    detail: JSON.stringify(detail),
  };
}

export async function readSweepSchedule(): Promise<SweepSchedule> {
  const stored = await readValue(SCHEDULE_KEY, sweepScheduleSchema);
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  // A TZ that names no known zone leaves Intl without a usable one.
  const known = sweepScheduleSchema.shape.timeZone.safeParse(timeZone).data;
  return stored ?? { weekday: "Monday", time: "06:00", timeZone: known ?? "UTC" };
}

export async function writeSweepSchedule(schedule: SweepSchedule, changedAt = 0): Promise<void> {
  // Only a move to another day can put the last set time into a week that is over.
  const isMoved = schedule.weekday !== (await readSweepSchedule()).weekday;
  if (isMoved) await writeValue(CHANGE_KEY, changedAt);
  await writeValue(SCHEDULE_KEY, schedule);
}

export async function readScheduleChange(): Promise<number> {
  return (await readValue(CHANGE_KEY, z.number())) ?? 0;
}

export function requestSweep(now: number): Promise<void> {
  return writeValue(REQUEST_KEY, now);
}

/** When the current sweep fell due, by the schedule or by request. */
export async function readDueAt(now: number): Promise<number> {
  const askedAt = (await readValue(REQUEST_KEY, z.number())) ?? 0;
  // After the clock was set back, a request may lie in the future. No sweep could meet it, so it is ignored.
  return Math.max(lastSweepAt(await readSweepSchedule(), now), askedAt > now ? 0 : askedAt);
}

/** The sweep of the fleet that is under way, or was last. */
export interface Round {
  dueAt: number;
  reviewer: string | null;
}

/**
 * The agents not swept in this round, new ones first, and those to sweep again. One whose check is long
 * overdue, as after downtime, waits for it, so that the week's sweep does not read an old mirror.
 */
export async function findUnswept({ dueAt, reviewer }: Round, now: number) {
  const due = await db().$queryRaw<{ id: string; head: string }[]>`
    SELECT a."id", a."mirrorHead" AS "head" FROM "Agent" a
    LEFT JOIN "AgentSweep" s ON s."agentId" = a."id" AND s."isLatest"
    WHERE a."retiredAt" IS NULL AND a."mirrorHead" IS NOT NULL AND (
      s."agentId" IS NULL
      OR (s."problem" IS NOT NULL AND s."sweptAt" < ${now - RETRY_UNREAD_MS})
      OR ((s."sweptAt" < ${dueAt} OR s."sweptAt" > ${now + MINUTE} OR s."retryAt" <= ${now}
          OR COALESCE(s."reviewer", '') <> ${reviewer ?? ""})
        AND (a."nextCheckAt" > ${now - MINUTE} OR a."pausedAt" IS NOT NULL OR s."retryAt" = 0)))
    ORDER BY COALESCE(s."sweptAt", 0) LIMIT 20`;
  return due.length > 0 ? due : (await findCheckedAgain()).slice(0, 20);
}

/** The agents that were swept from an old mirror, and whose remote can be read again. */
async function findCheckedAgain() {
  const waiting = await db().$queryRaw<{ id: string; head: string; check: string | null }[]>`
    SELECT a."id", a."mirrorHead" AS "head", a."check" FROM "Agent" a
    JOIN "AgentSweep" s ON s."agentId" = a."id" AND s."isLatest" AND s."awaitsCheck"
    WHERE a."retiredAt" IS NULL AND a."mirrorHead" IS NOT NULL`;
  return waiting.filter(({ check }) => parseStored("check", check)?.problem === null);
}

export function findNewlyBackedUp() {
  return db().$queryRaw<{ id: string; head: string }[]>`
    SELECT a."id", a."mirrorHead" AS "head" FROM "Agent" a
    JOIN "AgentSweep" s ON s."agentId" = a."id" AND s."isLatest"
    WHERE a."retiredAt" IS NULL AND a."mirrorHead" NOT IN (s."commit", COALESCE(s."seenHead", ''))
    LIMIT 100`;
}

export async function noteBackup(agentId: string, seenHead: string, sweepsAgain: boolean) {
  const data = { seenHead, ...(sweepsAgain && { retryAt: 0 }) };
  await db().agentSweep.updateMany({ where: { agentId, isLatest: true }, data });
}

export async function readLatestSweep(agentId: string, tx: Transaction = db()) {
  const row = await tx.agentSweep.findFirst({ where: { agentId, isLatest: true } });
  return row && { ...row, detail: parseDetail(row.detail) };
}

export function saveSweep(
  { agentId, week, sweptAt, commit }: Pick<SweepRow, "agentId" | "week" | "sweptAt" | "commit">,
  { dueAt, reviewer }: Round,
  outcome: { reading: Reading; waiting: number } | { problem: string },
): Promise<void> {
  return transaction(async (tx) => {
    await lockRows(tx, "Agent", [agentId]);
    const { reading, waiting } = "problem" in outcome ? { reading: null, waiting: 0 } : outcome;
    const dismissals = await tx.dismissal.findMany({ where: { agentId } });
    const dismissed = new Set(dismissals.map(({ findingId }) => findingId));
    const previous = await readLatestSweep(agentId, tx);
    const detail = nextDetail(reading, week, previous, dismissed);
    const isSameRound =
      previous?.reviewer === reviewer && previous.sweptAt >= dueAt && previous.sweptAt <= sweptAt;
    const tried = isSameRound && waiting > 0 ? previous : null;
    // Each wait is as long as the round has lasted, so a long outage is asked about ever less often.
    const retryAt = sweptAt + Math.min(Math.max(sweptAt - dueAt, MINUTE), HOUR);
    const row = {
      ...{ sweptAt, commit, isLatest: true, ...storedForm(detail) },
      problem: "problem" in outcome ? storable(outcome.problem) : null,
      retryAt: detail.setbacks.unproved === undefined ? null : retryAt,
      awaitsCheck: detail.setbacks.oldMirror !== undefined,
      ...{ reviewer, waiting, reviewAt: waiting > 0 ? (tried?.reviewAt ?? sweptAt) : null },
      reviewProblem: tried?.reviewProblem ?? null,
      reviewFailures: tried?.reviewFailures ?? 0,
    };
    const where = { agentId, isLatest: true };
    await tx.agentSweep.updateMany({ where, data: { isLatest: false } });
    await tx.agentSweep.upsert({
      where: { agentId_week: { agentId, week } },
      create: { agentId, week, ...row },
      update: row,
      select: { week: true },
    });
    // A dismissal is stored under the claim's key too. If lost history erases the sweeps, only the key finds the claim again.
    const rekeyed = detail.findings.filter((one) => one.dismissed && !dismissed.has(one.key));
    if (rekeyed.length > 0)
      await tx.dismissal.createMany({
        data: rekeyed.map(({ key }) => ({ agentId, findingId: key })),
      });
  });
}

/** One finding by its id, or the claims that a note shows. */
type Which = string | { file: string };

/** Changes findings of the agent's latest sweep. Past weeks stay as they were. */
function changeLatest(
  agentId: string,
  which: Which,
  change: (chosen: SweptFinding[], tx: Transaction) => Promise<void> | void,
) {
  return transaction(async (tx) => {
    await lockRows(tx, "Agent", [storable(agentId)]);
    const latest = await readLatestSweep(storable(agentId), tx);
    const chosen = latest?.detail.findings.filter((one) =>
      typeof which === "string"
        ? one.id === which
        : one.file === which.file && isStatusClaim(one) && isListed(one),
    );
    if (!latest || !chosen?.length) {
      throw new Refusal("The latest sweep no longer has this finding. Reload the page.");
    }
    await change(chosen, tx);
    const data = storedForm(latest.detail);
    await tx.agentSweep.updateMany({ where: { agentId, week: latest.week }, data });
  });
}

/** A dismissal holds for later sweeps too. */
export function setDismissed(agentId: string, which: Which, dismissed: boolean) {
  return changeLatest(agentId, which, async (chosen, tx) => {
    const ids = [...new Set(chosen.flatMap(({ id, key }) => [id, key]))];
    for (const some of inGroupsOf(IDS_A_QUERY, ids)) {
      await tx.dismissal.deleteMany({ where: { agentId, findingId: { in: some } } });
      if (dismissed)
        await tx.dismissal.createMany({ data: some.map((findingId) => ({ agentId, findingId })) });
    }
    for (const one of chosen) one.dismissed = dismissed;
  });
}

/** The runner learns of a mark with the reply to its next report. */
export function setMarked(agentId: string, findingId: string, marked: boolean) {
  return changeLatest(agentId, findingId, (chosen) => {
    for (const one of chosen) one.marked = marked;
  });
}

/** A week's sweeps, without their findings. A null week gives each agent's latest. */
export async function readSweepRows(week: string | null): Promise<SweepRow[]> {
  const where = week === null ? { isLatest: true } : { week };
  const rows = await db().agentSweep.findMany({ where, omit: { detail: true, verdicts: true } });
  return rows.map(({ overview, ...row }) => ({
    ...row,
    faults: 0,
    ...(fromJson<Overview>(overview) ?? { listed: row, oldestAt: 0 }),
    // Only a latest sweep is still reviewed.
    ...(!row.isLatest && { waiting: 0, reviewAt: null }),
  }));
}

export async function readSweepDetail({ agentId, week }: SweepRow): Promise<SweepDetail | null> {
  const row = await db().agentSweep.findUnique({ where: { agentId_week: { agentId, week } } });
  return row && parseDetail(row.detail);
}

/** The open claims of an agent's latest sweep, the false ones first. `commit` is null if that sweep is missing or could not read the notes. */
export async function readOpenClaims(agentId: string) {
  const row = await db().agentSweep.findFirst({
    where: { agentId, isLatest: true, problem: null },
  });
  const claims = row ? parseDetail(row.detail).findings.filter(isOpenClaim) : [];
  claims.sort((a, b) => Number(isDisproved(b)) - Number(isDisproved(a)));
  return { commit: row?.commit ?? null, claims };
}

/** Oldest first. */
export async function readWeeks(agentIds?: string[]): Promise<{ week: string; claims: number }[]> {
  const weeks = await db().agentSweep.groupBy({
    by: "week",
    where: agentIds ? { agentId: { in: agentIds } } : {},
    _sum: { claims: true },
    orderBy: { week: "asc" },
  });
  return weeks.map(({ week, _sum }) => ({ week, claims: _sum.claims ?? 0 }));
}

/** Open status claims by agent id: null if it could not be read, and absent if it is not swept. */
export async function readClaimCounts(agentIds?: string[]): Promise<Map<string, number | null>> {
  const rows = await db().agentSweep.findMany({
    where: { isLatest: true, ...(agentIds && { agentId: { in: agentIds } }) },
    select: { agentId: true, claims: true, problem: true },
  });
  return new Map(rows.map((row) => [row.agentId, row.problem === null ? row.claims : null]));
}

/** The agents for which a count of no claims does not mean that there are none. */
export async function readPartlySwept(agentIds: string[]): Promise<Set<string>> {
  const some = { gt: 0 };
  const gaps = [{ unreadable: some }, { unjudged: some }, { unreviewed: some }];
  const rows = await db().agentSweep.findMany({
    where: { isLatest: true, agentId: { in: agentIds }, OR: [...gaps, { awaitsCheck: true }] },
    select: { agentId: true },
  });
  return new Set(rows.map(({ agentId }) => agentId));
}
