"use client";

// Client components, so that a page carries a file's text rather than its markup twice.

import { printableLines } from "memkeep/protocol/text";
import { readHunks } from "./diff-lines.ts";

const shown = (line: string) => printableLines(line.replace(/\r$/, ""));

const LOOKS = {
  added: { tone: "emerald", sign: "+" },
  removed: { tone: "red", sign: "−" },
  same: { tone: undefined, sign: "" },
  gap: { tone: "zinc", sign: "" },
};

export function DiffLines({ lines }: { lines: string[] }) {
  return (
    <div className="code-lines">
      {readHunks(lines).map(({ kind, number, text }, index) => (
        <div key={index} data-tone={LOOKS[kind].tone}>
          <span>{number}</span>
          <span>{LOOKS[kind].sign}</span>
          <span>{shown(text)}</span>
        </div>
      ))}
    </div>
  );
}

/** Each line is the target of `#L<number>`. */
export function FileLines({ lines, firstNumber }: { lines: string[]; firstNumber: number }) {
  return (
    <div className="code-lines">
      {lines.map((line, index) => (
        <div key={index} id={`L${firstNumber + index}`}>
          <span>{firstNumber + index}</span>
          <span />
          <span>{shown(line)}</span>
        </div>
      ))}
    </div>
  );
}
