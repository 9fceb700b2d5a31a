/** The marks that a purge leaves, and how a machine knows the text that they replaced. Pure. */
import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import { unzipped } from "../protocol/gzip.ts";
import { composed, decodeText } from "../protocol/text.ts";
import { readEscapes } from "../search/escapes.ts";

export const MARK = "[purged]";
/** A shorter text is in innocent places too. */
export const FEWEST_CHARS = 6;

const narrow = (text: string) => Buffer.from(text);
const wide = (text: string) => Buffer.from(text, "utf16le");

/** The escapes that one writer of JSON uses and another does not. JSON inside JSON doubles the backslashes. */
const OPTIONAL_ESCAPE = /(?:(?<!\\)(?:\\\\){1,4}|\\)u([\da-fA-F]{4})|\\{1,7}(\/)/g;

/** Null for a file with no such escape. */
function readEscaped(content: Buffer) {
  const raw = content.includes("\\") ? decodeText(content) : "";
  return raw.search(OPTIONAL_ESCAPE) < 0 ? null : { raw, ...readEscapes(raw, OPTIONAL_ESCAPE) };
}

const asJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** With accents as letters of their own or not, and each as it is, in JSON, and in JSON inside JSON. */
function formsOf(text: string): string[] {
  const read = readEscapes(text, OPTIONAL_ESCAPE).text;
  const plain = read.length < FEWEST_CHARS ? text : read;
  const forms = [text, plain, composed(plain), plain.normalize("NFD")];
  return [...new Set(forms.flatMap((form) => [form, asJson(form), asJson(asJson(form))]))];
}

/** How a file with optional escapes has written these forms. */
function findWritten(content: Buffer, forms: string[]): string[] {
  const read = readEscaped(content);
  if (!read) return [];
  const written = new Set<string>();
  for (const form of forms)
    for (let at = read.text.indexOf(form); at >= 0; at = read.text.indexOf(form, at + 1))
      written.add(read.raw.slice(read.rawOffset(at), read.rawOffset(at + form.length)));
  return [...written];
}

/** The longest come first, so that no mark is left behind half an escape. */
function spellingsOf(text: string, content: Buffer = Buffer.alloc(0)) {
  const forms = formsOf(text);
  const encoders = [narrow, wide, (form: string) => wide(form).swap16()];
  return [...new Set([...forms, ...findWritten(content, forms)])]
    .sort((a, b) => b.length - a.length)
    .flatMap((form) => encoders.map((encode) => ({ bytes: encode(form), encode })));
}

/** A database breaks if its bytes move, so there the mark is as long as the text. */
function markOfLength(length: number): string {
  return `${MARK.slice(0, -1)
    .padEnd(length)
    .slice(0, length - 1)}]`;
}

/** The very same buffer, if it has none of the texts. */
export function withMarks(content: Buffer, texts: string[]): Buffer {
  const inside = unzipped(content);
  let marked = inside;
  for (const { bytes, encode } of texts.flatMap((text) => spellingsOf(text, inside))) {
    if (!marked.includes(bytes)) continue;
    const isBinary = marked.includes(encode("\0\0"));
    const mark = encode(isBinary ? markOfLength(bytes.length / encode(" ").length) : MARK);
    const parts = marked.toString("latin1").split(bytes.toString("latin1"));
    marked = Buffer.from(parts.join(mark.toString("latin1")), "latin1");
  }
  if (marked === inside) return content;
  return inside === content ? marked : gzipSync(marked);
}

export function markedPath(path: RawPath, texts: string[]): RawPath {
  const bytes = Buffer.from(path, "latin1");
  const marked = withMarks(bytes, texts);
  return marked === bytes ? path : asRawPath(marked.toString("latin1"));
}

/** Finds a text again without holding it. It never leaves the machine. */
export interface Trace {
  length: number;
  /** Of the squares of its bytes, which spares hashing at each offset of a file. */
  sum: number;
  hash: string;
}

