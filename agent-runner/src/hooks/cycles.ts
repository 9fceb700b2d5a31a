/** The background half of a hook. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { readConfig } from "../config/config.ts";
import { writeAtomically } from "../machine/files.ts";
import { agentStateDir, type Home } from "../machine/home.ts";
import { withLock } from "../machine/lock.ts";
import { runningRunnerPath } from "../machine/runner-paths.ts";
import { agentsOf } from "./callers.ts";
import { refreshClaims } from "./claims.ts";
import { gatherRequests } from "./cycle-queue.ts";
import { recordCalls } from "./hook-record.ts";

/** As long as a timer gives a run, so that the last edit is not lost to a slow run before it. */
const QUEUE_SECONDS = 2 * 60 * 60;

const callerSchema = z.union([
  z.object({ agent: z.string() }),
  z.object({ tool: z.optional(z.string()), dir: z.string() }),
]);

/** However many bursts queue up behind a slow run, one more run serves them all. */
async function runCycle(home: Home, agent: string, tools: string[]): Promise<void> {
  recordCalls(home, agent, tools, new Date());
  const due = path.join(agentStateDir(home, agent), "cycle-due");
  writeAtomically(due, "");
  await withLock(path.join(agentStateDir(home, agent), "cycle-lock"), QUEUE_SECONDS, async () => {
    if (!fs.existsSync(due)) return;
    fs.rmSync(due, { force: true });
    // A process of its own, so that one agent's crash is not another's. It logs and reports itself.
    const args = [runningRunnerPath(), "backup", "--trigger", "cycle", "--", agent];
    await once(spawn(process.execPath, args, { stdio: "ignore" }), "exit");
    await refreshClaims(home, readConfig(home, agent));
  });
}

/** `coverNew` makes agents for the projects that have none, and returns their names. */
export async function runCycles(
  home: Home,
  coverNew: (home: Home, dirs: string[]) => Promise<string[]>,
): Promise<void> {
  const requests = new Map(
    (await gatherRequests(home)).map((each) => [JSON.stringify(each), each]),
  );
  const callers = [...requests.values()].flatMap((each) => callerSchema.safeParse(each).data ?? []);
  const dirs = callers.flatMap((caller) => ("dir" in caller ? caller.dir : []));
  // A hook has nobody to tell. If no agent could be made, the timer's next run says why.
  const added = await coverNew(home, dirs).catch(() => []);
  const toolsByAgent = new Map(added.map((agent): [string, string[]] => [agent, []]));
  for (const caller of callers) {
    const tool = ("tool" in caller && caller.tool) || [];
    for (const agent of agentsOf(home, caller)) {
      toolsByAgent.set(agent, (toolsByAgent.get(agent) ?? []).concat(tool));
    }
  }
  await Promise.allSettled([...toolsByAgent].map(([agent, tools]) => runCycle(home, agent, tools)));
}
