/** Where `init` puts the backups. Finding it changes nothing. */
import { openGitHub } from "../hosts/github/api.ts";
import {
  chooseRepoName,
  fullNameOf,
  loginOf,
  repoNameOf,
  requireOwner,
} from "../hosts/github/repos.ts";
import { commonRepoOf } from "../machine/common-repo.ts";
import type { Home } from "../machine/home.ts";
import { usage } from "../protocol/failure.ts";
import { branchOf } from "../protocol/remote-url.ts";
import { parseRemoteWish } from "../setup/agent-plan.ts";
import { atAddress, onGitHub, type Destination } from "../setup/backup-repo.ts";
import { ANY_AGENT, wayTo } from "./repo.ts";

/** `owner` is set where a token finds the backups there. */
export type CommonDestination = Destination & { owner?: string };

async function findOnGitHub(home: Home, typed: string | undefined): Promise<CommonDestination> {
  const named = typed === undefined ? undefined : chooseRepoName(typed, "agents");
  const github = await openGitHub();
  const name = named ?? chooseRepoName(await loginOf(github), "agents");
  // With a branch, the key becomes the one that all the repo's agents have in common.
  const repo = await onGitHub(home, github, ANY_AGENT.name, { ...name, branch: ANY_AGENT.branch });
  if (!repo.found) await requireOwner(github, name.owner);
  return { ...repo, owner: name.owner };
}

/** With neither flag, it is the repo of the last `init`, or else one of the token's own account. On GitHub, its URLs name the branch of `ANY_AGENT`. */
export function findDestination(
  home: Home,
  { create, remote }: { create?: string; remote?: string },
): Promise<CommonDestination> {
  const last = create === undefined ? commonRepoOf(home).read()?.remote : undefined;
  const keyed = remote === undefined && last && wayTo(home, last).deployKey && repoNameOf(last);
  const typed = remote ?? last;
  if (keyed || typed === undefined) return findOnGitHub(home, keyed ? fullNameOf(keyed) : create);
  const url = parseRemoteWish(home, typed);
  if (!branchOf(url)) return atAddress(home, wayTo(home, url));
  throw usage("init names each agent's branch by itself.", "Give --remote the repo alone.");
}
