/** Turns a note's body into passages of prose, each of which knows what it stands under. */
import type { Token } from "markdown-it";
import { parseBlocks, parseProse, type Prose } from "./parse.ts";
import { type Sentence, sentencesOf } from "./sentences.ts";

interface Place {
  kind: "description" | "heading" | "paragraph" | "item" | "row";
  line: number;
  /** The nearest heading above. For a heading, the nearest of a higher level. */
  heading?: Passage | undefined;
  /** The item that this is nested in, or the paragraph just before its list or table. */
  leadIn?: Passage | undefined;
  /** Of a heading. */
  level?: number | undefined;
  /** Of a row: the headers of its columns. Its text has CELL_GAP between cells. */
  columns?: string[] | undefined;
}

export interface Passage extends Prose, Place {
  sentences: Sentence[];
}

export const CELL_GAP = " | ";
/** Each row is judged with its headers, so their length must not grow with the note. */
const MAX_HEADER = 100;
const ENDS_LEAD_IN = ["hr", "fence", "table_close", "bullet_list_close", "ordered_list_close"];

export function passageOf(source: string, place: Place): Passage {
  const { text, spoken, links, opensStruck } = parseProse(source);
  const { kind, line, heading, leadIn, level, columns } = place;
  // The fields are named, since objects that are spread differ in shape, and are far slower to read.
  const passage: Passage = {
    text,
    spoken,
    links,
    opensStruck,
    kind,
    line,
    heading,
    leadIn,
    level,
    columns,
    sentences: [],
  };
  passage.sentences = sentencesOf(passage);
  return passage;
}

export function readPassages(body: string): Passage[] {
  const passages: Passage[] = [];
  const lists: { leadIn: Passage | undefined; item?: Passage | undefined }[] = [];
  let heading: Passage | undefined;
  let paragraph: Passage | undefined;
  let columns: string[] = [];
  let row = { line: 0, cells: [] as string[] };

  function add(source: string, place: Place): Passage {
    const passage = passageOf(source, place);
    passages.push(passage);
    return passage;
  }

  function readStructure(token: Token): void {
    const { type } = token;
    const list = lists.at(-1);
    if (type === "bullet_list_open" || type === "ordered_list_open")
      lists.push({ leadIn: list?.item ?? paragraph });
    if (type === "bullet_list_close" || type === "ordered_list_close") lists.pop();
    if (type === "list_item_open" && list) list.item = undefined;
    if (type === "table_open") columns = [];
    if (type === "tr_open") row = { line: lineOf(token), cells: [] };
    if (type === "tr_close" && row.cells.length > 0) {
      const place = { kind: "row", line: row.line, heading, leadIn: paragraph, columns } as const;
      add(row.cells.join(CELL_GAP), place);
    }
    if (ENDS_LEAD_IN.includes(type) && lists.length === 0) paragraph = undefined;
  }

  function readInline(opener: Token, content: string): void {
    const line = lineOf(opener);
    const list = lists.at(-1);
    if (opener.type === "th_open") columns.push(content.slice(0, MAX_HEADER));
    else if (opener.type === "td_open") row.cells.push(content.replaceAll("|", "/") || "-");
    else if (isHeading(opener, content)) {
      const level = Number(opener.tag[1]);
      while (heading && (heading.level ?? 0) >= level) heading = heading.heading;
      heading = add(content, { kind: "heading", line, heading, level });
      paragraph = undefined;
    } else if (!list) paragraph = add(content, { kind: "paragraph", line, heading });
    else if (list.item) add(content, { kind: "paragraph", line, heading, leadIn: list.item });
    else list.item = add(content, { kind: "item", line, heading, leadIn: list.leadIn });
  }

  let opener: Token | undefined;
  for (const token of parseBlocks(body)) {
    if (token.type === "inline" && opener) readInline(opener, token.content);
    else readStructure(token);
    opener = token;
  }
  return passages;
}

const lineOf = ({ map }: Token) => (map?.[0] ?? 0) + 1;

/** Markdown makes a heading of any paragraph with `---` under it, where writers mean a rule. */
function isHeading({ type, markup }: Token, content: string): boolean {
  if (type !== "heading_open") return false;
  return markup.startsWith("#") || (content.length < 60 && !/\n|\.$|:\**\s\S/.test(content));
}
