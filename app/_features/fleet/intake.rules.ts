/** What a report does to the evidence of its machine. */
import { HOLD_REASONS, makesRunPartial } from "memkeep/protocol/codes";
import { HIDDEN_PATH } from "memkeep/protocol/encryption";
import { hasOpenLoss } from "memkeep/protocol/gone";
import { redact } from "memkeep/protocol/redact";
import type { Held, Notice, Report } from "memkeep/protocol/report";
import { isOverdue } from "memkeep/protocol/schedule";
import { plural, truncate } from "memkeep/protocol/text";
import { MINUTE } from "memkeep/protocol/time";
import type { RunEvidence, RunTrouble, Trouble } from "./evidence.rules.ts";

const MOST_NAMED = 3;
const LONGEST_PATH = 200;

/** Conflict copies wait for the owner, but are backed up like any file, so they are no trouble. */
const isConflict = ({ code }: Notice) => code === "conflict";

/** One sentence for all of a run's conflicts. Null if it has none. */
export function describeConflicts({ notices, omitted }: Report): string | null {
  const copies = notices.filter(isConflict);
  if (copies.length === 0) return null;
  const count = plural(copies.length, "conflict waits", "conflicts wait");
  const told = `${omitted?.notices ? "At least " : ""}${count} for a decision`;
  const named = copies
    .slice(0, MOST_NAMED)
    .flatMap(({ path }) =>
      path && path !== HIDDEN_PATH ? truncate(redact(path), LONGEST_PATH) : [],
    );
  if (named.length === 0) return `${told}.`;
  const more = copies.length - named.length;
  return `${told}: ${named.join(", ")}${more > 0 ? ` and ${more} more` : ""}.`;
}

function nextConflicts(
  before: RunEvidence["conflicts"],
  report: Report,
  at: number,
): RunEvidence["conflicts"] {
  // A run that failed may not have looked.
  if (report.outcome === "failed") return before;
  const reason = describeConflicts(report);
  return reason === null ? undefined : { reason, since: before?.since ?? at };
}

const KEPT_CHARS = 1000;
const KEPT_ENTRIES = 10;

/** What is kept of a run that had something to tell. Only a machine's newest report is kept whole. */
export interface RunDetail {
  trouble: RunTrouble | null;
  changes?: Report["changes"];
  held: Held[];
  heldCount: number;
  notices: Notice[];
}

const brief = (text: string) => truncate(redact(text), KEPT_CHARS);

function briefly<Entry extends { path?: string | undefined; message?: string }>(
  entry: Entry,
): Entry {
  const { path, message } = entry;
  return { ...entry, path: path && brief(path), message: message && brief(message) };
}

const heldCountOf = ({ held, omitted }: Report) => held.length + (omitted?.held ?? 0);

/** One for each guard that holds a file, and for each other reason why the backup is not whole. */
function gapsOf(report: Report): RunTrouble[] {
  const gaps = new Map<string, RunTrouble>();
  for (const notice of report.notices) {
    const isGap = makesRunPartial(notice.code) || HOLD_REASONS.includes(notice.code);
    if (isGap && !gaps.has(notice.code)) gaps.set(notice.code, notice);
  }
  for (const { reason, path, line } of report.held) {
    if (gaps.has(reason)) continue;
    const others = report.held.filter((held) => held.reason === reason).length - 1;
    const count = `${report.omitted?.held ? "At least " : ""}${plural(others, "more file is", "more files are")}`;
    const place = line ? `${path}, line ${line},` : path;
    const message = `${place} is held by the ${reason} guard.${others > 0 ? ` ${count} held too.` : ""}`;
    gaps.set(reason, { code: reason, message, path });
    if (gaps.size >= KEPT_ENTRIES) break;
  }
  return [...gaps.values()].sort((a, b) => gravity(a.code) - gravity(b.code)).map(briefly);
}

/** The guards are listed worst first, and all else comes after them. */
function gravity(code: string): number {
  return HOLD_REASONS.includes(code) ? HOLD_REASONS.indexOf(code) : HOLD_REASONS.length;
}

