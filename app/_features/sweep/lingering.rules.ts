/** A claim that a sweep no longer flags is fixed only if its lines are gone or changed. */
import type { Finding, SweepResult } from "memkeep/sweep/findings";
import type { ExaminedFinding, SweptFinding } from "./record.rules.ts";
import { AWAITS_REVIEW } from "./text.rules.ts";

export interface MarkedNote {
  path: string;
  /** Its blob. */
  id: string;
  /** For each line, a hash of it alone and one of it under its title. Absent where it was not read. */
  marks?: [alone: string, titled: string][];
}

/** A line that is a claim only by its heading is marked together with it, so a move under another heading fixes it. */
export function sourceOf({ line, endLine, under }: Finding, { id, marks = [] }: MarkedNote) {
  return { blob: id, marks: marks.slice(line - 1, endLine).map((both) => both[under ? 1 : 0]) };
}

/** The claims that are no longer flagged but may still be in memory, by id, with the note that each lies in now. */
export function findLingering(
  unflagged: SweptFinding[],
  result: Omit<SweepResult, "findings"> & { findings: ExaminedFinding[] },
  notes: MarkedNote[],
): Map<string, string> {
  if (unflagged.length === 0) return new Map();
  const unread = [...result.unreadable, ...result.unjudged].map(({ file }) => file);
  const passedOver = [...result.exempt, ...unread];
  const marked = notes.map((note) => ({ ...note, marks: new Set(note.marks?.flat()) }));
  const flagged = new Set(
    result.findings.map(({ file, source }) => `${file}${source?.marks.join()}`),
  );

  function noteOf({ file, source, judge, dismissed }: SweptFinding): string | undefined {
    if (passedOver.some((path) => `${file}/`.startsWith(`${path}/`))) return file;
    const own = marked.find(({ path }) => path === file);
    // The rules cannot say what became of a review's claim. Its note may have been renamed too.
    const awaitsAnswer = result.unreviewed.some((note) =>
      own ? note.file === file : note.reason === AWAITS_REVIEW,
    );
    if (judge === "review" && (awaitsAnswer || (dismissed && own && !result.reviewed))) return file;
    // Of two claims in the same words, the one that is still flagged does not keep the other.
    const hasIt = ({ path, id, marks }: (typeof marked)[number]) =>
      !!source &&
      !flagged.has(`${path}${source.marks.join()}`) &&
      (id === source.blob || source.marks.every((mark) => marks.has(mark)));
    return own && hasIt(own) ? file : marked.find(hasIt)?.path;
  }

  const found = unflagged.map((claim) => [claim.id, noteOf(claim)] as const);
  return new Map(found.flatMap(([id, file]) => (file === undefined ? [] : [[id, file]])));
}
