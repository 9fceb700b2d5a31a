/** Finding an owner's backups with nothing but a token, for when the dashboard is gone too. */
import { Failure } from "../../protocol/failure.ts";
import {
  isCommonManifest,
  loadManifest,
  MANIFEST_PATH,
  parseOuterManifest,
  type Manifest,
} from "../../protocol/manifest.ts";
import { AGENT_BRANCHES, isBranchName } from "../../protocol/remote-url.ts";
import { ask, askIfThere, barsToken, type GitHub } from "./api.ts";
import { fullNameOf, isOrganisation, toRepo, withBranch, type GitHubRepo } from "./repos.ts";

/** Well under GitHub's limit on concurrent requests. */
const AT_ONCE = 8;

/** Each branch costs a request, so an owner's large code repos would use up the token's hourly limit. */
const MOST_OTHER_BRANCHES = 10;

type Listed = Parameters<typeof toRepo>[0] & { default_branch?: string };

/** Of an encrypted backup, only the two names can be read. */
export type Label = Pick<
  Manifest,
  "agent" | "machine" | "project" | "sources" | "movedTo" | "isMovedOut"
> & {
  isEncrypted?: true;
};

export interface FoundBackup {
  repo: GitHubRepo;
  manifest: Label;
}

export interface OwnerBackups {
  /** By machine's name, then agent's. */
  machines: { machine: Manifest["machine"]; backups: FoundBackup[] }[];
  /** Plain repos whose agent has moved to an encrypted one. */
  outdated: GitHubRepo[];
  /** Repos that may be backups, so that none is left out silently. */
  unreadable: { repo: GitHubRepo; cause: string }[];
}

async function listRepos(github: GitHub, owner: string): Promise<Listed[]> {
  // The listing of a user by name has only public repos, even for that user.
  const listing = (await isOrganisation(github, owner))
    ? github.paginate(github.repos.listForOrg, { org: owner, per_page: 100 })
    : github.paginate(github.repos.listForAuthenticatedUser, { per_page: 100 });
  const repos = await ask<Listed[]>(`list the repos of ${owner}`, listing);
  return repos.filter((repo) => repo.owner.login.toLowerCase() === owner.toLowerCase());
}

/** In the order of trust: a later place is passed over if an earlier one has the same agent. */
async function listPlaces(github: GitHub, listed: Listed, named: string | undefined) {
  const whole = toRepo(listed);
  const request = github.git.listMatchingRefs({
    owner: whole.owner,
    repo: whole.repo,
    ref: "heads",
  });
  const refs = (await askIfThere(`read ${fullNameOf(whole)}`, request))?.data ?? [];
  const branches = refs.map(({ ref }) => ref.slice("refs/heads/".length)).filter(isBranchName);
  const usual = branches.filter((branch) => branch.startsWith(AGENT_BRANCHES));
  const others = branches.filter((each) => !usual.includes(each) && each !== listed.default_branch);
  const isSearched =
    named?.toLowerCase() === whole.repo.toLowerCase() ||
    (listed.private && others.length <= MOST_OTHER_BRANCHES);
  const at = (branch: string) => withBranch(whole, branch);
  return [...usual.map(at), whole, ...(isSearched ? others.map(at) : [])];
}

async function readManifest(github: GitHub, place: GitHubRepo): Promise<Label | null> {
  const { owner, repo, branch } = place;
  const read = async (path: string) => {
    const request = github.repos.getContent({ owner, repo, path, ...(branch && { ref: branch }) });
    const file = (await askIfThere(`read ${fullNameOf({ owner, repo })}`, request))?.data;
    if (!file) return null;
    return "content" in file ? Buffer.from(file.content, "base64").toString("utf8") : "";
  };
  const content = await read(MANIFEST_PATH);
  if (content === null || isCommonManifest(content)) return null;
  const outer = parseOuterManifest(content);
  if (outer) return { agent: outer.agent, machine: outer.machine, sources: [], isEncrypted: true };
  const manifest = await loadManifest(async (path) =>
    path === MANIFEST_PATH ? content : read(path),
  );
  if (manifest) return manifest;
  throw new Failure("remote-damaged", { message: `Its ${MANIFEST_PATH} is damaged.` });
}

/** Every branch of the repo that is `named` is searched, however many it has. */
export async function listBackups(
  github: GitHub,
  owner: string,
  named?: string,
): Promise<OwnerBackups> {
  const waiting = await listRepos(github, owner);
  const found: FoundBackup[] = [];
  const unreadable: OwnerBackups["unreadable"] = [];
  const noteUnread = (repo: GitHubRepo) => (error: unknown) => {
    if (!(error instanceof Failure) || barsToken(error)) {
      waiting.length = 0;
      throw error;
    }
    unreadable.push({ repo, cause: error.message });
  };
  const work = async () => {
    for (let whole = waiting.pop(); whole; whole = waiting.pop()) {
      const ids = new Set<string>();
      for (const repo of (await listPlaces(github, whole, named).catch(
        noteUnread(toRepo(whole)),
      )) ?? []) {
        const manifest = await readManifest(github, repo).catch(noteUnread(repo));
        if (!manifest) continue;
        if (ids.has(manifest.agent.id) && !repo.branch?.startsWith(AGENT_BRANCHES)) continue;
        ids.add(manifest.agent.id);
        found.push({ repo, manifest });
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const order = ({ manifest }: FoundBackup) => `${manifest.machine.name} ${manifest.agent.name}`;
  const machines = new Map<string, OwnerBackups["machines"][number]>();
  const encrypted = found.flatMap(({ manifest }) =>
    manifest.isEncrypted ? manifest.agent.id : [],
  );
  // The mark of an agent that has moved matters only where the new repo is not this owner's.
  const live = found.flatMap(({ manifest }) => (manifest.movedTo ? [] : manifest.agent.id));
  const kept = found.filter(
    ({ repo, manifest }) =>
      !(
        (repo.branch ?? manifest.isMovedOut) &&
        manifest.movedTo &&
        live.includes(manifest.agent.id)
      ),
  );
  const outdated = kept.filter(
    ({ manifest }) => !manifest.isEncrypted && encrypted.includes(manifest.agent.id),
  );
  const current = kept.filter((backup) => !outdated.includes(backup));
  for (const backup of current.sort((a, b) => order(a).localeCompare(order(b)))) {
    const { machine } = backup.manifest;
    const group = machines.get(machine.id) ?? { machine, backups: [] };
    group.backups.push(backup);
    machines.set(machine.id, group);
  }
  return {
    machines: [...machines.values()],
    outdated: outdated.map(({ repo }) => repo),
    unreadable,
  };
}
