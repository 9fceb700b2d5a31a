import {
  Archive,
  CircleDashed,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  ClockAlert,
  Eye,
  LockOpen,
  type LucideIcon,
  Moon,
  ShieldCheck,
  TriangleAlert,
} from "lucide-react";
import { Badge, type Tone } from "./badge.tsx";

export const STATE_LOOKS = {
  exposed: { label: "Exposed", tone: "red", icon: LockOpen },
  failed: { label: "Failed", tone: "red", icon: CircleX },
  stale: { label: "Stale", tone: "amber", icon: ClockAlert },
  partial: { label: "Partial", tone: "amber", icon: TriangleAlert },
  unverified: { label: "Unverified", tone: "sky", icon: CircleQuestionMark },
  new: { label: "New", tone: "zinc", icon: CircleDashed },
  away: { label: "Away", tone: "zinc", icon: Moon },
  paused: { label: "Paused", tone: "zinc", icon: CirclePause },
  watched: { label: "Watched", tone: "zinc", icon: Eye },
  verified: { label: "Verified", tone: "emerald", icon: ShieldCheck },
  conflict: { label: "Conflict", tone: "amber", icon: TriangleAlert },
  retired: { label: "Retired", tone: "zinc", icon: Archive },
} satisfies Record<string, { label: string; tone: Tone; icon: LucideIcon }>;

export type ShownState = keyof typeof STATE_LOOKS;

export function StateBadge({ state }: { state: ShownState }) {
  const { label, tone, icon } = STATE_LOOKS[state];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}
