/** Keeps an agent covered: before a run, it takes in what has appeared since the agent was added. */
import fs from "node:fs";
import { basename } from "node:path";
import {
  FOUND_PREFIX,
  readValidConfigs,
  writeConfig,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { leftOutFinder, takeBack } from "../discovery/left-out.ts";
import { attempt, isGone, realPath } from "../discovery/look.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import {
  findPrivateFiles,
  findUncoveredMemory,
  originOfCheckout,
  PRIVATE_FILES,
} from "../discovery/project-parts.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { withFound } from "../discovery/source-names.ts";
import { findTrackers, findUncoveredTrackers } from "../discovery/trackers.ts";
import { toRawPath } from "../git/repo-path.ts";
import { asCodeRepo } from "../hosts/resolve-remote.ts";
import { readCoverageRecord, updateCoverageRecord } from "../machine/coverage-record.ts";
import { configPath, resolvePath, type Home } from "../machine/home.ts";
import { identityOf } from "../machine/paths.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Notice } from "../protocol/report.ts";
import { hasSetup } from "../protocol/setup.ts";
import { readRuns } from "../reporting/run-log.ts";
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
  const leftOut = [
    ...(project && !isSeen ? findUncoveredMemory(project, [config]) : []),
    ...(isSeen && record.knowsTrackers ? [] : findTrackers(project).usual),
  ];
  const known = [...new Set([...(record.known ?? []), ...pathsOf(sources), ...leftOut])];
  updateCoverageRecord(home, name, { known, knowsTrackers: true, ...describeProject(config) });
  takeBack(home, config);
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

function findSources(home: Home, config: AgentConfig): { sources: Source[]; known: string[] } {
  const { name, project } = config;
  const { known: recorded, knowsTrackers } = readCoverageRecord(home, name);
  const kept = withoutSpent(home, config);
  const spent = pathsOf(config.sources.filter((source) => !kept.includes(source)));
  const agents = readValidConfigs(home);
  const folders = project ? findUncoveredMemory(project, agents) : [];
  const known = (recorded ?? guessLeftOut(home, config, folders))
    .concat(knowsTrackers ? [] : findTrackers(project).usual)
    .filter((path) => !spent.includes(path));
  const findLeftOut = leftOutFinder(home);
  const isNew = (path: string) => !known.includes(path) && !findLeftOut({ folders: [path] });
  if (!hasSetup(config)) {
    const files = project ? findPrivateFiles(project, agents) : [];
    // A project often has a note before it has a board.
    const [path] = findUncoveredTrackers(config, agents).filter(isNew);
    const sources = withFound(kept, [...files, ...folders].filter(isNew));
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

/** A project often gets its origin after its first notes. A restore clones from it, and `join` matches by it. */
const findCodeRepo = ({ project }: AgentConfig) => asCodeRepo(project && originOfCheckout(project));

/** Adds new sources and the origin to the config. Each is added only once, so one that the owner then takes out stays out. */
export async function takeIn(
  home: Home,
  before: AgentConfig,
): Promise<{ config: AgentConfig; notices: Notice[] }> {
  if (!before.project && !hasSetup(before)) return { config: before, notices: [] };
  const { sources: found, known } = findSources(home, before);
  const sources = found.filter(
    (source) =>
      before.sources.includes(source) ||
      !withholder(home, before)(toRawPath(realPath(source.path))),
  );
  const added = sources.filter((source) => !before.sources.includes(source));
  const { hadOrigin } = readCoverageRecord(home, before.name);
  const codeRepo = before.codeRepo ?? (hadOrigin ? undefined : findCodeRepo(before));
  const config = { ...before, sources, codeRepo };
  const hasNewOrigin = config.codeRepo !== before.codeRepo;
  if (added.length > 0 || sources.length < before.sources.length || hasNewOrigin)
    await writeConfig(home, config);
  updateCoverageRecord(home, config.name, {
    known: [...new Set([...known, ...pathsOf(sources)])],
    knowsTrackers: true,
    hadOrigin: codeRepo === undefined ? hadOrigin : true,
    ...describeProject(config),
  });
  const notices = added.map(({ path }) =>
    notice("source-added", `${path} has appeared, and is backed up from now on.`, { path }),
  );
  return { config, notices };
}

/** Adds what another member has found in the project, such as a private file, at its place in this one. */
export function withOthersFinds(home: Home, config: AgentConfig, theirs: Manifest): AgentConfig {
  const { name: agent, project } = config;
  if (!project || !theirs.project) return config;
  const livedIn = resolvePath(theirs.project, home.userDir);
  const taken = [...(readCoverageRecord(home, agent).known ?? []), ...pathsOf(config.sources)];
  const sources = [...config.sources];
  for (const { kind, name, path: label, waiting } of theirs.sources) {
    if (!name?.startsWith(FOUND_PREFIX) || waiting || sources.some((own) => own.name === name))
      continue;
    const memory = resolvePath(label, home.userDir);
    const path = relocateMemory({ memory, project: livedIn }, project);
    if (!path || taken.includes(path)) continue;
    taken.push(path);
    if (PRIVATE_FILES.includes(basename(path)) || recognise(path, project))
      sources.push({ kind, name, path });
  }
  return sources.length > config.sources.length ? { ...config, sources } : config;
}
