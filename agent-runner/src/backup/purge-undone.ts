/**
 * Purged text can return to the remote: the host may go back to its own backup, or a machine that never
 * learnt the text may push it. So a machine that knows the text looks for it in each snapshot once.
 */
import { toTextPath } from "../git/repo-path.ts";
import { MODE } from "../git/tree.ts";
import { readTraces } from "../machine/purged.ts";
import { Failure } from "../protocol/failure.ts";
import type { Notice } from "../protocol/report.ts";
import { shellCommand, shortCommit } from "../protocol/text.ts";
import { DAY } from "../protocol/time.ts";
import { CHANGES, listLog, rangeOf } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { holdForPurged } from "../sources/snapshot.ts";
import { openCache, setAside } from "./cache.ts";
import { notice } from "./notices.ts";
import type { LocalAgent, RunRequest } from "./request.ts";
import { loadState, updateState } from "./state.ts";

/** For a week, because nobody reads most runs, and the owner may no longer have the text to end it with. */
export function describeUnknownPurge(request: RunRequest): Notice[] {
  const { unknownPurgeAtMs = -Infinity } = loadState(request);
  if (request.now().getTime() - unknownPurgeAtMs > 7 * DAY) return [];
  const message =
    "A text was purged on another machine, and this one cannot work out which. If a note here gets that text, it is pushed again.";
  return [notice("purge-unknown", message)];
}

export async function findUndonePurge(
  agent: LocalAgent,
  repo: Repository,
  tip: string,
): Promise<Notice[]> {
  const traces = readTraces(agent.home, agent.config);
  if (traces.length === 0) return [];
  // An agent that only shares a purged one's repo starts at its tip, since `purge` has searched its history.
  const { cleanUpTo = tip } = loadState(agent);
  const since = cleanUpTo && (cleanUpTo === tip || (await repo.has(cleanUpTo))) ? cleanUpTo : null;
  const flags = ["--reverse", "--topo-order", "--raw", ...CHANGES];
  const log = since === tip ? [] : await listLog(repo, rangeOf({ tip, since }), flags);
  const versions = log.flatMap(({ commit, parent, changes }) =>
    changes.flatMap(({ path, after }) =>
      after && after.mode !== MODE.submodule ? { commit, parent, path, id: after.id } : [],
    ),
  );
  for await (const [{ commit, parent, path }, content] of repo.readBlobs(versions)) {
    const found = await holdForPurged(path, content, traces);
    if (!found) continue;
    updateState(agent, { cleanUpTo: parent });
    const message = `Text that was purged is on the remote again, in ${toTextPath(found.path)} of snapshot ${shortCommit(commit)}.`;
    return [notice("purge-undone", message)];
  }
  updateState(agent, { cleanUpTo: tip });
  return [];
}

/**
 * A history with purged text must not reach a new repo. Where the old repo is gone, no purge can run
 * before the move. The history is then set aside, for `purge` to mark and `put-back` to return.
 */
export async function mayCarry(agent: LocalAgent, history: { commit: string; tip: string | null }) {
  const { name } = agent.config;
  const { repo } = await openCache(agent.home, name);
  const [undone] = await findUndonePurge(agent, repo, history.commit);
  if (!undone) return true;
  if (history.tip !== null) {
    throw new Failure("purge-refused", {
      message: `${undone.message} The history would take it along, so the agent was not moved.`,
      remedy: `Purge it first. Run: ${shellCommand("memkeep", "purge", name)}`,
    });
  }
  await setAside(agent.home, name, repo, history.commit);
  return false;
}
