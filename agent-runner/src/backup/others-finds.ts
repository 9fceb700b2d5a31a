/** Gives the sources of a shared agent's other members their places on this machine. */
import { basename, dirname, extname, join } from "node:path";
import { FOUND_PREFIX, type AgentConfig, type Source } from "../config/config.ts";
import { covererFinder } from "../discovery/discover.ts";
import { recognise, relocateMemory } from "../discovery/project-memory.ts";
import { PRIVATE_FILES } from "../discovery/project-parts.ts";
import { endingOf } from "../discovery/source-names.ts";
import { hasUsualName } from "../discovery/trackers.ts";
import { readCoverageRecord } from "../machine/coverage-record.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import type { Manifest, ManifestSource } from "../protocol/manifest.ts";
import { sharerOf } from "./take-in.ts";

/**
 * Adds what another member has found in the project, such as a private file or a board, at its place in
 * this one. `known` are the places that are not wanted here again.
 */
export function withOthersFinds(
  home: Home,
  config: AgentConfig,
  theirs: Manifest,
  known = readCoverageRecord(home, config.name).known ?? [],
): AgentConfig {
  const { project } = config;
  if (!project || !theirs.project) return config;
  const livedIn = resolvePath(theirs.project, home.userDir);
  const placeOf = ({ kind, name, path: label }: ManifestSource) => {
    const lived = resolvePath(label, home.userDir);
    if (kind === "tracker")
      return dirname(lived) === livedIn && hasUsualName(lived) && join(project, basename(lived));
    if (!name?.startsWith(FOUND_PREFIX) || sources.some((own) => own.name === name)) return null;
    const path = relocateMemory({ memory: lived, project: livedIn }, project);
    if (!path || !(PRIVATE_FILES.includes(basename(path)) || recognise(path, project))) return null;
    // A name with no ending was given before the agent was shared.
    return [endingOf(path, sharerOf(home, project)), ""].includes(extname(name)) && path;
  };
  const sources = [...config.sources];
  const isCovered = (path: string) => covererFinder([{ ...config, sources }])(path) !== null;
  for (const source of theirs.sources.filter(({ waiting }) => !waiting)) {
    const path = placeOf(source);
    if (path && !known.includes(path) && !isCovered(path) && !standsFor(source, sources, project))
      sources.push({ kind: source.kind, name: source.name, path });
  }
  return sources.length > config.sources.length ? { ...config, sources } : config;
}

/** A tracker that the owner has put elsewhere stands for the other members'. */
const standsFor = ({ kind }: ManifestSource, own: Source[], project: string) =>
  kind === "tracker" &&
  own.some(
    (each) => each.kind === kind && !(dirname(each.path) === project && hasUsualName(each.path)),
  );
