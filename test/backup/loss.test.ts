/** The loss guard in whole runs. test/loss/rules.test.ts has its rules, and test/restore/lost.test.ts brings text back. */
import fs from "node:fs";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../agent-runner/src/protocol/time.ts";
import { BOARD, deleted, LESSON, notes, TestAgent } from "../support/agent.ts";
import { clockOffBy } from "../support/clock.ts";
import { madeUpToken } from "../support/credentials.ts";
import { lessons, logOf, prose } from "../support/prose.ts";

const withLessons = (count: number, more = {}) =>
  TestAgent.backedUp({ ...BOARD, ...lessons(count), ...more });
const after = (ms: number) => ({ env: clockOffBy(ms) });
const each = (files: Record<string, string>, rewrite: (text: string, name: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, rewrite(text, name)]));

const store = (seed: string, lines: number) =>
  JSON.stringify({ entities: prose(seed, lines).split("\n") }, null, 1);

const LOSS = { status: 3, notices: [{ code: "loss" }] };
const QUIET = { status: 0, notices: [], gone: { files: [] } };
const LOG = { "tracker/log.md": logOf("log", 40) };

describe("a loss", () => {
  it("is held while other changes go through, until it is accepted", async () => {
    const agent = await withLessons(6);
    const changes = { "memory/new.md": "new", "tracker/board.md": "- [x] Write the importer\n" };
    agent.write({ ...deleted(lessons(2)), ...changes });
    expect(await agent.backup()).toMatchObject({
      ...LOSS,
      held: Array(2).fill({ reason: "loss" }),
    });
    expect(agent.remote.files()).toEqual({ ...agent.sources(), ...lessons(6) });
    expect((await agent.backup(["--accept-loss", "--yes"])).status).toBe(0);
    expect(await agent.backup()).toMatchObject(QUIET);
    expect(agent.remote.files()).toEqual(agent.sources());
  });

  it("is not hidden by packages, which are skipped", async () => {
    const agent = await withLessons(20, {
      ...lessons(70, { folder: "memory/node_modules/a" }),
      "memory/a.json": "[]",
    });
    const before = agent.remote.files();
    agent.write(deleted(lessons(20)));
    expect(await agent.backup()).toMatchObject(LOSS);
    expect(agent.remote.files()).toEqual(before);
  });

  it.each(["{}", '{"entities": []}'])(
    "of a store that is now %s ends with restore --lost",
    async (now) => {
      const files = { "memory/memory.json": store("graph", 200) };
      const agent = await TestAgent.backedUp({ ...BOARD, ...files });
      agent.write({ "memory/memory.json": now });
      expect(await agent.backup()).toMatchObject(LOSS);
      expect((await agent.run("restore", "--lost")).status).toBe(0);
      expect(agent.remote.files()).toEqual({ "board.md": BOARD["tracker/board.md"], ...files });
    },
  );

  it("of all rows of a database ends with restore --lost", async () => {
    const agent = new TestAgent({ ...BOARD, ...lessons(4) });
    const db = new Database(agent.machine.path("memory/facts.data"));
    db.exec(`PRAGMA journal_mode = WAL; CREATE TABLE facts (text);
      INSERT INTO facts VALUES ('${prose("one", 60)}')`);
    await agent.backup();
    db.exec("DELETE FROM facts");
    expect(await agent.backup()).toMatchObject(LOSS);
    expect((await agent.run("restore", "--lost")).status).toBe(0);
    expect(await agent.backup()).toMatchObject({ status: 0, gone: { files: [] } });
    db.close();
  });

  it.each([
    ["deleted", deleted(lessons(10))],
    ["overwritten", each(lessons(10), () => "Nothing here.\n")],
  ])("of %s notes outlives the runner's state", async (_, damage) => {
    const agent = await withLessons(20);
    agent.write(damage);
    await agent.backup();
    agent.damageState((dir) => fs.rmSync(dir, { recursive: true }));
    // Without a base, a missing note is no deletion, and waits for a pull instead.
    const { status, gone, notices } = await agent.backup();
    const isDeleted = Object.values(damage).includes(null);
    expect([status, gone!.files.length]).toEqual([3, isDeleted ? 0 : 10]);
    expect(notices).toMatchObject([
      isDeleted
        ? { code: "behind", message: expect.stringContaining("and 5 more") }
        : { code: "loss" },
    ]);
    expect(notices[0]!.files?.length).toBe(isDeleted ? 10 : undefined);
  });

  it("that a state of format 1 was holding stays open", async () => {
    const agent = await TestAgent.backedUp({ ...BOARD, ...notes(20) });
    const { remote, agentId, seen } = JSON.parse(
      fs.readFileSync(agent.statePath("state.json"), "utf8"),
    );
    const losses = Object.keys(notes(5)).map((path) => {
      const id = agent.remote.git("rev-parse", `HEAD:${path}`);
      return { path, mode: "100644", id, atMs: 0, isHeld: true };
    });
    const state = { format: 1, remote, agentId, seen, losses };
    fs.writeFileSync(agent.statePath("state.json"), JSON.stringify(state));
    agent.write(deleted(notes(5)));
    expect((await agent.backup()).held).toHaveLength(5);
    expect((await agent.run("restore", "--lost")).status).toBe(0);
    expect(agent.sources()).toMatchObject(notes(20));
  });

  it("is judged in each memory folder alone, also one taken out of the config", async () => {
    const agent = new TestAgent({ ...BOARD, ...lessons(100), ...lessons(6, { folder: "small" }) });
    agent.configure({ memory: ["~/memory", "small=~/small"] });
    await agent.backup();
    agent.configure();
    expect((await agent.backup()).held).toHaveLength(6);
    expect((await agent.backup()).held).toHaveLength(6);
  });

  it("of a source that was taken out of the config ends by the commands that are offered", async () => {
    const agent = await withLessons(6);
    agent.configure({ memory: undefined });
    expect(await agent.backup()).toMatchObject(LOSS);
    const add = `memkeep add scout --memory ${agent.machine.path("memory")}`;
    expect(await agent.run("restore", "--lost")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Run: ${add} && memkeep backup scout`),
    });
    await agent.machine.add(...(add.split(" ").slice(2) as [string, ...string[]]));
    expect(await agent.backup()).toMatchObject(QUIET);
    expect(agent.remote.files()).toEqual(agent.sources());
  });

  it.each([
    ["is wiped", { shared: null, "shared/new.md": "new" }],
    ["is gone", { shared: null }],
  ])("is judged alone in a followed link's folder that %s", async (_, damage) => {
    const agent = new TestAgent({ ...BOARD, ...lessons(60), ...lessons(3, { folder: "shared" }) });
    agent.link("memory/shared", "../shared");
    agent.configure({ follow: "memory/shared" });
    await agent.backup();
    agent.write(damage);
    expect((await agent.backup()).held).toHaveLength(3);
    expect((await agent.backup()).held).toHaveLength(3);
  });

  it("is told by status, doctor and the briefing, also while runs fail", async () => {
    const agent = await withLessons(4);
    agent.write(deleted(lessons(3)));
    await agent.backup();
    agent.remote.hook("pre-receive", "exit 1");
    agent.write({ "memory/new.md": "new" });
    expect((await agent.backup()).status).toBe(1);
    for (const verb of ["status", "doctor"])
      expect((await agent.run(verb)).stdout).toContain("memkeep restore scout --lost");
    const { stdout } = await agent.machine.run(["hook", "start", "scout"]);
    expect(stdout).toContain("text was lost from memory/lesson-0.md");
    expect(stdout).not.toContain("accept-loss");
  });
});

describe("tidying", () => {
  it.each([1, 4])(
    "by renaming %i of 6 notes to held names keeps the old ones until then",
    async (count) => {
      const agent = await withLessons(6);
      const before = agent.remote.files();
      const renamed = (end: string) =>
        Object.fromEntries(
          Object.values(lessons(count)).map((text, n) => [`memory/${n}.md`, text + end]),
        );
      agent.write({ ...deleted(lessons(count)), ...renamed(madeUpToken()) });
      for (const run of [await agent.backup(), await agent.backup()]) {
        expect(run).toMatchObject({ ...QUIET, status: 3 });
        expect(run.held.map(({ reason }) => reason)).toEqual(Array(count).fill("secret"));
      }
      expect(agent.remote.files()).toEqual(before);
      agent.write(renamed("Pin it."));
      expect(await agent.backup()).toMatchObject(QUIET);
      expect(agent.remote.files()).toEqual(agent.sources());
    },
  );

  it("by a new exclude rule drops the files from the tip, and raises nothing", async () => {
    const agent = await withLessons(1, lessons(20, { folder: "memory/drafts" }));
    agent.configure({ exclude: "drafts/" });
    expect(await agent.backup()).toMatchObject(QUIET);
    expect(Object.keys(agent.remote.files())).toEqual(["board.md", "memory/lesson-0.md"]);
  });

  it("is not excused by a clean-up brief, which any agent can ask for", async () => {
    const named = each(lessons(6), (text) => `${text}\nPR #31 is still open.\n`);
    const agent = await withLessons(10, named);
    expect((await agent.run("sweep", "--prompt")).stdout).toContain("lesson-0.md");
    agent.write(deleted(named));
    expect((await agent.backup([], after(HOUR))).status).toBe(3);
  });
});

describe("dropped text", () => {
  it("is backed up as it is, and status offers it for 30 days", async () => {
    const agent = await withLessons(20, { ...LOG, "tracker/plan.md": prose("plan") });
    const dropped = { path: "log.md", commit: agent.remote.head() };
    agent.write({ "tracker/log.md": logOf("other", 25) });
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "file-shrank", ...dropped }],
    });
    expect(agent.remote.files()).toEqual(agent.sources());
    expect((await agent.backup([], after(29 * DAY))).gone).toMatchObject({ files: [dropped] });
    expect((await agent.run("status")).stdout).toContain("--lost --only=log.md");
    expect(await agent.backup([], after(31 * DAY))).toMatchObject(QUIET);
  });

  it("of a database that is deleted is told, and its ordinary changes are not", async () => {
    const agent = new TestAgent({ ...BOARD, ...lessons(40) });
    const db = new Database(agent.machine.path("memory/memory.db"));
    db.exec(`CREATE TABLE facts (text); INSERT INTO facts VALUES ('${prose("one", 60)}')`);
    await agent.backup();
    db.exec(`INSERT INTO facts VALUES ('${prose("two", 60)}')`);
    db.close();
    expect(await agent.backup()).toMatchObject(QUIET);
    agent.write({ "memory/memory.db": null });
    expect((await agent.backup()).notices).toMatchObject([
      { code: "file-shrank", path: "memory/memory.db" },
    ]);
  });

  it.each(["memory/long.md", "memory/long.jsonl"])(
    "of %s adds up over several runs, also past a failed push and while the source grows",
    async (path) => {
      const agent = await withLessons(40, { [path]: prose("long", 140) });
      const commit = agent.remote.head();
      agent.write({ [path]: prose("long", 64), "memory/new.md": prose("new", 200) });
      expect(await agent.backup()).toMatchObject(QUIET);
      agent.write({ [path]: prose("long", 22) });
      agent.remote.hook("pre-receive", "exit 1");
      expect((await agent.backup()).status).toBe(1);
      agent.remote.hook("pre-receive", null);
      expect(await agent.backup()).toMatchObject({
        status: 0,
        notices: [{ code: "file-shrank", path, commit }],
      });
      agent.write({ [path]: prose("long", 11) });
      expect(await agent.backup()).toMatchObject({
        notices: [],
        gone: { files: [{ path, commit }] },
      });
    },
  );
});

