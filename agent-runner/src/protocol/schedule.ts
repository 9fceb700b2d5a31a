const MINUTE_MS = 60_000;
const GRACE_MINUTES = 5;

/** How long an agent may go without a run: one missed run is no alarm. */
export function staleLimitMs(intervalMinutes: number): number {
  return (2 * intervalMinutes + GRACE_MINUTES) * MINUTE_MS;
}

export function isOverdue(lastRunAtMs: number, intervalMinutes: number, now: number): boolean {
  return now - lastRunAtMs > staleLimitMs(intervalMinutes);
}
