/** An agent's private bare repo. It holds nothing that the remote lacks, so it can be thrown away. */
import fs from "node:fs";
import path from "node:path";
import { readConfig } from "../config/config.ts";
import { remoteOf } from "../hosts/transport.ts";
import type { LostFile } from "../machine/agent-state.ts";
import { listIfPresent, makePrivateDir } from "../machine/files.ts";
import { agentStateDir, knownFindingsPath, type Home } from "../machine/home.ts";
import { takeInBundle, writeBundle } from "../repository/bundle.ts";
import { Repository } from "../repository/repository.ts";
import { fillGaps } from "../repository/rewrite.ts";
import { removeLeftovers } from "../repository/upkeep.ts";
import { basesDir } from "./ledger.ts";

const cacheDir = (home: Home, agent: string) => path.join(agentStateDir(home, agent), "cache.git");
const setAsideDir = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "set-aside");

const remove = (target: string) =>
  fs.rmSync(target, { recursive: true, force: true, maxRetries: 3 });

const finder = (home: Home, agent: string) => () => remoteOf(home, readConfig(home, agent));

export function findCache(home: Home, agent: string): Repository | null {
  const dir = cacheDir(home, agent);
  return fs.existsSync(path.join(dir, "HEAD")) ? new Repository(dir, finder(home, agent)) : null;
}

export async function openCache(home: Home, agent: string) {
  const found = findCache(home, agent);
  if (found) return { repo: found, isNew: false };
  const dir = cacheDir(home, agent);
  remove(dir);
  return { repo: await Repository.init(dir, finder(home, agent)), isNew: true };
}

/** Spares a machine's first run a second fetch of the history. The caller holds the agent's lock. */
export function keepAsCache(home: Home, agent: string, clone: Repository): void {
  if (!fs.existsSync(cacheDir(home, agent))) fs.renameSync(clone.dir, cacheDir(home, agent));
}

export const stampsFile = (repo: Repository) => path.join(repo.dir, "stamps");

/** What a search has read of the history. It lies in the cache, and goes with that. */
export const deletionsFile = (repo: Repository) => path.join(repo.dir, "deletions-1.json");

/** Discards the cache if it is damaged, and says whether it was. */
export async function repairCache(home: Home, agent: string): Promise<boolean> {
  const { repo } = await openCache(home, agent);
  removeLeftovers(repo);
  if ((await repo.findDamage()) === null) return false;
  remove(repo.dir);
  return true;
}

/**
 * Keeps history that the remote has lost, as a bundle beside the cache. Returns how many versions of files
 * it lacks, or null if the cache lacks the commit too.
 */
export async function setAside(home: Home, agent: string, repo: Repository, original: string) {
  if (!(await repo.has(original))) return null;
  const { commit, gaps } = await fillGaps(repo, original);
  const bundle = path.join(setAsideDir(home, agent), `${original}.bundle`);
  makePrivateDir(path.dirname(bundle));
  await writeBundle(repo, { commit, original }, bundle);
  return { gaps };
}

/** The tip that a set-aside history had on the remote. With stand-ins, the bundle's own tip is another. */
export const originalTipOf = (bundle: string) => path.basename(bundle, ".bundle");

export function listSetAside(home: Home, agent: string): string[] {
  const dir = setAsideDir(home, agent);
  return listIfPresent(dir).map((name) => path.join(dir, name));
}

/** Lets `repo` read the files of an open loss that the remote has lost too. */
export async function bringBackSetAside(
  home: Home,
  agent: string,
  repo: Repository,
  lost: LostFile[],
): Promise<void> {
  const ids = lost.filter(({ isSetAside }) => isSetAside).map(({ id }) => id);
  if (!(await repo.readSizes(ids)).some(Number.isNaN)) return;
  for (const bundle of listSetAside(home, agent))
    await takeInBundle(repo, bundle).catch(() => null);
}

/** The cache, the kept bases and the last sweep's quotes go too, because they may still hold the old text. */
export function eraseSetAside(home: Home, agent: string): void {
  remove(setAsideDir(home, agent));
  remove(knownFindingsPath(home, agent));
  remove(basesDir(home, agent));
  remove(cacheDir(home, agent));
}
