import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { shellCommand } from "../../agent-runner/src/protocol/text.ts";
import { TestRemote } from "../support/git.ts";
import { RUNNER_BUNDLE } from "../support/machine.ts";
import { Box } from "./box.ts";

const [DOWN, ENTER, CTRL_C] = ["\x1b[B", "\r", "\x03"];

/** Runs `memkeep add` on a real terminal, typing each answer once its question is on the screen. */
async function converse(box: Box, dialogue: [question: string, keys: string][]) {
  const command = `stty cols 200 rows 50; exec ${shellCommand(process.execPath, RUNNER_BUNDLE, "add")}`;
  const env = { ...box.env, TERM: "xterm" } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv;
  const terminal = spawn("script", ["-qefc", command, "/dev/null"], { env, cwd: box.home });
  onTestFinished(() => void terminal.kill());
  const ended = once(terminal, "close");
  let [screen, answeredAt] = ["", 0];
  terminal.stdout.setEncoding("utf8").on("data", (chunk: string) => (screen += chunk));
  for (const [question, keys] of dialogue) {
    const shown = () => stripVTControlCharacters(screen.slice(answeredAt));
    await expect.poll(shown, { timeout: 60_000 }).toContain(`◆  ${question}`);
    answeredAt = screen.length;
    terminal.stdin.write(keys);
  }
  const [status] = await ended;
  return { status, screen: stripVTControlCharacters(screen) };
}

// The flags of `script` are those of util-linux.
describe.runIf(process.platform === "linux")("the guided set-up", () => {
  it("backs up what was picked, less what the owner calls sensitive", async () => {
    const box = new Box();
    const remote = new TestRemote();
    box.write({
      "app/tracker/board.md": "- Import\n",
      [`${box.memory}/customers.md`]: "Names.\n",
      ".codex/memories/MEMORY.md": "A note.\n",
    });
    const { status, screen } = await converse(box, [
      ["Which memory", ` ${DOWN} ${ENTER}`],
      ["A name", ENTER],
      ["Does it have a tracker", DOWN + ENTER],
      ["Do these files hold secrets", DOWN + ENTER],
      ["Which?", `customers.md${ENTER}`],
      ["Do these files hold secrets", DOWN + DOWN + ENTER],
      ["Where should app", DOWN + ENTER],
      ["Its URL", remote.dir + ENTER],
      ["A name", ENTER],
      ["Does it have a tracker", ENTER],
      ["Do these files hold secrets", ENTER],
    ]);
    expect([status, screen]).toEqual([
      0,
      expect.stringContaining("1 agent backed up and verified"),
    ]);
    expect(Object.keys(remote.files()).sort()).toEqual(["board.md", "memory/MEMORY.md"]);
    expect(box.units()).toEqual(["memkeep-app.service", "memkeep-app.timer"]);
  });

  it("leaves nothing behind when it is cancelled", async () => {
    const box = new Box();
    const { status } = await converse(box, [
      ["Which memory", ` ${ENTER}`],
      ["A name", CTRL_C],
    ]);
    expect([status, fs.existsSync(box.path(".config"))]).toEqual([1, false]);
  });
});
