/**
 * A machine that meets the record of a purge does the same purge to all that it keeps. Its last seen
 * tip and its base are then commits of the new history, unless the remote was rewound as well.
 */
import fs from "node:fs";
import path from "node:path";
import {
  earlierNamesOf,
  inferPurged,
  MARK,
  markedPath,
  tracesOf,
  withMarks,
  type Versions,
} from "../core/marks.ts";
import { asRawPath, toRawPath, toTextPath } from "../git/repo-path.ts";
import { blobId, isRegular } from "../git/tree.ts";
import { listIfPresent, readIfPresent, writeAtomically } from "../machine/files.ts";
import { agentStateDir, knownFindingsPath, statePath } from "../machine/home.ts";
import { membershipOf, membershipPath, writeMembership } from "../machine/membership.ts";
import { rememberTraces } from "../machine/purged.ts";
import type { PurgeRecord } from "../protocol/manifest.ts";
import { outboxOf } from "../reporting/outbox.ts";
import { takeInBundle } from "../repository/bundle.ts";
import { listVersions } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { rewriteHistory, type Rewrite } from "../repository/rewrite.ts";
import { eraseUnreachable } from "../repository/upkeep.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { deletionsFile, listSetAside, originalTipOf, setAside } from "./cache.ts";
import { basesDir } from "./ledger.ts";
import { listAgentFiles } from "./read.ts";
import type { LocalAgent, RunRequest } from "./request.ts";
import { loadState, updateState } from "./state.ts";

/** Takes the set-aside histories into `repo`. A damaged one has no commit. */
export async function openSetAside({ home, config }: LocalAgent, repo: Repository) {
  const bundles = new Map<string, string | null>();
  for (const file of listSetAside(home, config.name))
    bundles.set(file, await takeInBundle(repo, file).catch(() => null));
  return bundles;
}

interface Purge extends Pick<Rewrite, "ids"> {
  texts: string[];
  bundles: Map<string, string | null>;
  record: PurgeRecord;
}

/** The record is stored last, so that a crash has the next run do all of it again. */
export async function cleanMachine(request: RunRequest, repo: Repository, purge: Purge) {
  const [{ home, config }, { ids, texts, bundles, record }] = [request, purge];
  request.onProgress("Cleaning this machine's copies");
  for (const [file, commit] of bundles) {
    // One with stand-ins is written anew too, or put-back could fetch a version with the text by its id.
    const marked = commit && (ids.get(commit) ?? commit);
    if (!marked || marked === originalTipOf(file)) continue;
    if (await setAside(home, config.name, repo, marked)) fs.rmSync(file);
  }
  const [stateDir, bases] = [agentStateDir(home, config.name), basesDir(home, config.name)];
  fs.rmSync(knownFindingsPath(home, config.name), { force: true });
  fs.rmSync(deletionsFile(repo), { force: true });
  for (const id of listIfPresent(bases)) {
    const marked = withMarks(fs.readFileSync(path.join(bases, id)), texts);
    if (blobId(marked) === id) continue;
    writeAtomically(path.join(bases, blobId(marked)), marked);
    ids.set(id, blobId(marked));
    fs.rmSync(path.join(bases, id));
  }
  const hasIds = [statePath(home, config.name), membershipPath(home, config.name)];
  // The log of runs, the records and the unsent reports hold file names, which may have the text.
  const filesIn = (dir: string) => listIfPresent(dir).map((name) => path.join(dir, name));
  for (const file of [stateDir, outboxOf(home, config.name)].flatMap(filesIn)) {
    const content = /\.jsonl?$/.test(file) && !hasIds.includes(file) && readIfPresent(file);
    if (!content) continue;
    const marked = withMarks(content, texts);
    if (marked !== content) writeAtomically(file, marked);
  }

  const rewritten = <Stored>(stored: Stored) =>
    JSON.parse(JSON.stringify(stored), (key, value: unknown) => {
      if (typeof value !== "string") return value;
      return key === "path" ? markedPath(asRawPath(value), texts) : (ids.get(value) ?? value);
    }) as Stored;
  const membership = membershipOf(request);
  // A rewritten commit has lost its signature. This machine saw it signed, so it goes on trusting the new id.
  if (membership)
    writeMembership(home, config.name, {
      ...membership,
      vouched: rewritten(membership.vouched),
      examined: null,
    });
  const state = rewritten(loadState(request));
  // If the cache lacks one of these commits, the next run works the base out from the history.
  for (const key of ["seen", "base"] as const)
    if (state[key] && !(await repo.has(state[key].commit))) state[key] = null;
  if (state.seen) state.seen.tree = await repo.treeIdOf(state.seen.commit);
  updateState(request, { cleanUpTo: state.seen?.commit, ...state });
  await eraseUnreachable(
    repo,
    [state.seen, state.base].flatMap((each) => each?.commit ?? []),
  );
  updateState(request, { purges: record.purges, purgedPaths: record.purgedPaths });
}

