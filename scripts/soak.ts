/**
 * Two trials that are too long for CI: `kill -9` at random instants, each followed by a run that must
 * succeed unaided, and 500 one-line appends to a 2 MB log. Usage: npm run soak [-- KILLS]
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BOARD, notes, TestAgent } from "../test/support/agent.ts";
import { git } from "../test/support/git.ts";

const APPENDS = 500;
const RUNS_PER_AGENT = 100;

const randomLine = () => `${crypto.randomUUID()}\n`;

/** Kills the runner alone, as the out-of-memory killer would, or with its children, as systemd would. */
async function killDuringRun(
  agent: TestAgent,
  afterMs: number,
  withChildren: boolean,
): Promise<boolean> {
  const { child, finished } = agent.machine.start(["backup", agent.name]);
  await sleep(afterMs);
  child.kill("SIGKILL");
  for (const pid of withChildren ? agent.machine.listProcesses() : []) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It had ended by itself.
    }
  }
  return (await finished).status === null;
}

/** Keeps the remote's side of a transfer out of the kill, as it would be on another machine. */
function reachAsServer(agent: TestAgent): void {
  agent.write({
    ssh: 'for last; do :; done\nexec env -i PATH="$PATH" sh -c "$last"\n',
    ".gitconfig": `[core]\nsshCommand = sh ${agent.machine.path("ssh")}\n[ssh]\nvariant = simple\n`,
  });
  agent.configure({ remote: `127.0.0.1:${agent.remote.dir}` });
}

async function soakKills(wanted: number): Promise<void> {
  let [kills, runMs] = [0, 300];
  while (kills < wanted) {
    // A new agent now and then, so that first backups are killed too.
    const agent = new TestAgent({ ...BOARD, ...notes(60) });
    reachAsServer(agent);
    for (let round = 0; round < RUNS_PER_AGENT && kills < wanted; round += 1) {
      const edit = (name: string) => fs.appendFileSync(agent.machine.path(name), randomLine());
      edit("tracker/log.md");
      if (await killDuringRun(agent, Math.random() * runMs, round % 2 === 0)) kills += 1;
      edit(`memory/note-${round % 60}.md`);
      const startedAt = performance.now();
      const run = await agent.backup();
      runMs = performance.now() - startedAt;
      assert.equal(run.status, 0, run.output);
      assert.deepEqual(run.notices, []);
      assert.deepEqual(agent.remote.files(), agent.sources());
    }
    agent.remote.git("fsck", "--strict");
    console.log(`${kills} kills, each followed by a verified run that a fresh clone bears out`);
  }
}

async function soakAppends(): Promise<void> {
  const log = Array.from({ length: 56_700 }, randomLine).join("");
  const agent = await TestAgent.backedUp({ ...notes(60), "tracker/log.md": log });
  const cache = agent.statePath("cache.git");
  const kibibytes = () => Number.parseInt(execFileSync("du", ["-sk", cache], { encoding: "utf8" }));
  let largest = 0;
  for (let append = 0; append < APPENDS; append += 1) {
    fs.appendFileSync(agent.machine.path("tracker/log.md"), randomLine());
    assert.equal((await agent.backup()).status, 0);
    largest = Math.max(largest, kibibytes());
  }
  git(cache, "gc", "--quiet", "--aggressive", "--prune=now");
  console.log(
    `${APPENDS} appends: the cache peaked at ${largest} KiB, and packs to ${kibibytes()} KiB`,
  );
  assert.ok(largest < 10 * kibibytes());
}

execFileSync(process.execPath, [`${import.meta.dirname}/../agent-runner/build.js`]);
await soakKills(Number(process.argv[2] ?? 1000));
await soakAppends();
