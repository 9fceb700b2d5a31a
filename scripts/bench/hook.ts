/** How long an agent waits for its end-of-cycle hook, against the start of Node itself. */
import { execFileSync } from "node:child_process";
import { TestAgent } from "../../test/support/agent.ts";
import { until } from "../../test/support/dashboard.ts";
import { RUNNER_BUNDLE } from "../../test/support/machine.ts";
import { median, ratioFigure, timeMs, type Figure } from "./measure.ts";

const ROUNDS = 15;

export async function* benchHook(): AsyncGenerator<Figure> {
  const agent = await TestAgent.backedUp();
  const { env, home } = agent.machine;
  const node = (...args: string[]) =>
    execFileSync(process.execPath, args, {
      env: env as NodeJS.ProcessEnv,
      input: JSON.stringify({ cwd: home }),
    });
  const [bare, hook]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    bare.push(await timeMs(() => node("-e", "0")));
    hook.push(await timeMs(() => node(RUNNER_BUNDLE, "hook", "end", agent.name)));
    // Each call is the first of its burst, which is the one that has to start the run.
    await until(() => agent.machine.listProcesses().length === 0);
  }
  yield ratioFigure("A hook returns", median(hook), ["`node -e 0`", median(bare)], 2);
}
