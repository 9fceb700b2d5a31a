/** A memory's index, which is the file by which a tool finds the other notes. */
import { posix } from "node:path";
import { toTextPath } from "../../git/repo-path.ts";
import { versionsOf, type Altered, type Scene, type Version } from "./scene.ts";
import { textOf, wordsOf } from "./text.ts";

const asWords = (text: string) => ` ${[...wordsOf(text)].join(" ")} `;
const nameOf = ({ path }: Version) => posix.basename(toTextPath(path));

function listedIn(text: string, notes: Version[]): Version[] {
  const words = asWords(text.replaceAll("%20", " ").replace(/\[\[([^[\]|#]+)/g, "$1.md"));
  return notes.filter((note) => words.includes(asWords(nameOf(note))));
}

/** Whether this blank file was an index of notes that are still there, and no other file has taken over half of them. */
export async function isLostIndex(scene: Scene, blank: Altered): Promise<boolean> {
  if (nameOf(blank).toLowerCase() !== "memory.md") return false;
  const folder = `${posix.dirname(blank.path)}/`;
  const notes = versionsOf(scene.present).filter(
    (file) => scene.isNote(file) && file.path.startsWith(folder) && file.path !== blank.path,
  );
  const listed = listedIn(blank.removed.join("\n"), notes);
  if (listed.length === 0) return false;
  for (const { path, id } of notes) {
    if (scene.tip.get(path)?.id === id) continue;
    const taken = listedIn(textOf(await scene.readPresent(path)), listed);
    if (2 * taken.length >= listed.length) return false;
  }
  return true;
}
