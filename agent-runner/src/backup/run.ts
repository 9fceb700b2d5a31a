/** A backup run from end to end. Whatever goes wrong, it ends as a run with an outcome. */
import {
  keepLastConfig,
  readConfig,
  requireAgentName,
  type AgentConfig,
} from "../config/config.ts";
import { attempt } from "../discovery/look.ts";
import { GitError } from "../git/process.ts";
import { toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { membershipOf, selfIn } from "../machine/membership.ts";
import { EXIT, worstExit, type ExitCode } from "../protocol/codes.ts";
import { asFailure, type Failure } from "../protocol/failure.ts";
import { hasOpenLoss } from "../protocol/gone.ts";
import type { Run } from "../protocol/report.ts";
import { listSome } from "../protocol/text.ts";
import { DAY } from "../protocol/time.ts";
import { exposureOf, sendOutbox, type Delivery } from "../reporting/outbox.ts";
import type { Repository } from "../repository/repository.ts";
import { compact, compactOwnDisk } from "../repository/upkeep.ts";
import { unschedule } from "../schedule/schedule.ts";
import { rememberEncrypted, rememberPlaces } from "../sources/encrypted-places.ts";
import { eraseSetAside, findCache, openCache, repairCache, setAside } from "./cache.ts";
import { describeRun } from "./describe.ts";
import { notice } from "./notices.ts";
import { publish, type Publication } from "./publish.ts";
import { recordRun, type Remarks } from "./record.ts";
import { isReachable } from "./remote.ts";
import type { Look, RunRequest } from "./request.ts";
import { loadState, refuseEditedRemote, updateState } from "./state.ts";
import { describeNewAgent, takeIn } from "./take-in.ts";
import { describeUpgrade } from "./upgrade-notices.ts";

export interface BackupOptions extends Remarks {
  trigger: "timer" | "cycle" | "write" | "manual";
  acceptLoss?: boolean;
  takeOver?: boolean;
  reject?: boolean;
  look?: Look;
  onProgress?: (text: string) => void;
  now?: () => Date;
}

export interface BackupResult extends Delivery {
  run: Run;
}

function readRequest(home: Home, agent: string, options: BackupOptions): RunRequest {
  return {
    home,
    config: readConfig(home, agent),
    machine: readMachine(home),
    acceptLoss: options.acceptLoss ?? false,
    takeOver: options.takeOver ?? false,
    reject: options.reject ?? false,
    retired: options.retired,
    look: options.look,
    onProgress: options.onProgress ?? (() => undefined),
    now: options.now ?? (() => new Date()),
  };
}

/** The remedy is a new repo, which `put-back` then fills from what is set aside here. */
async function keepIfReplaced(request: RunRequest, repo: Repository, error: unknown) {
  if (!["remote-unrelated", "remote-plain"].includes(asFailure(error).code)) return;
  const { seen } = loadState(request);
  if (seen) await setAside(request.home, request.config.name, repo, seen.commit);
}

async function publishFromCache(request: RunRequest, { trustCache }: { trustCache: boolean }) {
  const { repo, isNew } = await openCache(request.home, request.config.name);
  const publication = await publish(request, repo, { trustCache: trustCache && !isNew });
  if ("error" in publication.ending) await keepIfReplaced(request, repo, publication.ending.error);
  // The backup is proved by now. A cache that cannot be packed is mended when it next fails a run.
  if (publication.pushed && "verified" in publication.ending)
    await Promise.allSettled([compact(repo), compactOwnDisk(publication.config.remote)]);
  return publication;
}

/** Checking the cache reads its whole history, so it takes a failure that damage can explain. */
async function mayBeTheCache(request: RunRequest, error: unknown): Promise<boolean> {
  const { code, message } = asFailure(error);
  // A transfer that git breaks off over a bad object looks like a dropped connection.
  if (code === "remote-unreachable") return isReachable(request);
  if (code === "push-rejected") return /unpack|missing|corrupt|fsck/i.test(message);
  return code === "remote-damaged" || error instanceof GitError;
}

async function publishMending(request: RunRequest): Promise<Publication> {
  const first = await publishFromCache(request, { trustCache: true });
  if ("verified" in first.ending || !(await mayBeTheCache(request, first.ending.error)))
    return first;
  const wasDamaged = await repairCache(request.home, request.config.name);
  if (!wasDamaged && !(first.ending.error instanceof GitError)) return first;
  const second = await publishFromCache(
    { ...request, config: first.config },
    { trustCache: false },
  );
  return { ...second, notices: [...first.notices, ...second.notices] };
}

/** A shared agent's run writes what is incoming, and then proves the sources as they have become. */
async function publishAndTake(request: RunRequest) {
  const first = await publishMending(request);
  const isBehind = "verified" in first.ending && !!first.candidate?.plan.waiting.length;
  const agent = { ...request, config: first.config, reject: false, takeOver: false };
  if (!isBehind) return first;
  const { writeSigned } = await import("./incoming.ts");
  // What cannot be written goes on waiting, and `pull` then says why.
  const taken = (await writeSigned(agent).catch(() => [])).map(({ stored }) => toTextPath(stored));
  if (taken.length === 0) return first;
  const second = await publishMending({
    ...agent,
    config: readConfig(agent.home, agent.config.name),
  });
  const message = `Taken in from the other machines: ${listSome(taken.sort())}.`;
  const notices = [...first.notices, notice("taken-in", message), ...second.notices];
  return { ...second, pushed: second.pushed ?? first.pushed, notices };
}

/** Otherwise what was set aside may be the only copy of something. */
export const mayForget = (run: Run) => run.outcome !== "failed" && !hasOpenLoss(run);

/** Backs up, and records the run. `problem` is why it could not be recorded. */
async function backUp(home: Home, agent: string, options: BackupOptions) {
  const { trigger, retired, forget, now = () => new Date() } = options;
  const startedAt = now();
  let config: AgentConfig | null = null;
  const record = (result: Publication | Failure) => {
    // From the state, so that a run that fails still tells of an open loss.
    const loss = attempt(() => config && loadState({ home, config, machine: readMachine(home) }));
    const run = describeRun({ agent, config, loss, trigger, startedAt, finishedAt: now() }, result);
    if (run.outcome !== "failed") attempt(() => config && keepLastConfig(home, config));
    if (run.failure?.code === "agent-moved")
      attempt(() => config && rememberEncrypted(home, { ...config, sources: [] }));
    // Only now, since this very run may be the one that finds the history rewound.
    const isForgotten = forget && mayForget(run);
    if (isForgotten) eraseSetAside(home, agent);
    // The dashboard cannot put marks into what it has set aside, so after a purge it erases that.
    const isPurgeDue = !!loss?.untoldPurge && loss.untoldPurge === loss.purges && mayForget(run);
    const problem = recordRun(home, run, config, {
      retired,
      forget: isForgotten || isPurgeDue || undefined,
    });
    if (config && isPurgeDue && !problem)
      updateState({ home, config, machine: readMachine(home) }, { untoldPurge: undefined });
    return { run, problem };
  };
  const publishAsConfigured = async () => {
    const request = readRequest(home, agent, options);
    refuseEditedRemote(request);
    rememberPlaces(home);
    const added = describeNewAgent(request);
    // A config that cannot be written must not cost the backup. `discover` still shows what is uncovered.
    const taken = await takeIn(home, request.config).catch(() => null);
    const publication = await publishAndTake({
      ...request,
      config: taken?.config ?? request.config,
    });
    config = publication.config;
    const upgraded = attempt(() => describeUpgrade(home, publication)) ?? [];
    return {
      ...publication,
      notices: [...added, ...(taken?.notices ?? []), ...upgraded, ...publication.notices],
    };
  };
  try {
    // Read before the lock too, so that a run that never gets it can still be reported in full.
    config = readConfig(home, agent);
    // Recorded under the lock, so that runs are numbered in the order in which they happened.
    return await withAgentLock(home, agent, async () =>
      record(await publishAsConfigured().catch(asFailure)),
    );
  } catch (error) {
    return record(asFailure(error));
  }
}

/**
 * A displaced machine fails once, and then starts no more runs of its own accord. Its hooks stay, so
 * that an agent which goes on working there is told, and what it writes is noticed.
 */
const standDown = (home: Home, agent: string) =>
  unschedule(home, agent).then(() => null, asFailure);

/**
 * The cache is the second copy of the history, so it is made whole by the first run that nobody waits for,
 * or else after a day. An adoption does not wait, since the repo was the only copy until then. A guest
 * is soon gone. That holds no lock, and the next run tries again if it fails.
 */
async function completeCache(home: Home, agent: string, { trigger }: BackupOptions) {
  const leftOut = findCache(home, agent)?.leftOut;
  if (leftOut?.sinceMs === undefined) return;
  const config = readConfig(home, agent);
  const membership = membershipOf({ home, config, machine: readMachine(home) });
  const isGuest = !!membership && selfIn(membership)?.role === "guest";
  const isDue = trigger === "timer" || (trigger !== "manual" && !isGuest);
  if (isDue || config.adopt || Date.now() - leftOut.sinceMs > DAY) await leftOut.fetchAll();
}

/** Throws only for a name that no agent can have. */
export async function runBackup(
  home: Home,
  agent: string,
  options: BackupOptions,
): Promise<BackupResult> {
  const { run, problem } = await backUp(home, requireAgentName(agent), options);
  const isExposed = run.failure?.code === "remote-exposed";
  const awaitsPrivacy = isExposed && options.trigger === "manual";
  const delivery = await sendOutbox(home, agent, { awaitsPrivacy });
  // The reply to this very run may be the one that clears the repo.
  if (isExposed && delivery.reply && exposureOf(home, agent).read() === null)
    return runBackup(home, agent, options);
  if (run.outcome !== "failed") await completeCache(home, agent, options).catch(() => undefined);
  const leftOver = run.failure?.code === "taken-over" ? await standDown(home, agent) : null;
  return {
    run,
    reply: delivery.reply,
    problem: problem ?? leftOver ?? delivery.problem,
  };
}

export function exitCodeOf(runs: Pick<Run, "outcome">[]): ExitCode {
  return worstExit(runs.map(({ outcome }) => (outcome === "verified" ? EXIT.ok : EXIT[outcome])));
}
