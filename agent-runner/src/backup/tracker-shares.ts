/** Tracker folders are mingled in the repo. The manifest says what is whose, for `restore`. Pure. */
import { foldersOf, toTextPath } from "../git/repo-path.ts";
import type { SourceListing } from "./sources/listing.ts";

const isTrackerFolder = ({ source, found }: SourceListing) =>
  source.kind === "tracker" && found === "folder";

const pathsOf = ({ files, holds }: SourceListing) => [...files, ...holds].map(({ path }) => path);

/** The fewest paths that cover this tracker and no other. The first folder has all the rest. */
export function shareOf(listing: SourceListing, all: SourceListing[]): string[] | undefined {
  const folders = all.filter(isTrackerFolder);
  if (folders.indexOf(listing) < 1) return undefined;
  const others = folders.filter((other) => other !== listing).flatMap(pathsOf);
  const shared = new Set([listing.folder, ...others.flatMap(foldersOf)]);
  const tops = pathsOf(listing).map(
    (path) => foldersOf(path).find((folder) => !shared.has(folder)) ?? path,
  );
  return [...new Set(tops)].sort().map(toTextPath);
}
