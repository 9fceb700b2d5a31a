import type { AgentConfig } from "../config/config.ts";
import { findCheckoutAbove, realPath } from "../discovery/look.ts";
import { findRedirectedTool } from "../discovery/project-memory.ts";
import {
  asRawPath,
  foldersOf,
  isWithin,
  toRawPath,
  toTextPath,
  type RawPath,
} from "../git/repo-path.ts";
import type { BareRepo } from "../git/repo.ts";
import { blobId, isSameEntry, MODE, type Tree } from "../git/tree.ts";
import { readAgentKey } from "../machine/agent-key.ts";
import type { LostFile } from "../machine/agent-state.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { agentIdOf, type Machine } from "../machine/identity.ts";
import { isWithheld } from "../protocol/codes.ts";
import { ATTRIBUTES, ATTRIBUTES_PATH, memoryFolder, placeOf } from "../protocol/layout.ts";
import { formatManifestFiles, type Manifest, type ManifestSource } from "../protocol/manifest.ts";
import { redact } from "../protocol/redact.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup, roleOfStored } from "../protocol/setup.ts";
import { listMixedFolders } from "../sources/encrypted-places.ts";
import { listPrivateMarks } from "../sources/left-out.ts";
import { withholder, type Hold, type SourceListing } from "../sources/listing.ts";
import { hasContent } from "../sources/preconditions.ts";
import { divideShares, isTrackerFolder, trackerFinder } from "../sources/tracker-shares.ts";

/** Puts memkeep's own files into a tree, and returns the content of those that `tip` has otherwise. */
export function withOwnFiles(tree: Tree, manifest: Manifest, tip: Tree): Buffer[] {
  const files = { ...formatManifestFiles(manifest), [ATTRIBUTES_PATH]: ATTRIBUTES };
  return Object.entries(files).flatMap(([name, text]) => {
    const [path, content] = [toRawPath(name), Buffer.from(text)];
    tree.set(path, { mode: MODE.file, id: blobId(content) });
    return isSameEntry(tree.get(path), tip.get(path)) ? [] : content;
  });
}

const pathsOf = (listing: SourceListing | undefined) =>
  listing?.files.map(({ path }) => path) ?? [];

/** `owned` has the files of each source. */
function withShares(manifest: Manifest, owned: (index: number) => RawPath[]): Manifest {
  const { sources, trackerFolder = "" } = manifest;
  const folders = sources.filter((source) => isTrackerFolder(source) && !source.waiting);
  if (folders.length < 2) return manifest;
  const files = folders.map((source) => owned(sources.indexOf(source)));
  const shares = divideShares(files, toRawPath(trackerFolder));
  return {
    ...manifest,
    sources: sources.map((source) => ({ ...source, share: shares[folders.indexOf(source)] })),
  };
}

/** A path as a manifest has it. Where the home lies behind a link, it has two spellings, and each becomes `~`. */
export function labelPath({ userDir }: Home, path: string): string {
  const real = realPath(userDir);
  const spelling = [userDir, ...foldersOf(path), path].find(
    (folder) => isWithin(path, folder) && realPath(folder) === real,
  );
  return abbreviatePath(path, spelling ?? userDir);
}

const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);

