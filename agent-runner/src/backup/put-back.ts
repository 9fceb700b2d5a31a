/** Pushes snapshots that the remote has lost back into it, below the backups that were made since. */
import fs from "node:fs";
import { intendSameFiles } from "../core/send.ts";
import type { Tree } from "../git/tree.ts";
import { keyringOf } from "../hosts/transport.ts";
import { agentIdOf } from "../machine/identity.ts";
import { Failure, messageOf } from "../protocol/failure.ts";
import { takeInBundle } from "../repository/bundle.ts";
import { openParts, readOuter } from "../repository/encrypted/open.ts";
import { innerTipOf } from "../repository/encrypted/record.ts";
import { chooseKeys } from "../repository/encrypted/transfer.ts";
import { readCommitTime } from "../repository/history.ts";
import { countLost, findUnseen, rejoin } from "../repository/rejoin.ts";
import type { Repository } from "../repository/repository.ts";
import { fillGaps } from "../repository/rewrite.ts";
import { listSetAside, openCache, originalTipOf } from "./cache.ts";
import { ledgerOf } from "./ledger.ts";
import { purgeLike } from "./meet-purge.ts";
import { authorshipOf, commitTree } from "./own-push.ts";
import { pushCommit } from "./remote.ts";
import type { LocalAgent, RunRequest } from "./request.ts";
import { requireSeen } from "./state.ts";

export interface SetAsideHistory {
  bundle: string;
  commit: string;
  /** Of its newest snapshot. */
  at: number;
  /** How many of them the remote lacks. */
  snapshots: number;
  /** How many versions of files it has only stand-ins for. */
  gaps: number;
}

/** The inner commit of an encrypted one, and any other as it is. Null where no key at hand opens it. */
export async function openCommit({ home, config }: LocalAgent, repo: Repository, commit: string) {
  const outer = await readOuter(repo, commit);
  if (!outer) return commit;
  const openers = await chooseKeys(repo, outer, keyringOf(home, config.name, true));
  return openers.length > 0 ? innerTipOf({ parts: await openParts(repo, outer, openers) }) : null;
}

/** Its gaps are looked at anew, because the remote may have some of those versions again. */
async function refill(repo: Repository, bundle: string, taken: string) {
  const original = originalTipOf(bundle);
  const hasGaps = original !== taken && (await repo.has(original));
  return hasGaps ? fillGaps(repo, original) : { commit: taken, gaps: 0 };
}

async function takeInHistory(request: RunRequest, repo: Repository, bundle: string) {
  const taken = await takeInBundle(repo, bundle).catch((cause: unknown) => {
    const message = `${bundle} is damaged: ${messageOf(cause)}`;
    throw new Failure("restore-not-found", { message, remedy: "Get another copy of it.", cause });
  });
  // The dashboard's copy of a backup that it may not read is still encrypted.
  const commit = await openCommit(request, repo, taken);
  if (!commit) {
    throw new Failure("key-wrong", {
      message: `${bundle} is encrypted, and no key at hand opens it.`,
      remedy: "Add --identity FILE, with a recovery key of that time.",
    });
  }
  // What is set aside here has the marks of each purge already, and a download may not.
  if (listSetAside(request.home, request.config.name).includes(bundle))
    return refill(repo, bundle, commit);
  return { commit: await purgeLike(request, repo, requireSeen(request).commit, commit), gaps: 0 };
}

async function openBundle(agent: RunRequest, repo: Repository, bundle: string) {
  const { config, machine } = agent;
  const history = await takeInHistory(agent, repo, bundle);
  const owner = (await repo.readManifest(history.commit))?.agent;
  if (!owner || owner.id === agentIdOf(config, machine)) return history;
  throw new Failure("restore-refused", {
    message: `${bundle} is the history of another agent, "${owner.name}". Nothing was put back.`,
    remedy: "Name the bundle from this agent's page.",
  });
}

/** What these bundles have and the remote lacked at the last run, the newest first. */
export async function findSetAsideHistory(agent: RunRequest, bundles: string[]) {
  const { repo } = await openCache(agent.home, agent.config.name);
  const found: SetAsideHistory[] = [];
  for (const bundle of bundles) {
    const { commit, gaps } = await openBundle(agent, repo, bundle);
    const snapshots = await countLost(repo, commit, requireSeen(agent).commit);
    found.push({ bundle, commit, snapshots, gaps, at: await readCommitTime(repo, commit) });
  }
  return found.filter(({ snapshots }) => snapshots > 0).sort((a, b) => b.at - a.at);
}

/**
 * The caller holds the agent's lock, and backs up afterwards, which proves and reports the new tip. A download
 * may have notes that this machine never had, as after a take-over of a rewound repo. Those go on top, where they
 * wait for `pull`, and the ones that have changed here too are returned.
 */
export async function putBack(request: RunRequest, histories: SetAsideHistory[]) {
  const { repo } = await openCache(request.home, request.config.name);
  const [tip, own] = [requireSeen(request), listSetAside(request.home, request.config.name)];
  const contested: { commit: string; paths: string[] }[] = [];
  const waiting: Tree = new Map();
  let commit = tip.commit;
  for (const { bundle } of histories) {
    // A run since they were listed may have packed the cache, which drops what no ref names.
    const { commit: lost } = await takeInHistory(request, repo, bundle);
    if (await repo.descendsFrom(commit, lost)) continue;
    if (!own.includes(bundle)) {
      const unseen = await findUnseen(repo, lost, commit);
      for (const [path, entry] of unseen.untouched) waiting.set(path, entry);
      if (unseen.contested.length > 0) contested.push({ commit: lost, paths: unseen.contested });
    }
    commit = await rejoin(repo, { ...authorshipOf(request), lost, tip: commit });
  }
  intendSameFiles(ledgerOf(request), commit, request.now().getTime());
  if (waiting.size > 0) {
    const tree = new Map([...(await repo.readTree(commit)), ...waiting]);
    commit = await commitTree(request, repo, { parent: commit, tree });
  }
  if ((await pushCommit(request, repo, commit, tip)).head.commit !== commit) {
    throw new Failure("remote-busy", {
      message: "The remote does not show the history, and what was set aside is kept.",
      remedy: "Run this again.",
    });
  }
  return contested;
}

/** Deletes the bundles whose history is on the remote again. The caller holds the agent's lock. */
export async function dropReturned(agent: LocalAgent): Promise<void> {
  const { home, config } = agent;
  const { repo } = await openCache(home, config.name);
  for (const bundle of listSetAside(home, config.name)) {
    const taken = await takeInBundle(repo, bundle).catch(() => null);
    const commit = taken && (await refill(repo, bundle, taken)).commit;
    if (commit && (await repo.descendsFrom(requireSeen(agent).commit, commit))) fs.rmSync(bundle);
  }
}
