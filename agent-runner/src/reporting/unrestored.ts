/** What restores have left undone on this machine. Each gap is looked at anew, so it ends however it is put right. */
import path from "node:path";
import { listAgents, readValidConfigs, type AgentConfig } from "../config/config.ts";
import { covererFinder, discoverFolders } from "../discovery/discover.ts";
import { currentSurroundings, isGone, realPath, repoRootOf } from "../discovery/look.ts";
import { findProjectAt } from "../discovery/moved-project.ts";
import { recognise } from "../discovery/project-memory.ts";
import { PLACES } from "../discovery/tools.ts";
import type { Home } from "../machine/home.ts";
import { readAwaited, unsettledOf } from "../machine/machine-restore.ts";
import { readMembership } from "../machine/membership.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";

export interface RestoreGap {
  message: string;
  /** The first puts it right, and the last accepts it as it is. */
  remedies: string[];
}

const again = (name: string, ...flags: string[]) =>
  shellCommand("memkeep", "restore", name, ...flags, "--take-over");

/** The agent's main memory is a tool's, and that tool reads another folder here, or none. */
function findUnread(config: AgentConfig, readBy: string | undefined): RestoreGap | null {
  const { name, project, sources } = config;
  const folder = sources.find((each) => each.kind === "memory" && !each.name)?.path;
  if (!folder) return null;
  const here = currentSurroundings();
  const known = recognise(folder, project);
  const place = known ?? PLACES.find(({ tool, ofProject }) => tool === readBy && ofProject);
  if (!place?.ofProject) return null;
  const read =
    project && place.ofProject(place.accountOf?.(here, folder) ?? here, realPath(project));
  const isOrphaned = () =>
    discoverFolders([]).some((each) => each.path === folder && each.flags.includes("orphaned"));
  if (read ? covererFinder([config])(read) : known && !isOrphaned()) return null;
  const move = read
    ? `To move them there, run: ${again(name, "--memory", read)}`
    : `Name their project. Run: ${again(name, "--project", "DIR")}`;
  return {
    message: `The notes of ${name} are in ${folder}, ${read ? `and ${place.tool} reads ${read}` : `which ${place.tool} does not read`}.`,
    remedies: [
      known
        ? move
        : `Either repeat the setting that named their folder on the old machine, or move the notes. ${move}`,
      `To leave them where they are, run: ${again(name, "--memory", folder)}`,
    ],
  };
}

/** The tools have been used in another checkout of the agent's code, and never in the one that got its notes. */
function findOtherCheckout(home: Home, config: AgentConfig, project: string): RestoreGap | null {
  const used = PLACES.flatMap((place) => place.projects?.(currentSurroundings()) ?? []);
  const [root, found] = [repoRootOf(project), findProjectAt(home, config, used)];
  if (!found || repoRootOf(found) === root) return null;
  const other = path.join(found, path.relative(root, realPath(project)));
  return {
    message: `The notes of ${config.name} were restored for ${project}, and you work on that code in ${other}.`,
    remedies: [
      `To move them there, run: ${again(config.name, "--project", other)}`,
      `To leave them where they are, run: ${again(config.name, "--project", project)}`,
    ],
  };
}

function findUncloned({ name, codeRepo }: AgentConfig, dir: string): RestoreGap | null {
  if (!codeRepo || !isGone(path.join(dir, ".git"))) return null;
  // Unlike a clone, these also work in a folder that has files by now.
  const steps = [
    ["init"],
    ["remote", "add", "--", "origin", withoutCredentials(codeRepo)],
    ["pull", "origin", "HEAD"],
  ].map((words) => shellCommand("git", "-C", dir, ...words));
  return {
    message: `The code of ${name} was not cloned into ${dir}.`,
    remedies: [`Run: ${steps.join(" && ")}`, `To do without it, run: ${again(name, "--no-clone")}`],
  };
}

/** The one check of a restored agent: whether its tool will find its notes. */
export function checkRestored(home: Home, config: AgentConfig): RestoreGap[] {
  const { folder, project, checkout } = unsettledOf(home, config.name).read() ?? {};
  // Each remedy is a take-over, which would drop the other members of an agent that was shared since.
  if (readMembership(home, config.name)) return [];
  return [
    folder && findUnread(config, folder.readBy),
    project && config.project && findOtherCheckout(home, config, config.project),
    checkout && findUncloned(config, checkout),
  ].flatMap((gap) => gap || []);
}

export function listRestoreGaps(home: Home): RestoreGap[] {
  const missing = readAwaited(home, listAgents(home)).map(({ machine, name, remote, flags }) => {
    const words = [`--machine=${machine}`, `--backup=${name}=${remote}`, "--take-over", ...flags];
    return {
      message: `${name} of ${machine} is not restored, so its notes are not on this machine.`,
      remedies: [
        `Run: ${shellCommand("memkeep", "restore", ...words)}`,
        `If it is not needed here, run: ${shellCommand("memkeep", "remove", name)}`,
      ],
    };
  });
  return [...missing, ...readValidConfigs(home).flatMap((config) => checkRestored(home, config))];
}
