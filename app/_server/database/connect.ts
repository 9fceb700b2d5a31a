import { messageOf } from "memkeep/protocol/failure";
import { redact } from "memkeep/protocol/redact";
import { isRefusal, Refusal } from "../refusal.ts";
import type { DatabaseAddress } from "../settings.ts";
import type { Store } from "./db.ts";
import { readMigrations } from "./migrations.ts";

/** Brings the database up to date and opens it. Only the driver that is needed is loaded. */
export async function connect(address: DatabaseAddress, migrationsDir: string): Promise<Store> {
  const migrations = readMigrations(migrationsDir, address.dialect);
  try {
    return address.dialect === "sqlite"
      ? await (await import("./sqlite.ts")).openSqlite(address.file, migrations)
      : await (await import("./postgresql.ts")).openPostgresql(address.url, migrations);
  } catch (cause) {
    if (isRefusal(cause)) throw cause;
    const name = address.dialect === "sqlite" ? address.file : "The PostgreSQL database";
    const why = redact(messageOf(cause instanceof AggregateError ? cause.errors[0] : cause));
    const message = `${name} could not be opened: ${why}. Check the database's URL (MEMKEEP_DATABASE_URL).`;
    throw new Refusal(message, { cause });
  }
}
