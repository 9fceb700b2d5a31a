/** A run's dealings with the remote. */
import { setTimeout as sleep } from "node:timers/promises";
import { invalidConfig } from "../config/file.ts";
import { gate, originOf, repoOf } from "../core/gate.ts";
import { fetchRefs, listHead, listRefs } from "../git/remote.ts";
import { probeBeforePush, type Probe } from "../hosts/exposure.ts";
import { remoteOf } from "../hosts/transport.ts";
import { ensureAgentKey } from "../machine/agent-key.ts";
import { configPath } from "../machine/home.ts";
import { agentIdOf } from "../machine/identity.ts";
import { membershipOf } from "../machine/membership.ts";
import { secondsSetting } from "../machine/settings.ts";
import { Failure } from "../protocol/failure.ts";
import { MANIFEST_PATH } from "../protocol/manifest.ts";
import { listMembers } from "../protocol/members.ts";
import { branchOf, splitRemote, withoutCredentials } from "../protocol/remote-url.ts";
import { SECOND } from "../protocol/time.ts";
import { exposureOf } from "../reporting/outbox.ts";
import { isRecipient } from "../repository/encrypted/age.ts";
import { writeOuterCommit } from "../repository/encrypted/outer-commit.ts";
import { readOpened } from "../repository/encrypted/record.ts";
import { NOTHING, wrongKey } from "../repository/encrypted/transfer.ts";
import type { Repository } from "../repository/repository.ts";
import {
  type BackupHead,
  type BackupRemote,
  fetchBackup,
  type Proof,
  pushAndProve,
  type PushOptions,
} from "../repository/transfer.ts";
import { withFreshClone } from "./fresh-clone.ts";
import { refuseLocked } from "./ownership.ts";
import type { Look, RunRequest } from "./request.ts";
import { loadState } from "./state.ts";
import { chainToPush, signerOf } from "./vouch.ts";

/** A commit to build on. */
export type Tip = Pick<BackupHead, "commit" | "branch" | "outer" | "strays">;

/** The network is often down for the first seconds after a wake. */
async function retrying<Result>(transfer: () => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + secondsSetting("MEMKEEP_RETRY_SECONDS") * 1000;
  for (let pauseMs = 500; ; pauseMs *= 2) {
    try {
      return await transfer();
    } catch (error) {
      const isPassing = error instanceof Failure && error.code === "remote-unreachable";
      if (!isPassing || performance.now() + pauseMs > deadline) throw error;
      await sleep(pauseMs);
    }
  }
}

/** A slow push before it must not leave an agent verified by what the remote had long ago. */
const LOOK_LASTS_MS = 10 * SECOND;

/** For one round of runs. A failure is shared too, so that a dead key is tried once. */
export function shareLook(): Look {
  const looks = new Map<string, { refs: Promise<Map<string, string>>; endsAt: number }>();
  const takeLook = (remote: BackupRemote) => {
    const look = { refs: retrying(() => listRefs(remote, "refs/heads/*")), endsAt: Infinity };
    const noteEnd = () => (look.endsAt = performance.now() + LOOK_LASTS_MS);
    look.refs.then(noteEnd, noteEnd);
    return look;
  };
  return async (remote) => {
    const { repo, branch } = splitRemote(remote.url);
    if (!branch) return undefined;
    const last = looks.get(repo);
    const look = last && performance.now() < last.endsAt ? last : takeLook(remote);
    looks.set(repo, look);
    return (await look.refs).get(`refs/heads/${branch}`);
  };
}

function remoteFor({ home, config, onProgress, transport }: RunRequest): BackupRemote {
  const remote = transport ?? remoteOf(home, config);
  return {
    ...remote,
    keyring: remote.keyring && { ...remote.keyring, mayStayLocked: true },
    onProgress,
  };
}

/**
 * A take-over drops this machine's key, and the clear manifest says who has the agent now. A head
 * below the one that this machine last opened is no take-over, but a rewind.
 */
async function unlessLocked(request: RunRequest, repo: Repository, head: BackupHead) {
  if (!head.locked) return head;
  const opened = readOpened(repo)?.outer;
  if (opened && head.outer && (await repo.descendsFrom(opened, head.outer))) {
    throw new Failure("key-wrong", {
      message: `${withoutCredentials(request.config.remote)} has lost history, and is back at a snapshot from before this machine had its key. Nothing was pushed. This machine still has what was lost, for put-back.`,
    });
  }
  const refusal = refuseLocked(request, head.locked, loadState(request).seen !== null);
  if (refusal.code === "taken-over" && membershipOf(request) && !request.takeOver) {
    const message =
      "This machine has been removed from the agent's members, and opens its backup no more.";
    throw new Failure("taken-over", { message });
  }
  throw request.takeOver && refusal.code !== "other-agent"
    ? wrongKey(request.config.remote)
    : refusal;
}

