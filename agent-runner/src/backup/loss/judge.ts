/** The way in to the loss guard, which reads only through `Evidence`. An idle run goes no further than this file. */
import type { RawPath } from "../../git/repo-path.ts";
import { treeId, type Tree } from "../../git/tree.ts";
import type { GoneFile, LossRecord, LostFile } from "../../machine/agent-state.ts";
import type { AskedEdit } from "../../machine/asked-edits.ts";
import { DROPPED_LISTED_MS } from "../../protocol/gone.ts";
import { findHolders, isStarter } from "../../repository/history.ts";
import type { Repository } from "../../repository/repository.ts";
import type { Comparison } from "../comparison.ts";
import type { Reading } from "../read.ts";
import { baseOf } from "./tell.ts";

/** Why a version's going is no loss: the project's git has it and has moved on, or has removed its worktree. */
export type Excuse = "committed" | "side-branch" | "worktree-removed";

export interface Evidence
  extends
    Pick<Reading, "listings" | "manifest" | "earlier" | "tip">,
    Pick<Comparison, "present" | "isSkipped" | "isTouched"> {
  /** The tip. Null for an empty remote. */
  commit: string | null;
  repo: Pick<
    Repository,
    "resolveCommit" | "descendsFrom" | "readTree" | "readManifest" | "readSizes" | "readBlobs"
  >;
  /** A file as the new commit would have it. Empty where it has none. */
  readPresent(path: RawPath): Promise<Buffer>;
  isDatabaseAt(location: RawPath): boolean;
  readAskedEdits(): AskedEdit[];
  findExcuses(files: GoneFile[]): Promise<Map<GoneFile, Excuse>>;
  /** A commit below the tip, after which no machine has judged what changed. */
  judgedUpTo?: string | undefined;
}

export interface Judgement {
  record: LossRecord;
  /** The lost files that were deleted or blanked, and so are held. */
  blank: LostFile[];
  /** The versions that would be lost, but for an excuse. */
  excused?: GoneFile[];
}

/** It stands in for a state that was lost, or that stayed on another machine. */
async function findLastGood({ repo, commit, earlier, judgedUpTo }: Evidence): Promise<string[]> {
  const found = judgedUpTo === undefined || judgedUpTo === commit ? [] : [judgedUpTo];
  for (const each of earlier?.lastGood ?? [])
    if (commit !== null && (await repo.descendsFrom(commit, each))) found.push(each);
  return found;
}

function withoutBygones({ dropped }: LossRecord, present: Tree, now: number) {
  if (dropped.length === 0) return dropped;
  const ids = new Set(Array.from(present.values(), ({ id }) => id));
  return dropped.filter(({ id, atMs }) => now - atMs < DROPPED_LISTED_MS && !ids.has(id));
}

/** A version that git keeps for good is not even listed as dropped, because restoring it would stand in git's way. */
async function withoutExcused(evidence: Evidence, record: LossRecord) {
  const { commit } = evidence;
  const lost = record.lost.filter(({ isSetAside }) => !isSetAside);
  const asked = [...lost, ...record.dropped.filter((file) => baseOf(file) === commit)];
  const excuses =
    asked.length > 0 ? await evidence.findExcuses(asked) : new Map<GoneFile, Excuse>();
  const excused = lost.filter((file) => excuses.has(file));
  const dropped = [...excused, ...record.dropped]
    .filter((file) => excuses.get(file) !== "committed")
    .map((file) => (excuses.has(file) ? { ...file, judgedOn: commit ?? undefined } : file));
  return { excused, dropped, lost: record.lost.filter((file) => !excuses.has(file)) };
}

export async function judgeLoss(
  evidence: Evidence,
  past: LossRecord,
  now: number,
): Promise<Judgement> {
  const { repo, commit, present, isTouched } = evidence;
  const { shrinking, peaks } = past;
  // One on this very tip is from a run whose push failed, and is judged again.
  const dropped = withoutBygones(past, present, now).filter((file) => baseOf(file) !== commit);
  const lastGood = past.lost.length > 0 ? [] : await findLastGood(evidence);
  const known = { lost: past.lost, dropped, shrinking, peaks, judged: undefined };
  const isOpen = past.lost.length + lastGood.length > 0;
  if (!isTouched && !isOpen) return { record: known, blank: [] };

  const scope = () => `${commit} ${treeId(present)}`;
  const withBlank = (record: LossRecord) => ({
    record: { ...record, judged: record.lost.length > 0 ? scope() : undefined },
    blank: record.lost.filter(({ isBlank }) => isBlank),
  });
  // Nothing has changed since an open loss was judged, and judging reads all of its text. A commit in the project can still end it.
  if (isOpen && scope() === past.judged && !(await withoutExcused(evidence, known)).excused[0])
    return withBlank({ ...known, dropped: withoutBygones(past, present, now) });

  const [{ Scene }, { guardAgainstLoss }] = [
    await import("./scene.ts"),
    await import("./guard.ts"),
  ];
  // What a host puts into a new repo is nobody's, though stored state may count it as lost.
  const starters: string[] = [];
  for (const each of new Set([...past.lost.map((file) => file.commit), ...lastGood]))
    if ((await repo.resolveCommit(each)) && (await isStarter(repo, each))) starters.push(each);
  const lost = past.lost.filter((file) => !starters.includes(file.commit));
  const scene = new Scene(evidence);
  const record = await guardAgainstLoss(
    scene,
    { ...known, lost },
    {
      commit,
      lastGood: lastGood.filter((each) => !starters.includes(each)),
      now,
    },
  );
  const { excused, ...left } = await withoutExcused(evidence, record);
  const blank = new Set(await scene.findBlank(left.lost));
  const marked = left.lost.map((file) => ({ ...file, isBlank: blank.has(file) || undefined }));
  return { ...withBlank({ ...record, ...left, lost: marked }), excused };
}

/** After the remote has lost history, only an open loss still points into it. */
export async function fitToHistory(
  { lost, dropped, shrinking, peaks }: LossRecord,
  repo: Repository,
  tip: string | null,
): Promise<LossRecord> {
  const kept = new Set<string>();
  const all = [...lost, ...dropped, ...shrinking, ...peaks];
  for (const commit of new Set(all.map((each) => each.commit)))
    if (tip !== null && (await repo.descendsFrom(tip, commit))) kept.add(commit);
  const isAnyCutOff = tip !== null && lost.some(({ commit }) => !kept.has(commit));
  const holders = isAnyCutOff ? await findHolders(repo, tip, lost) : null;
  const fit = (file: LostFile): LostFile => {
    if (kept.has(file.commit)) return { ...file, isSetAside: undefined };
    // A rewritten history can have the very file under another commit.
    const commit = holders?.get(file);
    return commit ? { ...file, commit, isSetAside: undefined } : { ...file, isSetAside: true };
  };
  return {
    lost: lost.map(fit),
    dropped: dropped.filter(({ commit }) => kept.has(commit)),
    shrinking: shrinking.filter(({ commit }) => kept.has(commit)),
    peaks: peaks.filter(({ commit }) => kept.has(commit)),
    judged: undefined,
  };
}
