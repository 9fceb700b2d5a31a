/** A repo on GitHub. Its privacy and head take two conditional requests, which cost no quota while nothing changes. */
import { onBranch } from "memkeep/protocol/remote-url";
import { parseJson } from "memkeep/protocol/text";
import * as z from "zod";
import { settings } from "../../_server/settings.ts";
import { githubOrigin, type GitHubRepo } from "../address.ts";
import type { Lookup, RepoSighting, Ticket } from "../answers.rules.ts";
import { type HostedRepo, NO_REDIRECTS, RemoteProblem } from "../host.ts";
import { askGitHub, tokenFor } from "./ask.ts";
import type { RawReply } from "./reply.ts";

const repoSchema = z.object({
  full_name: z.string().regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/),
  private: z.boolean(),
  visibility: z.string().optional(),
  default_branch: z.string(),
});

const refSchema = z.object({ object: z.object({ sha: z.string() }) });

type Cached<Value> = { etag: string | undefined; value: Value };

export interface GitHubCache {
  repo?: Cached<z.infer<typeof repoSchema>>;
  ref?: Cached<z.infer<typeof refSchema>> | undefined;
}

function refreshed<Value>(answer: RawReply, schema: z.ZodType<Value>, known?: Cached<Value>) {
  if (answer.status === 304) return known;
  const value = schema.safeParse(answer.data).data;
  return value && { etag: answer.headers.etag?.toString(), value };
}

/** Always asks by the reported name, because that is where the runner pushes. Updates `cache`. */
export async function readRepo({ owner, name, branch }: GitHubRepo, cache: GitHubCache) {
  const route = "GET /repos/{owner}/{repo}";
  const answer = await askGitHub(owner, route, { owner, repo: name }, cache.repo?.etag);
  if (answer.status === 404) {
    const message = `GitHub cannot find ${owner}/${name} (404): it is gone, or the token may not see it.`;
    throw new RemoteProblem("repo-not-found", message).ofHiddenRepo();
  }
  if (answer.status === 410) {
    const message = "GitHub has retired the API version that memkeep uses (410). Upgrade memkeep.";
    throw new RemoteProblem("github-down", message);
  }
  cache.repo = refreshed(answer, repoSchema, cache.repo);
  if (!cache.repo) {
    const message = "The answer is not GitHub's. Check MEMKEEP_GITHUB_API_URL.";
    throw new RemoteProblem("github-down", message);
  }
  const { full_name: repo, visibility, default_branch: usual } = cache.repo.value;
  const privacy =
    visibility === "internal" ? visibility : cache.repo.value.private ? "private" : "public";
  const webUrl = `${githubOrigin(settings().githubApiUrl)}/${repo}${branch ? `/tree/${branch}` : ""}`;
  return { repo: { privacy, repo, webUrl } satisfies RepoSighting, branch: branch ?? usual };
}

/** Null if the API shows no such branch, which leaves the question to git. Updates `cache`. */
export async function readHead(
  tokenOwner: string,
  fullName: string,
  branch: string,
  cache: GitHubCache,
) {
  const [owner = "", repo = ""] = fullName.split("/");
  const route = "GET /repos/{owner}/{repo}/git/ref/{ref}";
  const parameters = { owner, repo, ref: `heads/${branch}` };
  const answer = await askGitHub(tokenOwner, route, parameters, cache.ref?.etag);
  cache.ref = refreshed(answer, refSchema, cache.ref);
  return cache.ref?.value.object.sha ?? null;
}

const time = z.iso.datetime().nullish();
/** Of a pull request or an issue. */
const ticketSchema = z.object({
  number: z.int(),
  state: z.enum(["open", "closed"]),
  draft: z.boolean().optional(),
  created_at: time,
  closed_at: time,
  merged_at: time,
  pull_request: z.object({ merged_at: time }).optional(),
});

async function readTicket(
  route: "issues" | "pulls",
  { owner, name }: GitHubRepo,
  number: number,
): Promise<Lookup> {
  const where = { owner, repo: name, number };
  const answer = await askGitHub(owner, `GET /repos/{owner}/{repo}/${route}/{number}`, where);
  const reply = answer.status === 200 ? ticketSchema.safeParse(answer.data).data : undefined;
  // An issue that was moved to another repo answers under its new number.
  if (reply?.number !== number) {
    return { unchecked: `GitHub shows the dashboard no number ${number} in ${owner}/${name}` };
  }
  const type = route === "pulls" || reply.pull_request ? "pull" : "issue";
  const mergedAt = route === "pulls" ? reply.merged_at : reply.pull_request?.merged_at;
  const isOpen = reply.state === "open";
  const isUnclear = isOpen ? reply.draft === undefined : mergedAt === undefined;
  if (type === "pull" && route === "issues" && isUnclear) {
    return readTicket("pulls", { host: "github", owner, name }, number);
  }
  const openState: Ticket["state"] = reply.draft ? "draft" : "open";
  const page = `${owner}/${name}/${type === "pull" ? "pull" : "issues"}/${number}`;
  return {
    type,
    state: isOpen ? openState : mergedAt ? "merged" : "closed",
    createdAt: reply.created_at ?? null,
    closedAt: mergedAt ?? reply.closed_at ?? null,
    url: `${githubOrigin(settings().githubApiUrl)}/${page}`,
  };
}

export function githubRepo(located: GitHubRepo, memo: string | null): HostedRepo {
  const { owner, name } = located;
  const cache = (parseJson(memo ?? "") ?? {}) as GitHubCache;
  let described: ReturnType<typeof readRepo> | undefined;
  const describe = () => (described ??= readRepo(located, cache));

  return {
    describe: async () => (await describe()).repo,
    async readHead() {
      const { repo, branch } = await describe();
      return readHead(owner, repo.repo, branch, cache);
    },
    async transport() {
      const origin = githubOrigin(settings().githubApiUrl);
      const token = await tokenFor(owner);
      const login = Buffer.from(`x-access-token:${token}`).toString("base64");
      // Git follows no redirect, so a renamed repo is fetched under its new name.
      const fullName = cache.repo?.value.full_name ?? `${owner}/${name}`;
      return {
        url: onBranch(`${origin}/${fullName}.git`, located.branch),
        config: {
          ...NO_REDIRECTS,
          ...(token && { [`http.${origin}/.extraHeader`]: `Authorization: Basic ${login}` }),
        },
      };
    },
    lookUp: (number, type) => readTicket(type === "pull" ? "pulls" : "issues", located, number),
    memo: () => JSON.stringify(cache),
  };
}
