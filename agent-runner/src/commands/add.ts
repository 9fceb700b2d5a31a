import fs from "node:fs";
import { Option, type Command } from "commander";
import { planAdoption } from "../backup/adopt.ts";
import { exitCodeOf } from "../backup/run.ts";
import { findConfig, readConfig, type AgentConfig } from "../config/config.ts";
import { listHead } from "../git/remote.ts";
import { openGitHub } from "../hosts/github/api.ts";
import { chooseRepoName, fullNameOf } from "../hosts/github/repos.ts";
import { remoteOf } from "../hosts/transport.ts";
import { fine, hasProblem } from "../machine/check.ts";
import { configPath, findHome, type Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import { EXIT, isPassingFault, type ExitCode } from "../protocol/codes.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import { branchOf } from "../protocol/remote-url.ts";
import { DEFAULT_INTERVAL_MINUTES } from "../protocol/schedule.ts";
import { shellCommand } from "../protocol/text.ts";
import { addAll } from "../setup/add-all.ts";
import { claimOrAsk, printAdoption, takeRepo } from "../setup/adoption.ts";
import { planAgent, requireBranch, type Wishes } from "../setup/agent-plan.ts";
import { onGitHub, refusePublicRepo, supplyByUrl, supplyFromGitHub } from "../setup/backup-repo.ts";
import { planEncryption, type EncryptionWishes } from "../setup/encryption.ts";
import { endDryRun } from "../setup/first-run.ts";
import { findLastUsed, isMove, moveAgent } from "../setup/move.ts";
import { armTriggers, saveAgent, type Triggers } from "../setup/register.ts";
import { inRepo } from "../setup/removal.ts";
import { showPlan } from "../setup/show-plan.ts";
import { requireOwner } from "../setup/whole-plan.ts";
import { catchUp, joinWaiting } from "../sharing/join.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { backUpAndPrint } from "./backup.ts";
import { collect } from "./collect.ts";

interface Flags extends Wishes, EncryptionWishes, Triggers {
  create?: string;
  adopt?: string;
  all?: boolean;
  yes?: boolean;
}

export function define(command: Command): void {
  const create = new Option("--create <owner[/repo]>", "make a private GitHub repo and its key");
  const plain = new Option(
    "--plain",
    "do not encrypt it, on a machine that has an encrypted agent",
  );
  const branch = new Option(
    "--branch <name>",
    "use this branch, and leave the rest of the repo alone",
  );
  const all = new Option("--all", "everything that `discover` finds, after one review");
  command
    .description("register an agent or update it; without arguments, a guided set-up")
    .argument("[agent]", "a name for it")
    .option("--tracker <path>", "a file or folder of the tracker; may be repeated", collect)
    .option("--memory <[name=]dir>", "a memory folder; further ones need a name", collect)
    .option("--project <dir>", "the agent's project, which finds its memory folder")
    .option("--setup", "back up the agent tools' instructions, skills and settings")
    .addOption(all.conflicts(["tracker", "memory", "project", "setup", "adopt", "trackerFolder"]))
    .option("--yes", "do not ask first; --all and --adopt need it where there is no terminal")
    .option("--remote <url>", "the private repo to back up into; with --all, {agent} is each name")
    .addOption(create.conflicts("remote"))
    .addOption(branch.conflicts("all"))
    .option("--adopt <commit>", "continue a backup that a script made, whose tip this is")
    .option("--encrypt", "encrypt the backup; an agent that has a plain one moves to a new repo")
    .addOption(plain.conflicts("encrypt"))
    .option("--recipient <key>", "the public half of a recovery key; may be repeated", collect)
    .option("--dashboard-reads", "let the dashboard read the encrypted backup")
    .option("--exclude <pattern>", "leave files out, as a .gitignore would", collect)
    .option("--include <pattern>", "back up files that a rule would skip", collect)
    .option("--tracker-folder <name>", "store the tracker in this folder of the repo")
    .option("--interval <minutes>", `how often to back up (default: ${DEFAULT_INTERVAL_MINUTES})`)
    .option("--dry-run", "show what would be backed up, and change nothing")
    .option("--no-schedule", "do not schedule it")
    .option("--no-hook", "do not hook it into the agent")
    .addHelpText("after", "\n--create takes its token from MEMKEEP_GITHUB_TOKEN, or asks for it.")
    .action(async (name: string | undefined, flags: Flags) => {
      const home = findHome();
      // A project that a shared agent is waiting for must not get an agent of its own.
      if (name === undefined && !flags.dryRun) await joinWaiting(home);
      if (flags.all) process.exitCode = await addEverything(home, name, flags);
      else if (name === undefined) process.exitCode = await guide(home, flags);
      else process.exitCode = await add(home, name, flags);
    });
}

async function addEverything(home: Home, name: string | undefined, flags: Flags) {
  const typed = flags.create ?? flags.remote;
  if (name !== undefined || typed === undefined) {
    throw usage(
      "--all names each agent by itself, and needs to know where their repos go.",
      "Run: memkeep add --all --create OWNER, or give --remote a URL with {agent} in it.",
    );
  }
  const findSupply = flags.create === undefined ? supplyByUrl : supplyFromGitHub;
  return addAll(home, await findSupply(home, typed, true), flags);
}

async function guide(home: Home, { schedule, hook, ...others }: Flags) {
  if (canPrompt() && Object.keys(others).length === 0)
    return (await import("../setup/guide.ts")).guideSetUp(home, { schedule, hook });
  throw usage(
    "The agent's name is missing. The guided set-up needs a terminal, and takes no sources.",
    "Run: memkeep add NAME --project DIR --remote URL",
  );
}

async function askForRepo(home: Home, config: AgentConfig, flags: Flags) {
  if (canPrompt() && (flags.adopt ?? flags.branch) === undefined)
    return (await import("../setup/guide.ts")).guideToRepo(home, config, flags);
  const remedy = "Add --remote URL, or --create OWNER.";
  throw usage(`${config.name} needs a repo to back up into.`, remedy);
}

async function createRepo(home: Home, config: AgentConfig, owner: string, flags: Flags) {
  const name = { ...chooseRepoName(owner, config.name), branch: requireBranch(flags.branch) };
  if (flags.dryRun) {
    print(`Would use the private repo ${fullNameOf(name)}, with a deploy key of its own.`);
    return config;
  }
  const destination = await onGitHub(home, await openGitHub(), config.name, name);
  return takeRepo(home, config, destination, { isAdopting: flags.adopt !== undefined });
}

/** A deploy key follows a repo that was renamed, and would lock the agent out of any other. */
async function releaseStaleKey(home: Home, config: AgentConfig): Promise<void> {
  const transport = remoteOf(home, config);
  if (!transport.deployKey || branchOf(config.remote)) return;
  const failure = await listHead(transport).then(() => null, asFailure);
  if (failure === null || isPassingFault(failure.code)) return;
  // The file stays, in case the new remote was a slip.
  fs.renameSync(transport.deployKey.key, `${transport.deployKey.key}.old`);
  printChecks([fine("deploy key", "It does not open the new repo, so git now signs in as you.")]);
}

async function useRepo(home: Home, planned: AgentConfig, flags: Flags): Promise<AgentConfig> {
  if (planned.remote === "") return planned;
  printChecks(await refusePublicRepo(planned.remote));
  if (findConfig(home, planned.name)?.remote === planned.remote) return planned;
  const config = inRepo(home, planned, planned.remote);
  if (!flags.dryRun) await releaseStaleKey(home, config);
  if (flags.adopt !== undefined) return config;
  return claimOrAsk(home, config, remoteOf(home, config), { isLenient: true });
}

async function settleRepo(home: Home, planned: AgentConfig, flags: Flags): Promise<AgentConfig> {
  const config = await (flags.create === undefined
    ? useRepo(home, planned, flags)
    : createRepo(home, planned, flags.create, flags));
  if (flags.adopt === undefined) return config;
  if (config.remote === "")
    throw usage("A preview of --adopt has to read the repo.", "Name it with --remote URL.");
  const adoption = await planAdoption(home, config, flags.adopt);
  printAdoption(adoption);
  return adoption.config;
}

async function add(home: Home, name: string, flags: Flags): Promise<ExitCode> {
  // The new repo must not be encrypted for a key that another member has withdrawn since the last run.
  const mayMove = (flags.remote ?? flags.create ?? flags.branch) !== undefined && !flags.dryRun;
  if (mayMove && readMembership(home, name)) await catchUp(home, name).catch(() => []);
  const planned = await planAgent(home, name, flags);
  const isAdopting = flags.adopt !== undefined;
  const encryption =
    isAdopting && flags.encrypt ? undefined : await planEncryption(home, planned, flags);
  if (isAdopting && (flags.encrypt || encryption)) {
    const remedy = "Adopt it with --plain, then move it with add --encrypt.";
    throw usage("A script's repo is in the clear.", remedy);
  }
  if (isAdopting && !flags.dryRun) requireOwner("--adopt", flags);
  const wanted = { ...planned, encryption };
  if (wanted.remote === "" && flags.create === undefined && !flags.dryRun)
    return askForRepo(home, wanted, flags);
  if (!isAdopting) await showPlan(home, wanted);
  const before = findLastUsed(home, name);
  const goal = flags.create === undefined ? wanted : { ...wanted, remote: null };
  const moves = before && isMove(before, goal) && !flags.dryRun && !isAdopting;
  const settle = () => settleRepo(home, wanted, flags);
  const { config, mustRun } = moves
    ? await moveAgent(home, before, goal, settle)
    : { config: await settle() };
  if (flags.dryRun) return endDryRun([]);
  // The run comes before the schedule, which may start one at once.
  const run = mustRun && (await backUpAndPrint(home, name, { trigger: "manual" }));
  // A move has saved the config, and its run may have added to that.
  const saved = run ? readConfig(home, name) : await saveAgent(home, config);
  const checks = await armTriggers(home, saved, flags);
  print(`Saved ${configPath(home, name)}`);
  printChecks(checks);
  if (!run) print("To back up now: ", ["cyan", shellCommand("memkeep", "backup", name)]);
  return hasProblem(checks) ? EXIT.failed : exitCodeOf(run ? [run] : []);
}
