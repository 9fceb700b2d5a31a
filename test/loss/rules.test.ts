/** What is a loss, what is dropped text, and what is neither: the rules of docs/reference/loss.md, in memory. */
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { DAY, HOUR } from "../../agent-runner/src/protocol/time.ts";
import { BOARD, deleted, LESSON, notes } from "../support/agent.ts";
import { GuardedAgent } from "../support/guarded-agent.ts";
import { lessons, logOf, prose } from "../support/prose.ts";
import { scratchDir, type Files } from "../support/scratch.ts";

const withLessons = (count: number, more = {}) =>
  GuardedAgent.backedUp({ ...BOARD, ...lessons(count), ...more });
const each = (files: Record<string, string>, rewrite: (text: string, name: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, rewrite(text, name)]));
const data = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`memory/${n}.json`, `[${n}]`]));

const store = (seed: string, lines: number) =>
  JSON.stringify({ entities: prose(seed, lines).split("\n") }, null, 1);

const LOSS = { status: 3, notices: [{ code: "loss" }] };
const QUIET = { status: 0, notices: [], gone: { files: [] } };
const LOG = { "tracker/log.md": logOf("log", 40) };
const STATUS = Array.from({ length: 24 }, (_, n) => `- PR #${n + 1} is still open.\n`).join("");

const INDEX = "memory/MEMORY.md";
const indexOf = (entry: (n: number) => string) => [0, 1, 2].map((n) => `- ${entry(n)}\n`).join("");
const LINKS = indexOf((n) => `[Topic ${n}](lesson-${n}.md): read it before step ${n}`);
const INDEXED = { ...lessons(30), [INDEX]: LINKS };

