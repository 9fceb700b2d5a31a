/**
 * The built dashboard on SQLite, over loopback, with its worker running and every limit at its
 * default. dashboard-fleet.ts says how the fleets are made. A page's time runs from the request to
 * the last byte of its HTML, uncompressed, for one signed-in viewer who asks five times a second.
 */
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { openSession } from "../../app/_features/access/sign-in.ts";
import { db } from "../../app/_server/database/db.ts";
import { requestSweep } from "../../app/_features/sweep/store.ts";
import { DASHBOARD_BIN, until } from "../../test/support/dashboard.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { BenchFleet, type FleetPlan } from "./dashboard-fleet.ts";
import { reportFigures } from "./dashboard-reports.ts";
import { atMost, type Figure, median, timeMs } from "./measure.ts";

const WARM_UPS = 10;
const VIEWS = 21;
const BETWEEN_VIEWS_MS = 200;
const IDLE_MS = 10_000;

function otherPages({ agents, head }: BenchFleet): Record<string, string> {
  const { id = "", name = "" } = agents[10] ?? {};
  const snapshot = `/agents/${name}/history/${head}`;
  return {
    "An agent's page": `/agents/${name}`,
    "A snapshot of 65 new files": snapshot,
    "A log of 200 KB": `${snapshot}/file?path=log.md`,
    Machines: "/machines",
    Sweep: "/sweep",
    "One agent's sweep": `/sweep?agent=${id}`,
    "Morning report": "/morning",
    Settings: "/settings",
  };
}

const counted = (count: number) => count.toLocaleString("en-US");

/** Starts the fleet's dashboard, and gives what loads one of its pages. */
async function signIn({ dashboard }: BenchFleet) {
  await dashboard.start();
  const cookie = `memkeep-session=${(await openSession(Date.now())).token}`;
  const headers = { cookie, "accept-encoding": "identity" };
  return async (page: string): Promise<string> => {
    const reply = await fetch(dashboard.url + page, { headers, redirect: "manual" });
    const html = await reply.text();
    // A page that fails half way through has already been sent with 200.
    if (reply.status === 200 && !/digest\\?":\\?"\d/.test(html)) return html;
    throw new Error(`${page} failed (${reply.status}):\n${dashboard.output}`);
  };
}

type View = Awaited<ReturnType<typeof signIn>>;

async function timeFleetPage(what: string, view: View, limitMs: number): Promise<Figure> {
  const times = [];
  for (let count = 0; count < VIEWS; count += 1) {
    await sleep(BETWEEN_VIEWS_MS);
    times.push(await timeMs(() => view("/")));
  }
  const measured = `${Math.round(median(times))} ms (worst ${Math.round(Math.max(...times))} ms)`;
  return { what, measured, target: atMost(limitMs, median(times), " ms") };
}

async function* pageFigures(fleet: BenchFleet, view: View, limitMs: number) {
  const size = `${counted(fleet.agents.length)} agents`;
  const what = `Fleet page, ${size}`;
  for (let count = 0; count < WARM_UPS; count += 1) await view("/");
  const html = await view("/");
  const troubled = fleet.agents.filter(({ outcome }) => outcome !== "verified").length;
  if (!html.includes(`${counted(troubled)} of ${size} need attention`)) {
    throw new Error(`The fleet page does not show the fleet that was seeded:\n${html}`);
  }
  yield await timeFleetPage(what, view, limitMs);
  const kilobytes = Buffer.byteLength(html) / 1000;
  yield {
    what: `${what}: size`,
    measured: `${Math.round(kilobytes)} KB`,
    target: atMost(300, kilobytes, " KB"),
  };

  /** `countDone` says for how many agents the work is done, which shows that it ran throughout. */
  async function timeDuring(work: string, countDone: () => Promise<number>): Promise<Figure> {
    const before = await until(countDone);
    const figure = await timeFleetPage(`${what}, during ${work}`, view, limitMs);
    const after = await countDone();
    if (after === before || after === fleet.agents.length) throw new Error(`No ${work} was on.`);
    return { ...figure, measured: `${figure.measured}; ${after - before} agents done meanwhile` };
  }

  const sweepAt = Date.now();
  await requestSweep(sweepAt);
  const isSwept = { isLatest: true, sweptAt: { gte: sweepAt }, problem: null };
  yield await timeDuring("a sweep", () => db().agentSweep.count({ where: isSwept }));
  await requestSweep(0);

  const roundAt = Date.now();
  await db().agent.updateMany({ data: { nextCheckAt: roundAt } });
  const isChecked = { nextCheckAt: { gt: roundAt } };
  yield await timeDuring("a round of checks", () => db().agent.count({ where: isChecked }));
}

