import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { byKind } from "../support/age.ts";
import { BOARD, LESSON, notes, TestAgent } from "../support/agent.ts";
import { madeUpToken } from "../support/credentials.ts";
import { git, TestRemote } from "../support/git.ts";

const manifestOf = (remote: TestRemote) =>
  JSON.parse(remote.git("show", "HEAD:.memkeep/manifest.json"));

const [FOREIGN, UNRELATED] = byKind(
  ["remote-foreign", "remote-unrelated"],
  ["remote-plain", "remote-plain"],
);

describe("a first backup", () => {
  it("refuses a code repo", async () => {
    const agent = new TestAgent();
    const tip = agent.remote.commit({ "README.md": "A program", "main.c": "" });
    const { failure } = await agent.backup();
    expect(failure).toMatchObject({
      code: FOREIGN,
      remedy: expect.stringContaining("Run: memkeep add scout --remote NEW_EMPTY_REPO_URL"),
      ...byKind({ commit: tip }, {}),
    });
    expect((await agent.backup(["--take-over", "--accept-loss", "--yes"])).failure?.code).toBe(
      FOREIGN,
    );
    expect(agent.remote.head()).toBe(tip);
  });

  it("builds on a first commit with only a README, a licence and an ignore file", async () => {
    const agent = new TestAgent();
    const tip = agent.remote.commit({ "README.md": "# backup", LICENSE: "MIT", ".gitignore": "*" });
    expect((await agent.backup()).status).toBe(0);
    expect(git(agent.remote.dir, "rev-parse", "HEAD^")).toBe(tip);
    expect(agent.remote.files()).toEqual(agent.sources());
  });

  it.each([false, true])(
    "uses a default branch called master (with a commit: %s)",
    async (hasCommit) => {
      const agent = new TestAgent(undefined, new TestRemote({ branch: "master" }));
      if (hasCommit) agent.remote.git("branch", "main", agent.remote.commit({ "README.md": "" }));
      expect(await agent.backup()).toMatchObject({ status: 0, branch: "master" });
      expect(agent.remote.files()).toEqual(agent.sources());
    },
  );

  it("refuses the repo of another agent on this machine", async () => {
    const agent = await TestAgent.backedUp();
    await agent.machine.add(
      "other",
      "--memory",
      "memory",
      "--tracker",
      "tracker",
      "--remote",
      agent.remote.dir,
    );
    expect((await agent.machine.backup("other")).failure?.code).toBe("other-agent");
    expect((await agent.machine.backup("other", ["--take-over"])).failure?.code).toBe(
      "other-agent",
    );
  });
});

describe("a remote that changes behind the runner's back", () => {
  it("goes on from a commit made elsewhere, also one that drops the manifest", async () => {
    const agent = await TestAgent.backedUp();
    const good = agent.remote.head();
    const edit = agent.remote.commit({ ".memkeep": null });
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "commits-elsewhere", commit: good }],
    });
    expect(agent.remote.git("rev-parse", "HEAD^")).toBe(edit);
    expect(agent.remote.files()).toEqual(agent.sources());
    expect(await agent.backup()).toMatchObject({ changed: false, notices: [] });
  });

  it("follows the default branch when it is renamed", async () => {
    const agent = await TestAgent.backedUp(undefined, new TestRemote({ branch: "main" }));
    git(agent.remote.dir, "branch", "-m", "main", "trunk");
    agent.write({ "memory/new.md": "new" });
    expect(await agent.backup()).toMatchObject({ status: 0, branch: "trunk" });
    expect(git(agent.remote.dir, "branch", "--format=%(refname:short)")).toBe("trunk");
  });

  it("gives notice when a plain clone would show nothing", async () => {
    const agent = await TestAgent.backedUp(undefined, new TestRemote({ branch: "main" }));
    git(agent.remote.dir, "symbolic-ref", "HEAD", "refs/heads/unborn");
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "no-default-branch" }],
    });
  });

  it("fills a remote that was recreated empty, without the old history", async () => {
    const agent = await TestAgent.backedUp();
    agent.write({ "memory/new.md": "new" });
    const { commit } = await agent.backup();
    agent.remote.rewind(null);
    expect(await agent.backup()).toMatchObject({
      status: 0,
      notices: [{ code: "history-rewound", commit }],
    });
    expect(agent.remote.commits()).toHaveLength(1);
    expect(agent.remote.files()).toEqual(agent.sources());
    expect(fs.readdirSync(agent.statePath("set-aside"))).toEqual([`${commit}.bundle`]);
  });

  it("never forces its way over an unrelated history", async () => {
    const agent = await TestAgent.backedUp();
    agent.remote.rewind(null);
    const tip = agent.remote.commit({ "main.c": "" });
    expect((await agent.backup()).failure?.code).toBe(UNRELATED);
    agent.write({ "memory/new.md": "new" });
    expect((await agent.backup()).failure?.code).toBe(UNRELATED);
    expect(agent.remote.head()).toBe(tip);
  });

  it("gives up on a remote that never holds still", async () => {
    const agent = await TestAgent.backedUp();
    const commit = "git -c user.name=script -c user.email=script@example.invalid commit-tree";
    // Each takes back something that the run must put there again.
    const tree = byKind("$(git ls-tree $new | grep -v memkeep | git mktree)", "$old^{tree}");
    agent.remote.hook(
      "post-receive",
      `read old new ref; git update-ref $ref $(${commit} -p $new -m again ${tree})`,
    );
    agent.write({ "memory/new.md": "new" });
    expect((await agent.backup()).failure?.code).toBe("remote-busy");
  });

  it("goes on after a commit that deletes the manifest, unless that makes it plain", async () => {
    const agent = await TestAgent.backedUp();
    const inRepo = (script: string) => git(agent.remote.dir, "-c", `alias.run=!${script}`, "run");
    inRepo(
      "git update-ref HEAD $(git commit-tree -p HEAD -m drop $(git ls-tree HEAD | grep -v memkeep | git mktree))",
    );
    expect((await agent.backup()).failure?.code).toBe(byKind(undefined, "remote-plain"));
  });

  it("leaves a backup in a newer format untouched", async () => {
    const agent = await TestAgent.backedUp();
    const tip = agent.remote.commit({ ".memkeep/manifest.json": '{"format":2}' });
    expect((await agent.backup()).failure?.code).toBe("format-too-new");
    expect(agent.remote.head()).toBe(tip);
  });
});

