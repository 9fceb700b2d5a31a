import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { inRoot, runNode } from "./run.js";

export const DIALECTS = /** @type {const} */ (["sqlite", "postgresql"]);

/**
 * All of prisma/schema as one text, for either database.
 * @param {(typeof DIALECTS)[number]} dialect
 */
export function schemaFor(dialect) {
  return readdirSync(inRoot("prisma/schema"))
    .filter((file) => file.endsWith(".prisma"))
    .sort()
    .map((file) => readFileSync(inRoot("prisma/schema", file), "utf8"))
    .join("\n")
    .replace('provider = "sqlite"', `provider = "${dialect}"`)
    .replace("../generated/sqlite", `../generated/${dialect}`);
}

export function generateClients() {
  mkdirSync(inRoot("prisma/generated"), { recursive: true });
  for (const dialect of DIALECTS) {
    const schema = inRoot(`prisma/generated/${dialect}.prisma`);
    writeFileSync(schema, schemaFor(dialect));
    runNode("node_modules/prisma/build/index.js", "generate", "--no-hints", "--schema", schema);
  }
}
