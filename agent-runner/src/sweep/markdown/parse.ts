/** The one file that knows the Markdown parser's inline syntax and its settings. */
import MarkdownIt, { type Token } from "markdown-it";

// HTML stays text, since `<agent>` in a note is a placeholder and `<details>` wraps real prose.
const parser = new MarkdownIt({ html: false }).disable(["reference"]);
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (text) => text;

/** Inline syntax is parsed in pieces of this size, which keeps any input's cost linear. */
const PIECE_LENGTH = 4000;
/** All inline syntax starts with one of these, and much prose has none. */
const MARKUP = /[\\`*_~[<&]/;

export interface Link {
  href: string;
  start: number;
  end: number;
}

export interface Prose {
  /** Without markup. Has a `\n` wherever the source has one. */
  text: string;
  /** As long as `text`, with `_` over code and struck-out words, which claim nothing. */
  spoken: string;
  links: Link[];
  /** Whether its first words are struck out, as a finished entry's are. */
  opensStruck: boolean;
}

export function parseBlocks(source: string): Token[] {
  const tokens: Token[] = [];
  parser.block.parse(source, parser, {}, tokens);
  return tokens;
}

export function parseProse(source: string): Prose {
  // The parser turns a line break inside code into a space, but leaves a vertical tab alone.
  const flat = source.replace(/[ \t]{2,}|\t/g, " ").replace(/ ?\n ?/g, "\v");
  const prose: Prose = { text: "", spoken: "", links: [], opensStruck: flat.startsWith("~~") };
  if (MARKUP.test(flat)) {
    for (const { start, end } of piecesOf(flat, 0, flat.length, PIECE_LENGTH)) {
      const tokens: Token[] = [];
      parser.inline.parse(flat.slice(start, end), parser, {}, tokens);
      append(prose, tokens);
    }
  } else {
    prose.text = prose.spoken = flat;
  }
  prose.text = prose.text.replaceAll("\v", "\n");
  prose.spoken = prose.spoken.replaceAll("\v", " ");
  return prose;
}

function append(prose: Prose, tokens: Token[]): void {
  let isStruck = false;
  for (const token of tokens) {
    const link = prose.links.at(-1);
    const at = prose.text.length;
    if (token.type === "s_open" || token.type === "s_close") isStruck = token.type === "s_open";
    if (token.type === "link_close" && link) link.end = at;
    if (token.type === "link_open") {
      prose.links.push({ href: String(token.attrGet("href")), start: at, end: at });
    }
    // An entity such as `&#10;` is no line of the source.
    const content = token.content.replaceAll("\n", " ");
    const isSilent = isStruck || token.type === "code_inline" || token.type === "image";
    prose.text += content;
    prose.spoken += isSilent ? "_".repeat(content.length) : content;
  }
}

/** Cuts a stretch of text into ranges of at most `length`, after a space where there is one. */
export function piecesOf(text: string, from: number, to: number, length: number) {
  const pieces: { start: number; end: number }[] = [];
  let start = from;
  while (to - start > length) {
    const space = text.slice(start, start + length).lastIndexOf(" ");
    const end = start + (space > length / 2 ? space + 1 : length);
    pieces.push({ start, end });
    start = end;
  }
  if (to > start) pieces.push({ start, end: to });
  return pieces;
}