/** A link may lead into a tool's folder, or into a folder that another link brings in. */
function listAliases({ links }: SourceListing, all: SourceListing[]) {
  const stores = [
    ...all.flatMap(({ folder, entered: [target] }) => (target ? { path: folder, target } : [])),
    ...all.flatMap((listing) => listing.links),
  ];
  return links
    .flatMap(({ path, target }) => {
      const to = stores
        .filter((store) => target.startsWith(`${store.target}/`))
        .map((store) => toTextPath(asRawPath(store.path + target.slice(store.target.length))))
        .find((stored) => roleOfStored(stored) === "instructions");
      return to ? { path: redact(toTextPath(path)), to: redact(to) } : [];
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The manifest of a run that holds nothing. */
export function manifestOf(
  home: Home,
  machine: Machine,
  config: AgentConfig,
  listings: SourceListing[],
): Manifest {
  const label = (path: string) => labelPath(home, path);
  const checkout = config.project && findCheckoutAbove(config.project);
  const manifest: Manifest = {
    agent: { id: agentIdOf(config, machine), name: config.name },
    machine: { id: machine.id, name: machine.name },
    project: config.project && label(config.project),
    checkout: checkout && label(checkout),
    setup: hasSetup(config) ? { skipped: [] } : undefined,
    homes: hasSetup(config) ? [...new Set([home.userDir, realPath(home.userDir)])] : undefined,
    sources: listings.map((listing) => ({
      kind: listing.source.kind,
      name: listing.source.name,
      path: label(listing.source.path),
      policy: listing.source.policy,
      file: listing.found === "file" || undefined,
      readBy: findRedirectedTool(listing.source.path, config.project),
      waiting: !hasContent(listing) || undefined,
      links: unlessEmpty(
        listing.links.flatMap(({ path, isFolder }) => (isFolder ? toTextPath(path) : [])).sort(),
      ),
      aliases: hasSetup(config) ? unlessEmpty(listAliases(listing, listings)) : undefined,
    })),
    leftOut: unlessEmpty(listPrivateMarks(home)),
    trackerFolder: config.trackerFolder,
    rules: config.rules,
    intervalMinutes: config.intervalMinutes,
    board: config.board,
    log: config.log,
    codeRepo: config.codeRepo && withoutCredentials(config.codeRepo),
    // Skills and plans are no memory, and hold status by design.
    sweep: hasSetup(config) ? { exempt: ["*"], include: [] } : config.sweep,
    encryption: config.encryption && {
      agentKey: readAgentKey(home, config.name)?.recipient,
      ...config.encryption,
    },
  };
  return withShares(manifest, (index) => pathsOf(listings[index]));
}

export const findIn = (
  manifest: Manifest | null,
  { kind, path }: Pick<ManifestSource, "kind" | "path">,
) => manifest?.sources.find((each) => each.kind === kind && each.path === path);

/** A link that is gone must stay known while its files are held. */
function withEarlierLinks(source: ManifestSource, earlier: Manifest | null): string[] | undefined {
  const links = new Set([...(source.links ?? []), ...(findIn(earlier, source)?.links ?? [])]);
  return unlessEmpty([...links].sort());
}

export const withheldIn = (listings: SourceListing[]) =>
  listings.flatMap(({ skipped }) => skipped.filter(isWithheld).map(({ path }) => path));

/**
 * Only what the backup once had, so that it learns no new name from an encrypted place. A set-up's folder
 * for all projects has a fixed name, and is listed so that a new machine goes on withholding it.
 */
export function listWithheld(
  { home, config }: { home: Home; config: AgentConfig },
  listings: SourceListing[],
  { tip, earlier }: Pick<Past, "tip" | "earlier">,
) {
  const wasStored = (path: RawPath) => [...tip.keys()].some((stored) => isWithin(stored, path));
  const leaving = withheldIn(listings).filter(wasStored).map(toTextPath);
  const mixed = listMixedFolders(config.sources).flatMap(({ location, stored }) =>
    withholder(home, config)(toRawPath(realPath(location)))?.agent ? stored : [],
  );
  return unlessEmpty([...new Set([...(earlier?.withheld ?? []), ...leaving, ...mixed])].sort());
}

const MOST_HELD = 200;

/** Says what the commit lacks, for a restore on a machine that has nothing but the repo. */
export function withGaps(manifest: Manifest, holds: Hold[], lost: LostFile[]): Manifest {
  const files = holds
    .map(({ path, reason }) => ({ path: redact(toTextPath(path)), reason }))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .slice(0, MOST_HELD);
  const lastGood = [
    ...new Set(lost.flatMap(({ commit, isSetAside }) => (isSetAside ? [] : commit))),
  ];
  return {
    ...manifest,
    held: files.length > 0 ? { files, more: holds.length - files.length } : undefined,
    lastGood: unlessEmpty(lastGood),
  };
}

const isUnseenSource = (listing: SourceListing | undefined) =>
  listing?.found === "unreadable" || listing?.found === "missing";

interface Past {
  base: { repo: BareRepo; commit: string } | null;
  tip: Tree;
  earlier: Manifest | null;
}

/** The `path` of the tracker that each of these files came from. */
async function traceOwners(paths: RawPath[], { base, tip, earlier }: Past) {
  const owners = new Map<RawPath, string | undefined>();
  const findInTip = trackerFinder(earlier?.sources ?? []);
  for (const path of paths) {
    // When the loss guard closes, files return that left the tip earlier that day.
    const holder =
      !tip.has(path) && (await base?.repo.findLastHolder(base.commit, toTextPath(path)));
    const itsManifest = holder && (await base?.repo.readManifest(holder));
    owners.set(path, (itsManifest ? trackerFinder(itsManifest.sources) : findInTip)(path)?.path);
  }
  return owners;
}

/**
 * With files held or waiting, the commit has some that the sources do not show, and lacks some that they
 * do. A restore must still find each one's place, and a held name must not get in by the manifest.
 */
export async function fitToTree(
  manifest: Manifest,
  listings: SourceListing[],
  tree: Tree,
  past: Past,
): Promise<Manifest> {
  const own = manifest.sources.map((source, index) => ({
    ...source,
    file:
      source.file ??
      (isUnseenSource(listings[index]) ? findIn(past.earlier, source)?.file : undefined),
    links: withEarlierLinks(source, past.earlier),
    share: undefined,
  }));
  const tops = new Set([...tree.keys()].map((path) => foldersOf(path)[0]));
  // Another machine's tracker is known here as one that waits.
  const isOnlyInBackup = ({ kind, name, waiting }: ManifestSource) =>
    (kind === "memory" ? tops.has(toRawPath(memoryFolder(name))) : !!waiting) &&
    !own.some((source) => source.kind === kind && source.name === name);
  const sources = [...own, ...(past.earlier?.sources.filter(isOnlyInBackup) ?? [])];
  if (sources.filter(isTrackerFolder).length < 2) return { ...manifest, sources };
  const listed = new Set(listings.flatMap(pathsOf));
  const isUnseen = (path: RawPath) =>
    !listed.has(path) && placeOf(path, manifest).kind === "tracker";
  const unseen = [...tree.keys()].filter(isUnseen);
  const owners = await traceOwners(unseen, past);
  return withShares({ ...manifest, sources }, (index) => [
    ...pathsOf(listings[index]).filter((path) => tree.has(path)),
    ...unseen.filter((path) => owners.get(path) === sources[index]?.path),
  ]);
}
