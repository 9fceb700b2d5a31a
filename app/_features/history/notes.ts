/** What an agent's page shows of its newest snapshot: its notes, and the files that have two versions. */
import { structuredPatch } from "diff";
import { isConflictCopy, originalOf } from "memkeep/protocol/conflicts";
import type { Notice } from "memkeep/protocol/report";
import { listSnapshots } from "memkeep/repository/changes";
import type { Repository } from "memkeep/repository/repository";
import { isNote } from "memkeep/sweep/decode";
import { readFrontMatter } from "memkeep/sweep/markdown/front-matter";
import {
  type Backup,
  type BackupFile,
  openBackup,
  readBackup,
  readLines,
} from "../checks/backup.ts";
import { INDEX_ENTRY } from "../morning/read-notes.ts";

/** Comparing takes time by the square of this. */
const MOST_EDITS = 500;
const VERSIONS_SEARCHED = 100;

export async function readNewest(agentId: string): Promise<Backup | null> {
  const mirror = await openBackup(agentId);
  return "reason" in mirror ? null : readBackup(mirror.repo, mirror.head);
}

const idsOf = ({ files }: Backup) =>
  new Map(files.filter(({ isRegular }) => isRegular).map(({ path, id }) => [path, id]));

export function listNotes(backup: Backup): BackupFile[] {
  const ids = idsOf(backup);
  return backup.files.filter(
    ({ path, isMemory }) => isMemory && ids.has(path) && isNote(path) && !isConflictCopy(path, ids),
  );
}

/** By its front matter, or else by its first line that is no heading. */
export async function describeNotes({ repo }: Backup, notes: BackupFile[]) {
  const linesOf = await readLines(
    repo,
    notes.map(({ id }) => id),
  );
  return notes.map(({ path, id }) => {
    const lines = linesOf(id) ?? ["Binary or large."];
    const { fields, length } = readFrontMatter(lines);
    const given = fields.find(({ key }) => key === "description" || key === "summary")?.value;
    const first = lines.slice(length).find((line) => /^\s*[^#\s]/.test(line)) ?? "";
    const description = given || (INDEX_ENTRY.test(first) ? "An index of notes" : first);
    return { path, description: description.replace(/\s+/g, " ").trim() };
  });
}

export interface Comparison {
  path: string;
  /** Unified hunks, or why there are none. */
  lines: string[] | string;
}

async function compare(repo: Repository, left: string | null, right: string | null) {
  const [a, b] = [left, right].map(await readLines(repo, [left, right]));
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const options = { context: 2, maxEditLength: MOST_EDITS };
  const patch = a && b && structuredPatch("", "", text(a), text(b), "", "", options);
  if (!patch) return "Binary, or too much to show here.";
  const lines = patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart} +${hunk.newStart}`,
    ...hunk.lines,
  ]);
  return lines.length > 0 ? lines : "The two have the same lines.";
}

export function listConflictCopies(backup: Backup): string[] {
  const ids = idsOf(backup);
  return [...ids.keys()].filter((path) => isConflictCopy(path, ids));
}

/** Each conflict copy against its file. */
export function compareConflicts(backup: Backup, copies: string[]): Promise<Comparison[]> {
  const ids = idsOf(backup);
  return Promise.all(
    copies.map(async (path) => ({
      path,
      lines: await compare(backup.repo, ids.get(originalOf(path)) ?? null, ids.get(path) ?? null),
    })),
  );
}

/** A machine's version of each file against the backup's. A report's id counts only if the file's history has it. */
export function compareWaiting(
  backup: Backup,
  files: NonNullable<Notice["files"]>,
): Promise<Comparison[]> {
  const { repo, commit } = backup;
  const ids = idsOf(backup);
  return Promise.all(
    files.map(async ({ path, onDisk }) => {
      const past = await listSnapshots(repo, commit, { paths: [path], take: VERSIONS_SEARCHED });
      const isStored = past.some(({ files }) => files.some(({ after }) => after === onDisk));
      if (onDisk !== null && !isStored)
        return {
          path,
          lines:
            "The backup has no copy of this machine's version to compare, as after a merge. The command shows the difference.",
        };
      return { path, lines: await compare(repo, onDisk, ids.get(path) ?? null) };
    }),
  );
}
