/** What `pull`, `undo`, `tidy` and `conflicts` share: show a change, ask, make it, and back up. */
import type { LocalAgent } from "../backup/request.ts";
import { exitCodeOf, runBackup } from "../backup/run.ts";
import { readConfig } from "../config/config.ts";
import type { Write } from "../core/ports.ts";
import { toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import type { Run } from "../protocol/report.ts";
import type { Change } from "../restore/pull.ts";
import { printWrittenBack, refuseUnwritten } from "../restore/view.ts";
import { printDifference } from "../terminal/changes-view.ts";
import { print, type Span } from "../terminal/output.ts";
import { askOne, canPrompt } from "../terminal/prompts.ts";
import { printRun } from "../terminal/run-view.ts";
import { backUpAndPrint } from "./backup.ts";

/** Every file is named. Only the first are shown line by line. */
const MOST_SHOWN = 20;

export const localAgent = (home: Home, name: string): LocalAgent => ({
  home,
  config: readConfig(home, name),
  machine: readMachine(home),
});

/** Backs up, so that the disk's versions are saved before any is replaced. Only a failure is printed. */
export async function backUpFirst(home: Home, name: string): Promise<Run> {
  readConfig(home, name);
  const { run } = await runBackup(home, name, { trigger: "manual" });
  if (run.failure) printRun(run);
  return run;
}

const verbOf = ({ before, after }: Write): Span =>
  !after ? ["red", "delete"] : before ? ["yellow", "change"] : ["green", "add   "];

export async function printChange({
  writes,
  readBefore,
  readAfter,
  isTidy,
}: Change): Promise<void> {
  for (const [index, write] of writes.entries()) {
    print("  ", verbOf(write), ` ${redact(toTextPath(write.path))}`);
    if (isTidy || index < MOST_SHOWN)
      printDifference(await readBefore(write), await readAfter(write), { isInFull: isTidy });
  }
}

/** False where there is no terminal to ask on. The careful answer is the one that Enter gives. */
export async function isAgreed(question: string, flags: { yes?: boolean }): Promise<boolean> {
  if (flags.yes) return true;
  const choices = [
    { value: false, label: "No, change nothing" },
    { value: true, label: "Yes" },
  ] as const;
  const isYes = canPrompt() && (await askOne(question, [...choices]));
  if (!isYes)
    print(
      `Nothing was changed.${canPrompt() ? "" : " To do this, run it on a terminal, or add --yes."}`,
    );
  return isYes;
}

const gistOf = ({ writes }: Change) => writes.map(({ path, after }) => [path, after?.id]).join();

/** `prepare` runs under the agent's lock, which is not held while a question is open. */
export async function changeSources(
  agent: LocalAgent,
  prepare: <Result>(use: (change: Change) => Promise<Result>) => Promise<Result>,
  wording: { title: (change: Change) => string; question: string; idle: string },
  flags: { yes?: boolean },
): Promise<ExitCode | null> {
  const { home, config } = agent;
  const show = async (change: Change) => {
    print(
      ["bold", config.name],
      ` ${change.writes.length > 0 ? wording.title(change) : wording.idle}`,
    );
    await printChange(change);
    return change.writes.length > 0;
  };
  const locked = <Result>(use: (change: Change) => Promise<Result>) =>
    withAgentLock(home, config.name, () => prepare(use));
  const shown = flags.yes
    ? null
    : await locked(async (change) => (await show(change)) && gistOf(change));
  if (shown === false) return null;
  if (!(await isAgreed(wording.question, flags))) return EXIT.partial;
  const done = await locked(async (change) => {
    if (shown === null && !(await show(change))) return null;
    if (shown === null || change.isTidy || shown === gistOf(change))
      return change.carryOut(new Date());
    throw new Failure("remote-busy", {
      message: "The files or the backup have changed since this was shown, so nothing was written.",
      remedy: "Run this again.",
    });
  });
  if (!done) return null;
  printWrittenBack(done);
  const run = await backUpAndPrint(home, config.name, { trigger: "manual" });
  refuseUnwritten(done.unwritten);
  return exitCodeOf([run]);
}
