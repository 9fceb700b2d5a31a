/** An encrypted backup against a plain one, and what its repo costs over time. */
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { makeKey } from "../../test/support/age.ts";
import { TestAgent } from "../../test/support/agent.ts";
import { PLAIN_GIT_ENV, TestRemote } from "../../test/support/git.ts";
import { atMost, median, ratioFigure, timeMs, type Figure } from "./measure.ts";
import { timeNewMachines } from "./new-machine.ts";
import { prose, SLOW_SSH } from "./stand-ins.ts";
import { adoptHistory } from "./year.ts";

const ROUNDS = 21;
const RUNS_A_DAY = 96;
const key = makeKey();

async function backedUp(logBytes: number, recipients?: string[]): Promise<TestAgent> {
  const agent = new TestAgent({
    ...Object.fromEntries(
      Array.from({ length: 63 }, (_, n) => [`memory/note-${n}.md`, prose(n, 25)]),
    ),
    ...SLOW_SSH,
    "tracker/board.md": prose(0, 30),
    "tracker/log.md": prose(1, 40_000).slice(0, logBytes),
  });
  agent.configure({ remote: `127.0.0.1:${agent.remote.dir}`, recipients });
  await backUp(agent);
  return agent;
}

const backUp = (agent: TestAgent) => agent.machine.must(["backup", agent.name]);

function appendLine(agent: TestAgent): void {
  fs.appendFileSync(
    agent.machine.path("tracker/log.md"),
    `- ${new Date().toISOString()} ${crypto.randomUUID()}\n`,
  );
}

export async function* benchEncryption(): AsyncGenerator<Figure> {
  const agents = [await backedUp(200_000), await backedUp(200_000, [key.recipient])];
  await sleep(3000);
  for (const [what, limit, before] of [
    ["A run with no change", 1.1, () => undefined],
    ["A run with one line appended", 1.5, appendLine],
  ] as const) {
    const times: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const [index, agent] of agents.entries()) {
        before(agent);
        await sleep(100);
        times[index]?.push(await timeMs(() => backUp(agent)));
      }
    }
    const [plain = NaN, encrypted = NaN] = times.map(median);
    yield ratioFigure(what, encrypted, ["plain", plain], limit);
  }
  const idle = (agents[1]?.remote.commits().length ?? NaN) - 1 - ROUNDS;
  yield { what: "Commits by idle runs", measured: String(idle), target: atMost(0, idle) };
}

/** As a host keeps it. */
function packedKilobytes(remote: TestRemote): number {
  remote.git("gc", "--quiet", "--prune=now");
  return (Number(/size-pack: (\d+)/.exec(remote.git("count-objects", "-v"))?.[1]) * 1024) / 1000;
}

/** A day has three roll-ups. The very first takes the log itself along, and is left out. */
export async function* benchEncryptedGrowth(): AsyncGenerator<Figure> {
  const agent = await backedUp(2_000_000, [key.recipient]);
  agent.configure({ recipients: [key.recipient] });
  const runs = async (count: number) => {
    for (let run = 0; run < count; run += 1) {
      appendLine(agent);
      await backUp(agent);
    }
    return packedKilobytes(agent.remote);
  };
  const before = await runs(32);
  const perDay = (await runs(RUNS_A_DAY)) - before;
  yield {
    what: "Growth a day, for a 2 MB log appended 96 times",
    measured: `${Math.round(perDay)} KB`,
    target: atMost(300, perDay, " KB"),
  };
}

/** A clone also brings a year of outer commits, whose parts have long been rolled up. Noise stands for those. */
function addOuterYear(remote: TestRemote): void {
  const commit =
    "commit refs/heads/year\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n";
  const old = Array.from({ length: 365 * RUNS_A_DAY }, (_, run) => [
    Buffer.from(`${commit}M 100644 inline ${run % 64}.age\ndata 1500\n`),
    randomBytes(1500),
  ]);
  const input = Buffer.concat(old.flat());
  execFileSync("git", ["fast-import", "--quiet"], { cwd: remote.dir, env: PLAIN_GIT_ENV, input });
  remote.git(
    "update-ref",
    "HEAD",
    remote.git("commit-tree", "-p", "year", "-m", "Tip", "HEAD^{tree}"),
  );
  remote.git("branch", "-D", "year");
}

export async function* benchEncryptedYear(): AsyncGenerator<Figure> {
  const [agent, sealed] = [await adoptHistory(365), new TestRemote()];
  // Over the slow link, which takes no filter, marking the old repo as moved would fetch every version.
  agent.configure();
  await backUp(agent);
  await agent.machine.add(
    agent.name,
    "--encrypt",
    "--recipient",
    key.recipient,
    "--remote",
    sealed.dir,
  );
  addOuterYear(sealed);
  yield* timeNewMachines(agent, sealed, ["--identity", key.file], (what, ms, [name, cloneMs]) => ({
    what: `${what}, after a year`,
    measured: `${(ms / 1000).toFixed(1)} s (${name} ${Math.round(cloneMs)} ms)`,
    target: atMost(10, ms / 1000, " s"),
  }));
}
