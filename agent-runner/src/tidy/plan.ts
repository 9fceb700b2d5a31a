/** From a sweep's findings to edits of the notes and the board. It writes no word of a model's. Pure. */
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { isConflictCopy } from "../protocol/conflicts.ts";
import { printable, truncate } from "../protocol/text.ts";
import { DAY } from "../protocol/time.ts";
import { isStatusClaim, type LocalFinding, type RuleId } from "../sweep/findings.ts";
import { groupBy } from "../sweep/identity.ts";
import { fieldOf, parseNote } from "../sweep/markdown/note.ts";
import type { NoteToJudge } from "../sweep/sweep.ts";
import { addToBoard, type BoardFile, type BoardLine, withLines } from "./board.ts";
import { hasSecret, NoteCutter, type Taken } from "./cut.ts";

export interface TidyNote extends Pick<NoteToJudge, "path" | "bytes" | "review"> {
  /** When each line was first backed up. */
  writtenAt: number[];
}

export interface Tidying {
  notes: TidyNote[];
  /** They name notes by `path`. */
  findings: LocalFinding[];
  /** The ids of the findings that are in doubt, and that the owner has said yes to. */
  accepted: ReadonlySet<string>;
  only?: "false" | "old" | undefined;
  /** The agent's board, where it may be written. */
  board: BoardFile | null;
  /** board.md in its memory, which is empty until it is made. */
  ownBoard: BoardFile | null;
  now: number;
}

export interface TidyPlan {
  /** What each file becomes. The board is written first. */
  board: BoardFile | null;
  notes: BoardFile[];
  /** The findings that are applied only if the owner agrees. */
  doubtful: LocalFinding[];
  /** What cannot be done, and why. */
  left: { finding: LocalFinding; reason: string }[];
}

const OLD_MS = 30 * DAY;
const MENDED_IN_INDEX: RuleId[] = ["index-missing-note", "index-omits-note"];
const POINTER =
  "- board.md has the status that was moved out of these notes. It may be stale. <!-- memkeep-ignore -->";

const isIndex = (path: string) => posix.basename(path).toLowerCase() === "memory.md";

