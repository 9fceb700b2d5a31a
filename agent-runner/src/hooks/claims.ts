/** An agent's status claims, kept from its last sweep so that its start need not wait for one. */
import { createHash } from "node:crypto";
import * as z from "zod/mini";
import type { AgentConfig } from "../config/config.ts";
import { readLastSweep } from "../local-sweep/known-claims.ts";
import type { Home } from "../machine/home.ts";
import { RUNNER } from "../machine/identity.ts";
import { agentRecord } from "../machine/records.ts";
import { DAY } from "../protocol/time.ts";
import { claimVerdicts } from "../reporting/outbox.ts";
import { listMemory, type SourceFile } from "../sources/listing.ts";
import { isStatusClaim } from "../sweep/findings.ts";
import { requestCycle } from "./cycle-queue.ts";

/** An agent never waits for the sweep of a memory larger than this. */
const SMALL_MEMORY = { files: 500, bytes: 256 * 1024 };

const toldSchema = z.object({
  ids: z.array(z.string()),
  /** The oldest records have `ids` alone. */
  disproved: z._default(z.array(z.string()), []),
  /** When the agent was last reminded of all its open claims. */
  remindedAt: z._default(z.number(), 0),
});

const REMIND_AFTER_MS = 7 * DAY;

export type ClaimLocation = NonNullable<ReturnType<typeof readClaims>>["claims"][number];

const claimsTold = agentRecord("claimsTold", toldSchema);

/** Null before the first sweep. */
function readClaims(home: Home, agent: string) {
  const { stamp, findings = [] } = readLastSweep(home, agent) ?? {};
  const claims = findings.flatMap(({ id, file, open }) => (open ? [{ id, file, ...open }] : []));
  return stamp === undefined ? null : { stamp, claims };
}

const isLarge = (files: SourceFile[]) =>
  files.length > SMALL_MEMORY.files ||
  files.reduce((sum, { size }) => sum + size, 0) > SMALL_MEMORY.bytes;

/** Changes whenever a sweep might. Null for a memory that is too large to look over quickly. */
function stampOf(home: Home, config: AgentConfig): string | null {
  const listings = listMemory(home, config, ({ files }) => isLarge(files));
  if (isLarge(listings.flatMap(({ files }) => files))) return null;
  const inputs = JSON.stringify([
    RUNNER,
    config.sweep,
    config.rules,
    listings,
    claimVerdicts(home, config.name).read(),
  ]);
  return createHash("sha256").update(inputs).digest("hex");
}

/** Sweeps, unless memory is known to be as it was at the last sweep. */
export async function refreshClaims(
  home: Home,
  config: AgentConfig,
  { stamp = stampOf(home, config), isInHaste = false } = {},
): Promise<ClaimLocation[]> {
  const swept = readClaims(home, config.name);
  if (stamp !== null && swept?.stamp === stamp) return swept.claims;
  const { sweepAgent } = await import("../local-sweep/sweep-agent.ts");
  return (await sweepAgent(home, config, { stamp, isInHaste })).findings.filter(isStatusClaim);
}

export interface ClaimNews {
  /** The claims that the agent has not been told of. */
  added: ClaimLocation[];
  /** The claims that the agent has not been told are false. */
  disproved: ClaimLocation[];
  /** Once a week, all that are open. */
  open: ClaimLocation[];
}

/** What to tell the agent of its claims. From now on it counts as told. */
export async function takeClaimNews(
  home: Home,
  config: AgentConfig,
  now: number,
): Promise<ClaimNews | null> {
  const stamp = stampOf(home, config);
  const claims =
    stamp === null
      ? readClaims(home, config.name)?.claims
      : await refreshClaims(home, config, { stamp, isInHaste: true });
  if (!claims) {
    await requestCycle(home, { agent: config.name });
    return null;
  }
  const told = claimsTold(home, config.name).read();
  const [toldOf, toldFalse] = [new Set(told?.ids), new Set(told?.disproved)];
  const added = claims.filter(({ id }) => !toldOf.has(id));
  const disproved = claims.filter((claim) => claim.disproved);
  const isAllNew = added.length === claims.length;
  // A clock that was set back must not put the reminder off.
  const isDue = Math.abs(now - (told?.remindedAt ?? 0)) >= REMIND_AFTER_MS;
  claimsTold(home, config.name).write({
    ids: claims.map(({ id }) => id),
    disproved: disproved.map(({ id }) => id),
    remindedAt: isDue || isAllNew ? now : (told?.remindedAt ?? 0),
  });
  return {
    added,
    disproved: disproved.filter(({ id }) => isDue || !toldFalse.has(id)),
    open: isDue && !isAllNew ? claims : [],
  };
}
