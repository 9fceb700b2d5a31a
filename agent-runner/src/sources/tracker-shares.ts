/** Tracker folders are mingled in the repo. The manifest says what is whose, for `restore`. Pure. */
import { foldersOf, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { ManifestSource } from "../protocol/manifest.ts";

type Described = Pick<ManifestSource, "kind" | "file" | "share" | "waiting">;

export const isTrackerFolder = ({ kind, file }: Described) => kind === "tracker" && !file;

/** For each folder, given its files, the fewest paths that cover them and no other's. The first has all the rest. */
export function divideShares(folders: RawPath[][], top: RawPath): (string[] | undefined)[] {
  return folders.map((own, index) => {
    if (index === 0) return undefined;
    const others = folders.filter((other) => other !== own).flat();
    const shared = new Set([top, ...others.flatMap(foldersOf)]);
    const tops = own.map((path) => foldersOf(path).find((folder) => !shared.has(folder)) ?? path);
    return [...new Set(tops)].sort().map(toTextPath);
  });
}

/** Finds the tracker folder that a path of the repo came from. */
export function trackerFinder<Source extends Described>(sources: Source[]) {
  const folders = sources.filter(isTrackerFolder);
  const sharers = new Map(folders.flatMap((each) => (each.share ?? []).map((at) => [at, each])));
  const first = folders.find(({ waiting }) => !waiting) ?? folders[0];
  return (stored: RawPath): Source | undefined => {
    if (sharers.size === 0) return first;
    const path = toTextPath(stored);
    return [...foldersOf(path), path].map((at) => sharers.get(at)).find(Boolean) ?? first;
  };
}
