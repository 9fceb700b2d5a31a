/** What the dashboard has stored about an agent. Times are milliseconds by the dashboard's clock. */
import { type CauseCode, CHECK_PROBLEMS } from "memkeep/protocol/causes";
import { parseJson } from "memkeep/protocol/text";
import * as z from "zod";
import type { CheckProblemCode } from "../../_hosts/answers.rules.ts";

/** The states that need attention, worst first. */
export const TROUBLE_STATES = ["exposed", "failed", "stale", "partial", "unverified"] as const;

const time = z.number();
const maybeTime = time.nullable();
const maybeText = z.string().nullable();
/** What a remedy quotes. */
const quoted = { path: z.string().optional(), commit: z.string().optional() };

const troubleSchema = z.object({
  /** The state that the agent would have if this were its only trouble. */
  state: z.enum(TROUBLE_STATES),
  /** A code of protocol/causes.ts, or of a runner of another release. */
  cause: z.string(),
  /** A sentence. It may quote a report, so it is text and never markup. */
  reason: z.string(),
  /** When this began, as far as the evidence tells. */
  since: time,
  ...quoted,
});

/** One thing that is wrong with an agent. */
export type Trouble = z.infer<typeof troubleSchema> & {
  /** Of a shared agent: the machine whose trouble it is. Absent for one of the remote. */
  machine?: { id: string; name: string };
};

export function trouble(
  state: Trouble["state"],
  cause: CauseCode,
  since: number,
  reason: string,
): Trouble {
  return { state, cause, reason, since };
}

/** A machine's newest run. */
const runSchema = z.object({
  at: time,
  /** When its report arrived. Format 1 stored neither this nor the next. */
  receivedAt: time.optional(),
  /** By the machine's clock. */
  finishedAt: z.string().optional(),
  outcome: z.enum(["verified", "partial", "failed"]),
  /** The first of the unbroken series of runs with this outcome. */
  outcomeSince: time,
  /** The run's worst, with a failure, hold or notice code of the runner. Format 1 stored no others. */
  trouble: z.object({ code: z.string(), message: z.string(), ...quoted }).nullable(),
  /** Read these with `troublesOfRun`, which also knows format 1. */
  troubles: z.array(troubleSchema).optional(),
  /** While `behind` is open: when a run last reported it. */
  behindAt: time.optional(),
  /** Of the newest run that did not fail. They leave the state as it is. */
  conflicts: troubleSchema.pick({ reason: true, since: true }).optional(),
  /** How many its report lists. */
  deadPaths: z.number().optional(),
  /** This was the last run of an agent that `remove` took off its machine. */
  isRemoved: z.literal(true).optional(),
  intervalMinutes: z.number(),
  /** As this machine spells it. */
  remote: maybeText.optional(),
  /** Of the newest run that did not fail, so a failure leaves them standing. */
  commit: maybeText,
  backedUpAt: time.optional(),
  /** The newest backup that reported a purge, or asked to forget. */
  forgotAt: time.optional(),
  /** When it took over an open `purge-undone` from a machine that went off the agent's list. */
  inheritedUndoneAt: time.optional(),
  tree: maybeText,
  branch: maybeText,
  /** Absent for a plain backup. Else whether the owner lets the dashboard read it. */
  encryption: z.enum(["readable", "unreadable"]).optional(),
  /** The dashboard's key was withdrawn, and every run since has failed. */
  isWithdrawing: z.literal(true).optional(),
  /** The newest run whose outcome was verified. */
  verifiedAt: maybeTime,
  verifiedCommit: maybeText,
  /** The newest run that a timer started. */
  timerAt: maybeTime,
  /** The first of the runs since then. Null if a timer started the newest. */
  untimedSince: maybeTime,
});

const problemCode = z.enum(Object.keys(CHECK_PROBLEMS) as CheckProblemCode[]);

