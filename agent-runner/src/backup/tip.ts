/** What a tip that the run did not expect means: whose it is, and what became of the history. */
import { readValidConfigs, writeConfig, type AgentConfig } from "../config/config.ts";
import { toRawPath, toTextPath } from "../git/repo-path.ts";
import { agentIdOf } from "../machine/identity.ts";
import { committerOf } from "../machine/membership.ts";
import { Failure } from "../protocol/failure.ts";
import {
  loadManifest,
  MANIFEST_PATH,
  type Manifest,
  type PurgeRecord,
} from "../protocol/manifest.ts";
import type { Notice } from "../protocol/report.ts";
import { listSome, plural, shortCommit } from "../protocol/text.ts";
import { listCommitters, listVersions } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { findCache, setAside } from "./cache.ts";
import { fitToHistory } from "./loss/judge.ts";
import { hasShrunk } from "./loss/shared.ts";
import { followMembers, startAnew } from "./members.ts";
import { describeGaps, describeStrays, notice } from "./notices.ts";
import { findRefusal, traceProvenance, type Provenance } from "./ownership.ts";
import { fetchTip, type Tip } from "./remote.ts";
import type { RunRequest } from "./request.ts";
import { loadState, updateState } from "./state.ts";

async function setAsideRewound(
  request: RunRequest,
  repo: Repository,
  commit: string,
): Promise<Notice[]> {
  const kept = await setAside(request.home, request.config.name, repo, commit);
  const fate = kept
    ? "That history is set aside on this machine"
    : "This machine has no copy of it";
  const message = `The remote's history no longer holds ${shortCommit(commit)}. ${fate}, and it will not be pushed again.`;
  // A change that was waiting is on no disk, so this run does not put it back.
  const waiting = loadState(request).base?.differs.map(({ path }) => toTextPath(path)) ?? [];
  const unpulled =
    waiting.length > 0
      ? ` It has changes that this machine had not pulled, to ${listSome(waiting.sort())}.`
      : "";
  const gaps = kept?.gaps ? ` ${describeGaps(kept.gaps)}` : "";
  return [notice("history-rewound", message + gaps + unpulled, { commit })];
}

async function findCommitsElsewhere(
  request: RunRequest,
  repo: Repository,
  since: string,
  tip: string,
) {
  const commits = await listCommitters(repo, { since, tip });
  const own = committerOf(request);
  const count = commits.filter(({ email }) => email !== own).length;
  if (count === 0) return [];
  const message = `The remote has ${plural(count, "commit")} made elsewhere since ${shortCommit(since)}. The backup goes on from there.`;
  return [notice("commits-elsewhere", message, { commit: since })];
}

/** Returns the config under the backup's own agent id, so that its history on the dashboard goes on. */
async function takeOver(request: RunRequest, { manifest }: Provenance, refusal: Failure) {
  const { home, machine, config } = request;
  const id = manifest?.agent.id;
  const isRegisteredHere = (other: AgentConfig) =>
    other.name !== config.name && agentIdOf(other, machine) === id;
  if (!request.takeOver || !id || readValidConfigs(home).some(isRegisteredHere)) throw refusal;
  if (id !== config.id) await writeConfig(home, { ...config, id });
  return { ...config, id };
}

const keysOf = ({ encryption }: Pick<Manifest, "encryption">) =>
  encryption ? [...encryption.recoveryKeys, encryption.dashboardKey ?? []].flat() : [];

/** A config from an old disk image must not let in again a key that was withdrawn since. */
async function refuseWithdrawnKeys(request: RunRequest, repo: Repository, tip: string) {
  const current = request.config.encryption && (await repo.readManifest(tip));
  const extra = current?.encryption
    ? keysOf(request.config).filter((key) => !keysOf(current).includes(key))
    : [];
  if (extra.length === 0) return;
  const known = loadState(request).base?.commit;
  const earlier: (Manifest | null)[] = [];
  if (known && (await repo.resolveCommit(known))) {
    // A rewind takes away only what this machine has seen.
    if (await repo.descendsFrom(known, tip)) return;
    earlier.push(await repo.readManifest(known));
  } else {
    const versions = await listVersions(repo, tip, [toRawPath(MANIFEST_PATH)]);
    for await (const [, text] of repo.readBlobs([...versions.values()].flat()))
      earlier.push(await loadManifest(async () => text.toString("utf8")));
  }
  const withdrawn = extra.find((key) => earlier.some((each) => each && keysOf(each).includes(key)));
  if (withdrawn === undefined) return;
  throw new Failure("key-withdrawn", {
    message: `The key ${withdrawn} was withdrawn from this backup, and this machine's config still has it. Nothing was pushed.`,
  });
}

