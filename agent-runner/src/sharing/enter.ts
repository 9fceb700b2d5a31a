/**
 * Gets this machine onto an agent's list. That happens in a state folder apart, so an invitation that
 * is refused leaves nothing behind, and an agent whose project is not here yet can wait there.
 */
import fs from "node:fs";
import path from "node:path";
import { openCache } from "../backup/cache.ts";
import { examineTip, pinning } from "../backup/members.ts";
import { commitTree } from "../backup/own-push.ts";
import { pushCommit } from "../backup/remote.ts";
import { ordinaryRequest } from "../backup/request.ts";
import { putMembersFile } from "../backup/vouch.ts";
import { newAgentConfig, type AgentConfig } from "../config/config.ts";
import { NEW_ENCRYPTION } from "../config/encryption.ts";
import { settingsOf } from "../config/shared-settings.ts";
import { deployKeyPaths, remoteOf } from "../hosts/transport.ts";
import { agentKeyPath, ensureAgentKey } from "../machine/agent-key.ts";
import { writeAtomically } from "../machine/files.ts";
import { joiningDir, type Home } from "../machine/home.ts";
import type { Machine } from "../machine/identity.ts";
import { readMembership, writeMembership, type Membership } from "../machine/membership.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import {
  extendChain,
  findMember,
  isSameList,
  isValidChain,
  makeSigningKey,
  type Member,
} from "../protocol/members.ts";
import type { Repository } from "../repository/repository.ts";
import { readMembersFile, walkMembersFiles } from "../repository/signed.ts";
import { fetchBackup, type BackupHead } from "../repository/transfer.ts";
import { refuseInvitation, type Ticket } from "./invitation.ts";

const SWAP_ATTEMPTS = 10;

export const stagingOf = (home: Home, agentId: string): Home => ({
  ...home,
  stateDir: path.join(joiningDir(home), agentId),
});

/** The backup as the invited key sees it. */
export interface Opened {
  home: Home;
  repo: Repository;
  head: BackupHead & { commit: string };
  /** With the ticket's key as this machine's. */
  membership: Membership & { vouched: NonNullable<Membership["vouched"]> };
  /** As a member last signed it. */
  manifest: Manifest;
}

/** An agent's config before it has sources. */
export function bareConfig(
  ticket: Pick<Ticket, "agentId" | "name" | "remote">,
  signed: Manifest,
): AgentConfig {
  const encryption = settingsOf(signed).encryption as AgentConfig["encryption"];
  return { ...newAgentConfig(ticket.name, ticket.remote), id: ticket.agentId, encryption };
}

const spent = ({ name }: Ticket) =>
  refuseInvitation(`The invitation to ${name} has been used or withdrawn, or has expired.`);

const misdirected = ({ name, remote }: Ticket) =>
  refuseInvitation(
    `The invitation is for another repo: ${remote} does not hold the ${name} that it was made for.`,
  );

async function fetchWith(home: Home, ticket: Ticket, repo: Repository) {
  const encryption = ticket.ageIdentity ? NEW_ENCRYPTION : undefined;
  try {
    const remote = remoteOf(home, { ...ticket, encryption });
    const keyring = remote.keyring && { ...remote.keyring, mayStayLocked: true };
    return await fetchBackup(repo, { ...remote, keyring });
  } catch (error) {
    const { code, message } = asFailure(error);
    if (code === "remote-plain") throw misdirected(ticket);
    if (!code.startsWith("remote-")) throw error;
    const remedy = ticket.deployKey
      ? "Check the network. If the invitation was withdrawn, ask for a new one."
      : "Check the network, and that git here may push to that repo. Then run this again.";
    throw new Failure(code, { message, remedy, cause: error });
  }
}

export function keepDeployKey(home: Home, ticket: Ticket): void {
  for (const part of ticket.deployKey ? (["key", "knownHosts"] as const) : [])
    writeAtomically(deployKeyPaths(home, ticket)[part], ticket.deployKey?.[part] ?? "");
}

