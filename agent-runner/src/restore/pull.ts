/** `pull` and `undo`: the core's plans, for an agent's own sources. The caller holds the agent's lock. */
import { openCache } from "../backup/cache.ts";
import { readSides } from "../backup/incoming.ts";
import { findIncomingLoss } from "../backup/loss/incoming.ts";
import type { LocalAgent } from "../backup/request.ts";
import { requireSeen } from "../backup/state.ts";
import type { Write } from "../core/ports.ts";
import { planPull, planUndo } from "../core/receive.ts";
import { withPulled } from "../core/trust.ts";
import { toRawPath, type RawPath } from "../git/repo-path.ts";
import { EMPTY_BLOB } from "../git/tree.ts";
import { recordAskedEdit } from "../machine/asked-edits.ts";
import { writeMembership } from "../machine/membership.ts";
import { writeBack, type WrittenBack } from "../placement/write-back.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand, shortCommit } from "../protocol/text.ts";
import { walkSnapshots } from "../repository/changes.ts";
import type { Repository } from "../repository/repository.ts";
import { STAND_IN_ID } from "../repository/stand-ins.ts";
import { findCommit } from "./moment.ts";

/** What would be written, and the way to write it. */
export interface Change {
  writes: Write[];
  /** The snapshot that it takes in, or reverses. */
  commit: string;
  readBefore(write: Write): Promise<Buffer | null>;
  readAfter(write: Write): Promise<Buffer | null>;
  /** On a shared agent: the files whose text it would lose. */
  lost?: RawPath[];
  /** Made on this machine, and not by a snapshot. It is shown in full, and leaves out a file that has changed since. */
  isTidy?: boolean;
  carryOut(now: Date): Promise<WrittenBack>;
}

/** Tells the loss guard of what the owner has just asked for. `commit` is the tip. */
export function expectEdit(
  { home, config }: LocalAgent,
  commit: string,
  writes: Write[],
  now: Date,
): void {
  const files = writes.map(({ path, after }) => ({ path, id: after?.id ?? EMPTY_BLOB }));
  recordAskedEdit(home, config.name, { atMs: now.getTime(), commit, files });
}

/** It goes by the last seen tip, so it is for just after a run that succeeded. */
export async function preparePull(agent: LocalAgent): Promise<Change> {
  const { repo } = await openCache(agent.home, agent.config.name);
  const backup = { repo, commit: requireSeen(agent).commit };
  const { scan, history, agreement, tip, reading, readers, take } = await readSides(agent, backup);
  const receipt = await planPull(history, agreement, scan, tip);
  const [{ membership }, { writes }] = [reading, receipt];
  const carryOut = (now: Date) => {
    const paths = writes.map(({ path }) => path);
    if (membership)
      writeMembership(agent.home, agent.config.name, withPulled(membership, paths, tip.tree));
    return take(receipt, now);
  };
  const lost =
    membership && writes.length > 0 ? await findIncomingLoss(backup, reading, writes) : [];
  return { writes, commit: backup.commit, lost, ...readers, carryOut };
}

/** The snapshot to undo: by default, the last one that changed any of the agent's files. */
async function findSnapshot(repo: Repository, tip: string, typed: string | undefined) {
  const named = typed === undefined ? tip : await findCommit(repo, tip, typed, new Date());
  for await (const { commit, parent, files } of walkSnapshots(repo, named)) {
    if (typed === undefined && files.length === 0) continue;
    if (parent !== null && (await repo.readManifest(parent))) return { commit, parent, files };
    break;
  }
  throw new Failure("restore-refused", {
    message:
      "That is the first backup, and undoing it would delete every file. Nothing was changed.",
    remedy: "Name a later snapshot. To list them, run: memkeep history AGENT",
  });
}

export async function prepareUndo(
  agent: LocalAgent,
  { repo, tip: newest }: { repo: Repository; tip: string },
  typed: string | undefined,
): Promise<Change> {
  const { config } = agent;
  const { commit, parent, files } = await findSnapshot(repo, newest, typed);
  const gap = files.find(({ before, after }) => [before, after].includes(STAND_IN_ID));
  if (gap) {
    throw new Failure("restore-refused", {
      message: `The remote once lost a version of ${gap.path} that is needed to undo ${shortCommit(commit)}. Nothing was changed.`,
      remedy: "Bring back its other files with restore --only PATH --at COMMIT.",
    });
  }
  const sides = await readSides(agent, { repo, commit: newest });
  const { scan, history, agreement, tip, readers, options } = sides;
  const waiting = (await planPull(history, agreement, scan, tip)).writes;
  const paths = new Set(files.map(({ path }) => toRawPath(path)));
  const held = [...paths].find((path) => scan.standingOf(path) === "unknown");
  if (held !== undefined || waiting.some(({ path }) => paths.has(path))) {
    const verb = held === undefined ? "pull" : "status";
    throw new Failure("restore-refused", {
      message: `${shortCommit(commit)} changed a file that ${held === undefined ? "this machine has yet to take in" : "is held"}. Nothing was changed.`,
      remedy: `Settle that first. Run: ${shellCommand("memkeep", verb, config.name)}`,
    });
  }
  const writes = await planUndo(history, scan, { commit, parent });
  const carryOut = (now: Date) => {
    expectEdit(agent, newest, writes, now);
    return writeBack(agent, { repo, commit: parent }, writes, now, options);
  };
  return { writes, commit, ...readers, carryOut };
}
