import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { restoreFrom, TAKE_OVER, TARGETS } from "../restore/support.ts";
import { LESSON, TestAgent } from "../support/agent.ts";
import { TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles, scratchDir } from "../support/scratch.ts";
import { KEYS, runInTerminal } from "../support/terminal.ts";

async function work(agent: TestAgent, ...days: string[]): Promise<void> {
  for (const day of days) {
    agent.write({ "tracker/board.md": `- [ ] ${day}\n` });
    await agent.backup();
  }
}

/** The board of each snapshot that the history pages list, the oldest first. */
function boards(remote: TestRemote): string[] {
  const line = remote.git("rev-list", "--first-parent", "--reverse", "HEAD").split("\n");
  return line.map((commit) => remote.git("show", `${commit}:board.md`).slice(6));
}

function bundleOf(remote: TestRemote): string {
  const file = path.join(scratchDir(), "the copy.bundle");
  remote.git("bundle", "create", file, "HEAD", remote.git("symbolic-ref", "HEAD"));
  return file;
}

async function threeDays(): Promise<TestAgent> {
  const agent = new TestAgent();
  await work(agent, "Monday", "Tuesday", "Wednesday");
  return agent;
}

describe("put-back", () => {
  it.each([
    ["rewound", (remote: TestRemote) => remote.rewind(remote.commits().at(-1)!)],
    ["recreated", (remote: TestRemote) => remote.rewind(null)],
  ])("keeps both histories of a remote that was %s, and rewrites nothing", async (_how, lose) => {
    const agent = await threeDays();
    const lost = agent.remote.head();
    lose(agent.remote);
    await work(agent, "Thursday", "Friday");
    const since = agent.remote.head();
    expect((await agent.run("status")).stdout).toContain("has history set aside");
    agent.remote.git("config", "receive.denyNonFastForwards", "true");

    expect(await agent.run("put-back", "--yes")).toMatchObject({ status: 0 });
    expect(boards(agent.remote)).toEqual(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]);
    expect(agent.remote.commits()).toEqual(expect.arrayContaining([lost, since]));
    agent.remote.git("fsck", "--strict");
    expect(agent.remote.files()).toEqual(agent.sources());
    expect(await agent.backup()).toMatchObject({ status: 0, changed: false, notices: [] });
    expect((await agent.run("status")).stdout).not.toContain("set aside");
  });

  it("changes nothing for an agent that reads through a pipe, and shows it no way", async () => {
    const agent = await threeDays();
    agent.remote.rewind(null);
    const { status, output } = await agent.run("put-back");
    expect([status, boards(agent.remote)]).toEqual([1, ["Wednesday"]]);
    expect(output).toContain("lacks 3 snapshots");
    expect(output).not.toMatch(/--yes|memkeep forget/);
  });

  it("asks on a terminal", async () => {
    const agent = await threeDays();
    agent.remote.rewind(null);
    const answer = (keys: string) =>
      runInTerminal(agent.machine, ["put-back", "scout"], [["Put this history back?", keys]]);
    await answer(KEYS.enter);
    expect(boards(agent.remote)).toHaveLength(1);
    await answer(KEYS.down + KEYS.enter);
    expect(boards(agent.remote)).toHaveLength(4);
  });

  it("keeps what was set aside when the push is refused", async () => {
    const agent = await threeDays();
    agent.remote.rewind(null);
    await agent.backup();
    agent.remote.hook("pre-receive", "exit 1");
    expect((await agent.run("put-back", "--yes")).stderr).toContain("push-rejected");
    agent.remote.hook("pre-receive", null);
    expect((await agent.run("put-back", "--yes")).status).toBe(0);
    expect(boards(agent.remote)).toHaveLength(4);
  });

  it("refuses another agent's bundle, one that is cut short, and a file that is none", async () => {
    const [agent, other] = [await threeDays(), await TestAgent.backedUp()];
    const [head, cut] = [agent.remote.head(), bundleOf(other.remote)];
    fs.truncateSync(cut, 300);
    for (const [file, cause] of [
      [cut, "is damaged"],
      [bundleOf(other.remote), "history of another agent"],
      ["tracker/board.md", "cannot be read as a git bundle"],
    ]) {
      expect((await agent.run("put-back", "--yes", "--bundle", file)).stderr).toContain(cause);
    }
    expect(agent.remote.head()).toBe(head);
  });

  it("lets the notes wait that a machine never had, because it took over a rewound repo", async () => {
    const agent = await TestAgent.backedUp();
    const before = agent.remote.head();
    agent.write({ "memory/late.md": "Learnt last.\n", "tracker/board.md": "- [ ] Old machine\n" });
    await agent.backup();
    const [bundle, heir] = [bundleOf(agent.remote), new TestMachine()];
    agent.remote.rewind(before);
    await restoreFrom(agent.remote, heir, ...TARGETS, ...TAKE_OVER);
    heir.write({ "tracker/board.md": "- [ ] New machine\n" });

    const { status, stdout } = await heir.run(["put-back", "scout", "--bundle", bundle, "--yes"]);
    expect([status, stdout]).toEqual([3, expect.stringContaining("lacks: memory/late.md.")]);
    expect(stdout).toContain("never had of board.md.");
    await heir.must(["pull", "scout", "--yes"]);
    expect(readFiles(heir.path("memory"))["late.md"]).toBe("Learnt last.\n");
    expect(readFiles(heir.path("tracker"))["board.md"]).toBe("- [ ] New machine\n");
    expect((await heir.backup("scout")).outcome).toBe("verified");
  });
});

describe("restore from a bundle", () => {
  it.each(["--bundle", "--remote"])("reads one that %s names", async (flag) => {
    const [agent, machine] = [await TestAgent.backedUp(), new TestMachine()];
    const flags = [flag, bundleOf(agent.remote), "--memory", "memory", "--tracker", "tracker"];
    await machine.must(["restore", "scout", ...flags]);
    expect(readFiles(machine.path("memory"), "memory/")).toEqual(LESSON);
    expect(await machine.run(["restore", "scout", ...flags, "--take-over"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("needs a repo too"),
    });
  });
});
