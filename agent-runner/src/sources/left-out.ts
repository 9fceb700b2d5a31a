/**
 * The one record of the projects and folders that their owner keeps out of the backups. Nothing covers them
 * unasked, and `status` does not miss them. An agent that names one takes it off the record.
 */
import { createHash } from "node:crypto";
import * as z from "zod/mini";
import {
  findLastConfig,
  isOptional,
  listAgents,
  readValidConfigs,
  type AgentConfig,
} from "../config/config.ts";
import { foldersOf, isWithin } from "../git/repo-path.ts";
import { listIfPresent } from "../machine/files.ts";
import { abbreviatePath, agentsStateDir, runLogPath, type Home } from "../machine/home.ts";
import { identityOf, isGone, realPath } from "../machine/paths.ts";
import { recordIn } from "../machine/records.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";
import { codeOfCheckout } from "./checkout.ts";

export interface Place {
  project?: string | null | undefined;
  folders?: string[];
}

const recordOf = (home: Home) => recordIn(home.stateDir, "leftOut", z.array(z.string()));

/** Marks are hashes, because a manifest carries them to the next machine, and a name may be private. */
const hashOf = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

const markOfPath = (home: Home, folder: string) =>
  hashOf(abbreviatePath(realPath(folder), realPath(home.userDir)));

/** Without a time of birth, a new folder that reuses the inode would pass for this one. */
export const marksOfIdentity = (identity: string | undefined) =>
  identity && !identity.endsWith(":0") ? [hashOf(identity)] : [];

/** What a folder is known by: its path, and its identity, which outlasts a rename. */
const marksOfFolder = (home: Home, folder: string) => [
  markOfPath(home, folder),
  ...marksOfIdentity(identityOf(folder)),
];

const marksOfCode = (code: string | undefined) => (code ? [hashOf(code)] : []);

/** What a place is still known by after a rename, or in a new clone. */
export const marksOf = (home: Home, { project, folders = [] }: Place) => [
  ...[project ?? [], folders].flat().flatMap((folder) => marksOfFolder(home, folder)),
  ...marksOfCode(codeOfCheckout(project)),
];

export const marksOfAgent = (home: Home, { project, sources, codeRepo }: AgentConfig) => [
  ...marksOf(home, { project, folders: sources.map((source) => source.path) }),
  ...marksOfCode(codeRepo && repoKeyOf(codeRepo)),
];

/**
 * A private mark stands for all below its folder too, and the gate lets none of that out. A removed project's
 * marks are not private, since it may be the parent of others.
 */
export const asPrivate = (mark: string) => `${mark}/`;

export const listPrivateMarks = (home: Home) =>
  (recordOf(home).read() ?? []).filter((mark) => mark.endsWith("/")).sort();

/** What another agent still has is not left out. */
export function leaveOut(home: Home, marks: string[]): void {
  if (marks.length === 0) return;
  const held = readValidConfigs(home).flatMap((config) => marksOfAgent(home, config));
  const added = marks.filter((mark) => !held.includes(mark.replace(/\/$/, "")));
  recordOf(home).update((before) => [...new Set([...(before ?? []), ...added])]);
}

export function takeBack(home: Home, config: AgentConfig): void {
  const marks = marksOfAgent(home, config).flatMap((mark) => [mark, asPrivate(mark)]);
  recordOf(home).update((before) => before && before.filter((mark) => !marks.includes(mark)));
}

/** Says whether a real path lies in a private place. What `reader` was pointed at inside such a place is its own. */
export function privateFinder(home: Home, reader?: AgentConfig): (real: string) => boolean {
  const marks = new Set(listPrivateMarks(home));
  if (marks.size === 0) return () => false;
  const sources = reader?.sources.filter((source) => !isOptional(source)) ?? [];
  const named = [reader?.project ?? [], sources.map(({ path }) => path)].flat().map(realPath);
  const known = new Map<string, boolean>();
  const isMarked = (at: string) => {
    if (!known.has(at))
      known.set(
        at,
        marksOfFolder(home, at).some((mark) => marks.has(asPrivate(mark))),
      );
    return known.get(at);
  };
  return (real) =>
    [...foldersOf(real), real].some(
      (root) => isMarked(root) && !named.some((own) => isWithin(own, root) && isWithin(real, own)),
    );
}

/** Of an agent that it removed, release 0.1.0 kept only the last config. One whose config is only lost still has its runs. */
const listRemovedSources = (home: Home) =>
  listIfPresent(agentsStateDir(home))
    .filter((name) => !listAgents(home).includes(name) && isGone(runLogPath(home, name)))
    .flatMap((name) => findLastConfig(home, name)?.sources ?? [])
    .map((source) => markOfPath(home, source.path));

/** A "lookalike" has only the git origin, or only the path, of a project that was left out. It may be new work. */
export function leftOutFinder(home: Home): (place: Place) => "itself" | "lookalike" | null {
  const stored = recordOf(home).read() ?? [];
  const marks = new Set([...stored, ...listRemovedSources(home)]);
  const isAmong = (own: string[]) =>
    own.some((mark) => marks.has(mark) || marks.has(asPrivate(mark)));
  const isPrivate = privateFinder(home);
  return ({ project, folders = [] }) => {
    if (marks.size === 0) return null;
    const paths = [project ?? [], folders].flat();
    if (paths.map(realPath).some(isPrivate)) return "itself";
    const identity = project ? marksOfIdentity(identityOf(project)) : [];
    const isSuccessor =
      !!project &&
      identity.length > 0 &&
      !isAmong(identity) &&
      marks.has(markOfPath(home, project));
    if (!isSuccessor && isAmong(marksOf(home, { folders: paths }))) return "itself";
    return isAmong(marksOf(home, { project })) ? "lookalike" : null;
  };
}
