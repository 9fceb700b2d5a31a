/** What lets an agent go on after a restore: its board, the end of its log, and a prompt. */
import fs from "node:fs";
import { attempt } from "../discovery/look.ts";
import { toFsPath, toTextPath } from "../git/repo-path.ts";
import { lastRestore } from "../hooks/after-restore.ts";
import { isWrite } from "../placement/plan.ts";
import { labelOf } from "../placement/targets.ts";
import { redact } from "../protocol/redact.ts";
import { hasSetup } from "../protocol/setup.ts";
import { decodeText, plural, shortCommit, truncate } from "../protocol/text.ts";
import { findTrackerFile, lastEntries, type TrackerRole } from "../sweep/boards/tracker-files.ts";
import { print, printText } from "../terminal/output.ts";
import type { Restoration } from "./prepare.ts";

const LOG_ENTRIES = 10;
const MOST_LINES = 100;
const LONGEST_LINE = 600;

interface TrackerFile {
  location: string;
  text: string;
}

/** Read from the disk, where a file that was kept may be newer than the backup's. */
function readTrackerFile({ steps, contents }: Restoration, role: TrackerRole): TrackerFile | null {
  const regular = steps.filter(({ linkText }) => linkText === undefined);
  const files = new Map(regular.map((step) => [toTextPath(step.stored), step.location]));
  const location = files.get(findTrackerFile(role, [...files.keys()], contents.manifest) ?? "");
  const bytes = location && attempt(() => fs.readFileSync(toFsPath(location)));
  return bytes ? { location: toTextPath(location), text: decodeText(bytes) } : null;
}

function printSection(title: string, { location, text }: TrackerFile): void {
  const lines = text.trimEnd().split("\n");
  const shown = lines.slice(0, MOST_LINES).map((line) => truncate(redact(line), LONGEST_LINE));
  print();
  print(["bold", title], ["dim", `  ${location}`]);
  printText(shown.join("\n"));
  if (lines.length > MOST_LINES)
    print(["dim", `… and ${plural(lines.length - MOST_LINES, "more line")}`]);
}

function resumePrompt(done: Restoration, board: TrackerFile | null, log: TrackerFile | null) {
  const { request, contents, targets } = done;
  const places = new Set(targets.map(({ source, path }) => `- ${labelOf(source)}: ${path}`));
  const reading = [
    targets.some(({ source }) => source.kind === "memory") && "your memory",
    board && `the board (${board.location})`,
    log && `the newest entries of the log (${log.location})`,
  ].filter(Boolean);
  return [
    `You are the agent "${request.agent}". Your notes were just restored from a backup (commit ${shortCommit(contents.commit)}):`,
    ...places,
    `Read ${reading.join(", then ") || "them"}.`,
    "Anything done after that backup is missing from them, and paths in them may be those of another machine.",
    "So check each item that is in progress against the code, its branches and its pull requests, correct your notes where they are behind, and then go on with the work.",
  ];
}

/** True if the restore wrote to a folder that the agent on this machine reads. */
const isLive = ({ local, targets, config }: Restoration) =>
  targets.some(({ path }) => (config ?? local)?.sources.some((source) => source.path === path));

/** Has the start hook tell the agent of the restore, unless that was of one file, or into a folder that the agent does not read. */
export function leaveWordForAgent(done: Restoration): void {
  const { home, request, contents } = done;
  if (!isLive(done) || hasSetup(done) || request.only !== undefined || !done.steps.some(isWrite))
    return;
  const [board, log] = [readTrackerFile(done, "board"), readTrackerFile(done, "log")];
  lastRestore(home, request.agent).write({
    commit: contents.commit,
    board: board?.location,
    log: log?.location,
  });
}

export function printBriefing(done: Restoration): void {
  if (hasSetup(done)) return;
  const [board, log] = [readTrackerFile(done, "board"), readTrackerFile(done, "log")];
  if (board) printSection("The board", board);
  if (log) {
    const text = lastEntries(log.text, LOG_ENTRIES).join("\n");
    printSection("The log's last entries", { ...log, text });
  }
  // A copy that was restored only to be looked at is not the agent's memory.
  if (done.local && !isLive(done)) return;
  print();
  print(["bold", "To let the agent resume, give it this prompt"]);
  for (const line of resumePrompt(done, board, log)) print(line);
}
