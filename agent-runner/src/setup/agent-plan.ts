/** From what was asked for to an agent's config. Nothing is written. */
import fs from "node:fs";
import {
  findConfig,
  findLastConfig,
  findSourcesProblem,
  listAgents,
  newAgentConfig,
  readValidConfigs,
  splitMemory,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { realPath } from "../discovery/look.ts";
import { findProjectMemory, recognise, relocateMemory } from "../discovery/project-memory.ts";
import { findPrivateFiles, findProjectOf } from "../discovery/project-parts.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { withFound, withMemory } from "../discovery/source-names.ts";
import { runGit } from "../git/process.ts";
import { asCodeRepo, resolveRemote } from "../hosts/resolve-remote.ts";
import { listIfPresent } from "../machine/files.ts";
import { agentsStateDir, resolvePath, type Home } from "../machine/home.ts";
import { usage } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { trackerFolderSchema } from "../protocol/manifest.ts";
import {
  BRANCH_RULE,
  branchOf,
  isBranchName,
  isSameRepo,
  onBranch,
  parseRemote,
  splitRemote,
  withoutCredentials,
} from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { privateFinder } from "../sources/left-out.ts";
import { withRulesFollowed } from "../sources/renamed.ts";

/** The flags of `add`. Whatever is left out stays as the agent's config has it. */
export interface Wishes {
  tracker?: string[];
  memory?: string[];
  project?: string;
  remote?: string;
  branch?: string;
  include?: string[];
  exclude?: string[];
  trackerFolder?: string;
  interval?: string;
  setup?: boolean;
}

export function absolute(home: Home, typed: string): string {
  // An unset shell variable would otherwise stand for the current folder.
  if (typed.trim() === "") throw usage("A path is empty.", "Name a file or folder.");
  return resolvePath(typed, home.userDir);
}

export function requireBranch(branch: string | undefined): string | undefined {
  if (branch === undefined || isBranchName(branch)) return branch;
  throw usage(`"${branch}" cannot be the backup's branch.`, `Use ${BRANCH_RULE}.`);
}

/** An agent keeps its branch for as long as it keeps its repo. */
function chooseRemote(home: Home, before: string, { remote, branch }: Wishes): string {
  const named = remote === undefined ? before : parseRemoteWish(home, remote);
  const kept = isSameRepo(named, before) ? branchOf(before) : undefined;
  return named && onBranch(named, requireBranch(branch) ?? branchOf(named) ?? kept);
}

export function parseRemoteWish(home: Home, typed: string): string {
  const remote = typed.trim();
  if (parseRemote(remote)) return remote;
  const { repo, branch } = splitRemote(remote);
  requireBranch(branch);
  const local = repo === "" || repo.includes("::") ? "" : resolvePath(repo, home.userDir);
  if (fs.existsSync(local)) return onBranch(local, branch);
  throw usage(
    `"${withoutCredentials(remote)}" is neither a git URL nor the path of a repo.`,
    "Use a URL such as git@github.com:OWNER/REPO.git, or let --create OWNER make the repo.",
  );
}

/** Pointing the config at a new, empty folder would make the old notes look deleted. */
function followProject(base: AgentConfig, source: Source, project: string): Source {
  const moved = relocateMemory({ memory: source.path, project: base.project }, project);
  if (!moved || realPath(moved) === realPath(source.path)) return source;
  if (!holdsNotes(source.path)) return { ...source, path: moved };
  throw usage(
    `In ${project} the agent uses ${moved}, but its notes are in ${source.path}.`,
    `Name the folder with --memory, or move the notes: ${shellCommand("memkeep", "restore", base.name, "--project", project)}`,
  );
}

/**
 * A folder that serves the whole machine, as Codex's does, is not one project's to wait for or to
 * back up a second time. It is taken all the same where the agent would have no source without it.
 */
function memoryOfProject(home: Home, name: string, project: string, hasSources: boolean): string[] {
  const covered = readValidConfigs(home)
    .filter((other) => other.name !== name)
    .flatMap(({ sources }) => sources.map((source) => source.path));
  const isWanted = (folder: string) => {
    const place = recognise(folder, realPath(project));
    const isProjects = !place || place.ofProject || place.inProject;
    return isProjects || (holdsNotes(folder) && !covered.includes(folder));
  };
  const found = findProjectMemory(project);
  return hasSources || found.some(isWanted) ? found.filter(isWanted) : found;
}

function chooseMemory(home: Home, base: AgentConfig, wishes: Wishes, project?: string): Source[] {
  const given = (wishes.memory ?? []).map(splitMemory).map(({ name, path: typed }): Source => ({
    kind: "memory",
    name,
    path: absolute(home, typed),
  }));
  const hasMoved = project && base.project !== undefined && project !== base.project;
  const kept = base.sources
    .filter(({ kind, name }) => kind === "memory" && !given.some((each) => each.name === name))
    .map((source) => (hasMoved ? followProject(base, source, project) : source));
  const memories = [...kept, ...given];
  const hasMain = memories.some(({ name }) => name === undefined);
  if (!project || hasMain) return memories;
  const hasSources = [...base.sources, ...given, ...(wishes.tracker ?? [])].length > 0;
  return withMemory(memories, memoryOfProject(home, base.name, project, hasSources));
}

function requireProject(home: Home, typed: string): string {
  const project = absolute(home, typed);
  if (fs.statSync(project, { throwIfNoEntry: false })?.isDirectory()) return project;
  throw usage(
    `The project ${project} is not a folder.`,
    "Name the folder that the agent works in.",
  );
}

async function originOf(project: string): Promise<string | undefined> {
  const { stdout } = await runGit(["-C", project, "config", "--get", "remote.origin.url"]);
  return asCodeRepo(stdout.toString("utf8").trim());
}

function parseInterval(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= LIMITS.intervalMinutes)
    return Number(typed);
  throw usage(
    `--interval cannot be "${typed}".`,
    `Use a whole number of minutes from 1 to ${LIMITS.intervalMinutes}.`,
  );
}

