/** SQLite's index of trigrams keeps those of a deleted row until the whole index is merged. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { db, isSqlite, transaction, type Transaction } from "./db.ts";
import { whenFree } from "./locks.ts";

/** Of 4 KB each. A step then takes a few milliseconds. */
const PAGES_A_STEP = 20;

const LOCK = "trigrams";

/**
 * A transaction that adds or deletes passages. During a merge, SQLite would finish that merge in the
 * transaction's commit, which holds up the whole dashboard, and then start it again.
 */
export function betweenMerges(work: (tx: Transaction) => Promise<void>): Promise<void> {
  return isSqlite() ? whenFree(LOCK, () => transaction(work)) : transaction(work);
}

async function countChanges(tx: Transaction): Promise<number> {
  const [row] = await tx.$queryRaw<{ changes: bigint }[]>`SELECT total_changes() AS "changes"`;
  return Number(row?.changes);
}

/** False once the index is one segment with no deleted rows. The command itself counts as one change. */
async function mergeSome(tx: Transaction): Promise<boolean> {
  const before = await countChanges(tx);
  // A negative number merges all segments, as 'optimize' does in one long step.
  await tx.$executeRawUnsafe(
    `INSERT INTO "PassageTrigrams" ("PassageTrigrams", rank) VALUES ('merge', -${PAGES_A_STEP})`,
  );
  return (await countChanges(tx)) - before > 1;
}

/** Takes deleted rows out of SQLite's files, in steps that let reports through. PostgreSQL's keep them until they are reused. */
export async function scrubDeletedRows(): Promise<void> {
  if (!isSqlite()) return;
  await whenFree(LOCK, async () => {
    while (await transaction(mergeSome)) await nextTurn();
  });
  await db().$queryRawUnsafe("PRAGMA wal_checkpoint(TRUNCATE)");
}
