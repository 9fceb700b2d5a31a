/** Each agent's runs, a line of JSON each. */
import fs from "node:fs";
import path from "node:path";
import { makePrivateDir, readIfPresent } from "../machine/files.ts";
import { agentStateDir, runLogPath, type Home } from "../machine/home.ts";
import { fitToReport } from "../protocol/fit-report.ts";
import { withGone } from "../protocol/gone.ts";
import { runSchema, type Run } from "../protocol/report.ts";
import { parseJson } from "../protocol/text.ts";

/** At this size the log becomes the older log, which it replaces. */
const ROTATE_BYTES = 1024 * 1024;

function logPaths(home: Home, agent: string) {
  const older = path.join(agentStateDir(home, agent), "runs.older.jsonl");
  return { current: runLogPath(home, agent), older };
}

export function logRun(home: Home, run: Run): void {
  const { current, older } = logPaths(home, run.agent);
  makePrivateDir(path.dirname(current));
  if ((fs.statSync(current, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES)
    fs.renameSync(current, older);
  // The line break comes first, to end a line that a crash left unfinished.
  fs.appendFileSync(current, `\n${JSON.stringify(fitToReport(run))}`, { mode: 0o600 });
}

/** Newest first. */
export function readRuns(home: Home, agent: string, limit: number): Run[] {
  const { current, older } = logPaths(home, agent);
  const runs: Run[] = [];
  for (const file of [current, older]) {
    for (const line of (readIfPresent(file)?.toString("utf8") ?? "").split("\n").reverse()) {
      const run = runSchema.safeParse(parseJson(line)).data;
      if (run && runs.push(withGone(run)) >= limit) return runs;
    }
  }
  return runs;
}
