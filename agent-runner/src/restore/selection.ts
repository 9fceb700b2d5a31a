/** `--only`: a file or folder, by its path in the backup, within its source, or on disk. Pure. */
import { posix } from "node:path";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { Entry } from "../placement/contents.ts";
import type { StoredSource } from "../placement/stored-sources.ts";
import type { Target } from "../placement/targets.ts";
import { unescapePath } from "../protocol/layout.ts";
import { printable } from "../protocol/text.ts";

export interface Choices {
  entries: Entry[];
  sources: StoredSource[];
  targets: Target[];
}

/** As paths are printed, so that one pasted from memkeep's output is found. */
const spelled = (text: string) => printable(text).normalize();

export const tidyPath = (typed: string) => posix.normalize(typed).replace(/(?<=.)\/+$/, "");

/** The chosen entries' paths in the repo, by the first reading of `typed` that finds any. */
export function select(typed: string, onDisk: string, choices: Choices): Set<RawPath> {
  const { entries, sources, targets } = choices;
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
