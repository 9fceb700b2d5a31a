/** The fleet in Prometheus's words. */
import { printable } from "memkeep/protocol/text";
import { Gauge, Registry } from "prom-client";
import { describeChannels, readExpiringTokens } from "../_features/alerts/index.ts";
import {
  type Fleet,
  type FleetAgent,
  namesOf,
  readFleet,
  STATES,
} from "../_features/fleet/index.ts";
import { readClaimCounts } from "../_features/sweep/index.ts";
import { isWorkerAlive, stalledJobs } from "../_server/jobs.ts";

interface Facts extends Fleet {
  channels: Awaited<ReturnType<typeof describeChannels>>;
  tokens: Awaited<ReturnType<typeof readExpiringTokens>>;
  claims: Awaited<ReturnType<typeof readClaimCounts>>;
  now: number;
}

/** A sample whose value is not known is left out, because a zero would be taken for one. */
type Sample = [labels: Record<string, string>, value: number | null | undefined];

interface Metric {
  help: string;
  labelNames: string[];
  samples(facts: Facts): Sample[];
}

const OF_AGENT = ["id", "agent", "machine"];

const seconds = (ms: number | null | undefined) => (typeof ms === "number" ? ms / 1000 : null);

function agentLabels({ id, name, evidence }: FleetAgent) {
  return { id, agent: printable(name), machine: printable(namesOf(evidence).join(",")) };
}

const perAgent = (
  help: string,
  valueOf: (agent: FleetAgent, facts: Facts) => Sample[1],
): Metric => ({
  help,
  labelNames: OF_AGENT,
  samples: (facts) => facts.agents.map((agent) => [agentLabels(agent), valueOf(agent, facts)]),
});

export const METRICS: Record<string, Metric> = {
  agents: {
    help: "Agents in each state.",
    labelNames: ["state"],
    samples: ({ agents }) =>
      STATES.map((state) => [
        { state },
        agents.filter(({ verdict }) => verdict.state === state).length,
      ]),
  },
  agent_state: {
    help: "1 for the state that an agent is in.",
    labelNames: [...OF_AGENT, "state"],
    samples: ({ agents }) =>
      agents.map((agent) => [{ ...agentLabels(agent), state: agent.verdict.state }, 1]),
  },
  agent_last_run_timestamp_seconds: perAgent("When an agent's last run ended.", ({ evidence }) =>
    seconds(evidence.run?.at),
  ),
  agent_last_verified_timestamp_seconds: perAgent(
    "When an agent's last verified run ended.",
    ({ evidence }) => seconds(evidence.run?.verifiedAt),
  ),
  agent_last_check_timestamp_seconds: perAgent(
    "When the dashboard last read an agent's remote.",
    ({ evidence }) => seconds(evidence.check?.checkedAt),
  ),
  agent_status_claims: perAgent("Open status claims in an agent's memory.", ({ id }, { claims }) =>
    claims.get(id),
  ),
  machine_last_seen_timestamp_seconds: {
    help: "When a machine was last heard from.",
    labelNames: ["id", "machine"],
    samples: ({ machines }) =>
      machines.map(({ id, name, lastSeenAt }) => [
        { id, machine: printable(name) },
        seconds(lastSeenAt),
      ]),
  },
  github_token_expiry_timestamp_seconds: {
    help: "When a GitHub token expires.",
    labelNames: ["owner"],
    samples: ({ tokens }) => tokens.map(({ owner, expiresAt }) => [{ owner }, seconds(expiresAt)]),
  },
  alerts_pending: {
    help: "Alerts that wait to be sent over a channel.",
    labelNames: ["channel", "kind"],
    samples: ({ channels }) =>
      channels.map(({ id, kind, pending }) => [{ channel: id, kind }, pending]),
  },
  checks_behind_seconds: {
    help: "How long the oldest due check has waited, once checks cannot keep up.",
    labelNames: [],
    samples: ({ checksBehindMs }) => [[{}, seconds(checksBehindMs ?? 0)]],
  },
  worker_up: {
    help: "1 while this instance's jobs all run.",
    labelNames: [],
    samples: ({ now }) => [[{}, Number(isWorkerAlive(now) && stalledJobs(now).length === 0)]],
  },
};

/** A new registry for each request, so that no series outlives its agent. */
export async function collectMetrics(now: number): Promise<Registry> {
  const [channels, tokens] = [await describeChannels(), await readExpiringTokens()];
  const facts = {
    ...(await readFleet(now)),
    channels,
    tokens,
    claims: await readClaimCounts(),
    now,
  };
  const registry = new Registry();
  for (const [name, { help, labelNames, samples }] of Object.entries(METRICS)) {
    const gauge = new Gauge({ name: `memkeep_${name}`, help, labelNames, registers: [registry] });
    for (const [labels, value] of samples(facts))
      if (typeof value === "number") gauge.set(labels, value);
  }
  return registry;
}
