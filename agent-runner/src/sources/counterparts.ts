/** Which source of this machine stands for a source of another member. Pure. */
import { posix } from "node:path";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { placeOf, unescapePath } from "../protocol/layout.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import { trackerFinder } from "./tracker-shares.ts";

/** One machine's view of a shared agent. */
export type Part = Pick<Manifest, "project" | "sources">;

/** A source's path within its project, or else its whole path. */
export const locate = ({ project }: Part, { path }: ManifestSource) =>
  project && isWithin(path, project) ? `.${path.slice(project.length)}` : path;

/**
 * Memory goes by its name alone. Trackers have no names, so they pair by place, then by their last name.
 * Folders that are left pair in order, as one does that was renamed, or that the owner put elsewhere.
 */
export function pairSources(own: Part, theirs: Part): Map<ManifestSource, ManifestSource> {
  const pairs = new Map<ManifestSource, ManifestSource>();
  const free = new Set(own.sources);
  const tests: ((mine: ManifestSource, other: ManifestSource) => boolean)[] = [
    (mine, other) => mine.kind === "memory" || locate(own, mine) === locate(theirs, other),
    (mine, other) => posix.basename(mine.path) === posix.basename(other.path),
    (mine, other) => !mine.file && !other.file,
  ];
  for (const isPair of tests)
    for (const other of theirs.sources.filter((each) => !pairs.has(each))) {
      const mine = [...free].find(
        (each) => each.kind === other.kind && each.name === other.name && isPair(each, other),
      );
      if (mine && free.delete(mine)) pairs.set(other, mine);
    }
  return pairs;
}

/** Another member has a path in `source`. `home` stands for that here, if any source does. */
export interface Claim {
  source: ManifestSource;
  home: ManifestSource | undefined;
  isSamePlace: boolean;
}

/** Finds the sources that other members have a path of the repo in. */
export function claimsFinder(own: Manifest, others: Part[]): (path: RawPath) => Claim[] {
  const finders = others.map((theirs) => {
    const pairs = pairSources(own, theirs);
    const sources = theirs.sources.filter(({ waiting }) => !waiting);
    const findFolder = trackerFinder(sources);
    return (path: RawPath): Claim[] => {
      const place = placeOf(path, { ...own, sources });
      if (place.kind === "memkeep") return [];
      const base = toTextPath(unescapePath(originalOf(place.path as RawPath)));
      const isIt = ({ kind, name, file, path: lived }: ManifestSource) =>
        kind === place.kind &&
        (place.kind === "memory" ? name === place.name : file && posix.basename(lived) === base);
      const source = sources.find(isIt) ?? (place.kind === "tracker" && findFolder(path));
      if (!source) return [];
      const home = pairs.get(source);
      return [
        { source, home, isSamePlace: !!home && locate(own, home) === locate(theirs, source) },
      ];
    };
  });
  // A folder with no share has all the rest, even files that its machine has yet to get.
  const isCertain = ({ source }: Claim) => source.kind === "memory" || source.file || source.share;
  return (path) => {
    const claims = finders.flatMap((find) => find(path));
    return claims.some(isCertain) ? claims.filter(isCertain) : claims;
  };
}

/** Whether other members have the path, and each in a source that has no place here. */
export const isHomeless = (claims: Claim[]) =>
  claims.length > 0 && !claims.some(({ home }) => home);
