import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import type { DeployKey } from "../git/ssh.ts";
import { readAgentKey } from "../machine/agent-key.ts";
import { agentStateDir, type Home } from "../machine/home.ts";
import { secondsSetting } from "../machine/settings.ts";
import { branchOf, repoKeyOf } from "../protocol/remote-url.ts";
import type { BackupRemote, Keyring } from "../repository/transfer.ts";

export type Placed = Pick<AgentConfig, "name" | "remote">;

const commonKeyDir = (home: Home, remote: string) =>
  path.join(home.stateDir, "repos", createHash("sha256").update(repoKeyOf(remote)).digest("hex"));

/**
 * The deploy key and pinned host key of an agent, which those on the branches of one repo have in common.
 * They are state, because config gets synced.
 */
export function deployKeyPaths(home: Home, { name, remote }: Placed): DeployKey {
  const dir = branchOf(remote) ? commonKeyDir(home, remote) : agentStateDir(home, name);
  return { key: path.join(dir, "deploy-key"), knownHosts: path.join(dir, "known-hosts") };
}

export const hasDeployKey = (home: Home, agent: Placed) =>
  fs.existsSync(deployKeyPaths(home, agent).key);

/** The keys that this command has for an agent's backup. */
export function keyringOf(home: Home, agent: string, isRequired: boolean): Keyring {
  const own = readAgentKey(home, agent)?.identity ?? [];
  return {
    identities: [...(home.lent?.identities ?? []), own].flat(),
    ask: home.lent?.ask,
    isRequired,
  };
}

/** How this machine reaches an agent's repo: with its deploy key, else as the user's git would. */
export function remoteOf(
  home: Home,
  agent: Pick<AgentConfig, "name" | "remote" | "encryption">,
): BackupRemote {
  const keys = deployKeyPaths(home, agent);
  return {
    url: agent.remote,
    userConfig: true,
    idleTimeoutMs: secondsSetting("MEMKEEP_TRANSFER_IDLE_SECONDS") * 1000,
    deployKey: fs.existsSync(keys.key) ? keys : undefined,
    keyring: agent.encryption && keyringOf(home, agent.name, true),
  };
}
