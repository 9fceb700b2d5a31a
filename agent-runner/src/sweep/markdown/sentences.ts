import { matchesOf } from "../../protocol/text.ts";
import { type Link, piecesOf } from "./parse.ts";
import type { Passage } from "./passages.ts";

export interface Sentence {
  passage: Passage;
  /** Where it starts in the passage's text. */
  start: number;
  line: number;
  endLine: number;
  /** On one line. */
  text: string;
  /** As long as `text`, with `_` over what the note mentions but does not say: code and quotes. */
  spoken: string;
  /** Those of the passage that start here. */
  links: Link[];
}

/** No pattern ever sees more than this, so none can run away. */
const MAX_LENGTH = 1000;
/** Lines that an editor wrapped are about this long, once their markup is gone. */
const WRAPPED = { shortest: 45, longest: 125 };

const QUOTED = /"[^"]{1,300}"|“[^“”]{1,300}”|(?<!\w)['‘][^'‘’]{1,80}['’](?!\w)/g;
const BREAK = /[.!?][)"”]{0,2}\s|\n/g;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|cf|etc|approx|incl|esp|no)|^\W{0,3}\d{1,2}|\.)\.$/i;
const LABEL = /^(?:[A-Z][\w /'-]{1,28}(?: \([^)]{1,40}\))?:\s|[\p{Extended_Pictographic}•✓☐])/u;

export function sentencesOf(passage: Passage): Sentence[] {
  const spoken = passage.spoken
    .replace(QUOTED, (quote) => "_".repeat(quote.length))
    .replaceAll("’", "'");
  const sentences: Sentence[] = [];
  let from = 0;
  let line = passage.line;
  let linksTaken = 0;
  for (const to of passage.kind === "row" ? [spoken.length] : endsOf(passage.text, spoken)) {
    for (const { start: first, end } of piecesOf(passage.text, from, to, MAX_LENGTH)) {
      const raw = passage.text.slice(first, end);
      const text = raw.trim();
      const blank = raw.length - raw.trimStart().length;
      const start = first + blank;
      const firstLine = line + countBreaks(raw.slice(0, blank));
      line += countBreaks(raw);
      if (text === "") continue;
      const firstLink = linksTaken;
      while ((passage.links[linksTaken]?.start ?? end) < end) linksTaken += 1;
      sentences.push({
        passage,
        start,
        line: firstLine,
        endLine: firstLine + countBreaks(text),
        text: text.replaceAll("\n", " "),
        spoken: spoken.slice(start, start + text.length),
        links: passage.links.slice(firstLink, linksTaken),
      });
    }
    from = to;
  }
  return sentences;
}

function endsOf(text: string, spoken: string): number[] {
  const ends: number[] = [];
  let lineStart = 0;
  for (const { 0: mark, index } of matchesOf(BREAK, text)) {
    const end = index + mark.length;
    const isEnd =
      mark === "\n"
        ? startsAfresh(text.slice(end, end + 80), index - lineStart, text.charAt(index - 1))
        : !ABBREVIATION.test(text.slice(Math.max(ends.at(-1) ?? 0, index - 8), index + 1));
    if (mark.endsWith("\n")) lineStart = end;
    // A mark inside code or a quote ends nothing.
    if (isEnd && spoken[end - 1] !== "_") ends.push(end);
  }
  return [...ends, text.length];
}

/** Whether a line break with no full stop before it is meant, and not a wrap. */
function startsAfresh(next: string, lineLength: number, lastCharacter: string): boolean {
  if (LABEL.test(next)) return true;
  const isWrapped = lineLength >= WRAPPED.shortest && lineLength <= WRAPPED.longest;
  return !isWrapped && /^[A-Z]/.test(next) && !/[,:(]/.test(lastCharacter);
}

function countBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}
