import type { AgentConfig } from "../config/config.ts";
import { realPath } from "../discovery/look.ts";
import type { RawPath } from "../git/repo-path.ts";
import { blobId } from "../git/tree.ts";
import type { Home } from "../machine/home.ts";
import type { Entry } from "../placement/contents.ts";
import { listSources } from "../sources/listing.ts";
import { readSourceFile } from "../sources/read-file.ts";
import { skipRulesOf } from "../sources/skip-rules.ts";

/** Files of sources that the config no longer names, which the backup lacks or has otherwise. */
export async function findLeftBehind(
  home: Home,
  { before, after }: { before: AgentConfig; after: AgentConfig },
  entries: Entry[],
): Promise<RawPath[]> {
  const kept = after.sources.map(({ path }) => realPath(path));
  const sources = before.sources.filter(({ path }) => !kept.includes(realPath(path)));
  const listings = listSources(home, { ...before, sources }, skipRulesOf(before));
  const ids = new Map(entries.map(({ stored, id }) => [stored, id]));
  const leftBehind: RawPath[] = [];
  for (const file of listings.flatMap(({ files }) => files)) {
    const content = await readSourceFile(file);
    const isBackedUp =
      content && "bytes" in content && blobId(content.bytes) === ids.get(file.path);
    if (!isBackedUp) leftBehind.push(file.location);
  }
  return leftBehind;
}
