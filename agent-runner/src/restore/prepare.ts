/** Plans the restore of one commit against this machine's targets. It writes nothing. */
import type { LocalAgent } from "../backup/request.ts";
import type { AgentConfig } from "../config/config.ts";
import type { Receipt } from "../core/receive.ts";
import { realPath } from "../discovery/look.ts";
import { toRawPath, type RawPath } from "../git/repo-path.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import type { Contents } from "../placement/contents.ts";
import type { LeftOut } from "../placement/left-out.ts";
import { planSteps, withDatabasesWhole, type RestorePlan, type Step } from "../placement/plan.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { withLinksAgain } from "../placement/setup-links.ts";
import { placeInTargets, situate } from "../placement/situate.ts";
import { findOthersNotes } from "../placement/survey.ts";
import { chooseTargets, isProjectMove, type Situation, type Target } from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shortCommit } from "../protocol/text.ts";
import type { Repository } from "../repository/repository.ts";
import { databaseOf } from "../sources/sqlite-format.ts";
import { findLeftBehind } from "./left-behind.ts";
import type { MoveIn } from "./move-in.ts";
import { refuseOthersFolder } from "./others-folder.ts";
import { configAfter } from "./registration.ts";
import { select, tidyPath } from "./selection.ts";
import { insertLostText, reconcileSteps } from "./settle.ts";

/** What a restore did or, in a dry run, would do. */
export interface Restoration extends RestorePlan {
  situation: Situation;
  contents: Contents;
  targets: Target[];
  leftOut: LeftOut[];
  /** What the backup was holding back, and so lacks or has in an old version. */
  heldBack: NonNullable<Manifest["held"]>["files"];
  /** The agent's new config, if it changes. */
  config: AgentConfig | null;
  leftBehind: RawPath[];
  safetyCopy: string | null;
  /** Set where it moves an agent's base. */
  receipt: (Receipt & { agent: LocalAgent }) | null;
  /** Some files that it replaced were put into the history first. */
  hasKept?: boolean;
  /** How its paths and its code were settled, where they had to be. */
  moveIn?: MoveIn | null;
}

export interface Backup {
  repo: Repository;
  remote: string;
  contents: Contents;
  /** For `--lost`: the only paths to restore. */
  paths?: Set<RawPath> | undefined;
  /** The remote's newest commit. */
  tip: string | null;
  /** Puts into the history what these steps would replace, and returns the paths where that failed. */
  keepFirst?: (steps: Step[]) => Promise<RawPath[]>;
  /** For an outdated copy of a machine: what it excluded at its last backup. The backup's rules and settings are newer than its own. */
  behind?: { exclude: string[] } | undefined;
  /** For the config, if that changes. */
  encryption?: AgentConfig["encryption"];
}

/** Which paths of the repo are asked for. */
async function readSelection(situation: Situation, { repo, contents, paths }: Backup) {
  const { home, request, sources } = situation;
  const { only } = request;
  if (paths) return (stored: RawPath) => paths.has(stored);
  if (only === undefined) return () => true;
  const choices = { entries: contents.entries, sources, targets: chooseTargets(situation, []) };
  const selected = select(only, resolvePath(only, home.userDir), choices);
  if (selected.size > 0)
    return (stored: RawPath) => selected.has(stored) || selected.has(databaseOf(stored) ?? "");
  const holder = await repo.findLastHolder(contents.commit, tidyPath(only));
  throw new Failure("restore-not-found", {
    message: `The backup has no ${only} in ${shortCommit(contents.commit)}.`,
    remedy: holder
      ? `It was deleted earlier. Add --at ${shortCommit(holder)} for its last version.`
      : "Give its path in the backup, such as memory/MEMORY.md. --dry-run lists the files.",
  });
}

function refuseMissingProject(situation: Situation): void {
  if (!situation.isProjectMissing || !isProjectMove(situation)) return;
  throw new Failure("usage", {
    message: `${situation.request.project} does not exist, so nothing was written.`,
    remedy: "Give --project the folder that the project has moved to.",
  });
}

