/** Runs a reviewer's program, and ends it with all that it started. */
import { spawn } from "node:child_process";
import { errnoOf } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { redact } from "../protocol/redact.ts";
import { truncate } from "../protocol/text.ts";
import { NoAnswer } from "./failure.ts";

export interface Call {
  /** What a message calls it. */
  name: string;
  program: string;
  args: string[];
  env?: Record<string, string>;
  cwd?: string;
}

const KEPT_COMPLAINT = 4000;

/** Leaves out memkeep's own variables, which hold the dashboard's password and tokens. */
function environmentWith(more: Call["env"]): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^MEMKEEP_(?!REVIEW_)/.test(name));
  return { ...Object.fromEntries(kept), ...more } as NodeJS.ProcessEnv;
}

/** The last line of its output, without credentials. That is where tools say that they are not signed in. */
function complaintIn(output: string, env: NodeJS.ProcessEnv): string {
  let line = output.trim().split("\n").at(-1) ?? "";
  for (const [name, value = ""] of Object.entries(env)) {
    if (/KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.length >= 8)
      line = line.replaceAll(value, "[redacted]");
  }
  return line && `: ${truncate(redact(line), 200)}`;
}

/** Resolves with its standard output. */
export function runCall(
  { name, program, args, cwd, ...call }: Call,
  input: string,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const env = environmentWith(call.env);
  const child = spawn(program, args, { cwd, env, detached: true });
  const end = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  };
  process.once("exit", end);
  const finished = new AbortController();
  return new Promise<string>((resolve, reject) => {
    const fail = (how: string, mayBePrompt = false) =>
      reject(new NoAnswer(`${name} ${how}`, { mayBePrompt, isUnsent: child.pid === undefined }));
    let [output, complaint] = ["", ""];
    signal.addEventListener("abort", () => fail("was stopped"), { signal: finished.signal });
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if ((output += text).length > LIMITS.reviewAnswerBytes)
        fail("printed far more than an answer");
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaint = (complaint + text).slice(-KEPT_COMPLAINT);
    });
    child.on("error", (error) =>
      fail(errnoOf(error) === "ENOENT" ? "is not on the PATH" : "could not be started"),
    );
    child.on("close", (status, killedBy) => {
      if (status === 0) resolve(output);
      else
        fail(`failed (${status ?? killedBy})${complaintIn(complaint.trim() || output, env)}`, true);
    });
    child.stdin.on("error", () => undefined).end(input);
  }).finally(() => {
    end();
    finished.abort();
    process.off("exit", end);
    child.stdout.destroy();
    child.stderr.destroy();
  });
}
