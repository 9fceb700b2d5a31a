/** Brings an agent's passages up to its mirror. The work follows the change, and comes in short steps. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "memkeep/protocol/failure";
import { redact } from "memkeep/protocol/redact";
import { SECOND } from "memkeep/protocol/time";
import { listCommitsAfter } from "memkeep/repository/changes";
import { listTextFiles, readDeletions, readPassages } from "memkeep/repository/text";
import { describeOversized } from "memkeep/search/query";
import { groupBy } from "memkeep/sweep/identity";
import { type JobContext, perAgentJob, SEARCH_JOB } from "../../_server/jobs.ts";
import { type Mirror, openBackup } from "../checks/backup.ts";
import {
  deleteDeletions,
  findUnindexed,
  idOf,
  listPresent,
  type PassageChanges,
  readIndexing,
  saveIndexState,
  savePassages,
} from "./store.ts";

export const COMMITS_A_TURN = 200;
const CHARS_A_WRITE = 200_000;

/** Gathers changes into transactions that are short enough not to keep a report waiting. */
class PassageWriter {
  private pending: PassageChanges[] = [];
  private chars = 0;
  private readonly agentId: string;

  constructor(agentId: string) {
    this.agentId = agentId;
  }

  /** The changes of one call are stored together or not at all. */
  async add(changes: Partial<PassageChanges>): Promise<void> {
    const { added = [], moved = [], removedIds = [] } = changes;
    this.pending.push({ added, moved, removedIds });
    // A row costs about as much as 500 characters do.
    this.chars += 500 * (added.length + removedIds.length);
    this.chars += added.reduce((sum, { text }) => sum + text.length, 0);
    if (this.chars >= CHARS_A_WRITE) await this.flush();
  }

  async flush(): Promise<void> {
    const { pending } = this;
    [this.pending, this.chars] = [[], 0];
    await savePassages(this.agentId, {
      added: pending.flatMap(({ added }) => added),
      moved: pending.flatMap(({ moved }) => moved),
      removedIds: pending.flatMap(({ removedIds }) => removedIds),
    });
    // SQLite's driver never lets go of the event loop by itself.
    await nextTurn();
  }
}

/** Returns the paths of the files that are too large. */
async function indexFiles(agentId: string, { repo, head }: Mirror): Promise<string[]> {
  const { files, oversized } = await listTextFiles(repo, head);
  const stored = await listPresent(agentId);
  const current = new Set(files.map(({ id, path }) => id + path));
  const known = new Set(stored.map(({ blob, path }) => blob + path));
  const outdated = groupBy(
    stored.filter(({ blob, path }) => !current.has(blob + path)),
    ({ path }) => path,
  );

  const writer = new PassageWriter(agentId);
  const changed = files.filter(({ id, path }) => !known.has(id + path));
  for await (const { file, passages } of readPassages(repo, changed)) {
    const old = new Set(outdated.get(file.path)?.map(({ id }) => id));
    outdated.delete(file.path);
    const changes: Omit<PassageChanges, "removedIds"> = { added: [], moved: [] };
    for (const passage of passages) {
      const [id, blob] = [idOf(agentId, passage), file.id];
      if (old.delete(id)) changes.moved.push({ id, blob, firstLine: passage.firstLine });
      else changes.added.push({ ...passage, blob });
    }
    await writer.add({ ...changes, removedIds: [...old] });
  }
  for (const rows of outdated.values()) await writer.add({ removedIds: rows.map(({ id }) => id) });
  await writer.flush();
  return oversized;
}

/** Returns the commit that it got to. */
async function indexDeletions(
  agentId: string,
  mirror: Mirror,
  upTo: string | null,
  isFirst: boolean,
) {
  const { commits, isAnew } = await listCommitsAfter(mirror.repo, mirror.head, upTo);
  if (isAnew && upTo !== null) await deleteDeletions(agentId);
  // Today's files do not wait for a long history.
  const turn = isFirst && commits.length > COMMITS_A_TURN ? [] : commits.slice(0, COMMITS_A_TURN);
  const writer = new PassageWriter(agentId);
  for (const passage of await readDeletions(mirror.repo, turn))
    await writer.add({ added: [{ ...passage, blob: null }] });
  await writer.flush();
  return turn.at(-1) ?? (isAnew ? null : upTo);
}

/** One turn, after which an agent with a long history is still due. The caller holds its lock. */
export async function indexAgent(agentId: string, { now }: Pick<JobContext, "now">): Promise<void> {
  const { mirrorHead: askedHead, index } = await readIndexing(agentId);
  // The check that took its head away has erased its index.
  if (askedHead === null) return;
  try {
    const mirror = await openBackup(agentId);
    if ("reason" in mirror) throw new Error(mirror.reason);
    const { repo, head } = mirror;
    const isMoved = index?.head !== head;
    // A turn that was cut short may have stored deletions past `deletionsUpTo`, but none past `head`.
    const isRewound = !!index?.head && !(await repo.descendsFrom(head, index.head));
    if (isRewound) await deleteDeletions(agentId);
    if (isMoved) await saveIndexState(agentId, { askedHead: null, head }, now());

    const oversized = describeOversized(await indexFiles(agentId, mirror));
    const upTo = isRewound ? null : (index?.deletionsUpTo ?? null);
    const deletionsUpTo = await indexDeletions(agentId, mirror, upTo, isMoved);
    await saveIndexState(agentId, { askedHead, deletionsUpTo, oversized, problem: null }, now());
  } catch (error) {
    await saveIndexState(agentId, { askedHead, problem: redact(messageOf(error)) }, now());
  }
}

export const searchJob = perAgentJob({
  name: SEARCH_JOB,
  everyMs: 2 * SECOND,
  atOnce: 2,
  findDue: findUnindexed,
  work: indexAgent,
});
