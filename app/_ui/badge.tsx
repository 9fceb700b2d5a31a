import {
  CircleCheck,
  CircleQuestionMark,
  CircleX,
  Info,
  type LucideIcon,
  ScanSearch,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";

/** Set as `data-tone`, it decides the `tone` colours of everything inside: see globals.css. */
export type Tone = "red" | "amber" | "sky" | "zinc" | "emerald" | "violet";

/** Colour never stands alone, so each tone has a shape. */
export const TONE_ICONS: Record<Tone, LucideIcon> = {
  red: CircleX,
  amber: TriangleAlert,
  sky: CircleQuestionMark,
  zinc: Info,
  emerald: CircleCheck,
  violet: ScanSearch,
};

interface BadgeProps {
  tone: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone, icon: Icon = TONE_ICONS[tone], children }: BadgeProps) {
  return (
    <span data-tone={tone} className="badge">
      <Icon className="size-3.5" />
      {children}
    </span>
  );
}

/** A sentence in a tone, for where a badge would be too short. */
export function Remark({ tone, icon: Icon = TONE_ICONS[tone], children }: BadgeProps) {
  return (
    <div data-tone={tone} className="flex gap-1.5 text-tone">
      <Icon className="mt-0.5" />
      <div className="min-w-0 wrap-anywhere">{children}</div>
    </div>
  );
}
