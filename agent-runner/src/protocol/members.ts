/**
 * Who shares an agent. The list is a chain of changes, each signed by someone who was on the list
 * before it. So whoever can push can copy the list or cut it short, but cannot get onto it.
 */
import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, verify } from "node:crypto";
import * as z from "zod/mini";
import { RECIPIENT } from "./encryption.ts";
import { LIMITS } from "./limits.ts";
import { idSchema } from "./names.ts";

export const MEMBERS_PATH = ".memkeep/members.json";

/** Half of an Ed25519 key, in base64url. */
const keySchema = z.string().check(z.regex(/^[\w-]{43}$/));

export const keyPairSchema = z.object({ key: keySchema, secret: keySchema });

export const memberSchema = z.object({
  name: z.string().check(z.maxLength(4 * LIMITS.nameChars)),
  /** An invitation is `invited` until `join` swaps it for a member, or its time is up. */
  role: z.enum(["member", "guest", "invited", "expired"]),
  key: keySchema,
  machineId: z.optional(idSchema),
  ageKey: z.optional(z.string().check(z.regex(RECIPIENT))),
  /** The public half, so that a removal can find it on the host. */
  deployKey: z.optional(z.string()),
  expiresAtMs: z.optional(z.number()),
});

/** An entry of `add` replaces any that has its key. */
export const chainSchema = z.array(
  z.object({
    add: z.array(memberSchema),
    remove: z.array(keySchema),
    by: keySchema,
    signature: z.string(),
  }),
);

export type KeyPair = z.infer<typeof keyPairSchema>;
export type Member = z.infer<typeof memberSchema>;
export type Chain = z.infer<typeof chainSchema>;
type Link = Chain[number];
type Change = Pick<Link, "add" | "remove">;

/** Each signature covers the agent's id, so none holds for another agent. */
export interface Signer extends KeyPair {
  agentId: string;
}

/** The keys are asked for as bytes, because Node 20 can deadlock while it exports a key that it has just generated. */
export function makeSigningKey(): KeyPair {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519", {
    publicKeyEncoding: { type: "spki", format: "der" },
    privateKeyEncoding: { type: "pkcs8", format: "der" },
  });
  const [key, secret] = [publicKey, privateKey].map((der) =>
    der.subarray(-32).toString("base64url"),
  );
  return keyPairSchema.parse({ key, secret });
}

const jwkOf = (x: string, d?: string) =>
  ({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x, d } }) as const;

function signParts({ agentId, key, secret }: Signer, parts: unknown[]): string {
  const text = Buffer.from(JSON.stringify([agentId, ...parts]));
  return sign(null, text, createPrivateKey(jwkOf(key, secret))).toString("base64url");
}

function isSignedBy(key: string, signature: string, parts: unknown[]): boolean {
  const text = Buffer.from(JSON.stringify(parts));
  return verify(null, text, createPublicKey(jwkOf(key)), Buffer.from(signature, "base64url"));
}

function applyChange(members: Member[], { add, remove }: Change): Member[] {
  const leaving = [...remove, ...add.map(({ key }) => key)];
  return [...members.filter(({ key }) => !leaving.includes(key)), ...add];
}

export const listMembers = (chain: Chain) => chain.reduce<Member[]>(applyChange, []);

export const findMember = (chain: Chain, key: string) =>
  listMembers(chain).find((member) => member.key === key);

export const wasEverListed = (chain: Chain, key: string) =>
  chain.some(({ add }) => add.some((member) => member.key === key));

const partsOf = (previous: Link | undefined, { add, remove }: Change) => [
  "members",
  previous?.signature ?? null,
  // The schema puts the fields in one order.
  add.map((member) => memberSchema.parse(member)),
  remove,
];

export function extendChain(chain: Chain, signer: Signer, changed: Partial<Change>): Chain {
  const change = { add: changed.add ?? [], remove: changed.remove ?? [] };
  const signature = signParts(signer, partsOf(chain.at(-1), change));
  return [...chain, { ...change, by: signer.key, signature }];
}

