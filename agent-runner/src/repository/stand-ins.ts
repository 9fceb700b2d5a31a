/**
 * A remote can lose an old version that a new machine had left for later. Git cannot push a history with
 * gaps, so a line that says so stands in for that version. No command takes that line for the file.
 */
import { toTextPath } from "../git/repo-path.ts";
import { BareRepo } from "../git/repo.ts";
import { blobId } from "../git/tree.ts";
import { listLog, SNAPSHOTS } from "./history.ts";

export const STAND_IN = Buffer.from(
  "[The remote lost this version before memkeep had fetched it.]\n",
);
export const STAND_IN_ID = blobId(STAND_IN);

/** The files that have a stand-in in the snapshots up to `tip`. */
export async function listStandIns({ dir }: BareRepo, tip: string): Promise<string[]> {
  // A BareRepo, because a Repository would ask the remote for a stand-in that it lacks.
  const repo = new BareRepo(dir);
  if (!(await repo.findBlob(STAND_IN_ID))) return [];
  const changes = (await listLog(repo, [tip], SNAPSHOTS)).flatMap(({ changes }) => changes);
  const paths = changes.flatMap(({ path, after }) => (after?.id === STAND_IN_ID ? path : []));
  return [...new Set(paths)].map(toTextPath).sort();
}
