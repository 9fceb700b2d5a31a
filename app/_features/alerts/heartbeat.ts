/** Calls an outside monitor while the dashboard does its job. Its silence is the alarm. */
import { MINUTE } from "memkeep/protocol/time";
import { readWriteFailure } from "../../_server/database/write-failure.ts";
import { isWorkerAlive, stalledJobs } from "../../_server/jobs.ts";
import { seal } from "../../_server/seal.ts";
import { settings } from "../../_server/settings.ts";
import { listChannelIds, openSecret } from "./channel-list.ts";
import { callReceiver } from "./channels/http.ts";
import { DeliveryFailure } from "./channels/transport.ts";
import { outcomeOf, recordAttempt } from "./deliver.ts";
import { hasUnheardAlert } from "./queue.store.ts";
import {
  readLastAttempt,
  readStoredHeartbeat,
  writeLastAttempt,
  writeStoredHeartbeat,
} from "./settings.store.ts";

const ID = "heartbeat";
const BEAT_MS = MINUTE;
const JOB_SILENCE_MS = 5 * MINUTE;
const UNHEARD_MS = 30 * MINUTE;
const WITHHELD = "It is withheld, because an alert has reached no channel for 30 minutes.";
/** Healthchecks may say OK to a ping for a check that was deleted, and then nobody is watching. */
const PING = { method: "GET", unknownAddressReply: /^OK \(not found\)/ } as const;

async function readTarget() {
  const { heartbeatUrl: url } = settings();
  if (url) return { host: new URL(url).host, isFromEnvironment: true, url: () => url };
  const stored = await readStoredHeartbeat();
  return (
    stored && { host: stored.host, isFromEnvironment: false, url: () => openSecret(stored.sealed) }
  );
}

export async function describeHeartbeat() {
  const target = await readTarget();
  if (!target) return null;
  const { host, isFromEnvironment } = target;
  return { host, isFromEnvironment, lastAttempt: await readLastAttempt(ID) };
}

export async function setHeartbeat(url: string | null): Promise<void> {
  await writeStoredHeartbeat(url === null ? null : { host: new URL(url).host, sealed: seal(url) });
  await writeLastAttempt(ID, null);
}

/** `alertsWorkedAt`: since when both watching and delivering are known to have run to their end. */
export async function beat(now: number, alertsWorkedAt: number): Promise<void> {
  const target = await readTarget();
  if (!target) return;
  const last = await readLastAttempt(ID);
  if (last && Math.abs(now - last.at) < BEAT_MS) return;
  if (!isWorkerAlive(now) || stalledJobs(now).length > 0 || readWriteFailure()) return;
  if (now - alertsWorkedAt > JOB_SILENCE_MS) return;

  const isUnheard = await hasUnheardAlert(await listChannelIds(), now - UNHEARD_MS);
  const outcome = await outcomeOf(() => {
    if (isUnheard) throw new DeliveryFailure(WITHHELD);
    return callReceiver(target.url(), PING);
  });
  await recordAttempt(ID, "The heartbeat failed", outcome, now);
}
