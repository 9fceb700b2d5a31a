/** Housekeeping of a repo that is kept from run to run. The caller holds the agent's lock. */
import fs from "node:fs";
import path from "node:path";
import { BareRepo } from "../git/repo.ts";
import { parseRemote, splitRemote } from "../protocol/remote-url.ts";
import { CANDIDATE_REF } from "./commit.ts";
import type { Repository } from "./repository.ts";

const listBelow = (dir: string) =>
  fs
    .readdirSync(/* turbopackIgnore: true */ dir, { recursive: true, encoding: "utf8" })
    .map((name) => path.join(/* turbopackIgnore: true */ dir, name));

/** Removes what a killed git leaves behind. Under the lock, none of it is in use. */
export function removeLeftovers(repo: Repository): void {
  for (const file of listBelow(repo.dir)) {
    if (!/\.(lock|keep|new|tmp)$|^fast_import_crash/.test(path.basename(file))) continue;
    fs.rmSync(file, { recursive: true, force: true, maxRetries: 3 });
  }
}

const GROWTH_FACTOR = 4;
const SLACK_BYTES = 128 * 1024;

/** Git's own housekeeping counts objects, not bytes, and each version of a long log is one object. */
export async function compact(repo: Repository): Promise<void> {
  const { total, largestPack } = measure(repo.dir);
  if (total > GROWTH_FACTOR * largestPack + SLACK_BYTES && !repo.isPartial) await repack(repo);
}

const OWN_DISK_SLACK_BYTES = 2_000_000;

/** No host looks after a remote on this disk, so it gets git's own housekeeping, by bytes. */
export async function compactOwnDisk(remote: string): Promise<void> {
  const address = parseRemote(splitRemote(remote).repo);
  if (address?.protocol !== "file") return;
  const { total, largestPack } = measure(address.path);
  if (total <= 2 * largestPack + OWN_DISK_SLACK_BYTES) return;
  // Without a cruft pack, each version that a purge has replaced would become a whole file.
  const config = { "gc.cruftPacks": "true", "pack.windowMemory": "64m" };
  await new BareRepo(address.path).output(["gc", "--quiet"], { config });
}

function measure(dir: string) {
  let [total, largestPack] = [0, 0];
  for (const file of listBelow(`${dir}/objects`)) {
    const { blocks, size } = fs.statSync(/* turbopackIgnore: true */ file);
    total += Math.max(size, blocks * 512);
    if (file.endsWith(".pack")) largestPack = Math.max(largestPack, size);
  }
  return { total, largestPack };
}

async function repack(repo: Repository): Promise<void> {
  removeLeftovers(repo);
  const config = { "repack.writeBitmaps": "false", "pack.windowMemory": "64m" };
  await repo.output(["repack", "-a", "-d", "-q", "-n"], { config });
  await repo.output(["prune", "--expire=now"]);
}

/** Erases each object that neither the remote had at the last fetch, nor one of these commits has. */
export async function eraseUnreachable(repo: Repository, kept: string[]): Promise<void> {
  const own = ["refs/heads", "refs/listed", CANDIDATE_REF];
  await repo.deleteRefs(...own);
  await repo.setRefs(
    Object.fromEntries(kept.map((commit) => [`refs/heads/${commit}-kept`, commit])),
  );
  await repack(repo);
  await repo.deleteRefs(...own);
}

const MOST_PACKS = 30;

/** Unlike `git gc`, it leaves the large packs alone, so its work does not grow with the history. */
export async function mergeSmallPacks(repo: Repository): Promise<void> {
  const packs = listBelow(`${repo.dir}/objects/pack`).filter((file) => file.endsWith(".pack"));
  if (packs.length <= MOST_PACKS) return;
  const config = {
    "repack.writeBitmaps": "false",
    "pack.threads": "1",
    // Versions of a file are sorted side by side, and each further try reads a whole log.
    "pack.window": "2",
    "pack.windowMemory": "64m",
  };
  await repo.run(["repack", "-d", "-q", "-n", "--geometric=2"], { config });
}
