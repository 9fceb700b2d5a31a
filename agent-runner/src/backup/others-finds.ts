/** Gives the sources of a shared agent's other members their places on this machine. */
import fs from "node:fs";
import { basename, extname, join } from "node:path";
import { FOUND_PREFIX, type AgentConfig, type Source } from "../config/config.ts";
import { covererFinder } from "../discovery/discover.ts";
import { attempt, isGone, realPath } from "../discovery/look.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import { PRIVATE_FILES } from "../discovery/project-parts.ts";
import { endingOf, placeInProject } from "../discovery/source-names.ts";
import { isWithin, toRawPath, toTextPath } from "../git/repo-path.ts";
import type { Tree } from "../git/tree.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import { isSensitive } from "../placement/derived-targets.ts";
import { placeOf } from "../protocol/layout.ts";
import { locate, pairSources, type Part } from "../sources/counterparts.ts";
import { withholder } from "../sources/listing.ts";
import { labelPath } from "./manifest.ts";
import { sharerOf } from "./take-in.ts";

const isFile = (path: string) => !!attempt(() => fs.statSync(path).isFile());

const knownOf = (home: Home, { name }: AgentConfig) => readCoverageRecord(home, name).known ?? [];

function withWanted(home: Home, config: AgentConfig, offered: Source[], known: string[]) {
  return offered.reduce((all, source) => {
    const { path } = source;
    const isWanted =
      !known.includes(path) &&
      covererFinder([all])(path) === null &&
      !all.sources.some((own) => isWithin(own.path, path)) &&
      !withholder(home, config)(toRawPath(realPath(path)));
    return isWanted ? { ...all, sources: [...all.sources, source] } : all;
  }, config);
}

/**
 * Adds the memory that another member has found in the project, such as a private file, at its place in
 * this one. `known` are the places that are not wanted here again.
 */
export function withOthersFinds(
  home: Home,
  config: AgentConfig,
  theirs: Part,
  known = knownOf(home, config),
): AgentConfig {
  const { project, sources } = config;
  if (!project || !theirs.project) return config;
  const livedIn = resolvePath(theirs.project, home.userDir);
  const offered = theirs.sources.flatMap(({ kind, name, path: label, waiting }) => {
    if (waiting || !name?.startsWith(FOUND_PREFIX) || sources.some((own) => own.name === name))
      return [];
    const lived = resolvePath(label, home.userDir);
    const path = relocateMemory({ memory: lived, project: livedIn }, project);
    if (!path || !(PRIVATE_FILES.includes(basename(path)) || recognise(path, project))) return [];
    return extname(name) === endingOf(path, sharerOf(home, project)) ? { kind, name, path } : [];
  });
  return withWanted(home, config, offered, known);
}

/** Adds the trackers of another member's project that none here stands for, each at its place in this one. */
export function withOthersTrackers(home: Home, config: AgentConfig, theirs: Part, tree: Tree) {
  const { project } = config;
  if (!project) return config;
  const layout = {
    sources: [...config.sources, ...theirs.sources],
    trackerFolder: config.trackerFolder,
  };
  const stored = [...tree.keys()].flatMap((path) => {
    const place = placeOf(toTextPath(path), layout);
    return place.kind === "tracker" ? place.path : [];
  });
  // A folder of the project that has nothing of the backup is new, and is not theirs under another name.
  const mayStandIn = ({ path }: Source) =>
    isFile(path) || !isWithin(path, project) || stored.some((file) => !isGone(join(path, file)));
  const sources = config.sources
    .filter((own) => own.kind === "tracker" && mayStandIn(own))
    .map((own) => ({ ...own, path: labelPath(home, own.path), file: isFile(own.path) }));
  const pairs = pairSources({ project: labelPath(home, project), sources }, theirs);
  const offered = theirs.sources.flatMap((source) => {
    const [{ kind, waiting }, place] = [source, locate(theirs, source)];
    if (kind !== "tracker" || waiting || pairs.has(source) || !place.startsWith("./")) return [];
    const path = join(project, place);
    return placeInProject(path, project) && !isSensitive(realPath(path)) ? { kind, path } : [];
  });
  return withWanted(home, config, offered, knownOf(home, config));
}
