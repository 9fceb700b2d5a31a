/** Asks GitHub with the right token, and keeps that token's status and limits. */
import { MINUTE } from "memkeep/protocol/time";
import { runtime } from "../../_server/runtime.ts";
import { unseal } from "../../_server/seal.ts";
import { settings } from "../../_server/settings.ts";
import { RemoteProblem } from "../host.ts";
import { lowQuotaOf, quotaOf, type RawReply, replyProblemOf, tokenProblemOf } from "./reply.ts";
import { requestGitHub, type RouteParameters } from "./request.ts";
import { ANY_OWNER, findGitHubToken, saveTokenStatus, type StoredToken } from "./tokens.store.ts";

function noToken(owner: string): RemoteProblem {
  return new RemoteProblem("no-token", `The dashboard has no GitHub token for ${owner}.`);
}

function secretOf({ sealed, owner }: StoredToken): string {
  const secret = sealed === null ? settings().githubToken : unseal(sealed);
  if (secret) return secret;
  const message = `The GitHub token for ${owner} cannot be decrypted with this secret.key.`;
  throw new RemoteProblem("token-rejected", message);
}

export async function tokenFor(owner: string): Promise<string | null> {
  const token = await findGitHubToken(owner.toLowerCase());
  return token && secretOf(token);
}

function problemFor(token: StoredToken | null, reply: RawReply, now: number) {
  const wasLimited = token?.problem === "rate-limited";
  const lastWaitMs = wasLimited ? (token.blockedUntil ?? 0) - (token.usedAt ?? 0) : 0;
  return tokenProblemOf(
    reply,
    { owner: token?.owner ?? ANY_OWNER, lastWaitMs, restMs: settings().checkIntervalMs },
    now,
  );
}

/** Stores what the reply says of its token, and throws if it is no answer. */
export async function noteReply(token: StoredToken, reply: RawReply, now: number): Promise<void> {
  const problem = problemFor(token, reply, now);
  const block = problem ?? lowQuotaOf(reply, now);
  const isSilent = reply.status === 0 || reply.status >= 500;
  // An idle fleet gets a 304 for each request, which is not worth a write each.
  const isRoutine =
    reply.status === 304 && !block && !token.problem && now - (token.usedAt ?? 0) < MINUTE;
  // A reply that was under way when another set a block must not lift it.
  const standing = block
    ? { problem: block.code, problemMessage: block.message, blockedUntil: block.retryAt }
    : token.problem && { problem: null, problemMessage: null, blockedUntil: null };
  if (!isSilent && !isRoutine) {
    await saveTokenStatus(token, { ...quotaOf(reply, now), ...standing, usedAt: now });
  }
  const failure = problem ?? replyProblemOf(reply);
  if (failure) throw failure;
}

/** Without a token only a public repo answers, and that is worth knowing. */
async function askAnonymously(owner: string, send: (token: null) => Promise<RawReply>) {
  const { github } = runtime;
  if (Date.now() < github.anonymousBlockedUntil) throw noToken(owner);
  const reply = await send(null);
  github.anonymousBlockedUntil =
    problemFor(null, reply, Date.now())?.retryAt ?? github.anonymousBlockedUntil;
  if (reply.status === 404) throw noToken(owner).ofHiddenRepo();
  if (reply.status !== 200 && reply.status !== 304) throw noToken(owner);
  return reply;
}

async function askWith(token: StoredToken, send: (token: string) => Promise<RawReply>) {
  const { blockedUntil, problem, problemMessage } = token;
  if (blockedUntil !== null && Date.now() < blockedUntil) {
    const code = problem === "rate-limited" ? problem : "token-rejected";
    throw new RemoteProblem(code, problemMessage ?? "", blockedUntil);
  }
  const reply = await send(secretOf(token));
  await noteReply(token, reply, Date.now());
  return reply;
}

/** The status is 2xx, 304, 404, 409, 410 or 422. Throws RemoteProblem when GitHub gives no answer, or must not be asked yet. */
export async function askGitHub(
  owner: string,
  route: `GET /${string}`,
  parameters: RouteParameters,
  etag?: string,
): Promise<RawReply> {
  const token = await findGitHubToken(owner.toLowerCase());
  const send = (secret: string | null) => requestGitHub(secret, route, parameters, etag);
  return token ? askWith(token, send) : askAnonymously(owner, send);
}