/** What the dashboard itself saw on the remote. A check that fails leaves the last sight standing. */
const checkSchema = z.object({
  /** Of the last attempt. Null if it succeeded. */
  problem: z.object({ code: problemCode, message: z.string(), since: time }).nullable(),
  /** The last attempt that succeeded. */
  checkedAt: maybeTime,
  privacy: z.enum(["private", "internal", "public", "unchecked"]),
  exposedSince: maybeTime,
  /** On GitHub: `owner/name` as it is now spelled, and the repo's page. */
  repo: maybeText,
  webUrl: maybeText,
  /** Null for an empty remote. */
  head: maybeText,
  /** Absent for a plain backup. Else whether the dashboard's key opened it. */
  encryption: z.enum(["opened", "locked"]).optional(),
  /** When the dashboard saw it move; at first sight, its commit's date. */
  headMovedAt: maybeTime,
  /** The reported commit that `relation` is about. */
  compared: maybeText,
  /** Where the head is, seen from that commit. */
  relation: z.enum(["same", "ahead", "missing"]).nullable(),
  /** Of a head that is ahead: something other than the agent's machines pushed to it. */
  isForeign: z.boolean().optional(),
  /** Of a head that is ahead, where each newer commit is signed: by members alone, or by guests too. */
  signedBy: z.enum(["members", "guests"]).optional(),
  /** The head is some other history, or plain where it was encrypted, so no backup will build on it. */
  isReplaced: z.boolean().optional(),
  /** Checks in a row that found it missing. */
  misses: z.number(),
  /** When head and report were last seen to agree. */
  confirmedAt: maybeTime,
  /** A check failed, or history was lost, after the last agreement. The grace period then does not apply. */
  isDoubted: z.boolean().optional(),
  /** False if the backup is a runner's, and its head has no manifest that names this agent. */
  isOwn: z.boolean().optional(),
  /** Set when the repo's manifest names another agent, or a machine that is not this agent's. */
  claimedBy: z.object({ kind: z.enum(["agent", "machine"]), name: z.string() }).nullable(),
});

/** `since` is the first of the unbroken series of drills with this result. */
const drillSchema = z.object({ at: time, passed: z.boolean(), since: time, message: z.string() });

/** History that is set aside, until the owner chooses what becomes of it. */
const setAsideSchema = z.object({ since: time, snapshots: z.number() });

/** The machines that the agent was taken from, and that have since reported notes which no backup has. */
const unsavedSchema = z.array(z.object({ machineId: z.string(), name: z.string(), since: time }));

/** The last 24 hours, in slots that are numbered from 1970. */
const stripSchema = z.object({
  /** The newest slot with a run. */
  last: z.number(),
  /** A digit for each slot up to `last`: its worst outcome's place in RANKED, in strip.rules.ts. */
  marks: z.string(),
  /** The newest slot with a run that `marks` no longer reaches. */
  earlier: z.number().nullable(),
});

export type RunEvidence = z.infer<typeof runSchema>;
export type RunTrouble = NonNullable<RunEvidence["trouble"]>;
export type CheckEvidence = z.infer<typeof checkSchema>;
export type Relation = NonNullable<CheckEvidence["relation"]>;
export type DrillEvidence = z.infer<typeof drillSchema>;
export type SetAsideEvidence = z.infer<typeof setAsideSchema>;
export type UnsavedEvidence = z.infer<typeof unsavedSchema>;
export type Strip = z.infer<typeof stripSchema>;

/** The columns of Agent and AgentMachine that hold evidence, as JSON. Each view of the fleet reads them all, so they are compiled. */
const STORED = {
  run: z.compile(runSchema),
  check: z.compile(checkSchema),
  drill: z.compile(drillSchema),
  setAside: z.compile(setAsideSchema),
  unsaved: z.compile(unsavedSchema),
  strip: z.compile(stripSchema),
};

type StoredName = keyof typeof STORED;
type Stored = { [Name in StoredName]: z.infer<(typeof STORED)[Name]> | null };

const OF_AGENT = ["check", "drill", "setAside", "unsaved", "strip"] as const;
type AgentColumn = (typeof OF_AGENT)[number];
export type StoredEvidence = Record<AgentColumn, unknown>;

