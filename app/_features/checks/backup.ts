/** The only way for a feature to read an agent's notes. ESLint keeps mirror.ts to this folder. */
import { toTextPath } from "memkeep/git/repo-path";
import { MODE } from "memkeep/git/tree";
import { placeOf } from "memkeep/protocol/layout";
import type { Manifest } from "memkeep/protocol/manifest";
import type { Repository } from "memkeep/repository/repository";
import { salvageNote } from "memkeep/sweep/decode";
import { readSubject } from "../fleet/checks.store.ts";
import { whyUnread } from "../fleet/unread.rules.ts";
import { findMirrorRepo } from "./mirror.ts";

/** Read only `head` and its ancestors: the repo may also hold what is set aside, or not yet checked. */
export interface Mirror {
  repo: Repository;
  head: string;
}

/** The backup up to the commit that a check found to be this agent's, or why there is none. */
export async function openBackup(agentId: string): Promise<Mirror | { reason: string }> {
  const agent = await readSubject({ id: agentId });
  const reason = agent && whyUnread({ ...agent, evidence: agent });
  if (reason) return { reason };
  const repo = findMirrorRepo(agentId);
  const head = agent?.mirrorHead && (await repo?.resolveCommit(agent.mirrorHead));
  return repo && head
    ? { repo, head }
    : { reason: "The dashboard's mirror of the backup is missing." };
}

export interface BackupFile {
  path: string;
  /** The blob's id. */
  id: string;
  isMemory: boolean;
  /** False for a link or a submodule, which have no text of their own. */
  isRegular: boolean;
}

/** A commit of a backup. It has no manifest if some other job made it. */
export interface Backup {
  repo: Repository;
  commit: string;
  manifest: Manifest | null;
  files: BackupFile[];
}

export async function readBackup(repo: Repository, commit: string): Promise<Backup> {
  const manifest = await repo.readManifest(commit);
  const files = [...(await repo.readTree(commit))].map(([rawPath, { id, mode }]) => {
    const path = toTextPath(rawPath);
    const isRegular = mode === MODE.file || mode === MODE.executable;
    return { path, id, isRegular, isMemory: placeOf(path, manifest).kind === "memory" };
  });
  return { repo, commit, manifest, files };
}

/** More than this is no use on a page, and is not read into memory. */
export const SHOWN_BYTES = 512 * 1024;

export function linesOf(content: Buffer): string[] | null {
  const text = salvageNote(content);
  if (text === null) return null;
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** Returns a function from a blob's id to its lines: none for a null id, and null for one that is binary or large. */
export async function readLines(repo: Repository, wanted: (string | null)[]) {
  const ids = [...new Set(wanted)].filter((id) => id !== null);
  const sizes = await repo.readSizes(ids);
  const small = ids.filter((_, index) => (sizes[index] ?? 0) <= SHOWN_BYTES).map((id) => ({ id }));
  const lines = new Map<string, string[] | null>();
  for await (const [{ id }, blob] of repo.readBlobs(small)) lines.set(id, linesOf(blob));
  return (id: string | null) => (id === null ? [] : (lines.get(id) ?? null));
}
