import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BOARD, LESSON, notes, TestAgent } from "../support/agent.ts";
import { TestMachine } from "../support/machine.ts";
import {
  craft,
  filesIn,
  restoreFrom,
  safetyCopies,
  TARGETS,
  userFiles,
  type Crafted,
} from "./support.ts";

const modeOf = (file: string | Buffer) => fs.statSync(file).mode & 0o777;

describe("any tree", () => {
  const awkward = [
    "Note.md",
    "note.md",
    "é",
    "e\u0301",
    "-rf",
    "a\nb",
    "\na",
    "\"q'",
    " ",
    "*",
    "\\",
  ];
  const special = [
    ".gitattributes",
    ".gitattributes.memkeep",
    ".gitmodules",
    ".gitignore",
    "memory",
  ];
  const byte = fc.integer({ min: 1, max: 255 }).filter((value) => value !== 0x2f);
  const name = fc.oneof(
    fc.constantFrom(...awkward, ...special).map((text) => Buffer.from(text).toString("latin1")),
    // Between two letters, no bytes make a name that a rule skips.
    fc.array(byte, { maxLength: 6 }).map((bytes) => `n${String.fromCharCode(...bytes)}x`),
  );
  const file = fc.record({
    names: fc.array(name, { minLength: 1, maxLength: 3 }),
    content: fc.oneof(fc.uint8Array({ maxLength: 300 }), fc.constantFrom("a\r\nb\n", "$Id$\n", "")),
    isExecutable: fc.boolean(),
  });

  it("survives backup and restore byte for byte", async () => {
    const tree = fc.array(file, { minLength: 10, maxLength: 60, size: "max" });
    const survives = fc.asyncProperty(tree, async (files) => {
      const [agent, fresh] = [new TestAgent(), new TestMachine()];
      const paths = files.map(({ names }, index) =>
        [index % 2 ? "memory" : "tracker/briefs", ...names].join("/"),
      );
      const on = ({ home }: TestMachine, at: string) => Buffer.from(`${home}/${at}`, "latin1");
      const isFile = (at: string) => !paths.some((other) => other.startsWith(`${at}/`));
      for (const [index, at] of paths.entries()) {
        if (!isFile(at)) continue;
        fs.mkdirSync(on(agent.machine, path.dirname(at)), { recursive: true });
        fs.writeFileSync(on(agent.machine, at), files[index]!.content);
        fs.chmodSync(on(agent.machine, at), files[index]!.isExecutable ? 0o755 : 0o644);
      }
      await agent.machine.must(["backup", "scout"]);

      expect((await restoreFrom(agent.remote, fresh, ...TARGETS)).status).toBe(0);
      for (const source of ["tracker", "memory"]) {
        expect(filesIn(fresh, source)).toEqual(filesIn(agent.machine, source));
      }
      const committedAt = Number(agent.remote.git("log", "--format=%ct")) * 1000;
      for (const at of paths) {
        expect(modeOf(on(fresh, at))).toBe(modeOf(on(agent.machine, at)) & 0o700);
        if (isFile(at)) expect(fs.statSync(on(fresh, at)).mtimeMs).toBe(committedAt);
      }
    });
    await fc.assert(survives, { seed: 20_260_301, numRuns: 6, endOnFailure: true });
  });
});

describe("the past", () => {
  const version = (board: string, ...more: Crafted[]): Crafted[] => [
    ["board.md", board],
    ["memory", [["a.md", "a"], ...more]],
  ];
  const remote = craft(version("1", ["gone.md", "gone"]), undefined, "2026-03-01T10:00:00Z");
  const first = remote.head();
  craft(version("2"), remote, "2026-03-02T10:00:00Z");
  craft(version("3", ["sub", [["b.md", "b"]]]), remote, "2026-03-03T10:00:00Z");

  it("gives each file the time of its last change", async () => {
    const fresh = new TestMachine();
    await restoreFrom(remote, fresh, ...TARGETS, "--at=HEAD~1");
    const changed = (file: string) => fs.statSync(fresh.path(file)).mtime.toISOString();
    expect(changed("memory/a.md")).toBe("2026-03-01T10:00:00.000Z");
    expect(changed("tracker/board.md")).toBe("2026-03-02T10:00:00.000Z");
  });

  it.each([
    ["a commit", first.slice(0, 8), "1"],
    ["a time", "2026-03-02T10:00:00Z", "2"],
    ["a second earlier", "2026-03-02T11:59:59+02:00", "1"],
  ])("--at takes %s", async (_, at, board) => {
    const fresh = new TestMachine();
    await restoreFrom(remote, fresh, ...TARGETS, "--at", at);
    expect(filesIn(fresh, "tracker")).toEqual({ "board.md": board });
  });

  it.each([
    ["--at=2026-02-01", 1, "Its first commit is from 2026-03-01"],
    ["--at=abcdef12", 1, "no commit abcdef12"],
    ["--at=last tuesdya", 2, "neither a commit nor a time"],
    ["--only=memory/gone.md", 1, `Add --at ${first.slice(0, 7)}`],
    ["--only=../board.md", 1, "[restore-not-found]"],
    ["--project=", 2, "--project is empty"],
    ["--memory=other=~/o --only=board.md --take-over", 2, "neither --at nor --only"],
  ])("%s writes nothing, and says why", async (flags, status, text) => {
    const fresh = new TestMachine();
    const result = await restoreFrom(remote, fresh, ...TARGETS, ...flags.split(/ (?=--)/));
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(text) });
    expect(userFiles(fresh)).toEqual({});
  });

  it.each([
    ["memory/a.md", { "a.md": "a" }],
    ["./memory/sub/", { "sub/b.md": "b" }],
    ["sub/b.md", { "sub/b.md": "b" }],
    ["~/m/a.md", { "a.md": "a" }],
  ])("--only %s needs no other target", async (only, files) => {
    const fresh = new TestMachine();
    expect((await restoreFrom(remote, fresh, "--memory=m", "--only", only)).status).toBe(0);
    expect(filesIn(fresh, "m")).toEqual(files);
  });
});

