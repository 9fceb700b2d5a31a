/**
 * A fleet for the dashboard's benchmarks. Three model agents (verified, failed, partial) live through
 * 30 days in the product's own code: a report every 15 minutes, folding, a check, a drill and weekly
 * sweeps. The others are copies of their rows under other names, each with a repo of its own on the
 * GitHub stand-in and that repo's ETags.
 */
import fs from "node:fs";
import type { IncomingMessage } from "node:http";
import path from "node:path";
import { Readable } from "node:stream";
import type { Report } from "memkeep/protocol/report";
import { DAY, MINUTE } from "../../agent-runner/src/protocol/time.ts";
import { checkRemote } from "../../app/_features/checks/check.ts";
import { runDrill } from "../../app/_features/checks/drill.ts";
import { adoptEnvironmentToken } from "../../app/_features/checks/github-tokens.ts";
import { readDueCheck, saveCheck, saveDrill } from "../../app/_features/fleet/checks.store.ts";
import { foldingJob } from "../../app/_features/fleet/job.ts";
import { storeReports } from "../../app/_features/fleet/reports.store.ts";
import { enrollMachine } from "../../app/_features/machines/store.ts";
import { trackersJob } from "../../app/_features/morning/job.ts";
import { indexAgent } from "../../app/_features/search/job.ts";
import { sweepJob } from "../../app/_features/sweep/job.ts";
import { copyToPostgresql } from "../../app/_server/database/copy.ts";
import { db, store } from "../../app/_server/database/db.ts";
import { settings } from "../../app/_server/settings.ts";
import { TestDashboard } from "../../test/support/dashboard.ts";
import { answerApi, API_PREFIX } from "../../test/support/github/api.ts";
import {
  type GitHubStandIn,
  type HostedRepo,
  startGitHub,
} from "../../test/support/github/index.ts";
import { Allowance } from "../../test/support/github/rate-limits.ts";
import { manifestOf } from "../../test/support/reports.ts";
import { openStore } from "../../test/support/store.ts";
import { type BenchAgent, inventAgents, inventBackup, inventReport } from "./dashboard-agents.ts";

const MODELS = 3;
const HISTORY_DAYS = 30;
const RUNS_A_DAY = 96;

const mirror = (id: string) => path.join(settings().dataDir, "mirrors", `${id}.git`);

export interface FleetPlan {
  size: number;
  /** The others get no past runs, which would be gigabytes, and a link in place of a mirror. */
  withHistory: number;
  checkSeconds: number;
}

export class BenchFleet {
  readonly github: GitHubStandIn;
  readonly dashboard: TestDashboard;
  readonly agents: BenchAgent[];
  /** By machine id. */
  readonly tokens = new Map<string, string>();
  /** The content that every agent's repo serves. */
  readonly backup: HostedRepo;
  readonly head: string;
  /** Of each model and its copies. The dashboard reads only a backup whose manifest names the agent. */
  private readonly heads = new Map<BenchAgent["outcome"], string>();

  private constructor(github: GitHubStandIn, { size, checkSeconds }: FleetPlan) {
    this.github = github;
    this.dashboard = new TestDashboard({
      MEMKEEP_GITHUB_API_URL: github.apiUrl,
      MEMKEEP_GITHUB_TOKEN: github.token,
      MEMKEEP_CHECK_SECONDS: String(checkSeconds),
    });
    this.agents = inventAgents(size);
    this.backup = github.addRepo("acme/backup");
    this.head = this.backup.remote.commit(inventBackup());
  }

  /** Leaves the database open in this process, and the dashboard not yet started. */
  static async seed(plan: FleetPlan): Promise<BenchFleet> {
    const github = await startGitHub({ now: () => Date.now() });
    const fleet = new BenchFleet(github, plan);
    fs.mkdirSync(fleet.dashboard.dataDir, { mode: 0o700 });
    await openStore(fleet.dashboard.env);
    // For this process's connection alone: the dashboard's own still flushes each commit.
    await db().$queryRawUnsafe("PRAGMA synchronous = OFF");
    await db().$queryRawUnsafe("PRAGMA cache_size = -300000");
    await fleet.enroll();
    await fleet.liveThrough(plan.withHistory > 0 ? HISTORY_DAYS : 1);
    await fleet.copyModels(plan);
    await fleet.spreadChecks();
    await db().$queryRawUnsafe("PRAGMA wal_checkpoint(TRUNCATE)");
    return fleet;
  }

