/**
 * Reports over 16 connections, from every machine of the fleet with its own token: for 8 seconds with
 * no new commit, then for 8 in which every tenth agent has pushed, so that the dashboard checks and
 * fetches meanwhile. It is then killed, and each acknowledged report is looked for in its database.
 */
import http from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ROUTES, type Report } from "memkeep/protocol/report";
import { db } from "../../app/_server/database/db.ts";
import type { BenchAgent } from "./dashboard-agents.ts";
import type { BenchFleet } from "./dashboard-fleet.ts";
import { atLeast, atMost, type Figure, median, timeMs } from "./measure.ts";

const CONNECTIONS = 16;
const LOAD_MS = 8000;
const MOST_REPORTS = 50_000;

/** By node:http, because fetch would take much of the processor from the dashboard. */
function post(fleet: BenchFleet, agent: http.Agent, report: Report): Promise<void> {
  const headers = { authorization: `Bearer ${fleet.tokens.get(report.machineId)}` };
  const options = { method: "POST", agent, headers, timeout: LOAD_MS };
  return new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = http.request(fleet.dashboard.url + ROUTES.reports, options, resolve);
    request.on("timeout", () => request.destroy(new Error("A report got no answer.")));
    request.on("error", reject).end(JSON.stringify(report));
  }).then(async (reply) => {
    const body = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`A report got ${reply.statusCode}: ${body}`);
  });
}

async function pushFromSome(fleet: BenchFleet): Promise<Set<BenchAgent>> {
  const pushers = fleet.agents.filter((_, index) => index % 10 === 5);
  for (const agent of pushers) {
    await fleet.push(agent, { "memory/new-lesson.md": "Quote every path.\n" });
    // The stand-in is in this process, and the dashboard backs off if it does not answer.
    await sleep(20);
  }
  return new Set(pushers);
}

/** Adds the id of each acknowledged run to `acknowledged`. */
async function sendReports(
  what: string,
  fleet: BenchFleet,
  pushers: Set<BenchAgent>,
  acknowledged: string[],
): Promise<Figure> {
  const connections = new http.Agent({ keepAlive: true, maxSockets: CONNECTIONS });
  const times: number[] = [];
  const endAt = Date.now() + LOAD_MS;
  let sent = 0;

  async function keepSending(): Promise<void> {
    while (sent < MOST_REPORTS && Date.now() < endAt) {
      // A stride, so that reports which arrive together come from different machines.
      const agent = fleet.agents[(sent++ * 37) % fleet.agents.length] as BenchAgent;
      const report = fleet.reportOf(agent, { changed: pushers.has(agent) });
      times.push(await timeMs(() => post(fleet, connections, report)));
      acknowledged.push(report.runId);
    }
  }

  const ms = await timeMs(() => Promise.all(Array.from({ length: CONNECTIONS }, keepSending)));
  connections.destroy();
  const rate = Math.round((times.length / ms) * 1000);
  const measured = `${rate} (median ${Math.round(median(times))} ms each)`;
  return { what, measured, target: atLeast(250, rate) };
}

export async function* reportFigures(fleet: BenchFleet): AsyncGenerator<Figure> {
  const what = `Durable reports a second, ${CONNECTIONS} connections`;
  const acknowledged: string[] = [];
  const startedAt = Date.now();
  yield await sendReports(what, fleet, new Set(), acknowledged);
  const pushers = await pushFromSome(fleet);
  const whileFetching = await sendReports(
    `${what}, while ${pushers.size} pushes are fetched`,
    fleet,
    pushers,
    acknowledged,
  );
  await fleet.dashboard.stop("SIGKILL");
  const heads = [...pushers].flatMap((agent) => fleet.repoOf(agent).virtualHead ?? []);
  const fetched = await db().agent.count({ where: { mirrorHead: { in: heads } } });
  if (fetched === 0) throw new Error("No push was fetched.");
  yield { ...whileFetching, measured: `${whileFetching.measured}; ${fetched} fetched by the end` };

  const where = { at: { gte: startedAt } };
  const rows = await db().run.findMany({ where, select: { runId: true } });
  const stored = new Set(rows.map(({ runId }) => runId));
  const lost = acknowledged.filter((runId) => !stored.has(runId)).length;
  yield {
    what: "Acknowledged reports missing after SIGKILL",
    measured: `${lost} of ${acknowledged.length.toLocaleString("en-US")}`,
    target: atMost(0, lost),
  };
}
