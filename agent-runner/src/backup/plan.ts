/** The second step of a run: from what was read to the tree to commit. It writes nothing. */
import { listDiffering, recallBase } from "../core/base.ts";
import type { Scan } from "../core/ports.ts";
import { hasAllLines, reconcile } from "../core/reconcile.ts";
import type { Decide } from "../core/send.ts";
import { withUnknown } from "../core/trust.ts";
import { attempt } from "../discovery/look.ts";
import type { RawPath } from "../git/repo-path.ts";
import { compareTrees, type Tree, type TreeDifference } from "../git/tree.ts";
import { NO_LOSS, type GoneFile, type LossRecord } from "../machine/agent-state.ts";
import { readAskedEdits } from "../machine/asked-edits.ts";
import type { Notice } from "../protocol/report.ts";
import type { Repository } from "../repository/repository.ts";
import type { Hold } from "../sources/listing.ts";
import { isDatabaseAt } from "../sources/read-database.ts";
import { bringBackSetAside } from "./cache.ts";
import { compareWithTip, planTree, type Comparison } from "./comparison.ts";
import { historyOf, ledgerOf } from "./ledger.ts";
import { judgeLoss, type Evidence } from "./loss/judge.ts";
import { putNewTextBeside } from "./loss/shared.ts";
import { isFile } from "./loss/sources.ts";
import { describeLoss } from "./loss/tell.ts";
import { fitToTree, withGaps, withOwnFiles } from "./manifest.ts";
import {
  describeConflicts,
  describeOthersSources,
  describeUncovered,
  describeWaiting,
  findGaps,
  findTwins,
  withTrackedMarks,
} from "./notices.ts";
import { findExcuses } from "./project-git.ts";
import type { Reading } from "./read.ts";
import type { LocalAgent } from "./request.ts";
import { scanOf, tipOfReading, type DiskScan } from "./sides.ts";
import { withSharedFiles } from "./vouch.ts";

export interface Plan extends Pick<Reading, "listings" | "base" | "tip"> {
  tree: Tree;
  /** What the tree has from neither the disk nor the tip: merges, and memkeep's own files. */
  contents: Buffer[];
  /** The paths that the disk has yet to take in. */
  waiting: RawPath[];
  difference: TreeDifference;
  /** A member signs a tip that no member has, even if nothing differs. */
  mustSign: boolean;
  holds: Hold[];
  loss: LossRecord;
  excused: GoneFile[];
  notices: Notice[];
}

interface PlanOptions {
  /** What earlier runs recorded, and a repo that has the history. Without it, the loss guard is off. */
  past: (LossRecord & { repo: Repository }) | null;
  /** Without it, the disk is reconciled with the tip as the next run would. */
  decide?: Decide;
  /** A file is often unreadable for just one run, which is not worth a commit. */
  hadUnreadable?: boolean | undefined;
  /** All that the commit changes is the rejection of what waits. */
  rejects?: boolean;
  judgedUpTo?: Evidence["judgedUpTo"];
  now: number;
}

/** A file stays under its old name for as long as a secret holds back its new one. */
async function withHeldMoves(reading: Reading, comparison: Comparison): Promise<Comparison> {
  const { kept, present, isSkipped, isTouched } = comparison;
  if (!isTouched || !reading.snapshot.holds.some(({ reason }) => reason === "secret"))
    return comparison;
  const ids = new Set(Array.from(present.values(), ({ id }) => id));
  const gone = Array.from(reading.tip, ([path, entry]) => ({ path, ...entry })).filter(
    (file) => !present.has(file.path) && !ids.has(file.id) && isFile(file) && !isSkipped(file.path),
  );
  if (gone.length === 0) return comparison;
  const moved = await (await import("./loss/held-moves.ts")).findHeldMoves(reading, gone);
  return {
    ...comparison,
    kept: new Map([...kept, ...moved]),
    present: new Map([...present, ...moved]),
  };
}

function evidenceOf(
  agent: LocalAgent,
  repo: Repository,
  reading: Reading,
  scan: Scan,
  comparison: Comparison,
): Evidence {
  const { present, kept, contents } = comparison;
  const readPresent = async (path: RawPath) => {
    const id = present.get(path)?.id;
    if (id !== undefined && kept.has(path)) return contents.get(id) ?? repo.readBlob(id);
    const [scanned, stored] =
      id === undefined ? [] : [await scan.read(path), reading.tip.get(path)];
    // A preview keeps no copy of a file that has changed again, and that must not pass for blank.
    return scanned ?? (stored ? repo.readBlob(stored.id) : Buffer.alloc(0));
  };
  return {
    ...reading,
    ...comparison,
    commit: reading.base?.commit ?? null,
    repo,
    readPresent,
    isDatabaseAt: (location) => attempt(() => isDatabaseAt(location)) === true,
    readAskedEdits: () => readAskedEdits(agent.home, agent.config.name),
    findExcuses: (files) => findExcuses(agent, { ...reading, present }, files),
  };
}

