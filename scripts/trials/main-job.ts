/** What memkeep is for, from the first backup to a restore, whoever hosts the repo. */
import assert from "node:assert/strict";
import type { TestDashboard } from "../../test/support/dashboard.ts";
import type { TestMachine } from "../../test/support/machine.ts";
import { readFiles } from "../../test/support/scratch.ts";

export interface Trial {
  agent: string;
  dashboard: TestDashboard;
  /** A machine that can reach the repo, with nothing of memkeep's on it yet. */
  newMachine(): TestMachine;
  repo: {
    url: string;
    /** As the host itself tells it. */
    head(): string | Promise<string>;
    rejectPushes(isOn: boolean): unknown;
  };
}

const FILES = {
  "tracker/board.md": "- [ ] Write the importer\n",
  "memory/lesson.md": "Quote every path.\r\nEven café's.\r\n",
};

/** Resolves with the machine that writes the repo in the end. */
export async function runMainJob({ agent, dashboard, newMachine, repo }: Trial) {
  const connected = async () => {
    const machine = newMachine();
    await machine.must(["connect", dashboard.url, dashboard.enrollToken, "--no-schedule"]);
    return machine;
  };
  const sourcesOf = (machine: TestMachine) =>
    ["tracker", "memory"].flatMap((name) => [`--${name}`, machine.path("work", name)]);
  const write = (machine: TestMachine, files: Record<string, string>) =>
    Object.entries(files).forEach(([name, text]) => machine.write({ [`work/${name}`]: text }));
  const backUpAndConfirm = async (machine: TestMachine) => {
    const run = await machine.backup(agent);
    assert.equal(run.outcome, "verified", run.output);
    assert.equal(run.commit, await repo.head());
    await dashboard.agent(
      agent,
      ({ state, remoteHead, drill }) =>
        state === "verified" && remoteHead === run.commit && drill?.passed,
    );
  };

  const first = await connected();
  write(first, FILES);
  await first.add(agent, ...sourcesOf(first), "--remote", repo.url);
  await backUpAndConfirm(first);

  await repo.rejectPushes(true);
  write(first, { "memory/more.md": "Pin the compiler.\n" });
  const rejected = await first.backup(agent);
  assert.equal(rejected.failure?.code, "push-rejected", rejected.output);
  assert.equal((await dashboard.agent(agent, "failed")).cause, "push-rejected");
  assert.notEqual((await first.run(["verify", agent])).status, 0);

  await repo.rejectPushes(false);
  await backUpAndConfirm(first);
  await first.must(["verify", agent]);

  const second = await connected();
  const takeOver = ["--take-over", "--no-schedule", "--no-hook"];
  await second.must(["restore", agent, "--remote", repo.url, ...sourcesOf(second), ...takeOver]);
  assert.deepEqual(readFiles(second.path("work")), readFiles(first.path("work")));
  write(second, { "tracker/board.md": "- [x] Write the importer\n" });
  await backUpAndConfirm(second);
  return second;
}
