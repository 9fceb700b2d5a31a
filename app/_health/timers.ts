import type { Evidence } from "./evidence.ts";
import { staleAfterMs } from "./state.ts";
import { DAY } from "./time.ts";

/**
 * Whether backups go on although the timer starts none of them: the agent then looks well until the
 * day it stops calling its hook. A machine that is silent altogether is `stale` instead.
 */
export function isTimerSilent({ run, createdAt, machine }: Evidence): boolean {
  if (!run) return false;
  // On waking, a hook may run before the timer has had its turn.
  const allowanceMs = staleAfterMs(run.intervalMinutes) + (machine?.sleeps ? 3 * DAY : 0);
  return run.at - (run.timerAt ?? createdAt) > allowanceMs;
}