describe("a second machine", () => {
  it("is refused and told who writes, and what it lacks waits after a take-over", async () => {
    const first = await TestAgent.backedUp({ ...BOARD, ...notes(3) });
    const tip = first.remote.head();
    const second = new TestAgent({ ...BOARD, ...notes(1) }, first.remote);
    expect((await second.backup()).failure).toMatchObject({
      code: "other-writer",
      message: expect.stringContaining(manifestOf(first.remote).machine.name),
      remedy: expect.stringContaining("Run: memkeep join"),
    });
    expect(first.remote.head()).toBe(tip);
    expect(await second.backup(["--take-over", "--accept-loss", "--yes"])).toMatchObject({
      status: 3,
      notices: [{ code: "behind" }],
    });
    expect(first.remote.files()).toEqual(first.sources());
  });

  it("leaves in the backup what only the first machine's rules and sources took in", async () => {
    const first = new TestAgent({
      ...BOARD,
      ...LESSON,
      "memory/map.png": "pixels",
      "more/a.md": "a",
    });
    first.configure({ include: ["*.png"], memory: ["~/memory", "more=~/more"] });
    await first.backup();
    const before = first.remote.files();
    const second = new TestAgent(undefined, first.remote);
    expect((await second.backup(["--take-over"])).status).toBe(0);
    expect(await second.backup()).toMatchObject({ status: 0, changed: false });
    expect(first.remote.files()).toEqual(before);
  });

  it("takes over the same agent and history, and the first is told where it went", async () => {
    const first = await TestAgent.backedUp();
    const [tip, before] = [first.remote.head(), manifestOf(first.remote)];
    const second = new TestAgent(undefined, first.remote);
    expect((await second.backup(["--take-over"])).status).toBe(0);
    const after = manifestOf(first.remote);
    expect(after.agent).toEqual(before.agent);
    expect(after.machine.id).not.toBe(before.machine.id);
    expect(first.remote.git("rev-parse", "HEAD^")).toBe(tip);
    expect(await second.backup()).toMatchObject({ status: 0, changed: false });

    first.write({ "memory/late.md": "late" });
    expect((await first.backup()).failure).toMatchObject({
      code: "taken-over",
      message: expect.stringContaining(after.machine.id.slice(0, 8)),
    });
    expect(first.remote.files()).toEqual(second.sources());
  });

  it("is not told to take over a repo that is another agent's", async () => {
    const [first, second] = [await TestAgent.backedUp(), new TestAgent()];
    second.configure({ remote: first.remote.dir });
    fs.renameSync(second.machine.configPath("scout"), second.machine.configPath("other"));
    expect((await second.machine.backup("other")).failure).toMatchObject({
      code: "other-agent",
      remedy: expect.stringContaining("memkeep add other --remote"),
    });
  });

  it("is refused although its config is a synced copy", async () => {
    const first = new TestAgent();
    await first.machine.add(first.name);
    await first.backup();
    const second = new TestAgent(undefined, first.remote);
    fs.copyFileSync(first.machine.configPath(first.name), second.machine.configPath(second.name));
    expect((await second.backup()).failure?.code).toBe("other-writer");
  });

  it("is told the way on where it is the first one, without its state folder", async () => {
    const agent = new TestAgent();
    agent.configure({ id: crypto.randomUUID() });
    await agent.backup();
    fs.rmSync(agent.machine.statePath(), { recursive: true });
    const { failure } = await agent.backup();
    expect(failure?.message).toContain(`Then run: memkeep backup ${agent.name} --take-over`);
    expect((await agent.backup(["--take-over"])).outcome).toBe("verified");
  });
});

