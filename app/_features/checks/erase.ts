/** The one way to erase what the dashboard has of an agent's notes. */
import { whenFree } from "../../_server/database/locks.ts";
import { SEARCH_JOB, SWEEP_JOB, TRACKERS_JOB } from "../../_server/jobs.ts";
import { eraseRows, readSweptCommits } from "./erase.store.ts";
import { deleteMirror, eraseSetAside, isInHistory } from "./mirror.ts";

export interface Erasure {
  /** The history that may still be shown. What features quote from any other is erased. */
  head: string | null;
  /**
   * When the owner or their machine asked to forget. Only then does what cannot be fetched again go
   * too: history that is set aside, and the paths in reports up to that time.
   */
  askedAt: number | null;
  /** The whole mirror goes. */
  isTotal?: boolean;
}

/** These jobs store text from the backup, so an erasure waits for them and holds their locks. */
const QUOTING_JOBS = [SEARCH_JOB, SWEEP_JOB, TRACKERS_JOB];

/**
 * `record` stores the new head. It comes last, so that an erasure which was cut short is done again.
 * The caller holds the check's lock.
 */
export function erase(agentId: string, erasure: Erasure, record: () => Promise<void>) {
  const { head, askedAt, isTotal = false } = erasure;
  async function work(): Promise<void> {
    if (isTotal) await deleteMirror(agentId);
    else if (askedAt !== null) await eraseSetAside(agentId);
    const goneCommits = [];
    for (const commit of await readSweptCommits(agentId))
      if (!(await isInHistory(agentId, head, commit))) goneCommits.push(commit);
    await eraseRows({ agentId, goneCommits, askedAt, isTotal });
    await record();
  }
  return QUOTING_JOBS.reduce((inner, job) => () => whenFree(`${job}:${agentId}`, inner), work)();
}
