/** Ordinary work with the project's git is no loss, and text that git does not keep stays guarded. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { Box } from "../support/box.ts";
import { git, TestRemote } from "../support/git.ts";
import { prose } from "../support/prose.ts";

const [BOARD, TASKS] = ["app/TODO.md", prose("tasks", 40)];
const QUIET = { outcome: "verified", notices: [], gone: { files: [] } };
const LOSS = { outcome: "partial", notices: [{ code: "loss" }] };

async function withCommittedBoard({ board = BOARD, tracker = BOARD, hasMemory = true } = {}) {
  const [box, remote] = [new Box(), new TestRemote()];
  const run = (...args: string[]) => git(box.project, ...args);
  const commit = () => {
    run("add", "--all");
    run("commit", "--quiet", "--allow-empty", "-m", "Work");
  };
  if (!hasMemory) box.write({ [box.memory]: null });
  run("init", "--quiet");
  commit();
  box.write({ [board]: TASKS });
  commit();
  const sources = [...(hasMemory ? ["--memory", box.memory] : []), "--tracker", box.path(tracker)];
  await box.add("scout", "--project", box.project, ...sources, "--remote", remote.dir);
  const config = box.configPath("scout");
  if (!hasMemory)
    fs.writeFileSync(config, fs.readFileSync(config, "utf8").replace(/^memory = .*\n/m, ""));
  await box.must(["backup", "scout"]);
  const backup = (changes = {}) => {
    box.write(changes);
    return box.backup("scout");
  };
  return { box, remote, run, commit, backup };
}

describe("a committed board", () => {
  it.each([
    {},
    { hasMemory: false },
    { board: "app/docs/tâches/board.md", tracker: "app/docs/tâches" },
  ])("goes and returns with a checkout, and is guarded afterwards: %j", async (places) => {
    const { run, backup } = await withCommittedBoard(places);
    run("checkout", "--quiet", "-b", "old", "HEAD~1");
    expect(await backup()).toMatchObject(QUIET);
    run("checkout", "--quiet", "-");
    expect(await backup()).toMatchObject(QUIET);
    expect(await backup({ [places.board ?? BOARD]: null })).toMatchObject(LOSS);
  });

  it("is followed when a commit renames it, and is a loss when one deletes it", async () => {
    const { remote, run, commit, backup } = await withCommittedBoard();
    run("mv", "TODO.md", "TASKS.md");
    expect(await backup()).toMatchObject(LOSS);
    commit();
    expect(await backup()).toMatchObject({
      outcome: "verified",
      notices: [{ code: "source-added" }],
    });
    expect(await backup({ "app/TASKS.md": `${TASKS}- [ ] Later\n` })).toMatchObject(QUIET);
    expect(remote.holds("Later")).toBe(true);
    commit();
    run("rm", "--quiet", "TASKS.md");
    commit();
    expect(await backup()).toMatchObject(LOSS);
  });

  it("is not followed into an archive, where it would clash with the next board", async () => {
    const { box, run, commit, backup } = await withCommittedBoard();
    box.write({ "app/archive/.keep": "" });
    run("mv", "TODO.md", "archive/TODO.md");
    commit();
    expect((await backup()).notices).toMatchObject([
      { code: "loss", message: expect.stringContaining("--tracker") },
    ]);
    await box.must(["backup", "scout", "--accept-loss", "--yes"]);
    expect((await box.run(["doctor"])).stdout).not.toContain("source-waiting");
    expect(await backup({ [BOARD]: "- [ ] Next\n" })).toMatchObject({ outcome: "verified" });
  });

  it("is listed as dropped where only an unpushed side branch has it", async () => {
    const { box, run, commit, backup } = await withCommittedBoard();
    run("checkout", "--quiet", "-b", "spike");
    box.write({ [BOARD]: prose("spike", 40) });
    commit();
    await backup();
    run("checkout", "--quiet", "-b", "old", "HEAD~2");
    expect(await backup()).toMatchObject({
      outcome: "verified",
      gone: { files: [{ path: "TODO.md" }] },
    });
  });

  it("is a loss until its clearing is committed, and none at the next edit", async () => {
    const { commit, backup } = await withCommittedBoard();
    await backup({ [BOARD]: `${TASKS}- [ ] A line that is never committed\n` });
    await backup({ [BOARD]: TASKS });
    expect(await backup({ [BOARD]: "- [ ] Release\n" })).toMatchObject(LOSS);
    commit();
    expect(await backup()).toMatchObject(QUIET);
    expect(await backup({ [BOARD]: "- [x] Release\n" })).toMatchObject(QUIET);
  });

  it.each([
    [
      "staged",
      [
        ["add", "--all"],
        ["reset", "--hard"],
      ],
    ],
    ["stashed", [["stash"]]],
    [
      "in the reflog",
      [
        ["commit", "--all", "-m", "More"],
        ["reset", "--hard", "HEAD~1"],
      ],
    ],
  ])("excuses no text that is only %s", async (_, commands) => {
    const { run, backup } = await withCommittedBoard();
    await backup({ [BOARD]: TASKS + prose("more", 200) });
    for (const command of commands) run(...command);
    expect(await backup()).toMatchObject(LOSS);
  });
});

it.each(["fix", "app/.claude/worktrees/fix"])(
  "lists what went with the worktree %s as dropped, once git has removed it",
  async (dir) => {
    const { box, run, backup } = await withCommittedBoard();
    const file = `${dir}/CLAUDE.local.md`;
    const start = (text: string) => {
      run("worktree", "add", "--quiet", "--detach", box.path(dir));
      return backup({ [file]: text });
    };
    await start(prose("first", 20));
    run("worktree", "remove", "--force", box.path(dir));
    expect(await backup()).toMatchObject({
      outcome: "verified",
      notices: [{ code: "file-shrank" }],
      gone: { files: [{ level: "dropped" }] },
    });
    await backup();
    expect(fs.readFileSync(box.configPath("scout"), "utf8")).not.toContain("found-");

    // The next worktree's file gets the same name in the backup.
    await start(`${prose("second", 4)}Port 1.\n`);
    expect((await backup({ [file]: `${prose("second", 4)}Port 2.\n` })).outcome).toBe("verified");
    expect(await backup({ [dir]: null })).toMatchObject(LOSS);
    run("worktree", "prune");
    expect((await backup()).outcome).toBe("verified");
  },
);
