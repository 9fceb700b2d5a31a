/** GitHub's API, reached with a token that is used for one command and never stored. */
import type { Octokit } from "@octokit/rest";
import { runProgram } from "../../machine/program.ts";
import { fetchByEnvironment } from "../../network/fetch.ts";
import { Failure, messageOf, usage } from "../../protocol/failure.ts";
import { printError } from "../../terminal/output.ts";
import { askSecret, canPrompt } from "../../terminal/prompts.ts";

const TIMEOUT_MS = 30_000;
const TOKEN_VARIABLES = ["MEMKEEP_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];

export const TOKEN_NEEDS =
  'It needs "Administration: write" and "Contents: read" on the owner\'s repos, or the classic scope "repo".';

export type GitHub = Octokit;

export interface RepoName {
  owner: string;
  repo: string;
  /** Of a backup that does not have the repo to itself. */
  branch?: string | undefined;
}

export function apiUrl(): URL {
  const typed = process.env.MEMKEEP_GITHUB_API_URL?.trim() || "https://api.github.com";
  if (/^https?:\/\//.test(typed) && URL.canParse(typed)) return new URL(typed);
  throw usage(
    "MEMKEEP_GITHUB_API_URL is not an http:// or https:// URL.",
    "Set it to https://HOST/api/v3, or unset it for github.com.",
  );
}

const KEEP_TOKEN =
  "memkeep does not store it. Do not delete it on GitHub, which would delete the keys that it makes.";

/** From the environment, the login of gh or, in a terminal, the user. Never from a flag, which `ps` shows. */
async function findToken(otherwise: string): Promise<string> {
  const given = TOKEN_VARIABLES.map((name) => process.env[name]?.trim()).find(Boolean);
  if (given) return given;
  const site = new URL(apiUrl().origin.replace("//api.", "//"));
  const login = await runProgram("gh", ["auth", "token", "--hostname", site.hostname]);
  if (login.ok && login.stdout.trim()) {
    printError(["dim", `Using the login of gh. To use another token, set ${TOKEN_VARIABLES[0]}.`]);
    return login.stdout.trim();
  }
  const link = `${site.origin}/settings/tokens/new?scopes=repo&description=memkeep`;
  if (canPrompt()) return askSecret(`GitHub token. Make one at ${link}\n${KEEP_TOKEN}${otherwise}`);
  throw usage(
    `This needs a GitHub token. ${KEEP_TOKEN}${otherwise}`,
    `Set MEMKEEP_GITHUB_TOKEN for this one command, or sign in with gh. ${TOKEN_NEEDS} Make one at ${link}`,
  );
}

/** `otherwise` ends the request for a token, and says how to do without one. */
export async function openGitHub(otherwise = ""): Promise<GitHub> {
  const baseUrl = apiUrl().href.replace(/\/+$/, "");
  const auth = await findToken(otherwise);
  // A header that cannot be sent would be quoted, token and all, in the error.
  if (!/^[!-~]+$/.test(auth)) {
    throw usage(
      "The GitHub token holds a space or another character that no token has.",
      "Copy it again.",
    );
  }
  const quiet = () => undefined;
  const { Octokit } = await import("@octokit/rest");
  const github = new Octokit({
    auth,
    baseUrl,
    userAgent: "memkeep",
    request: { fetch: fetchByEnvironment },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  let bar: Error | undefined;
  github.hook.error("request", (error) => {
    if (barsToken({ cause: error })) bar = error;
    throw error;
  });
  github.hook.before("request", (options) => {
    if (bar) throw bar;
    options.headers["x-github-api-version"] = "2022-11-28";
    // Octokit ignores its own `timeout`.
    options.request = { ...options.request, signal: AbortSignal.timeout(TIMEOUT_MS) };
  });
  return github;
}

/** Asks for the token at the first need, and only then. */
export function openGitHubOnce(): () => Promise<GitHub> {
  let opening: Promise<GitHub> | undefined;
  return () => (opening ??= openGitHub());
}

/** Null if GitHub never answered, which Octokit reports as a 500 without a response. */
function statusOf(error: unknown): number | null {
  const hasAnswer = error instanceof Error && "response" in error && error.response;
  return hasAnswer && "status" in error ? Number(error.status) : null;
}

/** After repeated 401s, GitHub locks out that user's good tokens too. */
const isLimit = (status: number, said: string) =>
  status === 429 || /rate limit|login attempts|too quickly/i.test(said);

/** Whether every further request would be refused too, and would only prolong a lock-out. None is sent. */
export function barsToken({ cause }: { cause?: unknown }): boolean {
  const status = statusOf(cause);
  return status !== null && (status === 401 || isLimit(status, messageOf(cause)));
}

function remedyFor(status: number, said: string): string {
  if (status === 401) return "The token is wrong or has expired. Use another.";
  if (/too quickly/i.test(said))
    return "GitHub limits how fast repos are made. Run this again in an hour, or use memkeep init, which needs one repo for all agents.";
  if (isLimit(status, said)) return "Wait a while, then run this again.";
  if (status === 410)
    return "GitHub has retired the API version that memkeep uses. Upgrade memkeep.";
  if (/deploy keys are disabled/i.test(said)) {
    return "Allow deploy keys in the organisation's settings, then run this again. Or use --remote with credentials of your own.";
  }
  return `Check the name and the token, then run this again. ${TOKEN_NEEDS}`;
}

/** `purpose` completes "GitHub refused to ...". */
export async function ask<Result>(purpose: string, request: Promise<Result>): Promise<Result> {
  try {
    return await request;
  } catch (cause) {
    const status = statusOf(cause);
    // Octokit appends a link, and each of GitHub's errors as JSON.
    const said = messageOf(cause)
      .replace(/ - https?:\S+$/, "")
      .replace(/\{[^{}]*"message":"([^"]*)"[^{}]*\}/g, "$1");
    if (status === null || status >= 500) {
      throw new Failure("github-unreachable", {
        message: `${apiUrl().host} did not answer the request to ${purpose}: ${said}`,
        remedy: "Check the network, then run this again. It goes on where it stopped.",
        cause,
      });
    }
    // Without the purpose, such a refusal reads the same for every agent, and is told once.
    const refused = barsToken({ cause }) ? "this token's requests" : `to ${purpose}`;
    const message = `GitHub refused ${refused} (${status}): ${said}`;
    throw new Failure("github-refused", { message, remedy: remedyFor(status, said), cause });
  }
}

/** As `ask`, with null for what does not exist, is empty, or is hidden from this token. */
export function askIfThere<Result>(purpose: string, request: Promise<Result>) {
  const unlessMissing = (error: unknown) => {
    if (statusOf(error) === 404 || statusOf(error) === 409) return null;
    throw error;
  };
  return ask(purpose, request.catch(unlessMissing));
}
