/**
 * Search and a file's history, in the built dashboard over loopback. One agent is indexed by the
 * product's own code, and the others are copies of its rows. They are retired, which keeps checks
 * and sweeps out of the figures, and changes nothing for a search.
 */
import fs from "node:fs";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { formatCount } from "memkeep/protocol/text";
import { openSession } from "../../app/_features/access/sign-in.ts";
import { saveTracker } from "../../app/_features/morning/store.ts";
import { indexAgent } from "../../app/_features/search/job.ts";
import { findUnindexed } from "../../app/_features/search/store.ts";
import { db, type Dialect, store } from "../../app/_server/database/db.ts";
import { TestDashboard } from "../../test/support/dashboard.ts";
import { git, TestRemote } from "../../test/support/git.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { openStore } from "../../test/support/store.ts";
import { inventBackup } from "./dashboard-agents.ts";
import { buildHistory } from "./history.ts";
import { atMost, type Figure, median, timeMs } from "./measure.ts";

const VIEWS = 11;
const idOf = (number: number) => `agent-${String(number).padStart(5, "0")}`;
const MODEL = idOf(0);

interface Plan {
  /** What each agent has. */
  name: string;
  backup: string;
  /** The fleet grows from one size to the next. */
  sizes: number[];
  /** Each with how many results it must have, so that a search that fails cannot pass for quick. */
  queries: (agents: number) => [what: string, query: string, total: number, limitMs?: number][];
  hasHistory?: true;
}

async function addAgent(id: string, commit: string): Promise<void> {
  const data = { id, name: id, createdAt: 0, retiredAt: 0, urgent: false, mirrorHead: commit };
  await db().agent.create({ data: { ...data, kind: "watched" } });
  const tracker = { board: null, log: null, remarks: [] };
  await saveTracker(id, { commit, readAt: 0, problem: null, dueAt: null, summary: "", tracker });
}

async function indexModel(): Promise<Figure["measured"]> {
  const stalls = monitorEventLoopDelay({ resolution: 5 });
  stalls.enable();
  const ms = await timeMs(async () => {
    while ((await findUnindexed(Date.now(), 1)).length > 0)
      await indexAgent(MODEL, { now: Date.now });
  });
  stalls.disable();
  return `${(ms / 1000).toFixed(1)} s; the event loop waited at most ${Math.round(stalls.max / 1e6)} ms`;
}

async function copyModel(mirrors: string, count: number, commit: string): Promise<void> {
  const columns = `"kind", "path", "blob", "firstLine", "deletedAt", "deletion", "folded", "text"`;
  for (let number = await db().agent.count(); number < count; number += 1) {
    const id = idOf(number);
    fs.symlinkSync(path.join(mirrors, `${MODEL}.git`), path.join(mirrors, `${id}.git`));
    await addAgent(id, commit);
    await db()
      .$executeRaw`INSERT INTO "SearchIndex" SELECT ${id}, "askedHead", "head", "deletionsUpTo",
      "oversized", "problem", "indexedAt" FROM "SearchIndex" WHERE "agentId" = ${MODEL}`;
    await db().$executeRawUnsafe(`INSERT INTO "Passage" ("id", "agentId", ${columns})
      SELECT replace("id", '${MODEL}', '${id}'), '${id}', ${columns} FROM "Passage" WHERE "agentId" = '${MODEL}'`);
  }
}

async function timeViews(
  what: string,
  view: () => Promise<void>,
  limitMs?: number,
): Promise<Figure> {
  await view();
  const times = [];
  for (let count = 0; count < VIEWS; count += 1) times.push(await timeMs(view));
  const measured = `${Math.round(median(times))} ms (worst ${Math.round(Math.max(...times))} ms)`;
  return { what, measured, target: limitMs ? atMost(limitMs, median(times), " ms") : undefined };
}

async function* timeSearches(dashboard: TestDashboard, plan: Plan, agents: number) {
  for (const [what, query, total, limitMs] of plan.queries(agents)) {
    const route = `/api/v1/search?q=${encodeURIComponent(query)}&history=${plan.hasHistory ?? false}`;
    const ask = async () => {
      const reply = await (await dashboard.call(route, dashboard.notesToken)).json();
      if (reply.total !== total || reply.unsearched.length > 0)
        throw new Error(`${query} gave ${JSON.stringify({ ...reply, results: undefined })}`);
    };
    yield await timeViews(`${formatCount(agents)} agents ${plan.name}: ${what}`, ask, limitMs);
  }
}

