import { createHash } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { hasText } from "../../agent-runner/src/backup/purge-check.ts";
import { BOARD, LESSON, TestAgent } from "../support/agent.ts";
import { git, TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles } from "../support/scratch.ts";

const SECRET = "marmalade-4711";
const NOTE = "memory/vault.md";
const note = (word: string) =>
  `Quote every path.\nThe vault opens with ${word}.\nPin the compiler.\n`;
const CLEAN = note("the key on the hook");

const purge = (agent: TestAgent, input = SECRET, flags = ["--yes"]) =>
  agent.machine.run(["purge", "scout", ...flags], { input });

const leaked = () => TestAgent.backedUp({ ...BOARD, ...LESSON, [NOTE]: note(SECRET) });

async function purged(agent: TestAgent): Promise<void> {
  agent.write({ [NOTE]: CLEAN });
  expect(await purge(agent)).toMatchObject({ status: 0, stdout: expect.stringContaining("gone") });
}

function isInRemote({ remote }: TestAgent, text = SECRET): boolean {
  git(remote.dir, "gc", "--quiet", "--prune=now");
  return remote.holds(text);
}

function isInState(agent: TestAgent): boolean {
  const objects = git(agent.statePath("cache.git"), "cat-file", "--batch-all-objects", "--batch");
  return (objects + JSON.stringify(readFiles(agent.statePath()))).includes(SECRET);
}

/** All that a history says, but for its ids. */
const storyOf = ({ remote }: TestAgent, tip: string) =>
  remote
    .git("log", "--patch", "--date=raw", "--format=%an <%ae> %ad %cn <%ce> %cd%n%B", tip)
    .replace(/^index .*\n/gm, "");

