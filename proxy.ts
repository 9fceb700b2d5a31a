import { type NextRequest, NextResponse } from "next/server";
import { isFromOwnPage, RETURN_PATH_HEADER, returnPathOf } from "./app/_features/access/origin.ts";
import { contentSecurityPolicy } from "./app/_server/http/security-headers.ts";
import { dashboardUrl } from "./app/_server/settings.ts";

// The routes for machines take no cookies, and must read their bodies themselves to limit them.
export const config = { matcher: "/((?!api/|healthz$|metrics$|_next/static/).*)" };

/** What every page needs from the browser's side. Who may see a page is the page's own check. */
export function proxy(request: NextRequest): NextResponse {
  const headers = new Headers(request.headers);

  if (request.method !== "GET" && request.method !== "HEAD") {
    if (!isFromOwnPage(request.headers, dashboardUrl())) {
      return new NextResponse(
        "Refused: this form was not sent from one of the dashboard's pages. Behind a reverse proxy, set MEMKEEP_URL.",
        { status: 403, headers: { "content-type": "text/plain" } },
      );
    }
    // Next compares the origin with this header, which not every reverse proxy sets.
    const origin = URL.parse(request.headers.get("origin") ?? "");
    if (origin) headers.set("x-forwarded-host", origin.host);
  }

  // Next takes the nonce for its scripts from the policy on the request.
  const policy = contentSecurityPolicy(btoa(crypto.randomUUID()));
  headers.set("content-security-policy", policy);
  headers.set(RETURN_PATH_HEADER, returnPathOf(request.nextUrl));

  const response = NextResponse.next({ request: { headers } });
  response.headers.set("content-security-policy", policy);
  return response;
}