/** Each version of the recorded files, also under their earlier names, and the names and messages of the commits, less what `known` has. */
async function* readMarkable(
  repo: Repository,
  tips: string[],
  record: PurgeRecord,
  known?: string,
) {
  const recorded = record.purgedPaths ?? [];
  const list = async (tip: string, paths: string[]) =>
    [...(await listVersions(repo, tip, paths.map(toRawPath)))].flatMap(([name, versions]) =>
      versions.flatMap(({ mode, id }) => (isRegular(mode) ? { path: toTextPath(name), id } : [])),
    );
  const skipped = new Set((known ? await list(known, recorded) : []).map(({ id }) => id));
  for (const tip of tips) {
    if (known && (await repo.descendsFrom(known, tip))) continue;
    const args = ["log", "--reverse", "--name-only", "--no-renames", "--format=%B", tip, "--"];
    const outline = await repo.output(args, { config: { "core.quotePath": "false" } });
    const names = outline.toString();
    const earlier = recorded
      .filter((name) => name.includes(MARK))
      .flatMap((name) => names.match(earlierNamesOf(name)) ?? []);
    const versions = (await list(tip, [...recorded, ...earlier])).filter(
      ({ id }) => !skipped.has(id),
    );
    // A new machine lacks the old versions of large files, and the purge may have taken them from the remote.
    const sizes = await repo.readSizes(versions.map(({ id }) => id));
    yield* repo.readBlobs(versions.filter((_, index) => !Number.isNaN(sizes[index])));
    yield [{ path: "" }, outline] as [{ path: string }, Buffer];
  }
}

/** The disk's files that differ from the tip's. */
async function* readUnsaved(agent: LocalAgent, repo: Repository, tip: string) {
  const tree = await repo.readTree(tip);
  for (const file of listAgentFiles(agent).flatMap(({ files }) => files)) {
    const content = await readSourceFile(file);
    if (content && "bytes" in content && blobId(content.bytes) !== tree.get(file.path)?.id)
      yield [{ path: toTextPath(file.path) }, content.bytes] as [{ path: string }, Buffer];
  }
}

/** A history from elsewhere, as the purges up to `tip` would have left it. */
export async function purgeLike(request: RunRequest, repo: Repository, tip: string, old: string) {
  const record = loadState(request);
  if (((await repo.readManifest(old))?.purges ?? 0) >= (record.purges ?? 0)) return old;
  const texts = await inferPurged(
    () => readMarkable(repo, [tip], record),
    readMarkable(repo, [old], record, tip),
  );
  return (await rewriteHistory(repo, [old], texts, request.onProgress)).ids.get(old) ?? old;
}

export async function meetPurge(
  request: RunRequest,
  repo: Repository,
  tip: string,
  record: PurgeRecord,
): Promise<void> {
  const { seen, base, intent, purges = 0 } = loadState(request);
  const bundles = await openSetAside(request, repo);
  const pushed = intent && "push" in intent ? intent.push : null;
  const [olds, whole]: [string[], string[]] = [[], []];
  for (const commit of new Set([seen?.commit, base?.commit, pushed?.commit, ...bundles.values()]))
    if (commit && (await repo.has(commit))) olds.push(commit);
  for (const commit of olds) if ((await repo.findGone(commit)).length === 0) whole.push(commit);

  request.onProgress("Catching up with a purge");
  const infer = (originals: Versions) =>
    inferPurged(() => readMarkable(repo, [tip], record), originals);
  const texts = await infer(readMarkable(repo, olds, record, tip));
  // The disk is only the second choice, because it may have new, innocent words in a mark's place.
  const lacksSome = () => texts.length < (record.purges ?? 0) - purges;
  if (lacksSome()) texts.push(...(await infer(readUnsaved(request, repo, tip))));
  // A machine that joins after the purge leaves the watch to those that know the text. After a take-over there is none.
  if ((seen ?? request.takeOver) && lacksSome())
    updateState(request, { unknownPurgeAtMs: request.now().getTime() });
  rememberTraces(request.home, request.config, tracesOf(texts));
  const { ids } = await rewriteHistory(repo, texts[0] ? whole : [], texts, request.onProgress);
  await cleanMachine(request, repo, { ids, texts, bundles, record });
}
