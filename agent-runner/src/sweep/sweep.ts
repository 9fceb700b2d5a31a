import { LIMITS } from "../protocol/limits.ts";
import { decodeText } from "../protocol/text.ts";
import { type Finding, isStatusClaim, type SweepResult } from "./findings.ts";

export interface Note {
  /** As the backup repo has it, such as `memory/MEMORY.md`. */
  path: string;
  bytes: Uint8Array;
}

/** The manifest's `sweep`: patterns in .gitignore's syntax. */
export interface SweepOptions {
  exempt?: readonly string[];
  include?: readonly string[];
}

/** Whether the sweep reads a file of this name. */
export function isNote(path: string): boolean {
  return /\.(md|markdown|mdx|mdc|txt)$/i.test(path);
}

/** A sweep that takes one note at a time, so that its caller can yield between them. */
export class Sweep {
  private readonly result: SweepResult = { notes: 0, findings: [], exempt: [], unreadable: [] };

  readonly options: SweepOptions;

  constructor(options: SweepOptions = {}) {
    this.options = options;
  }

  add({ path, bytes }: Note): void {
    if (!isNote(path)) return;
    if (bytes.length > LIMITS.sweepNoteBytes) return this.addUnreadable(path, "it is over 1 MB");
    this.result.notes += 1;
    for (const [index, text] of decodeText(bytes).split(/\r?\n/).entries()) {
      const found = /\bTODO\b|\bnext:|\bin progress\b|\bis open\b/i.exec(text);
      if (!found) continue;
      const finding: Finding = {
        id: `${path}:${text}`,
        file: path,
        line: index + 1,
        endLine: index + 1,
        kind: "status",
        rule: "progress",
        text,
        phrase: { text: found[0], start: found.index, end: found.index + found[0].length },
        references: [],
      };
      this.result.findings.push(finding);
    }
  }

  /** For a note whose bytes the caller could not get. */
  addUnreadable(path: string, cause: string): void {
    this.result.unreadable.push({ file: path, cause });
  }

  /** For a note over `LIMITS.sweepNoteBytes`, which the caller need not read. */
  addTooLarge(path: string): void {
    this.addUnreadable(path, "it is over 1 MB");
  }

  finish(): SweepResult {
    return this.result;
  }
}

export function sweepNotes(notes: Iterable<Note>, options: SweepOptions = {}): SweepResult {
  const sweep = new Sweep(options);
  for (const note of notes) sweep.add(note);
  return sweep.finish();
}

export function holdsStatusClaim(path: string, bytes: Uint8Array): boolean {
  return sweepNotes([{ path, bytes }]).findings.some(isStatusClaim);
}