/** Of the dashboard and every process below it. */
function residentMegabytes(): number {
  const table = execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,rss=,args="], { encoding: "utf8" });
  const rows = table.split("\n").map((line) => {
    const [pid, parent, kibibytes] = line.trim().split(/\s+/).map(Number);
    return { pid, parent, kibibytes: kibibytes ?? 0, isDashboard: line.includes(DASHBOARD_BIN) };
  });
  const total = (row: (typeof rows)[number]): number =>
    rows.reduce((sum, next) => sum + (next.parent === row.pid ? total(next) : 0), row.kibibytes);
  const dashboard = rows.find(({ parent, isDashboard }) => isDashboard && parent === process.pid);
  if (!dashboard) throw new Error("The dashboard is not running.");
  return (total(dashboard) * 1024) / 1e6;
}

async function* otherPageFigures(fleet: BenchFleet, view: View): AsyncGenerator<Figure> {
  for (const [name, page] of Object.entries(otherPages(fleet))) {
    const kilobytes = Math.round(Buffer.byteLength(await view(page)) / 1000);
    const times = [];
    for (let count = 0; count < 3; count += 1) times.push(await timeMs(() => view(page)));
    const measured = `${Math.round(median(times))} ms, ${kilobytes} KB`;
    yield { what: `${name}, 1,000 agents`, measured, target: atMost(300, kilobytes, " KB") };
  }
}

async function* withFleet(
  plan: FleetPlan,
  measure: (fleet: BenchFleet, view: View) => AsyncGenerator<Figure>,
) {
  const fleet = await BenchFleet.seed(plan);
  try {
    yield* measure(fleet, await signIn(fleet));
    await fleet.refuseErasures();
  } finally {
    await fleet.close();
  }
}

export async function* benchDashboard(): AsyncGenerator<Figure> {
  yield* withFleet(
    { size: 1000, withHistory: 1000, checkSeconds: 300 },
    async function* (fleet, view) {
      yield* pageFigures(fleet, view, 100);
      yield* otherPageFigures(fleet, view);
      await fleet.spreadChecks();
      await sleep(IDLE_MS);
      const megabytes = residentMegabytes();
      yield {
        what: `Resident memory, 1,000 agents, ${IDLE_MS / 1000} s after all of that`,
        measured: `${Math.round(megabytes)} MB`,
        target: atMost(250, megabytes, " MB"),
      };
    },
  );
  yield* withFleet({ size: 1000, withHistory: 1000, checkSeconds: 300 }, reportFigures);
  // One token cannot check this many in less than 25 minutes.
  const large = { size: 10_000, withHistory: 100, checkSeconds: 1800 };
  yield* withFleet(large, (fleet, view) => pageFigures(fleet, view, 300));
}

/** A server on the same two cores, which flushes each commit. A tenth of the agents have past runs. */
export async function* benchPostgresql(): AsyncGenerator<Figure> {
  const postgres = await startPostgres({ isDurable: true });
  const fleet = await BenchFleet.seed({ size: 1000, withHistory: 100, checkSeconds: 300 });
  try {
    await fleet.moveToPostgresql(await postgres.createDatabase());
    const view = await signIn(fleet);
    for (let count = 0; count < WARM_UPS; count += 1) await view("/");
    yield await timeFleetPage("Fleet page, 1,000 agents", view, 100);
    yield* reportFigures(fleet);
    await fleet.refuseErasures();
  } finally {
    await fleet.close();
    await postgres.stop();
  }
}
