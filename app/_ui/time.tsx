"use client";

import { useSyncExternalStore } from "react";
import { localTime, relativeTime, utcTime } from "./text.ts";

const subscribe = () => () => {};

/** False on the server and while hydrating, where the viewer's time zone is not known. */
export function useInBrowser(): boolean {
  return useSyncExternalStore(
    subscribe,
    () => true,
    () => false,
  );
}

/** A relative time, with the exact one on hover or focus. `now` is the server's clock. */
export function Time({ at, now }: { at: number; now: number }) {
  const exactTime = useInBrowser() ? localTime : utcTime;
  return (
    <time
      dateTime={new Date(at).toISOString()}
      data-tip={exactTime(at)}
      tabIndex={0}
      className="tip whitespace-nowrap"
    >
      {relativeTime(at, now)}
    </time>
  );
}

/** Such as "2 days ago to 3 h ago", or one time where both would read the same. */
export function TimeSpan({ from, at, now }: { from: number; at: number; now: number }) {
  return (
    <>
      {relativeTime(from, now) !== relativeTime(at, now) && (
        <>
          <Time at={from} now={now} /> to{" "}
        </>
      )}
      <Time at={at} now={now} />
    </>
  );
}
