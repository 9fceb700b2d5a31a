import { execFile, execFileSync } from "node:child_process";
import { promisify } from "node:util";
import { scratchDir } from "../../test/support/scratch.ts";

const NOBODY = 65534;

/** Whom programs are run as: this user, unless that is root. */
export const UID = process.getuid?.() === 0 ? NOBODY : undefined;

export function handOver(dir: string): string {
  if (UID) execFileSync("chown", ["-R", `${UID}:${UID}`, dir]);
  return dir;
}

/** A user who is not root, with a scratch HOME and no environment but `env`. */
export class ScratchUser {
  readonly home = handOver(scratchDir());
  readonly env: Record<string, string | undefined> = { HOME: this.home, PATH: process.env.PATH };

  get spawnOptions() {
    return { cwd: this.home, env: this.env as NodeJS.ProcessEnv, uid: UID, gid: UID };
  }

  /** Resolves with standard output, and rejects unless the program exits with 0. */
  async run(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, this.spawnOptions)).stdout.trim();
  }
}
