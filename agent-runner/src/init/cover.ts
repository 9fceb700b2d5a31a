/** After `init`, each new project gets an agent of its own, on a branch of the common repo. */
import path from "node:path";
import {
  findConfig,
  findLastConfig,
  listAgents,
  readValidConfigs,
  type AgentConfig,
} from "../config/config.ts";
import { NEW_ENCRYPTION, type Encryption } from "../config/encryption.ts";
import { attempt, realPath } from "../discovery/look.ts";
import { commonDir, commonRepoOf, type CommonRepo } from "../machine/common-repo.ts";
import { readCoverageRecord, updateCoverageRecord } from "../machine/coverage-record.ts";
import { listIfPresent } from "../machine/files.ts";
import { agentsStateDir, type Home } from "../machine/home.ts";
import { withLock } from "../machine/lock.ts";
import { secondsSetting } from "../machine/settings.ts";
import { freeAgentName } from "../protocol/names.ts";
import { AGENT_BRANCHES, isSameRepo, onBranch } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import {
  findCandidates,
  nameCandidates,
  planCandidate,
  type Candidate,
} from "../setup/candidates.ts";
import { planEncryption } from "../setup/encryption.ts";
import { armTriggers, saveAgent } from "../setup/register.ts";
import { joinWaiting, listAwaited } from "../sharing/join.ts";
import { originFinder } from "../sources/encrypted-places.ts";
import { leaveOut, marksOf } from "../sources/left-out.ts";
import { listBranches, listNeighbours, wayTo, type Neighbour } from "./repo.ts";

/** Stands for the set-up among the known places, which are otherwise paths, and the marks of what is kept out. */
const SETUP = "set-up";

export const withCoverLock = <Result>(home: Home, work: () => Promise<Result>) =>
  withLock(path.join(commonDir(home), "lock"), secondsSetting("MEMKEEP_LOCK_WAIT_SECONDS"), work);

const listEver = (home: Home) => [
  ...new Set([...listAgents(home), ...listIfPresent(agentsStateDir(home))]),
];

/** The projects and folders that are not new: those of every agent, even one that was removed or whose config has a typo. */
export function listKnown(home: Home): string[] {
  const ofAgents = listEver(home).flatMap((name) => {
    const config = attempt(() => findConfig(home, name)) ?? findLastConfig(home, name);
    const own = attempt(() => readCoverageRecord(home, name).known) ?? [];
    if (!config) return own;
    const whole = hasSetup(config) ? SETUP : (config.project ?? []);
    return [whole, own, config.sources.map((source) => source.path)].flat();
  });
  return [...new Set([...(commonRepoOf(home).read()?.known ?? []), ...ofAgents])];
}

const placesOf = ({ policy, project, folders }: Candidate) =>
  policy ? [SETUP] : [project ?? [], folders].flat();

const knownAs = (home: Home, candidate: Candidate) => [
  ...placesOf(candidate),
  ...marksOf(home, candidate),
];

const isNamed = ({ suggestedName }: Candidate, name: string) =>
  freeAgentName(suggestedName, []).toLowerCase() === name.toLowerCase();

function isEncryptedHere(home: Home, candidate: Candidate): boolean {
  const findOrigin = originFinder(home);
  const places = candidate.policy ? [] : placesOf(candidate);
  return places.some((place) => findOrigin(realPath(place), candidate.project).length > 0);
}

/** What the owner removed on another machine, or encrypted on any, is not uploaded here against that wish. */
export function isKeptOut(
  home: Home,
  candidate: Candidate,
  neighbours: Neighbour[],
  keys?: Encryption,
) {
  const namesakes = neighbours.filter(({ name }) => isNamed(candidate, name));
  if (namesakes.some(({ isRemoved }) => isRemoved)) return true;
  const isEncrypted = namesakes.some((each) => each.isEncrypted || each.hasMovedToEncrypted);
  return !keys && (isEncrypted || isEncryptedHere(home, candidate));
}

