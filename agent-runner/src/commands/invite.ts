import type { Command } from "commander";
import { readValidConfigs } from "../config/config.ts";
import { openGitHubOnce } from "../hosts/github/api.ts";
import { asProblem, hasProblem, warning, type Check } from "../machine/check.ts";
import { findHome, type Home } from "../machine/home.ts";
import { requireMachineName } from "../machine/identity.ts";
import { EXIT } from "../protocol/codes.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { hasSetup } from "../protocol/setup.ts";
import { HOUR } from "../protocol/time.ts";
import { fetchEnrolment } from "../reporting/check-in.ts";
import { formatInvitation, VARIABLE, type Invitation, type Ticket } from "../sharing/invitation.ts";
import {
  checkInvitee,
  findNamed,
  issueTicket,
  keyedRepoOf,
  type Invitee,
  type IssuedKeys,
} from "../sharing/invite.ts";
import { moveOutFor } from "../sharing/move-out.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printError, printingToStderr } from "../terminal/output.ts";
import { chooseAgents } from "./backup.ts";
import { backUpFirst, localAgent } from "./change-sources.ts";

interface Flags {
  all?: boolean;
  name: string;
  guest?: boolean;
  yes?: boolean;
}

function printAdvice({ name, guestId, tickets }: Invitation): void {
  const agents = tickets.map((ticket) => ticket.name).join(", ");
  print(
    `This invites ${name} to ${agents}. It is a secret: whoever has it can read and write the backup.`,
  );
  print(
    guestId
      ? `It works until you remove the guest. Put it in ${VARIABLE} there, and run: memkeep run -- COMMAND`
      : `It works once, within ${LIMITS.invitationHours} hours. On that machine, run this and paste it: memkeep join`,
  );
}

/** Two machines that share a set-up must have the same settings, so it is shared only by name. */
function withoutSetups(home: Home, names: string[]): string[] {
  const setups = readValidConfigs(home)
    .filter(hasSetup)
    .map(({ name }) => name);
  const others = names.filter((name) => !setups.includes(name));
  if (others.length === 0) return names;
  for (const name of names.filter((each) => setups.includes(each)))
    printError(`${name} is this machine's set-up, and is shared only if you name it.`);
  return others;
}

/** A later `--all` invites a machine to the agents that are new since. */
function withoutShared(home: Home, names: string[], { name, guest }: Flags): string[] {
  const isShared = (agent: string) => {
    const namesake = findNamed(localAgent(home, agent), name);
    return !guest && namesake?.role === "member" && !namesake.isSelf;
  };
  return names.every(isShared) ? names : names.filter((agent) => !isShared(agent));
}

async function invite(
  home: Home,
  names: string[],
  invitee: Invitee,
  { all, yes }: Flags,
): Promise<Invitation | null> {
  const agents = names.map((name) => localAgent(home, name));
  // What can be refused without a token is refused before anyone fetches one.
  if (agents.length === 1) agents.forEach((agent) => checkInvitee(agent, invitee));
  const open = openGitHubOnce();
  await moveOutFor(invitee, agents, open, { isAll: !!all, yes });
  const github = names.some((name) => keyedRepoOf(localAgent(home, name))) ? await open() : null;
  const issued: IssuedKeys = new Map();
  const [tickets, checks]: [Ticket[], Check[]] = [[], []];
  for (const name of names) {
    try {
      if ((await backUpFirst(home, name)).failure) continue;
      tickets.push(await issueTicket(localAgent(home, name), invitee, github, issued));
    } catch (error) {
      if (names.length === 1) throw error;
      checks.push(asProblem(name, name, error));
    }
  }
  const dashboard = await (tickets.length > 0 ? fetchEnrolment(home, invitee) : null)?.catch(
    (error: unknown) => {
      const remedy = "Connect that machine with a line from the dashboard's Machines page.";
      checks.push(warning("dashboard", asFailure(error).message, remedy));
      return undefined;
    },
  );
  printChecks(checks);
  if (hasProblem(checks) || tickets.length < names.length) process.exitCode = EXIT.failed;
  if (tickets.length === 0) return null;
  const invitation = { ...invitee, dashboard, tickets };
  printAdvice(invitation);
  return invitation;
}

export function define(command: Command): void {
  command
    .description("share agents with another machine, and print its invitation")
    .argument("[agents...]", "by default, the agent of the current folder")
    .option("--all", "every agent on this machine, except its set-up")
    .requiredOption("--name <name>", "what to call the other machine")
    .option("--guest", "for containers and CI jobs: what they write waits for a member's pull")
    .option("--yes", "move agents out of a common repo without asking, where that is needed")
    .action(async (agents: string[], flags: Flags) => {
      if (flags.all && agents.length > 0)
        throw usage("--all does not go with an agent's name.", "Leave out one of the two.");
      const home = findHome();
      const names =
        agents.length > 0
          ? [...new Set(agents)]
          : withoutShared(home, withoutSetups(home, chooseAgents(home, undefined, flags)), flags);
      const terms = flags.guest
        ? { guestId: crypto.randomUUID() }
        : { expiresAtMs: Date.now() + LIMITS.invitationHours * HOUR };
      const invitee = { name: requireMachineName(flags.name), ...terms };
      const invitation = await printingToStderr(() => invite(home, names, invitee, flags));
      if (invitation) print(formatInvitation(invitation));
    });
}
