import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { RUNNER_BUNDLE, type RunOptions, type TestMachine } from "./machine.ts";

const NOBODY = 65534;

/** Permissions do not bind root. So under root, hands the machine and these folders to nobody. */
export function withoutRoot(machine: TestMachine, ...folders: string[]): RunOptions {
  if (process.getuid?.() !== 0) return {};
  const bundle = machine.path("memkeep.cjs");
  fs.copyFileSync(RUNNER_BUNDLE, bundle);
  execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, machine.home, ...folders]);
  return { uid: NOBODY, bundle };
}
