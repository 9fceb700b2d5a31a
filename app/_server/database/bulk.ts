/**
 * Many rows in or out, as one JSON text. Prisma and the drivers spend far longer on a value for each
 * cell, and on a query for each row, than the database does. Names come from
 * the code, and values are bound. For a few rows, use Prisma where it can.
 */
import { parseJson } from "memkeep/protocol/text";
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import { db, isSqlite, storable, type Transaction } from "./db.ts";

type Table = Prisma.ModelName;
type Model<Name extends Table> = Prisma.TypeMap["model"][Name];
type StoredRow<Name extends Table> = Model<Name>["payload"]["scalars"];
type ColumnOf<Name extends Table> = keyof StoredRow<Name> & string;
type NewRow<Name extends Table> = Exclude<
  Model<Name>["operations"]["createMany"]["args"]["data"],
  unknown[]
>;

/** The row to change, and its columns' new values. */
export type RowChange<Name extends Table> = Partial<StoredRow<Name>> & { id: string };

const asFlag = (name: string) => `CASE WHEN "${name}" THEN 'true' ELSE 'false' END`;
const asJson = (name: string) =>
  isSqlite() ? `json_quote("${name}")` : `COALESCE(to_json("${name}")::text, 'null')`;

/** Separates JSON texts, none of which can hold this character unescaped. */
const APART = "\x1f";

/** As it is stored. Whatever a damaged column holds, it has no APART, and no NUL at which SQLite would stop. */
function storedJson(name: string): string {
  const text = `COALESCE("${name}", 'null')`;
  return `replace(${isSqlite() ? `format('%s', ${text})` : text}, '${APART}', '\x1e')`;
}

/**
 * `flags` are the boolean columns, and `json` those that hold JSON, which are undefined where they are
 * damaged. Write each of the condition's placeholders as `?`.
 */
export async function selectRows<
  Name extends Table,
  Column extends ColumnOf<Name>,
  Json extends ColumnOf<Name> = never,
>(
  table: Name,
  { plain, flags = [], json = [] }: { plain: Column[]; flags?: Column[]; json?: Json[] },
  condition = "TRUE",
  ...values: string[]
) {
  const fields = [...plain, ...flags].map(
    (name, index) =>
      `'${index > 0 ? "," : "{"}"${name}":', ${index < plain.length ? asJson(name) : asFlag(name)}`,
  );
  // Joined as text, because the JSON functions would parse each stored JSON column again.
  const parts = [...fields, "'}'", ...json.map((name) => `'${APART}', ${storedJson(name)}`)];
  let count = 0;
  const where = isSqlite() ? condition : condition.replaceAll("?", () => `$${++count}`);
  const sql = `SELECT string_agg(concat(${parts.join()}), '${APART}') AS "rows" FROM "${table}" WHERE ${where}`;
  const [result] = await db().$queryRawUnsafe<{ rows: string | null }[]>(
    sql,
    ...values.map(storable),
  );
  const texts = result?.rows?.split(APART) ?? [];
  return Array.from(inGroupsOf(1 + json.length, texts), ([first = "", ...stored]) => {
    const row = JSON.parse(first) as Record<string, unknown>;
    for (const [index, name] of json.entries()) row[name] = parseJson(stored[index] ?? "");
    return row as Pick<StoredRow<Name>, Column> & Record<Json, unknown>;
  });
}

/** For a condition: `"id" IN ${listed()}`, with the list bound as JSON. */
export function listed(): string {
  return `(SELECT value FROM ${isSqlite() ? "json_each(?)" : "json_array_elements_text($1::text::json)"})`;
}

/** A query that gives these columns of the rows that are bound as JSON. */
function givenRows(table: Table, names: string[]): string {
  return isSqlite()
    ? `SELECT ${names.map((name) => `value ->> '${name}' AS "${name}"`).join()} FROM json_each(?)`
    : `SELECT ${quoted(names)} FROM json_populate_recordset(NULL::"${table}", $1::text::json)`;
}

const quoted = (names: string[]) => names.map((name) => `"${name}"`).join();

/** The first row's keys name the columns. Returns how many it added. Prisma cannot skip duplicates on SQLite. */
export async function insertRows<Name extends Table>(
  tx: Transaction,
  table: Name,
  rows: (NewRow<Name> & object)[],
  { skipDuplicates = false } = {},
): Promise<number> {
  if (!rows[0]) return 0;
  const names = Object.keys(rows[0]);
  // Without the WHERE, SQLite would read ON as the start of a join's condition.
  const onConflict = skipDuplicates ? "WHERE TRUE ON CONFLICT DO NOTHING" : "";
  const sql = `INSERT INTO "${table}" (${quoted(names)}) ${givenRows(table, names)} ${onConflict}`;
  return tx.$executeRawUnsafe(sql, JSON.stringify(rows));
}

function namesOf(row: object): string {
  const given = Object.entries(row).flatMap(([name, value]) => (value === undefined ? [] : name));
  return given.sort().join();
}

/** Sets the columns that each row defines. Rows that define the same ones share a statement. */
export async function updateRows<Name extends Table>(
  tx: Transaction,
  table: Name,
  rows: RowChange<Name>[],
) {
  for (const shape of new Set(rows.map(namesOf))) {
    const names = shape.split(",");
    const changes = names.flatMap((name) => (name === "id" ? [] : `"${name}" = given."${name}"`));
    const sql = `UPDATE "${table}" SET ${changes.join()} FROM (${givenRows(table, names)}) AS given
      WHERE "${table}"."id" = given."id"`;
    await tx.$executeRawUnsafe(sql, JSON.stringify(rows.filter((row) => namesOf(row) === shape)));
  }
}

export async function deleteRows<Name extends Table>(
  tx: Transaction,
  table: Name,
  column: ColumnOf<Name>,
  keys: string[],
) {
  if (keys.length === 0) return;
  const sql = `DELETE FROM "${table}" WHERE "${column}" IN ${listed()}`;
  await tx.$executeRawUnsafe(sql, JSON.stringify(keys));
}

/** Within what a database takes in one query. */
export const IDS_A_QUERY = 400;

export function* inGroupsOf<Item>(size: number, items: Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}
