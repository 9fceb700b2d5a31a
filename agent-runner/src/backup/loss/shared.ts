/** A wipe must not spread to an agent's other machines, and their tidying must not count as one here. */
import { listDiffering } from "../../core/base.ts";
import type { Scan } from "../../core/ports.ts";
import { nameCopy } from "../../core/reconcile.ts";
import type { RawPath } from "../../git/repo-path.ts";
import { isSameEntry, type Tree } from "../../git/tree.ts";
import { isUserFile } from "../../protocol/layout.ts";
import type { Repository } from "../../repository/repository.ts";
import type { Hold } from "../../sources/listing.ts";

/**
 * Puts the new text of files that are held beside them. The disk has no such copy, so each run makes
 * it anew, and it goes with the loss.
 */
export function putNewTextBeside(tree: Tree, scan: Scan, held: RawPath[], label: string): Hold[] {
  return held.flatMap((path) => {
    const version = scan.files.get(path);
    if (!version || isSameEntry(version, tree.get(path))) return [];
    const isFree = (copy: RawPath) => !tree.has(copy) || isSameEntry(tree.get(copy), version);
    tree.set(nameCopy(path, label, isFree), version);
    return { path, reason: "loss", detail: "rewritten" };
  });
}

/** Whether commits made elsewhere have deleted or shortened any of the agent's files. */
export async function hasShrunk(repo: Repository, from: string, to: string): Promise<boolean> {
  const [before, after] = await Promise.all([repo.readTree(from), repo.readTree(to)]);
  const changed = listDiffering(before, after).filter(
    (path) => before.has(path) && isUserFile(path),
  );
  if (changed.some((path) => !after.has(path))) return true;
  const sizesIn = (tree: Tree) =>
    repo.readSizes(changed.flatMap((path) => tree.get(path)?.id ?? []));
  const [were, are] = await Promise.all([sizesIn(before), sizesIn(after)]);
  return were.some((size, index) => (are[index] ?? 0) < size);
}
