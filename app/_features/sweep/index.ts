export {
  CLAIM_LISTS,
  countListed,
  isListName,
  listClaims,
  type ListedClaim,
  type ListName,
} from "./claim-list.ts";
export { latestSweepSchema, readLatestSweepReply } from "./latest-sweep.ts";
export { byNote, isListed, type SweepDetail, type SweptFinding } from "./record.rules.ts";
export {
  type DetailedAgent,
  isClean,
  isUnderReview,
  isWholeSweep,
  readSweepReport,
  sentOf,
  type SweepReport,
  withDetails,
} from "./report.ts";
export {
  readReviewer,
  readSavedEndpoint,
  removeEndpoint,
  saveEndpoint,
  testReviewer,
} from "./review/reviewer.ts";
export { nextSweepAt, sweepScheduleSchema, WEEKDAYS } from "./schedule.rules.ts";
export {
  readClaimCounts,
  readOpenClaims,
  readPartlySwept,
  readSweepSchedule,
  requestSweep,
  setDismissed,
  setMarked,
  type SweepRow,
  writeSweepSchedule,
} from "./store.ts";
export {
  asides,
  describeSetbacks,
  judgedBy,
  promptOf,
  PROOF_LABELS,
  sweepMarkdown,
} from "./text.rules.ts";
