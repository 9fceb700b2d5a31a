/** Whose a note on this machine is, which the gate needs to know, and whether its agent exempts it. */
import { dirname } from "node:path";
import { type AgentConfig, listAgents, readValidConfigs } from "../config/config.ts";
import { originOf, type Origin } from "../core/gate.ts";
import { covererFinder, discoverFolders } from "../discovery/discover.ts";
import { attempt, realPath, repoRootOf } from "../discovery/look.ts";
import { isWithin, toTextPath } from "../git/repo-path.ts";
import type { Home } from "../machine/home.ts";
import { hasSetup } from "../protocol/setup.ts";
import { originFinder } from "../sources/encrypted-places.ts";
import { privateFinder } from "../sources/left-out.ts";
import { listMemory } from "../sources/listing.ts";
import { exemptions } from "../sweep/exemptions.ts";

function memoryOf(home: Home, config: AgentConfig) {
  const files = attempt(() => listMemory(home, config).flatMap((listing) => listing.files)) ?? [];
  const notes = files.map(({ path, location }) => ({
    path: toTextPath(path),
    location: toTextPath(location),
  }));
  const covererOf = covererFinder([
    { ...config, sources: config.sources.filter(({ kind }) => kind === "memory") },
  ]);
  const isExempt = exemptions(config.sweep);
  // A followed link leads out of the sources.
  const listed = new Set(notes.map(({ location }) => location));
  return {
    name: config.name,
    sendsNothing: hasSetup(config),
    origin: originOf(config),
    owns: (file: string) => listed.has(file) || covererOf(file) !== null,
    sendable: new Set(notes.flatMap(({ path, location }) => (isExempt(path) ? [] : location))),
  };
}

export interface Consent {
  /** Whose note it is, if anyone's. */
  agent: string | undefined;
  from: Origin[];
  /** Why it is not to be sent. Completes "not reviewed: ...". */
  objection?: string;
}

/** Goes by a file's real path, so that an agent's config also holds for a note that is swept by its path. */
export function reviewConsent(home: Home): (file: string) => Consent {
  const agents = readValidConfigs(home).map((config) => memoryOf(home, config));
  const unread = listAgents(home).find((agent) => !agents.some(({ name }) => name === agent));
  const findOrigin = originFinder(home);
  const [folders, isPrivate] = [discoverFolders([]), privateFinder(home)];
  return (file) => {
    const owners = agents.filter(({ owns }) => owns(file));
    const project =
      folders.find(({ path }) => isWithin(file, realPath(path)))?.project ??
      repoRootOf(dirname(file));
    if (owners.length === 0 && [file, realPath(project)].some(isPrivate))
      return { agent: undefined, from: [], objection: "you have left it out" };
    const from = [
      ...findOrigin(file, owners.length > 0 ? null : project),
      ...owners.flatMap(({ origin }) => origin),
    ];
    if (owners.length === 0 && unread !== undefined) {
      const objection = `it may belong to "${unread}", whose config cannot be read`;
      return { agent: unread, from, objection };
    }
    // A set-up sends nothing, and may share a file such as GEMINI.md with the agent whose memory it is.
    const deciders = owners.filter(({ sendsNothing }) => !sendsNothing);
    const objector = (deciders.length > 0 ? deciders : owners).find(
      ({ sendable }) => !sendable.has(file),
    );
    if (!objector) return { agent: deciders[0]?.name, from };
    const { name } = objector;
    return { agent: name, from, objection: `the config of "${name}" keeps it from a review` };
  };
}
