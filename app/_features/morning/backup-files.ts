import type { Backup } from "../checks/backup.ts";

/** At most this much of a file's history is read, unless that is less than FEWEST_VERSIONS. */
const HISTORY_BYTES = 64 * 2 ** 20;
const FEWEST_VERSIONS = 6;

export function versionsToRead(bytes: number, most: number): number {
  return Math.min(most, Math.max(FEWEST_VERSIONS, Math.floor(HISTORY_BYTES / bytes)));
}

export function pathsOf({ files }: Backup): string[] {
  return files.filter(({ isRegular }) => isRegular).map(({ path }) => path);
}

/** `files` is null where together they have over `mostBytes`. */
export async function readFiles({ repo, files: all }: Backup, paths: string[], mostBytes: number) {
  const wanted = new Set(paths);
  const entries = all.filter(({ path, isRegular }) => isRegular && wanted.has(path));
  const sizes = await repo.readSizes(entries.map(({ id }) => id));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes > mostBytes) return { files: null, bytes };
  const files: { path: string; bytes: Uint8Array }[] = [];
  for await (const [{ path }, blob] of repo.readBlobs(entries)) files.push({ path, bytes: blob });
  return { files, bytes };
}
