/** Makes findings of the lines that a review named. Their text is always the note's own. */
import { referencesIn } from "../claims/references.ts";
import { idsOf, toFinding } from "../draft.ts";
import type { Finding } from "../findings.ts";
import type { ParsedNote } from "../markdown/note.ts";
import type { Passage } from "../markdown/passages.ts";
import type { ReviewedClaim } from "./answer.ts";

const MAX_REFERENCES = 10;

interface Line {
  /** The id of a claim that starts here, unless the rules have one for it. */
  id: string;
  number: number;
  text: string;
  passage: Passage | undefined;
}

type Span = Pick<Finding, "line" | "endLine">;

export const overlap = (a: Span, b: Span) => a.line <= b.endLine && b.line <= a.endLine;

/** The lines that say something and are not ignored, without their markup. */
function linesOf(note: ParsedNote): Line[] {
  const source = note.body
    .split("\n")
    .map((text, at) => (at < note.bodyStart ? (note.lines[at] ?? "") : text));
  const lines: { text: string; passage?: Passage }[] = source.map((text) => ({ text }));
  for (const passage of note.passages) {
    for (const [index, text] of passage.text.split("\n").entries()) {
      lines[passage.line - 1 + index] = { text, passage };
    }
  }
  const idOf = idsOf(note.path);
  return lines.flatMap(({ text, passage }, index) => {
    const number = index + 1;
    if (!/[\p{L}\p{N}]/u.test(text) || note.ignores(number, number)) return [];
    return { id: idOf("line", text), number, text: text.trim(), passage };
  });
}

/** Splits the lines of a claim by item or paragraph, so that each becomes a claim of its own. */
function runsOf(lines: Line[]): [Line, ...Line[]][] {
  const runs: [Line, ...Line[]][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && run[0].passage === line.passage) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

function toClaim(
  note: ParsedNote,
  run: [Line, ...Line[]],
  { kind, tickets }: Pick<ReviewedClaim, "kind" | "tickets">,
): Finding {
  const [{ id, number, passage }] = run;
  const span = { line: number, endLine: run.at(-1)?.number ?? number };
  const references = (passage?.sentences ?? [])
    .filter((sentence) => overlap(sentence, span))
    .flatMap((sentence) => referencesIn(sentence, note, tickets))
    .slice(0, MAX_REFERENCES);
  const text = run.map((line) => line.text).join(" ");
  const draft = { ...span, rule: kind, text, references };
  return toFinding({ id, file: note.path, judge: "review" }, draft);
}

/** A claim that the rules find too keeps their id, so that it is one claim whoever judges. */
export function reviewedFindings(
  note: ParsedNote,
  claims: ReviewedClaim[],
  byRules: Finding[],
): Finding[] {
  const [unclaimed, twins] = [new Set(linesOf(note)), new Set(byRules)];
  return claims.flatMap(({ line, endLine = line, ...claim }) => {
    const lines = [...unclaimed].filter(({ number }) => line <= number && number <= endLine);
    for (const each of lines) unclaimed.delete(each);
    return runsOf(lines).map((run) => {
      const finding = toClaim(note, run, claim);
      const twin = [...twins].find((other) => overlap(other, finding));
      return twin && twins.delete(twin) ? { ...finding, id: twin.id } : finding;
    });
  });
}

/** The claims that a review elsewhere found in this note, of which only the ids are known. */
export function findingsById(
  note: ParsedNote,
  ids: ReadonlySet<string>,
  byRules: Finding[],
): Finding[] {
  return linesOf(note)
    .filter(({ id }) => ids.has(id))
    .map((line) => toClaim(note, [line], { kind: "reviewed", tickets: [] }))
    .filter((finding) => !byRules.some((other) => overlap(other, finding)));
}
