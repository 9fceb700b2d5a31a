/** What a schedule runs and when, whichever scheduler runs it. */
import { createHash } from "node:crypto";
import path from "node:path";
import { shellCommand } from "../../protocol/text.ts";
import { agentStateDir, type Home } from "../home.ts";
import { launcherPath } from "../install/paths.ts";

export interface Job {
  agent: string;
  /** Safe in the name of a unit, a label and a file. */
  slug: string;
  command: string[];
  intervalMinutes: number;
  /** For a scheduler that keeps no journal. */
  errorLog: string;
}

/** The name itself where that is safe, and otherwise with a hash that keeps it apart from others. */
export function slugOf(home: Home, agent: string): string {
  const isUsualHome = home.stateDir === path.join(home.userDir, ".local/state/memkeep");
  if (isUsualHome && /^[a-z0-9][a-z0-9_-]*$/.test(agent)) return agent;
  const hash = createHash("sha256").update(`${home.stateDir}\0${agent}`).digest("hex");
  return `${agent.match(/[A-Za-z0-9]+/g)?.join("-") ?? "agent"}.${hash.slice(0, 8)}`;
}

export function jobOf(home: Home, agent: { name: string; intervalMinutes: number }): Job {
  return {
    agent: agent.name,
    slug: slugOf(home, agent.name),
    // Through sh, since systemd cannot start a program whose own path has an apostrophe.
    command: ["/bin/sh", launcherPath(home), "backup", "--trigger", "timer", "--", agent.name],
    intervalMinutes: agent.intervalMinutes,
    errorLog: path.join(agentStateDir(home, agent.name), "schedule-errors.log"),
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

export function cronLine({ command, intervalMinutes }: Job): string {
  const { unit, step } = cadenceOf(intervalMinutes);
  const hours = step === 24 ? "0" : `*/${step}`;
  // Cron ends the command at a bare percent sign, and some crons swallow a doubled backslash.
  const escaped = shellCommand(...command)
    .replace(/\\(?=[\\%])/g, "\\''")
    .replaceAll("%", "\\%");
  return `${unit === "minute" ? `*/${step} *` : `0 ${hours}`} * * * ${escaped} >/dev/null`;
}
