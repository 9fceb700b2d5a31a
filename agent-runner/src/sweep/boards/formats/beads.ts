/** beads' `issues.jsonl`: a line of JSON for each issue. */
import { type BoardFormat, UnreadBoard, isRecord, type Task } from "../format.ts";
import { isActive, statusOfValue } from "../status.ts";

function parse(text: string, line: number): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new UnreadBoard(`line ${line} is not JSON`);
  }
}

export const beads: BoardFormat = ({ name, lines }) => {
  if (!name.endsWith(".jsonl")) return null;
  // A merge can leave two lines for one issue, of which the later counts.
  const issues = new Map<string, Task | null>();
  for (const [index, body] of lines.entries()) {
    if (body.trim() === "") continue;
    const issue = parse(body, index + 1);
    if (!isRecord(issue)) return null;
    const { _type: type = "issue", id, title, status = "open" } = issue;
    if (type !== "issue") continue;
    if (typeof id !== "string" || typeof title !== "string" || typeof status !== "string")
      return null;
    const task = { line: index + 1, text: `${id} · ${title}`, section: status, body };
    issues.set(id, isActive(statusOfValue(status)) ? task : null);
  }
  if (issues.size === 0 && lines.some((line) => line.trim() !== "")) return null;
  return [...issues.values()].filter((task) => task !== null);
};
