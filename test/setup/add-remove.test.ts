import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { encodeProject } from "../../agent-runner/src/discovery/encoded-names.ts";
import { git, TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles } from "../support/scratch.ts";
import { Box } from "../support/box.ts";

const CONFIG = ".config/memkeep/agents/atlas.toml";

describe("add", () => {
  it("finds a project's memory, its subagents' and its origin", async () => {
    const box = new Box();
    box.write({ "app/.claude/agent-memory/reviewer/MEMORY.md": "Read the tests first.\n" });
    git(box.project, "init", "--quiet");
    git(box.project, "remote", "add", "origin", "https://user:hunter2@127.0.0.1/acme/app.git");
    const remote = await box.register();
    await box.backup("atlas");
    expect(Object.keys(remote.files()).sort()).toEqual([
      "memory-reviewer/MEMORY.md",
      "memory/MEMORY.md",
    ]);
    expect(box.read(CONFIG)).toContain('code_repo = "https://127.0.0.1/acme/app.git"');
  });

  it("updates only what it is told to", async () => {
    const box = new Box();
    box.write({ "board.md": "- a\n", "more/a.md": "A.\n" });
    await box.register("atlas", "--tracker", "board.md", "--exclude", "*.tmp");
    const before = box.read(CONFIG);
    await box.must(["add", "atlas"]);
    expect(box.read(CONFIG)).toBe(before);
    await box.must(["add", "atlas", "--memory", "extra=more"]);
    expect(box.read(CONFIG)).toBe(before.replace('/memory" ]', '/memory", "extra=~/more" ]'));
  });

  it("changes nothing in a dry run, and previews what is skipped", async () => {
    const box = new Box();
    box.write({ [`${box.memory}/.env`]: "A=1\n" });
    const before = readFiles(box.home);
    const { stdout } = await box.must(["add", "atlas", "--project", "app", "--dry-run"]);
    expect(stdout).toMatch(/add memory\/MEMORY.md[^]*skipped memory\/.env/);
    expect(readFiles(box.home)).toEqual(before);
  });

  it("registers a project whose agent has written no note yet, with a warning", async () => {
    const box = new Box();
    box.write({ ".claude": null });
    const added = await box.add("atlas", "--project", "app", "--remote", new TestRemote().dir);
    expect(added.stdout).toContain("until the agent has written a note");
  });

  it("offers the move for a project that was renamed together with its memory", async () => {
    const box = new Box();
    await box.register();
    await box.backup("atlas");
    const memory = `.claude/projects/${encodeProject(box.path("new"))}`;
    fs.renameSync(box.project, box.path("new"));
    fs.renameSync(box.path(box.memory, ".."), box.path(memory));
    expect((await box.backup("atlas")).failure).toMatchObject({
      code: "project-gone",
      remedy: expect.stringContaining(`memkeep restore atlas --project ${box.path("new")}`),
    });
    await box.must(["restore", "atlas", "--project", "new"]);
    expect((await box.backup("atlas")).outcome).toBe("verified");
  });

  it("does not point a moved project's agent away from its notes", async () => {
    const box = new Box();
    await box.register();
    fs.renameSync(box.project, box.path("new"));
    const refused = await box.run(["add", "atlas", "--project", "new"]);
    expect(refused.stderr).toContain("memkeep restore atlas --project");
  });

  it.each([
    [[], 2, "needs a terminal"],
    [["atlas", "--remote", "/"], 2, "nothing to back up"],
    [["atlas", "--project", "app"], 2, "needs a repo"],
    [["atlas", "--project", "nowhere", "--remote", "/"], 2, "is not a folder"],
    [["atlas", "--memory", "", "--remote", "/"], 2, "path is empty"],
    [["atlas", "--memory", "typo", "--remote", "/"], 1, "does not exist"],
    [["atlas", "--project", "app", "--remote", "acme/repo"], 2, "neither a git URL"],
    [["atlas", "--project", "app", "--remote", "/", "--create", "acme"], 2, "cannot be used with"],
    [["atlas", "--project", "app", "--create", "a b"], 2, "not the name of a GitHub user"],
    [["atlas", "--project", "app", "--remote", "/", "--interval", "0"], 2, "1 to 1440"],
    [["../atlas", "--project", "app", "--remote", "/"], 2, "cannot be an agent's name"],
  ])("refuses %j", async (args, status, cause) => {
    const box = new Box();
    const refused = await box.run(["add", ...args]);
    expect(refused).toMatchObject({ status, stderr: expect.stringContaining(cause) });
    expect(fs.existsSync(box.path(".config"))).toBe(false);
  });
});

