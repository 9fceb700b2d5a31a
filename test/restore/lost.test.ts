/** `restore --lost` brings back what was lost and nothing else, and never replaces newer text. */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, it } from "vitest";
import { BOARD, deleted, TestAgent } from "../support/agent.ts";
import { madeUpToken } from "../support/credentials.ts";
import { TestMachine } from "../support/machine.ts";
import { lessons, logOf, prose } from "../support/prose.ts";
import { scratchDir } from "../support/scratch.ts";
import { filesIn, paste, restoreFrom, TAKE_OVER, TARGETS, userFiles } from "./support.ts";

const withLessons = (more = {}) => TestAgent.backedUp({ ...BOARD, ...lessons(8), ...more });

/** A folder with a git that writes down how it was called. */
function gitSpy(log: string): string {
  const dir = scratchDir();
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  fs.writeFileSync(`${dir}/git`, `#!/bin/sh\necho "$@" >>'${log}'\nexec '${real}' "$@"\n`, {
    mode: 0o755,
  });
  return dir;
}

it("leaves a held log, an edited note and a renamed one as they are", async () => {
  const agent = await withLessons({ "tracker/log.md": logOf("log", 5) });
  const newer = {
    "tracker/log.md": `${logOf("log", 6)}${madeUpToken()}\n`,
    "memory/lesson-6.md": prose("memory/lesson-6.md", 9) + prose("edit", 1),
    "memory/lesson-7.md": null,
    "memory/renamed.md": `# Renamed\n${prose("memory/lesson-7.md")}`,
  };
  agent.write(newer);
  const expected = agent.sources();
  agent.write(deleted(lessons(5)));
  expect(paste(agent.machine, (await agent.run("backup")).stdout)).toContain("restored 5 files");
  expect(agent.sources()).toEqual(expected);
  expect(await agent.backup()).toMatchObject({ held: [{ reason: "secret" }], notices: [] });
});

it("brings back a note that was held for a secret, and then overwritten with the rest", async () => {
  const agent = await withLessons();
  const name = "memory/lesson-0.md";
  agent.write({ [name]: `${prose(name)}${madeUpToken()}\n` });
  await agent.backup();
  agent.write(Object.fromEntries(Object.keys(lessons(8)).map((path) => [path, "Nothing.\n"])));
  paste(agent.machine, (await agent.run("backup")).stdout);
  expect(agent.sources()[name]).toContain(prose(name));
  expect((await agent.backup()).outcome).toBe("verified");
});

it("brings back what another source dropped in the same run, and not what went before", async () => {
  const briefs = lessons(8, { folder: "tracker/briefs", lines: 30 });
  const [earlier, along] = Object.keys(briefs);
  const agent = await withLessons(briefs);
  agent.write({ [earlier!]: null });
  await agent.backup();
  agent.write({ ...deleted(lessons(8)), [along!]: null });
  await agent.backup();
  await agent.machine.must(["restore", agent.name, "--lost"]);
  const sources = agent.sources();
  const has = (path: string) => path.replace("tracker/", "") in sources;
  expect([has(earlier!), has(along!)]).toEqual([false, true]);
});

it("fills what was blanked or cut short, and puts the rest back among the newer text", async () => {
  const agent = await withLessons();
  const newer = { "memory/lesson-3.md": "A new index.\n" };
  agent.write({
    "memory/lesson-0.md": "",
    "memory/lesson-1.md": "\0".repeat(600),
    "memory/lesson-2.md": prose("memory/lesson-2.md").slice(0, 99),
    ...newer,
  });
  await agent.backup();
  const before = userFiles(agent.machine);
  expect((await agent.run("restore", "--lost", "--dry-run")).stdout).toContain("would restore 4");
  expect(userFiles(agent.machine)).toEqual(before);

  expect((await agent.run("restore", "--lost")).status).toBe(0);
  const both = { "memory/lesson-3.md": `${prose("memory/lesson-3.md")}A new index.\n` };
  expect(agent.sources()).toEqual({
    "board.md": BOARD["tracker/board.md"],
    ...lessons(8),
    ...both,
  });
  expect(agent.remote.files()).toEqual(agent.sources());
  expect((await agent.run("restore", "--lost")).stdout).toContain("Nothing is lost");
});

it("joins a wiped index with the new one", async () => {
  const entries = Object.keys(lessons(8))
    .map((name) => `- [${name}](${name.slice(7)})\n`)
    .join("");
  const agent = await withLessons({ "memory/MEMORY.md": entries });
  const before = agent.sources();
  agent.write({ memory: null, "memory/MEMORY.md": "- [New](new.md)\n", "memory/new.md": "New.\n" });
  await agent.backup();
  expect((await agent.run("restore", "--lost")).status).toBe(0);
  expect(agent.remote.files()).toEqual({
    ...before,
    "memory/MEMORY.md": `${entries}- [New](new.md)\n`,
    "memory/new.md": "New.\n",
  });
});

it.each([
  [
    "was edited since",
    "Pin the C compiler.\nLint first.\nTest last.\n",
    "Pin the C compiler.\nAsk Ada about the quota.\nLint first.\nTest last.\n",
  ],
  ["is all NULs", "\0".repeat(30), "Pin the compiler.\nAsk Ada about the quota.\nLint first.\n"],
])("puts a line that search found back into a note that %s", async (_, now, whole) => {
  const agent = await withLessons({
    "memory/a.md": "Pin the compiler.\nAsk Ada about the quota.\nLint first.\n",
  });
  const before = agent.sources();
  agent.write({ "memory/a.md": "Pin the compiler.\nLint first.\n" });
  await agent.backup();
  agent.write({ "memory/a.md": now });
  paste(agent.machine, (await agent.machine.run(["search", "quota", "--history"])).stdout);
  expect(agent.sources()).toEqual({ ...before, "memory/a.md": whole });
});

