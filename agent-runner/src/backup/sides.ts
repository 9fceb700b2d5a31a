/** What a run has read, as the two sides that the core reconciles. */
import { posix } from "node:path";
import type { Scan, Standing, Tip } from "../core/ports.ts";
import { foldersOf, toTextPath, type RawPath, isWithin } from "../git/repo-path.ts";
import { blobId, type Tree } from "../git/tree.ts";
import type { Machine } from "../machine/identity.ts";
import { selfIn } from "../machine/membership.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { isUserFile, placeOf, unescapePath } from "../protocol/layout.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { isRestoredSetting } from "../protocol/setup.ts";
import { claimsFinder, isHomeless } from "../sources/counterparts.ts";
import { listUncovered, type SourceFile } from "../sources/listing.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import { databaseOf } from "../sources/sqlite-format.ts";
import { movedFinder } from "./ledger.ts";
import { withheldIn } from "./manifest.ts";
import type { Reading } from "./read.ts";
import type { LocalAgent } from "./request.ts";

export interface DiskScan extends Scan {
  /** Whether a file that is not there has left by a rule, and so is not missed. */
  isRuledOut: (path: RawPath) => boolean;
}

export function scanOf(agent: LocalAgent, reading: Reading): DiskScan {
  const { tip, snapshot, listings, manifest, earlier, membership, goneProject } = reading;
  const rules = skipRulesOf(agent.config);
  // With the tip's sources, so that one taken out of the config is still known as memory.
  const layout = { ...manifest, sources: [...manifest.sources, ...(earlier?.sources ?? [])] };
  const isAmong = (paths: Set<RawPath>, path: RawPath) =>
    [...foldersOf(path), path].some((name) => paths.has(name));
  const held = new Set(snapshot.holds.map(({ path }) => path));
  // What went with its project is not lost, but has moved along.
  for (const { source, folder } of listings)
    if (goneProject && isWithin(source.path, goneProject.path)) held.add(folder);
  const skipped = new Set(listings.flatMap((each) => each.skipped.map(({ path }) => path)));
  const isHeld = (path: RawPath) =>
    isAmong(held, path) ||
    held.has(databaseOf(path) ?? path) ||
    (held.has("") && placeOf(path, layout).kind === "tracker");
  const uncovered = new Set(listUncovered(listings));
  const withheld = new Set(withheldIn(listings));
  const isNeverStored = (path: RawPath) =>
    (withheld.size > 0 && isAmong(withheld, path)) ||
    !isUserFile(path) ||
    (rules.isUndecided(path, false) && isAmong(uncovered, path)) ||
    // Format 1 may have a database's side files, which must never outlive their version of it.
    (tip.has(databaseOf(path) ?? "") && !isHeld(path));
  const isRuledOut = (path: RawPath) =>
    isNeverStored(path) ||
    rules.forFile(path) !== null ||
    // The owner is meant to delete restored settings, once they have been looked over.
    (rules.isInSetup(path) && isRestoredSetting(path) && !held.has(path));
  const hasSource = (path: RawPath) => {
    const place = placeOf(path, layout);
    return listings.some(({ source, folder, found }, index) => {
      const isLike = source.kind === place.kind && (folder === "" || path.startsWith(`${folder}/`));
      // What another machine has for a source that is yet to be made here, makes it.
      if (!isLike || (found === "missing" && !membership)) return false;
      if (!manifest.sources[index]?.file) return true;
      return (
        toTextPath(unescapePath(originalOf(path))) ===
        posix.join(folder, posix.basename(source.path))
      );
    });
  };
  const findClaims = claimsFinder(manifest, reading.others);
  const standingOf = (path: RawPath): Standing | null => {
    if (snapshot.files.has(path)) return null;
    // Rules are the same on every machine of a shared agent. What only this one lacks is no deletion.
    if (membership && withheld.size > 0 && isAmong(withheld, path)) return "unknown";
    if (isNeverStored(path)) return "skipped";
    if (rules.forFile(path) !== null) return isAmong(skipped, path) ? "skipped" : "outside";
    if (isHeld(path)) return "unknown";
    if (!hasSource(path)) return membership ? "unknown" : "outside";
    // Any tracker folder could hold the path, but it is never written into one that it is not from.
    const isTrackers = placeOf(path, layout).kind === "tracker";
    return isTrackers && isHomeless(findClaims(path)) ? "outside" : null;
  };
  const hasMoved = movedFinder(agent);
  let listed: Map<RawPath, SourceFile> | undefined;
  return {
    files: snapshot.files,
    standingOf,
    isRuledOut,
    isMoved(path) {
      const place = placeOf(path, layout);
      return place.kind !== "memkeep" && hasMoved(place);
    },
    async read(path) {
      listed ??= new Map(listings.flatMap(({ files }) => files.map((file) => [file.path, file])));
      const [file, id] = [listed.get(path), snapshot.files.get(path)?.id];
      const content = file && (await readSourceFile(file));
      if (content && "bytes" in content && blobId(content.bytes) === id) return content.bytes;
      return id === undefined ? null : reading.findScanned(id);
    },
  };
}

export function tipOf<Commit extends string | null>(
  machine: Machine | undefined,
  { commit, tree, manifest }: { commit: Commit; tree: Tree; manifest: Manifest | null },
): Tip & { commit: Commit } {
  const rules = manifest && skipRulesOf(manifest);
  const isOthers = manifest !== null && manifest.machine.id !== machine?.id;
  return {
    commit,
    tree,
    isUnclaimed: manifest === null,
    isOthers,
    label: isOthers ? manifest.machine.name : "remote",
    skips: (path) =>
      !!manifest?.withheld?.some((place) => isWithin(toTextPath(path), place)) ||
      !!rules?.forFile(path) ||
      // An unknown file of a set-up also leaves the tip when nothing cites it any more.
      !!rules?.isUndecided(path, false) ||
      !!manifest?.setup?.skipped.includes(toTextPath(path)),
  };
}

/** The side that a reading was made beside. */
export function tipOfReading<Commit extends string | null>(
  { machine }: LocalAgent,
  { tip: tree, earlier: manifest, membership }: Reading,
  commit: Commit,
) {
  const diskLabel = membership ? (selfIn(membership)?.name ?? machine.name) : undefined;
  return { ...tipOf(machine, { commit, tree, manifest }), diskLabel };
}
