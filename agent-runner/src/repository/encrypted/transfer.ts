/** Fetches and pushes a backup that is, or may be, encrypted. Its callers see the inner history. */
import {
  fetchHead,
  pushChild,
  type RefMove,
  type Remote,
  type RemoteHead,
} from "../../git/remote.ts";
import type { OuterManifest } from "../../protocol/encryption.ts";
import { Failure } from "../../protocol/failure.ts";
import { refuseMoved } from "../../protocol/manifest.ts";
import { withoutCredentials } from "../../protocol/remote-url.ts";
import { isStarter } from "../history.ts";
import type { Repository } from "../repository.ts";
import { findOpeners, openParts, readOuter, type Outer } from "./open.ts";
import { proveParts, writeOuterCommit, type Writer } from "./outer-commit.ts";
import { innerTipOf, readOpened, writeOpened, type Opened } from "./record.ts";

export interface Keyring {
  /** The secret keys that may open it. */
  identities: string[];
  /** Whether a plain backup is refused. */
  isRequired: boolean;
  /** Asked for one more key, where none of those fits. */
  ask?: (() => Promise<string>) | undefined;
  /** Where no key fits, say so with `locked`, and do not throw. */
  mayStayLocked?: boolean;
}

export interface BackupHead extends RemoteHead {
  /** Of an encrypted backup: the remote's own tip, whose parts hold `commit`. */
  outer?: string | undefined;
  /** How many files lie beside its parts, in the clear. */
  strays?: number | undefined;
  /** Set where no key fits, so that `commit` is null: what can be read without one. */
  locked?: OuterManifest;
  /** The keys that opened it. Absent where this repo had opened it before. */
  openers?: string[];
}

export const NOTHING: Omit<Opened, "outer"> = { parts: [], recipientsHash: null };

const headOf = (fetched: RemoteHead, opened: Opened): BackupHead => ({
  ...fetched,
  commit: innerTipOf(opened),
  outer: opened.outer ?? undefined,
  strays: opened.strays,
});

export const wrongKey = (url: string) =>
  new Failure("key-wrong", {
    message: `${withoutCredentials(url)} is encrypted, and no key at hand opens it. Nothing was written or pushed.`,
  });

export async function chooseKeys(repo: Repository, { parts }: Outer, { identities, ask }: Keyring) {
  const openers = await findOpeners(repo, parts, identities);
  return openers.length > 0 || !ask ? openers : findOpeners(repo, parts, [await ask()]);
}

async function openHead(
  repo: Repository,
  { url }: Remote,
  keyring: Keyring,
  fetched: RemoteHead,
): Promise<BackupHead> {
  const known = readOpened(repo);
  if (known && known.outer === fetched.commit && (keyring.isRequired || known.parts.length > 0))
    return headOf(fetched, known);
  const remember = async (opened: Opened) => {
    await writeOpened(repo, opened);
    return headOf(fetched, opened);
  };
  const outer = fetched.commit === null ? null : await readOuter(repo, fetched.commit);
  if (!outer || fetched.commit === null) {
    if (!keyring.isRequired) {
      if (known) await writeOpened(repo, null);
      return fetched;
    }
    if (fetched.commit === null || (await isStarter(repo, fetched.commit)))
      return remember({ ...NOTHING, outer: fetched.commit });
    // The mark that an agent has moved out of a branch is in the clear, so that a machine with no key stops there too.
    const manifest = await repo.readManifest(fetched.commit).catch(() => null);
    if (manifest?.isMovedOut) refuseMoved(manifest);
    throw new Failure("remote-plain", {
      message: `${withoutCredentials(url)} should be an encrypted backup, and holds plain files. Nothing was written or pushed.`,
    });
  }
  const openers = await chooseKeys(repo, outer, keyring);
  if (openers.length === 0) {
    if (!keyring.mayStayLocked) throw wrongKey(url);
    return { ...fetched, commit: null, outer: fetched.commit, locked: outer.manifest };
  }
  const parts = await openParts(repo, outer, openers, known?.parts);
  const { recipientsHash } = outer.manifest;
  return {
    ...(await remember({ outer: fetched.commit, parts, recipientsHash, strays: outer.strays })),
    openers,
  };
}

const fetchOuter = (repo: Repository, remote: Remote, branch: string | undefined) =>
  fetchHead(repo, remote, branch, { offersOnlyFetched: true });

/** The head as it was before the agent moved out. A mark that replaced a branch has nothing below it, and stays. */
export async function belowMark(repo: Repository, head: RemoteHead): Promise<RemoteHead> {
  const manifest = head.commit ? await repo.readManifest(head.commit).catch(() => null) : null;
  const parent = manifest?.isMovedOut ? await repo.resolveCommit(`${head.commit}^`) : null;
  return { ...head, commit: parent ?? head.commit };
}

export async function fetchEncrypted(
  repo: Repository,
  remote: Remote & { readsBelowMark?: boolean },
  keyring: Keyring,
  branch?: string,
) {
  const head = await fetchOuter(repo, remote, branch);
  return openHead(
    repo,
    remote,
    keyring,
    remote.readsBelowMark ? await belowMark(repo, head) : head,
  );
}

export interface PushOptions {
  /** Leave the outer history behind, with all that its parts held. */
  startsAnew?: boolean;
  tags?: RefMove[];
}

export interface Proof {
  /** False if the remote refused the push, because it had moved on from the parent. */
  wasAccepted: boolean;
  /** By a fetch after the push. Only if this is the pushed commit is that backed up. */
  head: BackupHead;
}

interface Push extends PushOptions {
  commit: string;
  /** The inner tip that the remote must still have. */
  parent: Pick<RemoteHead, "commit" | "branch">;
}

export async function pushEncrypted(
  repo: Repository,
  remote: Remote,
  { keyring, writer }: { keyring: Keyring; writer: Writer },
  { commit, parent, startsAnew, tags }: Push,
): Promise<Proof> {
  const { branch } = parent;
  const before = readOpened(repo);
  if (!before || innerTipOf(before) !== parent.commit)
    return { wasAccepted: false, head: await fetchEncrypted(repo, remote, keyring, branch) };
  const base = startsAnew ? { ...NOTHING, outer: null } : before;
  const made = await writeOuterCommit(repo, commit, base, writer, keyring.identities);
  const { outer, parts, recipientsHash } = made;
  // Encrypted parts do not compress and have no deltas, and git would spend seconds on finding that out.
  const config = { ...remote.config, "pack.compression": "0", "core.bigFileThreshold": "100k" };
  const outcome = await pushChild(
    repo,
    { ...remote, config },
    outer,
    { commit: before.outer, branch },
    tags,
  );
  const fetched = await fetchOuter(repo, remote, branch);
  if (fetched.commit === outer) {
    await proveParts(repo, made, keyring.identities);
    await writeOpened(repo, { outer, parts, recipientsHash });
  }
  return {
    wasAccepted: outcome === "pushed",
    head: await openHead(repo, remote, keyring, fetched),
  };
}
