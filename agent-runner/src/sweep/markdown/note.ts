import { removeComments, type Uncommented } from "./comments.ts";
import { type Field, readFrontMatter } from "./front-matter.ts";
import { type Passage, passageOf, readPassages } from "./passages.ts";

export interface ParsedNote {
  path: string;
  /** Without folder and extension. */
  stem: string;
  /** `feedback`, `project`, `user` or `reference`, from the front matter or else the file name. */
  type: string | undefined;
  fields: Field[];
  /** The lines after the front matter, without comments. Empty lines stand in for both. */
  body: string;
  /** The source's lines, and how many of them the front matter takes. */
  lines: string[];
  bodyStart: number;
  passages: Passage[];
  ignores: Uncommented["ignores"];
  /** It speaks of "PR 1", as a plan does that numbers its own steps. */
  countsPulls: boolean;
}

export function parseNote(path: string, text: string): ParsedNote {
  const lines = text.split("\n");
  const { fields, length: bodyStart } = readFrontMatter(lines);
  const source = "\n".repeat(bodyStart) + lines.slice(bodyStart).join("\n");
  const { text: body, ignores } = removeComments(source);
  const descriptions = fields
    .filter(({ key }) => key === "description" || key === "summary")
    .map(({ value, line }) => passageOf(value, { kind: "description", line }));
  const stem = stemOf(path);
  const type =
    fieldOf(fields, "type")?.toLowerCase() ??
    /(?:^|-)(feedback|project|user|reference)[_-]/.exec(stem)?.[1];
  const passages = [...descriptions, ...readPassages(body)];
  const countsPulls = /\bprs?[ #*-]{0,3}[01]\b/i.test(text);
  return { path, stem, type, fields, body, lines, bodyStart, passages, ignores, countsPulls };
}

export function fieldOf(fields: readonly Field[], key: string): string | undefined {
  return fields.find((field) => field.key === key)?.value;
}

export function stemOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).replace(/\.\w{1,8}$/, "");
}
