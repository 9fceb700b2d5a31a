/** What the project's own git explains: a version that it keeps, and a worktree that it has removed. */
import { posix } from "node:path";
import { FOUND_PREFIX, type AgentConfig } from "../config/config.ts";
import { worktreesOf } from "../discovery/project-parts.ts";
import { listCommitted, readHead, type Reach } from "../git/checkout.ts";
import { foldersOf, isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import type { GoneFile } from "../machine/agent-state.ts";
import { isGone, realPath } from "../machine/paths.ts";
import { unescapePath } from "../protocol/layout.ts";
import type { SourceListing } from "../sources/listing.ts";
import type { Excuse } from "./loss/judge.ts";
import type { LocalAgent } from "./request.ts";
import { loadState } from "./state.ts";

/** Where in the project a path of the repo can be. Trackers are mingled in the repo, so a file that is gone may have several places. */
function placesOf(path: RawPath, project: string, listings: SourceListing[]): string[] {
  return listings.flatMap(({ source, folder, found }) => {
    if (folder !== "" && !isWithin(path, folder)) return [];
    const name = posix.relative(`/${toTextPath(folder)}`, `/${toTextPath(unescapePath(path))}`);
    const isLoneFile = found !== "folder" && posix.basename(source.path) === name;
    const place = posix.join(realPath(source.path), isLoneFile ? "" : name);
    // Git is asked about one name a line.
    return isWithin(place, project) && !/[\r\n]/.test(place) ? posix.relative(project, place) : [];
  });
}

/**
 * What the project's git has of these paths of the repo. Blob ids are the same there and in a backup,
 * unless git converts line ends, and then no version counts as committed.
 */
export async function askProject(config: AgentConfig, listings: SourceListing[], paths: RawPath[]) {
  const project = realPath(config.project ?? "/");
  const isCheckout =
    config.project && foldersOf(`${project}/.`).some((dir) => !isGone(`${dir}/.git`));
  const places = (path: RawPath) => (isCheckout ? placesOf(path, project, listings) : []);
  const head = await readHead(project, paths.flatMap(places));
  return {
    idAtHead: (path: RawPath) =>
      places(path)
        .map((place) => head.get(place))
        .find(Boolean),
    listCommitted: (some: { path: RawPath }[], on: Reach) =>
      listCommitted(
        project,
        some.flatMap(({ path }) => places(path)),
        on,
      ),
  };
}

/** The worktrees that hold a source, each with whether git has removed it. The state remembers them, since git then forgets. */
export function followWorktrees(agent: LocalAgent) {
  const { project, sources } = agent.config;
  const listed = project ? worktreesOf(realPath(project)) : [];
  const isProjectHere = !!project && !isGone(`${project}/.git`);
  return [...new Set([...(loadState(agent).worktrees ?? []), ...listed])]
    .filter((dir) => sources.some(({ path }) => isWithin(path, dir)))
    .map((dir) => ({ dir, isRemoved: isProjectHere && isGone(dir) && !listed.includes(dir) }));
}

export async function findExcuses(
  agent: LocalAgent,
  { listings, tip, present }: { listings: SourceListing[]; tip: Tree; present: Tree },
  files: GoneFile[],
): Promise<Map<GoneFile, Excuse>> {
  const git = await askProject(
    agent.config,
    listings,
    files.map(({ path }) => path),
  );
  // A commit that takes a whole tracker away may have renamed or untracked it, and then only the owner can tell where it goes on.
  const missing = listings.filter(
    ({ source, found }) => source.kind === "tracker" && found === "missing",
  );
  const left = await (await askProject(agent.config, missing, [])).listCommitted(files, "head");
  // Where the tip has HEAD's version, git made the cut, and what has changed since is judged against the tip.
  const cutByGit = files.filter(({ path, id }) => {
    const atHead = git.idAtHead(path);
    return (
      !left.has(id) && atHead !== id && [present, tip].some((tree) => tree.get(path)?.id === atHead)
    );
  });
  const lasting = await git.listCommitted(cutByGit, "lasting");
  const committed = await git.listCommitted(
    cutByGit.filter(({ id }) => !lasting.has(id)),
    "any",
  );
  const removed = followWorktrees(agent).filter(({ isRemoved }) => isRemoved);
  const spent = listings.filter(
    ({ source }) =>
      source.name?.startsWith(FOUND_PREFIX) &&
      removed.some(({ dir }) => isWithin(source.path, dir)),
  );
  const excuses = new Map<GoneFile, Excuse>();
  for (const file of files)
    if (spent.some(({ folder }) => isWithin(file.path, folder)))
      excuses.set(file, "worktree-removed");
  for (const file of cutByGit)
    if (lasting.has(file.id)) excuses.set(file, "committed");
    else if (committed.has(file.id)) excuses.set(file, "side-branch");
  return excuses;
}