describe("a loss", () => {
  it.each([
    [23, 60],
    [97, 100],
    [2, 6],
  ])(
    "is %i of %i notes deleted, which are held while other changes go through",
    async (lost, all) => {
      const agent = await withLessons(all);
      const changes = { "memory/new.md": "new", "tracker/board.md": "- [x] Write the importer\n" };
      agent.write({ ...deleted(lessons(lost)), ...changes });
      const run = await agent.backup();
      expect(run).toMatchObject(LOSS);
      expect(run.held.map(({ reason }) => reason)).toEqual(Array(lost).fill("loss"));
      expect(agent.stored()).toEqual({ ...agent.sources(), ...lessons(all) });
    },
  );

  const withStatus = each(lessons(20), (text) => `${text}\nPR #31 is still open.\n`);
  const chinese = {
    "memory/a.md": "脚本里的每个路径都要加引号",
    "memory/b.md": "编译器的版本必须固定下来",
  };
  it.each([
    ["a wipe, and one new note", lessons(4), { memory: null, "memory/new.md": prose("new") }],
    ["a wipe, and one long new note", lessons(4), { memory: null, "memory/a.md": prose("a", 60) }],
    ["a wipe of under 1 KB", notes(3), { memory: null, "memory/new.md": "A fresh start." }],
    ["a wipe of notes without spaces", chinese, { memory: null, "memory/c.md": "重新开始" }],
    [
      "a wipe of notes that each have a status line",
      { ...withStatus, ...LESSON },
      deleted(withStatus),
    ],
    ["a wipe beside other files", { ...lessons(20), ...data(70) }, deleted(lessons(20))],
    ["one of two files emptied", lessons(2, { lines: 20 }), { "memory/lesson-0.md": "" }],
    [
      "notes turned to NUL bytes",
      lessons(20),
      each(lessons(20), (text) => "\0".repeat(text.length)),
    ],
    [
      "the board and the log deleted",
      { ...LESSON, ...LOG, ...lessons(20, { folder: "tracker/briefs" }) },
      deleted({ ...BOARD, ...LOG }),
    ],
    ["a small index emptied", INDEXED, { [INDEX]: "" }],
    ["a small index blanked", INDEXED, { [INDEX]: " \r\n" }],
    [
      "an index of wiki links deleted",
      { ...INDEXED, [INDEX]: indexOf((n) => `[[Lesson-${n}|topic]]`) },
      { [INDEX]: null },
    ],
    [
      "an index deleted that repeats its notes' words",
      {
        ...INDEXED,
        [INDEX]: indexOf((n) => `lesson-${n}.md ${lessons(3)[`memory/lesson-${n}.md`]}`),
      },
      { [INDEX]: null },
    ],
    ["a quarter of the other files deleted", { ...lessons(20), ...data(20) }, deleted(data(5))],
  ])("is %s, and the backup keeps what went", async (_, files, damage) => {
    const agent = await GuardedAgent.backedUp({ ...BOARD, ...files });
    const before = agent.stored();
    agent.write(damage);
    expect(await agent.backup()).toMatchObject(LOSS);
    expect(agent.stored()).toMatchObject(before);
  });

  it.each([
    ["one line", () => "Nothing here.\n"],
    ["as much other text", (_: string, name: string) => prose(`other ${name}`, 12)],
  ])("is every note overwritten with %s, until it is accepted", async (_, rewrite) => {
    const agent = await withLessons(20, LOG);
    const good = agent.head();
    agent.write(each({ ...lessons(20), ...LOG }, rewrite));
    for (const days of [0, 2, 40]) {
      const run = await agent.backup({}, days * DAY);
      expect(run).toMatchObject({ status: 3, held: [] });
      expect(run.notices).toContainEqual(expect.objectContaining({ code: "loss", commit: good }));
    }
    expect(agent.stored()).toEqual(agent.sources());
    expect((await agent.backup({}, 0, { acceptLoss: true })).status).toBe(0);
    agent.write({ "memory/lesson-0.md": null });
    expect((await agent.backup()).status).toBe(0);
  });

  it.each([
    ["deleted", null],
    ["overwritten", "Nothing is known.\n"],
  ])("takes in a note of status that is %s along with the rest", async (_, left) => {
    const agent = await withLessons(4, { "memory/handoff.md": STATUS });
    const { gone } = await agent.backup({ ...deleted(lessons(4)), "memory/handoff.md": left });
    expect(gone.files).toContainEqual(
      expect.objectContaining({ path: "memory/handoff.md", level: "loss" }),
    );
  });

  it("is a small index deleted while some of its notes remain", async () => {
    const agent = await GuardedAgent.backedUp({ ...BOARD, ...INDEXED });
    const run = await agent.backup({ [INDEX]: null, ...deleted(lessons(2)) });
    expect(run).toMatchObject({ ...LOSS, held: [{ path: INDEX }] });
  });

  it("names the commit from before the wipe, whatever is deleted later", async () => {
    const agent = await withLessons(20);
    const good = agent.head();
    agent.write({ ...each(lessons(20), () => "oops\n"), "memory/z.md": prose("z", 2) });
    const { notices } = await agent.backup();
    expect(notices).toMatchObject([{ code: "loss", commit: good }]);
    agent.write({ "memory/z.md": null });
    const run = await agent.backup();
    expect(run.held).toMatchObject([{ path: "memory/z.md" }]);
    expect(run.notices).toMatchObject([{ code: "loss", commit: good }]);
  });

  it.each([
    ["{}", 200, {}],
    ['{"entities": []}', 8, {}],
    ["{}", 200, LESSON],
  ])("is a source's only store overwritten with %s (%i lines)", async (now, lines, more) => {
    const files = { "memory/memory.json": store("graph", lines), ...more };
    const agent = await GuardedAgent.backedUp({ ...BOARD, ...files });
    const good = agent.head();
    agent.write({ "memory/memory.json": now });
    for (const days of [0, 40])
      expect(await agent.backup({}, days * DAY)).toMatchObject({
        status: 3,
        notices: [{ code: "loss", commit: good }],
      });
    expect(await agent.backup(files, 40 * DAY)).toMatchObject({ status: 0 });
    expect(agent.stored()).toEqual({ "board.md": BOARD["tracker/board.md"], ...files });
  });

  it("adds up over a day, and the first notes return to the tip", async () => {
    const agent = await withLessons(60);
    agent.write(deleted(lessons(12)));
    expect((await agent.backup()).status).toBe(0);
    agent.write(deleted(lessons(23)));
    expect((await agent.backup({}, 23 * HOUR)).held).toHaveLength(23);
    expect(agent.stored()).toMatchObject(lessons(60));
  });

  it.each([
    [2, [0, 0, 0, 3]],
    [20, [0, 0, 0, 0]],
  ])("adds up over 30 days: a sixth goes every %i days", async (days, expected) => {
    const agent = await withLessons(60);
    const statuses = [];
    for (const [step, count] of [10, 19, 27, 33].entries()) {
      agent.write(deleted(lessons(count)));
      statuses.push((await agent.backup({}, step * days * DAY)).status);
    }
    expect(statuses).toEqual(expected);
  });

  it("stays open for the notes that have not returned", async () => {
    const agent = await withLessons(20);
    agent.write(deleted(lessons(10)));
    await agent.backup();
    agent.write(lessons(8));
    expect((await agent.backup({}, 40 * DAY)).held).toHaveLength(2);
    agent.write({ "memory/by-hand.md": Object.values(lessons(10)).slice(8).join("") });
    expect(await agent.backup()).toMatchObject(QUIET);
    expect(agent.stored()).toEqual(agent.sources());
  });
});

