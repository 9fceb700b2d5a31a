/** The one walker of the user's files. It finds them, and leaves the reading to others. */
import fs from "node:fs";
import nodePath from "node:path";
import type { AgentConfig, Source } from "../config/config.ts";
import { gate, repoOf } from "../core/gate.ts";
import {
  asRawPath,
  foldersOf,
  isWithin,
  joinPath,
  nameOf,
  parentOf,
  toFsPath,
  toRawPath,
  toTextPath,
  type RawPath,
} from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { realPath } from "../machine/paths.ts";
import type { HoldReason, SkipReason } from "../protocol/codes.ts";
import { originalOf } from "../protocol/conflicts.ts";
import { errnoOf, Failure } from "../protocol/failure.ts";
import { escapeName, memoryFolder } from "../protocol/layout.ts";
import { LIMITS } from "../protocol/limits.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import {
  hasSetup,
  isWanted,
  leadsToWanted,
  listOfStored,
  LISTS_BESIDE,
  roleOfStored,
} from "../protocol/setup.ts";
import { formatCount } from "../protocol/text.ts";
import { findCited, sizeOfParts } from "./cited.ts";
import { originFinder } from "./encrypted-places.ts";
import { privateFinder } from "./left-out.ts";
import { hasSqliteWal, isDatabaseAt } from "./read-database.ts";
import { isGone } from "./read-once.ts";
import { isBarred } from "./setup-links.ts";
import { skipRulesOf, type SkipRules } from "./skip-rules.ts";
import { databaseOf } from "./sqlite-format.ts";
import type { IsWithheld } from "./stored-settings.ts";

export interface SourceFile {
  /** In the repo. */
  path: RawPath;
  /** On disk. */
  location: RawPath;
  isLink: boolean;
  size: number;
  modifiedAtMs: number;
  /** Moves with any write, rename or change of mode, and no program can set it back. */
  changedAtMs: number;
  inode: number;
  /** Set for a tool's settings, which are stored without credentials, but for these fingerprints. */
  keepsSecrets?: string[] | "all";
  /** Of a tool's settings: whether the gate keeps what they say of a project out of the backup. */
  isWithheld?: IsWithheld;
}

/** A file, or a folder with all below it, that keeps its last good version. */
export interface Hold {
  path: RawPath;
  reason: HoldReason;
  detail?: string;
  line?: number;
}

export interface SourceListing {
  source: Source;
  /** Its folder in the repo, empty for the top. */
  folder: RawPath;
  found: "folder" | "file" | "missing" | "unreadable";
  files: SourceFile[];
  /** Each folder that was entered and is worth watching, on disk. */
  entered: RawPath[];
  /** Followed links, each with the real path that it leads to. */
  links: { path: RawPath; target: RawPath; isFolder: boolean }[];
  /** The encrypted agent that some of it belongs to, and that a plain one leaves it to. */
  withheldFor?: string;
  holds: Hold[];
  skipped: { path: RawPath; reason: SkipReason }[];
}

/** Rethrows what is not the file system's refusal. */
export function unreadable(path: RawPath, error: unknown): Hold {
  const detail = errnoOf(error);
  if (!detail) throw error;
  // A file's own permissions give EACCES.
  const isPrivacy = detail === "EPERM" && process.platform === "darwin";
  const denial = `macOS gives no Full Disk Access to ${process.execPath}; each upgrade of Node needs it anew`;
  return { path, reason: "unreadable", detail: isPrivacy ? denial : detail };
}

function realPathOf(location: RawPath): RawPath {
  return asRawPath(fs.realpathSync.native(toFsPath(location), "latin1"));
}

function realPathIfAny(path: string): RawPath[] {
  try {
    return [realPathOf(toRawPath(path))];
  } catch {
    return [];
  }
}

function listIfReadable(folder: RawPath): RawPath[] {
  try {
    return fs.readdirSync(toFsPath(folder), "latin1").map(asRawPath);
  } catch {
    return [];
  }
}

