/** Moves agents out of a common repo before an invitation, since a key to one branch opens them all. */
import type { LocalAgent } from "../backup/request.ts";
import { agentsInRepo } from "../config/config.ts";
import type { GitHub } from "../hosts/github/api.ts";
import { chooseRepoName, repoNameOf } from "../hosts/github/repos.ts";
import { usage } from "../protocol/failure.ts";
import { branchOf } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import { takeRepo } from "../setup/adoption.ts";
import { onGitHub } from "../setup/backup-repo.ts";
import { moveAgent } from "../setup/move.ts";
import { refreshTriggers } from "../setup/register.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { printChecks } from "../terminal/check-view.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { findNamed, type Invitee } from "./invite.ts";

/** The agent and all the others in its repo. */
export const repoMatesOf = (agent: LocalAgent): LocalAgent[] =>
  branchOf(agent.config.remote)
    ? agentsInRepo(agent.home, agent.config.remote).map((config) => ({ ...agent, config }))
    : [agent];

/** Returns once none of the agents is in a repo that would show the invitee more than it is invited to. */
export async function moveOutFor(
  invitee: Invitee,
  agents: LocalAgent[],
  open: () => Promise<GitHub>,
  { isAll, yes }: { isAll: boolean; yes?: boolean | undefined },
) {
  const isMember = (mate: LocalAgent) => findNamed(mate, invitee.name)?.role === "member";
  const isInvited = (mate: LocalAgent) =>
    agents.some(({ config }) => config.name === mate.config.name) ||
    isMember(mate) ||
    // --all gives the whole repo away, although it shares no set-up.
    (hasSetup(mate.config) && (isAll || repoMatesOf(mate).some(isMember)));
  const moves = agents
    .filter(({ config }) => branchOf(config.remote))
    .filter((agent) => invitee.guestId ?? !repoMatesOf(agent).every(isInvited))
    .map((agent) => ({ ...agent, owner: repoNameOf(agent.config.remote)?.owner }));
  if (moves.length === 0) return;
  const names = listSome(moves.map(({ config }) => config.name));
  const reason = `The repo of ${names} is for several agents, and ${invitee.name} could read and write them all.`;
  if ((!yes && !canPrompt()) || moves.some(({ owner }) => !owner)) {
    const commands = moves.map(({ config, owner }) =>
      shellCommand(
        "memkeep",
        "add",
        config.name,
        ...(owner ? ["--create", owner] : ["--remote", "NEW_EMPTY_REPO_URL"]),
      ),
    );
    throw usage(
      reason,
      `Move out first, which takes the history along. Run: ${commands.join(" && ")}`,
    );
  }
  if (!yes)
    await requireConsent(
      `${reason} Move out to a new private repo first?`,
      "Yes, with the history",
    );
  for (const { home, config, owner = "" } of moves) {
    await moveAgent(home, config, { ...config, remote: null }, async () => {
      const name = chooseRepoName(owner, config.name);
      return takeRepo(home, config, await onGitHub(home, await open(), config.name, name));
    });
    printChecks(await refreshTriggers(home, config.name));
  }
}
