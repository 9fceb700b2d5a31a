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
import { codeOfCheckout } from "./checkout.ts";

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
  /** Of a project that is a whole checkout: what tells another clone of it. */
  code: z.optional(z.string()),
});
type Place = z.infer<typeof placeSchema>;

const recordOf = (home: Home) => recordIn(home.stateDir, "encryptedPlaces", z.array(placeSchema));

function placeAt(agent: string, typed: string, more?: Partial<Place>): Place {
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

type Encrypted = Pick<AgentConfig, "name" | "project"> & { sources?: Source[] };

/** The plain set-ups' folders that may have texts of the agent's project. */
const mixedPlacesOf = (agent: string, valid: AgentConfig[]) =>
  listMixedFolders(valid.flatMap(({ encryption, sources }) => (encryption ? [] : sources))).map(
    ({ location }) => placeAt(agent, location),
  );

function placesOf(config: Encrypted, valid: AgentConfig[]): Place[] {
  const { name: agent, project, sources = [] } = config;
  const own = sources.map(({ path, name, policy }) =>
    placeAt(agent, path, { setup: policy && name }),
  );
  if (!project) return own;
  const plain = valid.flatMap(({ encryption, sources }) => (encryption ? [] : sources));
  const except = plain.flatMap((each) => (each.policy ? [] : realPath(each.path)));
  const whole = placeAt(agent, project, { except, code: codeOfCheckout(project) });
  return [...own, ...mixedPlacesOf(agent, valid), whole];
}

/** What the configs say today, and what they last said. That is all that earlier releases kept. */
function listConfigured(home: Home, valid: AgentConfig[]): Place[] {
  const names = listIfPresent(path.join(home.stateDir, "agents"));
  const configs = [...valid, ...names.flatMap((name) => findLastConfig(home, name) ?? [])];
  return configs
    .filter(({ encryption }) => encryption)
    .flatMap((config) => [
      ...placesOf(config, valid),
      ...(attempt(() => readCoverageRecord(home, config.name).former) ?? []).map(({ path }) =>
        placeAt(config.name, path),
      ),
    ]);
}

/** The first sight of a place stands, so that no later plain agent becomes one of its exceptions. */
function joined(stored: Place[] | null, found: Place[]): Place[] {
  const all = new Map<string, Place>();
  for (const place of [...(stored ?? []), ...found]) {
    const key = JSON.stringify([place.agent, place.path, place.setup, !!place.except]);
    const first = all.get(key) ?? place;
    all.set(key, {
      ...first,
      identity: place.identity ?? first.identity,
      code: place.code ?? first.code,
    });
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

/** For an agent that is encrypted, but has a plain config here, or none. Its name alone still keeps its plans out of a plain set-up. */
export function rememberEncrypted(home: Home, agent: Encrypted): void {
  const valid = readValidConfigs(home);
  const found =
    (agent.project ?? agent.sources) ? placesOf(agent, valid) : mixedPlacesOf(agent.name, valid);
  if (found.length > 0) recordOf(home).update((stored) => joined(stored, found));
}

/** `project` is the one that the path belongs to, where that is known: a tool keeps memory far from it. */
export type OriginFinder = (real: string, project?: string | null) => Origin[];

/** Says whose a real path is. */
export function originFinder(home: Home): OriginFinder {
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
  const userDir = realPath(home.userDir);
  const ofProjects = new Map<string, { own: string; found: Place[] }>();
  const lookAt = (project: string) => {
    const [own, code] = [realPath(project), codeOfCheckout(project)];
    const itself = around(own).flatMap(({ place, root }) => (root === own ? place : []));
    const seen = {
      own,
      found: [...itself, ...places.filter((place) => code && place.code === code)],
    };
    ofProjects.set(project, seen);
    return seen;
  };

  return (real, project) => {
    const { own = userDir, found = [] } = project
      ? (ofProjects.get(project) ?? lookAt(project))
      : {};
    const folders = around(real).filter(({ place: { except, setup }, root }) =>
      setup ? roleInSetup(setup, path.relative(root, real)) : !except,
    );
    const projects = around(real)
      // A project can be the parent of other projects, or the whole home.
      .filter(({ root }) => ![own, userDir].some((other) => isWithin(other, root)))
      .map(({ place }) => place)
      .concat(found)
      .filter(({ except }) => except?.every((kept) => !isWithin(real, kept)));
    const owners = folders.length > 0 ? folders.map(({ place }) => place) : projects;
    const agents = owners.map(({ agent }) => agent);
    // Only a config that can be read today gives a consent.
    const present = valid.filter(({ name }) => agents.includes(name)).flatMap(originOf);
    if (present.length > 0) return present;
    return agents.map((agent) => ({ agent, dashboardReads: false, mayReview: false }));
  };
}
