import { listAgents, readValidConfigs, type AgentConfig } from "../config/config.ts";
import { agentsOfFolder } from "../discovery/current-agent.ts";
import { currentSurroundings, isGone, realPath } from "../discovery/look.ts";
import { findProjectAt } from "../discovery/moved-project.ts";
import { belongsToProject } from "../discovery/project-memory.ts";
import { PLACES } from "../discovery/tools.ts";
import { isWithin } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import type { Caller } from "./cycle-queue.ts";
import { hooksOf } from "./hook-record.ts";

/** The folders that a session of `tool` in `dir` may have written to. */
function foldersOfSession(tool: string, dir: string): string[] {
  const here = currentSurroundings();
  const memory = PLACES.filter((place) => place.tool === tool).flatMap((place) =>
    [
      place.ofUser?.(here) ?? [],
      place.ofProject?.(here, dir) ?? [],
      place.inProject?.(dir) ?? [],
    ].flat(),
  );
  return [dir, ...memory].map(realPath);
}

/** The agents whose work a hook's call speaks of. A tool calls for every session, so often none. */
export function agentsOf(home: Home, caller: Caller): string[] {
  if ("agent" in caller) return listAgents(home).filter((name) => name === caller.agent);
  const { tool, dir } = caller;
  if (tool === undefined) return agentsOfFolder(home, dir).map(({ name }) => name);
  const folders = foldersOfSession(tool, dir);
  const isAtWork = ({ project, sources }: AgentConfig) =>
    (project !== undefined && belongsToProject(dir, project)) ||
    sources.some(({ path }) => folders.some((folder) => isWithin(folder, realPath(path))));
  return readValidConfigs(home)
    .filter(({ name }) => hooksOf(home, name).some((hook) => hook.tool.id === tool))
    .filter(isAtWork)
    .map(({ name }) => name);
}

/** The agents whose project has moved to where this session works, as its folder's identity or its origin shows. */
export function agentsRenamedTo(home: Home, caller: Caller): string[] {
  if ("agent" in caller) return [];
  return readValidConfigs(home)
    .filter(({ project }) => project !== undefined && isGone(project))
    .filter((config) => findProjectAt(home, config, [realPath(caller.dir)]))
    .map(({ name }) => name);
}
