import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { TestAgent } from "../support/agent.ts";
import { startGitHub } from "../support/github/index.ts";
import { TestRemote } from "../support/git.ts";
import { madeUpToken } from "../support/credentials.ts";
import { TestMachine } from "../support/machine.ts";
import {
  filesIn,
  makeLink,
  MEMORY,
  memoryOf,
  NO_TRIGGERS,
  paste,
  projectAgent,
  restoreFrom,
  safetyCopies,
  TAKE_OVER,
  TARGETS,
  TRACKER,
  under,
  userFiles,
} from "./support.ts";

const manifestIn = (remote: TestRemote) =>
  JSON.parse(remote.git("show", "HEAD:.memkeep/manifest.json"));

describe("a lost machine", () => {
  it("comes back in one command, under another project path, into the same history", async () => {
    const log = Array.from({ length: 12 }, (_, n) => `- 2026-03-${10 + n} step ${n + 1}.\n`);
    const tracker = { ...TRACKER, "log.md": log.join("") };
    const settings = ["--exclude", "*.tmp", "--interval", "30"];
    const { machine: old, remote } = await projectAgent(tracker, ...settings);
    const [before, tip] = [manifestIn(remote), remote.head()];
    const fresh = new TestMachine();
    fresh.write({ "code/my_app/main.c": "int main;\n", ".scheduler/calls": "" });

    const result = await restoreFrom(remote, fresh, "--project", "~/code/my_app", "--take-over");

    expect(result.status, result.output).toBe(0);
    const memory = memoryOf(fresh, "code/my_app");
    expect(filesIn(fresh, memory)).toEqual(MEMORY);
    expect(filesIn(fresh, "code/my_app/tracker")).toEqual(tracker);
    expect(result.stdout).toMatch(/- \[ \] Write the importer[^]*step 3\.[^]*step 12\.[^]*You are/);
    expect(result.stdout).not.toContain("step 2.");
    expect(fs.readFileSync(fresh.path(".scheduler/calls"), "utf8")).toMatch(/enable|bootstrap/);
    expect(Object.values(userFiles(fresh)).join()).toContain('"Stop"');
    const after = manifestIn(remote);
    expect(after).toMatchObject({ agent: before.agent, rules: before.rules, intervalMinutes: 30 });
    expect(after.machine.id).not.toBe(before.machine.id);

    fresh.write({ [`${memory}/new.md`]: "Pin versions.\n", [`${memory}/a.tmp`]: "scratch" });
    expect(await fresh.backup("scout")).toMatchObject({ outcome: "verified", changed: true });
    expect(remote.commits()).toContain(tip);
    expect(remote.files()).toEqual({
      ...tracker,
      ...under("memory", { ...MEMORY, "new.md": "Pin versions.\n" }),
    });
    expect((await old.backup("scout")).failure?.code).toBe("taken-over");
  });

  it("writes nothing until every target is known, and offers a command that works", async () => {
    const { remote } = await projectAgent();
    const fresh = new TestMachine();
    const refused = await restoreFrom(remote, fresh, ...TAKE_OVER);
    expect(refused.status).toBe(2);
    expect(userFiles(fresh)).toEqual({});

    expect(refused.stderr).toContain("--take-over --no-schedule --no-hook");
    paste(fresh, refused.stderr, NO_TRIGGERS);
    expect(filesIn(fresh, "work/app/tracker")).toEqual(TRACKER);
    expect(filesIn(fresh, memoryOf(fresh, "work/app"))).toEqual(MEMORY);
  });

  it("neither registers nor pushes without --take-over", async () => {
    const { remote } = await TestAgent.backedUp();
    const fresh = new TestMachine();
    expect((await restoreFrom(remote, fresh, ...TARGETS)).status).toBe(0);
    expect(Object.keys(userFiles(fresh)).sort()).toEqual(["memory/lesson.md", "tracker/board.md"]);
    expect(remote.commits()).toHaveLength(1);
  });

  it("puts several trackers, single files and named memory each in its place", async () => {
    const [old, remote, fresh] = [new TestMachine(), new TestRemote(), new TestMachine()];
    const files = {
      "TODO.md": "- one\n",
      "plans/briefs/a.md": "a\n",
      "plans/memory/own.md": "the tracker's own\n",
      "docs/briefs/b.md": "b\n",
      "docs/log.md": "log\n",
      "NOTES.md": "a note\n",
      ".claude/agent-memory/reviewer/MEMORY.md": "review\n",
    };
    old.write(under("app", { ...files, "main.c": "old code" }));
    const trackers = ["TODO.md", "plans", "docs"].flatMap((name) => ["--tracker", `app/${name}`]);
    const memories = ["--memory=app/NOTES.md", "--memory=review=app/.claude/agent-memory/reviewer"];
    const flags = ["--project=app", "--tracker-folder=tracker", "--remote", remote.dir];
    await old.add("scout", ...trackers, ...memories, ...flags);
    await old.must(["backup", "scout"]);
    const stored = remote.files();

    fresh.write({ "new/main.c": "code" });
    const result = await restoreFrom(remote, fresh, "--project=new", ...TAKE_OVER);
    expect(result.status, result.output).toBe(0);
    expect(filesIn(fresh, "new")).toEqual({ ...files, "main.c": "code" });
    expect(remote.files()).toEqual(stored);

    const third = new TestMachine();
    const named = ["--tracker=all", "--memory=m", "--memory=review=r"];
    expect((await restoreFrom(remote, third, ...named, ...TAKE_OVER)).status).toBe(0);
    expect(filesIn(third, "m")).toEqual({ "NOTES.md": "a note\n" });
    expect(Object.keys(filesIn(third, "all"))).toHaveLength(5);
    expect(remote.files()).toEqual(stored);
  });

  it("brings links back pointing into their source, so that the next backup is verified", async () => {
    const agent = new TestAgent({
      "tracker/board.md": "b\n",
      "real/a.md": "a\n",
      "real/x.png": "",
    });
    const { machine, remote } = agent;
    makeLink(machine, "memory", "real");
    makeLink(machine, "real/sub/relative.md", "../a.md");
    makeLink(machine, "real/sub/absolute.md", machine.path("memory/a.md"));
    makeLink(machine, "real/by-real-path.md", machine.path("real/a.md"));
    makeLink(machine, "real/out-and-back.md", "../real/a.md");
    makeLink(machine, "real/to-skipped", "x.png");
    await machine.must(["backup", "scout"]);

    const fresh = new TestMachine();
    const result = await restoreFrom(remote, fresh, "--tracker=t", "--memory=m", ...TAKE_OVER);
    expect(result.status, result.output).toBe(0);
    expect(filesIn(fresh, "m")).toEqual({
      "a.md": "a\n",
      "sub/relative.md": "-> ../a.md",
      "sub/absolute.md": "-> ../a.md",
      "by-real-path.md": "-> a.md",
      "out-and-back.md": "-> a.md",
      "to-skipped": "-> x.png",
    });
    expect((await fresh.backup("scout")).outcome).toBe("verified");

    const before = filesIn(machine, "real");
    machine.write({ "real/sub": null });
    await machine.must(["restore", "scout", "--at", remote.commits().at(-1)!]);
    expect(filesIn(machine, "real")).toEqual(before);
  });

  it("takes over a backup that a script made, with its ignore rules", async () => {
    const [remote, fresh] = [new TestRemote({ branch: "master" }), new TestMachine()];
    const tip = remote.commit({ ...TRACKER, ...under("memory", MEMORY), ".gitignore": "*.bak\n" });
    fresh.write({ "app/.gitignore": "build\n", "app/t/old.bak": "x" });

    const result = await restoreFrom(
      remote,
      fresh,
      "--project=app",
      "--tracker=app/t",
      ...TAKE_OVER,
    );
    expect(result.status, result.output).toBe(0);
    expect(filesIn(fresh, "app/t")).toEqual({ ...TRACKER, "old.bak": "x" });
    expect(filesIn(fresh, memoryOf(fresh, "app"))).toEqual(MEMORY);
    expect(remote.git("rev-parse", "HEAD^")).toBe(tip);
    expect(remote.files()).toEqual({ ...TRACKER, ...under("memory", MEMORY) });
  });

  it("refuses a take-over that would register one agent twice, or displace a namesake", async () => {
    const { machine, remote } = await projectAgent();
    const flags = ["--remote", remote.dir, ...TARGETS, ...TAKE_OVER];
    const twice = await machine.run(["restore", "double", ...flags]);
    expect(twice.stderr).toMatch(/restore-refused.*as "scout"/);

    const namesake = new TestAgent();
    const before = userFiles(namesake.machine);
    expect((await namesake.run("restore", ...flags)).stderr).toContain("another agent named");
    expect(userFiles(namesake.machine)).toEqual(before);
  });

  it("refuses to take over a repo that anyone can read", async () => {
    const github = await startGitHub();
    const repo = github.addRepo("acme/open", { visibility: "public" });
    repo.remote.commit(under("memory", MEMORY));
    const flags = ["--remote", repo.url, "--memory=m", ...TAKE_OVER];
    const result = await new TestMachine().run(["restore", "scout", ...flags]);
    await github.close();
    expect(result.stderr).toContain("[remote-exposed]");
  });
});

