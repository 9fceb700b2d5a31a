/** An agent's sweep as it is stored, and how one follows from the last. */
import { LIMITS } from "memkeep/protocol/limits";
import type { ClaimVerdicts } from "memkeep/protocol/report";
import { type Finding, isFault, isStatusClaim, type SweepResult } from "memkeep/sweep/findings";
import { disproofIds, groupBy } from "memkeep/sweep/identity";
import type { Age } from "../checks/age.rules.ts";
import type { Layout } from "../checks/on-machine.rules.ts";
import type { TicketProof } from "./proof.rules.ts";

export interface ExaminedFinding extends Finding, Age {
  /** The id that its path and words give it now, by which a runner knows it. `id` is the lasting one. */
  key: string;
  proof: TicketProof | null;
  /** The blob of its note, and the marks of its lines. Sweeps of release 0.1.0 lack it. */
  source?: { blob: string; marks: string[] };
}

export interface SweptFinding extends ExaminedFinding {
  isNew: boolean;
  /** Whether it counted as an open claim last week or, in an agent's first week, in its first sweep. */
  wasOpen: boolean;
  dismissed: boolean;
  /** Whether it was dismissed before this sweep. One that was dismissed later keeps its place on the page, with an Undo button. */
  wasDismissed: boolean;
  /** Whether the owner pressed "Move to board". The mark lapses once the claim has other words. */
  marked?: boolean | undefined;
}

/** The errors that the remote or GitHub gave during a sweep. Either has the sweep made again. */
export interface Setbacks {
  /** The remote could not be checked, so the sweep read the last backup that was fetched. */
  oldMirror?: string | undefined;
  /** GitHub did not answer, so earlier proofs stand. */
  unproved?: string | undefined;
}

/** What reading a backup gave. */
interface SweptBackup extends Omit<SweepResult, "findings"> {
  findings: ExaminedFinding[];
  /** The keys of the rules' claims that a review took for none. */
  overruled: string[];
  /** The board's path in the repo, and where the sources lie on their machine, for the clean-up prompt. */
  board: string | null;
  layout: Layout | null;
  setbacks: Setbacks;
}

/** As `SweptBackup`, with the earlier claims that it does not flag but cannot call gone. */
export interface Reading extends SweptBackup {
  /** The note that each lies in now, by id. */
  lingering: Map<string, string>;
}

export interface SweepDetail extends SweptBackup {
  findings: SweptFinding[];
  /** Last week's claims that are gone. */
  fixed: SweptFinding[];
  /** Earlier claims that are neither flagged nor fixed: no longer judged, or dismissed and then removed. */
  unseen: SweptFinding[];
  /** False until a sweep has read the backup. */
  hasBaseline: boolean;
}

const NOTHING: SweptBackup = {
  ...{ notes: 0, reviewed: 0, findings: [], exempt: [], unreadable: [], unjudged: [] },
  ...{ unreviewed: [], overruled: [], board: null, layout: null, setbacks: {} },
};

/** Fills in what a sweep of an earlier release lacks, such as each finding's key and judge. */
export function parseDetail(json: string): SweepDetail {
  const stored = { ...NOTHING, ...(JSON.parse(json) as SweepDetail) };
  for (const list of ["findings", "fixed", "unseen"] as const) {
    stored[list] = stored[list].map((one) => {
      const wasOpen = list !== "unseen" && isStatusClaim(one) && !one.isNew && !one.wasDismissed;
      return Object.assign({ key: one.id, judge: "rules", wasOpen }, one);
    });
  }
  return stored;
}

/** Last week's claims, plus `added` and `returned`, less `fixed` and `setAside`, are `claims`. */
const NO_COUNTS = {
  ...{ claims: 0, disproved: 0, added: 0, returned: 0, fixed: 0, setAside: 0 },
  ...{ notes: 0, claimNotes: 0, unreadable: 0, unjudged: 0, reviewed: 0, unreviewed: 0 },
  faults: 0,
};

export type SweepCounts = typeof NO_COUNTS;

export const isOpenClaim = (finding: SweptFinding) => isStatusClaim(finding) && !finding.dismissed;
export const isDisproved = ({ proof }: ExaminedFinding) => proof?.outcome === "false";
/** Whether it stands among the open ones on the page. */
export const isListed = ({ wasDismissed, dismissed }: SweptFinding) => !(wasDismissed && dismissed);

export interface Previous {
  week: string;
  detail: SweepDetail;
}

/** The earlier findings that a sweep in `week` may find again, with `isNew` and `wasOpen` as they are in that week. */
export function knownFindings(previous: Previous | null, week: string): SweptFinding[] {
  if (!previous) return [];
  const { findings, unseen, fixed } = previous.detail;
  if (previous.week === week) return [...findings, ...unseen, ...fixed];
  return [
    ...findings.map((one) => ({ ...one, isNew: false, wasOpen: isOpenClaim(one) })),
    ...unseen.map((one) => ({ ...one, isNew: false, wasOpen: false })),
  ];
}