function folderOf(source: Source, config: Pick<AgentConfig, "trackerFolder">): RawPath {
  return toRawPath(
    source.kind === "memory" ? memoryFolder(source.name) : (config.trackerFolder ?? ""),
  );
}

const childPath = (folder: RawPath, name: RawPath) =>
  asRawPath((folder ? `${folder}/` : "") + escapeName(name));

/** What macOS leaves in the place of a file that it has moved to iCloud. */
const ICLOUD_STUB = /^\.(.+)\.icloud$/s;

function isSideFile(location: RawPath): boolean {
  const database = databaseOf(location);
  // Stored without its database, a log would be restored beside an older one, and corrupt it.
  return database !== null && (isDatabaseAt(database) || hasSqliteWal(database));
}

/** Ends the walk of a source early, for a caller that needs only its start. */
type IsEnough = (soFar: SourceListing) => boolean;

interface Surroundings {
  rules: SkipRules;
  /** The folder in the repo of each source, by its real path. */
  sourceFolders: Map<RawPath, RawPath>;
  /** The same for each tool's own folder, of which no link brings in more than a set-up takes. */
  toolFolders: Map<RawPath, RawPath>;
  /** Memkeep's own folders, which hold its token and keys, and a backup repo on this disk. */
  ownFolders: RawPath[];
  withheldFor?: ReturnType<typeof withholder>;
  /** The unknown files that a set-up's own files point to, and their folders, which end in a slash. */
  cited?: Set<string>;
  allowed?: AgentConfig["rules"]["allowed"] | "all";
  entriesSeen: number;
  isEnough?: IsEnough | undefined;
}

class Walk {
  private readonly listing: SourceListing;
  private readonly around: Surroundings;
  /** The source, and each followed link's target that the walk is inside. */
  private readonly roots: RawPath[] = [];

  constructor(listing: SourceListing, around: Surroundings) {
    this.listing = listing;
    this.around = around;
  }

  start(): void {
    const { listing } = this;
    try {
      const root = realPathOf(toRawPath(listing.source.path));
      const stats = fs.statSync(toFsPath(root));
      // A link may lead to a part of a tool's folder that a set-up does not take, so it is followed.
      if (listing.source.policy !== "setup") this.roots.push(root);
      listing.found = stats.isDirectory() ? "folder" : "file";
      const name = toRawPath(nodePath.basename(listing.source.path));
      if (stats.isDirectory()) this.enter(listing.folder, root, 0);
      else this.addLoneFile(name, root, stats);
      if (listing.source.policy === "setup") this.addListBeside(asRawPath(`${name}.json`));
    } catch (error) {
      if (error instanceof Failure) throw error;
      listing.found = isGone(error) ? "missing" : "unreadable";
      if (!isGone(error)) listing.holds.push(unreadable(listing.folder, error));
    }
  }

  /** Where the tool's folder has that list too, the newer one is in use. */
  private addListBeside(name: RawPath): void {
    const { source, folder, files } = this.listing;
    const [path, location] = [
      childPath(folder, name),
      joinPath(parentOf(toRawPath(source.path)), name),
    ];
    if (!LISTS_BESIDE.includes(name)) return;
    this.visitEntry(path, location, 0);
    const [, older] = files
      .filter((file) => file.path === path)
      .sort((a, b) => b.modifiedAtMs - a.modifiedAtMs);
    if (older) files.splice(files.indexOf(older), 1);
  }

  /** A source that is one file has its conflict copies beside it. */
  private addLoneFile(name: RawPath, location: RawPath, stats: fs.Stats): void {
    this.addFile(childPath(this.listing.folder, name), location, stats);
    for (const other of listIfReadable(parentOf(location))) {
      const copy = joinPath(parentOf(location), other);
      const own =
        other !== name &&
        originalOf(other) === name &&
        fs.lstatSync(toFsPath(copy), { throwIfNoEntry: false });
      if (own && own.isFile()) this.addFile(childPath(this.listing.folder, other), copy, own);
    }
  }

