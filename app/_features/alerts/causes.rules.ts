/** Which troubles deserve an alert, how soon, and which of them are one fault. */
import { causeOf } from "memkeep/protocol/causes";
import { isPassingFault } from "memkeep/protocol/codes";
import { remedyText } from "memkeep/protocol/remedies";
import { parseRemote } from "memkeep/protocol/remote-url";
import { DEFAULT_INTERVAL_MINUTES, staleLimitMs } from "memkeep/protocol/schedule";
import { plural } from "memkeep/protocol/text";
import { MINUTE } from "memkeep/protocol/time";
import { checkOverdueAfterMs } from "../fleet/agreement.rules.ts";
import type { Evidence, FleetMachine, Trouble } from "../fleet/evidence.rules.ts";
import { troublesOfRun } from "../fleet/intake.rules.ts";
import { isShared, judgedRows } from "../fleet/machines.rules.ts";
import { remedyOf } from "../fleet/remedy.rules.ts";
import type { Verdict } from "../fleet/state.rules.ts";
import type { Fault, WatchedAgent } from "./alert.rules.ts";
import type { Downtime } from "./downtime.rules.ts";
import { label } from "./text.rules.ts";

interface JudgedAgent {
  id: string;
  name: string;
  machine: FleetMachine | null;
  remote: string | null;
  evidence: Evidence;
  verdict: Verdict;
}

type Ran = Pick<Evidence, "run">;

/** For a timer that fires late, and a run that is slow. */
const LATE_MS = 2 * MINUTE;

/** A watched repo has no schedule, so it waits as long as an agent with the default one. */
const intervalOf = ({ run }: Ran) => run?.intervalMinutes ?? DEFAULT_INTERVAL_MINUTES;

const isNextRunAwaited = (evidence: Ran, since: number, now: number) =>
  now - since < intervalOf(evidence) * MINUTE + LATE_MS;

/** The newest report had waited longer than runs are apart, so newer ones may be on their way. */
function isCatchingUp(evidence: Ran, now: number): boolean {
  const { at = 0, receivedAt = at } = evidence.run ?? {};
  return !isNextRunAwaited(evidence, at, receivedAt) && isNextRunAwaited(evidence, receivedAt, now);
}

function isDoubtful(
  trouble: Trouble,
  { evidence }: JudgedAgent,
  downtime: Downtime | null,
  now: number,
) {
  const { run } = evidence;
  if (!run) return false;
  if (trouble.state === "stale") {
    const mayBeOurs = downtime !== null && trouble.since > downtime.from;
    return (
      (mayBeOurs && isNextRunAwaited(evidence, downtime.until, now)) || isCatchingUp(evidence, now)
    );
  }
  const isOfRun = troublesOfRun(run).some(({ cause }) => cause === trouble.cause);
  if (!isOfRun) return trouble.cause === "commit-lost" && isCatchingUp(evidence, now);
  // One run that met a dead network, as a lid closed, does not show that the fault lasts.
  const isLastWord = now - run.at >= staleLimitMs(run.intervalMinutes);
  return (isLastWord && isPassingFault(trouble.cause)) || isCatchingUp(evidence, now);
}

/** These problems mean either that one repo was deleted, or that a token has lost access to all of its repos. */
const OF_ONE_REPO = ["repo-not-found", "repo-forbidden"];
const MOST_LONE_REPOS = 3;

/** Such a repo gets its own alert, unless so many have gone since its last good check that the token must be the cause. */
function isLoneRepo({ cause }: Trouble, { check }: Evidence, shutOutAt: number[]): boolean {
  if (!OF_ONE_REPO.includes(cause)) return false;
  return shutOutAt.filter((at) => at >= (check?.checkedAt ?? 0)).length <= MOST_LONE_REPOS;
}

/** The agent as if it had only the machine whose trouble this is. */
function narrowed(agent: JudgedAgent, { machine }: Trouble): JudgedAgent {
  const row = machine && agent.evidence.rows.find(({ machineId }) => machineId === machine.id);
  if (!row) return agent;
  return { ...agent, machine: row.machine ?? null, evidence: { ...agent.evidence, run: row.run } };
}

