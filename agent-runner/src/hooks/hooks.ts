/** Keeps the tools' settings in step with the agents that have hooks in them, and sees whether those hooks will run. */
import fs from "node:fs";
import { parse as parseToml } from "smol-toml";
import { listAgents, type AgentConfig } from "../config/config.ts";
import { attempt, currentSurroundings, realPath, textOf } from "../discovery/look.ts";
import { recognise, toolsOfProject } from "../discovery/project-memory.ts";
import type { InstalledHooks, Tool } from "../discovery/tool.ts";
import { fine, warning, type Check } from "../machine/check.ts";
import { readIfPresent, writeAtomically } from "../machine/files.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { launcherPath } from "../machine/runner-paths.ts";
import { Failure, messageOf } from "../protocol/failure.ts";
import { shellCommand, shellWord } from "../protocol/text.ts";
import { fieldOf } from "../tools/json.ts";
import {
  HOOK_TOOLS,
  hooksOf,
  lastCallOf,
  writeHooksOf,
  type Hook,
  type HookTool,
} from "./hook-record.ts";
import { addHook, findHook, parseSettings, removeHooks, type Handler } from "./settings-file.ts";

/** How each of this home's hook commands starts. `$HOME` keeps synced settings right everywhere. */
function hookPrefix(home: Home): string {
  const short = abbreviatePath(launcherPath(home), home.userDir);
  const launcher = short.startsWith("~") ? `"$HOME"${shellWord(short.slice(1))}` : shellWord(short);
  return `/bin/sh ${launcher} hook `;
}

/** One set serves every agent of a tool, so that Codex asks to trust it only once. */
function handlersFor(home: Home, { id, hooks }: HookTool): [string, Handler][] {
  const { events, timeout } = hooks;
  return Object.entries(events).map(([event, moment]) => [
    event,
    // sh exits with 2 if the launcher is gone, and 2 would keep the agent running.
    { type: "command", command: `${hookPrefix(home)}${moment} --tool ${id} || true`, timeout },
  ]);
}

const findSetting: InstalledHooks["findSetting"] = (files, key) =>
  files
    .map((file) => {
      const parse = file.endsWith(".toml") ? parseToml : parseSettings;
      const settings = attempt(() => parse(textOf(file).replace(/^\ufeff/, ""))) ?? undefined;
      return { file, value: fieldOf(settings, ...(key?.split(".") ?? [])) };
    })
    .find(({ value }) => value !== undefined);

/** As far as the tool's settings and its past calls show. */
function inspectHook(home: Home, agent: AgentConfig, { tool, file }: Hook): Check {
  const { name, project } = agent;
  const wanted = handlersFor(home, tool);
  const handlers = wanted.flatMap(
    ([event, { command }]) => attempt(() => findHook(textOf(file), event, command)) ?? [],
  );
  if (handlers.length < wanted.length) {
    const remedy = `Run: ${shellCommand("memkeep", "install", name)}`;
    return warning("hook", `${file} has lost memkeep's hooks, or is not valid JSON.`, remedy);
  }
  const obstacle = tool.hooks.findObstacle(
    { file, handlers, project, findSetting },
    currentSurroundings(),
  );
  if (obstacle) {
    const message = `${tool.title}'s hooks do not run, because ${obstacle.cause}.`;
    return warning("hook", message, obstacle.remedy);
  }
  // A flag or a company's policy can turn hooks off too, so only a call shows that they run.
  const calledAt = lastCallOf(home, name, tool.id)?.slice(0, 16).replace("T", " ");
  const calls = calledAt ? `It last called at ${calledAt} UTC.` : "It has not called yet.";
  const where = abbreviatePath(file, home.userDir);
  return fine("hook", `${tool.title} is set to back up after each turn (${where}). ${calls}`);
}

export function inspectHooks(home: Home, agent: AgentConfig): Check[] {
  return hooksOf(home, agent.name).map((hook) => inspectHook(home, agent, hook));
}

