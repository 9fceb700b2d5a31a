import type { Command } from "commander";
import { requireBundle } from "../backup/bundle-file.ts";
import { listSetAside } from "../backup/cache.ts";
import { describeGaps } from "../backup/notices.ts";
import {
  dropReturned,
  findSetAsideHistory,
  putBack,
  type SetAsideHistory,
} from "../backup/put-back.ts";
import { ordinaryRequest, readAgent } from "../backup/request.ts";
import { exitCodeOf } from "../backup/run.ts";
import { findHome } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import { listSome, plural, shellCommand, shortCommit } from "../protocol/text.ts";
import { lendKeys } from "../setup/keys.ts";
import { print } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { askOne, canPrompt } from "../terminal/prompts.ts";
import { backUpAndPrint } from "./backup.ts";

const RISK = "If it was removed by hand for a secret, that is pushed again.";

function printHistory({ snapshots, commit, at, gaps }: SetAsideHistory): void {
  const newest = `${shortCommit(commit)} of ${new Date(at).toISOString().slice(0, 10)}`;
  print(`The remote lacks ${plural(snapshots, "snapshot")}, up to ${newest}.`);
  if (gaps === 0) return;
  const advice = "Put back such a copy first, or a line that says so stands in for each version.";
  print(["yellow", "warning"], ` ${describeGaps(gaps)} ${advice}`);
}

async function askFirst(): Promise<void> {
  const isWanted =
    canPrompt() &&
    (await askOne(`Put this history back? ${RISK}`, [
      { value: false, label: "No, keep it set aside" },
      { value: true, label: "Yes, it went by accident" },
    ]));
  if (isWanted) return;
  throw new Failure("cancelled", {
    message: "Nothing was put back, because the history may have been removed on purpose.",
    // The remedy does not name --yes, because an agent that reads it through a pipe would use that.
    remedy: "Only the owner can decide. In a terminal, this command asks.",
  });
}

async function run(
  name: string,
  flags: { bundle?: string; yes?: boolean; identity?: string },
): Promise<void> {
  const home = await lendKeys(findHome(), flags.identity);
  const { show, clear } = startProgress();
  const request = { ...ordinaryRequest(readAgent(home, name)), onProgress: show };
  const underLock = <Result>(work: () => Promise<Result>) =>
    withAgentLock(home, name, work).finally(clear);
  const named = flags.bundle === undefined ? null : [requireBundle(home, flags.bundle)];
  const backUp = async () => exitCodeOf([await backUpAndPrint(home, name, { trigger: "manual" })]);

  // A first backup finds the latest rewind, and shows that this machine may write to the remote.
  process.exitCode = await backUp();
  if (process.exitCode === EXIT.failed)
    return print("Nothing is put back until a backup succeeds.");
  const histories = await underLock(() =>
    findSetAsideHistory(request, named ?? listSetAside(home, name)),
  );
  if (histories.length > 0) {
    histories.forEach(printHistory);
    if (!flags.yes) await askFirst();
    const contested = await underLock(() => putBack(request, histories));
    const but = histories.some(({ gaps }) => gaps > 0) ? ", without those old versions" : "";
    print(["green", `That history is back on the remote${but}.`], " Today's files are unchanged.");
    for (const { commit, paths } of contested) {
      const look = shellCommand(
        "memkeep",
        "restore",
        name,
        `--at=${shortCommit(commit)}`,
        "--dry-run",
      );
      print(
        ["yellow", "warning"],
        ` That history has a version that this machine never had of ${redact(listSome(paths))}. To see what a restore of it would change, run: ${look}`,
      );
    }
    process.exitCode = await backUp();
    if (process.exitCode === EXIT.failed) return;
  } else if (named) {
    print("The remote has all of that bundle's history.");
  } else {
    print("This machine has no history that the remote lacks.");
    print("If the dashboard has, download it from the agent's page, and add --bundle FILE.");
  }
  await underLock(() => dropReturned(request));
}

export function define(command: Command): void {
  command
    .description("push snapshots that are missing from the repo back into it")
    .argument("<agent>")
    .option("--bundle <file>", "the dashboard's copy, in place of what this machine set aside")
    .option(
      "--identity <file>",
      "a recovery key, for a bundle that this machine's key does not open",
    )
    .option("--yes", `do not ask first. ${RISK}`)
    .action(run);
}
