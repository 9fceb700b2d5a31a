/** The mirror as a second copy: what it keeps that the remote has lost, and the owner's choices about that. */
import { hasOpenLoss } from "memkeep/protocol/gone";
import { streamBundle } from "memkeep/repository/bundle";
import { isCarriedAgain } from "memkeep/repository/message";
import {
  listSetAside,
  readMirrorHead,
  releaseSetAside,
  type SetAside,
  settleSetAside,
} from "memkeep/repository/mirror";
import { countLost } from "memkeep/repository/rejoin";
import type { Repository } from "memkeep/repository/repository";
import { whenFree } from "../../_server/database/locks.ts";
import { CHECKS_JOB } from "../../_server/jobs.ts";
import { Refusal } from "../../_server/refusal.ts";
import {
  type CheckResult,
  markUnmirrored,
  readSubject,
  saveSetAside,
  type Subject,
} from "../fleet/checks.store.ts";
import { type FleetAgent, readLastReports } from "../fleet/store.ts";
import { isRemoteGone } from "../fleet/unread.rules.ts";
import { erase } from "./erase.ts";
import { findMirrorRepo, hasMirror } from "./mirror.ts";

/**
 * What the remote's head says of a lost history: that a purge replaced it, or that it is back, encrypted
 * anew. Anyone who can push can say either, so the copy stays.
 */
async function findFate(repo: Repository, commit: string) {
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

/**
 * Stores how much waits for the owner, after settling each history that has a fate, or whose tip `settles`.
 * The caller holds the check's lock.
 */
async function reviewSetAside(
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

export type SetAsideHistory = SetAside & { fate: "purged" | "returned" | null };

/** Only the holder of this lock writes to the mirror. */
const betweenChecks = (agentId: string, work: () => Promise<void>) =>
  whenFree(`${CHECKS_JOB}:${agentId}`, work);

/** Those that wait for the owner first, and then the newest. */
export async function listSetAsideHistory(agentId: string): Promise<SetAsideHistory[]> {
  const repo = findMirrorRepo(agentId);
  if (!repo) return [];
  const all = (await listSetAside(repo)).filter(({ snapshots }) => snapshots > 0);
  all.sort((a, b) => Number(a.isSettled) - Number(b.isSettled));
  return Promise.all(all.map(async (one) => ({ ...one, fate: await findFate(repo, one.commit) })));
}

export async function hasCopy(agentId: string): Promise<boolean> {
  const repo = findMirrorRepo(agentId);
  return repo !== null && (await readMirrorHead(repo)) !== null;
}

/**
 * A git bundle for the owner: of the remote as it was last fetched, or of the history that was set aside
 * at `commit`. A backup that it cannot open stays encrypted.
 */
export async function openBundle(agentId: string, commit: string | null = null) {
  const repo = findMirrorRepo(agentId);
  if (!repo) return null;
  const tip = commit
    ? (await listSetAside(repo)).find((one) => one.commit === commit)?.commit
    : await readMirrorHead(repo);
  return tip ? streamBundle(repo, tip) : null;
}

async function refuseOpenLoss({ id, retiredAt }: FleetAgent): Promise<void> {
  if (retiredAt !== null || !(await readLastReports(id)).some(hasOpenLoss)) return;
  throw new Refusal(
    "Nothing was erased, because it may be the only copy of the lost text. Restore or accept the loss first, or retire the agent.",
  );
}

export async function forgetSetAside(agent: FleetAgent, now: number): Promise<void> {
  await refuseOpenLoss(agent);
  await betweenChecks(agent.id, async () => {
    const head = (await readSubject({ id: agent.id }))?.mirrorHead ?? null;
    await erase(agent.id, { head, askedAt: now }, () => reviewSetAside(agent.id, now));
  });
}

export async function forgetMirror(agent: FleetAgent, now: number): Promise<void> {
  if (!isRemoteGone(agent) && agent.retiredAt === null)
    throw new Refusal("Nothing was erased, because the remote can be read again.");
  await refuseOpenLoss(agent);
  const erasure = { head: null, askedAt: now, isTotal: true };
  await betweenChecks(agent.id, () => erase(agent.id, erasure, () => markUnmirrored(agent.id)));
}
