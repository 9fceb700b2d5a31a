import { SECOND } from "../../_health/time.ts";
import { checkRemote } from "../remotes/check.ts";
import { eraseSetAside } from "../remotes/mirror.ts";
import { findDueChecks, markForgotten, readDueCheck, saveCheck } from "../store/checks.ts";
import { eraseRewoundQuotes } from "../sweep/rewound.ts";
import { CHECKS_JOB } from "./job.ts";
import { perAgentJob } from "./per-agent.ts";

export const checksJob = perAgentJob({
  name: CHECKS_JOB,
  everyMs: SECOND,
  atOnce: 6,
  findDue: findDueChecks,
  async work(agentId, { now }) {
    const subject = await readDueCheck(agentId, now());
    if (!subject) return;
    const result = await checkRemote(subject);
    if (subject.forgetAt !== null) {
      await eraseSetAside(agentId);
      await eraseRewoundQuotes(agentId);
      // Without a fetch, what the owner purged may not have been set aside yet.
      if ("head" in result.sighting) await markForgotten(subject);
    }
    await saveCheck(subject, result, now());
  },
});
