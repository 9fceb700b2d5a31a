import { setImmediate as nextTurn } from "node:timers/promises";
import { HOUR } from "../../_health/time.ts";
import { deleteExpired, foldSomeRuns } from "../store/history.ts";
import type { Job } from "./job.ts";

export const foldingJob: Job = {
  name: "folding",
  everyMs: HOUR,
  async run({ now, signal }) {
    // SQLite's driver never lets go of the event loop by itself.
    while (!signal.aborted && (await foldSomeRuns(now()))) await nextTurn();
    await deleteExpired(now());
  },
};
