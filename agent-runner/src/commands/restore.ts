import { Option, type Command } from "commander";
import { requireBundle } from "../backup/bundle-file.ts";
import type { OutsideView } from "../backup/members.ts";
import { exitCodeOf } from "../backup/run.ts";
import { readStoredState } from "../backup/state.ts";
import {
  findConfig,
  readValidConfigs,
  requireAgentName,
  type AgentConfig,
} from "../config/config.ts";
import { inspectHooks } from "../hooks/hooks.ts";
import { hasProblem, type Check } from "../machine/check.ts";
import { findHome, resolvePath, type Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { Failure, usage } from "../protocol/failure.ts";
import { hasOpenLoss } from "../protocol/gone.ts";
import { parseBackupFlag } from "../protocol/names.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { readRuns } from "../reporting/run-log.ts";
import { isBundle } from "../repository/bundle.ts";
import { printBriefing } from "../restore/briefing.ts";
import type { MoveIn } from "../restore/move-in.ts";
import type { Restoration } from "../restore/prepare.ts";
import { chooseRemote } from "../restore/registration.ts";
import { hasGaps, restore, warnOfGaps } from "../restore/restore.ts";
import { printMoveIn, printRestoration, printShared, refuseUnwritten } from "../restore/view.ts";
import { refusePublicRepo } from "../setup/backup-repo.ts";
import { lendKeys } from "../setup/keys.ts";
import { armTriggers, type Triggers } from "../setup/register.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { printRun } from "../terminal/run-view.ts";
import { printSetAside } from "../terminal/set-aside-view.ts";
import { backUpAndPrint } from "./backup.ts";
import { collect } from "./collect.ts";
import { namedSources } from "./named-sources.ts";
import { pull } from "./pull.ts";

interface Flags extends Omit<RestoreRequest, "agent" | "named" | keyof Triggers>, Triggers {
  tracker?: string[];
  memory?: string[];
  owner?: string;
  machine?: string;
  backup?: string[];
}

function checkFlags(flags: Flags): void {
  const empty = Object.entries(flags).find(([, value]) => [value].flat().includes(""));
  // An unset shell variable would otherwise mean the current folder.
  if (empty) throw usage(`--${empty[0]} is empty.`, "Give it a value, or leave it out.");
  if (flags.takeOver && (flags.at !== undefined || flags.only !== undefined)) {
    throw usage(
      "--take-over needs all of the newest backup, so it goes with neither --at nor --only.",
      "Take over first, then restore what you want from the past.",
    );
  }
  if (flags.lost && flags.at !== undefined && flags.only === undefined) {
    throw usage("With --at, --lost needs the file or folder that lost text.", "Add --only PATH.");
  }
  if ((flags.recipient ?? flags.dashboardReads) !== undefined && !flags.takeOver)
    throw usage("--recipient and --dashboard-reads are about later backups.", "Add --take-over.");
  if (flags.setAside && !flags.lost) throw usage("--set-aside is about lost text.", "Add --lost.");
  if (flags.backup !== undefined && (flags.machine === undefined || !flags.takeOver))
    throw usage("--backup lists the agents of a lost machine.", "Add --machine NAME --take-over.");
  if (flags.machine !== undefined && (flags.owner ?? flags.backup) === undefined) {
    throw usage(
      "--machine needs to know where that machine's backups are.",
      "Add --owner OWNER, or paste the line from the dashboard's Machines page.",
    );
  }
}

async function restoreWholeMachine(home: Home, machine: string, flags: Flags): Promise<ExitCode> {
  if (
    (flags.tracker ?? flags.memory ?? flags.project ?? flags.remote ?? flags.bundle) !== undefined
  )
    throw usage(
      "Each agent of a machine has its own repo and paths.",
      "To name them, restore that agent by itself.",
    );
  const backups = (flags.backup ?? []).map((typed) => {
    const { name = "", remote = "" } = parseBackupFlag(typed) ?? {};
    if (parseRemote(remote)) return { name: requireAgentName(name), remote };
    throw usage("--backup takes an agent's name and its repo.", "Write it as NAME=URL.");
  });
  const { restoreMachine } = await import("../restore/machine.ts");
  // The summary shows each run.
  const start = (config: AgentConfig) => takeOver(home, config, flags, () => undefined);
  return restoreMachine(home, { ...flags, machine, backups, start });
}

async function confirm(plan: MoveIn): Promise<void> {
  printMoveIn(plan);
  await requireConsent("The backup suggests these paths. Restore there?", "Yes, restore");
}

function requestFrom(home: Home, agent: string, flags: Flags): RestoreRequest {
  const absolute = (typed: string) => resolvePath(typed, home.userDir);
  const { tracker = [], memory = [], remote, project, identity } = flags;
  const named = namedSources(home.userDir, tracker, memory);
  return {
    ...flags,
    agent: requireAgentName(agent),
    named,
    remote: remote && (parseRemote(remote) ? remote : absolute(remote)),
    project: project && absolute(project),
    identity: identity && absolute(identity),
  };
}

/** Git reads a bundle as it would a remote, but cannot push to it. So only a take-over needs both. */
function withBundle(home: Home, request: RestoreRequest): RestoreRequest {
  const isRemoteBundle = request.remote !== undefined && isBundle(request.remote);
  const typed = request.bundle ?? (isRemoteBundle ? request.remote : undefined);
  if (typed === undefined) return request;
  const bundle = requireBundle(home, typed);
  if (!request.takeOver) return { ...request, bundle: undefined, remote: bundle };
  const remote = isRemoteBundle ? undefined : request.remote;
  if (remote !== undefined || findConfig(home, request.agent))
    return { ...request, bundle, remote };
  throw new Failure("usage", {
    message: "A bundle takes no backups, so a take-over needs a repo too. Nothing was written.",
    remedy: `Create an empty, private repo, and give both: ${shellCommand("--bundle", bundle, "--remote", "URL")}`,
  });
}

function offerPutBack(agent: string, bundle: string, identity: string | undefined): void {
  const key = identity === undefined ? [] : ["--identity", identity];
  const command = shellCommand("memkeep", "put-back", agent, "--bundle", bundle, ...key);
  print("To put the bundle's history on the remote too, run: ", ["cyan", command]);
}

/** Octokit is heavy, so only a restore that may need a key loads it. */
const loadOwner = () => import("../restore/owner.ts");

/** A machine that has no key for the backup gets one, as after the remedy for `other-writer`. */
async function findRemote(home: Home, request: RestoreRequest, { owner, machine }: Flags) {
  const { agent, remote, takeOver, dryRun, bundle } = request;
  if (owner !== undefined && dryRun)
    throw usage(
      "A dry run issues no key, and without one it cannot read the backup.",
      "Issue the key with --owner and no agent's name. Then add --dry-run to the command that it prints.",
    );
  if (owner !== undefined) return (await loadOwner()).openBackup(home, agent, { owner, machine });
  if (!takeOver || dryRun || bundle) return remote;
  const chosen = chooseRemote(request, findConfig(home, agent));
  return (await (await loadOwner()).openIfShutOut(home, agent, chosen)) ?? remote;
}

const isBehind = ({ notices }: Run) => notices.some(({ code }) => code === "behind");

/** Makes this machine the writer of an agent whose files are back. The schedule comes last, since it may start a run at once. */
async function takeOver(home: Home, config: AgentConfig, triggers: Triggers, show = printRun) {
  const agent = config.name;
  const options = { trigger: "manual", takeOver: true } as const;
  // A restore deletes nothing, so what the other machine has deleted is still waiting. A shared
  // agent's run takes in what members have signed, and the rest is for the owner to look at.
  const mustPull = (each: Run) => isBehind(each) && !readMembership(home, agent);
  const run = await backUpAndPrint(home, agent, options, (each) => mustPull(each) || show(each));
  if (run.outcome === "failed") return { agent, run, checks: [] };
  if (mustPull(run)) await pull(home, agent, { yes: true, acceptLoss: true });
  const [last = run] = mustPull(run) ? readRuns(home, agent, 1) : [];
  return { agent, run: last, checks: await armTriggers(home, config, triggers) };
}

/** A wipe of a tool's folder takes the hooks along, and a restore never switches a tool's settings on. */
function findLostHooks({ home, local, sources }: Restoration): Check[] {
  const agents = hasSetup({ sources }) ? readValidConfigs(home) : local ? [local] : [];
  const checks = agents
    .flatMap((each) => inspectHooks(home, each))
    .filter(({ status }) => status !== "ok");
  // Agents have their hooks in common, so one remedy mends them all.
  return [...new Map(checks.map((check) => [check.message, check])).values()];
}

async function restoreAndPrint(home: Home, request: RestoreRequest, triggers: Triggers) {
  if (request.takeOver) {
    printChecks(await refusePublicRepo(chooseRemote(request, findConfig(home, request.agent))));
  }
  const circumstances = {
    now: new Date(),
    confirm: canPrompt() ? confirm : undefined,
    onShared: (outside: OutsideView) => printShared(request, outside),
  };
  const { restorations, setAside } = await restore(home, request, circumstances);
  restorations.forEach(printRestoration);
  printSetAside(request.agent, setAside, request.setAside ?? false);
  refuseUnwritten(restorations.flatMap((done) => done.unwritten));
  const [done] = restorations;
  if (done && !request.dryRun && !request.takeOver) printChecks(findLostHooks(done));
  if (!done && setAside.length > 0) return EXIT.partial;
  if (!done) {
    const status = shellCommand("memkeep", "status", request.agent);
    print(`Nothing is lost. To see text that was dropped without a loss, run: ${status}`);
  }
  if (request.lost) return request.dryRun ? EXIT.ok : proveReturned(home, request.agent);
  if (!done) return EXIT.ok;
  let status: ExitCode = EXIT.ok;
  if (!request.dryRun) {
    if (request.takeOver && done.config) {
      const { run, checks } = await takeOver(done.home, done.config, triggers);
      printChecks(checks);
      status = hasProblem(checks) ? EXIT.failed : exitCodeOf([run]);
    } else if (done.hasKept) {
      // The snapshots that keep what was replaced are proved and reported by a run.
      await backUpAndPrint(home, request.agent, { trigger: "manual" });
    }
    if (request.only === undefined) printBriefing(done);
    if (request.bundle) offerPutBack(request.agent, request.bundle, request.identity);
  }
  const gaps = done.config && !request.dryRun ? warnOfGaps(home, done.config) : [];
  printChecks(gaps);
  return status === EXIT.ok && (hasGaps(done) || gaps.length > 0) ? EXIT.partial : status;
}

/** A loss ends with the run that finds the text back. Other holds are not this command's concern. */
async function proveReturned(home: Home, agent: string): Promise<ExitCode> {
  const run = await backUpAndPrint(home, agent, { trigger: "manual" });
  if (run.outcome === "failed") return EXIT.failed;
  return hasOpenLoss(run) ? EXIT.partial : EXIT.ok;
}

async function resume(home: Home, { agent, dryRun, identity }: RestoreRequest): Promise<void> {
  const { unfinished } = readStoredState(home, agent);
  if (!unfinished) print(`No restore of ${agent} is unfinished.`);
  else {
    const { schedule = true, hook = true, ...request } = unfinished;
    const withKeys = identity === undefined ? await lendKeys(home, request.identity) : home;
    const again = { ...request, schedule, hook, agent, dryRun, resume: true };
    process.exitCode = await restoreAndPrint(withKeys, again, { schedule, hook });
  }
  if (!dryRun && !unfinished?.takeOver && findConfig(home, agent))
    process.exitCode = exitCodeOf([await backUpAndPrint(home, agent, { trigger: "manual" })]);
}

async function run(agent: string | undefined, flags: Flags): Promise<void> {
  checkFlags(flags);
  const home = await lendKeys(findHome(), flags.identity);
  const { owner } = flags;
  if (agent === undefined && flags.machine !== undefined && flags.takeOver) {
    process.exitCode = await restoreWholeMachine(home, flags.machine, flags);
    return;
  }
  if (flags.backup !== undefined)
    throw usage("--backup names each agent.", "Leave out the other name.");
  if (agent === undefined) {
    if (owner !== undefined) return (await loadOwner()).offerBackups(home, { ...flags, owner });
    throw usage("No agent is named.", "Name one, or list backups with --owner OWNER.");
  }
  const request = withBundle(home, requestFrom(home, agent, flags));
  if (flags.resume) return resume(home, request);
  const remote = await findRemote(home, request, flags);
  process.exitCode = await restoreAndPrint(home, { ...request, remote }, flags);
}

export function define(command: Command): void {
  const owner = new Option("--owner <owner>", "find backups on GitHub with a one-off token");
  const lost = new Option("--lost", "bring back only what was lost, and keep all newer text");
  const backup = new Option(
    "--backup <name=url>",
    "with --machine, one of its agents; may be repeated",
  );
  const again = new Option("--resume", "finish a restore that was cut short");
  command
    .description("put an agent's files back from its backup")
    .argument("[agent]", "left out with --machine, or with --owner to list the backups")
    .option("--remote <url>", "the backup repo; by default, the one in the agent's config")
    .option("--bundle <file>", "read a git bundle, such as the dashboard's copy, and not the repo")
    .option("--identity <file>", "the recovery key of an encrypted backup; a terminal asks for it")
    .option("--tracker <dir>", "where the tracker goes", collect)
    .option("--memory <[name=]dir>", "where a memory folder goes", collect)
    .option("--project <dir>", "where the project is now, which finds the memory folder")
    .option("--at <commit|time>", 'a past state, such as 3f2a9c1, 2026-03-01 or "2 hours ago"')
    .option("--only <path>", "one file or folder")
    .addOption(lost.conflicts(["takeOver", "overwrite", "tracker", "memory", "project", "owner"]))
    .option("--set-aside", "with --lost, also text that the remote has lost, and push it again")
    .addOption(again.conflicts(["lost", "at", "only", "tracker", "memory", "project", "owner"]))
    .option("--dry-run", "show what would be written, and change nothing")
    .option("--overwrite", "also replace another agent's or project's notes")
    .option("--take-over", "register the agent here, and make this machine the writer")
    .option(
      "--yes",
      "accept the paths that the backup suggests, where they are safe, and clone the code",
    )
    .option(
      "--recipient <key>",
      "with --take-over, a further recovery key; may be repeated",
      collect,
    )
    .option("--dashboard-reads", "with --take-over, let the dashboard read an encrypted backup")
    .option("--no-clone", "do not clone a project's code first")
    .option("--no-schedule", "with --take-over, do not schedule it")
    .option("--no-hook", "with --take-over, do not hook it into the agent")
    .addOption(owner.conflicts("remote"))
    .option("--machine <name>", "that machine's backups; with --take-over, bring them all here")
    .addOption(backup.argParser(collect).conflicts("owner"))
    .action((agent: string | undefined, flags: Flags) =>
      withProgress("Restoring", () => run(agent, flags)),
    );
}
