/** Sweeps the memory of one backup, then follows, dates and proves what it found. */
import { setImmediate as yieldToPages } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { blame, type BlamedLine } from "memkeep/repository/blame";
import { answerKey, submit } from "memkeep/reviewer/submission";
import { findTrackerFile } from "memkeep/sweep/boards/tracker-files";
import { numbersIn } from "memkeep/sweep/claims/references";
import { type Finding, isStatusClaim, type Reference } from "memkeep/sweep/findings";
import { follow } from "memkeep/sweep/identity";
import type { DeadPath } from "memkeep/sweep/paths";
import type { ReviewedClaim } from "memkeep/sweep/review/answer";
import type { Note, NoteToJudge } from "memkeep/sweep/sweep";
import type { Lookup } from "../../_hosts/answers.rules.ts";
import type { Age } from "../checks/age.rules.ts";
import type { Backup } from "../checks/backup.ts";
import { pathOnMachine } from "../checks/on-machine.rules.ts";
import { parseAside } from "../checks/parse-aside.ts";
import { findLingering, type MarkedNote, sourceOf } from "./lingering.rules.ts";
import { openMemory } from "./memory.ts";
import { combine, inDoubt, weigh } from "./proof.rules.ts";
import type { ExaminedFinding, Reading, SweptFinding } from "./record.rules.ts";
import { AWAITS_REVIEW } from "./text.rules.ts";

interface Examiner {
  now: number;
  signal: AbortSignal;
  /** The last sweep's findings, and its time. */
  earlier: { findings: SweptFinding[]; sweptAt: number };
  /** Null while this agent is not reviewed. A sweep uses the answers that are kept, and asks for none. */
  review: { reviewerId: string; answers: Map<string, ReviewedClaim[]> } | null;
  /** As the agent's machines last reported them. */
  deadPaths: DeadPath[];
  lookUp(reference: Reference): Promise<Lookup>;
}

async function sweepBackup(backup: Backup, { review, deadPaths, signal }: Examiner) {
  const { sweep, notes } = await openMemory(backup);
  const unusedAnswers = new Set(review?.answers.keys());
  function reviewOf(note: Note): NoteToJudge["review"] {
    if (!review) return undefined;
    const key = answerKey(review.reviewerId, note.bytes);
    unusedAnswers.delete(key);
    const standing = review.answers.get(key) ?? submit(key, note);
    return "key" in standing ? { missing: AWAITS_REVIEW } : standing;
  }

  const overruled: string[][] = [];
  const memory = backup.files.filter(({ isMemory }) => isMemory);
  const marked = new Map<string, MarkedNote>(memory.map((file) => [file.path, file]));
  for await (const [{ path, id }, bytes] of backup.repo.readBlobs(notes)) {
    const place = pathOnMachine(path, backup.manifest);
    const note = { path, bytes, place, review: reviewOf({ path, bytes }) };
    const [examined, marks] = await parseAside("readNote", note, bytes.length);
    marked.set(path, { path, id, marks });
    sweep.addExamined(path, examined);
    overruled.push(examined?.overruled ?? []);
    await yieldToPages(undefined, { signal });
  }
  return { result: sweep.finish(deadPaths), overruled: overruled.flat(), marked, unusedAnswers };
}

/** Dates new claims by git blame. A known claim keeps its date, so that an edit of it does not make it look new. */
function dater({ repo, commit }: Backup, { now, earlier: { sweptAt } }: Examiner) {
  // Findings come by file, so one file's history at a time is enough.
  let blamed: { file: string; lines: BlamedLine[] } | undefined;
  return async (finding: Finding, earlier: Age | undefined): Promise<Age> => {
    if (!isStatusClaim(finding)) return { since: null, orEarlier: false };
    if (earlier && earlier.since !== null)
      return { since: earlier.since, orEarlier: earlier.orEarlier, isLate: earlier.isLate };
    const { file, line, endLine } = finding;
    if (blamed?.file !== file) blamed = { file, lines: await blame(repo, commit, file) };
    const [newest] = blamed.lines.slice(line - 1, endLine).sort((a, b) => b.at - a.at);
    if (!newest) return { since: null, orEarlier: false };
    // A commit's date is by its machine's clock, which may run ahead.
    const since = Math.min(newest.at, now);
    return { since, orEarlier: newest.isFirstVersion, isLate: since > sweptAt };
  };
}

/** While GitHub does not answer, what it last said of the same numbers stands. */
async function prove(
  claim: Finding & Age,
  earlier: SweptFinding | undefined,
  { lookUp }: Examiner,
) {
  const proofs = [];
  let outage: string | undefined;
  for (const reference of claim.references) {
    const found = await lookUp(reference);
    if ("unchecked" in found && found.isPassing) outage = found.unchecked;
    proofs.push(weigh(reference, found, claim));
  }
  const unread = isStatusClaim(claim) ? numbersIn(claim.text) : [];
  const other = unread.find((number) => !claim.references.some((one) => one.number === number));
  const proof = combine([...proofs, ...(other === undefined ? [] : [inDoubt(other)])]);
  const isKept =
    outage !== undefined &&
    proof?.outcome === "unchecked" &&
    isDeepStrictEqual(earlier?.references, claim.references) &&
    earlier?.proof?.outcome !== "unchecked";
  return { proof: (isKept && earlier?.proof) || proof, outage };
}

export async function readMemory(backup: Backup, examiner: Examiner) {
  const { result, overruled, marked, unusedAnswers } = await sweepBackup(backup, examiner);
  const dateOf = dater(backup, examiner);
  const findings: ExaminedFinding[] = [];
  const unflagged = new Set(examiner.earlier.findings.filter(isStatusClaim));
  let unproved: string | undefined;
  // A dismissed claim is not looked for in other notes: after a wrong match, its dismissal would hide another claim.
  const mayHaveMoved = ({ file, dismissed }: SweptFinding) => !dismissed && !marked.has(file);
  const followed = follow(examiner.earlier.findings, result.findings, mayHaveMoved);
  for (const { finding, earlier } of followed) {
    examiner.signal.throwIfAborted();
    if (earlier) unflagged.delete(earlier);
    const dated = { ...finding, ...(await dateOf(finding, earlier)) };
    const { proof, outage } = await prove(dated, earlier, examiner);
    unproved ??= outage;
    const note = marked.get(finding.file);
    findings.push({ ...dated, proof, source: note && sourceOf(finding, note) });
  }
  const { manifest, files } = backup;
  const paths = files.filter(({ isRegular }) => isRegular).map(({ path }) => path);
  const reading: Reading = {
    ...{ ...result, findings, overruled, setbacks: { unproved } },
    lingering: findLingering([...unflagged], { ...result, findings }, [...marked.values()]),
    board: findTrackerFile("board", paths, manifest),
    layout: manifest && { sources: manifest.sources, trackerFolder: manifest.trackerFolder },
  };
  const waiting = result.unreviewed.filter(({ reason }) => reason === AWAITS_REVIEW).length;
  return { reading, waiting, unusedAnswers: [...unusedAnswers] };
}
