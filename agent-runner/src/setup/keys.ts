/**
 * Keys as the owner hands them over: public ones on the command line, secret ones in a file or at a
 * prompt. No message quotes what was typed, which may be a secret key.
 */
import fs from "node:fs";
import { resolvePath, type Home } from "../machine/home.ts";
import { RECIPIENT } from "../protocol/encryption.ts";
import { errnoOf, Failure, usage } from "../protocol/failure.ts";
import { decodeText } from "../protocol/text.ts";
import { checkIn } from "../reporting/check-in.ts";
import { requireConnection } from "../reporting/dashboard.ts";
import { isRecipient, recipientOf } from "../repository/encrypted/age.ts";
import { askSecret, canPrompt } from "../terminal/prompts.ts";

const SECRET_KEY = /AGE-SECRET-KEY-(PQ-)?1[A-Z\d]+/gi;
const MOST_FILE_BYTES = 64 * 1024;

export async function parseRecipient(typed: string): Promise<string> {
  const key = typed
    .trim()
    .toLowerCase()
    .replace(/^(# *)?public key: */, "");
  if (RECIPIENT.test(key) && (await isRecipient(key))) return key;
  if (key.includes("age-secret-key")) {
    throw usage(
      "That is a secret key, where a public one is needed. Your shell's history may now hold it.",
      "Make a new key with age-keygen, and give its public half, which starts with age1.",
    );
  }
  if (key.startsWith("age1pq1")) {
    throw usage(
      "That is a post-quantum key. memkeep takes only keys that every release of age can restore with.",
      "Make a key with age-keygen, without -pq, and give its public half.",
    );
  }
  throw usage(
    key.startsWith("age1") && key.length < 70
      ? "That public key has a typo."
      : "That is no public key that memkeep takes.",
    "Give the 62 characters, starting with age1, that age-keygen -y FILE prints.",
  );
}

/** Each secret key in a text, or null if there is none or one has a typo. */
export async function parseIdentities(text: string): Promise<string[] | null> {
  const keys = (text.replace(/^\s*#.*$/gm, "").match(SECRET_KEY) ?? []).map((key) =>
    key.toUpperCase(),
  );
  const isValid = (await Promise.all(keys.map(recipientOf))).every(Boolean);
  return isValid && keys.length > 0 ? keys : null;
}

async function readIdentityFile(home: Home, typed: string): Promise<string[]> {
  if (/age-secret-key/i.test(typed))
    throw usage(
      "--identity takes a file, and not the key, which your shell's history may now hold.",
      "Put the key in a file, or leave out --identity to be asked for it.",
    );
  const file = resolvePath(typed, home.userDir);
  const chunks: Buffer[] = [];
  try {
    // It may be a pipe from a password manager, whose size nobody knows.
    for await (const chunk of fs.createReadStream(file, { end: MOST_FILE_BYTES }))
      chunks.push(chunk as Buffer);
  } catch (error) {
    throw usage(`The key file ${file} cannot be read (${errnoOf(error)}).`, "Check its path.");
  }
  const identities = await parseIdentities(decodeText(Buffer.concat(chunks)));
  if (identities) return identities;
  throw usage(
    `${file} holds no secret key, or one with a typo.`,
    "It needs a line that starts with AGE-SECRET-KEY-1. If the file has a passphrase, give it as --identity <(age -d FILE).",
  );
}

/** The same home, with the keys of that file. On a terminal, a key that is missing is asked for. */
export async function lendKeys(home: Home, file: string | undefined): Promise<Home> {
  const identities = file === undefined ? [] : await readIdentityFile(home, file);
  const ask = async (): Promise<string> => {
    for (let question = "This backup is encrypted. Paste its recovery key"; ;) {
      const [key] = (await parseIdentities((await askSecret(question)).replace(/\s/g, ""))) ?? [];
      // The key is kept for this command, since it may open the next agent's backup too.
      if (key) {
        identities.push(key);
        return key;
      }
      question = "That has a typo, or does not start with AGE-SECRET-KEY-1. Paste it again";
    }
  };
  const canAsk = file === undefined && canPrompt();
  return { ...home, lent: { identities, ask: canAsk ? ask : undefined } };
}

/** The dashboard is asked for its key once, which is then pinned in the agent's config. */
export async function fetchDashboardKey(home: Home): Promise<string> {
  const { dashboardKey } = await checkIn(home, requireConnection(home));
  if (dashboardKey) return parseRecipient(dashboardKey);
  const message = "The dashboard is too old to have a key.";
  throw new Failure("dashboard-refused", { message, remedy: "Upgrade it, then run this again." });
}
