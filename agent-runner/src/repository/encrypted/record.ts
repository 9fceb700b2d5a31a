/** What a repo on this disk has decrypted so far, so that a fetch costs only what is new. */
import fs from "node:fs";
import path from "node:path";
import type { Repository } from "../repository.ts";
import type { OpenedPart } from "./parts.ts";

export interface Opened {
  /** The remote's own tip. Null while it is empty. */
  outer: string | null;
  parts: OpenedPart[];
  recipientsHash: string | null;
  strays?: number;
}

/** Keeps the inner history from being pruned. */
const INNER_REF = "refs/memkeep/inner";

const fileOf = (repo: Repository) =>
  path.join(/* turbopackIgnore: true */ repo.dir, "opened-1.json");

export const innerTipOf = ({ parts }: Pick<Opened, "parts">) => parts.at(-1)?.tip ?? null;

/** The manifest cannot tell, because a commit that was carried over from a plain repo has a plain one. */
export const holdsEncryptedBackup = (repo: Repository) => repo.has(INNER_REF);

export function readOpened(repo: Repository): Opened | null {
  try {
    return JSON.parse(fs.readFileSync(/* turbopackIgnore: true */ fileOf(repo), "utf8")) as Opened;
  } catch {
    return null;
  }
}

/** With null, the inner history is let go. A crash in between leaves no record, which is only slow. */
export async function writeOpened(repo: Repository, opened: Opened | null): Promise<void> {
  fs.rmSync(fileOf(repo), { force: true });
  await repo.setRefs({ [INNER_REF]: opened && innerTipOf(opened) });
  if (opened) fs.writeFileSync(fileOf(repo), JSON.stringify(opened), { mode: 0o600 });
}
