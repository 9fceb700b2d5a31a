/** A restore from end to end: read the backup, plan against the targets, then write. */
import { isDeepStrictEqual } from "node:util";
import { planAdoption } from "../backup/adopt.ts";
import { keepAsCache } from "../backup/cache.ts";
import { withFreshClone } from "../backup/fresh-clone.ts";
import { ledgerOf } from "../backup/ledger.ts";
import { findAccepted, viewFromOutside, type OutsideView } from "../backup/members.ts";
import { ordinaryRequest, type LocalAgent } from "../backup/request.ts";
import { loadState, readStoredState, writeStoredState } from "../backup/state.ts";
import { noteWhatIsLeftOut } from "../backup/take-in.ts";
import { meetPurgeFirst } from "../backup/tip.ts";
import {
  findConfig,
  readConfig,
  writeConfig,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { receive } from "../core/receive.ts";
import { markLeftBehind } from "../discovery/coverage.ts";
import { assignMemory } from "../discovery/project-memory.ts";
import { keyringOf, remoteOf } from "../hosts/transport.ts";
import { restoreRequestSchema } from "../machine/agent-state.ts";
import { warning } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { unsettledOf } from "../machine/machine-restore.ts";
import { readTraces } from "../machine/purged.ts";
import { applyPlan, HAS_PURGED } from "../placement/apply.ts";
import { readContents } from "../placement/contents.ts";
import { isWrite } from "../placement/plan.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { SafetyCopy } from "../placement/safety-copy.ts";
import { isLike } from "../placement/stored-sources.ts";
import { projectOf, situate } from "../placement/targets.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { refuseMoved, type Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";
import { checkRestored } from "../reporting/unrestored.ts";
import { isBundle } from "../repository/bundle.ts";
import type { Repository } from "../repository/repository.ts";
import { listMixedFolders, rememberEncrypted } from "../sources/encrypted-places.ts";
import { leaveOut } from "../sources/left-out.ts";
import { leaveWordForAgent } from "./briefing.ts";
import { encryptionAfter } from "./keys.ts";
import { findLost, moveWorktreesAside, type LostText } from "./lost.ts";
import { findCommit, parseMoment } from "./moment.ts";
import { moveIn, type MoveIn, type MoveInMeans } from "./move-in.ts";
import { prepare, type Clone, type Restoration } from "./prepare.ts";
import { chooseRemote, findOwnConfig } from "./registration.ts";

/** The config is saved only once every file is back, so that the same command can be run again. */
async function saveConfig(done: Restoration) {
  const { home, request, local, contents, config, unwritten, leftBehind } = done;
  // A file with purged text is the exception, because only a registered agent can be purged.
  if (!config || unwritten.some(({ cause }) => cause !== HAS_PURGED)) return null;
  const isAdoption = request.takeOver && !contents.manifest;
  const saved = isAdoption ? (await planAdoption(home, config, contents.commit)).config : config;
  await writeConfig(home, saved);
  leaveOut(home, contents.manifest?.leftOut ?? []);
  noteWhatIsLeftOut(home, saved);
  const withheld = contents.manifest?.withheld ?? [];
  if (listMixedFolders(saved.sources).some(({ stored }) => withheld.includes(stored)))
    rememberEncrypted(home, { name: saved.name });
  const isOld = (source: Source) => !saved.sources.some(({ path }) => path === source.path);
  const old = local?.sources.filter(isOld).map(({ path }) => path) ?? [];
  if (leftBehind.length === 0) markLeftBehind(home, saved.name, old);
  return saved;
}

/** What the owner names is settled. Nothing is kept of a restore that passes the check, so later changes are not laid to it. */
function noteUnsettled(
  { home, local, sources }: Restoration,
  config: AgentConfig,
  asked: RestoreRequest,
  settled: MoveIn | null,
): void {
  const record = unsettledOf(home, config.name);
  const isMain = isLike({ kind: "memory" });
  const { readBy } = sources.find(isMain) ?? {};
  const first = { folder: { readBy }, project: true, checkout: settled?.codeDir };
  const open = local ? record.read() : first;
  if (!open) return;
  record.write({
    folder: asked.named.some(isMain) ? undefined : open.folder,
    project: open.project && asked.project === undefined,
    checkout: asked.clone === false || asked.project ? settled?.codeDir : open.checkout,
  });
  if (checkRestored(home, config).length === 0) record.write(null);
}

/** What the check of a restored agent finds, as warnings. */
export const warnOfGaps = (home: Home, config: AgentConfig) =>
  checkRestored(home, config).map(({ message, remedies: [remedy = ""] }) =>
    warning(config.name, message, remedy),
  );

const ACCESS_REMEDY =
  "Check the address, the network and this machine's access to the repo, then run this again. On GitHub, --owner OWNER in place of --remote gets this machine a key.";

/** The usual remedies are for a registered agent, which this machine may not have yet. */
export function withAccessRemedy(error: unknown): never {
  const { code, message } = asFailure(error);
  const refusal = (remedy: string) => new Failure(code, { message, remedy, cause: error });
  if (code === "key-wrong")
    throw refusal("Give --identity a file with one of this backup's recovery keys.");
  if (code === "remote-plain")
    throw refusal(
      "Check the address. If this backup was encrypted, find out who replaced it. If it never was, leave out --identity, and restore it under a name that no encrypted agent has.",
    );
  throw /^remote-(auth|not-found|host-key|unreachable|timeout)$/.test(code)
    ? refusal(ACCESS_REMEDY)
    : error;
}

interface Circumstances extends MoveInMeans {
  now: Date;
  /** Is told of a backup that other machines share, before any question and any write. */
  onShared?: (outside: OutsideView) => void;
}

/** Whether this request covers all of an earlier restore that was cut short. */
function isRepeat(home: Home, { agent, only }: RestoreRequest): boolean {
  const { unfinished } = readStoredState(home, agent);
  return !!unfinished && (only === undefined || only === unfinished.only);
}

/** Records the request for `--resume`, or clears that record. `--lost` needs none: the open loss says what is missing. */
function noteUnfinished({ home, request, contents }: Restoration, isFinished: boolean) {
  const state = readStoredState(home, request.agent);
  if (request.lost || (state.unfinished ? !isRepeat(home, request) : isFinished)) return;
  const remote = request.remote && withoutCredentials(request.remote);
  const again = { ...request, remote, at: request.at && contents.commit };
  const unfinished = isFinished ? undefined : restoreRequestSchema.parse(again);
  writeStoredState(home, request.agent, { ...state, unfinished });
}

async function carryOut(repo: Repository, planned: Restoration, { now }: Circumstances) {
  const { home, request, contents, targets, steps, unwritten, receipt } = planned;
  if (request.dryRun) return planned;
  // Before any file, so that no other project can be given a half-restored folder.
  assignMemory(
    targets.map(({ path }) => path),
    projectOf(planned),
  );
  if (contents.manifest?.encryption) {
    const sources = targets.map(({ source, path }) => ({ ...source, path }));
    rememberEncrypted(home, {
      name: request.agent,
      project: projectOf(planned),
      sources,
    });
  }
  if (steps.some(isWrite)) noteUnfinished(planned, false);
  const safety = new SafetyCopy(home, request.agent, now);
  const asRestored = { id: contents.manifest?.agent.id, name: request.agent, sources: targets };
  const remote = request.remote ?? planned.local?.remote ?? "";
  const traces = readTraces(home, { ...asRestored, remote });
  const write = async () => {
    const applied = await applyPlan({ repo, commit: contents.commit }, planned, safety, traces);
    const made = new Set(applied.steps);
    return { applied, failed: steps.flatMap((step) => (made.has(step) ? [] : step.stored)) };
  };
  const { applied } = await (receipt
    ? receive(ledgerOf(receipt.agent), receipt, write, now.getTime())
    : write());
  // A file that was blocked when it was planned would be blocked again, so it leaves nothing to resume.
  if (applied.unwritten.length === unwritten.length) noteUnfinished(planned, true);
  const done = { ...planned, ...applied };
  return { ...done, config: await saveConfig(done) };
}

async function restoreLost(
  home: Home,
  request: RestoreRequest,
  clone: Clone,
  circumstances: Circumstances,
) {
  const { repo } = clone;
  let config = readConfig(home, request.agent);
  const agent = { home, config, machine: readMachine(home) };
  const { byCommit, setAside } = await findLost(agent, clone, request, circumstances.now.getTime());
  const restorations: Restoration[] = [];
  for (const [commit, paths] of byCommit) {
    const situation = situate(home, request, config, await readContents(repo, commit));
    config = await moveWorktreesAside(situation, config, paths);
    const planned = await prepare({ ...situation, local: config }, { ...clone, paths });
    restorations.push(await carryOut(repo, planned, circumstances));
  }
  return { restorations, setAside };
}

/** Whether all of the newest backup goes to where this machine's backups will read it. */
function isCatchingUp({ at, only, named, project, takeOver }: RestoreRequest): boolean {
  const isToSources = takeOver || (named.length === 0 && project === undefined);
  return isToSources && at === undefined && only === undefined;
}

/** The manifest that this machine last agreed with. Null where the history does not have it. */
async function readAgreed(agent: LocalAgent, repo: Repository): Promise<Manifest | null> {
  const commit = loadState(agent).base?.commit;
  return commit && (await repo.resolveCommit(commit)) ? repo.readManifest(commit) : null;
}

/** The caller holds the agent's lock, unless it is a dry run. */
export async function restoreCommit(
  home: Home,
  asked: RestoreRequest,
  clone: Clone,
  circumstances: Circumstances,
) {
  const { repo, remote, tip } = clone;
  const request = { ...asked, resume: asked.resume ?? isRepeat(home, asked) };
  if (tip === null) {
    throw new Failure("restore-not-found", {
      message: `${withoutCredentials(remote)} is empty.`,
      remedy:
        "Check the remote's address. If the repo was made anew, download the backup from the agent's page on the dashboard, and add --bundle FILE.",
    });
  }
  // Even with --at, it is the newest manifest that says whose backup this is.
  const manifest = refuseMoved(await repo.readManifest(tip));
  const config = findConfig(home, request.agent);
  const local = findOwnConfig(home, request, { config, remote, manifest });
  const { at, dryRun } = request;
  const commit = at === undefined ? tip : await findCommit(repo, tip, at, circumstances.now);
  const agent = local && { home, config: local, machine: readMachine(home) };
  if (agent && manifest && !dryRun) await meetPurgeFirst(ordinaryRequest(agent), manifest);
  const agreed = agent && isCatchingUp(request) ? await readAgreed(agent, repo) : null;
  const hasOther = (key: "rules" | "encryption") =>
    !!agreed && !isDeepStrictEqual(agreed[key], manifest?.[key]);
  const isWriter = manifest?.machine.id === agent?.machine.id;
  // Another copy of this machine has changed the agent's settings since this one last backed up.
  const behind =
    isWriter && (hasOther("rules") || hasOther("encryption")) ? agreed?.rules : undefined;
  const encryption = await encryptionAfter(home, request, {
    local,
    manifest,
    openers: clone.openers,
    isBehind: !!behind || (!!agent && !!request.takeOver && (!isWriter || !agreed)),
  });
  // What no member has signed waits for a pull, unless the owner names its snapshot.
  const isNewest = at === undefined;
  const outside =
    isNewest && manifest ? await viewFromOutside(agent, repo, tip, manifest.agent.id) : null;
  if (outside) circumstances.onShared?.(outside);
  const accepted = agent && isNewest ? await findAccepted(agent, repo, tip) : null;
  const contents = await readContents(repo, commit, accepted ?? outside?.accepted);
  const settled = await moveIn(situate(home, request, local, contents), circumstances);
  const situation = situate(home, settled?.request ?? request, local, contents);
  const planned = await prepare(situation, { ...clone, behind, encryption });
  const done = await carryOut(repo, planned, circumstances);
  if (!dryRun && done.unwritten.length === 0) leaveWordForAgent(done);
  if (!dryRun && done.config) noteUnsettled(done, done.config, asked, settled);
  if (request.takeOver && !dryRun && !request.bundle && done.config?.remote === remote)
    keepAsCache(home, request.agent, repo);
  return { ...done, moveIn: settled, outside };
}

interface Restored extends Pick<LostText, "setAside"> {
  /** One, or for `--lost`, one for each commit that has some of the lost text. */
  restorations: Restoration[];
}

export function restore(
  home: Home,
  request: RestoreRequest,
  circumstances: Circumstances,
): Promise<Restored> {
  const { agent, at, lost, dryRun } = request;
  const fetchAndRestore = async () => {
    // A mistyped time is refused before anything is fetched.
    if (at !== undefined) parseMoment(at, circumstances.now);
    const config = findConfig(home, agent);
    const remote = chooseRemote(request, config);
    const source = request.bundle ?? remote;
    const isExpected =
      request.identity !== undefined ||
      (config?.encryption && (request.takeOver || config.remote === remote));
    const transport = {
      ...remoteOf(home, { name: agent, remote: source }),
      // The dashboard's copy of a backup that it may read is in the clear.
      keyring: keyringOf(home, agent, !!isExpected && !isBundle(source)),
      // The past may be nowhere else, and neither of these passes for the newest notes.
      readsBelowMark: !!lost || at !== undefined,
    };
    return withFreshClone(home, transport, async (repo, { commit: tip, openers }) => {
      const clone = { repo, remote, tip, openers };
      if (lost && at === undefined) return restoreLost(home, request, clone, circumstances);
      const done = await restoreCommit(home, request, clone, circumstances);
      return { restorations: [done], setAside: [] };
    });
  };
  const withRemedy = (error: unknown) => {
    const { code, message, path = "URL" } = asFailure(error);
    if (code !== "agent-moved-out" || request.remote === undefined) return withAccessRemedy(error);
    const remedy = `Run this again with ${shellCommand("--remote", path)}`;
    throw new Failure(code, { message, remedy });
  };
  const work = () => fetchAndRestore().catch(withRemedy);
  // Under the lock, no backup can take half-restored sources for the truth.
  return dryRun ? work() : withAgentLock(home, agent, work);
}

export const hasGaps = ({ leftOut, heldBack }: Restoration) => leftOut.length + heldBack.length > 0;
