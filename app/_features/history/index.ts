export type { Backup } from "../checks/backup.ts";
export { describeAuthors } from "./authors.ts";
export { largestFall, thinSteps } from "./memory-size.rules.ts";
export { CHARTED_MS, readMemorySizes } from "./memory-size.ts";
export {
  compareConflicts,
  compareWaiting,
  type Comparison,
  describeNotes,
  listConflictCopies,
  listNotes,
  readNewest,
} from "./notes.ts";
export {
  type FileDiff,
  hasSnapshot,
  listSnapshotFiles,
  listSnapshotRows,
  readOldTexts,
  readSnapshot,
  readSnapshotDiff,
  readSnapshotFile,
  type Snapshot,
  type SnapshotFile,
  type SnapshotRow,
} from "./snapshots.ts";
export type { RunSeries } from "./timeline.rules.ts";
export { readTimeline, type TimelineEntry } from "./timeline.store.ts";
export { listVersions, type Version } from "./versions.ts";
