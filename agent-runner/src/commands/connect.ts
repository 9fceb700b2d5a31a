import type { Command } from "commander";
import { listAgents } from "../machine/config.ts";
import { callDashboard, readReply, writeConnection } from "../machine/dashboard.ts";
import { findHome } from "../machine/home.ts";
import { describeMachine, readMachine, renameMachine, RUNNER } from "../machine/identity.ts";
import { sendOutbox } from "../machine/outbox.ts";
import { enrollReplySchema, ROUTES, type CheckIn } from "../protocol/report.ts";
import { print } from "../terminal/output.ts";

export function define(command: Command): void {
  command
    .description("trade an enrolment token for this machine's own")
    .argument("<url>", "the dashboard's address")
    .argument("<token>", "an enrolment token")
    .option("--name <name>", "what to call this machine")
    .action(async (url: string, token: string, flags: { name?: string }) => {
      const home = findHome();
      if (flags.name) renameMachine(home, flags.name);
      const machine = readMachine(home);
      const json: CheckIn = {
        machineId: machine.id,
        machine: describeMachine(machine),
        runner: RUNNER,
      };
      const reply = readReply(
        await callDashboard({ url, token }, ROUTES.enroll, { json }),
        enrollReplySchema,
      );
      writeConnection(home, { url, token: reply.token });
      for (const agent of listAgents(home)) await sendOutbox(home, agent);
      print(`Connected ${machine.name} to ${url}`);
    });
}
