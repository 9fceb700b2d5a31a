/** A history as one file, which `git clone` and `git fetch` take in place of a remote. */
import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Repository } from "./repository.ts";

const SIGNATURE = "# v2 git bundle\n";
const WHOLE_PACK = ["--revs", "--stdout", "--delta-base-offset"];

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
  yield* repo.chunks(["pack-objects", "--quiet", ...WHOLE_PACK], `${commit}\n`);
}

/**
 * Writes a commit and its history to a file, as the branch set-aside. What the repo has of `original` goes in
 * too, under no ref, so the ids that a history had before it got stand-ins can still be read.
 */
export async function writeBundle(
  repo: Repository,
  { commit, original }: { commit: string; original: string },
  file: string,
): Promise<void> {
  // Staged in the repo, whose housekeeping removes what a crash leaves.
  const staged = `${repo.dir}/set-aside.tmp`;
  const header = bundleHeader({ "refs/heads/set-aside": commit });
  fs.writeFileSync(staged, header, { mode: 0o600 });
  const args = ["pack-objects", "--progress", ...WHOLE_PACK, "--missing=allow-any"];
  const pack = repo.chunks(args, `${commit}\n${original}\n`);
  await pipeline(pack, fs.createWriteStream(staged, { flags: "a", flush: true }));
  fs.renameSync(staged, file);
}

/** Takes in a bundle's objects and no ref, and returns its tip. Throws if it is damaged. */
export async function takeInBundle(repo: Repository, file: string): Promise<string> {
  const refs = await repo.text(["bundle", "unbundle", file]);
  return /^(\w+) HEAD$/m.exec(refs)?.[1] ?? refs.slice(0, 40);
}