/** Text that is no JSON gives undefined, which no schema takes. */
const parse = (json: string | null) => parseJson(json ?? "null");

const isDamaged = (name: StoredName, value: unknown) =>
  value !== null && !z.validate(STORED[name], value);

/** Null if there is none, or if it is damaged. */
export function parseStored<Name extends StoredName>(name: Name, json: string | null) {
  const value = parse(json);
  return (isDamaged(name, value) ? null : value) as Stored[Name];
}

const backedUpAt = (run: RunEvidence | null) =>
  run?.commit ? (run.backedUpAt ?? run.at) : -Infinity;

/** The member with the newest backup, whose report the remote must bear out. Of two, the first. */
export function leadOf<Row extends Pick<MachineEvidence, "role" | "run">>(rows: Row[]) {
  const members = rows.filter(({ role, run }) => role === "member" && run !== null);
  const newest = Math.max(...members.map(({ run }) => backedUpAt(run)));
  return members.find(({ run }) => backedUpAt(run) === newest);
}

/** Sets what is damaged to null, and names it. It changes what it is given, because copying would slow the fleet page. */
export function validateEvidence<
  Agent extends StoredEvidence,
  Row extends { role: Role; run: unknown },
>(agent: Agent, stored: Row[]) {
  const damaged: StoredName[] = [];
  for (const name of OF_AGENT.filter((each) => isDamaged(each, agent[each]))) {
    agent[name] = null;
    damaged.push(name);
  }
  for (const row of stored.filter(({ run }) => isDamaged("run", run))) {
    row.run = null;
    damaged.push("run");
  }
  const rows = stored as (Row & Pick<Stored, "run">)[];
  const run: RunEvidence | null = leadOf(rows)?.run ?? null;
  return Object.assign(agent as Agent & Pick<Stored, AgentColumn>, { rows, run, damaged });
}

export function parseEvidence<
  Agent extends Record<AgentColumn, string | null>,
  Row extends { role: Role; run: string | null },
>(agent: Agent, rows: Row[]) {
  const parsed = Object.fromEntries(OF_AGENT.map((name) => [name, parse(agent[name])]));
  return validateEvidence(
    { ...agent, ...parsed } as Omit<Agent, AgentColumn> & StoredEvidence,
    rows.map(({ run, ...row }) => ({ ...row, run: parse(run) })),
  );
}

type Role = "member" | "guest";

/** One machine of an agent, as AgentMachine in prisma/schema/fleet.prisma describes it. */
export interface MachineEvidence {
  machineId: string;
  role: Role;
  name: string | null;
  key: string | null;
  run: RunEvidence | null;
  /** Null unless it is connected to this dashboard. */
  machine?: FleetMachine | null;
}

export interface FleetMachine {
  id: string;
  name: string;
  system: string;
  runnerVersion: string;
  runnerBuild: string;
  lastSeenAt: number;
  isGuest: boolean;
  sleeps: boolean;
  awayUntil: number | null;
  revokedAt: number | null;
  removedAt: number | null;
}

export interface Evidence {
  kind: "runner" | "watched";
  /** When the first report arrived, or the URL was added. */
  createdAt: number;
  pausedAt: number | null;
  /** Null, while paused, means until resumed. */
  pausedUntil: number | null;
  rows: MachineEvidence[];
  /** Of the row that `leadOf` picks. */
  run: RunEvidence | null;
  check: CheckEvidence | null;
  drill: DrillEvidence | null;
  setAside?: SetAsideEvidence | null;
  unsaved?: UnsavedEvidence | null;
  /** What is stored and cannot be read, and so is null above. */
  damaged?: StoredName[];
  /** When report and head first differed. Null while they agree. */
  differsSince: number | null;
  /** For a watched repo. */
  maxHeadAgeMinutes: number | null;
  checkIntervalMs: number;
  /** While the dashboard cannot write to its database, all of the above may be out of date. */
  writeFailure?: { since: number; isDiskFull: boolean } | null;
}
