/** What each member finds in its own checkout reaches the same place on the others, and no other place. */
import { expect, it } from "vitest";
import { filesIn, memoryOf, under } from "../restore/support.ts";
import { git, TestRemote } from "../support/git.ts";
import { checkOut, Peer, withProject } from "./support.ts";

const PRIVATE = ".claude/agent-memory-local/reviewer";
const TEAMS = ".claude/agent-memory/reviewer";

async function pair(prepare: (desk: Peer, laptop: Peer) => Promise<void> = async () => undefined) {
  const [{ desk }, laptop] = [await withProject(), new Peer()];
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
  return { desk, laptop, syncAll };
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
