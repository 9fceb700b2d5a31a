/** The loss guard the other way round: on what a pull would do to the disk. */
import { put } from "../../core/base.ts";
import type { Write } from "../../core/ports.ts";
import type { RawPath } from "../../git/repo-path.ts";
import { NO_LOSS } from "../../machine/agent-state.ts";
import { isConflictCopy } from "../../protocol/conflicts.ts";
import { isUserFile } from "../../protocol/layout.ts";
import type { Base, Reading } from "../read.ts";
import { judgeLoss, type Evidence } from "./judge.ts";

/** Right after a run, so the tip has all that the disk will, and the history what it has now. */
export async function findIncomingLoss(
  { repo, commit }: Base,
  reading: Reading,
  writes: Write[],
): Promise<RawPath[]> {
  const present = new Map([...reading.tip].filter(([path]) => isUserFile(path)));
  const sizesOf = (versions: ({ id: string } | undefined)[]) =>
    repo.readSizes(versions.map((version) => version?.id ?? commit));
  const before = new Map(present);
  const known = await sizesOf(writes.map((write) => write.before));
  for (const [index, write] of writes.entries())
    if (!Number.isNaN(known[index])) put(before, write.path, write.before);
  const sizes = await sizesOf(writes.map(({ path }) => present.get(path)));
  const sizeOf = new Map(writes.map(({ path }, index) => [path, sizes[index]]));
  const evidence: Evidence = {
    ...reading,
    listings: reading.listings.map((listing) => ({
      ...listing,
      files: listing.files.map((file) => ({ ...file, size: sizeOf.get(file.path) ?? file.size })),
    })),
    ...{ repo, commit, tip: before, present, earlier: reading.manifest, isTouched: true },
    isSkipped: (path) => isConflictCopy(path, present),
    readPresent: async (path) =>
      (await repo.findBlob(present.get(path)?.id ?? "")) ?? Buffer.alloc(0),
    isDatabaseAt: () => false,
    readAskedEdits: () => [],
    findExcuses: async () => new Map(),
  };
  const { lost } = (await judgeLoss(evidence, NO_LOSS, Date.now())).record;
  return [...new Set(lost.map(({ path }) => path))];
}
