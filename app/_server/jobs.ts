import { parseRemote } from "memkeep/protocol/remote-url";
import { MINUTE, SECOND } from "memkeep/protocol/time";
import { withLock } from "./database/locks.ts";
import { logError } from "./log.ts";
import { runtime } from "./runtime.ts";

export interface JobContext {
  now(): number;
  /** Aborted when the dashboard stops. */
  signal: AbortSignal;
}

/**
 * Background work, listed in _bin/start.ts. It runs at start, then `everyMs` after each run ends, and when
 * woken. A process can die at any instant, so a job finds what is due in the database. It shares the
 * event loop with the pages, so it must yield often.
 */
export interface Job {
  name: string;
  everyMs: number;
  /** Runs on all instances at once, and takes `withLock` for each piece. Else one runs at a time. */
  sharesWork?: boolean;
  run(context: JobContext): Promise<void>;
}

export const { heartbeats, wakeUps } = runtime;

/** Runs this instance's job soon: at once, or again after the run that is under way. */
export function wake(jobName: string): void {
  wakeUps.emit(jobName);
}

export const CHECKS_JOB = "checks";
export const SWEEP_JOB = "sweep";
export const TRACKERS_JOB = "trackers";
export const SEARCH_JOB = "search";
const CHECKS_SILENCE_MS = 2 * MINUTE;
const LONGEST_RUN_MS = 30 * MINUTE;

/** The checks job turns every second and never waits for a remote, so its silence is a fault. */
export function isWorkerAlive(now: number): boolean {
  return now - (heartbeats.get(CHECKS_JOB)?.at ?? -Infinity) < CHECKS_SILENCE_MS;
}

/** The jobs that hang, or have done nothing but fail, for half an hour past their turn. */
export function stalledJobs(now: number): string[] {
  const stalled = [...heartbeats].filter(
    ([, { at, everyMs }]) => now - at > everyMs + LONGEST_RUN_MS,
  );
  return stalled.map(([name]) => name);
}

export interface DueAgent {
  id: string;
  remote: string | null;
}

interface PerAgentWork {
  name: string;
  everyMs: number;
  /** In all, and also on one host, where work that is stuck still counts. */
  atOnce: number;
  findDue(now: number, take: number): Promise<DueAgent[]>;
  /** Runs under a lock on this work for this agent, and must first make sure that it is still due. */
  work(agentId: string, context: JobContext): Promise<void>;
}

/** So many due agents are read, since other instances may be busy with the first ones. */
const LOOK_AHEAD = 40;
/** While work is stuck, all due agents are read, since a host that never answers may have any number of them. */
const WHOLE_LINE = 100_000;
const STUCK_AFTER_MS = 2 * SECOND;

function hostOf({ remote }: DueAgent): string {
  const address = parseRemote(remote ?? "");
  return !address || address.protocol === "file" ? "" : `${address.host}:${address.port}`;
}

/**
 * A job that starts work on due agents and does not wait for it, so that one slow remote holds up no
 * other. Work stays due until it is saved, so an instance that dies drops none.
 */
export function perAgentJob({ name, everyMs, atOnce, findDue, work }: PerAgentWork): Job {
  const running = new Map<string, { host: string; since: number }>();
  /** Agents that are locked elsewhere, or whose work threw, with when to try them again. */
  const resting = new Map<string, number>();

  async function attempt(id: string, host: string, context: JobContext): Promise<void> {
    running.set(id, { host, since: context.now() });
    try {
      const wasFree = await withLock(`${name}:${id}`, () => work(id, context));
      if (!wasFree) resting.set(id, context.now() + everyMs);
    } catch (error) {
      if (!context.signal.aborted) logError(`The ${name} job failed for agent ${id}`, error);
      resting.set(id, context.now() + 30 * everyMs);
    } finally {
      running.delete(id);
      wake(name);
    }
  }

  async function run(context: JobContext): Promise<void> {
    const now = context.now();
    const stuck = [...running.values()].filter(({ since }) => now - since > STUCK_AFTER_MS).length;
    const hasRoom = () => running.size - stuck < atOnce;
    if (!hasRoom()) return;
    for (const [id, until] of resting) if (now >= until) resting.delete(id);
    for (const agent of await findDue(now, stuck > 0 ? WHOLE_LINE : LOOK_AHEAD + resting.size)) {
      if (!hasRoom()) return;
      if (running.has(agent.id) || resting.has(agent.id)) continue;
      const host = hostOf(agent);
      const isHostBusy =
        [...running.values()].filter((other) => other.host === host).length >= atOnce;
      if (!isHostBusy) void attempt(agent.id, host, context);
    }
  }

  return { name, everyMs, sharesWork: true, run };
}
