/** The lines of a diff: their numbers, and which of their words changed. */
import { diffWordsWithSpace } from "diff";
import type { Part } from "memkeep/search/marks";

export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap";
  /** In the new file; for a removed line, in the old one. */
  number: number | null;
  text: string;
}

/** Numbers the lines of unified hunks. */
export function readHunks(lines: string[]): DiffLine[] {
  let [before, after] = [0, 0];
  return lines.flatMap((line, index): DiffLine | [] => {
    const text = line.slice(1);
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return index === 0 ? [] : { kind: "gap", number: null, text: "⋯" };
    }
    if (line.startsWith("\\")) return { kind: "gap", number: null, text: text.trim() };
    if (line.startsWith("-")) return { kind: "removed", number: before++, text };
    if (line.startsWith("+")) return { kind: "added", number: after++, text };
    before++;
    return { kind: "same", number: after++, text };
  });
}

/** The work grows with their product, and a line with more edits than this is a new line. */
const LIMITS = { chars: 20_000, edits: 100 };

function compare(before: string, after: string): [Part[], Part[]] | null {
  if (before.length + after.length > LIMITS.chars) return null;
  const changes = diffWordsWithSpace(before, after, { maxEditLength: LIMITS.edits });
  const same = changes?.filter(({ added, removed }) => !added && !removed) ?? [];
  const shared = same.reduce((sum, { value }) => sum + value.trim().length, 0);
  if (!changes || shared < Math.min(before.length, after.length) / 3) return null;
  const without = (side: "added" | "removed") =>
    changes
      .filter((change) => !change[side])
      .map(({ value, added, removed }) => ({ text: value, isMarked: added || removed }));
  return [without("added"), without("removed")];
}

/** The parts of each line. The nth line that a hunk removes is compared with the nth that replaces it. */
export function markChangedWords(lines: DiffLine[]): Part[][] {
  const texts = lines.map(({ text }) => text.replace(/\r$/, ""));
  const parts = texts.map((text) => [{ text, isMarked: false }]);
  let removed: number[] = [];
  for (const [index, { kind }] of lines.entries()) {
    if (kind === "same" || (kind === "removed" && lines[index - 1]?.kind === "added")) removed = [];
    if (kind === "removed") removed.push(index);
    const partner = kind === "added" ? removed.shift() : undefined;
    if (partner === undefined) continue;
    const pair = compare(texts[partner] ?? "", texts[index] ?? "");
    if (pair) [parts[partner], parts[index]] = pair;
  }
  return parts;
}
