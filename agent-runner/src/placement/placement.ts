/** Gives each entry a place of its own inside its target, or leaves it out. Pure. */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import {
  asRawPath,
  foldersOf,
  isGitFolderName,
  isWithin,
  joinPath,
  namesOf,
  toRawPath,
  twinKey,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import { LIMITS } from "../protocol/limits.ts";
import { STAND_IN_ID } from "../repository/stand-ins.ts";
import { aimLinks } from "./links.ts";
import type { LeftOut, SourceEntry } from "./stored-sources.ts";
import type { Target } from "./targets.ts";

/** What a file is called while it is written. A backup skips it as an editor's litter. */
export const STAGING_NAME = toRawPath(".#memkeep-restore");

/** A target as the disk has it. */
export interface Site {
  target: Target;
  /** The real path of the folder that all writes stay inside. */
  root: RawPath;
  /** The same folder as it was named. */
  alias: RawPath;
  /** For a source that is one file: its name in that folder. */
  fileName?: RawPath | undefined;
  /** Whether the file system takes `Note.md` and `note.md` for one name. */
  mergesTwins: boolean;
}

/** An entry as it is to be written: `path`, `id` and `linkText` are those on disk. */
export interface Placed extends SourceEntry {
  site: Site;
  location: RawPath;
  /** It has another name than in the backup, because a twin has that one. */
  isRenamed?: boolean;
  /** It holds a tool's settings, and lies beside this file, which the tool reads. */
  liveSetting?: RawPath;
  /** It is written through a link to a file or folder. This is its place as the source has it. */
  link?: (Pick<Placed, "site" | "path"> & { isFolder: boolean }) | undefined;
}

export interface PlacementRules {
  /** Folders of keys and of memkeep. The owner may name one as a target, but no entry may reach into it from above. */
  guarded: RawPath[];
  hasManifest: boolean;
}

const locate = (site: Site, entry: SourceEntry, path: RawPath): Placed => ({
  ...entry,
  site,
  path,
  location: joinPath(site.root, path),
});

const isCopyOfLoneFile = ({ target: { source } }: Site, path: RawPath) =>
  !!source.file && path !== toRawPath(posix.basename(source.path ?? ""));

function findFlaw(placed: Placed, guarded: RawPath[]): LeftOut["reason"] | null {
  const { path, location, site, mode, size, id } = placed;
  const isUnsafeName = (name: RawPath) =>
    ["", ".", "..", STAGING_NAME].includes(name) || isGitFolderName(name);
  const reaches = (folder: RawPath) =>
    isWithin(twinKey(location), twinKey(folder)) && !isWithin(site.root, folder);
  if (namesOf(path).some(isUnsafeName) || guarded.some(reaches)) return "unsafe-path";
  if (mode === MODE.submodule) return "submodule";
  if (id === STAND_IN_ID) return "stand-in";
  return size > LIMITS.fileBytes ? "too-large" : null;
}

function twinName(path: RawPath): RawPath {
  const mark = createHash("sha1").update(path, "latin1").digest("hex").slice(0, 6);
  const extension = posix.extname(path);
  return asRawPath(`${path.slice(0, path.length - extension.length)}.twin-${mark}${extension}`);
}

/** Settles entries that want one place. A folder beats a file or link of its name, so that nothing is written through a link. */
function settleRivals(candidates: Placed[], leftOut: LeftOut[]): Placed[] {
  const keyOf = ({ site }: Placed, at: RawPath) => (site.mergesTwins ? twinKey(at) : at);
  const [taken, takenKeys] = [new Set<RawPath>(), new Set<string>()];
  const take = (placed: Placed, at: RawPath) => {
    if (!taken.has(at)) takenKeys.add(keyOf(placed, at));
    taken.add(at);
  };
  for (const placed of candidates) {
    for (const folder of foldersOf(placed.location)) take(placed, folder);
  }

  return candidates.flatMap((wanted) => {
    const isFree = (placed: Placed) => !takenKeys.has(keyOf(placed, placed.location));
    const isTwin = !isFree(wanted) && !taken.has(wanted.location);
    const placed = isTwin
      ? { ...locate(wanted.site, wanted, twinName(wanted.path)), isRenamed: true }
      : wanted;
    if (!isFree(placed)) {
      leftOut.push({ stored: wanted.stored, reason: "duplicate" });
      return [];
    }
    take(placed, placed.location);
    return placed;
  });
}

function withLinksAimed(site: Site, entries: Placed[], isVouchedFor: boolean, leftOut: LeftOut[]) {
  const texts = aimLinks({ ...site, source: site.target.source, isVouchedFor }, entries);
  return entries.flatMap((placed) => {
    if (placed.mode !== MODE.link) return placed;
    const linkText = site.fileName === undefined ? texts.get(placed.path) : undefined;
    if (linkText) return { ...placed, linkText, id: blobId(Buffer.from(linkText, "latin1")) };
    leftOut.push({ stored: placed.stored, reason: "outside-link" });
    return [];
  });
}

export function placeEntries(
  sites: Site[],
  { guarded, hasManifest }: PlacementRules,
): { placed: Placed[]; leftOut: LeftOut[] } {
  const leftOut: LeftOut[] = [];
  const sound = sites.flatMap((site) =>
    site.target.source.entries.flatMap((entry) => {
      const placed = locate(
        site,
        entry,
        isCopyOfLoneFile(site, entry.path) ? entry.path : (site.fileName ?? entry.path),
      );
      const reason = findFlaw(placed, guarded);
      if (reason) leftOut.push({ stored: entry.stored, reason });
      return reason ? [] : placed;
    }),
  );
  const settled = settleRivals(sound, leftOut);
  const placed = sites.flatMap((site) => {
    const own = settled.filter((entry) => entry.site === site);
    return withLinksAimed(site, own, hasManifest, leftOut);
  });
  return { placed, leftOut };
}
