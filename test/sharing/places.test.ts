/** What each member finds in its own checkout reaches the same place on the others, and no other place. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { filesIn, memoryOf, under } from "../restore/support.ts";
import { git, TestRemote } from "../support/git.ts";
import { checkOut, codesOf, Peer, withProject } from "./support.ts";

const PRIVATE = ".claude/agent-memory-local/reviewer";
const TEAMS = ".claude/agent-memory/reviewer";

async function pair(prepare: (desk: Peer, laptop: Peer) => Promise<void> = async () => undefined) {
  const [{ desk, remote }, laptop] = [await withProject(), new Peer()];
  checkOut(laptop, "src/app");
  await prepare(desk, laptop);
  const { status, output } = await laptop.join(await desk.invite("laptop"), [
    "--project",
    "src/app",
  ]);
  expect(status, output).toBe(0);
  const syncAll = async () => {
    for (const machine of [desk, laptop, desk, laptop]) await machine.sync();
    for (const machine of [desk, laptop]) expect((await machine.sync()).outcome).toBe("verified");
  };
  return { desk, laptop, remote, syncAll };
}

function writeApart(desk: Peer, laptop: Peer): void {
  desk.write(
    under("work/app", {
      [`${PRIVATE}/people.md`]: "Private.\n",
      "tracker/board.md": "- [ ] Mine\n",
    }),
  );
  laptop.write(
    under("src/app", { [`${TEAMS}/lint.md`]: "Team's.\n", "backlog/task.md": "- [ ] Ours\n" }),
  );
}

function expectApart(desk: Peer, laptop: Peer): void {
  for (const [machine, project] of [
    [desk, "work/app"],
    [laptop, "src/app"],
  ] as const)
    expect(
      [PRIVATE, TEAMS, "tracker", "backlog"].map((dir) =>
        Object.keys(filesIn(machine, `${project}/${dir}`)),
      ),
    ).toEqual([["people.md"], ["lint.md"], ["board.md"], ["task.md"]]);
}

it("keeps apart two folders of one name, and two trackers, that appear after the join", async () => {
  const { desk, laptop, syncAll } = await pair();
  writeApart(desk, laptop);
  await syncAll();
  expectApart(desk, laptop);
});

it("keeps apart those that each machine's own agent had before the join", async () => {
  const { desk, laptop, syncAll } = await pair(async (desk, laptop) => {
    writeApart(desk, laptop);
    await desk.sync();
    laptop.write({ "src/app/CLAUDE.local.md": "Private.\n" });
    const own = ["--project", "src/app", "--tracker", "src/app/backlog"];
    await laptop.add("scout", ...own, "--remote", new TestRemote().dir);
    await laptop.sync();
  });
  laptop.write({ "src/app/CLAUDE.local.md": "Private.\nAnd more.\n" });
  await syncAll();
  expectApart(desk, laptop);
  expect(filesIn(desk, "work/app")["CLAUDE.local.md"]).toContain("And more.");
});

it("keeps each machine's worktree to itself", async () => {
  const { desk, laptop, syncAll } = await pair();
  const sides = [
    [desk, "work/app", "work/feat"],
    [laptop, "src/app", "src/fix"],
  ] as const;
  for (const [machine, project, worktree] of sides) {
    git(machine.path(project), "commit", "--quiet", "--allow-empty", "-m", "Start");
    git(machine.path(project), "worktree", "add", "--quiet", machine.path(worktree));
    machine.write(
      under(memoryOf(machine, worktree), { [`${worktree.replace("/", "-")}.md`]: "Own.\n" }),
    );
  }
  await syncAll();
  expect(
    sides.map(([machine, , worktree]) =>
      Object.keys(filesIn(machine, memoryOf(machine, worktree))),
    ),
  ).toEqual([["work-feat.md"], ["src-fix.md"]]);
  const stored = (await desk.must(["search", "Own.", "--json"])).stdout;
  expect(stored).toMatch(/work-feat[^]*src-fix|src-fix[^]*work-feat/);
});

const commitAll = (machine: Peer, project: string) => {
  git(machine.path(project), "add", "--all");
  git(machine.path(project), "commit", "--quiet", "--allow-empty", "-m", "Work");
};

async function withTracker(desk: Peer): Promise<void> {
  desk.write({ "work/app/tracker/one.md": "- [ ] One\n" });
  await desk.add("scout", "--tracker", "work/app/tracker");
}

it("keeps a worktree out of the tracker, where both have one at the same path or inside the project", async () => {
  const addWorktree = (machine: Peer, project: string, dir: string) => {
    git(machine.path(project), "commit", "--quiet", "--allow-empty", "-m", "Start");
    git(machine.path(project), "worktree", "add", "--quiet", machine.path(dir));
    machine.write({ [`${dir}/CLAUDE.local.md`]: `Of ${dir} in ${project}.\n` });
  };
  const { desk, laptop, remote, syncAll } = await pair(async (desk) => {
    await withTracker(desk);
    addWorktree(desk, "work/app", "work/app/.claude/worktrees/inner");
  });
  addWorktree(desk, "work/app", "work/fix");
  addWorktree(laptop, "src/app", "work/fix");
  await syncAll();
  const board = { "one.md": "- [ ] One\n" };
  expect(filesIn(desk, "work/app/tracker")).toEqual(board);
  expect(filesIn(laptop, "src/app/tracker")).toEqual(board);
  expect(fs.existsSync(laptop.path("src/app/.claude/worktrees"))).toBe(false);
  expect(Object.values(remote.files())).toEqual(
    expect.arrayContaining(["Of work/fix in work/app.\n", "Of work/fix in src/app.\n"]),
  );
});

it("gives a private file from before the sharing the name that a later one gets", async () => {
  const { desk, laptop, syncAll } = await pair();
  desk.write({ "work/app/CLAUDE.local.md": null });
  await desk.must(["backup", "scout", "--accept-loss", "--yes"]);
  await desk.sync();
  desk.write({ "work/app/CLAUDE.local.md": "Anew.\n" });
  await syncAll();
  expect(filesIn(laptop, "src/app")["CLAUDE.local.md"]).toBe("Anew.\n");
});

it("puts a tracker at its place in the project, follows a rename, and writes one with no place nowhere", async () => {
  const { desk, laptop, syncAll } = await pair(withTracker);
  fs.renameSync(desk.path("work/app/tracker"), desk.path("work/app/backlog"));
  desk.write({ "work/app/docs/PLAN.md": "Plan.\n", "diary/monday.md": "Monday.\n" });
  const trackers = ["work/app/backlog", "work/app/docs/PLAN.md", "diary"];
  await desk.add("scout", ...trackers.flatMap((path) => ["--tracker", path]));
  await syncAll();
  desk.write({ "work/app/backlog/two.md": "- [ ] Two\n" });
  await syncAll();
  expect(["tracker", "docs"].map((dir) => Object.keys(filesIn(laptop, `src/app/${dir}`)))).toEqual([
    ["one.md", "two.md"],
    ["PLAN.md"],
  ]);
  expect(fs.existsSync(laptop.path("src/app/backlog"))).toBe(false);
  expect(codesOf(await laptop.sync())).toContain("source-elsewhere");
  expect(filesIn(desk, "diary")).toEqual({ "monday.md": "Monday.\n" });
});

it("leaves a tracked board for git to bring, and verifies no line that the backup lacks", async () => {
  const { desk, laptop, syncAll } = await pair();
  const board = "- [ ] One\n- [ ] Two\n- [ ] Three\n";
  desk.write({ "work/app/TODO.md": board });
  commitAll(desk, "work/app");
  desk.write({ "work/app/TODO.md": `${board}- [ ] Uncommitted\n` });
  await syncAll();
  expect(fs.existsSync(laptop.path("src/app/TODO.md"))).toBe(false);
  laptop.write({ "src/app/TODO.md": board });
  commitAll(laptop, "src/app");
  await syncAll();

  for (const text of [`${board}- [ ] Uncommitted\n`, board]) {
    laptop.write({ "src/app/TODO.md": text });
    await laptop.sync();
  }
  const run = await desk.sync();
  expect([run.outcome === "verified", codesOf(run)]).toEqual([false, ["behind"]]);
});

it("is not behind for a committed board that another member has ticked", async () => {
  const { desk, laptop, syncAll } = await pair();
  const board = "- [ ] One\n- [ ] Two\n- [ ] Three\n";
  for (const [machine, project] of [
    [desk, "work/app"],
    [laptop, "src/app"],
  ] as const) {
    machine.write({ [`${project}/TODO.md`]: board });
    commitAll(machine, project);
  }
  await syncAll();
  desk.write({ "work/app/TODO.md": board.replace("[ ]", "[x]") });
  await syncAll();
  expect(filesIn(laptop, "src/app")["TODO.md"]).toBe(board);
});

it("keeps an exclude in force when the join renames its source", async () => {
  const { desk, syncAll } = await pair(async (_, laptop) => {
    laptop.write(under(`src/app/${PRIVATE}`, { "open.md": "Open.\n", "people.md": "Closed.\n" }));
    const own = ["--memory", `sales=src/app/${PRIVATE}`, "--exclude", "/memory-sales/people.md"];
    await laptop.add("scout", "--project", "src/app", ...own, "--remote", new TestRemote().dir);
  });
  await syncAll();
  expect(filesIn(desk, `work/app/${PRIVATE}`)).toEqual({ "open.md": "Open.\n" });
});

it.each([
  ["--memory", "private", ".serena/memories", 0],
  ["--tracker", "private/TODO.md", "TODO.md", 2],
])("puts nothing of a private %s into the checkout", async (flag, theirs, own, status) => {
  const [desk, laptop] = [new Peer(), new Peer()];
  for (const machine of [desk, laptop]) checkOut(machine, "app");
  desk.write({ "private/TODO.md": "- [ ] Ask for a raise\n" });
  laptop.write(
    under("app", { ".serena/memories/team.md": "Team's.\n", "TODO.md": "- [ ] Ship\n" }),
  );
  commitAll(laptop, "app");
  const add = (machine: Peer, path: string) =>
    machine.add("scout", "--project", "app", flag, path, "--remote", new TestRemote().dir);
  await Promise.all([add(desk, theirs), add(laptop, `app/${own}`)]);
  const joining = await laptop.join(await desk.invite("laptop"), ["--project", "app", "--yes"]);
  expect(joining.status, joining.output).toBe(status);
  expect(git(laptop.path("app"), "status", "--short")).toBe("");
});

it("deletes no untracked board because another member's git has taken its own away", async () => {
  const { desk, laptop, syncAll } = await pair();
  const board = "- [ ] One\n- [ ] Two\n- [ ] Three\n";
  git(laptop.path("src/app"), "commit", "--quiet", "--allow-empty", "-m", "Start");
  desk.write({ "work/app/TODO.md": board });
  await syncAll();
  git(laptop.path("src/app"), "checkout", "--quiet", "-b", "spike");
  git(laptop.path("src/app"), "add", "TODO.md");
  git(laptop.path("src/app"), "commit", "--quiet", "-m", "Spike");
  git(laptop.path("src/app"), "checkout", "--quiet", "-");
  await syncAll();
  expect(filesIn(desk, "work/app")["TODO.md"]).toBe(board);
});

it("offers a removed member's uncommitted tasks, which git will never bring", async () => {
  const { desk, laptop, syncAll } = await pair();
  for (const [machine, project] of [
    [desk, "work/app"],
    [laptop, "src/app"],
  ] as const) {
    machine.write({ [`${project}/TODO.md`]: "- [ ] One\n" });
    commitAll(machine, project);
  }
  await syncAll();
  laptop.write({ "src/app/TODO.md": "- [ ] One\n- [ ] Two\n" });
  await laptop.sync();
  const { stdout } = await desk.must(["members", "scout", "--remove", "laptop"]);
  expect(stdout).toMatch(/TODO\.md[^]*memkeep pull scout/);
  await desk.pull();
  expect(filesIn(desk, "work/app")["TODO.md"]).toContain("Two");
});
