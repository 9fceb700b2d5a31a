/** A restore drill: can the backup be had from the remote alone, whole, and as it was reported? */
import fs from "node:fs/promises";
import { GitError } from "memkeep/git/process";
import { Failure } from "memkeep/protocol/failure";
import { plural, shortCommit } from "memkeep/protocol/text";
import { findSnapshot } from "memkeep/repository/message";
import { Repository } from "memkeep/repository/repository";
import { fetchBackup } from "memkeep/repository/transfer";
import { RemoteProblem } from "../../_hosts/host.ts";
import { openRepo } from "../../_hosts/open.ts";
import { dataPath } from "../../_server/seal.ts";
import type { DrillResult, Subject } from "../fleet/checks.store.ts";
import { keyringFor } from "./dashboard-key.ts";

/** What git says when a pack arrives and is not whole. */
const INCOMPLETE =
  /did not send all necessary objects|did not receive expected|corrupt|bad object|SHA1 COLLISION/i;

async function inspect(
  clone: Repository,
  commit: string,
  tree: string | null,
): Promise<DrillResult> {
  const failed = (message: string) => ({ passed: false, commit, message });
  const damage = await clone.findDamage();
  if (damage !== null) return failed(`A fresh clone is damaged: ${damage}`);
  if (tree !== null && (await clone.treeIdOf(commit)) !== tree) {
    return failed(`The files of ${shortCommit(commit)} are not those that the runner reported.`);
  }
  const files = plural((await clone.readTree(commit)).size, "file");
  return { passed: true, commit, message: `A fresh clone is whole, with ${files}.` };
}

async function cloneAndInspect({ remote, run, githubCache }: Subject, dir: string) {
  const transport = await openRepo(remote, githubCache).transport();
  const clone = await Repository.init(dir);
  const keyed = { ...transport, keyring: await keyringFor(run) };
  const { commit: head } = await fetchBackup(clone, keyed, run?.branch ?? undefined);
  const commit = head && (await findSnapshot(clone, head, run?.commit ?? head));
  // A commit that has gone is the checks' business, and the next backup mends it.
  if (!commit) return null;
  return inspect(clone, commit, run?.tree ?? null);
}

/** Null when it could not be run, as in an outage. The caller holds the agent's drill lock. */
export async function runDrill(subject: Subject): Promise<DrillResult | null> {
  const dir = dataPath(`drills/${subject.id}`);
  const remove = () => fs.rm(dir, { recursive: true, force: true });
  await remove();
  try {
    return await cloneAndInspect(subject, dir);
  } catch (error) {
    const isOfRemote = error instanceof Failure || error instanceof RemoteProblem;
    if (!isOfRemote && !(error instanceof GitError)) throw error;
    const isDamaged =
      error instanceof GitError ? INCOMPLETE.test(error.message) : error.code === "remote-damaged";
    return isDamaged ? { passed: false, commit: null, message: error.message } : null;
  } finally {
    await remove();
  }
}
