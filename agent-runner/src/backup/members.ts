/** Follows a shared agent's history: who its members are, and which commit they last vouched for. */
import { writeConfig, type AgentConfig } from "../config/config.ts";
import { listSignedChanges, settingsOf } from "../config/shared-settings.ts";
import { examine, listUnaccepted, readAccepted } from "../core/trust.ts";
import { agentIdOf } from "../machine/identity.ts";
import { membershipOf, selfIn, writeMembership, type Membership } from "../machine/membership.ts";
import { machinePathOf, parseMachinePart, type ManifestSource } from "../protocol/manifest.ts";
import {
  extendChain,
  isSameList,
  isValidChain,
  listMembers,
  makeSigningKey,
  type Chain,
  type Member,
} from "../protocol/members.ts";
import type { Repository } from "../repository/repository.ts";
import { readMembersFile, signedHistoryOf } from "../repository/signed.ts";
import { leaveOut } from "../sources/left-out.ts";
import { withOthersFinds, withOthersTrackers } from "./others-finds.ts";
import type { LocalAgent } from "./request.ts";

/** The state of a machine that trusts this list, and has yet to look at the history. */
export function pinning(agentId: string, chain: Chain, key = makeSigningKey()): Membership {
  return {
    ...key,
    agentId,
    chain,
    vouched: null,
    serial: 0,
    examined: null,
    pulled: [],
    settings: {},
  };
}

/** It writes nothing. `news` is the manifest of a vouched commit that is new to this machine. */
export async function examineTip(before: Membership, repo: Repository, tip: string) {
  const after = await examine(signedHistoryOf(repo), before, tip);
  const { vouched } = after;
  const isNews = vouched && vouched.commit !== before.vouched?.commit;
  const news = isNews ? await repo.readManifest(vouched.commit) : null;
  return { after: news ? { ...after, settings: settingsOf(news) } : after, news };
}

/** On a member: the files that members have accepted, if the tip has others. It writes nothing. */
export async function findAccepted(agent: LocalAgent, repo: Repository, commit: string) {
  const before = membershipOf(agent);
  const shown = before && (await readMembersFile(repo, commit))?.chain;
  if (!before || (shown && !isSameList(shown, before.chain))) return null;
  const { after } = await examineTip(before, repo, commit);
  if (selfIn(after)?.role !== "member" || !after.examined?.hasVouched) return null;
  const tree = await repo.readTree(commit);
  const accepted = await readAccepted(signedHistoryOf(repo), after, { commit, tree });
  return accepted && listUnaccepted(tree, accepted).length > 0 ? accepted : null;
}

/**
 * A shared backup's manifest, with this machine's own part in place of its writer's. The writer's
 * sources follow, as never backed up from here, so that each path is still known for what it is.
 */
export async function readManifestAs(repo: Repository, commit: string, machine: { id: string }) {
  const writers = await repo.readManifest(commit);
  if (!writers || writers.machine.id === machine.id) return writers;
  const own = parseMachinePart(await repo.findBlob(`${commit}:${machinePathOf(machine)}`));
  const findIn = (sources: ManifestSource[], { kind, name }: ManifestSource) =>
    sources.find((each) => kind === "memory" && each.kind === kind && each.name === name);
  // Two machines may each have a memory of their own at one path, as a worktree's.
  const isOwnTracker = ({ kind, path }: ManifestSource) =>
    kind === "tracker" && own.sources.some((each) => each.path === path);
  const sources = [
    ...own.sources.map((each) => ({
      ...each,
      file: each.file ?? findIn(writers.sources, each)?.file,
    })),
    ...writers.sources.flatMap((each) =>
      findIn(own.sources, each) || isOwnTracker(each) ? [] : { ...each, waiting: true },
    ),
  ];
  return { ...writers, held: own.held, lastGood: own.lastGood, sources };
}

/** What each other member has said of its own sources. */
export async function readOthersParts(
  { repo, commit }: { repo: Repository; commit: string },
  { chain }: Membership,
  machine: { id: string },
) {
  const ids = listMembers(chain).flatMap(({ machineId }) => machineId ?? []);
  const read = async (id: string) =>
    parseMachinePart(await repo.findBlob(`${commit}:${machinePathOf({ id })}`));
  return Promise.all(ids.filter((id) => id !== machine.id).map(read));
}

