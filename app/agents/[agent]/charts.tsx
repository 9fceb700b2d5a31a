/** An agent over time: its runs by the hour, and the size of its memory. */
import { placeOf } from "memkeep/protocol/layout";
import type { Report } from "memkeep/protocol/report";
import { shortCommit } from "memkeep/protocol/text";
import { DAY, HOUR, spanInWords } from "memkeep/protocol/time";
import { hourCells, readRunHours } from "../../_features/fleet/index.ts";
import {
  CHARTED_MS,
  largestFall,
  readMemorySizes,
  thinSteps,
} from "../../_features/history/index.ts";
import { snapshotPath } from "../../_ui/addresses.ts";
import { Remark } from "../../_ui/badge.tsx";
import { DayGrid } from "../../_ui/day-grid.tsx";
import { Disclosure } from "../../_ui/disclosure.tsx";
import { Link } from "../../_ui/link.tsx";
import { CardSection } from "../../_ui/section.tsx";
import { StepChart } from "../../_ui/step-chart.tsx";
import { StripLegend } from "../../_ui/strip.tsx";
import { sizeText } from "../../_ui/text.ts";
import { Time } from "../../_ui/time.tsx";
import { orUnread } from "../gaps.tsx";
import type { AgentProps } from "./find-agent.ts";

const SHOWN_MS = 14 * DAY;

export async function Activity({ agent, now }: AgentProps) {
  const lastRun = agent.evidence.run;
  if (!lastRun) return null;
  const runs = await readRunHours(agent.id, now - 2 * SHOWN_MS, now);
  // The grid shows whole days, so it begins a day before the first run, whatever the time zone.
  const start = Math.max(now - SHOWN_MS, Math.min(lastRun.at, ...runs.keys()) - DAY);
  const from = Math.floor(start / HOUR) * HOUR;
  const cells = hourCells(runs, lastRun, from, now);
  const isGreen = cells.every((cell) => cell === "verified" || cell === "idle");
  const summary = `${isGreen ? "Every run verified, and none missed," : "Not every hour is green"} in the last ${spanInWords(now - start)}`;
  return (
    <CardSection title="Runs by the hour">
      <Disclosure summary={summary} open={!isGreen}>
        <DayGrid from={from} cells={cells} />
        <StripLegend />
      </Disclosure>
    </CardSection>
  );
}

const SLOTS = 240;

/** The backup holds on to what was lost, so only the runner's report shows how much is left. */
function findOpenLoss(report: Report | null, now: number) {
  const isMemory = (path: string) =>
    path.startsWith("memory-") || placeOf(path, null).kind === "memory";
  const lost = report?.gone?.files.filter(({ level, path }) => level === "loss" && isMemory(path));
  const sources = report?.sources.filter(({ kind }) => kind === "memory");
  if (!lost?.length || !sources?.length) return null;
  const at = Math.min(now, ...lost.map((file) => Date.parse(file.at)));
  return { at, value: sources.reduce((sum, { bytes }) => sum + bytes, 0) };
}

export async function MemorySize({ agent, report, now }: AgentProps & { report: Report | null }) {
  const steps = (await orUnread(agent, readMemorySizes(agent.id, now))) ?? [];
  const [first, last] = [steps[0], steps.at(-1)];
  const most = steps.reduce((largest, { bytes }) => Math.max(largest, bytes), 0);
  if (!first || !last || most === 0) return null;
  const [fall, loss] = [largestFall(steps), findOpenLoss(report, now)];
  const drawn = thinSteps(steps, CHARTED_MS / SLOTS);

  return (
    <CardSection
      title="Size of its memory"
      actions={<span className="text-muted">{sizeText(last.bytes)} in the backup</span>}
    >
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-1.5 text-xs text-muted">
        <div aria-hidden className="flex flex-col justify-between text-right leading-none">
          <span>{sizeText(most)}</span>
          <span>0</span>
        </div>
        <StepChart
          label={`From ${sizeText(first.bytes)} to ${sizeText(last.bytes)}, and at most ${sizeText(most)}`}
          steps={drawn.map(({ at, bytes }) => ({ at, value: bytes }))}
          until={now}
          departure={loss}
        />
        <div className="col-start-2 flex justify-between">
          <Time at={first.at} now={now} />
          <span>now</span>
        </div>
      </div>
      {loss && (
        <Remark tone="amber">
          The dashed line is what its machine has since the loss: {sizeText(loss.value)}.
        </Remark>
      )}
      {fall?.commit && (
        <p className="text-muted">
          It shrank by {Math.round(100 * fall.share)}% in{" "}
          <Link href={snapshotPath(agent, fall.commit)} className="link">
            snapshot {shortCommit(fall.commit)}
          </Link>
          , <Time at={fall.at} now={now} />.
        </p>
      )}
    </CardSection>
  );
}
