/** Alerts, and their deliveries to each channel. */
import type { Delivery } from "../../../prisma/generated/sqlite/client.ts";
import { db, type Transaction } from "../../_server/database/db.ts";
import type { Message } from "./channels/transport.ts";

const pending = { nextAttemptAt: { not: null } };

export async function queueAlert(
  tx: Transaction,
  message: Message,
  channelIds: string[],
  key?: string,
) {
  const { id, createdAt } = message;
  await tx.alert.create({ data: { id, key, createdAt, message: JSON.stringify(message) } });
  await tx.delivery.createMany({
    data: channelIds.map((channelId) => ({ alertId: id, channelId, nextAttemptAt: createdAt })),
  });
}

export async function hasAlert(key: string): Promise<boolean> {
  return (await db().alert.count({ where: { key } })) > 0;
}

export async function oldestPending(channelId: string) {
  const row = await db().delivery.findFirst({
    where: { channelId, ...pending },
    orderBy: { id: "asc" },
    include: { alert: true },
  });
  if (!row) return null;
  const message = JSON.parse(row.alert.message) as Message;
  return { ...row, nextAttemptAt: row.nextAttemptAt ?? 0, message };
}

/** Only one instance gets it. If it dies, the delivery falls due again at `until`. */
export async function reserveDelivery(
  { id, attempts }: Pick<Delivery, "id" | "attempts">,
  until: number,
) {
  const { count } = await db().delivery.updateMany({
    where: { id, attempts, ...pending },
    data: { attempts: attempts + 1, nextAttemptAt: until },
  });
  return count === 1;
}

export async function settleDelivery(
  id: number,
  data: { nextAttemptAt: number | null; sentAt?: number },
) {
  await db().delivery.updateMany({ where: { id }, data });
}

export async function hurryDeliveries(channelId: string, now: number): Promise<void> {
  await db().delivery.updateMany({
    where: { channelId, ...pending },
    data: { nextAttemptAt: now },
  });
}

export async function abandonDeliveries(channelId: string, madeBefore?: number): Promise<void> {
  await db().delivery.updateMany({
    where: { channelId, ...pending, alert: { createdAt: { lt: madeBefore } } },
    data: { nextAttemptAt: null },
  });
}

export function countPending(channelId: string): Promise<number> {
  return db().delivery.count({ where: { channelId, ...pending } });
}

/** Whether an alert from before `time` is still being tried, and has reached nobody. */
export async function hasUnheardAlert(channelIds: string[], time: number): Promise<boolean> {
  const alert = { createdAt: { lt: time }, deliveries: { none: { sentAt: { not: null } } } };
  const where = { channelId: { in: channelIds }, ...pending, alert };
  return (await db().delivery.count({ where })) > 0;
}

export async function deleteAlertsBefore(time: number): Promise<void> {
  await db().alert.deleteMany({ where: { createdAt: { lt: time } } });
  await db().agentEvent.deleteMany({ where: { at: { lt: time } } });
}
