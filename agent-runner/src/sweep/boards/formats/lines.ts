/** A line for each task, with no list or table around it: `T4 | doing | Port the exporter`. */
import { type BoardFormat, isFreeText } from "../format.ts";
import { LIST_ITEM, outlineOf, plain, sectionsOf } from "../markdown/outline.ts";
import { isActive, isNothing, statusWithin } from "../status.ts";

const LONGEST_TASK = 200;

/** JSON, XML, YAML, CSV, a drawn box or a paragraph. */
function isSomethingElse(line: string): boolean {
  const isData = /^[\s{}<"|+│┌╔]|^\[(?:[[{"]|$)|^[\w.-]+ ?=|^[a-z_-]+: |^[^ ]*[,;\t][^ ]/.test(
    line,
  );
  return isData || LIST_ITEM.test(line) || line.length > LONGEST_TASK || /[.。] \p{Lu}/u.test(line);
}

export const bareLines: BoardFormat = ({ name, lines }) => {
  if (!isFreeText(name)) return null;
  const sections = sectionsOf(outlineOf(lines));
  const all = sections.flatMap(({ title, level, lines: own }) => {
    const section = level > 1 ? title : null;
    return own.map(({ number, text }) => ({
      line: number,
      text: plain(text),
      section,
      body: text,
    }));
  });
  // Headings alone may be tasks, or may be lanes with nothing in them.
  if (all.length === 0)
    return sections.length > 2 || sections.some(({ hasCode }) => hasCode) ? null : [];
  const sentences = all.filter(({ text }) => /[.!。]$/.test(text) && !isNothing(text));
  if (all.some(({ body }) => isSomethingElse(body)) || 2 * sentences.length > all.length)
    return null;
  return all.filter(({ text }) => !isNothing(text) && isActive(statusWithin(text)));
};
