import { type Command, Option } from "commander";
import type { LocalReview } from "../local-sweep/local-review.ts";
import { chooseReview } from "../local-sweep/offer-review.ts";
import { sweepAgent } from "../local-sweep/sweep-agent.ts";
import { findHome, type Home } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT, type ExitCode, worstExit } from "../protocol/codes.ts";
import { asFailure } from "../protocol/failure.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import type { Change } from "../restore/pull.ts";
import { headlineOf, type LocalFinding } from "../sweep/findings.ts";
import { groupBy } from "../sweep/identity.ts";
import { print, printFailure } from "../terminal/output.ts";
import { askOne, canPrompt } from "../terminal/prompts.ts";
import { printFinding, printGaps, printSent } from "../terminal/sweep-view.ts";
import type { Tidying } from "../tidy/plan.ts";
import { prepareTidy, refuseIfOpen, sweepForTidy } from "../tidy/tidy.ts";
import { chooseAgents } from "./backup.ts";
import { backUpFirst, changeSources, localAgent, printChange } from "./change-sources.ts";

interface Flags extends Pick<Tidying, "only"> {
  all?: boolean;
  review?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

const WORDING = {
  title: () => "would be tidied like this:",
  question: "Tidy it?",
  idle: "has nothing to tidy.",
};

/** Returns the ids of the findings that the owner says yes to. */
async function askByNote(doubtful: LocalFinding[]): Promise<string[]> {
  const accepted: string[] = [];
  for (const findings of groupBy(doubtful, ({ kind, file }) => kind + file).values()) {
    findings.forEach(printFinding);
    const question = findings[0]?.renamedTo ? "Write the new path?" : "Move to the board?";
    const answer = await askOne(question, [
      { value: "no", label: "No, leave this note" },
      { value: "yes", label: "Yes" },
      { value: "stop", label: "No, and ask about no other" },
    ]);
    if (answer === "stop") break;
    if (answer === "yes") accepted.push(...findings.map(({ id }) => id));
  }
  return accepted;
}

async function tidy(home: Home, name: string, flags: Flags, reviewer?: LocalReview) {
  if (!flags.dryRun && (await backUpFirst(home, name)).failure) return EXIT.failed;
  const agent = localAgent(home, name);
  refuseIfOpen(agent);
  const review = reviewer?.review;
  const swept = await sweepForTidy(agent, review);
  printGaps(swept.result);

  const choices = { accepted: new Set<string>(), only: flags.only };
  let plan: Awaited<ReturnType<typeof prepareTidy>> | undefined;
  const prepare = async <Result>(use: (change: Change) => Result | Promise<Result>) =>
    use((plan = await prepareTidy(agent, swept, choices)));
  const isAsked = canPrompt() && !flags.yes && !flags.dryRun;
  if (isAsked) {
    await withAgentLock(home, name, () => prepare(() => null));
    choices.accepted = new Set(await askByNote(plan?.doubtful ?? []));
  }
  const show = (change: Change) => {
    print(["bold", name], ` ${change.writes.length > 0 ? WORDING.title() : WORDING.idle}`);
    return printChange(change).then(() => null);
  };
  const status = await (flags.dryRun
    ? withAgentLock(home, name, () => prepare(show))
    : changeSources(agent, prepare, WORDING, flags));

  const { remarks = [], left = [], doubtful = [] } = plan ?? {};
  for (const remark of remarks) print(remark);
  for (const { finding, reason } of left)
    print(`${finding.file}:${finding.line}: `, ["yellow", "left"], `: ${reason}`);
  swept.findings
    .filter(({ kind, renamedTo }) => kind === "path" && !renamedTo)
    .forEach(printFinding);
  if (doubtful.length > 0 && !isAsked)
    print(
      `Left for a terminal to ask about: ${plural(doubtful.length, "finding")} in doubt. Run: ${shellCommand("memkeep", "tidy", name)}`,
    );
  const after = status !== null ? await sweepAgent(home, agent.config, { review }) : swept.result;
  print(headlineOf(after));
  if (reviewer) printSent(reviewer.takeSent(), after.reviewed);
  return worstExit([status ?? EXIT.ok, swept.result.unreviewed.length > 0 ? EXIT.failed : EXIT.ok]);
}

export function define(command: Command): void {
  command
    .description("move status claims from memory to the board, and mend the index")
    .argument("[agent]", "by default, the agent of the current folder")
    .option("--all", "every agent on this machine")
    .option("--review", "send the notes to your own model, which finds more than the rules")
    .option("--no-review", "send nothing, and take back a yes to the review")
    .addOption(
      new Option("--only <claims>", "those proven false, or those over 30 days old").choices([
        "false",
        "old",
      ]),
    )
    .option("--dry-run", "show the edits, and change nothing")
    .option("--yes", "apply what is beyond doubt, and ask nothing")
    .action(async (agent: string | undefined, flags: Flags) => {
      const home = findHome();
      const names = chooseAgents(home, agent, flags);
      const reviewer = await chooseReview(home, flags);
      const statuses: ExitCode[] = [];
      for (const name of names) {
        const fail = (error: unknown) => (printFailure(asFailure(error), name), EXIT.failed);
        statuses.push(await tidy(home, name, flags, reviewer).catch(fail));
      }
      process.exitCode = worstExit(statuses);
    });
}