it("judges an open loss once, and not again at each idle run", async () => {
  const agent = await withLessons();
  agent.write(deleted(lessons(4)));
  for (let run = 0; run < 2; run += 1) await agent.backup();
  const log = agent.machine.path("git.log");
  const env = { PATH: `${gitSpy(log)}:${agent.machine.env.PATH}` };
  expect(await agent.backup([], { env })).toMatchObject({
    status: 3,
    held: { length: 4 },
    changed: false,
  });
  // The guard reads all text through this one command.
  expect(fs.readFileSync(log, "utf8")).toMatch(/ fetch /);
  expect(fs.readFileSync(log, "utf8")).not.toContain("--batch");
});

it("brings back the newest version of each note, from whichever snapshot has it", async () => {
  const agent = await withLessons();
  const edited = { "memory/lesson-1.md": prose("memory/lesson-1.md", 11) };
  agent.write({ "memory/lesson-0.md": null, ...edited });
  expect((await agent.backup()).status).toBe(0);
  agent.write(deleted(lessons(3)));
  await agent.backup();
  await agent.run("restore", "--lost");
  expect(filesIn(agent.machine, "memory")).toEqual(
    Object.fromEntries(
      Object.entries({ ...lessons(8), ...edited }).map(([name, text]) => [name.slice(7), text]),
    ),
  );
});

it("brings back a source that is missing, which fails every run", async () => {
  const agent = await withLessons({ "memory/graph.json": "{}" });
  const before = agent.sources();
  agent.write({ memory: null });
  expect((await agent.run("restore", "--lost")).status).toBe(0);
  expect(agent.sources()).toEqual(before);
});

it("keeps both texts within a source that is one file", async () => {
  const agent = new TestAgent({ ...BOARD, "NOTES.md": prose("old", 30) });
  agent.configure({ memory: "~/NOTES.md" });
  await agent.backup();
  agent.write({ "NOTES.md": "A fresh start.\n" });
  expect((await agent.run("restore", "--lost")).status).toBe(0);
  expect(agent.remote.files()["memory/NOTES.md"]).toBe(`${prose("old", 30)}A fresh start.\n`);
});

it("brings back a followed link's notes, behind the link", async () => {
  const agent = new TestAgent({ ...BOARD, ...lessons(8), ...lessons(3, { folder: "shared" }) });
  agent.link("memory/shared", "../shared");
  agent.configure({ follow: "memory/shared" });
  await agent.backup();
  const before = filesIn(agent.machine, "shared");
  agent.write(deleted(lessons(3, { folder: "shared" })));
  expect((await agent.run("restore", "--lost")).status).toBe(0);
  expect(filesIn(agent.machine, "shared")).toEqual(before);
});

it("brings back dropped text by the command that status lists, whatever the file's name", async () => {
  const [name, long] = ["memory/-it's a\nnote.md", prose("long", 20)];
  const agent = await withLessons({ [name]: long });
  agent.write({ [name]: prose("long", 2), "memory/lesson-0.md": prose("newer") });
  expect((await agent.backup()).status).toBe(0);
  paste(agent.machine, (await agent.run("status")).stdout);
  expect(agent.sources()).toMatchObject({ [name]: long, "memory/lesson-0.md": prose("newer") });
  expect((await agent.run("status")).stdout).not.toContain("dropped");
});

it("is needed on a new machine, where the notes were wiped on the web after the last run", async () => {
  const agent = await withLessons();
  agent.remote.commit(deleted(lessons(6)));
  const fresh = new TestMachine();
  const restored = await restoreFrom(agent.remote, fresh, ...TARGETS, ...TAKE_OVER);
  expect(restored.status, restored.output).toBe(3);
  paste(fresh, (await fresh.run(["backup", agent.name])).stdout);
  expect(filesIn(fresh, "memory")).toEqual(filesIn(agent.machine, "memory"));
  expect((await fresh.backup(agent.name)).outcome).toBe("verified");
});

it("follows the agent to a new machine", async () => {
  const agent = await withLessons();
  agent.write(Object.fromEntries(Object.keys(lessons(8)).map((name) => [name, "Nothing here."])));
  await agent.backup();
  const fresh = new TestMachine();
  const moved = await restoreFrom(agent.remote, fresh, ...TARGETS, ...TAKE_OVER);
  expect(moved).toMatchObject({ status: 3, stdout: expect.stringContaining("A loss was open") });
  await fresh.must(["restore", "scout", "--lost"]);
  const texts = Object.values(filesIn(fresh, "memory"));
  expect(texts.sort()).toEqual(
    Object.values(lessons(8))
      .map((text) => `${text}Nothing here.`)
      .sort(),
  );
});

it("is not needed for a plain restore to name what the backup was holding back", async () => {
  const agent = await withLessons();
  const live = { "memory/lesson-0.md": madeUpToken(), "memory/new.md": madeUpToken() };
  agent.write(live);
  await agent.backup();
  const elsewhere = await restoreFrom(agent.remote, new TestMachine(), ...TARGETS);
  expect(elsewhere.status).toBe(3);
  expect(elsewhere.stdout).toMatch(/old memory\/lesson-0\.md .*secret/);
  expect(elsewhere.stdout).toMatch(/missing memory\/new\.md .*secret/);
  await agent.run("restore");
  expect(agent.sources()).toMatchObject(live);
});
