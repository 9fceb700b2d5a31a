/** The runner against a shell script, on the same files and in the same run. */
import { execFileSync } from "node:child_process";
import { randomInt, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LESSON, TestAgent } from "../../test/support/agent.ts";
import { TestRemote } from "../../test/support/git.ts";
import { RUNNER_BUNDLE } from "../../test/support/machine.ts";
import { atMost, median, ratioFigure, timeMs, type Figure } from "./measure.ts";
import { prose, SLOW_SSH } from "./stand-ins.ts";

const ROUNDS = 21;
/** Both git and the runner read a file again while its time stamp is this young. */
const SETTLE_MS = 3000;

/** An agent, and the script set up for the same folders, each with a remote behind a slow connection. */
class Contest {
  readonly agent: TestAgent;
  private readonly clone: string;

  constructor(noteCount: number) {
    const notes = Array.from({ length: noteCount }, (_, n): [string, string] => [
      `memory/note-${n}.md`,
      prose(n, 25),
    ]);
    this.agent = new TestAgent({
      ...Object.fromEntries(notes),
      ...SLOW_SSH,
      "tracker/board.md": prose(0, 30),
      "tracker/log.md": prose(1, 4000).slice(0, 200_000),
    });
    this.agent.configure({ remote: `127.0.0.1:${this.agent.remote.dir}` });
    this.exec(process.execPath, RUNNER_BUNDLE, "install", "--refresh");
    this.clone = this.agent.machine.path("clone");
    this.exec("git", "clone", "--quiet", `127.0.0.1:${new TestRemote().dir}`, this.clone);
  }

  exec(program: string, ...args: string[]): string {
    const { env, home } = this.agent.machine;
    return execFileSync(program, args, {
      env: env as NodeJS.ProcessEnv,
      cwd: home,
      stdio: "pipe",
      encoding: "utf8",
    });
  }

  /** As a timer or a hook starts it. */
  runRunner = () =>
    this.exec(this.agent.machine.statePath("bin/launcher"), "backup", this.agent.name);

  runScript = () => {
    const folders = ["tracker", "memory"].map((name) => this.agent.machine.path(name));
    return this.exec("bash", path.join(import.meta.dirname, "baseline.sh"), this.clone, ...folders);
  };

  appendLine = async () => {
    fs.appendFileSync(this.agent.machine.path("tracker/log.md"), `- ${randomUUID()}\n`);
    // A run starts some time after the edit that it backs up.
    await sleep(100);
  };

  /** A run's time, and the peak memory of its largest process, git's included. */
  async measureRun() {
    const peakFile = this.agent.machine.path("peak");
    const script = `command time --quiet --format=%M --output="$0" "$@" || test $? = 3`;
    const command = [process.execPath, RUNNER_BUNDLE, "backup", this.agent.name];
    let output = "";
    const ms = await timeMs(() => (output = this.exec("sh", "-c", script, peakFile, ...command)));
    return { ms, output, megabytes: (Number(fs.readFileSync(peakFile, "utf8")) * 1024) / 1e6 };
  }

  async backUpFirst() {
    await sleep(SETTLE_MS);
    const first = { ...(await this.measureRun()), scriptMs: await timeMs(this.runScript) };
    await sleep(SETTLE_MS);
    return first;
  }

  /** Median times, taken in turns so that a busy moment costs both alike. */
  async race(before?: () => Promise<void>) {
    const [runner, script]: [number[], number[]] = [[], []];
    let connections = 0;
    for (let round = 0; round < ROUNDS; round += 1) {
      await before?.();
      script.push(await timeMs(this.runScript));
      this.agent.write({ connections: "" });
      runner.push(await timeMs(this.runRunner));
      connections = Math.max(connections, fs.statSync(this.agent.machine.path("connections")).size);
    }
    return { runnerMs: median(runner), scriptMs: median(script), connections };
  }
}

async function* raceFigures(
  what: string,
  contest: Contest,
  limit: number,
  before?: () => Promise<void>,
) {
  const { runnerMs, scriptMs, connections } = await contest.race(before);
  yield ratioFigure(what, runnerMs, ["script", scriptMs], limit);
  yield {
    what: `${what}: connections`,
    measured: String(connections),
    target: atMost(before ? 2 : 1, connections),
  };
}

export async function* benchRunner(): AsyncGenerator<Figure> {
  const typical = new Contest(63);
  await typical.backUpFirst();
  yield* raceFigures("63 notes, no change", typical, 1.15);
  yield* raceFigures("63 notes, one line appended", typical, 1.25, typical.appendLine);
  const kilobytes = fs.statSync(RUNNER_BUNDLE).size / 1000;
  yield { what: "The bundle", measured: `${Math.round(kilobytes)} KB` };
}

export async function* benchManyNotes(): AsyncGenerator<Figure> {
  const large = new Contest(20_000);
  const { ms, megabytes, scriptMs } = await large.backUpFirst();
  yield {
    what: "20,000 notes, first backup",
    measured: `${(ms / 1000).toFixed(1)} s (script ${(scriptMs / 1000).toFixed(1)} s)`,
    target: atMost(8, ms / 1000, " s"),
  };
  yield megabytesFigure("20,000 notes, first backup: memory", megabytes, 200);
  yield* raceFigures("20,000 notes, no change", large, 1.15);
}

const megabytesFigure = (what: string, megabytes: number, limit: number): Figure => ({
  what,
  measured: `${megabytes.toFixed(megabytes < 10 ? 1 : 0)} MB`,
  target: atMost(limit, megabytes, " MB"),
});

export async function* benchLongLine(): AsyncGenerator<Figure> {
  const contest = new Contest(63);
  const { agent } = contest;
  contest.runRunner();
  const words = Array.from({ length: 5_800_000 }, () => `${randomInt(50_000).toString(36)}ing`);
  // It comes by a pull, which spares the secret guard's reading of it.
  agent.remote.commit({ "memory/long.md": words.join(" ").slice(0, 40_000_000) });
  await agent.machine.must(["pull", agent.name, "--yes"]);
  const { megabytes: before } = await contest.measureRun();
  agent.write({ "memory/long.md": null });
  const { megabytes, output } = await contest.measureRun();
  if (!output.includes("loss")) throw new Error(`The deletion was not noticed:\n${output}`);
  yield megabytesFigure("Deleting a file of one 40 MB line: memory", megabytes, 250);
  yield { what: "The run before it: memory", measured: `${Math.round(before)} MB` };
}

export async function* benchOwnDisk(): AsyncGenerator<Figure> {
  const log = Array.from(
    { length: 25_000 },
    () => `- ${randomUUID()} ${prose(1, 1).slice(14, 54)}\n`,
  );
  const agent = await TestAgent.backedUp({ ...LESSON, "tracker/log.md": log.join("") });
  const megabytes = () =>
    parseInt(execFileSync("du", ["-sk", agent.remote.dir], { encoding: "utf8" })) * 0.001024;
  const sizes = [megabytes()];
  for (let run = 0; run < 96; run += 1) {
    fs.appendFileSync(agent.machine.path("tracker/log.md"), `- ${randomUUID()}\n`);
    await agent.machine.must(["backup", agent.name]);
    sizes.push(megabytes());
  }
  yield megabytesFigure(
    "96 appends to a 2 MB log: the remote at its largest",
    Math.max(...sizes),
    5,
  );
  yield { what: "The remote after the first backup", measured: `${sizes[0]?.toFixed(1)} MB` };
}
