/** Read by line and not as YAML: agents write front matter that no YAML parser accepts. */

export interface Field {
  /** Lower case. A key under `metadata:` counts as one at the top. */
  key: string;
  /** Without its quotes. Keeps a `\n` for each line that it runs over. */
  value: string;
  line: number;
}

const KEY = /^(\s*)([A-Za-z_][\w-]{0,60}) ?[:=](?:\s(.*))?$/s;
const FENCE = /^(---|\+\+\+|\.\.\.)\s*$/;
/** A note may also open with a rule, and then what follows is its body. */
const USUAL_KEY =
  /^(name|title|description|summary|type|metadata|tags|id|date|created|updated|modified)\b/;

/** `length` is how many of the note's lines the front matter takes up. */
export function readFrontMatter(lines: readonly string[]): { fields: Field[]; length: number } {
  const start = lines.findIndex((line) => line.trim() !== "");
  if (!FENCE.test(lines[start] ?? "")) return { fields: [], length: 0 };
  const fields: Field[] = [];
  let indent = 0;
  let end = start + 1;
  for (; end < lines.length; end += 1) {
    const line = lines[end] ?? "";
    const last = fields.at(-1);
    const [, space, key, value = ""] = KEY.exec(line) ?? [];
    const isDeeper = line.search(/\S/) > indent;
    if (
      last &&
      (isDeeper ? last.value !== "" || !key : last.value === "" && line.startsWith("- "))
    ) {
      last.value += `\n${line.trim()}`;
    } else if (key !== undefined) {
      indent = space?.length ?? 0;
      fields.push({ key: key.toLowerCase(), value: value.trim(), line: end + 1 });
    } else if (line.trim() !== "" || !goesOn(lines, end + 1)) {
      break;
    }
  }
  if (!fields.some(({ key }) => USUAL_KEY.test(key))) return { fields: [], length: 0 };
  return {
    fields: fields.map((field) => ({ ...field, value: unquote(field.value) })),
    length: FENCE.test(lines[end] ?? "") ? end + 1 : end,
  };
}

/** Where the closing fence is missing, the first empty line ends the front matter. */
function goesOn(lines: readonly string[], index: number): boolean {
  const next = lines[index] ?? "";
  return FENCE.test(next) || USUAL_KEY.test(next);
}

function unquote(value: string): string {
  if (/^[>|][+-]?\n/.test(value)) return value.slice(value.indexOf("\n"));
  if (value.startsWith('"')) return value.replace(/^"|"$/g, "").replaceAll('\\"', '"');
  if (value.startsWith("'")) return value.replace(/^'|'$/g, "").replaceAll("''", "'");
  return value;
}