describe("tidying", () => {
  const long = lessons(6, { lines: 30 });
  const texts = Object.values(long);
  const statusNotes = Object.fromEntries(
    STATUS.split("\n", 24).map((line, n) => [`memory/work-${n}.md`, `${line}\n`]),
  );
  it.each([
    ["merging", long, { memory: null, "memory/all.md": `# All\n\n${texts.join("\n## Next\n")}` }],
    [
      "renaming",
      long,
      {
        memory: null,
        "memory/a/b.md": `# B\n${texts[0]}`,
        ...Object.fromEntries(texts.slice(1).map((text, n) => [`memory/${n}.txt`, text])),
      },
    ],
    [
      "unwrapping",
      { ...long, ...LOG },
      each({ ...long, ...LOG }, (text) => text.replaceAll("\n", " ")),
    ],
    [
      "wrapping and quoting",
      long,
      each(long, (text) => text.replace(/(\S+ \S+ \S+ \S+) /g, "$1\r\n> ")),
    ],
    [
      "moving notes to the tracker",
      long,
      { ...deleted(lessons(5)), "tracker/old.md": texts.slice(0, 5).join("") },
    ],
    ["deleting a copy", { ...long, "memory/copy.md": texts.join("") }, { "memory/copy.md": null }],
    [
      "moving status to the board",
      { ...LESSON, "memory/status.md": `# Status\n\n${STATUS}${STATUS.replaceAll("#", "#10")}` },
      { "memory/status.md": null, "tracker/board.md": "- [ ] Merge the pull requests\n" },
    ],
    ["clearing out status notes", { ...lessons(2), ...statusNotes }, deleted(statusNotes)],
    [
      "rotating the log",
      { ...LESSON, ...LOG },
      { "tracker/log.md": "", "tracker/log-1.md": LOG["tracker/log.md"] },
    ],
    [
      "renaming notes to another kind of name, with a line added",
      long,
      {
        memory: null,
        ...Object.fromEntries(
          texts.map((text, n) => [`memory/${n}.md.archived`, `ARCHIVED\n${text}`]),
        ),
      },
    ],
    [
      "minifying and renaming a store",
      { "memory/a.json": store("a", 50).replaceAll("\n", "\n".padEnd(80)) },
      { "memory/a.json": null, "memory/b.json": store("a", 50) },
    ],
    [
      "correcting the log's last entry",
      { ...LESSON, ...LOG },
      { "tracker/log.md": logOf("log", 39) + logOf("other", 1) },
    ],
    [
      "renaming the board",
      LESSON,
      { ...deleted(BOARD), "tracker/tasks.md": BOARD["tracker/board.md"] },
    ],
    ["rewriting the index", INDEXED, { [INDEX]: indexOf((n) => `See [[lesson-${n}]].`) }],
    ["renaming the index", INDEXED, { [INDEX]: null, "memory/INDEX.md": LINKS }],
    [
      "renaming and rewording the index",
      INDEXED,
      { [INDEX]: null, "memory/INDEX.md": indexOf((n) => `See [[lesson-${n}]].`) },
    ],
    ["deleting an index along with its notes", INDEXED, { [INDEX]: null, ...deleted(lessons(3)) }],
    [
      "deleting a MEMORY.md that lists no note",
      { ...INDEXED, [INDEX]: "Pin it.\n" },
      { [INDEX]: null },
    ],
    ["deleting 14 of 60 short notes", lessons(60), deleted(lessons(14))],
    ["deleting most of under 1 KB", notes(5), deleted(notes(4))],
    ["rewriting the only sentence", LESSON, { "memory/lesson.md": "Pin it." }],
    [
      "deleting 5 of 8 briefs",
      { ...LESSON, ...lessons(8, { folder: "tracker/briefs" }) },
      deleted(lessons(5, { folder: "tracker/briefs" })),
    ],
    [
      "moving other files",
      { ...LESSON, ...data(8) },
      {
        ...deleted(data(8)),
        ...Object.fromEntries(
          Object.keys(data(8)).map((name) => [name.replace("/", "/old/"), "{}"]),
        ),
      },
    ],
  ])("by %s raises nothing", async (_, files, change) => {
    const agent = await GuardedAgent.backedUp({ ...BOARD, ...files });
    agent.write(change);
    expect(await agent.backup()).toMatchObject(QUIET);
    expect(agent.stored()).toEqual(agent.sources());
  });

  it("by rotating the log with gzip raises nothing, then or later", async () => {
    const agent = await withLessons(2, { ...LOG, "tracker/plan.md": prose("plan", 2) });
    agent.write({ "tracker/log.md": "", "tracker/log-1.md.gz": gzipSync(LOG["tracker/log.md"]) });
    expect(await agent.backup()).toMatchObject(QUIET);
    agent.write({ "tracker/plan.md": prose("plan", 1) });
    expect(await agent.backup()).toMatchObject(QUIET);
  });

  it("that the owner asked for is never missed, however much it is and however late the run", async () => {
    const agent = await withLessons(10);
    agent.writeAsAsked({ ...deleted(lessons(8)), "memory/lesson-8.md": "# Left\n" });
    expect(await agent.backup({}, 3 * DAY)).toMatchObject(QUIET);
    agent.write({ "memory/lesson-8.md": "" });
    expect(await agent.backup({}, 4 * DAY)).toMatchObject(QUIET);
  });

  it("that the owner asked for may take the index away", async () => {
    const agent = await GuardedAgent.backedUp({ ...BOARD, ...INDEXED });
    agent.writeAsAsked({ [INDEX]: null });
    expect(await agent.backup()).toMatchObject(QUIET);
  });

  it("that the owner asked for excuses no other text of the same notes", async () => {
    const agent = await withLessons(10);
    agent.writeAsAsked(each(lessons(6), (text) => text.slice(20)));
    agent.write(deleted(lessons(6)));
    expect((await agent.backup()).status).toBe(3);
  });

  it("that the owner asked for, and took back, is missed the next time", async () => {
    const agent = await withLessons(10);
    agent.writeAsAsked(deleted(lessons(6)));
    await agent.backup();
    agent.writeAsAsked(lessons(6));
    await agent.backup();
    agent.write(deleted(lessons(6)));
    expect((await agent.backup()).status).toBe(3);
  });
});

