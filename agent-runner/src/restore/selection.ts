/** `--only`: a file or folder, by its path in the backup, within its source, or on disk. */
import { posix } from "node:path";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import { resolvePath } from "../machine/home.ts";
import type { Entry } from "../placement/contents.ts";
import { chooseTargets, type Situation } from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import { unescapePath } from "../protocol/layout.ts";
import { printable, shortCommit } from "../protocol/text.ts";
import type { Repository } from "../repository/repository.ts";
import { databaseOf } from "../sources/sqlite-format.ts";

/** As paths are printed, so that one pasted from memkeep's output is found. */
const spelled = (text: string) => printable(text).normalize();

export const tidyPath = (typed: string) => posix.normalize(typed).replace(/(?<=.)\/+$/, "");

/** The chosen entries' paths in the repo, by the first reading of `typed` that finds any. */
function select(situation: Situation, typed: string): Set<RawPath> {
  const {
    home,
    contents: { entries },
    sources,
  } = situation;
  const [onDisk, targets] = [resolvePath(typed, home.userDir), chooseTargets(situation, [])];
  const isUnder = (folder: string, path: string) => isWithin(spelled(path), spelled(folder));
  const isNamed = (path: RawPath) => isUnder(tidyPath(typed), toTextPath(path));
  const readings: (() => Entry[])[] = [
    () => entries.filter(({ stored }) => isNamed(stored) || isNamed(unescapePath(stored))),
    () => sources.flatMap((source) => source.entries.filter(({ path }) => isNamed(path))),
    () =>
      targets.flatMap(({ source, path: target }) =>
        source.entries.filter(({ path }) =>
          isUnder(onDisk, source.file ? target : `${target}/${toTextPath(path)}`),
        ),
      ),
  ];
  for (const read of readings) {
    const found = read();
    if (found.length > 0) return new Set(found.map(({ stored }) => stored));
  }
  return new Set();
}

/** Tells which paths of the repo are asked for. A database's side files go with it. */
export async function readSelection(situation: Situation, repo: Repository) {
  const {
    request: { only },
    contents: { commit },
  } = situation;
  if (only === undefined) return () => true;
  const selected = select(situation, only);
  if (selected.size > 0)
    return (stored: RawPath) => selected.has(stored) || selected.has(databaseOf(stored) ?? "");
  const holder = await repo.findLastHolder(commit, tidyPath(only));
  throw new Failure("restore-not-found", {
    message: `The backup has no ${only} in ${shortCommit(commit)}.`,
    remedy: holder
      ? `It was deleted earlier. Add --at ${shortCommit(holder)} for its last version.`
      : "Give its path in the backup, such as memory/MEMORY.md. --dry-run lists the files.",
  });
}
