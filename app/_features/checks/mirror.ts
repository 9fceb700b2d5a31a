/** The dashboard's own copy of each backup. Nothing is ever pushed from it. */
import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { GitError } from "memkeep/git/process";
import { MANIFEST_PATH } from "memkeep/protocol/manifest";
import { idSchema } from "memkeep/protocol/names";
import {
  eraseSetAsideHistory,
  followRemote,
  listSetAside,
  releaseSetAside,
} from "memkeep/repository/mirror";
import { Repository } from "memkeep/repository/repository";
import type { BackupRemote } from "memkeep/repository/transfer";
import { removeLeftovers } from "memkeep/repository/upkeep";
import { logError } from "../../_server/log.ts";
import { dataPath } from "../../_server/seal.ts";

function mirrorDir(agentId: string): string {
  return dataPath(`mirrors/${idSchema.parse(agentId)}.git`);
}

export function hasMirror(agentId: string): boolean {
  return existsSync(path.join(/* turbopackIgnore: true */ mirrorDir(agentId), "HEAD"));
}

/** With all that it holds, what was set aside too. */
export function findMirrorRepo(agentId: string): Repository | null {
  return hasMirror(agentId) ? new Repository(mirrorDir(agentId)) : null;
}

export async function isInHistory(agentId: string, head: string | null, commit: string) {
  return head !== null && ((await findMirrorRepo(agentId)?.descendsFrom(head, commit)) ?? false);
}

async function fetchInto(dir: string, remote: BackupRemote, branch: string | undefined) {
  const isThere = existsSync(path.join(/* turbopackIgnore: true */ dir, "HEAD"));
  const repo = isThere ? new Repository(dir) : await Repository.init(dir);
  return { repo, head: await followRemote(repo, remote, branch) };
}

/**
 * Brings the mirror to the remote's head. History that the head no longer has is set aside, and so
 * is a damaged mirror, because either may be the last copy of something.
 */
export async function syncMirror(agentId: string, remote: BackupRemote, branch?: string) {
  const dir = mirrorDir(agentId);
  try {
    return await fetchInto(dir, remote, branch);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const repo = new Repository(dir);
    removeLeftovers(repo);
    const damage = await repo.findDamage();
    if (damage !== null) {
      logError(`The mirror ${dir} is damaged, and is fetched anew`, damage);
      await fs.rename(dir, `${dir}.damaged-${Date.now()}`);
    }
    return fetchInto(dir, remote, branch);
  }
}

/** Deletes the folders whose paths start with this. */
async function deleteFolders(start: string): Promise<void> {
  const mirrors = path.dirname(start);
  for (const name of await fs.readdir(/* turbopackIgnore: true */ mirrors)) {
    if (!name.startsWith(path.basename(start))) continue;
    await fs.rm(path.join(/* turbopackIgnore: true */ mirrors, name), { recursive: true });
  }
}

/** Erases every object that the remote no longer had at the last fetch. */
export async function eraseSetAside(agentId: string): Promise<void> {
  const repo = findMirrorRepo(agentId);
  if (!repo) return;
  await eraseSetAsideHistory(repo);
  await deleteFolders(`${repo.dir}.damaged-`);
}

/** Erases what a wrong address or a stranger's push brought in: set-aside history in which no manifest ever named the agent. */
export async function eraseOthersHistory(agentId: string): Promise<void> {
  const repo = findMirrorRepo(agentId);
  if (!repo) return;
  for (const { commit } of await listSetAside(repo)) {
    if (await repo.text(["log", "-1", `-S${agentId}`, commit, "--", MANIFEST_PATH])) continue;
    await releaseSetAside(repo, commit);
    await repo.output(["gc", "--quiet", "--prune=now"]);
  }
}

export async function deleteMirror(agentId: string): Promise<void> {
  if (hasMirror(agentId)) await deleteFolders(mirrorDir(agentId));
}
