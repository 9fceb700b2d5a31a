/** Small things that the owner sets in the pages, or that a job must remember. */
import type * as z from "zod";
import { insertRows } from "./bulk.ts";
import { db, type Transaction } from "./db.ts";

export async function readValue<Value>(key: string, schema: z.ZodType<Value>) {
  const row = await db().setting.findUnique({ where: { key } });
  return row && schema.parse(JSON.parse(row.value));
}

/** Null deletes it. */
export async function writeValue(key: string, content: unknown): Promise<void> {
  const [where, value] = [{ key }, JSON.stringify(content)];
  if (content === null) await db().setting.deleteMany({ where });
  else await db().setting.upsert({ where, create: { key, value }, update: { value } });
}

/** Writes only if the stored value is still `from`, where null is none. False if another instance was first. */
export async function swapValue(key: string, from: unknown, to: unknown, tx: Transaction = db()) {
  const value = JSON.stringify(to);
  if (from === null)
    return (await insertRows(tx, "Setting", [{ key, value }], { skipDuplicates: true })) === 1;
  const where = { key, value: JSON.stringify(from) };
  return (await tx.setting.updateMany({ where, data: { value } })).count === 1;
}
