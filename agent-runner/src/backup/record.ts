/** The last step of a run: log it, and put its report in the outbox. */
import { type AgentConfig, findLastConfig } from "../config/config.ts";
import { gate, originOf, type Cleared, type Origin } from "../core/gate.ts";
import { reportCoverage } from "../discovery/coverage.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { knownDeadPaths } from "../local-sweep/dead-paths.ts";
import { agentStateDir, type Home } from "../machine/home.ts";
import { agentIdOf, describeMachine, readMachine, RUNNER } from "../machine/identity.ts";
import { withRecordLock } from "../machine/lock.ts";
import { membershipOf, type Membership } from "../machine/membership.ts";
import { isWithheld } from "../protocol/codes.ts";
import { HIDDEN_PATH } from "../protocol/encryption.ts";
import { asFailure } from "../protocol/failure.ts";
import { LIMITS } from "../protocol/limits.ts";
import { listMembers } from "../protocol/members.ts";
import { REPORT_VERSION, type Report, type Run } from "../protocol/report.ts";
import { DEFAULT_INTERVAL_MINUTES } from "../protocol/schedule.ts";
import { withoutPaths } from "../protocol/without-paths.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { lastReport, queueReport, type UnsentReport } from "../reporting/outbox.ts";
import { logRun } from "../reporting/run-log.ts";
import { scheduleKindOf } from "../schedule/schedule.ts";

export type Remarks = Pick<Report, "retired" | "forget">;

/** Trouble in some tool's folders must not cost a run its report. */
function discoverIfConnected(home: Home): Report["folders"] {
  try {
    return readConnection(home) ? reportCoverage(home) : undefined;
  } catch {
    return undefined;
  }
}

/** A dashboard that may not read an agent gets its codes and counts. */
function clear(run: Run & Pick<Report, "deadPaths">, from: Origin[]): Cleared<typeof run> {
  const skipped = run.skipped.map((each) =>
    isWithheld(each) ? { ...each, path: HIDDEN_PATH } : each,
  );
  const verdict = gate({ content: { ...run, skipped }, from }, { kind: "dashboard" });
  return verdict.objection ? clear(withoutPaths(run), []) : verdict.cleared;
}

function describeSharing(membership: Membership | null): Report["shared"] {
  if (!membership) return undefined;
  const members = listMembers(membership.chain).map(({ name, role, key, machineId }) => {
    return { name, role, key, machineId };
  });
  return { key: membership.key, changes: membership.chain.length, members };
}

function queue(home: Home, run: Run, config: AgentConfig | null, remarks: Remarks): void {
  const machine = readMachine(home);
  const formerId = lastReport(home, run.agent).read()?.agentId ?? null;
  const agentId = config ? agentIdOf(config, machine) : formerId;
  // A mistyped name is no agent of the fleet.
  if (agentId === null) return;
  const known = config ?? findLastConfig(home, run.agent);
  const deadPaths = knownDeadPaths(home, run.agent).read()?.slice(0, LIMITS.deadPaths);
  const report: Cleared<UnsentReport> = {
    ...clear({ ...run, deadPaths }, known ? originOf(known) : []),
    ...remarks,
    version: REPORT_VERSION,
    agentId,
    machineId: readConnection(home)?.guestId ?? machine.id,
    remote: config && resolveRemote(config.remote),
    schedule: {
      intervalMinutes: config?.intervalMinutes ?? DEFAULT_INTERVAL_MINUTES,
      kind: scheduleKindOf(home, run.agent),
    },
    machine: describeMachine(machine),
    runner: RUNNER,
    folders: discoverIfConnected(home),
    shared: describeSharing(known && membershipOf({ home, machine, config: known })),
  };
  // After a take-over the agent goes on under the backup's id, and the one it had here would go stale.
  if (formerId !== null && formerId !== agentId) {
    queueReport(home, { ...report, runId: crypto.randomUUID(), agentId: formerId, retired: true });
  }
  queueReport(home, report);
}

/** Not under the agent's lock, since a run that never got that is recorded too. Returns why it failed. */
export function recordRun(home: Home, run: Run, config: AgentConfig | null, remarks: Remarks) {
  try {
    withRecordLock(agentStateDir(home, run.agent), () => {
      logRun(home, run);
      queue(home, run, config, remarks);
    });
    return null;
  } catch (error) {
    return asFailure(error);
  }
}