describe("dropped text", () => {
  it.each([
    ["a log that is replaced", LOG, logOf("other", 25)],
    ["a log that loses its oldest entries", LOG, logOf("log", 40).split("\n").slice(3).join("\n")],
    ["a log that repeats itself", { "tracker/log.md": "entry\n".repeat(200) }, "entry\n".repeat(5)],
    ["a long note that is rewritten", { "memory/long.md": prose("long", 20) }, prose("new", 20)],
    ["a long note that is deleted", { "memory/long.md": prose("long", 20) }, null],
    ["a store that is emptied", { "memory/memory.jsonl": store("a", 50) }, ""],
    ["a store that is turned to NUL bytes", { "memory/a.json": store("a", 20) }, "\0".repeat(2000)],
    ["a task list that is reset", { "tracker/tasks.yaml": logOf("tasks", 20) }, "[]\n"],
    ["a file without an extension", { "memory/NOTES": prose("notes", 160) }, "x\n"],
  ])("of %s is backed up as it is, and listed for 30 days", async (_, file, now) => {
    const [name] = Object.keys(file);
    const agent = await withLessons(20, { ...file, "tracker/plan.md": prose("plan") });
    const dropped = { path: name.replace("tracker/", ""), commit: agent.head() };
    agent.write({ [name]: now });
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "file-shrank", ...dropped }],
    });
    expect(agent.stored()).toEqual(agent.sources());
    expect(await agent.backup({}, 29 * DAY)).toMatchObject({
      notices: [],
      gone: { files: [{ level: "dropped", ...dropped }] },
    });
    expect(await agent.backup({}, 31 * DAY)).toMatchObject(QUIET);
  });
});

