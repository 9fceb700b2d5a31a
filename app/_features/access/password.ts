/** The owner's password: how it is made, hashed and replaced. */
import { randomBytes, randomInt, scrypt, timingSafeEqual } from "node:crypto";
import { Refusal } from "../../_server/refusal.ts";
import { settings } from "../../_server/settings.ts";
import { readPasswordHash, replacePassword, storeFirstPassword } from "./store.ts";

// 32 MiB a hash. The cost is stored with each hash, so it can be raised later.
const COST = { N: 2 ** 15, r: 8, p: 3 };
const KEY_BYTES = 32;

function derive(password: string, salt: Buffer, cost: typeof COST): Promise<Buffer> {
  const options = { ...cost, maxmem: 256 * cost.N * cost.r };
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they encode one accented letter.
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const key = await derive(password, salt, COST);
  return ["scrypt", COST.N, COST.r, COST.p, salt.toString("hex"), key.toString("hex")].join("$");
}

export async function matchesHash(password: string, hash: string): Promise<boolean> {
  const [scheme, N, r, p, salt = "", key = ""] = hash.split("$");
  const expected = Buffer.from(key, "hex");
  if (scheme !== "scrypt" || expected.length !== KEY_BYTES) return false;
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  return timingSafeEqual(await derive(password, Buffer.from(salt, "hex"), cost), expected);
}

export const SET_BY_ENVIRONMENT =
  "The password is set by MEMKEEP_PASSWORD. Change that setting, and restart the dashboard.";

// Nothing that can be misread: no 0 and o, no 1, i and l.
const ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789";

function makePassword(): string {
  const letter = () => ALPHABET.charAt(randomInt(ALPHABET.length));
  const group = () => Array.from({ length: 5 }, letter).join("");
  return Array.from({ length: 4 }, group).join("-");
}

/** Run at each start. Returns the password the one time that it makes one, to be shown. */
export async function ensurePassword(): Promise<string | null> {
  const configured = settings().password;
  const stored = await readPasswordHash();
  if (configured) {
    if (stored === null || !(await matchesHash(configured, stored))) await setPassword(configured);
    return null;
  }
  if (stored !== null) return null;
  const made = makePassword();
  return (await storeFirstPassword(await hashPassword(made))) ? made : null;
}

/** Signs every browser out. */
export async function setPassword(password: string): Promise<void> {
  await replacePassword(await hashPassword(password));
}

/** For a lost password: makes a new one, signs every browser out, and lifts the sign-in limit. */
export async function resetPassword(): Promise<string> {
  if (settings().password) throw new Refusal(SET_BY_ENVIRONMENT);
  const made = makePassword();
  await setPassword(made);
  return made;
}
