/** Reads and writes an agent's state. The caller holds the agent's lock. */
import { EMPTY_STATE, STATE_FORMAT, stateSchema, type AgentState } from "../machine/agent-state.ts";
import { readState, writeState } from "../machine/files.ts";
import { statePath, type Home } from "../machine/home.ts";
import { agentIdOf } from "../machine/identity.ts";
import { membershipOf } from "../machine/membership.ts";
import { Failure } from "../protocol/failure.ts";
import { isSamePlace, withoutCredentials } from "../protocol/remote-url.ts";
import type { LocalAgent } from "./request.ts";
import { migrateState, removeMigrated } from "./state-migration.ts";

/** Whichever agent of that name it is about. */
export function readStoredState(home: Home, agent: string): AgentState {
  return readState(statePath(home, agent), stateSchema, STATE_FORMAT) ?? migrateState(home, agent);
}

export function writeStoredState(home: Home, agent: string, state: AgentState): void {
  // A power cut must not leave a push or a write that the state knows nothing of.
  const durable = state.intent !== null;
  writeState(statePath(home, agent), { ...state, format: STATE_FORMAT }, { durable });
  removeMigrated(home, agent);
}

export function loadState({ home, machine, config }: LocalAgent): AgentState {
  const about = { remote: withoutCredentials(config.remote), agentId: agentIdOf(config, machine) };
  const stored = readStoredState(home, config.name);
  const { base, intent, sources, lost, unfinished, cleanUpTo } = stored;
  if (stored.agentId !== about.agentId) return { ...EMPTY_STATE, ...about, unfinished };
  if (stored.remote === about.remote) return stored;
  // A loss stays open when the agent moves to another repo, which may have the same history.
  return { ...EMPTY_STATE, ...about, base, intent, sources, lost, unfinished, cleanUpTo };
}

/** Where a shared agent's other members still are, if only an edit of the config has changed its remote. */
export function findLeftRemote(agent: LocalAgent): string | undefined {
  if (!membershipOf(agent)) return undefined;
  const { remote, seen } = readStoredState(agent.home, agent.config.name);
  return seen && remote && !isSamePlace(remote, agent.config.remote) ? remote : undefined;
}

export function refuseEditedRemote(agent: LocalAgent): void {
  const [left, path] = [findLeftRemote(agent), withoutCredentials(agent.config.remote)];
  if (!left) return;
  const message = `The config names ${path}, but the agent's other machines still use ${left}. Nothing was pushed.`;
  throw new Failure("agent-moved-out", { message, path });
}

/** Writes only if something differs, so that an idle run leaves the disk alone. */
export function updateState(agent: LocalAgent, change: Partial<AgentState>): void {
  const before = loadState(agent);
  const after = { ...before, ...change };
  if (JSON.stringify(after) !== JSON.stringify(before))
    writeStoredState(agent.home, agent.config.name, after);
}

/** For a command that goes on from a run that has just succeeded. */
export function requireSeen(agent: LocalAgent) {
  const { seen } = loadState(agent);
  if (seen) return seen;
  throw new Failure("remote-busy", { message: "The remote has changed since the backup." });
}
