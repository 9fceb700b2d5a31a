/** `--at`: from a commit or a time, to a commit of the backup. */
import { Failure } from "../protocol/failure.ts";
import { MINUTE } from "../protocol/time.ts";
import { findSnapshot } from "../repository/message.ts";
import type { Repository } from "../repository/repository.ts";
import { splitHistory } from "../repository/timeline.ts";

export type Moment = { revision: string } | { time: Date };

const REVISION = /^(HEAD|[0-9a-f]{4,40})([~^]\d{0,6})*$/i;
const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i;
const AGO = /^(\d{1,6}) ?(m|min|minute|h|hour|d|day|w|week)s?( ago)?$/i;
const MINUTES_IN: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

function parseTime(typed: string, now: Date): Date | null {
  const [, count, unit] = AGO.exec(typed.replace(/^yesterday$/i, "1 day")) ?? [];
  if (unit) {
    const minutes = Number(count) * (MINUTES_IN[unit.charAt(0).toLowerCase()] ?? 0);
    return new Date(now.getTime() - minutes * MINUTE);
  }
  const [, day, time = "23:59:59", zone = ""] = DATE_AND_TIME.exec(typed) ?? [];
  // Date takes 30 February for a day in March.
  const isRealDay = day && new Date(day).toJSON()?.startsWith(day);
  const parsed = new Date(`${day}T${time}${zone.replace(/^(z|utc)$/i, "Z")}`);
  return isRealDay && !Number.isNaN(parsed.getTime()) ? parsed : null;
}

/** Git would read any text as a time, and a typo as "now". */
export function parseMoment(typed: string, now: Date): Moment {
  const text = typed.trim();
  if (REVISION.test(text)) return { revision: text };
  const time = parseTime(text, now);
  if (time) return { time };
  throw new Failure("usage", {
    message: `"${typed}" is neither a commit nor a time.`,
    remedy: `Give --at a commit's id, 2026-03-01, "2026-03-01 14:30", 2026-03-01T14:30:00Z or "2 hours ago".`,
  });
}

export async function findCommit(
  repo: Repository,
  tip: string,
  typed: string,
  now: Date,
): Promise<string> {
  const moment = parseMoment(typed, now);
  if ("revision" in moment) {
    const commit = await findSnapshot(repo, tip, moment.revision.replace(/^HEAD/i, tip));
    if (commit) return commit;
    throw new Failure("restore-not-found", {
      message: `The backup's history has no commit ${moment.revision}.`,
      remedy: "Check the commit's id, or give --at a time.",
    });
  }
  const period = { since: moment.time.getTime(), now: now.getTime() };
  const { last, later } = await splitHistory(repo, tip, period);
  if (last) return last.commit;
  throw new Failure("restore-not-found", {
    message: `The backup has nothing as old as ${moment.time.toISOString()}.`,
    remedy: `Its first commit is from ${new Date(later.at(-1)?.at ?? 0).toJSON()}. Give --at a later time.`,
  });
}