describe("a renamed project", () => {
  it("gets its memory, keeps the tracker that moved with it, and backs up whole again", async () => {
    const { machine, remote } = await projectAgent();
    const [oldMemory, memory] = [memoryOf(machine, "work/app"), memoryOf(machine, "work/shop")];
    fs.renameSync(machine.path("work/app"), machine.path("work/shop"));
    const since = { "board.md": "- [x] Write the importer\n" };
    machine.write({
      ...under("work/shop/tracker", since),
      ...under(memory, { "MEMORY.md": "a fresh start\n", "new.md": "new\n" }),
      [`${oldMemory}/late.md`]: "never backed up\n",
    });

    expect((await machine.backup("scout")).failure).toMatchObject({
      code: "project-gone",
      remedy: expect.stringContaining(`restore scout --project ${machine.path("work/shop")} `),
    });
    expect(await machine.run(["restore", "scout"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("work/shop. Nothing was written."),
    });
    const mistyped = await machine.run(["restore", "scout", "--project", "NEW_PROJECT_DIR"]);
    expect(mistyped.status).toBe(2);
    const { stdout } = await machine.must(["restore", "scout", "--project", "work/shop"]);

    expect(stdout).toContain(`${oldMemory}/late.md is not in the backup`);
    expect(safetyCopies(machine)).toEqual([{ "memory/MEMORY.md": "a fresh start\n" }]);
    expect((await machine.backup("scout")).outcome).toBe("verified");
    const index = `${MEMORY["MEMORY.md"]}a fresh start\n`;
    const notes = under("memory", { ...MEMORY, "MEMORY.md": index, "new.md": "new\n" });
    expect(remote.files()).toEqual({ ...TRACKER, ...since, ...notes });
  });

  it("does not roll back a tracker that lies outside it", async () => {
    const { machine } = await projectAgent();
    machine.write(under("tracker", TRACKER));
    await machine.add("scout", "--tracker=~/tracker");
    fs.renameSync(machine.path("work/app"), machine.path("work/shop"));
    machine.write({ "tracker/board.md": "newer\n" });
    await machine.must(["restore", "scout", "--project", "work/shop"]);
    expect(filesIn(machine, "tracker")).toEqual({ ...TRACKER, "board.md": "newer\n" });
  });

  it("pushes no stale file and loses no new text when a displaced machine takes the agent back", async () => {
    const { machine, remote } = await projectAgent();
    const second = new TestMachine();
    await restoreFrom(remote, second, ...TARGETS, ...TAKE_OVER);
    second.write({ "tracker/board.md": "newer\n" });
    await second.must(["backup", "scout"]);
    // What the other machine holds back makes this one's copy no newer.
    second.write({ "tracker/board.md": madeUpToken(), "tracker/log.md": "Written there.\n" });
    expect((await second.backup("scout")).outcome).toBe("partial");
    machine.write({ "work/app/tracker/log.md": "Never backed up.\n" });
    fs.renameSync(machine.path("work/app"), machine.path("work/shop"));
    const back = await machine.run(["restore", "scout", "--project", "work/shop", ...TAKE_OVER]);
    expect(back.status).toBe(3);
    expect(remote.files()["board.md"]).toBe("newer\n");
    expect(remote.files()["log.md"]).toBe("Written there.\nNever backed up.\n");
  });

  it("leaves the config alone while the old project is still there", async () => {
    const { machine } = await projectAgent();
    machine.write({ "drill/main.c": "" });
    const config = fs.readFileSync(machine.configPath("scout"), "utf8");
    await machine.must(["restore", "scout", "--project", "drill"]);
    expect(filesIn(machine, "drill/tracker")).toEqual(TRACKER);
    expect(fs.readFileSync(machine.configPath("scout"), "utf8")).toBe(config);
  });
});

describe("someone else's notes", () => {
  it.each([
    ["both projects exist", { "w/a/b/main.c": "" }],
    ["only the other exists", {}],
  ])("in a folder that two projects share are not overwritten unasked: %s", async (_, files) => {
    const { remote } = await projectAgent();
    const fresh = new TestMachine();
    const shared = memoryOf(fresh, "w/a-b");
    fresh.write({ ...files, "w/a-b/main.c": "", [`${shared}/MEMORY.md`]: "the other's\n" });
    const before = userFiles(fresh);

    const refused = await restoreFrom(remote, fresh, "--project=w/a/b");
    expect(refused.stderr).toContain("[restore-refused]");
    expect(userFiles(fresh)).toEqual(before);

    await restoreFrom(remote, fresh, "--project=w/a/b", "--overwrite");
    expect(filesIn(fresh, shared)).toEqual(MEMORY);
    expect(safetyCopies(fresh)).toEqual([{ "memory/MEMORY.md": "the other's\n" }]);
  });

  it("in another agent's source are not overwritten unasked", async () => {
    const { remote } = await projectAgent();
    const { machine } = new TestAgent({ "tracker/board.md": "scout's own\n" });
    const before = userFiles(machine);
    const result = await machine.run(["restore", "other", "--remote", remote.dir, ...TARGETS]);
    expect(result.stderr).toMatch(/restore-refused.*the agent "scout"/);
    expect(userFiles(machine)).toEqual(before);
  });
});
