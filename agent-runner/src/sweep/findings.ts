/** What a sweep reports. This file loads no parser, so a page can import it cheaply. */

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
  "index-too-long": {
    kind: "index",
    explanation: "Claude Code loads an index's first 200 lines or 25 KB, and never sees the rest.",
  },
} as const;

export type RuleId = keyof typeof RULES;
export type FindingKind = (typeof RULES)[RuleId]["kind"];

/** The words that made a rule fire: `finding.text.slice(start, end)`. */
export interface Phrase {
  text: string;
  start: number;
  end: number;
}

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
  /** Stays the same while the file keeps its path and the claim its words, wherever it moves. */
  id: string;
  file: string;
  /** From 1, inclusive. */
  line: number;
  endLine: number;
  kind: FindingKind;
  rule: RuleId;
  /** The claim without its markup, on one line, cut around the phrase if it is long. */
  text: string;
  phrase: Phrase;
  /** The heading or lead-in that makes a claim of a line that has no status words of its own. */
  under?: string;
  references: Reference[];
}

export interface UnreadableNote {
  file: string;
  /** Completes "could not be read: ...". */
  cause: string;
}

export interface SweepResult {
  /** How many notes were read and judged. */
  notes: number;
  /** By file, then line. */
  findings: Finding[];
  /** Notes that hold status by design. */
  exempt: string[];
  unreadable: UnreadableNote[];
}

export function isStatusClaim(finding: Pick<Finding, "kind">): boolean {
  return finding.kind === "status";
}
