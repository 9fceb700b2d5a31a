import type { Cell } from "../_features/fleet/strip.rules.ts";

/** How a stretch of time is drawn. Height tells the outcomes apart without their colours. */
export const CELL_LOOKS: Record<Cell, { label: string; height: number; className: string }> = {
  verified: { label: "verified", height: 12, className: "fill-emerald-500" },
  partial: { label: "partial", height: 16, className: "fill-amber-500" },
  failed: { label: "failed", height: 22, className: "fill-red-500" },
  missed: {
    label: "missed",
    height: 12,
    className: "fill-none stroke-zinc-400 dark:stroke-zinc-500",
  },
  idle: { label: "not due", height: 3, className: "fill-line-strong" },
};

const CELLS = Object.keys(CELL_LOOKS) as Cell[];

/** A digit for each cell, to send a page of strips to the browser in few bytes. */
export function packCells(cells: Cell[]): string {
  return cells.map((cell) => CELLS.indexOf(cell)).join("");
}

export function unpackCells(packed: string): Cell[] {
  return Array.from(packed, (digit) => CELLS[Number(digit)] ?? "idle");
}

/** "44 verified, 2 failed": what a screen reader says in place of the drawing. */
export function describeCells(cells: Cell[]): string {
  return CELLS.flatMap((kind) => {
    const count = cells.filter((cell) => cell === kind).length;
    return count > 0 ? `${count} ${CELL_LOOKS[kind].label}` : [];
  }).join(", ");
}

const PITCH = 6;
const HEIGHT = 22;

function bar(cell: Cell, index: number): string {
  // A hollow bar's line is drawn on both sides of its path.
  const inset = cell === "missed" ? 0.5 : 0;
  const [width, height] = [4 - 2 * inset, CELL_LOOKS[cell].height - 2 * inset];
  return `M${index * PITCH + inset} ${HEIGHT - inset}v-${height}h${width}v${height}z`;
}

/** One path for each kind of cell, which keeps a page of strips small. */
function Bars({ cells }: { cells: Cell[] }) {
  return CELLS.filter((kind) => cells.includes(kind)).map((kind) => (
    <path
      key={kind}
      className={CELL_LOOKS[kind].className}
      d={cells.map((cell, index) => (cell === kind ? bar(cell, index) : "")).join("")}
    />
  ));
}

export function Strip({ cells }: { cells: Cell[] }) {
  return (
    <svg
      role="img"
      aria-label={`The last 24 hours, in half hours: ${describeCells(cells)}`}
      viewBox={`0 0 ${cells.length * PITCH} ${HEIGHT}`}
      className="w-72 max-w-full"
    >
      <Bars cells={cells} />
    </svg>
  );
}

export function StripLegend() {
  return (
    <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {CELLS.map((cell) => (
        <span key={cell} className="inline-flex items-baseline gap-1.5">
          <svg aria-hidden viewBox={`0 0 4 ${HEIGHT}`} className="h-4">
            <Bars cells={[cell]} />
          </svg>
          {CELL_LOOKS[cell].label}
        </span>
      ))}
    </p>
  );
}