/** What waits for a member's pull is not a guest's trouble. */
export function asGuest(report: Report): Report {
  const own = { ...report, notices: report.notices.filter(({ code }) => code !== "behind") };
  const wasOnlyBehind = own.notices.length < report.notices.length && gapsOf(own).length === 0;
  return wasOnlyBehind && own.outcome === "partial" ? { ...own, outcome: "verified" } : own;
}

/** The run's worst trouble. */
export function troubleOf(report: Report): RunTrouble | null {
  const { outcome, failure, notices } = report;
  if (outcome === "verified") return null;
  const worst = failure ?? gapsOf(report)[0] ?? notices[0];
  if (!worst) return null;
  const { code, message, path, commit } = worst;
  return briefly({ code, message, path, commit });
}

function asTrouble(state: "failed" | "partial", told: RunTrouble | null, since: number): Trouble {
  const reason = told?.message ?? `The last run ended as ${state}, and gave no cause.`;
  const { code: cause = "unexpected", path, commit } = told ?? {};
  return { state, cause, reason, since, path, commit };
}

export function troublesOfRun({ troubles, outcome, trouble, outcomeSince }: RunEvidence) {
  return troubles ?? (outcome === "verified" ? [] : [asTrouble(outcome, trouble, outcomeSince)]);
}

function nextTroubles(before: Trouble[], report: Report, at: number): Trouble[] {
  if (report.outcome === "verified") return [];
  const gaps = gapsOf(report).map((gap) =>
    asTrouble("partial", gap, before.find(({ cause }) => cause === gap.code)?.since ?? at),
  );
  const since = before.find(({ state }) => state === report.outcome)?.since ?? at;
  const worst = asTrouble(report.outcome, troubleOf(report), since);
  if (report.outcome === "partial") return gaps.length > 0 ? gaps : [worst];
  // A run that failed has mended nothing, so what was held before is still missing from the backup.
  // A loss is the exception: it is about the disk, so it ends as soon as a run finds the text there again.
  const isRepaired = ({ cause }: Trouble) =>
    cause === "loss" && !!report.sourcesReadAt && !hasOpenLoss(report);
  const held = [...gaps, ...before.filter((each) => each.state === "partial" && !isRepaired(each))];
  const all = [worst, ...held.sort((a, b) => gravity(a.cause) - gravity(b.cause))];
  return all.filter((each, index) => all.findIndex(({ cause }) => cause === each.cause) === index);
}

/** Every run repeats its conflicts, so they are kept only of a run in which they changed. */
function newsOf(report: Report, before: RunEvidence | null): Notice[] {
  const others = report.notices.filter((notice) => !isConflict(notice));
  const message = describeConflicts(report);
  const isNews = message !== null && message !== before?.conflicts?.reason;
  return isNews ? [{ code: "conflict", message }, ...others] : others;
}

export function detailOf(report: Report, before: RunEvidence | null): RunDetail | null {
  const { outcome, changed, changes, held } = report;
  const notices = newsOf(report, before);
  if (outcome === "verified" && !changed && notices.length === 0) return null;
  return {
    trouble: troubleOf(report),
    changes,
    held: held.slice(0, KEPT_ENTRIES).map((entry) => ({
      ...briefly(entry),
      detail: entry.detail && brief(entry.detail),
    })),
    heldCount: heldCountOf(report),
    notices: notices
      .slice(0, KEPT_ENTRIES)
      .map((notice) => ({ ...briefly(notice), files: undefined })),
  };
}

/**
 * When the run finished, by the dashboard's clock. The machine's clock only measures how long the
 * report waited. If it was set in between, the order of the sequence numbers limits the error.
 */
export function dateRun(
  report: Report,
  receivedAt: number,
  newest: { at: number; isLater: boolean } | null,
): number {
  const waitedMs = Math.max(0, Date.parse(report.sentAt) - Date.parse(report.finishedAt));
  const at = Math.max(0, receivedAt - waitedMs);
  if (!newest) return at;
  return newest.isLater ? Math.min(at, newest.at) : Math.max(at, newest.at);
}

/**
 * Whether a report is of an earlier run than the newest so far. A machine that is put back from a disk
 * image numbers its runs anew, so the number does not count where both clocks say otherwise.
 */
