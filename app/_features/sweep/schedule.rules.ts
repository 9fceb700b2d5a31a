import { Cron } from "croner";
import { DAY } from "memkeep/protocol/time";
import * as z from "zod";

export const WEEKDAYS = [
  "Sunday",
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
] as const;

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export const sweepScheduleSchema = z.object({
  weekday: z.enum(WEEKDAYS, "Choose a day of the week."),
  time: z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "Give the time as HH:MM, such as 06:00."),
  timeZone: z.string().trim().refine(isTimeZone, "Give a time zone such as Europe/Lisbon or UTC."),
});

export type SweepSchedule = z.infer<typeof sweepScheduleSchema>;

export function nextSweepAt({ weekday, time, timeZone }: SweepSchedule, after: number): number {
  const [hour, minute] = time.split(":").map(Number);
  const cron = new Cron(`${minute} ${hour} * * ${WEEKDAYS.indexOf(weekday)}`, {
    timezone: timeZone,
  });
  return cron.nextRun(new Date(after))?.getTime() ?? Infinity;
}

/** The newest time at which a sweep fell due, whether or not the dashboard was up. */
export function lastSweepAt(schedule: SweepSchedule, now: number): number {
  // Eight days, because a week in which summer time ends is longer than seven.
  const first = nextSweepAt(schedule, now - 8 * DAY);
  const second = nextSweepAt(schedule, first + DAY);
  return second <= now ? second : first;
}

/** Such as 2027-W03. These sort by time. */
export function isoWeek(at: number, timeZone: string): string {
  // Swedish writes dates as 2027-01-21.
  const day = new Date(new Date(at).toLocaleDateString("sv-SE", { timeZone }));
  const thursday = new Date(day.getTime() + (4 - (day.getUTCDay() || 7)) * DAY);
  const year = thursday.getUTCFullYear();
  const week = Math.floor((thursday.getTime() - Date.UTC(year, 0, 1)) / (7 * DAY)) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}

/** The first zone in which a week begins. */
const EARLIEST_ZONE = "Pacific/Kiritimati";

/**
 * The week that a sweep made now belongs to: that of the last set time, unless the schedule has changed
 * since. A change of day or zone never leads back into a past week. Stored weeks in the future came from
 * a wrong clock, and are ignored.
 */
export function sweepWeek(
  schedule: SweepSchedule,
  now: number,
  storedWeeks: string[],
  changedAt = 0,
): string {
  const dueAt = lastSweepAt(schedule, now);
  const own = isoWeek(changedAt <= now ? Math.max(dueAt, changedAt) : dueAt, schedule.timeZone);
  const begun = isoWeek(now, EARLIEST_ZONE);
  return storedWeeks.reduce(
    (newest, week) => (week > newest && week <= begun ? week : newest),
    own,
  );
}
