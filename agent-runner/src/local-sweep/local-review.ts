/** One command's review on this machine: its cap, what it sent, and the answers that are kept for the next. */
import fs from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { gate } from "../core/gate.ts";
import { attempt } from "../discovery/look.ts";
import { listIfPresent, readState, writeState } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { plural } from "../protocol/text.ts";
import { DAY } from "../protocol/time.ts";
import { type Ledger, reviewNotes, type Shortfall } from "../reviewer/review.ts";
import { openReviewer, type Reviewer } from "../reviewer/reviewer.ts";
import type { ReviewSettings } from "../reviewer/settings.ts";
import { answerKey, type Submission, submit } from "../reviewer/submission.ts";
import type { NoteOnDisk, Review } from "../sources/sweep-memory.ts";
import type { Sent } from "../sweep/findings.ts";
import { groupBy } from "../sweep/identity.ts";
import { type ReviewedClaim, reviewedClaimsSchema } from "../sweep/review/answer.ts";
import type { NoteToJudge } from "../sweep/sweep.ts";
import { startProgress } from "../terminal/progress.ts";
import { reviewConsent, type Consent } from "./review-consent.ts";

/** An answer that no sweep has used for this long belongs to a note that has since changed, and is deleted. */
const KEPT_MS = 90 * DAY;

const keptSchema = z.object({ claims: reviewedClaimsSchema });

export class LocalReview {
  private readonly dir: string;
  private readonly reviewer: Reviewer;
  private readonly consentFor: (file: string) => Consent;
  private readonly progress = startProgress({ quietMs: 0 });
  private readonly answers = new Map<string, ReviewedClaim[]>();
  private readonly prompts: { keys: string[]; chars: number }[] = [];
  private charsLeft: number;
  /** Set once the reviewer has failed to answer, so that each further agent does not wait for it again. */
  private outage: Shortfall | undefined;

  constructor(home: Home, reviewer: Reviewer, maxChars: number) {
    this.dir = path.join(home.stateDir, "reviews");
    this.reviewer = reviewer;
    this.consentFor = reviewConsent(home);
    this.charsLeft = maxChars;
  }

  /** Each note with its answer, or with why it has none. No prompt mixes two agents' notes. */
  readonly review: Review = async (notes) => {
    const reviewed: NoteToJudge[][] = [];
    for (const own of groupBy(notes, (note) => this.consentFor(note.location).agent ?? "").values())
      reviewed.push(await this.reviewTogether(own));
    this.progress.clear();
    return reviewed.flat();
  };

  private async reviewTogether(notes: NoteOnDisk[]): Promise<NoteToJudge[]> {
    const standings = notes.map((note) => ({ note, standing: this.standingOf(note) }));
    const waiting = standings.flatMap(({ standing }) => ("key" in standing ? standing : []));
    const shortfall =
      this.outage ?? (await reviewNotes(waiting, this.reviewer, this.ledgerFor(waiting)));
    if (shortfall?.cause === "reviewer") this.outage = shortfall;
    const missing = { missing: shortfall?.reason ?? "it got no answer" };
    return standings.map(({ note, standing }) => ({
      ...note,
      review: "key" in standing ? (this.answers.get(standing.key) ?? missing) : standing,
    }));
  }

  /** What was sent since this was last asked. */
  takeSent(): Sent {
    const prompts = this.prompts.splice(0);
    return {
      to: this.reviewer.destination,
      prompts: prompts.length,
      notes: new Set(prompts.flatMap(({ keys }) => keys)).size,
      chars: prompts.reduce((sum, { chars }) => sum + chars, 0),
    };
  }

  dropUnusedAnswers(now: number): void {
    for (const file of listIfPresent(this.dir).map((name) => path.join(this.dir, name))) {
      attempt(() => now - fs.statSync(file).mtimeMs > KEPT_MS && fs.rmSync(file));
    }
  }

  private fileOf(key: string): string {
    return path.join(this.dir, `${key}.json`);
  }

  private standingOf(note: NoteOnDisk): ReturnType<typeof submit> {
    const { from, objection } = this.consentFor(note.location);
    if (note.isSkipped) return { missing: "a backup would skip it" };
    if (objection) return { missing: objection };
    const key = answerKey(this.reviewer.id, note.bytes);
    // A consent may have been withdrawn since the answer was kept.
    const mayKeep = !gate({ content: note, from }, { kind: "model" }).objection;
    const kept = !mayKeep ? undefined : readState(this.fileOf(key), keptSchema)?.claims;
    if (kept) attempt(() => fs.utimesSync(this.fileOf(key), new Date(), new Date()));
    return kept ?? submit(key, note, from);
  }

  private ledgerFor(waiting: Submission[]): Ledger {
    return {
      spend: async ({ text, notes }) => {
        if (text.length > this.charsLeft) return false;
        this.charsLeft -= text.length;
        this.prompts.push({ keys: notes.map(({ note }) => note.key), chars: text.length });
        const toGo = waiting.filter(({ key }) => !this.answers.has(key)).length;
        this.progress.show(
          `Reviewing with ${this.reviewer.destination}: ${plural(toGo, "note")} to go`,
        );
        return true;
      },
      unspend: async () => void (this.charsLeft += this.prompts.pop()?.chars ?? 0),
      keep: async (answers) => {
        for (const [{ key }, claims] of answers) {
          this.answers.set(key, claims);
          attempt(() => writeState(this.fileOf(key), { claims }));
        }
      },
    };
  }
}

export function startReview(
  home: Home,
  { choice, maxChars, timeoutMs }: ReviewSettings,
): LocalReview {
  if (!choice) {
    throw new Failure("usage", {
      message: "--review needs a model to send the notes to, and none is set.",
      remedy:
        "Set MEMKEEP_REVIEW_COMMAND to claude, codex or a command, or set MEMKEEP_REVIEW_URL and MEMKEEP_REVIEW_MODEL.",
    });
  }
  const review = new LocalReview(home, openReviewer(choice, timeoutMs), maxChars);
  review.dropUnusedAnswers(Date.now());
  return review;
}
