/** The files and folders of a project that look like a tracker. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { isWithin } from "../git/repo-path.ts";
import { holdsNotes } from "../sources/holds-notes.ts";
import { covererFinder, type Coverer } from "./discover.ts";
import { attempt, isGone } from "./look.ts";

const USUAL_TRACKERS = ["tracker", ".tracker", "board.md", "BOARD.md", "TODO.md", "backlog"];
/** Often code, so it is offered, and never taken unasked. */
const DOUBTFUL_TRACKERS = ["tasks"];

/** The likeliest first. */
export function findTrackers(project: string | undefined) {
  const present = (project && attempt(() => fs.readdirSync(project))) || [];
  const find = (names: string[]) =>
    names.filter((name) => present.includes(name)).map((name) => path.join(project ?? "", name));
  return { usual: find(USUAL_TRACKERS), doubtful: find(DOUBTFUL_TRACKERS) };
}

export const hasUsualName = (tracker: string) => USUAL_TRACKERS.includes(path.basename(tracker));

/** The trackers of an agent's project that have text, and that neither it nor `others` back up. */
export function findUncoveredTrackers(config: Coverer, others: AgentConfig[]): string[] {
  const findCoverer = covererFinder([config, ...others]);
  const isInside = (folder: string) => config.sources.some((own) => isWithin(own.path, folder));
  return findTrackers(config.project).usual.filter(
    (each) => !findCoverer(each) && !isInside(each) && holdsNotes(each),
  );
}

/** Less those that were deleted from the project. One that is missing elsewhere may be on a disk that is not mounted. */
export const listLiveTrackers = ({ project, sources }: AgentConfig) =>
  sources.flatMap(({ kind, path: at }) =>
    kind === "tracker" && !(project && isWithin(at, project) && isGone(at)) ? at : [],
  );
