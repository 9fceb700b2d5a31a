/** What a sweep reports. This file loads no parser, so a page can import it cheaply. */
import { formatCount, plural } from "../protocol/text.ts";

/** Each rule, with its kind and the reason that a reader is given. Only `status` fails a sweep. */
export const RULES = {
  "next-step": {
    kind: "status",
    explanation: "Names work that is still to do. Once it is done, the note sends the agent back.",
  },
  "open-checkbox": {
    kind: "status",
    explanation: "An unticked box is a task, and nobody ticks it when the work is done elsewhere.",
  },
  progress: {
    kind: "status",
    explanation: "Says how far a piece of work has come, which the next step will change.",
  },
  "in-flight": {
    kind: "status",
    explanation: "Gives the state of a branch, pull request or deploy, which changes by the day.",
  },
  gap: {
    kind: "status",
    explanation: "Describes something missing or temporary that is expected to be put right.",
  },
  "live-value": {
    kind: "status",
    explanation: "Gives a count, version or state of the moment, which ordinary work changes.",
  },
  blocked: {
    kind: "status",
    explanation: "Says that work is blocked, waiting or shelved. The wait ends and the note stays.",
  },
  "status-section": {
    kind: "status",
    explanation: "Stands under a heading or lead-in that announces status or planned work.",
  },
  reviewed: {
    kind: "status",
    explanation: "A model that read the whole note took this for status.",
  },
  "undated-lesson": {
    kind: "undated",
    explanation: "A lesson with no date: nobody can tell whether it is older than the code.",
  },
  "unsourced-lesson": {
    kind: "undated",
    explanation: "A lesson that does not say where it came from, so nobody can check it.",
  },
  "index-missing-note": {
    kind: "index",
    explanation: "The index links to a note that does not exist.",
  },
  "index-omits-note": {
    kind: "index",
    explanation: "The index does not lead to this note, so the agent is unlikely to read it.",
  },
  "dead-path": {
    kind: "path",
    explanation: "The note takes a file to exist that the project has since deleted or renamed.",
  },
  "index-too-long": {
    kind: "index",
    explanation: "The agent's tool loads only the start of its index, and never sees the rest.",
  },
} as const;

export type RuleId = keyof typeof RULES;

/** A pull request or issue whose state a claim asserts beyond doubt. */
export interface Reference {
  /** `owner/name` where the note says so; null means the agent's code repo. */
  repo: string | null;
  number: number;
  /** `either` for a bare `#31`. */
  type: "pull" | "issue" | "either";
  /** `unmerged` is false only once merged; `closed` is also true of a merged pull request. */
  asserts: "open" | "draft" | "unmerged" | "merged" | "closed";
}

export interface Finding {
  /** A hash of its path and words. `follow` in identity.ts carries it through renames and rewordings. */
  id: string;
  file: string;
  /** From 1, inclusive. */
  line: number;
  endLine: number;
  kind: (typeof RULES)[RuleId]["kind"];
  rule: RuleId;
  /** The claim without its markup, on one line, cut around the phrase if it is long. */
  text: string;
  /** The words that made a rule fire: `finding.text.slice(start, end)`. */
  phrase: { text: string; start: number; end: number };
  /** The heading or lead-in that makes a claim of a line that has no status words of its own. */
  under?: string;
  references: Reference[];
  judge: "rules" | "review";
  /** Of a dead path, on the agent's machine. */
  renamedTo?: string | undefined;
}

export interface PassedNote {
  file: string;
  /** Completes "not judged: ..." or "not reviewed: ...". */
  reason: string;
}

export interface SweepResult {
  /** How many notes were judged, by the rules or by a review. */
  notes: number;
  /** By file, then line. */
  findings: Finding[];
  /** Notes that hold status by design. */
  exempt: string[];
  /** `cause` completes "could not be read: ...". */
  unreadable: { file: string; cause: string }[];
  /** Notes that a guard holds, which may have any claim. */
  unjudged: PassedNote[];
  /** How many notes a review judged. */
  reviewed: number;
  /** Notes that were to be reviewed and were not. The rules' findings stand for them. */
  unreviewed: PassedNote[];
}

/** A finding, with what the dashboard has said of it. */
export interface LocalFinding extends Finding {
  disproved?: true;
  /** The owner pressed "Move to board". */
  marked?: true;
  /** The dashboard's review found it. */
  confirmed?: true;
}

/** A sweep on an agent's machine, with what the dashboard has said of its claims. */
export interface LocalSweep extends SweepResult {
  findings: LocalFinding[];
  /** Dismissed on the dashboard, by the owner or by its review. They are not among `findings`. */
  dismissed: Finding[];
}

/** What a review sent to a model. */
export interface Sent {
  to: string;
  prompts: number;
  notes: number;
  chars: number;
}

export function describeSent({ to, prompts, notes, chars }: Sent): string {
  const size = `${plural(prompts, "prompt")}, ${plural(chars, "character")}`;
  return prompts === 0 ? "Nothing was sent." : `Sent ${plural(notes, "note")} (${size}) to ${to}.`;
}

/** The same result with each file under another name. */
export function withFiles<Result extends SweepResult>(
  result: Result,
  rename: (file: string) => string,
): Result {
  const renamed = <Item extends { file: string }>(items: Item[]) =>
    items.map((item) => ({ ...item, file: rename(item.file) }));
  return {
    ...result,
    findings: renamed(result.findings),
    exempt: result.exempt.map(rename),
    unreadable: renamed(result.unreadable),
    unjudged: renamed(result.unjudged),
    unreviewed: renamed(result.unreviewed),
  };
}

type Totals = Record<"claims" | "claimNotes" | "faults" | "notes" | "reviewed", number>;

/** Says "No status claims" only of notes that a model has read, since the rules miss some and read only English. */
export function sweepHeadline({ claims, claimNotes, faults, notes, reviewed }: Totals): string {
  const all = plural(notes, "note");
  if (notes === 0) return "No notes were swept";
  if (claims > 0)
    return `${plural(claims, "status claim")} in ${formatCount(claimNotes)} of ${all}`;
  if (faults > 0) return `${plural(faults, "index or path fault")} in ${all}`;
  if (reviewed >= notes) return `No status claims in ${all}`;
  return `The rules found nothing in ${plural(notes - reviewed, "note")}${reviewed > 0 ? `, nor a model in ${formatCount(reviewed)}` : ""}`;
}

export function headlineOf(result: SweepResult): string {
  const files = result.findings.filter(isStatusClaim).map(({ file }) => file);
  const faults = result.findings.filter(isFault).length;
  return sweepHeadline({
    ...result,
    claims: files.length,
    claimNotes: new Set(files).size,
    faults,
  });
}

/** Whether every note was judged as was asked. */
export function isWhole({ unreadable, unjudged, unreviewed }: SweepResult): boolean {
  return unreadable.length + unjudged.length + unreviewed.length === 0;
}

export function isStatusClaim(finding: Pick<Finding, "kind">): boolean {
  return finding.kind === "status";
}

/** A fault of the index, or a dead path. */
export const isFault = ({ kind }: Finding) => kind === "index" || kind === "path";
