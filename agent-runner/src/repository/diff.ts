/** What one commit changed, line by line. */
import { CHANGES } from "./history.ts";
import type { Repository } from "./repository.ts";

export type Change = "added" | "modified" | "deleted";

export interface FileDiff {
  path: string;
  change: Change | "renamed";
  /** Its path before a rename. */
  from?: string | undefined;
  /** Unified hunks, from the first `@@`. Null for a binary file, and past the size limit. */
  lines: string[] | null;
}

async function readStart(repo: Repository, args: string[], mostBytes: number) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of repo.chunks(args)) {
    chunks.push(chunk);
    if ((size += chunk.length) > mostBytes) break;
  }
  return { text: Buffer.concat(chunks).toString("utf8"), isCut: size > mostBytes };
}

function hunksOf(patch: string): string[] {
  const start = patch.indexOf("\n@@ ");
  const hunks = start < 0 ? "" : patch.slice(start + 1);
  return hunks.split("\n").filter(Boolean);
}

function showArgs(commit: string, ...flags: string[]): string[] {
  // Among more files than this, git finds only the renames that changed nothing.
  return ["show", "--format=", ...CHANGES, "--find-renames", "-l200", ...flags, commit];
}

async function listChanged(repo: Repository, commit: string) {
  const listing = await repo.text(showArgs(commit, "--name-status", "-z"));
  const entries = listing.matchAll(/(?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0/g);
  return [...entries].map(([, from, letter, path = ""]) => ({ from, letter, path }));
}

/** For each file that the commit renamed, its old path by its new one. */
export async function readRenames(repo: Repository, commit: string): Promise<Map<string, string>> {
  const changed = await listChanged(repo, commit);
  return new Map(changed.flatMap(({ path, from }) => (from ? [[path, from]] : [])));
}

/** Names every changed file, and has the lines of those that fit in `mostBytes`. */
export async function readDiff(
  repo: Repository,
  commit: string,
  mostBytes: number,
): Promise<FileDiff[]> {
  const patchArgs = showArgs(commit, "--patch", "--no-ext-diff", "--no-textconv");
  const { text, isCut } = await readStart(repo, patchArgs, mostBytes);
  // Not by /^/m, which also matches after a carriage return inside a note's line.
  const patches = `\n${text}`.split("\ndiff --git ").slice(1, isCut ? -1 : undefined);
  return (await listChanged(repo, commit)).map(({ from, letter, path }) => {
    // A file that became a link, or the reverse, is a deletion and then an addition.
    const own = patches.splice(0, letter === "T" ? 2 : 1);
    const isText = own.length > 0 && !own.some((patch) => patch.includes("\nBinary files "));
    return {
      path,
      from,
      change: from ? "renamed" : letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
      lines: isText ? own.flatMap(hunksOf) : null,
    };
  });
}
