/** "Restored and verified", and "Safe" afterwards, need every agent back, with its notes where its tool reads them. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { encodeProject } from "../../agent-runner/src/discovery/encoded-names.ts";
import { git, TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { NO_TRIGGERS } from "./support.ts";

const NOTE = "Prices are in cents.\n";

const noteOf = (machine: TestMachine, project: string) =>
  `.claude/projects/${encodeProject(machine.path(project))}/memory/MEMORY.md`;

const read = (machine: TestMachine, file: string) => fs.readFileSync(machine.path(file), "utf8");

function twoMachines() {
  const [old, fresh] = [new TestMachine(), new TestMachine()];
  const line = ["restore", "--machine=old", "--take-over", "--yes", ...NO_TRIGGERS];
  async function add(name: string, flags: string[], code?: TestRemote) {
    const remote = new TestRemote();
    await old.add(name, ...flags, "--remote", remote.dir);
    if (code) fs.appendFileSync(old.configPath(name), `code_repo = "${code.dir}"\n`);
    await old.must(["backup", name]);
    line.push(`--backup=${name}=${remote.dir}`);
    return remote;
  }
  function clone(dir: string) {
    const code = new TestRemote();
    code.commit({ "README.md": `${dir}\n`, "ui/main.ts": "export {};\n" });
    git(old.home, "clone", "--quiet", code.dir, dir);
    old.write({ [noteOf(old, dir)]: NOTE });
    return code;
  }
  return { old, fresh, line, add, clone };
}

/** Runs the command that `memkeep` offers after these words, and expects it to end the gap. */
async function follow(machine: TestMachine, words: string, dir = "DIR") {
  const { status, stdout } = await machine.run([]);
  expect(status, stdout).not.toBe(0);
  const [, command = ""] = new RegExp(`${words} memkeep (.*)`).exec(stdout) ?? [];
  const args = command.split(" ").map((word) => word.replaceAll("'", "").replace(/^DIR$/, dir));
  await machine.must([...args, ...(args[0] === "restore" ? NO_TRIGGERS : [])]);
  expect((await machine.must([])).stdout).toMatch(/^Safe\./);
}