const hashOf = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");
const square = (byte = 0) => byte * byte;

export const tracesOf = (texts: string[]): Trace[] =>
  texts
    .flatMap((text) => spellingsOf(text))
    .map(({ bytes }) => ({
      length: bytes.length,
      sum: bytes.reduce((sum, byte) => sum + square(byte), 0),
      hash: hashOf(bytes),
    }));

export function findTraced(content: Buffer, traces: Trace[]) {
  const inside = unzipped(content);
  const read = readEscaped(inside);
  return findBytes(inside, traces) ?? (read && findBytes(Buffer.from(read.text), traces));
}

function findBytes(inside: Buffer, traces: Trace[]) {
  for (const { length, sum, hash } of traces) {
    for (let end = 0, running = 0; end < inside.length; end += 1) {
      running += square(inside[end]) - (end < length ? 0 : square(inside[end - length]));
      const found = running === sum && inside.subarray(end + 1 - length, end + 1);
      if (found && hashOf(found) === hash)
        return {
          text: found.toString(),
          line: inside.toString("latin1", 0, end).split("\n").length,
        };
    }
  }
  return null;
}

export type Versions = AsyncIterable<[{ path: string }, Buffer]> | [{ path: string }, Buffer][];

/** Starts with the path, which is all that comes before a mark at the top of a file. */
function readable(path: string, content: Buffer): string {
  const text = unzipped(content)
    .toString()
    .replace(/[\0\r]/g, "");
  return readEscapes(`\n${path}\n${text}\n`, OPTIONAL_ESCAPE).text;
}

const CONTEXT_CHARS = { fewest: 12, most: 40 };
const escape = (text: string) => text.replace(/[^\w\s]/g, "\\$&");

/** Matches each name that a file may have had before a purge. */
export const earlierNamesOf = (path: string) =>
  new RegExp(`^${path.split(MARK).map(escape).join(".+")}$`, "gm");

/** For each mark, a pattern of what stands around it. A line that says too little needs the one above. */
function patternsIn(text: string): string[] {
  const parts = text.split(/\[purg(?:ed?)? *\]/);
  return parts.slice(1).flatMap((following, index) => {
    const earlier = (parts[index] ?? "").slice(-CONTEXT_CHARS.most);
    const [after = ""] = /^[^\n]*\n?/.exec(following.slice(0, CONTEXT_CHARS.most)) ?? [];
    const inLine = earlier.slice(Math.max(0, earlier.lastIndexOf("\n")));
    const before = (inLine + after).trim().length < CONTEXT_CHARS.fewest ? earlier : inLine;
    if (before.trim() + after.trim() === "" || after === "") return [];
    return `${escape(before)}([^\\n]{${FEWEST_CHARS},5000}?)(?=${escape(after)})`;
  });
}

/**
 * The repo never says what was purged. It is what stands in a mark's place in the `originals`, and
 * nowhere in the purged history.
 */
export async function inferPurged(readPurged: () => Versions, originals: Versions) {
  let patterns: Set<string> | undefined;
  const candidates = new Set<string>();
  for await (const [{ path }, content] of originals) {
    if (!patterns) {
      patterns = new Set();
      for await (const [marked, bytes] of readPurged())
        for (const pattern of patternsIn(readable(marked.path, bytes))) patterns.add(pattern);
    }
    const text = readable(path, content);
    for (const pattern of patterns)
      for (const [, found = ""] of text.matchAll(new RegExp(pattern, "g"))) candidates.add(found);
  }
  for await (const [{ path }, content] of candidates.size > 0 ? readPurged() : []) {
    const text = readable(path, content);
    for (const candidate of candidates) if (text.includes(candidate)) candidates.delete(candidate);
  }
  const texts = [...candidates];
  return texts.filter((text) => !texts.some((part) => part !== text && text.includes(part)));
}
