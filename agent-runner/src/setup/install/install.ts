/** Puts this machine's copy of the runner in place, with the scripts that start it. */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { TOOL_VARIABLES } from "../../discovery/tools.ts";
import { readIfPresent, readState, writeState } from "../../machine/files.ts";
import type { Home } from "../../machine/home.ts";
import {
  commandPath,
  installedRunnerPath,
  launcherPath,
  runningRunnerPath,
} from "../../machine/runner-paths.ts";
import { holds, writeIfDifferent } from "../../schedule/scheduler.ts";
import {
  lastingPath,
  LAUNCHER_MARK,
  NETWORK_VARIABLES,
  renderLauncher,
} from "./launcher-script.ts";

/** A timer gets no login shell, so the launcher remembers how this user reaches the network. */
const REMEMBERED = [
  ...TOOL_VARIABLES,
  ...NETWORK_VARIABLES,
  "MEMKEEP_GITHUB_API_URL",
  "MEMKEEP_HEARTBEAT_URL",
  "MEMKEEP_WINDOWS_HOME",
];

const rememberedSchema = z.object({ variables: z.record(z.string(), z.string()) });
const rememberedPath = (home: Home) => path.join(home.stateDir, "environment.json");

/** What schedules and hooks have in their environment. */
export const readRemembered = (home: Home) =>
  readState(rememberedPath(home), rememberedSchema)?.variables ?? {};

function variablesOf(env: Partial<Record<string, string>>, names: string[]) {
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

function homeVariables({ configDir, stateDir }: Home): Record<string, string | null> {
  if (path.basename(stateDir) === "state") return { MEMKEEP_HOME: path.dirname(stateDir) };
  return {
    MEMKEEP_HOME: null,
    XDG_CONFIG_HOME: path.dirname(configDir),
    XDG_STATE_HOME: path.dirname(stateDir),
  };
}

const writeScript = (file: string, text: string | Buffer) => writeIfDifferent(file, text, 0o700);

/** With `forget`, the settings of earlier shells are dropped and this one's alone are kept. */
export function writeLauncher(home: Home, { forget = false } = {}): void {
  const earlier = forget ? {} : readRemembered(home);
  const defaults = variablesOf({ ...earlier, ...process.env }, REMEMBERED);
  const PATH = lastingPath(process.env.PATH, earlier.PATH);
  writeState(rememberedPath(home), { variables: { ...defaults, PATH } });
  const runner = installedRunnerPath(home);
  // Node 22 and later keep the compiled runner there, which makes each start quicker.
  const NODE_COMPILE_CACHE = path.join(path.dirname(runner), "compiled");
  const fixed = { ...homeVariables(home), PATH, NODE_COMPILE_CACHE };
  writeScript(
    launcherPath(home),
    renderLauncher({ runner, node: process.execPath, fixed, defaults }),
  );
}

export function copyRunner(home: Home): void {
  writeScript(installedRunnerPath(home), fs.readFileSync(runningRunnerPath()));
}

/** For schedules and hooks. An installed copy stays: only `install` and `upgrade` replace it. */
export function ensureLauncher(home: Home): void {
  if (!fs.existsSync(installedRunnerPath(home))) copyRunner(home);
  writeLauncher(home);
}

export const isRunningInstalledCopy = (home: Home) =>
  holds(installedRunnerPath(home), fs.readFileSync(runningRunnerPath()));

const isForeign = (file: string) =>
  readIfPresent(file)?.subarray(0, 200).includes(LAUNCHER_MARK) === false;

/** False if something else, such as npm's link, has the command's name. That is left alone. */
export function writeCommand(home: Home): boolean {
  const file = commandPath(home);
  if (isForeign(file)) return false;
  const defaults = variablesOf(process.env, ["MEMKEEP_HOME"]);
  const runner = installedRunnerPath(home);
  writeScript(file, renderLauncher({ runner, node: process.execPath, fixed: {}, defaults }));
  return true;
}

/** Takes away this machine's copy, and the scripts that start it. */
export function removeRunner(home: Home): void {
  if (!isForeign(commandPath(home))) fs.rmSync(commandPath(home), { force: true });
  fs.rmSync(path.dirname(installedRunnerPath(home)), { recursive: true, force: true });
}