describe("a rewound remote", () => {
  it("ends all memory of what the owner purged", async () => {
    const agent = await withLessons(20, { "memory/leak.md": prose("leak", 20) });
    agent.write({ "memory/leak.md": null });
    await agent.backup();
    agent.remote.rewind(agent.remote.git("commit-tree", "HEAD^{tree}", "-m", "Purged"));
    agent.write(deleted(lessons(10)));
    const { gone } = await agent.backup();
    expect(gone!.files.map(({ path }) => path).sort()).toEqual(Object.keys(lessons(10)));
    expect(agent.remote.holds(prose("leak", 1))).toBe(false);
  });

  it("leaves a loss open, and forget refuses to erase its last copy", async () => {
    const agent = await withLessons(20);
    agent.write(deleted(lessons(10)));
    await agent.backup();
    agent.remote.rewind(null);
    expect(await agent.run("forget", "--yes")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Nothing was erased"),
    });
    // The owner may have purged it, so it is not pushed again unasked.
    expect(agent.remote.holds(prose("memory/lesson-0.md", 1))).toBe(false);
    fs.rmSync(agent.statePath("cache.git"), { recursive: true });
    expect((await agent.backup()).status).toBe(3);
    expect(await agent.run("restore", "--lost", "--set-aside")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("it is pushed again"),
    });
    expect(agent.remote.files()).toMatchObject(lessons(20));
    expect((await agent.run("forget", "--yes")).status).toBe(0);
  });

  it.each(["before", "after"])(
    "never gets purged text again, where its loss is accepted %s the rewind",
    async (when) => {
      const agent = await withLessons(4);
      const clean = agent.remote.head();
      agent.write({ "memory/leak.md": prose("leak", 500) });
      await agent.backup();
      agent.write({ "memory/leak.md": null });
      expect(await agent.backup()).toMatchObject(LOSS);
      if (when === "before") await agent.backup(["--accept-loss", "--yes"]);
      agent.remote.rewind(clean);
      if (when === "after") {
        expect(await agent.run("restore", "--lost")).toMatchObject({
          status: 3,
          stdout: expect.stringMatching(/no longer has .* not restored\.\n {2}memory\/leak\.md/),
        });
        expect(await agent.run("forget", "--yes")).toMatchObject({
          status: 1,
          stdout: expect.stringMatching(/--accept-loss\n.*any secret.*\n.*--lost --set-aside/),
        });
        expect((await agent.run("restore", "--lost")).status).toBe(3);
        await agent.backup(["--accept-loss", "--yes"]);
      }
      expect((await agent.run("forget", "--yes")).status).toBe(0);
      expect((await agent.run("restore", "--lost", "--set-aside")).stdout).toContain(
        "Nothing is lost",
      );
      expect(agent.sources()).not.toHaveProperty(["memory/leak.md"]);
      expect(agent.remote.holds(prose("leak", 1))).toBe(false);
    },
  );

  it("gives back unasked what its rewritten history still has", async () => {
    const agent = await withLessons(20);
    agent.write(deleted(lessons(10)));
    await agent.backup();
    agent.remote.rewind(agent.remote.git("commit-tree", "HEAD^{tree}", "-m", "Squashed"));
    expect((await agent.run("restore", "--lost")).status).toBe(0);
    expect(agent.sources()).toMatchObject(lessons(20));
  });
});

