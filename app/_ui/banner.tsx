import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONE_ICONS } from "./badge.tsx";

interface BannerProps {
  tone: Tone;
  icon?: LucideIcon;
  title: ReactNode;
  /** h1 where the verdict is the page's first line. */
  as?: "h1" | "h2" | "p";
  aside?: ReactNode;
  children?: ReactNode;
}

/** A verdict in one sentence, with its details below. */
export function Banner(props: BannerProps) {
  const { tone, icon: Icon = TONE_ICONS[tone], title, as: Title = "p", aside, children } = props;
  const isHeadline = Title === "h1";
  return (
    <div
      data-tone={tone}
      className="flex flex-wrap items-start gap-x-6 gap-y-3 rounded-xl border border-tone-line bg-tone-tint p-4 sm:px-5"
    >
      <div className="flex min-w-0 grow basis-72 gap-3">
        <Icon className={isHeadline ? "mt-0.5 size-6 text-tone" : "size-5 text-tone"} />
        <div className="min-w-0 grow space-y-1 wrap-anywhere">
          <Title className={isHeadline ? "text-xl font-semibold tracking-tight" : "font-semibold"}>
            {title}
          </Title>
          {children && <div className="space-y-2 text-muted">{children}</div>}
        </div>
      </div>
      {aside}
    </div>
  );
}
