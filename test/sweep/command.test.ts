import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { TestMachine } from "../support/machine.ts";

const NOTES = {
  "memory/MEMORY.md": "- [Export](export.md) — how it streams\n- [Diary](progress.md)\n",
  "memory/export.md": "It streams.\n\nPR 31 is open.\n",
  "memory/progress.md": "TODO: logs\n",
};

function machineWith(files: Record<string, string>): TestMachine {
  const machine = new TestMachine();
  machine.write(files);
  return machine;
}

function withAgent(settings = ""): TestMachine {
  return machineWith({
    ...NOTES,
    "tracker/board.md": "- TODO: never swept\n",
    ".config/memkeep/agents/shop.toml": `remote = "~/remote.git"\nmemory = "~/memory"\ntracker = "~/tracker"\n${settings}`,
  });
}

describe("memkeep sweep", () => {
  it("prints a line a finding, and exits 3 on a status claim", async () => {
    const { status, stdout } = await machineWith(NOTES).run(["sweep", "memory"]);
    expect(status).toBe(3);
    expect(stdout).toContain(
      'memory/export.md:3: status: PR 31 is open. [in-flight: "PR 31 is open"]',
    );
    expect(stdout).toContain("1 status claim in 1 of 2 notes (1 note exempt)");
  });

  it.each([
    "Export fertig, Import fehlt",
    "Tests rot seit Montag",
    "ruff, mypy, pytest -q; ".repeat(20),
  ])("says only that the rules found nothing in %j", async (note) => {
    const { status, stdout, stderr } = await machineWith({ "m/a.md": note }).run(["sweep", "m"]);
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/^The rules found nothing in 1 note\n.*--review/);
  });

  it("does not say that it found nothing beside a fault of the index", async () => {
    const machine = machineWith({ "m/MEMORY.md": "- [Zoom](zoom.md)\n" });
    const { status, stdout } = await machine.run(["sweep", "m"]);
    expect(status).toBe(0);
    expect(stdout).toContain("\n1 index or path fault in 1 note\n");
  });

  it("holds an index to the limits of the tool in whose folder it lies", async () => {
    const index = "- a fact\n".repeat(325);
    const machine = machineWith({ ".codex/memories/MEMORY.md": index, "m/MEMORY.md": index });
    const { stdout } = await machine.run(["sweep", ".codex/memories", "m", "--json"]);
    expect(JSON.parse(stdout).findings).toMatchObject([{ file: "m/MEMORY.md", line: 201 }]);
  });

  it("exits 0 on quieter findings", async () => {
    const machine = machineWith({ "m/feedback_pin.md": "Pin the compiler.\n" });
    const { status, stdout } = await machine.run(["sweep", "m", "--json"]);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      notes: 1,
      findings: [
        {
          file: "m/feedback_pin.md",
          line: 1,
          endLine: 1,
          kind: "undated",
          text: "Pin the compiler.",
        },
      ],
    });
  });

  it("sweeps an agent's memory by its config, from its name or its folder", async () => {
    const machine = withAgent(
      'sweep_exempt = ["export.md"]\nsweep_include = ["memory/progress.md"]',
    );
    const byName = await machine.run(["sweep", "shop", "--json"]);
    const byFolder = await machine.run(["sweep", "--json"], { cwd: machine.path("memory") });
    expect(JSON.parse(byName.stdout).findings).toMatchObject([{ file: "memory/progress.md" }]);
    expect(JSON.parse(byFolder.stdout).findings).toMatchObject([{ file: "progress.md" }]);
  });

  it("sweeps a named file even if exempt, each file once, and an index among its neighbours", async () => {
    const args = ["memory/progress.md", "memory/MEMORY.md", "memory/progress.md"];
    const { stdout } = await machineWith(NOTES).run(["sweep", "--json", ...args]);
    expect(JSON.parse(stdout)).toMatchObject({ notes: 2, findings: [{ file: args[0] }] });
  });

  it("writes a brief that names the board and each claim", async () => {
    const machine = withAgent();
    const { status, stdout } = await machine.run(["sweep", "shop", "--prompt"]);
    expect(status).toBe(3);
    expect(stdout).toContain(`the board, "${machine.path("tracker/board.md")}"`);
    expect(stdout).toContain(`- "${machine.path("memory/export.md")}", line 3: "PR 31 is open."`);
  });

  it("does not call a folder clean when it could not read it", async () => {
    const machine = withAgent();
    machine.write({ memory: null });
    const { status, stderr } = await machine.run(["sweep", "shop"]);
    expect(status).toBe(1);
    expect(stderr).toContain("memory: could not be read: it does not exist");
  });

  it("gets past a loop of links, and keeps control codes out of the terminal", async () => {
    const machine = machineWith({ "m/a\x1b[2J.md": "TODO: \x1b[2J logs\n" });
    fs.symlinkSync(".", machine.path("m/loop"));
    const { stdout } = await machine.run(["sweep", "m"]);
    expect(stdout).toContain("1 status claim in 1 of 1 note");
    expect(stdout).not.toContain("\x1b");
  });

  it("names the agents when a target is neither one nor a path", async () => {
    const { status, stderr } = await withAgent().run(["sweep", "shpo"]);
    expect(status).toBe(2);
    expect(stderr).toContain("This machine has: shop.");
  });
});