/**
 * A file that differs gets the backup's version where the owner asked for that version, or where a
 * plain restore has put the disk's into the history. Otherwise the two are merged.
 */
async function settle(
  { home, request, local }: Situation,
  backup: Backup,
  {
    targets,
    config,
    steps,
    leftOut,
  }: Pick<Restoration, "targets" | "config" | "steps" | "leftOut">,
): Promise<Pick<Restoration, "steps" | "receipt">> {
  const { repo, remote, contents, tip, keepFirst } = backup;
  if (request.lost)
    return {
      steps: await insertLostText({ repo, commit: contents.commit, tip }, steps),
      receipt: null,
    };
  const own = local?.sources.map(({ path }) => realPath(path)) ?? [];
  const isOverSources = targets.every(({ path }) => own.includes(realPath(path)));
  const isAskedFor =
    request.overwrite ||
    request.at !== undefined ||
    (request.only !== undefined && !request.resume);
  const isPlain =
    isOverSources && !request.takeOver && !request.resume && request.project === undefined;
  const unsaved = new Set(isOverSources && (isAskedFor || isPlain) ? await keepFirst?.(steps) : []);
  const after = config ?? (isOverSources && local?.remote === remote ? local : null);
  // A dry run on a new machine must not make that machine's id.
  const isLive = after && contents.commit === tip && (local || !request.dryRun);
  const agent = isLive ? { home, config: after, machine: readMachine(home) } : null;
  const isReplaced = (stored: RawPath) => isAskedFor || (isPlain && !unsaved.has(stored));
  const settled = await reconcileSteps(backup, steps, {
    home,
    name: request.agent,
    agent,
    leftOut,
    isReplaced,
  });
  return { steps: settled.steps, receipt: agent && { ...settled.receipt, agent } };
}

export async function prepare(
  home: Home,
  request: RestoreRequest,
  local: AgentConfig | null,
  backup: Backup,
): Promise<Restoration> {
  const { remote, contents, behind, encryption } = backup;
  const { manifest, entries } = contents;
  const situation = situate(home, request, local, contents);
  const { sources } = situation;
  refuseMissingProject(situation);

  const isSelected = await readSelection(situation, backup);
  const needed = sources.filter((each) => each.entries.some(({ stored }) => isSelected(stored)));
  const targets = chooseTargets(situation, needed);
  const wanted = targets.filter(({ source }) => needed.includes(source));
  if (wanted.length === 0) {
    throw new Failure("restore-not-found", {
      message: `${withoutCredentials(remote)} holds no file for these targets in ${shortCommit(contents.commit)}.`,
      remedy: "Check the remote and the flags, or go further back with --at.",
    });
  }
  refuseOthersFolder(situation, wanted);
  const { sites, surveyed, leftOut } = placeInTargets(situation, contents, wanted, {
    isSelected,
    followsLinks: !!request.lost,
  });
  const heldBack = (manifest?.held?.files ?? []).filter(({ path }) => isSelected(toRawPath(path)));
  // On the machine that holds a file back, that file is newer than the backup's.
  const isHolder = local && !behind && manifest?.machine.id === readMachine(home).id;
  const held = new Set(isHolder ? heldBack.map(({ path }) => path) : []);
  const plan = planSteps(surveyed, { others: findOthersNotes(situation, sites), held }, request);
  const config = configAfter(situation, targets, { remote, manifest, behind, encryption });
  const { steps, receipt } = await settle(situation, backup, {
    targets: wanted,
    config,
    steps: plan.steps,
    leftOut,
  });
  return {
    steps: withDatabasesWhole(hasSetup(situation) ? withLinksAgain(steps, targets) : steps),
    receipt,
    unwritten: plan.unwritten,
    heldBack: request.lost ? [] : heldBack,
    situation,
    contents,
    targets: wanted,
    leftOut,
    config,
    leftBehind:
      local && config ? await findLeftBehind(home, { before: local, after: config }, entries) : [],
    safetyCopy: null,
  };
}
