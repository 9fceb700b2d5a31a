import { expect, it } from "vitest";
import { founded, NO_TRIGGERS, Peer, TARGETS } from "../sharing/support.ts";
import { TestAgent } from "../support/agent.ts";
import { runInTerminal } from "../support/terminal.ts";

const REDRAW = "\r\x1b[K";

it.each(["backup", "restore"])(
  "shows the progress of a slow %s on a terminal, and nowhere else",
  async (verb) => {
    const agent = new TestAgent();
    if (verb === "restore") await agent.backup();
    // In place of ssh, slow enough for progress to be worth showing.
    agent.machine.env.GIT_SSH_COMMAND = 'f() { sleep 0.6; sh -c "$2"; }; f';
    agent.machine.env.GIT_SSH_VARIANT = "simple";
    agent.configure({ remote: `127.0.0.1:${agent.remote.dir}` });

    const { status, raw } = await runInTerminal(agent.machine, [verb, agent.name]);
    expect(status, raw).toBe(0);
    const drawn = raw.split(REDRAW);
    expect(drawn).toContainEqual(expect.stringMatching(/^[\w :]+(\d+%|\d+ of \d+)/));
    expect(drawn.at(-1)).toMatch(/^\S*scout/);
    expect((await agent.run(verb)).stderr).toBe("");
  },
);

it.each([
  ["join", NO_TRIGGERS],
  ["run", ["--", "true"]],
])("counts the seconds while %s waits for a silent remote", async (verb, flags) => {
  const [{ desk, remote }, peer] = [await founded(), new Peer()];
  Object.assign(peer.env, {
    MEMKEEP_INVITE: await desk.invite("ci", "--guest"),
    GIT_SSH_COMMAND: 'f() { mkdir ~/waited 2>/dev/null && sleep 2; sh -c "$2"; }; f',
    GIT_SSH_VARIANT: "simple",
  });
  peer.write({ ".gitconfig": `[url "127.0.0.1:${remote.dir}"]\ninsteadOf = ${remote.dir}\n` });
  const { status, raw } = await runInTerminal(peer, [verb, ...TARGETS, ...flags]);
  expect(status, raw).toBe(0);
  const drawn = raw.split(REDRAW);
  expect(drawn).toContainEqual(expect.stringMatching(/^Joining: \d+ s$/));
  expect(drawn).toContainEqual(expect.stringMatching(/^Joined /));
});
