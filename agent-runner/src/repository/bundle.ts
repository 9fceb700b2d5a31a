/** A history as one file, which `git clone` and `git fetch` take in place of a remote. */
import fs from "node:fs";
import type { Repository } from "./repository.ts";

const SIGNATURE = "# v2 git bundle\n";

export function isBundle(file: string): boolean {
  const start = Buffer.alloc(SIGNATURE.length);
  try {
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      fs.readSync(descriptor, start);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return false;
  }
  return /^# v\d git bundle\n$/.test(start.toString("latin1"));
}

/**
 * `git bundle` can name only refs that the repo has, so this is written as gitformat-bundle(5) has it. Git
 * ignores the comment on a prerequisite.
 */
export function bundleHeader(refs: Record<string, string>, needs?: string | null, comment = "") {
  const lines = Object.entries(refs).map(([ref, id]) => `${id} ${ref}\n`);
  return Buffer.from(`${SIGNATURE}${needs ? `-${needs} ${comment}\n` : ""}${lines.join("")}\n`);
}

/** A commit and its history, as the branch main. The repo is only read. */
export async function* streamBundle(repo: Repository, commit: string): AsyncGenerator<Buffer> {
  await repo.leftOut?.fetchAll();
  yield bundleHeader({ HEAD: commit, "refs/heads/main": commit });
  const flags = ["--quiet", "--revs", "--stdout", "--delta-base-offset"];
  yield* repo.chunks(["pack-objects", ...flags], `${commit}\n`);
}

/** Writes a commit and its history to a file, as the branch set-aside. */
export async function writeBundle(repo: Repository, commit: string, file: string): Promise<void> {
  const ref = "refs/heads/set-aside";
  fs.rmSync(`${file}.lock`, { force: true });
  await repo.setRefs({ [ref]: commit });
  await repo.output(["bundle", "create", "--progress", file, ref]);
  await repo.setRefs({ [ref]: null });
}

/** Takes in a bundle's objects and no ref, and returns its tip. Throws if it is damaged. */
export async function takeInBundle(repo: Repository, file: string): Promise<string> {
  const refs = await repo.text(["bundle", "unbundle", file]);
  return /^(\w+) HEAD$/m.exec(refs)?.[1] ?? refs.slice(0, 40);
}
