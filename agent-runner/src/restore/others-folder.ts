/** A tool that has lost its records can give an agent's folder to another project of the same name. */
import { currentSurroundings, realPath } from "../discovery/look.ts";
import { belongsToProject, recognise } from "../discovery/project-memory.ts";
import type { Situation, Target } from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand } from "../protocol/text.ts";

/** A target that a flag names is the owner's own choice, and `--lost` only mends what backups read. */
export function refuseOthersFolder({ request, local }: Situation, targets: Target[]): void {
  const project = request.project ?? local?.project;
  if (project === undefined || request.lost) return;
  const here = currentSurroundings();
  for (const { path, source } of targets.filter(({ origin }) => origin === "config")) {
    const place = recognise(path, project, here);
    const owner = place?.ownerOf?.(here, path);
    if (!place?.ofProject || owner === undefined || belongsToProject(owner, project)) continue;
    const own = place.ofProject(here, realPath(project));
    const target = source.name ? `${source.name}=${own}` : own;
    const command = shellCommand("memkeep", "restore", request.agent, "--memory", target);
    throw new Failure("restore-refused", {
      message: `${path} now belongs to another project, ${owner}. Nothing was written.`,
      remedy: `Restore into the folder that is read for ${project}. Run: ${command} --take-over`,
    });
  }
}
