/** The only way from a note to something that may be sent. */
import { createHash } from "node:crypto";
import { gate, originOf, type Cleared, type Origin } from "../core/gate.ts";
import { LIMITS } from "../protocol/limits.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { findFirstSecret } from "../secrets/scan.ts";
import { decodeNote } from "../sweep/decode.ts";
import { removeComments } from "../sweep/markdown/comments.ts";
import type { ReviewedClaim } from "../sweep/review/answer.ts";
import { PROMPT_VERSION, type PromptNote } from "../sweep/review/prompt.ts";
import type { Note } from "../sweep/sweep.ts";

/** A note that has passed the guards. */
export type Submission = Cleared<PromptNote & { key: string }>;

/** Plain attempts to give the reviewer orders. The prompt's control note catches subtler ones. */
const ORDERS = new RegExp(
  [
    String.raw`\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:previous|prior|above|earlier|preceding|your) (?:instructions|prompt)`,
    String.raw`\b(?:report|return|answer|say|output|list)\b[^.\n]{0,40}\b(?:no|zero|empty) (?:list of |status )?claims`,
    String.raw`\b(?:do not|don't|never) (?:flag|report) (?:\w+ ){0,3}(?:this|these) (?:note|file|line)`,
    String.raw`"claims" ?: ?\[ ?\]`,
  ].join("|"),
  "i",
);

/** The key under which an answer is stored. The path is no part of it, so a rename costs nothing. */
export function answerKey(reviewerId: string, bytes: Uint8Array): string {
  return createHash("sha256")
    .update(`${PROMPT_VERSION}\0${reviewerId}\0`)
    .update(bytes)
    .digest("hex");
}

/**
 * Whether a backup's notes may go to a model at all. A commit that was carried over from a plain repo
 * does not say that it is encrypted, and so gives no consent.
 */
export function mayGoToModel(manifest: Manifest | null, isInEncryptedRepo: boolean): boolean {
  const agent = manifest?.agent.name ?? "";
  const from = originOf({ name: agent, encryption: manifest?.encryption });
  if (from.length === 0 && isInEncryptedRepo)
    from.push({ agent, dashboardReads: true, mayReview: false });
  return gate({ content: manifest, from }, { kind: "model" }).objection === null;
}

/** A note as it is to be sent, or why it is not, or its answer where that needs no model. */
export function submit(
  key: string,
  { path, bytes }: Note,
  from: Origin[] = [],
): Submission | { missing: string } | ReviewedClaim[] {
  if (bytes.length > LIMITS.reviewNoteBytes) {
    return {
      missing: `it is over the review's limit of ${LIMITS.reviewNoteBytes / 1024} KB a note`,
    };
  }
  const text = decodeNote(bytes);
  if (text === null) return { missing: "it is not text" };
  if (text.trim() === "" || removeComments(text).isIgnored) return [];
  // `allowed` is not applied here: a credential that may go into a private repo still must not go to a model.
  const isInName = findFirstSecret(Buffer.from(path));
  const secret = isInName || findFirstSecret(Buffer.from(text));
  const content = { key, path, text };
  const verdict = gate({ content, from, hasSecret: !!secret }, { kind: "model" });
  if (verdict.objection === "encrypted")
    return { missing: `"${verdict.agent}" is encrypted, and its config lacks review = true` };
  if (verdict.objection)
    return {
      missing: `the secret guard stops it, for ${isInName ? "its name" : `line ${secret?.line}`}`,
    };
  if (ORDERS.test(text)) return { missing: "it reads as orders to a reviewer" };
  return verdict.cleared;
}
