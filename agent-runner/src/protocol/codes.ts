/** Every code that memkeep prints or reports. All are public: see docs/failures.md. */

/** Why a backup run failed. */
export const RUN_FAILURE_CODES = [
  "config-missing",
  "config-invalid",
  "format-too-new",
  "lock-held",
  "git-missing",
  "disk-full",
  "source-missing",
  "source-empty",
  "project-gone",
  "source-clash",
  "too-many-files",
  "too-deep",
  "remote-unreachable",
  "remote-timeout",
  "remote-auth",
  "remote-host-key",
  "remote-not-found",
  "remote-foreign",
  "remote-unrelated",
  "remote-exposed",
  "remote-busy",
  "remote-damaged",
  "push-rejected",
  "push-lost",
  "other-agent",
  "other-writer",
  "taken-over",
  "take-over-refused",
  "unexpected",
] as const;

/** Why another command failed. `usage` exits 2, the rest exit 1. */
export const COMMAND_FAILURE_CODES = [
  "usage",
  "adopt-mismatch",
  "verify-mismatch",
  "restore-not-found",
  "restore-refused",
  "restore-incomplete",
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

/** The guards. A held file keeps its last good version, and the run is partial. */
export const HOLD_REASONS = ["secret", "loss", "unreadable", "too-large", "outside-link"] as const;

export const SKIP_REASONS = [
  "env-file",
  "secret-name",
  "key-file",
  "image",
  "transcript",
  "git-folder",
  "litter",
  "special-file",
  "dangling-link",
  "memkeep-home",
  "excluded",
] as const;

/** Notices that make a run partial. */
export const PARTIAL_NOTICE_CODES = ["source-waiting", "project-gone"] as const;

export const NOTICE_CODES = [
  ...PARTIAL_NOTICE_CODES,
  "file-shrank",
  "commits-elsewhere",
  "history-rewound",
  "name-twins",
  "no-default-branch",
] as const;

export type RunFailureCode = (typeof RUN_FAILURE_CODES)[number];
export type FailureCode = RunFailureCode | (typeof COMMAND_FAILURE_CODES)[number];
export type HoldReason = (typeof HOLD_REASONS)[number];
export type SkipReason = (typeof SKIP_REASONS)[number];
export type NoticeCode = (typeof NOTICE_CODES)[number];

/** Failures that usually pass by themselves, so they deserve an alert only once they last. */
export function isPassingFault(code: string): boolean {
  return ["remote-unreachable", "remote-timeout", "remote-busy", "lock-held"].includes(code);
}

export function makesRunPartial(noticeCode: string): boolean {
  return PARTIAL_NOTICE_CODES.some((code) => code === noticeCode);
}

export const EXIT = { ok: 0, failed: 1, usage: 2, partial: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
