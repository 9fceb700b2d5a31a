/** What the reader of one format is handed, and what it gives back. */

export interface BoardFile {
  /** In lower case, without its folder. */
  name: string;
  lines: string[];
  /** It is one of a folder's files. */
  isOneOfMany: boolean;
}

/** An active item. */
export interface Task {
  /** From 1. */
  line: number;
  text: string;
  /** The lane, heading or status that it stands under. */
  section: string | null;
  /** All that the board says of it. A change here, or of its section, touches it. */
  body: string;
}

/** Null for a file in another format. Throws `UnreadBoard` for one in this format that is broken or too large. */
export type BoardFormat = (file: BoardFile) => Task[] | null;

/** Its message goes on from "was not read:". */
export class UnreadBoard extends Error {}

/** Whether a name leaves open how the file is written, as `TODO` and `board.md` do. */
export function isFreeText(name: string): boolean {
  return /^\.?[^.]*$|\.(md|markdown|mdx|txt|text|todo)$/.test(name);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
