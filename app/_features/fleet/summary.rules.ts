/** What can be said of a whole fleet, from its agents' verdicts. */
import { causeOf } from "memkeep/protocol/causes";
import { plural } from "memkeep/protocol/text";
import type { Trouble } from "./evidence.rules.ts";
import { isFleetWideCause } from "./remedy.rules.ts";
import { needsAttention, type State, STATES, type Verdict } from "./state.rules.ts";

interface Judged {
  verdict: Verdict;
}

const lacksToken = ({ cause }: Trouble) => cause === "no-token";

function sentenceOf(agents: Judged[], verified: number): string {
  const total = agents.length;
  // A missing token is one step for the owner, however many agents wait for it, and for how long.
  const awaitsToken = agents.some(({ verdict }) => verdict.troubles.some(lacksToken));
  const needingAttention = agents.filter(
    ({ verdict: { state, troubles } }) =>
      needsAttention(state) && !(troubles.length > 0 && troubles.every(lacksToken)),
  ).length;
  const share = (count: number) => `${count.toLocaleString("en-US")} of ${plural(total, "agent")}`;
  if (total === 0) return "Nothing is backed up yet";
  if (needingAttention > 0) {
    return `${share(needingAttention)} ${needingAttention === 1 ? "needs" : "need"} attention${awaitsToken ? ", and a GitHub token is missing" : ""}`;
  }
  if (awaitsToken) return "One step is left: add a GitHub token, so that backups can be verified";
  if (verified < total) return `Nothing needs attention: ${share(verified)} verified`;
  return total === 1 ? "Your agent is verified" : `All ${plural(total, "agent")} are verified`;
}

export function summariseFleet(agents: Judged[]) {
  const countOf = (state: State) => agents.filter(({ verdict }) => verdict.state === state).length;
  const counts = STATES.map((state) => ({ state, count: countOf(state) })).filter(
    ({ count }) => count > 0,
  );
  return {
    /** The states that occur, worst first. */
    counts,
    needingAttention: agents.filter(({ verdict }) => needsAttention(verdict.state)).length,
    /** Null for an empty fleet. */
    worst: counts[0]?.state ?? null,
    sentence: sentenceOf(agents, countOf("verified")),
  };
}

/** For each cause that lies with GitHub or the dashboard: one agent that has it, and how many do. */
export function fleetWideTroubles<Agent extends Judged>(agents: Agent[]) {
  const byCause = new Map<string, { example: Agent; trouble: Trouble; count: number }>();
  for (const agent of agents) {
    for (const trouble of agent.verdict.troubles) {
      if (!isFleetWideCause(trouble.cause)) continue;
      const key = causeOf(trouble.cause).scope === "token" ? trouble.reason : trouble.cause;
      const group = byCause.get(key) ?? { example: agent, trouble, count: 0 };
      byCause.set(key, { ...group, count: group.count + 1 });
    }
  }
  return [...byCause.values()];
}
