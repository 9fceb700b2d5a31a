import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "smol-toml";
import { listIfPresent, readIfPresent, writeAtomically } from "../machine/files.ts";
import {
  abbreviatePath,
  agentsConfigDir,
  agentStateDir,
  configPath,
  resolvePath,
  runLogPath,
  type Home,
} from "../machine/home.ts";
import { isGone } from "../machine/paths.ts";
import { Failure, messageOf } from "../protocol/failure.ts";
import { memoryFolder } from "../protocol/layout.ts";
import type { Manifest, Rules } from "../protocol/manifest.ts";
import { AGENT_NAME_RULE, isAgentName, MEMORY_NAME } from "../protocol/names.ts";
import { remedyFor, remedyText } from "../protocol/remedies.ts";
import {
  branchOf,
  isSameRepo,
  onBranch,
  parseRemote,
  splitRemote,
  withoutCredentials,
} from "../protocol/remote-url.ts";
import { DEFAULT_INTERVAL_MINUTES } from "../protocol/schedule.ts";
import { hasSetup, parseSetupName, SETUP_TOOLS } from "../protocol/setup.ts";
import { decodeText } from "../protocol/text.ts";
import { editToml } from "./edit.ts";
import { encryptionKeys, readEncryption, type Encryption } from "./encryption.ts";
import { CONFIG_FORMAT, invalidConfig, parseConfigFile, type ConfigFile } from "./file.ts";

export interface Source {
  kind: "tracker" | "memory";
  /** Of a further memory folder. */
  name?: string | undefined;
  path: string;
  /** Without one, all is taken that no rule skips. With "setup", the tool that `name` names says what is. */
  policy?: "setup" | undefined;
}

/** An agent's config, with every path absolute. */
export interface AgentConfig {
  name: string;
  /** Absent in a file written by hand: see `agentIdOf`. */
  id?: string | undefined;
  /** With its branch, if it has one. May hold a password: print it only through `withoutCredentials`. */
  remote: string;
  project?: string | undefined;
  sources: Source[];
  intervalMinutes: number;
  rules: Rules;
  trackerFolder?: string | undefined;
  board?: string | undefined;
  log?: string | undefined;
  codeRepo?: string | undefined;
  sweep: Manifest["sweep"];
  /** Whether background runs apply what `tidy --yes` would. It is this machine's, and no member's. */
  tidy?: boolean | undefined;
  /** The tip of a script's backup that this agent may continue. */
  adopt?: string | undefined;
  /** Absent for a plain backup. */
  encryption?: Encryption | undefined;
}

/** Starts the name of a source that memkeep found by itself. */
export const FOUND_PREFIX = "found-";

/** Such a source comes and goes with its tool or worktree, so its going is a loss and no failure. */
export function isOptional({ name, policy }: Pick<Source, "name" | "policy">): boolean {
  return policy === "setup" || !!name?.startsWith(FOUND_PREFIX);
}

export function newAgentConfig(name: string, remote: string): AgentConfig {
  return {
    name,
    id: crypto.randomUUID(),
    remote,
    sources: [],
    intervalMinutes: DEFAULT_INTERVAL_MINUTES,
    rules: { include: [], exclude: [], follow: [], allowed: [] },
    sweep: { exempt: [], include: [] },
  };
}

export function requireAgentName(name: string): string {
  if (isAgentName(name)) return name;
  throw new Failure("usage", {
    message: `"${name}" cannot be an agent's name.`,
    remedy: `Use ${AGENT_NAME_RULE}.`,
  });
}

/** Splits `[NAME=]DIR`, as both the flag and the config key take it. */
export function splitMemory(typed: string): { name: string | undefined; path: string } {
  const [, name, dir] = /^([^=]+)=(.+)$/s.exec(typed) ?? [];
  return name && dir && MEMORY_NAME.test(name)
    ? { name, path: dir }
    : { name: undefined, path: typed };
}

/** What is wrong with a set of sources, if anything. */
export function findSourcesProblem(sources: Source[]): string | null {
  if (sources.length === 0)
    return "there is nothing to back up: name a tracker, a memory folder or both.";
  const folders = sources
    .filter(({ kind }) => kind === "memory")
    .map(({ name }) => memoryFolder(name).toLowerCase());
  const doubled = folders.find((folder, index) => folders.indexOf(folder) !== index);
  return doubled
    ? `two memory folders would be stored as ${doubled}/: write one as NAME=DIR.`
    : null;
}

