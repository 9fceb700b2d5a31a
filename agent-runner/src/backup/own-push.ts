/** Pushes that are no run's, and that leave the tip's files as they are. The caller holds the agent's lock. */
import type { RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import { committerOf } from "../machine/membership.ts";
import { PendingCommit, type Sign } from "../repository/commit.ts";
import { formatMessage } from "../repository/message.ts";
import type { Repository } from "../repository/repository.ts";
import { openCache } from "./cache.ts";
import { listAgentFiles, readSources } from "./read.ts";
import { fetchTip, pushCommit } from "./remote.ts";
import type { RunRequest } from "./request.ts";
import { loadState } from "./state.ts";
import { acceptTip } from "./tip.ts";

export function authorshipOf(request: RunRequest) {
  const time = request.now();
  return { time, message: formatMessage(time), committerEmail: committerOf(request) };
}

export async function commitTree(
  request: RunRequest,
  repo: Repository,
  { parent, tree, contents = [] }: { parent: string | null; tree: Tree; contents?: Buffer[] },
  sign?: Sign,
): Promise<string> {
  const pending = new PendingCommit(repo);
  try {
    for (const content of contents) await pending.addContent(content);
    return (await pending.write({ parent, tree, ...authorshipOf(request) }, sign)).commit;
  } finally {
    await pending.flush();
  }
}

/**
 * Puts the disk's version of these files into the history, in one push with a snapshot that has the
 * tip's files again. Returns those that the guards let through and the remote now has.
 */
export async function keepInHistory(request: RunRequest, paths: RawPath[]): Promise<RawPath[]> {
  const { repo } = await openCache(request.home, request.config.name);
  const head = await fetchTip(request, repo, loadState(request).seen?.branch);
  await acceptTip(request, repo, head);
  if (head.commit === null) return [];
  const into = new PendingCommit(repo);
  const from = { repo, commit: head.commit };
  const { tip, snapshot } = await readSources(request, listAgentFiles(request), from, {
    into,
    ifLacking: "go-on",
  }).finally(() => into.flush());
  const wanted = new Set(paths);
  const kept = [...snapshot.files].filter(([path]) => wanted.has(path));
  if (kept.length === 0) return [];
  const parent = await commitTree(request, repo, {
    parent: head.commit,
    tree: new Map([...tip, ...kept]),
  });
  const commit = await commitTree(request, repo, { parent, tree: tip });
  const proof = await pushCommit(request, repo, commit, head);
  return proof.head.commit === commit ? kept.map(([path]) => path) : [];
}
