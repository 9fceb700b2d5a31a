/** From what the backup holds and what the targets hold, to the steps that would write it. */
import { attempt } from "../discovery/look.ts";
import type { RawPath } from "../git/repo-path.ts";
import type { TreeEntry } from "../git/tree.ts";
import { hasSetup } from "../protocol/setup.ts";
import { listSources } from "../sources/listing.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import { databaseOf, SMALLEST_PAGE } from "../sources/sqlite-format.ts";
import { placeEntries, type Placed } from "./placement.ts";
import { placeBeside, throughOwnersLinks } from "./setup.ts";
import {
  createSurveyor,
  guardedFolders,
  surveySite,
  throughFollowedLink,
  type Obstruction,
  type Unwritten,
} from "./survey.ts";
import type { Situation, Target } from "./targets.ts";

export type Action = "create" | "replace" | "delete" | "unchanged" | "keep";

export interface Step extends Placed {
  action: Action;
  /** It is a conflict copy of this file. */
  besideOf?: RawPath | undefined;
  /** Written in place of the backup's version. */
  content?: Buffer | undefined;
  isMerged?: boolean;
  /** It is kept because it lies behind a link. */
  isLinked?: boolean;
  /** It is made only while the file is still this version, or for undefined, still absent. */
  expects?: { before: TreeEntry | undefined };
}

export interface RestorePlan {
  steps: Step[];
  unwritten: Unwritten[];
}

interface Placing {
  isSelected: (stored: RawPath) => boolean;
  /** Shared settings come again with each pull. Named by their version and not the commit, they make only one file. */
  isShared?: boolean;
}

/** Gives each selected entry its place, and the step that would put the backup's version there. */
export function placeInTargets(
  situation: Situation,
  targets: Target[],
  { isSelected, isShared }: Placing,
) {
  const { home, local, strays, contents } = situation;
  const isSetup = hasSetup(situation);
  // All of a source is placed, so that one twin cannot take the other's name by being asked for alone.
  const sites = targets.map(surveySite);
  const guarded = guardedFolders(home);
  const placement = placeEntries(sites, { guarded, hasManifest: !!contents.manifest });
  const rules = local && skipRulesOf(local);
  const survey = createSurveyor((stored) => isSetup || !!rules?.isFollowed(stored, false));
  const followsLinks = local && rules && (isSetup || local.rules.follow.length > 0);
  // Sources that are past a limit must not stop a restore.
  const listings = (followsLinks && attempt(() => listSources(home, local, rules))) || [];
  const leftOut = [...strays, ...placement.leftOut].filter(({ stored }) => isSelected(stored));
  const selected = placement.placed
    .filter(({ stored }) => isSelected(stored))
    .map((placed) => {
      const found = isSetup ? survey(placed) : "unchanged";
      const beside =
        found !== "unchanged" &&
        placeBeside(placed, (isShared && placed.id) || contents.commit, found !== "create");
      return beside || throughFollowedLink(placed, listings, guarded);
    });
  const steps: Step[] = [];
  const unwritten: (Placed & Obstruction)[] = [];
  for (const placed of isSetup
    ? throughOwnersLinks(selected, { sites, guarded }, leftOut)
    : selected) {
    const found = survey(placed);
    if (typeof found === "string") steps.push({ ...placed, action: found });
    else unwritten.push({ ...placed, ...found });
  }
  return { sites, steps, unwritten, leftOut };
}

/** Format 1 may have a database's side files. They come back with it, or not at all. */
export function withDatabasesWhole(steps: Step[]): Step[] {
  const byPath = new Map(steps.map((step) => [step.stored, step]));
  return steps.map((step) => {
    const database = byPath.get(databaseOf(step.stored) ?? "");
    if (!database || database.action === "unchanged" || database.size % SMALLEST_PAGE !== 0)
      return step;
    return { ...step, action: isWrite(database) ? "replace" : "keep" };
  });
}

export const isWrite = ({ action }: Step) => action === "create" || action === "replace";