  repoOf({ name, outcome }: BenchAgent): HostedRepo {
    const fullName = `acme/${name}-memory`;
    const content = { head: this.heads.get(outcome) ?? this.head, like: this.backup };
    return this.github.findRepo(fullName) ?? this.github.addVirtualRepo(fullName, content);
  }

  reportOf(agent: BenchAgent, fields: Partial<Report> = {}): Report {
    const { url, virtualHead } = this.repoOf(agent);
    return inventReport(agent, { remote: url, commit: virtualHead, ...fields });
  }

  /** A copy that is fetched needs a repo and a mirror of its own, and a manifest that names it. */
  async push(agent: BenchAgent, files: Record<string, string>): Promise<void> {
    const shared = this.repoOf(agent);
    this.github.deleteRepo(shared);
    const own = this.github.addRepo(shared.fullName);
    own.remote.git("fetch", "--quiet", shared.remote.dir, `${shared.virtualHead}:refs/heads/main`);
    const manifest = manifestOf(agent.id, agent.machine.machineId);
    own.virtualHead = own.remote.commit({ ...manifest, ...files });
    if (fs.lstatSync(mirror(agent.id)).isSymbolicLink()) {
      const ofModel = fs.realpathSync(mirror(agent.id));
      fs.unlinkSync(mirror(agent.id));
      fs.cpSync(ofModel, mirror(agent.id), { recursive: true });
    }
    await own.notePush();
  }

  /** An erasure merges the whole search index, which would be most of what is measured. */
  async refuseErasures(): Promise<void> {
    const count = await db().agent.count({ where: { mirrorHead: null } });
    if (count > 0) throw new Error(`The dashboard took ${count} backups for another agent's.`);
  }

  /** Evenly over the interval, as a dashboard that has run for a while has them. */
  async spreadChecks(): Promise<void> {
    const stepMs = settings().checkIntervalMs / this.agents.length;
    await db().$executeRaw`UPDATE "Agent" SET "nextCheckAt" = ${Date.now()} + rowid * ${stepMs}`;
  }

  /** Before the dashboard starts. */
  async moveToPostgresql(url: string): Promise<void> {
    const { database } = settings();
    if (database.dialect !== "sqlite") throw new Error("The fleet has moved already.");
    await store().close();
    this.dashboard.env.MEMKEEP_DATABASE_URL = url;
    await openStore(this.dashboard.env);
    await copyToPostgresql(database.file, url);
    await db().$executeRaw`ANALYZE`;
  }

  async close(): Promise<void> {
    await this.dashboard.stop();
    await this.github.close();
    await store().close();
  }

  private async enroll(): Promise<void> {
    for (const machine of new Set(this.agents.map((agent) => agent.machine))) {
      const enrolment = await enrollMachine(machine, null, Date.now() - HISTORY_DAYS * DAY);
      if ("refused" in enrolment) throw new Error(`Enrolment failed: ${enrolment.refused}`);
      this.tokens.set(machine.machineId, enrolment.token);
    }
  }

  private async liveThrough(days: number): Promise<void> {
    const now = Date.now();
    await adoptEnvironmentToken(now);
    for (const model of this.agents.slice(0, MODELS)) {
      const manifest = manifestOf(model.id, model.machine.machineId);
      this.heads.set(model.outcome, this.backup.remote.commit(manifest));
      // Made now, since the reports below start as verified, and would give it that model's head.
      this.repoOf(model);
      for (let day = days - 1; day >= 0; day -= 1) {
        const arrivals = Array.from({ length: RUNS_A_DAY }, (_, run) => {
          const agoMs = day * DAY + (RUNS_A_DAY - 1 - run) * 15 * MINUTE;
          const agent = agoMs < DAY / 4 ? model : { ...model, outcome: "verified" as const };
          const report = this.reportOf(agent, { changed: run % 10 === 0 });
          return { report, receivedAt: now - agoMs };
        });
        await storeReports(arrivals);
      }
      const subject = await readDueCheck(model.id, now);
      if (!subject) throw new Error(`${model.name} is not due for its first check.`);
      await saveCheck(subject, await checkRemote(subject), now);
      await saveDrill(subject, await runDrill(subject), now);
    }
    const at = (time: number) => ({ now: () => time, signal: new AbortController().signal });
    for (let week = Math.floor(days / 7); week >= 0; week -= 1)
      await sweepJob.run(at(now - week * 7 * DAY));
    await trackersJob.run(at(now));
    for (const { id } of this.agents.slice(0, MODELS)) await indexAgent(id, at(now));
    await foldingJob.run(at(now));
  }

