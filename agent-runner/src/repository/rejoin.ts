/** Joins a history that a remote lost to the one that it has now, so that a plain push brings it back. */
import { foldersOf, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import { isUserFile } from "../protocol/layout.ts";
import { formatCommitter, type Authorship } from "./commit.ts";
import { BY_MEMKEEP, listLog, rangeOf, SNAPSHOTS } from "./history.ts";
import type { Repository } from "./repository.ts";
import { listStandIns } from "./stand-ins.ts";

/** The snapshots that `tip` has and `since` lacks, oldest first. */
export async function listOwn(repo: Repository, tip: string, since: string | null) {
  const flags = ["--first-parent", "--reverse", "--end-of-options"];
  return (await repo.text(["rev-list", ...flags, ...rangeOf({ tip, since })])).match(/\w+/g) ?? [];
}

/** How many snapshots of `lost` the history of `tip` lacks. */
export async function countLost(repo: Repository, lost: string, tip: string | null) {
  return (await listOwn(repo, lost, tip)).length;
}

function writeCommit(repo: Repository, content: string): Promise<string> {
  const input = Buffer.from(content, "latin1");
  return repo.text(["hash-object", "-t", "commit", "-w", "--stdin"], { input });
}

/** A commit with the same time, committer and message on other parents. It keeps its files unless given a `tree`. */
export async function replay(repo: Repository, commit: string, parents: string[], tree?: string) {
  const content = (await repo.output(["cat-file", "commit", commit])).toString("latin1");
  const [, ownTree, rest] = /^tree (\w+)\n(?:parent \w+\n)*(.*)$/s.exec(content) ?? [];
  const family = parents.map((parent) => `parent ${parent}\n`).join("");
  return writeCommit(repo, `tree ${tree ?? ownTree}\n${family}${rest}`);
}

/**
 * Returns a commit with the files of `tip`. Along its first parents lie the snapshots since the
 * loss, and then the lost ones. Its second parent is `tip`, so pushing it rewrites nothing.
 * Where the host has brought back older snapshots, copies of the lost ones go on top of those, and
 * `lost` is a third parent.
 */
export async function rejoin(
  repo: Repository,
  joint: Authorship & { lost: string; tip: string },
): Promise<string> {
  const { lost, tip, message } = joint;
  const list = (from: string, since: string) =>
    listLog(repo, rangeOf({ tip: from, since }), ["--first-parent", "--reverse"], {
      details: "%ct %ce %B",
    });
  const [gone, kept] = [await list(lost, tip), await list(tip, lost)];
  const firstNewer = kept.findIndex(({ at }) => at >= (gone[0]?.at ?? 0));
  const older = firstNewer < 0 ? kept : kept.slice(0, firstNewer);
  // The copy of a snapshot that has stand-ins must not hide the real one.
  const hasStandIns = (await listStandIns(repo, tip)).length > 0;
  const real = new Set(hasStandIns ? gone.map(({ details }) => details) : []);
  const newer = kept.slice(older.length, -1).filter(({ details }) => !real.has(details));
  let parent = older.at(-1)?.commit ?? lost;
  for (const { commit } of older.length > 0 ? [...gone, ...newer] : newer)
    parent = await replay(repo, commit, [parent]);
  const who = formatCommitter(joint);
  const header = [`tree ${await repo.treeIdOf(tip)}`, `parent ${parent}`, `parent ${tip}`];
  if (older.length > 0) header.push(`parent ${lost}`);
  header.push(`author ${who}`, `committer ${who}`);
  return writeCommit(repo, `${header.join("\n")}\n\n${message}`);
}

/**
 * The files of `lost` in versions that the history of `tip` has not had since the two parted. `untouched` can
 * simply come back. `contested` are those that have changed in the history of `tip` too.
 */
export async function findUnseen(repo: Repository, lost: string, tip: string) {
  const changes = (await listLog(repo, [tip, `^${lost}`], SNAPSHOTS)).flatMap(
    ({ changes }) => changes,
  );
  const seen = new Set(changes.flatMap(({ before, after }) => [before?.id, after?.id]));
  const touched = new Set(changes.map(({ path }) => path));
  const today = await repo.readTree(tip);
  const unseen = [...(await repo.readTree(lost))].filter(
    ([path, { id }]) => isUserFile(path) && today.get(path)?.id !== id && !seen.has(id),
  );
  const folders = new Set([...today.keys()].flatMap(foldersOf));
  const isFree = (path: RawPath) =>
    !touched.has(path) &&
    !folders.has(path) &&
    !foldersOf(path).some((folder) => today.has(folder));
  return {
    untouched: unseen.filter(([path]) => isFree(path)),
    contested: unseen.flatMap(([path]) => (isFree(path) ? [] : toTextPath(path))),
  };
}

/** If `commit` is in the history of `tip` only by a `rejoin`: the files from where the two had parted. */
export async function readBeforeRewind(repo: Repository, tip: string, commit: string) {
  const flags = ["--merges", "--parents", ...BY_MEMKEEP];
  const joints = await repo.text(["rev-list", ...flags, tip, "--not", commit]);
  for (const [, first, kept, lost = first] of joints.split("\n").map((line) => line.split(" "))) {
    if (!lost || !kept || (await repo.descendsFrom(kept, commit))) continue;
    if (!(await repo.descendsFrom(lost, commit))) continue;
    if (!(await repo.shareHistory(kept, commit))) return new Map() as Tree;
    return repo.readTree(await repo.text(["merge-base", kept, commit]));
  }
  return null;
}
