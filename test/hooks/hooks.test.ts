import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { parse } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { addHook, removeHooks } from "../../agent-runner/src/hooks/settings-file.ts";
import { TestRemote } from "../support/git.ts";
import { RUNNER_BUNDLE } from "../support/machine.ts";
import { Box } from "../support/box.ts";

const PATIENTLY = { timeout: 90_000 };

const commandOf = (box: Box, event: string, file = ".claude/settings.json"): string =>
  parse(box.read(file)).hooks[event].at(-1).hooks[0].command;
const fire = (box: Box, event: string, cwd = box.project) =>
  box.shell(commandOf(box, event), { input: JSON.stringify({ cwd, hook_event_name: event }) });

function runsOf(box: Box, agent = "atlas") {
  const log = box.statePath("agents", agent, "runs.jsonl");
  const lines = fs.existsSync(log) ? fs.readFileSync(log, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}

describe("editing a tool's settings", () => {
  const handler = { type: "command" as const, command: "ours", timeout: 10 };
  const theirs = '{"type":"command","command":"theirs"}';

  it.each([
    "{}\n",
    '{"model":"opus"}',
    '\ufeff{\r\n\t"a": [1,2],  // why\r\n\t"big": 12345678901234567890\r\n}\r\n',
    '// top\n{\n    "a": 1, /* b */\n}\n',
    `{ "hooks": { "Stop": [ {"hooks":[${theirs}]} ] }, "z": "\\u00e9" }`,
    `{\n  "hooks": {\n    "Other": [{"hooks":[${theirs}]}]\n  }\n}\n`,
  ])("adds once, and takes out again to the byte: %j", (before) => {
    const after = addHook(before, "Stop", handler);
    expect(parse(after.replace("\ufeff", "")).hooks.Stop.at(-1)).toEqual({ hooks: [handler] });
    expect(addHook(after, "Stop", handler)).toBe(after);
    expect(removeHooks(after, (command) => command === "ours")).toBe(before);
  });

  it("leaves a handler that shares a group with ours", () => {
    const text = `{"hooks":{"Stop":[{"hooks":[${JSON.stringify(handler)}, ${theirs}]}]}}`;
    expect(removeHooks(text, (command) => command === "ours")).toBe(
      `{"hooks":{"Stop":[{"hooks":[${theirs}]}]}}`,
    );
  });

  it.each(['{"a":', "[]", '{"hooks":[]}', '{"hooks":{"Stop":{}}}'])("refuses %s", (text) => {
    expect(() => addHook(text, "Stop", handler)).toThrow();
  });
});

describe("installing hooks", () => {
  it("keeps a linked file linked, and restores it once the last agent is removed", async () => {
    const box = new Box();
    const before = '{\n  "model": "opus" // the big one\n}\n';
    box.write({ "dotfiles/claude.json": before });
    fs.symlinkSync(box.path("dotfiles/claude.json"), box.path(".claude/settings.json"));
    await box.register("atlas");
    await box.register("birch");
    expect(parse(box.read("dotfiles/claude.json")).hooks.Stop).toHaveLength(1);
    await box.must(["remove", "atlas"]);
    expect(commandOf(box, "Stop")).toContain("hook end");
    await box.must(["remove", "birch"]);
    expect(box.read("dotfiles/claude.json")).toBe(before);
    expect(fs.lstatSync(box.path(".claude/settings.json")).isSymbolicLink()).toBe(true);
  });

  it("is offered by a restore after the tool's folder was wiped", async () => {
    const box = new Box();
    await box.register();
    await box.must(["backup", "atlas"]);
    expect((await box.must(["restore", "atlas"])).stdout).not.toContain("hooks");
    box.write({ ".claude": null });
    const { stdout } = await box.must(["restore", "atlas"]);
    expect(stdout).toMatch(/has lost memkeep's hooks[^]*Run: memkeep install atlas/);
  });

  it("leaves settings that it cannot read alone, and still schedules", async () => {
    const box = new Box();
    box.write({ ".claude/settings.json": '{\n"a": 1\n"b": 2}' });
    await expect(box.register()).rejects.toThrow(/is untouched, because line 3/);
    expect(box.read(".claude/settings.json")).toBe('{\n"a": 1\n"b": 2}');
    expect(box.read(".scheduler/calls")).toMatch(/enable/);
  });

  it("speaks each tool's dialect, and gives any other agent a line", async () => {
    const box = new Box();
    box.write({ ".codex/memories/a.md": "A.", ".gemini/GEMINI.md": "B.", "notes/c.md": "C." });
    const add = (agent: string, memory: string) =>
      box.must(["add", agent, "--memory", memory, "--remote", new TestRemote().dir]);
    expect((await add("codex", ".codex/memories")).stdout).toContain("/hooks");
    await add("gemini", ".gemini/GEMINI.md");
    const line = /each task, run: (.*)$/m.exec((await add("plain", "notes")).stdout)![1]!;
    expect(parse(box.read(".gemini/settings.json")).hooks.AfterAgent[0].hooks[0].timeout).toBe(
      10_000,
    );

    await box.shell(commandOf(box, "Stop", ".codex/hooks.json"));
    await box.shell(commandOf(box, "AfterAgent", ".gemini/settings.json"));
    await box.shell(line);
    const outcomes = () =>
      ["codex", "gemini", "plain"].map((name) => runsOf(box, name)[0]?.outcome);
    await expect.poll(outcomes, PATIENTLY).toEqual(["verified", "verified", "verified"]);
  });
});

describe("the end of a cycle", () => {
  it("folds calls into one run that sees the last edit, while the agent goes on", async () => {
    const box = new Box();
    const remote = await box.register();
    box.write({ "elsewhere/notes/a.md": "A." });
    const elsewhere = ["--project", "elsewhere", "--memory", "elsewhere/notes"];
    await box.must(["add", "birch", ...elsewhere, "--remote", new TestRemote().dir]);
    // The first run stays in its push until the burst is over, however slow this machine is.
    const [arrived, released] = [box.path("arrived"), box.path("released")];
    remote.hook("pre-receive", `touch ${arrived}; until [ -f ${released} ]; do sleep 0.1; done`);
    await fire(box, "Stop");
    await expect.poll(() => fs.existsSync(arrived), PATIENTLY).toBe(true);
    for (let edit = 1; edit <= 6; edit++) {
      box.write({ [`${box.memory}/MEMORY.md`]: `Edit ${edit}\n` });
      expect(await fire(box, "Stop")).toEqual({ status: 0, stdout: "", stderr: "" });
    }
    await expect
      .poll(() => fs.readdirSync(box.statePath("cycles/requests")), PATIENTLY)
      .toEqual([]);
    await expect
      .poll(() => fs.existsSync(box.statePath("agents/atlas/cycle-due")), PATIENTLY)
      .toBe(true);
    box.write({ released: "" });
    await expect.poll(() => runsOf(box).length, PATIENTLY).toBe(2);
    expect(remote.files()["memory/MEMORY.md"]).toBe("Edit 6\n");
    expect(runsOf(box).map(({ trigger }) => trigger)).toEqual(["cycle", "cycle"]);
    expect(runsOf(box, "birch")).toEqual([]);
  });

  it("never exits with 2, and does not wait for input to end", async () => {
    const box = new Box();
    await box.register();
    for (const args of [[], ["end", "--bad"], ["end", "no/such"], ["start", "nobody"], ["x"]]) {
      expect((await box.run(["hook", ...args])).status).toBe(1);
    }
    const options = { env: box.env as NodeJS.ProcessEnv, cwd: box.home };
    const child = spawn(process.execPath, [RUNNER_BUNDLE, "hook", "start"], options);
    expect(await once(child, "exit")).toEqual([0, null]);
    fs.rmSync(box.statePath("bin"), { recursive: true });
    expect((await fire(box, "Stop")).status).toBe(0);
  });
});

describe("the start of a session", () => {
  const briefing = async (box: Box, cwd?: string): Promise<string> => {
    const { stdout } = await fire(box, "SessionStart", cwd);
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  };

  it("is silent while all is well, and names each new status claim once", async () => {
    const box = new Box();
    await box.register();
    await box.backup("atlas");
    expect(await briefing(box)).toBe("");
    box.write({ [`${box.memory}/work.md`]: "# Work\n\n- [ ] Ship the importer\n" });
    expect(await briefing(box, box.home)).toBe("");
    expect(await briefing(box)).toMatch(/1 new status claim, at \S+work\.md:3/);
    expect(await briefing(box)).toBe("");
  });

  it("tells of a conflict copy for as long as the last run names it, even a verified one", async () => {
    const box = new Box();
    await box.register();
    await box.backup("atlas");
    const notices = [{ code: "conflict", message: "", path: "memory/deploy.conflict-laptop.md" }];
    const run = JSON.stringify({ ...runsOf(box)[0], notices });
    fs.appendFileSync(box.statePath("agents/atlas/runs.jsonl"), `\n${run}`);
    expect(await briefing(box)).toMatch(/memory\/deploy\.conflict-laptop\.md.*delete the copy/);
    expect(await briefing(box)).toContain("delete the copy");
    await box.backup("atlas");
    expect(await briefing(box)).toBe("");
  });

  it("tells of a backup in trouble, and offers no way past a guard", async () => {
    const box = new Box();
    const remote = await box.register();
    const token = ["ghp", "Zq8vR2mK7xT4bN9cW1yH6dF3jL5sP0aE2uGo"].join("_");
    box.write({ [`${box.memory}/deploy.md`]: `Use ${token}\n` });
    await box.backup("atlas");
    const held = await briefing(box);
    expect(held).toMatch(/incomplete \(secret\)[^]*memory\/deploy\.md:1/);

    const rival = new Box();
    await rival.must(["add", "atlas", "--project", "app", "--remote", remote.dir]);
    await rival.backup("atlas");
    const failing = await briefing(rival);
    expect(failing).toContain("is failing (other-writer)");
    expect(held + failing).not.toMatch(/--|allow|exclude|ghp_|Run:/);
  });
});
