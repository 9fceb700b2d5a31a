/** Which source a path of the repo is judged with, and whether as a note. Pure. */
import { posix } from "node:path";
import { foldersOf, toTextPath, type RawPath } from "../../git/repo-path.ts";
import { MODE, type TreeEntry } from "../../git/tree.ts";
import { memoryFolder, placeOf } from "../../protocol/layout.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { trackerFinder } from "../../sources/tracker-shares.ts";
import type { SourceKind } from "./rules.ts";

export interface Source {
  kind: SourceKind;
  /** The same from run to run. */
  key: string;
}

const NOTE_NAME = /\.(md|markdown|mdx|mdc|txt|org|rst|adoc|log)$/i;

export const hasNoteName = (path: RawPath) => NOTE_NAME.test(path);

export const isFile = ({ mode }: TreeEntry) => mode !== MODE.link && mode !== MODE.submodule;

export function isNote(path: RawPath, entry: TreeEntry, { board, log }: Manifest): boolean {
  if (!isFile(entry)) return false;
  return hasNoteName(path) || [board, log].includes(toTextPath(path));
}

/**
 * For the files of the commit that `own` describes. `other` adds to what is known, so that a source or
 * a link that was since taken away, or added, is still told apart.
 */
export function sourceFinder(own: Manifest, other: Manifest | null): (path: RawPath) => Source {
  const sources = [...own.sources, ...(other?.sources ?? [])];
  const layout = { sources, trackerFolder: own.trackerFolder };
  const links = new Set(sources.flatMap((source) => source.links ?? []));
  const loneFiles = sources.filter(({ kind, file }) => kind === "tracker" && file);
  const findFolder = trackerFinder(own.sources);
  return (path) => {
    const place = placeOf(path, layout);
    const kind = place.kind === "memory" ? "memory" : "tracker";
    const link = links.size > 0 && foldersOf(toTextPath(path)).findLast((at) => links.has(at));
    if (link) return { kind, key: link };
    if (place.kind === "memory") return { kind, key: memoryFolder(place.name) };
    const within = place.kind === "tracker" ? toTextPath(place.path as RawPath) : "";
    const tracker = loneFiles.find((each) => posix.basename(each.path) === within);
    const folder = findFolder(path);
    // The first folder has no share, and so keeps its key when it moves.
    return { kind, key: tracker?.path ?? (folder?.share ? folder.path : "tracker") };
  };
}
