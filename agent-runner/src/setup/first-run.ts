/** An agent's first backup on this machine, and one summary for several. */
import { exitCodeOf, runBackup } from "../backup/run.ts";
import type { AgentConfig } from "../config/config.ts";
import { INSTRUCTION } from "../hooks/hooks.ts";
import { hasProblem, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import type { Outcome, Run } from "../protocol/report.ts";
import { plural } from "../protocol/text.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printTable } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { OUTCOME_SPANS, printRun, summarise } from "../terminal/run-view.ts";
import { armTriggers, type Triggers } from "./register.ts";

export interface Started {
  agent: string;
  /** Null where it did not get as far as a run. */
  run: Run | null;
  checks: Check[];
  /** A restore could not bring back all that the agent had. */
  hasGaps?: boolean;
}

/** For an agent that gets no run. The problem has its name for a topic. */
export const stopped = (problem: Check): Started => ({
  agent: problem.topic,
  run: null,
  checks: [problem],
});

/** Ends a plan for several agents with those that it leaves out. Returns what a dry run exits with. */
export function printLeftOut(problems: Check[]): ExitCode {
  if (problems.length === 0) return EXIT.ok;
  print(`The plan leaves out ${plural(problems.length, "agent")}:`);
  printChecks(problems);
  return EXIT.failed;
}

export async function runFirst(home: Home, agent: string) {
  const progress = startProgress();
  const { run } = await runBackup(home, agent, { trigger: "manual", onProgress: progress.show });
  progress.clear();
  return run;
}

/** The schedule comes last, since a new one may start a run at once. */
export async function startAgent(
  home: Home,
  config: AgentConfig,
  triggers: Triggers,
): Promise<Started & { run: Run }> {
  const run = await runFirst(home, config.name);
  return { agent: config.name, run, checks: await armTriggers(home, config, triggers) };
}

function outcomeOf({ run, checks, hasGaps }: Started): Outcome {
  if (!run || hasProblem(checks)) return "failed";
  return run.outcome === "verified" && hasGaps ? "partial" : run.outcome;
}

const isWorthTelling = ({ status, message }: Check) =>
  status !== "ok" || message.startsWith(INSTRUCTION);

/** `done` says what became of the agents, such as "restored", and `retry` what to do about a failure. */
export function printSummary(
  all: Started[],
  { done, retry }: { done: string; retry: string },
): ExitCode {
  const troubled = all.flatMap(({ run }) => (run && run.outcome !== "verified" ? [run] : []));
  const checks = all.flatMap((each) => each.checks).filter(isWorthTelling);
  if (troubled.length + checks.length > 0) print();
  for (const run of troubled) printRun({ ...run, skipped: [] });
  // Most warnings are the machine's, and the same for every agent.
  printChecks([...new Map(checks.map((check) => [JSON.stringify(check), check])).values()]);
  const problemOf = (each: Started) => each.checks.find(({ status }) => status === "problem");
  const describeProblem = (each: Started) => {
    const first = all.find((other) => problemOf(other) === problemOf(each));
    return problemOf(each) && first !== each ? `as for ${first?.agent}` : problemOf(each)?.message;
  };
  print();
  printTable(
    all.map((each) => [
      ["bold", each.agent],
      OUTCOME_SPANS[outcomeOf(each)],
      describeProblem(each) ??
        (each.hasGaps
          ? "some files were left out, as listed above"
          : each.run
            ? summarise(each.run)
            : ""),
    ]),
  );
  const outcomes = all.map((each) => ({ outcome: outcomeOf(each) }));
  const count = (outcome: Outcome) => outcomes.filter((each) => each.outcome === outcome).length;
  const rest = count("failed") > 0 ? ` ${retry}` : "";
  print(`${count("verified")} of ${plural(all.length, "agent")} ${done} and verified.${rest}`);
  return exitCodeOf(outcomes);
}
