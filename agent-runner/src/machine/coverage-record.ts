/** What an agent has been offered, and what it has left behind, so that neither comes up again. */
import * as z from "zod/mini";
import type { Home } from "./home.ts";
import { agentRecord } from "./records.ts";

const recordSchema = z.object({
  /** Folders and files that it has, or that its owner left out. Absent before its first look. */
  known: z.optional(z.array(z.string())),
  /** The project's trackers that were there when it was added, and that it does not take unasked. */
  passedOver: z.optional(z.array(z.string())),
  /** Its project's folder, and what tells that folder under a new name. */
  project: z.optional(z.object({ path: z.string(), identity: z.string() })),
  /** Its project's git origin, when a run last saw one. */
  origin: z.optional(z.string()),
  /** It was made for a new project, by a run or a hook. */
  isUnasked: z.optional(z.boolean()),
  /** Memory folders that it has moved out of, each as it was then. */
  former: z._default(z.array(z.object({ path: z.string(), outline: z.number() })), []),
});

export type CoverageRecord = z.infer<typeof recordSchema>;

const record = agentRecord("coverage", recordSchema);

export function readCoverageRecord(home: Home, agent: string): CoverageRecord {
  return record(home, agent).read() ?? { former: [] };
}

export function updateCoverageRecord(
  home: Home,
  agent: string,
  change: Partial<CoverageRecord>,
): void {
  record(home, agent).update((before) => ({ ...(before ?? { former: [] }), ...change }));
}
