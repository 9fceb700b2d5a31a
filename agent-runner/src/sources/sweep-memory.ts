/** Feeds the sweep from this machine's disk. Findings name their files by absolute path. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import { listIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { errnoOf } from "../protocol/failure.ts";
import { memoryFolder, unescapePath } from "../protocol/layout.ts";
import { redact } from "../protocol/redact.ts";
import { withFiles, type SweepResult } from "../sweep/findings.ts";
import type { DeadPath, Mention } from "../sweep/paths.ts";
import { Sweep, type Note, type NoteToJudge } from "../sweep/sweep.ts";
import { startProgress } from "../terminal/progress.ts";
import { listAlone, listMemory, type Hold, type SourceListing } from "./listing.ts";
import {
  describeHold,
  type Guards,
  guardsOf,
  PATH_GUARDS,
  pathRules,
  readUnlessHeld,
} from "./quotable.ts";

export interface NoteOnDisk extends Note {
  /** Its real path. */
  location: string;
  /** A rule skips it, and it is swept only because it was named. */
  isSkipped: boolean;
}

export type Review = (notes: NoteOnDisk[]) => Promise<NoteToJudge[]>;

export interface Judging extends Pick<NoteToJudge, "told"> {
  findDead?: (mentions: Mention[]) => DeadPath[] | Promise<DeadPath[]>;
  review?: Review | undefined;
}

type Listing = SourceListing & { isSkipped?: boolean };

/** Where a file lies on disk, by the source's own name for its folder. */
function placeOf({ source, folder, found }: Listing, stored: RawPath): string {
  const within = found === "folder" ? unescapePath(toTextPath(stored).slice(folder.length)) : "";
  return source.path + within;
}

/** Sweeps an agent's memory folders under the paths, and so the ids, that its backup gives them. */
export async function sweepMemory(home: Home, config: AgentConfig, judging: Judging) {
  const guards = guardsOf(home, config);
  return sweepListings(listMemory(home, config), new Sweep(config.sweep), guards, judging);
}

/** The name of a further memory folder, which keeps the paths of several apart. */
const nameAt = (index: number) => (index === 0 ? undefined : String(index));

/** Sweeps files and folders. A file that is named is swept even where it would be exempt or skipped. */
export async function sweepPaths(absolutePaths: readonly string[], review?: Review) {
  const isFolder = (target: string) => fs.statSync(target).isDirectory();
  const named = [...new Set(absolutePaths)];

  // Shortest first, so that what lies within a named folder is swept once, as part of it.
  const folders = named.filter(isFolder).sort((a, b) => a.length - b.length);
  const files = named.filter((target) => !isFolder(target));
  const parents = [...new Set(files.map((file) => path.dirname(file)))];
  const nameOf = (file: string) => nameAt(folders.length + parents.indexOf(path.dirname(file)));
  const include = files.map((file) => `/${memoryFolder(nameOf(file))}/`);
  const listings: Listing[] = [];
  const isListed = (target: string) =>
    listings.some((one) =>
      [...one.files, ...one.holds].some((file) => isWithin(placeOf(one, file.path), target)),
    );

  for (const [index, folder] of folders.entries()) {
    const source = { kind: "memory", name: nameAt(index), path: folder } as const;
    if (!isListed(folder)) listings.push(listAlone(source, pathRules([])));
  }
  for (const file of files.filter((target) => !isListed(target))) {
    const source = { kind: "memory", name: nameOf(file), path: file } as const;
    const isSkipped = listAlone(source, pathRules([])).skipped.length > 0;
    listings.push({ ...listAlone(source, pathRules(["*"])), isSkipped });
  }
  return sweepListings(listings, new Sweep({ include }), PATH_GUARDS, { review });
}

function addHold(sweep: Sweep, path: string, hold: Hold): void {
  const isGuarded = ["secret", "purged", "outside-link"].includes(hold.reason);
  if (isGuarded) sweep.addUnjudged(path, describeHold(hold));
  else sweep.addUnreadable(path, describeHold(hold));
}

/** So that an index which is swept alone does not seem to link to missing notes. */
function addNeighbours(sweep: Sweep, { source, folder }: Listing): void {
  try {
    for (const name of listIfPresent(path.dirname(source.path)))
      sweep.addPresent(`${folder}/${name}`);
  } catch (error) {
    if (errnoOf(error) !== "EACCES") throw error;
  }
}

async function sweepListings(
  listings: Listing[],
  sweep: Sweep,
  guards: Guards,
  { review, told, findDead }: Judging,
): Promise<SweepResult> {
  const { show, clear } = startProgress();
  /** From the path that the sweep knows to the one on disk. */
  const places = new Map<string, string>();
  const toReview: NoteOnDisk[] = [];

  async function add(listing: Listing): Promise<void> {
    const { folder, found, files, holds, skipped, isSkipped = false } = listing;
    const remember = (stored: RawPath) => {
      places.set(toTextPath(stored), placeOf(listing, stored));
      return toTextPath(stored);
    };
    if (found === "missing") sweep.addUnreadable(remember(folder), "it does not exist");
    if (found === "file") addNeighbours(sweep, listing);
    for (const each of skipped) sweep.addPresent(toTextPath(each.path));
    for (const hold of holds) addHold(sweep, remember(hold.path), hold);
    for (const [index, file] of files.entries()) {
      show(`${review ? "Reading" : "Sweeping"} notes: ${index + 1} of ${files.length}`);
      const known = remember(file.path);
      // What a link leads to is swept under its own name.
      if (file.isLink) sweep.addPresent(known);
      if (file.isLink || !sweep.wants(known, file.size)) continue;
      const content = await readUnlessHeld(file, guards);
      if (content && "reason" in content) addHold(sweep, known, content);
      else if (content) {
        const note = { path: known, bytes: content.bytes, place: places.get(known), told };
        if (review) toReview.push({ ...note, location: toTextPath(file.location), isSkipped });
        else sweep.add(note);
      }
    }
  }

  try {
    for (const listing of listings) await add(listing);
    clear();
    for (const [index, note] of ((await review?.(toReview)) ?? []).entries()) {
      show(`Sweeping notes: ${index + 1} of ${toReview.length}`);
      sweep.add(note);
    }
    const result = sweep.finish(await findDead?.(sweep.mentions));
    const locate = (file: string) => places.get(file) ?? file;
    const findings = result.findings.map((finding) => ({ ...finding, file: locate(finding.file) }));
    return { ...withFiles(result, (file) => redact(locate(file))), findings };
  } finally {
    clear();
  }
}
