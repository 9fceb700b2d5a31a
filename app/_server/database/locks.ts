import { setTimeout as delay } from "node:timers/promises";
import { Refusal } from "../refusal.ts";
import { runtime } from "../runtime.ts";
import { store } from "./db.ts";

// PostgreSQL grants a session a lock that it already holds, so this process keeps its own list.
const held = runtime.locks;

/**
 * Does `work` unless this or another instance holds the lock, and says whether it did. Read what is
 * due inside `work`, because the last holder may have just done it.
 */
export async function withLock(name: string, work: () => Promise<void>): Promise<boolean> {
  if (held.has(name)) return false;
  held.add(name);
  try {
    const { locks } = store();
    if (!(await locks.tryLock(name))) return false;
    try {
      await work();
    } finally {
      await locks.unlock(name);
    }
    return true;
  } finally {
    held.delete(name);
  }
}

const LONGEST_WAIT_MS = 120_000;

/** As `withLock`, for work that cannot be left to the lock's holder. */
export async function whenFree(name: string, work: () => Promise<void>): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  while (!(await withLock(name, work))) {
    if (performance.now() > deadline)
      throw new Refusal("The dashboard is busy with this agent. Try again in a few minutes.");
    await delay(20);
  }
}

export const countInstances = () => store().locks.countInstances();