function parseTrackerFolder(typed: string): string {
  if (trackerFolderSchema.safeParse(typed).success) return typed;
  throw usage(`--tracker-folder cannot be "${typed}".`, "Use a plain name, such as tracker.");
}

/** An agent whose config is gone comes back as it was, if it is given its old repo and no sources. */
function findFormerConfig(home: Home, name: string, wishes: Wishes): AgentConfig | null {
  const { remote, tracker, memory, project } = wishes;
  const last = findLastConfig(home, name);
  if (!last || remote === undefined || (tracker ?? memory ?? project) !== undefined) return null;
  // The dashboard names the remote as it was reported.
  const spellings = [last.remote, resolveRemote(last.remote)];
  return spellings.includes(withoutCredentials(chooseRemote(home, last.remote, wishes)))
    ? last
    : null;
}

/** What the owner excluded stays out of an agent that is added again, and of another checkout's. */
function withEarlierExcludes(home: Home, config: AgentConfig): AgentConfig {
  const { name, project, codeRepo, sources, rules } = config;
  const isSameCode = (other: AgentConfig) =>
    !!codeRepo && isSameRepo(other.codeRepo ?? "", codeRepo);
  const wasHere = (other: AgentConfig) =>
    other.name === name ||
    (!!project && other.project === project) ||
    other.sources.some(({ path }) => sources.some((own) => own.path === path));
  const removed = listIfPresent(agentsStateDir(home))
    .filter((other) => !listAgents(home).includes(other))
    .flatMap((other) => findLastConfig(home, other) ?? []);
  const earlier = [
    removed.filter((other) => wasHere(other) || isSameCode(other)),
    readValidConfigs(home).filter((other) => other.project !== project && isSameCode(other)),
  ];
  const followed = earlier
    .flat()
    .map((each) => withRulesFollowed(each, { ...config, rules: each.rules }));
  const exclude = [...followed.flatMap((each) => each.rules.exclude), ...rules.exclude];
  return { ...config, rules: { ...rules, exclude: [...new Set(exclude)] } };
}

