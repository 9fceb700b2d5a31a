/** The one function that says how an agent is doing. docs/reference/dashboard.md explains each rule. */
import { isPassingFault } from "memkeep/protocol/codes";
import { spanInWords } from "memkeep/protocol/time";
import { isAgreed } from "./agreement.rules.ts";
import { type Evidence, type Trouble, TROUBLE_STATES } from "./evidence.rules.ts";
import { isShared, judgedRows } from "./machines.rules.ts";
import { awayReason } from "./silence.rules.ts";
import { isNew, naming, openTroubles } from "./troubles.rules.ts";

/** Worst first, as a list of agents is sorted. */
export const STATES = [...TROUBLE_STATES, "new", "away", "paused", "watched", "verified"] as const;

export type State = (typeof STATES)[number];

/** The worst trouble, or what stands in its place when there is none. */
export interface Headline extends Pick<Trouble, "reason" | "path" | "commit" | "machine"> {
  state: State;
  /** Null when all is well, and so is `since`. */
  cause: string | null;
  since: number | null;
}

export interface Verdict extends Headline {
  /** All that are open, the worst first, and one for each cause and machine. */
  troubles: Trouble[];
  /** The last word of a machine that is away, where that is a failure which usually passes. */
  passing: Trouble[];
  /** A pause excuses all but an exposed repo. Being away excuses silence, and what is `passing`. */
  excuse: "paused" | "away" | null;
  /** The ids of the machines that are away. */
  away: string[];
}

export function needsAttention(state: State): boolean {
  return STATES.indexOf(state) < TROUBLE_STATES.length;
}

function paused({ pausedAt, pausedUntil }: Evidence, now: number): Headline | null {
  if (pausedAt === null || (pausedUntil !== null && now >= pausedUntil)) return null;
  const end =
    pausedUntil === null
      ? "until resumed"
      : `for ${spanInWords(pausedUntil - now, Math.round)} more`;
  return { state: "paused", cause: "paused", since: pausedAt, reason: `Paused ${end}.` };
}

function absences(evidence: Evidence, now: number): Map<string, Headline> {
  const away = new Map<string, Headline>();
  for (const row of judgedRows(evidence)) {
    const found = awayReason(row, evidence, now);
    if (found)
      away.set(row.machineId, { state: "away", cause: "away", ...naming(found, row, evidence) });
  }
  return away;
}

function waiting({ check, createdAt }: Evidence): Headline {
  const reason =
    check?.problem?.message ?? "Waiting for the first look at the remote to confirm it.";
  return { state: "new", cause: "new", since: createdAt, reason };
}

function well(evidence: Evidence): Headline {
  const isWatched = evidence.kind === "watched";
  const proven = isAgreed(evidence)
    ? "Sources, commit and remote agree"
    : "The runner proved its last backup, which the dashboard is checking";
  const privacy =
    evidence.check?.privacy === "private" ? ", and the repo is private" : "; privacy not checked";
  const reason = `${isWatched ? "Another job backs this up" : proven}${privacy}.`;
  return { state: isWatched ? "watched" : "verified", cause: null, since: null, reason };
}

export function judge(evidence: Evidence, now: number): Verdict {
  const all = openTroubles(evidence, now);
  const pause = paused(evidence, now);
  if (pause) {
    const troubles = all.filter(({ state }) => state === "exposed");
    // The owner expects silence of a pause, and must still be able to see that backups fail.
    const unseen = all.find(({ state }) => state === "failed" || state === "partial");
    if (unseen) pause.reason += ` Otherwise it would be ${unseen.state}: ${unseen.reason}`;
    return { ...(troubles[0] ?? pause), troubles, passing: [], excuse: "paused", away: [] };
  }
  const away = absences(evidence, now);
  const [absence = null] = away.values();
  // As a lid closes, the last run often meets a dead network.
  const passing = all.filter(
    ({ state, cause, machine }) =>
      state === "failed" && isPassingFault(cause) && (machine ? away.has(machine.id) : absence),
  );
  const open = all.filter((trouble) => !passing.includes(trouble));
  const [worst] = open;
  // A new agent keeps its state while it waits, but why its check cannot succeed is told at once.
  const isWaiting = isNew(evidence, now) && (worst === undefined || worst.state === "unverified");
  const headline = isWaiting
    ? (absence ?? waiting(evidence))
    : (worst ?? absence ?? well(evidence));
  return {
    ...headline,
    troubles: open,
    passing,
    excuse: absence && "away",
    away: [...away.keys()],
  };
}

/** What the verdict says of one machine and the remote, without the other machines. Null unless it counts. */
export function stateOn(
  { evidence, verdict }: { evidence: Evidence; verdict: Verdict },
  id: string,
): State | null {
  if (!judgedRows(evidence).some(({ machineId }) => machineId === id)) return null;
  if (!isShared(evidence) || verdict.state === "paused") return verdict.state;
  const own = verdict.troubles.find(({ machine }) => machine?.id === id);
  if (own) return own.state;
  if (verdict.away.includes(id)) return "away";
  // No machine is verified over a remote that is in doubt.
  const ofRemote = verdict.troubles.find(({ machine }) => !machine);
  return ofRemote?.state ?? (verdict.state === "new" ? "new" : "verified");
}
