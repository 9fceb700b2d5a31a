import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { DISK_FULL, errnoOf, Failure } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import { truncate } from "../protocol/text.ts";
import { gitEnvironment, type GitSettings } from "./environment.ts";

const KEPT_STDERR_CHARS = 16_384;
/** A child that git leaves behind, such as an SSH control master, can hold its pipes open. */
const PIPE_GRACE_MS = 500;
const PROGRESS_LINE =
  /^(remote: )?(\w+ (objects|deltas|connectivity)|Checking [\w ]+:|Delta compression|Total \d|From |To |hint:|@+$|Cloning into)/;

/** On a Mac, /usr/bin/git only hands over to the developer tools. Git itself says "fatal", also of a remote Mac. */
function findStubFailure(stderr: string): Failure | null {
  if (/^fatal:/m.test(stderr)) return null;
  const message = /^(xcode-select: (note|error)|xcrun: error):/m.test(stderr)
    ? "git is only Apple's stub, because the Command Line Tools are missing. To get them, run: xcode-select --install"
    : /agreed to the Xcode.* license/.test(stderr) &&
      "git does not start until Xcode's licence is accepted. To read it, run: sudo xcodebuild -license";
  return message ? new Failure("git-missing", { message }) : null;
}

export interface GitOptions extends GitSettings {
  /** Ends git and its children after this long without output. */
  idleTimeoutMs?: number;
  /** How many times as long to wait, going by the end of what git has said so far. */
  patience?: (stderr: string) => number;
  onProgress?: (line: string) => void;
}

export interface GitExit {
  /** Null when a signal ended it. */
  status: number | null;
  stderr: string;
  timedOut: boolean;
}

export interface GitResult extends GitExit {
  stdout: Buffer;
}

export class GitError extends Error {
  constructor(command: string, exit: GitExit) {
    const ending = exit.status === null ? "it was killed" : `it exited with ${exit.status}`;
    super(`git ${command} failed: ${whatGitSaid(exit.stderr) || ending}`);
    this.name = "GitError";
  }
}

/** Whether git failed over what it read. A full disk is this machine's trouble instead. */
export const isAboutContent = (error: unknown): error is GitError =>
  error instanceof GitError && !DISK_FULL.test(error.message);

/** Git's own words on one line, without progress or credentials. */
export function whatGitSaid(stderr: string): string {
  const lines = stderr
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && line !== "remote:" && !PROGRESS_LINE.test(line));
  return truncate(redact(lines.join(" ")), 600);
}

const runningGroups = new Set<number>();

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

process.on("exit", () => runningGroups.forEach(killGroup));

export interface GitProcess {
  stdin: Writable;
  stdout: Readable;
  exit: Promise<GitExit>;
  kill(): void;
}

/** Set by the command line: what shows the progress of a git whose caller does not. */
export const onlooker: { start?: () => { show: (line: string) => void; clear(): void } } = {};

/** The one place that starts git. */
export function startGit(args: string[], options: GitOptions = {}): GitProcess {
  // A session of its own has no terminal for ssh to prompt on, and can be ended as a whole.
  const child = spawn("git", args, { env: gitEnvironment(options), cwd: "/", detached: true });
  const { pid } = child;
  if (pid !== undefined) runningGroups.add(pid);
  const kill = () => {
    if (pid !== undefined && runningGroups.has(pid)) killGroup(pid);
  };

  const progress = options.onProgress ? undefined : onlooker.start?.();
  let stderr = "";
  let timedOut = false;
  const giveUp = () => {
    timedOut = true;
    kill();
  };
  let idleTimer: NodeJS.Timeout | undefined;
  const awaitOutput = () => {
    const { idleTimeoutMs, patience } = options;
    clearTimeout(idleTimer);
    if (idleTimeoutMs && pid !== undefined && runningGroups.has(pid))
      idleTimer = setTimeout(giveUp, idleTimeoutMs * (patience?.(stderr) ?? 1));
  };
  awaitOutput();

  // When git ends early its exit status says why, which a broken pipe does not.
  child.stdin.on("error", () => undefined);
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = (stderr + chunk).slice(-KEPT_STDERR_CHARS);
    awaitOutput();
    const latest = chunk.split(/[\r\n]+/).findLast((line) => /\d% \(/.test(line));
    if (latest) (options.onProgress ?? progress?.show)?.(latest.trim());
  });

  const exit = new Promise<GitExit>((resolve, reject) => {
    child.on("error", (cause) => {
      clearTimeout(idleTimer);
      const isMissing = errnoOf(cause) === "ENOENT";
      reject(isMissing ? new Failure("git-missing", { message: "git is not on PATH." }) : cause);
    });
    child.on("exit", () => {
      clearTimeout(idleTimer);
      if (pid !== undefined) runningGroups.delete(pid);
      setTimeout(() => child.stderr.destroy(), PIPE_GRACE_MS).unref();
    });
    child.on("close", (status) => {
      progress?.clear();
      const failure = status !== 0 && findStubFailure(stderr);
      if (failure) reject(failure);
      else resolve({ status, stderr, timedOut });
    });
  });
  // The caller may be busy with the streams, and await this only afterwards.
  exit.catch(() => undefined);
  return { stdin: child.stdin, stdout: child.stdout, exit, kill };
}

/** Runs git to its end. A non-zero exit is a result, not an error. */
export async function runGit(
  args: string[],
  options: GitOptions & { input?: string | Uint8Array } = {},
): Promise<GitResult> {
  const git = startGit(args, options);
  const chunks: Buffer[] = [];
  git.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  git.stdin.end(options.input);
  return { ...(await git.exit), stdout: Buffer.concat(chunks) };
}
