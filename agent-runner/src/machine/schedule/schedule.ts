/** An agent's schedule: making it, looking at it, and taking it away. */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { plural, shellCommand } from "../../protocol/text.ts";
import { fine, problem, warning, type Check } from "../check.ts";
import type { AgentConfig } from "../config.ts";
import { readState, writeState } from "../files.ts";
import { agentStateDir, type Home } from "../home.ts";
import { runProgram } from "../program.ts";
import { cadenceOf, cronLine, jobOf, slugOf, type Job } from "./job.ts";
import { launchd } from "./launchd.ts";
import { holdsText, writeIfDifferent } from "./scheduler.ts";
import { systemd } from "./systemd.ts";

const SCHEDULERS = { systemd, launchd };

const recordSchema = z.object({
  kind: z.enum(["systemd", "launchd"]),
  dir: z.string(),
  files: z.array(z.string()),
});

type Scheduled = Pick<AgentConfig, "name" | "intervalMinutes">;

const recordPath = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "schedule.json");
const readRecord = (home: Home, agent: string) => readState(recordPath(home, agent), recordSchema);

/** Starts no process, so every report can afford it. */
export function scheduleKindOf(home: Home, agent: string): "systemd" | "launchd" | "none" {
  const record = readRecord(home, agent);
  const isThere = (file: string) => fs.existsSync(path.join(record?.dir ?? "", file));
  return record?.files.every(isThere) ? record.kind : "none";
}

async function isInCrontab(job: Job): Promise<boolean> {
  const { stdout } = await runProgram("crontab", ["-l"]);
  return stdout.split("\n").some((line) => line.trim() === cronLine(job));
}

const cronRemedy = (job: Job) => `Add this line with \`crontab -e\`: ${cronLine(job)}`;

/** Needs the launcher. Throws `schedule-failed`. */
export async function schedule(
  home: Home,
  agent: Scheduled,
  platform = process.platform,
): Promise<Check[]> {
  const job = jobOf(home, agent);
  const kind = platform === "darwin" ? "launchd" : "systemd";
  const found = await SCHEDULERS[kind].find(home.userDir);
  if ("absence" in found) {
    if (await isInCrontab(job)) return [fine("schedule", "cron runs it.")];
    const lead = readRecord(home, agent.name) ? "Not refreshed" : "Nothing is scheduled";
    return [warning("schedule", `${lead}: ${found.absence}.`, cronRemedy(job))];
  }
  const files = SCHEDULERS[kind].render(job);
  writeState(recordPath(home, agent.name), { kind, dir: found.dir, files: Object.keys(files) });
  const changes = Object.entries(files).map(([name, text]) =>
    writeIfDifferent(path.join(found.dir, name), text),
  );
  const remarks = await SCHEDULERS[kind].start(job, found.dir, changes.includes(true));
  const { step, unit } = cadenceOf(agent.intervalMinutes);
  return [fine("schedule", `Every ${plural(step, unit)}, by ${kind}.`), ...remarks];
}

/** Safe to call from the run that the schedule started. Returns whether there was a schedule. */
export async function unschedule(home: Home, agent: string): Promise<boolean> {
  const record = readRecord(home, agent);
  if (!record) return false;
  await SCHEDULERS[record.kind].stop(slugOf(home, agent), () => {
    for (const name of record.files) {
      for (const dir of [record.dir, path.join(record.dir, "timers.target.wants")]) {
        fs.rmSync(path.join(dir, name), { force: true });
      }
    }
  });
  fs.rmSync(recordPath(home, agent), { force: true });
  return true;
}

/** The agent's line, if its owner has put it in their crontab, which memkeep never edits. */
export async function findCronLine(home: Home, agent: Scheduled): Promise<string | null> {
  const job = jobOf(home, agent);
  return (await isInCrontab(job)) ? cronLine(job) : null;
}

export async function inspectSchedule(home: Home, agent: Scheduled): Promise<Check[]> {
  const job = jobOf(home, agent);
  const record = readRecord(home, agent.name);
  const install = `Run: ${shellCommand("memkeep", "install", agent.name)}`;
  if (!record) {
    if (await isInCrontab(job)) return [fine("schedule", "cron runs it.")];
    return [problem("schedule", "Nothing is scheduled.", install)];
  }
  if (scheduleKindOf(home, agent.name) === "none") {
    return [problem("schedule", `Its files are gone from ${record.dir}.`, install)];
  }
  const scheduler = SCHEDULERS[record.kind];
  const isCurrent = Object.entries(scheduler.render(job)).every(([name, text]) =>
    holdsText(path.join(record.dir, name), text),
  );
  const outdated = warning("schedule", "It differs from what the config asks for.", install);
  return [...(await scheduler.inspect(job)), ...(isCurrent ? [] : [outdated])];
}
