/** The first step of a run: read the sources, beside the commit that the run builds on. */
import { basename } from "node:path";
import { isOptional, findLastConfig } from "../config/config.ts";
import { gate, repoOf } from "../core/gate.ts";
import { listToolFolders } from "../discovery/setup-folders.ts";
import type { RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import { membershipOf, type Membership } from "../machine/membership.ts";
import { isGone } from "../machine/paths.ts";
import { readTraces } from "../machine/purged.ts";
import { Failure } from "../protocol/failure.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import { isSamePlace } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import type { PendingCommit } from "../repository/commit.ts";
import { isStarter } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import type { Part } from "../sources/counterparts.ts";
import { listSources, type SourceListing } from "../sources/listing.ts";
import { readAsSets } from "../sources/many-files.ts";
import {
  hasContent,
  refuseClashes,
  refuseLackingSources,
  refuseOversizedPush,
  wasBackedUp,
  wentWith,
} from "../sources/preconditions.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import {
  takeSnapshot,
  withoutVanished,
  type Snapshot,
  type SnapshotOptions,
} from "../sources/snapshot.ts";
import { Stamps } from "../sources/stamps.ts";
import { findIn, labelPath, listWithheld, manifestOf, withOwnFiles } from "./manifest.ts";
import { readManifestAs, readOthersParts } from "./members.ts";
import { findGoneProject } from "./notices.ts";
import type { LocalAgent } from "./request.ts";
import { loadState } from "./state.ts";

/** A commit of the remote, in a repo on this disk. */
export interface Base {
  repo: Repository;
  commit: string;
}

export interface Reading {
  listings: SourceListing[];
  snapshot: Snapshot;
  /** As it would be if nothing were held. */
  manifest: Manifest;
  goneProject: ReturnType<typeof findGoneProject>;
  /** Null for a remote that is empty, or has only a host's starter. */
  base: Base | null;
  /** The base's files, and its manifest. */
  tip: Tree;
  earlier: Manifest | null;
  /** Null unless the agent is shared. */
  membership: Membership | null;
  /** The sources of its other members. */
  others: Part[];
  /** The content of a file that has changed again since it was read. */
  findScanned(id: string): Promise<Buffer | null>;
}

interface ReadOptions {
  /** Takes the content of each file that differs from the base. */
  into?: PendingCommit;
  /** Where to remember unchanged files. Without it, every file is read. */
  stamps?: { file: string; listedAt: number };
  /** A source that has lost all its files fails the reading, unless this says otherwise. */
  ifLacking?: "accept-empty" | "go-on" | undefined;
  onProgress?: (text: string) => void;
}

export function listAgentFiles({ home, config }: LocalAgent): SourceListing[] {
  const tools = hasSetup(config) ? listToolFolders() : [];
  const listings = listSources(home, config, skipRulesOf(config), { tools });
  refuseClashes(listings);
  const { source, withheldFor } =
    listings.find((each) => each.withheldFor && !hasContent(each) && !isOptional(each.source)) ??
    {};
  if (!source) return listings;
  const last = findLastConfig(home, config.name);
  // Where only the config has lost its keys, the way back is to open the repo again.
  const hasLostKeys = last?.encryption && isSamePlace(last.remote, config.remote);
  throw new Failure(hasLostKeys ? "remote-encrypted" : "source-encrypted", {
    message: `${source.path} has been encrypted, by the agent "${withheldFor}", so it is never backed up in the clear.`,
    path: source.path,
  });
}

const isFileIn = (manifest: Manifest | null, { path }: ManifestSource) =>
  manifest?.sources.find((each) => each.file && basename(each.path) === basename(path))?.file;

