/** Which lines of a log are new. Two versions are compared, so the log's order does not matter. */
import { DAY } from "memkeep/protocol/time";
import { entryDates } from "memkeep/sweep/boards/dates";
import type { LogLine } from "./tracker.rules.ts";

export interface LogFile {
  path: string;
  text: string;
}

export interface Change {
  /** The files that changed, as they were and as they are. */
  before: LogFile[];
  after: LogFile[];
  at: number;
  /** Files that are new to this backup were written at some time before it. */
  isFirstBackup: boolean;
}

const LONG_AGO = 0;

const HEADING = /^(?:#|\*+ \W?\d|\*\*[^*]+\*\*:?$|[\d./-]{8,10}:?$)/;

type Line = Required<LogLine> & { key: string };

/** The lines that a file starts with as before, and the day that they end under. */
interface Untouched {
  count: number;
  chars: number;
  day: string;
}

const dayOf = (line: string) => (HEADING.test(line) ? entryDates(line)[0] : undefined);

/** The unchanged start of a log, if only one file changed. It is nearly all of a long log, and is skipped for speed. */
function findUntouched([was, ...others]: LogFile[], [is, ...more]: LogFile[]): Untouched {
  const untouched = { count: 0, chars: 0, day: "" };
  if (!was || was.path !== is?.path || others.length + more.length > 0) return untouched;
  for (const line of was.text.split("\n")) {
    const end = untouched.chars + line.length;
    if (
      end === was.text.length ||
      is.text[end] !== "\n" ||
      is.text.slice(untouched.chars, end) !== line
    )
      break;
    untouched.count += 1;
    untouched.chars = end + 1;
    untouched.day = dayOf(line.trimEnd()) ?? untouched.day;
  }
  return untouched;
}

/** "Ran the tests" under today's heading is another line than under yesterday's. */
function linesOf({ path, text: whole }: LogFile, untouched: Untouched): Line[] {
  const lines: Line[] = [];
  let { day } = untouched;
  for (const [index, written] of whole.slice(untouched.chars).split("\n").entries()) {
    const text = written.trimEnd();
    if (text === "") continue;
    day = dayOf(text) ?? day;
    const line = untouched.count + index + 1;
    lines.push({ file: path, line, text, at: LONG_AGO, key: day + text.trimStart() });
  }
  return lines;
}

/** Gives each line of `after` the time of its counterpart, and returns those that have none. */
function carryTimes(before: Line[], after: Line[]): Line[] {
  const carry = (from: Line | undefined, to: Line | undefined) => {
    if (!from || from.key !== to?.key) return false;
    to.at = from.at;
    return true;
  };
  // Matching both ends first tells a repeated line from the one that it repeats.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (carry(before[head], after[head])) head += 1;
  while (head + tail < shorter && carry(before.at(-1 - tail), after.at(-1 - tail))) tail += 1;
  const moved = new Map<string, Line[]>();
  for (const line of before.slice(head, before.length - tail).reverse()) {
    if (!moved.get(line.key)?.push(line)) moved.set(line.key, [line]);
  }
  return after
    .slice(head, after.length - tail)
    .filter((line) => !carry(moved.get(line.key)?.pop(), line));
}

/** Whether each line's entry is dated within a day of `at`, in any time zone. Null with no date. */
function recencyOf({ path, text }: LogFile, at: number): (boolean | null)[] {
  const days = [at - DAY, at, at + DAY].map((time) => new Date(time).toISOString().slice(0, 10));
  const judge = (line: string) => {
    const dates = entryDates(line);
    return dates.length === 0 ? null : dates.some((date) => days.some((day) => day.endsWith(date)));
  };
  let isRecent = judge(`# ${path.slice(path.lastIndexOf("/") + 1)}`);
  return text.split("\n").map((line) => (isRecent = judge(line) ?? isRecent));
}

/**
 * The recent lines after a change, from those before it. `hasUndated` is set where a first backup
 * brought a log that gives no dates.
 */
export function followLog(recent: LogLine[], { before, after, at, isFirstBackup }: Change) {
  const times = new Map(recent.map(({ file, line, at }) => [`${line} ${file}`, at]));
  const wasRecent = new Set(recent.map(({ line }) => line));
  const untouched = findUntouched(before, after);
  const old = before.flatMap((file) => linesOf(file, untouched));
  const lines = after.flatMap((file) => linesOf(file, untouched));
  for (const line of old.filter(({ line }) => wasRecent.has(line))) {
    line.at = times.get(`${line.line} ${line.file}`) ?? LONG_AGO;
  }
  // A file that is new may have been filled from older ones, so there an entry's own date counts.
  const known = new Set(before.map(({ path }) => path));
  const recency = new Map(
    after.filter(({ path }) => !known.has(path)).map((file) => [file.path, recencyOf(file, at)]),
  );
  const undated = new Set(
    [...recency].filter(([, all]) => all.at(-1) === null).map(([path]) => path),
  );
  let hasUndated = false;
  for (const line of carryTimes(old, lines)) {
    const isNew =
      !recency.has(line.file) ||
      (recency.get(line.file)?.[line.line - 1] ?? (undated.has(line.file) && !isFirstBackup));
    if (isNew) line.at = at;
    hasUndated ||= isFirstBackup && undated.has(line.file);
  }
  const changed = new Set([...known, ...recency.keys()]);
  const gained = lines
    .filter((line) => line.at !== LONG_AGO)
    .map(({ file, line, text, at }) => ({ file, line, text, at }));
  const kept = recent.filter(
    ({ file = "", line }) => !changed.has(file) || line <= untouched.count,
  );
  return { lines: [...kept, ...gained], hasUndated };
}
