/** The invented agents of the dashboard's benchmarks: their notes and their reports. */
import { randomUUID } from "node:crypto";
import type { CheckIn, Report } from "memkeep/protocol/report";
import { checkInOf, failedWith, makeReport } from "../../test/support/reports.ts";

export const AGENTS_A_MACHINE = 10;
const NOTES = 63;

export interface BenchAgent {
  id: string;
  name: string;
  machine: CheckIn;
  /** Of its newest run. */
  outcome: Report["outcome"];
}

const numbered = (word: string, number: number) => `${word}-${String(number).padStart(5, "0")}`;

/** One in 40 has failed and one in 40 is partial, so the first page is all causes and remedies. */
function outcomeOf(number: number): Report["outcome"] {
  return (["verified", "failed", "partial"] as const)[number % 40] ?? "verified";
}

export function inventAgents(count: number): BenchAgent[] {
  return Array.from({ length: count / AGENTS_A_MACHINE }, (_, box) => {
    const numbers = Array.from({ length: AGENTS_A_MACHINE }, (_, n) => box * AGENTS_A_MACHINE + n);
    const folders = numbers.map((number) => {
      const agent = numbered("agent", number);
      const path = `/home/dev/.claude/projects/-home-dev-code-${agent}/memory`;
      return { path, tool: "claude-code", project: `/home/dev/code/${agent}`, agent, flags: [] };
    });
    const machine = { ...checkInOf(randomUUID(), numbered("box", box)), folders };
    return numbers.map((number) => ({
      id: randomUUID(),
      name: numbered("agent", number),
      machine,
      outcome: outcomeOf(number),
    }));
  }).flat();
}

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");

/** Notes of 2 KB, one in six with a status claim, a board, and a log of 200 KB. */
export function inventBackup(): Record<string, string> {
  const notes = Array.from({ length: NOTES }, (_, note): [string, string] => [
    `memory/service-${note}.md`,
    lines(
      25,
      (n) => `- Give worker ${note}.${n} its own pool, since a slow query holds up a shared one.`,
    ) + (note % 6 === 0 ? `\nPR #${note + 1} is open.\n` : ""),
  ]);
  return {
    ...Object.fromEntries(notes),
    "board.md": lines(30, (n) => `- [ ] Port exporter ${n}`),
    "log.md": lines(3000, (n) => `- 2026-03-02 Gave exporter ${n} a connection pool of its own.`),
  };
}

const TROUBLE: Record<Report["outcome"], Partial<Report>> = {
  verified: {},
  failed: failedWith(
    "push-rejected",
    "The remote refused the push: a rule of the repo forbids it.",
  ),
  partial: {
    outcome: "partial",
    held: [{ path: "memory/deploying.md", reason: "secret", detail: "a GitHub token", line: 3 }],
  },
};

/** As the runner writes one, with the machine's list of memory folders: about 3 KB. */
export function inventReport(agent: BenchAgent, fields: Partial<Report>): Report {
  const project = `/home/dev/code/${agent.name}`;
  return makeReport({
    ...agent.machine,
    agent: agent.name,
    agentId: agent.id,
    sources: [
      { kind: "tracker", path: `${project}/tracker`, files: 2, bytes: 190_000 },
      { kind: "memory", path: `${project}/memory`, files: NOTES, bytes: 130_000 },
    ],
    skipped: [
      { path: ".env", reason: "env-file" },
      { path: "memory/diagram.png", reason: "image" },
    ],
    changes: fields.changed ? { added: 0, modified: 1, deleted: 0 } : undefined,
    ...fields,
    ...TROUBLE[agent.outcome],
  });
}
