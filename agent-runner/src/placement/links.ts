/** Links come back pointing into their source, wherever that is now, or not at all. Pure. */
import { posix } from "node:path";
import {
  asRawPath,
  foldersOf,
  isGitFolderName,
  isWithin,
  joinPath,
  namesOf,
  toRawPath,
  type RawPath,
} from "../git/repo-path.ts";
import type { SourceEntry, StoredSource } from "./stored-sources.ts";

const MOST_HOPS = 40;

export interface LinkSite {
  source: StoredSource;
  /** The target's real path. */
  root: RawPath;
  /** The target as it was named, which may lead through links of the user's. */
  alias: RawPath;
  /** Memkeep stores only links that stayed inside their source. A script stores any. */
  isVouchedFor: boolean;
}

function withRealRoot({ root, alias }: LinkSite, text: RawPath): RawPath {
  return isWithin(text, alias) ? asRawPath(root + text.slice(alias.length)) : text;
}

/** The path within the source that a link meant where the source used to be. */
function findMeant({ source }: LinkSite, link: RawPath, text: RawPath, known: Set<string>) {
  // The manifest has `~` for a home folder that it does not name.
  const oldRoot = `${toRawPath(source.path ?? "").replace(/^~/, "")}/`;
  const at = oldRoot.length > 1 ? `${text}/`.indexOf(oldRoot) : -1;
  if (at >= 0) return text.slice(at + oldRoot.length);
  // The source, or a followed link in it, was reached by another path than its real one.
  const names = posix.normalize(text).split("/").filter(Boolean);
  const tails = names.map((_, index) => names.slice(index).join("/"));
  return tails
    .flatMap((tail) => ["", ...foldersOf(link)].map((base) => posix.join(base, tail)))
    .find((candidate) => candidate !== link && known.has(candidate));
}

/** Resolves a link as the system would, since `..` after another link need not lead back. */
function staysInside(site: LinkSite, link: RawPath, texts: Map<RawPath, RawPath>): boolean {
  const { root } = site;
  const ahead = namesOf(link);
  let [here, hops] = [root, 0];
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = joinPath(here, name);
    const isInside = isWithin(next, root);
    if (isInside ? isGitFolderName(name) : !isWithin(root, next)) return false;
    const text = isInside ? texts.get(asRawPath(posix.relative(root, next))) : undefined;
    if (text === undefined) {
      here = next;
      continue;
    }
    if (++hops > MOST_HOPS) return false;
    if (text.startsWith("/")) here = toRawPath("/");
    ahead.unshift(...namesOf(withRealRoot(site, text)));
  }
  return isWithin(here, root);
}

/** The target text of each link that may be restored. A link that still points into its source is kept byte for byte. */
export function aimLinks(site: LinkSite, entries: SourceEntry[]): Map<RawPath, RawPath> {
  const { root, isVouchedFor } = site;
  const texts = new Map<RawPath, RawPath>();
  let known: Set<string> | undefined;
  for (const { path, linkText } of entries) {
    if (linkText === undefined) continue;
    const folder = posix.dirname(posix.join(root, path));
    texts.set(path, linkText);
    if (!isVouchedFor || isWithin(posix.resolve(folder, withRealRoot(site, linkText)), root))
      continue;
    known ??= new Set(entries.flatMap((entry) => [...foldersOf(entry.path), entry.path]));
    const meant = findMeant(site, path, linkText, known);
    if (meant !== undefined)
      texts.set(path, asRawPath(posix.relative(folder, posix.join(root, meant)) || "."));
  }
  return new Map([...texts].filter(([path]) => staysInside(site, path, texts)));
}
