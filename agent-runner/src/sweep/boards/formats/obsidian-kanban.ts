/** Obsidian's Kanban plugin: a heading for each lane, and a checkbox for each card. */
import type { BoardFormat } from "../format.ts";
import { entriesOf } from "../markdown/entries.ts";
import { frontMatterLength, LEAD_IN, outlineOf, sectionsOf } from "../markdown/outline.ts";
import { isActive, statusOverBoxes } from "../status.ts";

export const obsidianKanban: BoardFormat = ({ lines }) => {
  const head = lines.slice(0, frontMatterLength(lines));
  if (!head.some((line) => line.startsWith("kanban-plugin:"))) return null;
  // The archive follows this rule, under a heading in the user's language.
  const archive = lines.findIndex((line) => line.trimEnd() === "***");
  const sections = sectionsOf(outlineOf(archive < 0 ? lines : lines.slice(0, archive)));
  // Cards below a bold line are done: that is how the plugin marks such a lane, in any language.
  const lanes = sections.filter(({ level }) => level < LEAD_IN);
  return lanes
    .filter(({ title }) => isActive(statusOverBoxes(title)))
    .flatMap(({ title, lines: cards }) =>
      entriesOf(cards)
        .entries.filter(({ isNested, status }) => !isNested && isActive(status))
        .map((card) => ({ ...card, section: title || null })),
    );
};
