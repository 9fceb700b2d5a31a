/** A week's sweep of the fleet, as the page, the export, the API and alerts show it. */
import { HOUR } from "memkeep/protocol/time";
import { type Sent, sweepHeadline } from "memkeep/sweep/findings";
import { groupBy } from "memkeep/sweep/identity";
import { type FleetAgent, readFleet, readRetiredAgents } from "../fleet/store.ts";
import { whyUnread } from "../fleet/unread.rules.ts";
import { type SweepCounts, type SweepDetail, totalOf } from "./record.rules.ts";
import { readSentPrompts, type SentPrompt } from "./review/store.ts";
import { nextSweepAt } from "./schedule.rules.ts";
import { readDueAt, readSweepDetail, readSweepRows } from "./store.ts";
import { readSweepSchedule, readWeeks, type SweepRow } from "./store.ts";
import { AWAITS_REVIEW, sweepChanges, sweepGaps } from "./text.rules.ts";

export interface SweptAgent {
  agent: FleetAgent;
  /** Null if it is not swept. */
  row: SweepRow | null;
  /** Why its backup could not be read. */
  problem: string | null;
  /** What the review sent of it in this week. */
  prompts: SentPrompt[];
}

export type SweepReport = Awaited<ReturnType<typeof readSweepReport>>;

/** Those that could not be read come first, then those with false claims, then those with any. */
function rank({ row, problem }: SweptAgent): number {
  const hasGaps = !row || !isWholeSweep(row);
  return [problem !== null, row?.listed.disproved, row?.listed.claims, hasGaps, true].findIndex(
    Boolean,
  );
}

function toSwept(
  agent: FleetAgent,
  row: SweepRow | undefined,
  prompts: SentPrompt[] = [],
): SweptAgent {
  if (row) return { agent, row, problem: row.problem, prompts };
  const { check } = agent.evidence;
  // An agent that is new, or whose repo is empty, only waits for its first sweep.
  const problem = check?.head || check?.problem ? whyUnread(agent) : null;
  return { agent, row: null, problem, prompts };
}

/** Whether every note of the newest backup was judged as was asked. */
export function isWholeSweep({ unreadable, unjudged, unreviewed, oldMirror }: SweepRow): boolean {
  return unreadable + unjudged + unreviewed === 0 && oldMirror === undefined;
}

/** Only notes that a model has read can be called clean. */
export const isClean = ({ claims, faults, notes, reviewed }: SweepCounts) =>
  claims + faults === 0 && notes > 0 && reviewed === notes;

export const isUnderReview = (row: SweepRow | null) =>
  !!row && row.reviewAt !== null && row.reviewProblem === null;

async function readAgents(
  fleet: FleetAgent[],
  week: string | null,
  isPast: boolean,
): Promise<SweptAgent[]> {
  const rows = new Map(
    (await readSweepRows(isPast ? week : null)).map((row) => [row.agentId, row]),
  );
  const prompts = groupBy(week === null ? [] : await readSentPrompts(week), (one) => one.agentId);
  return fleet
    .filter(({ id }) => !isPast || rows.has(id))
    .map((agent) => toSwept(agent, rows.get(agent.id), prompts.get(agent.id)))
    .sort((a, b) => rank(a) - rank(b) || a.agent.name.localeCompare(b.agent.name));
}

const totalFor = (agents: SweptAgent[]) => totalOf(agents.flatMap(({ row }) => row ?? []));

