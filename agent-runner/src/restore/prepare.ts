/** Plans the restore of one commit against this machine's targets. It writes no file. */
import { join } from "node:path";
import type { OutsideView } from "../backup/members.ts";
import type { LocalAgent } from "../backup/request.ts";
import type { AgentConfig } from "../config/config.ts";
import type { Receipt } from "../core/receive.ts";
import { isGone, realPath } from "../discovery/look.ts";
import { toRawPath, toTextPath, type RawPath } from "../git/repo-path.ts";
import { blobId } from "../git/tree.ts";
import { readMachine } from "../machine/identity.ts";
import {
  placeInTargets,
  withDatabasesWhole,
  type RestorePlan,
  type Step,
} from "../placement/plan.ts";
import { withLinksAgain } from "../placement/setup.ts";
import type { LeftOut } from "../placement/stored-sources.ts";
import type { Obstruction } from "../placement/survey.ts";
import {
  chooseTargets,
  isProjectMove,
  projectOf,
  type Situation,
  type Target,
} from "../placement/targets.ts";
import { Failure, usage } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shortCommit } from "../protocol/text.ts";
import { listVersions } from "../repository/history.ts";
import type { Repository } from "../repository/repository.ts";
import { listSources } from "../sources/listing.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import type { MoveIn } from "./move-in.ts";
import { refuseDeadProject, refuseOthersFolder, refuseOthersNotes } from "./others-notes.ts";
import { configAfter, type Origin } from "./registration.ts";
import { readSelection } from "./selection.ts";
import { settle } from "./settle.ts";

/** The remote, as a fresh clone has it. */
export interface Clone {
  repo: Repository;
  remote: string;
  /** Its newest commit. */
  tip: string | null;
  /** The secret keys that opened it, if it is encrypted. */
  openers?: string[] | undefined;
}

export interface Backup extends Clone, Origin {
  /** For `--lost`: the only paths to restore. */
  paths?: Set<RawPath>;
}

/** What a restore did or, in a dry run, would do. */
export interface Restoration extends Situation, RestorePlan {
  targets: Target[];
  leftOut: LeftOut[];
  /** What the backup was holding back, and so lacks or has in an old version. */
  heldBack: NonNullable<Manifest["held"]>["files"];
  /** The agent's new config, if it changes. */
  config: AgentConfig | null;
  leftBehind: RawPath[];
  /** What a rule skips in those former sources, and so no backup has. */
  skippedBehind: string[];
  /** The folder that `--project` or the config names did not exist. */
  isProjectMissing: boolean;
  /** Set where it moves an agent's base. */
  receipt: (Receipt & { agent: LocalAgent }) | null;
  safetyCopy?: string | null;
  /** Some files that it replaced were put into the history first. */
  hasKept?: boolean;
  /** How its paths and its code were settled, where they had to be. */
  moveIn?: MoveIn | null;
  /** Set for a backup that other machines share. */
  outside?: OutsideView | null;
}

/** The files of sources that the config no longer names, whose text is in no snapshot. */
async function findLeftBehind(situation: Situation, repo: Repository, after: AgentConfig | null) {
  const { home, local, contents } = situation;
  if (!local || !after) return { leftBehind: [], skippedBehind: [] };
  const kept = after.sources.map(({ path }) => realPath(path));
  const sources = local.sources.filter(({ path }) => !kept.includes(realPath(path)));
  const listings = listSources(home, { ...local, sources }, skipRulesOf(local));
  const files = listings.flatMap((listing) => listing.files);
  const paths = files.map(({ path }) => path);
  const versions = paths.length > 0 ? await listVersions(repo, contents.commit, paths) : null;
  const leftBehind: RawPath[] = [];
  for (const file of files) {
    const content = await readSourceFile(file);
    const id = content && "bytes" in content && blobId(content.bytes);
    if (!versions?.get(file.path)?.some((each) => each.id === id)) leftBehind.push(file.location);
  }
  const skippedBehind = listings.flatMap(({ source, folder, skipped }) =>
    skipped
      .filter(({ reason }) => reason !== "litter")
      .map(({ path }) => join(source.path, toTextPath(path).slice(toTextPath(folder).length))),
  );
  return { leftBehind, skippedBehind };
}

