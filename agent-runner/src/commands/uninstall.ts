import type { Command } from "commander";
import { listAgents } from "../config/config.ts";
import { hasProblem, warning, type Check } from "../machine/check.ts";
import { findHome } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { isInCrontab, stopRound, stopTimer } from "../schedule/schedule.ts";
import { backupTimer, checkInTimer } from "../schedule/timer.ts";
import { removeRunner } from "../setup/install/install.ts";
import { disarmTriggers } from "../setup/register.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";

export function define(command: Command): void {
  command
    .description("take away the schedules, the hooks and the runner, and no data")
    .action(async () => {
      const home = findHome();
      const checks: Check[] = [];
      for (const agent of listAgents(home)) {
        if (await isInCrontab(backupTimer(home, agent)))
          checks.push(warning("schedule", `Your crontab still runs ${agent}.`, "Run: crontab -e"));
        checks.push(...(await disarmTriggers(home, agent)));
      }
      await stopTimer(checkInTimer(home));
      await stopRound(home);
      printChecks(checks);
      if (hasProblem(checks)) {
        throw new Failure("hook-failed", {
          message: "The schedules are gone. The runner stays, because a hook still calls it.",
          remedy: "Put that right, then run: memkeep uninstall",
        });
      }
      removeRunner(home);
      print("Nothing is backed up from this machine any more. Notes and repos are as they were.");
      print(`Configs and keys stay in ${home.configDir} and ${home.stateDir}.`);
      print("To go on from there, get the runner again and run: memkeep install");
    });
}
