import fs from "node:fs";
import { expect, it } from "vitest";
import { BOARD, deleted, LESSON, notes, TestAgent } from "../support/agent.ts";
import { clockOffBy } from "../support/clock.ts";

const HOUR_MS = 3_600_000;
const withNotes = (count: number) => TestAgent.backedUp({ ...BOARD, ...notes(count) });
const after = (hours: number) => ({ env: clockOffBy(hours * HOUR_MS) });

it.each([
  [23, 60],
  [97, 100],
  [15, 60],
  [5, 6],
])(
  "holds %i of %i notes that vanish at once, and lets other changes through",
  async (lost, total) => {
    const agent = await withNotes(total);
    const changes = { "memory/new.md": "new", [`memory/note-${total - 1}.md`]: "edited" };
    agent.write({ ...deleted(notes(lost)), ...changes });
    const run = await agent.backup();
    expect(run.status).toBe(3);
    expect(run.held.map(({ reason }) => reason)).toEqual(Array(lost).fill("loss"));
    expect(agent.remote.files()).toMatchObject({ ...notes(total), ...changes });
  },
);

it.each([
  [2, 60],
  [14, 60],
  [4, 5],
])("mirrors the deletion of %i of %i notes", async (lost, total) => {
  const agent = await withNotes(total);
  agent.write(deleted(notes(lost)));
  expect((await agent.backup()).status).toBe(0);
  expect(agent.remote.files()).toEqual(agent.sources());
});

it("holds 23 of 60 notes that vanish over a day, the first ones too", async () => {
  const agent = await withNotes(60);
  agent.write(deleted(notes(12)));
  expect((await agent.backup()).status).toBe(0);
  agent.write(deleted(notes(23)));
  expect((await agent.backup([], after(23))).held).toHaveLength(23);
  expect(agent.remote.files()).toMatchObject(notes(60));
});

it("forgets deletions that are older than a day", async () => {
  const agent = await withNotes(60);
  agent.write(deleted(notes(12)));
  await agent.backup();
  agent.write(deleted(notes(23)));
  expect((await agent.backup([], after(25))).status).toBe(0);
});

it("does not bring back a deleted note that the owner has purged since", async () => {
  const agent = await withNotes(20);
  agent.write(deleted(notes(1)));
  await agent.backup();
  agent.remote.rewind(agent.remote.git("commit-tree", "HEAD^{tree}", "-m", "Purged"));
  agent.write(deleted(notes(10)));
  expect((await agent.backup()).held).toHaveLength(9);
  expect(agent.remote.holds("Rule 0:")).toBe(false);
});

it("ends a hold only when the files return, or with --accept-loss", async () => {
  const agent = await withNotes(20);
  agent.write(deleted(notes(10)));
  await agent.backup();
  agent.write(notes(8));
  expect((await agent.backup([], after(24 * 30))).held).toHaveLength(2);
  agent.write(notes(10));
  expect((await agent.backup()).status).toBe(0);

  agent.write(deleted(notes(10)));
  expect((await agent.backup()).status).toBe(3);
  expect((await agent.backup(["--accept-loss"])).status).toBe(0);
  expect(agent.remote.files()).toEqual(agent.sources());
  expect((await agent.backup()).status).toBe(0);
});

it("keeps a hold when its state file is lost", async () => {
  const agent = await withNotes(20);
  agent.write(deleted(notes(10)));
  await agent.backup();
  fs.rmSync(agent.statePath(), { recursive: true });
  expect((await agent.backup()).held).toHaveLength(10);
});

it.each([60, 2])("holds all %i files of a source when each is cut to 0 bytes", async (count) => {
  const agent = await withNotes(count);
  agent.write(Object.fromEntries(Object.keys(notes(count)).map((name) => [name, ""])));
  const run = await agent.backup();
  expect(run.held.map(({ detail }) => detail)).toEqual(Array(count).fill("emptied"));
  expect(agent.remote.files()).toMatchObject(notes(count));
});

it("mirrors 5 of 8 finished briefs, and holds 7 of 8", async () => {
  const agent = await TestAgent.backedUp({ ...LESSON, ...notes(8, "tracker/briefs") });
  agent.write(deleted(notes(5, "tracker/briefs")));
  expect((await agent.backup()).status).toBe(0);
  agent.write(deleted(notes(7, "tracker/briefs")));
  expect((await agent.backup()).held).toHaveLength(7);
});

it("mirrors the clearing out of 24 notes that held status claims", async () => {
  const status = Object.fromEntries(
    Array.from({ length: 24 }, (_, n) => [`memory/work-${n}.md`, `PR #${n + 1} is still open.\n`]),
  );
  const agent = await TestAgent.backedUp({ ...BOARD, ...notes(39), ...status });
  agent.write(deleted(status));
  expect((await agent.backup()).status).toBe(0);
  expect(agent.remote.files()).toEqual(agent.sources());
});

it("does not count moved files, edited on the way or not", async () => {
  const agent = await withNotes(20);
  const renamed = Object.entries(notes(10)).map(([name, text]) => [
    name.replace("note-", "rule-"),
    text,
  ]);
  const edited = Object.keys(notes(20, "memory/old"))
    .slice(10)
    .map((name) => [name, `${name}, reworded`]);
  agent.write({ ...deleted(notes(20)), ...Object.fromEntries([...renamed, ...edited]) });
  expect((await agent.backup()).status).toBe(0);
  expect(agent.remote.files()).toEqual(agent.sources());
});

it("does not let one copy explain the loss of many equal files", async () => {
  const same = Object.fromEntries(Object.keys(notes(20)).map((name) => [name, "same"]));
  const agent = await TestAgent.backedUp({ ...BOARD, ...same });
  agent.write({ ...deleted(same), "memory/copy.md": "same" });
  expect((await agent.backup()).held).toHaveLength(19);
});

it("judges each memory folder by itself, also one taken out of the config", async () => {
  const agent = new TestAgent({ ...notes(40, "tracker"), ...notes(100), ...notes(6, "small") });
  agent.configure({ memory: ["~/memory", "small=~/small"] });
  await agent.backup();
  agent.configure();
  expect((await agent.backup()).held).toHaveLength(6);
  expect((await agent.backup()).held).toHaveLength(6);
});

it("drops newly excluded files from the tip, and does not count them", async () => {
  const agent = await TestAgent.backedUp({ ...BOARD, ...LESSON, ...notes(20, "memory/drafts") });
  agent.configure({ exclude: "drafts/" });
  expect(await agent.backup()).toMatchObject({
    status: 0,
    skipped: [{ path: "memory/drafts", reason: "excluded" }],
  });
  expect(Object.keys(agent.remote.files())).toEqual(["board.md", "memory/lesson.md"]);
});

it("backs up a log that lost most of its lines, and names its last whole version", async () => {
  const agent = await TestAgent.backedUp({ ...LESSON, "tracker/log.md": "entry\n".repeat(200) });
  const whole = agent.remote.head();
  agent.write({ "tracker/log.md": "entry\n".repeat(5) });
  expect(await agent.backup()).toMatchObject({
    status: 0,
    notices: [{ code: "file-shrank", path: "log.md", commit: whole }],
  });
  expect(agent.remote.files()).toEqual(agent.sources());
});
