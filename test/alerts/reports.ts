import { randomUUID } from "node:crypto";
import { reportSchema } from "memkeep/protocol/report";

export const MACHINE = {
  machineId: "attic-machine",
  machine: { name: "attic", system: "linux" },
  runner: { version: "0.1.0", build: "test" },
};

/** A run of `agent` that ended at `at`, and failed with `code` if one is given. */
export function reportOf(agent: string, at: number, code?: string, message = `Met ${code}.`) {
  const time = new Date(at).toISOString();
  return reportSchema.parse({
    ...MACHINE,
    version: 1,
    runId: randomUUID(),
    agent,
    agentId: `agent-id-${agent.replace(/\W/g, "")}`,
    sequence: at,
    outcome: code ? "failed" : "verified",
    failure: code ? { code, message, remedy: "Text from the machine." } : undefined,
    commit: code ? null : "a".repeat(40),
    changed: false,
    remote: null,
    trigger: "timer",
    schedule: { intervalMinutes: 15, kind: "systemd" },
    startedAt: time,
    finishedAt: time,
    sentAt: time,
  });
}
