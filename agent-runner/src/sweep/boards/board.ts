/** A board's files in, its active items out. */
import { createHash } from "node:crypto";
import { truncate } from "../../protocol/text.ts";
import { decodeNote } from "../decode.ts";
import { type BoardFormat, UnreadBoard, type Task } from "./format.ts";
import { beads } from "./formats/beads.ts";
import { bareLines } from "./formats/lines.ts";
import { markdown } from "./formats/markdown.ts";
import { obsidianKanban } from "./formats/obsidian-kanban.ts";
import { org } from "./formats/org.ts";
import { taskFiles } from "./formats/task-files.ts";
import { taskMaster } from "./formats/task-master.ts";
import { todoTxt } from "./formats/todo-txt.ts";

/** By name. The first that knows a file reads it, so the most particular come first. */
const FORMATS: Record<string, BoardFormat> = {
  "task-files": taskFiles,
  beads,
  "task-master": taskMaster,
  org,
  "obsidian-kanban": obsidianKanban,
  "todo.txt": todoTxt,
  markdown,
  lines: bareLines,
};

/** Of all a board's files together. */
export const LARGEST_BOARD_MIB = 8;

const LONGEST_TEXT = 400;

/** A board that was saved from a tool's output may have colour codes, which would hide a line's bullet or box. */
// eslint-disable-next-line no-control-regex
const COLOUR_CODES = /\x1b\[[\d;:]*m/g;

export interface BoardItem extends Omit<Task, "body"> {
  /** Where the board is a folder. */
  file?: string;
  /** Stays the same until the item is touched. */
  key: string;
}

export interface Board {
  /** Null if nothing was read, and then there are no items to go by. */
  format: string | null;
  items: BoardItem[];
  unread: { file: string; cause: string }[];
}

export interface BoardInput {
  isFolder: boolean;
  files: { path: string; bytes: Uint8Array }[];
  /** Where it lies on its machine. */
  location?: string | undefined;
}

/** An item's key ignores its indent and number, and its lane's count or date, since a change of those is no work on it. */
function keyOf({ section, body }: Task): string {
  const lane = (section ?? "").replace(/\([^()]*\)|\[[^[\]]*\]|\d{4}-\d\d-\d\d/g, "");
  const words = `${lane}\n${body}`
    .split(/\s+/)
    .filter((word) => !/^(?:[-*+]*|\d+[.)])$/.test(word));
  return createHash("sha256").update(words.join(" ")).digest("base64url").slice(0, 16);
}

/** In a Kiro spec, `[-]` marks the task in hand. Elsewhere it marks one that was cancelled. */
const isKiroSpec = (place: string, text: string) =>
  /(?:^|\/)\.kiro\/specs\//.test(place) || /^[ \t]*- _Requirements: \d/m.test(text);

function readFile(path: string, bytes: Uint8Array, { isFolder, location }: BoardInput) {
  let text = decodeNote(bytes)?.replace(COLOUR_CODES, "");
  if (text === undefined) throw new UnreadBoard("it is not text");
  if (isKiroSpec(`${location}/${path}`, text)) text = text.replaceAll("- [-]", "- [/]");
  const lines = text.split("\n");
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  for (const [format, read] of Object.entries(FORMATS)) {
    const tasks = read({ name, lines, isOneOfMany: isFolder });
    if (tasks) return { format, tasks };
  }
  throw new UnreadBoard("it is in no format that memkeep knows");
}

export function readBoard(input: BoardInput): Board {
  const board: Board = { format: null, items: [], unread: [] };
  for (const { path, bytes } of input.files) {
    try {
      const { format, tasks } = readFile(path, bytes, input);
      board.format = format;
      for (const task of tasks) {
        board.items.push({
          ...(input.isFolder && { file: path }),
          line: task.line,
          text: truncate(task.text, LONGEST_TEXT),
          section: task.section && truncate(task.section, LONGEST_TEXT),
          key: keyOf(task),
        });
      }
    } catch (error) {
      if (!(error instanceof UnreadBoard)) throw error;
      board.unread.push({ file: path, cause: error.message });
    }
  }
  return board;
}
