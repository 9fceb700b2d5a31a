/** Where a browser's request comes from, and where it goes back to after signing in. */

type RequestHeaders = Pick<Headers, "get">;

function firstOf(headers: RequestHeaders, name: string): string | undefined {
  return headers.get(name)?.split(",")[0]?.trim();
}

function requestedHost(headers: RequestHeaders): string | undefined {
  return firstOf(headers, "x-forwarded-host") ?? firstOf(headers, "host");
}

/**
 * Whether a form came from one of the dashboard's own pages. Browsers say so in Sec-Fetch-Site over
 * HTTPS and on loopback, and elsewhere give their Origin. A client that sends neither is no
 * browser, so it carries no cookie but its own.
 */
export function isFromOwnPage(headers: RequestHeaders, publicUrl: string): boolean {
  const site = headers.get("sec-fetch-site");
  if (site !== null) return site === "same-origin";
  const origin = headers.get("origin");
  if (origin === null) return true;
  if (!URL.canParse(origin)) return false;
  return origin === new URL(publicUrl).origin || new URL(origin).host === requestedHost(headers);
}

/** Whether the browser's side of the connection is HTTPS, whatever a reverse proxy passes on. */
export function isOverHttps(headers: RequestHeaders, publicUrl: string): boolean {
  const origin = headers.get("origin");
  if (origin !== null) return origin.startsWith("https://");
  if (firstOf(headers, "x-forwarded-proto") === "https") return true;
  const { protocol, host } = new URL(publicUrl);
  return protocol === "https:" && host === requestedHost(headers);
}

/** Carries the address of the page that was asked for, to come back to after signing in. */
export const RETURN_PATH_HEADER = "x-memkeep-return-path";

export function returnPathOf({ pathname, search }: Pick<URL, "pathname" | "search">): string {
  return pathname + search;
}

/** A path on this dashboard, whatever was asked for: never another site. */
export function safeReturnPath(asked: string | null | undefined): string {
  const base = "http://dashboard.invalid";
  const url = URL.parse(asked ?? "/", base);
  if (url?.origin !== base || url.pathname.startsWith("//") || url.pathname === "/sign-in") {
    return "/";
  }
  return returnPathOf(url);
}