export function isOvertaken(
  report: Report,
  receivedAt: number,
  newest: (RunEvidence & { sequence: number }) | null,
): boolean {
  if (!newest || report.sequence >= newest.sequence) return false;
  const beganSince =
    !newest.finishedAt || Date.parse(report.startedAt) > Date.parse(newest.finishedAt);
  // A disk image often comes with its clock, which is then wrong throughout.
  const isLongSince = dateRun(report, receivedAt, null) - newest.at > MINUTE;
  const wasClockSet = Date.parse(report.sentAt) < Date.parse(report.finishedAt);
  const isSince = isLongSince || (beganSince && dateRun(report, receivedAt, null) > newest.at);
  return wasClockSet || !isSince;
}

export const isBehind = ({ cause }: Trouble) => cause === "behind";

const COPY_IS_BEHIND =
  "A recent run lacked changes that the backup has, but the latest did not. A copy of this machine may be running too.";

/**
 * A machine and its copy report under one id, so the good runs of one say nothing of the other. `behind`
 * therefore ends only when no run has reported it for the stale limit, or with a run by hand, as a pull is.
 * On a shared agent a pull on any machine ends it, so there the newest run is believed.
 */
function stillBehind(before: RunEvidence | null, report: Report, at: number): Trouble[] {
  if (!before?.behindAt || report.shared || report.trigger === "manual") return [];
  if (isOverdue(before.behindAt, before.intervalMinutes, at)) return [];
  const open = troublesOfRun(before).filter(isBehind);
  return open.map((trouble) => ({ ...trouble, reason: COPY_IS_BEHIND }));
}

const encryptionOf = ({ encryption }: Report): RunEvidence["encryption"] =>
  encryption && (encryption.dashboardKey ? "readable" : "unreadable");

/** Whether the newest backup is one that the dashboard was allowed to read. */
export const isOpenToDashboard = (run: RunEvidence | null) =>
  run !== null && (run.encryption !== "unreadable" || run.isWithdrawing === true);

/** For a report that is the newest so far. */
export function nextRunEvidence(
  before: RunEvidence | null,
  report: Report,
  at: number,
  receivedAt = at,
): RunEvidence {
  const { outcome } = report;
  const backup = outcome === "failed" ? before : report;
  const isVerified = outcome === "verified";
  const troubles = nextTroubles(before ? troublesOfRun(before) : [], report, at);
  if (!troubles.some(isBehind)) troubles.push(...stillBehind(before, report, at));
  const behindAt = report.notices.some(({ code }) => code === "behind") ? at : before?.behindAt;
  const encryption = report.remote === null ? before?.encryption : encryptionOf(report);
  const hasForgotten = report.forget && outcome !== "failed";
  const isUnpushed = encryption === "unreadable" && outcome === "failed";
  return {
    at,
    receivedAt,
    finishedAt: report.finishedAt,
    outcome,
    outcomeSince: before?.outcome === outcome ? before.outcomeSince : at,
    trouble: troubleOf(report),
    troubles,
    behindAt: troubles.some(isBehind) ? behindAt : undefined,
    conflicts: nextConflicts(before?.conflicts, report, at),
    deadPaths: report.deadPaths?.length,
    isRemoved: report.retired || undefined,
    intervalMinutes: report.schedule.intervalMinutes,
    remote: report.remote ?? before?.remote,
    commit: backup?.commit ?? null,
    backedUpAt: outcome === "failed" ? before?.backedUpAt : at,
    forgotAt: hasForgotten ? at : before?.forgotAt,
    inheritedUndoneAt: hasForgotten ? undefined : before?.inheritedUndoneAt,
    tree: backup?.tree ?? null,
    branch: backup?.branch ?? null,
    encryption,
    isWithdrawing: (isUnpushed && isOpenToDashboard(before)) || undefined,
    verifiedAt: isVerified ? at : (before?.verifiedAt ?? null),
    verifiedCommit: isVerified ? report.commit : (before?.verifiedCommit ?? null),
    timerAt: report.trigger === "timer" ? at : (before?.timerAt ?? null),
    untimedSince: report.trigger === "timer" ? null : (before?.untimedSince ?? at),
  };
}
