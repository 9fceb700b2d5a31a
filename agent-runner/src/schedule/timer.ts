/** What a schedule runs and when, whichever scheduler runs it. */
import { createHash } from "node:crypto";
import path from "node:path";
import * as z from "zod/mini";
import { attempt } from "../discovery/look.ts";
import { commonDir } from "../machine/common-repo.ts";
import { listIfPresent } from "../machine/files.ts";
import { agentsStateDir, agentStateDir, type Home } from "../machine/home.ts";
import { agentRecord } from "../machine/records.ts";
import { launcherPath } from "../machine/runner-paths.ts";
import { DEFAULT_INTERVAL_MINUTES } from "../protocol/schedule.ts";
import { shellCommand } from "../protocol/text.ts";

export interface Timer {
  title: string;
  /** Safe in the name of a unit, a label and a file. */
  slug: string;
  command: string[];
  intervalMinutes: number;
  /** In place of the interval: it runs when one of these files or folders is written. */
  watched?: string[];
  /** In place of the interval: it is kept running. */
  isService?: true;
  /** Holds the record of its schedule. */
  stateDir: string;
  /** The remedy for a schedule that is missing or dead. */
  repair: string;
}

/** The name itself where that is safe, and otherwise with a hash that keeps it apart from others. */
function slugOf(home: Home, name: string): string {
  const isUsualHome = home.stateDir === path.join(home.userDir, ".local/state/memkeep");
  if (isUsualHome && /^[a-z0-9][a-z0-9_-]*$/.test(name)) return name;
  const hash = createHash("sha256").update(`${home.stateDir}\0${name}`).digest("hex");
  return `${name.match(/[A-Za-z0-9]+/g)?.join("-") ?? "agent"}.${hash.slice(0, 8)}`;
}

// Through sh, since systemd cannot start a program whose own path has an apostrophe.
const launch = (home: Home, ...args: string[]) => ["/bin/sh", launcherPath(home), ...args];

/** Marks an agent that has no timer of its own, because the round backs it up. */
export const roundMark = agentRecord("isInRound", z.literal(true));

/** The agents of the round. They are read from the state, so that one whose config is gone still has a run that fails. */
export const listRound = (home: Home) =>
  listIfPresent(agentsStateDir(home))
    .filter((agent) => attempt(() => roundMark(home, agent).read()))
    .sort();

/** One timer for all the agents that are on branches. */
export function roundTimer(home: Home, intervalMinutes = DEFAULT_INTERVAL_MINUTES): Timer {
  return {
    title: "backup round",
    slug: slugOf(home, ".round"),
    command: launch(home, "backup", "--trigger", "timer", "--round"),
    intervalMinutes,
    stateDir: commonDir(home),
    repair: "memkeep install",
  };
}

export function backupTimer(
  home: Home,
  agent: string,
  intervalMinutes = DEFAULT_INTERVAL_MINUTES,
): Timer {
  if (roundMark(home, agent).read()) return roundTimer(home, intervalMinutes);
  return {
    title: `backup (${agent})`,
    slug: slugOf(home, agent),
    command: launch(home, "backup", "--trigger", "timer", "--", agent),
    intervalMinutes,
    stateDir: agentStateDir(home, agent),
    repair: shellCommand("memkeep", "install", agent),
  };
}

/** Null stands for the round. */
export function watchTimer(home: Home, agent: string | null, watched: string[] = []): Timer {
  const isOwn = agent !== null && !roundMark(home, agent).read();
  const timer = isOwn ? backupTimer(home, agent) : roundTimer(home);
  return {
    ...timer,
    title: isOwn ? `watch (${agent})` : "watch",
    slug: `${timer.slug}.watch`,
    command: launch(home, "hook", "written", ...(isOwn ? ["--", agent] : [])),
    watched,
  };
}

/** Keeps a machine with no agent, and so no reports, in the dashboard's sight. */
export function checkInTimer(home: Home): Timer {
  return {
    title: "check-in",
    // No agent's name starts with a dot.
    slug: slugOf(home, ".check-in"),
    command: launch(home, "connect"),
    intervalMinutes: DEFAULT_INTERVAL_MINUTES,
    stateDir: path.join(home.stateDir, "check-in"),
    repair: "memkeep install",
  };
}

export interface Cadence {
  unit: "minute" | "hour";
  /** The minutes of each hour, or the hours of each day. */
  marks: number[];
  step: number;
}

/** A calendar repeats evenly only in steps that divide the hour or the day, so 45 runs as 30. */
export function cadenceOf(intervalMinutes: number): Cadence {
  const [unit, span, wanted] =
    intervalMinutes < 60
      ? (["minute", 60, intervalMinutes] as const)
      : (["hour", 24, Math.floor(intervalMinutes / 60)] as const);
  let step = wanted;
  while (span % step !== 0) step -= 1;
  return { unit, step, marks: Array.from({ length: span / step }, (_, index) => index * step) };
}

export function cronLine({ command, intervalMinutes }: Timer): string {
  const { unit, step } = cadenceOf(intervalMinutes);
  const hours = step === 24 ? "0" : `*/${step}`;
  // Cron ends the command at a bare percent sign, and some crons swallow a doubled backslash.
  const escaped = shellCommand(...command)
    .replace(/\\(?=[\\%])/g, "\\''")
    .replaceAll("%", "\\%");
  return `${unit === "minute" ? `*/${step} *` : `0 ${hours}`} * * * ${escaped} >/dev/null`;
}
