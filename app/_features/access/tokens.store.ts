import { createHash, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { HOUR, MINUTE } from "memkeep/protocol/time";
import { db, fromJson, storable, type Transaction } from "../../_server/database/db.ts";

export type TokenKind = "machine" | "enroll" | "api" | "notes";

const ENROLL_TOKEN_LIFE_MS = HOUR;

/** A token is 256 random bits, so a slow hash would add nothing. */
export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(given: string, known: string | undefined): boolean {
  if (known === undefined) return false;
  return timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(known)));
}

interface TokenRequest {
  kind: TokenKind;
  label: string;
  /** Whose token it is or, for an enrolment token, which machine asked for it. */
  machineId?: string;
  lifeMs?: number;
  /** For a notes token: whose it may read. Left out for all agents'. */
  agentIds?: string[] | undefined;
}

/** Show the token once: only its hash is stored. An enrolment token connects one machine, by default within an hour. */
export async function issueToken(
  { kind, label, machineId, agentIds, lifeMs = ENROLL_TOKEN_LIFE_MS }: TokenRequest,
  now: number,
  tx: Transaction = db(),
) {
  const id = randomUUID();
  const token = `memkeep_${kind}_${randomBytes(32).toString("hex")}`;
  const expiresAt = kind === "enroll" ? now + lifeMs : null;
  const hash = hashToken(token);
  await tx.token.create({
    data: {
      ...{ id, kind, hash, label: storable(label), machineId, createdAt: now, expiresAt },
      agentIds: agentIds && JSON.stringify(agentIds),
    },
  });
  return { id, token, expiresAt };
}

/** In the order given, with undefined for one that is not known. */
export async function findTokens(tokens: string[]) {
  const hashes = tokens.map(hashToken);
  const rows = await db().token.findMany({
    where: { hash: { in: hashes } },
    include: { machine: { select: { isGuest: true } } },
  });
  return hashes.map((hash) => rows.find((row) => row.hash === hash));
}

/** Written at most once a minute, so that reading the API is not a stream of writes. */
export async function noteTokenUse(token: { id: string; lastUsedAt: number | null }, now: number) {
  if (now - (token.lastUsedAt ?? 0) < MINUTE) return;
  await db().token.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } });
}

/** Those that still work, newest first. */
export async function listTokens(kind: Exclude<TokenKind, "machine">, now: number) {
  const rows = await db().token.findMany({
    where: { kind, revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] },
    omit: { hash: true },
    orderBy: { createdAt: "desc" },
  });
  return rows.map((row) => ({ ...row, agentIds: fromJson<string[]>(row.agentIds) }));
}

/** A machine's token goes with `revokeMachine`. */
export async function revokeToken(id: string, now: number): Promise<void> {
  await db().token.updateMany({
    where: { id: storable(id), kind: { not: "machine" }, revokedAt: null },
    data: { revokedAt: now },
  });
}

export async function revokeMachineTokens(tx: Transaction, machineId: string, now: number) {
  await tx.token.updateMany({ where: { machineId, revokedAt: null }, data: { revokedAt: now } });
}

/** Uses up an enrolment token. False if another machine was first. */
export async function spendToken(tx: Transaction, id: string, now: number): Promise<boolean> {
  const data = { revokedAt: now, lastUsedAt: now };
  return (await tx.token.updateMany({ where: { id, revokedAt: null }, data })).count === 1;
}

export async function deleteTokens(expiresAt: { lt: number }, revokedAt: { lt: number }) {
  await db().token.deleteMany({ where: { OR: [{ expiresAt }, { revokedAt }] } });
}
