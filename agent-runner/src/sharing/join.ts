/** `join` from end to end, for each agent of an invitation and each that is waiting for its project. */
import path from "node:path";
import * as z from "zod/mini";
import { openCache } from "../backup/cache.ts";
import { writeSigned } from "../backup/incoming.ts";
import { fetchTip } from "../backup/remote.ts";
import { ordinaryRequest } from "../backup/request.ts";
import { loadState, refuseEditedRemote } from "../backup/state.ts";
import { acceptTip } from "../backup/tip.ts";
import { readConfig, readValidConfigs, type AgentConfig } from "../config/config.ts";
import { discoverFolders } from "../discovery/discover.ts";
import { isGone, repoRootOf } from "../discovery/look.ts";
import { findProjectMemory } from "../discovery/project-memory.ts";
import { isWithin } from "../git/repo-path.ts";
import { remoteOf } from "../hosts/transport.ts";
import { listIfPresent, readState, writeState } from "../machine/files.ts";
import { joiningDir, resolvePath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { readMembership, selfIn } from "../machine/membership.ts";
import type { Step } from "../placement/plan.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { findMember } from "../protocol/members.ts";
import { idSchema } from "../protocol/names.ts";
import { branchOf, isSamePlace, isSameRepo } from "../protocol/remote-url.ts";
import { armTriggers } from "../setup/register.ts";
import { originOfCheckout } from "../sources/checkout.ts";
import { leaveOut, leftOutFinder } from "../sources/left-out.ts";
import {
  clearStaging,
  enter,
  keepDeployKey,
  openTicket,
  requirePlace,
  stagingOf,
} from "./enter.ts";
import { refuseInvitation, type Invitation, type Ticket } from "./invitation.ts";
import { moveIn, planPlacement, readArrival, type Arrival, type Wishes } from "./place.ts";

export type Joining =
  | { is: "joined"; config: AgentConfig; isGuest: boolean; replaced?: AgentConfig | undefined }
  /** `matches` are none, or several. */
  | { is: "waiting"; name: string; matches: string[]; isLeftOut?: boolean | undefined };

export interface Occasion extends Wishes {
  /** The folder that the command was started in. */
  dir: string | undefined;
  /** The flags are for this agent, and not for any that their project may match. */
  isOnly: boolean;
}

const waitingSchema = z.object({ agentId: idSchema, name: z.string(), remote: z.string() });

export type Waiter = z.infer<typeof waitingSchema>;

const waiterPath = (home: Home, agentId: string) =>
  path.join(stagingOf(home, agentId).stateDir, "waiting.json");

/** The agents that this machine is a member of, and has no place for yet. */
export const listWaiters = (home: Home) =>
  listIfPresent(joiningDir(home)).flatMap(
    (id) => readState(waiterPath(home, id), waitingSchema) ?? [],
  );

type Wanted = Pick<Manifest, "project" | "checkout" | "codeRepo">;

/** The project's folder in each checkout that holds one of `dirs`, and has the project's git origin. */
function listMatches({ project, checkout, codeRepo }: Wanted, dirs: string[]): string[] {
  if (!project || !codeRepo) return [];
  const inner = checkout && isWithin(project, checkout) ? path.relative(checkout, project) : "";
  return [...new Set(dirs.map(repoRootOf))]
    .filter((root) => isSameRepo(originOfCheckout(root) ?? "", codeRepo))
    .map((root) => path.join(root, inner))
    .filter((folder) => !isGone(folder));
}

/** It tries the checkout that `dir` is in, then those that agents and tools know of, and then where the other machine has it. */
function findProjects(home: Home, wanted: Wanted, dir: string | undefined): string[] {
  const here = listMatches(wanted, dir === undefined ? [] : [dir]);
  if (here.length > 0 || !wanted.codeRepo || !wanted.project) return here;
  const known = [...readValidConfigs(home), ...discoverFolders([])].flatMap(
    ({ project }) => project ?? [],
  );
  const found = listMatches(wanted, known);
  return found.length > 0
    ? found
    : listMatches(wanted, [resolvePath(wanted.project, home.userDir)]);
}

/** `wishes` is null while the agent's project has not been found here. */
function wishesFor(home: Home, { bare, manifest }: Arrival, occasion: Occasion) {
  const { project, named, isOnly, dir } = occasion;
  if (isOnly && (project !== undefined || named.length > 0))
    return { wishes: occasion, matches: [] };
  const own = readValidConfigs(home).find(({ id }) => id === bare.id);
  const matches = project ? listMatches(manifest, [project]) : [];
  const found = matches.length === 0 && !own ? findProjects(home, manifest, dir) : [];
  matches.push(...found);
  const isLeftOut = found.some((folder) =>
    leftOutFinder(home)({ project: folder, folders: findProjectMemory(folder) }),
  );
  const isKnown = !!own || !manifest.project || (matches.length === 1 && !isLeftOut);
  const wishes = isKnown ? { ...occasion, named: [], project: matches[0] } : null;
  return { wishes, matches, isLeftOut };
}

/** Writes what members have signed. It makes one fetch and no push, so that nobody waits for a backup. */
export function catchUp(home: Home, name: string, joined?: Manifest): Promise<Step[]> {
  return withAgentLock(home, name, async () => {
    const agent = { home, machine: readMachine(home), config: readConfig(home, name) };
    if (!joined) refuseEditedRemote(agent);
    const request = { ...ordinaryRequest(agent), isInHaste: !joined };
    const [{ repo }, { seen, base }] = [await openCache(home, name), loadState(agent)];
    const head = await fetchTip(request, repo, seen?.branch);
    // A rewind is for a run to deal with, which also reports it.
    if (head.commit === null || (seen && !(await repo.descendsFrom(head.commit, seen.commit))))
      return [];
    if (!joined && head.commit === base?.commit && base.differs.length === 0) return [];
    const { config } = await acceptTip(request, repo, head);
    return writeSigned({ ...agent, config }, joined);
  });
}

/** `manifest` is by default the one that a member signed last. */
async function resume(home: Home, config: AgentConfig, manifest?: Manifest) {
  const { repo } = await openCache(home, config.name);
  const membership = readMembership(home, config.name);
  const commit = membership?.vouched?.commit;
  const signed =
    manifest ?? (commit && (await repo.resolveCommit(commit)) && (await repo.readManifest(commit)));
  await catchUp(home, config.name, signed || undefined);
  const isGuest = !!membership && selfIn(membership)?.role === "guest";
  return { is: "joined", config, isGuest } as const;
}

/** `getOnList` uses up the invitation, so it comes after all that may refuse. */
async function settleIn(
  home: Home,
  arrival: Arrival,
  occasion: Occasion,
  getOnList?: () => Promise<void>,
): Promise<Joining> {
  const { bare } = arrival;
  const { wishes, matches, isLeftOut } = wishesFor(home, arrival, occasion);
  const placement = wishes && (await planPlacement(home, arrival, wishes));
  await getOnList?.();
  leaveOut(home, arrival.manifest.leftOut ?? []);
  if (!placement) return { is: "waiting", name: bare.name, matches, isLeftOut };
  await moveIn(home, bare, placement);
  const { config, replaced } = placement;
  return { ...(await resume(home, config, arrival.manifest)), replaced };
}

async function readWaiter(home: Home, waiter: Waiter) {
  const staging = stagingOf(home, waiter.agentId);
  const { repo } = await openCache(staging, waiter.name);
  const membership = readMembership(staging, waiter.name);
  if (repo.leftOut) repo.leftOut.findRemote = () => remoteOf(staging, waiter);
  const signed = membership?.vouched && (await repo.readManifest(membership.vouched.commit));
  return { repo, membership, signed };
}

/** It needs the network only once the project is here. */
export async function joinWaiter(home: Home, waiter: Waiter, occasion: Occasion): Promise<Joining> {
  const { repo, membership, signed } = await readWaiter(home, waiter);
  if (!membership || !signed) {
    clearStaging(home, waiter.agentId);
    throw refuseInvitation(`This machine has lost its keys for ${waiter.name}.`);
  }
  return settleIn(home, await readArrival(waiter, repo, membership, signed), occasion);
}

export async function joinTicket(
  home: Home,
  invitation: Invitation,
  ticket: Ticket,
  occasion: Occasion,
): Promise<Joining> {
  const { agentId, name, remote } = ticket;
  const own = readValidConfigs(home).find(({ id }) => id === agentId);
  const present = own && readMembership(home, own.name);
  if (own && present?.joinedWith === ticket.key) return resume(home, own);
  const earlier = readMembership(stagingOf(home, agentId), name);
  const isBegun = earlier?.joinedWith === ticket.key;
  const waiter = isBegun && listWaiters(home).find((each) => each.agentId === agentId);
  if (waiter) return joinWaiter(home, waiter, occasion);
  const { expiresAtMs = Infinity, guestId } = invitation;
  if (!isBegun && expiresAtMs < Date.now())
    throw refuseInvitation(`The invitation expired at ${new Date(expiresAtMs).toISOString()}.`);
  try {
    const opened = await openTicket(home, ticket);
    const { repo, membership, manifest } = opened;
    requirePlace(opened, ticket);
    // A member needs no second place, so the invitation stays unused, unless it leads to a new repo.
    const isMember = present && findMember(membership.chain, present.key)?.role === "member";
    if (own && isMember && isSamePlace(own.remote, remote)) {
      clearStaging(home, agentId);
      return await resume(home, own);
    }
    const arrival = await readArrival(ticket, repo, membership, manifest);
    // Before the placement, which would give a new machine a random id and the host's name.
    const machine = readMachine(home, { id: guestId, name: invitation.name });
    return await settleIn(home, arrival, occasion, async () => {
      await enter(home, ticket, opened, machine);
      // The key of a common repo is not among the agent's own files, which move in later.
      if (branchOf(remote)) keepDeployKey(home, ticket);
      writeState(waiterPath(home, agentId), { agentId, name, remote }, { durable: true });
    });
  } finally {
    // Keys that may be on the list by now are kept, for the next attempt.
    if (!readMembership(stagingOf(home, agentId), name)) clearStaging(home, agentId);
  }
}

/** The checkouts that may be a waiting agent's project, and so must not get an agent of their own. */
export async function listAwaited(home: Home, dirs: string[]): Promise<string[]> {
  const awaited: string[] = [];
  for (const waiter of listWaiters(home)) {
    const { signed } = await readWaiter(home, waiter);
    if (!signed?.project) continue;
    // A project may have no origin, or another one here.
    const names = [waiter.name, path.basename(signed.project)].map((name) => name.toLowerCase());
    const namesakes = dirs.filter((dir) => names.includes(path.basename(dir).toLowerCase()));
    awaited.push(...listMatches(signed, dirs), ...namesakes);
  }
  return awaited;
}

/** For hooks, timers and `add`, so it prints nothing. An agent that cannot be placed goes on waiting, and `join` says why. */
export async function joinWaiting(home: Home, dir?: string): Promise<void> {
  const occasion = { named: [], mayAsk: false, isOnly: false, dir };
  for (const waiter of listWaiters(home)) {
    const joining = await joinWaiter(home, waiter, occasion).catch(() => null);
    if (joining?.is === "joined")
      await armTriggers(home, joining.config, { schedule: !joining.isGuest, hook: true });
  }
}