/** A member may change anything. An invitation may only give its place to a new key. */
function isEntitled(members: Member[], { add, remove, by }: Link): boolean {
  const signer = members.find(({ key }) => key === by);
  if (signer?.role !== "invited") return signer?.role === "member";
  const isSuccessor = ({ name, role, key }: Member) =>
    name === signer.name && role === "member" && !members.some((other) => other.key === key);
  return remove.join() === by && add.length === 1 && add.every(isSuccessor);
}

/** The first `trusted` links are taken as they are. The founder signs the very first. */
export function isValidChain(agentId: string, chain: Chain, trusted = 0): boolean {
  let members = listMembers(chain.slice(0, trusted));
  for (const [index, link] of [...chain.entries()].slice(trusted)) {
    const parts = [agentId, ...partsOf(chain[index - 1], link)];
    if (!isEntitled(index === 0 ? link.add : members, link)) return false;
    if (!isSignedBy(link.by, link.signature, parts)) return false;
    members = applyChange(members, link);
  }
  return chain.length > 0;
}

/** False after a take-over, which starts a new list. */
export const isSameList = (a: Chain, b: Chain) => a[0]?.signature === b[0]?.signature;

/**
 * The list to go on with, after one that the backup shows. Two lists fork where two members changed
 * them at once, or across a rewind. A member then signs its side's changes again, after the other's.
 */
export function followChain(own: Chain, shown: Chain, signer: Signer): Chain {
  const differing = own.findIndex((link, index) => link.signature !== shown[index]?.signature);
  const common = differing < 0 ? own.length : differing;
  const [ours, theirs] = [own.slice(common), shown.slice(common)];
  let chain = [...own.slice(0, common), ...theirs];
  if (common === 0 || theirs.length === 0 || !isValidChain(signer.agentId, chain, common))
    return own;
  // Whoever is out must not get back in by forking from before that.
  const isOut = (key: string) =>
    wasEverListed(own, key) && (findMember(own, key)?.role ?? "expired") === "expired";
  if (theirs.some(({ by }) => isOut(by))) return own;

  const isRemoved = (key: string) => theirs.some(({ remove }) => remove.includes(key));
  if (isRemoved(signer.key)) return chain;
  for (const link of ours.filter(({ by }) => !isRemoved(by))) {
    const add = link.add.filter(({ key }) => !wasEverListed(chain, key));
    const remove = link.remove.filter((key) => findMember(chain, key));
    if (add.length + remove.length === 0) continue;
    if (findMember(chain, signer.key)?.role !== "member") return own;
    chain = extendChain(chain, signer, { add, remove });
  }
  return chain;
}

/** What a commit's signature covers. */
export interface Signable {
  parent: string | null;
  tree: string;
}

export interface CommitSignature {
  key: string;
  /** Higher than that of any signed commit that its writer had seen, so an old one cannot pass for the newest. */
  serial: number;
  value: string;
}

/** The line that ends a signed commit's message. */
export function signCommit(signer: Signer, serial: number, { parent, tree }: Signable): string {
  const value = signParts(signer, ["commit", parent, tree, serial]);
  return `Memkeep-Signed: ${signer.key} ${serial} ${value}\n`;
}

export function findSignature(message: string): CommitSignature | null {
  const [, key, serial, value] =
    /^Memkeep-Signed: ([\w-]{43}) (\d{1,15}) ([\w-]{86})$/m.exec(message) ?? [];
  return key && value ? { key, serial: Number(serial), value } : null;
}

export interface SignedCommit extends Signable {
  commit: string;
  /** As the message has it. Only `findSigner` checks it. */
  signature: CommitSignature | null;
}

/** Undefined unless one of them really signed this commit, in this place. */
export function findSigner<Listed extends { key: string }>(
  agentId: string,
  members: Listed[],
  { parent, tree, signature }: SignedCommit,
): Listed | undefined {
  const signer = members.find(({ key }) => key === signature?.key);
  if (!signer || !signature) return undefined;
  const parts = [agentId, "commit", parent, tree, signature.serial];
  return isSignedBy(signer.key, signature.value, parts) ? signer : undefined;
}
