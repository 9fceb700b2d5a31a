/**
 * Feeds the sweep from this machine's disk. It quotes notes, so it reads only what a backup would
 * push. Findings name their files by absolute path.
 */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import type { Trace } from "../core/marks.ts";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import { listIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { readTraces } from "../machine/purged.ts";
import { errnoOf } from "../protocol/failure.ts";
import { memoryFolder, unescapePath } from "../protocol/layout.ts";
import type { Rules } from "../protocol/manifest.ts";
import { redact } from "../protocol/redact.ts";
import { withFiles, type SweepResult } from "../sweep/findings.ts";
import type { DeadPath, Mention } from "../sweep/paths.ts";
import { Sweep, type Note, type NoteToJudge, type SweepOptions } from "../sweep/sweep.ts";
import {
  listAlone,
  listMemory,
  type Hold,
  type SourceFile,
  type SourceListing,
} from "./listing.ts";
import { readSourceFile } from "./read-file.ts";
import { SkipRules } from "./skip-rules.ts";
import { holdForPurged, holdForSecret } from "./snapshot.ts";

const SYSTEM_CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  ELOOP: "its links form a loop",
};

function describeHold({ reason, detail = "", line }: Hold): string {
  if (reason === "secret") return `the secret guard holds it${line ? `, for line ${line}` : ""}`;
  if (reason === "purged") return "it has text that was purged";
  if (reason === "outside-link") return "it is a link that the backup does not follow";
  return SYSTEM_CAUSES[detail] ?? detail;
}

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
  traces?: Trace[] | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

/** Sweeps an agent's memory folders under the paths, and so the ids, that its backup gives them. */
export async function sweepMemory(
  home: Home,
  config: AgentConfig,
  judging: Judging,
): Promise<SweepResult> {
  const traces = readTraces(home, config);
  const sweep = new DiskSweep(config.sweep, config.rules.allowed, { ...judging, traces });
  for (const listing of listMemory(home, config)) await sweep.add(listing);
  return sweep.finish();
}

/** No config says which links may be followed, and whoever names a folder means all that it shows. */
const rulesWith = (include: string[]) =>
  new SkipRules({ include, exclude: [], follow: ["*"], allowed: [] });

/** The name of a further memory folder, which keeps the paths of several apart. */
const nameAt = (index: number) => (index === 0 ? undefined : String(index));

/** Sweeps files and folders. A file that is named is swept even where it would be exempt or skipped. */
export async function sweepPaths(
  absolutePaths: readonly string[],
  judging: Pick<Judging, "review" | "onProgress"> = {},
): Promise<SweepResult> {
  const isFolder = (target: string) => fs.statSync(target).isDirectory();
  const named = [...new Set(absolutePaths)];

  // Shortest first, so that what lies within a named folder is swept once, as part of it.
  const folders = named.filter(isFolder).sort((a, b) => a.length - b.length);
  const files = named.filter((target) => !isFolder(target));
  const parents = [...new Set(files.map((file) => path.dirname(file)))];
  const nameOf = (file: string) => nameAt(folders.length + parents.indexOf(path.dirname(file)));
  const include = files.map((file) => `/${memoryFolder(nameOf(file))}/`);
  const sweep = new DiskSweep({ include }, [], judging);

  for (const [index, folder] of folders.entries()) {
    const source = { kind: "memory", name: nameAt(index), path: folder } as const;
    if (!sweep.hasFound(folder)) await sweep.add(listAlone(source, rulesWith([])));
  }
  for (const file of files.filter((target) => !sweep.hasFound(target))) {
    const source = { kind: "memory", name: nameOf(file), path: file } as const;
    const isSkipped = listAlone(source, rulesWith([])).skipped.length > 0;
    await sweep.add(listAlone(source, rulesWith(["*"])), { isSkipped });
  }
  return sweep.finish();
}

class DiskSweep {
  private readonly sweep: Sweep;
  private readonly allowed: Rules["allowed"];
  /** From the path that the sweep knows to the one on disk, by the source's own name for it. */
  private readonly onDisk = new Map<string, string>();

  private readonly judging: Judging;
  private readonly toReview: NoteOnDisk[] = [];

  constructor(options: SweepOptions, allowed: Rules["allowed"], judging: Judging) {
    this.judging = judging;
    this.sweep = new Sweep(options);
    this.allowed = allowed;
  }

  /** Whether it has come upon this file, or upon a file in this folder. */
  hasFound(target: string): boolean {
    return [...this.onDisk.values()].some((file) => isWithin(file, target));
  }

  async add(listing: SourceListing, { isSkipped = false } = {}): Promise<void> {
    const { source, folder, found, files, holds, skipped } = listing;
    const remember = (stored: RawPath) => {
      const known = toTextPath(stored);
      const within = found === "folder" ? unescapePath(known.slice(folder.length)) : "";
      this.onDisk.set(known, source.path + within);
      return known;
    };
    if (found === "missing") this.sweep.addUnreadable(remember(folder), "it does not exist");
    if (found === "file") this.addNeighbours(listing);
    for (const each of skipped) this.sweep.addPresent(toTextPath(each.path));
    for (const hold of holds) this.addHold(remember(hold.path), hold);
    for (const [index, file] of files.entries()) {
      this.judging.onProgress?.(`Sweeping notes: ${index + 1} of ${files.length}`);
      await this.addFile(remember(file.path), file, isSkipped);
    }
  }

  async finish(): Promise<SweepResult> {
    for (const note of (await this.judging.review?.(this.toReview)) ?? []) this.sweep.add(note);
    const result = this.sweep.finish(await this.judging.findDead?.(this.sweep.mentions));
    const locate = (file: string) => this.onDisk.get(file) ?? file;
    const findings = result.findings.map((finding) => ({ ...finding, file: locate(finding.file) }));
    return { ...withFiles(result, (file) => redact(locate(file))), findings };
  }

  private addHold(known: string, hold: Hold): void {
    const isGuarded = ["secret", "purged", "outside-link"].includes(hold.reason);
    if (isGuarded) this.sweep.addUnjudged(known, describeHold(hold));
    else this.sweep.addUnreadable(known, describeHold(hold));
  }

  private async addFile(known: string, file: SourceFile, isSkipped: boolean): Promise<void> {
    // What a link leads to is swept under its own name.
    if (file.isLink) return this.sweep.addPresent(known);
    if (!this.sweep.wants(known, file.size)) return;
    const content = await readSourceFile(file);
    if (content === null) return;
    if ("reason" in content) return this.addHold(known, content);
    const hold =
      (await holdForPurged(file.path, content.bytes, this.judging.traces)) ??
      (await holdForSecret(file.path, content.bytes, this.allowed));
    if (hold) return this.addHold(known, hold);
    const { review, told } = this.judging;
    const note = { path: known, bytes: content.bytes, place: this.onDisk.get(known), told };
    if (review) this.toReview.push({ ...note, location: toTextPath(file.location), isSkipped });
    else this.sweep.add(note);
  }

  /** So that an index which is swept alone does not seem to link to missing notes. */
  private addNeighbours({ source, folder }: SourceListing): void {
    try {
      for (const name of listIfPresent(path.dirname(source.path)))
        this.sweep.addPresent(`${folder}/${name}`);
    } catch (error) {
      if (errnoOf(error) !== "EACCES") throw error;
    }
  }
}
