import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONE_ICONS } from "./tone.ts";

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
