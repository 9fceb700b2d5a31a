/** A repo that follows a remote, and keeps the history that the remote loses. */
import fs from "node:fs";
import path from "node:path";
import { writeOpened } from "./encrypted/record.ts";
import { readCommitTime } from "./history.ts";
import { countLost } from "./rejoin.ts";
import type { Repository } from "./repository.ts";
import { type BackupHead, type BackupRemote, fetchBackup } from "./transfer.ts";
import { mergeSmallPacks, removeLeftovers } from "./upkeep.ts";

const SHOWN = "refs/heads/backup";
const SET_ASIDE = "refs/set-aside/";
/** What is set aside moves here once the owner has dealt with it. */
const SETTLED = `${SET_ASIDE}settled/`;

/** The head when the mirror became locked. Anyone who can push can cause that, so it erases nothing. */
const READ_BEFORE = "refs/memkeep/read-before";

const lockedMark = (repo: Repository) => path.join(/* turbopackIgnore: true */ repo.dir, "locked");

/** The remote's tip at the last fetch. Null before the first, and while the remote is empty. */
export const readMirrorHead = (repo: Repository) => repo.resolveCommit(SHOWN);

/** Whether the mirror holds an encrypted backup that it cannot open. Its head is then the outer one. */
const isLocked = (repo: Repository) => fs.existsSync(lockedMark(repo));

async function setAsideIfLost(repo: Repository, former: string | null, head?: string | null) {
  if (former && !(head && (await repo.descendsFrom(head, former))))
    await repo.setRefs({ [SET_ASIDE + former]: former });
}

/** Returns the new head. History that it no longer has is set aside. */
export async function followRemote(
  repo: Repository,
  remote: BackupRemote,
  knownBranch?: string,
): Promise<BackupHead> {
  const [shown, wasLocked] = [await readMirrorHead(repo), isLocked(repo)];
  // Each fetched pack gets a whole copy of the log that it changes, which is not worth compressing hard.
  const config = { ...remote.config, "core.compression": "1" };
  const fetched = await fetchBackup(repo, { ...remote, config }, knownBranch);
  const head = fetched.locked ? (fetched.outer ?? null) : fetched.commit;
  if (head === shown && wasLocked === !!fetched.locked) return fetched;
  if (fetched.locked && !wasLocked) {
    await repo.setRefs({ [READ_BEFORE]: shown });
    await writeOpened(repo, null);
    fs.writeFileSync(lockedMark(repo), "");
  } else {
    await setAsideIfLost(repo, shown, wasLocked ? fetched.outer : head);
  }
  await repo.setRefs({ [SHOWN]: head });
  if (wasLocked && !fetched.locked) {
    await setAsideIfLost(repo, await repo.resolveCommit(READ_BEFORE), head);
    await repo.setRefs({ [READ_BEFORE]: null });
    fs.rmSync(lockedMark(repo));
  }
  if (!shown) await repo.output(["symbolic-ref", "HEAD", SHOWN]);
  await mergeSmallPacks(repo);
  return fetched;
}

export interface SetAside {
  /** The remote's last head before it lost this history. */
  commit: string;
  at: number;
  /** How many the remote lacks. None once the history has been put back. */
  snapshots: number;
  isSettled: boolean;
}

/** The newest first. */
export async function listSetAside(repo: Repository): Promise<SetAside[]> {
  const refs = await repo.readRefs(SET_ASIDE);
  if (refs.size === 0) return [];
  const head = await readMirrorHead(repo);
  const found: SetAside[] = [];
  for (const [ref, commit] of refs) {
    const isReturned = head !== null && (await repo.descendsFrom(head, commit));
    const snapshots = isReturned ? 0 : await countLost(repo, commit, head);
    const at = await readCommitTime(repo, commit);
    found.push({ commit, at, snapshots, isSettled: ref.startsWith(SETTLED) });
  }
  return found.sort((a, b) => b.at - a.at);
}

/** It stays, and no longer waits for the owner. */
export const settleSetAside = (repo: Repository, commit: string) =>
  repo.setRefs({ [SETTLED + commit]: commit, [SET_ASIDE + commit]: null });

/** For history that the remote has again. */
export const releaseSetAside = (repo: Repository, commit: string) =>
  repo.setRefs({ [SETTLED + commit]: null, [SET_ASIDE + commit]: null });

/** Erases every object that the remote no longer had at the last fetch. */
export async function eraseSetAsideHistory(repo: Repository): Promise<void> {
  removeLeftovers(repo);
  await repo.deleteRefs(SET_ASIDE, READ_BEFORE);
  await repo.output(["gc", "--quiet", "--prune=now"]);
}
