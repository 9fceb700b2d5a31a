/**
 * The open database. Only the bin opens it (connect.ts), so Next's build holds no driver: import
 * nothing but types from prisma/generated.
 */
import type { Prisma, PrismaClient } from "../../../prisma/generated/sqlite/client.ts";
import { runtime } from "../runtime.ts";

export type Dialect = "sqlite" | "postgresql";
export type Transaction = Prisma.TransactionClient;

/** Locks between instances. They end with the process that holds them. */
export interface InstanceLocks {
  tryLock(name: string): Promise<boolean>;
  unlock(name: string): Promise<void>;
  countInstances(): Promise<number>;
}

export interface Store {
  dialect: Dialect;
  /** Typed as SQLite's client, so that nothing PostgreSQL-only can be written. */
  client: PrismaClient;
  locks: InstanceLocks;
  close(): Promise<void>;
}

/** Prisma makes a new plan for each time in a query, and by default keeps the last thousand. */
export const KEPT_QUERY_PLANS = 150;

export function setStore(store: Store | undefined): void {
  runtime.store = store;
}

export function store(): Store {
  if (!runtime.store) throw new Error("The database is not open. Start with `npm start`.");
  return runtime.store;
}

export function db(): PrismaClient {
  return store().client;
}

export const isSqlite = () => store().dialect === "sqlite";

/** Inside, use only `tx`: SQLite has one connection, so `db()` would wait for this to end. */
export function transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return db().$transaction(work, { maxWait: 30_000, timeout: 60_000 });
}

/** Holds these rows until the transaction ends. On SQLite a transaction holds everything. */
export async function lockRows(tx: Transaction, table: "Agent" | "Machine", ids: string[]) {
  if (isSqlite()) return;
  // One order for everyone rules out deadlock. NO KEY lets rows that refer to these be written.
  const sql = `SELECT 1 FROM "${table}" WHERE "id" = ANY($1) ORDER BY "id" FOR NO KEY UPDATE`;
  await tx.$queryRawUnsafe(sql, ids);
}

export async function isDatabaseAlive(): Promise<boolean> {
  try {
    await db().setting.findFirst({ select: { key: true } });
    return true;
  } catch {
    return false;
  }
}

/** PostgreSQL refuses NUL and lone surrogates, and SQLite cuts text short at a NUL. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");
}

/** For columns that only this program writes. */
export function fromJson<Value>(text: string | null): Value | null {
  return text === null ? null : (JSON.parse(text) as Value);
}
