/** What agents call. It has to return at once, so all but the barest is loaded only when needed. */
import fs from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { parseJson } from "../machine/files.ts";
import { configPath, findHome } from "../machine/home.ts";
import { requestCycle, type Caller } from "../machine/hooks/cycle-queue.ts";
import { print, printJson } from "../terminal/output.ts";

/** A tool writes its input before the hook has even started, but may never close the pipe. */
const INPUT_WAIT_MS = 250;

interface Flags {
  tool?: string;
}

export function define(command: Command): void {
  const moment = (name: string, description: string) =>
    command
      .command(name)
      .description(description)
      .argument("[agent]", "by default, the agent of the current folder")
      .option("--tool <tool>", "the tool that is calling, with its event on standard input");
  command.description("what an agent calls when it starts, and after each work cycle");
  moment("start", "say if the backup is failing, or memory has new status claims").action(start);
  moment("end", "back up in the background, once for a burst of calls").action(end);
  command.command("gather", { hidden: true }).action(async () => {
    const { runCycles } = await import("../machine/hooks/cycles.ts");
    await runCycles(findHome());
  });
}

function readEvent(): Promise<unknown> {
  if (process.stdin.isTTY) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    let text = "";
    const finish = () => {
      clearTimeout(timer);
      process.stdin.destroy();
      resolve(parseJson(text));
    };
    const timer = setTimeout(finish, INPUT_WAIT_MS);
    process.stdin.setEncoding("utf8").on("end", finish).on("error", finish);
    process.stdin.on("data", (chunk: string) => {
      text += chunk;
      if (parseJson(text) !== undefined) finish();
    });
  });
}

async function identifyCaller(agent: string | undefined, { tool }: Flags): Promise<Caller> {
  if (agent !== undefined) {
    if (agent.includes("/") || !fs.existsSync(configPath(findHome(), agent))) {
      // It throws, naming the agents that there are.
      (await import("../machine/config.ts")).readConfig(findHome(), agent);
    }
    return { agent };
  }
  const event = await readEvent();
  const cwd = event && typeof event === "object" && "cwd" in event ? event.cwd : undefined;
  const dir = typeof cwd === "string" && path.isAbsolute(cwd) ? cwd : process.cwd();
  // Claude Code's working folder follows its shell, which may have left the project.
  const project = tool === "claude-code" ? process.env.CLAUDE_PROJECT_DIR : undefined;
  return { tool, dir: project || dir };
}

async function end(agent: string | undefined, flags: Flags): Promise<void> {
  requestCycle(findHome(), await identifyCaller(agent, flags));
}

async function start(agent: string | undefined, flags: Flags): Promise<void> {
  const { brief } = await import("../machine/hooks/briefing.ts");
  const lines = await brief(findHome(), await identifyCaller(agent, flags));
  if (flags.tool === undefined) lines.forEach((line) => print(line));
  else if (lines.length > 0) {
    // The one form that all three tools read: Gemini CLI takes no plain text.
    const additionalContext = lines.join("\n");
    printJson({ hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } });
  }
}
