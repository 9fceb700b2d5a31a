import type { FleetAgent } from "../../_features/fleet/index.ts";
import { findGap } from "../../_features/search/index.ts";
import { logError } from "../../_server/log.ts";
import { Remark } from "../../_ui/badge.tsx";
import { GapReason } from "../gaps.tsx";

/** Null if the reading fails, so that the page still shows, and can say that the mirror is unreadable. */
export function orUnread<Value>(
  { id }: FleetAgent,
  reading: Promise<Value>,
): Promise<Value | null> {
  return reading.catch((error: unknown) => {
    logError(`The mirror of ${id} could not be read`, error);
    return null;
  });
}

export function Unread() {
  return (
    <Remark tone="amber">The dashboard&apos;s mirror could not be read. Its log says why.</Remark>
  );
}

/** Says why the agent's files are not there to see, or may be old. */
export function GapRemark({ agent }: { agent: FleetAgent }) {
  const gap = findGap(agent);
  return (
    gap && (
      <Remark tone={gap.isPartial ? "amber" : "zinc"}>
        <GapReason agent={agent} reason={gap.reason} />
      </Remark>
    )
  );
}
