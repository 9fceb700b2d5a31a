/** What an erasure does to each table. A new table does not compile until it is listed here. */
import type { Prisma } from "../../../prisma/generated/sqlite/client.ts";
import { db, type Transaction } from "../../_server/database/db.ts";
import { betweenMerges, scrubDeletedRows } from "../../_server/database/trigrams.ts";
import { readSubject } from "../fleet/checks.store.ts";
import { troublesOfRun } from "../fleet/intake.rules.ts";

interface Scope {
  agentId: string;
  goneCommits: string[];
  askedAt: number | null;
  isTotal: boolean;
}

type Eraser = (tx: Transaction, scope: Scope) => Promise<unknown> | null;

const ERASED = "The details were erased.";

const ofAgent = ({ agentId }: Scope) => ({ where: { agentId } });
const ofGoneCommits = ({ agentId, goneCommits }: Scope) => ({
  where: { agentId, commit: { in: goneCommits } },
});

/** What reports said cannot be fetched again, so it is erased only when the owner or their machine asked. */
const ifAsked =
  (eraser: (tx: Transaction, agentId: string, at: { lte: number }) => Promise<unknown>): Eraser =>
  (tx, { agentId, askedAt }) =>
    askedAt === null ? null : eraser(tx, agentId, { lte: askedAt });

/** An alert keeps its title, so one that is still on its way is delivered. */
async function eraseAlerts(tx: Transaction, agentId: string, createdAt: { lte: number }) {
  for (const { id, message } of await tx.alert.findMany({ where: { createdAt } })) {
    const told = JSON.parse(message) as { agents: { id: string }[]; agentCount: number };
    const namesAll = told.agents.length >= told.agentCount;
    if (namesAll && !told.agents.some((agent) => agent.id === agentId)) continue;
    const agents = told.agents.map((one) =>
      one.id === agentId ? { ...one, reason: ERASED } : one,
    );
    const data = { message: JSON.stringify({ ...told, agents, text: ERASED }) };
    await tx.alert.updateMany({ where: { id }, data });
  }
}

/**
 * The state of an agent in the fleet rests on its newest report, which its next run replaces. Its other
 * machines may not report for long, so they keep only the codes of their troubles.
 */
async function eraseLastRuns(tx: Transaction, { agentId, isTotal, askedAt }: Scope) {
  const agent = await readSubject({ id: agentId }, tx);
  const isAll = isTotal && agent?.retiredAt !== null;
  for (const { id, run } of agent?.rows ?? []) {
    if (!run || !(isAll || (run !== agent?.run && run.at <= (askedAt ?? 0)))) continue;
    const troubles = troublesOfRun(run).map((each) => ({
      ...each,
      reason: `Its last run reported "${each.cause}". ${ERASED}`,
      path: undefined,
    }));
    const bare = { ...run, trouble: null, troubles, conflicts: undefined };
    const data = { run: JSON.stringify(bare), lastReport: null };
    await tx.agentMachine.updateMany({ where: { id }, data });
  }
}

/** Null for a table that holds neither the text nor the path of a note. */
const ERASERS: Record<Prisma.ModelName, Eraser | null> = {
  Passage: (tx, scope) => tx.passage.deleteMany(ofAgent(scope)),
  SearchIndex: (tx, scope) => tx.searchIndex.deleteMany(ofAgent(scope)),
  TrackerReading: (tx, scope) => tx.trackerReading.deleteMany(ofAgent(scope)),
  AgentSweep: (tx, scope) => tx.agentSweep.deleteMany(ofGoneCommits(scope)),
  ReviewPrompt: (tx, scope) => tx.reviewPrompt.deleteMany(ofGoneCommits(scope)),
  AgentMachine: eraseLastRuns,
  Run: ifAsked((tx, agentId, at) =>
    tx.run.updateMany({ where: { agentId, at }, data: { detail: null } }),
  ),
  WaitingRun: ifAsked((tx, agentId, receivedAt) =>
    tx.waitingRun.deleteMany({ where: { agentId, receivedAt } }),
  ),
  Drill: ifAsked((tx, agentId, at) =>
    tx.drill.updateMany({ where: { agentId, at, passed: false }, data: { message: ERASED } }),
  ),
  AgentEvent: ifAsked((tx, agentId, at) =>
    tx.agentEvent.updateMany({ where: { agentId, at, alertId: null }, data: { text: ERASED } }),
  ),
  Alert: ifAsked(eraseAlerts),
  ...{ Dismissal: null, ReviewAnswer: null, RunDay: null, Standing: null, Incident: null },
  ...{ Agent: null, Delivery: null, AlertChannel: null, Machine: null, Folder: null, Token: null },
  ...{ GitHubToken: null, Setting: null, Password: null, Session: null, SignInAttempt: null },
};

export async function eraseRows(scope: Scope): Promise<void> {
  await betweenMerges(async (tx) => {
    for (const eraser of Object.values(ERASERS)) await eraser?.(tx, scope);
  });
  await scrubDeletedRows();
}

export async function readSweptCommits(agentId: string): Promise<Set<string>> {
  const query = { where: { agentId }, select: { commit: true } } as const;
  const rows = [
    ...(await db().agentSweep.findMany(query)),
    ...(await db().reviewPrompt.findMany(query)),
  ];
  return new Set(rows.map(({ commit }) => commit));
}