it.each([
  ["beside a tracker", "~/tracker"],
  ["alone", undefined],
])(
  "accepts a memory that a clean-up has emptied, %s, but not one that is missing",
  async (_, tracker) => {
    const agent = new TestAgent();
    agent.configure({ tracker });
    await agent.backup();
    agent.write({ memory: null });
    expect((await agent.backup(["--accept-loss", "--yes"])).failure?.code).toBe("source-missing");
    fs.mkdirSync(agent.machine.path("memory"));
    expect((await agent.backup()).failure?.code).toBe("source-empty");
    expect(await agent.backup(["--accept-loss", "--yes"])).toMatchObject(QUIET);
    expect(await agent.backup()).toMatchObject({ ...QUIET, changed: false });
    expect(agent.remote.files()).not.toHaveProperty(["memory/lesson.md"]);

    agent.write(LESSON);
    await agent.backup();
    agent.write(deleted(LESSON));
    expect((await agent.backup()).failure?.code).toBe("source-empty");
  },
);

it("holds notes that iCloud has replaced with stubs as unreadable", async () => {
  const agent = await withLessons(20);
  const stubs = [0, 1, 2].map((n) => [`memory/.lesson-${n}.md.icloud`, "bplist00"]);
  agent.write({ ...deleted(lessons(3)), ...Object.fromEntries(stubs) });
  const { held } = await agent.backup();
  expect(held).toMatchObject(
    Object.keys(lessons(3)).map((path) => ({ path, reason: "unreadable" })),
  );
  expect(agent.remote.files()).toEqual({ "board.md": BOARD["tracker/board.md"], ...lessons(20) });
});
