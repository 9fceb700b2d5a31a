/** The background work of alerts: watching the fleet and the calendar, delivering, and the heartbeat. */
import { DAY, MINUTE, SECOND } from "memkeep/protocol/time";
import { transaction } from "../../_server/database/db.ts";
import { type Job, wake } from "../../_server/jobs.ts";
import { readFleet } from "../fleet/store.ts";
import { morningSummary } from "../morning/report.ts";
import { sweepSummary } from "../sweep/report.ts";
import type { Alert } from "./alert.rules.ts";
import { digestDay, expiryWarning } from "./calendar.rules.ts";
import { watchedAgents } from "./causes.rules.ts";
import { listChannelIds } from "./channel-list.ts";
import { compose, deliverDue } from "./deliver.ts";
import { beat } from "./heartbeat.ts";
import { readLedger, recordUptime, storePlan } from "./ledger.store.ts";
import { planAlerts } from "./policy.rules.ts";
import { deleteAlertsBefore, hasAlert, queueAlert } from "./queue.store.ts";
import { readDigestSchedule, readExpiringTokens } from "./settings.store.ts";

const KEEP_MS = 90 * DAY;

/** Queues what falls due by the date, and deletes what has grown old. */
export async function followCalendar(now: number): Promise<void> {
  await deleteAlertsBefore(now - KEEP_MS);
  const channelIds = await listChannelIds();
  // With nobody to tell, these stay due for the first channel that is added.
  if (channelIds.length === 0) return;

  async function queueOnce(key: string, make: () => Alert | Promise<Alert>) {
    if (await hasAlert(key)) return;
    const message = compose(await make(), now);
    await transaction((tx) => queueAlert(tx, message, channelIds, key));
  }

  for (const token of await readExpiringTokens()) {
    const warning = expiryWarning(token, now);
    if (warning) await queueOnce(warning.key, () => warning.alert);
  }

  const schedule = await readDigestSchedule();
  const day = digestDay(schedule, now);
  if (day === null) return;
  if (schedule.morning) {
    await queueOnce(`morning:${day}`, async () => digest("morning", await morningSummary(now)));
  }
  const sweep = schedule.sweep ? await sweepSummary(now) : null;
  if (sweep) await queueOnce(`sweep:${sweep.week}`, () => digest("sweep", sweep));
}

function digest(
  kind: "morning" | "sweep",
  { title, lines }: Pick<Alert, "title" | "lines">,
): Alert {
  return { kind, title, lines, path: `/${kind}`, agents: [] };
}

/** Records what has changed in the fleet, and queues the alerts that it calls for. Returns its size. */
export async function watchFleet(now: number): Promise<number> {
  const downtime = await recordUptime(now);
  // The ledger is read first, so `storePlan` drops this plan if another instance has since stored one from a newer fleet.
  const ledger = await readLedger();
  const { agents } = await readFleet(now);
  const plan = planAlerts(ledger, watchedAgents(agents, now, downtime), now, downtime);
  await storePlan(ledger, plan, await listChannelIds(), now);
  return agents.length;
}

/** Watching reads the whole fleet, so a large one is watched less often. */
function restMs(agentCount: number): number {
  return Math.min(Math.max(agentCount, 2 * SECOND), 30 * SECOND);
}

// When each job last ran to its end. The worker's own record also counts a start, so a crash loop would look healthy there.
const workedAt = { watch: -Infinity, delivery: -Infinity };

const watchJob: Job = {
  name: "alerts",
  everyMs: restMs(0),
  async run({ now }) {
    watchJob.everyMs = restMs(await watchFleet(now()));
    workedAt.watch = now();
    wake(deliveryJob.name);
  },
};

const deliveryJob: Job = {
  name: "alert-delivery",
  everyMs: 5 * SECOND,
  async run(context) {
    await deliverDue(context);
    workedAt.delivery = context.now();
  },
};

export const ALERT_JOBS: Job[] = [
  watchJob,
  deliveryJob,
  { name: "alert-calendar", everyMs: MINUTE, run: ({ now }) => followCalendar(now()) },
  {
    name: "heartbeat",
    everyMs: 3 * SECOND,
    run: ({ now }) => beat(now(), Math.min(workedAt.watch, workedAt.delivery)),
  },
];
