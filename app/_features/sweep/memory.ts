/** Sorts a backup's memory into the notes to judge and the files that a sweep passes over. */
import { placeOf } from "memkeep/protocol/layout";
import { plural } from "memkeep/protocol/text";
import { isNote } from "memkeep/sweep/decode";
import { Sweep } from "memkeep/sweep/sweep";
import type { Backup } from "../checks/backup.ts";

/** A held path without an extension may be a folder of notes. */
const mayHoldNotes = (path: string) => isNote(path) || !/\.\w{1,8}$/.test(path);

export async function openMemory({ repo, manifest, files }: Backup) {
  const sweep = new Sweep(manifest?.sweep);
  const held = new Map(manifest?.held?.files.map(({ path, reason }) => [path, reason]));
  const isHeld = (path: string): boolean =>
    held.has(path) || (path.includes("/") && isHeld(path.slice(0, path.lastIndexOf("/"))));
  for (const [path, hold] of held) {
    if (placeOf(`${path}/`, manifest).kind !== "memory") continue;
    const reason = `a guard holds it (${hold}), so the backup has an old version or none`;
    if (mayHoldNotes(path)) sweep.addUnjudged(path, reason);
    else sweep.addPresent(path);
  }
  const unnamed = manifest?.held?.more ?? 0;
  const ofUnnamed = `a guard holds ${plural(unnamed, "more file")} than the backup names`;
  if (unnamed > 0) sweep.addUnjudged("memory", ofUnnamed);

  const candidates = [];
  for (const file of files.filter(({ isMemory }) => isMemory)) {
    if (file.isRegular && isNote(file.path) && !isHeld(file.path)) candidates.push(file);
    else sweep.addPresent(file.path);
  }
  const sizes = await repo.readSizes(candidates.map(({ id }) => id));
  const notes = candidates.filter(({ path }, index) => sweep.wants(path, sizes[index] ?? 0));
  return { sweep, notes };
}
