/** How a restore stands to this machine's config, and what that config is afterwards. */
import { isDeepStrictEqual } from "node:util";
import { runBackup } from "../backup/run.ts";
import {
  newAgentConfig,
  readValidConfigs,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { realPath } from "../discovery/look.ts";
import { withMemory } from "../discovery/source-names.ts";
import { dropHooks } from "../hooks/hooks.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import type { Home } from "../machine/home.ts";
import { agentIdOf, readMachine } from "../machine/identity.ts";
import type { RestoreRequest } from "../placement/request.ts";
import {
  findCounterpart,
  isProjectMove,
  relocate,
  type Situation,
  type Target,
} from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { unschedule } from "../schedule/schedule.ts";
import { eraseAgent } from "../setup/removal.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { withRulesFollowed } from "../sources/renamed.ts";

/** A pasted remedy names the remote without its password, so the config's own address is used where both match. */
export function chooseRemote(
  { agent, remote }: RestoreRequest,
  config: AgentConfig | null,
): string {
  const isConfigs = (own: string) =>
    remote === undefined || remote === withoutCredentials(own) || remote === resolveRemote(own);
  const chosen = config && isConfigs(config.remote) ? config.remote : remote;
  if (chosen !== undefined) return chosen;
  throw new Failure("usage", {
    message: `This machine has no agent "${agent}", so its backup must be named.`,
    remedy: "Add --remote URL, or --owner OWNER to look for it on GitHub.",
  });
}

/** The config of that name, unless it is another agent's. Throws where a take-over would clash. */
export function findOwnConfig(
  home: Home,
  request: RestoreRequest,
  found: { config: AgentConfig | null; remote: string; manifest: Manifest | null },
): AgentConfig | null {
  const { config, remote, manifest } = found;
  const isBackups = (other: AgentConfig) =>
    agentIdOf(other, readMachine(home)) === manifest?.agent.id;
  const own = config && (config.remote === remote || isBackups(config)) ? config : null;
  if (!request.takeOver) return own;
  if (config && !own) {
    throw new Failure("restore-refused", {
      message: `This machine has another agent named "${config.name}", with another repo. Nothing was written.`,
      remedy: "Restore this one under another name.",
    });
  }
  const double = readValidConfigs(home).find(
    (other) => other.name !== request.agent && isBackups(other),
  );
  if (!double) return own;
  throw new Failure("restore-refused", {
    message: `This machine has that backup's agent already, as "${double.name}". Nothing was written.`,
    remedy: `Run: ${shellCommand("memkeep", "restore", double.name, "--take-over")}`,
  });
}

const placedAt = ({ kind, name, policy }: Omit<Source, "path">, path: string): Source => ({
  kind,
  name,
  path,
  ...(policy && { policy }),
});

function sourcesAfter(situation: Situation, targets: Target[]): Source[] {
  const { local, request } = situation;
  // A source with nothing in it would fail every run, unless it has always been waited for.
  const restored = targets.filter(
    ({ source, path }) => source.entries.length > 0 || source.waiting || holdsNotes(path),
  );
  const replaced = restored.map(({ source }) => findCounterpart(situation, source));
  const others = (local?.sources ?? []).filter((own) => !replaced.includes(own));
  const isInFolder = ({ source, origin }: Target) =>
    source.file &&
    origin === "flag" &&
    source.kind === "tracker" &&
    request.named.filter(({ kind }) => kind === "tracker").length === 1 &&
    restored.some((other) => other.source.kind === "tracker" && !other.source.file);
  const all: Source[] = [
    ...restored
      .filter((target) => !isInFolder(target))
      .map(({ source, path }) => placedAt(source, path)),
    ...others.map((own) => placedAt(own, relocate(situation, own))),
  ];
  return withoutRepeats(all);
}

export const hasFolder = ({ sources }: AgentConfig, { path }: Source) =>
  sources.some((own) => realPath(own.path) === realPath(path));

/** What the owner left out of the replaced agent stays out, and what it covered stays covered. */
function withReplaced(config: AgentConfig, replaced: AgentConfig): AgentConfig {
  let { sources } = config;
  for (const source of replaced.sources.filter((each) => !hasFolder(config, each))) {
    const isNameTaken =
      source.kind === "memory" &&
      sources.some(({ kind, name }) => kind === "memory" && name === source.name);
    if (!isNameTaken) sources = [...sources, source];
    else if (!source.policy) sources = withMemory(sources, [source.path]);
  }
  return withRulesFollowed(replaced, { ...config, sources, rules: replaced.rules });
}

function withoutRepeats<Item>(items: Item[]): Item[] {
  return items.filter(
    (item, index) => items.findIndex((other) => isDeepStrictEqual(other, item)) === index,
  );
}

/** The manifest's id, rules and settings, with what this machine's config adds to them. */
function withManifest(config: AgentConfig, manifest: Manifest): AgentConfig {
  const { rules, sweep, intervalMinutes = 0 } = manifest;
  // A config file cannot hold an empty text.
  const join = (stored: string[], own: string[]) =>
    withoutRepeats([...stored, ...own]).filter(Boolean);
  const isUsable = intervalMinutes >= 1 && intervalMinutes <= LIMITS.intervalMinutes;
  return {
    ...config,
    id: manifest.agent.id,
    intervalMinutes: isUsable ? intervalMinutes : config.intervalMinutes,
    rules: {
      include: join(rules.include, config.rules.include),
      exclude: join(rules.exclude, config.rules.exclude),
      follow: join(rules.follow, config.rules.follow),
      allowed: withoutRepeats([...rules.allowed, ...config.rules.allowed]).filter(
        ({ path, fingerprint }) => path && fingerprint,
      ),
    },
    trackerFolder: manifest.trackerFolder ?? config.trackerFolder,
    board: manifest.board || config.board,
    log: manifest.log || config.log,
    codeRepo: manifest.codeRepo || config.codeRepo,
    sweep: {
      exempt: join(sweep.exempt, config.sweep.exempt),
      include: join(sweep.include, config.sweep.include),
    },
  };
}

export interface Origin {
  remote: string;
  /** Set where this is an outdated copy of a machine, whose rules are older than the backup's: what it excluded at its last backup. */
  behind?: { exclude: string[] } | undefined;
  encryption?: AgentConfig["encryption"];
}

/** Null if the restore leaves the config as it is. */
export function configAfter(
  situation: Situation,
  targets: Target[],
  { remote, behind, encryption }: Origin,
): AgentConfig | null {
  const { home, local, request } = situation;
  const { manifest } = situation.contents;
  if (!request.takeOver && !behind && !isProjectMove(situation)) return null;
  const base = local ?? newAgentConfig(request.agent, remote);
  const moved = {
    ...base,
    remote: request.takeOver ? remote : base.remote,
    project: hasSetup(situation) ? undefined : (request.project ?? base.project),
    sources: sourcesAfter(situation, targets),
    encryption: encryption ?? base.encryption,
  };
  if (behind && manifest) {
    // A pattern that the other copy has since dropped would take its files out of the backup.
    const exclude = moved.rules.exclude.filter((pattern) => !behind.exclude.includes(pattern));
    return withManifest({ ...moved, rules: { ...moved.rules, exclude } }, manifest);
  }
  if (!request.takeOver) return moved;
  if (request.replaced && manifest)
    return withManifest(withReplaced(moved, request.replaced), manifest);
  // The writer's own config is newer than the manifest that was made from it.
  const machine = local && readMachine(home);
  const isWriter =
    machine &&
    manifest?.machine.id === machine.id &&
    manifest.agent.id === agentIdOf(base, machine);
  return manifest && !isWriter ? withManifest(moved, manifest) : moved;
}

/** For an agent whose notes go on in another. Its repo stays, with a last backup. */
export async function retire(home: Home, old: AgentConfig): Promise<void> {
  await runBackup(home, old.name, { trigger: "manual", retired: true });
  await unschedule(home, old.name);
  dropHooks(home, old.name);
  await eraseAgent(home, old.name, old);
}
