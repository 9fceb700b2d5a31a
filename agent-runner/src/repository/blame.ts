import type { Repository } from "./repository.ts";

export interface BlamedLine {
  /** When its commit was made, by the committer's clock, in ms. */
  at: number;
  /** That commit added the file. */
  isFirstVersion: boolean;
}

/**
 * When each line of a file last changed. Moving a line, indenting it or renaming the file does not
 * count. Empty where git cannot be given the path, as with a name that is not UTF-8.
 */
export async function blame(repo: Repository, commit: string, path: string): Promise<BlamedLine[]> {
  // Git's default overlooks the move of a line with fewer than 20 letters.
  const flags = ["--incremental", "--no-textconv", "-w", "-M5"];
  const result = await repo.run(["blame", ...flags, commit, "--", path]);
  if (result.status !== 0) return [];
  const lines: BlamedLine[] = [];
  const times = new Map<string, number>();
  for (const entry of result.stdout.toString("latin1").split(/^filename .*\n/m)) {
    const [, id, first, count] = /^([0-9a-f]{40}) \d+ (\d+) (\d+)/.exec(entry) ?? [];
    if (!id) continue;
    // Git describes a commit only the first time that it names it.
    const seconds = /^committer-time (\d+)/m.exec(entry)?.[1];
    if (seconds) times.set(id, Number(seconds) * 1000);
    const blamed = { at: times.get(id) ?? Infinity, isFirstVersion: !/^previous /m.test(entry) };
    for (let line = 0; line < Number(count); line++) lines[Number(first) - 1 + line] = blamed;
  }
  return lines;
}
