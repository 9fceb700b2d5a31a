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
