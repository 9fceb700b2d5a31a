/** `--owner`: a dead machine takes its keys with it, so a one-off token finds backups and opens them. */
import { findConfig } from "../config/config.ts";
import { listHead } from "../git/remote.ts";
import { openGitHub, type GitHub } from "../hosts/github/api.ts";
import { listBackups, type FoundBackup, type OwnerBackups } from "../hosts/github/backups.ts";
import { issueKey, KEY_LOSS_WARNING } from "../hosts/github/deploy-key.ts";
import { fullNameOf, placeNameOf, repoNameOf, type GitHubRepo } from "../hosts/github/repos.ts";
import { remoteOf } from "../hosts/transport.ts";
import type { Home } from "../machine/home.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { isAgentName } from "../protocol/names.ts";
import { splitRemote } from "../protocol/remote-url.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printTable } from "../terminal/output.ts";
import { askMany, canPrompt } from "../terminal/prompts.ts";

interface OwnerQuery {
  /** An account, perhaps with a repo and a branch. */
  owner: string;
  /** A machine's name, or the start of its id. */
  machine?: string | undefined;
  dryRun?: boolean | undefined;
}

const nameOf = ({ manifest, repo }: FoundBackup) =>
  isAgentName(manifest.agent.name)
    ? manifest.agent.name
    : `agent-${repo.repo}`.slice(0, LIMITS.nameChars);

const labelOf = ({ id, name }: FoundBackup["manifest"]["machine"]) => `${name} (${id.slice(0, 8)})`;

async function findBackups(
  github: GitHub,
  { owner, machine }: OwnerQuery,
  mayBeNone = false,
): Promise<OwnerBackups["machines"]> {
  const [account = "", named] = splitRemote(owner).repo.split("/");
  const found = await listBackups(github, account, named);
  const warn = (repo: GitHubRepo, text: string) =>
    print(["yellow", "warning"], ` ${placeNameOf(repo)} ${text}`);
  for (const { repo, cause } of found.unreadable) warn(repo, `could not be read: ${cause}`);
  for (const repo of found.outdated)
    warn(
      repo,
      "is left out: its agent has moved to an encrypted repo, and it still holds the notes in the clear.",
    );
  const machines = found.machines.filter(
    ({ machine: { id, name } }) =>
      machine === undefined || name === machine || (machine.length >= 8 && id.startsWith(machine)),
  );
  if (machines.length > 0 || mayBeNone) return machines;
  const known = found.machines.map((each) => labelOf(each.machine)).join(", ");
  throw new Failure("restore-not-found", {
    message: `This token shows no backup of ${account}${known ? ` from the machine "${machine}"` : ""}.`,
    remedy: known
      ? `Name one of: ${known}.`
      : "Check the owner's name, and the token's access. For a backup in a repo with many branches, give --owner OWNER/REPO.",
  });
}

/** A deploy key is stored under its agent's name, so another agent of that name would lose its own. */
function refuseNamesakes(home: Home, chosen: FoundBackup[]): void {
  const clash = chosen.find((backup) => {
    const own = findConfig(home, nameOf(backup));
    const isOwn = !own || own.id === backup.manifest.agent.id || own.remote === backup.repo.sshUrl;
    return !isOwn || chosen.some((other) => other !== backup && nameOf(other) === nameOf(backup));
  });
  if (!clash) return;
  throw new Failure("restore-refused", {
    message: `Two agents here would be named "${nameOf(clash)}". No key was issued.`,
    remedy: `Give one another name. Run: ${shellCommand("memkeep", "restore", "NEW_NAME", "--owner", placeNameOf(clash.repo), "--take-over")}`,
  });
}

function commandFor(backup: FoundBackup, remote: string): string {
  const key = backup.manifest.isEncrypted ? ["--identity", "RECOVERY_KEY_FILE"] : [];
  const flags = ["--remote", remote, ...key, "--take-over", "--yes"];
  return shellCommand("memkeep", "restore", nameOf(backup), ...flags);
}

function printMachines(machines: OwnerBackups["machines"]): void {
  for (const { machine, backups } of machines) {
    print(["bold", labelOf(machine)], ["dim", `  ${plural(backups.length, "backup")}`]);
    printTable(
      backups.map((backup) => [
        `  ${nameOf(backup)}`,
        placeNameOf(backup.repo),
        ["dim", backup.manifest.isEncrypted ? "encrypted" : (backup.manifest.project ?? "")],
      ]),
    );
  }
}

