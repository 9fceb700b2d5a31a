/** Every code that memkeep prints or reports. All are public: see docs/reference/codes.md. */
import {
  causeOf,
  HOLDS,
  PARTIAL_NOTICES,
  type PLAIN_NOTICES,
  type RUN_FAILURES,
} from "./causes.ts";

export const HOLD_REASONS = Object.keys(HOLDS);

/** Why another command failed. Each brings its own remedy. `usage` exits 2, the rest exit 1. */
export const COMMAND_FAILURE_CODES = [
  "usage",
  "adopt-mismatch",
  "verify-mismatch",
  "restore-not-found",
  "restore-refused",
  "restore-incomplete",
  "purge-refused",
  "purge-incomplete",
  "invite-refused",
  "sweep-unreadable",
  "not-connected",
  "dashboard-unreachable",
  "dashboard-refused",
  "github-unreachable",
  "github-refused",
  "key-failed",
  "schedule-failed",
  "hook-failed",
  "upgrade-failed",
  "cancelled",
] as const;

export const SKIP_REASONS = [
  "env-file",
  "secret-name",
  "key-file",
  "login-store",
  "installed",
  "side-file",
  "image",
  "transcript",
  "git-folder",
  "litter",
  "special-file",
  "dangling-link",
  "memkeep-home",
  "excluded",
  "encrypted",
  "left-out",
  "not-setup",
  "uncovered",
  "unwanted-link",
] as const;

export type RunFailureCode = keyof typeof RUN_FAILURES;
export type FailureCode = RunFailureCode | (typeof COMMAND_FAILURE_CODES)[number];
export type HoldReason = keyof typeof HOLDS;
export type SkipReason = (typeof SKIP_REASONS)[number];
export type NoticeCode = keyof typeof PARTIAL_NOTICES | keyof typeof PLAIN_NOTICES;

export function isPassingFault(code: string): boolean {
  return causeOf(code).patience === "passing";
}

export function makesRunPartial(noticeCode: string): boolean {
  return Object.hasOwn(PARTIAL_NOTICES, noticeCode);
}

export const EXIT = { ok: 0, failed: 1, usage: 2, partial: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const worstExit = (codes: ExitCode[]): ExitCode =>
  [EXIT.failed, EXIT.partial].find((code) => codes.includes(code)) ?? EXIT.ok;

/** The gate keeps such a file out, so its name is private too. */
export const isWithheld = ({ reason }: { reason: string }) =>
  reason === "encrypted" || reason === "left-out";
