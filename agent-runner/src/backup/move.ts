/** Carries a backup's history to a new place: from plain to encrypted, or out of a common repo. */
import { newAgentConfig, type AgentConfig } from "../config/config.ts";
import type { Tree } from "../git/tree.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { ensureAgentKey } from "../machine/agent-key.ts";
import { membershipOf, selfIn } from "../machine/membership.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { branchOf, withoutCredentials } from "../protocol/remote-url.ts";
import { withSmallRoot } from "../repository/encrypted/bundles.ts";
import type { BackupRemote } from "../repository/transfer.ts";
import { openCache } from "./cache.ts";
import { withFreshClone } from "./fresh-clone.ts";
import { manifestOf, withOwnFiles } from "./manifest.ts";
import { commitTree } from "./own-push.ts";
import { findRefusal, traceProvenance } from "./ownership.ts";
import { fetchTip, pushCommit } from "./remote.ts";
import { ordinaryRequest, type LocalAgent } from "./request.ts";
import { loadState, updateState } from "./state.ts";

export interface History {
  commit: string;
  /** The remote's own tip, which a mark may replace. Null where the history is only the cache's. */
  tip: string | null;
}

/** Brings the backup into the cache. Null if there is none. The caller holds the agent's lock. */
export async function fetchHistory(
  agent: LocalAgent,
  isEncrypting: boolean,
): Promise<History | null> {
  const { home, config, machine } = agent;
  const { repo } = await openCache(home, config.name);
  const { seen } = loadState(agent);
  try {
    const { commit, outer } = await fetchTip(ordinaryRequest(agent), repo, seen?.branch);
    if (commit === null) return null;
    const lineage = { seen: seen?.commit ?? null, adopt: config.adopt };
    const provenance = await traceProvenance(repo, commit, lineage);
    if (provenance.isStarter) return null;
    const membership = membershipOf(agent);
    const standing = membership && selfIn(membership)?.role === "member" ? "member" : null;
    const refusal = findRefusal(provenance, config, machine, standing);
    if (refusal) throw refusal;
    await repo.leftOut?.fetchAll();
    return { commit, tip: outer ?? commit };
  } catch (error) {
    const { code } = asFailure(error);
    if (code === "agent-moved-out" && !isEncrypting) return null;
    // The owner may have deleted the old repo first, or an earlier attempt may have replaced its deploy key.
    const isShut = ["remote-not-found", "remote-auth"].includes(code);
    // A new repo is also the remedy for a branch that is damaged, or has become someone else's.
    if (!isShut && isEncrypting) throw error;
    // The cache stands in for the old repo. What an encrypted backup left for later is on this disk.
    await repo.leftOut?.fetchAll().catch(() => undefined);
    if (seen && !repo.isPartial && (await repo.has(seen.commit)))
      return { commit: seen.commit, tip: null };
    if (seen && isEncrypting) throw error;
    return null;
  }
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
  const head = isBehind ? (await pushCommit(request, repo, commit, before)).head : before;
  const remote = withoutCredentials(moved.remote);
  if (head.commit === null || !(await repo.descendsFrom(head.commit, commit))) {
    throw new Failure("remote-unrelated", {
      message: `${remote} holds another history than this agent's. The agent still backs up to its old repo.`,
      remedy: "Run this again with a new, empty repo.",
    });
  }
  // The commits keep their ids, so all that the loss guard knows of them still holds.
  const seen = { commit, tree: await repo.treeIdOf(commit), branch: head.branch };
  return {
    keepState: () => updateState(request, { ...state, remote, seen }),
    /** A renamed repo answers to both addresses, and a mark would then replace the only copy. */
    mayBeSamePlace: !isBehind && head.branch === branchOf(agent.config.remote),
  };
}

/**
 * Stops every later run and restore at the old place, which `transport` opens. A repo gets the mark on top,
 * and is the owner's to delete. A branch is replaced by it, unless it has moved on from `tip`.
 */
export function markMoved(
  agent: LocalAgent,
  transport: BackupRemote,
  to: AgentConfig,
  tip: string | null,
) {
  const { home, machine } = agent;
  const config = { ...agent.config, encryption: undefined };
  const request = {
    ...ordinaryRequest({ ...agent, config }),
    transport: { ...transport, keyring: undefined },
  };
  return withFreshClone(home, request.transport, async (repo, head) => {
    const isReplaced = branchOf(config.remote) !== undefined;
    if (isReplaced && head.commit !== tip) return false;
    const parent = isReplaced ? null : head.commit;
    const tree: Tree = parent ? await repo.readTree(parent) : new Map<never, never>();
    const nameOnly = { ...newAgentConfig(config.name, config.remote), id: config.id };
    const manifest = {
      ...manifestOf(home, machine, nameOnly, []),
      movedTo: resolveRemote(to.remote),
      isMovedOut: !!agent.config.encryption === !!to.encryption || undefined,
    };
    const contents = withOwnFiles(tree, manifest, new Map());
    const commit = await commitTree(request, repo, { parent, tree, contents });
    return (await pushCommit(request, repo, commit, head)).head.commit === commit;
  });
}