/** An outsider has no key for the tip's list. Null where the agent is not shared. */
export type Standing = "member" | "removed" | "outsider" | null;

/** Pins what a tip shows, and takes the settings that members have signed into the config. */
export async function followMembers(
  agent: LocalAgent,
  repo: Repository,
  tip: string,
  { isOwn = false } = {},
): Promise<{ standing: Standing; config: AgentConfig }> {
  const { home } = agent;
  let { config } = agent;
  const before = membershipOf(agent);
  const shown = (await readMembersFile(repo, tip))?.chain;
  if (!before) return { standing: shown ? "outsider" : null, config };
  if (shown && !isSameList(shown, before.chain) && isValidChain(before.agentId, shown))
    return { standing: "outsider", config };
  const { after, news } = await examineTip(before, repo, tip);
  const changes = listSignedChanges(config, before.settings, after.settings);
  if (Object.keys(changes).length > 0) config = { ...config, ...changes };
  if (news && after.vouched && !isOwn && config.project) {
    const { commit } = after.vouched;
    const tree = await repo.readTree(commit);
    for (const theirs of await readOthersParts({ repo, commit }, after, agent.machine)) {
      leaveOut(home, theirs.leftOut ?? []);
      config = withOthersTrackers(home, withOthersFinds(home, config, theirs), theirs, tree);
    }
  }
  if (config !== agent.config) await writeConfig(home, config);
  if (after !== before)
    writeMembership(home, config.name, isOwn ? { ...after, pulled: [] } : after);
  return { standing: selfIn(after) ? "member" : "removed", config };
}

/** Makes the agent shared, with this machine as its only member. The next run pushes the list. */
export function startList(agent: LocalAgent, { deployKey }: Pick<Member, "deployKey"> = {}) {
  const { home, machine, config } = agent;
  const empty = pinning(agentIdOf(config, machine), []);
  const founder: Member = {
    name: machine.name,
    role: "member",
    key: empty.key,
    machineId: machine.id,
    deployKey,
  };
  const chain = extendChain([], empty, { add: [founder] });
  const membership = { ...empty, chain, settings: settingsOf(config) };
  writeMembership(home, config.name, membership);
  return membership;
}

/** A machine that has pinned nothing goes by the tip's own list. `accepted` is null if none of it can be verified. */
async function examineUnpinned(agentId: string, repo: Repository, tip: string, chain: Chain) {
  const [history, tree] = [signedHistoryOf(repo), await repo.readTree(tip)];
  const start = pinning(agentId, chain);
  const pinned = isValidChain(agentId, chain) ? await examine(history, start, tip) : start;
  const accepted = await readAccepted(history, pinned, { commit: tip, tree });
  const unsigned = listUnaccepted(tree, accepted ?? new Map<never, never>()).sort();
  const members = listMembers(pinned.chain).filter(({ role }) => role !== "expired");
  return { pinned, accepted, unsigned, members };
}

export type OutsideView = Awaited<ReturnType<typeof examineUnpinned>>;

/** Who shares the backup, and what they have signed. Null if it is not shared, or this machine is on its list. It writes nothing. */
export async function viewFromOutside(
  agent: LocalAgent | null,
  repo: Repository,
  tip: string,
  agentId: string,
): Promise<OutsideView | null> {
  const shown = (await readMembersFile(repo, tip))?.chain;
  if (!shown) return null;
  const own = agent && membershipOf(agent);
  const isListed =
    own && isSameList(shown, own.chain) && selfIn((await examineTip(own, repo, tip)).after);
  return isListed ? null : examineUnpinned(agentId, repo, tip, shown);
}

/** Starts a new list at a take-over. It goes on from what the old list had vouched for, so that all else still waits. */
export async function startAnew(agent: LocalAgent, repo: Repository, tip: string): Promise<void> {
  const chain = (await readMembersFile(repo, tip))?.chain ?? [];
  const agentId = agentIdOf(agent.config, agent.machine);
  const { vouched, serial, examined } = (await examineUnpinned(agentId, repo, tip, chain)).pinned;
  writeMembership(agent.home, agent.config.name, {
    ...startList(agent),
    vouched,
    serial,
    examined,
  });
}
