/** Everything that the runner prints goes through here, so that a file name cannot drive the terminal. */
import type { Failure } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import { remedyFor, remedyText } from "../protocol/remedies.ts";
import { printable, printableLines } from "../protocol/text.ts";
import { clearProgress } from "./progress.ts";

const COLOURS = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, magenta: 35, cyan: 36 } as const;

export type Colour = keyof typeof COLOURS;

/** A piece of a line: plain, or in a colour. */
export type Span = string | [Colour, string];

function render(spans: Span[], stream: NodeJS.WriteStream): string {
  clearProgress();
  const hasColour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const renderSpan = (span: Span) => {
    if (typeof span === "string") return printable(span);
    const [colour, text] = span;
    return hasColour ? `\x1b[${COLOURS[colour]}m${printable(text)}\x1b[0m` : printable(text);
  };
  return `${spans.map(renderSpan).join("")}\n`;
}

let isStdoutTaken = false;

/** For a command whose standard output is another program's, or one line to be captured. */
export async function printingToStderr<Result>(work: () => Promise<Result>): Promise<Result> {
  isStdoutTaken = true;
  return work().finally(() => (isStdoutTaken = false));
}

/** One line on standard output. */
export function print(...spans: Span[]): void {
  if (isStdoutTaken) printError(...spans);
  else process.stdout.write(render(spans, process.stdout));
}

/** One line on standard error. */
export function printError(...spans: Span[]): void {
  process.stderr.write(render(spans, process.stderr));
}

/** Text of several lines, such as a file's content. */
export function printText(text: string): void {
  clearProgress();
  process.stdout.write(`${printableLines(text).trimEnd()}\n`);
}

/** One line of JSON. JSON.stringify leaves the C1 control codes as they are. */
export function printJson(value: unknown): void {
  const escape = (found: string) => `\\u00${found.charCodeAt(0).toString(16)}`;
  process.stdout.write(`${JSON.stringify(value).replace(/[\x7f-\x9f]/g, escape)}\n`);
}

/** Rows in aligned columns. */
export function printTable(rows: Span[][]): void {
  const widthOf = (cell: Span | undefined) =>
    printable(typeof cell === "string" ? cell : (cell?.[1] ?? "")).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  for (const row of rows) {
    const last = row.findLastIndex((cell) => widthOf(cell) > 0);
    const gapAfter = (column: number) =>
      column >= last ? "" : " ".repeat((widths[column] ?? 0) - widthOf(row[column]) + 2);
    print(...row.flatMap((cell, column) => [cell, gapAfter(column)]));
  }
}

/** Where no agent is known, a command that would name one is left out. */
export function printFailure(failure: Failure, named?: string): void {
  const { code, path, commit, agent = named } = failure;
  const remedy = remedyFor(code, { agent: agent ?? "AGENT", path, commit });
  const isUsable = agent !== undefined || !remedy.command?.includes("AGENT");
  printError(["red", "error"], ["dim", ` [${code}] `], redact(failure.message));
  printError("  ", failure.remedy ?? (isUsable ? remedyText(remedy) : remedy.advice));
}
