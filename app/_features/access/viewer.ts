import { DAY } from "memkeep/protocol/time";
import { refresh } from "next/cache";
import { cookies, headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import type * as z from "zod";
import { isRefusal } from "../../_server/refusal.ts";
import { dashboardUrl } from "../../_server/settings.ts";
import { isOverHttps, RETURN_PATH_HEADER, safeReturnPath } from "./origin.ts";
import type { ActionResult } from "./result.rules.ts";
import { closeSession, isOpenSession, openSession, SESSION_MS, type Visitor } from "./sign-in.ts";

const SESSION_COOKIE = "memkeep-session";
const BROWSER_COOKIE = "memkeep-browser";
const BROWSER_MS = 365 * DAY;

// Over HTTPS the prefix stops a neighbouring subdomain from planting a cookie of that name.
const SECURE_PREFIX = "__Host-";

async function readCookie(name: string): Promise<string | undefined> {
  const jar = await cookies();
  return (jar.get(SECURE_PREFIX + name) ?? jar.get(name))?.value;
}

async function writeCookie(name: string, value: string, lifeMs: number): Promise<void> {
  const secure = isOverHttps(await headers(), dashboardUrl());
  (await cookies()).set(secure ? SECURE_PREFIX + name : name, value, {
    httpOnly: true,
    // Not strict, so that a link in an alert opens signed in.
    sameSite: "lax",
    secure,
    path: "/",
    maxAge: lifeMs / 1000,
  });
}

export const isSignedIn = cache(async (): Promise<boolean> => {
  const token = await readCookie(SESSION_COOKIE);
  return token ? isOpenSession(token, Date.now()) : false;
});

/** The first line of every page, action and route that a browser uses. */
export async function requireViewer(): Promise<void> {
  if (await isSignedIn()) return;
  const next = safeReturnPath((await headers()).get(RETURN_PATH_HEADER));
  redirect(next === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(next)}`);
}

export async function readCaller(): Promise<Visitor> {
  return {
    // The server has replaced this header with the one address that it can vouch for.
    address: (await headers()).get("x-forwarded-for") ?? "",
    browserMark: await readCookie(BROWSER_COOKIE),
  };
}

export async function signViewerIn(): Promise<void> {
  const { token, browserMark } = await openSession(Date.now());
  await writeCookie(SESSION_COOKIE, token, SESSION_MS);
  await writeCookie(BROWSER_COOKIE, browserMark, BROWSER_MS);
}

export async function signViewerOut(): Promise<void> {
  const token = await readCookie(SESSION_COOKIE);
  if (token) await closeSession(token);
  await writeCookie(SESSION_COOKIE, "", 0);
}

/**
 * A server action for the signed-in owner: checks who asks, parses the form, runs, and renders the
 * page anew. A Refusal's message and the schema's are shown as they are. No result means success.
 */
export function viewerAction<Input>(
  schema: z.ZodType<Input>,
  run: (input: Input, now: number) => Promise<ActionResult> | Promise<void>,
) {
  return async (_previous: ActionResult | null, form: FormData): Promise<ActionResult> => {
    await requireViewer();
    const input = schema.safeParse(Object.fromEntries(form));
    if (!input.success) return { ok: false, message: input.error.issues[0]?.message };
    try {
      const result = (await run(input.data, Date.now())) ?? { ok: true };
      refresh();
      return result;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return { ok: false, message: error.message };
    }
  };
}
