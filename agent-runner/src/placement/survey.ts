/** Looks at what the targets hold now. It changes nothing. */
import fs from "node:fs";
import nodePath from "node:path";
import { getSystemErrorMap } from "node:util";
import { attempt, realPath } from "../discovery/look.ts";
import {
  foldersOf,
  isWithin,
  joinPath,
  nameOf,
  namesOf,
  parentOf,
  toFsPath,
  toRawPath,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import type { Home } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { roleOfStored } from "../protocol/setup.ts";
import type { SourceListing } from "../sources/listing.ts";
import { hasWal } from "../sources/read-database.ts";
import { isGone } from "../sources/read-once.ts";
import { SMALLEST_PAGE } from "../sources/sqlite-format.ts";
import type { Placed, Site } from "./placement.ts";
import { kindOnDisk, labelOf, type Target } from "./targets.ts";

/** A file that could be restored once its cause is gone. */
export interface Unwritten {
  location: RawPath;
  cause: string;
}

/** In the system's own words, such as "permission denied". Rethrows what is no system error. */
export function describeRefusal(error: unknown): string {
  const errno = error instanceof Error && "errno" in error ? Number(error.errno) : NaN;
  const [, words] = getSystemErrorMap().get(errno) ?? [];
  if (words === undefined) throw error;
  return words;
}

/** What keeps an entry from its place. */
export interface Obstruction {
  cause: string;
  /** A file is there, behind a link that is followed. */
  isLinked?: boolean;
}

/** What it takes to put an entry in its place. "replace" includes a file or link where it needs a folder. */
type Finding = "create" | "replace" | "unchanged" | Obstruction;

/** Whether names that differ only in case are one file there. It looks up the nearest folder that exists in the other case. */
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

/** A link that is followed is never replaced. `throughFollowedLink` has not found this one safe to write through. */
function findBehindLink(placed: Placed): Finding {
  const stats = fs.statSync(toFsPath(placed.location), { throwIfNoEntry: false });
  if (stats && holdsEntry(placed, stats)) return "unchanged";
  const cause = stats
    ? "it lies behind a link that a restore may not write through; remove the link, or restore to another folder"
    : "it lies behind a link that leads nowhere or may not be written through; make what the link leads to, or remove the link";
  return { cause, isLinked: stats !== undefined };
}

/** A restore can make links within a set-up, and none of them may open a way to a tool's settings. */
function isOnlyInstructions(location: RawPath, stored: RawPath, listings: SourceListing[]) {
  return listings
    .filter(({ source }) => source.policy === "setup")
    .flatMap(({ source, folder, links }) => [
      { path: folder, target: toRawPath(realPath(source.path)) },
      ...links,
    ])
    .filter(({ target }) => isWithin(location, target))
    .map(({ path, target }) => path + location.slice(target.length))
    .every((name) => name === stored || roleOfStored(name) === "instructions");
}

/** A link that this agent's backups read through is the owner's own, so a file goes back to where it was read. */
export function throughFollowedLink(
  placed: Placed,
  listings: SourceListing[],
  guarded: RawPath[],
): Placed {
  const { site, stored, mode } = placed;
  const listing = listings.find(({ source }) => source.path === site.target.path);
  const link = listing?.links.findLast(({ path, isFolder }) =>
    isFolder ? stored.startsWith(`${path}/`) : stored === path && mode !== MODE.link,
  );
  if (!link) return placed;
  const depth = namesOf(stored).length - namesOf(link.path).length;
  const [root, path] = link.isFolder
    ? [link.target, joinPath(...namesOf(placed.path).slice(-depth))]
    : [parentOf(link.target), nameOf(link.target)];
  const location = joinPath(root, path);
  const isGuarded = guarded.some((folder) => isWithin(location, folder));
  if (isGuarded || !isOnlyInstructions(location, stored, listings)) return placed;
  const inSource = { site, path: placed.path, isFolder: link.isFolder };
  return { ...placed, site: { ...site, root }, path, location, link: inSource };
}

export function createSurveyor(isFollowed: (stored: RawPath) => boolean) {
  const folders = new Map<RawPath, fs.Stats | undefined>();
  const inspect = (placed: Placed): Finding => {
    const behind = (stats: fs.Stats) => stats.isSymbolicLink() && isFollowed(placed.stored);
    for (const folder of foldersOf(placed.path).map((at) => joinPath(placed.site.root, at))) {
      if (!folders.has(folder)) folders.set(folder, lookAt(folder));
      const stats = folders.get(folder);
      if (!stats) return "create";
      if (!stats.isDirectory()) return behind(stats) ? findBehindLink(placed) : "replace";
    }
    const stats = lookAt(placed.location);
    if (!stats) return "create";
    if (holdsEntry(placed, stats)) return "unchanged";
    if (behind(stats) && placed.mode !== MODE.link) return findBehindLink(placed);
    const isFilled = stats.isDirectory() && fs.readdirSync(toFsPath(placed.location)).length > 0;
    return isFilled ? { cause: "a folder with other files is in its place" } : "replace";
  };
  return (placed: Placed): Finding => {
    try {
      return inspect(placed);
    } catch (error) {
      return isGone(error) ? "create" : { cause: describeRefusal(error) };
    }
  };
}
