/** Which files of a backup are the board and the log, and where the log's entries begin. */
import { placeOf, type Place } from "../../protocol/layout.ts";
import type { Manifest } from "../../protocol/manifest.ts";
import { entryDates, isNewestFirst } from "./dates.ts";

export type TrackerRole = "board" | "log";

/** What a manifest, or an agent's config, says of its files. */
export type TrackerLayout = Pick<Manifest, "sources" | "trackerFolder" | TrackerRole>;

export interface BoardFiles {
  /** Of the file or the folder. Empty for the top of the backup. */
  path: string;
  isFolder: boolean;
  /** Empty where config names what is not there. */
  files: string[];
}

const BOARD_NAMES = "board kanban tasks todo todos work-queue queue".split(" ");
const LOG_NAMES = "log worklog work-log project-log session-log daily-log devlog journal".split(
  " ",
);

/** The likeliest first. The last ones also name other files, so they count only where no better one is found. */
const LIKELY_NAMES: Record<TrackerRole, string[]> = {
  board: [...BOARD_NAMES, ..."progress status state roadmap project-plan plan".split(" ")],
  log: [...LOG_NAMES, "history", "changelog", "shipped"],
};

/** A tool's board ranks after a file named as a board, and before one that only may be one. */
const TOOL_RANK = BOARD_NAMES.length - 0.5;
const TOOL_FILE =
  /(?:^|(?:^|\/)\.?beads\/)(?:issues|beads)\.jsonl$|^(?:\.taskmaster\/)?(?:tasks\/)?tasks\.json$|(?:^|\/)\.taskmaster\/tasks\/tasks\.json$/;

const TEXT = /^(?:md|markdown|txt|org|)$/;
/** A board that cannot be read is still found, so that the report can say so. */
const DATA = /^(?:jsonl?|ya?ml|toml|csv|tsv|xlsx|ods|html|xml|rst|adoc|taskpaper|db|sqlite)$/;

/** What sets one of a log's files apart from the next: `-2026-12`, `2`, `-new`. */
const SERIAL = /(?:[-. ]?(?:q?\d|new|old|archive|current))+$/;
const DAILY = /^\d{4}-\d\d-\d\d(?:-\d{4})?$/;

const PUT_AWAY = /(?:^|\/)(?:archived?|completed|done|drafts|node_modules)\//i;

function partsOf(path: string) {
  const slash = path.lastIndexOf("/");
  const name = path
    .slice(slash + 1, slash + 256)
    .toLowerCase()
    .replaceAll("_", "-");
  const [, stem = name, extension = ""] = /^(.+)\.([a-z]+)$/.exec(name) ?? [];
  const folder = path.slice(0, Math.max(slash, 0));
  return { folder, stem, extension, depth: path.split("/").length };
}

const seriesOf = (stem: string) => (stem.length > 60 ? stem : stem.replace(SERIAL, ""));

/** As Backlog.md names a task's file: `task-12 - Port-the-exporter.md`. */
export function isTaskName(name: string): boolean {
  return /^(?:task[-_ ]?\d|[a-z]+-[\d.]+ - ).*\.md$/i.test(name);
}

function isTaskFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return isTaskName(name) || /(?:^|\/)tasks\/[a-z]{0,10}-?\d[^/]*\.md$/i.test(path);
}

interface RankedFile {
  path: string;
  depth: number;
  rank: number;
}

function candidateOf(role: TrackerRole, path: string): RankedFile | [] {
  const names = LIKELY_NAMES[role];
  const { stem, extension, depth } = partsOf(path);
  if (role === "board" && TOOL_FILE.test(path)) return { path, depth: 1, rank: TOOL_RANK };
  const isData = DATA.test(extension) && BOARD_NAMES.includes(stem) && !path.includes(".vscode/");
  if (role === "board" && isData) return { path, depth, rank: TOOL_RANK + 0.25 };
  if (!TEXT.test(extension) || isTaskFile(path)) return [];
  if (names.includes(stem)) return { path, depth, rank: names.indexOf(stem) };
  const isOfSeries = role === "log" && LOG_NAMES.includes(seriesOf(stem));
  return isOfSeries || stem.endsWith(`-${role}`) ? { path, depth, rank: names.length } : [];
}

/** The shallowest, then by name. Of a log's series, the last. */
function likeliest<Each extends RankedFile>(candidates: Each[]): Each | undefined {
  const series = ({ path }: Each) => seriesOf(partsOf(path).stem);
  const bySerial = (a: Each, b: Each) =>
    series(a) === series(b) && a.rank > TOOL_RANK + 1
      ? b.path.localeCompare(a.path, "en", { numeric: true })
      : 0;
  return candidates.sort((a, b) => a.depth - b.depth || a.rank - b.rank || bySerial(a, b))[0];
}

/** The likeliest of these paths. */
export function guessFile(role: TrackerRole, paths: string[]): string | null {
  return likeliest(paths.flatMap((path) => candidateOf(role, path)))?.path ?? null;
}

