/** This machine's link to its dashboard. */
import path from "node:path";
import * as z from "zod/mini";
import { readState, writeState } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { fetchByEnvironment } from "../network/fetch.ts";
import { OTHER_KEY, PIN } from "../network/pin.ts";
import { errnoOf, Failure, messageOf, usage } from "../protocol/failure.ts";
import { errorReplySchema } from "../protocol/report.ts";
import { parseJson } from "../protocol/text.ts";

export const connectionSchema = z.object({
  url: z.string(),
  token: z.string(),
  /** Of a dashboard that has a certificate of its own. */
  pin: z.optional(z.string()),
  /** Of a guest: the id that its token is for, whatever id this machine had before. */
  guestId: z.optional(z.string()),
});

export type Connection = z.infer<typeof connectionSchema>;

const connectionPath = (home: Home) => path.join(home.stateDir, "dashboard.json");

export function readConnection(home: Home): Connection | null {
  return readState(connectionPath(home), connectionSchema);
}

export function requireConnection(home: Home): Connection {
  const connection = readConnection(home);
  if (connection) return connection;
  throw new Failure("not-connected", {
    message: "This machine is not connected to a dashboard.",
    remedy: "Run the line from the dashboard's Machines page here.",
  });
}

export function writeConnection(home: Home, connection: Connection): void {
  writeState(connectionPath(home), connection, { durable: true });
}

/** A pin follows the URL as its fragment, so that no one can copy the one without the other. */
export function parseDashboardAddress(typed: string): Omit<Connection, "token"> {
  const remedy = "Copy the address from a line of the dashboard's Machines page.";
  const url = /^https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : null;
  if (!url || url.username !== "" || url.password !== "")
    throw usage(
      "The dashboard's address must be an http:// or https:// URL without a password.",
      remedy,
    );
  const pin = url.hash.slice(1) || undefined;
  if (pin !== undefined && (url.protocol !== "https:" || !PIN.test(pin)))
    throw usage(
      "After # must come the whole pin of the dashboard's key, and only with https://.",
      remedy,
    );
  return { url: url.origin, pin };
}

export interface DashboardReply {
  status: number;
  body: Buffer;
}

interface Call {
  json?: unknown;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

/** POSTs `json`, or GETs without it. Throws `dashboard-unreachable`; any status is a reply. */
export async function callDashboard(
  { url, token, pin }: Connection,
  route: string,
  { json, headers, timeoutMs = 5000 }: Call = {},
): Promise<DashboardReply> {
  try {
    const request: RequestInit = {
      method: json === undefined ? "GET" : "POST",
      headers: { ...headers, authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: json === undefined ? null : JSON.stringify(json),
      // A proxy's sign-in page must not pass for the dashboard's answer.
      redirect: "manual",
      signal: AbortSignal.timeout(timeoutMs),
    };
    const response = await fetchByEnvironment(url.replace(/\/+$/, "") + route, request, pin);
    return { status: response.status, body: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    if ([OTHER_KEY, "DEPTH_ZERO_SELF_SIGNED_CERT"].includes(errnoOf(cause) ?? "")) {
      throw new Failure("dashboard-unreachable", {
        message: `The server at ${url} has a key that this machine does not know as the dashboard's, so nothing was sent.`,
        remedy:
          "If the dashboard has a new key, get a new line from its Machines page and run it here.",
        cause,
      });
    }
    throw new Failure("dashboard-unreachable", {
      message: `The dashboard at ${url} did not answer: ${messageOf(cause)}.`,
      remedy: "Check that it is running, and that this machine can reach that address.",
      cause,
    });
  }
}

/** The reply's content if it is a success of the expected shape. Throws `dashboard-refused`. */
export function readReply<Value>(
  { status, body }: DashboardReply,
  schema: z.ZodMiniType<Value>,
): Value {
  const json = parseJson(body.toString("utf8"));
  const parsed = schema.safeParse(json);
  if (status >= 200 && status < 300 && parsed.success) return parsed.data;
  const said = errorReplySchema.safeParse(json).data?.error.message;
  throw new Failure("dashboard-refused", {
    message: `The dashboard answered ${status}${said ? `: ${said}` : ", but not as memkeep does."}`,
    remedy:
      "Check the address, or get a new line from the dashboard's Machines page and run it here.",
  });
}