/** A week that was never swept gives the latest, and `week` is null before the first. `agent` is an id or a name. */
export async function readSweepReport(now: number, asked: { week?: string; agent?: string } = {}) {
  const allWeeks = await readWeeks();
  const latestWeek = allWeeks.at(-1)?.week ?? null;
  const past = allWeeks.slice(0, -1).find(({ week }) => week === asked.week)?.week ?? null;
  const active = (await readFleet(now)).agents;
  const latest = await readAgents(active, latestWeek, false);
  const everyAgent = past
    ? await readAgents([...active, ...(await readRetiredAgents(now))], past, true)
    : latest;
  const isAsked = ({ agent: { id, name } }: SweptAgent) =>
    !asked.agent || asked.agent === id || asked.agent === name;
  const agents = everyAgent.filter(isAsked);

  // The trend's last bar must agree with the headline, so it leaves out removed agents and counts each agent's newest sweep.
  const ownWeeks = asked.agent ? await readWeeks(agents.map(({ agent }) => agent.id)) : allWeeks;
  const weeks = ownWeeks.filter(({ week }) => week !== latestWeek);
  if (latestWeek !== null)
    weeks.push({ week: latestWeek, claims: totalFor(latest.filter(isAsked)).claims });

  const week = past ?? latestWeek;
  const dueAt = await readDueAt(now);
  const total = totalFor(agents);
  const count = (test: (swept: SweptAgent) => boolean) => agents.filter(test).length;
  // Agents whose sweep is due and not yet done.
  const pending = past
    ? 0
    : count(({ agent, row }) => !!agent.mirrorHead && (row?.sweptAt ?? 0) < dueAt);
  const lastWeek = weeks[weeks.findIndex((each) => each.week === week) - 1];
  const carried = total.claims - total.added - total.returned + total.fixed + total.setAside;
  return {
    ...{ week, isLatest: past === null, weeks, agents, everyAgent, total, pending },
    changes: sweepChanges(total, !lastWeek, lastWeek && !pending ? carried - lastWeek.claims : 0),
    gaps: sweepGaps(total, {
      failed: count(({ problem }) => problem !== null),
      unswept: count(({ row, problem }) => !row && problem === null),
      oldMirror: count(({ row }) => row?.oldMirror !== undefined),
      unproved: count(({ row }) => row?.unproved !== undefined),
    }),
    reviewing: agents.reduce(
      (sum, { row }) => sum + (row && isUnderReview(row) ? row.waiting : 0),
      0,
    ),
    dueAt,
    nextAt: nextSweepAt(await readSweepSchedule(), now),
  };
}

export type DetailedAgent = SweptAgent & { detail: SweepDetail | null };

export async function withDetail(swept: SweptAgent): Promise<DetailedAgent> {
  const { row, problem } = swept;
  const detail = row && problem === null ? await readSweepDetail(row) : null;
  // A review fails after its sweep was stored, so the reason is filled in here.
  const unreviewed = detail?.unreviewed.map(({ file, reason }) => ({
    file,
    reason: reason === AWAITS_REVIEW ? (row?.reviewProblem ?? reason) : reason,
  }));
  return { ...swept, detail: detail && unreviewed ? { ...detail, unreviewed } : null };
}

/** One at a time, so that a large fleet's findings never hold up other requests. */
export async function withDetails(agents: SweptAgent[]): Promise<DetailedAgent[]> {
  const detailed = [];
  for (const swept of agents) detailed.push(await withDetail(swept));
  return detailed;
}

/** What the review sent in the week, to each destination. */
export function sentOf(agents: SweptAgent[]): Sent[] {
  const all = agents.flatMap(({ prompts }) => prompts);
  return [...groupBy(all, ({ destination }) => destination)].map(([to, prompts]) => {
    const notes = prompts.flatMap(({ agentId, files }) => files.map((file) => agentId + file));
    const chars = prompts.reduce((sum, prompt) => sum + prompt.chars, 0);
    return { to, prompts: prompts.length, notes: new Set(notes).size, chars };
  });
}

/** The weekly alert, which has counts and no text of notes. Null until the week's sweep and its review have covered the fleet, or have had an hour to. */
export async function sweepSummary(now: number) {
  const { week, weeks, changes, total, gaps, pending, dueAt, agents } = await readSweepReport(now);
  const hasBegun = agents.some(({ row }) => row && row.sweptAt >= dueAt);
  const newest = agents.reduce((last, { row }) => Math.max(last, row?.sweptAt ?? 0), 0);
  const isUnderWay = pending > 0 || agents.some(({ row }) => isUnderReview(row));
  if (week === null || !hasBegun || (isUnderWay && now - newest < HOUR)) return null;
  // Sweeps in mid-week send no summary, so this one also tells how last week ended.
  const { added, fixed } = totalOf(await readSweepRows(weeks.at(-2)?.week ?? ""));
  const earlier = added + fixed > 0 && `Last week had ${added} new and ${fixed} fixed.`;
  const lines = [changes, earlier, gaps].flatMap((line) => line || []);
  return { week, title: `Memory sweep: ${sweepHeadline(total).toLowerCase()}`, lines };
}