/**
 * The tools that write the agent's memory or work on its project. Where that names none, and there
 * is a project, every tool in use.
 */
function chooseHooks({ sources, project }: AgentConfig): Hook[] {
  const here = currentSurroundings();
  const memoryOf = ({ id }: Tool) =>
    sources.find(({ path }) => recognise(path, project, here)?.tool === id)?.path;
  const atWork = project === undefined ? [] : toolsOfProject(project, here);
  const named = HOOK_TOOLS.filter((tool) => memoryOf(tool) || atWork.includes(tool));
  const inUse = HOOK_TOOLS.filter((tool) => project !== undefined && tool.isInUse?.(here));
  return (named.length > 0 ? named : inUse).map((tool) => ({
    tool,
    file: tool.hooks.settingsFile(here, memoryOf(tool)),
  }));
}

/** The file keeps its mode, and stays a link if it is one. */
function editSettings(file: string, edit: (text: string) => string): void {
  try {
    const target = realPath(file);
    const bytes = readIfPresent(target) ?? Buffer.alloc(0);
    const before = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    const start = before.trim() === "" ? "{}\n" : before;
    const after = edit(start);
    if (after === start) return;
    const mode = (fs.statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600) & 0o777;
    writeAtomically(target, after, { mode, durable: true });
    fs.chmodSync(target, mode);
  } catch (cause) {
    throw new Failure("hook-failed", {
      message: `${file} is untouched, because ${messageOf(cause)}.`,
      remedy: "Correct that file, then run: memkeep install",
      cause,
    });
  }
}

function install(home: Home, agent: AgentConfig, { tool, file }: Hook): Check {
  const handlers = handlersFor(home, tool);
  const isStale = (command: string) =>
    command.startsWith(hookPrefix(home)) && !handlers.some(([, own]) => own.command === command);
  editSettings(file, (text) =>
    handlers.reduce(
      (edited, [event, handler]) => addHook(edited, event, handler),
      removeHooks(text, isStale),
    ),
  );
  return inspectHook(home, agent, { tool, file });
}

/** Records the agent's hooks, and clears the settings that no agent needs any more. */
function record(home: Home, agent: string, hooks: Hook[]): void {
  const others = listAgents(home).filter((name) => name !== agent);
  const needed = [...hooks, ...others.flatMap((name) => hooksOf(home, name))];
  for (const { file } of hooksOf(home, agent)) {
    if (needed.some((hook) => hook.file === file)) continue;
    editSettings(file, (text) => removeHooks(text, (found) => found.startsWith(hookPrefix(home))));
  }
  writeHooksOf(home, agent, hooks);
}

/** Starts the one passed check that still asks something of the owner, so a summary must show it. */
export const INSTRUCTION = "Add to the agent's instructions:";

function instruction(home: Home, agent: string): Check {
  const command = hookPrefix(home) + shellCommand("end", agent);
  return fine("hook", `${INSTRUCTION} After each task, run: ${command}`);
}

/** Needs the launcher. Throws `hook-failed`. */
export function addHooks(home: Home, agent: AgentConfig): Check[] {
  const hooks = chooseHooks(agent);
  record(home, agent.name, hooks);
  if (hooks.length === 0) return [instruction(home, agent.name)];
  return hooks.map((hook) => install(home, agent, hook));
}

/** Brings up to date the hooks that are in place, and puts back none that their owner took out. */
export function refreshHooks(home: Home, agent: AgentConfig): Check[] {
  const isOurs = JSON.stringify(hookPrefix(home)).slice(1, -1);
  const present = hooksOf(home, agent.name).filter(({ file }) => textOf(file).includes(isOurs));
  return present.map((hook) => install(home, agent, hook));
}

export function dropHooks(home: Home, agent: string): void {
  if (hooksOf(home, agent).length > 0) record(home, agent, []);
}
