import {
  CircleCheck,
  CircleQuestionMark,
  CircleX,
  Info,
  type LucideIcon,
  ScanSearch,
  TriangleAlert,
} from "lucide-react";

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
