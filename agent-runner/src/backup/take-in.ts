/** Keeps an agent covered: before a run, it takes in what has appeared since the agent was added. */
import fs from "node:fs";
import { basename, join, relative } from "node:path";
import {
  FOUND_PREFIX,
  readValidConfigs,
  writeConfig,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { covererFinder } from "../discovery/discover.ts";
import { attempt, isGone, realPath } from "../discovery/look.ts";
import {
  findPrivateFiles,
  findProjectOf,
  findUncoveredMemory,
} from "../discovery/project-parts.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { placeInProject, withFound, withMemory } from "../discovery/source-names.ts";
import { findTrackers, findUncoveredTrackers, listLiveTrackers } from "../discovery/trackers.ts";
import { findRemovals } from "../git/checkout.ts";
import { toRawPath } from "../git/repo-path.ts";
import { asCodeRepo } from "../hosts/resolve-remote.ts";
import { readCoverageRecord, updateCoverageRecord } from "../machine/coverage-record.ts";
import { configPath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { stopAwaiting } from "../machine/machine-restore.ts";
import { readMembership } from "../machine/membership.ts";
import { identityOf } from "../machine/paths.ts";
import { AGENT_BRANCHES, branchOf, isSameRepo } from "../protocol/remote-url.ts";
import type { Notice } from "../protocol/report.ts";
import { hasSetup } from "../protocol/setup.ts";
import { readRuns } from "../reporting/run-log.ts";
import { originOfCheckout } from "../sources/checkout.ts";
import { leftOutFinder, takeBack } from "../sources/left-out.ts";
import { withholder } from "../sources/listing.ts";
import { notice } from "./notices.ts";
import type { LocalAgent } from "./request.ts";
import { loadState } from "./state.ts";

const pathsOf = (sources: Source[]) => sources.map(({ path }) => path);

function describeProject({ project }: AgentConfig) {
  const identity = project && identityOf(project);
  return identity ? { project: { path: project, identity } } : {};
}

/** For an agent that was just saved. Memory or a tracker of its project that it does not name was left out on purpose. */
export function noteWhatIsLeftOut(home: Home, config: AgentConfig): void {
  const { name, project, sources } = config;
  const record = readCoverageRecord(home, name);
  const isSeen = record.known !== undefined && record.project?.path === project;
  const leftOut = project && !isSeen ? findUncoveredMemory(project, [config]) : [];
  updateCoverageRecord(home, name, {
    known: [...new Set([...(record.known ?? []), ...pathsOf(sources), ...leftOut])],
    passedOver: (isSeen && record.passedOver) || findTrackers(project).usual,
    ...describeProject(config),
  });
  takeBack(home, config);
  stopAwaiting(home, config.remote);
}

/** An agent from an earlier release has no record. A folder that is older than its config is taken to be left out on purpose. */
function guessLeftOut(home: Home, { name }: AgentConfig, folders: string[]): string[] {
  const savedAtMs = fs.statSync(configPath(home, name)).mtimeMs;
  return folders.filter(
    (folder) => (attempt(() => fs.statSync(folder).birthtimeMs) ?? 0) <= savedAtMs,
  );
}

/** Drops a source that memkeep added, such as a worktree's, once it is gone and a verified run has found no loss in it. */
function withoutSpent(home: Home, { name, sources }: AgentConfig): Source[] {
  const gone = sources.filter((each) => each.name?.startsWith(FOUND_PREFIX) && isGone(each.path));
  const [last] = gone.length > 0 ? readRuns(home, name, 1) : [];
  const empty = last?.outcome === "verified" ? last.sources.filter(({ files }) => files === 0) : [];
  return sources.filter(
    (each) => !gone.includes(each) || !empty.some(({ path }) => path === each.path),
  );
}

export const sharerOf = (home: Home, project: string) => ({
  project,
  machineId: readMachine(home).id,
});

function findSources(home: Home, config: AgentConfig): { sources: Source[]; known: string[] } {
  const { name, project } = config;
  const { known: recorded, passedOver = findTrackers(project).usual } = readCoverageRecord(
    home,
    name,
  );
  const kept = withoutSpent(home, config);
  const spent = pathsOf(config.sources.filter((source) => !kept.includes(source)));
  const agents = readValidConfigs(home);
  const folders = project ? findUncoveredMemory(project, agents) : [];
  const known = (recorded ?? guessLeftOut(home, config, folders)).filter(
    (path) => !spent.includes(path),
  );
  const findLeftOut = leftOutFinder(home);
  const isNew = (path: string) => !known.includes(path) && !findLeftOut({ folders: [path] });
  if (!hasSetup(config)) {
    const files = project ? findPrivateFiles(project, agents) : [];
    // A project often has a note before it has a board.
    const [path] =
      listLiveTrackers(config).length > 0
        ? []
        : findUncoveredTrackers(config, agents).filter(
            (each) => isNew(each) && !passedOver.includes(each),
          );
    const sharer = readMembership(home, name) && project ? sharerOf(home, project) : undefined;
    // An agent that began with no notes gets its project's own folder as its main one.
    const lacksMain =
      !sharer && !kept.some((own) => own.kind === "memory" && own.name === undefined);
    const main = folders
      .filter(
        (each) =>
          lacksMain && isNew(each) && !!project && placeInProject(each, project)?.endsWith(":"),
      )
      .slice(0, 1);
    const others = [...files, ...folders].filter((each) => isNew(each) && !main.includes(each));
    const sources = withFound(withMemory(kept, main), others, sharer);
    return { sources: path ? [{ kind: "tracker", path }, ...sources] : sources, known };
  }
  const taken = agents.flatMap((agent) =>
    hasSetup(agent) ? pathsOf(agent.sources).map(realPath) : [],
  );
  const more = findSetupSources()
    .filter(({ path }) => isNew(path) && !taken.includes(realPath(path)))
    .filter((source) => !kept.some((own) => own.name === source.name));
  return { sources: [...kept, ...more], known };
}

/** The owner did not ask for such an agent, so its runs say that it is new until one has been proved. */
export function describeNewAgent(agent: LocalAgent): Notice[] {
  const { name, project, sources } = agent.config;
  if (!readCoverageRecord(agent.home, name).isUnasked || loadState(agent).seen) return [];
  const path = project ?? sources[0]?.path;
  return [
    notice("agent-added", `${path} is new, and is backed up from now on as "${name}".`, { path }),
  ];
}

/** A restore clones from `code_repo`, and `join` matches by it. It follows the project's origin, unless the owner has changed it. */
function followOrigin({ project, codeRepo }: AgentConfig, last: string | undefined) {
  const origin = asCodeRepo(project && originOfCheckout(project)) ?? last;
  const isUntouched = codeRepo && last ? isSameRepo(codeRepo, last) : codeRepo === last;
  return { origin, codeRepo: isUntouched && origin !== last ? origin : codeRepo };
}

/** An agent that `init` added while its project was away, as on a disk that was not mounted, gets it once it is back. */
function withReturnedProject(home: Home, config: AgentConfig): AgentConfig {
  const main = config.sources.find(({ kind, name }) => kind === "memory" && name === undefined);
  if (config.project || !main || !branchOf(config.remote)?.startsWith(AGENT_BRANCHES))
    return config;
  const project = !readCoverageRecord(home, config.name).project && findProjectOf(main.path);
  const isFree = project && !readValidConfigs(home).some((other) => other.project === project);
  return isFree ? { ...config, project } : config;
}

/** The new names of the boards that a commit has renamed. Git is asked only until a run has settled their going. */
async function findRenamedBoards(home: Home, config: AgentConfig): Promise<Source[]> {
  const { name, project = "", sources } = config;
  const live = listLiveTrackers(config);
  const gone = sources.filter(({ kind, path }) => kind === "tracker" && !live.includes(path));
  if (gone.length === 0) return [];
  const [last] = readRuns(home, name, 1);
  const isSettled = ({ path }: Source) =>
    last?.outcome === "verified" &&
    !last.sources.some((each) => each.path === path && each.files > 0);
  const asked = gone.filter((each) => !isSettled(each)).map(({ path }) => relative(project, path));
  const { known = [] } = readCoverageRecord(home, name);
  // One that kept its name, as in an archive folder, would clash with the board that follows it.
  return [...(await findRemovals(project, new Set(asked)))]
    .flatMap(([from, { to = from }]) => (basename(to) === basename(from) ? [] : join(project, to)))
    .filter((path) => !isGone(path) && !known.includes(path) && !covererFinder([config])(path))
    .map((path) => ({ kind: "tracker", path }));
}

/** Adds new sources and the origin to the config. Each is added only once, so one that the owner then takes out stays out. */
export async function takeIn(
  home: Home,
  stored: AgentConfig,
): Promise<{ config: AgentConfig; notices: Notice[] }> {
  const before = withReturnedProject(home, stored);
  if (!before.project && !hasSetup(before)) return { config: before, notices: [] };
  const renamed = await findRenamedBoards(home, before);
  const { sources: found, known } = findSources(home, {
    ...before,
    sources: [...renamed, ...before.sources],
  });
  const sources = found.filter(
    (source) =>
      before.sources.includes(source) ||
      !withholder(home, before)(toRawPath(realPath(source.path))),
  );
  const added = sources.filter((source) => !before.sources.includes(source));
  const record = readCoverageRecord(home, before.name);
  const { origin, codeRepo } = followOrigin(before, record.origin);
  const config = { ...before, sources, codeRepo };
  const hasNewOrigin = config.codeRepo !== before.codeRepo;
  if (
    added.length > 0 ||
    sources.length < before.sources.length ||
    hasNewOrigin ||
    before !== stored
  )
    await writeConfig(home, config);
  updateCoverageRecord(home, config.name, {
    known: [...new Set([...known, ...pathsOf(sources)])],
    passedOver: record.passedOver ?? findTrackers(config.project).usual,
    origin,
    ...describeProject(config),
  });
  const notices = added.map(({ path }) =>
    notice("source-added", `${path} has appeared, and is backed up from now on.`, { path }),
  );
  return { config, notices };
}
