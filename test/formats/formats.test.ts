/** What any release stored must open whole in this one. */
import fs from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { matchesHash } from "../../app/_features/access/password.ts";
import { transportFor } from "../../app/_features/alerts/channels/channel.ts";
import { listChannels } from "../../app/_features/alerts/channel-list.ts";
import { readPasswordHash } from "../../app/_features/access/store.ts";
import { parseEvidence } from "../../app/_features/fleet/evidence.rules.ts";
import { db } from "../../app/_server/database/db.ts";
import { pendingMigrations, readMigrations } from "../../app/_server/database/migrations.ts";
import { startDashboard, until } from "../support/dashboard.ts";
import { git } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles } from "../support/scratch.ts";
import { MIGRATIONS_DIR, openStore } from "../support/store.ts";
import { CHANNEL_URL, FILES, GONE, PASSWORD, SAMPLES_DIR, unpackSample } from "./sample.ts";

describe.each(fs.readdirSync(SAMPLES_DIR))("the sample of %s", (name) => {
  it("restores from its backup repo on a new machine, which goes on with its history and rules", async () => {
    const remote = `${unpackSample(name).home}/backup.git`;
    const tip = git(remote, "rev-parse", "HEAD");
    const keyFile = `${SAMPLES_DIR}/${name}/recovery-key.txt`;
    const machine = new TestMachine();
    fs.mkdirSync(machine.path("app"));
    await machine.must([
      "restore",
      "scout",
      "--remote",
      remote,
      "--project",
      "app",
      "--take-over",
      "--no-schedule",
      "--no-hook",
      ...(fs.existsSync(keyFile) ? ["--identity", keyFile] : []),
    ]);
    expect(readFiles(machine.path("app"), "app/")).toEqual(FILES);
    expect(git(remote, "rev-parse", "HEAD^")).toBe(tip);
    expect(fs.readFileSync(machine.configPath("scout"), "utf8")).toContain("drafts/");
  });

  it("opens its config, state and database, and delivers the report that waited", async () => {
    const { home, dataDir, read } = unpackSample(name);
    const dashboard = await startDashboard({
      MEMKEEP_DATA_DIR: dataDir,
      MEMKEEP_GIT_REMOTES: home,
      MEMKEEP_PASSWORD: undefined,
    });
    onTestFinished(() => dashboard.stop());
    const get = async (route: string) =>
      (await dashboard.call(route, read("api-token.txt"))).json();
    const { agents } = await get("/api/v1/agents");
    expect(agents).toMatchObject([
      { name: "scout", machine: "box", commit: git(`${home}/backup.git`, "rev-parse", "HEAD") },
    ]);

    const machine = new TestMachine(home);
    machine.write(FILES);
    const connection = { ...JSON.parse(read("state/dashboard.json")), url: dashboard.url };
    fs.writeFileSync(machine.statePath("dashboard.json"), JSON.stringify(connection));
    expect(await machine.backup("scout")).toMatchObject({ status: 0, notices: [], stderr: "" });
    const runsIn = (log: string) => log.trim().split("\n").length;
    expect(runsIn((await machine.must(["log", "scout", "--json"])).stdout)).toBe(
      runsIn(read("state/agents/scout/runs.jsonl")) + 1,
    );
    expect(await dashboard.agent("scout", "verified")).toMatchObject({
      id: agents[0].id,
      encryption: agents[0].encryption,
    });
    const sweep = async () => JSON.stringify(await get("/api/v1/sweeps/latest"));
    await until(async () => (await sweep()).includes("PR #31"));
    await dashboard.stop();

    const store = await openStore(dashboard.env);
    onTestFinished(() => store.close());
    // Runs are folded into days as they age, so only the one just made is sure to be there.
    expect(await db().run.count()).toBeGreaterThan(0);
    const records = JSON.parse(
      fs.readFileSync(machine.statePath("agents/scout/records.json"), "utf8"),
    );
    // Release 0.1.0 kept each record in a file of its own.
    const stored = (file: string) => JSON.parse(read(`state/agents/scout/${file}`));
    const former = name.startsWith("0.2")
      ? stored("records.json")
      : { triggers: stored("triggers.json"), lastReport: stored("sequence.json") };
    expect(records.triggers).toEqual(former.triggers);
    expect(records.lastReport.sequence).toBe(former.lastReport.sequence + 1);
    expect(fs.readdirSync(machine.statePath("agents/scout"))).not.toContain("sequence.json");
    expect(fs.readdirSync(machine.statePath("agents/scout/outbox"))).toEqual([]);
    expect(await matchesHash(PASSWORD, (await readPasswordHash())!)).toBe(true);
    const channels = await listChannels();
    expect(channels.map((channel) => transportFor(channel.readConfig()).destination)).toEqual([
      new URL(CHANNEL_URL).host,
    ]);
  });

  it("reads the evidence that it stored, field for field", async () => {
    const store = await openStore({ MEMKEEP_DATA_DIR: unpackSample(name).dataDir });
    onTestFinished(() => store.close());
    const { machines, ...row } = (await db().agent.findFirst({ include: { machines: true } }))!;
    const columns = ["check", "drill", "setAside", "strip"];
    const stored = Object.fromEntries(columns.map((column) => [column, JSON.parse(row[column])]));
    machines.sort((a, b) => b.role.localeCompare(a.role));
    const isShared = fs.existsSync(`${SAMPLES_DIR}/${name}/state/agents/scout/sharing.json`);
    expect(machines).toMatchObject([
      { role: "member", key: isShared ? expect.any(String) : null, sequence: expect.any(Number) },
      ...(isShared ? [{ role: "guest", name: "ci" }] : []),
    ]);
    expect(JSON.parse(machines[0].lastReport!)).toMatchObject({ machineId: machines[0].machineId });
    const run = JSON.parse(machines[0].run!);
    const rows = [{ ...machines[0], run }, ...machines.slice(1)];
    expect(parseEvidence(row, machines)).toEqual({ ...row, ...stored, rows, run, damaged: [] });
  });

  it("knows the migrations of its PostgreSQL database, unedited", () => {
    const applied = JSON.parse(unpackSample(name).read("postgresql-ledger.json"));
    const known = readMigrations(MIGRATIONS_DIR, "postgresql");
    expect(pendingMigrations(known, applied)).toHaveLength(known.length - applied.length);
  });
});

it("still holds the text that a sample's machine has purged", async () => {
  const machine = new TestMachine(unpackSample("0.2.0-purged").home);
  machine.write({ ...FILES, "app/memory/again.md": GONE });
  fs.rmSync(machine.statePath("dashboard.json"));
  const { held } = await machine.backup("scout");
  expect(held).toMatchObject([{ path: "memory/again.md", reason: "purged" }]);
});

it.each([
  ".config/memkeep/agents/scout.toml",
  ".local/state/memkeep/machine.json",
  ".local/state/memkeep/agents/scout/state.json",
])("refuses %s in a newer format, and leaves it untouched", async (file) => {
  const machine = new TestMachine(unpackSample(fs.readdirSync(SAMPLES_DIR)[0]).home);
  const newer = fs.readFileSync(machine.path(file), "utf8").replace(/(format"? ?[=:] ?)1/, "$1999");
  // The sample's dashboard is long gone, and its port may be another's by now.
  machine.write({ ...FILES, [file]: newer, ".local/state/memkeep/dashboard.json": null });
  expect((await machine.backup("scout")).failure).toMatchObject({
    code: "format-too-new",
    message: expect.stringContaining(file),
  });
  expect(fs.readFileSync(machine.path(file), "utf8")).toBe(newer);
});
