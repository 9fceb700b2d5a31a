/** Making an agent this machine's: its config, its schedule and its hooks. */
import { noteWhatIsLeftOut } from "../backup/take-in.ts";
import {
  type AgentConfig,
  keepLastConfig,
  listAgents,
  readConfig,
  writeConfig,
  findLastConfig,
} from "../config/config.ts";
import { assignMemory } from "../discovery/project-memory.ts";
import { hooksOf } from "../hooks/hook-record.ts";
import { addHooks, dropHooks, refreshHooks } from "../hooks/hooks.ts";
import { checking, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { attempt } from "../machine/paths.ts";
import { branchOf, isSameRepo } from "../protocol/remote-url.ts";
import { DEFAULT_INTERVAL_MINUTES } from "../protocol/schedule.ts";
import { hasSetup } from "../protocol/setup.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { exposureOf } from "../reporting/outbox.ts";
import { kindOf, startTimer, stopTimer, triggersOf, unschedule } from "../schedule/schedule.ts";
import { backupTimer, checkInTimer, roundMark } from "../schedule/timer.ts";
import { startWatch } from "../schedule/watch.ts";
import { rememberPlaces } from "../sources/encrypted-places.ts";
import { ensureLauncher } from "./install/install.ts";
import { checkAgentLimits, checkMachineLimits } from "./platform.ts";

/** What starts an agent's backups. False leaves that part as it is. */
export interface Triggers {
  schedule: boolean;
  hook: boolean;
}

export const ALL_TRIGGERS: Triggers = { schedule: true, hook: true };

/** The triggers that the agent has, or was last added with. An agent whose config was written by hand gets both. */
export function chosenTriggers(home: Home, agent: string): Triggers {
  const { schedule, hook } = triggersOf(home, agent).read() ?? ALL_TRIGGERS;
  return {
    schedule: schedule || kindOf(backupTimer(home, agent)) !== "none",
    hook: hook || hooksOf(home, agent).length > 0,
  };
}

/** A connected machine checks in by itself for as long as it has no agent to report. */
export async function syncCheckIn(home: Home): Promise<Check[]> {
  if (listAgents(home).length > 0 || !readConnection(home)) {
    await stopTimer(checkInTimer(home));
    return [];
  }
  ensureLauncher(home);
  return startTimer(home, checkInTimer(home));
}

/** An agent on a branch is backed up by the round, unless it has an interval of its own. */
export async function chooseTimer(home: Home, { name, remote, intervalMinutes }: AgentConfig) {
  const isInRound = !!branchOf(remote) && intervalMinutes === DEFAULT_INTERVAL_MINUTES;
  if (isInRound === !!roundMark(home, name).read()) return;
  await unschedule(home, name);
  roundMark(home, name).write(isInRound || null);
}

async function startSchedule(home: Home, config: AgentConfig): Promise<Check[]> {
  await chooseTimer(home, config);
  const checks = await startTimer(home, backupTimer(home, config.name, config.intervalMinutes));
  return [...checks, ...(await startWatch(home, config))];
}

/** Harmless when repeated. A schedule or hook that could not be made comes back as a problem. A new schedule may start a run at once. */
export async function armTriggers(
  home: Home,
  config: AgentConfig,
  { schedule, hook }: Triggers,
): Promise<Check[]> {
  const { name } = config;
  triggersOf(home, name).write({ schedule, hook });
  if (schedule || hook) ensureLauncher(home);
  const arm = async () => [
    ...(await startSchedule(home, config)),
    ...(await syncCheckIn(home)),
    ...(await checkAgentLimits(home, config)),
    ...(await checkMachineLimits(home)),
  ];
  return [
    ...(schedule ? await checking("schedule", name, arm) : []),
    // No tool has sessions in a set-up, so there is nothing to hook into.
    ...(hook && !hasSetup(config)
      ? await checking("hook", name, () => addHooks(home, config))
      : []),
  ];
}

/** Takes away an agent's schedule and hooks, and remembers them for `install`. */
export async function disarmTriggers(home: Home, agent: string): Promise<Check[]> {
  const had = attempt(() => chosenTriggers(home, agent)) ?? ALL_TRIGGERS;
  await unschedule(home, agent);
  return checking("hook", agent, () => {
    dropHooks(home, agent);
    triggersOf(home, agent).write({ ...had, isStopped: had.schedule || had.hook });
    return [];
  });
}

export async function saveAgent(home: Home, config: AgentConfig): Promise<AgentConfig> {
  // Encrypted places are recorded before the write, for those that the agent leaves, and after it, for those that it gains.
  rememberPlaces(home);
  const before = findLastConfig(home, config.name);
  // That the former repo was public says nothing of the new one.
  if (before && !isSameRepo(before.remote, config.remote))
    exposureOf(home, config.name).write(null);
  await writeConfig(home, config);
  rememberPlaces(home);
  if (config.encryption) keepLastConfig(home, config);
  assignMemory(
    config.sources.map((source) => source.path),
    config.project,
  );
  noteWhatIsLeftOut(home, config);
  return config;
}

/** Rewrites the schedule and hooks that an agent has, and adds none. */
export async function refreshTriggers(home: Home, agent: string): Promise<Check[]> {
  const reschedule = () => startSchedule(home, readConfig(home, agent));
  const isScheduled = kindOf(backupTimer(home, agent)) !== "none";
  return [
    ...(isScheduled ? await checking("schedule", agent, reschedule) : []),
    ...(await checking("hook", agent, () => refreshHooks(home, readConfig(home, agent)))),
  ];
}
