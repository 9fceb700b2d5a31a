/** Where `init` puts the backups. Finding it changes nothing. */
import { readValidConfigs } from "../config/config.ts";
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
import { readMembership } from "../machine/membership.ts";
import { usage } from "../protocol/failure.ts";
import { AGENT_BRANCHES, branchOf, isSameRepo, onBranch } from "../protocol/remote-url.ts";
import { parseRemoteWish } from "../setup/agent-plan.ts";
import { atAddress, onGitHub, type Destination } from "../setup/backup-repo.ts";
import { ANY_AGENT, wayTo } from "./repo.ts";

/** `owner` is set where a token finds the backups there. */
export type CommonDestination = Destination & { owner?: string };

async function findOnGitHub(home: Home, typed: string | undefined): Promise<CommonDestination> {
  const named = typed === undefined ? undefined : chooseRepoName(typed, "agents");
  const github = await openGitHub(" For another git host, give init --remote URL.");
  const name = named ?? chooseRepoName(await loginOf(github), "agents");
  // With a branch, the key becomes the one that all the repo's agents have in common.
  const repo = await onGitHub(home, github, ANY_AGENT.name, { ...name, branch: ANY_AGENT.branch });
  if (!repo.found) await requireOwner(github, name.owner);
  return { ...repo, owner: name.owner };
}

/** The repo of the last `init`, or else the one that this machine's agents were restored from. A joined agent's may be someone else's. */
function findFormerRepo(home: Home): string | undefined {
  const [first, ...others] = readValidConfigs(home)
    .filter(({ remote }) => branchOf(remote)?.startsWith(AGENT_BRANCHES))
    .filter(({ name }) => !readMembership(home, name)?.joinedWith)
    .map(({ remote }) => onBranch(remote, undefined));
  const isOnly = first && others.every((other) => isSameRepo(other, first));
  return commonRepoOf(home).read()?.remote ?? (isOnly ? first : undefined);
}

/** With neither flag, it is the former repo, or else one of the token's own account. On GitHub, its URLs name the branch of `ANY_AGENT`. */
export function findDestination(
  home: Home,
  { create, remote }: { create?: string; remote?: string },
): Promise<CommonDestination> {
  const last = create === undefined ? findFormerRepo(home) : undefined;
  const keyed = remote === undefined && last && wayTo(home, last).deployKey && repoNameOf(last);
  const typed = remote ?? last;
  if (keyed || typed === undefined) return findOnGitHub(home, keyed ? fullNameOf(keyed) : create);
  const url = parseRemoteWish(home, typed);
  if (!branchOf(url)) return atAddress(home, wayTo(home, url));
  throw usage("init names each agent's branch by itself.", "Give --remote the repo alone.");
}