/** A file, or a folder with a file for each task. */
function guessBoard(paths: string[]): BoardFiles | null {
  const tasks = paths.filter((path) => isTaskFile(path) && !PUT_AWAY.test(path));
  const folders = [...new Set(tasks.map((path) => partsOf(path).folder))];
  const best = likeliest([
    ...paths.flatMap((path) => candidateOf("board", path)),
    ...folders
      .filter((path) => /^$|(?:^|\/)(?:tasks|backlog)$/i.test(path))
      .map((path) => ({ path, depth: 1, rank: TOOL_RANK })),
  ]);
  if (!best) return null;
  const files = tasks.filter((path) => partsOf(path).folder === best.path);
  return files.length > 0 ? { path: best.path, isFolder: true, files } : oneFile(best.path);
}

const oneFile = (path: string): BoardFiles => ({ path, isFolder: false, files: [path] });

/** The board within a folder that was named as one, whose files need no telling names. */
export function boardInFolder(folder: string, paths: string[]): BoardFiles {
  const prefix = folder === "" ? "" : `${folder}/`;
  const within = paths
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
  const notes = within.filter((path) => /^(?!readme\.)[^/]+\.md$/i.test(path));
  const found = guessBoard(within) ?? { path: "", isFolder: true, files: notes };
  const path = found.path === "" ? folder : prefix + found.path;
  return { ...found, path, files: found.files.map((file) => prefix + file) };
}

/** In the tracker if it can be, else in memory. */
function inTrackerOrMemory<Found>(
  paths: string[],
  layout: TrackerLayout | null,
  guess: (paths: string[]) => Found | null,
): Found | null {
  const guessIn = (kind: Place["kind"]) =>
    guess(paths.filter((path) => placeOf(path, layout).kind === kind));
  return guessIn("tracker") ?? guessIn("memory");
}

const tidied = (named: string) => named.replace(/^\.(?:\/|$)|\/$/g, "");

/** The board that config names, else a guess. */
export function findBoard(paths: string[], layout: TrackerLayout | null): BoardFiles | null {
  if (layout?.board === undefined) return inTrackerOrMemory(paths, layout, guessBoard);
  const named = tidied(layout.board);
  return paths.includes(named) ? oneFile(named) : boardInFolder(named, paths);
}

/** The path that config names, else a guess. A folder of tasks is no file, so it is not guessed. */
export function findTrackerFile(
  role: TrackerRole,
  paths: string[],
  layout: TrackerLayout | null,
): string | null {
  if (layout?.[role] !== undefined) return layout[role];
  if (role === "log") return inTrackerOrMemory(paths, layout, (some) => guessFile(role, some));
  const board = findBoard(paths, layout);
  return board && !board.isFolder ? board.path : null;
}

/** A file for each day or month, as in `memory/2026-12-15.md` and `logs/2026-12.md`. */
function guessDatedLog(paths: string[]): string | null {
  const dated = paths.filter((path) => {
    const { folder, stem, extension } = partsOf(path);
    const isInLog = /(?:^|\/)(?:logs?|journal|daily)$/i.test(folder) && /^\d{4}-/.test(stem);
    return TEXT.test(extension) && (DAILY.test(stem) || isInLog);
  });
  return dated.sort().at(-1) ?? null;
}

/**
 * A log's files, the main one first. It may go on under a new name at any time, so the files
 * beside it that are named as logs belong to it. Where config names one, only its own series does.
 */
export function findLogs(paths: string[], layout: TrackerLayout | null): string[] {
  const named = layout?.log === undefined ? undefined : tidied(layout.log);
  const isInFolder = (path: string) =>
    partsOf(path).folder === named && TEXT.test(partsOf(path).extension);
  const inFolder = named === undefined ? [] : paths.filter(isInFolder);
  if (inFolder.length > 0) return inFolder.sort().reverse();
  const main =
    named ??
    inTrackerOrMemory(paths, layout, (some) => guessFile("log", some) ?? guessDatedLog(some));
  if (main === null) return [];
  const own = partsOf(main);
  const others = paths.filter((path) => {
    const { folder, stem, extension } = partsOf(path);
    const isText = TEXT.test(extension) || extension === own.extension;
    if (path === main || folder !== own.folder || !isText) return false;
    if (/^\d{4}-/.test(own.stem)) return guessDatedLog([path]) !== null;
    const series = seriesOf(stem);
    return series === seriesOf(own.stem) || (named === undefined && LOG_NAMES.includes(series));
  });
  return [...(paths.includes(main) ? [main] : []), ...others.sort().reverse()];
}

/**
 * The newest entries of a log that grows at either end, in the log's order. An entry runs from one
 * dated line to the next. In a log without dates, it is a line with what is indented below it.
 */
export function lastEntries(log: string, count: number): string[] {
  const lines = log.split(/\r\n?|\n/);
  const isDated = (line: string) => entryDates(line).length > 0;
  const opensEntry = lines.some(isDated) ? isDated : (line: string) => /^\S/.test(line);
  const entries: string[][] = [];
  for (const line of lines) {
    if (opensEntry(line)) entries.push([]);
    entries.at(-1)?.push(line);
  }
  const newest = isNewestFirst(lines) ? entries.slice(0, count) : entries.slice(-count);
  return newest.map((entry) => entry.join("\n").trimEnd());
}
