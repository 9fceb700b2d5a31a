/** Sorts a commit's files into sources, and gives each file its place on this disk. */
import type { AgentConfig } from "../config/config.ts";
import { isGone } from "../discovery/look.ts";
import type { RawPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { hasSetup } from "../protocol/setup.ts";
import { listSources } from "../sources/listing.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";
import type { Contents } from "./contents.ts";
import type { LeftOut } from "./left-out.ts";
import { placeEntries } from "./placement.ts";
import type { RestoreRequest } from "./request.ts";
import { keepToList, placeBeside } from "./setup-files.ts";
import { throughOwnersLinks } from "./setup-links.ts";
import { sortIntoSources } from "./stored-sources.ts";
import { createSurveyor, guardedFolders, surveySite, throughFollowedLink } from "./survey.ts";
import { kindOnDisk, type Situation, type Target } from "./targets.ts";

function sortOut(request: RestoreRequest, local: AgentConfig | null, contents: Contents) {
  const own = local?.sources.map((each) => ({ ...each, file: kindOnDisk(each.path) === "file" }));
  const sorted = sortIntoSources(contents, own ?? [], request.named);
  // This machine's config decides, since a manifest can be changed to hide what it is.
  if (hasSetup(local ?? sorted)) return keepToList(sorted);
  return { ...sorted, sources: sorted.sources.map((each) => ({ ...each, policy: undefined })) };
}

export function situate(
  home: Home,
  request: RestoreRequest,
  local: AgentConfig | null,
  contents: Contents,
): Situation & { strays: LeftOut[] } {
  const { sources, leftOut: strays } = sortOut(request, local, contents);
  const project = request.project ?? local?.project;
  const isProjectMissing = project !== undefined && isGone(project);
  return {
    home,
    request,
    local,
    sources,
    strays,
    isProjectMissing,
    oldProject: contents.manifest?.project,
  };
}

/** Gives each selected entry its place, and looks at what is there. */
export function placeInTargets(
  situation: Situation & { strays: LeftOut[] },
  { commit, manifest }: Contents,
  targets: Target[],
  { isSelected, followsLinks }: { isSelected: (stored: RawPath) => boolean; followsLinks: boolean },
) {
  const { home, local, strays } = situation;
  // All of a source is placed, so that one twin cannot take the other's name by being asked for alone.
  const sites = targets.map(surveySite);
  const guarded = guardedFolders(home);
  const placement = placeEntries(sites, { guarded, hasManifest: !!manifest });
  const rules = local && skipRulesOf(local);
  const survey = createSurveyor(
    (stored) => hasSetup(situation) || !!rules?.isFollowed(stored, false),
  );
  const listings = followsLinks && local && rules ? listSources(home, local, rules) : [];
  const leftOut = [...strays, ...placement.leftOut].filter(({ stored }) => isSelected(stored));
  const selected = placement.placed
    .filter(({ stored }) => isSelected(stored))
    .map(
      (placed) =>
        (hasSetup(situation) &&
          survey(placed).is !== "same" &&
          placeBeside(placed, commit, survey(placed).is !== "nothing")) ||
        throughFollowedLink(placed, listings, guarded),
    );
  const surveyed = (
    hasSetup(situation) ? throughOwnersLinks(selected, { sites, guarded }, leftOut) : selected
  ).map((placed) => ({ placed, occupant: survey(placed) }));
  return { sites, surveyed, leftOut };
}
