/** A sweep in words: for the page, the export and alerts. */
import { formatCount, plural, printable } from "memkeep/protocol/text";
import {
  isFault,
  isStatusClaim,
  type PassedNote,
  RULES,
  sweepHeadline,
} from "memkeep/sweep/findings";
import { cleanUpPrompt } from "memkeep/sweep/prompt";
import { pathOnMachine } from "../checks/on-machine.rules.ts";
import type { TicketProof } from "./proof.rules.ts";
import {
  byNote,
  isDisproved,
  isOpenClaim,
  type Setbacks,
  type SweepCounts,
  type SweepDetail,
  type SweptFinding,
} from "./record.rules.ts";

export const PROOF_LABELS: Record<TicketProof["outcome"], string> = {
  false: "No longer true",
  holds: "True when swept",
  unchecked: "Not checked",
};

export const AWAITS_REVIEW = "it waits for its turn";

/** What became of last week's claims. `joined` is what added agents brought, less what removed ones took. */
export function sweepChanges(counts: SweepCounts, isFirstWeek: boolean, joined = 0): string {
  const { added, fixed, setAside, returned, disproved } = counts;
  const since = `${added} new and ${fixed} fixed since ${isFirstWeek ? "the first sweep" : "last week"}.`;
  const changes = [
    isFirstWeek && added + fixed === 0 ? "This is the first sweep." : since,
    setAside > 0 && `${setAside} set aside, as dismissed or no longer judged.`,
    returned > 0 && `${returned} back from being set aside.`,
    joined !== 0 &&
      `${Math.abs(joined)} ${joined > 0 ? "came with added" : "left with removed"} agents.`,
    disproved > 0 && `${disproved} no longer true.`,
  ];
  return changes.filter(Boolean).join(" ");
}

/** What the counts leave out. Null when they are whole. */
export function sweepGaps(
  { unreadable, unjudged, unreviewed }: SweepCounts,
  agents: Record<"failed" | "unswept" | "oldMirror" | "unproved", number>,
): string | null {
  const { failed, unswept, oldMirror, unproved } = agents;
  const gaps = [
    failed > 0 && `${plural(failed, "agent")} could not be read.`,
    oldMirror > 0 && `${plural(oldMirror, "agent")} swept from an old copy.`,
    unreadable > 0 && `${plural(unreadable, "note")} could not be read.`,
    unjudged > 0 && `${plural(unjudged, "note")} not judged.`,
    unreviewed > 0 && `${plural(unreviewed, "note")} not reviewed.`,
    unproved > 0 && `Proofs could not be renewed for ${plural(unproved, "agent")}.`,
    unswept > 0 && `${plural(unswept, "agent")} not swept yet.`,
  ];
  return gaps.filter(Boolean).join(" ") || null;
}

export function judgedBy({ notes, reviewed }: SweepCounts): string {
  if (reviewed === 0) return "Judged by the rules.";
  if (reviewed >= notes) return "Judged by a model.";
  return `A model judged ${plural(reviewed, "note")}, and the rules ${formatCount(notes - reviewed)}.`;
}

export function describeSetbacks({ oldMirror, unproved }: Setbacks): string[] {
  return [
    oldMirror &&
      `The remote could not be checked, so this is the last backup that was fetched. It is swept again after the next good check. ${oldMirror}`,
    unproved &&
      `GitHub gave no answer on pull requests and issues, so earlier proofs stand, and it is asked again. ${unproved}`,
  ].flatMap((line) => line || []);
}

const quoted = (claims: SweptFinding[]) => claims.map(({ file, text }) => `${file}: ${text}`);

/** The notes that were not read, judged or reviewed, and the claims that are gone, each list under its title. */
export function asides(detail: SweepDetail): [title: string, lines: string[]][] {
  const passed = (notes: PassedNote[]) => notes.map(({ file, reason }) => `${file}: ${reason}`);
  const unread = detail.unreadable.map(({ file, cause }) => ({ file, reason: cause }));
  return [
    ["Notes that could not be read", passed(unread)],
    ["Not judged", passed(detail.unjudged)],
    ["Not reviewed", passed(detail.unreviewed)],
    ["Fixed", quoted(detail.fixed)],
    ["Claims no longer judged", quoted(detail.unseen.filter(({ dismissed }) => !dismissed))],
  ];
}

export function promptOf({ findings, board, layout }: SweepDetail): string | null {
  const claims = byNote(findings.filter(isOpenClaim)).flatMap(([, ofNote]) => ofNote);
  const listed = claims.map((claim) => ({
    ...claim,
    file: pathOnMachine(claim.file, layout),
    disproof: isDisproved(claim) ? claim.proof?.evidence : undefined,
  }));
  return cleanUpPrompt(listed, board === null ? undefined : pathOnMachine(board, layout));
}

/** A note's words must not become links, images or HTML in whatever renders the export. */
function literal(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|~&#!@$]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

const bullet = (text: string) => `- ${literal(text)}`;

function findingLines({ line, text, rule, since, orEarlier, proof, isNew }: SweptFinding) {
  const written = since !== null && new Date(since).toISOString().slice(0, 10);
  const facts = [written && `written ${orEarlier ? "by " : ""}${written}`, isNew && "new"];
  return [
    `- Line ${line} (${[rule, ...facts].filter(Boolean).join(", ")}): ${literal(text)}`,
    ...(proof ? [`  - **${PROOF_LABELS[proof.outcome]}:** ${literal(proof.evidence)}`] : []),
  ];
}

interface ExportedAgent {
  agent: { name: string };
  problem: string | null;
  row: SweepCounts | null;
  detail: SweepDetail | null;
}

function agentBlocks({ agent, problem, row, detail }: ExportedAgent): string[] {
  const title = `## ${literal(agent.name)}`;
  if (problem !== null) return [title, `Could not be read: ${literal(problem)}`];
  if (!row || !detail) return [title, "Not swept yet."];
  const { findings, exempt, setbacks } = detail;
  const others = findings.filter((found) => !isStatusClaim(found) && !found.dismissed);
  const dismissed = findings.filter((found) => found.dismissed);
  const explained = ({ file, line, rule }: SweptFinding) =>
    `- ${literal(file)}, line ${line}: ${RULES[rule].explanation}`;
  const list = (heading: string, lines: string[]) =>
    lines.length > 0 ? [`### ${heading}`, lines.join("\n")] : [];
  return [
    title,
    `${sweepHeadline(row)}. ${judgedBy(row)}`,
    ...describeSetbacks(setbacks).map(literal),
    ...byNote(findings.filter(isOpenClaim)).flatMap(([file, claims]) =>
      list(literal(file), claims.flatMap(findingLines)),
    ),
    ...list("Index and paths", quoted(others.filter(isFault)).map(bullet)),
    ...asides(detail).flatMap(([heading, lines]) => list(heading, lines.map(bullet))),
    ...list("Dismissed", quoted(dismissed).map(bullet)),
    ...list("Exempt notes", exempt.map(bullet)),
    ...list("Quieter findings", others.filter((found) => !isFault(found)).map(explained)),
  ];
}

type Summary = { week: string | null; total: SweepCounts; changes: string; gaps: string | null };

export function sweepMarkdown({ week, total, changes, gaps }: Summary, agents: ExportedAgent[]) {
  const verdict = week === null ? "Not swept yet." : `${sweepHeadline(total)}. ${changes}`;
  const summary = gaps ? `${verdict} ${gaps}` : verdict;
  return `${[`# Memory sweep, ${week ?? "pending"}`, summary, ...agents.flatMap(agentBlocks)].join("\n\n")}\n`;
}
