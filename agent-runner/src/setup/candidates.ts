/** From what no backup covers, to the agents that would cover it. */
import path from "node:path";
import { findConfig, listAgents, readValidConfigs, type Source } from "../config/config.ts";
import { surveyCoverage } from "../discovery/coverage.ts";
import { covererFinder, listWorkingFolders, type DiscoveredFolder } from "../discovery/discover.ts";
import { realPath, repoRootOf } from "../discovery/look.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import { findPrivateFiles, isWorktreesMemory } from "../discovery/project-parts.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { withFound, withMemory } from "../discovery/source-names.ts";
import { findTrackers, findUncoveredTrackers } from "../discovery/trackers.ts";
import { listTracked } from "../git/checkout.ts";
import { isWithin, toRawPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { machineNameOf } from "../machine/identity.ts";
import { freeAgentName, setupLabelOf } from "../protocol/names.ts";
import { isBranchName } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { leftOutFinder, type Place } from "../sources/left-out.ts";
import { planAgent, type Wishes } from "./agent-plan.ts";

/** The memory folders of one project make one agent, and so does each folder with no project. */
export interface Candidate {
  suggestedName: string;
  project: string | undefined;
  folders: string[];
  policy?: "setup";
  /** Only its owner's own choice covers it. */
  leftOut?: "itself" | "lookalike" | null;
}

export type Named = Omit<Candidate, "suggestedName"> & { name: string };

const isOffered = (folder: DiscoveredFolder) =>
  folder.agent === null && !folder.remedy && !recognise(folder.path, undefined)?.caveat;

function groupFolders(home: Home, folders: DiscoveredFolder[]): Candidate[] {
  const findLeftOut = leftOutFinder(home);
  const candidates = new Map<string, Candidate>();
  // The first becomes the main source: one in a tool's store, and of those the one that it reads for the project.
  const rank = ({ path: memory, project }: DiscoveredFolder) =>
    recognise(memory, undefined)?.stores
      ? 1 + Number(!!project && relocateMemory({ memory, project }, project) === memory)
      : 0;
  for (const folder of folders.toSorted((a, b) => rank(b) - rank(a))) {
    // A project that is gone would make every run partial.
    const project = folder.flags.includes("orphaned") ? undefined : (folder.project ?? undefined);
    const own = path.basename(folder.project ?? folder.path);
    const isGeneric =
      /^(memor|workspace$|global$|GEMINI)/.test(own) ||
      (!folder.project && /^(repo|knowledge)$/.test(own));
    const suggestedName = isGeneric ? folder.tool : own;
    const leftOut = findLeftOut({ project: folder.project, folders: [folder.path] });
    const key = `${leftOut} ${project ?? folder.path}`;
    candidates.set(key, {
      suggestedName,
      project,
      leftOut,
      folders: [...(candidates.get(key)?.folders ?? []), folder.path],
    });
  }
  return [...candidates.values()];
}

/** The projects that have no memory yet, but a private file or a tracker that their own git does not keep. */
async function findNoteless(home: Home, others: Pick<Place, "project">[]): Promise<Candidate[]> {
  const agents = readValidConfigs(home);
  const taken = [
    home.userDir,
    ...[...agents, ...others].flatMap(({ project }) => project ?? []),
  ].map(realPath);
  const working = listWorkingFolders();
  const projects = [...new Set(working.map(repoRootOf))].filter((each) => !taken.includes(each));
  const [found, findLeftOut] = [[] as Candidate[], leftOutFinder(home)];
  for (const project of projects) {
    const trackers = findUncoveredTrackers({ project, sources: [], name: "" }, agents);
    const own = [...findPrivateFiles(project, agents, working), ...trackers].filter(holdsNotes);
    const tracked = own.length > 0 ? [...(await listTracked(toRawPath(project)))] : [];
    const isOnlyHere = (each: string) => !tracked.some((file) => isWithin(file, toRawPath(each)));
    if (!own.some((each) => isOnlyHere(each) && !findLeftOut({ folders: [each] }))) continue;
    found.push({
      suggestedName: path.basename(project),
      project,
      folders: [],
      leftOut: findLeftOut({ project }),
    });
  }
  return found;
}

/** All that no backup covers. Folders inside projects are also looked for in `dirs`. */
export async function findCandidates(home: Home, dirs: string[]): Promise<Candidate[]> {
  const { folders, setup } = surveyCoverage(home, dirs);
  const suggestedName = setupLabelOf(machineNameOf(home));
  const lacksSetup = setup.some(({ agent }) => agent === null);
  // Such as GEMINI.md, which is listed as memory too.
  const inSetup = covererFinder([
    { name: suggestedName, sources: lacksSetup ? findSetupSources() : [] },
  ]);
  const ofMemory = groupFolders(
    home,
    folders.filter((folder) => isOffered(folder) && inSetup(folder.path) === null),
  );
  const ofSetup: Candidate = { suggestedName, project: undefined, folders: [], policy: "setup" };
  return [
    ...ofMemory,
    ...(await findNoteless(home, [...ofMemory, ...folders.filter(({ agent }) => agent)])),
    ...(lacksSetup ? [ofSetup] : []),
  ];
}

/** One that a branch may have too. */
function freeName(label: string, taken: string[]): string {
  const name = freeAgentName(label, taken);
  return isBranchName(name) ? name : freeAgentName(label.replaceAll(".", "-"), taken);
}

/** Tells an agent from another machine's of the same name. */
export const nameApart = (home: Home, name: string, taken: string[]) =>
  freeName(`${name}-${machineNameOf(home)}`, taken);

/** Each goes to the agent that has its project or the set-up already, or else gets a name that is neither `own` nor another machine's. */
export function nameCandidates(
  home: Home,
  candidates: Candidate[],
  { own = listAgents(home), others = [] as string[] } = {},
): Named[] {
  const [agents, taken] = [readValidConfigs(home), [...own]];
  return candidates.map(({ suggestedName, ...candidate }) => {
    const { project, policy } = candidate;
    const owner = agents.find((each) =>
      policy === "setup" ? hasSetup(each) : project && each.project === project,
    );
    let name = owner?.name ?? freeName(suggestedName, taken);
    if (others.includes(name.toLowerCase()))
      name = nameApart(home, suggestedName, [...taken, ...others]);
    taken.push(name);
    return { ...candidate, name };
  });
}

/** Adds the candidate to whatever the agent of its name has. A new agent gets its project's likeliest tracker. */
export async function planCandidate(home: Home, named: Named, wishes: Wishes = {}) {
  const { name, project, folders, policy } = named;
  if (policy === "setup") return planAgent(home, name, { ...wishes, setup: true });
  const before = findConfig(home, name);
  // As if they had appeared later, so that they stay on this machine and may go with their worktrees.
  const found = folders.filter((each) => !before && project && isWorktreesMemory(each, project));
  const own = folders.filter((each) => !found.includes(each));
  const memory = withFound(withMemory(before?.sources ?? [], own), found)
    .filter(({ kind }) => kind === "memory")
    .map((source) => (source.name === undefined ? source.path : `${source.name}=${source.path}`));
  const isWanted = (each: string) => !leftOutFinder(home)({ folders: [each] }) || !!named.leftOut;
  const tracker = before ? undefined : findTrackers(project).usual.filter(isWanted).slice(0, 1);
  const config = await planAgent(home, name, { memory, project, tracker, ...wishes });
  // Runs would be partial for as long as they waited for a first note. They take it in when it comes.
  const isAwaited = ({ kind, path: at }: Source) => kind === "memory" && !holdsNotes(at);
  return own.length > 0
    ? config
    : { ...config, sources: config.sources.filter((each) => !isAwaited(each)) };
}
