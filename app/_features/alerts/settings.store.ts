/** What the owner set up for alerts, and how the last use of each went. */
import * as z from "zod";
import type { AlertChannel } from "../../../prisma/generated/sqlite/client.ts";
import { listGitHubTokens } from "../../_hosts/github/tokens.store.ts";
import { db } from "../../_server/database/db.ts";
import { readValue, writeValue } from "../../_server/database/key-values.ts";
import { readSweepSchedule } from "../sweep/store.ts";
import type { DigestSchedule, ExpiringToken } from "./calendar.rules.ts";
import type { ChannelKind } from "./channels/channel.ts";

export type StoredChannel = AlertChannel & { kind: ChannelKind };

export async function readStoredChannels(): Promise<StoredChannel[]> {
  const rows = await db().alertChannel.findMany({ orderBy: { createdAt: "asc" } });
  return rows.map((row) => ({ ...row, kind: row.kind as ChannelKind }));
}

export async function insertChannel(data: StoredChannel): Promise<void> {
  await db().alertChannel.create({ data });
}

export async function updateChannel(id: string, data: Partial<StoredChannel>): Promise<void> {
  await db().alertChannel.updateMany({ where: { id }, data });
}

export async function deleteChannel(id: string): Promise<void> {
  await db().alertChannel.deleteMany({ where: { id } });
}

const attemptSchema = z.object({
  at: z.number(),
  error: z.string().nullable(),
  /** It reached only some of its readers, and this says who is left. */
  shortfall: z.string().optional(),
  /** The receiver asked not to be called again. */
  isGone: z.boolean().optional(),
});

/** The last call to a channel or to the heartbeat's address. */
export type Attempt = z.infer<typeof attemptSchema>;

export function readLastAttempt(id: string): Promise<Attempt | null> {
  return readValue(`last-attempt:${id}`, attemptSchema);
}

export function writeLastAttempt(id: string, attempt: Attempt | null): Promise<void> {
  return writeValue(`last-attempt:${id}`, attempt);
}

const heartbeatSchema = z.object({ host: z.string(), sealed: z.string() });

export function readStoredHeartbeat() {
  return readValue("heartbeat", heartbeatSchema);
}

export function writeStoredHeartbeat(heartbeat: z.infer<typeof heartbeatSchema> | null) {
  return writeValue("heartbeat", heartbeat);
}

const digestSchema = z.object({
  morning: z.boolean(),
  sweep: z.boolean(),
  hour: z.number(),
  timeZone: z.string(),
});

export async function readDigestSchedule(): Promise<DigestSchedule> {
  const stored = await readValue("digests", digestSchema);
  if (stored) return stored;
  const { timeZone } = await readSweepSchedule();
  return { morning: false, sweep: false, hour: 7, timeZone };
}

export function writeDigestSchedule(schedule: DigestSchedule): Promise<void> {
  return writeValue("digests", schedule);
}

export async function readExpiringTokens(): Promise<ExpiringToken[]> {
  const rows = await listGitHubTokens();
  return rows.flatMap(({ owner, expiresAt }) => (expiresAt === null ? [] : { owner, expiresAt }));
}
