/**
 * Carries out a plan. No other code writes into the sources. Each file appears whole or not at all, so running a restore again finishes
 * one that was cut short. Every folder below a target is checked to be no link before it is used.
 */
import fs from "node:fs";
import { findTraced, type Trace } from "../core/marks.ts";
import {
  asRawPath,
  foldersOf,
  joinPath,
  parentOf,
  toFsPath,
  toRawPath,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { readChangeTimes } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { readOnce } from "../sources/read-once.ts";
import { isDatabase, SIDE_SUFFIXES } from "../sources/sqlite-format.ts";
import { startProgress } from "../terminal/progress.ts";
import { STAGING_NAME, type Site } from "./placement.ts";
import { isWrite, type RestorePlan, type Step } from "./plan.ts";
import type { SafetyCopy } from "./safety-copy.ts";
import { describeRefusal, lookAt, type Unwritten } from "./survey.ts";
import { labelOf } from "./targets.ts";

class Obstacle extends Error {}

export const HAS_PURGED = "it has text that was purged; run memkeep purge again first";

/** When root restores, a new file goes to the owner of the file that it replaces, or else of its folder. */
function handOver(made: RawPath, location: RawPath): void {
  if (process.geteuid?.() !== 0) return;
  const replaced = made === location ? undefined : lookAt(location);
  const { uid, gid } = replaced ?? fs.statSync(toFsPath(parentOf(location)));
  if (uid !== 0) fs.lchownSync(toFsPath(made), uid, gid);
}

/** Makes it and any missing folders above it, each private to its owner. */
function makeFolder(location: RawPath): void {
  if (fs.existsSync(toFsPath(location))) return;
  makeFolder(parentOf(location));
  fs.mkdirSync(toFsPath(location), 0o700);
  handOver(location, location);
}

function requireAsScanned({ location, expects }: Step, mayBeDatabase: boolean): void {
  if (mayBeDatabase && SIDE_SUFFIXES.some((suffix) => lookAt(asRawPath(location + suffix))))
    throw new Obstacle("it is a database that is in use; stop its program first");
  const stats = lookAt(location);
  const content = stats?.isSymbolicLink()
    ? fs.readlinkSync(toFsPath(location), "buffer")
    : stats && !stats.isDirectory() && (readOnce(location).bytes ?? Buffer.alloc(0));
  if ((content ? blobId(content) : undefined) !== expects?.before?.id)
    throw new Obstacle("it has changed since it was read");
}

class Writer {
  private readonly safety: SafetyCopy | null;
  private readonly times: Map<RawPath, number>;
  private readonly soundFolders = new Set<RawPath>();

  constructor(safety: SafetyCopy | null, times: Map<RawPath, number>) {
    this.safety = safety;
    this.times = times;
  }

  write(step: Step, make: (staged: string | Buffer) => void, isDatabase = false): void {
    this.makeFolders(step);
    const staging = joinPath(parentOf(step.location), STAGING_NAME);
    const staged = toFsPath(staging);
    // Every file is staged under the same name, so the next write removes what a killed run left behind.
    if (fs.lstatSync(staged, { throwIfNoEntry: false })) fs.unlinkSync(staged);
    try {
      make(staged);
      handOver(staging, step.location);
      const at = step.content ? undefined : this.times.get(step.stored);
      if (at !== undefined) fs.lutimesSync(staged, new Date(at), new Date(at));
      if (step.expects) requireAsScanned(step, isDatabase);
      this.clearPlace(step);
      if (isDatabase) this.clearSideFiles(step);
      fs.renameSync(staged, toFsPath(step.location));
    } catch (error) {
      fs.rmSync(staged, { force: true });
      throw error;
    }
  }

  delete(step: Step): void {
    this.makeFolders(step);
    requireAsScanned(step, true);
    // The file behind a link lies outside the source, and others may use it.
    const link = step.link?.isFolder === false && joinPath(step.link.site.root, step.link.path);
    if (!link) this.clearPlace(step);
    fs.unlinkSync(toFsPath(link || step.location));
  }

  private makeFolders({ site, path, expects }: Step): void {
    if (!this.soundFolders.has(site.root)) {
      makeFolder(site.root);
      this.soundFolders.add(site.root);
    }
    for (const folder of foldersOf(path)) {
      const location = joinPath(site.root, folder);
      if (this.soundFolders.has(location)) continue;
      const stats = lookAt(location);
      if (stats && !stats.isDirectory()) {
        if (expects) throw new Obstacle("a file or link is in its folder's place");
        this.save(site, folder, stats);
        fs.unlinkSync(toFsPath(location));
      }
      makeFolder(location);
      this.soundFolders.add(location);
    }
  }

  private clearPlace({ site, path, location, action, link }: Step): void {
    const stats = lookAt(location);
    if (!stats) return;
    // The file system may take two names for one in a way that the plan did not foresee.
    if (action === "create") throw new Obstacle("another file has just taken its name");
    if (stats.isDirectory()) fs.rmdirSync(toFsPath(location));
    else this.save(site, path, stats, link?.path);
  }

  /** SQLite would take another version's log for this one's, and corrupt it. */
  private clearSideFiles({ site, path }: Step): void {
    const sides = SIDE_SUFFIXES.flatMap((suffix) => {
      const side = asRawPath(path + suffix);
      const stats = lookAt(joinPath(site.root, side));
      return stats ? [{ side, stats }] : [];
    });
    for (const { side, stats } of sides) this.save(site, side, stats);
    for (const { side } of sides) fs.unlinkSync(toFsPath(joinPath(site.root, side)));
  }

  private save(site: Site, path: RawPath, stats: fs.Stats, savedAs = path): void {
    if (!stats.isFile() && !stats.isSymbolicLink()) {
      throw new Obstacle("a socket, pipe or device is in its place");
    }
    const name = joinPath(toRawPath(labelOf(site.target.source)), savedAs);
    this.safety?.save(joinPath(site.root, path), stats, name);
  }
}

function causeOf(error: unknown): string {
  if (error instanceof Obstacle) return error.message;
  if (error instanceof Failure) throw error;
  if (asFailure(error).code !== "disk-full") return describeRefusal(error);
  throw new Failure("disk-full", {
    message: "The disk is full, so only some files were restored. None is half written.",
    remedy: "Free some disk space, then run this again.",
    cause: error,
  });
}

function writeFile(step: Step, bytes: Buffer, staged: string | Buffer): void {
  const { id, mode, action } = step;
  if (blobId(bytes) !== id) {
    throw new Failure("remote-damaged", { message: `The backup's object ${id} is damaged.` });
  }
  const permissions = mode === MODE.executable ? 0o700 : 0o600;
  fs.writeFileSync(staged, bytes, {
    flag: "wx",
    mode: permissions,
    flush: action === "replace",
  });
}

/** Returns the steps that were made, and the files that could not be written. One such file does not stop the others. `traces` are of the purged texts. */
export async function applyPlan(
  { repo, commit }: { repo: Repository; commit: string },
  plan: RestorePlan,
  safety: SafetyCopy | null,
  traces: Trace[],
): Promise<RestorePlan & { safetyCopy: string | null }> {
  const progress = startProgress();
  const writes = plan.steps.filter(isWrite);
  const paths = writes.map(({ stored }) => stored);
  const writer = new Writer(safety, await readChangeTimes(repo, commit, paths));
  // Through links, several steps can be one write, and then share its outcome.
  const keyOf = ({ id, location }: Step) => `${id} ${location}`;
  const failures = new Map<string, Unwritten | null>();
  let done = 0;
  const hasPurged = (bytes: Buffer) => traces.length > 0 && findTraced(bytes, traces) !== null;
  const attemptStep = (step: Step, bytes: Buffer | null, work: () => void) => {
    progress.show(`Writing files: ${done++} of ${writes.length}`);
    if (failures.has(keyOf(step))) return;
    try {
      if (bytes && [bytes, Buffer.from(step.path, "latin1")].some(hasPurged))
        throw new Obstacle(HAS_PURGED);
      work();
      failures.set(keyOf(step), null);
    } catch (error) {
      failures.set(keyOf(step), { location: step.location, cause: causeOf(error) });
    }
  };
  const write = (step: Step, bytes: Buffer) =>
    attemptStep(step, bytes, () =>
      writer.write(step, (staged) => writeFile(step, bytes, staged), isDatabase(step.path, bytes)),
    );
  const writeFiles = async (steps: Step[]) => {
    for (const step of steps) if (step.content) write(step, step.content);
    for await (const [step, bytes] of repo.readBlobs(steps.filter(({ content }) => !content)))
      write(step, bytes);
  };
  const files = writes.filter(({ linkText }) => linkText === undefined);
  // Conflict copies come first, so that a version is saved before it is replaced.
  await writeFiles(files.filter(({ besideOf }) => besideOf !== undefined));
  for (const step of plan.steps)
    if (step.action === "delete") attemptStep(step, null, () => writer.delete(step));
  await writeFiles(files.filter(({ besideOf }) => besideOf === undefined));
  // Links come last, so that no file of this run can be written through one.
  for (const step of writes) {
    const { linkText } = step;
    if (linkText)
      attemptStep(step, Buffer.from(linkText, "latin1"), () =>
        writer.write(step, (staged) => fs.symlinkSync(toFsPath(linkText), staged)),
      );
  }
  progress.clear();
  return {
    safetyCopy: safety?.dir ?? null,
    steps: plan.steps.filter((step) => !failures.get(keyOf(step))),
    unwritten: [...plan.unwritten, ...[...failures.values()].filter((failure) => failure !== null)],
  };
}
