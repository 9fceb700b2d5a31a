import { printable, truncate } from "memkeep/protocol/text";
import {
  type FleetAgent,
  isFleetWideCause,
  namesOf,
  noticesOf,
  remedyOf,
  stripCells,
  type Trouble,
} from "../_features/fleet/index.ts";
import { readSummaries } from "../_features/morning/index.ts";
import { readClaimCounts, readPartlySwept } from "../_features/sweep/index.ts";
import { agentPath } from "../_ui/addresses.ts";
import type { AgentRow } from "../_ui/agent-table.tsx";
import { packCells } from "../_ui/strip.tsx";
import { splitReason } from "../_ui/text.ts";

// The agent's page has the whole of it.
const LONGEST_REASON = 200;

function claimsOf(
  agent: FleetAgent,
  count: number | null | undefined,
  hasGaps: boolean,
): AgentRow["claims"] {
  if (count === undefined) return "not swept";
  if (count === 0 && hasGaps) return "not all judged";
  return count === null ? "unreadable" : { count, href: `/sweep?agent=${agent.id}` };
}

/** When runner and dashboard both last had proof: the earlier of their times. */
function verifiedAtOf({ evidence: { run, check } }: FleetAgent): number | null {
  if (!run?.verifiedAt || !check?.confirmedAt) return null;
  return Math.min(run.verifiedAt, check.confirmedAt);
}

function shown(agent: FleetAgent, trouble: Trouble): AgentRow["troubles"][number] {
  const { sentence, gitSaid } = splitReason(trouble.reason, agent.remote);
  return {
    state: trouble.state,
    machine: trouble.machine?.name,
    reason: truncate(sentence, LONGEST_REASON),
    gitSaid: truncate(gitSaid, LONGEST_REASON),
    remedy: remedyOf(agent, trouble),
  };
}

/** An empty summary shows only that the backup did not change. That holds for the agent's files too only while all is well. */
function changesOf(
  { verdict: { state } }: FleetAgent,
  summary: string | undefined,
): AgentRow["changes"] {
  if (summary === undefined) return "not read";
  if (summary !== "") return { summary };
  return state === "verified" || state === "watched" ? "nothing" : "not known";
}

export async function readRows(agents: FleetAgent[], now: number): Promise<AgentRow[]> {
  const ids = agents.map(({ id }) => id);
  const [claimCounts, partlySwept] = [await readClaimCounts(ids), await readPartlySwept(ids)];
  const summaries = await readSummaries(ids);
  return agents.map((agent) => {
    const { name, machine, nameClash, verdict, evidence, retiredAt } = agent;
    const troubles = retiredAt === null ? verdict.troubles : [];
    return {
      href: agentPath(agent),
      name: printable(name),
      machine: machine && printable(machine.name),
      machines: printable(namesOf(evidence).join(", ")),
      nameClash,
      state: retiredAt === null ? verdict.state : "retired",
      verifiedAt: verifiedAtOf(agent),
      cells: evidence.run && packCells(stripCells(agent, now)),
      changes: changesOf(agent, summaries.get(agent.id)),
      claims: claimsOf(agent, claimCounts.get(agent.id), partlySwept.has(agent.id)),
      isProblem: troubles.length > 0,
      troubles: [
        ...troubles
          .filter(({ cause }) => !isFleetWideCause(cause))
          .map((each) => shown(agent, each)),
        ...(retiredAt === null ? noticesOf(agent) : []).map(({ reason, remedy }) => ({
          state: "conflict" as const,
          reason: truncate(printable(reason), LONGEST_REASON),
          remedy,
        })),
      ],
    };
  });
}
