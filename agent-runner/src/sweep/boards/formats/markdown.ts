/** Lists, checkboxes, tables and a heading for each task, in any mix. */
import { type BoardFormat, isFreeText, type Task } from "../format.ts";
import { entriesOf } from "../markdown/entries.ts";
import { fieldOf, LEAD_IN, outlineOf, plain, type Section } from "../markdown/outline.ts";
import type { Entry } from "../markdown/table.ts";
import { isTaskHeading, statusOfSection } from "../markdown/task-headings.ts";
import { isActive, isNothing, isStatusLabel, oneOf, type Status } from "../status.ts";
import { statusOfLane, statusWithin } from "../status.ts";
import { ABOUT_THE_BOARD, REMARKS } from "../words.ts";

const [isAboutTheBoard, isRemarks] = [oneOf(ABOUT_THE_BOARD), oneOf(REMARKS)];

/** With this many open tasks that say so, a board's bare bullets elsewhere are taken for remarks. */
const MANY = 5;
/** A line in italics, brackets or a quote, or an empty list item. */
const NO_TASK = /^[-_(>]|^\*[^*]/;

interface Place {
  /** Whether a heading above says that this is done or put off, or only sounds so. */
  closed?: "surely" | "likely" | undefined;
  /** Under a heading such as "Doing", where whatever is listed is a task. */
  isInLane?: boolean;
  isRemark?: boolean;
  section: string | null;
}

/** What an item says of itself goes before a guess from its heading. */
function isActiveIn({ closed }: Place, own: Status | null): boolean {
  return own === "started" || (own === null ? !closed : own === "open" && closed !== "surely");
}

/** Whether the text is a legend, such as "Statuses: todo · doing · done". */
const namesStatuses = (text: string) => text.split(/[·|,/→]/).filter(statusOfLane).length >= 3;

function isTask({ text, status }: Entry, { isRemark }: Place): boolean {
  if (isNothing(text) || !/[\p{L}\p{N}]/u.test(text) || /^total(?: ·|$)/i.test(text)) return false;
  return status !== null || !(isRemark || isStatusLabel(fieldOf(text)?.label ?? ""));
}

export const markdown: BoardFormat = ({ name: fileName, lines }) => {
  if (!isFreeText(fileName)) return null;
  const root = outlineOf(lines);
  const [first, ...others] = root.children.filter(({ level }) => level < LEAD_IN);
  const title = first?.level === 1 && others.length === 0 ? first : undefined;
  /** `doubtful` are bare entries outside any lane. `opening` stand above the first heading, and may only explain the board. */
  const [sure, doubtful, opening]: [Task[], Task[], Task[]] = [[], [], []];
  /** `isBoard` is set by any sign that the file is a board. Without one, a file with no tasks is not in this format. */
  const seen = { taskHeadings: 0, isBoard: false, hasUnreadLane: false };

  function readLines({ lines: own, hasCode = false, children }: Section, place: Place): void {
    const { entries, hasTable } = entriesOf(own);
    seen.isBoard ||= hasTable || entries.some(({ status }) => status !== null);
    if (place.isInLane && !place.closed && !hasTable && entries.length + children.length === 0) {
      seen.hasUnreadLane ||= hasCode;
      for (const { number: line, text: body } of own.filter(({ text }) => !NO_TASK.test(text)))
        entries.push({ line, text: plain(body), body, status: statusWithin(plain(body)) });
    }
    const isTaskList =
      place.isInLane || entries.some(({ status, text }) => status !== null && !namesStatuses(text));
    const isOpening = place.section === null && children.length > 0;
    for (const entry of entries) {
      if (!isActiveIn(place, entry.status) || !isTask(entry, place)) continue;
      const section = entry.lane ?? place.section;
      (isTaskList ? sure : isOpening ? opening : doubtful).push({ ...entry, section });
    }
  }

  function read(section: Section, place: Place): void {
    readLines(section, place);
    // A board may be called "Backlog", and still have a lane of work.
    const isMereName = section === title && statusOfSection(section).status !== "done";
    const around = isMereName ? { section: null } : place;
    const parts = [section, ...section.children.filter(({ level }) => level === LEAD_IN)];
    const hasBoxes = parts.some((part) => part.lines.some(({ text }) => /^\W+\[.\] /.test(text)));
    for (const child of section.children) {
      const name = child === title ? "" : child.title;
      if (isAboutTheBoard(name)) continue;
      const { status, isSure } = statusOfSection(child);
      if (name !== "" && isTaskHeading(child, section)) {
        seen.isBoard = true;
        // A log or a hand-over at the board's end has a heading for each entry too.
        if (around.isRemark) continue;
        seen.taskHeadings += 1;
        const body = lines.slice(child.line - 1, child.endLine).join("\n");
        const task = {
          line: child.line,
          text: name.replace(/^\[.?\] /, ""),
          section: place.section,
        };
        if (isActiveIn(around, status)) sure.push({ ...task, body: body.replace(/^#+/, "") });
        continue;
      }
      const isLane = statusOfLane(name) !== null;
      seen.isBoard ||= isLane;
      const isAside = isRemarks(name) || (child.level === LEAD_IN && hasBoxes);
      const closed = isSure || around.closed === "surely" ? "surely" : "likely";
      read(child, {
        closed: isActive(status) ? around.closed : closed,
        isInLane: isLane || (around.isInLane && !isAside),
        isRemark: !isLane && (around.isRemark || isAside),
        section: name || null,
      });
    }
  }

  read(root, { section: null });
  const hasTaskHeadings = seen.taskHeadings > 1;
  const tasks = [
    ...sure,
    ...(hasTaskHeadings || sure.length >= Math.max(MANY, doubtful.length) ? [] : doubtful),
    ...(hasTaskHeadings || sure.length > opening.length ? [] : opening),
  ];
  if (seen.hasUnreadLane || (tasks.length === 0 && !seen.isBoard)) return null;
  return tasks.sort((a, b) => a.line - b.line);
};
