import type { Command } from "commander";
import { listAgents } from "../config/config.ts";
import { checking } from "../machine/check.ts";
import { findHome, type Home } from "../machine/home.ts";
import { readMachine, renameMachine, requireMachineName } from "../machine/identity.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import { checkIn, enroll } from "../reporting/check-in.ts";
import {
  parseDashboardAddress,
  readConnection,
  requireConnection,
  type Connection,
} from "../reporting/dashboard.ts";
import { upgradeIfWanted } from "../setup/install/self-upgrade.ts";
import { checkMachineLimits } from "../setup/platform.ts";
import { syncCheckIn } from "../setup/register.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";

interface Flags {
  name?: string;
  schedule: boolean;
  hint: boolean;
}

export function define(command: Command): void {
  command
    .description("trade an enrolment token for this machine's own; without arguments, check in")
    .argument("[url]", "the dashboard's address")
    .argument("[token]", "an enrolment token, from the dashboard's Machines page")
    .option("--name <name>", "what to call this machine")
    .option("--no-schedule", "do not check in regularly while this machine has no agent")
    .option("--no-hint", "do not say what to run next, because another command follows")
    .action(async (url: string | undefined, token: string | undefined, flags: Flags) => {
      const home = findHome();
      if (url !== undefined && token === undefined) {
        throw usage(
          "The enrolment token is missing.",
          "Get one from the dashboard's Machines page. Run: memkeep connect URL TOKEN",
        );
      }
      if (flags.name !== undefined) renameMachine(home, requireMachineName(flags.name));
      if (url === undefined || token === undefined) await checkInAgain(home);
      else await connect(home, { ...parseDashboardAddress(url), token: token.trim() }, flags);
    });
}

async function checkInAgain(home: Home): Promise<void> {
  const connection = requireConnection(home);
  const reply = await checkIn(home, connection);
  print(`Checked in with ${connection.url}`);
  await upgradeIfWanted(home, reply.runner);
}

/**
 * The dashboard enrols a machine only once, so the stored token is tried first. It goes only to the
 * stored address, which may since have taken up HTTPS, or a new key.
 */
async function isStillConnected(home: Home, { url, pin }: Connection): Promise<boolean> {
  const stored = readConnection(home);
  if (!stored || ![stored.url, stored.url.replace(/^http:/, "https:")].includes(url)) return false;
  const connection = { url, pin, token: stored.token };
  try {
    await checkIn(home, connection);
    return true;
  } catch (error) {
    if (asFailure(error).code === "dashboard-refused") return false;
    throw error;
  }
}

async function connect(home: Home, enrolment: Connection, flags: Flags): Promise<void> {
  if (!(await isStillConnected(home, enrolment)))
    await checkIn(home, await enroll(home, enrolment));
  print("Connected ", ["bold", readMachine(home).name], ` to ${enrolment.url}`);
  const arm = async () => [...(await syncCheckIn(home)), ...(await checkMachineLimits(home))];
  if (flags.schedule) printChecks(await checking("schedule", "", arm));
  if (flags.hint && listAgents(home).length === 0)
    print("Next, pick what to back up: ", ["cyan", "memkeep add"]);
}
