/** One request to GitHub, paced, and to the configured host alone. */
import { setTimeout as delay } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { fetchByEnvironment } from "memkeep/network/fetch";
import { messageOf } from "memkeep/protocol/failure";
import { countInstances } from "../../_server/database/locks.ts";
import { runtime } from "../../_server/runtime.ts";
import { settings } from "../../_server/settings.ts";
import type { RawReply, ReplyHeaders } from "./reply.ts";

/** GitHub allows a user 900 reads a minute, whatever the token, and a 304 is one too. */
const PACE = { burst: 60, perMinute: 800 };
/** It also allows 90 s of its CPU a minute, which it estimates by the time that it takes to answer. */
const ANSWER_MS = { burst: 5000, perMinute: 80_000 };
const TIMEOUT_MS = 15_000;
const MOST_REDIRECTS = 3;

async function waitForTurn(): Promise<void> {
  const instances = await countInstances();
  const shareOf = ({ burst, perMinute }: typeof PACE) => ({
    burst: Math.ceil(burst / instances),
    perMinute: perMinute / instances,
  });
  const { pace, answerTime } = runtime.github;
  const take = () =>
    answerTime.take(shareOf(ANSWER_MS), Date.now()) || pace.take(shareOf(PACE), Date.now());
  for (let waitMs; (waitMs = take()) > 0;) await delay(waitMs);
}

/** A renamed repo answers with a redirect, which is followed only within the same host. */
async function fetchWithinHost(url: string, init: RequestInit): Promise<Response> {
  for (let hops = 0, target = new URL(url); ; hops += 1) {
    await waitForTurn();
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const sentAt = Date.now();
    const response = await fetchByEnvironment(target, {
      ...init,
      signal,
      redirect: "manual",
    }).finally(() => {
      // A time beyond the timeout means that the machine slept, or that its clock was set.
      runtime.github.answerTime.charge(Math.max(0, Math.min(Date.now() - sentAt, TIMEOUT_MS)));
    });
    const location = response.headers.get("location");
    if (!location || ![301, 302, 307, 308].includes(response.status)) return response;
    await response.body?.cancel();
    target = new URL(location, target);
    if (hops === MOST_REDIRECTS || target.origin !== new URL(url).origin) {
      throw new Error("it redirects to another host, or in a circle");
    }
  }
}

// Octokit would log each 304 as an error.
const ignore = () => undefined;
const octokit = new Octokit({
  userAgent: "memkeep",
  log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  request: { fetch: fetchWithinHost },
});

export type RouteParameters = Record<string, string | number>;

export async function requestGitHub(
  token: string | null,
  route: `GET /${string}`,
  parameters: RouteParameters,
  etag?: string,
): Promise<RawReply> {
  const headers = {
    "x-github-api-version": "2022-11-28",
    ...(token && { authorization: `token ${token}` }),
    // Given an ETag and no cache-control, fetch would add headers that ask for a full answer.
    ...(etag && { "if-none-match": etag, "cache-control": "max-age=0" }),
  };
  try {
    const baseUrl = settings().githubApiUrl;
    const reply = await octokit.request(route as string, { ...parameters, baseUrl, headers });
    return { ...reply, message: "" };
  } catch (error) {
    // Octokit throws on a 304 too, and gives a network failure the status 500 with no response.
    const { response } = error as { response?: { status: number; headers: ReplyHeaders } };
    const { status, headers } = response ?? { status: 0, headers: {} };
    return { status, headers, data: null, message: messageOf(error) };
  }
}