  private enter(folder: RawPath, location: RawPath, depth: number): void {
    if (depth > LIMITS.folderDepth) {
      const path = toTextPath(location);
      const message = `${path} is more than ${LIMITS.folderDepth} folders deep, which is the limit.`;
      throw new Failure("too-deep", { message, path });
    }
    if (this.withholds(folder, location)) return;
    const names = fs.readdirSync(toFsPath(location), "latin1").map(asRawPath);
    // A tool writes all the time to the folders that a set-up only passes through.
    if (!this.around.rules.isInSetup(folder) || isWanted(roleOfStored(folder)))
      this.listing.entered.push(location);
    for (const name of names) {
      if (this.around.isEnough?.(this.listing)) return;
      const evicted = ICLOUD_STUB.exec(name)?.[1];
      if (evicted && !names.includes(asRawPath(evicted))) {
        this.addEvicted(childPath(folder, asRawPath(evicted)));
        continue;
      }
      this.visitEntry(childPath(folder, name), asRawPath(`${location}/${name}`), depth);
    }
  }

  private visitEntry(path: RawPath, location: RawPath, depth: number): void {
    try {
      this.visit(path, location, fs.lstatSync(toFsPath(location)), depth);
    } catch (error) {
      if (error instanceof Failure) throw error;
      // A file that vanishes while we look is normal. One that cannot be read is not deleted.
      if (isGone(error)) return;
      const reason = this.around.rules.forFile(path) ?? this.ifUncovered(path, false);
      if (reason) this.listing.skipped.push({ path, reason });
      else this.listing.holds.push(unreadable(path, error));
    }
  }

  private ifUncovered(path: RawPath, isFolder: boolean): SkipReason | null {
    const { rules, cited } = this.around;
    return rules.isUndecided(path, isFolder) && !cited?.has(isFolder ? `${path}/` : path)
      ? "uncovered"
      : null;
  }

  private ifBarred(path: RawPath, real: RawPath): SkipReason | null {
    const isSetup = this.listing.source.policy === "setup";
    return isSetup && isBarred(path, real, this.around.toolFolders) ? "unwanted-link" : null;
  }

  private withholds(path: RawPath, location: RawPath): boolean {
    const { reason, agent } = this.around.withheldFor?.(location) ?? {};
    if (!reason) return false;
    if (agent) this.listing.withheldFor = agent;
    this.listing.skipped.push({ path, reason });
    return true;
  }

  private addEvicted(path: RawPath): void {
    const reason = this.around.rules.forFile(path);
    const detail = "it is only in iCloud, and must be downloaded";
    if (reason) this.listing.skipped.push({ path, reason });
    else this.listing.holds.push({ path, reason: "unreadable", detail });
  }

  private visit(path: RawPath, location: RawPath, stats: fs.Stats, depth: number): void {
    if (stats.isSymbolicLink()) return this.visitLink(path, location, stats, depth);
    const barred = this.roots.length > 0 && this.ifBarred(path, location);
    if (barred) return void this.listing.skipped.push({ path, reason: barred });
    if (!stats.isDirectory()) return this.addFile(path, location, stats);
    // One source inside another is stored once, under its own name.
    if (this.around.sourceFolders.has(location)) return;
    if (this.around.toolFolders.has(location))
      return void this.listing.skipped.push({ path, reason: "not-setup" });
    const isOwn = this.around.ownFolders.includes(location);
    const reason = isOwn
      ? "memkeep-home"
      : (this.around.rules.forFolder(path) ?? this.ifUncovered(path, true));
    if (reason) this.listing.skipped.push({ path, reason });
    else this.enter(path, location, depth + 1);
  }