  private async copyModels({ withHistory }: FleetPlan): Promise<void> {
    await db().$executeRawUnsafe(
      `CREATE TEMP TABLE copies (modelId, modelName, id, name, machineId, repoTag, refTag, hasHistory)`,
    );
    const copies = [];
    for (const [index, agent] of this.agents.entries()) {
      const model = this.agents.find(({ outcome }) => outcome === agent.outcome);
      if (!model || model === agent) continue;
      const { fullName } = this.repoOf(agent);
      const hasHistory = index < withHistory;
      copies.push([
        ...[model.id, model.name, agent.id, agent.name, agent.machine.machineId],
        await this.etagOf(`/repos/${fullName}`),
        await this.etagOf(`/repos/${fullName}/git/ref/heads/main`),
        hasHistory,
      ]);
      if (hasHistory) fs.cpSync(mirror(model.id), mirror(agent.id), { recursive: true });
      else fs.symlinkSync(mirror(model.id), mirror(agent.id));
    }
    const columns = copies[0]?.map((_, index) => `value ->> ${index}`).join();
    await db().$executeRawUnsafe(
      `INSERT INTO copies SELECT ${columns} FROM json_each(?)`,
      JSON.stringify(copies),
    );
    await copyRows();
  }

  /** Asked past the network and the limits, which would take 25 minutes for 10,000 repos. */
  private async etagOf(route: string): Promise<string | undefined> {
    const { github } = this;
    const request = Object.assign(Readable.from([]), { url: API_PREFIX + route, headers: {} });
    const unspent = new Allowance(github.limits, false, github.now);
    const token = github.liveToken(github.token);
    return (await answerApi(github, request as IncomingMessage, token, unspent)).headers?.etag;
  }
}

/** Copies each model's rows of a table, with the SQL in `changed` for some of its columns. */
async function copyTable(table: string, changed: Record<string, string>, condition = "TRUE") {
  const columns = await db().$queryRaw<
    { name: string }[]
  >`SELECT name FROM pragma_table_info(${table})`;
  const all: Record<string, string> = { agentId: "c.id", machineId: "c.machineId", ...changed };
  const values = columns.map(({ name }) => all[name] ?? `t."${name}"`).join();
  const key = table === "Agent" ? "id" : "agentId";
  await db().$executeRawUnsafe(
    `INSERT INTO "${table}" SELECT ${values} FROM copies c CROSS JOIN "${table}" t
     WHERE t.${key} = c.modelId AND ${condition} ORDER BY c.id`,
  );
}

async function copyRows(): Promise<void> {
  const renamed = (column: string) => `replace(t."${column}", c.modelName, c.name)`;
  await copyTable("Agent", {
    ...{ id: "c.id", name: "c.name", remote: renamed("remote") },
    check: renamed("check"),
    githubCache: `json_set(${renamed("githubCache")}, '$.repo.etag', c.repoTag, '$.ref.etag', c.refTag)`,
  });
  await copyTable("AgentMachine", {
    id: "c.id || '/' || c.machineId",
    run: renamed("run"),
    lastReport: `replace(${renamed("lastReport")}, t."machineId", c.machineId)`,
  });
  await copyTable("Run", {}, "c.hasHistory");
  await copyTable("RunDay", {}, "c.hasHistory");
  await copyTable("Drill", { id: "c.id" });
  await copyTable("AgentSweep", {}, "(c.hasHistory OR t.isLatest)");
  await copyTable("TrackerReading", {});
  await copyTable("SearchIndex", {});
  await copyTable(
    "Passage",
    { number: "NULL", id: "replace(t.id, c.modelId, c.id)" },
    "c.hasHistory",
  );
}