/** Only a list item or row that is nothing but an entry goes. A lesson may link to a note too. */
function takeEntry(cutter: NoteCutter, { line }: LocalFinding): Taken | string {
  const { kind, text = "", links = [] } = cutter.passageAt(line) ?? {};
  const starts = [
    ...links.map(({ start }) => start),
    ...[...text.matchAll(/\[\[/g)].map(({ index }) => index),
  ];
  const isEntry = kind !== "paragraph" && starts.length === 1 && starts[0] === 0;
  if (!isEntry) return "its line is more than an entry of the index";
  return cutter.take(line, [[0, Infinity]]);
}

/** Null for a doubtful claim that the owner has not agreed to move. */
function takeClaim(cutter: NoteCutter, note: TidyNote, claim: LocalFinding, isAccepted: boolean) {
  const review = claim.judge === "review" && Array.isArray(note.review) ? note.review : [];
  const isRead = review.some(
    ({ line, endLine = line }) => line <= claim.line && claim.line <= endLine,
  );
  const spans = isRead ? cutter.spansByReview(claim, review) : cutter.spansByQuote(claim);
  // Of the dashboard's review only the line is known, and some of its sentences may be lessons.
  const isExact = claim.judge === "rules" || spans.length === 1;
  const isSure = isRead || claim.marked || (isExact && (claim.disproved || claim.confirmed));
  if (!isSure && !isAccepted) return null;
  return cutter.take(claim.line, spans, { keepsLink: isIndex(note.path) });
}

function entryFor(link: string, text: string): string {
  const { fields, stem } = parseNote(link, text.replace(/^\ufeff|\r/g, ""));
  const [name, description] = ["name", "description"].map((key) =>
    fieldOf(fields, key)?.replace(/\s+/g, " ").trim(),
  );
  const target = link.replace(/[ ()<>#?%]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const about = description && !hasSecret(description) ? ` — ${description}` : "";
  return `- [${(name || stem).replace(/[[\]]/g, "")}](${target})${about}`;
}

/** When its newest line was first backed up. */
function writtenAt(note: TidyNote, { line, endLine }: LocalFinding, now: number): number {
  const dates = note.writtenAt.slice(line - 1, endLine);
  return Math.min(now, dates.length > 0 ? Math.max(...dates) : now);
}

function isChosen(note: TidyNote, finding: LocalFinding, { only, now }: Tidying): boolean {
  if (only === "false") return !!finding.disproved;
  if (isStatusClaim(finding)) return !only || now - writtenAt(note, finding, now) >= OLD_MS;
  return !only && (!!finding.renamedTo || MENDED_IN_INDEX.includes(finding.rule));
}

/** The note without what leaves it, and the lines for the board. What is not done is added to `plan`. */
function tidyNote(note: TidyNote, findings: LocalFinding[], tidying: Tidying, plan: TidyPlan) {
  const cutter = new NoteCutter(note.path, note.bytes);
  const lines: (BoardLine & { finding: LocalFinding })[] = [];
  const deadEntries = findings.filter(({ rule }) => rule === "index-missing-note");
  for (const finding of findings.filter(({ rule }) => rule !== "index-omits-note")) {
    const [isClaim, isAccepted] = [isStatusClaim(finding), tidying.accepted.has(finding.id)];
    if (finding.renamedTo) {
      if (isAccepted) cutter.renamePath(finding, finding.renamedTo);
      else plan.doubtful.push(finding);
      continue;
    }
    // An entry goes whole, with any claim in it.
    if (isClaim && deadEntries.some(({ line }) => line === finding.line)) continue;
    const taken = isClaim
      ? takeClaim(cutter, note, finding, isAccepted)
      : takeEntry(cutter, finding);
    if (taken === null) plan.doubtful.push(finding);
    else if (typeof taken === "string") plan.left.push({ finding, reason: taken });
    else {
      const under = taken.under && ` under "${truncate(taken.under.replace(/\s+/g, " "), 60)}"`;
      lines.push({
        finding,
        words: taken.words,
        origin: `from ${printable(note.path.replace(/^memory\//, ""))}${under ?? ""}`,
        day: new Date(writtenAt(note, finding, tidying.now)).toISOString().slice(0, 10),
        isDone: !isClaim || !!finding.disproved || taken.isTicked,
      });
    }
  }
  return { text: cutter.finish(), lines };
}

/** The board that takes the lines, as it then is. */
function chooseBoard({ board, ownBoard }: Tidying, lines: BoardLine[]): BoardFile | null {
  for (const file of [board, ownBoard]) {
    const bytes = file && addToBoard(file, lines, file === ownBoard);
    if (bytes) return { path: file.path, bytes };
  }
  return null;
}

export function planTidy(tidying: Tidying): TidyPlan {
  const { board, ownBoard } = tidying;
  const plan: TidyPlan = { board: null, notes: [], doubtful: [], left: [] };
  const byFile = groupBy(tidying.findings, ({ file }) => file);
  const paths = new Set(tidying.notes.map(({ path }) => path));
  const isTidied = (path: string) =>
    path !== board?.path && path !== ownBoard?.path && !isConflictCopy(path, paths);
  const notes = tidying.notes.flatMap((note) => {
    const all = isTidied(note.path) ? (byFile.get(note.path) ?? []) : [];
    const findings = all.filter((finding) => isChosen(note, finding, tidying));
    const before = Buffer.from(note.bytes).toString();
    if (!isUtf8(note.bytes)) {
      plan.left.push(...findings.map((finding) => ({ finding, reason: "its note is not UTF-8" })));
      return [];
    }
    const tidied = findings.length > 0 && tidyNote(note, findings, tidying, plan);
    return { path: note.path, before, findings, ...(tidied || { text: before, lines: [] }) };
  });

  const lines = notes.flatMap((note) => note.lines);
  plan.board = lines.length > 0 ? chooseBoard(tidying, lines) : null;
  if (lines.length > 0 && !plan.board) {
    const reason = "no board can take it, and memory has no place for a board.md";
    return { ...plan, left: [...plan.left, ...lines.map(({ finding }) => ({ finding, reason }))] };
  }

  const texts = new Map(notes.map(({ path, text }) => [path, text]));
  for (const { path, before, text, findings } of notes) {
    const beside = (name: string) => posix.join(posix.dirname(path), name);
    const entries = findings
      .filter(({ rule, phrase }) => rule === "index-omits-note" && isTidied(beside(phrase.text)))
      .map(({ phrase }) => entryFor(phrase.text, texts.get(beside(phrase.text)) ?? ""));
    const isBesideBoard = isIndex(path) && plan.board?.path === beside("board.md");
    if (isBesideBoard && !/\bboard\.md\b/.test(text)) entries.push(POINTER);
    const after = entries.length > 0 ? withLines(text, entries) : text;
    if (after !== before) plan.notes.push({ path, bytes: Buffer.from(after) });
  }
  return plan;
}
