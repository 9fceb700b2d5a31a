import { decodeText } from "../protocol/text.ts";

/** A note's text with `\n` for every line ending, or null for bytes that are not text. */
export function decodeNote(bytes: Uint8Array): string | null {
  const unicode = decodeText(bytes);
  if (unicode.includes("\0")) return null;
  // Bytes that are not UTF-8, with no valid non-ASCII letter among them, are an old Windows file.
  const isLegacy = unicode.includes("\ufffd") && !/[\x80-\ufffc]/.test(unicode);
  // Without `stream`, some releases of Node decode this as Latin-1 and lose its dashes and quotes.
  const text = isLegacy ? new TextDecoder("windows-1252").decode(bytes, { stream: true }) : unicode;
  return text
    .replace(/\r\r?\n|\r/g, "\n")
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/[\v\f\u00a0\u2007\u202f]/g, " ")
    .normalize("NFC");
}