async function* timeHistories(dashboard: TestDashboard, cookie: string) {
  const pages: [what: string, page: string, shows: string][] = [
    ["The history of a note", "/history?path=memory/note-7.md", "This version"],
    ["The history of a file that never changed", "/history?path=board.md", "This version"],
    ["The history of the log", "/history?path=log.md", "This version"],
    ["All snapshots", "/history", "log.md"],
    ["The agent's page", "", "Size of its memory"],
  ];
  for (const [what, page, shows] of pages) {
    const view = async () => {
      const reply = await fetch(`${dashboard.url}/agents/${MODEL}${page}`, { headers: { cookie } });
      if (!(await reply.text()).includes(shows))
        throw new Error(`${page} failed:\n${dashboard.output}`);
    };
    yield await timeViews(`${what}, after a year`, view, 1000);
  }
}

async function* measureOn(dashboard: TestDashboard, plan: Plan): AsyncGenerator<Figure> {
  const mirrors = path.join(dashboard.dataDir, "mirrors");
  const mirror = path.join(mirrors, `${MODEL}.git`);
  fs.cpSync(plan.backup, mirror, { recursive: true });
  const head = git(mirror, "rev-parse", "main");
  git(mirror, "update-ref", "refs/heads/backup", head);
  const isSqlite = (await openStore(dashboard.env)).dialect === "sqlite";
  await addAgent(MODEL, head);
  const indexing = await indexModel();
  if (plan.hasHistory) {
    yield { what: "Indexing one agent's year", measured: indexing };
    const [{ chars }] = await db().$queryRaw<[{ chars: number }]>`
      SELECT sum(length("text") + length("folded")) AS "chars" FROM "Passage"`;
    yield {
      what: "Text in that agent's index",
      measured: `${(Number(chars) / 1e6).toFixed(1)} MB`,
    };
  }
  if (isSqlite) await db().$queryRawUnsafe("PRAGMA synchronous = OFF");
  for (const agents of plan.sizes) {
    await copyModel(mirrors, agents, head);
    // What each database does by itself after a while.
    await db().$queryRawUnsafe(isSqlite ? "PRAGMA wal_checkpoint(TRUNCATE)" : "VACUUM ANALYZE");
    await dashboard.start();
    yield* timeSearches(dashboard, plan, agents);
    // A session needs the password, which the first start stores.
    if (plan.hasHistory && isSqlite)
      yield* timeHistories(dashboard, `memkeep-session=${(await openSession(Date.now())).token}`);
    await dashboard.stop();
  }
  await store().close();
}

async function* measure(dialect: Dialect, plan: Plan): AsyncGenerator<Figure> {
  const dashboard = new TestDashboard();
  const postgres = dialect === "postgresql" ? await startPostgres() : null;
  try {
    if (postgres) dashboard.env.MEMKEEP_DATABASE_URL = await postgres.createDatabase();
    yield* measureOn(dashboard, plan);
  } finally {
    await dashboard.stop();
    await postgres?.stop();
  }
}

export function benchSearch(dialect: Dialect): AsyncGenerator<Figure> {
  const remote = new TestRemote();
  remote.commit(inventBackup());
  return measure(dialect, {
    ...{ name: "of 63 notes", backup: remote.dir, sizes: [50, 1000] },
    queries: (agents) => [
      ["no match", "sprocket flywheel", 0, 100],
      ["a line in each agent", "worker 41.17", agents, 100],
      ["too broad", "pool", 1000, 100],
      ["no match, and no word of three characters", "zq", 0, 100],
    ],
  });
}

export async function* benchSearchYear(dialect: Dialect): AsyncGenerator<Figure> {
  yield* measure(dialect, {
    ...{ name: "with a year of history", backup: await buildHistory(365), sizes: [50] },
    queries: () => [
      ["no match", "sprocket flywheel", 0, 1000],
      ["a deleted line and a log's in each agent", "exporter 20000", 100, 1000],
      ["too broad", "pool", 1000, 1000],
    ],
    hasHistory: true,
  });
}
