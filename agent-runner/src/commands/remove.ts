import type { Command } from "commander";
import { listSetAside } from "../backup/cache.ts";
import { runBackup } from "../backup/run.ts";
import { listAgents, readConfig, readValidConfigs, type AgentConfig } from "../config/config.ts";
import { hasDeployKey } from "../hosts/transport.ts";
import { checking, hasProblem, warning, type Check } from "../machine/check.ts";
import { findHome, type Home } from "../machine/home.ts";
import { readAwaited, stopAwaiting } from "../machine/machine-restore.ts";
import { readMembership, selfIn } from "../machine/membership.ts";
import { EXIT } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { branchOf } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import { countWaiting } from "../reporting/outbox.ts";
import { listGaps } from "../reporting/troubles.ts";
import { isInCrontab, scheduleKindOf } from "../schedule/schedule.ts";
import { backupTimer } from "../schedule/timer.ts";
import { listOtherMembers } from "../setup/encryption.ts";
import { disarmTriggers, syncCheckIn } from "../setup/register.ts";
import { eraseAgent } from "../setup/removal.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { printRun } from "../terminal/run-view.ts";
import { backUpAndPrint } from "./backup.ts";

export function define(command: Command): void {
  command
    .description("take a last backup, retire the agent, and keep its sources and its backup")
    .argument("<agent>")
    .option("--force", "remove it even if the last backup fails")
    .action(async (agent: string, { force = false }: { force?: boolean }) => {
      const home = findHome();
      const awaited = readAwaited(home, listAgents(home)).find(({ name }) => name === agent);
      if (awaited) {
        stopAwaiting(home, awaited.remote);
        return print(["bold", agent], " is no longer expected here. Its backup is kept.");
      }
      // Throws `config-missing`, with the names that this machine does have.
      if (!listAgents(home).includes(agent)) readConfig(home, agent);
      const last = await backUpAndPrint(home, agent, { trigger: "manual" }, printLastRun);
      const hasMoved = last.failure?.code === "taken-over";
      if (!force) requireBackedUp(last);

      const wasScheduled = scheduleKindOf(home, agent) !== "none";
      const checks = await disarmTriggers(home, agent);
      // The retirement is reported last, so that no later run undoes it, and only once the agent is sure to go.
      if (!hasMoved) await runBackup(home, agent, { trigger: "manual", retired: true });
      const config = readValidConfigs(home).find(({ name }) => name === agent);
      // The key of a common repo stays, for the other agents.
      const hadKey = !!config && !branchOf(config.remote) && hasDeployKey(home, config);
      await eraseAgent(home, agent, config ?? null);
      if (wasScheduled)
        checks.push(...(await checking("schedule", agent, () => syncCheckIn(home))));

      print("Removed ", ["bold", agent], ". Its sources and its backup are kept.");
      printChecks([...checks, ...(await listLeftovers(home, agent, hadKey, config))]);
      if (hasProblem(checks)) process.exitCode = EXIT.failed;
      else if (!last.failure && listGaps(agent, withoutDeletedProject(last)).length > 0)
        process.exitCode = EXIT.partial;
    });
}

/** `remove` is the remedy for a project that was deleted. The notice of one that has moved has its new path. */
const withoutDeletedProject = (run: Run): Run => ({
  ...run,
  notices: run.notices.filter(({ code, path }) => code !== "project-gone" || path),
});

/** The remedy for an agent that was taken over with nothing unsaved is `remove` itself, so it is left out. */
function printLastRun(run: Run): void {
  if (run.failure?.code === "taken-over" && !run.failure.path) print(run.failure.message);
  else printRun(withoutDeletedProject(run));
}

export function requireBackedUp({ agent, failure }: Pick<Run, "agent" | "failure">): void {
  const hasMoved = failure?.code === "taken-over";
  if (!failure || (hasMoved && !failure.path)) return;
  const reason = hasMoved ? "it has notes that are in no backup" : "its last backup failed";
  throw new Failure("cancelled", {
    message: `${agent} stays, because ${reason}.`,
    remedy: `Put that right, or remove it as it is. Run: ${shellCommand("memkeep", "remove", agent, "--force")}`,
  });
}

async function listLeftovers(
  home: Home,
  agent: string,
  hadKey: boolean,
  config?: AgentConfig,
): Promise<Check[]> {
  const leftovers = listSetAside(home, agent)
    .map((bundle) => `To erase it: ${shellCommand("rm", bundle)}`)
    .map((remedy) => warning("history", "History that was set aside is kept.", remedy));
  if (countWaiting(home, agent) > 0) {
    const remedy = "Once it is back, run: memkeep connect";
    leftovers.push(warning("dashboard", "It has not yet heard that the agent is retired.", remedy));
  }
  const membership = readMembership(home, agent);
  const others = listOtherMembers(home, agent);
  const guests = others.filter(({ role }) => role === "guest").map(({ name }) => name);
  const self = membership && selfIn(membership);
  if (self && others.some(({ role }) => role === "member")) {
    const remedy = branchOf(config?.remote ?? "")
      ? "It can leave only together with every other agent of that repo."
      : `On another member, run: ${shellCommand("memkeep", "members", agent, "--remove", self.name)}`;
    leftovers.push(warning("members", "This machine is still on its list.", remedy));
  } else if (self?.role === "member" && guests.length > 0) {
    const message = `${listSome(guests)} can still push, and no member is left to take that in.`;
    leftovers.push(warning("members", message, "Stop those guests, or add the agent again."));
  }
  if (hadKey) {
    const remedy = "Delete it under Settings, Deploy keys in the repo.";
    leftovers.push(warning("deploy key", "It is erased here, and still listed on GitHub.", remedy));
  }
  if (await isInCrontab(backupTimer(home, agent))) {
    leftovers.push(warning("schedule", "Its line is still in your crontab.", "Run: crontab -e"));
  }
  return leftovers;
}
