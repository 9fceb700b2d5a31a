import { composed, decodeText } from "../protocol/text.ts";

/** Whether the sweep reads a file of this name. */
export function isNote(path: string): boolean {
  return /\.(md|markdown|mdx|mdc|txt|org|rst|adoc)$/i.test(path);
}

/** A note's text with `\n` for every line ending, or null for bytes that are not text. */
export function decodeNote(bytes: Uint8Array): string | null {
  const text = decodeText(bytes);
  return text.includes("\0") ? null : tidied(text);
}

/** The same, but text with NULs, as a crash leaves them, is read without them. For search and its views. */
export function salvageNote(bytes: Uint8Array): string | null {
  const text = decodeText(bytes);
  const rest = text.replaceAll("\0", "");
  const noise = () => rest.length - rest.replace(/[^\P{Cc}\s]|\ufffd/gu, "").length;
  return rest !== text && noise() > rest.length / 10 ? null : tidied(rest);
}

function tidied(text: string): string {
  return composed(
    text
      .replace(/\r\r?\n|\r/g, "\n")
      .replace(/[\ufeff\u200b]/g, "")
      .replace(/[\v\f\u00a0\u2007\u202f]/g, " "),
  );
}
