/** The slow, thorough check: a fresh clone, every object, every byte. It changes nothing. */
import { GitError } from "../git/process.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import { isSameEntry } from "../git/tree.ts";
import { remoteOf } from "../hosts/transport.ts";
import { Failure } from "../protocol/failure.ts";
import { isUserFile } from "../protocol/layout.ts";
import { redact } from "../protocol/redact.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { Repository } from "../repository/repository.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { describeContents, type Contents } from "./describe.ts";
import { withFreshClone } from "./fresh-clone.ts";
import { fitToHistory } from "./loss/judge.ts";
import { planCommit, type Plan } from "./plan.ts";
import { listAgentFiles, readSources } from "./read.ts";
import type { LocalAgent } from "./request.ts";
import { loadState } from "./state.ts";

export interface Verification extends Contents {
  commit: string | null;
  /** How many files were found equal, byte for byte. */
  equal: number;
  differences: { path: string; problem: "not in the backup" | "differs" | "only in the backup" }[];
}

/** Compares the bytes themselves of the files whose ids agree. */
async function compareBytes(repo: Repository, { listings, tip, tree, holds, waiting }: Plan) {
  const held = new Set([...holds.map(({ path }) => path), ...waiting]);
  const files = listings
    .flatMap((listing) => listing.files)
    .flatMap((file) => {
      const stored = tip.get(file.path);
      return stored && !held.has(file.path) && isSameEntry(stored, tree.get(file.path))
        ? [{ ...file, id: stored.id }]
        : [];
    });
  const unequal: RawPath[] = [];
  for await (const [file, stored] of repo.readBlobs(files)) {
    const content = await readSourceFile(file);
    if (!content || "reason" in content || !content.bytes.equals(stored)) unequal.push(file.path);
  }
  return { equal: files.length - unequal.length, unequal };
}

export async function verifyBackup(
  agent: LocalAgent,
  onProgress: (text: string) => void,
): Promise<Verification> {
  const { home, config } = agent;
  const remote = withoutCredentials(config.remote);
  const damaged = (evidence: string) =>
    new Failure("remote-damaged", {
      message: `A fresh clone of ${remote} is not whole: ${evidence}`,
    });
  const state = loadState(agent);
  try {
    return await withFreshClone(
      home,
      { ...remoteOf(home, config), onProgress },
      async (repo, { commit, outer }) => {
        const damage = await repo.findDamage();
        if (damage !== null) throw damaged(damage);
        const base = commit === null ? null : { repo, commit };
        const reading = await readSources(agent, listAgentFiles(agent), base, { onProgress });
        const past = { ...(await fitToHistory(state, repo, commit)), repo };
        const plan = await planCommit(agent, reading, { past, now: Date.now() });
        const { equal, unequal } = await compareBytes(repo, plan);
        const { added, modified, deleted } = plan.difference;
        const list = (paths: RawPath[], problem: Verification["differences"][number]["problem"]) =>
          paths.filter(isUserFile).map((path) => ({ path: redact(toTextPath(path)), problem }));
        const differences = [
          ...list(added, "not in the backup"),
          ...list([...modified, ...unequal], "differs"),
          ...list(deleted, "only in the backup"),
        ];
        return { ...describeContents(plan, []), commit: outer ?? commit, equal, differences };
      },
    );
  } catch (error) {
    // The clone is new, so an object that it lacks is missing on the remote.
    const isIncomplete =
      error instanceof GitError &&
      /missing|bad object|corrupt|necessary objects/.test(error.message);
    throw isIncomplete ? damaged(error.message) : error;
  }
}
