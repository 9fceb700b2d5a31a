/** Sorts a commit's entries back into the sources that they came from. Pure. */
import { posix } from "node:path";
import type { Source } from "../config/config.ts";
import { asRawPath, toRawPath, type RawPath } from "../git/repo-path.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { placeOf, unescapePath } from "../protocol/layout.ts";
import type { ManifestSource } from "../protocol/manifest.ts";
import { trackerFinder } from "../sources/tracker-shares.ts";
import type { Contents, Entry } from "./contents.ts";
import type { LeftOut } from "./left-out.ts";

export interface SourceEntry extends Entry {
  /** Within its source. */
  path: RawPath;
}

export interface StoredSource extends Omit<ManifestSource, "path"> {
  /** Where it lived, if the backup says. */
  path?: string;
  entries: SourceEntry[];
}

type Description = Omit<StoredSource, "entries">;

export const isLike = (a: Pick<Source, "kind" | "name">) => (b: Pick<Source, "kind" | "name">) =>
  a.kind === b.kind && a.name === b.name;

/** A script's own ignore rules, which would replace a project's if they went to the tracker. */
export const isScriptsOwn = ({ manifest }: Contents, { stored }: Entry) =>
  !manifest && stored === ".gitignore";

/** A script's backup has what this machine says it has, and at least a tracker and a memory. */
function describeSources({ manifest }: Contents, local: ManifestSource[], named: Source[]) {
  const described: Description[] = [...(manifest?.sources ?? local)];
  const implied: Description[] = manifest
    ? named.filter(({ kind }) => kind === "tracker")
    : [{ kind: "tracker" }, { kind: "memory" }, ...named];
  for (const { kind, name } of implied) {
    if (!described.some(isLike({ kind, name }))) described.push({ kind, name });
  }
  return described;
}

export function sortIntoSources(
  contents: Contents,
  local: ManifestSource[],
  named: Source[],
): { sources: StoredSource[]; leftOut: LeftOut[] } {
  const sources = describeSources(contents, local, named).map((source): StoredSource => ({
    ...source,
    entries: [],
  }));
  const layout = {
    sources: sources.map((source) => ({ ...source, path: "" })),
    trackerFolder: contents.manifest?.trackerFolder,
  };
  const findTracker = trackerFinder(sources);

  const leftOut: LeftOut[] = [];
  for (const entry of contents.entries) {
    const place = placeOf(entry.stored, layout);
    if (place.kind === "memkeep" || isScriptsOwn(contents, entry)) continue;
    const path = asRawPath(contents.manifest ? unescapePath(place.path) : place.path);
    const candidates = sources.filter(isLike(place));
    const source =
      candidates.find((each) => each.file && toRawPath(posix.basename(each.path ?? "")) === path) ??
      candidates.find(
        (each) => each.file && toRawPath(posix.basename(each.path ?? "")) === originalOf(path),
      ) ??
      (place.kind === "tracker" ? findTracker(entry.stored) : candidates.find(({ file }) => !file));
    if (source) source.entries.push({ ...entry, path });
    else leftOut.push({ stored: entry.stored, reason: "no-source" });
  }
  return { sources, leftOut };
}