/** A project that a shared agent is waiting for is matched first, and never becomes an agent of its own. */
export async function sortCandidates(home: Home, dirs: string[]) {
  const all = await findCandidates(home, dirs);
  const awaited = await listAwaited(
    home,
    all.flatMap(({ project }) => project ?? []),
  );
  const known = [...listKnown(home), ...awaited];
  const isNew = (candidate: Candidate) =>
    !candidate.leftOut && !knownAs(home, candidate).some((mark) => known.includes(mark));
  return { fresh: all.filter(isNew), leftOut: all.filter((each) => !isNew(each)) };
}

/** A name must be free in the repo too, and a removed agent keeps its own. */
export function nameFresh(home: Home, fresh: Candidate[], branches: string[]) {
  const own = listEver(home).filter(
    (name) => listAgents(home).includes(name) || findLastConfig(home, name),
  );
  const others = branches.flatMap((branch) =>
    branch.startsWith(AGENT_BRANCHES) ? (branch.split("/")[1]?.toLowerCase() ?? []) : [],
  );
  return nameCandidates(home, fresh, { own, others });
}

export const placeIn = (repo: string, { name }: AgentConfig) =>
  onBranch(repo, AGENT_BRANCHES + name);

/** The keys that the machine's agents have today come first, since `recipients` may have withdrawn those of `init`. */
export async function encryptionOfNew(home: Home, common: Omit<CommonRepo, "known" | "triggers">) {
  const wishes = { encrypt: common.recoveryKeys.length > 0, plain: common.isPlain, dryRun: true };
  const planned = await planEncryption(home, { name: "new" }, wishes);
  if (!planned || planned.recoveryKeys.length > 0) return planned;
  const encrypted = readValidConfigs(home).filter(({ encryption }) => encryption);
  const model = encrypted.find(({ remote }) => isSameRepo(remote, common.remote)) ?? encrypted[0];
  return {
    ...NEW_ENCRYPTION,
    recoveryKeys: model?.encryption?.recoveryKeys ?? common.recoveryKeys,
  };
}

/** Returns the new agents, which have had no run yet. It contacts the remote only if there is a new project, to find a free name. */
export async function coverNewProjects(home: Home, dirs: string[] = []): Promise<string[]> {
  const common = commonRepoOf(home).read();
  if (!common) return [];
  return withCoverLock(home, async () => {
    await joinWaiting(home, dirs[0]);
    const known = listKnown(home);
    commonRepoOf(home).write({ ...common, known });
    const { fresh, leftOut } = await sortCandidates(home, dirs);
    // A tool's folder outlives its project, and may then no longer show whose it was.
    const folders = leftOut.flatMap((each) => (each.leftOut === "itself" ? each.folders : []));
    leaveOut(home, marksOf(home, { folders }));
    if (fresh.length === 0) return [];
    const way = wayTo(home, common.remote);
    const [branches, encryption] = [await listBranches(way), await encryptionOfNew(home, common)];
    const namesakes = branches.filter((branch) =>
      fresh.some((each) => isNamed(each, branch.slice(AGENT_BRANCHES.length))),
    );
    const neighbours = await listNeighbours(home, way, common.remote, namesakes);
    const keptOut = fresh.filter((each) => isKeptOut(home, each, neighbours, encryption));
    commonRepoOf(home).write({
      ...common,
      known: [...known, ...keptOut.flatMap((each) => knownAs(home, each))],
    });
    const wanted = fresh.filter((each) => !keptOut.includes(each));
    const added: string[] = [];
    for (const named of nameFresh(home, wanted, branches)) {
      // One that cannot be planned stays uncovered, which `status` and `doctor` tell.
      const planned = await planCandidate(home, named).catch(() => null);
      if (!planned) continue;
      const config = { ...planned, remote: placeIn(common.remote, planned), encryption };
      updateCoverageRecord(home, config.name, { isUnasked: true });
      await armTriggers(home, await saveAgent(home, config), common.triggers);
      added.push(config.name);
    }
    return added;
  });
}