/** Fetches the backup, and checks that it is the one that the ticket was made for. It changes only the staging folder. */
export async function openTicket(realHome: Home, ticket: Ticket): Promise<Opened> {
  const { agentId, name, key, secret, ageIdentity } = ticket;
  const home = {
    ...stagingOf(realHome, agentId),
    lent: { identities: [ageIdentity ?? []].flat() },
  };
  keepDeployKey(home, ticket);
  const { repo } = await openCache(home, name);
  const head = await fetchWith(home, ticket, repo);
  const { commit: tip } = head;
  if (tip === null) throw head.locked?.agent.id === agentId ? spent(ticket) : misdirected(ticket);
  const last = await repo.readManifest(tip).catch(() => null);
  if (last?.movedTo !== undefined)
    throw refuseInvitation(`${name} has moved to another repo since the invitation was made.`);
  for await (const { chain: shown } of walkMembersFiles(repo, { tip, since: null })) {
    const chain = shown.slice(0, shown.findIndex((link) => link.signature === ticket.pin) + 1);
    if (!isValidChain(agentId, chain)) continue;
    const current = (await readMembersFile(repo, tip))?.chain;
    if (current && !isSameList(current, chain)) throw spent(ticket);
    const pinned = { ...pinning(agentId, chain, { key, secret }), serial: ticket.serial };
    const { after, news: manifest } = await examineTip(pinned, repo, tip);
    const { vouched } = after;
    if (!vouched || !manifest) break;
    const membership = { ...after, vouched, joinedWith: key };
    return { home, repo, head: { ...head, commit: tip }, membership, manifest };
  }
  throw last?.agent.id === agentId ? spent(ticket) : misdirected(ticket);
}

/** The ticket's entry on the list, or that of the key which an earlier attempt from here swapped it for. */
export function requirePlace({ home, membership }: Opened, ticket: Ticket): Member {
  const earlier = readMembership(home, ticket.name);
  const place =
    (earlier?.joinedWith === ticket.key && findMember(membership.chain, earlier.key)) ||
    findMember(membership.chain, ticket.key);
  if (!place || place.role === "expired") throw spent(ticket);
  return place;
}

/** Pushes a list of members in which this machine's own new keys replace the invitation's. No file of the agent changes. */
async function pushSwap(opened: Opened, ticket: Ticket, invited: Member, machine: Machine) {
  const { home, repo, head, membership, manifest } = opened;
  const { name } = ticket;
  const earlier = readMembership(home, name);
  const { key, secret } = earlier?.joinedWith === ticket.key ? earlier : makeSigningKey();
  const ageKey = ticket.ageIdentity && (await ensureAgentKey(home, name)).recipient;
  const { deployKey } = invited;
  const self: Member = {
    name: invited.name,
    role: "member",
    key,
    machineId: machine.id,
    ageKey,
    deployKey,
  };
  const chain = extendChain(membership.chain, membership, { add: [self], remove: [ticket.key] });
  // Before the push, or a crash would lose the only key that the list then has for this machine.
  writeMembership(home, name, { ...membership, key, secret, chain });
  const request = ordinaryRequest({ home, machine, config: bareConfig(ticket, manifest) });
  const tree = await repo.readTree(head.commit);
  const contents = [putMembersFile(tree, { chain, waiting: membership.vouched.waiting })];
  const commit = await commitTree(request, repo, { parent: head.commit, tree, contents });
  await pushCommit(request, repo, commit, head);
}

/** Returns once the backup's list has this machine, and the staging folder its keys. */
export async function enter(realHome: Home, ticket: Ticket, first: Opened, machine: Machine) {
  const { home } = first;
  for (let [opened, attempt] = [first, 0]; attempt < SWAP_ATTEMPTS; attempt += 1) {
    const place = requirePlace(opened, ticket);
    if (place.role !== "invited") {
      const { key, secret } =
        place.key === ticket.key ? ticket : (readMembership(home, ticket.name) ?? ticket);
      if (place.role === "guest" && ticket.ageIdentity) {
        writeAtomically(agentKeyPath(home, ticket.name), `${ticket.ageIdentity}\n`);
        await ensureAgentKey(home, ticket.name);
      }
      return writeMembership(home, ticket.name, { ...opened.membership, key, secret });
    }
    await pushSwap(opened, ticket, place, machine);
    opened = await openTicket(realHome, ticket);
  }
  throw new Failure("remote-busy", {
    message: `${ticket.remote} kept moving.`,
    remedy: "Run this again.",
  });
}

export function clearStaging(home: Home, agentId: string): void {
  fs.rmSync(stagingOf(home, agentId).stateDir, { recursive: true, force: true });
  if (fs.existsSync(joiningDir(home)) && fs.readdirSync(joiningDir(home)).length === 0)
    fs.rmdirSync(joiningDir(home));
}
