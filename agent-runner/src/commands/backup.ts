import fs from "node:fs";
import { Option, type Command } from "commander";
import { shareLook } from "../backup/remote.ts";
import { exitCodeOf, mayForget, runBackup, type BackupOptions } from "../backup/run.ts";
import { findConfig, listAgents, readConfig, writeConfig } from "../config/config.ts";
import { requireAgentsOfFolder } from "../discovery/current-agent.ts";
import { sharingSearches } from "../discovery/discover.ts";
import { attempt } from "../discovery/look.ts";
import { commonRepoOf } from "../machine/common-repo.ts";
import { agentsConfigDir, findHome, joiningDir, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT } from "../protocol/codes.ts";
import { asFailure, Failure, messageOf, usage } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import type { Run } from "../protocol/report.ts";
import { tellPerson } from "../reporting/tell.ts";
import { sharedKeyOf } from "../reporting/troubles.ts";
import { listRound } from "../schedule/timer.ts";
import { refreshWatch } from "../schedule/watch.ts";
import { upgradeIfWanted } from "../setup/install/self-upgrade.ts";
import { printError, printJson } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { printRun, printSharedFault } from "../terminal/run-view.ts";

interface Flags extends Pick<BackupOptions, "trigger" | "acceptLoss" | "takeOver"> {
  all?: boolean;
  round?: boolean;
  json?: boolean;
  yes?: boolean;
  identity?: string;
}

/** That notice says that history is set aside, and offers `forget`. */
const withoutRewind = (run: Run): Run => ({
  ...run,
  notices: run.notices.filter(({ code }) => code !== "history-rewound"),
});

/** The watch misses a source that was taken in, or added by hand. `doctor` tells of one that is broken. */
async function followSources(home: Home, agent: string): Promise<void> {
  const config = attempt(() => findConfig(home, agent));
  if (config) await refreshWatch(home, config).catch(() => undefined);
}

/** It asks before it takes the lock, so that a question that is left open holds up no other backup. */
async function settleUncovered(home: Home, agent: string): Promise<void> {
  const config = attempt(() => findConfig(home, agent));
  const { askAboutUncovered } = await import("../setup/uncovered.ts");
  const decided = config && (await askAboutUncovered(home, config));
  if (!decided || decided === config) return;
  await withAgentLock(home, agent, () =>
    writeConfig(home, { ...readConfig(home, agent), rules: decided.rules }),
  );
}

/** Each command has a `Home` of its own, however many agents it backs up. */
const toldOfDashboard = new WeakSet<Home>();

function printProblem(home: Home, { code, message }: Failure): void {
  if (code !== "dashboard-unreachable") return printError(["yellow", "warning"], ` ${message}`);
  if (toldOfDashboard.has(home)) return;
  toldOfDashboard.add(home);
  printError(["dim", "The dashboard did not answer, so reports wait here until it does."]);
}

/** After a round of runs, whose outcomes stand whatever becomes of the telling. */
export async function endRound(home: Home): Promise<void> {
  const problem = await tellPerson(home).catch(messageOf);
  if (problem) printError(["yellow", "warning"], ` ${problem}`);
}

/** For `tidy = true`. A tidy that cannot be made leaves the backup as it is, and the next run tries again. */
async function tidyUnasked(home: Home, agent: string): Promise<boolean> {
  const config = attempt(() => findConfig(home, agent));
  if (!config?.tidy) return false;
  const { tidyIfDue } = await import("../tidy/tidy.ts");
  return tidyIfDue({ home, config, machine: readMachine(home) }, new Date()).catch(
    (error: unknown) => {
      printError(["yellow", "warning"], ` ${agent}: ${asFailure(error).message}`);
      return false;
    },
  );
}

/** Runs one backup, with progress, and prints how it went. */
export async function backUpAndPrint(
  home: Home,
  agent: string,
  options: BackupOptions & { json?: boolean; isMidRound?: boolean },
  show: (run: Run) => void = printRun,
): Promise<Run> {
  const progress = startProgress();
  const { run, reply, problem } = await runBackup(home, agent, {
    ...options,
    onProgress: progress.show,
  });
  progress.clear();
  if (options.json) printJson(run);
  else show(options.forget && mayForget(run) ? withoutRewind(run) : run);
  // A run that has nothing to push is not refused, and would otherwise look all right.
  if (reply?.exposed && run.failure?.code !== "remote-exposed") {
    const advice = "Nothing more is pushed until you make it private.";
    printError(
      ["yellow", "warning"],
      ` The dashboard found that ${reply.internal ? "the whole enterprise" : "anyone"} can read ${agent}'s repo. ${advice}`,
    );
  }
  if (problem) printProblem(home, problem);
  if (options.trigger === "timer" && !options.isMidRound) {
    await followSources(home, agent);
    if (fs.existsSync(joiningDir(home)))
      await (await import("../sharing/join.ts")).joinWaiting(home);
    await upgradeIfWanted(home, reply?.runner);
  }
  return run;
}

