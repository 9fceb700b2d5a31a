import * as z from "zod";
import { TROUBLE_STATES } from "./evidence.rules.ts";
import { isShared, nameOf } from "./machines.rules.ts";
import { noticesOf, remedyOf } from "./remedy.rules.ts";
import { type Headline, stateOn, STATES } from "./state.rules.ts";
import type { FleetAgent } from "./store.ts";

const time = z.iso.datetime().nullable();
const text = z.string().nullable();
const remedySchema = z.object({ advice: z.string(), command: text }).nullable();

const troubleSchema = z.object({
  state: z.enum(TROUBLE_STATES),
  cause: z.string(),
  reason: z.string(),
  since: time,
  remedy: remedySchema,
  machine: text.describe("Of a shared agent: the machine whose trouble it is. Else null."),
});

const machineSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(["member", "guest"]),
  state: z.enum(STATES).nullable().describe("Null if it has not reported here, or has left."),
  lastRunAt: time,
  commit: text,
});

const agentSchema = z.object({
  id: z.string(),
  name: z.string(),
  machine: text.describe("The member that backed it up last. Null for a watched repo."),
  machineId: text,
  shared: z.boolean(),
  machines: z.array(machineSchema),
  state: z.enum(STATES),
  reason: z.string(),
  cause: text.describe("A code. Null when all is well."),
  since: time.describe("When the cause began."),
  remedy: remedySchema,
  troubles: z.array(troubleSchema).describe("All that are open, the worst first."),
  notices: z
    .array(troubleSchema.omit({ state: true, machine: true }))
    .describe("What waits for the owner and leaves the state as it is: `conflict`."),
  lastRunAt: time,
  lastOutcome: z.enum(["verified", "partial", "failed"]).nullable(),
  lastVerifiedAt: time,
  commit: text.describe("Of the newest run that did not fail."),
  remote: text,
  remoteHead: text,
  privacy: z.enum(["private", "internal", "public", "unchecked"]),
  encryption: z
    .enum(["opened", "locked"])
    .nullable()
    .describe("Whether the dashboard can read an encrypted backup. Null for a plain one."),
  checkedAt: time,
  drill: z.object({ at: time, passed: z.boolean() }).nullable(),
  nameClash: z.boolean().describe("Another agent has the same name."),
});

export const agentsReplySchema = z.object({ agents: z.array(agentSchema) });

const iso = (at: number | null | undefined) =>
  typeof at === "number" ? new Date(at).toISOString() : null;

function describeTrouble<Told extends Headline>(agent: FleetAgent, told: Told) {
  const remedy = remedyOf(agent, told);
  return {
    state: told.state as Told["state"],
    cause: told.cause as Told["cause"],
    reason: told.reason,
    since: iso(told.since),
    // Agents read the API, so it has no way past a guard.
    remedy: remedy && { advice: remedy.advice, command: remedy.command },
  };
}

export function describeAgent(agent: FleetAgent): z.infer<typeof agentSchema> {
  const { id, name, machine, remote, verdict, nameClash } = agent;
  const { run, check, drill } = agent.evidence;
  return {
    id,
    name,
    machine: machine?.name ?? null,
    machineId: machine?.id ?? null,
    ...describeTrouble(agent, verdict),
    shared: isShared(agent.evidence),
    machines: agent.evidence.rows.map((row) => ({
      id: row.machineId,
      name: nameOf(row),
      role: row.role,
      state: stateOn(agent, row.machineId),
      lastRunAt: iso(row.run?.at),
      commit: row.run?.commit ?? null,
    })),
    troubles: verdict.troubles.map((trouble) => ({
      ...describeTrouble(agent, trouble),
      machine: trouble.machine?.name ?? null,
    })),
    notices: noticesOf(agent).map(({ cause, reason, since, remedy: { advice, command } }) => ({
      cause,
      reason,
      since: iso(since),
      remedy: { advice, command },
    })),
    lastRunAt: iso(run?.at),
    lastOutcome: run?.outcome ?? null,
    lastVerifiedAt: iso(run?.verifiedAt),
    commit: run?.commit ?? null,
    remote,
    remoteHead: check?.head ?? null,
    privacy: check?.privacy ?? "unchecked",
    encryption: check?.encryption ?? null,
    checkedAt: iso(check?.checkedAt),
    drill: drill && { at: iso(drill.at), passed: drill.passed },
    nameClash,
  };
}
