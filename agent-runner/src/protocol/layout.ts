/** Where things are in a backup repo. */
import type { Manifest } from "./manifest.ts";

export const ATTRIBUTES_PATH = ".gitattributes";
export const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";

type Layout = Pick<Manifest, "sources" | "trackerFolder">;

export function memoryFolder(name: string | undefined): string {
  return name === undefined ? "memory" : `memory-${name}`;
}

/** The source that a path of the repo belongs to, and the path within that source. */
export type Place =
  | { kind: "memkeep" }
  | { kind: "tracker"; path: string }
  | { kind: "memory"; name: string | undefined; path: string };

/** False for the files that memkeep itself puts into a backup. */
export const isUserFile = (path: string) =>
  path !== ATTRIBUTES_PATH && !path.startsWith(".memkeep/");

/** A script's backup has no manifest: its `memory/` is memory, and the rest is the tracker. */
export function placeOf(path: string, layout: Layout | null): Place {
  if (!isUserFile(path)) return { kind: "memkeep" };
  const slash = path.indexOf("/");
  if (slash < 0) return { kind: "tracker", path };
  const [top, rest] = [path.slice(0, slash), path.slice(slash + 1)];
  if (top === memoryFolder(undefined)) return { kind: "memory", name: undefined, path: rest };
  const named = layout?.sources.find(
    (source) => source.kind === "memory" && memoryFolder(source.name) === top,
  );
  if (named) return { kind: "memory", name: named.name, path: rest };
  return { kind: "tracker", path: top === layout?.trackerFolder ? rest : path };
}

// Git acts on these names, and hosts check their content. One more suffix on a name that already
// looks escaped keeps the mapping reversible.
const ESCAPE_SUFFIX = ".memkeep";
const NEEDS_ESCAPE = /^(\.gitattributes|\.gitmodules|gitatt~\d|gitmod~\d)[. ]*(\.memkeep)*$/i;

/** The name under which a source's file or folder is stored. */
export function escapeName(name: string): string {
  return NEEDS_ESCAPE.test(name) ? name + ESCAPE_SUFFIX : name;
}

/** Undoes `escapeName` on each name of a path. */
export function unescapePath<Path extends string>(path: Path): Path {
  if (!path.includes(ESCAPE_SUFFIX)) return path;
  const unescape = (name: string) =>
    name.endsWith(ESCAPE_SUFFIX) && NEEDS_ESCAPE.test(name)
      ? name.slice(0, -ESCAPE_SUFFIX.length)
      : name;
  return path.split("/").map(unescape).join("/") as Path;
}
