import { batched } from "../../_server/batch.ts";
import { fromJson } from "../../_server/database/db.ts";
import { ApiRefusal, type ApiRequest } from "../../_server/http/api.ts";
import { settings } from "../../_server/settings.ts";
import { findTokens, isSameSecret, noteTokenUse, type TokenKind } from "./tokens.store.ts";

export interface Bearer {
  kind: TokenKind;
  /** Null for a token that a setting fixes. */
  token: { id: string; createdAt: number; machineId: string | null } | null;
  machineId: string | null;
  isGuest: boolean;
  /** Of a notes token: whose it may read. Null for all agents'. */
  agentIds: string[] | null;
}

const NAMES: Record<TokenKind, string> = {
  machine: "a machine's token",
  enroll: "an enrolment token",
  api: "an API token",
  notes: "a notes token",
};

const findToken = batched(findTokens);

export function unauthorized(message: string): ApiRefusal {
  return new ApiRefusal(401, "unauthorized", message, { "www-authenticate": "Bearer" });
}

async function identify(given: string, now: number): Promise<Bearer> {
  const { apiToken, enrollToken, notesToken } = settings();
  const fixed = { token: null, machineId: null, isGuest: false, agentIds: null };
  if (isSameSecret(given, apiToken)) return { kind: "api", ...fixed };
  if (isSameSecret(given, enrollToken)) return { kind: "enroll", ...fixed };
  if (isSameSecret(given, notesToken)) return { kind: "notes", ...fixed };

  const token = await findToken(given);
  if (!token) throw unauthorized("This dashboard does not know that token.");
  if (token.revokedAt !== null) {
    const wasSpent = token.kind === "enroll" && token.lastUsedAt !== null;
    throw unauthorized(
      `That token ${wasSpent ? "has already connected a machine" : "was revoked"}.`,
    );
  }
  if (token.expiresAt !== null && now >= token.expiresAt) {
    throw unauthorized("That token has expired.");
  }
  if (token.kind === "api" || token.kind === "notes") await noteTokenUse(token, now);
  const { kind, machineId, agentIds } = token;
  const isGuest = token.machine?.isGuest ?? false;
  return { kind, token, machineId, isGuest, agentIds: fromJson<string[]>(agentIds) };
}

/** Throws an ApiRefusal, which `apiRoute` turns into a 401 or 403, unless the token is of these kinds. */
export async function authorize(
  request: Pick<ApiRequest, "headers">,
  ...kinds: TokenKind[]
): Promise<Bearer> {
  const wanted = kinds.map((kind) => NAMES[kind]).join(" or ");
  const given = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!given) throw unauthorized(`Send ${wanted} in the header Authorization, after "Bearer".`);
  const caller = await identify(given, Date.now());
  if (kinds.includes(caller.kind)) return caller;
  const message = `This needs ${wanted}, and that is ${NAMES[caller.kind]}.`;
  throw new ApiRefusal(403, "forbidden", message);
}

export function requireOwnMachine(caller: Bearer, machineId: string): void {
  if (caller.machineId === machineId) return;
  throw new ApiRefusal(403, "forbidden", "That token belongs to another machine.");
}
