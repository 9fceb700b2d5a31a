import { SECOND } from "../../_health/time.ts";
import { runDrill } from "../remotes/drill.ts";
import { findDueDrills, readDueDrill, saveDrill } from "../store/checks.ts";
import { perAgentJob } from "./per-agent.ts";

export const drillsJob = perAgentJob({
  name: "drills",
  everyMs: 2 * SECOND,
  atOnce: 1,
  findDue: findDueDrills,
  async work(agentId, { now }) {
    const subject = await readDueDrill(agentId, now());
    if (subject) await saveDrill(subject, await runDrill(subject), now());
  },
});