describe("adopting a script's backup", () => {
  it("needs the tip, previews the change, keeps the history and the ignore rules", async () => {
    const agent = new TestAgent({ ...BOARD, ...LESSON, "memory/scratch.log": "noise" });
    // A script's repo is plain, and is adopted as that.
    agent.configure({ recipients: undefined });
    const older = agent.remote.commit({ "board.md": "old", ...LESSON });
    const tip = agent.remote.commit({ ".gitignore": "# litter\r\n*.log\r\n" });
    const add = (...flags: string[]) => agent.run("add", ...flags, "--no-schedule", "--no-hook");

    const wrong = await add("--yes", "--adopt", older);
    expect(wrong.status).toBe(1);
    expect(wrong.stderr).toContain(`--adopt ${tip}`);
    expect((await add("--adopt", tip, "--dry-run")).stdout).toMatch(
      /update board.md\n.*drop .gitignore/,
    );
    expect((await agent.backup()).failure?.code).toBe("remote-foreign");

    expect((await add("--yes", "--adopt", tip.slice(0, 8))).status).toBe(0);
    const scriptsLast = agent.remote.commit({ "board.md": "the script ran once more" });
    expect(await agent.backup()).toMatchObject({
      status: 0,
      skipped: [{ path: "memory/scratch.log", reason: "excluded" }],
    });
    expect(agent.remote.git("rev-parse", "HEAD^")).toBe(scriptsLast);
    expect(manifestOf(agent.remote).rules.exclude).toEqual(["*.log"]);
  });
});

describe("verify", () => {
  it("passes a whole backup, names each difference, and changes nothing", async () => {
    const agent = await TestAgent.backedUp({ ...BOARD, ...notes(3) });
    expect(await agent.run("verify")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("4 files, byte for byte"),
    });
    agent.write({ "memory/note-0.md": "edited", "memory/note-1.md": null, "memory/new.md": "new" });
    const { status, stdout } = await agent.run("verify");
    expect(status).toBe(1);
    expect(stdout.trim().split(/\n\s*/)).toEqual([
      "memory/new.md: not in the backup",
      "memory/note-0.md: differs",
      "memory/note-1.md: only in the backup",
    ]);
    expect(agent.remote.commits()).toHaveLength(1);
  });

  it("is partial while a file is held, and fails on an empty remote", async () => {
    const agent = await TestAgent.backedUp();
    agent.write({ "memory/lesson.md": madeUpToken() });
    expect((await agent.run("verify")).status).toBe(3);
    agent.remote.rewind(null);
    expect((await agent.run("verify")).status).toBe(1);
  });

  it.each(
    byKind(
      ["HEAD:memory/lesson.md", "HEAD:memory", "HEAD^:board.md"],
      ["HEAD:0000000001.age", "HEAD^:.memkeep"],
    ),
  )("fails when the remote has lost %s", async (object) => {
    const agent = await TestAgent.backedUp();
    agent.write({ "tracker/board.md": "newer" });
    await agent.backup();
    const id = git(agent.remote.dir, "rev-parse", object);
    fs.rmSync(path.join(agent.remote.dir, "objects", id.slice(0, 2), id.slice(2)));
    const { status, stderr } = await agent.run("verify");
    expect(status).toBe(1);
    expect(stderr).toMatch(/remote-damaged[^]*new, empty repo/);

    const fresh = new TestRemote();
    await agent.machine.add(agent.name, "--remote", fresh.dir);
    expect((await agent.backup()).status).toBe(0);
    expect((await agent.run("verify")).status).toBe(0);
  });
});
