/** Telling the dashboard about this machine, apart from any backup. */
import path from "node:path";
import { reportCoverage } from "../discovery/coverage.ts";
import { listIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { describeMachine, readMachine, RUNNER } from "../machine/identity.ts";
import { usage } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import {
  enrollReplySchema,
  reportReplySchema,
  ROUTES,
  type CheckIn,
  type ReportReply,
} from "../protocol/report.ts";
import {
  callDashboard,
  readConnection,
  readReply,
  writeConnection,
  type Connection,
} from "./dashboard.ts";
import { sendOutbox } from "./outbox.ts";

function describe(home: Home, { guestId }: Connection): CheckIn {
  const machine = readMachine(home);
  // The uncovered ones first, since they matter most if the list has to be cut.
  let folders = reportCoverage(home).sort(
    (a, b) => Number(a.agent !== null) - Number(b.agent !== null),
  );
  while (Buffer.byteLength(JSON.stringify(folders)) > LIMITS.reportBytes - 4096) {
    folders = folders.slice(0, Math.floor(folders.length * 0.8));
  }
  const machineId = guestId ?? machine.id;
  return { machineId, machine: describeMachine(machine), runner: RUNNER, folders };
}

/** Trades an enrolment token for this machine's own, and stores that. */
export async function enroll(home: Home, enrolment: Connection): Promise<Connection> {
  if (!/^[!-~]+$/.test(enrolment.token)) {
    throw usage(
      "The token holds a space or another character that no token has.",
      "Copy it again from the dashboard's Machines page.",
    );
  }
  const answer = await callDashboard(enrolment, ROUTES.enroll, { json: describe(home, enrolment) });
  const connection = { ...enrolment, token: readReply(answer, enrollReplySchema).token };
  writeConnection(home, connection);
  return connection;
}

/** Keeps a connection that has worked, and sends the reports that wait, those of removed agents among them. */
export async function checkIn(home: Home, connection: Connection): Promise<ReportReply> {
  const answer = await callDashboard(connection, ROUTES.checkIn, {
    json: describe(home, connection),
  });
  const reply = readReply(answer, reportReplySchema);
  const stored = readConnection(home);
  if (stored?.url !== connection.url || stored.pin !== connection.pin)
    writeConnection(home, connection);
  for (const agent of listIfPresent(path.join(home.stateDir, "agents"))) {
    await sendOutbox(home, agent);
  }
  return reply;
}

/** For an invitation. Undefined where this machine has no dashboard. */
export async function fetchEnrolment(
  home: Home,
  { name, guestId }: { name: string; guestId?: string | undefined },
) {
  const connection = readConnection(home);
  if (!connection) return undefined;
  const answer = await callDashboard(connection, ROUTES.invite, { json: { name, guestId } });
  return { ...connection, token: readReply(answer, enrollReplySchema).token };
}
