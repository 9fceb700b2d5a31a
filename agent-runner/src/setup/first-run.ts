/** Setting up several agents, where one's trouble stops no other: their first backups, and one summary. */
import { exitCodeOf, runBackup } from "../backup/run.ts";
import type { AgentConfig } from "../config/config.ts";
import { INSTRUCTION } from "../hooks/hooks.ts";
import { asProblem, checking, hasProblem, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { asFailure } from "../protocol/failure.ts";
import type { Outcome, Run } from "../protocol/report.ts";
import { plural } from "../protocol/text.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printTable } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { OUTCOME_SPANS, printRun, summarise } from "../terminal/run-view.ts";
import { armTriggers, chooseTimer, type Triggers } from "./register.ts";

export interface Started {
  agent: string;
  /** Null where it did not get as far as a run. */
  run: Run | null;
  checks: Check[];
  /** What a restore has left undone. */
  gap?: string | undefined;
}

/** For an agent that gets no run. The problem has its name for a topic. */
export const stopped = (problem: Check): Started => ({
  agent: problem.topic,
  run: null,
  checks: [problem],
});

/** Takes a step for each agent in turn. A failure becomes that agent's problem, unless the owner has cancelled. */
export async function eachAgent<Agent extends { name: string }, Result>(
  agents: Agent[],
  step: (agent: Agent) => Promise<Result>,
) {
  const [done, problems]: [Result[], Check[]] = [[], []];
  for (const agent of agents) {
    try {
      done.push(await step(agent));
    } catch (error) {
      if (asFailure(error).code === "cancelled") throw error;
      problems.push(asProblem(agent.name, agent.name, error));
    }
  }
  return { done, problems };
}

/** Ends a plan for several agents with those that it leaves out. Returns what a dry run exits with. */
export function printLeftOut(problems: Check[]): ExitCode {
  if (problems.length === 0) return EXIT.ok;
  print(`The plan leaves out ${plural(problems.length, "agent")}:`);
  printChecks(problems);
  return EXIT.failed;
}

export function endDryRun(problems: Check[]): ExitCode {
  const status = printLeftOut(problems);
  print("This was a dry run: nothing was changed.");
  return status;
}

/**
 * For agents that are all saved, since each one's share of the watches depends on their number. The
 * schedules come after all the runs, since a new one may start a run at once.
 */
export async function startAgents(
  home: Home,
  configs: AgentConfig[],
  triggers: Triggers,
): Promise<Started[]> {
  const progress = startProgress();
  const options = { trigger: "manual", onProgress: progress.show } as const;
  const runs: [AgentConfig, Run][] = [];
  for (const config of configs)
    runs.push([config, (await runBackup(home, config.name, options)).run]);
  progress.clear();
  // So that the round's one watch is written once, with all its agents. Arming repeats this, and reports a failure.
  if (triggers.schedule) await eachAgent(configs, (config) => chooseTimer(home, config));
  const started: Started[] = [];
  for (const [config, run] of runs) {
    const checks = await checking("schedule", config.name, () =>
      armTriggers(home, config, triggers),
    );
    started.push({ agent: config.name, run, checks });
  }
  return started;
}

/** How `init`, `add --all` and the guided set-up end. `problems` are of the agents that were left out. */
export async function startAndSummarise(
  home: Home,
  configs: AgentConfig[],
  triggers: Triggers,
  { problems, remarks = [] }: { problems: Check[]; remarks?: Check[] },
): Promise<ExitCode> {
  const started = await startAgents(home, configs, triggers);
  const retry = "Do what is said above, then run this again.";
  return printSummary([...started, ...problems.map(stopped)], {
    done: "backed up",
    retry,
    remarks,
  });
}

function outcomeOf({ run, checks, gap }: Started): Outcome {
  if (!run || hasProblem(checks)) return "failed";
  return run.outcome === "verified" && gap ? "partial" : run.outcome;
}

const isWorthTelling = ({ status, message }: Check) =>
  status !== "ok" || message.startsWith(INSTRUCTION);

const isAlike = (a: Check, b: Check) =>
  JSON.stringify({ ...a, topic: "" }) === JSON.stringify({ ...b, topic: "" });

/** `done` says what became of the agents, such as "restored", and `retry` what to do about a failure. */
export function printSummary(
  all: Started[],
  { done, retry, remarks = [] }: { done: string; retry: string; remarks?: Check[] },
): ExitCode {
  const troubled = all.flatMap(({ run }) => (run && run.outcome !== "verified" ? [run] : []));
  const checks = [...remarks, ...all.flatMap((each) => each.checks)].filter(isWorthTelling);
  if (troubled.length + checks.length > 0) print();
  for (const run of troubled) printRun({ ...run, skipped: [] });
  // Most warnings and many problems are the machine's or the token's, and the same for every agent.
  printChecks(
    checks.filter((check, at) => checks.findIndex((each) => isAlike(each, check)) === at),
  );
  const describe = ({ agent, run, checks: own, gap }: Started) => {
    const problem = own.find(({ status }) => status === "problem");
    const first = problem && all.find((each) => each.checks.some((one) => isAlike(one, problem)));
    if (first) return first.agent === agent ? problem.message : `as for ${first.agent}`;
    return gap ?? (run ? summarise(run) : "");
  };
  print();
  printTable(
    all.map((each) => [["bold", each.agent], OUTCOME_SPANS[outcomeOf(each)], describe(each)]),
  );
  const outcomes = all.map((each) => ({ outcome: outcomeOf(each) }));
  const count = (outcome: Outcome) => outcomes.filter((each) => each.outcome === outcome).length;
  const rest = count("failed") > 0 ? ` ${retry}` : "";
  print(`${count("verified")} of ${plural(all.length, "agent")} ${done} and verified.${rest}`);
  return exitCodeOf(outcomes);
}