describe("a target that has files", () => {
  it("is previewed, then keeps its other files, with a safety copy of what is replaced", async () => {
    const agent = await TestAgent.backedUp({ ...BOARD, ...LESSON, "memory/sub/a.md": "a\n" });
    const backedUp = agent.sources();
    agent.write({
      "tracker/board.md": "edited\n",
      "tracker/extra.md": "extra\n",
      "memory/sub": null,
    });
    agent.write({ "memory/sub": "a file where a folder was\n" });
    const before = userFiles(agent.machine);

    const preview = await agent.run("restore", "--dry-run");
    expect(preview.stdout).toMatch(/would restore 2 files[^]*replaced +board\.md/);
    expect(userFiles(agent.machine)).toEqual(before);
    expect(safetyCopies(agent.machine)).toEqual([]);

    const { stdout } = await agent.machine.must(["restore", "scout"]);
    expect(agent.sources()).toEqual({ ...backedUp, "extra.md": "extra\n" });
    expect(stdout).toContain(agent.machine.statePath("safety-copies"));
    expect((await agent.run("restore")).stdout).toContain("restored 0 files");
    expect(safetyCopies(agent.machine)).toEqual([
      { "tracker/board.md": "edited\n", "memory/sub": "a file where a folder was\n" },
    ]);
  });

  it("is left alone when only another source is sent to a folder of its own", async () => {
    const agent = await TestAgent.backedUp();
    agent.write({ "tracker/board.md": "edited\n" });
    await agent.machine.must(["restore", "scout", "--memory", "look"]);
    expect(Object.keys(filesIn(agent.machine, "look"))).toEqual(["lesson.md"]);
    expect(agent.sources()["board.md"]).toBe("edited\n");
  });

  it("never loses a folder to a file, and does not take over until that is settled", async () => {
    const { remote } = await TestAgent.backedUp();
    const fresh = new TestMachine();
    fresh.write({ "tracker/board.md/mine.md": "mine\n" });
    const result = await restoreFrom(remote, fresh, ...TARGETS, "--take-over");
    expect(result).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("restore-incomplete"),
    });
    expect(userFiles(fresh)).toEqual({ "tracker/board.md/mine.md": "mine\n", ...LESSON });
  });

  it("is finished by a second run after a kill, with no file half written", async () => {
    const files = notes(1500);
    const [{ remote }, fresh] = [
      await TestAgent.backedUp({ ...BOARD, ...files }),
      new TestMachine(),
    ];
    fs.mkdirSync(fresh.path("memory"));
    const { child, finished } = fresh.start([
      "restore",
      "scout",
      "--remote",
      remote.dir,
      ...TARGETS,
    ]);
    const watcher = fs.watch(fresh.path("memory"), (_, name) => {
      if (name?.startsWith("note-")) child.kill("SIGKILL");
    });
    await finished;
    watcher.close();
    const written = Object.entries(userFiles(fresh)).filter(([name]) => name in files);
    expect(files).toMatchObject(Object.fromEntries(written));

    fresh.write({ "memory/.#memkeep-restore": "half a no", "memory/note-7.md": null });
    expect((await restoreFrom(remote, fresh, ...TARGETS)).status).toBe(0);
    expect(userFiles(fresh)).toEqual({ ...BOARD, ...files });
  });
});
