import type { Check } from "../machine/check.ts";
import { readIfPresent, writeAtomically } from "../machine/files.ts";
import { runProgram } from "../machine/program.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand } from "../protocol/text.ts";
import type { Timer } from "./timer.ts";

/** systemd or launchd. `dir` is the folder of its files. */
export interface Scheduler {
  /** That folder, or why this scheduler cannot be used here. */
  find(userDir: string): Promise<{ dir: string } | { absence: string }>;
  /** Each file of a timer, by its name. */
  render(timer: Timer): Record<string, string>;
  /** Harmless when repeated. Returns what the owner still has to see to. */
  start(timer: Timer, dir: string, hasChanged: boolean): Promise<Check[]>;
  /** Lets a run that is under way finish, since this may be that run. */
  stop(timers: Timer[], deleteFiles: () => void): Promise<void>;
  inspect(timer: Timer): Promise<Check[]>;
}

/** Runs a scheduler's own command, which must work. */
export async function insist(program: string, args: string[]): Promise<void> {
  const { ok, complaint } = await runProgram(program, args);
  if (ok) return;
  throw new Failure("schedule-failed", {
    message: `\`${shellCommand(program, ...args)}\` failed: ${complaint}`,
    remedy: "Put that right, then run: memkeep install",
  });
}

export const holds = (file: string, content: string | Buffer) =>
  readIfPresent(file)?.equals(Buffer.from(content)) ?? false;

/** Returns whether it changed the file. */
export function writeIfDifferent(file: string, content: string | Buffer, mode: number): boolean {
  if (holds(file, content)) return false;
  writeAtomically(file, content, { mode, durable: true });
  return true;
}
