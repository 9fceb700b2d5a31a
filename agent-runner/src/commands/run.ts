import type { Command } from "commander";
import { exitCodeOf } from "../backup/run.ts";
import { startForeground } from "../machine/foreground.ts";
import { findHome, type Home } from "../machine/home.ts";
import { EXIT, makesRunPartial, worstExit, type ExitCode } from "../protocol/codes.ts";
import { usage } from "../protocol/failure.ts";
import type { Run } from "../protocol/report.ts";
import { printChecks } from "../terminal/check-view.ts";
import { printingToStderr } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { backUpAndPrint } from "./backup.ts";
import { joinAll, withTargetFlags, type TargetFlags } from "./join.ts";

/** What other guests have written waits for a member, and is no reason to fail this job. */
function statusOf(run: Run): ExitCode {
  const isOwn = ({ code }: Run["notices"][number]) => makesRunPartial(code) && code !== "behind";
  const isSafe = !run.failure && run.held.length === 0 && !run.notices.some(isOwn);
  return isSafe ? EXIT.ok : exitCodeOf([run]);
}

async function backUp(home: Home, agents: string[]): Promise<ExitCode> {
  const statuses: ExitCode[] = [];
  for (const agent of agents)
    statuses.push(statusOf(await backUpAndPrint(home, agent, { trigger: "cycle" })));
  return worstExit(statuses);
}

async function run(words: string[], flags: TargetFlags): Promise<number> {
  const home = findHome();
  const { joined, problems } = await withProgress("Joining", () =>
    joinAll(home, { ...flags, yes: true }),
  );
  printChecks(problems);
  if (joined.length === 0 && problems.length > 0) return EXIT.failed;
  if (joined.length === 0)
    throw usage(
      "The command was not started, since its notes would not be backed up.",
      "Add --project DIR.",
    );
  const agents = joined.map(({ config }) => config.name);
  const { exit, overdue } = startForeground(words);
  // Whoever sent the signal will kill this process too, so a command that lingers is not waited for.
  if (await Promise.race([exit.then(() => false), overdue.then(() => true)]))
    await backUp(home, agents);
  const status = await exit;
  const backedUp = await withProgress("Backing up", () => backUp(home, agents));
  return status || (problems.length > 0 ? EXIT.failed : backedUp);
}

export function define(command: Command): void {
  withTargetFlags(command)
    .description("for a container or a CI job: join, run a command, and back up before exiting")
    .argument("<command...>", "after --, the command and its arguments")
    .addHelpText(
      "after",
      "\nThe invitation comes from MEMKEEP_INVITE. The command does not see it.",
    )
    .action(async (words: string[], flags: TargetFlags) => {
      process.exitCode = await printingToStderr(() => run(words, flags));
    });
}
