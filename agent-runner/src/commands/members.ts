import type { Command } from "commander";
import type { LocalAgent } from "../backup/request.ts";
import { loadState } from "../backup/state.ts";
import { toTextPath } from "../git/repo-path.ts";
import { openGitHubOnce, type GitHub } from "../hosts/github/api.ts";
import { warning } from "../machine/check.ts";
import { findHome } from "../machine/home.ts";
import { membershipOf } from "../machine/membership.ts";
import { EXIT, worstExit, type ExitCode } from "../protocol/codes.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import type { Member } from "../protocol/members.ts";
import { isSameRepo } from "../protocol/remote-url.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import {
  changeList,
  findFormer,
  findNamed,
  keyedRepoOf,
  membersOf,
  requireMember,
  revokeDeployKey,
} from "../sharing/invite.ts";
import { listWaiters } from "../sharing/join.ts";
import { repoMatesOf } from "../sharing/move-out.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print, printingToStderr, printJson, printTable } from "../terminal/output.ts";
import { printRun } from "../terminal/run-view.ts";
import { backUpFirst, localAgent } from "./change-sources.ts";

interface Flags {
  remove?: string;
  json?: boolean;
}

function list(agent: LocalAgent, { json }: Flags): void {
  const members = membersOf(agent).map(({ name, role, isSelf, expiresAtMs }) => ({
    name,
    role: role === "invited" && (expiresAtMs ?? 0) < Date.now() ? "expired" : role,
    thisMachine: isSelf,
    expiresAt: expiresAtMs && new Date(expiresAtMs).toISOString(),
  }));
  if (json) return members.forEach(printJson);
  printTable(
    members.map(({ name, role, thisMachine, expiresAt }) => [
      ["bold", name],
      role,
      thisMachine ? "this machine" : role === "invited" ? `until ${expiresAt}` : "",
    ]),
  );
}

/** Returns false if a key may still open the repo. */
async function revoke(
  agent: LocalAgent,
  gone: Member,
  open: () => Promise<GitHub>,
): Promise<boolean> {
  if (!gone.deployKey && !keyedRepoOf(agent)) return true;
  try {
    await revokeDeployKey(agent, await open(), gone);
    return true;
  } catch (error) {
    const message = `The key of ${gone.name} still opens the repo. ${asFailure(error).message}`;
    const remedy =
      "Set MEMKEEP_GITHUB_TOKEN and run this again, or delete it under Settings, Deploy keys in the repo.";
    printChecks([warning("deploy key", message, remedy)]);
    return false;
  }
}

async function remove(
  agent: LocalAgent,
  name: string,
  open: () => Promise<GitHub>,
): Promise<ExitCode> {
  requireMember(agent);
  const listed = findNamed(agent, name);
  // One that is off the list may still have its deploy key.
  const gone = listed ?? findFormer(agent, name);
  if (listed?.isSelf) throw usage("A machine cannot remove itself.", "Run this on another member.");
  if (!gone) {
    const names = membersOf(agent).map((each) => each.name);
    throw usage(
      `${agent.config.name} has no member called "${name}".`,
      `It has: ${names.join(", ")}.`,
    );
  }
  const run = listed && (await changeList(agent, [], [gone]));
  const isRevoked = await revoke(agent, gone, open);
  if (run?.failure) {
    printRun(run);
    print(
      `${gone.name} is removed on this machine. The others learn of it with the next backup that succeeds.`,
    );
    return EXIT.failed;
  }
  const { config } = agent;
  print("Removed ", ["bold", gone.name], ` from ${config.name}. It keeps the notes that it has.`);
  // A run leaves a tracked file to git, which will never bring what that machine had not pushed.
  const waiting = loadState(agent).base?.differs.map(({ path }) => toTextPath(path)) ?? [];
  if (waiting.length > 0) {
    const message = `The backup has changes that this machine lacks, perhaps of ${gone.name}: ${listSome(waiting)}.`;
    printChecks([warning("pull", message, `Run: ${shellCommand("memkeep", "pull", config.name)}`)]);
  }
  return isRevoked ? EXIT.ok : EXIT.partial;
}

function warnOfWaiting(agent: string, gone: string) {
  const join = shellCommand("memkeep", "join", agent, "--project", "DIR");
  const again = shellCommand("memkeep", "members", agent, "--remove", gone);
  const message = `${agent} still waits for its project here, so ${gone} stays on its list.`;
  return warning("members", message, `Clone the project, then run: ${join} && ${again}`);
}

export function define(command: Command): void {
  command
    .description("list the machines and guests that share an agent, or remove one")
    .argument("<agent>")
    .option("--remove <name>", "take it off the list, and revoke its keys")
    .option("--json", "one line of JSON for each")
    .action(async (name: string, flags: Flags) => {
      const home = findHome();
      const open = openGitHubOnce();
      // The list may have changed elsewhere. Without a network, the last one seen will do.
      if (membershipOf(localAgent(home, name)))
        await printingToStderr(() => backUpFirst(home, name));
      const agent = localAgent(home, name);
      const gone = flags.remove;
      if (gone === undefined) return list(agent, flags);
      const codes = [await remove(agent, gone, open)];
      // Its key opened the whole repo, so it leaves every agent there.
      for (const { config } of repoMatesOf(agent).filter((mate) => findNamed(mate, gone))) {
        await backUpFirst(home, config.name);
        codes.push(await remove(localAgent(home, config.name), gone, open));
      }
      // An agent that has no place here yet has no runs either, and so cannot change its list.
      const waiting = listWaiters(home).filter(({ remote }) =>
        isSameRepo(remote, agent.config.remote),
      );
      printChecks(waiting.map((waiter) => warnOfWaiting(waiter.name, gone)));
      process.exitCode = worstExit([...codes, waiting.length > 0 ? EXIT.partial : EXIT.ok]);
    });
}
