/** The dashboard's own absences, during which reports had nowhere to go. */
import { DEFAULT_INTERVAL_MINUTES } from "memkeep/protocol/schedule";
import { MINUTE } from "memkeep/protocol/time";

export interface Downtime {
  from: number;
  until: number;
}

export interface Uptime {
  notedAt: number;
  /** The most recent one. */
  downtime: Downtime | null;
}

const NOTE_EVERY_MS = MINUTE;
/** Longer than a restart, and than the alert job's longest rest, so that neither counts as downtime. */
const SHORTEST_DOWNTIME_MS = 3 * MINUTE;

/** The same object, where there is nothing new to store. */
export function noteUptime(before: Uptime | null, now: number): Uptime {
  if (!before) return { notedAt: now, downtime: null };
  const gapMs = now - before.notedAt;
  if (Math.abs(gapMs) < NOTE_EVERY_MS) return before;
  const { notedAt, downtime } = before;
  if (gapMs < SHORTEST_DOWNTIME_MS) return { notedAt: now, downtime };
  // Two downtimes count as one if less than an interval lay between them, since not every machine could report then.
  const goesOn = downtime && notedAt - downtime.until < DEFAULT_INTERVAL_MINUTES * MINUTE;
  return { notedAt: now, downtime: { from: goesOn ? downtime.from : notedAt, until: now } };
}
