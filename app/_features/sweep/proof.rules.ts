/** Checks a claim against what GitHub says of the pull requests and issues that it names. */
import { DAY } from "memkeep/protocol/time";
import type { Reference } from "memkeep/sweep/findings";
import type { Lookup, Ticket } from "../../_hosts/answers.rules.ts";
import type { Age } from "../checks/age.rules.ts";

export interface TicketProof {
  outcome: "false" | "holds" | "unchecked";
  /** What GitHub said, or why it could not be asked. */
  evidence: string;
  url: string | null;
}

const DISPROVED_BY: Record<Reference["asserts"], Ticket["state"][]> = {
  open: ["merged", "closed"],
  draft: ["open", "merged", "closed"],
  unmerged: ["merged"],
  merged: ["open", "draft", "closed"],
  closed: ["open", "draft"],
};

const NOUNS = { pull: "pull request", issue: "issue" };

function describe(number: number, { type, state, closedAt }: Ticket): string {
  const when = closedAt === null ? "" : ` on ${closedAt.slice(0, 10)}`;
  const predicate = {
    open: type === "pull" ? "is open and ready for review" : "is open",
    draft: "is a draft",
    merged: `was merged${when}`,
    closed: `was closed${type === "pull" ? " without a merge" : ""}${when}`,
  }[state];
  return `${NOUNS[type]} ${number} ${predicate}`;
}

/** Clocks differ, and a line is backed up a while after it is written. */
const SLACK_MS = DAY;
/** How long a note is taken to have lain there before its first backup, at most. */
const UNSEEN_MS = { late: 30 * DAY, early: 365 * DAY };

/** If the code repo's ticket was not open when the note was written, the note probably means another repo's. */
function anachronism(number: number, ticket: Ticket, age: Age): string | null {
  const { since, orEarlier, isLate } = age;
  if (since === null) return null;
  if (Date.parse(ticket.createdAt ?? "") > since + SLACK_MS) {
    return `${NOUNS[ticket.type]} ${number} was opened after this was written`;
  }
  const slackMs = orEarlier ? UNSEEN_MS[isLate ? "late" : "early"] : SLACK_MS;
  const when = orEarlier ? "long before this was backed up" : "before this was written";
  const wasClosed = Date.parse(ticket.closedAt ?? "") < since - slackMs;
  return wasClosed ? `${describe(number, ticket)}, ${when}` : null;
}

/** For a number that is not looked up, because the claim does not make clear its repo or its state. */
export function inDoubt(number: number): TicketProof {
  const evidence = `the note does not make clear that number ${number} is in the code repo, or what state it is in`;
  return { outcome: "unchecked", evidence, url: null };
}

export function weigh({ number, type, asserts }: Reference, found: Lookup, age: Age): TicketProof {
  if ("unchecked" in found) return { outcome: "unchecked", evidence: found.unchecked, url: null };
  const meant = asserts === "open" || asserts === "closed" ? type : "pull";
  if (meant !== "either" && meant !== found.type) {
    // The note may well speak of another repo or tracker.
    const evidence = `number ${number} of the code repo is no ${NOUNS[meant]}`;
    return { outcome: "unchecked", evidence, url: found.url };
  }
  const outcome = DISPROVED_BY[asserts].includes(found.state) ? "false" : "holds";
  const doubt = outcome === "false" && anachronism(number, found, age);
  if (doubt)
    return { outcome: "unchecked", evidence: `${doubt}, so another may be meant`, url: found.url };
  return { outcome, evidence: describe(number, found), url: found.url };
}

/** One false part makes a claim false. It holds only if every part was checked. */
export function combine(proofs: TicketProof[]): TicketProof | null {
  const first = (outcome: TicketProof["outcome"]) =>
    proofs.find((proof) => proof.outcome === outcome);
  return first("false") ?? first("unchecked") ?? first("holds") ?? null;
}
