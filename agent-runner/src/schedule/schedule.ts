/** A timer's schedule: making it, looking at it, and taking it away. */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { fine, problem, warning, type Check } from "../machine/check.ts";
import { commonRepoOf } from "../machine/common-repo.ts";
import type { Home } from "../machine/home.ts";
import { runProgram } from "../machine/program.ts";
import { agentRecord, recordIn } from "../machine/records.ts";
import { Failure } from "../protocol/failure.ts";
import { plural } from "../protocol/text.ts";
import { launchd } from "./launchd.ts";
import { holds, writeIfDifferent } from "./scheduler.ts";
import { systemd } from "./systemd.ts";
import {
  backupTimer,
  cadenceOf,
  cronLine,
  listRound,
  roundMark,
  roundTimer,
  watchTimer,
  type Timer,
} from "./timer.ts";

const SCHEDULERS = { systemd, launchd };

const recordSchema = z.object({
  kind: z.enum(["systemd", "launchd"]),
  dir: z.string(),
  files: z.array(z.string()),
});

const recordOf = ({ stateDir, watched }: Timer) =>
  recordIn(stateDir, watched ? "watch" : "schedule", recordSchema);
const readRecord = (timer: Timer) => recordOf(timer).read();

export function kindOf(timer: Timer): "systemd" | "launchd" | "none" {
  const record = readRecord(timer);
  if (!record) return "none";
  const isWhole = record.files.every((name) => fs.existsSync(path.join(record.dir, name)));
  return isWhole ? record.kind : "none";
}

/** Starts no process, so every report can afford it. */
export function scheduleKindOf(home: Home, agent: string) {
  return kindOf(backupTimer(home, agent));
}

/** What is to start an agent's backups. `isStopped` is set by `uninstall`, until they are set up again. */
export const triggersOf = agentRecord(
  "triggers",
  z.object({ schedule: z.boolean(), hook: z.boolean(), isStopped: z.optional(z.boolean()) }),
);

/** Whether an agent's schedule was uninstalled, or has lost its files. It starts no process. */
export function isStopped(home: Home, agent: string): boolean {
  const timer = backupTimer(home, agent);
  const hasLostFiles = readRecord(timer) !== null && kindOf(timer) === "none";
  return hasLostFiles || triggersOf(home, agent).read()?.isStopped === true;
}

/** Whether the owner has pasted the timer's command into their crontab, which memkeep never edits. */
export async function isInCrontab(timer: Timer): Promise<boolean> {
  const command = cronLine(timer).split(" ").slice(5).join(" ");
  const { stdout } = await runProgram("crontab", ["-l"]);
  return stdout.split("\n").some((line) => !/^\s*#/.test(line) && line.includes(command));
}

/** The launcher must be in place. Throws `schedule-failed`. */
export async function startTimer(
  home: Pick<Home, "userDir">,
  timer: Timer,
  platform = process.platform,
): Promise<Check[]> {
  const kind = platform === "darwin" ? "launchd" : "systemd";
  const found = await SCHEDULERS[kind].find(home.userDir);
  if ("absence" in found) {
    if (timer.isService) {
      const message = `It cannot be a service here, because ${found.absence}.`;
      throw new Failure("schedule-failed", { message, remedy: "Start it by hand." });
    }
    if (kindOf(timer) !== "none") {
      const remedy = `Log in as this user, then run: ${timer.repair}`;
      return [warning("schedule", `Left as it was, because ${found.absence}.`, remedy)];
    }
    if (await isInCrontab(timer)) return [fine("schedule", "cron runs it.")];
    const remedy = `Add this line with \`crontab -e\`: ${cronLine(timer)}`;
    return [warning("schedule", `Nothing is scheduled, because ${found.absence}.`, remedy)];
  }
  const files = SCHEDULERS[kind].render(timer);
  recordOf(timer).write({ kind, dir: found.dir, files: Object.keys(files) });
  const changes = Object.entries(files).map(([name, text]) =>
    writeIfDifferent(path.join(found.dir, name), text, 0o644),
  );
  const remarks = await SCHEDULERS[kind].start(timer, found.dir, changes.includes(true));
  if (timer.watched || timer.isService) return remarks;
  const { step, unit } = cadenceOf(timer.intervalMinutes);
  const summary = `${kind} runs the ${timer.title} every ${step === 1 ? unit : plural(step, unit)}.`;
  return [fine("schedule", summary), ...remarks];
}

/** Safe to call from the run that the schedule started. Returns whether there was a schedule. */
export async function stopTimer(...timers: Timer[]): Promise<boolean> {
  const made = timers.flatMap((timer) => {
    const record = readRecord(timer);
    return record ? [{ timer, ...record }] : [];
  });
  const files = made.flatMap(({ dir, files }) =>
    ["", "timers.target.wants", "paths.target.wants", "default.target.wants"].flatMap((inner) =>
      files.map((name) => path.join(dir, inner, name)),
    ),
  );
  if (!made[0]) return false;
  const deleteFiles = () => files.forEach((file) => fs.rmSync(file, { force: true }));
  await SCHEDULERS[made[0].kind].stop(
    made.map(({ timer }) => timer),
    deleteFiles,
  );
  for (const { timer } of made) recordOf(timer).write(null);
  return true;
}

export const stopRound = (home: Home) => stopTimer(roundTimer(home), watchTimer(home, null));

export async function unschedule(home: Home, agent: string): Promise<boolean> {
  if (!roundMark(home, agent).read())
    return stopTimer(backupTimer(home, agent), watchTimer(home, agent));
  roundMark(home, agent).write(null);
  // After `init` the round goes on with no agent, since it also covers new projects.
  if (listRound(home).length === 0 && !commonRepoOf(home).read()) await stopRound(home);
  return true;
}

export async function inspectSchedule(timer: Timer): Promise<Check[]> {
  const [record, remedy] = [readRecord(timer), `Run: ${timer.repair}`];
  if (!record) {
    if (await isInCrontab(timer)) return [fine("schedule", "cron runs it.")];
    return [problem("schedule", "Nothing is scheduled.", remedy)];
  }
  if (kindOf(timer) === "none")
    return [problem("schedule", `Its files are gone from ${record.dir}.`, remedy)];
  const outdated = warning("schedule", "It differs from what the config asks for.", remedy);
  const checks = await SCHEDULERS[record.kind].inspect(timer);
  // Each run brings a watch up to date, so one that lags behind its folders is no fault.
  return timer.watched || isCurrent(timer) ? checks : [...checks, outdated];
}

/** Whether its files say what they should. It starts no process. */
export function isCurrent(timer: Timer): boolean {
  const record = readRecord(timer);
  const files = record && Object.entries(SCHEDULERS[record.kind].render(timer));
  return !!files?.every(([name, text]) => record && holds(path.join(record.dir, name), text));
}
