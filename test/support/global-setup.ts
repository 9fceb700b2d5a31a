import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Bundles the runner, so that no test runs an old one, and gives the run a temp folder of its own. */
export default function setup() {
  execFileSync(process.execPath, [path.join(import.meta.dirname, "../../agent-runner/build.js")]);
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), "mk-"));
  fs.chmodSync(temp, 0o1777);
  process.env.TMPDIR = temp;
  // Not rmSync: it would block for so long that Vitest takes its last worker for hung.
  return () => fs.promises.rm(temp, { recursive: true, force: true, maxRetries: 3 });
}
