/** Keeps a restore from writing over the notes of another agent or project. */
import { findGoneProject } from "../backup/notices.ts";
import { readValidConfigs } from "../config/config.ts";
import { discoverFolders } from "../discovery/discover.ts";
import { currentSurroundings, realPath } from "../discovery/look.ts";
import { belongsToProject, recognise } from "../discovery/project-memory.ts";
import { isWithin, toRawPath, toTextPath } from "../git/repo-path.ts";
import type { Site } from "../placement/placement.ts";
import type { Step } from "../placement/plan.ts";
import { flagFor, projectOf, type Situation, type Target } from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import { hasSetup } from "../protocol/setup.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { describeGone } from "../sources/preconditions.ts";

/**
 * A tool that has lost its records can give an agent's folder to another project of the same name.
 * A target that a flag names is the owner's own choice, and `--lost` only mends what backups read.
 */
export function refuseOthersFolder(situation: Situation, targets: Target[]): void {
  const [{ request }, project] = [situation, projectOf(situation)];
  if (project === undefined || request.lost) return;
  const here = currentSurroundings();
  for (const { path, source } of targets.filter(({ origin }) => origin === "config")) {
    const place = recognise(path, project, here);
    const owner = place?.ownerOf?.(here, path);
    if (!place?.ofProject || owner === undefined || belongsToProject(owner, project)) continue;
    const own = place.ofProject(here, realPath(project));
    const command = shellCommand("memkeep", "restore", request.agent, ...flagFor(source, own));
    throw new Failure("restore-refused", {
      message: `${path} now belongs to another project, ${owner}. Nothing was written.`,
      remedy: `Restore into the folder that is read for ${project}. Run: ${command} --take-over`,
    });
  }
}

/** A folder made anew at a moved project's old path would pass for the project, and hide the move. */
export function refuseDeadProject({ home, request, local }: Situation, targets: Target[]): void {
  const gone = local && request.project === undefined && findGoneProject(home, local);
  if (!gone || !gone.movedTo || !targets.some(({ path }) => isWithin(path, gone.path))) return;
  const message = `The ${describeGone(gone)}. Nothing was written.`;
  throw new Failure("project-gone", { message, path: gone.movedTo });
}

/** Other agents' sources, and memory folders that another project's path also leads to. */
function findOthersNotes({ home, request, local }: Situation, sites: Site[]) {
  const ofAgents = readValidConfigs(home)
    // A tool's folder holds its projects' memory, which is not the set-up's.
    .filter(
      ({ name, sources }) =>
        name !== local?.name && !hasSetup({ sources }) && !request.companions?.includes(name),
    )
    .flatMap(({ name, sources }) =>
      sources.map(({ path }) => ({
        location: toRawPath(realPath(path)),
        owner: `the agent "${name}"`,
      })),
    );
  const project = request.project ?? local?.project;
  const unnamed = sites.filter(({ target }) => target.origin !== "flag");
  if (project === undefined || unnamed.length === 0) return ofAgents;
  const ofProjects = discoverFolders([], [project]).flatMap((folder) => {
    const location = toRawPath(realPath(folder.path));
    const site = unnamed.find(({ root }) => root === location);
    const isOthers = folder.project !== null && !belongsToProject(project, folder.project);
    // The owner's config may name any folder, and a project that is gone may be this one's past.
    const isForeign =
      isOthers && site?.target.origin === "project" && !folder.flags.includes("orphaned");
    if (!site || !(isForeign || folder.flags.includes("shared"))) return [];
    const owner = isOthers ? `the project ${folder.project}` : "another project with a like path";
    return { location, owner };
  });
  return [...ofAgents, ...ofProjects];
}

export function refuseOthersNotes(situation: Situation, sites: Site[], steps: Step[]): void {
  for (const { location, owner } of findOthersNotes(situation, sites)) {
    const overwritten = steps.filter(
      (step) => step.action === "replace" && isWithin(step.location, location),
    );
    const [first] = overwritten;
    if (!first) continue;
    throw new Failure("restore-refused", {
      message: `${toTextPath(location)} is also used by ${owner}, and ${plural(overwritten.length, "file")} there, such as ${toTextPath(first.path)}, would be overwritten. Nothing was written.`,
      remedy: `Name another target with --${first.site.target.source.kind}, or add --overwrite, which keeps a safety copy.`,
    });
  }
}
