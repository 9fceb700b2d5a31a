import { readConfig, type AgentConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import { readMachine, type Machine } from "../machine/identity.ts";
import type { BackupRemote } from "../repository/transfer.ts";

/** An agent, on this machine. */
export interface LocalAgent {
  home: Home;
  machine: Machine;
  config: AgentConfig;
}

export function readAgent(home: Home, name: string): LocalAgent {
  return { home, config: readConfig(home, name), machine: readMachine(home) };
}

/** Where a remote's branch is, by one listing that serves all the agents of its repo. */
export type Look = (remote: BackupRemote) => Promise<string | undefined>;

/** What one run is asked to do. */
export interface RunRequest extends LocalAgent {
  acceptLoss: boolean;
  takeOver: boolean;
  /** Puts the disk's version back on top of what waits, and backs up nothing else. */
  reject: boolean;
  /** It is the last run, of an agent that is being removed. */
  retired?: boolean | undefined;
  /** Somebody is waiting, so a network that is down is not tried again. */
  isInHaste?: boolean;
  onProgress: (text: string) => void;
  now: () => Date;
  /** In place of the way to the remote that the agent has now. */
  transport?: BackupRemote;
  look?: Look | undefined;
}

/** For a push that is not a run's. */
export const ordinaryRequest = (agent: LocalAgent): RunRequest => ({
  ...agent,
  acceptLoss: false,
  takeOver: false,
  reject: false,
  onProgress: () => undefined,
  now: () => new Date(),
});
