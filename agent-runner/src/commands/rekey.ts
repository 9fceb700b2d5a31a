import type { Command } from "commander";
import { listAgents, readConfig, writeConfig, type AgentConfig } from "../config/config.ts";
import { requireAgentsOfFolder } from "../discovery/current-agent.ts";
import { attempt } from "../discovery/look.ts";
import { apiUrl, openGitHub, type GitHub, type RepoName } from "../hosts/github/api.ts";
import { issueKey, KEY_LOSS_WARNING } from "../hosts/github/deploy-key.ts";
import { findPrivateRepo, fullNameOf, repoNameOf } from "../hosts/github/repos.ts";
import { deployKeyPaths, hasDeployKey } from "../hosts/transport.ts";
import { checking, fine, hasProblem, type Check } from "../machine/check.ts";
import { findHome, type Home } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { EXIT } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { parseRemote, withoutCredentials } from "../protocol/remote-url.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";

export function define(command: Command): void {
  command
    .description("give an agent a new deploy key for its GitHub repo, and withdraw the old one")
    .argument("[agent]", "by default, the agent of the current folder")
    .option("--all", "every agent on this machine that has a deploy key")
    .addHelpText("after", "\nThe GitHub token comes from MEMKEEP_GITHUB_TOKEN, or is asked for.")
    .action(async (agent: string | undefined, { all = false }: { all?: boolean }) => {
      const home = findHome();
      const agents = chooseAgents(home, agent, all);
      // What can be refused without a token is refused before anyone fetches one.
      if (!all) agents.forEach((name) => requireRepoName(readConfig(home, name)));
      const github = await openGitHub();
      const outcomes: Check[] = [];
      for (const name of agents) {
        const checks = await checking("deploy key", name, () => rekey(home, github, name));
        print(["bold", name]);
        printChecks(checks);
        outcomes.push(...checks);
      }
      if (outcomes.some(({ status }) => status === "ok")) printChecks([KEY_LOSS_WARNING]);
      if (hasProblem(outcomes)) process.exitCode = EXIT.failed;
    });
}

function chooseAgents(home: Home, agent: string | undefined, all: boolean): string[] {
  if (!all) return agent === undefined ? requireAgentsOfFolder(home, process.cwd()) : [agent];
  // One agent stands for all that have a key in common. A config that cannot be read is told of in its turn.
  const keyed = new Map(
    listAgents(home).flatMap((name) => {
      const placed = attempt(() => readConfig(home, name)) ?? { name, remote: "" };
      return hasDeployKey(home, placed) ? [[deployKeyPaths(home, placed).key, name] as const] : [];
    }),
  );
  if (agent === undefined && keyed.size > 0) return [...keyed.values()];
  throw new Failure("usage", {
    message: agent ? "--all does not go with an agent's name." : "No agent here has a deploy key.",
    remedy: "Name the one agent that you mean, and leave out --all.",
  });
}

function requireRepoName({ remote }: AgentConfig): RepoName {
  const name = repoNameOf(remote);
  if (name) return name;
  throw new Failure("key-failed", {
    message: `${withoutCredentials(remote)} is not a repo of the GitHub at ${apiUrl().host}.`,
    remedy:
      "For GitHub Enterprise, set MEMKEEP_GITHUB_API_URL. For another host, give git an SSH key or a credential helper yourself.",
  });
}

async function rekey(home: Home, github: GitHub, agent: string): Promise<Check[]> {
  const config = readConfig(home, agent);
  const repo = await findPrivateRepo(github, requireRepoName(config));
  const url = parseRemote(config.remote)?.protocol === "ssh" ? config.remote : repo.sshUrl;
  // A run under way would lose its key between its push and its proof.
  await withAgentLock(home, agent, async () => {
    await issueKey(home, github, { agent, repo, url, renew: true });
    if (url !== config.remote) await writeConfig(home, { ...config, remote: url });
  });
  return [fine("deploy key", `A new key opens ${fullNameOf(repo)}, and nothing else.`)];
}
