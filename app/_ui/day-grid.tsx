"use client";

import { HOUR } from "memkeep/protocol/time";
import type { Cell } from "../_features/fleet/strip.rules.ts";
import { CELL_LOOKS, describeCells } from "./strip.tsx";
import { useInBrowser } from "./time.tsx";

const COLUMN = 24;
const ROW = 26;

interface DayGridProps {
  /** When the first cell begins. Each is an hour. */
  from: number;
  cells: Cell[];
}

/** Newest first, without the oldest if only its end is known. */
function byDay({ from, cells }: DayGridProps, timeZone: string | undefined) {
  const format = new Intl.DateTimeFormat("en-US", {
    timeZone,
    weekday: "short",
    day: "numeric",
    hour: "numeric",
    hourCycle: "h23",
  });
  const days = new Map<string, Map<number, Cell>>();
  cells.forEach((cell, index) => {
    // By parts, because browsers and Node differ in how they join them.
    const parts = format.formatToParts(from + index * HOUR);
    const part = (name: string) => parts.find(({ type }) => type === name)?.value;
    const [day, hour] = [`${part("weekday")} ${part("day")}`, Number(part("hour"))];
    const hours = days.get(day) ?? new Map<number, Cell>();
    // When the clocks go back an hour comes twice, and the worse one shows.
    const twin = hours.get(hour);
    const isWorse = !twin || CELL_LOOKS[cell].height > CELL_LOOKS[twin].height;
    days.set(day, isWorse ? hours.set(hour, cell) : hours);
  });
  return [...days].filter(([, hours], index) => index > 0 || hours.has(0)).reverse();
}

/** A row a day and a column an hour, in the viewer's time zone. */
export function DayGrid(props: DayGridProps) {
  const days = byDay(props, useInBrowser() ? undefined : "UTC");
  return (
    <div className="grid grid-cols-[auto_minmax(0,1fr)] items-end gap-x-3 text-xs text-muted">
      {days.map(([day, hours]) => (
        <div key={day} className="contents">
          <span className="leading-none">{day}</span>
          <svg
            role="img"
            aria-label={`${day}, in hours: ${describeCells([...hours.values()])}`}
            viewBox={`0 0 ${24 * COLUMN} ${ROW}`}
            preserveAspectRatio="none"
            className="h-6.5 w-full overflow-visible"
          >
            {[...hours].map(([hour, cell]) => {
              const { label, height, className } = CELL_LOOKS[cell];
              const box = { x: hour * COLUMN, y: ROW - height, width: COLUMN - 4, height };
              return (
                <rect key={hour} {...box} rx={2} className={className}>
                  <title>{`${day}, ${hour}:00: ${label}`}</title>
                </rect>
              );
            })}
          </svg>
        </div>
      ))}
      <div aria-hidden className="col-start-2 mt-1.5 grid grid-cols-4">
        {[0, 6, 12, 18].map((hour) => (
          <span key={hour}>{hour}:00</span>
        ))}
      </div>
    </div>
  );
}
