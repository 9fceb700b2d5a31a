/** Reports wait here until the dashboard has them, so that it can be down without harming a backup. */
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import type { Cleared } from "../core/gate.ts";
import { listIfPresent, readIfPresent, writeAtomically } from "../machine/files.ts";
import { agentStateDir, type Home } from "../machine/home.ts";
import { describeMachine, readMachine, RUNNER } from "../machine/identity.ts";
import { agentRecord } from "../machine/records.ts";
import { secondsSetting } from "../machine/settings.ts";
import { asFailure, type Failure } from "../protocol/failure.ts";
import { fitToReport } from "../protocol/fit-report.ts";
import { idSchema } from "../protocol/names.ts";
import {
  claimVerdictsSchema,
  reportReplySchema,
  ROUTES,
  type Report,
  type ReportReply,
} from "../protocol/report.ts";
import { parseJson } from "../protocol/text.ts";
import {
  callDashboard,
  readConnection,
  readReply,
  type Connection,
  type DashboardReply,
} from "./dashboard.ts";

/** About ten days at the default interval. Older reports are dropped; the log still has their runs. */
const MOST_WAITING = 1000;
/** How long one run spends on sending. The next run sends the rest. */
const SENDING_MS = 20_000;
const ASK_AGAIN_MS = 1000;

/** The agent's id is kept for a run that cannot read its config. */
export const lastReport = agentRecord(
  "lastReport",
  z.object({ sequence: z.int(), agentId: idSchema }),
);
/** What was last seen of a repo that is not private, by this machine or by the dashboard. */
export const exposureOf = agentRecord("exposure", z.enum(["public", "internal"]));
/** What the dashboard last said of the agent's claims: ids, and no text. */
export const claimVerdicts = agentRecord("claimVerdicts", claimVerdictsSchema);

export const outboxOf = (home: Home, agent: string) =>
  path.join(agentStateDir(home, agent), "outbox");
const listReports = (dir: string) => listIfPresent(dir).filter((name) => name.endsWith(".json"));

export type UnsentReport = Omit<Report, "sequence" | "sentAt">;

/** Numbers a report and stores it. One process at a time. */
export function queueReport(home: Home, report: Cleared<UnsentReport>): void {
  const [counter, waiting] = [lastReport(home, report.agent), outboxOf(home, report.agent)];
  // Starting from the clock keeps the numbers rising even if the counter is lost.
  const last = counter.read()?.sequence ?? Math.max(0, Date.parse(report.finishedAt));
  const sequence = last + 1;
  counter.write({ sequence, agentId: report.agentId });
  const name = `${String(sequence).padStart(16, "0")}.json`;
  writeAtomically(path.join(waiting, name), JSON.stringify(fitToReport({ ...report, sequence })));
  for (const old of listReports(waiting).slice(0, -MOST_WAITING))
    fs.rmSync(path.join(waiting, old), { force: true });
}

export function countWaiting(home: Home, agent: string): number {
  return listReports(outboxOf(home, agent)).length;
}

export interface Delivery {
  /** The reply to the last report that was accepted. */
  reply: ReportReply | null;
  /** Why some report was not accepted. */
  problem: Failure | null;
}

/**
 * Only the dashboard can see that an internal repo is private again, and it looks once it has this
 * report. A repeat is stored only once, and its reply has what was seen.
 */
async function sendUntilPrivate(connection: Connection, json: object): Promise<DashboardReply> {
  const deadline = performance.now() + secondsSetting("MEMKEEP_RETRY_SECONDS") * 1000;
  for (;;) {
    const answer = await callDashboard(connection, ROUTES.reports, { json });
    const reply = reportReplySchema.safeParse(parseJson(answer.body.toString("utf8"))).data;
    if (!reply?.internal || performance.now() + ASK_AGAIN_MS > deadline) return answer;
    await sleep(ASK_AGAIN_MS);
  }
}

async function sendWaiting(
  home: Home,
  agent: string,
  connection: Connection,
  delivery: Delivery,
  awaitsPrivacy: boolean,
): Promise<void> {
  const [waiting, exposure] = [outboxOf(home, agent), exposureOf(home, agent)];
  const deadline = performance.now() + SENDING_MS;
  const names = listReports(waiting);
  for (const name of names) {
    if (performance.now() > deadline) return;
    const file = path.join(waiting, name);
    // Another run may have sent it by now.
    const stored = readIfPresent(file);
    if (!stored) continue;
    const json = {
      ...(parseJson(stored.toString("utf8")) as object),
      sentAt: new Date().toISOString(),
      // These say what the machine is, so a report that waited must not bring back what it was.
      machine: describeMachine(readMachine(home)),
      runner: RUNNER,
    };
    const answer =
      awaitsPrivacy && name === names.at(-1)
        ? await sendUntilPrivate(connection, json)
        : await callDashboard(connection, ROUTES.reports, { json });
    try {
      delivery.reply = readReply(answer, reportReplySchema);
      const { exposed, internal, claims = null } = delivery.reply;
      if (exposed) exposure.write(internal ? "internal" : "public");
      // A 202 is for a report that does not count yet, and says nothing of the repo.
      else if (answer.status === 200) exposure.update((was) => (was === "internal" ? null : was));
      if (answer.status === 200) claimVerdicts(home, agent).write(claims);
    } catch (error) {
      delivery.problem = asFailure(error);
      // This one report is refused for now, which must not hold up the ones behind it.
      if (answer.status === 403 || answer.status === 409) continue;
      // A report that is invalid or too large never will be taken. The log still has its run.
      if (answer.status !== 400 && answer.status !== 413) return;
    }
    fs.rmSync(file, { force: true });
  }
}

/** Sends an agent's reports, oldest first. It never throws. */
export async function sendOutbox(
  home: Home,
  agent: string,
  { awaitsPrivacy = false } = {},
): Promise<Delivery> {
  const delivery: Delivery = { reply: null, problem: null };
  try {
    const connection = readConnection(home);
    if (connection) await sendWaiting(home, agent, connection, delivery, awaitsPrivacy);
  } catch (error) {
    delivery.problem = asFailure(error);
  }
  return delivery;
}
