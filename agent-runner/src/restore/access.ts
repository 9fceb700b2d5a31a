/** How a new machine gets at a lost one's repos: as it is, or else with a GitHub token that is asked for once. */
import { listHead, type Remote } from "../git/remote.ts";
import { ask, openGitHubOnce } from "../hosts/github/api.ts";
import { issueKey } from "../hosts/github/deploy-key.ts";
import {
  findPrivateRepo,
  fullNameOf,
  remoteWithToken,
  repoNameOf,
  toRepo,
  type GitHubRepo,
} from "../hosts/github/repos.ts";
import { remoteOf } from "../hosts/transport.ts";
import type { Home } from "../machine/home.ts";
import { requireWriteAccess } from "../setup/credentials.ts";

export interface Way {
  /** The address for the agent's config. */
  url: string;
  reader: Remote;
  /** The repo to issue a deploy key for, once the plan is agreed. */
  keyFor: GitHubRepo | null;
}

const failureOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => null,
    (error: unknown) => error as Error,
  );

export class Access {
  private readonly home: Home;
  readonly github = openGitHubOnce();

  constructor(home: Home) {
    this.home = home;
  }

  /** Finds a way to read a backup, and changes nothing. With `wantsKey`, the user's own credentials are not tried. */
  async toBackup(name: string, url: string, wantsKey: boolean): Promise<Way> {
    const own = remoteOf(this.home, { name, remote: url });
    const repoName = repoNameOf(url);
    if (!wantsKey || !repoName || own.deployKey) {
      const failure = await failureOf(requireWriteAccess(this.home, own));
      if (!failure) return { url, reader: own, keyFor: null };
      if (!repoName) throw failure;
    }
    const github = await this.github();
    const repo = await findPrivateRepo(github, repoName);
    return { url: repo.sshUrl, reader: await remoteWithToken(github, repo), keyFor: repo };
  }

  async grant(name: string, { keyFor }: Way): Promise<void> {
    if (keyFor) await issueKey(this.home, await this.github(), { agent: name, repo: keyFor });
  }

  /** Finds a way to read a project's code repo, or throws. */
  async toCode(url: string): Promise<Remote> {
    const own = { url, userConfig: true };
    const failure = await failureOf(listHead(own));
    if (!failure) return own;
    const name = repoNameOf(url);
    if (!name) throw failure;
    const github = await this.github();
    const { data } = await ask(`show ${fullNameOf(name)}`, github.repos.get({ ...name }));
    const remote = await remoteWithToken(github, toRepo(data));
    await listHead(remote);
    return remote;
  }
}
