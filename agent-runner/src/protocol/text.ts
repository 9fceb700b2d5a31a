// Control codes drive terminals, and the bidirectional overrides reorder what a reader sees.
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

function spellOut(character: string): string {
  if (character === "\n") return "\\n";
  if (character === "\t") return "\\t";
  const code = character.charCodeAt(0).toString(16);
  return code.length > 2 ? `\\u${code.padStart(4, "0")}` : `\\x${code.padStart(2, "0")}`;
}

/** Text that stays text, on one line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, spellOut);
}

/** As `printable`, for text whose line breaks and tabs are meant. */
export function printableLines(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (found) => (found === "\n" || found === "\t" ? found : spellOut(found)));
}

/** One word of a POSIX shell command, whatever it holds. */
export function shellWord(value: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`;
}

export function shellCommand(...words: string[]): string {
  return words.map(shellWord).join(" ");
}

/** With thousands separators. `toLocaleString` would cost a run 20 ms to load its tables. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** The first few names, and a count of the rest. */
export function listSome(names: string[], most = 5): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function truncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

const ENCODING_BY_MARK: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** By its byte order mark, else as UTF-8. A byte that does not fit becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(ENCODING_BY_MARK[bytes.subarray(0, 2).join()] ?? "utf-8").decode(bytes);
}

/** The pattern, in .gitignore's syntax, that matches this path and no other. */
export function literalPattern(path: string): string {
  return `/${path.replace(/[\\*[\]]| $/g, "\\$&")}`;
}

/** Sorting a letter's marks takes quadratic time, so it keeps 30, which Unicode calls enough. */
export function composed(text: string, form: "NFC" | "NFKC" = "NFC"): string {
  if (!/[\u00a0-\uffff]/.test(text)) return text;
  // Marks start at U+0300, and looking for them by their class is slow.
  if (!/[\u0300-\uffff]{31}/.test(text)) return text.normalize(form);
  return text.replace(/([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu, "$1").normalize(form);
}

/** Of a global pattern that cannot match nothing. `matchAll` copies its pattern, which costs more than a short search. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** Undefined for text that is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
