/**
 * The one record of the projects and folders that their owner keeps out of every backup. Nothing covers
 * them unasked, and `status` does not miss them. An agent that names one takes it off the record.
 */
import path from "node:path";
import * as z from "zod/mini";
import {
  findLastConfig,
  listAgents,
  readValidConfigs,
  type AgentConfig,
} from "../config/config.ts";
import { foldersOf } from "../git/repo-path.ts";
import { listIfPresent } from "../machine/files.ts";
import { agentsStateDir, runLogPath, type Home } from "../machine/home.ts";
import { identityOf, realPath } from "../machine/paths.ts";
import { recordIn } from "../machine/records.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";
import { isGone } from "./look.ts";
import { originOfCheckout } from "./project-parts.ts";

export interface Place {
  project?: string | null | undefined;
  folders?: string[];
}

const recordOf = (home: Home) => recordIn(home.stateDir, "leftOut", z.array(z.string()));

/** What a folder is known by: its path, and its identity, which outlasts a rename. */
function marksOfFolder(folder: string): string[] {
  const identity = identityOf(folder);
  // Without a time of birth, a new folder that reuses the inode would pass for this one.
  return identity && !identity.endsWith(":0") ? [folder, identity] : [folder];
}

const ownMarksOf = ({ project, folders = [] }: Place) =>
  [project ?? [], folders].flat().flatMap(marksOfFolder);

/** What a place is still known by after a rename, or in a new clone. */
export function marksOf(place: Place): string[] {
  const { project } = place;
  // A folder that is no checkout itself may lie in one, such as a home of dotfiles.
  const origin = project && !isGone(path.join(project, ".git")) && originOfCheckout(project);
  return [...ownMarksOf(place), ...(origin ? [repoKeyOf(origin)] : [])];
}

/** These stand for each project below the folder. A removed project has none, as it may be the parent of others. */
export const marksBelow = (folder: string) => marksOfFolder(folder).map((mark) => `${mark}/`);

export const marksOfAgent = ({ project, sources, codeRepo }: AgentConfig) => [
  ...marksOf({ project, folders: sources.map((source) => source.path) }),
  ...(codeRepo ? [repoKeyOf(codeRepo)] : []),
];

/** What another agent still has is not left out. */
export function leaveOut(home: Home, marks: string[]): void {
  const held = readValidConfigs(home).flatMap(marksOfAgent);
  const added = marks.filter((mark) => !held.includes(mark));
  recordOf(home).update((before) => [...new Set([...(before ?? []), ...added])]);
}

export function takeBack(home: Home, config: AgentConfig): void {
  const marks = marksOfAgent(config);
  recordOf(home).update((before) => before && before.filter((mark) => !marks.includes(mark)));
}

/** Of an agent that it removed, release 0.1.0 kept only the last config. One whose config is only lost still has its runs. */
const listRemovedSources = (home: Home) =>
  listIfPresent(agentsStateDir(home))
    .filter((name) => !listAgents(home).includes(name) && isGone(runLogPath(home, name)))
    .flatMap((name) => findLastConfig(home, name)?.sources.map((source) => source.path) ?? []);

/** A "clone" has only the git origin of a project that was left out. */
export function leftOutFinder(home: Home): (place: Place) => "itself" | "clone" | null {
  const marks = new Set([...(recordOf(home).read() ?? []), ...listRemovedSources(home)]);
  const isAmong = (own: string[]) => own.some((mark) => marks.has(mark));
  return (place) => {
    if (marks.size === 0) return null;
    const above = place.project ? foldersOf(realPath(place.project)).flatMap(marksBelow) : [];
    if (isAmong([...ownMarksOf(place), ...above])) return "itself";
    return isAmong(marksOf(place)) ? "clone" : null;
  };
}
