/** A new machine, from nothing to its first backup of an agent that has a year of history. */
import type { TestAgent } from "../../test/support/agent.ts";
import { git, type TestRemote } from "../../test/support/git.ts";
import { TestMachine } from "../../test/support/machine.ts";
import { scratchDir } from "../../test/support/scratch.ts";
import { median, ratioFigure, timeMs, type Figure } from "./measure.ts";
import { adoptHistory } from "./year.ts";

const TARGETS = ["--tracker", "~/tracker", "--memory", "~/memory"];
const NO_TRIGGERS = ["--no-schedule", "--no-hook"];

type Judge = (what: string, ms: number, yardstick: [string, number]) => Figure;

/** Each way to bring the agent to another machine. `access` are the flags that a restore needs for `remote`. */
export async function* timeNewMachines(
  { name, machine }: TestAgent,
  remote: TestRemote,
  access: string[],
  judge: Judge,
): AsyncGenerator<Figure> {
  const clones: number[] = [];
  for (let round = 0; round < 5; round += 1) {
    const clone = () => git(scratchDir(), "clone", "--quiet", "--depth=1", `file://${remote.dir}`);
    clones.push(await timeMs(clone));
  }
  const figure = async (what: string, work: (fresh: TestMachine) => Promise<unknown>) => {
    const ms = await timeMs(() => work(new TestMachine()));
    return judge(what, ms, ["`git clone --depth 1`", median(clones)]);
  };
  const invite = async (...flags: string[]) => ({
    env: { MEMKEEP_INVITE: (await machine.must(["invite", name, ...flags])).stdout },
  });

  const restore = ["restore", name, "--remote", remote.dir, ...access, ...TARGETS];
  yield figure("`restore`", (fresh) => fresh.must(restore));
  const guest = await invite("--name", "job", "--guest");
  const append = ["sh", "-c", "echo '- Done.' >> ~/tracker/log.md"];
  yield figure("`run`, with its backup", (fresh) =>
    fresh.must(["run", ...TARGETS, "--", ...append], guest),
  );
  await machine.must(["pull", name, "--yes"]);
  const member = await invite("--name", "laptop");
  yield figure("`join`, and a backup", async (fresh) => {
    await fresh.must(["join", ...TARGETS, ...NO_TRIGGERS], member);
    await fresh.must(["backup", name]);
  });
  yield figure("`restore --take-over`, with its backup", (fresh) =>
    fresh.must([...restore, "--take-over", ...NO_TRIGGERS]),
  );
}

export async function* benchNewMachine(): AsyncGenerator<Figure> {
  const agent = await adoptHistory(365);
  agent.configure();
  await agent.machine.must(["backup", agent.name]);
  yield* timeNewMachines(agent, agent.remote, [], (...figure) => ratioFigure(...figure, 10));
}
