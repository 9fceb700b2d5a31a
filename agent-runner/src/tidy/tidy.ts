/** A tidy of one agent: reads what the planner needs, and writes its plan as `pull` writes. */
import * as z from "zod/mini";
import { openCache } from "../backup/cache.ts";
import { readSides } from "../backup/incoming.ts";
import { findTracked } from "../backup/notices.ts";
import type { LocalAgent } from "../backup/request.ts";
import { requireSeen } from "../backup/state.ts";
import type { Write } from "../core/ports.ts";
import { toRawPath, toTextPath } from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import { sweepAgent } from "../local-sweep/sweep-agent.ts";
import { withAgentLock } from "../machine/lock.ts";
import { agentRecord } from "../machine/records.ts";
import { writeBack } from "../placement/write-back.ts";
import { Failure } from "../protocol/failure.ts";
import { hasOpenLoss } from "../protocol/gone.ts";
import { placeOf } from "../protocol/layout.ts";
import { shellCommand } from "../protocol/text.ts";
import { DAY } from "../protocol/time.ts";
import { claimVerdicts } from "../reporting/outbox.ts";
import { readRuns } from "../reporting/run-log.ts";
import { blame } from "../repository/blame.ts";
import { type Change, expectEdit } from "../restore/pull.ts";
import { refuseUnwritten } from "../restore/view.ts";
import type { Review } from "../sources/sweep-memory.ts";
import { findBoard } from "../sweep/boards/tracker-files.ts";
import { exemptions } from "../sweep/exemptions.ts";
import type { NoteToJudge } from "../sweep/sweep.ts";
import { startProgress } from "../terminal/progress.ts";
import type { BoardFile } from "./board.ts";
import { planTidy, type Tidying, type TidyPlan } from "./plan.ts";

/** An edit on top of an open loss or pull would make it harder to settle. */
export function refuseIfOpen({ home, config: { name } }: LocalAgent): void {
  const [run] = readRuns(home, name, 1);
  const refusal = (cause: string, verb: string) =>
    new Failure("restore-refused", {
      message: `${cause}, so nothing was tidied.`,
      remedy: `Settle that first. Run: ${shellCommand("memkeep", verb, name)}`,
    });
  if (!run) throw refusal("It has no backup yet", "backup");
  if (hasOpenLoss(run)) throw refusal("Text was lost from its notes", "status");
  if (run.notices.some(({ code }) => code === "behind"))
    throw refusal("Its backup has changes that this machine lacks", "pull");
}

/** Sweeps without the agent's lock, since a review is slow. Returns the notes as they were judged, to tell later if one has changed. */
export async function sweepForTidy({ home, config }: LocalAgent, review?: Review) {
  let notes: NoteToJudge[] = [];
  const keep: Review = async (read) => (notes = review ? await review(read) : read);
  const result = await sweepAgent(home, config, { review: keep });
  const paths = new Map(notes.map(({ place, path }) => [place, path]));
  const findings = result.findings.map((one) => ({
    ...one,
    file: paths.get(one.file) ?? one.file,
  }));
  return { result, notes, findings };
}

type Swept = Awaited<ReturnType<typeof sweepForTidy>>;
type Sides = Awaited<ReturnType<typeof readSides>>;

async function readBoards({ config }: LocalAgent, { scan, reading }: Sides) {
  const read = async (path: string): Promise<BoardFile | null> => {
    const [raw, entry] = [toRawPath(path), scan.files.get(toRawPath(path))];
    if (scan.standingOf(raw) !== null || entry?.mode === MODE.link) return null;
    const bytes = entry ? await scan.read(raw) : Buffer.alloc(0);
    return bytes && { path, bytes };
  };
  const memory = reading.listings.find(
    ({ source, found }) => source.kind === "memory" && found === "folder",
  );
  const ownBoard = memory ? await read(`${toTextPath(memory.folder)}/board.md`) : null;
  const held = reading.snapshot.holds.map(({ path }) => path);
  const found = findBoard([...scan.files.keys(), ...held].map(toTextPath).sort(), config);
  // A note such as status.md may pass for a board, and is just what is to be tidied.
  const isNote = (path: string) =>
    !config.board && placeOf(path, config).kind === "memory" && !exemptions(config.sweep)(path);
  if (!found || isNote(found.path)) return { board: null, ownBoard };
  const isTracked = (await findTracked([toRawPath(found.path)], reading.listings)).length > 0;
  const board = found.isFolder || isTracked ? null : await read(found.path);
  const why = isTracked ? "is tracked by the project's git" : "cannot take a line";
  return { board, ownBoard, passedOver: { path: found.path, why } };
}

