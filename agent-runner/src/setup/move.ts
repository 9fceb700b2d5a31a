/** `add` for an agent that is to be encrypted, or to leave its branch, and takes its history along. */
import fs from "node:fs";
import path from "node:path";
import { carryHistory, fetchHistory, markMoved } from "../backup/move.ts";
import type { AgentConfig } from "../config/config.ts";
import { remoteOf } from "../hosts/transport.ts";
import { readIfPresent, writeAtomically } from "../machine/files.ts";
import { type Home, agentStateDir } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { usage } from "../protocol/failure.ts";
import { branchOf, isSamePlace, withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";
import type { BackupRemote } from "../repository/transfer.ts";
import { print } from "../terminal/output.ts";
import { saveAgent } from "./register.ts";

export const moveCommand = (agent: string) =>
  shellCommand("memkeep", "add", agent, "--encrypt", "--remote", "NEW_EMPTY_REPO_URL");

const needsNewRepo = ({ name }: AgentConfig) =>
  usage(
    `The repo of ${name} holds its notes in the clear, and always will, so an encrypted backup needs a new one.`,
    `Run: ${moveCommand(name)}, or give --create OWNER/NEW_REPO.`,
  );

/** The way to the old repo, with a copy in `dir` of the key that a new repo's will replace. */
function keepTransport(home: Home, before: AgentConfig, dir: string): BackupRemote {
  const transport = remoteOf(home, before);
  if (!transport.deployKey) return transport;
  const deployKey = { key: `${dir}/key`, knownHosts: `${dir}/known-hosts` };
  for (const part of ["key", "knownHosts"] as const)
    writeAtomically(deployKey[part], readIfPresent(transport.deployKey[part]) ?? "");
  return { ...transport, deployKey };
}

/** Where the agent is to go. The remote is null for a repo that is still to be created. */
type Goal = Pick<AgentConfig, "encryption"> & { remote: string | null };

export const needsMove = (before: AgentConfig, { encryption, remote }: Goal) =>
  (!before.encryption && !!encryption) ||
  (!!branchOf(before.remote) && (remote === null || !isSamePlace(before.remote, remote)));

function printMove(before: AgentConfig, { remote, encryption }: AgentConfig, isMarked: boolean) {
  const [from, to] = [before.remote, remote].map(withoutCredentials);
  print(`The history of ${before.name} is now in ${to}${encryption ? ", encrypted" : ""}.`);
  const warn = (text: string) => print(["yellow", "warning"], ` ${from} ${text}`);
  if (!branchOf(before.remote))
    warn(
      "still holds it in the clear. Delete that repo once a restore from the new one has worked.",
    );
  else if (isMarked)
    print(
      `${from} now holds only a mark. The host keeps what it replaced until its next clean-up.`,
    );
  else
    warn(
      "may still hold the history. If it is not the new place under another name, delete that branch, and not the repo.",
    );
  if (!isMarked)
    print(
      "It could not be marked as moved, so an old copy of this machine would still push to it.",
    );
}

/**
 * `settleRepo` makes the new repo ready, which may take away the key to the old one. The lock keeps a
 * run from pushing to the old one meanwhile.
 */
export function moveAgent(
  home: Home,
  before: AgentConfig,
  goal: Goal,
  settleRepo: () => Promise<AgentConfig>,
): Promise<AgentConfig> {
  const agent = { home, machine: readMachine(home), config: before };
  const keys = path.join(agentStateDir(home, before.name), "former-key");
  const isEncrypting = !before.encryption && !!goal.encryption;
  return withAgentLock(home, before.name, async () => {
    const history = await fetchHistory(agent, isEncrypting);
    if (history && goal.remote !== null && isSamePlace(goal.remote, before.remote))
      throw needsNewRepo(before);
    const transport = keepTransport(home, before, keys);
    const config = await settleRepo();
    if (!needsMove(before, config)) return config;
    const carried = history && (await carryHistory(agent, config, history.commit));
    // The mark comes before the config, so that a crash leaves an agent that is stopped, and not one that pushes in the clear.
    const isMarked =
      !isSamePlace(config.remote, before.remote) &&
      (carried ? !carried.mayBeSamePlace : isEncrypting) &&
      (await markMoved(agent, transport, config, history?.tip ?? null).catch(() => false));
    await saveAgent(home, config);
    carried?.keepState();
    if (carried) printMove(before, config, isMarked);
    return config;
  }).finally(() => fs.rmSync(keys, { recursive: true, force: true }));
}
