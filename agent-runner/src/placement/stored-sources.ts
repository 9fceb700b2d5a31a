/** Sorts a commit's entries back into the sources that they came from. Pure. */
import { posix } from "node:path";
import type { Source } from "../config/config.ts";
import { asRawPath, toRawPath, type RawPath } from "../git/repo-path.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { placeOf, unescapePath } from "../protocol/layout.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { ManifestSource } from "../protocol/manifest.ts";
import { hasSetup, parseSetupName, roleInSetup } from "../protocol/setup.ts";
import { trackerFinder } from "../sources/tracker-shares.ts";
import type { Contents, Entry } from "./contents.ts";

export interface SourceEntry extends Entry {
  /** Within its source. */
  path: RawPath;
}

export interface StoredSource extends Omit<ManifestSource, "path"> {
  /** Where it lived, if the backup says. */
  path?: string;
  entries: SourceEntry[];
}

/** Why an entry of the backup is never written, whatever the target holds. */
export const LEFT_OUT_REASONS = {
  "unsafe-path": "its path leaves its source, or leads into a folder of git, of keys or of memkeep",
  "outside-link": "it is a link that leaves its source",
  submodule: "it is a submodule, whose files the backup never had",
  "too-large": `it is over the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
  "stand-in": "the remote once lost this version, and has only a line that says so",
  duplicate: "another entry of the backup has its place",
  "not-setup": "a set-up never takes it",
  "no-source": "it belongs to none of the agent's sources",
} as const;

export interface LeftOut {
  /** In the repo. */
  stored: RawPath;
  reason: keyof typeof LEFT_OUT_REASONS;
}

type Description = Omit<StoredSource, "entries">;

export const isLike = (a: Pick<Source, "kind" | "name">) => (b: Pick<Source, "kind" | "name">) =>
  a.kind === b.kind && a.name === b.name;

/** A script's own ignore rules, which would replace a project's if they went to the tracker. */
export const isScriptsOwn = ({ manifest }: Contents, { stored }: Entry) =>
  !manifest && stored === ".gitignore";

/** A script's backup has no manifest. It is taken to have this machine's sources, and at least a tracker and a memory. */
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

/** A set-up brings back only the kinds of file that its backup takes. */
function keepToList(sources: StoredSource[], leftOut: LeftOut[]) {
  const isListed = ({ kind, name, file }: StoredSource, path: string) =>
    kind === "memory" && !file && roleInSetup(name, path) !== null;
  const strays = sources.flatMap((source) =>
    source.entries
      .filter(({ path }) => !isListed(source, path))
      .map(({ stored }): LeftOut => ({ stored, reason: "not-setup" })),
  );
  return {
    sources: sources
      .filter(({ kind, name }) => kind === "memory" && parseSetupName(name))
      .map((source) => ({
        ...source,
        policy: "setup" as const,
        entries: source.entries.filter(({ path }) => isListed(source, path)),
      })),
    leftOut: [...leftOut, ...strays],
  };
}

/** `local` are this machine's sources of the agent, if it has the agent. */
export function sortIntoSources(
  contents: Contents,
  local: ManifestSource[] | undefined,
  named: Source[],
): { sources: StoredSource[]; leftOut: LeftOut[] } {
  const sources = describeSources(contents, local ?? [], named).map((source): StoredSource => ({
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
  // This machine's config decides, since a manifest can be changed to hide that it is a set-up's.
  if (hasSetup({ sources: local ?? sources })) return keepToList(sources, leftOut);
  return { sources: sources.map((each) => ({ ...each, policy: undefined })), leftOut };
}
