/** A worktree's notes and board are kept, and never take the place of the project's own. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import type { Source } from "../../agent-runner/src/config/config.ts";
import type { Home } from "../../agent-runner/src/machine/home.ts";
import { isOutranked } from "../../agent-runner/src/placement/derived-targets.ts";
import { checkOut, Peer } from "../sharing/support.ts";
import { git, TestRemote } from "../support/git.ts";
import { filesIn, memoryOf, NO_TRIGGERS, TAKE_OVER, under } from "./support.ts";

const [OWN, WORKTREES] = [{ "MEMORY.md": "The project's.\n" }, { "MEMORY.md": "A worktree's.\n" }];

function withWorktree(project = "work/app", own: Record<string, string> = OWN) {
  const [desk, remote] = [new Peer(), new TestRemote()];
  checkOut(desk, project);
  git(desk.path(project), "commit", "--quiet", "--allow-empty", "-m", "Start");
  git(desk.path(project), "worktree", "add", "--quiet", desk.path(`${project}-f`));
  desk.write(under(memoryOf(desk, project), own));
  desk.write(under(memoryOf(desk, `${project}-f`), WORKTREES));
  return { desk, remote };
}

/** As release 0.1.0 could write it. */
async function withWorktreeFirst(project = "work/app") {
  const { desk, remote } = withWorktree(project);
  const [main, own] = [memoryOf(desk, `${project}-f`), memoryOf(desk, project)];
  const flags = ["--memory", main, "--memory", `claude-code=${own}`, "--remote", remote.dir];
  await desk.add("scout", "--project", project, ...flags);
  await desk.sync();
  return { desk, remote };
}

it.each([
  ["the project's is the main source", ["-u-al-api", "-u-al-api-f"], 0],
  ["a worktree's is the main source", ["-u-al-api-f", "-u-al-api"], 1],
  ["the worktree is inside", ["-u-al-api--claude-worktrees-api", "-u-al-api"], 1],
  ["the worktree has the project's name", ["-u-al-a-api", "-u-al-api"], 1],
  ["that worktree is outside the home", ["-u-al-api", "-t-api"], 0],
  ["no name tells", ["-u-al-old", "-u-al-older"], 0],
  ["there is only one", ["-u-al-old"], 0],
])("one folder follows the project where %s", (_, names, own) => {
  const home = { userDir: "/absent/bo" } as Home;
  const sources = names.map((name, at): Source => ({
    kind: "memory",
    name: at === 0 ? undefined : "more",
    path: `~/.claude/projects/${name}/memory`,
  }));
  const follows = (each: Source) =>
    !isOutranked(home, each, { project: "~/api", sources }, "/absent/bo/new");
  expect(sources.filter(follows)).toEqual([sources[own]]);
});

it.each([
  ["has notes", OWN],
  ["gets its notes later", {}],
])("the main source of a new agent is the folder of a project that %s", async (_, own) => {
  const { desk, remote } = withWorktree("work/app", own);
  await desk.must(["init", "--remote", remote.dir, "--yes", ...NO_TRIGGERS]);
  desk.write(under(memoryOf(desk, "work/app"), OWN));
  await desk.must(["backup", "app"]);
  const stored = (folder: string) => git(remote.dir, "show", `agents/app:${folder}/MEMORY.md`);
  expect(stored("memory")).toContain("The project's.");
  expect(stored("memory-found-claude-code")).toContain("A worktree's.");
});

