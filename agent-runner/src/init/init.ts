/** `init`: one preview, one consent, and then every agent's first backup. Run again, it does what is left. */
import { basename } from "node:path";
import { previewBackup } from "../backup/preview.ts";
import { agentsInRepo, type AgentConfig } from "../config/config.ts";
import { NEW_ENCRYPTION, type Encryption } from "../config/encryption.ts";
import { findUncoveredTrackers } from "../discovery/trackers.ts";
import { warning } from "../machine/check.ts";
import { commonRepoOf } from "../machine/common-repo.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { machineNameOf } from "../machine/identity.ts";
import type { ExitCode } from "../protocol/codes.ts";
import { formatBackupFlag } from "../protocol/names.ts";
import { branchOf, onBranch, withoutCredentials } from "../protocol/remote-url.ts";
import { listSome, plural, shellCommand } from "../protocol/text.ts";
import { findDisplacement } from "../reporting/displaced.ts";
import { startTimer } from "../schedule/schedule.ts";
import { roundTimer } from "../schedule/timer.ts";
import { planCandidate } from "../setup/candidates.ts";
import {
  makeRecoveryKey,
  needsRecoveryKey,
  withKeyWishes,
  type EncryptionWishes,
} from "../setup/encryption.ts";
import { eachAgent, endDryRun, printLeftOut, startAndSummarise } from "../setup/first-run.ts";
import { ensureLauncher } from "../setup/install/install.ts";
import { moveCommand } from "../setup/move.ts";
import { saveAgent, type Triggers } from "../setup/register.ts";
import { showPlan } from "../setup/show-plan.ts";
import { ENCRYPTED, requireConsent, UPLOAD_QUESTION } from "../setup/whole-plan.ts";
import { joinWaiting } from "../sharing/join.ts";
import { leaveOut } from "../sources/left-out.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printTable, type Span } from "../terminal/output.ts";
import { canPrompt } from "../terminal/prompts.ts";
import {
  encryptionOfNew,
  isKeptOut,
  listKnown,
  nameFresh,
  placeIn,
  sortCandidates,
  withCoverLock,
} from "./cover.ts";
import { findDestination, type CommonDestination } from "./destination.ts";
import { listBranches, listNeighbours, needsReadme, pushReadme, type Neighbour } from "./repo.ts";

export interface InitOptions extends Triggers, EncryptionWishes {
  create?: string;
  remote?: string;
  yes?: boolean;
}

async function survey(home: Home, { found }: CommonDestination) {
  if (!found) return { branches: [], isBare: true, neighbours: [] };
  const reader = { ...found.reader, url: onBranch(found.reader.url, undefined) };
  const branches = await listBranches(reader);
  const isBare = await needsReadme(home, reader, branches);
  const own = agentsInRepo(home, found.url).map(({ remote }) => branchOf(remote));
  const others = branches.filter((branch) => !own.includes(branch));
  return { branches, isBare, neighbours: await listNeighbours(home, reader, found.url, others) };
}

function restoreCommand(machineId: string, agents: Neighbour[], owner: string | undefined): string {
  const backupFlag = ({ name, remote }: Neighbour) =>
    `--backup=${formatBackupFlag(name, withoutCredentials(remote))}`;
  const where = owner ? ["--owner", owner] : agents.map(backupFlag);
  const key = agents.some((each) => each.isEncrypted) ? ["--identity", "RECOVERY_KEY_FILE"] : [];
  const machine = ["--machine", machineId.slice(0, 8)];
  return shellCommand("memkeep", "restore", ...machine, ...where, ...key, "--take-over");
}

function printNeighbours(home: Home, { label, owner }: CommonDestination, all: Neighbour[]): void {
  const machines = all.flatMap((each) => (each.isRemoved ? [] : each.machines));
  for (const [id, name] of new Map(machines.map((machine) => [machine.id, machine.name]))) {
    const own = all.filter((each) => each.machines.some((machine) => machine.id === id));
    const names = listSome(own.map((each) => each.name));
    const invite = shellCommand("memkeep", "invite", "--all", "--name", machineNameOf(home));
    const restore = restoreCommand(id, own, owner);
    print(`${label} has ${plural(own.length, "agent")} of `, ["bold", name], `: ${names}.`);
    if (!own.every(({ isSetup }) => isSetup))
      print("  To work on them here too, run ", ["cyan", invite], " there, and memkeep join here.");
    print("  If that machine is yours and is gone, run: ", ["cyan", restore]);
    if (own.every(({ isEncrypted }) => isEncrypted))
      print(
        "  What you left out there cannot be read without a key. Leave it out here too, with memkeep discover --leave-out.",
      );
    print();
  }
}

/** Undefined for plain backups. It has no recovery key where one is still to be made. */
async function chooseEncryption(home: Home, options: InitOptions, neighbours: Neighbour[]) {
  const last = commonRepoOf(home).read() ?? { remote: "", recoveryKeys: [], isPlain: false };
  if (options.plain) return undefined;
  // Another machine's projects are often this one's too.
  const isWanted =
    options.encrypt ?? options.recipient ?? neighbours.find((each) => each.isEncrypted);
  const usual = await encryptionOfNew(home, { ...last, isPlain: last.isPlain && !isWanted });
  const base = options.recipient ? NEW_ENCRYPTION : usual;
  return usual || isWanted ? withKeyWishes(home, base ?? NEW_ENCRYPTION, options) : undefined;
}