/** A null reading is a backup that could not be read. */
export function nextDetail(
  reading: Reading | null,
  week: string,
  previous: Previous | null,
  dismissals: Set<string>,
): SweepDetail {
  const hasBaseline = previous?.detail.hasBaseline ?? false;
  const known = knownFindings(previous, week).filter(isStatusClaim);
  if (!reading) return { ...NOTHING, findings: [], fixed: [], unseen: known, hasBaseline };

  const { lingering, ...swept } = reading;
  const before = new Map(known.map((claim) => [claim.id, claim]));
  const present = new Set(swept.findings.map(({ id }) => id));
  const gone = known.filter(({ id }) => !present.has(id));
  return {
    ...swept,
    findings: swept.findings.map((finding) => {
      const [dismissed, isClaim] = [dismissals.has(finding.id), isStatusClaim(finding)];
      const earlier = before.get(finding.id);
      const { isNew = isClaim && hasBaseline, wasOpen = isClaim && !hasBaseline && !dismissed } =
        earlier ?? {};
      const marked = earlier?.text === finding.text ? earlier.marked : undefined;
      return { ...finding, isNew, wasOpen, dismissed, wasDismissed: dismissed, marked };
    }),
    fixed: gone.filter(({ id, wasOpen, dismissed }) => wasOpen && !dismissed && !lingering.has(id)),
    unseen: gone
      .filter(({ id, wasOpen, dismissed }) => lingering.has(id) || (wasOpen && dismissed))
      .map((claim) => ({ ...claim, file: lingering.get(claim.id) ?? claim.file })),
    hasBaseline: true,
  };
}

function countClaims(claims: SweptFinding[]) {
  return {
    claims: claims.length,
    disproved: claims.filter(isDisproved).length,
    added: claims.filter(({ isNew }) => isNew).length,
  };
}

export function countsOf(detail: SweepDetail): SweepCounts {
  const claims = detail.findings.filter(isOpenClaim);
  const aside = [...detail.findings.filter(({ dismissed }) => dismissed), ...detail.unseen];
  return {
    notes: detail.notes,
    ...countClaims(claims),
    claimNotes: new Set(claims.map(({ file }) => file)).size,
    returned: claims.filter(({ isNew, wasOpen }) => !isNew && !wasOpen).length,
    faults: detail.findings.filter((one) => isFault(one) && !one.dismissed).length,
    fixed: detail.fixed.length,
    setAside: aside.filter(({ wasOpen }) => wasOpen).length,
    unreadable: detail.unreadable.length,
    unjudged: detail.unjudged.length,
    reviewed: detail.reviewed,
    unreviewed: detail.unreviewed.length,
  };
}

/** What a page needs of a sweep before it reads the findings. */
export interface Overview extends Setbacks {
  /** Counts that a dismissal does not change, so that it moves nothing on the page. */
  listed: ReturnType<typeof countClaims>;
  /** No listed claim is older. */
  oldestAt: number;
}

export function overviewOf({ findings, setbacks }: SweepDetail): Overview {
  const listed = findings.filter(isStatusClaim).filter(isListed);
  const oldestAt = listed.reduce((oldest, one) => Math.min(oldest, writtenAt(one)), UNKNOWN_AGE);
  return { ...setbacks, listed: countClaims(listed), oldestAt };
}

export function verdictsOf({ findings, unseen, overruled }: SweepDetail): ClaimVerdicts {
  const keys = (all: SweptFinding[]) => all.map(({ key }) => key);
  const dismissed = [...findings, ...unseen].filter((finding) => finding.dismissed);
  const open = findings.filter(isOpenClaim);
  const byReview = open.filter(({ judge }) => judge === "review");
  return {
    dismissed: [...keys(dismissed), ...overruled].slice(0, LIMITS.claimVerdicts),
    disproved: open
      .filter(isDisproved)
      .flatMap((claim) => disproofIds(claim.key, claim))
      .slice(0, LIMITS.claimVerdicts),
    reviewed: keys(byReview.sort(byUrgency)).slice(0, LIMITS.claimVerdicts),
    marked: keys(open.filter(({ marked }) => marked)).slice(0, LIMITS.claimVerdicts),
  };
}

export function totalOf(all: SweepCounts[]): SweepCounts {
  const total = { ...NO_COUNTS };
  for (const counts of all) {
    for (const key of Object.keys(total) as (keyof SweepCounts)[]) total[key] += counts[key];
  }
  return total;
}

const UNKNOWN_AGE = Number.MAX_SAFE_INTEGER;

export const writtenAt = ({ since }: Age) => since ?? UNKNOWN_AGE;

function byUrgency(a: ExaminedFinding, b: ExaminedFinding): number {
  const byProof = Number(isDisproved(b)) - Number(isDisproved(a));
  return byProof || writtenAt(a) - writtenAt(b);
}

/** Claims proven false come first, then the oldest; a note stands where its first claim does. */
export function byNote(findings: SweptFinding[]): [file: string, findings: SweptFinding[]][] {
  return [...groupBy(findings.toSorted(byUrgency), ({ file }) => file)];
}
