import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { plural } from "memkeep/protocol/text";
import { DAY, MINUTE } from "memkeep/protocol/time";
import { matchesHash } from "./password.ts";
import { ATTEMPT_WINDOW_MS, sourceOf, waitMs } from "./sign-in-limit.ts";
import {
  createSession,
  deleteSession,
  forgetAttempts,
  hasSession,
  readAttempts,
  readPasswordHash,
  recordAttempt,
} from "./store.ts";
import { hashToken, isSameSecret } from "./tokens.store.ts";

export const SESSION_MS = 30 * DAY;

/** What a request says of who sent it. */
export interface Visitor {
  address: string;
  /** Given to a browser when it signs in, and kept when it signs out. */
  browserMark: string | undefined;
}

export type PasswordCheck = { ok: true } | { ok: false; message: string };

// Signed with the password's hash, so that a new password makes strangers of all browsers.
function markOf(id: string, passwordHash: string): string {
  return `${id}.${createHmac("sha256", passwordHash).update(id).digest("base64url")}`;
}

function sourceOfCaller({ address, browserMark = "" }: Visitor, passwordHash: string): string {
  const [id = ""] = browserMark.split(".");
  const isKnown = isSameSecret(browserMark, markOf(id, passwordHash));
  return sourceOf(isKnown ? { kind: "known-browser", id } : { kind: "stranger", address });
}

/** Counts an attempt before it is judged, so that many sent at once cannot pass the limit. */
async function admit(source: string, now: number): Promise<number> {
  const since = now - ATTEMPT_WINDOW_MS;
  const earlyWait = waitMs(source, await readAttempts(since), now);
  if (earlyWait > 0) return earlyWait;
  const id = randomUUID();
  await recordAttempt({ id, source, at: now }, since);
  const others = (await readAttempts(since)).filter((attempt) => attempt.id !== id);
  const wait = waitMs(source, others, now);
  if (wait > 0) await forgetAttempts({ id });
  return wait;
}

export async function checkPassword(
  password: string,
  caller: Visitor,
  now: number,
): Promise<PasswordCheck> {
  const passwordHash = await requirePasswordHash();
  const source = sourceOfCaller(caller, passwordHash);
  const wait = await admit(source, now);
  if (wait > 0) {
    const minutes = plural(Math.ceil(wait / MINUTE), "minute");
    return { ok: false, message: `Too many wrong passwords. Try again in ${minutes}.` };
  }
  // Pasting often brings spaces along, and a chosen password may have them too.
  const spellings = [...new Set([password, password.trim()])];
  const matches = await Promise.all(spellings.map((one) => matchesHash(one, passwordHash)));
  if (!matches.includes(true)) return { ok: false, message: "That is not the password." };
  await forgetAttempts({ source });
  return { ok: true };
}

async function requirePasswordHash(): Promise<string> {
  const hash = await readPasswordHash();
  if (hash === null) throw new Error("No password is stored. Restart the dashboard to make one.");
  return hash;
}

export async function openSession(now: number): Promise<{ token: string; browserMark: string }> {
  const token = randomBytes(32).toString("base64url");
  await createSession(hashToken(token), now + SESSION_MS, now);
  return { token, browserMark: markOf(randomUUID(), await requirePasswordHash()) };
}

export function isOpenSession(token: string, now: number): Promise<boolean> {
  return hasSession(hashToken(token), now);
}

export function closeSession(token: string): Promise<void> {
  return deleteSession(hashToken(token));
}
