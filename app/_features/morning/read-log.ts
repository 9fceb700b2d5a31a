/** Finds what a backup's log gained in the last day, from its versions since then. */
import { truncate } from "memkeep/protocol/text";
import { DAY } from "memkeep/protocol/time";
import { splitHistory } from "memkeep/repository/timeline";
import { isNewestFirst } from "memkeep/sweep/boards/dates";
import { findLogs } from "memkeep/sweep/boards/tracker-files";
import { decodeNote } from "memkeep/sweep/decode";
import { type Backup, readBackup } from "../checks/backup.ts";
import { pathsOf, readFiles } from "./backup-files.ts";
import { followLog, type LogFile } from "./log.rules.ts";
import type { LogLine, Tracker } from "./tracker.rules.ts";

const LARGEST_MIB = 16;
const LONGEST_LINE = 600;

/** At most this many of a day's commits are read. A line from a skipped one gets the time of the next that is read. */
const MOST_VERSIONS = 24;

/** Enough of a log's start to tell which way its dates run. */
const ORDER = { characters: 200_000, lines: 1000 };

interface EarlierLog {
  commit: string;
  log: NonNullable<Tracker["log"]>;
}

/** Its message goes on from "was not read:". */
class UnreadLog extends Error {}

/** The commits after `known`, or else those of the last day, oldest first, and the one before them. */
async function findCommits({ repo, commit: tip }: Backup, now: number, known: string | undefined) {
  const { later: commits } = await splitHistory(repo, tip, { since: now - DAY, now }, known);
  const stride = Math.ceil(commits.length / MOST_VERSIONS);
  const oldest = commits.at(-1);
  // The oldest is always read, since it may be a first backup.
  const steps = commits.filter((commit, index) => index % stride === 0 || commit === oldest);
  return { base: oldest ? oldest.parent : tip, steps: steps.reverse() };
}

async function readTexts(backup: Backup, paths: string[]): Promise<LogFile[]> {
  const { files } = await readFiles(backup, paths, LARGEST_MIB * 2 ** 20);
  if (!files) throw new UnreadLog(`it is over the limit of ${LARGEST_MIB} MiB`);
  return files.map(({ path, bytes }) => {
    const text = decodeNote(bytes);
    if (text === null) throw new UnreadLog("it is not text");
    return { path, text };
  });
}

/** The log's files that differ between two versions. A file that the config has only now named as the log brings no new lines. */
async function readChange(before: Backup | null, after: Backup) {
  const logs = new Set(
    [before, after].flatMap((each) => (each ? findLogs(pathsOf(each), each.manifest) : [])),
  );
  const idsIn = (backup: Backup | null) =>
    new Map(backup?.files.filter(({ path }) => logs.has(path)).map(({ path, id }) => [path, id]));
  const [was, is] = [idsIn(before), idsIn(after)];
  const changed = [...logs].filter((path) => was.get(path) !== is.get(path));
  // A file that became the log by a rename is compared with its old self, so that its lines are not new.
  const arrivals = new Set(changed.map((path) => is.get(path)));
  const renamed = before?.files
    .filter(({ path, id }) => arrivals.has(id) && !logs.has(path))
    .map(({ path }) => path);
  const sourcesOf = (backup: Backup | null) => backup?.manifest?.sources.length ?? 0;
  return {
    // A version that cannot be read counts as none, so that a log is read again once it is mended.
    before: before
      ? await readTexts(before, [...changed, ...(renamed ?? [])]).catch(ifUnread([]))
      : [],
    after: await readTexts(after, changed),
    isFirstBackup: before === null || sourcesOf(before) < sourcesOf(after),
  };
}

function ifUnread<Value>(value: Value) {
  return (error: unknown): Value => {
    if (error instanceof UnreadLog) return value;
    throw error;
  };
}

async function readLog(
  backup: Backup,
  main: string,
  now: number,
  earlier: EarlierLog | null,
): Promise<Tracker["log"]> {
  const { repo } = backup;
  const { base, steps } = await findCommits(backup, now, earlier?.commit);
  const known = base === earlier?.commit ? earlier.log : null;
  let lines: LogLine[] = known?.lines ?? [];
  let undatedAt = known?.undatedAt;
  let lastRead: LogFile[] = [];
  let before = base === null || steps.length === 0 ? null : await readBackup(repo, base);
  for (const { commit, at: committedAt } of steps) {
    const after = commit === backup.commit ? backup : await readBackup(repo, commit);
    const reading = readChange(before, after);
    const change = await (after === backup ? reading : reading.catch(ifUnread(null)));
    if (!change) continue;
    // A commit's date is by its machine's clock, which may run ahead.
    const at = Math.min(committedAt, now);
    const followed = followLog(lines, { ...change, at });
    if (followed.hasUndated) undatedAt = at;
    [lines, before, lastRead] = [followed.lines, after, change.after];
  }
  lines = lines
    .filter(({ at }) => at > now - DAY)
    .map((line) => ({ ...line, text: truncate(line.text, LONGEST_LINE) }));
  const path = lines.toSorted((a, b) => a.at - b.at).at(-1)?.file ?? main;
  const file = lastRead.find((each) => each.path === path) ?? (await readTexts(backup, [path]))[0];
  const byDates = isNewestFirst(
    file?.text.slice(0, ORDER.characters).split("\n", ORDER.lines) ?? [],
  );
  const byTimes = (lines[0]?.at ?? 0) > (lines.at(-1)?.at ?? 0);
  return {
    path,
    lines,
    isNewestFirst: byDates ?? byTimes,
    ...(undatedAt && undatedAt > now - DAY && { undatedAt }),
  };
}

/** With the reading of an earlier commit, only the versions since are read. */
export async function readLogOf(
  backup: Backup,
  now: number,
  earlier: EarlierLog | null,
): Promise<Pick<Tracker, "log" | "remarks">> {
  const notRead = (path: string, cause: string) => ({
    log: null,
    remarks: [`The log, ${path}, was not read: ${cause}.`],
  });
  const logs = findLogs(pathsOf(backup), backup.manifest);
  const [main] = logs;
  const named = backup.manifest?.log;
  if (main === undefined) {
    if (named === undefined) return { log: null, remarks: [] };
    return notRead(named, "the agent's config names it, and the backup has no log there");
  }
  try {
    const isSameLog = earlier !== null && logs.includes(earlier.log.path);
    return { log: await readLog(backup, main, now, isSameLog ? earlier : null), remarks: [] };
  } catch (error) {
    if (error instanceof UnreadLog) return notRead(main, error.message);
    throw error;
  }
}
