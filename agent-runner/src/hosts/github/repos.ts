import type { Remote } from "../../git/remote.ts";
import { Failure, usage } from "../../protocol/failure.ts";
import { onBranch, parseRemote, withoutCredentials } from "../../protocol/remote-url.ts";
import { resolveRemote } from "../resolve-remote.ts";
import { apiUrl, ask, askIfThere, TOKEN_NEEDS, type GitHub, type RepoName } from "./api.ts";

export interface GitHubRepo extends RepoName {
  sshUrl: string;
  webUrl: string;
}

interface RepoAnswer {
  name: string;
  owner: { login: string };
  ssh_url?: string;
  clone_url?: string;
  private: boolean;
  visibility?: string;
}

export const fullNameOf = ({ owner, repo }: RepoName) => `${owner}/${repo}`;

/** As `--owner` takes it. */
export const placeNameOf = (name: RepoName) => onBranch(fullNameOf(name), name.branch);

export const withBranch = (repo: GitHubRepo, branch: string | undefined): GitHubRepo => ({
  ...repo,
  branch,
  sshUrl: onBranch(repo.sshUrl, branch),
});

export function toRepo(answer: RepoAnswer): GitHubRepo {
  const { owner, name, ssh_url: sshUrl = "", clone_url: webUrl = "" } = answer;
  return { owner: owner.login, repo: name, sshUrl, webUrl };
}

/** An internal repo counts as private to GitHub, though a whole company can read it. */
function requirePrivate(answer: RepoAnswer, { branch }: RepoName): GitHubRepo {
  const visibility = answer.visibility ?? (answer.private ? "private" : "public");
  if (visibility === "private") return withBranch(toRepo(answer), branch);
  throw new Failure("remote-exposed", {
    message: `${fullNameOf(toRepo(answer))} is ${visibility}, so others could read the backup.`,
    remedy: "Make it private, or name another repo.",
  });
}

/** From `OWNER`, or `OWNER/REPO`. */
export function chooseRepoName(typed: string, agent: string): RepoName {
  const [, owner, repo] = /^([A-Za-z0-9][\w-]*)(?:\/(?!\.+$)([\w.-]{1,100}))?$/.exec(typed) ?? [];
  const words = agent.match(/\w+/g);
  if (owner && (repo || words)) return { owner, repo: repo ?? `memkeep-${words?.join("-")}` };
  throw usage(
    owner
      ? `"${agent}" has no letter that a repo's name may have.`
      : `"${withoutCredentials(typed)}" is not the name of a GitHub user or organisation.`,
    "Use --create OWNER, or --create OWNER/REPO to name the repo too.",
  );
}

/** Null for a remote that is not on the GitHub that this machine talks to. */
export function repoNameOf(remote: string): RepoName | null {
  const address = parseRemote(resolveRemote(remote));
  if (!address || address.protocol === "file") return null;
  const site = (host: string) => host.toLowerCase().replace(/^(api|ssh)\./, "");
  const [, owner, repo] = /^\/?([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(address.path) ?? [];
  const isThere = site(address.host) === site(apiUrl().hostname);
  return owner && repo && isThere ? { owner, repo, branch: address.branch } : null;
}

export async function findPrivateRepo(github: GitHub, name: RepoName): Promise<GitHubRepo> {
  const request = github.repos.get({ owner: name.owner, repo: name.repo });
  return requirePrivate((await ask(`show ${fullNameOf(name)}`, request)).data, name);
}

export async function isOrganisation(github: GitHub, owner: string): Promise<boolean> {
  const request = github.users.getByUsername({ username: owner });
  return (await ask(`show the account ${owner}`, request)).data.type === "Organization";
}

export const loginOf = async (github: GitHub) =>
  (await ask("show the token's account", github.users.getAuthenticated())).data.login;

/** Throws unless the token could create repos there. */
export async function requireOwner(
  github: GitHub,
  owner: string,
): Promise<"organisation" | "user"> {
  if (await isOrganisation(github, owner)) return "organisation";
  const login = await loginOf(github);
  if (login.toLowerCase() === owner.toLowerCase()) return "user";
  throw new Failure("github-refused", {
    message: `The token belongs to ${login}, who cannot create a repo for ${owner}.`,
    remedy: `Use --create ${login}, or a token of ${owner}. ${TOKEN_NEEDS}`,
  });
}

async function createRepo(github: GitHub, name: RepoName): Promise<RepoAnswer> {
  // Left out, `private` would be false.
  const wanted = { name: name.repo, private: true, description: "A backup by memkeep" };
  const request: Promise<{ data: RepoAnswer }> =
    (await requireOwner(github, name.owner)) === "organisation"
      ? github.repos.createInOrg({ org: name.owner, ...wanted })
      : github.repos.createForAuthenticatedUser(wanted);
  return (await ask(`create ${fullNameOf(name)}`, request)).data;
}

/** GitHub forwards a former name without a word, even to a repo that now has another owner. */
function requireName(name: RepoName, answer: RepoAnswer): void {
  const [asked, found] = [fullNameOf(name), fullNameOf(toRepo(answer))];
  if (asked.toLowerCase() === found.toLowerCase()) return;
  throw new Failure("github-refused", {
    message: `${asked} is a former name of ${found}.`,
    remedy: `To back up there, use --create ${found}. Otherwise name a new repo with --create OWNER/REPO.`,
  });
}

/** Null if it is still to be created. */
export async function findOwnRepo(github: GitHub, name: RepoName): Promise<GitHubRepo | null> {
  const request = github.repos.get({ owner: name.owner, repo: name.repo });
  const found = await askIfThere(`show ${fullNameOf(name)}`, request);
  if (!found) return null;
  requireName(name, found.data);
  return requirePrivate(found.data, name);
}

/** Creates the repo unless it exists, so that a second attempt finishes the first. */
export async function ensurePrivateRepo(
  github: GitHub,
  name: RepoName,
): Promise<{ repo: GitHubRepo; isNew: boolean }> {
  const found = await findOwnRepo(github, name);
  return { repo: found ?? requirePrivate(await createRepo(github, name), name), isNew: !found };
}

/** Reads a repo with the one-off token, so that a plan needs no key. */
export async function remoteWithToken(
  github: GitHub,
  { webUrl, branch }: GitHubRepo,
): Promise<Remote> {
  const { token } = (await github.auth()) as { token: string };
  const login = Buffer.from(`x-access-token:${token}`).toString("base64");
  const config = {
    [`http.${webUrl}.extraHeader`]: `Authorization: Basic ${login}`,
    "http.followRedirects": "false",
  };
  return { url: onBranch(webUrl, branch), userConfig: true, isAnonymous: true, config };
}
