/** Takes words out of one note. A line that it does not touch stays byte for byte. Pure. */
import { findFirstSecret } from "../secrets/scan.ts";
import { decodeNote } from "../sweep/decode.ts";
import type { Finding } from "../sweep/findings.ts";
import { findWords, lineStarts, type Span } from "../sweep/markdown/find-words.ts";
import { type ParsedNote, parseNote } from "../sweep/markdown/note.ts";
import type { Passage } from "../sweep/markdown/passages.ts";
import { PATH } from "../sweep/paths.ts";
import type { ReviewedClaim } from "../sweep/review/answer.ts";
import { overlap } from "../sweep/review/findings.ts";

/** Words that have left a note. */
export interface Taken {
  words: string;
  /** The start of their passage, or the heading, lead-in or link, which says what they are about. */
  under: string | undefined;
  isTicked: boolean;
}

const MARKER = /^[\s>]*(?:(?:[-*+]|\d+[.)]|#+)\s+)?(?:\[.\]\s+)?/;
const KEY = /^\s*\w+ ?[:=]\s*(?:["']|[>|][+-]?$)?/;
const NOTE_LINK = /^.{0,200}?(?:\]\([^()]*\.md\)|\]\])\**/i;
/** What must follow a part of a line, so that no cut takes a "never" from the rest of its clause. */
const CLAUSE_END = /^(?:[^\s\p{L}\p{N}]|.[^\S\n]*(?:[^\s\p{L}\p{N}`]|\n|$))/u;
/** Nothing, or only a label such as "**Status:**". */
const SAYS_NOTHING = /^[^\p{L}\p{N}]*(?:(?:\p{L}+|How to apply)\**:[^\p{L}\p{N}]*)?$/u;
const JOINT = /[\s,;:·—–-]/;

export const hasSecret = (text: string) => !!findFirstSecret(Buffer.from(text));

const endOf = ({ line, text }: Passage) => line + text.split("\n").length - 1;

/** The markup in cut words that must stay: a `**` or bracket whose partner stays, and a table's bars. `all` is all that their passage loses. */
function leftOver(words: string, all: string, { kind }: Passage): string {
  const count = (text: string, mark: string) => text.split(mark).length - 1;
  const hasMore = (a: string, b: string) =>
    [words, all].every((text) => count(text, a) > count(text, b));
  const bold = [words, all].every((text) => count(text, "**") % 2 === 1) ? "**" : "";
  const bracket = hasMore("(", ")") ? " (" : hasMore(")", "(") ? ")" : "";
  return bold + bracket + (kind === "row" ? " |".repeat(count(words, "|")) : "");
}

/** Closes the gap that a cut leaves, without the comma or dash that led to it. */
function joined(before: string, after: string): string {
  const isEnd = /^\s*(?:[.!?)]|$)/.test(after);
  let end = before.length;
  while (end > 0 && (isEnd ? JOINT : /\s/).test(before.charAt(end - 1))) end -= 1;
  if (end === 0) return after.replace(/^[\s,;:·—–-]+/, "");
  return before.slice(0, end) + (isEnd ? after.trimStart() : after);
}

export class NoteCutter {
  readonly note: ParsedNote;
  private readonly text: string;
  /** With their line ends. */
  private readonly rawLines: string[];
  private readonly startOf: (line: number) => number;
  /** Holds 1 for each character that is cut. */
  private readonly gone: Uint8Array;
  private readonly touched = new Map<number, Passage>();
  private readonly renames = new Map<number, Map<string, string>>();

  /** `bytes` are UTF-8. */
  constructor(path: string, bytes: Uint8Array) {
    this.text = decodeNote(bytes) ?? "";
    this.note = parseNote(path, this.text);
    const raw = Buffer.from(bytes).toString();
    this.rawLines = raw.match(/[^\r\n]*(?:\r\r?\n|\r|\n)|[^\r\n]+/g) ?? [];
    this.startOf = lineStarts(this.note.lines);
    this.gone = new Uint8Array(this.text.length);
  }

  passageAt(line: number): Passage | undefined {
    return this.note.passages.findLast((one) => one.line <= line && line <= endOf(one));
  }

  /** The words that a review named, on these lines. */
  spansByReview(finding: Finding, review: ReviewedClaim[]): Span[] {
    const own = review.filter(({ line, endLine = line }) => overlap({ line, endLine }, finding));
    const spans = own.flatMap(({ parts }) => parts ?? [this.spanOf(finding)]);
    const isClause = ([, end]: Span) => CLAUSE_END.test(this.text.slice(end - 1, end + 80));
    return spans.every(isClause) ? spans : [];
  }

  /** The sentences that a finding quotes, one span each. */
  spansByQuote(finding: Finding): Span[] {
    const passage = this.passageAt(finding.line);
    const quote = finding.text.replaceAll("…", "");
    const all = passage?.sentences ?? [];
    const quoted = all
      .filter((sentence) => overlap(sentence, finding))
      .filter(({ text }) => quote.includes(text.slice(0, 60)) || text.includes(quote.slice(0, 60)));
    if (passage && all.length === 1) return [this.spanOf({ ...passage, endLine: endOf(passage) })];
    const spans = quoted.map((one) => findWords(this.text, this.spanOf(one), one.text));
    return spans.every((span) => span !== null) ? spans : [];
  }

  spanOf({ line, endLine }: Pick<Finding, "line" | "endLine">): Span {
    return [this.startOf(line), this.startOf(endLine + 1) - 1];
  }

  /** Cuts the spans out of the passage at a line, or returns why it cannot. */
  take(at: number, spans: Span[], { keepsLink = false } = {}): Taken | string {
    const passage = this.passageAt(at);
    if (!passage) return "it is in code, a table's header or the front matter";
    const pieces: [line: number, Span][] = [];
    let title: string | undefined;
    for (let line = passage.line; line <= endOf(passage); line += 1) {
      const [start, end] = this.contentOf(line, passage);
      const link = keepsLink ? NOTE_LINK.exec(this.text.slice(start, end))?.[0] : undefined;
      if (link) title = /\[+([^\]]*)/.exec(link)?.[1];
      const own = this.piecesIn([start + (link?.length ?? 0), end], spans);
      if (passage.kind === "heading" && own[0]?.[0] === start && own[0][1] === end)
        return "it is a heading, and the lines below it would fall under another";
      if (own.length > 0 && this.note.ignores(line, line))
        return "a memkeep-ignore comment covers one of its lines";
      pieces.push(...own.map((span): [number, Span] => [line, span]));
    }
    const words = pieces
      .map(([, span]) => this.text.slice(...span).trim())
      .join(" ")
      .replace(/^[,;:·—–|-]+\s+|\s*\|$/g, "");
    if (SAYS_NOTHING.test(words)) return "its words cannot be told from those that must stay";
    if (words.split("<!--").length !== words.split("-->").length) return "a comment runs across it";
    const [opening, cutAt] = [this.contentOf(passage.line, passage)[0], pieces[0]?.[1][0]];
    // A part such as "half built" means nothing without the words before it.
    const lead = this.text.slice(opening, cutAt).replace(/[\s,;:·—–(|-]{1,9}$/, "");
    const under = title ?? (lead || (passage.leadIn ?? passage.heading)?.text);
    // A credential that is allowed in a note is not allowed on the board.
    if (hasSecret(`${words}\n${under ?? ""}`))
      return "it has a credential, for which the secret guard would hold the board";
    for (const [line, span] of pieces) {
      this.gone.fill(1, ...span);
      this.touched.set(line, passage);
    }
    return { words, under, isTicked: cutAt === opening && /^\[x\]/i.test(passage.text) };
  }

  renamePath({ line, endLine, phrase }: Finding, to: string): void {
    for (let at = line; at <= endLine; at += 1)
      this.renames.set(at, new Map(this.renames.get(at)).set(phrase.text, to));
  }

  /** The note as it has become. */
  finish(): string {
    const kept: string[] = [];
    let isAfterCut = false;
    for (const [index, raw] of this.rawLines.entries()) {
      const passage = this.touched.get(index + 1);
      const line = passage ? this.rewrite(index + 1, passage) : raw;
      // The empty line that set a paragraph apart goes with it.
      const isSpare: boolean = isAfterCut && line?.trim() === "" && !kept.at(-1)?.trim();
      isAfterCut = line === null || isSpare;
      if (line === null || isSpare) continue;
      const renames = this.renames.get(index + 1);
      kept.push(renames ? line.replace(PATH, (path) => renames.get(path) ?? path) : line);
    }
    const text = kept.join("").replace(/^\ufeff/, "");
    return this.rawLines[0]?.startsWith("\ufeff") ? `\ufeff${text}` : text;
  }

  /** A line without its bullet, or the key and quotes of the front matter. */
  private contentOf(line: number, passage: Passage): Span {
    const [text, isField] = [this.note.lines[line - 1] ?? "", passage.kind === "description"];
    const opening = line > passage.line ? /^[\s>]*/ : isField ? KEY : MARKER;
    const quote =
      isField && /["']$/.exec(KEY.exec(this.note.lines[passage.line - 1] ?? "")?.[0] ?? "");
    const isClosing = quote && line === endOf(passage) && text.trimEnd().endsWith(quote[0]);
    const [start, end] = [opening.exec(text)?.[0].length ?? 0, text.trimEnd().length];
    return [
      this.startOf(line) + start,
      this.startOf(line) + Math.max(start, isClosing ? end - 1 : end),
    ];
  }

  /** The runs of a line's content that the spans cover and no earlier cut has, or all of it if the rest says nothing. */
  private piecesIn([start, end]: Span, spans: Span[]): Span[] {
    const content = this.text.slice(start, end);
    const marks = content.split("").map((_, at) => {
      if (this.gone[start + at]) return "g";
      return spans.some(([from, to]) => from <= start + at && start + at < to) ? "c" : "k";
    });
    const rest = content.replace(/[^]/g, (char, at: number) => (marks[at] === "k" ? char : ""));
    const run = marks.includes("c") && SAYS_NOTHING.test(rest) ? /[ck]+/g : /c+/g;
    return [...marks.join("").matchAll(run)].map(({ 0: { length }, index }) => [
      start + index,
      start + index + length,
    ]);
  }

  /** Null for a line that goes. */
  private rewrite(line: number, passage: Passage): string | null {
    const [start, end] = this.contentOf(line, passage);
    const marks = this.gone.subarray(start, end).join("");
    const [from, to] = this.spanOf({ line: passage.line, endLine: endOf(passage) });
    const all = this.text
      .slice(from, to)
      .replace(/[^]/g, (char, at: number) => (this.gone[from + at] ? char : ""));
    let content = this.text.slice(start, end);
    for (const { 0: cut, index } of [...marks.matchAll(/1+/g)].reverse()) {
      const stays = leftOver(content.slice(index, index + cut.length), all, passage);
      content = joined(content.slice(0, index), stays + content.slice(index + cut.length));
    }
    const [lineStart, lineEnd] = this.spanOf({ line, endLine: line });
    const [opening, closing] = [this.text.slice(lineStart, start), this.text.slice(end, lineEnd)];
    const ending = /[\r\n]*$/.exec(this.rawLines[line - 1] ?? "")?.[0] ?? "";
    if (marks.includes("0")) return opening + content + closing + ending;
    if (passage.kind === "description")
      return (opening + closing).trim() ? (opening + closing).trimEnd() + ending : null;
    // Without its bullet, what is left of an item would seem to belong to the item above.
    const isBulletNeeded =
      passage.kind === "item" && line === passage.line && this.hasRest(passage);
    return isBulletNeeded ? opening.replace(/\[.\]/, "").trimEnd() + ending : null;
  }

  /** Whether any words stay in a passage, or in what is nested in it. */
  private hasRest(passage: Passage): boolean {
    for (let line = passage.line; line <= endOf(passage); line += 1)
      if (this.gone.subarray(...this.contentOf(line, passage)).includes(0)) return true;
    return this.note.passages.some((other) => other.leadIn === passage && this.hasRest(other));
  }
}
