/** What agents call. It has to return at once, so all but the barest is loaded only when needed. */
import type { Command } from "commander";
import { hasConfig, identifyCaller } from "../hooks/call.ts";
import { type Caller, requestCycle } from "../hooks/cycle-queue.ts";
import { findHome, type Home } from "../machine/home.ts";
import { errnoOf, Failure } from "../protocol/failure.ts";
import { print, printJson } from "../terminal/output.ts";

/** Node's recursive mkdir reports a read-only file system as ENOENT. */
const WRITE_REFUSALS = ["EROFS", "EPERM", "EACCES", "ENOENT"];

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
  moment("start", "take in what other machines have learned, and say what is wrong").action(start);
  moment("end", "back up in the background, once for a burst of calls").action(end);
  command
    .command("written", { hidden: true })
    .argument("[agent]")
    .action(async (agent: string | undefined) => {
      const { backUpWrites } = await import("../backup/watcher.ts");
      await backUpWrites(findHome(), agent);
      await (await import("./backup.ts")).endRound(findHome());
    });
  command.command("gather", { hidden: true }).action(async () => {
    const { runCycles } = await import("../hooks/cycles.ts");
    const { coverNewProjects } = await import("../init/cover.ts");
    await runCycles(findHome(), coverNewProjects);
  });
}

async function callerOf(agent: string | undefined, { tool }: Flags): Promise<Caller> {
  if (agent !== undefined && !hasConfig(agent)) {
    // It throws, naming the agents that there are.
    (await import("../config/config.ts")).readConfig(findHome(), agent);
  }
  return identifyCaller(agent, tool);
}

async function end(agent: string | undefined, flags: Flags): Promise<void> {
  const [home, caller] = [findHome(), await callerOf(agent, flags)];
  try {
    await requestCycle(home, caller);
  } catch (cause) {
    if (!WRITE_REFUSALS.includes(errnoOf(cause) ?? "")) throw cause;
    throw new Failure("hook-failed", {
      message: `No backup was started: this process may not write to ${home.stateDir}, as happens in an agent's sandbox.`,
      remedy:
        "Schedules and a tool's own hooks run outside its sandbox. Tell the user, who can check them with: memkeep doctor",
      cause,
    });
  }
}

/** Answers in the JSON that Claude Code, Codex and Gemini CLI all read. Gemini CLI takes no plain text. */
async function answerTool(home: Home, forAgent: string[]): Promise<void> {
  const { describeLasting } = await import("../reporting/tell.ts");
  const systemMessage = describeLasting(home, Date.now()).join("\n") || undefined;
  const additionalContext = forAgent.join("\n") || undefined;
  const hookSpecificOutput = additionalContext && {
    hookEventName: "SessionStart",
    additionalContext,
  };
  if (systemMessage ?? hookSpecificOutput) printJson({ systemMessage, hookSpecificOutput });
}

async function start(agent: string | undefined, flags: Flags): Promise<void> {
  const [home, caller] = [findHome(), await callerOf(agent, flags)];
  const { brief } = await import("../hooks/briefing.ts");
  const { catchUpAtStart } = await import("../sharing/start.ts");
  const { taken, isLate } = await catchUpAtStart(home, caller);
  const lines = await brief(home, caller, taken);
  if (flags.tool === undefined) lines.forEach((line) => print(line));
  else await answerTool(home, lines);
  // The tool waits for this process, and a run takes up whatever is cut short here.
  if (isLate) process.stdout.write("", () => process.exit());
}
