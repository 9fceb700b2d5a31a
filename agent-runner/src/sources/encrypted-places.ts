/**
 * Each folder and project on this machine that was ever encrypted. Its notes are no less private once
 * their agent is removed, has moved on, or has a typo in its config.
 */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import {
  findLastConfig,
  readValidConfigs,
  type AgentConfig,
  type Source,
} from "../config/config.ts";
import { originOf, type Origin } from "../core/gate.ts";
import { isWithin } from "../git/repo-path.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { listIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { attempt, identityOf, realPath } from "../machine/paths.ts";
import { recordIn } from "../machine/records.ts";
import { memoryFolder } from "../protocol/layout.ts";
import { roleInSetup, setupOf } from "../protocol/setup.ts";

const placeSchema = z.object({
  agent: z.string(),
  /** With links resolved. */
  path: z.string(),
  /** What tells a folder under a new name. */
  identity: z.optional(z.string()),
  /** Of a tool's folder: its source's name. Only what a set-up takes of it is encrypted. */
  setup: z.optional(z.string()),
  /** Of a project: the sources that plain agents had before it was encrypted, and keep. */
  except: z.optional(z.array(z.string())),
});
type Place = z.infer<typeof placeSchema>;

const recordOf = (home: Home) => recordIn(home.stateDir, "encryptedPlaces", z.array(placeSchema));

function placeAt(agent: string, typed: string, more?: Pick<Place, "setup" | "except">): Place {
  const stats = attempt(() => fs.statSync(typed));
  // Without a time of birth, a new folder that reuses the inode would pass for this one.
  const isKnowable = stats?.isDirectory() && stats.birthtimeMs > 0;
  const identity = isKnowable ? identityOf(typed) : undefined;
  return { agent, path: realPath(typed), identity, ...more };
}

/** The folders in which set-ups keep the texts of all projects, each with its path in the backup. */
export const listMixedFolders = (sources: Source[]) =>
  sources.flatMap(({ path: folder, name, policy }) => {
    const inner = policy && setupOf(name)?.ofProjects;
    return inner
      ? { location: path.join(folder, inner), stored: `${memoryFolder(name)}/${inner}` }
      : [];
  });

type Encrypted = Pick<AgentConfig, "name" | "project">;

/** The project, if it is known, and the plain set-ups' folders that may have its texts. */
function placesOfProject({ name: agent, project }: Encrypted, valid: AgentConfig[]): Place[] {
  const plain = valid.flatMap(({ encryption, sources }) => (encryption ? [] : sources));
  const mixed = listMixedFolders(plain).map(({ location }) => placeAt(agent, location));
  const except = plain.flatMap((each) => (each.policy ? [] : realPath(each.path)));
  return project ? [...mixed, placeAt(agent, project, { except })] : mixed;
}

/** What the configs say today, and what they last said. That is all that earlier releases kept. */
function listConfigured(home: Home, valid: AgentConfig[]): Place[] {
  const names = listIfPresent(path.join(home.stateDir, "agents"));
  const configs = [...valid, ...names.flatMap((name) => findLastConfig(home, name) ?? [])];
  return configs
    .filter(({ encryption }) => encryption)
    .flatMap((config) => [
      ...config.sources.map(({ path, name, policy }) =>
        placeAt(config.name, path, { setup: policy && name }),
      ),
      ...(attempt(() => readCoverageRecord(home, config.name).former) ?? []).map(({ path }) =>
        placeAt(config.name, path),
      ),
      ...(config.project ? placesOfProject(config, valid) : []),
    ]);
}

/** The first sight of a place stands, so that no later plain agent becomes one of its exceptions. */
function joined(stored: Place[] | null, found: Place[]): Place[] {
  const all = new Map<string, Place>();
  for (const place of [...(stored ?? []), ...found]) {
    const key = JSON.stringify([place.agent, place.path, place.setup, !!place.except]);
    const first = all.get(key) ?? place;
    all.set(key, { ...first, identity: place.identity ?? first.identity });
  }
  return [...all.values()];
}

/** `links` are the real paths that an encrypted agent's followed links lead to. */
export function rememberPlaces(home: Home, links?: { agent: string; targets: string[] }): void {
  const found = [
    ...listConfigured(home, readValidConfigs(home)),
    ...(links?.targets.map((target) => placeAt(links.agent, target)) ?? []),
  ];
  if (found.length > 0) recordOf(home).update((stored) => joined(stored, found));
}

/** For an agent that another machine has encrypted, and that has a plain config here, or none. */
export function rememberEncrypted(home: Home, agent: Encrypted): void {
  const found = placesOfProject(agent, readValidConfigs(home));
  if (found.length > 0) recordOf(home).update((stored) => joined(stored, found));
}

export type OriginFinder = (real: string) => Origin[];

/** Says whose a real path is. `project` is that of the agent that would read it. */
export function originFinder(home: Home, project?: string): OriginFinder {
  const valid = readValidConfigs(home);
  const places = joined(recordOf(home).read(), listConfigured(home, valid));
  if (places.length === 0) return () => [];

  const known = new Map<string, { place: Place; root: string }[]>();
  /** The places at or above a path, each with where it is now. */
  const around = (at: string): { place: Place; root: string }[] => {
    let found = known.get(at);
    if (found) return found;
    const identity = identityOf(at);
    const here = places.filter(
      (each) => each.path === at || (identity && each.identity === identity),
    );
    const above = path.dirname(at) === at ? [] : around(path.dirname(at));
    known.set(at, (found = [...here.map((place) => ({ place, root: at })), ...above]));
    return found;
  };
  const own = project && realPath(project);
  const ownProject = own
    ? around(own).filter(({ place, root }) => place.except && root === own)
    : [];
  // A project can be the parent of other projects, or the whole home.
  const apart = [own ?? [], realPath(home.userDir)].flat();

  return (real) => {
    const folders = around(real).filter(({ place: { except, setup }, root }) =>
      setup ? roleInSetup(setup, path.relative(root, real)) : !except,
    );
    const projects = around(real)
      .filter(({ root }) => !apart.some((other) => isWithin(other, root)))
      .concat(ownProject)
      .filter(({ place }) => place.except?.every((kept) => !isWithin(real, kept)));
    const agents = (folders.length > 0 ? folders : projects).map(({ place }) => place.agent);
    // Only a config that can be read today gives a consent.
    const present = valid.filter(({ name }) => agents.includes(name)).flatMap(originOf);
    if (present.length > 0) return present;
    return agents.map((agent) => ({ agent, dashboardReads: false, mayReview: false }));
  };
}
