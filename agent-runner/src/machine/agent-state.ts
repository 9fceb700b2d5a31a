/** What a run needs to know of the runs before it. backup/state.ts reads and writes it. */
import * as z from "zod/mini";
import { asRawPath } from "../git/repo-path.ts";
import { commitSchema, idSchema } from "../protocol/names.ts";

const list = <Item extends z.ZodMiniType>(item: Item) => z._default(z.array(item), []);

/** In the repo. */
const path = z.pipe(z.string(), z.transform(asRawPath));
const entrySchema = z.object({ mode: z.string(), id: commitSchema });
const [text, flag] = [z.optional(z.string()), z.optional(z.boolean())];
const sourceSchema = z.object({
  kind: z.enum(["tracker", "memory"]),
  name: text,
  path: z.string(),
});

/** core/ports.ts says what these two mean. */
const baseSchema = z.object({
  commit: commitSchema,
  atMs: z.number(),
  differs: z.array(
    z.object({ path, version: z.nullable(z.union([entrySchema, z.literal("unsure")])) }),
  ),
});

const idOrNone = z.nullable(commitSchema);
const intentSchema = z.union([
  z.object({ push: baseSchema }),
  z.object({
    writes: z.array(
      z.object({ path, before: idOrNone, after: idOrNone, agreed: z.nullable(entrySchema) }),
    ),
  }),
]);

/** Enough to do a restore again. `at` is a commit's id, since "2 hours ago" would move. */
export const restoreRequestSchema = z.object({
  ...{ remote: text, bundle: text, identity: text, project: text, at: text, only: text },
  ...{
    dashboardReads: flag,
    overwrite: flag,
    takeOver: flag,
    clone: flag,
    schedule: flag,
    hook: flag,
  },
  recipient: z.optional(z.array(z.string())),
  named: z.array(sourceSchema),
  accepted: z.optional(z.record(z.string(), z.string())),
});

export const versionSchema = z.extend(entrySchema, {
  path,
  /** When it went. */
  atMs: z.number(),
});

/** The last good version of a file, and a commit that has it. */
const goneFileSchema = z.extend(versionSchema, { commit: commitSchema });

const droppedFileSchema = z.extend(goneFileSchema, {
  /** The tip that it was judged against, where that is not `commit`. */
  judgedOn: z.optional(commitSchema),
});

/** The largest recent version of a file that has since shrunk. */
const shrinkingFileSchema = z.extend(goneFileSchema, { size: z.number() });

const lostFileSchema = z.extend(goneFileSchema, {
  /** How many of its runs went. Absent where only the file's presence counts. */
  missing: z.optional(z.number()),
  /** The remote has lost the commit, so only the history that was set aside has it. */
  isSetAside: flag,
  /** Its place is empty or blank, so it is held. */
  isBlank: flag,
});

/** A snapshot of one part of a source, than which no later one was larger. */
const peakSchema = z.object({
  source: z.string(),
  part: z.enum(["notes", "stores", "files", "deletions"]),
  commit: commitSchema,
  /** Bytes of notes or stores, or a count of other files. Zero for one that a deletion followed, so the earliest stays. */
  size: z.number(),
  /** When it stopped being the tip. */
  untilMs: z.number(),
});

export const STATE_FORMAT = 2;

export const stateSchema = z.object({
  format: z.literal(STATE_FORMAT),
  /** What the rest is about. Absent where only a restore has begun. */
  remote: text,
  agentId: z.optional(idSchema),
  /** The remote's last seen tip, which this machine was found entitled to build on. */
  seen: z.nullable(z.object({ commit: commitSchema, tree: commitSchema, branch: z.string() })),
  base: z._default(z.nullable(baseSchema), null),
  intent: z._default(z.nullable(intentSchema), null),
  /** Where the sources were when the base was stored. */
  sources: list(sourceSchema),
  /** The restore that `--resume` does again. */
  unfinished: z.optional(restoreRequestSchema),
  /** The files of the open loss. */
  lost: list(lostFileSchema),
  dropped: list(droppedFileSchema),
  shrinking: list(shrinkingFileSchema),
  peaks: list(peakSchema),
  /** The tip and the files that an open loss was last judged on. */
  judged: text,
  /** The newest record of purges that this machine has met, which a rewind does not take away. */
  purges: z.optional(z.int()),
  purgedPaths: z.optional(z.array(z.string())),
  /** When it met a purge whose text it could not work out. */
  unknownPurgeAtMs: z.optional(z.number()),
  /** The newest commit whose history is known to have no purged text. Null if not even the first is. */
  cleanUpTo: z.optional(z.nullable(commitSchema)),
  /** The number of this machine's own purge, until a report has asked the dashboard to erase. */
  untoldPurge: z.optional(z.int()),
  /** Whether the last run held something as unreadable. */
  hadUnreadable: z.optional(z.boolean()),
  /** The project's worktrees that hold a source, or did until git removed them. */
  worktrees: z.optional(z.array(z.string())),
  /** Of the sources at the last run that succeeded. */
  outline: z.optional(z.number()),
});

export type GoneFile = z.infer<typeof goneFileSchema>;
export type DroppedFile = z.infer<typeof droppedFileSchema>;
export type ShrinkingFile = z.infer<typeof shrinkingFileSchema>;
export type LostFile = z.infer<typeof lostFileSchema>;
export type Peak = z.infer<typeof peakSchema>;
export type AgentState = z.infer<typeof stateSchema>;

/** What the loss guard carries from run to run. */
export type LossRecord = Pick<AgentState, "lost" | "dropped" | "shrinking" | "peaks" | "judged">;

export const pickLossRecord = ({
  lost,
  dropped,
  shrinking,
  peaks,
  judged,
}: LossRecord): LossRecord => ({ lost, dropped, shrinking, peaks, judged });

export const NO_LOSS: LossRecord = {
  lost: [],
  dropped: [],
  shrinking: [],
  peaks: [],
  judged: undefined,
};

export const EMPTY_STATE: AgentState = {
  format: STATE_FORMAT,
  ...{ seen: null, base: null, intent: null, sources: [] },
  ...NO_LOSS,
};
