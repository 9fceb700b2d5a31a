import { db, fromJson } from "../../_server/database/db.ts";
import type { RunDetail } from "../fleet/intake.rules.ts";
import type { State } from "../fleet/state.rules.ts";
import { foldTimeline, type RunSeries, type TimelineRun } from "./timeline.rules.ts";

/** "no-channel": there was nowhere to send it. "sent" means that at least one channel took it. */
export type DeliveryState = "sent" | "pending" | "failed" | "no-channel";

type AgentEvent = { id: number; at: number } & (
  | { kind: "state"; from: State | null; to: State; reason: string }
  | { kind: "alert"; title: string; delivery: DeliveryState }
);

/** An agent's changes of state and the alerts about it, newest first. */
export async function readAgentEvents(agentId: string, limit: number): Promise<AgentEvent[]> {
  const rows = await db().agentEvent.findMany({
    where: { agentId },
    orderBy: [{ at: "desc" }, { id: "desc" }],
    take: limit,
  });
  const alertIds = rows.flatMap(({ alertId }) => alertId ?? []);
  const deliveries = await db().delivery.findMany({ where: { alertId: { in: alertIds } } });
  return rows.map(({ id, at, alertId, fromState, state, text }) => {
    const [from, to] = [fromState as State | null, state as State];
    if (alertId === null) return { id, at, kind: "state", from, to, reason: text };
    const delivery = deliveryState(deliveries.filter((one) => one.alertId === alertId));
    return { id, at, kind: "alert", title: text, delivery };
  });
}

function deliveryState(
  all: { sentAt: number | null; nextAttemptAt: number | null }[],
): DeliveryState {
  if (all.length === 0) return "no-channel";
  if (all.some(({ sentAt }) => sentAt !== null)) return "sent";
  return all.some(({ nextAttemptAt }) => nextAttemptAt !== null) ? "pending" : "failed";
}

// A week of runs at the default interval, with as many again from hooks.
const MOST_RUNS = 1500;
const MOST_EVENTS = 200;

type Drill = { kind: "drill"; at: number; passed: boolean; message: string };
export type TimelineEntry = RunSeries | AgentEvent | Drill;

async function readRuns(agentId: string): Promise<TimelineRun[]> {
  const rows = await db().run.findMany({
    where: { agentId },
    select: { at: true, outcome: true, trigger: true, changed: true, detail: true },
    orderBy: [{ at: "desc" }, { sequence: "desc" }],
    take: MOST_RUNS,
  });
  return rows.map(({ detail, ...run }) => {
    const { trouble, notices = [] } = fromJson<RunDetail>(detail) ?? {};
    const told = trouble ? [trouble, ...notices] : notices;
    return { ...run, messages: [...new Set(told.map(({ message }) => message))] };
  });
}

/** An agent's runs, drills, changes of state and alerts, newest first, with repeats folded. */
export async function readTimeline(agentId: string): Promise<TimelineEntry[]> {
  const [runs, events, drills] = await Promise.all([
    readRuns(agentId),
    readAgentEvents(agentId, MOST_EVENTS),
    db().drill.findMany({ where: { agentId }, orderBy: { at: "desc" }, take: MOST_EVENTS }),
  ]);
  const drillEvents = drills.map((drill): Drill => ({ ...drill, kind: "drill" }));
  return foldTimeline(runs, [...events, ...drillEvents]);
}
