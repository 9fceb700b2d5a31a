"use client";

// Client components, so that a page carries a file's text rather than its markup twice.

import { printableLines } from "memkeep/protocol/text";
import type { Part } from "memkeep/search/marks";
import { type DiffLine, markChangedWords, readHunks } from "./diff-lines.ts";
import { MarkedText } from "./marked-text.tsx";

const LOOKS = {
  added: { tone: "emerald", sign: "+" },
  removed: { tone: "red", sign: "−" },
  same: { tone: undefined, sign: "" },
  gap: { tone: "zinc", sign: "" },
};

type MarkedLine = DiffLine & { parts: Part[] };

function mark(hunks: string[]): MarkedLine[] {
  const lines = readHunks(hunks);
  const parts = markChangedWords(lines);
  return lines.map((line, index) => ({ ...line, parts: parts[index] ?? [] }));
}

function Lines({ lines, hasNumbers }: { lines: MarkedLine[]; hasNumbers?: boolean }) {
  return (
    <div className="code-lines">
      {lines.map(({ kind, number, parts }, index) => (
        <div key={index} data-tone={LOOKS[kind].tone}>
          <span>{hasNumbers && number}</span>
          <span>{LOOKS[kind].sign}</span>
          <span>
            <MarkedText parts={parts} />
          </span>
        </div>
      ))}
    </div>
  );
}

export function DiffLines({ lines }: { lines: string[] }) {
  return <Lines lines={mark(lines)} hasNumbers />;
}

/** What the hunks remove is on the left, and what they add is on the right. */
export function SideBySide({ lines }: { lines: string[] }) {
  const isChange = (line?: DiffLine) => line?.kind === "added" || line?.kind === "removed";
  const rows: MarkedLine[][] = [];
  for (const line of mark(lines)) {
    if (isChange(line) && isChange(rows.at(-1)?.[0])) rows.at(-1)?.push(line);
    else rows.push([line]);
  }
  return rows.map((row, index) => (
    <div key={index} data-same={isChange(row[0]) ? undefined : ""} className="side-by-side">
      <Lines lines={row.filter(({ kind }) => kind !== "added")} />
      <Lines lines={row.filter(({ kind }) => kind !== "removed")} />
    </div>
  ));
}

/** Each line is the target of `#L<number>`. */
export function FileLines({ lines, firstNumber }: { lines: string[]; firstNumber: number }) {
  return (
    <div className="code-lines">
      {lines.map((line, index) => (
        <div key={index} id={`L${firstNumber + index}`}>
          <span>{firstNumber + index}</span>
          <span />
          <span>{printableLines(line)}</span>
        </div>
      ))}
    </div>
  );
}