/** A file that is known to be newer than the backup's stays, unless the owner asks for the backup's. */
function keepNewer(situation: Situation, { behind }: Backup, steps: Step[]): Step[] {
  const {
    home,
    request,
    local,
    contents: { manifest },
  } = situation;
  if (request.overwrite || (request.at ?? request.only) !== undefined) return steps;
  // On the machine that holds a file back, that file is the newer one. `--lost` only inserts, so it may go on.
  const isHolder =
    local && !behind && !request.lost && manifest?.machine.id === readMachine(home).id;
  const held = new Set(isHolder ? manifest.held?.files.map(({ path }) => path) : []);
  const isNewer = ({ action, site, stored }: Step) =>
    action === "replace" && (site.target.isInUse || held.has(toTextPath(stored)));
  return steps.map((step) => (isNewer(step) ? { ...step, action: "keep" } : step));
}

export async function prepare(situation: Situation, backup: Backup): Promise<Restoration> {
  const { request, sources, contents } = situation;
  const { repo, remote, paths } = backup;
  const project = projectOf(situation);
  const isProjectMissing = project !== undefined && isGone(project);
  if (isProjectMissing && isProjectMove(situation))
    throw usage(
      `${project} does not exist, so nothing was written.`,
      "Give --project the folder that the project has moved to.",
    );

  const isSelected = paths
    ? (stored: RawPath) => paths.has(stored)
    : await readSelection(situation, repo);
  const needed = sources.filter((each) => each.entries.some(({ stored }) => isSelected(stored)));
  const known = chooseTargets(situation, needed);
  const targets = known.filter(({ source }) => needed.includes(source));
  if (targets.length === 0) {
    throw new Failure("restore-not-found", {
      message: `${withoutCredentials(remote)} holds no file for these targets in ${shortCommit(contents.commit)}.`,
      remedy: "Check the remote and the flags, or go further back with --at.",
    });
  }
  refuseOthersFolder(situation, targets);
  refuseDeadProject(situation, targets);
  const config = configAfter(situation, known, backup);
  // A set-up that is taken over is read through this machine's links from now on, so it is written through them too.
  const local = situation.local ?? (hasSetup(situation) ? config : null);
  const plan = placeInTargets({ ...situation, local }, targets, { isSelected });
  // An owner who links a tool's file into a dotfiles repo keeps it there, unless that very text is asked for.
  const isAskedFor =
    request.lost || request.overwrite || (request.at ?? request.only) !== undefined;
  const isInDotfiles = ({ isLinked }: Obstruction) =>
    isLinked && hasSetup(situation) && !isAskedFor;
  const placed = [
    ...keepNewer(situation, backup, plan.steps),
    ...plan.unwritten.filter(isInDotfiles).map((each): Step => ({ ...each, action: "keep" })),
  ];
  if (!request.overwrite) refuseOthersNotes(situation, plan.sites, placed);
  const draft = { ...situation, targets, config, steps: placed, leftOut: plan.leftOut };
  const { steps, ...settled } = await settle(draft, backup);
  const held = request.lost ? [] : (contents.manifest?.held?.files ?? []);
  return {
    ...draft,
    ...settled,
    steps: withDatabasesWhole(hasSetup(situation) ? withLinksAgain(steps, known) : steps),
    unwritten: plan.unwritten.filter((each) => !isInDotfiles(each)),
    heldBack: held.filter(({ path }) => isSelected(toRawPath(path))),
    ...(await findLeftBehind(situation, repo, config)),
    isProjectMissing,
  };
}
