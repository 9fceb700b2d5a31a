/** Puts a machine or a guest on an agent's list, and takes one off it. */
import fs from "node:fs";
import path from "node:path";
import { startList } from "../backup/members.ts";
import type { LocalAgent } from "../backup/request.ts";
import { runBackup } from "../backup/run.ts";
import { sharerOf } from "../backup/take-in.ts";
import { readConfig, writeConfig } from "../config/config.ts";
import { withEndings } from "../discovery/source-names.ts";
import type { GitHub } from "../hosts/github/api.ts";
import { issueKey, publicKeyOf, revokeKeys } from "../hosts/github/deploy-key.ts";
import { findPrivateRepo, repoNameOf } from "../hosts/github/repos.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { deployKeyPaths, hasDeployKey } from "../hosts/transport.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { membershipOf, selfIn, writeMembership } from "../machine/membership.ts";
import { Failure, usage } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { extendChain, listMembers, makeSigningKey, type Member } from "../protocol/members.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { shellCommand } from "../protocol/text.ts";
import { makeKeyPair } from "../repository/encrypted/age.ts";
import { withRulesFollowed } from "../sources/renamed.ts";
import type { Invitation, Ticket } from "./invitation.ts";

export type Invitee = Pick<Invitation, "name" | "guestId" | "expiresAtMs">;

/** An agent that is not shared has this machine alone. */
export function membersOf(agent: LocalAgent): (Member & { isSelf: boolean })[] {
  const membership = membershipOf(agent);
  if (!membership) return [{ name: agent.machine.name, role: "member", key: "", isSelf: true }];
  const members = listMembers(membership.chain);
  return members.map((member) => ({ ...member, isSelf: member.key === membership.key }));
}

const isCalled = (name: string) => (member: Member) =>
  member.name.toLowerCase() === name.trim().toLowerCase();

export const findNamed = (agent: LocalAgent, name: string) => membersOf(agent).find(isCalled(name));

export const findFormer = (agent: LocalAgent, name: string) =>
  membershipOf(agent)
    ?.chain.flatMap(({ add }) => add)
    .findLast(isCalled(name));

export function requireMember(agent: LocalAgent): void {
  const membership = membershipOf(agent);
  if (membership && selfIn(membership)?.role !== "member")
    throw usage(
      `This machine is no member of ${agent.config.name}, so it cannot change who is.`,
      "Run this on a machine that is one.",
    );
}

/** Returns the open or expired invitation that a new one of that name replaces. */
export function checkInvitee(agent: LocalAgent, { name }: Invitee): Member | undefined {
  requireMember(agent);
  const namesake = findNamed(agent, name);
  const members = ["memkeep", "members", agent.config.name];
  if (namesake?.isSelf)
    throw usage(`"${name}" is this machine.`, "Give --name the name of the other one.");
  if (namesake?.role === "member" || namesake?.role === "guest")
    throw usage(
      `${agent.config.name} already has a ${namesake.role} called "${namesake.name}".`,
      `Choose another name. Or remove that one first: ${shellCommand(...members, "--remove", namesake.name)}`,
    );
  if (!namesake && membersOf(agent).length >= LIMITS.members)
    throw usage(
      `${agent.config.name} has ${LIMITS.members} machines, guests and invitations, which is the limit.`,
      `Remove one. To list them, run: ${shellCommand(...members)}`,
    );
  return namesake;
}

/** The agent's GitHub repo, if this machine reaches it with a deploy key. An invitee then needs one too. */
export const keyedRepoOf = ({ home, config }: LocalAgent) =>
  hasDeployKey(home, config) ? repoNameOf(resolveRemote(config.remote)) : null;

/** Makes the invitee's deploy key in a temporary state folder, so that it has the invitee's name and replaces no key here. */
async function issueOthersKey(agent: LocalAgent, github: GitHub, { name }: Invitee) {
  const repoName = keyedRepoOf(agent);
  if (!repoName) return undefined;
  const home = {
    ...agent.home,
    stateDir: fs.mkdtempSync(path.join(agent.home.stateDir, "invite-")),
  };
  try {
    readMachine(home, { name });
    const [repo, url] = [await findPrivateRepo(github, repoName), agent.config.remote];
    await issueKey(home, github, { agent: agent.config.name, repo, url });
    const files = deployKeyPaths(home, agent.config);
    const read = (file: string) => fs.readFileSync(file, "utf8");
    const secret = { key: read(files.key), knownHosts: read(files.knownHosts) };
    return { secret, publicKey: await publicKeyOf(files.key) };
  } finally {
    fs.rmSync(home.stateDir, { recursive: true, force: true });
  }
}

