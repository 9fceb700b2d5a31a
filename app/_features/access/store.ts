import { insertRows } from "../../_server/database/bulk.ts";
import { db, transaction } from "../../_server/database/db.ts";
import type { Attempt } from "./sign-in-limit.ts";

const OWNER = "owner";

export async function readPasswordHash(): Promise<string | null> {
  const row = await db().password.findUnique({ where: { id: OWNER } });
  return row?.hash ?? null;
}

/** False if another instance, starting at the same moment, stored its own first. */
export async function storeFirstPassword(hash: string): Promise<boolean> {
  const rows = [{ id: OWNER, hash }];
  return (await insertRows(db(), "Password", rows, { skipDuplicates: true })) === 1;
}

/** Ends every session too, and forgets wrong guesses at the old password. */
export async function replacePassword(hash: string): Promise<void> {
  await transaction(async (tx) => {
    const where = { id: OWNER };
    await tx.password.upsert({ where, create: { ...where, hash }, update: { hash } });
    await tx.session.deleteMany();
    await tx.signInAttempt.deleteMany();
  });
}

export async function createSession(tokenHash: string, expiresAt: number, now: number) {
  await db().session.deleteMany({ where: { expiresAt: { lte: now } } });
  await db().session.create({ data: { tokenHash, expiresAt } });
}

export async function hasSession(tokenHash: string, now: number): Promise<boolean> {
  const session = await db().session.findUnique({ where: { tokenHash } });
  return session !== null && session.expiresAt > now;
}

export async function deleteSession(tokenHash: string): Promise<void> {
  await db().session.deleteMany({ where: { tokenHash } });
}

export function readAttempts(since: number) {
  return db().signInAttempt.findMany({ where: { at: { gt: since } } });
}

export async function recordAttempt(attempt: Attempt & { id: string }, keepSince: number) {
  await db().signInAttempt.deleteMany({ where: { at: { lte: keepSince } } });
  await db().signInAttempt.create({ data: attempt });
}

export async function forgetAttempts(where: { id: string } | { source: string }): Promise<void> {
  await db().signInAttempt.deleteMany({ where });
}
