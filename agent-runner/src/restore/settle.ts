/** Where a restore finds another version in a file's place, the core decides what is written. */
import fs from "node:fs";
import { historyOf, ledgerOf, movedFinder } from "../backup/ledger.ts";
import { keepInHistory } from "../backup/own-push.ts";
import { ordinaryRequest, type LocalAgent } from "../backup/request.ts";
import { tipOf } from "../backup/sides.ts";
import type { AgentConfig } from "../config/config.ts";
import type { Scan, Standing } from "../core/ports.ts";
import { planRestore } from "../core/receive.ts";
import { isBlank, nameCopy } from "../core/reconcile.ts";
import { attempt, realPath } from "../discovery/look.ts";
import {
  joinPath,
  nameOf,
  parentOf,
  toFsPath,
  toTextPath,
  type RawPath,
} from "../git/repo-path.ts";
import { blobId, isSameEntry, type Tree, type TreeEntry } from "../git/tree.ts";
import { readMachine } from "../machine/identity.ts";
import { insertLost } from "../merge/merge.ts";
import type { Step } from "../placement/plan.ts";
import { isScriptsOwn } from "../placement/stored-sources.ts";
import { lookAt } from "../placement/survey.ts";
import type { Situation } from "../placement/targets.ts";
import { isUserFile, placeOf, unescapePath } from "../protocol/layout.ts";
import { shortCommit } from "../protocol/text.ts";
import { listVersions } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { hasWal } from "../sources/read-database.ts";
import { readOnce } from "../sources/read-once.ts";
import type { Backup, Restoration } from "./prepare.ts";

type Draft = Situation & Pick<Restoration, "targets" | "config" | "steps" | "leftOut">;

/** Null for anything but a plain file that is reached through no link. */
function readPresent({ location }: Step): (TreeEntry & { bytes: Buffer }) | null {
  const folder = parentOf(location);
  const isDirect = attempt(() => fs.realpathSync.native(toFsPath(folder), "latin1")) === folder;
  const { bytes, mode } = (isDirect && attempt(() => readOnce(location))) || {};
  if (!bytes || !mode) return null;
  // A database with a write-ahead log differs from every snapshot, so it gets an id that none has.
  return { mode, bytes, id: blobId(hasWal(location) ? Buffer.from(location) : bytes) };
}

/** The step that writes the same version beside the file, under the name that `stored` has. */
function asCopy(step: Step, stored: RawPath): Step {
  // Backups read nothing that lies beside a linked file, so the copy goes beside the link.
  const { site, path: besideOf } = step.link?.isFolder === false ? step.link : step;
  const path = joinPath(parentOf(besideOf), unescapePath(nameOf(stored)));
  const location = joinPath(site.root, path);
  return { ...step, site, stored, path, location, action: "create", besideOf, link: undefined };
}

/** The name for a conflict copy, and whether an earlier attempt has written it already. */
function findCopy(step: Step, label: string): { stored: RawPath; earlier: Tree } {
  const earlier: Tree = new Map();
  const stored = nameCopy(step.stored, label, (name) => {
    const copy = asCopy(step, name);
    if (!lookAt(copy.location)) return true;
    const { mode, id } = readPresent(copy) ?? { mode: "", id: "" };
    earlier.set(name, { mode, id });
    return id === step.id;
  });
  return { stored, earlier };
}

const isContested = ({ action, liveSetting }: Step) => action === "replace" && !liveSetting;

/**
 * Puts into the history the files that these steps would replace, where no snapshot has their text.
 * A backup that cannot be written to must not stop a restore, so `unsaved` are those where that failed.
 */
async function keepUnsaved(agent: LocalAgent, { repo, tip }: Backup, steps: Step[]) {
  const present = steps.filter(isContested).flatMap((step) => {
    const found = readPresent(step);
    return found && !isBlank(found.bytes) ? { path: step.stored, id: found.id } : [];
  });
  const paths = present.map(({ path }) => path);
  const versions = tip && paths.length > 0 ? await listVersions(repo, tip, paths) : null;
  const wanted = present.flatMap(({ path, id }) =>
    versions?.get(path)?.some((each) => each.id === id) ? [] : path,
  );
  const kept = new Set<RawPath>(
    wanted.length > 0 ? await keepInHistory(ordinaryRequest(agent), wanted).catch(() => []) : [],
  );
  return { hasKept: kept.size > 0, unsaved: wanted.filter((path) => !kept.has(path)) };
}