function findSetupProblem({ setup, tracker, memory, project }: ConfigFile, sources: Source[]) {
  if (setup === undefined) return null;
  if ((tracker ?? memory ?? project) !== undefined)
    return 'a set-up is an agent of its own, so "setup" goes with no tracker, memory or project.';
  if (sources.every(({ name }) => parseSetupName(name))) return null;
  return `each entry of "setup" must be TOOL=DIR or TOOL.ACCOUNT=DIR, for one of: ${SETUP_TOOLS.join(", ")}.`;
}

function fromFile(home: Home, name: string, toml: ConfigFile): AgentConfig {
  const file = configPath(home, name);
  const list = (value: string | string[] | undefined) => [value ?? []].flat();
  const absolute = (key: string, typed: string) => {
    // A timer runs in no folder that a relative path could have meant.
    if (/^(\/|(~|\$HOME|\$\{HOME\})(\/|$))/.test(typed)) return resolvePath(typed, home.userDir);
    throw invalidConfig(file, `"${key}" must start with / or ~/, and "${typed}" does not.`);
  };
  const sources = [
    ...list(toml.tracker).map((typed): Source => ({
      kind: "tracker",
      path: absolute("tracker", typed),
    })),
    ...[...list(toml.memory), ...list(toml.setup)].map(splitMemory).map((memory): Source => ({
      kind: "memory",
      ...memory,
      path: absolute("memory", memory.path),
      ...(toml.setup !== undefined && { policy: "setup" }),
    })),
  ];
  const problem = findSourcesProblem(sources) ?? findSetupProblem(toml, sources);
  if (problem) throw invalidConfig(file, problem);
  const typedRemote = toml.remote.trim();
  const remote = typedRemote.startsWith("~/") ? absolute("remote", typedRemote) : typedRemote;
  if (!parseRemote(remote)) {
    throw invalidConfig(file, '"remote" must be an SSH or HTTP(S) URL, or an absolute path.');
  }
  return {
    name,
    id: toml.id,
    remote: onBranch(remote, toml.branch ?? branchOf(remote)),
    project: toml.project && absolute("project", toml.project),
    sources,
    intervalMinutes: toml.interval_minutes ?? DEFAULT_INTERVAL_MINUTES,
    rules: {
      include: list(toml.include),
      exclude: list(toml.exclude),
      follow: list(toml.follow),
      allowed: toml.allowed ?? [],
    },
    trackerFolder: toml.tracker_folder,
    board: toml.board,
    log: toml.log,
    codeRepo: toml.code_repo,
    sweep: { exempt: list(toml.sweep_exempt), include: list(toml.sweep_include) },
    tidy: toml.tidy,
    adopt: toml.adopt,
    encryption: readEncryption(file, toml),
  };
}

function toFile(home: Home, config: AgentConfig): ConfigFile {
  const short = (absolute: string) => abbreviatePath(absolute, home.userDir);
  const unlessEmpty = <Item>(items: Item[]) => (items.length > 0 ? items : undefined);
  const sourcesOf = (kind: Source["kind"]) =>
    config.sources
      .filter((source) => source.kind === kind)
      .map(({ name, path }) => (name === undefined ? short(path) : `${name}=${short(path)}`));
  return {
    format: CONFIG_FORMAT,
    id: config.id,
    remote: splitRemote(config.remote).repo,
    branch: branchOf(config.remote),
    project: config.project && short(config.project),
    tracker: unlessEmpty(sourcesOf("tracker")),
    memory: hasSetup(config) ? undefined : unlessEmpty(sourcesOf("memory")),
    setup: hasSetup(config) ? sourcesOf("memory") : undefined,
    interval_minutes:
      config.intervalMinutes === DEFAULT_INTERVAL_MINUTES ? undefined : config.intervalMinutes,
    include: unlessEmpty(config.rules.include),
    exclude: unlessEmpty(config.rules.exclude),
    follow: unlessEmpty(config.rules.follow),
    tracker_folder: config.trackerFolder,
    board: config.board,
    log: config.log,
    code_repo: config.codeRepo,
    sweep_exempt: unlessEmpty(config.sweep.exempt),
    sweep_include: unlessEmpty(config.sweep.include),
    tidy: config.tidy,
    adopt: config.adopt,
    ...(config.encryption && encryptionKeys(config.encryption)),
    allowed: unlessEmpty(config.rules.allowed),
  };
}

