import path from "node:path";
import type { Command } from "commander";
import { listAgents, readConfig } from "../config/config.ts";
import { checking, hasProblem, warning, type Check } from "../machine/check.ts";
import { abbreviatePath, findHome, type Home } from "../machine/home.ts";
import { RUNNER } from "../machine/identity.ts";
import { commandPath } from "../machine/runner-paths.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand } from "../protocol/text.ts";
import { kindOf } from "../schedule/schedule.ts";
import { checkInTimer } from "../schedule/timer.ts";
import { copyRunner, writeCommand, writeLauncher } from "../setup/install/install.ts";
import {
  ALL_TRIGGERS,
  armTriggers,
  chosenTriggers,
  refreshTriggers,
  syncCheckIn,
} from "../setup/register.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";

export function define(command: Command): void {
  command
    .description("make this copy the machine's runner, and set up every schedule and hook")
    .argument("[agent]", "only this agent's, even if it was added without them")
    .option("--refresh", "rewrite the schedules and hooks that exist, and add none")
    .action(async (agent: string | undefined, { refresh = false }: { refresh?: boolean }) => {
      const home = findHome();
      if (agent !== undefined) readConfig(home, agent);
      copyRunner(home);
      writeLauncher(home, { forget: !refresh && agent === undefined });
      print(`Installed memkeep ${RUNNER.version} (${RUNNER.build})`);
      printChecks(installCommand(home));

      const failed: string[] = [];
      for (const name of agent === undefined ? listAgents(home) : [agent]) {
        const triggers = () => (agent === undefined ? chosenTriggers(home, name) : ALL_TRIGGERS);
        const checks = await checking("config", name, () =>
          refresh
            ? refreshTriggers(home, name)
            : armTriggers(home, readConfig(home, name), triggers()),
        );
        if (checks.length > 0) print(["bold", name]);
        printChecks(checks);
        if (hasProblem(checks)) failed.push(name);
      }
      if (!refresh || kindOf(checkInTimer(home)) !== "none") printChecks(await syncCheckIn(home));
      if (failed.length === 0) return;
      throw new Failure("schedule-failed", {
        message: `Not everything could be set up for: ${failed.join(", ")}.`,
        remedy: "Put that right, then run: memkeep install",
      });
    });
}

function installCommand(home: Home): Check[] {
  const file = commandPath(home);
  const shown = abbreviatePath(file, home.userDir);
  if (!writeCommand(home)) {
    const remedy = `Remove it, then run this again: ${shellCommand("rm", file)}`;
    return [
      warning(
        "command",
        `${shown} is another program or link, so memkeep left it alone and will not upgrade it.`,
        remedy,
      ),
    ];
  }
  if (process.env.PATH?.split(":").includes(path.dirname(file))) return [];
  const remedy = `Add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`;
  return [warning("command", `${shown} is not on your PATH.`, remedy)];
}