export async function revokeDeployKey(agent: LocalAgent, github: GitHub, gone: Member) {
  const repo = repoNameOf(resolveRemote(agent.config.remote));
  const own = await publicKeyOf(deployKeyPaths(agent.home, agent.config).key);
  const staying = membersOf(agent).filter(({ key }) => key !== gone.key);
  const spared = [own, ...staying.map(({ deployKey }) => deployKey)].flatMap((key) => key ?? []);
  const holder = {
    agent: agent.config.name,
    // An invitation that was never used has made no other key, and its machine may have one from `init`.
    machine: repo?.branch && gone.role !== "member" ? null : gone.name,
    publicKey: gone.deployKey,
    spared,
  };
  if (repo) await revokeKeys(github, repo, holder);
}

/** A place must have one name on every member. The run comes first, since a shared agent never drops a name that it has no source for. */
async function nameForSharing({ home, config: { name } }: LocalAgent): Promise<void> {
  const isRenamed = await withAgentLock(home, name, async () => {
    const before = readConfig(home, name);
    if (!before.project) return false;
    const sources = withEndings(before.sources, sharerOf(home, before.project));
    if (sources.every((source, at) => source.name === before.sources[at]?.name)) return false;
    await writeConfig(home, withRulesFollowed(before, { ...before, sources }));
    return true;
  });
  if (isRenamed) await runBackup(home, name, { trigger: "manual" });
}

/** Changes the list of members, and backs up. If that run fails, the change goes out with the next. */
export async function changeList(agent: LocalAgent, add: Member[], remove: Member[]): Promise<Run> {
  const { home, config } = agent;
  const deployKey = await publicKeyOf(deployKeyPaths(home, config).key);
  if (!membershipOf(agent)) await nameForSharing(agent);
  await withAgentLock(home, config.name, () => {
    const membership = membershipOf(agent) ?? startList(agent, { deployKey });
    const change = { add, remove: remove.map(({ key }) => key) };
    const chain = extendChain(membership.chain, membership, change);
    writeMembership(home, config.name, { ...membership, chain });
  });
  return (await runBackup(home, config.name, { trigger: "manual" })).run;
}

/** By repo, since one key serves all the agents of a common one. */
export type IssuedKeys = Map<string, Awaited<ReturnType<typeof issueOthersKey>>>;

/** Puts the invitee on an agent's list, and returns its keys. It is for just after a run that succeeded. */
export async function issueTicket(
  agent: LocalAgent,
  invitee: Invitee,
  github: GitHub | null,
  issued: IssuedKeys,
): Promise<Ticket> {
  const { name, remote, encryption } = agent.config;
  const replaced = checkInvitee(agent, invitee);
  if (replaced && github) await revokeDeployKey(agent, github, replaced);
  const earlier = issued.get(repoKeyOf(remote));
  const deployKey = earlier ?? (github ? await issueOthersKey(agent, github, invitee) : undefined);
  const [keys, age] = [makeSigningKey(), encryption && (await makeKeyPair())];
  const entry: Member = {
    name: invitee.name,
    role: invitee.guestId ? "guest" : "invited",
    key: keys.key,
    machineId: invitee.guestId,
    ageKey: age?.recipient,
    deployKey: deployKey?.publicKey,
    expiresAtMs: invitee.expiresAtMs,
  };
  const { failure } = await changeList(agent, [entry], replaced ? [replaced] : []);
  const membership = membershipOf(agent);
  const link = membership?.chain.find(({ add }) => add.some(({ key }) => key === keys.key));
  if (failure || !membership || !link) {
    // Nobody will ever hold these keys.
    await changeList(agent, [], [entry]);
    if (github && !earlier) await revokeDeployKey(agent, github, entry);
    const message = `No invitation was made, since the list of members was not pushed. ${failure?.message ?? ""}`;
    throw new Failure("invite-refused", { message, remedy: failure?.remedy ?? "Run this again." });
  }
  issued.set(repoKeyOf(remote), deployKey);
  const { agentId, serial } = membership;
  return {
    ...{ ...keys, agentId, name, serial, pin: link.signature },
    remote: resolveRemote(remote),
    ageIdentity: age?.identity,
    deployKey: deployKey?.secret,
  };
}