/** `agent` is set where the targets are its sources, and the commit is its remote's tip. */
async function reconcileSteps(
  { home, request, contents, steps, leftOut }: Draft,
  repo: Repository,
  agent: LocalAgent | null,
  isReplaced: (stored: RawPath) => boolean,
): Promise<Pick<Restoration, "steps" | "receipt">> {
  const { commit, manifest, entries } = contents;
  const tree: Tree = new Map(entries.map(({ stored, mode, id }) => [stored, { mode, id }]));
  const tip = { ...tipOf(agent?.machine, { commit, tree, manifest }), isUnclaimed: false };
  const byPath = new Map(steps.map((step) => [step.stored, step]));
  const files: Tree = new Map();
  const blank = new Set<RawPath>();
  for (const step of steps) {
    const same = step.action === "unchanged" && tree.get(step.stored);
    const present = isContested(step) ? readPresent(step) : null;
    if (same) files.set(step.stored, same);
    if (!present) continue;
    files.set(step.stored, { mode: present.mode, id: present.id });
    if (isBlank(present.bytes)) blank.add(step.stored);
    for (const [path, entry] of findCopy(step, tip.label).earlier)
      if (!byPath.has(path)) files.set(path, entry);
  }
  // An entry that no restore can write leaves the tip with the next backup, and stays in the history.
  const givenUp = new Set([
    ...leftOut.flatMap(({ stored, reason }) => (reason === "no-source" ? [] : stored)),
    ...entries.filter((entry) => isScriptsOwn(contents, entry)).map(({ stored }) => stored),
  ]);
  const standingOf = (path: RawPath): Standing | null => {
    const action = byPath.get(path)?.action;
    if (action) return action === "keep" ? "unknown" : null;
    return givenUp.has(path) || !isUserFile(path) ? "skipped" : "unknown";
  };
  const hasMoved = agent && movedFinder(agent);
  const scan: Scan = {
    files,
    standingOf,
    isMoved(path) {
      const place = placeOf(path, manifest);
      return (
        place.kind !== "memkeep" && !byPath.get(path)?.site.target.isInUse && !!hasMoved?.(place)
      );
    },
    read: (path) => Promise.resolve(readPresent(byPath.get(path) as Step)?.bytes ?? null),
  };
  const agreement = agent ? ledgerOf(agent).read() : { base: null, intent: null };
  const history = historyOf(home, request.agent, repo);
  const receipt = await planRestore(
    history,
    agreement,
    scan,
    tip,
    (path) => blank.has(path) || isReplaced(path),
  );

  const writes = new Map(receipt.writes.map((write) => [write.path, write]));
  const copies = receipt.writes.flatMap(({ path, beside }) => {
    const step = beside !== undefined && byPath.get(beside);
    return step ? asCopy(step, path) : [];
  });
  const settled = steps.map((step): Step => {
    const { before, after, content } = writes.get(step.stored) ?? {};
    if (!isContested(step) || !files.has(step.stored)) return step;
    if (!after) return { ...step, action: "keep" };
    const isTips = isSameEntry(after, tree.get(step.stored));
    return isTips ? step : { ...step, ...after, content, isMerged: true, expects: { before } };
  });
  // The base is stored by how it differs from the commit's own files.
  const stored = { ...tip, tree: contents.tree ?? tree };
  return { steps: [...copies, ...settled], receipt: agent && { ...receipt, tip: stored, agent } };
}

/** For `--lost`: a merge that only inserts. What cannot be merged goes beside the newer version. */
async function insertLostText({ contents, steps }: Draft, { repo, tip }: Backup): Promise<Step[]> {
  const contested = steps.filter(isContested);
  const paths = contested.map(({ stored }) => stored);
  const versions = tip && paths.length > 0 ? await listVersions(repo, tip, paths) : null;
  const settled = new Map<Step, Step[]>();
  for await (const [step, lost] of repo.readBlobs(contested)) {
    const present = readPresent(step);
    const kept: Step = { ...step, action: "keep" };
    settled.set(step, [kept]);
    if (!present) continue;
    const own = versions?.get(step.stored) ?? [];
    const following = own[own.findIndex(({ id }) => id === step.id) - 1];
    const next = following && (await repo.readBlob(following.id));
    const content = hasWal(step.location)
      ? null
      : insertLost(toTextPath(step.stored), { lost, present: present.bytes, next });
    if (content === null) {
      const { stored, earlier } = findCopy(step, shortCommit(contents.commit));
      if (!earlier.has(stored)) settled.set(step, [asCopy(step, stored), kept]);
    } else if (content.equals(lost)) settled.set(step, [step]);
    else if (!content.equals(present.bytes)) {
      const merged = { mode: present.mode, id: blobId(content), content, isMerged: true };
      settled.set(step, [{ ...step, ...merged, expects: { before: present } }]);
    }
  }
  return steps.flatMap((step) => settled.get(step) ?? step);
}

/**
 * A file that differs gets the backup's version where the owner asked for that version, or where a
 * plain restore has put the disk's into the history. Otherwise the two are merged.
 */
export async function settle(draft: Draft, backup: Backup) {
  const { home, request, local, contents, targets, config, steps } = draft;
  if (request.lost) return { steps: await insertLostText(draft, backup), receipt: null };
  const agentOf = (config: AgentConfig) => ({ home, config, machine: readMachine(home) });
  const own = local?.sources.map(({ path }) => realPath(path)) ?? [];
  const isOverSources = targets.every(({ path }) => own.includes(realPath(path)));
  const isAskedFor =
    request.overwrite ||
    request.at !== undefined ||
    (request.only !== undefined && !request.resume);
  const isPlain =
    isOverSources && !request.takeOver && !request.resume && request.project === undefined;
  const keepsFirst = local && !request.dryRun && isOverSources && (isAskedFor || isPlain);
  const kept = keepsFirst ? await keepUnsaved(agentOf(local), backup, steps) : null;
  const unsaved = new Set(kept?.unsaved);
  const isReplaced = (stored: RawPath) => isAskedFor || (isPlain && !unsaved.has(stored));
  const after = config ?? (isOverSources && local?.remote === backup.remote ? local : null);
  // A dry run on a new machine must not make that machine's id.
  const isLive = after && contents.commit === backup.tip && (local || !request.dryRun);
  const settled = await reconcileSteps(
    draft,
    backup.repo,
    isLive ? agentOf(after) : null,
    isReplaced,
  );
  return { ...settled, hasKept: !!kept?.hasKept };
}
