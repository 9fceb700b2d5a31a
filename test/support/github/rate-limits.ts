const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** GitHub's documented figures. */
export const DOCUMENTED_LIMITS = {
  /** A user's, across all tokens. */
  perHour: 5000,
  anonymousPerHour: 60,
  concurrent: 100,
  /** A read is 1 point, a write 5. */
  pointsPerMinute: 900,
  creationsPerMinute: 80,
  creationsPerHour: 500,
};

export type Limits = typeof DOCUMENTED_LIMITS;

export interface Quota {
  limit: number;
  used: number;
  remaining: number;
  /** Epoch seconds. */
  reset: number;
}

interface Window {
  used: number;
  endsAt: number;
}

/** The limits of one user, or of all anonymous callers. */
export class Allowance {
  inFlight = 0;
  readonly #limits: Limits;
  readonly #anonymous: boolean;
  readonly #now: () => number;
  readonly #windows = new Map<string, Window>();

  constructor(limits: Limits, anonymous: boolean, now: () => number) {
    this.#limits = limits;
    this.#anonymous = anonymous;
    this.#now = now;
  }

  quota(): Quota {
    const limit = this.#anonymous ? this.#limits.anonymousPerHour : this.#limits.perHour;
    const { used, endsAt } = this.#window("primary", HOUR_MS);
    return { limit, used, remaining: Math.max(0, limit - used), reset: Math.ceil(endsAt / 1000) };
  }

  /** Spends the hour's quota. A negative count gives it back. */
  spend(requests: number): void {
    this.#window("primary", HOUR_MS).used += requests;
  }

  /** Counts a request against the secondary limits: the seconds to wait, or null if it may pass. */
  throttle(method: string): number | null {
    if (this.inFlight > this.#limits.concurrent) return 60;
    const { pointsPerMinute, creationsPerMinute, creationsPerHour } = this.#limits;
    const points = method === "GET" || method === "HEAD" ? 1 : 5;
    const creations = method === "POST" ? 1 : 0;
    const charges = [
      [this.#window("points", MINUTE_MS), points, pointsPerMinute],
      [this.#window("creations a minute", MINUTE_MS), creations, creationsPerMinute],
      [this.#window("creations an hour", HOUR_MS), creations, creationsPerHour],
    ] as const;
    const full = charges.find(([window, cost, limit]) => window.used + cost > limit)?.[0];
    if (full) return Math.ceil((full.endsAt - this.#now()) / 1000);
    for (const [window, cost] of charges) window.used += cost;
    return null;
  }

  #window(name: string, lengthMs: number): Window {
    const open = this.#windows.get(name);
    if (open && open.endsAt > this.#now()) return open;
    const window = { used: 0, endsAt: this.#now() + lengthMs };
    this.#windows.set(name, window);
    return window;
  }
}
