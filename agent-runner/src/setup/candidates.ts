/** From what no backup covers, to the agents that would cover it. */
import path from "node:path";
import { findConfig, listAgents, readValidConfigs } from "../config/config.ts";
import { surveyCoverage } from "../discovery/coverage.ts";
import { covererFinder, type DiscoveredFolder } from "../discovery/discover.ts";
import { recognise } from "../discovery/project-memory.ts";
import { findSetupSources } from "../discovery/setup-folders.ts";
import { withMemory } from "../discovery/source-names.ts";
import { findTrackers } from "../discovery/trackers.ts";
import type { Home } from "../machine/home.ts";
import { machineNameOf } from "../machine/identity.ts";
import { freeAgentName, setupLabelOf } from "../protocol/names.ts";
import { isBranchName } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { planAgent, type Wishes } from "./agent-plan.ts";

/** The memory folders of one project make one agent, and so does each folder with no project. */
export interface Candidate {
  suggestedName: string;
  project: string | undefined;
  folders: string[];
  policy?: "setup";
}

export type Named = Omit<Candidate, "suggestedName"> & { name: string };

const isOffered = (folder: DiscoveredFolder) =>
  folder.agent === null && !folder.remedy && !recognise(folder.path, undefined)?.caveat;

function groupFolders(folders: DiscoveredFolder[]): Candidate[] {
  const candidates = new Map<string, Candidate>();
  const isMain = ({ path }: { path: string }) => Number(!!recognise(path, undefined)?.stores);
  for (const folder of folders.toSorted((a, b) => isMain(b) - isMain(a))) {
    // A project that is gone would make every run partial.
    const project = folder.flags.includes("orphaned") ? undefined : (folder.project ?? undefined);
    const own = path.basename(folder.project ?? folder.path);
    const isGeneric =
      /^(memor|workspace$|global$|GEMINI)/.test(own) ||
      (!folder.project && /^(repo|knowledge)$/.test(own));
    const suggestedName = isGeneric ? folder.tool : own;
    const key = project ?? folder.path;
    candidates.set(key, {
      suggestedName,
      project,
      folders: [...(candidates.get(key)?.folders ?? []), folder.path],
    });
  }
  return [...candidates.values()];
}

/** All that no backup covers. Folders inside projects are also looked for in `dirs`. */
export function findCandidates(home: Home, dirs: string[]): Candidate[] {
  const { folders, setup } = surveyCoverage(home, dirs);
  if (setup.every(({ agent }) => agent !== null)) return groupFolders(folders.filter(isOffered));
  const suggestedName = setupLabelOf(machineNameOf(home));
  // Such as GEMINI.md, which is listed as memory too.
  const inSetup = covererFinder([{ name: suggestedName, sources: findSetupSources() }]);
  return [
    ...groupFolders(folders.filter((folder) => isOffered(folder) && inSetup(folder.path) === null)),
    { suggestedName, project: undefined, folders: [], policy: "setup" },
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
export function planCandidate(home: Home, named: Named, wishes: Wishes = {}) {
  const { name, project, folders, policy } = named;
  if (policy === "setup") return planAgent(home, name, { ...wishes, setup: true });
  const before = findConfig(home, name);
  const memory = withMemory(before?.sources ?? [], folders)
    .filter(({ kind }) => kind === "memory")
    .map((source) => (source.name === undefined ? source.path : `${source.name}=${source.path}`));
  const tracker = before ? undefined : findTrackers(project).usual.slice(0, 1);
  return planAgent(home, name, { memory, project, tracker, ...wishes });
}
