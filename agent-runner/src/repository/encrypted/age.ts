/** All the cryptography, which is age's. The library is slow to load, so each use imports it. */

const loadAge = () => import("age-encryption");

export interface KeyPair {
  /** The secret half. */
  identity: string;
  recipient: string;
}

export async function makeKeyPair(): Promise<KeyPair> {
  const age = await loadAge();
  const identity = await age.generateX25519Identity();
  return { identity, recipient: await age.identityToRecipient(identity) };
}

/** Null for text that is no secret key. The library's errors would quote it. */
export async function recipientOf(identity: string): Promise<string | null> {
  return (await loadAge()).identityToRecipient(identity).catch(() => null);
}

/** A key has a checksum, so this finds a typo. */
export async function isRecipient(recipient: string): Promise<boolean> {
  const { Encrypter } = await loadAge();
  try {
    new Encrypter().addRecipient(recipient);
    return true;
  } catch {
    return false;
  }
}

export async function encrypt(content: Uint8Array, recipients: string[]): Promise<Uint8Array> {
  const encrypter = new (await loadAge()).Encrypter();
  for (const recipient of recipients) encrypter.addRecipient(recipient);
  return encrypter.encrypt(content);
}

export async function decrypt(
  file: Uint8Array,
  identities: string[],
): Promise<Buffer | "wrong-key" | "damaged"> {
  const decrypter = new (await loadAge()).Decrypter();
  try {
    for (const identity of identities) decrypter.addIdentity(identity);
    const { buffer, byteOffset, length } = await decrypter.decrypt(file);
    return Buffer.from(buffer, byteOffset, length);
  } catch (error) {
    return String(error).includes("no identity matched") ? "wrong-key" : "damaged";
  }
}