/** The paths that are lost, and those that are dropped, after one change. */
async function judge(
  files: Files,
  change: Files,
  sources?: Parameters<typeof GuardedAgent.backedUp>[1],
) {
  const { gone } = await (await GuardedAgent.backedUp(files, sources)).backup(change);
  const at = (level: string) =>
    gone.files
      .filter((file) => file.level === level)
      .map(({ path }) => path)
      .sort();
  return { lost: at("loss"), dropped: at("dropped") };
}
const NEITHER = { lost: [], dropped: [] };

describe("deleted notes, whatever came instead", () => {
  const arrival = { "memory/new.md": prose("new", 125) };
  const reworded = (text: string) => text.replace(/(\S+ \S+ \S+ \S+) \S+/g, "$1 indeed");
  const merged = { "memory/all.md": reworded(Object.values(lessons(6)).join("")) };
  it.each<[string, Files, number]>([
    ["8 of 10 deleted", { ...deleted(lessons(8)), ...arrival }, 8],
    ["4 of 10 deleted", { ...deleted(lessons(4)), ...arrival }, 4],
    ["4 of 10 blanked", { ...each(lessons(4), () => "\n"), ...arrival }, 4],
    ["3 of 10 deleted", { ...deleted(lessons(3)), ...arrival }, 0],
    ["4 of 10 rewritten", each(lessons(4), (_, name) => prose(`other ${name}`)), 0],
    ["6 of 10 merged and reworded", { ...deleted(lessons(6)), ...merged }, 0],
  ])("%s", async (_, change, count) => {
    expect((await judge(lessons(10), change)).lost).toEqual(Object.keys(lessons(count)));
  });

  it.each([
    [23, 4],
    [25, 0],
  ])("2 of 10, and 2 more after %i hours, hold %i", async (hours, count) => {
    const agent = await withLessons(10);
    expect(await agent.backup({ ...deleted(lessons(2)), ...arrival })).toMatchObject(QUIET);
    expect((await agent.backup(deleted(lessons(4)), hours * HOUR)).held).toHaveLength(count);
  });
});

