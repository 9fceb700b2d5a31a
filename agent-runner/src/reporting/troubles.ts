/** What is wrong on this machine, once for each cause, and when the person is to hear of it. Pure. */
import * as z from "zod/mini";
import { causeOf } from "../protocol/causes.ts";
import { isPassingFault, makesRunPartial } from "../protocol/codes.ts";
import { forEveryAgent, remedyFor, remedyText } from "../protocol/remedies.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { DEFAULT_INTERVAL_MINUTES, staleLimitMs } from "../protocol/schedule.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import type { AgentStatus } from "./status.ts";

export interface Trouble {
  /** Equal for all the agents that share the fault. */
  key: string;
  code: string;
  agents: string[];
  state: AgentStatus["state"];
  message: string;
  remedy: string;
  /** How long it must last to deserve an interruption. */
  patienceMs: number;
}

type Fault = Pick<Trouble, "code" | "message" | "remedy">;

/** What makes a run, or a preview of one, partial. */
export function listGaps(agent: string, { held, notices }: Pick<Run, "held" | "notices">) {
  return [
    ...notices.filter(({ code }) => makesRunPartial(code)),
    ...held.map(({ reason, path }) => ({ code: reason, path, message: `${path} is held.` })),
  ].map(({ code, message, path }) => {
    return { code, message, path, remedy: remedyText(remedyFor(code, { agent, path })) };
  });
}

const silence = (message: string, remedy: string): Fault => ({ code: "silent", message, remedy });

function faultsOf({ agent, state, failure, lastRun, isStopped }: AgentStatus): Fault[] {
  if (failure) return [failure];
  const backUp = `Run: ${shellCommand("memkeep", "backup", agent)}`;
  if (!lastRun) return [silence("There has been no backup yet.", backUp)];
  const stopped = isStopped
    ? silence("The schedule is gone, so no further backup will start.", "Run: memkeep install")
    : silence("Runs have stopped.", "To find out why, run: memkeep doctor");
  return [...(state === "stale" ? [stopped] : []), ...listGaps(agent, lastRun)];
}

/** Null for a fault that is one agent's own. */
export function sharedKeyOf(code: string, remote: string): string | null {
  const [{ scope }, address] = [causeOf(code), parseRemote(remote)];
  if (scope === "machine") return `machine:${code}`;
  if (!address) return null;
  const host = address.protocol === "file" ? "" : address.host.toLowerCase();
  if (scope === "host") return `host:${host}`;
  return scope === "repo" ? `repo:${code}:${host}/${address.path}` : null;
}

/**
 * Whether a fault may end by itself, and so is not told at once. After a sleep every agent looks silent until
 * its timer has caught up. A public repo is told at once, because no dashboard has told of it.
 */
const mayPass = (code: string) =>
  code === "silent" || (isPassingFault(code) && code !== "remote-exposed");

export function listTroubles(statuses: AgentStatus[]): Trouble[] {
  const troubles = new Map<string, Trouble>();
  for (const status of statuses) {
    const { agent, state, config } = status;
    for (const { code, message, remedy } of faultsOf(status)) {
      const sharedKey = sharedKeyOf(code, config?.remote ?? "");
      const key = sharedKey ?? `agent:${code}:${agent}`;
      const trouble = troubles.get(key) ?? {
        ...{ key, code, agents: [], state, message },
        // The other agents may have the fault too, and not have run into it yet.
        remedy: sharedKey && statuses.length > 1 ? forEveryAgent(remedy, agent) : remedy,
        patienceMs: mayPass(code)
          ? staleLimitMs(config?.intervalMinutes ?? DEFAULT_INTERVAL_MINUTES)
          : 0,
      };
      troubles.set(key, { ...trouble, agents: [...new Set([...trouble.agents, agent])] });
    }
  }
  return [...troubles.values()];
}

const backupsOf = (agents: string[]) => `the backup of ${listSome(agents, 3)}`;

export function headlineOf({ agents, state, code }: Trouble): string {
  const how =
    code === "silent" ? "is overdue" : state === "failed" ? "is failing" : "is incomplete";
  return `memkeep: ${backupsOf(agents)} ${how} (${code})`;
}

export const sightingSchema = z.object({
  key: z.string(),
  code: z.string(),
  agents: z.array(z.string()),
  since: z.number(),
  seenAt: z.number(),
  isTold: z.boolean(),
});

/** A trouble, as it is remembered from one look to the next. */
export type Sighting = z.infer<typeof sightingSchema>;

export interface Review {
  sightings: Sighting[];
  /** The troubles that have outlasted their patience. */
  lasting: Trouble[];
  /** Those of them that the person has yet to be told of. */
  news: Trouble[];
  /** A line for each trouble that was told, and is over. */
  endings: string[];
}

export function reviewTroubles(before: Sighting[], statuses: AgentStatus[], now: number): Review {
  const review: Review = { sightings: [], lasting: [], news: [], endings: [] };
  const troubles = listTroubles(statuses);
  for (const trouble of troubles) {
    const { key, code, patienceMs } = trouble;
    const old = before.find((each) => each.key === key);
    // A network that was down as the lid closed, and again as it opened, has not been down all night.
    const hasSlept = old && !old.isTold && code !== "silent" && now - old.seenAt > patienceMs;
    const since = old && !hasSlept ? Math.min(old.since, now) : now;
    const agents = [...new Set([...(old?.agents ?? []), ...trouble.agents])];
    review.sightings.push({ key, code, agents, since, seenAt: now, isTold: old?.isTold ?? false });
    if (!old?.isTold && now - since < patienceMs) continue;
    review.lasting.push(trouble);
    if (!old?.isTold) review.news.push(trouble);
  }
  for (const old of before) {
    if (!old.isTold || troubles.some(({ key }) => key === old.key)) continue;
    const struck = statuses.filter(({ agent }) => old.agents.includes(agent));
    // A run that fails for another cause does not get far enough to show that this one is over.
    if (struck.some(({ state }) => state === "failed")) review.sightings.push(old);
    else if (struck.length > 0)
      review.endings.push(
        `${old.code} no longer affects ${backupsOf(struck.map(({ agent }) => agent))}.`,
      );
  }
  return review;
}
