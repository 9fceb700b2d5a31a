import type { HostedRepo } from "./repo.ts";
import type { Permission, Token, World } from "./world.ts";

export interface Call {
  world: World;
  token: Token | undefined;
  url: URL;
  accept: string;
  body: Record<string, unknown>;
  /** What the route's pattern captured, decoded. */
  params: string[];
}

export interface Reply {
  status: number;
  /** A Buffer is sent as it is, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface Route<Extra = unknown> {
  method: string;
  path: RegExp;
  needs?: Permission;
  answer: (call: Call & Extra) => Reply | Promise<Reply>;
}

export type RepoRoute = Route<{ repo: HostedRepo }>;

export const ok = (body: unknown): Reply => ({ status: 200, body });

export function refusal(status: number, message: string, more: object = {}): Reply {
  const documentation_url = "https://docs.github.com/rest";
  return { status, body: { message, documentation_url, status: String(status), ...more } };
}

export const NOT_FOUND = refusal(404, "Not Found");
export const NEEDS_TOKEN = refusal(401, "Requires authentication");

export function forbidden(permission: Permission): Reply {
  return {
    ...refusal(403, "Resource not accessible by personal access token"),
    headers: { "x-accepted-github-permissions": `${permission}=write` },
  };
}

export function invalid(resource: string, field: string, message: string): Reply {
  const errors = [{ resource, field, code: "custom", message }];
  return refusal(422, "Validation Failed", { errors });
}

/** One page of a list, with a link to the next. */
export function page<T>(url: URL, items: T[], shape: (item: T) => unknown): Reply {
  const size = Math.min(100, Number(url.searchParams.get("per_page")) || 30);
  const number = Number(url.searchParams.get("page")) || 1;
  const next = new URL(url);
  next.searchParams.set("page", String(number + 1));
  return {
    ...ok(items.slice((number - 1) * size, number * size).map(shape)),
    headers: items.length > number * size ? { link: `<${next.href}>; rel="next"` } : {},
  };
}
