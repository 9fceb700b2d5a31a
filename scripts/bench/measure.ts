/** One line of a benchmark's results. */
export interface Figure {
  what: string;
  measured: string;
  /** The target, and whether it was met. Absent for a figure that only gives scale. */
  target?: { text: string; isMet: boolean };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
}

export async function timeMs(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export function atMost(limit: number, value: number, unit = ""): Figure["target"] {
  return { text: `at most ${limit.toLocaleString("en-US")}${unit}`, isMet: value <= limit };
}

export function atLeast(limit: number, value: number, unit = ""): Figure["target"] {
  return { text: `at least ${limit.toLocaleString("en-US")}${unit}`, isMet: value >= limit };
}

export function ratioFigure(
  what: string,
  ms: number,
  [yardstick, yardstickMs]: [string, number],
  limit: number,
): Figure {
  const ratio = ms / yardstickMs;
  const measured = `${ratio.toFixed(2)} (${Math.round(ms)} ms; ${yardstick} ${Math.round(yardstickMs)} ms)`;
  return { what, measured, target: atMost(limit, ratio) };
}
