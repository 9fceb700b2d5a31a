/**
 * The manifest's paths, moved from the old home to this one. Whoever can push can change them, and a
 * restore writes there and then backs up from there. So each is vetted, and the owner decides on any in doubt.
 */
import fs from "node:fs";
import path from "node:path";
import { isOptional } from "../config/config.ts";
import { attempt, currentSurroundings, isGone, realPath, repoRootOf } from "../discovery/look.ts";
import { recognise } from "../discovery/project-memory.ts";
import { PRIVATE_FILES } from "../discovery/project-parts.ts";
import { locateSetup } from "../discovery/setup-folders.ts";
import { PLACES } from "../discovery/tools.ts";
import { hasUsualName } from "../discovery/trackers.ts";
import { isWithin } from "../git/repo-path.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import {
  findAside,
  followProject,
  isOutranked,
  reachesSensitive,
} from "../placement/derived-targets.ts";
import type { StoredSource } from "../placement/stored-sources.ts";
import { findTarget, type Situation } from "../placement/targets.ts";
import { repoKeyOf } from "../protocol/remote-url.ts";
import { codeOfCheckout } from "../sources/checkout.ts";

/** Not hidden by a dot, but programs are run from them. */
const SYSTEM_FOLDERS = [
  ...["~/bin", "~/Library", "~/Applications", "/Library", "/System", "/Applications"],
  ...["/etc", "/private/etc", "/usr", "/bin", "/sbin", "/lib", "/lib64", "/boot", "/opt/homebrew"],
  ...["/var/spool", "/run", "/proc", "/sys", "/dev"],
];

export interface Proposal {
  source: StoredSource;
  path: string;
  /** Why `--yes` alone does not take it. */
  doubt: string | null;
}

/** Whether a real path is hidden by a dot, or lies in one of the system's folders. */
export function isHidden({ userDir }: Home, real: string): boolean {
  const home = realPath(userDir);
  const isIn = (folder: string) =>
    isWithin(real.toLowerCase(), resolvePath(folder, home).toLowerCase());
  const isAtHome = isWithin(real, home);
  const system = SYSTEM_FOLDERS.filter((folder) => folder.startsWith("~") === isAtHome);
  return /(^|\/)\./.test(isAtHome ? path.relative(home, real) : real) || system.some(isIn);
}

export const isAbsentOrEmpty = (target: string) =>
  isGone(target) || attempt(() => fs.readdirSync(target).length) === 0;

function isToolsOwn(home: Home, source: StoredSource, target: string): boolean {
  const here = currentSurroundings();
  if (source.file && PRIVATE_FILES.includes(path.basename(target))) return true;
  return PLACES.some((place) => {
    const at = place.caveat ? undefined : place.shape.exec(target)?.index;
    if (at === undefined) return place.ofUser?.(here).includes(target) ?? false;
    const isWhereItLooks = [place.stores?.(here), place.ofUser?.(here)]
      .flat()
      .some((dir) => dir && isWithin(target, dir));
    const dir = realPath(target.slice(0, at) || "/");
    // Tools keep worktrees in hidden folders, so a worktree is judged by its main checkout.
    const isCheckout = !isGone(path.join(dir, ".git"));
    return isWhereItLooks || !isHidden(home, isCheckout ? repoRootOf(dir) : dir);
  });
}

function findDoubt(
  { home, request, contents }: Situation,
  source: StoredSource,
  target: string,
): string | null {
  const real = realPath(target);
  if (source.policy === "setup" || request.approved?.includes(real)) return null;
  if (reachesSensitive(source, real)) return "it holds keys, or files that programs run";
  if (isToolsOwn(home, source, target)) return null;
  if (isHidden(home, real)) return "it is hidden, or a folder of the system";
  // A clone of the project's own code may well bring its board along.
  const code = contents.manifest?.codeRepo;
  const isOwnBoard =
    hasUsualName(real) && !!code && codeOfCheckout(path.dirname(real)) === repoKeyOf(code);
  return isOwnBoard || isAbsentOrEmpty(real) ? null : "it is not empty";
}

/** A variable such as CODEX_HOME may move a tool's folder on this machine. */
function followTool(lived: string): string {
  const here = currentSurroundings();
  const place = PLACES.find((each) => each.ofUser?.({ ...here, env: {} }).includes(lived));
  const now = place?.ofUser?.(here) ?? [];
  return now.includes(lived)
    ? lived
    : (now.find((each) => path.basename(each) === path.basename(lived)) ?? lived);
}

/** For each source that neither a flag nor this machine's config gives a target. `toClone` is the project's checkout, where that is yet to be made. */
export function proposeTargets(
  situation: Situation,
  project: string | undefined,
  toClone?: string,
): Proposal[] {
  const { home, request, sources, contents } = situation;
  const oldProject = contents.manifest?.project;
  const livedIn = oldProject && resolvePath(oldProject, home.userDir);
  const proposals: Proposal[] = [];
  for (const source of sources) {
    const known = findTarget(situation, source);
    if (!source.path || !/^[~/]/.test(source.path) || (known && known.origin !== "project"))
      continue;
    if (source.entries.length === 0 && isOptional(source)) continue;
    const lived = resolvePath(source.path, home.userDir);
    // A tool that goes by the repo's root cannot find that root before the clone.
    const owner = toClone && recognise(lived, livedIn)?.rootOf ? toClone : project;
    const followed = owner && followProject({ kind: source.kind, path: lived }, livedIn, owner);
    const isFree = followed && !isOutranked(home, source, contents.manifest, owner);
    const aside = findAside(home, request.agent, source, oldProject, project);
    const target =
      source.policy === "setup"
        ? locateSetup(source.name)
        : (aside ?? (isFree ? followed : followTool(lived)));
    if (target === null) continue;
    const isOwnersChoice =
      request.project !== undefined &&
      !request.approved &&
      known?.path === target &&
      (isFree || aside);
    proposals.push({
      source,
      path: target,
      doubt: isOwnersChoice ? null : findDoubt(situation, source, target),
    });
  }
  return proposals;
}

/** The same situation, in which each proposed path is its source's target. */
export function withProposals(situation: Situation, proposals: Proposal[]): Situation {
  const proposed = Object.fromEntries(
    proposals.map(({ source, path }) => [source.path ?? "", path]),
  );
  const { request } = situation;
  return { ...situation, request: { ...request, accepted: { ...request.accepted, ...proposed } } };
}
