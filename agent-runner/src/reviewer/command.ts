/** A command that reads a prompt and prints the answer. `claude` and `codex` run those tools with their own tools off. */
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { codexCall } from "./codex.ts";
import { NoAnswer } from "./failure.ts";
import { type Call, runCall } from "./process.ts";

const claudeCall = (): Call => ({
  name: "claude",
  program: "claude",
  // Not --bare, which would also drop the user's login.
  args: [
    ...["-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"],
    ...["--system-prompt", "You review text, and answer in JSON."],
  ],
  // With attachments, `@path` in a note would pull that file in.
  env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1", CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" },
});

/** Any other command may have a credential in it, so it is never quoted. */
export function describeCommand(command: string): string {
  if (command === "claude") return "the model that Claude Code uses";
  return command === "codex"
    ? "the model that Codex uses"
    : "the command in MEMKEEP_REVIEW_COMMAND";
}

function beforeSending(error: unknown): never {
  throw error instanceof NoAnswer ? new NoAnswer(error.message, { isUnsent: true }) : error;
}

export async function askCommand(
  { command, model }: { command: string; model?: string | undefined },
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  if (command !== "claude" && command !== "codex") {
    return runCall(
      { name: "the review's command", program: "/bin/sh", args: ["-c", command] },
      prompt,
      signal,
    );
  }
  // A tool loads what it finds in the folder where it starts.
  const cwd = await fs.mkdtemp(
    path.join(/* turbopackIgnore: true */ os.tmpdir(), "memkeep-review-"),
  );
  try {
    const call =
      command === "claude" ? claudeCall() : await codexCall(cwd, signal).catch(beforeSending);
    const args = [...call.args, ...(model ? [`--model=${model}`] : [])];
    // Codex takes `$name` for the name of a skill, and would send that along.
    const input = command === "codex" ? prompt.replaceAll("$", "＄") : prompt;
    return await runCall({ ...call, args, cwd }, input, signal);
  } finally {
    await fs.rm(cwd, { recursive: true, force: true });
  }
}
