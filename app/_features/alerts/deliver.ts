/** Turns an alert into a message, and takes it to each channel. */
import { randomUUID } from "node:crypto";
import { printable, truncate } from "memkeep/protocol/text";
import type { JobContext } from "../../_server/jobs.ts";
import { logError } from "../../_server/log.ts";
import { dashboardUrl } from "../../_server/settings.ts";
import type { Alert } from "./alert.rules.ts";
import { type Channel, findChannel, isHalted, listChannels } from "./channel-list.ts";
import { transportFor } from "./channels/channel.ts";
import {
  DeliveryFailure,
  type Message,
  SEND_TIMEOUT_MS,
  type Transport,
} from "./channels/transport.ts";
import { GIVE_UP_AFTER_MS, nextAttemptAt } from "./delivery.rules.ts";
import {
  abandonDeliveries,
  hurryDeliveries,
  oldestPending,
  reserveDelivery,
  settleDelivery,
} from "./queue.store.ts";
import { readLastAttempt, writeLastAttempt } from "./settings.store.ts";

const MAX_TITLE_LENGTH = 200;
const MAX_LINE_LENGTH = 600;
const MAX_AGENTS = 100;

const line = (text: string) => truncate(printable(text), MAX_LINE_LENGTH);

/** The one way from an alert to a channel, so that no name or error can bring a control code along. */
export function compose(alert: Alert, now: number): Message {
  return {
    id: `msg_${randomUUID()}`,
    kind: alert.kind,
    createdAt: now,
    title: truncate(printable(alert.title), MAX_TITLE_LENGTH),
    text: alert.lines.map(line).join("\n"),
    url: dashboardUrl() + alert.path,
    agents: alert.agents.slice(0, MAX_AGENTS).map(({ id, name, machine, state, reason }) => ({
      id,
      name: line(name),
      machine: machine === null ? null : line(machine),
      state,
      reason: line(reason),
    })),
    agentCount: alert.agents.length,
  };
}

const RESERVED_MS = 2 * SEND_TIMEOUT_MS;
/** So that one channel's backlog cannot keep the others waiting for the next run. */
const MAX_PER_RUN = 5;

/** Channels go side by side, so that a broken one holds up only itself. */
export async function deliverDue(context: JobContext): Promise<void> {
  const runs = (await listChannels()).map((channel) => deliverInOrder(channel, context));
  await Promise.allSettled(runs);
  await Promise.all(runs);
}

/** The oldest alert blocks the rest, or a recovery could arrive ahead of its problem. */
async function deliverInOrder(channel: Channel, { now, signal }: JobContext): Promise<void> {
  for (let sent = 0; sent < MAX_PER_RUN && !signal.aborted; sent++) {
    const delivery = await oldestPending(channel.id);
    if (!delivery || delivery.nextAttemptAt > now()) return;
    if (isHalted(channel.id, await readLastAttempt(channel.id)))
      return abandonDeliveries(channel.id, now() - GIVE_UP_AFTER_MS);
    if (!(await reserveDelivery(delivery, now() + RESERVED_MS))) return;
    const { id, message, attempts } = delivery;
    const outcome = await outcomeOf(() => transportFor(channel.readConfig()).send(message, now()));
    const { failure } = outcome;
    if (failure) {
      const retry = { ...failure, createdAt: message.createdAt, attempts: attempts + 1 };
      await settleDelivery(id, { nextAttemptAt: nextAttemptAt(retry, now()) });
    } else {
      await settleDelivery(id, { nextAttemptAt: null, sentAt: now() });
    }
    await recordAttempt(channel.id, `An alert by ${channel.kind} failed`, outcome, now());
  }
}

/** Resolves to what went wrong, or null. */
export async function sendTest(channelId: string, now: number): Promise<string | null> {
  const channel = await findChannel(channelId);
  const outcome = await outcomeOf(() =>
    transportFor(channel.readConfig()).send(testMessage(now), now),
  );
  await recordAttempt(channel.id, `A test by ${channel.kind} failed`, outcome, now);
  if (!outcome.failure) await hurryDeliveries(channel.id, now);
  return outcome.failure?.message ?? outcome.shortfall ?? null;
}

function testMessage(now: number): Message {
  const lines = ["This channel works. Alerts about your agents' backups will arrive here."];
  return compose(
    { kind: "test", title: "A test from memkeep", lines, path: "/settings", agents: [] },
    now,
  );
}

interface Outcome {
  failure?: DeliveryFailure;
  shortfall?: string | undefined;
}

export async function outcomeOf(send: () => ReturnType<Transport["send"]>): Promise<Outcome> {
  try {
    return { shortfall: (await send()) ?? undefined };
  } catch (error) {
    if (error instanceof DeliveryFailure) return { failure: error };
    // Any other error's message may quote a secret.
    const kind = error instanceof Error ? error.name : "error";
    return { failure: new DeliveryFailure(`An unexpected ${kind}.`) };
  }
}

/** Logs a failure once, however often it repeats. */
export async function recordAttempt(id: string, doing: string, outcome: Outcome, at: number) {
  const { failure, shortfall } = outcome;
  const error = failure?.message ?? null;
  if (error !== null && error !== (await readLastAttempt(id))?.error) logError(doing, error);
  await writeLastAttempt(id, { at, error, shortfall, isGone: failure?.isGone || undefined });
}