export function watchedAgents(
  agents: JudgedAgent[],
  now: number,
  downtime: Downtime | null = null,
): WatchedAgent[] {
  const headcounts = new Map<string, number>();
  for (const { machineId } of agents.flatMap(({ evidence }) => judgedRows(evidence)))
    headcounts.set(machineId, (headcounts.get(machineId) ?? 0) + 1);
  const shutOutAt = agents.flatMap(({ evidence: { check } }) =>
    check?.problem && OF_ONE_REPO.includes(check.problem.code) ? check.problem.since : [],
  );
  return agents.map((agent) => {
    const { id, name, evidence, verdict } = agent;
    const { state, reason, excuse, away, troubles, passing } = verdict;
    const faults = (state === "new" ? [] : [...troubles, ...passing]).map((trouble) => {
      const struck = narrowed(agent, trouble);
      return {
        ...faultOf(struck, trouble, headcounts.get(struck.machine?.id ?? "") ?? 1),
        ...(isLoneRepo(trouble, evidence, shutOutAt) && { onset: () => Infinity }),
        isDoubtful: isDoubtful(trouble, struck, downtime, now),
      };
    });
    const isUndecided = state === "new" || evidence.rows.some((row) => isCatchingUp(row, now));
    const machine = isShared(evidence) ? null : (agent.machine?.name ?? null);
    return { id, name, machine, state, reason, excuse, away, faults, isUndecided };
  });
}

/** What waits for a pull is one problem, however many members see it. */
const ownerOf = ({ cause, machine }: Trouble) => (cause === "behind" ? undefined : machine);

function faultOf(
  agent: JudgedAgent,
  trouble: Trouble,
  headcount: number,
): Omit<Fault, "isDoubtful"> {
  const { state, cause: code, reason, since } = trouble;
  const { run, check, checkIntervalMs } = agent.evidence;
  const lastWellAt = state === "unverified" ? check?.checkedAt : run?.verifiedAt;
  const intervalMinutes = intervalOf(agent.evidence);
  const noticeMs =
    state === "unverified" ? checkOverdueAfterMs(checkIntervalMs) : intervalMinutes * MINUTE;
  const remedy = remedyOf(agent, trouble);
  return {
    machine: ownerOf(trouble),
    ...ownFault(agent, trouble),
    ...sharedFault(agent, trouble, headcount),
    state,
    code,
    reason,
    remedy: remedy && remedyText(remedy),
    patienceMs: isPassingFault(code) ? staleLimitMs(intervalMinutes) : 0,
    // A check may be overdue only because the dashboard has just started, so those wait from now.
    since: state === "failed" ? since : undefined,
    onset: (seenAt) =>
      state === "stale" && run ? run.at : Math.max(seenAt - noticeMs, lastWellAt ?? 0),
  };
}

type Identity = Pick<Fault, "cause" | "title">;

function ownFault({ id, name, machine }: JudgedAgent, trouble: Trouble): Identity {
  const { state, cause } = trouble;
  const who = label({ name, machine: machine?.name ?? null });
  return {
    cause: ["agent", id, ownerOf(trouble)?.id ?? [], cause].flat().join(":"),
    title: state === "failed" ? `${who} failed` : `${who} is ${state}`,
  };
}

function sharedFault(agent: JudgedAgent, trouble: Trouble, headcount: number): Identity | null {
  const { machine, remote, evidence } = agent;
  const { cause: code, reason } = trouble;
  const row = causeOf(code);
  if (row.scope === "dashboard") return { cause: `dashboard:${code}`, title: row.title };
  if (row.scope === "token") return { cause: `token:${reason}:${code}`, title: row.title };

  const host = row.scope === "host" ? hostOf(remote) : null;
  if (host) return { cause: `host:${host}`, title: `${host} cannot be reached` };

  if (row.scope !== "machine" || !machine || !evidence.run) return null;
  const cause = `machine:${machine.id}:${code}`;
  if (headcount === 1) return { ...ownFault(agent, trouble), cause };
  if (code !== "silent") return { cause, title: `${machine.name} ${row.title}` };

  // The alert for the first stale agent covers the whole machine, though its other agents are not overdue yet.
  const firstMissedAt = evidence.run.at + (evidence.run.intervalMinutes + 1) * MINUTE;
  const title =
    machine.lastSeenAt < firstMissedAt
      ? `${machine.name} ${row.title}, with its ${plural(headcount, "agent")}`
      : `A backup on ${machine.name} is stale`;
  return { cause, title };
}

function hostOf(remote: string | null): string | null {
  const address = remote === null ? null : parseRemote(remote);
  if (!address || address.protocol === "file") return null;
  return address.host.toLowerCase().replace(/^ssh\./, "");
}
