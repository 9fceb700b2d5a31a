// `npm run migration NAME` writes what prisma/schema has and the migrations lack, for both databases.
// `npm run migration -- --check` only says whether there is any such drift.
import { writeFileSync } from "node:fs";
import { DIALECTS, schemaFor } from "./build/prisma.js";
import { inRoot } from "./build/run.js";
import { findDrift } from "./schema-drift.ts";

const [name = ""] = process.argv.slice(2);
if (name !== "--check" && !/^[a-z][a-z0-9_-]*$/.test(name)) {
  console.error("Usage: npm run migration NAME   or   npm run migration -- --check");
  process.exit(2);
}

const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
for (const dialect of DIALECTS) {
  const sql = await findDrift(dialect, schemaFor(dialect));
  if (sql === null) {
    console.log(`${dialect}: the migrations match the schema.`);
  } else if (name === "--check") {
    console.error(`${dialect}: the migrations lack this. Run \`npm run migration NAME\`.\n${sql}`);
    process.exitCode = 1;
  } else {
    const file = `prisma/migrations/${dialect}/${stamp}_${name}.sql`;
    writeFileSync(inRoot(file), sql);
    console.log(`Wrote ${file}`);
  }
}