/** The caller holds the agent's lock. */
export async function prepareTidy(
  agent: LocalAgent,
  swept: Swept,
  choices: Pick<Tidying, "accepted" | "only">,
): Promise<Change & TidyPlan & { remarks: string[] }> {
  const { repo } = await openCache(agent.home, agent.config.name);
  const backup = { repo, commit: requireSeen(agent).commit };
  const sides = await readSides(agent, backup);
  const { scan, tip, readers, options } = sides;
  const [notes, remarks]: [Tidying["notes"], string[]] = [[], []];
  const flagged = new Set(
    swept.findings.flatMap(({ kind, file }) => (kind === "undated" ? [] : file)),
  );
  const progress = startProgress();
  try {
    for (const [index, note] of swept.notes.entries()) {
      progress.show(`Dating claims: ${index + 1} of ${swept.notes.length} notes`);
      const [path, id] = [toRawPath(note.path), blobId(Buffer.from(note.bytes))];
      const isDated = flagged.has(note.path) && tip.tree.get(path)?.id === id;
      const lines = isDated ? await blame(repo, backup.commit, note.path) : [];
      if (scan.files.get(path)?.id === id)
        notes.push({ ...note, writtenAt: lines.map(({ at }) => at) });
      else if (flagged.has(note.path))
        remarks.push(`${note.path} has just changed, so it is left alone.`);
    }
  } finally {
    progress.clear();
  }
  const { passedOver, ...boards } = await readBoards(agent, sides);
  const plan = planTidy({
    ...boards,
    ...choices,
    notes,
    findings: swept.findings,
    now: Date.now(),
  });
  if (plan.board && passedOver && plan.board.path !== passedOver.path)
    remarks.push(
      `The board, ${passedOver.path}, ${passedOver.why}, so lines go to ${plan.board.path}.`,
    );

  const toWrites = ({ path: name, bytes: content }: BoardFile): Write[] => {
    const [path, before] = [toRawPath(name), scan.files.get(toRawPath(name))];
    const after = { mode: before?.mode ?? MODE.file, id: blobId(content) };
    return after.id === before?.id ? [] : [{ path, before, after, content, beside: undefined }];
  };
  const [ofBoard, ofNotes] = [plan.board ? toWrites(plan.board) : [], plan.notes.flatMap(toWrites)];
  const carryOut = async (now: Date) => {
    refuseIfOpen(agent);
    // The board comes first, so that no word is ever in neither place.
    const first = await writeBack(agent, backup, ofBoard, now, { ...options, keepsCopies: false });
    if (first.steps.length < ofBoard.length) return first;
    expectEdit(agent, backup.commit, ofNotes, now);
    const rest = await writeBack(agent, backup, ofNotes, now, options);
    return { ...rest, steps: [...first.steps, ...rest.steps] };
  };
  const writes = [...ofBoard, ...ofNotes];
  return { ...plan, ...readers, writes, commit: backup.commit, isTidy: true, remarks, carryOut };
}

const lastTidy = agentRecord("tidied", z.object({ atMs: z.number(), marked: z.array(z.string()) }));

/** For `tidy = true`, after a run that did not fail: each week, and after a new mark. True if it wrote anything. */
export async function tidyIfDue(agent: LocalAgent, now: Date): Promise<boolean> {
  const { home, config } = agent;
  const [record, marked = []] = [
    lastTidy(home, config.name),
    claimVerdicts(home, config.name).read()?.marked,
  ];
  const last = record.read();
  // A clock that was set back must not postpone the weekly tidy.
  const isRecent = last && Math.abs(now.getTime() - last.atMs) < 7 * DAY;
  if (isRecent && marked.every((id) => last.marked.includes(id))) return false;
  refuseIfOpen(agent);
  const swept = await sweepForTidy(agent);
  const done = await withAgentLock(home, config.name, async () => {
    const change = await prepareTidy(agent, swept, { accepted: new Set() });
    return change.writes.length > 0 ? change.carryOut(now) : null;
  });
  refuseUnwritten(done?.unwritten ?? []);
  record.write({ atMs: now.getTime(), marked });
  return done !== null;
}
