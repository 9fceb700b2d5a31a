import { openCache } from "../backup/cache.ts";
import { writeSigned } from "../backup/incoming.ts";
import { fetchTip } from "../backup/remote.ts";
import { ordinaryRequest } from "../backup/request.ts";
import { loadState } from "../backup/state.ts";
import { acceptTip } from "../backup/tip.ts";
import { readConfig } from "../config/config.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import type { Step } from "../placement/plan.ts";
import type { Manifest } from "../protocol/manifest.ts";

/** One fetch and no push, so that nobody waits for a backup. */
export function catchUp(home: Home, name: string, joined?: Manifest): Promise<Step[]> {
  return withAgentLock(home, name, async () => {
    const agent = { home, machine: readMachine(home), config: readConfig(home, name) };
    const request = { ...ordinaryRequest(agent), isInHaste: !joined };
    const [{ repo }, { seen, base }] = [await openCache(home, name), loadState(agent)];
    const head = await fetchTip(request, repo, seen?.branch);
    // A rewind is for a run to deal with, which also reports it.
    if (head.commit === null || (seen && !(await repo.descendsFrom(head.commit, seen.commit))))
      return [];
    if (!joined && head.commit === base?.commit && base.differs.length === 0) return [];
    const { config } = await acceptTip(request, repo, head);
    return writeSigned({ ...agent, config }, joined);
  });
}