describe("after restore --machine", () => {
  it.each([
    ["it is restored", "Run:"],
    ["it is given up", "not needed here, run:"],
  ])("an agent that did not come back is named until %s", async (_, words) => {
    const { old, fresh, line, add } = twoMachines();
    old.write({ "api/a.md": NOTE, "web/a.md": NOTE });
    await add("api", ["--memory", "api"]);
    const { dir } = await add("web", ["--memory", "web"]);
    fs.renameSync(dir, `${dir}.off`);
    expect((await fresh.run(line)).status).toBe(1);
    fs.renameSync(`${dir}.off`, dir);
    const { status, stdout } = await fresh.run(["status", "--check"]);
    expect([status, stdout]).toEqual([3, expect.stringContaining("web of old is not restored")]);
    await follow(fresh, words);
    expect(fs.existsSync(fresh.path("web/a.md"))).toBe(words === "Run:");
  });

  it.each([
    ["moved", "move them there, run:"],
    ["accepted", "where they are, run:"],
  ])("notes that only a lost setting led to are a gap until %s", async (end, words) => {
    const { old, fresh, line, add } = twoMachines();
    old.write({
      "notes/api/MEMORY.md": NOTE,
      "work/api/.claude/settings.local.json": '{"autoMemoryDirectory":"~/notes/api"}',
    });
    await add("api", ["--project", "work/api"]);
    const { status, stdout } = await fresh.run(line);
    expect([status, stdout]).toEqual([3, expect.stringContaining("0 of 1 agent restored")]);
    await follow(fresh, words);
    expect(fs.existsSync(fresh.path(noteOf(fresh, "work/api")))).toBe(end === "moved");
  });

  it("notes of no project are a gap until they have one", async () => {
    const { old, fresh, line, add } = twoMachines();
    const folder = ".claude/projects/-nowhere-work-api/memory";
    old.write({ [`${folder}/MEMORY.md`]: NOTE });
    await add("api", ["--memory", folder]);
    expect((await fresh.run(line)).status).toBe(3);
    fresh.write({ "work/api/README.md": "api\n" });
    await follow(fresh, "project. Run:", fresh.path("work/api"));
    expect(read(fresh, noteOf(fresh, "work/api"))).toBe(NOTE);
  });

  it("another checkout that the tool is used in is a gap", async () => {
    const { fresh, line, add, clone } = twoMachines();
    const code = clone("work/api");
    await add("api", ["--project", "work/api"], code);
    git(fresh.home, "clone", "--quiet", code.dir, "work/mine");
    fresh.write({
      ".claude.json": JSON.stringify({ projects: { [fresh.path("work/mine")]: {} } }),
    });
    expect((await fresh.run(line)).status).toBe(3);
    await follow(fresh, "move them there, run:");
    expect(read(fresh, noteOf(fresh, "work/mine"))).toBe(NOTE);
  });

  it("a clone that was not made is a gap", async () => {
    const { fresh, line, add, clone } = twoMachines();
    const code = clone("work/api");
    await add("api", ["--project", "work/api"], code);
    fs.rmSync(code.dir, { recursive: true });
    const { status, stdout } = await fresh.run(line);
    expect([status, stdout]).toEqual([3, expect.stringContaining("was not cloned")]);
    await follow(fresh, "do without it, run:");
  });

  it("the commands for a missing clone work in a folder that has files", async () => {
    const { fresh, line, add, clone } = twoMachines();
    await add("api", ["--project", "work/api"], clone("work/api"));
    fresh.write({ "work/api/lib/main.ts": "export {};\n" });
    const { stdout } = await fresh.run(line);
    for (const step of /Run: git (.*)/.exec(stdout)?.[1]?.split(" && git ") ?? [])
      git(fresh.home, ...step.split(" "));
    expect(read(fresh, "work/api/README.md")).toBe("work/api\n");
    await fresh.must([]);
  });

  it("a project inside another has left room for the outer clone", async () => {
    const { fresh, line, add, clone } = twoMachines();
    const [outer, inner] = [clone("work/app"), clone("work/app/lib")];
    await add("lib", ["--project", "work/app/lib"], inner);
    await add("app", ["--project", "work/app"], outer);
    await fresh.must(line);
    for (const dir of ["work/app", "work/app/lib"])
      expect(read(fresh, `${dir}/README.md`)).toBe(`${dir}\n`);
  });

  it("the notes of a folder inside a repo are where the plan said", async () => {
    const { fresh, line, add, clone } = twoMachines();
    await add("ui", ["--project", "work/app/ui"], clone("work/app"));
    const { stdout } = await fresh.must(line);
    const folder = fresh.path(noteOf(fresh, "work/app")).replace("/MEMORY.md", "");
    expect(stdout.match(/(?<=memory → )\S+/g)).toEqual([folder, folder]);
  });

  it.each(["work/api/.claude/worktrees/f", "work/api-f"])(
    "the files of the worktree %s are aside, and git can make it again",
    async (worktree) => {
      const { old, fresh, line, add, clone } = twoMachines();
      const remote = await add("api", ["--project", "work/api"], clone("work/api"));
      const make = (on: TestMachine) =>
        git(on.path("work/api"), "worktree", "add", "--quiet", on.path(worktree), "-b", "f");
      make(old);
      const files = { "CLAUDE.local.md": "Port 3002.\n", ".serena/memories/a.md": "Retry.\n" };
      for (const [file, text] of Object.entries(files))
        old.write({ [`${worktree}/${file}`]: text });
      await old.must(["backup", "api"]);
      await fresh.must(line);
      make(fresh);
      const aside = ["found-CLAUDE-local/CLAUDE.local.md", "found-serena/a.md"];
      const texts = Object.values(files);
      expect(aside.map((file) => read(fresh, `memkeep-restored/api/${file}`))).toEqual(texts);
      expect(Object.values(remote.files())).toEqual(expect.arrayContaining(texts));
    },
  );

  it("a set-up's file in dotfiles is not called kept, since it is changed", async () => {
    const { old, fresh, line, add } = twoMachines();
    old.write({ ".claude/CLAUDE.md": "Be brief.\nTest first.\n" });
    await add("setup", ["--setup"]);
    fresh.write({ "dot/CLAUDE.md": "Be brief.\n" });
    fs.mkdirSync(fresh.path(".claude"));
    fs.symlinkSync(fresh.path("dot/CLAUDE.md"), fresh.path(".claude/CLAUDE.md"));
    expect((await fresh.must(line)).stdout).not.toContain("kept");
    expect(read(fresh, "dot/CLAUDE.md")).toBe("Be brief.\nTest first.\n");
    expect(fs.lstatSync(fresh.path(".claude/CLAUDE.md")).isSymbolicLink()).toBe(true);
  });
});

it("restores into a checkout that was cloned first, and has its board from git", async () => {
  const { old, fresh, line, add, clone } = twoMachines();
  const code = clone("app");
  code.commit({ "TODO.md": "- [ ] Committed\n" });
  old.write({ "app/TODO.md": "- [ ] Committed\n- [ ] Newer\n" });
  await add("app", ["--project", "app", "--tracker", "app/TODO.md"], code);
  git(fresh.home, "clone", "--quiet", code.dir, "app");
  await fresh.must(line);
  expect(read(fresh, "app/TODO.md")).toContain("Newer");
});
