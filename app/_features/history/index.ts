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
  listVersions,
  readOldTexts,
  readSnapshot,
  readSnapshotDiff,
  readSnapshotFile,
  type Snapshot,
  type SnapshotFile,
  type SnapshotRow,
  type Version,
} from "./snapshots.ts";
export type { RunSeries } from "./timeline.rules.ts";
export { type DeliveryState, readTimeline, type TimelineEntry } from "./timeline.store.ts";
