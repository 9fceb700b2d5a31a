/** What the owner does to agents. */
import { randomUUID } from "node:crypto";
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import {
  db,
  lockRows,
  storable,
  transaction,
  type Transaction,
} from "../../_server/database/db.ts";
import { Refusal } from "../../_server/refusal.ts";
import { markMachineRemoved } from "../machines/store.ts";
import { parseStored } from "./evidence.rules.ts";
import { isBackingUp } from "./machines.rules.ts";
import { readFleet } from "./store.ts";

async function change(id: string, data: Prisma.AgentUpdateManyMutationInput): Promise<void> {
  const { count } = await db().agent.updateMany({ where: { id: storable(id) }, data });
  if (count === 0) throw new Refusal("There is no such agent.");
}

/** With `until` null, until it is resumed. Checks go on, so a repo that turns public still shows. */
export async function pauseAgent(id: string, until: number | null, now: number): Promise<void> {
  if (until !== null && !(until > now)) throw new Refusal("A pause must end in the future.");
  await change(id, { pausedAt: now, pausedUntil: until });
}

export function resumeAgent(id: string): Promise<void> {
  return change(id, { pausedAt: null, pausedUntil: null });
}

/** It leaves the fleet and keeps its history and its mirror. */
export function retireAgent(id: string, now: number): Promise<void> {
  return change(id, { retiredAt: now, retiredBy: "owner" });
}

export function reinstateAgent(id: string, now: number): Promise<void> {
  return change(id, { retiredAt: null, retiredBy: null, urgent: true, nextCheckAt: now });
}

/** Puts it first in line for a check, and makes its restore drill due. */
export function requestCheck(id: string, now: number): Promise<void> {
  return change(id, { urgent: true, nextCheckAt: now, nextDrillAt: now });
}

export function setHeadAgeLimit(id: string, maxHeadAgeMinutes: number | null): Promise<void> {
  return change(id, { maxHeadAgeMinutes });
}

async function forgetUnsaved(tx: Transaction, id: string, machineId: string): Promise<void> {
  await lockRows(tx, "Agent", [id]);
  const agent = await tx.agent.findUnique({ where: { id }, select: { unsaved: true } });
  const others = parseStored("unsaved", agent?.unsaved ?? null)?.filter(
    (each) => each.machineId !== machineId,
  );
  const unsaved = others?.length ? JSON.stringify(others) : null;
  await tx.agent.updateMany({ where: { id }, data: { unsaved } });
}

/** Ends the trouble about the notes that only this machine has, until it reports such notes again. */
export function giveUpUnsaved(machineId: string): Promise<void> {
  return transaction(async (tx) => {
    const select = { id: true };
    const agents = await tx.agent.findMany({
      where: { unsaved: { not: null } },
      select,
      orderBy: { id: "asc" },
    });
    for (const { id } of agents) await forgetUnsaved(tx, id, machineId);
  });
}

/** Agents that no other member backs up are retired as `memkeep remove` would, so that each is back once it is restored. */
export async function removeMachine(machineId: string, now: number): Promise<void> {
  const ids = (await readFleet(now)).agents
    .filter(({ evidence: { rows } }) => rows.some((row) => row.machineId === machineId))
    .filter(
      ({ evidence: { rows } }) =>
        !rows.some((row) => row.machineId !== machineId && isBackingUp(row)),
    )
    .map(({ id }) => id);
  await giveUpUnsaved(machineId);
  await transaction(async (tx) => {
    await markMachineRemoved(tx, machineId, now);
    const data = { retiredAt: now, retiredBy: "runner" } as const;
    await tx.agent.updateMany({ where: { id: { in: ids }, retiredAt: null }, data });
  });
}

/** Returns its id. Pages call `watchRepo`, which checks the URL first. */
export async function addWatchedAgent(
  repo: { name: string; remote: string; maxHeadAgeMinutes: number | null },
  now: number,
) {
  const id = randomUUID();
  await db().agent.create({
    data: { ...repo, id, kind: "watched", createdAt: now, nextCheckAt: now },
  });
  return id;
}

export function listRemotes() {
  return db().agent.findMany({ where: { retiredAt: null }, select: { name: true, remote: true } });
}