describe("purge", () => {
  it("puts a mark in the place of a secret in the first snapshot, and changes nothing else", async () => {
    const agent = await leaked();
    agent.write({ "memory/old.md": "A note that is deleted later.\n" });
    await agent.backup();
    agent.remote.commit({ "memory/wéb.md": "From the web.\n" }, `Edit\n\n: it had ${SECRET}`);
    await agent.run("pull", "--yes");
    expect(await purge(agent)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`still has that text, in ${NOTE}`),
    });
    agent.write({ [NOTE]: CLEAN, "memory/old.md": null });
    expect(await purge(agent, SECRET, [])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining("new ids to 4 snapshots"),
    });
    const [before, oldIds] = [storyOf(agent, "HEAD"), agent.remote.commits()];
    expect(before).toContain(SECRET);

    const { status, output } = await purge(agent, `${SECRET}\r\n`);
    expect([status, output.includes(SECRET)]).toEqual([0, false]);
    expect(storyOf(agent, "HEAD^")).toBe(before.replaceAll(SECRET, "[purged]"));
    expect([isInRemote(agent), isInState(agent)]).toEqual([false, false]);
    expect(agent.remote.files()).toEqual(agent.sources());
    const record = agent.remote.git("show", "HEAD");
    const manifest = JSON.parse(agent.remote.git("show", "HEAD:.memkeep/manifest.json"));
    expect(manifest).toMatchObject({ purges: 1, purgedPaths: [NOTE] });
    const hash = createHash("sha256").update(SECRET).digest("hex").slice(0, 16);
    expect([hash, ...oldIds].filter((each) => record.includes(each))).toEqual([]);
    expect(await agent.backup()).toMatchObject({ status: 0, changed: false, notices: [] });

    agent.write({ "memory/again.md": `PR #3 is still open, with ${SECRET}\n` });
    expect((await agent.backup()).held).toMatchObject([{ reason: "purged", line: 1 }]);
    const { output: swept } = await agent.run("sweep");
    expect([swept.includes("text that was purged"), swept.includes(SECRET)]).toEqual([true, false]);
    agent.write({ "tracker/board.md": `- [ ] Call ${SECRET}\n` });
    const { output: board } = await agent.run("board");
    expect([board.includes("text that was purged"), board.includes(SECRET)]).toEqual([true, false]);
  });

  it("marks a text that JSON wrote with escapes, and an old disk then holds every spelling", async () => {
    const facts = (name: string) => ({ "memory/facts.json": `{"customer": "${name}"}\n` });
    const agent = await TestAgent.backedUp({ ...BOARD, ...facts("J\\u00fcrgen M\\u00FCller") });
    const image = agent.copyHome();
    expect((await purge(agent, "Jürgen Müller")).stderr).toContain("text, in memory/facts.json");
    agent.write(facts("number 7"));
    expect((await purge(agent, "Jürgen Müller")).stdout).toContain("is gone");
    expect(isInRemote(agent, "rgen M")).toBe(false);
    image.write({ "memory/late.md": "Jürgen Müller pays late.\n" });
    const { held, notices } = await image.backup();
    expect(held.map(({ reason }) => reason)).toEqual(["purged", "purged"]);
    expect(notices.map(({ code }) => code)).not.toContain("history-rewound");
  });

  it("names each file in which search or the guard would still find the text", async () => {
    const log = "An entry.\n".repeat(500);
    const agent = await TestAgent.backedUp({ ...BOARD, [NOTE]: note(SECRET), "memory/a.log": log });
    agent.write({ "memory/a.log": log + SECRET.toUpperCase() });
    await agent.backup();
    agent.write({ [NOTE]: CLEAN, "memory/a.log": log, "memory/b.md": "marma\u00adlade\u20134711" });
    for (const { status, output } of [await purge(agent), await purge(agent)]) {
      expect([status, output.includes("gone")]).toEqual([1, false]);
      expect(output).toContain("letter case or spelling, in memory/a.log, memory/b.md.");
    }
    expect(isInRemote(agent)).toBe(false);
  });

  it.each<[string, Buffer, boolean]>([
    ["wrapped", Buffer.from("Ask Jürgen\r\n  Müller."), true],
    ["in UTF-32", Buffer.from([..."Jürgen Müller"].join("\0\0\0")), true],
    ["escaped, in capitals", Buffer.from("J\\u00dcRGEN\\tM\\u00dcLLER"), true],
    ["as words that lie apart", Buffer.from("Jürgen met Müller."), false],
  ])("checks for a text that is %s", (_, content, isFound) => {
    expect(hasText(content, "Jürgen Müller")).toBe(isFound);
  });

  it("takes out a file's name that an earlier purge has recorded", async () => {
    const name = "memory/customer-zorblax.md";
    const agent = await TestAgent.backedUp({ ...BOARD, ...LESSON, [name]: "Zorblax pays late.\n" });
    const image = agent.copyHome();
    agent.write({ [name]: null });
    expect((await purge(agent, "Zorblax")).stderr).toContain(`or spelling, in ${name}.`);
    expect((await purge(agent, "zorblax")).stdout).toContain("is gone");
    expect(await agent.backup()).toMatchObject({ status: 0, notices: [] });
    // A machine that slept through both purges has the file under its old name only.
    const codes = (await image.backup()).notices.map(({ code }) => code);
    expect(codes.filter((code) => /^(purge|history)-/.test(code))).toEqual([]);
    expect(isInRemote(agent, "orblax")).toBe(false);
  });

  it("names the rule of the config that has the text", async () => {
    const agent = await leaked();
    agent.write({ [NOTE]: CLEAN });
    const config = agent.machine.path(".config/memkeep/agents/scout.toml");
    const settings = fs.readFileSync(config, "utf8");
    fs.writeFileSync(config, `exclude = ["/memory/${SECRET}.md"]\n${settings}`);
    expect((await purge(agent)).stderr).toContain("in the config, under exclude,");
    fs.writeFileSync(config, `exclude = ["/memory/marma*.md"]\n${settings}`);
    await purged(agent);
    expect(isInRemote(agent)).toBe(false);
  });

  it("moves the agent's tags along", async () => {
    const agent = await leaked();
    const { dir } = agent.remote;
    git(dir, "tag", "light");
    git(dir, "tag", "-m", `Before ${SECRET} went`, "noted");
    await purged(agent);
    expect(isInRemote(agent)).toBe(false);
    expect(git(dir, "tag", "-n", "--list", "noted")).toMatch(/Before \[purged\] went/);
    git(dir, "update-ref", "HEAD", "noted^{commit}");
    expect(agent.remote.files()[NOTE]).toBe(note("[purged]"));
    git(dir, "update-ref", "HEAD", "light");
    expect(agent.remote.files()[NOTE]).toBe(note("[purged]"));
  });

  it("names the other refs that have the text, and does not say that it is gone", async () => {
    const agent = await TestAgent.backedUp();
    git(agent.remote.dir, "branch", "innocent");
    agent.write({ [NOTE]: note(SECRET) });
    await agent.backup();
    for (const ref of ["refs/heads/copy", "refs/pull/1/head"])
      git(agent.remote.dir, "update-ref", ref, "HEAD");
    agent.write({ [NOTE]: CLEAN });
    for (const { status, output } of [await purge(agent), await purge(agent)]) {
      expect([status, output.includes("gone")]).toEqual([1, false]);
      expect(output).toContain("under refs/heads/copy, refs/pull/1/head.");
    }
    expect(storyOf(agent, "HEAD")).not.toContain(SECRET);
  });

  it.each<[string, (image: TestAgent) => void]>([
    ["as it was", () => undefined],
    ["with an edit of that line", (image) => image.write({ [NOTE]: note(`"${SECRET}" now`) })],
    ["without its cache", (image) => fs.rmSync(image.statePath("cache.git"), { recursive: true })],
    [
      "without its state, and with the note renamed",
      (image) => {
        fs.rmSync(image.statePath("state.json"));
        image.write({ [NOTE]: null, "memory/safe.md": `# Safe\n${note(SECRET)}` });
      },
    ],
  ])("keeps it out when a disk image from before catches up, %s", async (_, alter) => {
    const agent = await leaked();
    const image = agent.copyHome();
    await purged(agent);
    alter(image);
    image.write({ "memory/own.md": "Own.\n" });
    const run = await image.backup();
    expect(run).toMatchObject({ status: 3, held: [{ reason: "purged" }] });
    expect(run.notices.map(({ code }) => code)).not.toContain("history-rewound");
    await image.run("pull", "--reject", "--yes");
    expect(agent.remote.files()).toMatchObject({ "memory/own.md": "Own.\n" });
    expect([isInRemote(agent), isInState(image)]).toEqual([false, false]);
  });

  it("lets a restore merge by the old disk's base, so that a deleted line stays deleted", async () => {
    const agent = await leaked();
    const rules = (text: string) => ({ "memory/rules.md": text });
    agent.write(rules("Test first.\nShip on Fridays.\nRest.\n"));
    await agent.backup();
    const image = agent.copyHome();
    agent.write(rules("Test first.\nRest.\n"));
    await purged(agent);
    image.write(rules("Test first.\nShip on Fridays.\n"));
    await image.run("restore", "--take-over", "--no-schedule", "--no-hook");
    expect(agent.remote.files()).toMatchObject(rules("Test first.\n"));
    expect(isInRemote(agent)).toBe(false);
  });

  it("finds a text in a file's name, and holds that file on an old disk", async () => {
    const name = `memory/${SECRET}.md`;
    const agent = await TestAgent.backedUp({ ...BOARD, [name]: "PR #3 is still open.\n" });
    const image = agent.copyHome();
    expect((await agent.run("sweep")).stdout).toContain(SECRET);
    fs.renameSync(agent.machine.path(name), agent.machine.path("memory/client.md"));
    expect((await purge(agent)).status).toBe(0);
    expect(agent.remote.git("show", "HEAD~2:memory/[purged].md")).toContain("PR #3");
    expect((await image.backup()).held).toMatchObject([{ path: "memory/[purged].md" }]);
    expect([isInRemote(agent), isInState(agent), isInState(image)]).toEqual([false, false, false]);
  });

  it("marks what is set aside, and a bundle from before, so that either can be put back", async () => {
    const agent = await TestAgent.backedUp();
    const clean = agent.remote.head();
    agent.write({ [NOTE]: note(SECRET) });
    await agent.backup();
    const bundle = agent.machine.path("download.bundle");
    agent.remote.git("bundle", "create", "--quiet", bundle, "HEAD");
    agent.write({ [NOTE]: CLEAN });
    agent.remote.rewind(clean);
    await purged(agent);
    for (const flags of [[], ["--bundle", bundle]]) {
      expect((await agent.run("put-back", "--yes", ...flags)).status).toBe(0);
      expect([isInRemote(agent), isInRemote(agent, note("[purged]"))]).toEqual([false, true]);
    }

    // Putting back has made a merge, which a second purge must keep.
    agent.write({ [NOTE]: note("a word") });
    await agent.backup();
    const story = (tip: string) =>
      storyOf(agent, tip) + agent.remote.git("rev-list", "--count", "--merges", tip);
    const before = story("HEAD");
    expect((await purge(agent, "key on the hook")).status).toBe(0);
    expect(story("HEAD^")).toBe(before.replaceAll("key on the hook", "[purged]"));
  });

  it("leaves the old history whole if the push is refused", async () => {
    const agent = await leaked();
    git(agent.remote.dir, "tag", "kept");
    agent.write({ [NOTE]: CLEAN });
    await agent.backup();
    const refs = git(agent.remote.dir, "show-ref");
    agent.remote.hook("update", 'test "$1" != refs/tags/kept');
    expect([(await purge(agent)).status, git(agent.remote.dir, "show-ref")]).toEqual([1, refs]);
    agent.remote.hook("update", null);
    await purged(agent);
  });

  it("is finished by the next run, if it was killed right after its push", async () => {
    const agent = await leaked();
    agent.write({ [NOTE]: CLEAN });
    await agent.backup();
    const killed = agent.copyHome();
    await purged(agent);
    expect(await killed.backup()).toMatchObject({ status: 0, changed: false, notices: [] });
    expect(isInState(killed)).toBe(false);
  });

  it("keeps its record through a rewind", async () => {
    const agent = await TestAgent.backedUp();
    agent.write({ [NOTE]: note(SECRET) });
    await agent.backup();
    await purged(agent);
    agent.remote.rewind(null);
    await agent.backup();
    expect(agent.remote.git("show", "HEAD:.memkeep/manifest.json")).toContain('"purges": 1');
  });

  it("is partial until it is done again, if the host goes back to its own backup", async () => {
    const agent = await leaked();
    agent.write({ [NOTE]: CLEAN });
    await agent.backup();
    const { dir } = agent.remote;
    fs.cpSync(dir, `${dir}.before`, { recursive: true });
    await purged(agent);
    fs.rmSync(dir, { recursive: true });
    fs.renameSync(`${dir}.before`, dir);
    for (const run of [await agent.backup(), await agent.backup()]) {
      expect(run.outcome).toBe("partial");
      expect(run.notices.map(({ code }) => code)).toContain("purge-undone");
    }
    await purged(agent);
    expect(isInRemote(agent)).toBe(false);
    expect(await agent.backup()).toMatchObject({ outcome: "verified", notices: [] });
  });

  it("never writes the text back, and marks a newest snapshot that has it", async () => {
    const agent = await leaked();
    await purged(agent);
    const clean = agent.sources();
    agent.remote.commit({ [NOTE]: note(SECRET), [`memory/${SECRET}.md`]: "Named.\n" });
    expect((await agent.backup()).notices).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("in memory/[purged].md of") }),
    );
    for (const command of [
      ["pull", "--yes"],
      ["restore", "--overwrite"],
    ] as const) {
      expect((await agent.run(...command)).output).toContain("it has text that was purged");
      expect(agent.sources()).toEqual(clean);
    }
    expect((await purge(agent)).stdout).toContain("is gone");
    expect([isInRemote(agent), isInState(agent)]).toEqual([false, false]);
    expect((await agent.run("pull", "--yes")).status).toBe(0);
    const marked = { ...clean, [NOTE]: note("[purged]"), "memory/[purged].md": "Named.\n" };
    expect([agent.sources(), agent.remote.files()]).toEqual([marked, marked]);
  });

  it("is done again at once, if the host goes back to a snapshot that has the text", async () => {
    const agent = await leaked();
    const { dir } = agent.remote;
    fs.cpSync(dir, `${dir}.before`, { recursive: true });
    await purged(agent);
    fs.rmSync(dir, { recursive: true });
    fs.renameSync(`${dir}.before`, dir);
    expect((await purge(agent)).stdout).toContain("is gone");
    expect([isInRemote(agent), isInState(agent)]).toEqual([false, false]);
    expect(agent.sources()[NOTE]).toBe(CLEAN);
    expect((await agent.run("pull", "--reject", "--yes")).status).toBe(0);
    expect(agent.remote.files()).toEqual(agent.sources());
  });

  it("is told to a machine that takes over, which can then learn the text", async () => {
    const [agent, next] = [await leaked(), new TestMachine()];
    await purged(agent);
    const from = ["--remote", agent.remote.dir, "--tracker=~/tracker", "--memory=~/memory"];
    await next.must(["restore", "scout", ...from, "--take-over", "--no-schedule", "--no-hook"]);
    expect((await next.backup("scout")).notices).toMatchObject([{ code: "purge-unknown" }]);
    await next.must(["purge", "scout", "--yes"], { input: SECRET });
    next.write({ [NOTE]: note(SECRET) });
    expect((await next.backup("scout")).held).toMatchObject([{ reason: "purged" }]);
  });

  it("can follow a restore that left out a file with the text, after a remove", async () => {
    const agent = await leaked();
    await purged(agent);
    await agent.run("remove");
    agent.remote.commit({ "memory/web.md": note(SECRET) });
    const flags = ["--remote", agent.remote.dir, "--take-over", "--no-schedule", "--no-hook"];
    const { output } = await agent.run(
      "restore",
      ...flags,
      "--tracker=~/tracker",
      "--memory=~/memory",
    );
    expect(output).toContain("it has text that was purged");
    expect(agent.sources()).not.toHaveProperty(["memory/web.md"]);
    expect((await purge(agent)).stdout).toContain("is gone");
  });

  it("points to forget for a text that only the agent's earlier repo had", async () => {
    const agent = await leaked();
    agent.write({ [NOTE]: CLEAN });
    await agent.run("add", "--remote", new TestRemote().dir, "--no-schedule", "--no-hook");
    const { stderr } = await purge(agent);
    expect(stderr).toMatch(/cache does[^]*memkeep forget scout/);
    expect(stderr).not.toContain("spelling");
    await agent.run("forget", "--yes");
    await agent.backup();
    expect(isInState(agent)).toBe(false);
  });

  it("holds the text for another agent that gets the folder, and for none elsewhere", async () => {
    const agent = await leaked();
    await purged(agent);
    const { machine } = agent;
    await machine.must(["remove", "scout"]);
    agent.write({ [NOTE]: note(SECRET), "elsewhere/vault.md": note(SECRET) });
    await machine.add("heir", "--memory", "~/memory", "--remote", new TestRemote().dir);
    await machine.add("other", "--memory", "~/elsewhere", "--remote", new TestRemote().dir);
    expect((await machine.backup("heir")).held).toMatchObject([{ reason: "purged" }]);
    expect((await machine.backup("other")).held).toEqual([]);
  });

  it("names another agent that has the text, and holds it for the other agents of its repo", async () => {
    const [machine, { dir }] = [new TestMachine(), new TestRemote()];
    machine.write({ "api/vault.md": note(SECRET), "web/vault.md": CLEAN });
    for (const name of ["api", "web"]) {
      await machine.add(
        name,
        "--memory",
        `~/${name}`,
        "--remote",
        dir,
        "--branch",
        `agents/${name}`,
      );
      await machine.must(["backup", name]);
    }
    machine.write({ "api/vault.md": CLEAN });
    expect(await machine.run(["purge", "web", "--yes"], { input: `with ${SECRET}` })).toMatchObject(
      {
        status: 1,
        stdout: expect.stringContaining("The backup of api may have it."),
      },
    );
    machine.write({ "web/vault.md": note(SECRET) });
    const { stdout } = await machine.must(["purge", "api", "--yes"], { input: SECRET });
    expect(stdout).toContain(`git -C ${dir} gc --prune=now`);
    expect((await machine.backup("web")).held).toMatchObject([{ reason: "purged" }]);
  });

  it("names a restore's safety copy that has the text", async () => {
    const agent = await TestAgent.backedUp();
    const clean = agent.remote.head();
    agent.write({ "tracker/board.md": SECRET });
    await agent.backup();
    await agent.run("restore", "--at", clean);
    expect((await purge(agent)).stdout).toMatch(/safety copy still has it. Delete \S+board.md/);
  });

  it("changes nothing for a text that is too short or not there", async () => {
    const agent = await TestAgent.backedUp();
    const tip = agent.remote.head();
    const statuses = [];
    for (const text of ["path", "purged", SECRET]) statuses.push((await purge(agent, text)).status);
    expect([statuses, agent.remote.head()]).toEqual([[2, 2, 1], tip]);
  });
});