describe("the strings of a store", () => {
  const FACTS = prose("facts", 300).trim().split("\n");
  const rowsOf = (facts: unknown[]) =>
    facts.map((fact, n) => ({
      id: `3f2a9c1e-${1000 + n}-4b7d-9e21-${n}00a1b2c3d4`,
      at: new Date(n * 1_234_567).toISOString(),
      kind: "preference",
      fact,
    }));
  const json = (facts: unknown[]) => JSON.stringify(rowsOf(facts));
  const jsonLines = (facts: unknown[]) =>
    rowsOf(facts)
      .map((row) => `${JSON.stringify(row)}\n`)
      .join("");
  const byKey = (facts: unknown[]) => JSON.stringify({ ...facts });

  /** It gets there by changing a database of all the facts, whose text stays in the free pages. */
  function sqlite(facts: unknown[]): Buffer {
    const file = `${scratchDir()}/facts.db`;
    const db = new Database(file);
    db.exec("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; CREATE TABLE facts (id, fact)");
    for (const rows of [FACTS, facts]) {
      db.exec("DELETE FROM facts");
      db.prepare("INSERT INTO facts SELECT value ->> 'id', value ->> 'fact' FROM json_each(?)").run(
        json(rows),
      );
    }
    db.close();
    return fs.readFileSync(file);
  }

  describe.each([
    ["memory/memory.json", json],
    ["memory/by-key.json", byKey],
    ["memory/memory.jsonl", jsonLines],
    ["memory/memory.db", sqlite],
    ["memory/memory.data", sqlite],
  ])("%s", (path, write) => {
    it.each<[string, unknown[], boolean]>([
      ['all become "undefined"', FACTS.map(() => "undefined"), true],
      ["all become null", FACTS.map(() => null), true],
      ["all become other text", prose("other", 300).split("\n"), true],
      ["all go", [], true],
      ["half go", FACTS.slice(150), true],
      ["a tenth go", FACTS.slice(30), false],
      ["all change places", FACTS.toReversed(), false],
      ["each gains a word", FACTS.map((fact) => `Always ${fact}`), false],
    ])("%s", async (_, now, isLoss) => {
      const found = await judge({ ...lessons(4), [path]: write(FACTS) }, { [path]: write(now) });
      expect(found).toEqual({ lost: isLoss ? [path] : [], dropped: [] });
    });
  });

  const [PATH, STATE] = ["memory/memory.json", "memory/state.json"];
  const [all, none] = [{ [PATH]: json(FACTS) }, { [PATH]: json(FACTS.map(() => "undefined")) }];
  const numbers = (from: number) =>
    JSON.stringify(Array.from({ length: 3000 }, (_, n) => from + n));
  const words = jsonLines(FACTS.map((fact) => fact.replaceAll(" ", "")));
  const state = (seed: string) => ({ [STATE]: store(seed, 6) });
  const single = Object.fromEntries(
    FACTS.slice(0, 40).map((fact, n) => [`memory/${n}.json`, json([fact.repeat(5)])]),
  );
  it.each<[string, () => [Files, Files], object]>([
    [
      "beside far more notes are dropped",
      () => [{ ...lessons(200), ...all }, none],
      { dropped: [PATH] },
    ],
    [
      "hide no wipe of the notes",
      () => [{ ...lessons(2), ...all }, deleted(lessons(2))],
      { lost: Object.keys(lessons(2)) },
    ],
    ["may move into a database", () => [all, { [PATH]: null, "memory/a.db": sqlite(FACTS) }], {}],
    ["may move into a note", () => [all, { [PATH]: null, "memory/a.md": FACTS.join("\n") }], {}],
    [
      "may be rotated with gzip",
      () => [
        { "memory/a.jsonl": words },
        { "memory/a.jsonl": "", "memory/a.jsonl.1.gz": gzipSync(words) },
      ],
      {},
    ],
    [
      "count within a database of many files",
      () => [{ "memory/chroma.sqlite3": sqlite(FACTS) }, { "memory/chroma.sqlite3": sqlite([]) }],
      { lost: ["memory/chroma.sqlite3"] },
    ],
    ["may be escaped", () => [all, { [PATH]: json(FACTS).replaceAll("e", "\\u0065") }], {}],
    ["that are one file each may lose one", () => [single, { "memory/0.json": null }], {}],
    [
      "are not its numbers",
      () => [{ ...LESSON, [PATH]: numbers(1000) }, { [PATH]: numbers(5000) }],
      {},
    ],
    [
      "may be missing, and its wipe is still a loss",
      () => [{ [PATH]: numbers(0) }, { [PATH]: "[]" }],
      { lost: [PATH] },
    ],
    [
      "that are a few words may change",
      () => [{ [STATE]: '["idle"]' }, { [STATE]: '["run-1"]' }],
      {},
    ],
    [
      "that churn are no part of a wipe",
      () => [
        { ...lessons(4), ...state("a") },
        { ...deleted(lessons(4)), ...state("b") },
      ],
      { lost: Object.keys(lessons(4)) },
    ],
    [
      "in an index are no copy of the notes",
      () => [
        { "memory/a.md": FACTS.join("\n"), "memory/index.db": sqlite(FACTS) },
        { "memory/a.md": null },
      ],
      { lost: ["memory/a.md"] },
    ],
    [
      "are lost with a damaged page",
      () => [{ "memory/a.db": sqlite(FACTS) }, { "memory/a.db": sqlite(FACTS).fill(0, 4096) }],
      { lost: ["memory/a.db"] },
    ],
  ])("%s", async (_, make, expected) => {
    expect(await judge(...make())).toEqual({ ...NEITHER, ...expected });
  });

  it("add up over a day", async () => {
    const agent = await GuardedAgent.backedUp({ "memory/a.db": sqlite(FACTS) });
    expect(await agent.backup({ "memory/a.db": sqlite(FACTS.slice(50)) })).toMatchObject(QUIET);
    expect(await agent.backup({ "memory/a.db": sqlite(FACTS.slice(100)) }, HOUR)).toMatchObject(
      LOSS,
    );
  });
});