describe("where a worktree's memory is the main source, the project gets its own notes", () => {
  it.each([[["--yes"]], [["--project", "work/app"]]])("from a restore with %j", async (flags) => {
    const [{ remote }, fresh] = [await withWorktreeFirst(), new Peer()];
    checkOut(fresh, "work/app");
    await fresh.must(["restore", "scout", "--remote", remote.dir, ...flags, ...TAKE_OVER]);
    expect(filesIn(fresh, memoryOf(fresh, "work/app"))).toEqual(OWN);
    await fresh.sync();
    expect(Object.values(remote.files()).sort()).toEqual(["A worktree's.\n", "The project's.\n"]);
  });

  it("after a rename", async () => {
    const { desk } = await withWorktreeFirst();
    fs.renameSync(desk.path("work/app"), desk.path("work/core"));
    await desk.must(["restore", "scout", "--project", "work/core"]);
    expect(filesIn(desk, memoryOf(desk, "work/core"))).toEqual(OWN);
  });

  it.each(["has no agent", "has such an agent too"])("on a member that %s", async (had) => {
    const { desk } = await withWorktreeFirst();
    const laptop = had === "has no agent" ? new Peer() : (await withWorktreeFirst("src/app")).desk;
    if (had === "has no agent") checkOut(laptop, "src/app");
    const joined = await laptop.join(await desk.invite("laptop"), ["--project", "src/app"]);
    expect(joined.status, joined.output).toBe(0);
    laptop.write(under(memoryOf(laptop, "src/app"), { "new.md": "Learned.\n" }));
    for (const machine of [laptop, desk]) await machine.sync();
    const both = { ...OWN, "new.md": "Learned.\n" };
    expect(filesIn(laptop, memoryOf(laptop, "src/app"))).toEqual(both);
    expect(filesIn(desk, memoryOf(desk, "work/app"))).toEqual(both);
  });
});

it("names a worktree's board while git lacks its text, with a command that takes it", async () => {
  const { desk, remote } = withWorktree();
  desk.write({ "work/app/TODO.md": "- [ ] Main\n", "work/app-f/TODO.md": "- [ ] Committed\n" });
  git(desk.path("work/app-f"), "add", "TODO.md");
  git(desk.path("work/app-f"), "commit", "--quiet", "-m", "Plan");
  const flags = ["--project", "work/app", "--tracker", "work/app/TODO.md", "--remote", remote.dir];
  await desk.add("scout", ...flags);
  await desk.sync();
  expect((await desk.run([])).stdout).not.toContain("tracker");
  desk.write({ "work/app-f/TODO.md": "- [ ] Only here\n" });
  const [, command = ""] = /memkeep (add scout .*)/.exec((await desk.run([])).stdout) ?? [];
  await desk.must(command.replaceAll("'", "").split(" "));
  await desk.sync();
  expect([remote.holds("Main"), remote.holds("Only here")]).toEqual([true, true]);
  expect((await desk.run([])).stdout).not.toContain("tracker");
});

it("restores what was lost with a worktree aside, and covers the next worktree there", async () => {
  const { desk, remote } = withWorktree();
  await desk.add("scout", "--project", "work/app", "--remote", remote.dir);
  const lost = { "CLAUDE.local.md": "Feature f: use the staging db on port 5433.\n" };
  desk.write(under("work/app-f", lost));
  await desk.sync();
  fs.rmSync(desk.path("work/app-f"), { recursive: true });
  await desk.sync();
  await desk.must(["restore", "scout", "--lost", "--only", "memory-found-CLAUDE-local"]);
  expect(filesIn(desk, "memkeep-restored/scout/found-CLAUDE-local")).toEqual(lost);
  git(desk.path("work/app"), "worktree", "add", "--quiet", "--force", "../app-f");
  desk.write({ "work/app-f/CLAUDE.local.md": "The next one's.\n" });
  expect((await desk.sync()).notices.map(({ code }) => code)).not.toContain("loss");
  expect([remote.holds("5433"), remote.holds("next one's")]).toEqual([true, true]);
});

it("shares an agent that began with only a worktree's notes once the project has its own", async () => {
  const [{ desk, remote }, laptop] = [withWorktree("work/scout", {}), new Peer()];
  await desk.must(["init", "--remote", remote.dir, "--yes", ...NO_TRIGGERS]);
  checkOut(laptop, "src/app");
  const join = async () => laptop.join(await desk.invite("laptop"), ["--project", "src/app"]);
  expect((await join()).output).toContain("such as a worktree's");
  desk.write(under(memoryOf(desk, "work/scout"), OWN));
  await desk.sync();
  const joined = await join();
  expect(joined.status, joined.output).toBe(0);
  expect(filesIn(laptop, memoryOf(laptop, "src/app"))).toEqual(OWN);
});
