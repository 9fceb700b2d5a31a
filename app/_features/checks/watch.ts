import { LIMITS } from "memkeep/protocol/limits";
import { AGENT_NAME_RULE, isAgentName } from "memkeep/protocol/names";
import { onBranch, splitRemote, withoutCredentials } from "memkeep/protocol/remote-url";
import { locateRemote, remoteKey } from "../../_hosts/address.ts";
import { storable } from "../../_server/database/db.ts";
import { Refusal } from "../../_server/refusal.ts";
import { settings } from "../../_server/settings.ts";
import { addWatchedAgent, listRemotes } from "../fleet/controls.store.ts";

export interface WatchRequest {
  url: string;
  /** The repo's own name if left out. */
  name?: string | undefined;
  maxHeadAgeMinutes?: number | null | undefined;
}

/** An address copied from a browser, such as https://github.com/owner/repo/tree/main. */
const PAGE_OF_REPO =
  /^(https?:\/\/[^/]+\/[^/]+\/[^/?#]+)(?:\/(?:-\/)?(?:tree|blob|commits?|src\/branch)\/|\/?[?#]).*$/;

/** Adds a repo that some other job backs up, and returns the new agent's id. */
export async function watchRepo(request: WatchRequest, now: number): Promise<string> {
  const { repo, branch } = splitRemote(request.url.trim());
  const remote = storable(withoutCredentials(onBranch(repo.replace(PAGE_OF_REPO, "$1"), branch)));
  const located = locateRemote(remote, settings());
  if (!located) {
    throw new Refusal(
      "That is neither a GitHub repo's URL, such as https://github.com/owner/repo, nor under MEMKEEP_GIT_REMOTES.",
    );
  }
  const key = remoteKey(located);
  const name = storable(request.name?.trim() || (key.split(/[/:=]/).at(-1) ?? ""));
  if (!isAgentName(name)) throw new Refusal(`The name must be ${AGENT_NAME_RULE}.`);
  const limit = request.maxHeadAgeMinutes ?? null;
  if (limit !== null && !(Number.isInteger(limit) && limit >= 1 && limit <= LIMITS.periodMinutes)) {
    throw new Refusal("The limit on the head's age must be whole minutes, and at most a year.");
  }
  for (const agent of await listRemotes()) {
    const other = locateRemote(agent.remote ?? "", settings());
    if (other && remoteKey(other) === key) {
      throw new Refusal(`That repo is in the fleet already, as ${agent.name}.`);
    }
  }
  return addWatchedAgent({ name, remote, maxHeadAgeMinutes: limit }, now);
}