/** The remote is empty for a new agent that was given none. */
export async function planAgent(home: Home, name: string, wishes: Wishes): Promise<AgentConfig> {
  const known = findConfig(home, name) ?? findFormerConfig(home, name, wishes);
  const config = await planFrom(home, known ?? newAgentConfig(name, ""), wishes);
  return known ? config : withEarlierExcludes(home, config);
}

async function planFrom(home: Home, base: AgentConfig, wishes: Wishes): Promise<AgentConfig> {
  const { name } = base;
  if (wishes.setup || hasSetup(base)) return withWishes(home, planSetup(base, wishes), wishes);
  const named = wishes.project === undefined ? undefined : requireProject(home, wishes.project);
  const memories = chooseMemory(home, base, wishes, named);
  const trackers = wishes.tracker
    ? [...new Set(wishes.tracker.map((typed) => absolute(home, typed)))].map((tracker): Source => ({
        kind: "tracker",
        path: tracker,
      }))
    : base.sources.filter(({ kind }) => kind === "tracker");
  const sources = [...trackers, ...memories];
  const problem = findSourcesProblem(sources);
  if (problem) throw usage(`For ${name}, ${problem}`, "Use --tracker, --memory or --project.");

  // Knowing the project lets a run notice when it moves, and the agent starts on a new folder.
  const main = memories.find((source) => source.name === undefined);
  const project = named ?? base.project ?? (main && findProjectOf(main.path));
  const codeRepo = base.codeRepo ?? (project === undefined ? undefined : await originOf(project));
  const config = { ...base, project, sources, codeRepo };
  const others = readValidConfigs(home).filter((other) => other.name !== name);
  const files =
    project && project !== base.project ? findPrivateFiles(project, [config, ...others]) : [];
  const wanted = files.filter((file) => !privateFinder(home, config)(realPath(file)));
  return withWishes(home, { ...config, sources: withFound(sources, wanted) }, wishes);
}

function planSetup(base: AgentConfig, { tracker, memory, project }: Wishes): AgentConfig {
  if (
    (tracker ?? memory ?? project) !== undefined ||
    (!hasSetup(base) && base.sources.length > 0)
  ) {
    throw usage(
      "A set-up is an agent of its own, with no tracker, memory or project.",
      "Give it a name of its own, such as: memkeep add setup --setup",
    );
  }
  const more = findSetupSources().filter(
    ({ name }) => !base.sources.some((own) => own.name === name),
  );
  const sources = [...base.sources, ...more];
  if (sources.length > 0) return { ...base, sources };
  throw usage(
    "No agent tool has instructions, skills or settings on this machine.",
    "If a tool's folder is moved, set its variable, such as CLAUDE_CONFIG_DIR, and run this again.",
  );
}

/** Applies the wishes that do not depend on the sources. */
function withWishes(home: Home, base: AgentConfig, wishes: Wishes): AgentConfig {
  const joined = (kept: string[], more: string[] = []) => [
    ...kept,
    ...more.filter((pattern) => pattern !== "" && !kept.includes(pattern)),
  ];
  const { interval, trackerFolder } = wishes;
  return {
    ...base,
    remote: chooseRemote(home, base.remote, wishes),
    intervalMinutes: interval === undefined ? base.intervalMinutes : parseInterval(interval),
    trackerFolder:
      trackerFolder === undefined ? base.trackerFolder : parseTrackerFolder(trackerFolder),
    rules: {
      ...base.rules,
      include: joined(base.rules.include, wishes.include),
      exclude: joined(base.rules.exclude, wishes.exclude),
    },
  };
}
