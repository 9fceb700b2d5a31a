import { SECOND } from "memkeep/protocol/time";
import { CHECKS_JOB, perAgentJob, SEARCH_JOB, wake } from "../../_server/jobs.ts";
import {
  findDueChecks,
  findDueDrills,
  markForgotten,
  readDueCheck,
  readDueDrill,
  saveCheck,
  saveDrill,
  type Subject,
} from "../fleet/checks.store.ts";
import { readableHead } from "../fleet/sighting.rules.ts";
import { checkRemote } from "./check.ts";
import { runDrill } from "./drill.ts";
import { erase } from "./erase.ts";
import { eraseOthersHistory, hasMirror, isInHistory } from "./mirror.ts";
import { noteSetAside } from "./second-copy.ts";

/** The caller holds the check's lock. */
export async function checkAgent(subject: Subject, now: () => number): Promise<void> {
  const { id, kind, run, check, mirrorHead: former, forgetAt: askedAt } = subject;
  const result = await checkRemote(subject);
  const seen = "head" in result.sighting ? result.sighting.head : undefined;
  const readable = readableHead(subject, seen);
  const head = readable !== undefined ? readable : hasMirror(id) ? former : null;
  const isNewRemote = !!seen && !check?.checkedAt;
  const hasLeftOthers = seen && check?.isReplaced && seen.head !== check.head;
  if ((isNewRemote || hasLeftOthers) && kind === "runner") await eraseOthersHistory(id);

  async function record(): Promise<void> {
    // The request to forget stays open until a fetch shows the purge or the new keys, since only then is the old history set aside.
    const isBorneOut = seen && !(run?.encryption === "unreadable" && seen.inner);
    if (askedAt !== null && isBorneOut) await markForgotten(subject);
    await noteSetAside(subject, result, now());
    await saveCheck(subject, result, now());
  }
  const isContinued = former === null || former === head || (await isInHistory(id, head, former));
  await (isContinued && askedAt === null ? record() : erase(id, { head, askedAt }, record));
  if (head !== former) wake(SEARCH_JOB);
}

export const checksJob = perAgentJob({
  name: CHECKS_JOB,
  everyMs: SECOND,
  atOnce: 6,
  findDue: findDueChecks,
  async work(agentId, { now }) {
    const subject = await readDueCheck(agentId, now());
    if (subject) await checkAgent(subject, now);
  },
});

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