export async function readSources(
  { home, machine, config }: LocalAgent,
  listings: SourceListing[],
  from: Base | null,
  { into, stamps: stamping, ifLacking, onProgress }: ReadOptions = {},
): Promise<Reading> {
  const tip: Tree = from ? await from.repo.readTree(from.commit) : new Map<RawPath, never>();
  const unaccepted = manifestOf(home, machine, config, listings);
  const isManifestSame = withOwnFiles(new Map(), unaccepted, tip).length === 0;
  const membership = membershipOf({ home, machine, config });
  const readEarlier = ({ repo, commit }: Base) =>
    membership ? readManifestAs(repo, commit, machine) : repo.readManifest(commit);
  const earlier = isManifestSame ? unaccepted : from && (await readEarlier(from));
  // What a host puts into a new repo is nobody's, so its going is no change and no loss.
  const base = from && !earlier && (await isStarter(from.repo, from.commit)) ? null : from;
  if (!base) tip.clear();
  const label = (path: string) => labelPath(home, path);
  const backedUp = { tree: tip, manifest: earlier, label, isShared: !!membership };
  const goneProject = findGoneProject(home, config);
  // A folder that is missing may be on a disk that is not mounted. One in a project that is here was deleted, which the loss guard judges.
  const isDeleted = ({ source, found }: SourceListing) =>
    found !== "unreadable" &&
    !goneProject &&
    !!config.project &&
    source.path.startsWith(`${config.project}/`) &&
    (listings.some(hasContent) || !isGone(`${config.project}/.git`));
  const isAccepted = ({ found }: SourceListing) =>
    ifLacking === "accept-empty" && found === "folder";
  const isEmptied = (listing: SourceListing) =>
    !hasContent(listing) &&
    (!!findIn(earlier, { ...listing.source, path: label(listing.source.path) })?.emptied ||
      ((isAccepted(listing) || isDeleted(listing)) && wasBackedUp(listing, listings, backedUp)));
  const refuseLacking = (found: SourceListing[]) =>
    ifLacking === "go-on" ||
    refuseLackingSources(
      found,
      {
        ...backedUp,
        isEmptied,
        isOptional: ({ source }) => isOptional(source) || wentWith(goneProject, source),
      },
      goneProject,
    );
  refuseLacking(listings);
  if (ifLacking !== "go-on") refuseOversizedPush(listings, tip);

  const files = listings.flatMap((listing) => listing.files);
  const state = loadState({ home, machine, config });
  const stamps = stamping && Stamps.open(stamping.file, files, stamping.listedAt);
  const holdsSecrets = gate(
    { content: files, from: [], hasSecret: true },
    repoOf(config),
  ).objection;
  const options: SnapshotOptions = {
    tip,
    readStored: base ? (id) => base.repo.readBlob(id) : undefined,
    allowed: holdsSecrets ? config.rules.allowed : "all",
    traces: readTraces(home, config),
    stamps,
    onChanged: into && ((_, bytes) => into.addContent(bytes)),
    onProgress: (done, total) => onProgress?.(`Reading files: ${done} of ${total}`),
  };
  const scanned = await readAsSets(listings, {
    list: () => listAgentFiles({ home, machine, config }),
    read: (each) => takeSnapshot(each, options),
  });
  stamps?.save();
  // A source can go while it is read, and each of its files would pass for one that vanished.
  refuseLacking(withoutVanished(scanned.listings, scanned.snapshot));
  const emptied = listings.map(isEmptied);
  const sources = unaccepted.sources.map((each, at) => ({
    ...each,
    emptied: emptied[at] || undefined,
    // A source that another machine is yet to fill is a file if it is one there.
    file: membership && listings[at]?.found === "missing" ? isFileIn(earlier, each) : each.file,
  }));
  const withheld = listWithheld({ home, config }, listings, { tip, earlier });
  const { purges, purgedPaths } =
    earlier?.purges && earlier.purges > (state.purges ?? 0) ? earlier : state;
  const manifest = { ...unaccepted, sources, withheld, purges, purgedPaths };
  const findScanned = async (id: string) => {
    await into?.flush();
    return from?.repo.findBlob(id) ?? null;
  };
  const others = base && membership ? await readOthersParts(base, membership, machine) : [];
  return { ...scanned, manifest, goneProject, base, tip, earlier, membership, others, findScanned };
}
