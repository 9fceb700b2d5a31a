import { plural } from "memkeep/protocol/text";
import { DAY } from "memkeep/protocol/time";
import { needsAttention } from "../fleet/state.rules.ts";
import { type FleetAgent, readFleet } from "../fleet/store.ts";
import { whyUnread } from "../fleet/unread.rules.ts";
import { readTrackers, type TrackerReading } from "./store.ts";
import { countUndated, idleItems, logGain } from "./tracker.rules.ts";

const MOST_LOG_LINES = 10;

type MorningReport = Awaited<ReturnType<typeof readMorningReport>>;
export type AgentMorning = ReturnType<typeof morningOf>;

function morningOf(agent: FleetAgent, reading: TrackerReading | null, now: number, lines: number) {
  const tracker = reading?.tracker ?? { board: null, log: null, remarks: [] };
  const [notes, idle] = [tracker.notes ?? [], idleItems(tracker, now)];
  const [gain, undated] = [logGain(tracker, now, lines), countUndated(tracker, now)];
  const isLogUndated = (tracker.log?.undatedAt ?? 0) > now - DAY;
  const told = notes.length + idle.length + gain.total + undated + tracker.remarks.length;
  const hasNews = told > 0 || isLogUndated;
  const gap = reading ? reading.problem : (whyUnread(agent) ?? "It has not been read yet.");
  return { agent, reading, gap, notes, idle, gain, undated, isLogUndated, hasNews };
}

/** Agents come by how many notes they changed, then by their oldest idle item, then by what their logs gained. */
export async function readMorningReport(now: number) {
  const fleet = await readFleet(now);
  const readings = await readTrackers();
  const agents = fleet.agents
    .map((agent) => morningOf(agent, readings.get(agent.id) ?? null, now, MOST_LOG_LINES))
    .sort(
      (a, b) =>
        b.notes.length - a.notes.length ||
        (a.idle[0]?.since ?? now) - (b.idle[0]?.since ?? now) ||
        b.gain.total - a.gain.total,
    );
  const troubled = fleet.agents.filter(({ verdict }) => needsAttention(verdict.state));
  return { agents, troubled };
}

/** One agent's morning, with every line that its log gained. */
export async function readWholeMorning(agent: FleetAgent, now: number) {
  return morningOf(agent, (await readTrackers(agent.id)).get(agent.id) ?? null, now, Infinity);
}

export function morningCounts({ agents, troubled }: MorningReport) {
  const idle = agents.reduce((sum, { idle }) => sum + idle.length, 0);
  const learned = agents.reduce((sum, { notes }) => sum + notes.length, 0);
  const gained = agents.reduce((sum, { gain }) => sum + gain.total, 0);
  const undated = agents.reduce((sum, { undated }) => sum + undated, 0);
  const unread = agents.filter(({ gap, reading }) => gap ?? reading?.tracker.remarks[0]).length;
  const verb = troubled.length === 1 ? "needs" : "need";
  return {
    headline:
      troubled.length > 0
        ? `${troubled.length} of ${plural(agents.length, "backup")} ${verb} attention`
        : "No backup needs attention",
    lines: [
      `${plural(learned, "note")} changed and ${plural(gained, "log line")} since yesterday.`,
      `${plural(idle, "active board item")} untouched for over a day.`,
      ...(undated > 0 ? [`For ${plural(undated, "item")}, it is too early to know.`] : []),
      ...(unread > 0 ? [`${plural(unread, "tracker")} not read.`] : []),
    ],
  };
}

/** The morning alert, which has counts and no text of notes. */
export async function morningSummary(now: number): Promise<{ title: string; lines: string[] }> {
  const report = await readMorningReport(now);
  if (report.agents.length === 0) return { title: "Morning report: no agents yet", lines: [] };
  const { headline, lines } = morningCounts(report);
  return { title: `Morning report: ${headline.toLowerCase()}`, lines };
}