describe("a database of many files", () => {
  const tables = Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((n) => [`memory/db/00000${n}.ldb`, prose(`${n}`, 30)]),
  );
  const old = {
    ...tables,
    "memory/db/000007.log": prose("log", 200),
    "memory/db/MANIFEST-000008": "a",
  };
  const fresh = { "memory/db": null, "memory/db/MANIFEST-000010": "b" };
  it.each<[string, Files, boolean]>([
    ["compacts", { ...fresh, "memory/db/000009.ldb": Buffer.alloc(6000, 7) }, false],
    ["is made anew", fresh, true],
    ["is deleted", { "memory/db": null }, true],
  ])("that %s", async (_, change, isLoss) => {
    const agent = await withLessons(4, old);
    expect(await agent.backup(change)).toMatchObject(isLoss ? LOSS : QUIET);
  });
});

describe("a tool's own folder", () => {
  const setupOf = (name: string) => [
    { kind: "memory", name, path: "/home/tool", policy: "setup" } as const,
  ];
  const under = (folder: string, files: Files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
  const skills = (count: number, folder = "skills"): Files =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [
        [`${folder}/s${n}/SKILL.md`, prose(`skill ${n}`)],
        [`${folder}/s${n}/run.py`, `print(${n})\n`],
      ]).flat(),
    );
  const CLAUDE = {
    ...skills(12),
    "CLAUDE.md": "Be brief.\n",
    "rules/brief.md": "Be brief.\n",
    "settings.json": '{ "model": "opus" }\n',
    "plans/old.md": prose("plan", 300),
  };
  it.each<[string, Files, string[]]>([
    ["small settings are deleted", { "settings.json": null }, ["settings.json"]],
    ["small settings are reset", { "settings.json": "{}\n" }, ["settings.json"]],
    ["an instruction is blanked", { "CLAUDE.md": "\n" }, ["CLAUDE.md"]],
    ["an instruction that another repeats is deleted", { "CLAUDE.md": null }, ["CLAUDE.md"]],
    [
      "one skill goes and another comes",
      { "skills/s0/SKILL.md": null, "skills/x/SKILL.md": "New.\n" },
      ["skills/s0/SKILL.md"],
    ],
    ["a setting is changed", { "settings.json": '{ "model": "m-4" }\n' }, []],
    ["an instruction is renamed", { "rules/brief.md": null, "rules/short.md": "Be brief.\n" }, []],
    ["an old plan is cleared", { plans: null }, []],
  ])("where %s", async (_, change, told) => {
    const [before, after] = [CLAUDE, change].map((files) => under("memory-claude-code", files));
    expect(await judge(before, after, setupOf("claude-code"))).toEqual({
      lost: [],
      dropped: told.map((path) => `memory-claude-code/${path}`),
    });
  });

  it.each([
    ["archives", skills(5, "skills/.archive"), 0],
    ["loses", {}, 10],
  ])("where Hermes %s 5 of 12 skills", async (_, archived, count) => {
    const change = { ...deleted(skills(5)), ...archived };
    const [before, after] = [skills(12), change].map((files) => under("memory-hermes", files));
    expect(await judge(before, after, setupOf("hermes"))).toMatchObject({
      lost: { length: count },
      dropped: [],
    });
  });

  it("where Codex prunes an extension's resources", async () => {
    const resources = lessons(8, { folder: "memory/extensions/chronicle/resources" });
    const sources = [{ kind: "memory", path: "/home/.codex/memories" } as const];
    expect(await judge({ ...lessons(2), ...resources }, deleted(resources), sources)).toEqual(
      NEITHER,
    );
  });
});
