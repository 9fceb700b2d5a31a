import { existsSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { AGENT_BRANCHES, branchOf } from "../protocol/remote-url.ts";
import { REMOTE_NAME, runTransfer, type Remote } from "./connection.ts";
import type { GitResult } from "./process.ts";
import { diagnose } from "./remote-failure.ts";
import { BareRepo } from "./repo.ts";

export type { Remote };

export interface RemoteHead {
  /** Null when the remote is empty. */
  commit: string | null;
  branch: string;
  /** False when the remote's HEAD names no branch, so that a plain clone would be empty. */
  isDefault: boolean;
}

const FALLBACK_BRANCH = "main";

const FETCH = [
  "fetch",
  "--progress",
  "--no-tags",
  "--no-recurse-submodules",
  "--no-auto-gc",
  "--no-write-fetch-head",
];
/** Otherwise git tells the host of every commit that the repo has, also the inner ones of an encrypted backup. */
const OFFER_ONLY_FETCHED = "--negotiation-tip=refs/remote/*";
const FETCHED_HEAD = "refs/remote/head";

function transferIn(repo: BareRepo, remote: Remote, args: string[]): Promise<GitResult> {
  return runTransfer(remote, [`--git-dir=${repo.dir}`, ...args]);
}

/** Returns git's output, or throws why the transfer failed. */
function succeeded(command: string, remote: Remote, result: GitResult): string {
  if (result.status !== 0) throw diagnose(command, remote, result);
  return result.stdout.toString("utf8");
}

/**
 * Fetches into `refs/remote/`, and says where the backup's branch is. Of a remote that names a branch it
 * fetches nothing else. Otherwise the backup is on the default branch, and finding that takes a second
 * connection if the remote is empty or `knownBranch` does not settle a tie.
 */
export async function fetchHead(
  repo: BareRepo,
  remote: Remote,
  knownBranch?: string,
  { offersOnlyFetched = false } = {},
): Promise<RemoteHead> {
  const args = [...FETCH, "--prune", REMOTE_NAME];
  if (offersOnlyFetched) args.push(OFFER_ONLY_FETCHED);
  if (remote.filter) args.push(`--filter=${remote.filter}`);
  const named = branchOf(remote.url);
  if (named !== undefined) return fetchBranch(repo, remote, named, args);
  // HEAD is given as a pattern, because git fails if a plain name matches nothing, as in an empty remote.
  args.push("+HEAD*:refs/remote/head*", "+refs/heads/*:refs/remote/heads/*");
  // A bundle that was made of one agent's branch has that branch for its default.
  const isBundle =
    remote.url.startsWith("/") && existsSync(remote.url) && statSync(remote.url).isFile();
  if (!isBundle) args.push(`^refs/heads/${AGENT_BRANCHES}*`);
  succeeded("fetch", remote, await transferIn(repo, remote, args));

  const { head, branches } = await readFetched(repo);
  if (head && ![...branches.values()].includes(head)) {
    const { branch } = await listHead(remote);
    if (branch) return { commit: head, branch, isDefault: true };
  }
  if (branches.size === 0) {
    return { commit: null, branch: await findUnbornBranch(repo, remote), isDefault: true };
  }
  const atHead = [...branches.keys()].filter((name) => branches.get(name) === head);
  let branch = atHead.length === 1 ? atHead[0] : atHead.find((name) => name === knownBranch);
  if (atHead.length > 1) branch ??= (await listHead(remote)).branch ?? atHead[0];
  branch ??= [knownBranch, FALLBACK_BRANCH, "master", ...branches.keys()].find(
    (name) => name !== undefined && branches.has(name),
  );
  branch ??= FALLBACK_BRANCH;
  return { commit: branches.get(branch) ?? null, branch, isDefault: atHead.length > 0 };
}

/** Fetches the objects of every ref but this branch, or `only` of some, and keeps none of the refs. */
export async function fetchRefs(repo: BareRepo, remote: Remote, branch: string, only = ["refs/*"]) {
  const refspecs = only.map((name) => `+${name}:${name.replace("refs/", "refs/listed/")}`);
  const args = [...FETCH, "--prune", OFFER_ONLY_FETCHED, REMOTE_NAME, ...refspecs];
  succeeded("fetch", remote, await transferIn(repo, remote, args));
  const listed = await repo.readRefs("refs/listed");
  await repo.deleteRefs("refs/listed");
  const refs = Array.from(listed, ([ref, id]) => ({ name: ref.replace("/listed", ""), id }));
  return refs.filter(({ name }) => name !== `refs/heads/${branch}`);
}

/** Fetches objects by their ids, with all that they lead to, and sets no ref. */
export async function fetchObjects(repo: BareRepo, remote: Remote, ids: string[]): Promise<void> {
  succeeded("fetch", remote, await transferIn(repo, remote, [...FETCH, REMOTE_NAME, ...ids]));
}

/** By its exact name, since a pattern for `agents/api` would bring `agents/api-2` too. */
async function fetchBranch(repo: BareRepo, remote: Remote, branch: string, fetch: string[]) {
  const at = (commit: string | null): RemoteHead => ({ commit, branch, isDefault: true });
  if (remote.listed && remote.listed === (await readFetched(repo)).head) return at(remote.listed);
  const result = await transferIn(repo, remote, [
    ...fetch,
    `+refs/heads/${branch}:${FETCHED_HEAD}`,
  ]);
  if (result.status !== 0 && result.stderr.includes("couldn't find remote ref")) {
    await repo.setRefs({ [FETCHED_HEAD]: null });
    return at(null);
  }
  succeeded("fetch", remote, result);
  return at((await readFetched(repo)).head ?? null);
}

/** From the refs and not from FETCH_HEAD, which git leaves empty on a full disk without a word. */
async function readFetched(repo: BareRepo) {
  const refs = await repo.readRefs("refs/remote/");
  const branches = new Map<string, string>();
  for (const [ref, commit] of refs) {
    const branch = /^refs\/remote\/heads\/(.+)/s.exec(ref)?.[1];
    if (branch) branches.set(branch, commit);
  }
  return { head: refs.get(FETCHED_HEAD), branches };
}

/** Only `git clone` learns which branch an empty remote will show once it has one. */
async function findUnbornBranch(repo: BareRepo, remote: Remote): Promise<string> {
  const probe = path.join(repo.dir, "probe");
  const remove = () => rmSync(probe, { recursive: true, force: true });
  remove();
  try {
    const flags = ["--bare", "--no-local", "--template=", "--progress"];
    const config = {
      ...remote.config,
      "init.defaultBranch": FALLBACK_BRANCH,
      // Before 2.38.2, git refuses --origin beside --bare.
      "clone.defaultRemoteName": REMOTE_NAME,
    };
    const args = (source: string[]) => ["clone", ...flags, ...source, probe];
    succeeded("fetch", remote, await runTransfer({ ...remote, config }, args));
    const head = await new BareRepo(probe).text(["symbolic-ref", "HEAD"]);
    return head.replace(/^refs\/heads\//, "");
  } finally {
    remove();
  }
}

/** The id of each of the repo's refs that fits a pattern, without fetching anything. */
export async function listRefs(remote: Remote, ...patterns: string[]) {
  const result = await runTransfer(remote, ["ls-remote", REMOTE_NAME, ...patterns]);
  const lines = succeeded("fetch", remote, result).matchAll(/^(\w+)\t(.+)$/gm);
  return new Map(Array.from(lines, ([, id = "", name = ""]) => [name, id]));
}

/** Where the backup's branch is, without fetching anything. Nulls for an empty remote. */
export async function listHead(remote: Remote) {
  const branch = branchOf(remote.url);
  const ref = `refs/heads/${branch}`;
  if (branch) return { commit: (await listRefs(remote, ref)).get(ref) ?? null, branch };
  const result = await runTransfer(remote, ["ls-remote", "--symref", REMOTE_NAME, "HEAD"]);
  const listing = succeeded("fetch", remote, result);
  return {
    commit: /^(\w+)\tHEAD$/m.exec(listing)?.[1] ?? null,
    branch: /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1] ?? null,
  };
}

/** Hosts check for write access before any ref is named, so a push of nothing is proof enough. */
export async function tryPush(repo: BareRepo, remote: Remote): Promise<Error | null> {
  const args = ["push", "--dry-run", "--no-verify", REMOTE_NAME, "refs/none/*:refs/none/*"];
  const result = await transferIn(repo, remote, args);
  const isLetIn = result.status === 0 || result.stderr.includes("No refs in common");
  return isLetIn ? null : diagnose("push", remote, result);
}

const MIB_IN = { KiB: 1 / 1024, MiB: 1, GiB: 1024 };
/** What the buffers of ssh or curl, and of the socket, can hold. */
const BUFFERED_MIB = 4;
const IDLE_LIMITS_PER_MIB = 2;

/** Git counts bytes as written once a buffer has them, and is silent while a slow link drains it. */
function patienceWithPush(stderr: string): number {
  const [, amount, unit] = [...stderr.matchAll(/, ([\d.]+) ([KMG]iB) \|/g)].at(-1) ?? [];
  const written = unit ? Number(amount) * MIB_IN[unit as keyof typeof MIB_IN] : 0;
  return 1 + Math.min(written, BUFFERED_MIB) * IDLE_LIMITS_PER_MIB;
}

export type RefMove = Record<"name" | "id" | "to", string>;

/**
 * Pushes a child of `head`, unless the branch has moved. Without the lease, a push would bring back
 * commits that the owner has purged. The `tags` move with the branch, or nothing does.
 */
export async function pushChild(
  repo: BareRepo,
  remote: Remote,
  commit: string,
  head: Pick<RemoteHead, "commit" | "branch">,
  tags: RefMove[] = [],
): Promise<"pushed" | "moved"> {
  const ref = `refs/heads/${head.branch}`;
  const flags = ["--progress", "--no-verify", "--no-follow-tags", "--no-recurse-submodules"];
  const moves = [{ name: ref, id: head.commit ?? "", to: commit }, ...tags];
  if (tags.length > 0) flags.push("--atomic");
  flags.push(...moves.map(({ name, id }) => `--force-with-lease=${name}:${id}`));
  const args = ["push", ...flags, REMOTE_NAME, ...moves.map(({ name, to }) => `${to}:${name}`)];
  const result = await transferIn(repo, { ...remote, patience: patienceWithPush }, args);
  const hasMoved =
    /\(stale info\)|is at \w+ but expected|reference already exists|incorrect old value/;
  if (result.status !== 0 && hasMoved.test(result.stderr)) return "moved";
  succeeded("push", remote, result);
  return "pushed";
}
