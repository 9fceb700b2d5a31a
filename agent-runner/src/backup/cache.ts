/** An agent's private bare repo. It holds nothing that the remote lacks, so it can be thrown away. */
import fs from "node:fs";
import path from "node:path";
import { BareRepo } from "../git/repo.ts";
import { listIfPresent, makePrivateDir } from "../machine/files.ts";
import { agentStateDir, type Home } from "../machine/home.ts";

const cacheDir = (home: Home, agent: string) => path.join(agentStateDir(home, agent), "cache.git");
const setAsideDir = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "set-aside");

const remove = (target: string) =>
  fs.rmSync(target, { recursive: true, force: true, maxRetries: 3 });

export async function openCache(
  home: Home,
  agent: string,
): Promise<{ repo: BareRepo; isNew: boolean }> {
  const dir = cacheDir(home, agent);
  if (fs.existsSync(path.join(dir, "HEAD"))) return { repo: new BareRepo(dir), isNew: false };
  remove(dir);
  return { repo: await BareRepo.init(dir), isNew: true };
}

export function stampsFile(repo: BareRepo): string {
  return path.join(repo.dir, "stamps");
}

/** What a killed git leaves behind. The caller holds the agent's lock, so none of it is in use. */
function removeLeftovers(repo: BareRepo): void {
  for (const name of fs.readdirSync(repo.dir, { recursive: true, encoding: "utf8" })) {
    if (/\.(lock|keep|new|tmp)$|^fast_import_crash/.test(name)) remove(path.join(repo.dir, name));
  }
}

/** Discards the cache if it is damaged, and says whether it was. */
export async function repairCache(home: Home, agent: string): Promise<boolean> {
  const { repo } = await openCache(home, agent);
  removeLeftovers(repo);
  if ((await repo.findDamage()) === null) return false;
  remove(repo.dir);
  return true;
}

const GROWTH_FACTOR = 4;
const SLACK_BYTES = 128 * 1024;

/** Git's own housekeeping counts objects, not bytes, and each version of a long log is one object. */
export async function compactCache(repo: BareRepo): Promise<void> {
  const objects = path.join(repo.dir, "objects");
  let [total, largestPack] = [0, 0];
  for (const name of fs.readdirSync(objects, { recursive: true, encoding: "utf8" })) {
    const { blocks, size } = fs.statSync(path.join(objects, name));
    total += Math.max(size, blocks * 512);
    if (name.endsWith(".pack")) largestPack = Math.max(largestPack, size);
  }
  if (total <= GROWTH_FACTOR * largestPack + SLACK_BYTES) return;
  removeLeftovers(repo);
  const config = { "repack.writeBitmaps": "false", "pack.windowMemory": "64m" };
  await repo.output(["repack", "-a", "-d", "-q", "-n"], { config });
  await repo.output(["prune", "--expire=now"]);
}

/** Keeps history that the remote has lost, as a bundle beside the cache. False if the cache lacks it too. */
export async function setAside(
  home: Home,
  agent: string,
  repo: BareRepo,
  commit: string,
): Promise<boolean> {
  if ((await repo.resolveCommit(commit)) === null) return false;
  const ref = "refs/heads/set-aside";
  const bundle = path.join(setAsideDir(home, agent), `${commit}.bundle`);
  makePrivateDir(path.dirname(bundle));
  remove(`${bundle}.lock`);
  await repo.output(["update-ref", ref, commit]);
  await repo.output(["bundle", "create", "--quiet", bundle, ref]);
  await repo.output(["update-ref", "-d", ref]);
  return true;
}

export function listSetAside(home: Home, agent: string): string[] {
  const dir = setAsideDir(home, agent);
  return listIfPresent(dir).map((name) => path.join(dir, name));
}

/** The cache goes too, because it may still hold the old objects. */
export function eraseSetAside(home: Home, agent: string): void {
  remove(setAsideDir(home, agent));
  remove(cacheDir(home, agent));
}
