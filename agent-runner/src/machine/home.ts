import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Where the runner keeps its own files. */
export interface Home {
  /** The user's home folder. */
  userDir: string;
  /** What people edit, and may sync between machines. */
  configDir: string;
  /** This machine's id, token, keys, logs and caches. Never synced. */
  stateDir: string;
  /** Secret keys that the owner has handed to this command. They are never stored. */
  lent?: { identities: string[]; ask?: (() => Promise<string>) | undefined };
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const userDir = os.homedir();
  if (env.MEMKEEP_HOME) {
    const root = resolvePath(env.MEMKEEP_HOME, userDir);
    return { userDir, configDir: path.join(root, "config"), stateDir: path.join(root, "state") };
  }
  // The XDG specification says to ignore a relative path.
  const xdg = (value: string | undefined, fallback: string) =>
    path.join(value && path.isAbsolute(value) ? value : path.join(userDir, fallback), "memkeep");
  return {
    userDir,
    configDir: xdg(env.XDG_CONFIG_HOME, ".config"),
    stateDir: xdg(env.XDG_STATE_HOME, ".local/state"),
  };
}

export function agentsConfigDir(home: Home): string {
  return path.join(home.configDir, "agents");
}

export function configPath(home: Home, agent: string): string {
  return path.join(agentsConfigDir(home), `${agent}.toml`);
}

export const agentsStateDir = (home: Home) => path.join(home.stateDir, "agents");

/** Where an agent waits between its invitation and its project. */
export const joiningDir = (home: Home) => path.join(home.stateDir, "joining");

export function agentStateDir(home: Home, agent: string): string {
  return path.join(agentsStateDir(home), agent);
}

/** An absolute path without a trailing slash, from one as people type it. */
export function resolvePath(typed: string, userDir: string): string {
  const absolute = path.resolve(typed.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => userDir));
  if (/^[ -~]*$/.test(absolute)) return absolute;
  // An accent has two spellings that look alike, and only a Mac takes them for one.
  const spellings = [absolute, absolute.normalize("NFC"), absolute.normalize("NFD")];
  return spellings.find((spelling) => fs.existsSync(spelling)) ?? absolute;
}

/** With `~` for the home folder, so that it holds on another machine too. */
export function abbreviatePath(absolute: string, userDir: string): string {
  const isInside = userDir !== "/" && (absolute === userDir || absolute.startsWith(`${userDir}/`));
  return isInside ? `~${absolute.slice(userDir.length)}` : absolute;
}

export const runLogPath = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "runs.jsonl");

export const statePath = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "state.json");

/** What the last sweep on this machine found. It quotes notes, so a purge erases it. */
export function knownFindingsPath(home: Home, agent: string): string {
  return path.join(agentStateDir(home, agent), "findings.json");
}
