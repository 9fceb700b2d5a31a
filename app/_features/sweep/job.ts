import { messageOf } from "memkeep/protocol/failure";
import { redact } from "memkeep/protocol/redact";
import { SECOND } from "memkeep/protocol/time";
import { isFault } from "memkeep/sweep/findings";
import { ticketFinder } from "../../_hosts/tickets.ts";
import { whenFree } from "../../_server/database/locks.ts";
import { type Job, type JobContext, SWEEP_JOB, wake } from "../../_server/jobs.ts";
import { type Mirror, openBackup, readBackup } from "../checks/backup.ts";
import { readSubject } from "../fleet/checks.store.ts";
import { readLastReports } from "../fleet/store.ts";
import { readMemory } from "./read-memory.ts";
import { isOpenClaim, knownFindings } from "./record.rules.ts";
import { reviewerFor } from "./review/consent.ts";
import { readReviewer } from "./review/reviewer.ts";
import { deleteAnswers, readAnswers, REVIEW_JOB } from "./review/store.ts";
import { sweepWeek } from "./schedule.rules.ts";
import {
  findNewlyBackedUp,
  findUnswept,
  noteBackup,
  readDueAt,
  readLatestSweep,
  readScheduleChange,
  readSweepSchedule,
  readWeeks,
  type Round,
  saveSweep,
} from "./store.ts";

async function read(agentId: string, week: string, mirror: Mirror, context: JobContext) {
  const check = (await readSubject({ id: agentId }))?.check;
  const backup = await readBackup(mirror.repo, mirror.head);
  const last = await readLatestSweep(agentId);
  const reviewer = await reviewerFor(backup);
  const { reading, waiting, unusedAnswers } = await readMemory(backup, {
    now: context.now(),
    signal: context.signal,
    earlier: { findings: knownFindings(last, week), sweptAt: last?.sweptAt ?? Infinity },
    review: reviewer && { reviewerId: reviewer.id, answers: await readAnswers(agentId) },
    deadPaths: (await readLastReports(agentId)).flatMap(({ deadPaths }) => deadPaths ?? []),
    lookUp: ticketFinder(backup.manifest?.codeRepo),
  });
  await deleteAnswers(agentId, unusedAnswers);
  return {
    reading: { ...reading, setbacks: { ...reading.setbacks, oldMirror: check?.problem?.message } },
    waiting,
  };
}

/** One agent's trouble is its own: it is stored, shown, and tried again later. */
async function sweepAgent(
  agent: { id: string; head: string },
  week: string,
  round: Round,
  context: JobContext,
) {
  const sweep = { agentId: agent.id, week, sweptAt: context.now(), commit: agent.head };
  try {
    const mirror = await openBackup(agent.id);
    if ("reason" in mirror) throw new Error(mirror.reason);
    await saveSweep(
      { ...sweep, commit: mirror.head },
      round,
      await read(agent.id, week, mirror, context),
    );
  } catch (error) {
    if (!context.signal.aborted)
      await saveSweep(sweep, round, { problem: redact(messageOf(error)) });
  }
}

/** Whether a backup since the last sweep has changed a note with an open claim, or another fault. */
async function isOutdated(agentId: string): Promise<boolean> {
  const { findings = [] } = (await readLatestSweep(agentId))?.detail ?? {};
  const shown = findings.filter((one) => isOpenClaim(one) || isFault(one));
  const mirror = shown.length > 0 && (await openBackup(agentId));
  if (!mirror || "reason" in mirror) return false;
  const { files } = await readBackup(mirror.repo, mirror.head);
  const blobs = new Map(files.map(({ path, id }) => [path, id]));
  return shown.some(({ file, source }) => !source || blobs.get(file) !== source.blob);
}

/** Sweeps whoever has not been swept since the set time, which also makes up for downtime. */
export const sweepJob: Job = {
  name: SWEEP_JOB,
  everyMs: 2 * SECOND,
  async run(context) {
    const now = context.now();
    const round = { dueAt: await readDueAt(now), reviewer: (await readReviewer())?.id ?? null };
    // If the backup cannot be read, the agent is swept again, and that sweep shows the error.
    for (const { id, head } of await findNewlyBackedUp())
      await noteBackup(id, head, await isOutdated(id).catch(() => true));
    const agents = await findUnswept(round, now);
    if (agents.length === 0) return;
    const stored = (await readWeeks()).map(({ week }) => week);
    const week = sweepWeek(await readSweepSchedule(), now, stored, await readScheduleChange());
    for (const agent of agents) {
      if (context.signal.aborted) return;
      await whenFree(`${SWEEP_JOB}:${agent.id}`, () => sweepAgent(agent, week, round, context));
    }
    wake(SWEEP_JOB);
    wake(REVIEW_JOB);
  },
};