export function listAgents(home: Home): string[] {
  return listIfPresent(agentsConfigDir(home))
    .filter((file) => file.endsWith(".toml"))
    .map((file) => file.slice(0, -".toml".length))
    .filter(isAgentName);
}

/** Null if there is no such agent. Throws `config-invalid`. */
export function findConfig(home: Home, name: string): AgentConfig | null {
  const file = configPath(home, requireAgentName(name));
  let bytes: Buffer | null;
  try {
    bytes = readIfPresent(file);
  } catch (error) {
    throw invalidConfig(file, `it cannot be read (${messageOf(error)}).`);
  }
  return bytes && fromFile(home, name, parseConfigFile(file, bytes));
}

export const lastConfigPath = (home: Home, name: string) =>
  path.join(agentStateDir(home, name), "last-config.toml");

/** Lets `add` bring back an agent whose config is gone. The copy outlives `remove`, so it has no password. */
export function keepLastConfig(home: Home, config: AgentConfig): void {
  const file = lastConfigPath(home, config.name);
  const text = stringify(toFile(home, { ...config, remote: withoutCredentials(config.remote) }));
  if (readIfPresent(file)?.toString("utf8") !== text) writeAtomically(file, text);
}

/** Null too for a copy that cannot be used, since it only saves typing. */
export function findLastConfig(home: Home, name: string): AgentConfig | null {
  const file = lastConfigPath(home, name);
  try {
    return fromFile(home, name, parseConfigFile(file, fs.readFileSync(file)));
  } catch {
    return null;
  }
}

export function readConfig(home: Home, name: string): AgentConfig {
  const config = findConfig(home, name);
  if (config) return config;
  const file = configPath(home, name);
  const others = listAgents(home);
  const hint = others.length > 0 ? ` This machine has: ${others.join(", ")}.` : "";
  const subject = { agent: name, remote: findLastConfig(home, name)?.remote };
  const isRemoved = subject.remote !== undefined && isGone(runLogPath(home, name));
  throw new Failure("config-missing", {
    message: `${file} does not exist${isRemoved ? ", because you removed the agent" : ""}.${hint}`,
    remedy: isRemoved
      ? `Its backup is still at ${subject.remote}, which you can delete on the host. A dashboard keeps its copy until you forget it on the retired agent's page. memkeep add would bring the agent back, and upload all that its folders hold now.`
      : remedyText(remedyFor("config-missing", subject)),
    path: file,
  });
}

/** The agents whose config can be read. One agent's typo is its own trouble. */
export function readValidConfigs(home: Home): AgentConfig[] {
  return listAgents(home).flatMap((name) => {
    try {
      return findConfig(home, name) ?? [];
    } catch {
      return [];
    }
  });
}

/** The agents that are on branches of this remote's repo. */
export const agentsInRepo = (home: Home, repo: string) =>
  readValidConfigs(home).filter(({ remote }) => branchOf(remote) && isSameRepo(remote, repo));

export async function writeConfig(home: Home, config: AgentConfig): Promise<void> {
  const file = configPath(home, requireAgentName(config.name));
  const wanted = toFile(home, config);
  const bytes = readIfPresent(file);
  if (!bytes) return writeAtomically(file, stringify(wanted), { durable: true });
  const meaningOf = (content: Uint8Array) =>
    toFile(home, fromFile(home, config.name, parseConfigFile(file, content)));
  const text = decodeText(bytes).replace(/\r(?!\n)/g, "\n");
  const edited = await editToml(text, meaningOf(bytes), wanted);
  if (!isDeepStrictEqual(meaningOf(Buffer.from(edited)), wanted))
    throw invalidConfig(file, "memkeep cannot edit it safely. Make the change by hand.");
  // People link their config into a dotfiles repo, and a rename would replace the link.
  writeAtomically(fs.realpathSync(file), edited, { durable: true });
}
