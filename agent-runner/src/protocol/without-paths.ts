/** A report for a dashboard that may not read the agent's notes: codes and counts, and no paths. */
import { HIDDEN_PATH } from "./encryption.ts";
import type { Run } from "./report.ts";

const SEE = "The dashboard may not read this agent, so only its machine has the details.";

const NOTICES_IN_WORDS = new Map([
  ["loss", "Notes were deleted or emptied, and the backup keeps their last good version."],
  ["file-shrank", "A file has lost much of its text."],
  ["source-waiting", "A source has no file yet."],
  ["project-gone", "Its project's folder is gone."],
  ["history-rewound", "The remote has lost some of its history."],
  ["purge-undone", "Text that was purged is on the remote again."],
  ["purge-unknown", "A text was purged, and this machine cannot work out which."],
  ["commits-elsewhere", "Something else has pushed to the remote."],
  ["agent-added", "It was added to the backups."],
  ["source-added", "A source was added to the backup."],
  ["file-added", "A file was added to the backup."],
  ["uncovered", "Some files are in no backup."],
  ["name-twins", "Two names differ so little that a Mac cannot hold both."],
  ["no-default-branch", "The backup's branch is not the remote's default."],
  ["behind", "The backup has changes that this machine lacks."],
  ["taken-in", "Changes were taken in from the other machines."],
  ["conflict", "A file has a conflict."],
]);

/** Each field is named, so that one which is added later stays on the machine until it is listed here. */
export function withoutPaths(run: Run): Run {
  const { runId, agent, outcome, commit, branch, changed, changes, omitted, trigger } = run;
  const { startedAt, sourcesReadAt, committedAt, finishedAt, failure, gone } = run;
  const path = HIDDEN_PATH;
  return {
    ...{ runId, agent, outcome, commit, branch, changed, changes, omitted, trigger },
    ...{ startedAt, sourcesReadAt, committedAt, finishedAt },
    tree: null,
    encryption: {},
    failure: failure && {
      code: failure.code,
      message: `The run failed (${failure.code}). ${SEE}`,
      remedy: "",
      path: failure.path && path,
      commit: failure.commit,
    },
    held: run.held.map(({ reason }) => ({ path, reason })),
    skipped: run.skipped.map(({ reason }) => ({ path, reason })),
    notices: run.notices.map((notice) => ({
      code: notice.code,
      message: `${NOTICES_IN_WORDS.get(notice.code) ?? "The run has something to tell."} ${SEE}`,
      path: notice.path && path,
      commit: notice.commit,
    })),
    gone: gone && { ...gone, files: gone.files.map((file) => ({ ...file, path })) },
    sources: run.sources.map(({ kind, files, bytes }) => ({ kind, path, files, bytes })),
  };
}
