/** What must hold of the sources before a run may plan anything. Pure. */
import { foldersOf, isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import { Failure } from "../protocol/failure.ts";
import { memoryFolder, placeOf } from "../protocol/layout.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import type { SourceListing } from "./listing.ts";

function clash(location: RawPath, problem: string): Failure {
  const path = toTextPath(location);
  return new Failure("source-clash", {
    message: `${path} ${problem} The backup is untouched.`,
    path,
  });
}

/** Trackers share the top of the repo with memory and the manifest, and with each other. */
export function refuseClashes(listings: SourceListing[]): void {
  const trackers = listings.filter(({ source }) => source.kind === "tracker");
  const memories = listings.filter(({ source }) => source.kind === "memory");
  const reserved = [".memkeep", memoryFolder(undefined), ...memories.map(({ folder }) => folder)];
  const files = trackers.flatMap((tracker) => tracker.files);
  for (const { path, location } of files) {
    const [top = ""] = path.split("/", 1);
    if (!reserved.includes(top)) continue;
    throw clash(
      location,
      `is the tracker's, but the backup needs the name ${top}/ for itself. Set tracker_folder = "tracker" to store the tracker apart.`,
    );
  }
  if (trackers.length < 2) return;
  const owners = new Map(files.map(({ path, location }) => [path, location]));
  for (const { path, location } of files) {
    const rival = [...foldersOf(path), path].map((name) => owners.get(name)).find(Boolean);
    if (rival && rival !== location) {
      throw clash(location, `and ${toTextPath(rival)} would be stored under one name.`);
    }
  }
}

export const hasContent = ({ files, holds }: SourceListing) => files.length + holds.length > 0;

export interface Earlier {
  tree: Tree;
  manifest: Manifest | null;
  /** A source's path as a manifest writes it. */
  label: (path: string) => string;
  /** Other machines write the tree too. */
  isShared?: boolean;
  /** Sources that the owner has accepted as empty. */
  isEmptied: (listing: SourceListing) => boolean;
  isOptional: (listing: SourceListing) => boolean;
}

export function wasBackedUp(
  listing: SourceListing,
  all: SourceListing[],
  { tree, manifest, label, isShared }: Omit<Earlier, "isEmptied" | "isOptional">,
) {
  const { source, folder } = listing;
  const paths = [...tree.keys()];
  const isFilledHere = ({ kind, name, waiting }: ManifestSource) =>
    kind === "memory" && name === source.name && !waiting;
  if (source.kind === "memory" && isShared && !manifest?.sources.some(isFilledHere)) return false;
  if (source.kind === "memory") return paths.some((path) => path.startsWith(`${folder}/`));
  if (!manifest) return paths.some((path) => placeOf(path, null).kind === "tracker");
  // Trackers' files are mingled in the repo, so only the manifest can tell one from another. One that
  // the config no longer names may be this one under a mistyped path.
  const named = all.map((other) => label(other.source.path));
  return manifest.sources.some(
    ({ kind, path, waiting }) =>
      kind === "tracker" && !waiting && (path === label(source.path) || !named.includes(path)),
  );
}

export interface GoneProject {
  path: string;
  /** Where it is now, if it was found. The remedy quotes it. */
  movedTo: string | undefined;
}

/** The rest of a deleted project's agent is still backed up, so that `remove` has its last notes. */
export const wentWith = (gone: GoneProject | null, { path }: { path: string }) =>
  !!gone && gone.movedTo === undefined && isWithin(path, gone.path);

export const describeGone = ({ path, movedTo }: GoneProject) =>
  `project folder ${path} ${movedTo === undefined ? "is gone" : `has moved to ${movedTo}`}`;

export function describeLack({ source, found }: SourceListing): string {
  return `The ${source.kind} ${source.path} ${found === "missing" ? "does not exist" : "holds nothing to back up"}`;
}

/**
 * An unmounted disk looks empty, and mirroring it would erase the backup. Only a source that has
 * never been backed up may be waited for, and only while another has files.
 */
export function refuseLackingSources(
  listings: SourceListing[],
  earlier: Earlier,
  goneProject: GoneProject | null,
): void {
  const isSettled = (listing: SourceListing) => hasContent(listing) || earlier.isEmptied(listing);
  const isAnyFilled = listings.some(isSettled);
  const lacking = listings.find(
    (listing) =>
      !isSettled(listing) &&
      (!isAnyFilled || (!earlier.isOptional(listing) && wasBackedUp(listing, listings, earlier))),
  );
  if (!lacking) return;
  // Restoring the source alone would bring back a dead project, which every later run would verify.
  if (goneProject) {
    throw new Failure("project-gone", {
      message: `${describeLack(lacking)}, and the ${describeGone(goneProject)}. The backup is untouched.`,
      path: goneProject.movedTo,
    });
  }
  throw new Failure(lacking.found === "missing" ? "source-missing" : "source-empty", {
    message: `${describeLack(lacking)}. The backup is untouched.`,
    path: lacking.source.path,
  });
}

/** Before any file is read, since the host would refuse the push only once it had all been sent. */
export function refuseOversizedPush(listings: SourceListing[], tip: Tree): void {
  const bytes = listings
    .flatMap(({ files }) => files)
    .reduce(
      (sum, { path, size }) => (tip.has(path) || size > LIMITS.fileBytes ? sum : sum + size),
      0,
    );
  if (bytes <= LIMITS.pushBytes) return;
  const gigabytes = (count: number) => `${Math.ceil(count / 10 ** 8) / 10} GB`;
  throw new Failure("push-too-large", {
    message: `The sources have ${gigabytes(bytes)} of new files, and one run pushes at most ${gigabytes(LIMITS.pushBytes)}. Nothing was pushed.`,
  });
}
