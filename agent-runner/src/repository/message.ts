/**
 * The messages of commits. A snapshot's has a random mark, and the outer commit of an encrypted backup names
 * the marks of the snapshots that it carries. That ties the two together without telling the host anything.
 */
import { randomInt } from "node:crypto";
import { listLog, rangeOf } from "./history.ts";
import type { Repository } from "./repository.ts";

export function formatMessage(time: Date): string {
  return `${time.toISOString().replace(/\.\d+Z$/, "Z")}\n\nMemkeep-Mark: ${randomInt(2 ** 47)}\n`;
}

/** For git and for RegExp alike. Stored snapshots of format 2 call their mark a serial. */
const markPattern = (mark: string) => `^Memkeep-(Mark|Serial): (${mark})$`;
const CARRIES = "Memkeep-Carries: ";

export const markOf = (message: string) =>
  new RegExp(markPattern("[0-9]+"), "m").exec(message)?.[2];

/** The merge of a put-back names each snapshot that it returns, so that a dashboard with no key sees them come back. */
export async function formatOuterMessage(repo: Repository, tip: string, since: string | null) {
  const isMerge = since !== null && (await repo.has(`${tip}^2`));
  const [range, flag] = isMerge ? [rangeOf({ tip, since }), "--first-parent"] : [[tip], "-1"];
  const carried = await listLog(repo, range, [flag], { details: "%B" });
  const lines = carried
    .flatMap(({ details }) => markOf(details) ?? [])
    .map((mark) => `${CARRIES}${mark}\n`);
  return `Encrypted backup\n${lines.length > 0 ? `\n${lines.join("")}` : ""}`;
}

/** The newest commit with such a line in its message. */
async function findByLine(repo: Repository, revisions: string[], pattern: string) {
  const flags = ["-1", "--extended-regexp", `--grep=${pattern}`];
  return (await listLog(repo, revisions, flags, { details: "%B" })).at(0);
}

/** A commit that was made elsewhere carries what the one before it did. */
async function readCarriedMark(repo: Repository, commit: string): Promise<string | undefined> {
  const carrier = await findByLine(repo, [commit], `^${CARRIES}`);
  return new RegExp(`^${CARRIES}(\\d+)$`, "m").exec(carrier?.details ?? "")?.[1];
}

/** Whether the outer history of `head` says that it has the snapshot of a lost outer commit again. */
export async function isCarriedAgain(repo: Repository, head: string, lost: string) {
  const mark = await readCarriedMark(repo, lost);
  return !!mark && !!(await findByLine(repo, [head, `^${lost}`], `^${CARRIES}${mark}$`));
}

/** The commit in the history of `tip` that a revision names. A run of an encrypted backup names the outer commit. */
export async function findSnapshot(repo: Repository, tip: string, revision: string) {
  const commit = await repo.resolveCommit(revision);
  if (commit === null || (await repo.descendsFrom(tip, commit))) return commit;
  const mark = await readCarriedMark(repo, commit);
  return (mark && (await findByLine(repo, [tip], markPattern(mark)))?.commit) || null;
}
