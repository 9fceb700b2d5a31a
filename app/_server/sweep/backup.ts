import { toTextPath } from "memkeep/git/repo-path";
import type { BareRepo } from "memkeep/git/repo";
import { MODE } from "memkeep/git/tree";
import { placeOf } from "memkeep/protocol/layout";
import type { Manifest } from "memkeep/protocol/manifest";
import { guessFile } from "../../_health/morning.ts";

export interface BackupFile {
  path: string;
  /** The blob's id. */
  id: string;
  place: "memory" | "tracker" | "memkeep";
  /** False for a link or a submodule, which have no text of their own. */
  isRegular: boolean;
}

/** A commit of a backup. It has no manifest if some other job made it. */
export interface Backup {
  repo: BareRepo;
  commit: string;
  manifest: Manifest | null;
  files: BackupFile[];
}

export async function readBackup(repo: BareRepo, commit: string): Promise<Backup> {
  const manifest = await repo.readManifest(commit);
  const files = [...(await repo.readTree(commit))].map(([rawPath, { id, mode }]) => {
    const path = toTextPath(rawPath);
    const isRegular = mode === MODE.file || mode === MODE.executable;
    return { path, id, isRegular, place: placeOf(path, manifest).kind };
  });
  return { repo, commit, manifest, files };
}

/** The path that config names, else a guess: in the tracker if it can be, else in memory. */
export function trackerPath({ manifest, files }: Backup, role: "board" | "log"): string | null {
  const within = (place: BackupFile["place"]) =>
    files.filter((file) => file.place === place && file.isRegular).map(({ path }) => path);
  return (
    manifest?.[role] ?? guessFile(role, within("tracker")) ?? guessFile(role, within("memory"))
  );
}
