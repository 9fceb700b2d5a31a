/** A file for each task, as Backlog.md keeps them, with its status in the front matter or below its title. */
import { readFrontMatter } from "../../markdown/front-matter.ts";
import { type BoardFormat, UnreadBoard } from "../format.ts";
import { fieldOf, frontMatterLength, plain } from "../markdown/outline.ts";
import { isActive, isStatusLabel, statusOfValue } from "../status.ts";
import { isTaskName } from "../tracker-files.ts";

/** Further down, a status is that of a part. */
const HEAD_LINES = 20;

export const taskFiles: BoardFormat = ({ name, lines, isOneOfMany }) => {
  const length = frontMatterLength(lines);
  if (!isOneOfMany && !(isTaskName(name) && length > 0)) return null;
  const head = lines.slice(0, length + HEAD_LINES).map((line) => line.slice(0, 400));
  const said = head.map(fieldOf).find((field) => field && isStatusLabel(field.label))?.value;
  const status = said?.replace(/^["']|["']$/g, "");
  if (!status) throw new UnreadBoard("it gives no status");
  if (!isActive(statusOfValue(status))) return [];
  const { fields } = readFrontMatter(head);
  const [id, title] = ["id", "title"].map((wanted) => fields.find(({ key }) => key === wanted));
  const at = head.findIndex((line, at) => at >= length && line.startsWith("# "));
  const words = title?.value.replace(/\s+/g, " ").trim() ?? plain(head[at]?.slice(2) ?? name);
  const text = id?.value ? `${id.value} · ${words}` : words;
  const line = title?.line ?? Math.max(at, 0) + 1;
  return [{ line, text, section: status, body: lines.join("\n") }];
};
