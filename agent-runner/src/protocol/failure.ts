import type { FailureCode, RunFailureCode } from "./codes.ts";

interface FailureDetails {
  message: string;
  /** May be left out for a run's failure, whose remedy follows from its code: see causes.ts. */
  remedy?: string;
  /** The file or folder at fault, which the remedy quotes. */
  path?: string;
  /** The commit at issue, which the remedy quotes. */
  commit?: string;
  cause?: unknown;
}

/** Something that went wrong, with a code, a cause and a remedy. */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly remedy: string | undefined;
  readonly path: string | undefined;
  readonly commit: string | undefined;
  /** The agent that the remedy names, where the command line does not. See `blame`. */
  agent: string | undefined;

  constructor(code: RunFailureCode, details: FailureDetails);
  constructor(code: FailureCode, details: FailureDetails & { remedy: string });
  constructor(code: FailureCode, { message, remedy, path, commit, cause }: FailureDetails) {
    super(message, { cause });
    this.name = "Failure";
    this.code = code;
    this.remedy = remedy;
    this.path = path;
    this.commit = commit;
  }
}

export const usage = (message: string, remedy: string) => new Failure("usage", { message, remedy });

/** The `code` of a system error, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/**
 * A full disk, in the words of git, SQLite, Node and each system. Node has no name for error 122, a
 * spent quota. A line that git passes on from the remote is about another disk.
 */
export const DISK_FULL =
  /^(?!remote:).*(ENOSPC|EDQUOT|system error -122|No space left|Out of disk ?space|quota exceeded|disk (is (not )?)?full)/im;

/** Throws the error again, as one that is about this agent. */
export function blame(agent: string, error: unknown): never {
  if (error instanceof Failure) error.agent ??= agent;
  throw error;
}

/** For the one catch at a command's or a run's boundary. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const message = messageOf(error);
  return new Failure(DISK_FULL.test(message) ? "disk-full" : "unexpected", {
    message,
    cause: error,
  });
}
