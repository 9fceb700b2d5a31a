/** Taking an agent off this machine. Its sources and its backup are kept. */
import fs from "node:fs";
import path from "node:path";
import { listSetAside } from "../backup/cache.ts";
import { loadState, readStoredState, writeStoredState } from "../backup/state.ts";
import {
  type AgentConfig,
  findConfig,
  findLastConfig,
  keepLastConfig,
  lastConfigPath,
} from "../config/config.ts";
import { attempt } from "../discovery/look.ts";
import { agentKeyPath } from "../machine/agent-key.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { listIfPresent } from "../machine/files.ts";
import { agentStateDir, configPath, statePath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { membershipPath } from "../machine/membership.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { countWaiting } from "../reporting/outbox.ts";
import { rememberPlaces } from "../sources/encrypted-places.ts";
import { leaveOut, marksOfAgent, marksOfIdentity } from "../sources/left-out.ts";

/** The config with this repo. An agent that is added again with its old repo is the same agent, and carries on its history. */
export function inRepo(home: Home, config: AgentConfig, remote: string): AgentConfig {
  const stored = readStoredState(home, config.name);
  if (stored.remote !== withoutCredentials(remote) || findConfig(home, config.name))
    return { ...config, remote };
  const encryption = config.encryption ?? findLastConfig(home, config.name)?.encryption;
  return { ...config, remote, id: stored.agentId, encryption };
}

/** What stays is what exists nowhere else: the config, the state, the keys that open and sign its backup, unsent reports, and history set aside. */
export async function eraseAgent(home: Home, agent: string, config: AgentConfig | null) {
  const dir = agentStateDir(home, agent);
  await withAgentLock(home, agent, () => {
    rememberPlaces(home);
    // The project may have been renamed already, and then only this record knows it.
    const identity = attempt(() => readCoverageRecord(home, agent).project?.identity);
    if (config) {
      const state = attempt(() => loadState({ home, config, machine: readMachine(home) }));
      if (state) writeStoredState(home, agent, state);
      keepLastConfig(home, config);
    }
    fs.rmSync(configPath(home, agent), { force: true });
    const kept = [
      path.basename(statePath(home, agent)),
      path.basename(lastConfigPath(home, agent)),
      "lock",
      path.basename(agentKeyPath(home, agent)),
      path.basename(membershipPath(home, agent)),
      ...(readConnection(home) && countWaiting(home, agent) > 0 ? ["outbox"] : []),
      ...listSetAside(home, agent).map((bundle) => path.basename(path.dirname(bundle))),
    ];
    for (const name of listIfPresent(dir).filter((each) => !kept.includes(each))) {
      fs.rmSync(path.join(dir, name), { recursive: true, force: true });
    }
    leaveOut(home, [
      ...(config ? marksOfAgent(home, config) : []),
      ...marksOfIdentity(identity ?? undefined),
    ]);
  });
}
