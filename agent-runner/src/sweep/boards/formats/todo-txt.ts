/** todo.txt: a line for each task, with `x ` before a finished one. */
import type { BoardFormat } from "../format.ts";

const OWN_SYNTAX = /^(?:x |\([A-Z]\) )/;

/** Many a file of this name is an outline, which is Markdown in all but name. */
const OUTLINE = /^(?:\s+\S|[-*+#=[]|\d+[.)] )|:\s*$/;

export const todoTxt: BoardFormat = ({ name, lines }) => {
  if (!name.endsWith(".txt")) return null;
  const count = (pattern: RegExp) =>
    lines.filter((line) => pattern.test(line.slice(0, 400))).length;
  const isOwn = count(OWN_SYNTAX) > count(OUTLINE) || (name === "todo.txt" && count(OUTLINE) === 0);
  if (!isOwn) return null;
  return lines.flatMap((line, index) => {
    const text = line.trim();
    const isActive = text !== "" && !/^(?:x |# )/.test(text);
    return isActive ? { line: index + 1, text, section: null, body: text } : [];
  });
};
