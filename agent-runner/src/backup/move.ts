/** Carries a backup's history to a new place: from plain to encrypted, out of a common repo, or to another repo. */
import * as z from "zod/mini";
import { newAgentConfig, type AgentConfig } from "../config/config.ts";
import type { Tree } from "../git/tree.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { remoteOf } from "../hosts/transport.ts";
import { ensureAgentKey } from "../machine/agent-key.ts";
import { agentIdOf } from "../machine/identity.ts";
import { membershipOf, selfIn } from "../machine/membership.ts";
import { readTraces } from "../machine/purged.ts";
import { agentRecord } from "../machine/records.ts";
import { asFailure, Failure, usage } from "../protocol/failure.ts";
import { refuseMoved } from "../protocol/manifest.ts";
import { branchOf, isSamePlace, isSameRepo, withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";
import { exposureOf } from "../reporting/outbox.ts";
import { withSmallRoot } from "../repository/encrypted/bundles.ts";
import { belowMark } from "../repository/encrypted/transfer.ts";
import type { Repository } from "../repository/repository.ts";
import type { BackupRemote } from "../repository/transfer.ts";
import { openCache } from "./cache.ts";
import { openFreshClone, withFreshClone } from "./fresh-clone.ts";
import { manifestOf, withOwnFiles } from "./manifest.ts";
import { viewFromOutside } from "./members.ts";
import { commitTree } from "./own-push.ts";
import { findRefusal, traceProvenance } from "./ownership.ts";
import { fetchTip, pushCommit } from "./remote.ts";
import { ordinaryRequest, type LocalAgent } from "./request.ts";
import { loadState, updateState } from "./state.ts";

export interface History {
  commit: string;
  /** The remote's own tip, which a mark may replace. Null where the history is only the cache's. */
  tip: string | null;
  /** It has changes that this machine has not pulled. */
  hasWaiting: boolean;
}

/** The repos that an agent has left on this machine, and that keep its history. */
export const formerReposOf = agentRecord(
  "formerRepos",
  z.array(z.object({ remote: z.string(), isPlain: z.boolean() })),
);

/** Brings the backup into the cache. Null if there is none, and the mark if it has moved already. The caller holds the agent's lock. */
export async function fetchHistory(
  agent: LocalAgent,
  isEncrypting: boolean,
): Promise<History | { movedTo: string } | null> {
  const { home, config, machine } = agent;
  const { repo } = await openCache(home, config.name);
  const { seen, base } = loadState(agent);
  const historyAt = async (commit: string, tip: string | null) => ({
    commit,
    tip,
    hasWaiting:
      !!base && (base.differs.length > 0 || !(await repo.descendsFrom(base.commit, commit))),
  });
  try {
    // A host that is gone for good is a reason to move, so the move does not wait for it.
    const request = { ...ordinaryRequest(agent), isInHaste: !isEncrypting };
    const { commit, outer } = await fetchTip(request, repo, seen?.branch);
    if (commit === null) return null;
    const lineage = { seen: seen?.commit ?? null, adopt: config.adopt };
    const provenance = await traceProvenance(repo, commit, lineage);
    if (provenance.isStarter) return null;
    const membership = membershipOf(agent);
    const standing = membership && selfIn(membership)?.role === "member" ? "member" : null;
    const refusal = findRefusal(provenance, config, machine, standing);
    if (refusal) throw refusal;
    await repo.leftOut?.fetchAll();
    return await historyAt(commit, outer ?? commit);
  } catch (error) {
    const { code, path: movedTo = "" } = asFailure(error);
    if (code === "agent-moved-out" && !isEncrypting) return { movedTo };
    // The owner may have deleted the old repo first, or an earlier attempt may have replaced its deploy key.
    const isShut = ["remote-not-found", "remote-auth"].includes(code);
    // A new repo is also the remedy for one that is damaged, or has become someone else's.
    if (!isShut && isEncrypting) throw error;
    // The cache stands in for the old repo. What an encrypted backup left for later is on this disk.
    await repo.leftOut?.fetchAll().catch(() => undefined);
    if (seen && !repo.isPartial && (await repo.has(seen.commit)))
      return historyAt(seen.commit, null);
    if (seen && isEncrypting) throw error;
    return null;
  }
}

/** A member follows the others' move. In a repo that lacks their backup, it would go on alone. */
export async function requireBackupAt(agent: LocalAgent, movedTo: string): Promise<void> {
  const { home, machine, config } = agent;
  if (isSamePlace(resolveRemote(config.remote), movedTo)) return;
  const { repo } = await openCache(home, config.name);
  const { commit } = await fetchTip(ordinaryRequest(agent), repo);
  if (commit && (await repo.readManifest(commit))?.agent.id === agentIdOf(config, machine)) return;
  throw usage(
    `The other machines of ${config.name} have moved to ${movedTo}, and ${withoutCredentials(config.remote)} lacks their backup.`,
    `Run: ${shellCommand("memkeep", "add", config.name, "--remote", movedTo)}`,
  );
}

/** That the old repo is public says nothing of the new one, and must still keep the mark out of it. */
async function pushToNew(old: LocalAgent, ...push: Parameters<typeof pushCommit>) {
  const exposure = exposureOf(old.home, old.config.name);
  const known = exposure.read();
  if (!isSameRepo(old.config.remote, push[0].config.remote)) exposure.write(null);
  return (await pushCommit(...push).finally(() => exposure.write(known))).head;
}

/** A purge gives every commit a new id, so the manifest and the list of members say whose a history is. */
async function requireOwnHistory(agent: LocalAgent, repo: Repository, tip: string | null) {
  const { config, machine } = agent;
  const [id, remote] = [agentIdOf(config, machine), withoutCredentials(config.remote)];
  if (tip === null || (await repo.readManifest(tip))?.agent.id !== id) {
    throw new Failure("remote-unrelated", {
      message: `${remote} holds another history than this agent's. The agent still backs up to its old repo.`,
      remedy: "Run this again with a new, empty repo.",
    });
  }
  if (await viewFromOutside(agent, repo, tip, id)) {
    throw new Failure("other-writer", {
      message: `${remote} is this agent's backup, but this machine is not one of its members there.`,
      remedy: `On a member, run: ${shellCommand("memkeep", "invite", config.name, "--name", machine.name)}. Then join here.`,
    });
  }
}

/** The new place's tip, if it can be reached and this machine may back up there. */
export async function findFreeHead(agent: LocalAgent) {
  const { repo } = await openCache(agent.home, agent.config.name);
  const head = await fetchTip({ ...ordinaryRequest(agent), isInHaste: true }, repo);
  if (head.commit === null) return head;
  const provenance = await traceProvenance(repo, head.commit, { seen: null, adopt: undefined });
  return findRefusal(provenance, agent.config, agent.machine) ? null : head;
}

/** Safe to repeat. The caller holds the agent's lock, saves `moved`, keeps the state, and then backs up. */
export async function carryHistory(agent: LocalAgent, moved: AgentConfig, tip: string) {
  const request = ordinaryRequest({ ...agent, config: moved });
  const { repo } = await openCache(agent.home, moved.name);
  const state = loadState(agent);
  if (moved.encryption) await ensureAgentKey(agent.home, moved.name);
  const commit = moved.encryption ? await withSmallRoot(repo, tip) : tip;
  const before = await fetchTip(request, repo);
  const isBehind =
    before.commit === null ||
    (before.commit !== commit && (await repo.descendsFrom(commit, before.commit)));
  const remote = withoutCredentials(moved.remote);
  const isAlike = !!agent.config.encryption === !!moved.encryption;
  const branch = branchOf(agent.config.remote);
  // A copy of the old repo looks like that repo under a new name. An empty commit tells them apart, since only a repo that lacks it gets the mark.
  const probe =
    !branch &&
    isAlike &&
    before.commit === commit &&
    (await commitTree(request, repo, { parent: commit, tree: await repo.readTree(commit) }));
  const head =
    isBehind || probe ? await pushToNew(agent, request, repo, probe || commit, before) : before;
  // Otherwise the next run meets the purge, or sets aside what this machine pushed to the old repo meanwhile.
  const isWhole = head.commit !== null && (await repo.descendsFrom(head.commit, commit));
  if (!isWhole) await requireOwnHistory(request, repo, head.commit);
  // The commits keep their ids, so all that the loss guard knows of them still holds.
  const carried = { commit: probe || commit, tree: await repo.treeIdOf(commit) };
  // If the old repo was rewound, the next run must still find that out.
  const { seen: last } = state;
  const isRewound = isAlike && last && !(await repo.descendsFrom(tip, last.commit));
  const seen = { ...(isRewound ? last : carried), branch: head.branch };
  return {
    /** False where the new place has this agent's history, but not the old one's tip. */
    isWhole,
    keepState: () => updateState(request, { ...state, remote, seen }),
    /** A renamed repo answers to both addresses, and a mark would then replace the only copy of a branch. */
    mayBeSamePlace: !!branch && !isBehind && head.branch === branch,
  };
}

/** A mark is in the clear, also in an encrypted repo. */
const inClear = (agent: LocalAgent, transport: BackupRemote) => ({
  ...ordinaryRequest({ ...agent, config: { ...agent.config, encryption: undefined } }),
  transport: { ...transport, keyring: undefined },
});

/**
 * Takes the mark off a repo that the agent returns to. `isReturn` is asked about the place that the mark names,
 * since a machine that has merely missed a move must follow the mark.
 */
export async function liftMark(
  agent: LocalAgent,
  to: AgentConfig,
  isReturn: (movedTo: string) => boolean,
) {
  const request = inClear({ ...agent, config: to }, remoteOf(agent.home, to));
  // What needs the new repo will say why it cannot be read.
  const clone = await openFreshClone(agent.home, request.transport).catch(() => null);
  if (!clone?.head.commit) return clone?.close();
  const { repo, head } = clone;
  try {
    const mark = await repo.readManifest(clone.head.commit).catch(() => null);
    if (mark?.movedTo === undefined) return;
    const { commit } = await belowMark(repo, head);
    const isOwn = mark.agent.id === agentIdOf(to, agent.machine);
    if (!commit || commit === head.commit || !isOwn || !isReturn(mark.movedTo)) refuseMoved(mark);
    else if (readTraces(agent.home, agent.config).length > 0) {
      throw usage(
        `The history in ${withoutCredentials(to.remote)} may have text that was purged from ${to.name}. Nothing was changed.`,
        "Delete that repo, create it again, and run this again.",
      );
    } else await pushToNew(agent, request, repo, commit, head);
  } finally {
    clone.close();
  }
}

/**
 * Stops every later run and restore at the old place, which `transport` opens. The mark goes on top of the
 * history, unless that `isReplaced` by it. A place that is no longer at `tip` may be someone else's,
 * and gets none, unless it is a repo that would go on taking an encrypted agent's notes in the clear.
 */
export function markMoved(
  agent: LocalAgent,
  transport: BackupRemote,
  to: AgentConfig,
  { tip, isReplaced }: { tip: string | null; isReplaced: boolean },
) {
  const request = inClear(agent, transport);
  const { home, machine, config } = request;
  return withFreshClone(home, request.transport, async (repo, head) => {
    const isMovedOut = !!agent.config.encryption === !!to.encryption;
    if ((branchOf(config.remote) || isMovedOut) && head.commit !== tip) return false;
    const parent = isReplaced ? null : head.commit;
    const tree: Tree = parent ? await repo.readTree(parent) : new Map<never, never>();
    const nameOnly = { ...newAgentConfig(config.name, config.remote), id: config.id };
    const manifest = {
      ...manifestOf(home, machine, nameOnly, []),
      movedTo: resolveRemote(to.remote),
      isMovedOut: isMovedOut || undefined,
    };
    const contents = withOwnFiles(tree, manifest, new Map());
    const commit = await commitTree(request, repo, { parent, tree, contents });
    return (await pushCommit(request, repo, commit, head)).head.commit === commit;
  });
}
