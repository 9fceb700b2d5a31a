/** Where an agent's project is now, after its folder was renamed or moved. */
import path from "node:path";
import { readValidConfigs, type AgentConfig } from "../config/config.ts";
import { foldersOf } from "../git/repo-path.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import type { Home } from "../machine/home.ts";
import { identityOf } from "../machine/paths.ts";
import { isSameRepo } from "../protocol/remote-url.ts";
import { originOfCheckout } from "../sources/checkout.ts";
import { discoverFolders } from "./discover.ts";
import { childrenOf, isGone, realPath, repoRootOf } from "./look.ts";

/** Finds the agent's project at or above one of `places`: the same folder under a new name, or else the only checkout of its code. */
export function findProjectAt(home: Home, { name, codeRepo }: AgentConfig, places: string[]) {
  const identity = readCoverageRecord(home, name).project?.identity;
  const folders = new Set(places.flatMap((place) => [...foldersOf(place), place]));
  const same = identity && [...folders].find((folder) => identityOf(folder) === identity);
  if (same) return same;
  const taken = readValidConfigs(home).map(({ project }) => project && realPath(project));
  const checkouts = [...new Set(places.map((place) => repoRootOf(place)))].filter((root) => {
    const origin = originOfCheckout(root);
    return origin && codeRepo && isSameRepo(origin, codeRepo) && !taken.includes(root);
  });
  return checkouts.length === 1 ? checkouts[0] : undefined;
}

/** It looks where tools have written memory, and then beside the old folder. */
export function findMovedProject(home: Home, config: AgentConfig): string | undefined {
  const { name, project } = config;
  if (project === undefined || !isGone(project)) return undefined;
  const identity = readCoverageRecord(home, name).project?.identity;
  const beside = childrenOf(path.dirname(project)).filter(
    (folder) => identity && identityOf(folder) === identity,
  );
  const inUse = discoverFolders([]).flatMap((folder) => folder.project ?? []);
  return findProjectAt(home, config, [...inUse, ...beside].map(realPath));
}
