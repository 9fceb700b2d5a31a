/** What the alert policy saw and said, and the timeline that follows from it. */
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { deleteRows, insertRows } from "../../_server/database/bulk.ts";
import { db, fromJson, storable, transaction } from "../../_server/database/db.ts";
import { readValue, swapValue, writeValue } from "../../_server/database/key-values.ts";
import { retryWriting, watchedWrite } from "../../_server/database/write-failure.ts";
import type { Alert } from "./alert.rules.ts";
import type { Message } from "./channels/transport.ts";
import { compose } from "./deliver.ts";
import { type Downtime, noteUptime } from "./downtime.rules.ts";
import type { AlertPlan, Incident, Ledger, Seat, Standing, StateChange } from "./policy.rules.ts";
import { queueAlert } from "./queue.store.ts";

const VERSION_KEY = "alert-ledger-version";

export interface StoredLedger extends Ledger {
  version: string | null;
}

const uptimeSchema = z.object({
  notedAt: z.number(),
  downtime: z.object({ from: z.number(), until: z.number() }).nullable(),
});

/** Records that the dashboard is up, and returns its last downtime. */
export async function recordUptime(now: number): Promise<Downtime | null> {
  await retryWriting();
  const before = await readValue("uptime", uptimeSchema);
  const uptime = noteUptime(before, now);
  if (uptime !== before) await watchedWrite(() => writeValue("uptime", uptime));
  return uptime.downtime;
}

let lastSeen: StoredLedger | undefined;

/** Reads the rows only if they have changed since this process last saw them. */
export async function readLedger(): Promise<StoredLedger> {
  const version = await readValue(VERSION_KEY, z.string());
  if (version !== null && version === lastSeen?.version) return lastSeen;
  const standings = (await db().standing.findMany()).map((row) => ({
    ...row,
    seats: fromJson<Seat[]>(row.seats) ?? [],
  }));
  const incidents = (await db().incident.findMany()).map((row) => ({
    ...row,
    recoveredIds: fromJson<string[]>(row.recoveredIds) ?? [],
  }));
  return (lastSeen = { version, standings, incidents });
}

/**
 * Stores changes of state together with their alerts, so that a crash loses both or neither. Stores
 * nothing if another instance has changed the ledger since it was read.
 */
export async function storePlan(
  read: StoredLedger,
  { ledger, changes, alerts }: AlertPlan,
  channelIds: string[],
  now: number,
): Promise<void> {
  const standings = difference(read.standings, ledger.standings, "agentId", sameStanding);
  const incidents = difference(read.incidents, ledger.incidents, "id", sameIncident);
  if (standings.isEmpty && incidents.isEmpty) return;

  const messages = alerts.map((alert) => ({ alert, message: compose(alert, now) }));
  const events = [...changes.map(changeEvent), ...messages.flatMap(alertEvents)].map((event) => ({
    ...event,
    at: now,
  }));

  const version = randomUUID();
  await transaction(async (tx) => {
    if (!(await swapValue(VERSION_KEY, read.version, version, tx))) return;
    await deleteRows(tx, "Standing", "agentId", standings.outdated);
    await insertRows(tx, "Standing", standings.fresh.map(standingRow));
    await deleteRows(tx, "Incident", "id", incidents.outdated);
    await insertRows(tx, "Incident", incidents.fresh.map(incidentRow));
    await insertRows(tx, "AgentEvent", events);
    for (const { message } of messages) await queueAlert(tx, message, channelIds);
  });
  // If nothing was stored, the database never shows this version, so the next read goes to the rows.
  lastSeen = { ...ledger, version };
}

function changeEvent({ agentId, from, to, reason }: StateChange) {
  return { agentId, fromState: from, state: to, text: storable(reason), alertId: null };
}

/** Daily reminders would crowd the timeline. */
function alertEvents({ alert, message }: { alert: Alert; message: Message }) {
  if (alert.kind === "reminder") return [];
  const event = { fromState: null, text: storable(message.title), alertId: message.id };
  return alert.agents.map(({ id, state }) => ({ ...event, agentId: id, state }));
}

function sameStanding(a: Standing, b: Standing): boolean {
  return (
    a.state === b.state && a.waitingSince === b.waitingSince && isDeepStrictEqual(a.seats, b.seats)
  );
}

function sameIncident(a: Incident, b: Incident): boolean {
  return a.remindedAt === b.remindedAt && isDeepStrictEqual(a.recoveredIds, b.recoveredIds);
}

const standingRow = (standing: Standing) => ({
  ...standing,
  seats: JSON.stringify(standing.seats),
});

function incidentRow(incident: Incident) {
  const { title, recoveredIds } = incident;
  return { ...incident, title: storable(title), recoveredIds: JSON.stringify(recoveredIds) };
}

/** The keys to delete and the rows to insert, to turn `before` into `after`. */
function difference<Key extends string, Row extends Record<Key, string>>(
  before: Row[],
  after: Row[],
  key: Key,
  isSame: (a: Row, b: Row) => boolean,
) {
  const outdated = new Map(before.map((row) => [row[key], row]));
  const fresh: Row[] = [];
  for (const row of after) {
    const old = outdated.get(row[key]);
    if (old && isSame(old, row)) outdated.delete(row[key]);
    else fresh.push(row);
  }
  return { outdated: [...outdated.keys()], fresh, isEmpty: outdated.size + fresh.length === 0 };
}