export function chooseAgents(
  home: Home,
  agent: string | undefined,
  flags: Partial<Flags>,
): string[] {
  if (!flags.all) return agent === undefined ? requireAgentsOfFolder(home, process.cwd()) : [agent];
  if (agent !== undefined || flags.acceptLoss || flags.takeOver) {
    throw new Failure("usage", {
      message: "--all goes with neither an agent's name, nor --accept-loss, nor --take-over.",
      remedy: "Name the one agent that you mean, and leave out --all.",
    });
  }
  const agents = listAgents(home);
  if (agents.length > 0) return agents;
  throw new Failure("config-missing", {
    message: `${agentsConfigDir(home)} holds no agent, so nothing was backed up.`,
    remedy: "Register one. Run: memkeep add",
  });
}

/** Prints each run as it ends, except that a fault which several agents share waits, to be told once. */
function gatherSharedFaults(home: Home) {
  const faults = new Map<string, Run[]>();
  const show = (run: Run) => {
    const remote = attempt(() => findConfig(home, run.agent)?.remote) ?? "";
    const key = run.failure && sharedKeyOf(run.failure.code, remote);
    if (key) faults.set(key, [...(faults.get(key) ?? []), run]);
    else printRun(run);
  };
  return { show, printAll: () => faults.forEach(printSharedFault) };
}

/** Returns false if there may be a new project that got no agent. */
async function coverNew(home: Home): Promise<boolean> {
  if (!commonRepoOf(home).read()) return true;
  try {
    await (await import("../init/cover.ts")).coverNewProjects(home);
    return true;
  } catch (error) {
    printError(
      ["yellow", "warning"],
      ` New projects wait for the next run: ${redact(messageOf(error))}`,
    );
    return false;
  }
}

async function backUpEach(home: Home, agent: string | undefined, flags: Flags): Promise<void> {
  if (flags.round && agent !== undefined)
    throw usage("--round does not go with an agent's name.", "Leave out one of the two.");
  const isUncovered = !!(flags.round ?? flags.all) && !(await coverNew(home));
  const names = flags.round ? listRound(home) : chooseAgents(home, agent, flags);
  if (flags.acceptLoss)
    (await import("../setup/whole-plan.ts")).requireOwner("--accept-loss", flags);
  const runs: Run[] = [];
  const shared = gatherSharedFaults(home);
  const look = names.length > 1 ? shareLook() : undefined;
  for (const name of names) {
    if (process.stdin.isTTY && !flags.json && flags.trigger === "manual")
      await settleUncovered(home, name);
    const isMidRound = flags.round && name !== names.at(-1);
    const options = { ...flags, isMidRound };
    const run = await backUpAndPrint(home, name, { ...options, look }, shared.show);
    const isTidied = flags.trigger !== "manual" && !run.failure && (await tidyUnasked(home, name));
    runs.push(isTidied ? await backUpAndPrint(home, name, options, shared.show) : run);
  }
  shared.printAll();
  process.exitCode = isUncovered ? EXIT.failed : exitCodeOf(runs);
  await endRound(home);
}

export function define(command: Command): void {
  const round = new Option("--round", "the agents that share one schedule, as those of init do");
  command
    .description("back up an agent, and prove that the remote has it")
    .argument("[agent]", "by default, the agent of the current folder")
    .option("--all", "every agent on this machine")
    .addOption(round.conflicts(["all", "acceptLoss", "takeOver"]))
    .option("--json", "one line of JSON an agent")
    .option("--accept-loss", "accept an open loss, or an emptied source")
    .option("--yes", "with --accept-loss, needed where there is no terminal")
    .option("--take-over", "make this machine the one that writes the backup")
    .option("--identity <file>", "with --take-over, the recovery key of an encrypted backup")
    .addOption(
      new Option("--trigger <what>", "what started this run")
        .choices(["manual", "timer", "cycle"])
        .default("manual"),
    )
    .action(async (agent: string | undefined, flags: Flags) => {
      const home =
        flags.identity === undefined
          ? findHome()
          : await (await import("../setup/keys.ts")).lendKeys(findHome(), flags.identity);
      await sharingSearches(() => backUpEach(home, agent, flags));
    });
}
