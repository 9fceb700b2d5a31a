/** Task Master's `tasks.json`: a list of tasks, or one for each tag. A subtask is its task's detail. */
import { type BoardFormat, UnreadBoard, isRecord, type Task } from "../format.ts";
import { isActive, statusOfValue } from "../status.ts";

/** Gives the line of each object's title too, which the reviver meets in the file's order. */
function parse(lines: string[]): { json: unknown; lineOf: Map<unknown, number> } {
  const titleLines = lines.flatMap((line, index) =>
    Array.from(line.matchAll(/(?<!\\)"title"\s*:/g), () => index + 1),
  );
  const lineOf = new Map<unknown, number>();
  function noteLine(this: unknown, key: string, value: unknown) {
    if (key === "title") lineOf.set(this, titleLines[lineOf.size] ?? 1);
    return value;
  }
  try {
    const json: unknown = JSON.parse(lines.join("\n"), noteLine);
    return { json, lineOf };
  } catch {
    throw new UnreadBoard("it is not valid JSON");
  }
}

export const taskMaster: BoardFormat = ({ name, lines }) => {
  if (!name.endsWith(".json")) return null;
  const { json, lineOf } = parse(lines);
  if (!isRecord(json)) return null;
  const tags = Array.isArray(json.tasks) ? { master: json } : json;
  const lists = Object.entries(tags).flatMap(([tag, value]) =>
    isRecord(value) && Array.isArray(value.tasks) ? { tag, tasks: value.tasks as unknown[] } : [],
  );
  const active: Task[] = [];
  for (const { tag, tasks } of lists) {
    for (const task of tasks) {
      // An editor's tasks.json has a list of this name too.
      if (!isRecord(task) || typeof task.title !== "string" || typeof task.status !== "string")
        return null;
      if (!isActive(statusOfValue(task.status))) continue;
      const id = typeof task.id === "number" || typeof task.id === "string" ? `${task.id} · ` : "";
      const section = tag === "master" ? task.status : `${tag}: ${task.status}`;
      const line = lineOf.get(task) ?? 1;
      active.push({ line, text: id + task.title, section, body: JSON.stringify(task) });
    }
  }
  return lists.length > 0 ? active : null;
};
