import fs from "node:fs";
import { expect, it } from "vitest";
import { memoryOf, restoreFrom, TAKE_OVER } from "../restore/support.ts";
import { Box } from "../support/box.ts";
import { git, TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";

const SUBAGENT = "app/.claude/agent-memory/reviewer/MEMORY.md";

async function covered(before = {}) {
  const [box, remote] = [new Box(), new TestRemote()];
  box.write(before);
  await box.add("scout", "--project", box.project, "--memory", box.memory, "--remote", remote.dir);
  await box.must(["backup", "scout"]);
  return { box, remote };
}

function addWorktree(box: Box): void {
  git(box.project, "init", "--quiet");
  git(box.project, "commit", "--quiet", "--allow-empty", "-m", "Start");
  git(box.project, "worktree", "add", "--quiet", "../fix");
}

it("takes in a subagent's and a worktree's memory, and private files, with one notice each", async () => {
  const { box, remote } = await covered();
  addWorktree(box);
  box.write({
    [SUBAGENT]: "Check the errors.\n",
    "app/CLAUDE.local.md": "My port is 3001.\n",
    "fix/.claude/agent-memory-local/tester/MEMORY.md": "Seed the clock.\n",
    ".gemini/tmp/fix/.project_root": box.path("fix"),
    ".gemini/tmp/fix/memory/MEMORY.md": "The worktree's.\n",
    ".gemini/tmp/app/.project_root": box.project,
    ".gemini/tmp/app/memory/MEMORY.md": "The project's.\n",
    "other/README.md": "",
    [`${memoryOf(box, "other")}/MEMORY.md`]: "Another project's.\n",
  });
  const run = await box.backup("scout");
  expect([run.outcome, run.notices.map(({ code }) => code)]).toEqual([
    "verified",
    Array(5).fill("source-added"),
  ]);
  expect(Object.keys(remote.files())).toHaveLength(6);
  expect(remote.holds("Another project's")).toBe(false);
  expect(await box.backup("scout")).toMatchObject({ changed: false, notices: [] });

  const fresh = new Box();
  fresh.write({ ".claude": null });
  const restored = await restoreFrom(remote, fresh, "--yes", ...TAKE_OVER);
  expect(restored.status, restored.output).toBe(0);
  for (const file of [
    SUBAGENT,
    "app/CLAUDE.local.md",
    ".gemini/tmp/app/memory/MEMORY.md",
    ".gemini/tmp/fix/memory/MEMORY.md",
  ])
    expect(fresh.read(file)).toBe(box.read(file));
});

it("leaves out what the owner did not pick, or took out again", async () => {
  const { box, remote } = await covered({ "app/memory-bank/customers.md": "Names.\n" });
  const config = fs.readFileSync(box.configPath("scout"));
  box.write({ [SUBAGENT]: "Check the errors.\n" });
  await box.must(["backup", "scout"]);
  fs.writeFileSync(box.configPath("scout"), config);
  await box.must(["backup", "scout", "--accept-loss", "--yes"]);
  expect(Object.keys(remote.files())).toEqual(["memory/MEMORY.md"]);
  expect(remote.holds("Names.")).toBe(false);
});

it("takes in only what is newer than the config of an agent that has no record", async () => {
  const { box, remote } = await covered({ "app/memory-bank/customers.md": "Names.\n" });
  fs.rmSync(box.statePath("agents/scout/records.json"));
  box.write({ [SUBAGENT]: "Check the errors.\n" });
  await box.must(["backup", "scout"]);
  expect(Object.keys(remote.files()).sort()).toEqual([
    "memory-found-reviewer/MEMORY.md",
    "memory/MEMORY.md",
  ]);
});

it("takes the going of a found source for a loss, while the rest is backed up", async () => {
  const { box, remote } = await covered();
  box.write({ "app/CLAUDE.local.md": "My port is 3001, and my database is called sandbox.\n" });
  await box.must(["backup", "scout"]);
  const text = box.read("app/CLAUDE.local.md");
  box.write({ "app/CLAUDE.local.md": null, [`${box.memory}/new.md`]: "New.\n" });
  expect(await box.backup("scout")).toMatchObject({
    outcome: "partial",
    notices: [{ code: "loss" }],
  });
  expect(remote.files()).toMatchObject({ "memory/new.md": "New.\n" });
  await box.must(["restore", "scout", "--lost"]);
  expect(box.read("app/CLAUDE.local.md")).toBe(text);

  box.write({ "app/CLAUDE.local.md": null });
  await box.must(["backup", "scout", "--accept-loss", "--yes"]);
  await box.must(["backup", "scout"]);
  expect(fs.readFileSync(box.configPath("scout"), "utf8")).not.toContain("found-");
});

it("takes a new tool into the set-up", async () => {
  const [machine, remote] = [new TestMachine(), new TestRemote()];
  machine.write({ ".claude/CLAUDE.md": "Be brief.\n" });
  await machine.add("scout", "--setup", "--remote", remote.dir);
  machine.write({ ".codex/AGENTS.md": "Small commits.\n" });
  expect((await machine.backup("scout")).notices).toMatchObject([{ code: "source-added" }]);
  expect(remote.files()).toHaveProperty(["memory-codex/AGENTS.md"]);
});

it("takes in a worktree's private file, unless it is a mere copy", async () => {
  const { box, remote } = await covered({ "app/CLAUDE.local.md": "My port is 3001.\n" });
  addWorktree(box);
  box.write({ [SUBAGENT]: "Check the errors.\n" });
  await box.backup("scout");
  box.write({
    "fix/CLAUDE.local.md": "My port is 3001.\n",
    [SUBAGENT.replace("app", "fix")]: "Check the errors.\n",
  });
  expect((await box.backup("scout")).notices).toEqual([]);
  box.write({ "fix/CLAUDE.local.md": "Here it is 3002.\n" });
  await box.backup("scout");
  expect(remote.holds("3002")).toBe(true);
});

it("names a second tracker, with a command that takes both", async () => {
  const { box, remote } = await covered();
  box.write({ "app/TODO.md": "- [ ] First\n" });
  await box.backup("scout");
  box.write({ "app/backlog/task.md": "- [ ] Second\n" });
  const { stdout } = await box.must([]);
  await box.must(/Run: memkeep (add .*)/.exec(stdout)![1]!.split(" "));
  await box.backup("scout");
  expect(Object.keys(remote.files())).toEqual(expect.arrayContaining(["TODO.md", "task.md"]));
  expect((await box.must([])).stdout).not.toContain("tracker");
});

it("takes a board that is deleted from its project for a loss, and goes on with the memory", async () => {
  const { box, remote } = await covered();
  box.write({ "app/TODO.md": "- [ ] Ship it\n" });
  await box.backup("scout");
  box.write({ "app/TODO.md": null, [`${box.memory}/late.md`]: "Learnt later.\n" });
  expect(await box.backup("scout")).toMatchObject({
    outcome: "partial",
    held: [{ path: "TODO.md", reason: "loss" }],
  });
  expect(remote.holds("Learnt later")).toBe(true);
  await box.must(["backup", "scout", "--accept-loss", "--yes"]);
  expect(await box.backup("scout")).toMatchObject({ outcome: "verified", notices: [] });
  expect(remote.files()).not.toHaveProperty(["TODO.md"]);
});

it("finds no loss in what moved with its project, and never makes the old folder again", async () => {
  const { box } = await covered({ "app/CLAUDE.local.md": "My port is 3001.\n" });
  fs.renameSync(box.project, box.path("moved"));
  const { notices, held } = await box.backup("scout");
  expect([notices.map(({ code }) => code), held]).toEqual([["project-gone"], []]);
  expect((await box.run(["restore", "scout"])).stderr).toContain(`--project ${box.path("moved")}`);
  expect(fs.existsSync(box.project)).toBe(false);
});
