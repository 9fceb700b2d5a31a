/** Has the scheduler start a backup when a source is written. Neither scheduler sees into subfolders. */
import { listAgents, readConfig, type AgentConfig } from "../config/config.ts";
import { attempt, currentSurroundings } from "../discovery/look.ts";
import { isOnWindows, windowsSideOf } from "../discovery/windows.ts";
import { toRawPath, toTextPath, type RawPath } from "../git/repo-path.ts";
import { fine, warning, type Check } from "../machine/check.ts";
import { readIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { messageOf } from "../protocol/failure.ts";
import { listOfStored } from "../protocol/setup.ts";
import { plural } from "../protocol/text.ts";
import { listSources, type SourceListing } from "../sources/listing.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import { inspectSchedule, isCurrent, scheduleKindOf, startTimer } from "./schedule.ts";
import { listRound, roundMark, watchTimer } from "./timer.ts";

const MOST_WATCHED = 64;
const USUAL_INOTIFY_INSTANCES = 128;

/** systemd takes one inotify instance a path, and the user's other programs need theirs: half are left. */
function shareOfInotify(home: Home): number {
  const limit = Number(readIfPresent("/proc/sys/fs/inotify/max_user_instances")?.toString());
  const share = (limit || USUAL_INOTIFY_INSTANCES) / 2 / Math.max(1, listAgents(home).length);
  return Math.max(1, Math.floor(share));
}

/** A unit file cannot hold a path that is no UTF-8, has a control character, or ends in a space or backslash. */
const isWritable = (path: RawPath) =>
  toRawPath(toTextPath(path)) === path && !/\p{Cc}|[\s\\]$/u.test(toTextPath(path));

const shallowFirst = (paths: RawPath[]) =>
  paths.toSorted().sort((a, b) => a.split("/").length - b.split("/").length);

/** The sources first, then their folders from the top down. */
function listWorthWatching(listings: SourceListing[], takesFiles: boolean): RawPath[] {
  const tops = listings.flatMap(({ source, entered: [root], files }) => {
    if (root === undefined) return [files[0]?.location ?? toRawPath(source.path)];
    // A tool writes its history, logs and state at the top of its folder all the time.
    const atTop = files.filter(
      ({ path }) => takesFiles && path.split("/").length === 2 && !listOfStored(path),
    );
    return source.policy === "setup" ? atTop.map(({ location }) => location) : [root];
  });
  return [...tops, ...shallowFirst(listings.flatMap(({ entered }) => entered.slice(1)))];
}

/** Null if the agent has no schedule, or nothing that can be watched. */
function planWatch(home: Home, config: AgentConfig) {
  const kind = scheduleKindOf(home, config.name);
  if (kind === "none") return null;
  const list = (each: AgentConfig) => listSources(home, each, skipRulesOf(each));
  const names = roundMark(home, config.name).read() ? listRound(home) : [];
  const listings =
    names.length > 0
      ? names.flatMap((name) => attempt(() => list(readConfig(home, name))) ?? [])
      : list(config);
  // macOS tells its user of each change to a job's file, so there a new note must not change the list.
  const needed = [...new Set(listWorthWatching(listings, kind === "systemd"))];
  // WSL is not told of what Windows writes.
  const windows = windowsSideOf(currentSurroundings());
  const share = shareOfInotify(home) * Math.max(1, names.length);
  const limit = kind === "systemd" ? Math.min(MOST_WATCHED, share) : MOST_WATCHED;
  const watched = needed
    .filter((path) => isWritable(path) && !(windows && isOnWindows(windows, toTextPath(path))))
    .slice(0, limit);
  if (watched.length === 0) return null;
  return {
    timer: watchTimer(home, config.name, watched.map(toTextPath)),
    platform: kind === "launchd" ? ("darwin" as const) : ("linux" as const),
    unwatched: needed.filter((path) => !watched.includes(path)).length,
  };
}

function describeWatch(unwatched: number): Check {
  const rest = unwatched > 0 ? ` The timer alone covers ${plural(unwatched, "more folder")}.` : "";
  return fine("watch", `A write to a source starts a backup.${rest}`);
}

/** For an agent that has a schedule. The timer backs up without a watch, so a watch that fails is only a warning. */
export async function startWatch(home: Home, config: AgentConfig): Promise<Check[]> {
  try {
    const plan = planWatch(home, config);
    if (!plan) return [];
    const remarks = await startTimer(home, plan.timer, plan.platform);
    return remarks.length > 0 ? remarks : [describeWatch(plan.unwatched)];
  } catch (error) {
    const message = `A write waits for the timer, because: ${messageOf(error)}`;
    const { repair } = watchTimer(home, config.name);
    return [warning("watch", message, `Put that right, then run: ${repair}`)];
  }
}

/** Follows folders that have come or gone. It starts a process only if some have. */
export async function refreshWatch(home: Home, config: AgentConfig): Promise<void> {
  const plan = planWatch(home, config);
  if (plan && !isCurrent(plan.timer)) await startTimer(home, plan.timer, plan.platform);
}

export async function inspectWatch(home: Home, config: AgentConfig): Promise<Check[]> {
  const plan = planWatch(home, config);
  if (!plan) return [];
  const faults = (await inspectSchedule(plan.timer)).flatMap((check) =>
    check.status === "ok" ? [] : warning("watch", check.message, check.remedy),
  );
  return faults.length > 0 ? faults : [describeWatch(plan.unwatched)];
}