it("names a board that add leaves out, and takes in one that comes later", async () => {
  const box = new Box();
  box.write({ "app/TODO.md": "- [ ] Left out\n" });
  const remote = new TestRemote();
  const { stdout } = await box.add("atlas", "--project", "app", "--remote", remote.dir);
  expect(stdout).toContain("TODO.md looks like a tracker, and is left out");
  await box.backup("atlas");
  box.write({ "app/board.md": "- [ ] Late\n" });
  await box.backup("atlas");
  expect([remote.holds("Left out"), remote.holds("Late")]).toEqual([false, true]);
});

describe("remove", () => {
  it("keeps the agent out of a restore of its machine", async () => {
    const box = new Box();
    const remote = await box.register();
    await box.must(["remove", "atlas"]);
    const { stderr } = await box.run(["purge", "atlas", "--yes"], { input: "some-customer\n" });
    expect([/you removed the agent/.test(stderr), /Run: /.test(stderr)]).toEqual([true, false]);
    const line = ["--machine", "old", `--backup=atlas=${remote.dir}`, "--take-over", "--dry-run"];
    const { stdout } = await new TestMachine().run(["restore", ...line]);
    expect(stdout).toContain("atlas was removed, and stays out");
  });

  it("takes a last backup, undoes add, and lets the agent come back", async () => {
    const box = new Box();
    const remote = await box.register();
    const notes = readFiles(box.path(box.memory));
    await box.must(["remove", "atlas"]);
    expect(remote.files()).toHaveProperty(["memory/MEMORY.md"]);
    expect(readFiles(box.path(box.memory))).toEqual(notes);
    expect([box.units(), fs.existsSync(box.path(CONFIG))]).toEqual([[], false]);
    expect(box.read(".claude/settings.json")).toBe("{}\n");
    expect(Object.keys(readFiles(box.statePath("agents")))).toEqual([
      "atlas/last-config.toml",
      "atlas/state.json",
    ]);

    const removed = remote.head();
    await box.add("atlas", "--project", "app", "--remote", remote.dir);
    expect((await box.backup("atlas")).outcome).toBe("verified");
    const manifestAt = (commit: string) =>
      JSON.parse(git(remote.dir, "show", `${commit}:.memkeep/manifest.json`));
    expect(git(remote.dir, "diff", "--name-only", removed!, "HEAD").trim()).toBe(
      ".memkeep/manifest.json",
    );
    expect({ ...manifestAt("HEAD"), isRemoved: true }).toEqual(manifestAt(removed!));
    expect(manifestAt("HEAD")).not.toHaveProperty("isRemoved");
  });

  it("keeps no password, and gives the old config to no other repo", async () => {
    const box = new Box();
    const remote = "http://owner:made-up-password@127.0.0.1:1/backup.git";
    await box.add("atlas", "--project", "app", "--remote", remote);
    await box.must(["remove", "atlas", "--force"]);
    const kept = JSON.stringify(readFiles(box.statePath()));
    expect(kept).toContain("127.0.0.1:1/backup.git");
    expect(kept).not.toContain("made-up-password");

    const elsewhere = ["--remote", "http://127.0.0.1:1/other.git"];
    expect((await box.run(["add", "atlas", ...elsewhere])).status).toBe(2);
    await box.add("atlas", "--remote", remote);
    expect(box.read(CONFIG)).toContain(remote);
  });

  it("is offered for a project that was deleted, and ends the trouble", async () => {
    const box = new Box();
    const remote = await box.register();
    box.write({ "app/TODO.md": "- [ ] Ship it\n" });
    await box.backup("atlas");
    box.write({ app: null, [`${box.memory}/last.md`]: "Learnt last.\n" });
    await box.backup("atlas");
    expect(Object.keys(remote.files())).toEqual(
      expect.arrayContaining(["TODO.md", "memory/last.md"]),
    );
    expect((await box.run([])).stdout).toMatch(/project-gone[^]*memkeep remove/);
    expect((await box.must(["remove", "atlas"])).stdout).not.toContain("--project");
  });

  it("keeps an agent whose last backup fails, unless forced", async () => {
    const box = new Box();
    (await box.register()).hook("pre-receive", "exit 1");
    expect((await box.run(["remove", "atlas"])).stderr).toContain("--force");
    expect(fs.existsSync(box.path(CONFIG))).toBe(true);
    await box.must(["remove", "atlas", "--force"]);
    expect(fs.existsSync(box.path(CONFIG))).toBe(false);
    expect((await box.run(["remove", "atlas"])).stderr).toContain("config-missing");
  });
});

