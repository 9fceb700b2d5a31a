/** History that the mirror has set aside, as evidence. The caller holds the check's lock. */
import { isCarriedAgain } from "memkeep/repository/message";
import {
  listSetAside,
  readMirrorHead,
  releaseSetAside,
  settleSetAside,
} from "memkeep/repository/mirror";
import { countLost } from "memkeep/repository/rejoin";
import type { Repository } from "memkeep/repository/repository";
import {
  type CheckResult,
  markUnmirrored,
  saveSetAside,
  type Subject,
} from "../fleet/checks.store.ts";
import { findMirrorRepo, hasMirror } from "./mirror.ts";

/**
 * What the remote's head says of a lost history: that a purge replaced it, or that it is back, encrypted
 * anew. Anyone who can push can say either, so the copy stays.
 */
export async function findFate(repo: Repository, commit: string) {
  const head = await readMirrorHead(repo);
  if (!head) return null;
  // The manifest of a locked backup cannot be read.
  const read = (tip: string) => repo.readManifest(tip).catch(() => null);
  const [after, before] = [await read(head), await read(commit)];
  // Another agent's backup in this one's place counts that agent's purges.
  if (before && after && after.agent.id !== before.agent.id) return null;
  if ((after?.purges ?? 0) > (before?.purges ?? 0)) return "purged";
  return (await isCarriedAgain(repo, head, commit)) ? "returned" : null;
}

/** Stores how much waits for the owner, after settling each history that has a fate, or whose tip `settles`. */
export async function reviewSetAside(
  agentId: string,
  now: number,
  settles: (commit: string) => boolean = () => false,
): Promise<void> {
  const repo = findMirrorRepo(agentId);
  let waiting = 0;
  if (repo) {
    for (const { commit, snapshots, isSettled } of await listSetAside(repo)) {
      if (snapshots === 0) await releaseSetAside(repo, commit);
      else if (isSettled) continue;
      else if (settles(commit) || (await findFate(repo, commit)))
        await settleSetAside(repo, commit);
      else waiting += snapshots;
    }
  }
  await saveSetAside(agentId, waiting, now);
}

/** Plain files in an encrypted backup's place are not fetched, so nothing is set aside until the agent has moved. */
async function countAllAsLost(agentId: string, now: number): Promise<void> {
  const repo = findMirrorRepo(agentId);
  const head = repo && (await readMirrorHead(repo));
  if (repo && head) await saveSetAside(agentId, await countLost(repo, head, null), now);
}

/** Before a check is saved, so that an agent is never verified over history that has gone. */
export async function noteSetAside(subject: Subject, { sighting }: CheckResult, now: number) {
  const { id, check, mirrorHead, setAside, forgetAt, damaged } = subject;
  if (mirrorHead !== null && !hasMirror(id)) return markUnmirrored(id);
  if (forgetAt !== null || damaged.length > 0) return reviewSetAside(id, now);
  if (!("head" in sighting)) return sighting.isReplaced ? countAllAsLost(id, now) : undefined;
  // An owner who gives an agent another repo knows that its history starts anew. A locked mirror
  // has no head on record, but if nothing was waiting before, what waits now is the old repo's.
  if (!check?.checkedAt)
    return reviewSetAside(id, now, (commit) => setAside === null || commit === mirrorHead);
  if (setAside !== null || sighting.head.head !== check.head) return reviewSetAside(id, now);
}