async function choose(all: FoundBackup[], { machine, dryRun }: OwnerQuery): Promise<FoundBackup[]> {
  if (dryRun) return [];
  if (machine !== undefined) return all;
  if (!canPrompt()) return [];
  const choices = all.map((backup) => ({
    value: backup,
    label: nameOf(backup),
    hint: labelOf(backup.manifest.machine),
  }));
  return askMany("Which of them should this machine get a key for?", choices);
}

/** Lists an owner's backups by machine, issues keys for those chosen, and prints what to run next. */
export async function offerBackups(home: Home, query: OwnerQuery): Promise<void> {
  const github = await openGitHub();
  const machines = await findBackups(github, query);
  printMachines(machines);
  const all = machines.flatMap(({ backups }) => backups);
  const chosen = await choose(all, query);
  print();
  if (chosen.length === 0) {
    const forOne = ["memkeep", "restore", "AGENT", "--owner", query.owner, "--project", "DIR"];
    const forAll = ["memkeep", "restore", "--owner", query.owner, "--machine", "MACHINE"];
    print("To bring one here: ", ["cyan", shellCommand(...forOne, "--take-over")]);
    return print("For all of one machine's: ", ["cyan", shellCommand(...forAll, "--take-over")]);
  }
  refuseNamesakes(home, chosen);
  print("To restore each to the paths that its backup names, where those are safe, run:");
  for (const backup of chosen) {
    const remote = await issueKey(home, github, { agent: nameOf(backup), repo: backup.repo });
    print("  ", ["cyan", commandFor(backup, remote)]);
  }
  printChecks([KEY_LOSS_WARNING]);
}

/** `isRetry` allows for a machine whose agents have all moved here. */
export async function findMachinesBackups(github: GitHub, query: OwnerQuery, isRetry: boolean) {
  const machines = await findBackups(github, query, isRetry);
  if (machines.length > 1) {
    throw new Failure("restore-refused", {
      message: `Several machines are named "${query.machine}": ${machines.map(({ machine }) => labelOf(machine)).join(", ")}.`,
      remedy: "Give --machine the start of the id, which is in brackets.",
    });
  }
  return machines
    .flatMap(({ backups }) => backups)
    .map((backup) => ({ name: nameOf(backup), remote: backup.repo.sshUrl, wantsKey: true }));
}

async function findOne(github: GitHub, agent: string, query: OwnerQuery): Promise<FoundBackup> {
  const { repo: fullName, branch } = splitRemote(query.owner);
  const [owner = "", repo] = fullName.split("/");
  const all = (await findBackups(github, query)).flatMap(({ backups }) => backups);
  const matches = all.filter((backup) => {
    if (repo && backup.repo.repo.toLowerCase() !== repo.toLowerCase()) return false;
    if (branch) return backup.repo.branch === branch;
    return (repo && !backup.repo.branch) || nameOf(backup) === agent;
  });
  const [first] = matches;
  if (first && matches.length === 1) return first;
  const listed = (first ? matches : all).map(
    (each) => `${nameOf(each)} (${placeNameOf(each.repo)})`,
  );
  throw new Failure("restore-not-found", {
    message: `${owner} has ${first ? "several backups" : "no backup"} named "${repo ?? agent}". There are: ${listed.join(", ")}.`,
    remedy: "Give --owner the place that is in brackets.",
  });
}

/** Finds one agent's backup and gives this machine a key to it. Returns the remote. */
export async function openBackup(home: Home, agent: string, query: OwnerQuery): Promise<string> {
  const github = await openGitHub();
  const { repo, manifest } = await findOne(github, agent, query);
  refuseNamesakes(home, [
    { repo, manifest: { ...manifest, agent: { ...manifest.agent, name: agent } } },
  ]);
  const remote = await issueKey(home, github, { agent, repo });
  print(`This machine now has a deploy key for ${fullNameOf(repo)}.`);
  printChecks([KEY_LOSS_WARNING]);
  return remote;
}

/**
 * For a take-over by address. A machine that GitHub does not let in gets a key, as with `--owner`.
 * Returns the remote to use, if it got one.
 */
export async function openIfShutOut(home: Home, agent: string, remote: string) {
  const name = repoNameOf(remote);
  if (!name) return undefined;
  const failure = await listHead(remoteOf(home, { name: agent, remote })).then(
    () => null,
    asFailure,
  );
  if (failure?.code !== "remote-host-key" && failure?.code !== "remote-auth") return undefined;
  print(`This machine has no key that opens ${fullNameOf(name)}.`);
  return openBackup(home, agent, { owner: placeNameOf(name) });
}
