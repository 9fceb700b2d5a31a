import { getSystemErrorMap } from "node:util";
import type { RawPath } from "../git/repo-path.ts";
import { LIMITS } from "../protocol/limits.ts";

/** Why an entry of the backup is never written, whatever the target holds. */
export const LEFT_OUT_REASONS = {
  "unsafe-path": "its path leaves its source, or leads into a folder of git, of keys or of memkeep",
  "outside-link": "it is a link that leaves its source",
  submodule: "it is a submodule, whose files the backup never had",
  "too-large": `it is over the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`,
  duplicate: "another entry of the backup has its place",
  "not-setup": "a set-up never takes it",
  "no-source": "it belongs to none of the agent's sources",
} as const;

export interface LeftOut {
  /** In the repo. */
  stored: RawPath;
  reason: keyof typeof LEFT_OUT_REASONS;
}

/** A file that could be restored once its cause is gone. */
export interface Unwritten {
  location: RawPath;
  cause: string;
}

/** In the system's own words, such as "permission denied". Rethrows what is no system error. */
export function describeRefusal(error: unknown): string {
  const errno = error instanceof Error && "errno" in error ? Number(error.errno) : NaN;
  const [, words] = getSystemErrorMap().get(errno) ?? [];
  if (words === undefined) throw error;
  return words;
}
