/** `init`: one preview, one consent, and then every agent's first backup. Run again, it does what is left. */
import { previewBackup } from "../backup/preview.ts";
import { agentsInRepo, type AgentConfig } from "../config/config.ts";
import { NEW_ENCRYPTION, type Encryption } from "../config/encryption.ts";
import { asProblem, warning, type Check } from "../machine/check.ts";
import { commonRepoOf } from "../machine/common-repo.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { machineNameOf } from "../machine/identity.ts";
import type { ExitCode } from "../protocol/codes.ts";
import { Failure, usage } from "../protocol/failure.ts";
import { formatBackupFlag } from "../protocol/names.ts";
import { branchOf, withoutCredentials } from "../protocol/remote-url.ts";
import { listSome, plural, shellCommand } from "../protocol/text.ts";
import { findDisplacement } from "../reporting/displaced.ts";
import { startTimer } from "../schedule/schedule.ts";
import { roundTimer } from "../schedule/timer.ts";
import { makeRecoveryKey, withKeyWishes, type EncryptionWishes } from "../setup/encryption.ts";
import { printLeftOut, printSummary, runFirst, stopped, type Started } from "../setup/first-run.ts";
import { ensureLauncher } from "../setup/install/install.ts";
import { moveCommand } from "../setup/move.ts";
import { armTriggers, chooseTimer, saveAgent, type Triggers } from "../setup/register.ts";
import { showPlan } from "../setup/show-plan.ts";
import { requireConsent, UPLOAD_QUESTION } from "../setup/whole-plan.ts";
import { joinWaiting } from "../sharing/join.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printTable, type Span } from "../terminal/output.ts";
import { askOne, canPrompt } from "../terminal/prompts.ts";
import {
  encryptionOfNew,
  listKnown,
  placeIn,
  planner,
  sortCandidates,
  withCoverLock,
} from "./cover.ts";
import { findDestination, type Destination } from "./destination.ts";
import { listBranches, listNeighbours, needsReadme, pushReadme, type Neighbour } from "./repo.ts";

export interface InitOptions extends Triggers, EncryptionWishes {
  create?: string;
  remote?: string;
  yes?: boolean;
}

async function survey(home: Home, { found }: Destination) {
  if (!found) return { branches: [], isBare: true, neighbours: [] };
  const branches = await listBranches(found.reader);
  const isBare = await needsReadme(home, found.reader, branches);
  const own = agentsInRepo(home, found.url).map(({ remote }) => branchOf(remote));
  const others = branches.filter((branch) => !own.includes(branch));
  return {
    branches,
    isBare,
    neighbours: await listNeighbours(home, found.reader, found.url, others),
  };
}