async function writerOf(request: RunRequest): Promise<BackupRemote["writer"]> {
  const { home, machine, config, now } = request;
  if (!config.encryption) return undefined;
  const { recoveryKeys, dashboardKey } = config.encryption;
  const { recipient: own } = await ensureAgentKey(home, config.name);
  const membership = membershipOf(request);
  const members = listMembers(membership ? chainToPush(request, membership, now().getTime()) : []);
  const others = [dashboardKey, ...members.map(({ ageKey }) => ageKey)].flatMap((key) => key ?? []);
  const recipients = [...new Set([own, ...recoveryKeys, ...others])];
  const file = configPath(home, config.name);
  if (recoveryKeys.every((key) => key === own))
    throw invalidConfig(file, `"recipients" needs a recovery key, and this machine's own is none.`);
  for (const key of recipients)
    if (!(await isRecipient(key))) throw invalidConfig(file, `the key ${key} has a typo.`);
  const agent = { id: agentIdOf(config, machine), name: config.name };
  return {
    agent,
    machine: { id: machine.id, name: machine.name },
    recipients,
    now,
    sign: signerOf(request),
  };
}

export async function fetchTip(
  request: RunRequest,
  repo: Repository,
  knownBranch?: string,
): Promise<BackupHead> {
  const remote = remoteFor(request);
  const listed = await request.look?.(remote);
  const fetch = () => fetchBackup(repo, { ...remote, listed }, knownBranch);
  return unlessLocked(request, repo, await (request.isInHaste ? fetch() : retrying(fetch)));
}

/** Other agents' refs are sorted out in a scratch clone, so that their notes never reach this one's cache. */
export async function fetchOtherRefs(request: RunRequest, repo: Repository, branch: string) {
  const { home, config, machine } = request;
  const remote = { ...remoteFor(request), keyring: undefined };
  const fetch = (into: Repository, only?: string[]) =>
    retrying(() => fetchRefs(into, remote, branch, only));
  if (!branchOf(config.remote)) return fetch(repo);
  const wanted: string[] = [];
  await withFreshClone(home, remote, async (scratch) => {
    for (const { name, id } of await fetch(scratch)) {
      const manifest = await scratch.findBlob(`${id}:${MANIFEST_PATH}`);
      if (!manifest || manifest.includes(agentIdOf(config, machine))) wanted.push(name);
    }
  });
  return wanted.length > 0 ? fetch(repo, wanted) : [];
}

/** For a tag of an encrypted backup: an outer commit with no parent, which carries this inner one. */
export async function carryAlone(request: RunRequest, repo: Repository, commit: string) {
  const writer = await writerOf(request);
  if (!writer) throw new Error("A plain backup has no outer commits.");
  return (await writeOuterCommit(repo, commit, { ...NOTHING, outer: null }, writer)).outer;
}

export const startProbe = ({ home, config, now }: RunRequest) =>
  probeBeforePush(home, config.remote, now().getTime());

export async function pushCommit(
  request: RunRequest,
  repo: Repository,
  commit: string,
  tip: Tip,
  { probing = startProbe(request), ...options }: PushOptions & { probing?: Promise<Probe> } = {},
): Promise<Proof> {
  const [{ config }, probe] = [request, await probing];
  const exposure = findExposure(request, probe);
  const verdict = gate({ content: commit, from: originOf(config) }, repoOf(config, !!exposure));
  if (verdict.objection) {
    const message = `${withoutCredentials(config.remote)} ${exposure}. Nothing was pushed.`;
    throw new Failure("remote-exposed", { message });
  }
  const remote = { ...remoteFor(request), writer: await writerOf(request) };
  const proof = await retrying(() => pushAndProve(repo, remote, verdict.cleared, tip, options));
  probe.afterPush();
  return { ...proof, head: await unlessLocked(request, repo, proof.head) };
}

/** What is known against the repo's privacy. No answer is no obstacle, and clears nothing either. */
function findExposure({ home, config }: RunRequest, { access }: Probe): string | null {
  const record = exposureOf(home, config.name);
  // An internal repo refuses strangers too, so only the dashboard can clear it.
  if (record.read() === "internal")
    return "is internal, so the whole enterprise can read it until the dashboard sees it private";
  if (access !== "unknown") record.write(access === "readable" ? "public" : null);
  if (access === "readable") return "is public: anyone can read it without signing in";
  return record.read() && "was public when last seen, and could not be checked again";
}

/** Asks without the cache, so that the answer tells a dead network from a damaged cache. */
export function isReachable(request: RunRequest): Promise<boolean> {
  const remote = remoteFor(request);
  const ask = async () => (await request.look?.(remote)) ?? listHead(remote);
  return ask().then(
    () => true,
    () => false,
  );
}
