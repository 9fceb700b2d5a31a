import { LIMITS } from "./limits.ts";
import type { Folder, Run } from "./report.ts";

/** Leaves room for the rest of a report. */
const LISTS_BYTES = LIMITS.reportBytes - 32 * 1024;

const sizeOf = (value: unknown) => new TextEncoder().encode(JSON.stringify(value)).length;

/** Cuts the longest lists until a run fits into a report, and counts what was cut. */
export function fitToReport<Subject extends Run & { folders?: Folder[] | undefined }>(
  run: Subject,
): Subject {
  let fitted = run;
  for (let keep = 1024; sizeOf(fitted) > LISTS_BYTES && keep >= 1; keep = Math.floor(keep / 2)) {
    const cut = (list: unknown[] | undefined) => Math.max(0, (list?.length ?? 0) - keep);
    fitted = {
      ...run,
      held: run.held.slice(0, keep),
      skipped: run.skipped.slice(0, keep),
      notices: run.notices
        .slice(0, keep)
        .map((notice) => ({ ...notice, files: notice.files?.slice(0, keep) })),
      gone: run.gone && {
        files: run.gone.files.slice(0, keep),
        more: run.gone.more + cut(run.gone.files),
      },
      folders: run.folders?.slice(0, keep),
      omitted: {
        held: cut(run.held),
        skipped: cut(run.skipped),
        notices: cut(run.notices),
        folders: cut(run.folders),
      },
    };
  }
  return fitted;
}
