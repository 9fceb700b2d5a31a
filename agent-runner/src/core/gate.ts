/**
 * The one decision on what may leave the machine. A push, a report and a review each take only what is
 * `Cleared`, and eslint.config.js lets no other file make that type or go around those three.
 */
import type { Manifest } from "../protocol/manifest.ts";

declare const CLEARED: unique symbol;
export type Cleared<Content> = Content & { readonly [CLEARED]: true };

/** The encrypted agent that some text belongs to, and what its owner has consented to. */
export interface Origin {
  agent: string;
  dashboardReads: boolean;
  mayReview: boolean;
}

export interface Outgoing<Content> {
  content: Content;
  /** Empty for text from a place that was never encrypted. */
  from: Origin[];
  hasSecret?: boolean;
  /** Its owner has left its place out of the backups. */
  isLeftOut?: boolean;
}

export type Destination =
  | { kind: "remote"; isEncrypted: boolean; hasSecretGuard: boolean; isExposed: boolean }
  | { kind: "dashboard" | "model" };

export type Verdict<Content> =
  | { objection: null; cleared: Cleared<Content> }
  | { objection: "exposed" | "secret" | "left-out" }
  | { objection: "encrypted"; agent: string };

function admits(to: Destination, origin: Origin): boolean {
  if (to.kind === "remote") return to.isEncrypted;
  return to.kind === "dashboard" ? origin.dashboardReads : origin.mayReview;
}

export function gate<Content>(
  { content, from, hasSecret, isLeftOut }: Outgoing<Content>,
  to: Destination,
): Verdict<Content> {
  if (to.kind === "remote" && to.isExposed) return { objection: "exposed" };
  if (isLeftOut) return { objection: "left-out" };
  const objector = from.find((origin) => !admits(to, origin));
  if (objector) return { objection: "encrypted", agent: objector.agent };
  const takesSecrets = to.kind === "remote" && to.isEncrypted && !to.hasSecretGuard;
  if (hasSecret && !takesSecrets) return { objection: "secret" };
  return { objection: null, cleared: content as Cleared<Content> };
}

type Agent = { name: string } & Pick<Manifest, "encryption">;

/** Of an agent's own text, such as its report. */
export function originOf({ name, encryption }: Agent): Origin[] {
  if (!encryption) return [];
  const { dashboardKey, mayReview } = encryption;
  return [{ agent: name, dashboardReads: dashboardKey !== undefined, mayReview }];
}

/** An agent's repo. Whether that is exposed is asked only right before a push. */
export function repoOf({ encryption }: Agent, isExposed = false): Destination {
  const hasSecretGuard = encryption?.hasSecretGuard ?? true;
  return { kind: "remote", isEncrypted: !!encryption, hasSecretGuard, isExposed };
}
