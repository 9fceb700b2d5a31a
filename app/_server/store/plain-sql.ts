/**
 * For the few statements that run for every report or page. Prisma spends several times as long on
 * planning them as the database does on running them. Names come from the code, and values are bound.
 */
import { store, type Transaction } from "./db.ts";

type Row = Record<string, string | number | boolean | null | undefined>;

/** Write each placeholder as `?`. */
export function inDialect(sql: string): string {
  let count = 0;
  return store().dialect === "sqlite" ? sql : sql.replaceAll("?", () => `$${++count}`);
}

/** The rows all have the same columns. */
export async function insertRows(tx: Transaction, table: "Run", rows: Row[]): Promise<void> {
  const columns = Object.keys(rows[0] ?? {});
  if (columns.length === 0) return;
  const names = columns.map((name) => `"${name}"`).join();
  const tuples = rows.map(() => `(${columns.map(() => "?").join()})`).join();
  const values = rows.flatMap((row) => columns.map((name) => row[name] ?? null));
  await tx.$executeRawUnsafe(
    inDialect(`INSERT INTO "${table}" (${names}) VALUES ${tuples}`),
    ...values,
  );
}

export async function updateRow(tx: Transaction, table: "Agent", id: string, changes: Row) {
  const assignments = Object.keys(changes)
    .map((name) => `"${name}" = ?`)
    .join();
  const sql = inDialect(`UPDATE "${table}" SET ${assignments} WHERE "id" = ?`);
  await tx.$executeRawUnsafe(sql, ...Object.values(changes), id);
}
