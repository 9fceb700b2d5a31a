import { listAgents, readConfig, type AgentConfig } from "../config/config.ts";
import { attempt } from "../discovery/look.ts";
import type { Home } from "../machine/home.ts";
import { asFailure } from "../protocol/failure.ts";
import { describeFailure } from "../protocol/remedies.ts";
import type { Outcome, Run } from "../protocol/report.ts";
import { isOverdue } from "../protocol/schedule.ts";
import { MINUTE } from "../protocol/time.ts";
import { isStopped, scheduleKindOf } from "../schedule/schedule.ts";
import { findDisplacement } from "./displaced.ts";
import { countWaiting } from "./outbox.ts";
import { readRuns } from "./run-log.ts";

export interface AgentStatus {
  agent: string;
  /** The last run's outcome, unless the next run is overdue or has nothing to start it. */
  state: Outcome | "stale" | "new";
  /** Null if the config cannot be read. */
  config: AgentConfig | null;
  lastRun: Run | null;
  /** Why the last run failed, or why the next one will fail before it starts. */
  failure: NonNullable<Run["failure"]> | null;
  schedule: string;
  /** Its schedule was uninstalled, or has lost its files. */
  isStopped?: boolean;
  unsentReports: number;
}

/** How an agent stands, by what this machine knows. It contacts nothing. */
export function readStatus(home: Home, agent: string, now: number): AgentStatus {
  const [lastRun = null] = readRuns(home, agent, 1);
  const facts = {
    agent,
    lastRun,
    failure: findDisplacement(home, agent) ?? lastRun?.failure ?? null,
    // One agent's records that cannot be read must not hide the other agents. Its runs say what is wrong.
    schedule: attempt(() => scheduleKindOf(home, agent)) ?? "none",
    isStopped: attempt(() => isStopped(home, agent)) ?? false,
    unsentReports: countWaiting(home, agent),
  };
  try {
    const config = readConfig(home, agent);
    if (!lastRun) return { ...facts, state: "new", config };
    const isStale =
      lastRun.outcome !== "failed" &&
      (facts.isStopped || isOverdue(Date.parse(lastRun.finishedAt), config.intervalMinutes, now));
    return { ...facts, state: isStale ? "stale" : lastRun.outcome, config };
  } catch (error) {
    const failure = describeFailure(asFailure(error), agent, null);
    return { ...facts, state: "failed", config: null, failure };
  }
}

export const readStatuses = (home: Home, now: number) =>
  listAgents(home).map((agent) => readStatus(home, agent, now));

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / MINUTE);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / (24 * 60))} days ago`;
}
