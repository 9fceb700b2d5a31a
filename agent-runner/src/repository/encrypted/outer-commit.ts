/** Writes the commit of the outer history that carries a commit of the inner one. */
import { createHash } from "node:crypto";
import { toRawPath } from "../../git/repo-path.ts";
import { blobId, MODE, type Tree } from "../../git/tree.ts";
import {
  ENCRYPTED_FORMAT,
  README,
  README_PATH,
  type OuterManifest,
} from "../../protocol/encryption.ts";
import { committerEmail, formatJson, MANIFEST_PATH } from "../../protocol/manifest.ts";
import { PendingCommit, type Sign } from "../commit.ts";
import { formatOuterMessage } from "../message.ts";
import type { Repository } from "../repository.ts";
import { decrypt, encrypt } from "./age.ts";
import { writeBundles, type Bundle } from "./bundles.ts";
import { decryptParts, findOpeners } from "./open.ts";
import { nextNumber, partName, partsToKeep, type OpenedPart } from "./parts.ts";
import { innerTipOf, type Opened } from "./record.ts";

/** Who writes an encrypted backup, and for whom. */
export interface Writer extends Pick<OuterManifest, "agent" | "machine"> {
  recipients: string[];
  now: () => Date;
  /** For a shared agent, so that a dashboard which cannot read it still sees who wrote. */
  sign?: Sign | undefined;
}

export interface OuterCommit extends Opened {
  outer: string;
  /** The new parts, each with the hash of what it must decrypt to. */
  written: { id: string; hash: string }[];
}

const hashOf = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");

export async function writeOuterCommit(
  repo: Repository,
  commit: string,
  before: Opened,
  { agent, machine, recipients, now, sign }: Writer,
  identities: string[] = [],
): Promise<OuterCommit> {
  const recipientsHash = hashOf(recipients.toSorted().join());
  const [number, kept] = [nextNumber(before.parts), partsToKeep(before.parts)];
  // Each recipient must be able to open every part, so for other recipients all are made anew.
  const parts: OpenedPart[] = recipientsHash === before.recipientsHash ? kept : [];
  const written: OuterCommit["written"] = [];
  const pending = new PendingCommit(repo);
  try {
    const add = async (file: Uint8Array) => {
      await pending.addContent(file);
      return blobId(file);
    };
    const addPart = async (name: string, { content, tip }: Bundle) => {
      const file = await encrypt(content, recipients);
      const id = await add(file);
      parts.push({ name, id, size: file.length, tip });
      written.push({ id, hash: hashOf(content) });
    };
    // A machine that has just taken over or joined reuses the bundles, since new ones would need every old version.
    const reuses =
      parts.length === 0 &&
      repo.leftOut?.hasWaitingPacks &&
      (await findOpeners(repo, kept, identities)).length > 0;
    for await (const [part, content] of decryptParts(repo, reuses ? kept : [], identities))
      await addPart(part.name, { content, tip: part.tip });
    let pieces = 0;
    for await (const bundle of writeBundles(repo, commit, innerTipOf({ parts })))
      await addPart(partName(number, bundle.tip === commit ? null : (pieces += 1)), bundle);
    const manifest = formatJson({
      format: ENCRYPTED_FORMAT,
      encryption: "age",
      agent,
      machine,
      recipientsHash,
      parts: parts.length,
      lastPart: partName(number, null),
    } satisfies OuterManifest);
    const files = [
      ...parts,
      { name: README_PATH, id: await add(Buffer.from(README)) },
      { name: MANIFEST_PATH, id: await add(Buffer.from(manifest)) },
    ];
    const tree: Tree = new Map(
      files.map(({ name, id }) => [toRawPath(name), { mode: MODE.file, id }]),
    );
    const { commit: outer } = await pending.write(
      {
        parent: before.outer,
        tree,
        message: await formatOuterMessage(repo, commit, innerTipOf(before)),
        committerEmail: committerEmail(machine),
        time: now(),
      },
      sign,
    );
    return { outer, parts, recipientsHash, written };
  } finally {
    await pending.flush();
  }
}

/** Throws unless the new parts, as git has them, decrypt to the bundles that they were made of. */
export async function proveParts(repo: Repository, { written }: OuterCommit, identities: string[]) {
  for await (const [{ hash }, file] of repo.readBlobs(written)) {
    const content = await decrypt(file, identities);
    if (typeof content === "string" || hashOf(content) !== hash)
      throw new Error("What was pushed does not decrypt to what was backed up.");
  }
}
