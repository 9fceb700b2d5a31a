/** Org mode: a headline with a keyword is a task, and so is a checkbox outside one. */
import type { BoardFormat, Task } from "../format.ts";
import { isActive, type Status, statusOfValue, statusOverBoxes } from "../status.ts";

const USUAL_OPEN =
  "TODO NEXT DOING STARTED IN-PROGRESS INPROGRESS WAIT WAITING HOLD BLOCKED REVIEW PROJ STRT SOMEDAY MAYBE IDEA";
const USUAL_DONE = "DONE CANCELLED CANCELED KILL";

/** In `#+TODO: A B | C`, those after the bar are done. With no bar, the last one is. */
function keywordsOf(lines: string[]): Map<string, Status> {
  const declared = lines.flatMap((line) => /^#\+(?:seq_|typ_)?todo:(.*)/i.exec(line)?.[1] ?? []);
  const keywords = new Map<string, Status>();
  for (const sequence of [`${USUAL_OPEN} | ${USUAL_DONE}`, ...declared]) {
    const words: string[] = sequence.replace(/\([^()]*\)/g, "").match(/[^\s|]+|\|/g) ?? [];
    const firstDone = words.includes("|") ? words.indexOf("|") : words.length - 1;
    for (const [at, word] of words.entries()) {
      const isParked = statusOfValue(word) === "parked";
      keywords.set(word, at >= firstDone ? "done" : isParked ? "parked" : "open");
    }
  }
  return keywords;
}

interface Headline {
  level: number;
  title: string;
  status: Status | null;
  task?: Task;
}

export const org: BoardFormat = ({ name, lines }) => {
  if (!name.endsWith(".org")) return null;
  const keywords = keywordsOf(lines);
  const tasks: Task[] = [];
  let above: Headline[] = [];
  let isBoard = lines.every((line) => line.trim() === "" || line.startsWith("#"));
  for (const [index, text] of lines.entries()) {
    const [, stars, first = "", rest = ""] = /^(\*{1,20}) +(\S+) *(.*)/.exec(text) ?? [];
    if (stars) above = above.filter(({ level }) => level < stars.length);
    const parent = above.at(-1);
    const isLive = above.every(({ status }) => isActive(status));
    const place = { line: index + 1, section: parent?.title ?? null, body: text };
    for (const { task } of above) if (task) task.body += `\n${text}`;
    if (stars) {
      const keyword = keywords.get(first);
      const title = (keyword ? rest : `${first} ${rest}`)
        .replace(/\s:\S{1,200}:\s*$|^\[#.\] /g, "")
        .trim();
      const isShelved = first === "COMMENT" || text.includes(":ARCHIVE:");
      const status = isShelved ? "parked" : (keyword ?? statusOverBoxes(title));
      const isInLane = parent?.status === "open" && !parent.task;
      const isTask = isLive && (status === null ? isInLane : status === "open" && keyword);
      const task = isTask ? { ...place, text: title } : undefined;
      if (task) tasks.push(task);
      above.push({ level: stars.length, title, status, ...(task && { task }) });
      isBoard ||= status !== null;
    } else if (!above.some(({ task }) => task)) {
      const [item, box, words = ""] = /^(?:\s*(?:[-+]|\d+[.)]) \[(.)\]|[-+]) (.*)/.exec(text) ?? [];
      const isOpen = box === undefined ? item && parent?.status === "open" : !/x/i.test(box);
      if (isLive && isOpen) tasks.push({ ...place, text: words });
      isBoard ||= box !== undefined;
    }
  }
  return isBoard ? tasks : null;
};
