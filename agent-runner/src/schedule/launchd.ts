import { spawn } from "node:child_process";
import path from "node:path";
import { fine, problem, warning } from "../machine/check.ts";
import { runProgram } from "../machine/program.ts";
import { shellCommand } from "../protocol/text.ts";
import { insist, writeIfDifferent, type Scheduler } from "./scheduler.ts";
import { cadenceOf, type Timer } from "./timer.ts";

/** Tells a run that launchd started which job it is. */
const JOB_VARIABLE = "MEMKEEP_LAUNCHD_JOB";

const labelOf = (slug: string) => `memkeep.${slug}`;
const errorLogIn = (stateDir: string) => path.join(stateDir, "schedule-errors.log");
const domain = () => `gui/${process.getuid?.()}`;
const targetOf = (slug: string) => `${domain()}/${labelOf(slug)}`;

/** macOS names a job after its program's file. So a script called memkeep takes the place of `sh LAUNCHER`. */
const NAMED_SCRIPT = '#!/bin/sh\nexec /bin/sh "${0%/*}/launcher" "$@"\n';
const namedCommand = ([, launcher = "", ...args]: string[]): [string, ...string[]] => [
  path.join(path.dirname(launcher), "memkeep"),
  ...args,
];

function string(text: string): string {
  return `<string>${text.replace(/[&<>\r]/g, (found) => `&#${found.charCodeAt(0)};`)}</string>`;
}

const array = (items: string[]) => `<array>\n    ${items.join("\n    ")}\n  </array>`;

/** Unlike StartInterval, a calendar makes up on waking for a run that fell into sleep. */
function calendarOf(intervalMinutes: number): string {
  const { unit, marks } = cadenceOf(intervalMinutes);
  const field = (key: string, value: number) => `<key>${key}</key><integer>${value}</integer>`;
  const times = marks.map((mark) =>
    unit === "minute" ? field("Minute", mark) : field("Hour", mark) + field("Minute", 0),
  );
  return `<key>StartCalendarInterval</key>\n  ${array(times.map((time) => `<dict>${time}</dict>`))}`;
}

function triggerOf({ isService, watched, intervalMinutes }: Timer): string {
  if (isService) return "<key>KeepAlive</key><true/>";
  if (watched) return `<key>WatchPaths</key>\n  ${array(watched.map(string))}`;
  return calendarOf(intervalMinutes);
}

function render(timer: Timer): Record<string, string> {
  const { slug, command, stateDir } = timer;
  const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(labelOf(slug))}
  <key>ProgramArguments</key>
  ${array(namedCommand(command).map(string))}
  <key>EnvironmentVariables</key>
  <dict><key>${JOB_VARIABLE}</key>${string(slug)}</dict>
  <key>RunAtLoad</key><true/>
  ${triggerOf(timer)}
  <key>StandardErrorPath</key>${string(errorLogIn(stateDir))}
</dict>
</plist>
`;
  return { [`${labelOf(slug)}.plist`]: plist };
}

/** Unloading a job kills it, so a job leaves that to a process that outlives it. */
function unloadAfterThisRun(slug: string, thenLoad?: string): void {
  const script = `while launchctl list "$1" | grep -q '"PID"'; do sleep 1; done
launchctl bootout "$2/$1"
[ -z "$3" ] || launchctl bootstrap "$2" "$3" || { sleep 5; launchctl bootstrap "$2" "$3"; }`;
  const args = ["-c", script, "memkeep", labelOf(slug), domain(), thenLoad ?? ""];
  spawn("/bin/sh", args, { detached: true, stdio: "ignore", cwd: "/" }).unref();
}

const isThisJob = (slug: string) => process.env[JOB_VARIABLE] === slug;
const isLoaded = async (slug: string) =>
  (await runProgram("launchctl", ["print", targetOf(slug)])).ok;

/** `bootout` can return while the job is still ending, and loading it then fails. */
async function unload(slug: string): Promise<void> {
  await runProgram("launchctl", ["bootout", targetOf(slug)]);
  for (let tries = 0; tries < 20 && (await isLoaded(slug)); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
}

export const launchd: Scheduler = {
  render,

  async find(userDir) {
    const { ok } = await runProgram("launchctl", ["print", domain()]);
    if (ok) return { dir: path.join(userDir, "Library/LaunchAgents") };
    return { absence: "launchd runs agents only for a user who is logged in at the screen" };
  },

  async start({ slug, command }, dir, hasChanged) {
    writeIfDifferent(namedCommand(command)[0], NAMED_SCRIPT, 0o700);
    const plist = path.join(dir, `${labelOf(slug)}.plist`);
    if (isThisJob(slug)) {
      if (hasChanged) unloadAfterThisRun(slug, plist);
      return [];
    }
    // Being disabled outlasts a restart, and blocks loading.
    await insist("launchctl", ["enable", targetOf(slug)]);
    const wasLoaded = await isLoaded(slug);
    if (wasLoaded && hasChanged) await unload(slug);
    if (!wasLoaded || hasChanged) await insist("launchctl", ["bootstrap", domain(), plist]);
    return [];
  },

  async stop(timers, deleteFiles) {
    deleteFiles();
    for (const { slug } of timers) {
      if (isThisJob(slug)) unloadAfterThisRun(slug);
      else await unload(slug);
    }
  },

  async inspect({ slug, repair, stateDir }) {
    const label = labelOf(slug);
    if (!(await isLoaded(slug))) {
      const remedy = `Log in at the screen, then run: ${repair}`;
      return [problem("schedule", `${label} is not loaded, so it will never fire.`, remedy)];
    }
    const loaded = fine("schedule", `${label} is loaded. It runs while you are logged in.`);
    // The output of `print` may change with any release. That of `list` is PID, status and label.
    const { stdout } = await runProgram("launchctl", ["list"]);
    const rows = stdout.split("\n").map((line) => line.split("\t"));
    const status = rows.find((row) => row[2] === label)?.[1] ?? "0";
    if (status === "0") return [loaded];
    const remedy = `Run: ${shellCommand("tail", errorLogIn(stateDir))}`;
    return [loaded, warning("schedule", `Its last run ended with status ${status}.`, remedy)];
  },
};
