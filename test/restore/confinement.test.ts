/** Whatever the repo or the target holds, a restore writes only inside its targets. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { TestAgent } from "../support/agent.ts";
import { TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import {
  craft,
  filesIn,
  link,
  makeLink,
  manifest,
  restoreFrom,
  safetyCopies,
  TAKE_OVER,
  TARGETS,
  userFiles,
  type Crafted,
} from "./support.ts";

const PLANTED: Crafted[] = [["planted", "x"]];
const OUTSIDE = { "outside/mine.md": "mine\n" };

function machineWithOutside(): TestMachine {
  const machine = new TestMachine();
  machine.write(OUTSIDE);
  return machine;
}

describe("a crafted repo", () => {
  const oddities = (machine: TestMachine): Crafted[] => [
    ["..", [["outside", PLANTED]]],
    [".", PLANTED],
    [".GIT", [["hooks", PLANTED]]],
    [".git", [["hooks", PLANTED]]],
    ["a/../../outside/planted", "x"],
    link("absolute", machine.path("outside")),
    ["good.md", "good"],
    link("here", "."),
    link("inner", "through"),
    ["inner", [["own", "x"]]],
    link("into-git", ".git/hooks"),
    link("sly", "here/.."),
    ["sub", "a commit elsewhere", "160000"],
    link("through", "../outside"),
    ["through", PLANTED],
    ["twice.md", "first"],
    ["twice.md", "second"],
    link("up", "../outside/mine.md"),
  ];

  it.each([
    ["with a manifest", [manifest({})]],
    ["from a script", []],
  ])("%s has its sound files restored, and the rest listed", async (_, own) => {
    const fresh = machineWithOutside();
    const remote = craft([...own, ["memory", oddities(fresh)]]);

    const result = await restoreFrom(remote, fresh, "--memory=memory");

    expect(result.status, result.output).toBe(3);
    expect(userFiles(fresh)).toEqual({
      ...OUTSIDE,
      "memory/good.md": "good",
      "memory/here": "-> .",
      "memory/inner/own": "x",
      "memory/through/planted": "x",
      "memory/twice.md": "first",
    });
    expect(result.stdout.match(/left out/g)).toHaveLength(13);
    expect(result.stdout).toContain("memory/sub (submodule");
  });

  it("can still be taken over", async () => {
    const fresh = new TestMachine();
    const memory: Crafted[] = [["a.md", "a"], link("out", "/"), ["sub", "x", "160000"]];
    const remote = craft([manifest({}), ["board.md", "b"], ["memory", memory]]);
    const result = await restoreFrom(remote, fresh, ...TARGETS, ...TAKE_OVER);
    expect(result.status, result.output).toBe(3);
    expect((await fresh.backup("scout")).outcome).toBe("verified");
  });

  it("does not reach keys or memkeep's config from a target above them", async () => {
    const fresh = new TestMachine();
    const config: Crafted = [".config", [["memkeep", [["agents", [["x.toml", "x"]]]]]]];
    const remote = craft([config, [".ssh", PLANTED], ["board.md", "b"]]);
    expect((await restoreFrom(remote, fresh, "--tracker=~")).status).toBe(3);
    expect(userFiles(fresh)).toEqual({ "board.md": "b" });
  });

  it.each([
    ["~/old", "~/.ssh", "app"],
    ["~/old", "~/old/../.ssh", "app"],
    ["~/old", "~/old/.git/hooks", "app"],
    ["~/old", "~/old/.claude", "app"],
    ["~/old", "~/old/linked", "app"],
    ["~", "~/.config/autostart", "~"],
  ])("cannot steer a write by its manifest: project %s, source %s", async (project, path, now) => {
    const fresh = machineWithOutside();
    makeLink(fresh, "app/linked", "../outside");
    const before = userFiles(fresh);
    const files: Crafted[] = [["settings.json", "{}"]];
    const sources = [
      { kind: "tracker", path },
      { kind: "memory", name: "x", path },
    ];
    const remote = craft([manifest({ project, sources }), ["memory-x", files], ...files]);

    const result = await restoreFrom(remote, fresh, "--project", now);
    expect(result.stderr).toContain("where the tracker and the memory-x should go");
    expect(result.stderr).not.toMatch(/\.ssh|\.git\//);
    expect(userFiles(fresh)).toEqual(before);
  });
});

describe("links in the target", () => {
  it("are saved and replaced, never written through", async () => {
    const fresh = machineWithOutside();
    makeLink(fresh, "memory/folder", "../outside");
    makeLink(fresh, "memory/file.md", "../outside/mine.md");
    makeLink(fresh, "memory/.#memkeep-restore", "../outside/mine.md");
    fs.linkSync(fresh.path("outside/mine.md"), fresh.path("memory/hard.md"));
    const files: Crafted[] = [
      ["file.md", "f"],
      ["folder", [["mine.md", "m"]]],
      ["hard.md", "h"],
    ];

    expect((await restoreFrom(craft([["memory", files]]), fresh, "--memory=memory")).status).toBe(
      0,
    );
    expect(filesIn(fresh, "outside")).toEqual({ "mine.md": "mine\n" });
    expect(filesIn(fresh, "memory")).toEqual({
      "file.md": "f",
      "folder/mine.md": "m",
      "hard.md": "h\nmine\n",
    });
    expect(safetyCopies(fresh)).toEqual([
      {
        "memory/file.md": "-> ../outside/mine.md",
        "memory/folder": "-> ../outside",
        "memory/hard.md": "mine\n",
      },
    ]);
  });

  it("stay where the config follows them", async () => {
    const agent = new TestAgent();
    agent.write(OUTSIDE);
    agent.link("memory/shared", "../outside");
    agent.configure({ follow: "/memory/shared" });
    await agent.machine.must(["backup", "scout"]);
    await agent.machine.must(["restore", "scout"]);

    const before = userFiles(agent.machine);
    agent.write({ "outside/mine.md": "edited\n" });
    expect((await agent.run("restore")).stdout).toContain("through a link");
    expect(userFiles(agent.machine)).toEqual(before);
  });
});

describe("a backup that cannot be restored", () => {
  const nest = (depth: number, names: string[]): Crafted[] => {
    const inner = depth === 0 ? "x" : nest(depth - 1, names);
    return names.map((name) => [name, inner]);
  };

  it.each([
    ["format-too-new", () => craft([manifest({ format: 2 }), ["board.md", "b"]])],
    ["too-many-files", () => craft(nest(9, [..."0123456789"]))],
    ["too-deep", () => craft(nest(66, ["d"]))],
    ["restore-not-found", () => new TestRemote()],
  ])("is refused as %s before anything is written", async (code, make) => {
    const fresh = new TestMachine();
    const result = await restoreFrom(make(), fresh, ...TARGETS);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`[${code}]`) });
    expect(userFiles(fresh)).toEqual({});
  });

  it("offers a way in that needs no registered agent when the repo is not found", async () => {
    const { stderr } = await new TestMachine().run(["restore", "scout", "--remote=~/typo.git"]);
    expect(stderr).toMatch(/\[remote-not-found\][^]*--owner OWNER/);
  });

  it("leaves out a file over the size limit", async () => {
    const fresh = new TestMachine();
    const remote = craft([
      ["big.bin", Buffer.alloc(50 * 2 ** 20 + 1)],
      ["board.md", "b"],
    ]);
    const result = await restoreFrom(remote, fresh, "--tracker=t");
    expect(result).toMatchObject({ status: 3, stdout: expect.stringContaining("limit of 50 MiB") });
    expect(filesIn(fresh, "t")).toEqual({ "board.md": "b" });
  });
});
