/** An agent's last 24 hours, small enough to live in its row. */
import type { Outcome } from "memkeep/protocol/report";
import { staleLimitMs } from "memkeep/protocol/schedule";
import { HOUR, MINUTE } from "memkeep/protocol/time";
import type { Evidence, RunEvidence, Strip } from "./evidence.rules.ts";

const SLOT_MS = 30 * MINUTE;
const STRIP_SLOTS = 48;

/** Without a run, a slot is `missed` if the agent was overdue by its end, and else `idle`. */
export type Cell = Outcome | "missed" | "idle";

const RANKED = [undefined, "verified", "partial", "failed"] as const;
const EMPTY = "0".repeat(STRIP_SLOTS);

const slotOf = (time: number) => Math.floor(time / SLOT_MS);

function advance(strip: Strip, last: number): Strip {
  if (last <= strip.last) return strip;
  const steps = Math.min(last - strip.last, STRIP_SLOTS);
  const dropped = strip.marks.slice(0, steps).search(/[^0]0*$/);
  return {
    last,
    marks: strip.marks.slice(steps).padEnd(STRIP_SLOTS, "0"),
    earlier: dropped < 0 ? strip.earlier : strip.last - STRIP_SLOTS + 1 + dropped,
  };
}

/** Runs may come in any order. */
export function markRun(strip: Strip | null, at: number, outcome: Outcome): Strip {
  const slot = slotOf(at);
  const { last, marks, earlier } = advance(
    strip ?? { last: slot, marks: EMPTY, earlier: null },
    slot,
  );
  const index = STRIP_SLOTS - 1 - (last - slot);
  if (index < 0) return { last, marks, earlier: Math.max(earlier ?? slot, slot) };
  const worst = Math.max(Number(marks[index]), RANKED.indexOf(outcome));
  return { last, marks: `${marks.slice(0, index)}${worst}${marks.slice(index + 1)}`, earlier };
}

/** Oldest first; the last cell is the half hour that holds `now`. */
export function stripCells(
  { strip, evidence: { run } }: { strip: Strip | null; evidence: Pick<Evidence, "run"> },
  now: number,
): Cell[] {
  if (!strip || !run) return new Array<Cell>(STRIP_SLOTS).fill("idle");
  const { last, marks, earlier } = advance(strip, slotOf(now));
  let previous = earlier;
  return Array.from(marks, (mark, index) => {
    const slot = last - STRIP_SLOTS + 1 + index;
    const outcome = RANKED[Number(mark)];
    if (outcome) previous = slot;
    if (outcome || previous === null) return outcome ?? "idle";
    const ranAt = Math.min((previous + 1) * SLOT_MS, run.at);
    const silenceMs = Math.min((slot + 1) * SLOT_MS, now) - ranAt;
    return silenceMs > staleLimitMs(run.intervalMinutes) ? "missed" : "idle";
  });
}

const WORST_FIRST = ["failed", "partial", "verified"] as const;

/**
 * A cell for each hour from `from` to now, by the strip's rules. `runs` is keyed by the start of
 * each hour, and may reach further back.
 */
export function hourCells(
  runs: Map<number, Record<Outcome, number>>,
  lastRun: Pick<RunEvidence, "at" | "intervalMinutes">,
  from: number,
  now: number,
): Cell[] {
  const earlier = [...runs.keys()].filter((hour) => hour < from);
  let ranUntil = earlier.length > 0 ? Math.max(...earlier) + HOUR : Infinity;
  const cells: Cell[] = [];
  for (let hour = from; hour <= now; hour += HOUR) {
    const outcome = WORST_FIRST.find((one) => runs.get(hour)?.[one]);
    if (outcome) ranUntil = hour + HOUR;
    const silenceMs = Math.min(hour + HOUR, now) - Math.min(ranUntil, lastRun.at);
    cells.push(outcome ?? (silenceMs > staleLimitMs(lastRun.intervalMinutes) ? "missed" : "idle"));
  }
  return cells;
}

const NIGHT_HOURS = 4;
const FEWEST_NIGHTS = 3;

/**
 * Whether these hours, which end now, have no run at the same time of each of the last days. It must
 * have run on as many days, so that one long outage does not count, and a weekend does not matter.
 */
export function isSilentNightly(hours: Cell[]): boolean {
  const isSilent = (day: Cell[]) => day.slice(-NIGHT_HOURS).every((cell) => cell === "missed");
  const hasRun = (day: Cell[]) => day.some((cell) => cell !== "missed" && cell !== "idle");
  return Array.from({ length: 24 }).some((_, hoursAgo) => {
    const days: Cell[][] = [];
    for (let end = hours.length - hoursAgo; end >= 24; end -= 24)
      days.push(hours.slice(end - 24, end));
    const nights = days.filter((day) => isSilent(day) && hasRun(day));
    return nights.length >= FEWEST_NIGHTS && days.slice(0, FEWEST_NIGHTS).every(isSilent);
  });
}
