/** The REST API: tokens, limits and ETags around the routes. */
import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { ACCOUNT_ROUTES } from "./account-routes.ts";
import { GIT_DATA_ROUTES } from "./git-data-routes.ts";
import type { Allowance } from "./rate-limits.ts";
import { forbidden, NOT_FOUND, ok, refusal, type Call, type Reply } from "./reply.ts";
import { REPO_ROUTES } from "./repo-routes.ts";
import type { HostedRepo } from "./repo.ts";
import { timestamp } from "./shapes.ts";
import { canSee, covers, type Token, type World } from "./world.ts";

export const API_PREFIX = "/api/v3";
const API_VERSIONS = ["2022-11-28", "2026-03-10"];

type Request = Omit<Call, "params"> & { method: string };

export async function answerApi(
  world: World,
  incoming: IncomingMessage,
  token: Token | undefined,
  allowance: Allowance,
): Promise<Reply> {
  allowance.inFlight++;
  try {
    const reply = await withinLimits(world, incoming, token, allowance);
    return { ...reply, headers: { ...reply.headers, ...standingHeaders(token, allowance) } };
  } finally {
    allowance.inFlight--;
  }
}

async function withinLimits(
  world: World,
  incoming: IncomingMessage,
  token: Token | undefined,
  allowance: Allowance,
): Promise<Reply> {
  const { method = "GET", headers } = incoming;
  const url = new URL(incoming.url ?? "", world.origin);
  const version = headers["x-github-api-version"];
  if (version && !API_VERSIONS.includes(String(version))) return refusal(400, "Bad API version");
  const retryAfter = allowance.throttle(method);
  if (retryAfter !== null) {
    const reply = refusal(403, "You have exceeded a secondary rate limit.");
    return { ...reply, headers: { "retry-after": String(retryAfter) } };
  }
  const core = allowance.quota();
  if (url.pathname === `${API_PREFIX}/rate_limit`) {
    return ok({ rate: core, resources: { core, search: { ...core, limit: 30, remaining: 30 } } });
  }
  if (core.remaining === 0) return refusal(403, "API rate limit exceeded.");
  allowance.spend(1);

  const body = parseBody(await text(incoming));
  if (!body) return refusal(400, "Problems parsing JSON");
  const reply = await route({ world, token, url, method, body, accept: headers.accept ?? "" });
  if (method !== "GET" || reply.status !== 200) return reply;
  const etag = reply.headers?.etag ?? etagOf(reply.body);
  if (headers["if-none-match"] !== etag) return { ...reply, headers: { ...reply.headers, etag } };
  if (token) allowance.spend(-1);
  return { status: 304, headers: { etag } };
}

function parseBody(json: string): Call["body"] | null {
  try {
    return JSON.parse(json || "{}") as Call["body"];
  } catch {
    return null;
  }
}

function etagOf(body: unknown): string {
  return `W/"${createHash("sha256").update(JSON.stringify(body)).digest("hex")}"`;
}

function standingHeaders(token: Token | undefined, allowance: Allowance): Record<string, string> {
  const quota = Object.entries({ ...allowance.quota(), resource: "core" });
  const headers = Object.fromEntries(quota.map(([name, n]) => [`x-ratelimit-${name}`, `${n}`]));
  if (token?.expiresAt === undefined) return headers;
  const expiry = timestamp(token.expiresAt).replace("T", " ").replace("Z", " UTC");
  return { ...headers, "github-authentication-token-expiration": expiry };
}

function match<R extends { method: string; path: RegExp }>(
  routes: R[],
  method: string,
  path: string,
) {
  const found = routes.find((route) => route.method === method && route.path.test(path));
  const params = found?.path.exec(path)?.slice(1).map(decodeURIComponent) ?? [];
  return { found, params };
}

function route(request: Request): Reply | Promise<Reply> {
  const { world, url, method } = request;
  const path = url.pathname.slice(API_PREFIX.length);
  const [inRepo, name, id, rest = ""] =
    /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(path) ?? [];
  if (!inRepo) {
    const { found, params } = match(ACCOUNT_ROUTES, method, path);
    return found?.answer({ ...request, params }) ?? NOT_FOUND;
  }
  const repo = name ? world.findRepo(name) : world.findRepoById(Number(id));
  if (!repo || !canSee(request.token, repo)) return NOT_FOUND;
  if (!name || name.toLowerCase() === repo.fullName.toLowerCase()) {
    return routeInRepo(request, repo, rest);
  }
  const location = `${world.origin}${API_PREFIX}/repositories/${repo.id}${rest}${url.search}`;
  const moved = refusal(method === "GET" ? 301 : 307, "Moved Permanently", { url: location });
  return { ...moved, headers: { location } };
}

function routeInRepo(request: Request, repo: HostedRepo, path: string): Reply | Promise<Reply> {
  const { found, params } = match([...REPO_ROUTES, ...GIT_DATA_ROUTES], request.method, path);
  if (!found) return NOT_FOUND;
  const { needs } = found;
  if (needs && (needs === "administration" || repo.visibility !== "public")) {
    if (!covers(request.token, repo.owner)) return NOT_FOUND;
    if (request.token.lacks?.includes(needs)) return forbidden(needs);
  }
  return found.answer({ ...request, repo, params });
}
