/** Starts the system's other programs: systemctl, launchctl, ssh-keygen and their kin. */
import { execFile } from "node:child_process";
import { errnoOf } from "../protocol/failure.ts";
import { truncate } from "../protocol/text.ts";

const TIMEOUT_MS = 60_000;

export interface ProgramResult {
  ok: boolean;
  stdout: string;
  /** Why it failed, on one line. */
  complaint: string;
}

/** Never throws: a program that is missing, hangs or fails gives a result that is not `ok`. */
export function runProgram(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv = process.env,
): Promise<ProgramResult> {
  return new Promise((resolve) => {
    const options = { env, cwd: "/", timeout: TIMEOUT_MS, killSignal: "SIGKILL" as const };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const said = truncate(stderr.trim().replace(/\s+/g, " "), 400);
      const ending = errnoOf(error) === "ENOENT" ? "is not installed" : "failed";
      resolve({ ok: error === null, stdout, complaint: said || `${program} ${ending}` });
    });
    child.stdin?.end();
  });
}