/** Says whether the tip records a purge of this agent that is new to this machine. */
async function meetNewPurge(
  request: RunRequest,
  repo: Repository,
  tip: Pick<Provenance, "commit" | "manifest"> | null,
) {
  if (tip?.manifest?.agent.id !== agentIdOf(request.config, request.machine)) return false;
  if ((tip.manifest.purges ?? 0) <= (loadState(request).purges ?? 0)) return false;
  await (await import("./meet-purge.ts")).meetPurge(request, repo, tip.commit, tip.manifest);
  return true;
}

/** A restore merges by the base, which only the cache can carry over a purge. It goes on if the remote is away. */
export async function meetPurgeFirst(request: RunRequest, { purges = 0 }: PurgeRecord) {
  const repo = findCache(request.home, request.config.name);
  if (!repo || purges <= (loadState(request).purges ?? 0)) return;
  const commit = (await fetchTip(request, repo).catch(() => null))?.commit;
  if (commit)
    await meetNewPurge(request, repo, { commit, manifest: await repo.readManifest(commit) });
}

/**
 * Makes the remote's head the tip to build on, or throws why this machine may not. A take-over gives
 * the agent the backup's id, so the config may come back changed.
 */
export async function acceptTip(
  request: RunRequest,
  repo: Repository,
  tip: Tip,
): Promise<{ config: AgentConfig; notices: Notice[] }> {
  const { commit, branch } = tip;
  const state = loadState(request);
  const seen = state.seen?.commit ?? null;
  const provenance =
    commit === null
      ? null
      : await traceProvenance(repo, commit, { seen, adopt: request.config.adopt });
  if (await meetNewPurge(request, repo, provenance)) return acceptTip(request, repo, tip);
  const { standing, config: signed } =
    commit === null
      ? { standing: null, config: request.config }
      : await followMembers(request, repo, commit);
  const refusal = provenance && findRefusal(provenance, signed, request.machine, standing);
  const config = refusal ? await takeOver(request, provenance, refusal) : signed;
  const agent = { ...request, config };
  // Only now has a machine that takes over the id of the agent.
  if (refusal) await meetNewPurge(agent, repo, provenance);
  // Members agree on the keys by their signatures.
  const isMember = standing === "member" && !refusal;
  if (commit !== null && !isMember) await refuseWithdrawnKeys(agent, repo, commit);
  if (refusal && standing) await startAnew(agent, repo, provenance.commit);

  // A tip of its own may have another machine's commits below it: those that put-back returned.
  const isOwn = !!state.intent && "push" in state.intent && state.intent.push.commit === commit;
  let notices: Notice[] = [];
  if (seen !== null && provenance?.lineage !== "continued")
    notices = await setAsideRewound(request, repo, seen);
  else if (seen !== null && commit !== null && !refusal && !isOwn && !isMember)
    notices = await findCommitsElsewhere(request, repo, seen, commit);
  const hasArrived = isMember && provenance?.lineage === "continued" && seen !== commit && !isOwn;
  const isTidied = hasArrived && seen && (await hasShrunk(repo, seen, provenance.commit));
  updateState(agent, {
    // Another writer's tip is not remembered, or a later run would build on it without a take-over.
    seen: commit === null || refusal ? null : { commit, tree: await repo.treeIdOf(commit), branch },
    ...(await fitToHistory(state, repo, commit)),
    ...(isTidied && { peaks: [], shrinking: [] }),
  });
  return { config, notices: [...notices, ...describeStrays(tip)] };
}
