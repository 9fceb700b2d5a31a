/**
 * A GitHub-shaped server on loopback, over real bare repos: the REST API under /api/v3 and git's
 * HTTP transport on the same host.
 *
 *     const github = await startGitHub();
 *     const repo = github.addRepo("acme/atlas-backup");
 *     // Push to repo.urlWith(github.token). Give the dashboard github.apiUrl and github.token.
 *     repo.visibility = "public";
 *     const mend = github.outage(503);
 *
 * It answers from the process that started it, so start its clients with `spawn`, never `spawnSync`.
 */
import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { answerApi, API_PREFIX } from "./api.ts";
import { Allowance, DOCUMENTED_LIMITS, type Limits } from "./rate-limits.ts";
import { refusal, type Reply } from "./reply.ts";
import { answerGit, ASK_FOR_CREDENTIALS } from "./transport.ts";
import { DEFAULT_USER, World, type WorldOptions } from "./world.ts";

export type { DeployKey, HostedRepo, Ticket } from "./repo.ts";

export interface GitHubOptions extends WorldOptions {
  limits?: Partial<Limits>;
}

export interface LoggedRequest {
  service: "api" | "git";
  method: string;
  /** With its query. */
  path: string;
  token: string | undefined;
  at: number;
  /** Null until it is answered, and for good if it never is. */
  status: number | null;
}

/** Answer with this status, never answer, or cut the connection. */
export type Fault = number | "hang" | "drop";

export interface OutageOptions {
  /** The service, or the paths, that it strikes: by default everything. */
  only?: LoggedRequest["service"] | RegExp;
  /** It ends by itself after this many requests. */
  times?: number;
  headers?: Record<string, string>;
}

export async function startGitHub(options: GitHubOptions = {}): Promise<GitHubStandIn> {
  const server = http.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return new GitHubStandIn(server, options);
}

export class GitHubStandIn extends World {
  /** For MEMKEEP_GITHUB_API_URL. */
  readonly apiUrl: string;
  /** A token of the user `acme` that may do everything. */
  readonly token: string;
  readonly requests: LoggedRequest[] = [];
  readonly limits: Limits;
  readonly #server: http.Server;
  readonly #allowances = new Map<string | null, Allowance>();
  readonly #outages = new Set<OutageOptions & { fault: Fault; times: number }>();

  constructor(server: http.Server, options: GitHubOptions) {
    super(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, options);
    this.apiUrl = this.origin + API_PREFIX;
    this.token = this.issueToken();
    this.limits = { ...DOCUMENTED_LIMITS, ...options.limits };
    this.#server = server;
    // A test that blocks this process for a while must not find its connections closed under it.
    server.keepAliveTimeout = 0;
    server.on("request", (request, response) => void this.#serve(request, response));
  }

  /** Starts an outage, and returns what ends it. */
  outage(fault: Fault, options: OutageOptions = {}): () => void {
    const outage = { fault, times: Infinity, ...options };
    this.#outages.add(outage);
    return () => void this.#outages.delete(outage);
  }

  /** A user's limits, or with null those of anonymous callers: `quota()`, `spend(5000)`. */
  allowance(user: string | null = DEFAULT_USER): Allowance {
    const allowance =
      this.#allowances.get(user) ?? new Allowance(this.limits, user === null, this.now);
    this.#allowances.set(user, allowance);
    return allowance;
  }

  /** Text for a .gitconfig that signs git in to this host, so that remotes need no credentials. */
  gitConfig(token = this.token): string {
    const helper = `!f() { echo username=x-access-token; echo password=${token}; }; f`;
    return `[credential "${this.origin}"]\n\thelper = "${helper}"\n`;
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", url: path = "/" } = request;
    const logged: LoggedRequest = {
      service: path.startsWith(`${API_PREFIX}/`) ? "api" : "git",
      method,
      path,
      token: presentedToken(request.headers.authorization),
      at: this.now(),
      status: null,
    };
    this.requests.push(logged);
    const outage = this.#strike(logged);
    if (outage?.fault === "hang") return;
    if (outage?.fault === "drop") return void request.socket.destroy();
    const reply = outage
      ? { ...refusal(outage.fault, http.STATUS_CODES[outage.fault] ?? ""), headers: outage.headers }
      : await this.#answer(logged, request, response).catch((error) => refusal(500, `${error}`));
    logged.status = reply.status;
    send(response, reply);
  }

  #strike({ service, path }: LoggedRequest) {
    const outage = [...this.#outages].find(({ only = service }) =>
      only instanceof RegExp ? only.test(path) : only === service,
    );
    if (outage && --outage.times <= 0) this.#outages.delete(outage);
    return outage;
  }

  async #answer(logged: LoggedRequest, request: IncomingMessage, response: ServerResponse) {
    const token = logged.token === undefined ? undefined : this.liveToken(logged.token);
    const isBad = logged.token !== undefined && !token;
    if (logged.service === "git") {
      return isBad ? ASK_FOR_CREDENTIALS : answerGit(this, request, response, token);
    }
    if (isBad) return refusal(401, "Bad credentials");
    return answerApi(this, request, token, this.allowance(token?.user ?? null));
  }
}

function presentedToken(authorization: string | undefined): string | undefined {
  const [scheme, value] = authorization?.split(" ") ?? [];
  if (!value || scheme?.toLowerCase() !== "basic") return value;
  const [user, password] = Buffer.from(value, "base64").toString().split(":");
  return password || user;
}

function send(response: ServerResponse, { status, body, headers }: Reply): void {
  const isRaw = Buffer.isBuffer(body);
  const type = `${isRaw ? "text/plain" : "application/json"}; charset=utf-8`;
  response.writeHead(status, { "content-type": type, ...headers });
  response.end(isRaw ? body : JSON.stringify(body));
}
