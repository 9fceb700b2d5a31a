/** What there is to back up on this machine, and who does. */
import { readValidConfigs } from "../config/config.ts";
import { gate, originOf, type Cleared } from "../core/gate.ts";
import { readCoverageRecord, updateCoverageRecord } from "../machine/coverage-record.ts";
import type { Home } from "../machine/home.ts";
import { remedyFor, remedyText } from "../protocol/remedies.ts";
import type { Folder } from "../protocol/report.ts";
import { parseSetupName, SETUP_FLAG } from "../protocol/setup.ts";
import { originFinder } from "../sources/encrypted-places.ts";
import { outlineOfFolder } from "../sources/holds-notes.ts";
import { leftOutFinder } from "../sources/left-out.ts";
import { discoverFolders, type DiscoveredFolder } from "./discover.ts";
import { attempt, realPath } from "./look.ts";
import { findMovedProject } from "./moved-project.ts";
import { belongsToProject } from "./project-memory.ts";
import { findSetupSources } from "./setup-folders.ts";

export interface Coverage {
  folders: DiscoveredFolder[];
  /** The tools' own folders. */
  setup: Pick<DiscoveredFolder, "path" | "tool" | "agent" | "remedy">[];
}

export function surveyCoverage(home: Home, moreProjects: string[] = []): Coverage {
  const agents = readValidConfigs(home);
  const former = agents.flatMap(
    ({ name }) => attempt(() => readCoverageRecord(home, name).former) ?? [],
  );
  const isLeftBehind = ({ path, agent }: DiscoveredFolder) =>
    agent === null &&
    former.some((each) => each.path === path && each.outline === outlineOfFolder(path));
  const findAgent = (folder: string) =>
    agents.find(({ sources }) =>
      sources.some(({ path, policy }) => policy === "setup" && realPath(path) === realPath(folder)),
    );
  const moves = agents.flatMap((config) => {
    const path = attempt(() => findMovedProject(home, config));
    return path ? [{ agent: config.name, path }] : [];
  });
  const withRemedy = (folder: DiscoveredFolder) => {
    const { agent, project } = folder;
    const move = moves.find(({ path }) => !agent && project && belongsToProject(project, path));
    return move ? { ...folder, remedy: remedyText(remedyFor("project-gone", move)) } : folder;
  };
  return {
    folders: discoverFolders(agents, moreProjects)
      .filter((folder) => !isLeftBehind(folder))
      .map(withRemedy),
    setup: findSetupSources().map(({ name, path }) => ({
      path,
      tool: parseSetupName(name)?.tool ?? "",
      agent: findAgent(path)?.name ?? null,
    })),
  };
}

/** The coverage that reports and check-ins carry, less what the gate keeps from the dashboard. */
export function reportCoverage(home: Home): Cleared<Folder>[] {
  const { folders, setup } = surveyCoverage(home);
  const [agents, findOrigin, findLeftOut] = [
    readValidConfigs(home),
    originFinder(home),
    leftOutFinder(home),
  ];
  const all = [
    // The dashboard would offer a new agent for these. Their own agent's runs bring the remedy.
    ...folders.filter(({ remedy }) => !remedy),
    ...setup.map((each) => ({ ...each, project: null, flags: [SETUP_FLAG] })),
  ];
  return all.flatMap((folder) => {
    const project = (!folder.agent && folder.project) || undefined;
    const paths = [folder.path, project ?? []].flat().map(realPath);
    const from = [
      ...agents.filter(({ name }) => name === folder.agent).flatMap(originOf),
      ...paths.flatMap((real) => findOrigin(real, project)),
    ];
    const isLeftOut =
      !folder.agent && findLeftOut({ project, folders: [folder.path] }) === "itself";
    const verdict = gate({ content: folder, from, isLeftOut }, { kind: "dashboard" });
    return verdict.objection ? [] : [verdict.cleared];
  });
}

/** For folders whose every note the agent now has elsewhere. Such a folder is not called uncovered until it is written to. */
export function markLeftBehind(home: Home, agent: string, folders: string[]): void {
  const earlier = readCoverageRecord(home, agent).former.filter(
    ({ path }) => !folders.includes(path),
  );
  const now = folders.map((path) => ({ path, outline: outlineOfFolder(path) }));
  updateCoverageRecord(home, agent, { former: [...earlier, ...now] });
}
