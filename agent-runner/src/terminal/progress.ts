import { printable } from "../protocol/text.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;

export interface Progress {
  show(text: string): void;
  clear(): void;
}

/** A terminal has one such line. This is the progress that drew it last. */
let shown: Progress | null = null;

/** Makes room for a line of output, or for a question. */
export const clearProgress = () => shown?.clear();

/** One line that redraws itself. Silent without a terminal, and for work that ends quickly. */
export function startProgress({ quietMs = QUIET_MS } = {}): Progress {
  const { stderr } = process;
  let nextDrawAt = performance.now() + quietMs;
  const progress: Progress = {
    show(text) {
      if (performance.now() < nextDrawAt || !stderr.isTTY) return;
      nextDrawAt = performance.now() + REDRAW_MS;
      shown = progress;
      stderr.write(`\r\x1b[K${printable(text).slice(0, (stderr.columns || 80) - 1)}`);
    },
    clear() {
      if (shown !== progress) return;
      stderr.write("\r\x1b[K");
      shown = null;
    },
  };
  return progress;
}

/** For work of many steps, some of them silent: counts the seconds whenever no step shows its own progress. */
export async function withProgress<Result>(label: string, work: () => Promise<Result>) {
  const [progress, startedAt] = [startProgress(), performance.now()];
  const timer = setInterval(() => {
    const isAsking = process.stderr.isTTY && process.stdin.isRaw;
    if (!isAsking && (shown ?? progress) === progress)
      progress.show(`${label}: ${Math.round((performance.now() - startedAt) / 1000)} s`);
  }, 1000).unref();
  return work().finally(() => {
    clearInterval(timer);
    progress.clear();
  });
}
