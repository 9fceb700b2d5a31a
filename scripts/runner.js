// `npm run runner`: from a fresh clone to `memkeep init`, without the dashboard's packages.
// Arguments go to init, but for `--install-only`.
import { spawnSync } from "node:child_process";
import { ensureRunnerInstalled } from "./build/ensure.js";
import { inRoot, runNode } from "./build/run.js";

/** @param {string[]} args */
function memkeep(...args) {
  const bundle = inRoot("agent-runner/dist/memkeep.cjs");
  const { status } = spawnSync(process.execPath, [bundle, ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

ensureRunnerInstalled();
console.error("Building the runner...");
runNode("agent-runner/build.js");
memkeep("install", "--refresh");
if (!process.argv.includes("--install-only")) memkeep("init", ...process.argv.slice(2));