  private visitLink(path: RawPath, location: RawPath, stats: fs.Stats, depth: number): void {
    const { rules, sourceFolders } = this.around;
    const reason = (leadsToWanted(path) ? null : rules.forFile(path)) ?? rules.forFolder(path);
    if (reason) return void this.listing.skipped.push({ path, reason });
    let target: RawPath;
    try {
      target = realPathOf(location);
    } catch (error) {
      if (!isGone(error) && errnoOf(error) !== "ELOOP") throw error;
      return void this.listing.skipped.push({ path, reason: "dangling-link" });
    }
    if (sourceFolders.get(target) === path) return;
    if (this.roots.some((root) => isWithin(target, root)))
      return this.addFile(path, location, stats);
    if (!this.isFollowed(path)) {
      return void this.listing.holds.push({
        path,
        reason: "outside-link",
        detail: `to ${toTextPath(target)}`,
      });
    }
    const targetStats = fs.statSync(toFsPath(target));
    // A link's own name must not carry in a file that its real name would keep out.
    const realName = nameOf(target);
    const realReason = targetStats.isDirectory()
      ? rules.forFolder(realName)
      : rules.forFile(realName);
    if (realReason) return void this.listing.skipped.push({ path, reason: realReason });
    const refusal =
      this.ifUncovered(path, targetStats.isDirectory()) ?? this.ifBarred(path, target);
    if (refusal) return void this.listing.skipped.push({ path, reason: refusal });
    this.listing.links.push({ path, target, isFolder: targetStats.isDirectory() });
    this.roots.push(target);
    try {
      this.visit(path, target, targetStats, depth);
    } finally {
      this.roots.pop();
    }
  }

  private isFollowed(path: RawPath): boolean {
    const { rules } = this.around;
    const isAsked = rules.isFollowed(path, false) || rules.isFollowed(path, true);
    return isAsked || this.listing.source.policy === "setup";
  }

  private addFile(path: RawPath, location: RawPath, stats: fs.Stats): void {
    const isLink = stats.isSymbolicLink();
    const { rules, allowed = [], withheldFor } = this.around;
    const reason =
      isLink || stats.isFile()
        ? (rules.forFile(path) ?? this.ifUncovered(path, false))
        : "special-file";
    if (reason) return void this.listing.skipped.push({ path, reason });
    if (this.withholds(path, location)) return;
    if (isSideFile(location)) return void this.listing.skipped.push({ path, reason: "side-file" });
    const isSetting = rules.isInSetup(path) && roleOfStored(originalOf(path)) === "settings";
    const parts = isSetting && listOfStored(originalOf(path))?.parts;
    const size = parts ? sizeOfParts(location, parts) : stats.size;
    if (parts && size === 0) return void this.listing.skipped.push({ path, reason: "not-setup" });
    if (++this.around.entriesSeen > LIMITS.filesPerAgent) {
      throw new Failure("too-many-files", {
        message: `The sources hold more than ${formatCount(LIMITS.filesPerAgent)} files, which is the limit for one agent.`,
        path: this.listing.source.path,
      });
    }
    const { ctimeMs, mtimeMs, ino } = stats;
    this.listing.files.push({
      path,
      location,
      isLink,
      size,
      changedAtMs: ctimeMs,
      modifiedAtMs: mtimeMs,
      inode: ino,
      ...(isSetting && {
        isWithheld: (folder) => withheldFor?.(toRawPath(realPath(folder))) !== undefined,
        keepsSecrets:
          allowed === "all"
            ? allowed
            : allowed.flatMap((each) => (each.path === toTextPath(path) ? each.fingerprint : [])),
      }),
    });
  }
}

function walk(source: Source, folder: RawPath, around: Surroundings): SourceListing {
  const listing: SourceListing = {
    source,
    folder,
    found: "missing",
    files: [],
    entered: [],
    links: [],
    holds: [],
    skipped: [],
  };
  new Walk(listing, around).start();
  return listing;
}

export const listUncovered = (listings: SourceListing[]) =>
  listings.flatMap(({ skipped }) =>
    skipped.flatMap(({ path, reason }) => (reason === "uncovered" ? path : [])),
  );

