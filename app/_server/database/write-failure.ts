/** A database that cannot be written, as on a full disk, still reads well and would look healthy. */
import { messageOf } from "memkeep/protocol/failure";
import { LIMITS } from "memkeep/protocol/limits";
import { runtime } from "../runtime.ts";
import { writeValue } from "./key-values.ts";

export async function watchedWrite<Result>(write: () => Promise<Result>): Promise<Result> {
  try {
    return await write();
  } catch (error) {
    const isDiskFull = /is full|SQLITE_FULL|no space left|ENOSPC/i.test(messageOf(error));
    runtime.writeFailure = { since: runtime.writeFailure?.since ?? Date.now(), isDiskFull };
    throw error;
  }
}

/** Ends a failure once the largest report would fit, since a small write may find room by luck. */
export async function retryWriting(): Promise<void> {
  if (!runtime.writeFailure) return;
  await watchedWrite(() => writeValue("ballast", "x".repeat(LIMITS.reportBytes)));
  await writeValue("ballast", null);
  runtime.writeFailure = null;
}

export const readWriteFailure = () => runtime.writeFailure;
