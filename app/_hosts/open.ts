/** The one way from a remote's address to its host. */
import { readAnonymously } from "memkeep/git/anonymous-read";
import { listHead } from "memkeep/git/remote";
import { webRemoteOf } from "memkeep/protocol/remote-url";
import { settings } from "../_server/settings.ts";
import { locateRemote } from "./address.ts";
import { githubRepo } from "./github/repo.ts";
import { type HostedRepo, NO_REDIRECTS, RemoteProblem } from "./host.ts";

const PRIVACY = { readable: "public", refused: "private", unknown: "unchecked" } as const;

/**
 * Any host under MEMKEEP_GIT_REMOTES, of which git alone is asked. `webRemote` is where a stranger
 * would try to read it, if the dashboard may contact that.
 */
function plainGitRepo(url: string, webRemote: string | null): HostedRepo {
  // It is read with the credentials of the dashboard's user: SSH keys, credential helpers.
  const remote = { url, userConfig: true, config: NO_REDIRECTS };
  return {
    async describe() {
      const access = webRemote && (await readAnonymously({ url: webRemote, config: NO_REDIRECTS }));
      return { privacy: PRIVACY[access || "unknown"], repo: null, webUrl: null };
    },
    readHead: async () => (await listHead(remote)).commit,
    transport: async () => remote,
    lookUp: async () => ({ unchecked: "the agent's code repo is not on GitHub" }),
    memo: () => "{}",
  };
}

/** Contacts nothing yet. Throws for a remote that the dashboard must not contact. */
export function openRepo(remote: string | null, memo: string | null = null): HostedRepo {
  const located = remote === null ? null : locateRemote(remote, settings());
  if (located?.host === "github") return githubRepo(located, memo);
  if (located) {
    const web = webRemoteOf(located.url);
    const isAllowed = web !== null && locateRemote(web, settings())?.host === "other";
    return plainGitRepo(located.url, isAllowed ? web : null);
  }
  const message = remote
    ? "The remote is neither on GitHub nor under MEMKEEP_GIT_REMOTES, so it is not contacted."
    : "No report has named the remote.";
  throw new RemoteProblem("remote-not-allowed", message);
}