/** A cited file may cite others, so it walks until nothing new is reached. */
function walkWithCited(walkAll: (cited: Set<string>) => SourceListing[], rules: SkipRules) {
  const [cited, read] = [new Set<string>(), new Set<RawPath>()];
  let listings = walkAll(cited);
  while (listUncovered(listings).length > 0) {
    const unread = listings.flatMap(({ files }) => files).filter(({ path }) => !read.has(path));
    for (const { path } of unread) read.add(path);
    for (const path of findCited(unread, listings))
      for (const each of [path, ...foldersOf(path).map((folder) => `${folder}/`)]) cited.add(each);
    const isReached = (path: RawPath) => cited.has(path) || cited.has(`${path}/`);
    if (unread.length === 0 || !listUncovered(listings).some(isReached)) break;
    listings = walkAll(cited);
  }
  // With `include` rules every folder is entered. One of which nothing is taken is still named once.
  const used = new Set([...read].flatMap(foldersOf));
  const isUnused = (folder: RawPath) =>
    !used.has(folder) && !cited.has(`${folder}/`) && rules.isUndecided(folder, false);
  return listings.map((listing) => {
    const named = listing.skipped.map(({ path, reason }) => ({
      path: (reason === "uncovered" && foldersOf(path).find(isUnused)) || path,
      reason,
    }));
    return { ...listing, skipped: [...new Map(named.map((each) => [each.path, each])).values()] };
  });
}

/** `agent` is the encrypted one whose place it is. */
interface Withheld {
  reason: "encrypted" | "left-out";
  agent?: string;
}

/** Says why the gate keeps a real path out of this agent's repo. */
export function withholder(home: Home, config: AgentConfig) {
  const findOrigin = config.encryption ? () => [] : originFinder(home);
  const isLeftOut = privateFinder(home, config);
  return (location: RawPath): Withheld | undefined => {
    const real = toTextPath(location);
    const outgoing = {
      content: location,
      from: findOrigin(real, config.project),
      isLeftOut: isLeftOut(real),
    };
    const verdict = gate(outgoing, repoOf(config));
    if (verdict.objection === "encrypted") return { reason: "encrypted", agent: verdict.agent };
    return verdict.objection === "left-out" ? { reason: "left-out" } : undefined;
  };
}

/** Throws past a limit. A source that is missing is listed as such. */
export function listSources(
  home: Home,
  config: AgentConfig,
  rules: SkipRules,
  { isEnough, tools = [] }: { isEnough?: IsEnough; tools?: Source[] } = {},
): SourceListing[] {
  const remote = parseRemote(config.remote);
  const repo = remote?.protocol === "file" ? [remote.path] : [];
  const byRealPath = (sources: Source[]) =>
    new Map(
      sources.flatMap((source) =>
        realPathIfAny(source.path).map((real) => [real, folderOf(source, config)] as const),
      ),
    );
  const around: Surroundings = {
    rules,
    sourceFolders: byRealPath(config.sources),
    toolFolders: byRealPath(hasSetup(config) ? [...tools, ...config.sources] : []),
    ownFolders: [home.stateDir, home.configDir, ...repo].flatMap(realPathIfAny),
    withheldFor: withholder(home, config),
    allowed: config.encryption?.hasSecretGuard === false ? "all" : config.rules.allowed,
    entriesSeen: 0,
    isEnough,
  };
  const walkAll = (cited: Set<string>) => {
    const own = { ...around, cited };
    return config.sources.map((source) => walk(source, folderOf(source, config), own));
  };
  return hasSetup(config) ? walkWithCited(walkAll, rules) : walkAll(new Set());
}

/** The agent's memory, as its backup would find it. */
export function listMemory(home: Home, config: AgentConfig, isEnough?: IsEnough): SourceListing[] {
  if (hasSetup(config)) return [];
  const isDone: IsEnough = (soFar) => soFar.source.kind !== "memory" || !!isEnough?.(soFar);
  const listings = listSources(home, config, skipRulesOf(config), { isEnough: isDone });
  return listings.filter(({ source }) => source.kind === "memory");
}

/** Lists a file or folder that is no agent's source, as if it were one. */
export function listAlone(source: Source, rules: SkipRules, isEnough?: IsEnough): SourceListing {
  const around = {
    rules,
    sourceFolders: new Map<never, never>(),
    toolFolders: new Map<never, never>(),
    ownFolders: [],
    entriesSeen: 0,
    isEnough,
  };
  return walk(source, folderOf(source, {}), around);
}
