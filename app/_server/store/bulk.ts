/**
 * Writes to many rows, passed as one JSON text. An outage changes every agent at once, and Prisma's
 * value for each cell would hold the database for seconds.
 */
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import { store, type Transaction } from "./db.ts";

/** The first row's keys name the columns. */
export async function insertRows(tx: Transaction, table: Prisma.ModelName, rows: object[]) {
  if (!rows[0]) return;
  const names = Object.keys(rows[0]);
  const columns = names.map((name) => `"${name}"`).join(", ");
  const source =
    store().dialect === "sqlite"
      ? `${names.map((name) => `value ->> '${name}'`).join(", ")} FROM json_each(?)`
      : `${columns} FROM json_populate_recordset(NULL::"${table}", $1::text::json)`;
  const sql = `INSERT INTO "${table}" (${columns}) SELECT ${source}`;
  await tx.$executeRawUnsafe(sql, JSON.stringify(rows));
}

export async function deleteRows(
  tx: Transaction,
  table: Prisma.ModelName,
  column: string,
  keys: string[],
) {
  if (keys.length === 0) return;
  const list =
    store().dialect === "sqlite" ? "json_each(?)" : "json_array_elements_text($1::text::json)";
  const sql = `DELETE FROM "${table}" WHERE "${column}" IN (SELECT value FROM ${list})`;
  await tx.$executeRawUnsafe(sql, JSON.stringify(keys));
}
