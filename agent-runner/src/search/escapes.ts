/** Reads a text's escapes, and keeps the way back to where each character was written. */

const MEANT: Record<string, string> = { n: "\n", r: " ", t: "\t" };

/** Each match of `escapes` becomes one character: by its first group, in hex, or its second, or else a space. */
export function readEscapes(raw: string, escapes: RegExp) {
  const offsets = new Uint32Array(raw.length + 1);
  let [read, written] = [0, 0];
  const copyUpTo = (end: number) => {
    while (read <= end) offsets[written++] = read++;
  };
  const text = raw.replace(
    escapes,
    (found, code?: string, letter: string = " ", at: number = 0) => {
      copyUpTo(at);
      read = at + found.length;
      return code ? String.fromCharCode(parseInt(code, 16)) : (MEANT[letter] ?? letter);
    },
  );
  copyUpTo(raw.length);
  return { text, rawOffset: (at: number) => offsets[at] ?? raw.length };
}
