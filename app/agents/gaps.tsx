/** What a page says where an agent's notes cannot be read, or not all of them. */
import { listSome, plural, printable } from "memkeep/protocol/text";
import { groupBy } from "memkeep/sweep/identity";
import { type FleetAgent, unlockCommand } from "../_features/fleet/index.ts";
import { findGap } from "../_features/search/index.ts";
import { logError } from "../_server/log.ts";
import { Remark } from "../_ui/badge.tsx";
import { InlineCommand } from "../_ui/command.tsx";

const MOST_REASONS = 10;

interface Gap {
  agent: { name: string };
  reason: string;
  isPartial?: boolean;
}

/** A reason may quote a remote, so only memkeep's own command in it can be copied. */
export function GapReason({ agent, reason }: Gap) {
  const command = unlockCommand(agent.name);
  if (!reason.endsWith(command)) return printable(reason);
  return (
    <>
      {printable(reason.slice(0, -command.length))}
      <InlineCommand>{command}</InlineCommand>
    </>
  );
}

/** Each reason once, with the agents that have it. `label` is such as "Not searched". */
export function Gaps({ label, gaps }: { label: string; gaps: Gap[] }) {
  const groups = [...groupBy(gaps, ({ reason }) => reason).values()];
  const rest = groups.splice(MOST_REASONS).flat();
  return [...groups, rest].map((group) => {
    const [first] = group;
    if (!first) return null;
    const names = listSome(
      group.map(({ agent }) => printable(agent.name)),
      20,
    );
    const count = group.length > 1 ? ` (${plural(group.length, "agent")})` : "";
    return (
      <Remark key={first.reason} tone="amber">
        {label + (first.isPartial ? " in full" : "")}: {names + count}.{" "}
        <span className="text-muted">
          {group === rest ? "Each one's page says why." : <GapReason {...first} />}
        </span>
      </Remark>
    );
  });
}

/** Null if the reading fails, so that the page still shows, and can say that the mirror is unreadable. */
export function orUnread<Value>({ id }: FleetAgent, reading: Promise<Value>) {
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
