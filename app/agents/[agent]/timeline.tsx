import { Bell, BellOff, LifeBuoy, type LucideIcon } from "lucide-react";
import { plural } from "memkeep/protocol/text";
import type { DeliveryState, RunSeries, TimelineEntry } from "../../_features/history/index.ts";
import { type Tone, TONE_ICONS } from "../../_ui/badge.tsx";
import { STATE_LOOKS } from "../../_ui/state-badge.tsx";
import { splitReason } from "../../_ui/text.ts";
import { TimeSpan } from "../../_ui/time.tsx";

interface Look {
  tone: Tone;
  icon: LucideIcon;
  title: string;
  details: string[];
}

const DELIVERIES: Record<DeliveryState, Omit<Look, "details">> = {
  sent: { tone: "zinc", icon: Bell, title: "Alert sent" },
  pending: { tone: "amber", icon: Bell, title: "Alert waiting to be sent" },
  failed: { tone: "red", icon: BellOff, title: "Alert could not be sent" },
  "no-channel": { tone: "zinc", icon: BellOff, title: "Alert with no channel to go to" },
};

const TRIGGERS = new Map([
  ["timer", "on the timer"],
  ["cycle", "after a work cycle"],
  ["write", "after a write"],
  ["manual", "by hand"],
]);

function runsTitle({ outcome, count, withChanges, trigger }: RunSeries): string {
  const runs = plural(count, outcome === "verified" ? "run" : `${outcome} run`);
  const started = count === 1 && TRIGGERS.has(trigger) ? `${runs} ${TRIGGERS.get(trigger)}` : runs;
  if (outcome === "failed") return started;
  if (withChanges === 0) return `${started}, no changes`;
  return `${started}, ${withChanges === count ? "" : `${withChanges} `}with changes`;
}

function lookOf(entry: TimelineEntry): Look {
  switch (entry.kind) {
    case "runs": {
      const { tone } = STATE_LOOKS[entry.outcome];
      return { tone, icon: TONE_ICONS[tone], title: runsTitle(entry), details: entry.messages };
    }
    case "state": {
      const title = entry.from ? `From ${entry.from} to ${entry.to}` : `First seen as ${entry.to}`;
      return { ...STATE_LOOKS[entry.to], title, details: [entry.reason] };
    }
    case "alert":
      return { ...DELIVERIES[entry.delivery], details: [entry.title] };
    case "drill":
      return {
        tone: entry.passed ? "emerald" : "red",
        icon: LifeBuoy,
        title: `Restore drill ${entry.passed ? "passed" : "failed"}`,
        details: [entry.message],
      };
  }
}

interface TimelineProps {
  entries: TimelineEntry[];
  remote: string | null;
  now: number;
}

export function Timeline({ entries, remote, now }: TimelineProps) {
  if (entries.length === 0) return <p className="text-muted">Nothing has happened yet.</p>;
  return (
    <ol>
      {entries.map((entry, index) => {
        const { tone, icon: Icon, title, details } = lookOf(entry);
        return (
          <li key={index} data-tone={tone} className="group flex gap-3">
            <div className="flex flex-col items-center gap-1 pt-0.5">
              <Icon className="text-tone" />
              <span className="mb-0.5 w-px grow bg-line group-last:hidden" />
            </div>
            <div className="min-w-0 grow pb-4 wrap-anywhere group-last:pb-0">
              <div className="flex flex-wrap items-baseline justify-between gap-x-4">
                <p className="font-medium">{title}</p>
                <p className="text-xs text-muted">
                  <TimeSpan
                    from={entry.kind === "runs" ? entry.firstAt : entry.at}
                    at={entry.at}
                    now={now}
                  />
                </p>
              </div>
              {details
                .map((detail) => splitReason(detail, remote))
                .map(({ sentence, gitSaid }, line) => (
                  <p key={line} className="line-clamp-3 text-muted">
                    {sentence}{" "}
                    {entry.kind === "runs" && gitSaid && <code className="text-xs">{gitSaid}</code>}
                  </p>
                ))}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
