/**
 * Records what today's build stores, as a sample for test/formats. Run it when a format changes.
 * Usage: npx tsx scripts/record-formats.ts NAME [--encrypted | --shared | --purged]
 */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { addChannel } from "../app/_features/alerts/channel-list.ts";
import { readMigrations } from "../app/_server/database/migrations.ts";
import { issueToken } from "../app/_features/access/tokens.store.ts";
import {
  CHANNEL_URL,
  FILES,
  GONE,
  packSample,
  PASSWORD,
  SAMPLES_DIR,
} from "../test/formats/sample.ts";
import { makeKey } from "../test/support/age.ts";
import { startDashboard, until } from "../test/support/dashboard.ts";
import { TestRemote } from "../test/support/git.ts";
import { TestMachine } from "../test/support/machine.ts";
import { MIGRATIONS_DIR, openStore } from "../test/support/store.ts";
import { ensureBuilt } from "./build/ensure.js";

const [name = "", kind] = process.argv.slice(2);
const key = kind === "--encrypted" ? makeKey() : null;
assert.match(name, /^[\w.-]+$/, "Name the sample, such as after the release.");
assert.ok(!fs.existsSync(path.join(SAMPLES_DIR, name)), "A sample is never recorded again.");
await ensureBuilt();

const machine = new TestMachine();
const remote = new TestRemote({ dir: machine.path("backup.git") });
const dashboard = await startDashboard({
  MEMKEEP_PASSWORD: PASSWORD,
  MEMKEEP_GIT_REMOTES: machine.home,
});
machine.write({
  ...FILES,
  "app/memory/lesson.md": "Quote every path.\r\n",
  "app/memory/gone.md": GONE,
});
await machine.must([
  "connect",
  dashboard.url,
  dashboard.enrollToken,
  "--name",
  "box",
  "--no-schedule",
]);
const sources = [
  "--tracker",
  "app/tracker",
  "--memory",
  "app/memory",
  "--memory",
  "reviewer=app/reviewer",
];
await machine.add(
  "scout",
  ...sources,
  "--project",
  "app",
  "--exclude",
  "drafts/",
  "--remote",
  remote.dir,
  ...(key ? ["--encrypt", "--recipient", key.recipient, "--dashboard-reads"] : []),
);
await machine.must(["backup", "scout"]);
if (kind === "--shared") await machine.must(["invite", "scout", "--name", "ci", "--guest"]);
machine.write({ ...FILES, "app/memory/gone.md": null });
await machine.must(["backup", "scout"]);
if (kind === "--purged") await machine.must(["purge", "scout", "--yes"], { input: GONE });
await dashboard.agent("scout", ({ remoteHead }) => remoteHead === remote.head());
await until(async () =>
  (await (await dashboard.call("/api/v1/sweeps/latest", dashboard.apiToken)).text()).includes(
    "PR #31",
  ),
);
await dashboard.stop();
// With the dashboard down, this run's report stays in the outbox.
await machine.must(["backup", "scout"]);

const store = await openStore(dashboard.env);
await addChannel({ kind: "slack", url: CHANNEL_URL }, Date.now());
const { token } = await issueToken({ kind: "api", label: "sample" }, Date.now());
await store.close();

const ledger = readMigrations(MIGRATIONS_DIR, "postgresql").map(({ name, checksum }) => ({
  name,
  checksum,
}));
packSample(name, machine.home, dashboard.dataDir, {
  "api-token.txt": token,
  ...(key && { "recovery-key.txt": `${key.identity}\n` }),
  "postgresql-ledger.json": JSON.stringify(ledger, null, 2),
});
console.log(`Recorded test/fixtures/formats/${name}`);
