import { messageOf } from "memkeep/protocol/failure";
import { redact } from "memkeep/protocol/redact";
import { DAY, HOUR, MINUTE, SECOND } from "memkeep/protocol/time";
import { findBoard, findLogs } from "memkeep/sweep/boards/tracker-files";
import { whenFree } from "../../_server/database/locks.ts";
import { type Job, TRACKERS_JOB, wake } from "../../_server/jobs.ts";
import { type Backup, openBackup, readBackup } from "../checks/backup.ts";
import { pathsOf } from "./backup-files.ts";
import { readBoardOf } from "./read-board.ts";
import { readLogOf } from "./read-log.ts";
import { readNotesOf } from "./read-notes.ts";
import { deleteTracker, findMoved, MOVED_A_TURN, readTrackers, saveTracker } from "./store.ts";
import type { Tracker } from "./tracker.rules.ts";

const RETRY_UNREAD_MS = 10 * MINUTE;

/** The backup has an older version of a file that is held, or none. */
function remarksOnHeld(backup: Backup): string[] {
  const held = backup.manifest?.held?.files.map(({ path }) => path) ?? [];
  if (held.length === 0) return [];
  const paths = [...new Set([...pathsOf(backup), ...held])];
  const own = [
    ...(findBoard(paths, backup.manifest)?.files ?? []),
    ...findLogs(paths, backup.manifest),
  ];
  return held
    .filter((path) => own.includes(path))
    .map((path) => `The newest version of ${path} was not read: the backup holds it back.`);
}

/** With the reading of an earlier commit, only the commits since are looked at. */
async function readTracker(
  backup: Backup,
  now: number,
  earlier: { commit: string; tracker: Tracker } | null = null,
): Promise<Tracker> {
  const { commit = "", tracker } = earlier ?? {};
  const ofBoard = await readBoardOf(
    backup,
    now,
    tracker?.board ? { commit, board: tracker.board } : null,
  );
  const ofLog = await readLogOf(backup, now, tracker?.log ? { commit, log: tracker.log } : null);
  const remarks = [...ofBoard.remarks, ...ofLog.remarks, ...remarksOnHeld(backup)];
  return { board: ofBoard.board, log: ofLog.log, remarks };
}

type Moved = Awaited<ReturnType<typeof findMoved>>[number];

async function follow({ id, head, readCommit }: Moved, readAt: number): Promise<void> {
  if (head === null) return deleteTracker(id);
  try {
    const mirror = await openBackup(id);
    if ("reason" in mirror) throw new Error(mirror.reason);
    const isAdvance = readCommit && (await mirror.repo.descendsFrom(mirror.head, readCommit));
    const earlier = isAdvance ? ((await readTrackers(id)).get(id) ?? null) : null;
    const backup = await readBackup(mirror.repo, mirror.head);
    const { notes, summary, oldestAt } = await readNotesOf(backup, readAt);
    const tracker = { ...(await readTracker(backup, readAt, earlier)), notes };
    // The backup is read again when its oldest snapshot of the day turns a day old, but at most once an hour.
    const dueAt = oldestAt && Math.max(Math.min(oldestAt, readAt) + DAY, readAt + HOUR);
    await saveTracker(id, { commit: mirror.head, readAt, problem: null, dueAt, summary, tracker });
  } catch (error) {
    const [problem, dueAt] = [redact(messageOf(error)), readAt + RETRY_UNREAD_MS];
    const tracker = { board: null, log: null, remarks: [] };
    await saveTracker(id, { commit: head, readAt, problem, dueAt, summary: "", tracker });
  }
}

/** Reads each backup when its mirror moves, so that the fleet and morning pages start no git. */
export const trackersJob: Job = {
  name: TRACKERS_JOB,
  everyMs: 2 * SECOND,
  async run({ now, signal }) {
    const moved = await findMoved(now());
    for (const agent of moved)
      if (!signal.aborted)
        await whenFree(`${TRACKERS_JOB}:${agent.id}`, () => follow(agent, now()));
    if (moved.length === MOVED_A_TURN) wake(TRACKERS_JOB);
  },
};
