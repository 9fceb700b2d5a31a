/**
 * What a shared agent takes unasked. Memory is what an agent believes, so that is only what a member
 * has vouched for: the files of the newest commit that a member signed. That commit lists each path with a
 * change that no member has accepted, and keeps the path's accepted version apart.
 */
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import { isSameEntry, type Tree, type TreeEntry } from "../git/tree.ts";
import { isUserFile } from "../protocol/layout.ts";
import {
  findSigner,
  followChain,
  listMembers,
  type Chain,
  type SignedCommit,
  type Signer,
} from "../protocol/members.ts";
import { isSameVersion, listDiffering, put, withVersions, type Base } from "./base.ts";
import type { History, Scan, Tip } from "./ports.ts";
import { reconcile, type Reconciled } from "./reconcile.ts";

export const ACCEPTED = ".memkeep/accepted/";
const acceptedPathOf = (path: RawPath) => asRawPath(ACCEPTED + path);

/** What one machine has pinned. It only ever moves forward, whatever becomes of the history. */
export interface Pinned extends Signer {
  chain: Chain;
  vouched: { commit: string; waiting: RawPath[] } | null;
  serial: number;
  examined: { commit: string; hasVouched: boolean } | null;
  /** The versions that the owner has pulled, from before they are written until a run has signed them. */
  pulled: { path: RawPath; version: TreeEntry | null }[];
}

/** The commits that `tip` has and `since` lacks. Without `since`, all of them. */
export interface Range {
  tip: string;
  since: string | null;
}

export interface SignedHistory extends Pick<History, "has" | "descendsFrom" | "readTree"> {
  /** Each list of members that a commit has brought, the oldest first. */
  walkLists(range: Range): AsyncIterable<{ chain: Chain }>;
  /** The newest first. */
  listSigned(range: Range): Promise<SignedCommit[]>;
  readWaiting(commit: string): Promise<RawPath[]>;
}

/** Every version of the list counts, so a commit that hides a removal hides nothing. */
export async function examine<Own extends Pinned>(
  history: SignedHistory,
  before: Own,
  tip: string,
): Promise<Own> {
  const last = before.examined?.commit;
  if (last === tip) return before;
  const range = { tip, since: last && (await history.has(last)) ? last : null };
  let { chain, vouched, serial } = before;
  for await (const shown of history.walkLists(range))
    chain = followChain(chain, shown.chain, before);
  const members = listMembers(chain).filter(({ role }) => role === "member");
  const found = (await history.listSigned(range))
    .map((signed) => ({ ...signed, serial: signed.signature?.serial ?? -1 }))
    // A commit with a lower serial is an old one, which somebody has made the tip again.
    .filter((signed) => signed.serial >= before.serial)
    .sort((a, b) => b.serial - a.serial)
    .find((signed) => findSigner(before.agentId, members, signed));
  if (found) {
    vouched = { commit: found.commit, waiting: await history.readWaiting(found.commit) };
    serial = found.serial;
  }
  const hasVouched = !!found || (!!vouched && (await history.descendsFrom(tip, vouched.commit)));
  return { ...before, chain, vouched, serial, examined: { commit: tip, hasVouched } };
}

/** The files that members have vouched for. Null if this machine no longer has their commit. */
export async function readAccepted(
  history: SignedHistory,
  { vouched }: Pinned,
  tip: Pick<Tip, "commit" | "tree">,
): Promise<Tree | null> {
  const isTip = vouched?.commit === tip.commit;
  if (!vouched || !(isTip || (await history.has(vouched.commit)))) return null;
  const tree = isTip ? new Map(tip.tree) : await history.readTree(vouched.commit);
  for (const path of vouched.waiting) put(tree, path, tree.get(acceptedPathOf(path)));
  return tree;
}

export const listUnaccepted = (tip: Tree, accepted: Tree) =>
  listDiffering(tip, accepted).filter(isUserFile);

/** Those that the disk has really taken in. */
export const listPulled = ({ pulled }: Pinned, base: Base) =>
  pulled.flatMap(({ path, version }) =>
    isSameVersion(base.get(path), version ?? undefined) ? path : [],
  );

export const withPulled = <Own extends Pinned>(pinned: Own, paths: RawPath[], tip: Tree): Own => ({
  ...pinned,
  pulled: [...pinned.pulled, ...paths.map((path) => ({ path, version: tip.get(path) ?? null }))],
});

export interface Vouching {
  pinned: Pinned;
  scan: Scan;
  tip: Tip;
  /** Of the disk with that tip. */
  reconciled: Reconciled;
  /** The paths whose waiting change the owner has just rejected. */
  rejected: RawPath[];
}

/**
 * Building on a change does not vouch for it. So a member reconciles its disk a second time, with the
 * accepted files, and whatever comes out otherwise than in `tree` waits. It adds those versions to `tree`.
 * `vouched` are the files that members had vouched for before.
 */
export async function keepAccepted(
  history: History & SignedHistory,
  { pinned, scan, tip, reconciled, rejected }: Vouching,
  tree: Tree,
): Promise<{ waiting: RawPath[]; contents: Buffer[]; vouched: Tree | null }> {
  const vouched = tip.commit === null ? null : await readAccepted(history, pinned, tip);
  const accepted: Tree = vouched ?? new Map<never, never>();
  // At the first invitation, and after a rewind, the history has no signed commit to go by.
  const goesByDisk = !vouched || !pinned.examined?.hasVouched;
  const paths = new Set(listUnaccepted(tip.tree, accepted));
  if (goesByDisk) for (const path of reconciled.waiting) paths.add(path);
  if (paths.size === 0) return { waiting: [], contents: [], vouched };

  const decided = goesByDisk ? paths : [...rejected, ...listPulled(pinned, reconciled.base)];
  const base = withVersions(reconciled.base, decided, accepted);
  const standingOf = (path: RawPath) => (paths.has(path) ? scan.standingOf(path) : "unknown");
  const next = await reconcile(history, { ...scan, standingOf }, { ...tip, tree: accepted }, base);
  const copies = [...reconciled.copies, ...next.copies].filter(([, original]) =>
    paths.has(original),
  );
  const waiting = [...new Set([...paths, ...copies.map(([copy]) => copy)])]
    .filter((path) => !isSameEntry(next.tree.get(path), tree.get(path)))
    .sort();
  const contents = [...next.contents.values()];
  for (const path of waiting) {
    const version = next.tree.get(path);
    put(tree, acceptedPathOf(path), version);
    const isNew =
      !isSameEntry(version, accepted.get(path)) && isSameEntry(version, scan.files.get(path));
    const content = isNew && (await scan.read(path));
    if (content) contents.push(content);
  }
  return { waiting, contents, vouched };
}

/** These paths' tip and base stay, and they are not written. */
export function withUnknown<Side extends Scan>(scan: Side, paths: Iterable<RawPath>): Side {
  const unknown = new Set(paths);
  return { ...scan, standingOf: (path) => (unknown.has(path) ? "unknown" : scan.standingOf(path)) };
}
