// Prisma's schema engine as WebAssembly, so nothing is downloaded. It sees only databases in memory.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type * as EngineModule from "@prisma/schema-engine-wasm";
import { PrismaPGlite } from "pglite-prisma-adapter";
import type { Dialect } from "../app/_server/database/db.ts";
import { readMigrations } from "../app/_server/database/migrations.ts";
import { inRoot } from "./build/run.js";

type Bindings = typeof EngineModule & { __wbg_set_wasm(exports: WebAssembly.Exports): void };

async function loadEngine(): Promise<Bindings> {
  const dir = path.dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
  const bindings = await import(path.join(dir, "schema_engine_bg.js"));
  const code = readFileSync(path.join(dir, "schema_engine_bg.wasm"));
  const { instance } = await WebAssembly.instantiate(code, { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as (() => void) | undefined)?.();
  return bindings;
}

let engineModule: Promise<Bindings> | undefined;

/** The SQL that takes a database from its migrations to `schema`, or null if it is there already. */
export async function findDrift(dialect: Dialect, schema: string): Promise<string | null> {
  const { SchemaEngine } = await (engineModule ??= loadEngine());
  const postgres = dialect === "postgresql" ? new PGlite() : null;
  const adapter = postgres ? new PrismaPGlite(postgres) : new PrismaLibSql({ url: ":memory:" });
  const engine = await SchemaEngine.new(
    { datamodels: [["schema.prisma", schema]] },
    () => undefined,
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  // The schema cannot describe SQLite's index of trigrams, which is a virtual table with four of its own.
  const index = ["", "_config", "_data", "_docsize", "_idx"].map(
    (part) => `PassageTrigrams${part}`,
  );
  const filters = { externalTables: postgres ? [] : index, externalEnums: [] };
  const migrationDirectories = readMigrations(inRoot("prisma/migrations"), dialect).map(
    ({ name, sql }) => ({
      path: name,
      migrationFile: { path: "migration.sql", content: { tag: "ok" as const, value: sql } },
    }),
  );
  const lockfile = { path: "migration_lock.toml", content: `provider = "${dialect}"` };
  // Asked to diff from the list itself, the engine finds drift on SQLite where there is none.
  await engine.applyMigrations({
    migrationsList: { baseDir: ".", shadowDbInitScript: "", lockfile, migrationDirectories },
    filters,
  });
  const files = [{ path: "schema.prisma", content: schema }];
  const { exitCode, stdout } = await engine.diff({
    from: { tag: "schemaDatasource", configDir: ".", files },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters,
  });
  if (postgres && !postgres.closed) await postgres.close();
  return exitCode === 0 ? null : `${stdout?.trimEnd()}\n`;
}