function printNeighbours(home: Home, { label, owner }: Destination, neighbours: Neighbour[]): void {
  for (const { id, name } of new Map(
    neighbours.map(({ machine }) => [machine.id, machine]),
  ).values()) {
    const own = neighbours.filter(({ machine }) => machine.id === id);
    const where = owner
      ? ["--owner", owner]
      : own.map(
          (each) => `--backup=${formatBackupFlag(each.name, withoutCredentials(each.remote))}`,
        );
    const key = own.some(({ isEncrypted }) => isEncrypted)
      ? ["--identity", "RECOVERY_KEY_FILE"]
      : [];
    const invite = shellCommand("memkeep", "invite", "--all", "--name", machineNameOf(home));
    const restore = shellCommand(
      "memkeep",
      "restore",
      "--machine",
      id.slice(0, 8),
      ...where,
      ...key,
      "--take-over",
    );
    print(
      `${label} has ${plural(own.length, "agent")} of `,
      ["bold", name],
      `: ${listSome(own.map((each) => each.name))}.`,
    );
    print(
      "  To work on them here too, run ",
      ["cyan", invite],
      " there, and ",
      ["cyan", "memkeep join"],
      " here.",
    );
    print("  If that machine is yours and is gone, run: ", ["cyan", restore]);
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
  const files = plural(
    sources.reduce((sum, each) => sum + each.files, 0),
    "file",
  );
  const tracker = sources.some(({ kind }) => kind === "tracker") ? ", with its tracker" : "";
  const places = config.project ? [config.project] : sources.map(({ path }) => path);
  return [
    ["bold", `  ${config.name}`],
    listSome(
      places.map((place) => abbreviatePath(place, home.userDir)),
      3,
    ),
    files + tracker,
    [
      "yellow",
      held.length > 0
        ? `held back: ${listSome(
            held.map(({ path }) => path),
            3,
          )}`
        : "",
    ],
  ];
}

/** Prints the preview. */
async function plan(
  home: Home,
  branches: string[],
  encryption: Encryption | undefined,
  { dryRun }: InitOptions,
) {
  const { fresh, leftOut } = await sortCandidates(home, [process.cwd()]);
  const planNext = planner(home, branches);
  const [configs, rows, problems]: [AgentConfig[], Span[][], Check[]] = [[], [], []];
  for (const candidate of fresh) {
    try {
      const config = { ...(await planNext(candidate)), encryption };
      if (dryRun) await showPlan(home, config);
      rows.push(await describeAgent(home, config));
      configs.push(config);
    } catch (error) {
      problems.push(asProblem(candidate.suggestedName, candidate.suggestedName, error));
    }
  }
  printTable(rows);
  if (fresh.length === 0) print("  There is no new agent to add now.");
  const names = listSome(leftOut.map(({ suggestedName }) => suggestedName));
  if (leftOut.length > 0)
    print(`What you removed or left out stays out, until memkeep add takes it: ${names}.`);
  return { configs, problems };
}

/** Returns the encryption to use. */
async function askConsent(planned: Encryption | undefined, { yes }: InitOptions) {
  let encryption = planned;
  if (!yes && (planned || !canPrompt()))
    await requireConsent("Upload these files, encrypted?", "Yes, back up");
  else if (!yes) {
    const answer = await askOne(UPLOAD_QUESTION, [
      { value: "no", label: "No, change nothing", hint: "--dry-run lists every file" },
      { value: "plain", label: "Yes, back up" },
      { value: "encrypted", label: "Yes, encrypted", hint: "with a recovery key that you keep" },
    ]);
    if (answer === "no")
      throw new Failure("cancelled", {
        message: "Nothing was changed.",
        remedy: "Run this again when you are ready.",
      });
    if (answer === "encrypted") encryption = NEW_ENCRYPTION;
  }
  if (!encryption || encryption.recoveryKeys.length > 0) return encryption;
  if (canPrompt()) return { ...encryption, recoveryKeys: [await makeRecoveryKey()] };
  throw usage(
    "These backups are to be encrypted, and need a recovery key that is kept off this machine.",
    "Add --recipient with its public half, which age-keygen prints. On a terminal, this command makes one.",
  );
}

/** The schedule comes last and once for all, since a new one may start a run at once. */
async function start(home: Home, url: string, triggers: Triggers): Promise<Started[]> {
  const configs = agentsInRepo(home, url).filter(({ name }) => !findDisplacement(home, name));
  const runs = [];
  for (const config of configs) runs.push({ config, run: await runFirst(home, config.name) });
  if (triggers.schedule) for (const config of configs) await chooseTimer(home, config);
  const started: Started[] = [];
  for (const { config, run } of runs)
    started.push({ agent: config.name, run, checks: await armTriggers(home, config, triggers) });
  if (triggers.schedule && configs.length === 0) {
    ensureLauncher(home);
    printChecks(await startTimer(home, roundTimer(home)));
  }
  return started;
}

const warnOfPlain = ({ name }: AgentConfig) =>
  warning("encryption", `${name} was added before, and stays plain.`, `Run: ${moveCommand(name)}`);

export async function init(home: Home, options: InitOptions): Promise<ExitCode> {
  const destination = await findDestination(home, options);
  const { branches, isBare, neighbours } = await survey(home, destination);
  printNeighbours(home, destination, neighbours);
  if (!options.dryRun) await joinWaiting(home);
  const wanted = await chooseEncryption(home, options, neighbours);
  const place = `${destination.found ? "" : "a new private repo, "}${destination.label}`;
  print(`Each agent gets a branch of ${place}${wanted ? ", encrypted" : ""}:`);
  const { configs, problems } = await plan(home, branches, wanted, options);
  print(
    "Each new project is added by itself from now on, with a notice. One that you remove stays out.",
  );
  const status = printLeftOut(problems);
  if (options.dryRun) {
    print("This was a dry run: nothing was changed.");
    return status;
  }
  const encryption = await askConsent(wanted, options);

  const { url, checks } = await destination.make();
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
  const started = await start(home, url, triggers);
  const plain = agentsInRepo(home, url).filter((config) => encryption && !config.encryption);
  printChecks([...checks, ...plain.map(warnOfPlain)]);
  const retry = "Do what is said above, then run this again.";
  return printSummary([...started, ...problems.map(stopped)], { done: "backed up", retry });
}
