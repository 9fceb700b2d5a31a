/** Git's smart HTTP transport: GitHub's access rules in front of `git http-backend`. */
import { spawn } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { PLAIN_GIT_ENV } from "../git.ts";
import type { Reply } from "./reply.ts";
import type { HostedRepo } from "./repo.ts";
import { canSee, covers, type Token, type World } from "./world.ts";

const GIT_PATH = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;

const plain = (status: number, message: string, headers = {}): Reply => ({
  status,
  body: Buffer.from(`${message}\n`),
  headers: { "content-type": "text/plain", ...headers },
});

export const ASK_FOR_CREDENTIALS = plain(401, "Invalid username or token.", {
  "www-authenticate": 'Basic realm="GitHub"',
});

export async function answerGit(
  world: World,
  request: IncomingMessage,
  response: ServerResponse,
  token: Token | undefined,
): Promise<Reply> {
  const url = new URL(request.url ?? "", world.origin);
  const [, name, endpoint] = GIT_PATH.exec(url.pathname) ?? [];
  if (!name) return plain(404, "Not Found");
  const repo = world.findRepo(name);
  const pushing = (url.searchParams.get("service") ?? endpoint) === "git-receive-pack";
  if (!token && (pushing || repo?.visibility !== "public")) return ASK_FOR_CREDENTIALS;
  if (!repo?.hasContent || !canSee(token, repo)) return plain(404, "Repository not found.");
  const refused = refuse(repo, token, pushing);
  if (refused) return plain(403, refused);
  if (endpoint === "git-receive-pack") await repo.notePush();
  return runBackend(repo, `/${endpoint}`, url, request, response);
}

function refuse(repo: HostedRepo, token: Token | undefined, pushing: boolean): string | null {
  const denied = "Write access to repository not granted.";
  if (repo.visibility !== "public" && token?.lacks?.includes("contents")) return denied;
  if (!pushing) return null;
  if (!covers(token, repo.owner) || token.lacks?.includes("push")) return denied;
  return repo.archived ? "This repository was archived so it is read-only." : null;
}

async function runBackend(
  repo: HostedRepo,
  endpoint: string,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Reply> {
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...PLAIN_GIT_ENV,
      GIT_PROJECT_ROOT: repo.remote.dir,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
      // Naming a user is what turns pushes on.
      REMOTE_USER: "token",
      REQUEST_METHOD: request.method,
      PATH_INFO: endpoint,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  request.pipe(backend.stdin).on("error", () => undefined);
  // A client that dies in the middle of a request must not leave git waiting for the rest.
  response.on("close", () => backend.stdin.destroy());
  return parseCgi(await buffer(backend.stdout));
}

function parseCgi(output: Buffer): Reply {
  const end = output.indexOf("\r\n\r\n");
  if (end < 0) return plain(500, "git http-backend gave no reply.");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const fields = lines.map((line) => line.toLowerCase().split(": ", 2) as [string, string]);
  const { status = "200", ...headers } = Object.fromEntries(fields);
  return { status: parseInt(status), headers, body: output.subarray(end + 4) };
}
