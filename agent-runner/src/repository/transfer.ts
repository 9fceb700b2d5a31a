/**
 * The two ways in which a backup crosses the network. Everything else works on the repo on this
 * disk, and so never learns whether the remote is encrypted.
 */
import fs from "node:fs";
import type { Cleared } from "../core/gate.ts";
import { GitError } from "../git/process.ts";
import { fetchHead, pushChild, type Remote, type RemoteHead } from "../git/remote.ts";
import { messageOf } from "../protocol/failure.ts";
import type { Writer } from "./encrypted/outer-commit.ts";
import {
  belowMark,
  fetchEncrypted,
  pushEncrypted,
  type BackupHead,
  type Keyring,
  type Proof,
  type PushOptions,
} from "./encrypted/transfer.ts";
import { LARGE_FILE_BYTES } from "./partial.ts";
import type { Repository } from "./repository.ts";

export type { BackupHead, Keyring, Proof, PushOptions };

export interface BackupRemote extends Remote {
  /** Without it, the backup is taken to be plain. */
  keyring?: Keyring | undefined;
  /** A push needs it beside a keyring. */
  writer?: Writer | undefined;
  /** Read the history that the agent left here when it moved out. */
  readsBelowMark?: boolean;
}

/** Brings the remote's backup into `repo`, and says where its tip is. */
export async function fetchBackup(
  repo: Repository,
  remote: BackupRemote,
  knownBranch?: string,
): Promise<BackupHead> {
  const { keyring } = remote;
  const fetch = async (from: BackupRemote): Promise<BackupHead> => {
    if (keyring) return fetchEncrypted(repo, from, keyring, knownBranch);
    const head = await fetchHead(repo, from, knownBranch);
    return from.readsBelowMark ? belowMark(repo, head) : head;
  };
  const { leftOut } = repo;
  if (!leftOut || keyring?.isRequired) return fetch(remote);
  leftOut.findRemote = () => remote;
  const isFirst = !fs.existsSync(/* turbopackIgnore: true */ `${repo.dir}/refs/remote`);
  const filter = `blob:limit=${LARGE_FILE_BYTES}`;
  const head = await fetch(isFirst ? { ...remote, filter } : remote).catch(
    async (error: unknown) => {
      // A host may refuse the filter, or send a file as a change to a version that was left out.
      const mayHelp = isFirst
        ? /\bfilter '/.test(messageOf(error))
        : error instanceof GitError && repo.isPartial;
      if (!mayHelp) throw error;
      await leftOut.fetchAll();
      return fetch(remote);
    },
  );
  if (isFirst && head.commit) await leftOut.fetchNewest(head.outer ?? head.commit);
  return head;
}

/**
 * Pushes with a lease on `parent`, then fetches. Safe to repeat after a failure. Unless it `startsAnew`,
 * the commit must descend from `parent`.
 */
export async function pushAndProve(
  repo: Repository,
  remote: BackupRemote,
  commit: Cleared<string>,
  parent: Pick<RemoteHead, "commit" | "branch">,
  options: PushOptions = {},
): Promise<Proof> {
  const { keyring, writer } = remote;
  if (keyring && writer)
    return pushEncrypted(repo, remote, { keyring, writer }, { commit, parent, ...options });
  if (keyring) throw new Error("An encrypted backup cannot be pushed without its recipients.");
  const outcome = await pushChild(repo, remote, commit, parent, options.tags);
  return {
    wasAccepted: outcome === "pushed",
    head: await fetchBackup(repo, remote, parent.branch),
  };
}
