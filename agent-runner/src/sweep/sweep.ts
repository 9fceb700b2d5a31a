/** The memory sweep: notes' bytes in, findings out. */
import { LIMITS } from "../protocol/limits.ts";
import { statusDrafts } from "./claims/claims.ts";
import { decodeNote, isNote } from "./decode.ts";
import { type DraftFinding, toFindings } from "./draft.ts";
import { exemptions, type SweepOptions } from "./exemptions.ts";
import { isStatusClaim, type Finding, type SweepResult } from "./findings.ts";
import { lessonDrafts } from "./lessons.ts";
import { type ParsedNote, parseNote } from "./markdown/note.ts";
import { checkIndexes, indexLimitsAt, outlineOf, overflowDrafts } from "./memory-index.ts";
import { type DeadPath, deadPathFindings, type Mention, mentionsIn } from "./paths.ts";
import type { ReviewedClaim } from "./review/answer.ts";
import { findingsById, overlap, reviewedFindings } from "./review/findings.ts";

export type { SweepOptions };

export interface Note {
  /** As the backup repo has it, such as `memory/MEMORY.md`. */
  path: string;
  bytes: Uint8Array;
}

export interface NoteToJudge extends Note {
  /** Where it lies on its machine, which tells what tool loads it. */
  place?: string | undefined;
  /** A review's answer, which takes the place of the rules' claims, or why there is none. */
  review?: ReviewedClaim[] | { missing: string } | undefined;
  /** The ids of claims that the dashboard's review found, and that the owner marked there, in whichever note. */
  told?: Record<"reviewed" | "marked", ReadonlySet<string>> | undefined;
}

function claimsOf(note: ParsedNote, byRules: Finding[], { review, told }: NoteToJudge) {
  const known = told?.reviewed.size
    ? [...byRules, ...findingsById(note, told.reviewed, byRules)]
    : byRules;
  if (!Array.isArray(review)) return known;
  const found = reviewedFindings(note, review, byRules);
  // A claim that the owner marked stays one, even if the review cleared it.
  const marked = known.filter(({ id }) => told?.marked.has(id));
  return [...found, ...marked.filter((claim) => !found.some((other) => overlap(other, claim)))];
}

/** All the work on one note, as plain data. Null for bytes that are not text. */
export function examineNote(input: NoteToJudge) {
  const { path, bytes, review } = input;
  const text = decodeNote(bytes);
  if (text === null) return null;
  const note = parseNote(path, text);
  const limits = indexLimitsAt(input.place ?? path);
  const isHeeded = ({ line, endLine }: DraftFinding) => !note.ignores(line, endLine);
  const findingsOf = (drafts: DraftFinding[]) => toFindings(path, drafts.filter(isHeeded));
  const byRules = findingsOf(statusDrafts(note));
  const claims = claimsOf(note, byRules, input);
  const isReviewed = Array.isArray(review);
  const isCleared = (byRule: Finding) => !claims.some((claim) => overlap(claim, byRule));
  return {
    outline: outlineOf(note, limits),
    mentions: mentionsIn(note),
    findings: [...claims, ...findingsOf([...lessonDrafts(note), ...overflowDrafts(note, limits)])],
    /** The ids of the rules' claims that the review took for none. */
    overruled: isReviewed ? byRules.filter(isCleared).map(({ id }) => id) : [],
    isReviewed,
    whyUnreviewed: isReviewed ? undefined : review?.missing,
  };
}

const NOT_TEXT = "it has NUL bytes, so it is not text, or is UTF-16 without a byte order mark";

/** A sweep that takes one file at a time, so that its caller can yield between them. */
export class Sweep {
  /** The paths that the notes take to exist. */
  readonly mentions: Mention[] = [];
  private readonly result: SweepResult = {
    ...{ notes: 0, findings: [], exempt: [], unreadable: [] },
    ...{ unjudged: [], reviewed: 0, unreviewed: [] },
  };
  private readonly files = new Set<string>();
  private readonly outlines: ReturnType<typeof outlineOf>[] = [];
  private readonly isExempt: (path: string) => boolean;

  constructor(options: SweepOptions = {}) {
    this.isExempt = exemptions(options);
  }

  add(note: NoteToJudge): void {
    if (this.wants(note.path, note.bytes.length)) this.addExamined(note.path, examineNote(note));
  }

  /** Records the file, and says whether `addExamined` is to follow. */
  wants(path: string, bytes: number): boolean {
    this.addPresent(path);
    if (!isNote(path)) return false;
    if (this.isExempt(path)) this.result.exempt.push(path);
    else if (bytes <= LIMITS.sweepNoteBytes) return true;
    else this.addUnreadable(path, "it is over the limit of 1 MB a note");
    return false;
  }

  addExamined(path: string, examined: ReturnType<typeof examineNote>): void {
    if (examined === null) return this.addUnreadable(path, NOT_TEXT);
    const { isReviewed, whyUnreviewed } = examined;
    this.result.notes += 1;
    if (isReviewed) this.result.reviewed += 1;
    if (whyUnreviewed) this.result.unreviewed.push({ file: path, reason: whyUnreviewed });
    this.outlines.push(examined.outline);
    for (const mention of examined.mentions) this.mentions.push(mention);
    for (const finding of examined.findings) this.result.findings.push(finding);
  }

  /** For a file that is not to be swept, but that an index may link to. */
  addPresent(path: string): void {
    this.files.add(path);
  }

  /** For a note or folder whose content the caller could not get. */
  addUnreadable(path: string, cause: string): void {
    this.addPresent(path);
    if (!this.isExempt(path)) this.result.unreadable.push({ file: path, cause });
  }

  /** For a note or folder that may hold claims which this sweep cannot see. */
  addUnjudged(path: string, reason: string): void {
    this.addPresent(path);
    if (!this.isExempt(path)) this.result.unjudged.push({ file: path, reason });
  }

  /** Call once, after the last file. */
  finish(dead: readonly DeadPath[] = []): SweepResult {
    for (const finding of deadPathFindings(this.mentions, dead)) this.result.findings.push(finding);
    for (const [path, drafts] of checkIndexes(this.files, this.outlines)) {
      for (const finding of toFindings(path, drafts)) this.result.findings.push(finding);
    }
    this.result.findings.sort((a, b) =>
      a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1,
    );
    return this.result;
  }
}

export function sweepNotes(notes: Iterable<NoteToJudge>, options: SweepOptions = {}): SweepResult {
  const sweep = new Sweep(options);
  for (const note of notes) sweep.add(note);
  return sweep.finish();
}

/** The parts of a note that are no status claim. In an exempt note, nothing is one. */
export function passagesWithoutStatus(note: Note, options?: SweepOptions): string[] {
  const lines = (decodeNote(note.bytes) ?? "").split("\n");
  const claims = sweepNotes([note], options).findings.filter(isStatusClaim);
  const passages: string[] = [];
  let next = 0;
  for (const { line, endLine } of [...claims, { line: Infinity, endLine: 0 }]) {
    passages.push(lines.slice(next, Math.max(next, line - 1)).join("\n"));
    next = Math.max(next, endLine);
  }
  return passages;
}