async function describeAgent(home: Home, config: AgentConfig): Promise<Span[]> {
  const { sources, held } = await previewBackup(home, config);
  const files = sources.reduce((sum, each) => sum + each.files, 0);
  const tracker = sources.some(({ kind }) => kind === "tracker") ? ", with its tracker" : "";
  const places = config.project ? [config.project] : sources.map(({ path }) => path);
  const shown = places.map((place) => abbreviatePath(place, home.userDir));
  const lists = {
    "held back": held.map(({ path }) => path),
    "left out": findUncoveredTrackers(config, []).map((path) => basename(path)),
  };
  const remarks = Object.entries(lists).flatMap(([title, paths]) =>
    paths.length > 0 ? `${title}: ${listSome(paths, 3)}` : [],
  );
  return [
    ["bold", `  ${config.name}`],
    listSome(shown, 3),
    plural(files, "file") + tracker,
    ["yellow", remarks.join("; ")],
  ];
}

/** Prints the preview. */
async function plan(
  home: Home,
  { branches, neighbours }: { branches: string[]; neighbours: Neighbour[] },
  encryption: Encryption | undefined,
  { dryRun }: InitOptions,
) {
  const sorted = await sortCandidates(home, [process.cwd()]);
  const fresh = sorted.fresh.filter((each) => !isKeptOut(home, each, neighbours, encryption));
  const leftOut = [...sorted.leftOut, ...sorted.fresh.filter((each) => !fresh.includes(each))];
  const rows: Span[][] = [];
  const planned = await eachAgent(nameFresh(home, fresh, branches), async (named) => {
    const config = { ...(await planCandidate(home, named)), encryption };
    if (dryRun) await showPlan(home, config);
    rows.push(await describeAgent(home, config));
    return config;
  });
  printTable(rows);
  if (fresh.length === 0) print("  There is no new agent to add now.");
  const names = listSome(leftOut.map(({ suggestedName }) => suggestedName));
  if (leftOut.length > 0)
    print(`What you removed or left out stays out, until memkeep add takes it: ${names}.`);
  return planned;
}

/** Returns the encryption to use. */
async function askConsent(planned: Encryption | undefined, { yes }: InitOptions) {
  const question = planned ? "Upload these files, encrypted?" : UPLOAD_QUESTION;
  const others = planned ? [] : [ENCRYPTED];
  const answer =
    yes ?? (await requireConsent(`${question} --dry-run lists them.`, "Yes, back up", { others }));
  const encryption = answer === ENCRYPTED.value ? NEW_ENCRYPTION : planned;
  if (!encryption || encryption.recoveryKeys.length > 0) return encryption;
  if (!canPrompt()) throw needsRecoveryKey();
  return { ...encryption, recoveryKeys: [await makeRecoveryKey()] };
}

const warnOfPlain = ({ name }: AgentConfig) =>
  warning("encryption", `${name} was added before, and stays plain.`, `Run: ${moveCommand(name)}`);

export async function init(home: Home, options: InitOptions): Promise<ExitCode> {
  const destination = await findDestination(home, options);
  const { branches, isBare, neighbours } = await survey(home, destination);
  printNeighbours(home, destination, neighbours);
  if (!options.dryRun) {
    leaveOut(
      home,
      neighbours.flatMap(({ leftOut }) => leftOut),
    );
    await joinWaiting(home);
  }
  const wanted = await chooseEncryption(home, options, neighbours);
  const place = `${destination.found ? "" : "a new private repo, "}${destination.label}`;
  print(`Each agent gets a branch of ${place}${wanted ? ", encrypted" : ""}:`);
  const { done: configs, problems } = await plan(home, { branches, neighbours }, wanted, options);
  print(
    "Each new project is added by itself from now on, with a notice. One that you remove stays out.",
  );
  if (options.dryRun) return endDryRun(problems);
  printLeftOut(problems);
  const encryption = await askConsent(wanted, options);

  const made = await destination.make();
  const url = onBranch(made.url, undefined);
  if (isBare) await pushReadme(home, url);
  const triggers = { schedule: options.schedule, hook: options.hook };
  await withCoverLock(home, async () => {
    const recoveryKeys = encryption?.recoveryKeys ?? [];
    commonRepoOf(home).update((last) => {
      const isPlain = !encryption && !!(options.plain ?? last?.isPlain);
      return { remote: url, recoveryKeys, isPlain, triggers, known: listKnown(home) };
    });
    for (const config of configs)
      await saveAgent(home, { ...config, remote: placeIn(url, config), encryption });
  });
  const all = agentsInRepo(home, url);
  const active = all.filter(({ name }) => !findDisplacement(home, name));
  // The round runs even with no agent, since it is what covers new projects.
  if (triggers.schedule && active.length === 0) {
    ensureLauncher(home);
    printChecks(await startTimer(home, roundTimer(home)));
  }
  const plain = all.filter((config) => encryption && !config.encryption);
  const remarks = [...made.checks, ...plain.map(warnOfPlain)];
  return startAndSummarise(home, active, triggers, { problems, remarks });
}
