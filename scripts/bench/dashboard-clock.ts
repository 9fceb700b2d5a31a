import { syncBuiltinESMExports } from "node:module";
import timers, { setImmediate as nextTurn } from "node:timers/promises";

interface Sleeper {
  until: number;
  wake(): void;
}

/**
 * Replaces this process's clock, sleep and fetch, so that a quarter of an hour passes in seconds.
 * Time stands still while a request is really under way, and else jumps to the next sleeper. Work
 * therefore takes no time, and each request takes `latencyMs`.
 */
export class VirtualClock {
  private now = Date.now();
  private requestsUnderWay = 0;
  private readonly sleepers = new Set<Sleeper>();
  private readonly real = { now: Date.now, sleep: timers.setTimeout, fetch };

  constructor(latencyMs: number) {
    const slowFetch: typeof fetch = async (...request) => {
      await this.sleep(latencyMs);
      this.requestsUnderWay += 1;
      try {
        const reply = await this.real.fetch.call(globalThis, ...request);
        const headers = new Headers(reply.headers);
        headers.set("date", new Date(this.now).toUTCString());
        return new Response(reply.body && (await reply.text()), { status: reply.status, headers });
      } finally {
        this.requestsUnderWay -= 1;
      }
    };
    install({ now: () => this.now, sleep: this.sleep, fetch: slowFetch });
  }

  /** Lets time run on for as long as `goesOn` holds. */
  async runWhile(goesOn: () => boolean): Promise<void> {
    while (goesOn()) {
      await nextTurn();
      if (this.requestsUnderWay > 0 || this.sleepers.size === 0) continue;
      this.now = Math.min(...[...this.sleepers].map(({ until }) => until));
      for (const sleeper of this.sleepers) if (sleeper.until <= this.now) sleeper.wake();
    }
  }

  restore(): void {
    install(this.real);
  }

  private readonly sleep: typeof timers.setTimeout = (ms = 1, value, { signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const wake = () => this.sleepers.delete(sleeper) && resolve(value as never);
      const sleeper = { until: this.now + ms, wake };
      this.sleepers.add(sleeper);
      signal?.addEventListener(
        "abort",
        () => this.sleepers.delete(sleeper) && reject(signal.reason),
      );
    });
}

function install(parts: { now(): number; sleep: typeof timers.setTimeout; fetch: typeof fetch }) {
  Date.now = parts.now;
  timers.setTimeout = parts.sleep;
  globalThis.fetch = parts.fetch;
  syncBuiltinESMExports();
}
