import type { Command } from "commander";
import { isGone } from "../discovery/look.ts";
import { asProblem, warning, type Check } from "../machine/check.ts";
import { findHome, resolvePath, type Home } from "../machine/home.ts";
import { EXIT } from "../protocol/codes.ts";
import { asFailure, blame, usage } from "../protocol/failure.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";
import { enroll } from "../reporting/check-in.ts";
import { readConnection, writeConnection } from "../reporting/dashboard.ts";
import { printSummary, startAgents, stopped, type Started } from "../setup/first-run.ts";
import type { Triggers } from "../setup/register.ts";
import {
  askForInvitation,
  parseInvitation,
  takeInvitation,
  type Invitation,
} from "../sharing/invitation.ts";
import { joinTicket, joinWaiter, listWaiters, type Joining } from "../sharing/join.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { collect } from "./collect.ts";
import { namedSources } from "./named-sources.ts";

export interface TargetFlags {
  project?: string;
  tracker?: string[];
  memory?: string[];
  yes?: boolean;
}

export const withTargetFlags = (command: Command) =>
  command
    .option("--project <dir>", "where the project is here; by default, found by its git origin")
    .option("--tracker <path>", "where the tracker goes", collect)
    .option("--memory <[name=]dir>", "where a memory folder goes", collect)
    .option("--yes", "accept the paths that the backup suggests, where they are safe");

function readTargets({ userDir }: Home, { project, tracker = [], memory = [], yes }: TargetFlags) {
  // An unset shell variable would otherwise mean the current folder.
  if ([project, ...tracker, ...memory].includes(""))
    throw usage("A path is empty.", "Give each flag a value, or leave it out.");
  const named = namedSources(userDir, tracker, memory);
  const dir = project && resolvePath(project, userDir);
  if (dir && isGone(dir))
    throw usage(`${dir} does not exist.`, "Give --project the project's folder.");
  return { project: dir, named, yes };
}

/** Connects to the inviter's dashboard, unless this machine has one already. */
async function connect(home: Home, { dashboard, guestId }: Invitation): Promise<void> {
  const present = readConnection(home);
  // A guest's token is revoked with its invitation, so a new invitation's replaces it.
  if (!dashboard || (present && (!present.guestId || present.guestId === guestId))) return;
  if (guestId) return writeConnection(home, { ...dashboard, guestId });
  await enroll(home, dashboard).catch((error: unknown) => {
    const { message, remedy = "" } = asFailure(error);
    printChecks([warning("dashboard", message, remedy)]);
  });
}

function printJoining(joining: Joining): void {
  if (joining.is === "waiting") {
    const { name, matches, isLeftOut } = joining;
    const unclear =
      matches.length > 0
        ? `could be any of ${matches.join(", ")}`
        : "was not found on this machine";
    const why = isLeftOut ? "is one that you left out of this machine's backups" : unclear;
    const advice = `To name it, run: ${shellCommand("memkeep", "join", name, "--project", "DIR")}`;
    return print(["bold", name], ` waits, because its project ${why}. ${advice}`);
  }
  const { config, replaced } = joining;
  print("Joined ", ["bold", config.name], `: ${config.sources.map(({ path }) => path).join(", ")}`);
  if (!replaced) return;
  const remote = withoutCredentials(replaced.remote);
  print(`  It replaces ${replaced.name}, whose history stays in ${remote}.`);
}

/** Joins each agent, and writes its files. One that fails stops no other, and throws only if it is the only one. */
export async function joinAll(home: Home, flags: TargetFlags, only?: string) {
  const targets = readTargets(home, flags);
  const isWanted = ({ name }: { name: string }) => name === (only ?? name);
  const [typed, waiters] = [takeInvitation(), listWaiters(home).filter(isWanted)];
  const isForWaiters =
    typed === undefined &&
    waiters.length > 0 &&
    (only ?? targets.project ?? targets.named[0] ?? flags.yes) !== undefined;
  const invitation = isForWaiters ? null : parseInvitation(typed ?? (await askForInvitation()));
  const tickets = invitation?.tickets.filter(isWanted);
  if (only !== undefined && tickets?.length === 0)
    throw usage(
      `The invitation is not for an agent called "${only}".`,
      "Check the name, or leave it out.",
    );
  const isOnly = (tickets ?? waiters).length === 1;
  if (!isOnly && targets.named.length > 0)
    throw usage(
      "--tracker and --memory are for one agent, and this joins several.",
      "Name that agent: memkeep join AGENT",
    );
  const occasion = { ...targets, isOnly, mayAsk: canPrompt(), dir: process.cwd() };
  const tasks =
    invitation && tickets
      ? tickets.map((ticket) => ({
          ...ticket,
          join: () => joinTicket(home, invitation, ticket, occasion),
        }))
      : waiters.map((waiter) => ({ ...waiter, join: () => joinWaiter(home, waiter, occasion) }));
  const [joinings, problems]: [Joining[], Check[]] = [[], []];
  for (const { name, join } of tasks) {
    try {
      joinings.push(await join());
    } catch (error) {
      if (isOnly) blame(name, error);
      problems.push(asProblem(name, name, error));
    }
  }
  joinings.forEach(printJoining);
  if (invitation && joinings.length > 0) await connect(home, invitation);
  return { joined: joinings.filter((each) => each.is === "joined"), problems };
}

async function run(agent: string | undefined, flags: TargetFlags & Triggers): Promise<void> {
  const home = findHome();
  const { joined, problems } = await joinAll(home, flags, agent);
  const started: Started[] = problems.map(stopped);
  for (const { config, isGuest } of joined) {
    const triggers = { schedule: flags.schedule && !isGuest, hook: flags.hook };
    started.push(...(await startAgents(home, [config], triggers)));
  }
  const wording = { done: "joined", retry: "Run this again for the rest." };
  process.exitCode = started.length > 0 ? printSummary(started, wording) : EXIT.partial;
}

export function define(command: Command): void {
  withTargetFlags(command)
    .description("share agents with another machine, by the invitation that it printed")
    .argument("[agent]", "only this one, such as an agent that waits for its project")
    .option("--no-schedule", "do not schedule backups")
    .option("--no-hook", "do not hook into the agent's tools")
    .addHelpText("after", "\nThe invitation comes from MEMKEEP_INVITE, or is asked for.")
    .action((agent: string | undefined, flags: TargetFlags & Triggers) =>
      withProgress("Joining", () => run(agent, flags)),
    );
}
