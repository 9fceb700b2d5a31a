import { abbreviatePath, type Home } from "../machine/home.ts";
import type { AgentConfig } from "../machine/config.ts";
import { agentIdOf, type Machine } from "../machine/identity.ts";
import { MANIFEST_FORMAT, type Manifest } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { SourceListing } from "./sources/listing.ts";
import { hasContent } from "./sources/preconditions.ts";
import { shareOf } from "./tracker-shares.ts";

export function manifestOf(
  home: Home,
  machine: Machine,
  config: AgentConfig,
  listings: SourceListing[],
): Manifest {
  const label = (path: string) => abbreviatePath(path, home.userDir);
  return {
    format: MANIFEST_FORMAT,
    agent: { id: agentIdOf(config, machine), name: config.name },
    machine: { id: machine.id, name: machine.name },
    project: config.project && label(config.project),
    sources: listings.map((listing) => ({
      kind: listing.source.kind,
      name: listing.source.name,
      path: label(listing.source.path),
      file: listing.found === "file" || undefined,
      share: shareOf(listing, listings),
      waiting: !hasContent(listing) || undefined,
    })),
    trackerFolder: config.trackerFolder,
    rules: config.rules,
    intervalMinutes: config.intervalMinutes,
    board: config.board,
    log: config.log,
    codeRepo: config.codeRepo && withoutCredentials(config.codeRepo),
    sweep: config.sweep,
  };
}
