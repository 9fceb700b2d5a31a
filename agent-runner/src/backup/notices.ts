import fs from "node:fs";
import { isOptional, type AgentConfig } from "../config/config.ts";
import { attempt } from "../discovery/look.ts";
import { findMovedProject } from "../discovery/moved-project.ts";
import { listTracked } from "../git/checkout.ts";
import { isWithin, parentOf, toTextPath, twinKey, type RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import type { Home } from "../machine/home.ts";
import type { NoticeCode } from "../protocol/codes.ts";
import { isConflictCopy, originalOf } from "../protocol/conflicts.ts";
import { memoryFolder, placeOf } from "../protocol/layout.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import type { Notice } from "../protocol/report.ts";
import { setupOf } from "../protocol/setup.ts";
import { listSome, plural } from "../protocol/text.ts";
import type { BackupHead } from "../repository/transfer.ts";
import { claimsFinder, isHomeless, locate, type Part } from "../sources/counterparts.ts";
import { listUncovered, type SourceListing } from "../sources/listing.ts";
import {
  describeGone,
  describeLack,
  hasContent,
  wentWith,
  type GoneProject,
} from "../sources/preconditions.ts";
import { isGone } from "../sources/read-once.ts";
import { askProject } from "./project-git.ts";
import type { Reading } from "./read.ts";

export function notice(
  code: NoticeCode,
  message: string,
  about: Pick<Notice, "path" | "commit" | "files"> = {},
): Notice {
  return { code, message, ...about };
}

/** Of a set-aside history with stand-ins. */
export const describeGaps = (count: number) =>
  `It lacks ${plural(count, "old version")} of large files, which this machine had not fetched yet. Another machine of the agent, the dashboard's download or the host's own backup may have them.`;

/** The project's folder, if the agent has one and it is gone. */
export function findGoneProject(home: Home, config: AgentConfig): GoneProject | null {
  const { project } = config;
  if (project === undefined) return null;
  try {
    if (fs.statSync(project).isDirectory()) return null;
  } catch (error) {
    if (!isGone(error)) return null;
  }
  return { path: project, movedTo: attempt(() => findMovedProject(home, config)) ?? undefined };
}

interface SourcesSeen {
  listings: SourceListing[];
  manifest: Manifest;
  goneProject: GoneProject | null;
  others?: Part[];
}

/** A source or a project that is not there, which makes a run partial. */
export function findGaps(
  config: AgentConfig,
  { listings, manifest, goneProject: project, others = [] }: SourcesSeen,
): Notice[] {
  const fromGit = others.flatMap((part) =>
    part.sources.flatMap((source) => (source.tracked ? locate(part, source) : [])),
  );
  // A source that the project's git is yet to bring is backed up by the member that has it.
  const isExcused = (source: ManifestSource | undefined) =>
    source && (source.emptied || fromGit.includes(locate(manifest, source)));
  const gaps = listings
    .filter((listing, index) => !hasContent(listing) && !isExcused(manifest.sources[index]))
    .filter(({ source }) => !isOptional(source) && !wentWith(project, source))
    .map((listing) =>
      notice("source-waiting", `${describeLack(listing)} yet.`, { path: listing.source.path }),
    );
  if (project === null) return gaps;
  const message = `The ${describeGone(project)}, so the agent is probably writing to a new memory folder.`;
  return [...gaps, notice("project-gone", message, { path: project.movedTo })];
}

/** Of these files, those that their project's own git tracks. That git brings them, so memkeep does not. */
export async function findTracked(paths: RawPath[], listings: SourceListing[]): Promise<RawPath[]> {
  const [asked, found] = [new Set(paths), [] as RawPath[]];
  for (const { files, entered } of paths.length > 0 ? listings : []) {
    const own = files.filter(({ path }) => asked.has(path));
    const tracked = own[0] && (await listTracked(entered[0] ?? parentOf(own[0].location)));
    for (const { path, location } of own) if (tracked?.has(location)) found.push(path);
  }
  return found;
}

/** Tells the other members which sources of the project its git brings. */
export async function withTrackedMarks({ manifest, listings }: Reading): Promise<Manifest> {
  const { project } = manifest;
  const marked = manifest.sources.map(async (source, at) => {
    const own = project && isWithin(source.path, project) ? listings.slice(at, at + 1) : [];
    const paths = own.flatMap(({ files }) => files.map(({ path }) => path));
    return { ...source, tracked: (await findTracked(paths, own)).length > 0 || undefined };
  });
  return { ...manifest, sources: await Promise.all(marked) };
}

/** Those that git tracks here, and those that it is about to bring: an untracked file in their way would stop `git pull`. */
export async function findLeftToGit(paths: RawPath[], reading: Reading): Promise<RawPath[]> {
  const findClaims = claimsFinder(reading.manifest, reading.others);
  const isToCome = (path: RawPath) =>
    !reading.snapshot.files.has(path) &&
    findClaims(path).some(({ source, isSamePlace }) => source.tracked && isSamePlace);
  return [...(await findTracked(paths, reading.listings)), ...paths.filter(isToCome)];
}

/** The dashboard compares each of them with the backup. A report must stay small. */
const MOST_LISTED = 50;

/** A file that is left to git is not waited for, unless other members have taken some of this disk's text out of the backup, and that version is not committed. */
export async function describeWaiting(
  config: AgentConfig,
  waiting: RawPath[],
  reading: Reading,
  isStored: (path: RawPath) => Promise<boolean>,
): Promise<Notice[]> {
  const [paths, disk] = [new Set(waiting), reading.snapshot.files];
  const cut: RawPath[] = [];
  for (const path of await findLeftToGit(waiting, reading))
    if (!reading.membership || !disk.has(path) || (await isStored(path))) paths.delete(path);
    else cut.push(path);
  const git = cut.length > 0 ? await askProject(config, reading.listings, cut) : null;
  for (const path of cut) if (git?.idAtHead(path) === disk.get(path)?.id) paths.delete(path);
  if (paths.size === 0) return [];
  const sorted = [...paths].sort();
  const names = listSome(sorted.map(toTextPath));
  const files = sorted
    .slice(0, MOST_LISTED)
    .map((path) => ({ path: toTextPath(path), onDisk: disk.get(path)?.id ?? null }));
  return [notice("behind", `The backup has changes that this machine lacks: ${names}.`, { files })];
}

/** On a shared agent. What another machine has found by itself, such as a worktree's memory, has no place here. */
export function describeOthersSources(config: AgentConfig, reading: Reading) {
  const { tip, earlier, snapshot } = reading;
  const findClaims = claimsFinder(reading.manifest, reading.others);
  const lacking = [...tip.keys()].flatMap((path) => {
    const place = placeOf(path, earlier);
    const name = place.kind === "memory" ? place.name : undefined;
    const isHere =
      config.sources.some((own) => own.kind === place.kind && own.name === name) &&
      (snapshot.files.has(path) || !isHomeless(findClaims(path)));
    if (place.kind === "memkeep" || isHere || isOptional({ name })) return [];
    return place.kind === "memory" ? memoryFolder(name) : "tracker";
  });
  return [...new Set(lacking)].map((source) =>
    notice("source-elsewhere", `The backup has a ${source} that this machine has no place for.`),
  );
}

export function describeConflicts(tree: Tree, waiting: RawPath[]): Notice[] {
  return [...tree.keys()]
    .filter((copy) => isConflictCopy(copy, tree))
    .map((copy) => {
      const path = toTextPath(copy);
      const fate = waiting.includes(copy) ? ", which waits for a pull" : "";
      const message = `${originalOf(path)} has a conflict. The other version is ${path}${fate}.`;
      return notice("conflict", message, { path });
    });
}

export function describeUncovered(listings: SourceListing[]): Notice[] {
  const unknown = listUncovered(listings).sort().map(toTextPath);
  const caveats = listings.flatMap(({ source, folder, skipped }) =>
    Object.entries(setupOf(source.name)?.caveats ?? {})
      .filter(([name]) =>
        skipped.some(({ path, reason }) => path === `${folder}/${name}` && reason === "not-setup"),
      )
      .map(([name, caveat]) => `${folder}/${name} is never backed up. ${caveat}, then exclude it.`),
  );
  const named =
    unknown.length > 0 ? [`Not known, and so not backed up: ${listSome(unknown)}.`] : [];
  return [...named, ...caveats].map((message) => notice("uncovered", message));
}

export function findTwins(tree: Tree): Notice[] {
  const first = new Map<string, RawPath>();
  const notices: Notice[] = [];
  for (const path of tree.keys()) {
    const key = twinKey(path);
    const twin = first.get(key);
    if (twin === undefined) first.set(key, path);
    else {
      const message = `${toTextPath(path)} and ${toTextPath(twin)} are one name on a Mac. Both are backed up.`;
      notices.push(notice("name-twins", message, { path: toTextPath(path) }));
    }
  }
  return notices;
}

/** It names none, because their names may be as private as their text. */
export function describeStrays({ strays, outer }: Pick<BackupHead, "strays" | "outer">): Notice[] {
  if (!strays) return [];
  const message = `Something else has pushed ${plural(strays, "file")} into the encrypted repo, in the clear. Its history keeps that, so move the agent to a new repo if it matters.`;
  return [notice("commits-elsewhere", message, { commit: outer })];
}
