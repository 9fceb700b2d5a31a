/** Looks at what the targets hold now. It changes nothing. */
import fs from "node:fs";
import nodePath from "node:path";
import { readValidConfigs } from "../config/config.ts";
import { discoverFolders } from "../discovery/discover.ts";
import { attempt, realPath } from "../discovery/look.ts";
import { belongsToProject } from "../discovery/project-memory.ts";
import {
  foldersOf,
  isWithin,
  joinPath,
  namesOf,
  toFsPath,
  toRawPath,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import type { Home } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { hasSetup } from "../protocol/setup.ts";
import type { SourceListing } from "../sources/listing.ts";
import { hasWal } from "../sources/read-database.ts";
import { isGone } from "../sources/read-once.ts";
import { SMALLEST_PAGE } from "../sources/sqlite-format.ts";
import { describeRefusal } from "./left-out.ts";
import type { Placed, Site } from "./placement.ts";
import { kindOnDisk, labelOf, type Situation, type Target } from "./targets.ts";

/** What is in an entry's place. "other" includes a file or link where it needs a folder. */
export type Occupant =
  { is: "nothing" | "same" | "other" } | { is: "immovable"; cause: string; isLinked?: boolean };

/** Asks the nearest folder that exists, by looking for it in another letter case. */
function mergesTwins(folder: string): boolean {
  // Even a Mac's case-sensitive format takes two Unicode forms for one name.
  if (process.platform === "darwin") return true;
  const [parent, name] = [nodePath.dirname(folder), nodePath.basename(folder)];
  const otherCase = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  const inodeOf = (child: string) => attempt(() => fs.lstatSync(nodePath.join(parent, child)).ino);
  if (otherCase !== name && inodeOf(name) !== null) return inodeOf(name) === inodeOf(otherCase);
  return parent !== folder && mergesTwins(parent);
}

export function surveySite(target: Target): Site {
  const { source, path } = target;
  const real = realPath(path);
  const root = source.file ? nodePath.dirname(real) : real;
  if (kindOnDisk(root) === "file") {
    throw new Failure("restore-refused", {
      message: `${root} is a file, and the ${labelOf(source)} needs a folder. Nothing was written.`,
      remedy: `Name a folder with --${source.kind}.`,
    });
  }
  return {
    target,
    root: toRawPath(root),
    alias: toRawPath(source.file ? root : path),
    fileName: source.file ? toRawPath(nodePath.basename(real)) : undefined,
    mergesTwins: mergesTwins(root),
  };
}

export function guardedFolders({ userDir, configDir, stateDir }: Home): RawPath[] {
  const keys = [".ssh", ".gnupg", ".aws"].map((name) => nodePath.join(userDir, name));
  return [configDir, stateDir, ...keys].map((folder) => toRawPath(realPath(folder)));
}

export const lookAt = (location: RawPath) =>
  fs.lstatSync(toFsPath(location), { throwIfNoEntry: false });

export function holdsEntry(
  { location, mode, size, id, linkText }: Placed,
  stats: fs.Stats,
): boolean {
  const file = toFsPath(location);
  if (stats.isSymbolicLink()) return fs.readlinkSync(file, "latin1") === linkText;
  const found = stats.mode & 0o100 ? MODE.executable : MODE.file;
  const isLike = stats.isFile() && found === mode && stats.size === size;
  if (!isLike || blobId(fs.readFileSync(file)) !== id) return false;
  // A database goes on in its write-ahead log, while its own file stays the same.
  return !(size % SMALLEST_PAGE === 0 && hasWal(location));
}

/** The owner's config follows this link, so it is neither replaced nor written through. */
function findBehindLink(placed: Placed): Occupant {
  const stats = fs.statSync(toFsPath(placed.location), { throwIfNoEntry: false });
  if (stats && holdsEntry(placed, stats)) return { is: "same" };
  const cause = "it lies outside the target, behind a followed link; restore it to another folder";
  return { is: "immovable", cause, isLinked: stats !== undefined };
}

/** A followed link's folder is a source of its own, so what it has lost goes back into it. */
export function throughFollowedLink(
  placed: Placed,
  listings: SourceListing[],
  guarded: RawPath[],
): Placed {
  const listing = listings.find(({ source }) => source.path === placed.site.target.path);
  const link = listing?.links.findLast(({ path }) => placed.stored.startsWith(`${path}/`));
  if (!link?.isFolder) return placed;
  const depth = namesOf(placed.stored).length - namesOf(link.path).length;
  const path = joinPath(...namesOf(placed.path).slice(-depth));
  const location = joinPath(link.target, path);
  if (guarded.some((folder) => isWithin(location, folder))) return placed;
  return { ...placed, site: { ...placed.site, root: link.target }, path, location };
}

export function createSurveyor(isFollowed: (stored: RawPath) => boolean) {
  const folders = new Map<RawPath, fs.Stats | undefined>();
  const inspect = (placed: Placed): Occupant => {
    const behind = (stats: fs.Stats) => stats.isSymbolicLink() && isFollowed(placed.stored);
    for (const folder of foldersOf(placed.path).map((at) => joinPath(placed.site.root, at))) {
      if (!folders.has(folder)) folders.set(folder, lookAt(folder));
      const stats = folders.get(folder);
      if (!stats) return { is: "nothing" };
      if (!stats.isDirectory()) return behind(stats) ? findBehindLink(placed) : { is: "other" };
    }
    const stats = lookAt(placed.location);
    if (!stats) return { is: "nothing" };
    if (holdsEntry(placed, stats)) return { is: "same" };
    if (behind(stats) && placed.mode !== MODE.link) return findBehindLink(placed);
    const isFilled = stats.isDirectory() && fs.readdirSync(toFsPath(placed.location)).length > 0;
    return isFilled
      ? { is: "immovable", cause: "a folder with other files is in its place" }
      : { is: "other" };
  };
  return (placed: Placed): Occupant => {
    try {
      return inspect(placed);
    } catch (error) {
      return isGone(error) ? { is: "nothing" } : { is: "immovable", cause: describeRefusal(error) };
    }
  };
}

/** A file or folder that holds someone else's notes. */
export interface OthersNotes {
  location: RawPath;
  owner: string;
}

/** Other agents' sources, and memory folders that another project's path also leads to. */
export function findOthersNotes({ home, request, local }: Situation, sites: Site[]): OthersNotes[] {
  const ofAgents = readValidConfigs(home)
    // A tool's folder holds its projects' memory, which is not the set-up's.
    .filter(
      ({ name, sources }) =>
        name !== local?.name && !hasSetup({ sources }) && !request.companions?.includes(name),
    )
    .flatMap(({ name, sources }) =>
      sources.map(({ path }) => ({
        location: toRawPath(realPath(path)),
        owner: `the agent "${name}"`,
      })),
    );
  const project = request.project ?? local?.project;
  const unnamed = sites.filter(({ target }) => target.origin !== "flag");
  if (project === undefined || unnamed.length === 0) return ofAgents;
  const ofProjects = discoverFolders([], [project]).flatMap((folder) => {
    const location = toRawPath(realPath(folder.path));
    const site = unnamed.find(({ root }) => root === location);
    const isOthers = folder.project !== null && !belongsToProject(project, folder.project);
    // The owner's config may name any folder, and a project that is gone may be this one's past.
    const isForeign =
      isOthers && site?.target.origin === "project" && !folder.flags.includes("orphaned");
    if (!site || !(isForeign || folder.flags.includes("shared"))) return [];
    const owner = isOthers ? `the project ${folder.project}` : "another project with a like path";
    return { location, owner };
  });
  return [...ofAgents, ...ofProjects];
}
