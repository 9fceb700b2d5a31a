/** The morning report's view of a tracker: what lies idle on the board, and what the log gained. */
import { DAY } from "memkeep/protocol/time";
import type { BoardItem } from "memkeep/sweep/boards/board";
import type { Age } from "../checks/age.rules.ts";

/** A stored reading with another version is made again, and is shown until then. */
export const TRACKER_VERSION = 4;

export type DatedItem = BoardItem & Age;

export interface LogLine {
  /** Version 1 lacks it. */
  file?: string;
  line: number;
  text: string;
  at: number;
}

/** A note that changed in the last day. */
export interface Learned {
  path: string;
  change: "added" | "modified" | "deleted";
  at: number;
  /** The first of its `newLines`. */
  lines: string[];
  /** Null if it was not read: it is large, or one of many. */
  newLines: number | null;
}

export interface Tracker {
  /** Newest first. Versions before 4 lack it. */
  notes?: Learned[];
  board: { path: string; isFolder?: boolean; items: DatedItem[] } | null;
  log: {
    /** Of a log in several files, the one that grew last. */
    path: string;
    lines: LogLine[];
    isNewestFirst: boolean;
    /** When lines without a date came with a first backup, so that nobody can say if they were new. */
    undatedAt?: number;
  } | null;
  /** What was not read, or not in its newest version, and why. */
  remarks: string[];
}

/** Active items untouched for over a day, oldest first. */
export function idleItems(
  { board }: Pick<Tracker, "board">,
  now: number,
): (DatedItem & { since: number })[] {
  return (board?.items ?? [])
    .flatMap(({ since, ...item }) =>
      since !== null && since < now - DAY ? { ...item, since } : [],
    )
    .sort((a, b) => a.since - b.since);
}

/** Active items that were first seen within the last day, and may have lain there for any time before. */
export function countUndated({ board }: Pick<Tracker, "board">, now: number): number {
  const isUndated = ({ since, orEarlier }: Age) => orEarlier && (since ?? now) >= now - DAY;
  return board?.items.filter(isUndated).length ?? 0;
}

/** What the log gained in the last day, in the log's order. Past `most`, the newest are kept. */
export function logGain({ log }: Pick<Tracker, "log">, now: number, most: number) {
  const all = log?.lines.filter(({ at }) => at > now - DAY) ?? [];
  const newestLast = (log?.isNewestFirst ? all.toReversed() : all).toSorted((a, b) => a.at - b.at);
  const kept = new Set(newestLast.slice(-most));
  return { lines: all.filter((line) => kept.has(line)), total: all.length };
}

/**
 * At most `most` of the positions in a history that starts with the newest, both ends among them.
 * They thin out with age, where a few hours no longer matter.
 */
export function thinningOut(count: number, most: number): number[] {
  const taken = Math.min(count, most);
  return Array.from({ length: taken }, (_, step) =>
    Math.max(step, Math.round(count ** (step / Math.max(1, taken - 1))) - 1),
  );
}