it("uninstall stops no agent that is only ever backed up by hand", async () => {
  const box = new Box();
  await box.register("atlas", "--no-schedule", "--no-hook");
  await box.must(["uninstall"]);
  await box.backup("atlas");
  expect((await box.run(["status", "atlas"])).stdout).toMatch(/atlas\s+verified/);
});

it("uninstall takes away schedules, hooks and the runner, and install brings them back", async () => {
  const box = new Box();
  box.write({ ".claude/settings.json": '{ "theme": "dark" }\n' });
  const remote = await box.register();
  await box.must(["install"]);
  await box.backup("atlas");
  const [units, settings, head] = [box.units(), box.read(".claude/settings.json"), remote.head()];
  await box.must(["uninstall"]);
  expect([box.units(), JSON.parse(box.read(".claude/settings.json")).theme]).toEqual([[], "dark"]);
  expect(box.read(".claude/settings.json")).not.toContain("memkeep");
  const runner = [box.path(".local/bin/memkeep"), box.statePath("bin")];
  expect(runner.filter((file) => fs.existsSync(file))).toEqual([]);
  const stopped = { status: 3, stdout: expect.stringMatching(/^Not safe[^]*Run: memkeep install/) };
  expect(await box.run([])).toMatchObject(stopped);
  await box.must(["install", "--refresh"]);
  expect(await box.run([])).toMatchObject(stopped);
  await box.must(["install"]);
  await box.must([]);
  expect(box.units()).toEqual(units);
  expect(JSON.parse(box.read(".claude/settings.json"))).toEqual(JSON.parse(settings));
  expect(await box.backup("atlas")).toMatchObject({ status: 0, changed: false, commit: head });
  box.write({ ".config/systemd": null });
  expect(await box.run([])).toMatchObject(stopped);
});

describe("doctor", () => {
  it("finds nothing wrong with a sound machine, and pushes nothing", async () => {
    const box = new Box();
    const remote = await box.register();
    expect(await box.complaints()).toEqual(["warning dashboard", "warning last run"]);
    expect(remote.commits()).toEqual([]);
    await box.backup("atlas");
    expect((await box.must(["doctor"])).stdout).toContain("0 problems, 1 warning.");
  });

  it("names each fault, with one agent's apart", { tags: ["linux"] }, async () => {
    const box = new Box();
    const remote = await box.register();
    await box.backup("atlas");
    fs.rmSync(remote.dir, { recursive: true });
    box.write({
      ".scheduler/memkeep-atlas.timer": "SubState=elapsed\nUnitFileState=enabled\n",
      ".scheduler/linger": null,
      ".claude/settings.json": "{}",
      ".codex/memories/MEMORY.md": "A note.\n",
      ".local/state/memkeep/bin/memkeep.cjs": null,
      ".config/memkeep/agents/broken.toml": "remote =",
      [box.memory]: null,
    });
    expect(await box.complaints()).toEqual([
      ...["problem launcher", "warning dashboard", "warning coverage", "problem sources"],
      ...["problem credentials", "problem schedule", "problem lingering", "warning hook"],
      "problem config",
    ]);
    expect((await box.run(["doctor", "atlas"])).status).toBe(1);
  });

  it("does not call a source that was lost one that is yet to come", async () => {
    const box = new Box();
    box.write({ "tracker/board.md": "- Import\n" });
    await box.register("atlas", "--tracker", box.path("tracker"));
    await box.backup("atlas");
    box.write({ tracker: null });
    await box.run(["backup", "atlas"]);
    const { stdout } = await box.run(["doctor"]);
    expect(stdout).toMatch(/tracker is missing or empty\.\n.*memkeep restore atlas/);
  });

  it("sees that credentials which only this session has will not serve a timer", async () => {
    const box = new Box();
    const remote = new TestRemote();
    box.write({
      ssh: '[ -n "$WORK_TOKEN" ] && exec sh -c "$2"\necho "Permission denied (publickey)." >&2; exit 255\n',
    });
    Object.assign(box.env, {
      GIT_SSH_COMMAND: `sh ${box.path("ssh")}`,
      GIT_SSH_VARIANT: "simple",
      WORK_TOKEN: "set",
    });
    await box.must(["add", "atlas", "--project", "app", "--remote", `127.0.0.1:${remote.dir}`]);
    const { stdout } = await box.run(["doctor"]);
    expect(stdout).toContain("which a timer lacks");
    expect(stdout).toContain("receive.unpackLimit");
  });
});