function decideAsNextRun(agent: LocalAgent, { base }: Reading): Decide {
  return async (scan, tip) => {
    if (!base)
      return {
        tree: scan.files,
        contents: new Map(),
        waiting: [],
        undecided: new Set(),
        copies: new Map(),
        base: new Map(),
      };
    const history = historyOf(agent.home, agent.config.name, base.repo);
    return reconcile(
      history,
      scan,
      tip,
      await recallBase(history, ledgerOf(agent).read(), scan, tip),
    );
  };
}

export async function planCommit(
  agent: LocalAgent,
  reading: Reading,
  {
    past,
    decide = decideAsNextRun(agent, reading),
    hadUnreadable,
    rejects,
    judgedUpTo,
    now,
  }: PlanOptions,
): Promise<Plan> {
  const { listings, snapshot, base, tip, membership } = reading;
  const manifest = membership ? await withTrackedMarks(reading) : reading.manifest;
  const scan = scanOf(agent, reading);
  const side = tipOfReading(agent, reading, base?.commit ?? null);
  const compare = async (seen: DiskScan) => {
    const reconciled = await decide(seen, side);
    const comparison = await withHeldMoves(reading, compareWithTip(tip, seen, reconciled));
    return { reconciled, comparison };
  };
  const first = await compare(scan);
  if (past) await bringBackSetAside(agent.home, agent.config.name, past.repo, past.lost);
  const {
    record: loss,
    blank,
    excused = [],
  } = past
    ? await judgeLoss(
        { ...evidenceOf(agent, past.repo, reading, scan, first.comparison), judgedUpTo },
        past,
        now,
      )
    : { record: NO_LOSS, blank: [] };
  // On a shared agent every file of a loss is held, and not only those that are gone.
  const held = membership ? loss.lost.map(({ path }) => path).filter((path) => tip.has(path)) : [];
  // What this checkout's git has taken away, another member's may not track.
  const spared = excused.filter(({ path }) => membership && tip.has(path) && !scan.files.has(path));
  const staying = [...held, ...spared.map(({ path }) => path)];
  const { reconciled, comparison } =
    staying.length > 0 ? await compare(withUnknown(scan, staying)) : first;
  const { waiting } = reconciled;
  const { tree, holds } = planTree(reading, comparison, blank);
  const conflicts = describeConflicts(tree, waiting);
  const rewritten = held.filter((path) => !holds.some((hold) => hold.path === path));
  holds.push(...putNewTextBeside(tree, scan, [...new Set(rewritten)], side.diskLabel ?? ""));
  const gaps = snapshot.holds.filter(
    ({ reason }) => reason !== "unreadable" || hadUnreadable || !base,
  );
  const isAsOnDisk = holds.length + waiting.length + comparison.kept.size === 0;
  const fitted = isAsOnDisk ? manifest : await fitToTree(manifest, listings, tree, reading);
  const written = withGaps(fitted, gaps, loss.lost);
  // A wiped file with a change that waits stays in the tip, so the loss does not name it.
  const wiped = held.length > 0 ? waiting.filter((path) => !scan.files.has(path)) : [];
  const { contents: ownFiles, mustSign } = membership
    ? await withSharedFiles(agent, membership, reading, {
        ...{
          scan: withUnknown(scan, [...staying, ...wiped]),
          tip: side,
          reconciled,
          tree,
          manifest: written,
          nowMs: now,
        },
        rejected: rejects ? listDiffering(tree, tip) : [],
      })
    : { contents: withOwnFiles(tree, written, tip), mustSign: false };
  const isStored = async (path: RawPath) => {
    const id = tree.get(path)?.id;
    const stored = id && (reconciled.contents.get(id) ?? (await base?.repo.findBlob(id)));
    const own = await scan.read(path);
    return !!stored && !!own && hasAllLines(stored, own);
  };
  return {
    listings,
    base,
    tip,
    tree,
    contents: [...reconciled.contents.values(), ...ownFiles],
    waiting,
    difference: compareTrees(tip, tree),
    mustSign,
    holds,
    loss,
    excused: excused.filter((file) => !spared.includes(file)),
    notices: [
      ...describeLoss(loss.lost),
      ...(await describeWaiting(agent.config, waiting, reading, isStored)),
      ...findGaps(agent.config, reading),
      ...(membership ? describeOthersSources(agent.config, reading) : []),
      ...conflicts,
      ...describeUncovered(listings),
      ...findTwins(snapshot.files),
    ],
  };
}
