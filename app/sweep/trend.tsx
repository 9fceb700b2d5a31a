import clsx from "clsx";
import { plural } from "memkeep/protocol/text";
import { Link } from "../_ui/link.tsx";

const MOST_WEEKS = 12;

interface TrendProps {
  /** Oldest first. */
  weeks: { week: string; claims: number }[];
  shown: string | null;
  hrefOf: (week: string) => string;
}

/** Status claims week by week. Each bar opens its week. */
export function Trend({ weeks, shown, hrefOf }: TrendProps) {
  const recent = weeks.slice(-MOST_WEEKS);
  const most = Math.max(1, ...recent.map(({ claims }) => claims));
  return (
    <nav aria-label="Status claims by week" data-tone="violet" className="flex flex-wrap gap-1">
      {recent.map(({ week, claims }) => {
        const height = Math.max(1, (40 * claims) / most);
        return (
          <Link
            key={week}
            href={hrefOf(week)}
            aria-current={week === shown ? "page" : undefined}
            className={clsx(
              "w-9 rounded-sm text-center text-xs",
              week === shown ? "font-semibold text-ink" : "text-muted",
            )}
          >
            <span aria-hidden>{claims}</span>
            <svg aria-hidden viewBox="0 0 36 40" className="my-0.5 h-10 w-9">
              <rect
                x={6}
                y={40 - height}
                width={24}
                height={height}
                rx={2}
                className={clsx("fill-tone-fill", week !== shown && "opacity-45")}
              />
            </svg>
            <span aria-hidden>{week.slice(5)}</span>
            <span className="sr-only">{`${week}: ${plural(claims, "claim")}`}</span>
          </Link>
        );
      })}
    </nav>
  );
}
