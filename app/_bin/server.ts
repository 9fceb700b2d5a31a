import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { errnoOf, messageOf } from "memkeep/protocol/failure";
import { ROUTES } from "memkeep/protocol/report";
import { postReport } from "../_features/fleet/reports-api.ts";
import { logError } from "../_server/log.ts";
import { Refusal } from "../_server/refusal.ts";
import { applySettings, settings } from "../_server/settings.ts";
import { type Handler, loadPages } from "./pages.ts";
import { peerFinder } from "./peer.ts";
import { createSecureServer, loadCertificate } from "./tls.ts";

function isReport({ method, url }: IncomingMessage): boolean {
  return method === "POST" && url === ROUTES.reports;
}

/** The one busy route, served without Next, whose routing costs more than storing a report. */
const serveReport: Handler = async (request, response) => {
  const reply = await postReport({
    headers: { get: (name) => request.headers[name]?.toString() ?? null },
    // A body that is refused half way must leave the socket open for the refusal.
    body: request.iterator({ destroyOnReturn: false }),
  });
  request.resume();
  response.statusCode = reply.status;
  reply.headers.forEach((value, name) => response.setHeader(name, value));
  response.end(await reply.text());
};

/** Longer than a proxy keeps an idle connection, so that it never reuses one that is closing. */
const KEEP_ALIVE_MS = 75_000;

async function listen(server: Server): Promise<void> {
  const { host, port } = settings();
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const setting = ["EADDRINUSE", "EACCES"].includes(errnoOf(cause) ?? "")
      ? "PORT"
      : "MEMKEEP_HOST";
    const message = `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}. Set another ${setting}.`;
    throw new Refusal(message, { cause });
  }
  applySettings({ ...settings(), port: (server.address() as AddressInfo).port });
}

export async function serve(): Promise<Server> {
  const peerOf = peerFinder(settings().trustedProxies);
  const [tls, options] = [await loadCertificate(Date.now()), { keepAliveTimeout: KEEP_ALIVE_MS }];
  const server = tls ? createSecureServer({ ...options, ...tls }) : createServer(options);
  const pages = listen(server).then(() => loadPages(server));

  const handle: Handler = async (request, response) => {
    // From here on this header is one address, and true.
    request.headers["x-forwarded-for"] = peerOf(request);
    if (isReport(request)) return serveReport(request, response);
    const servePage = await pages;
    await servePage(request, response);
  };
  server.on("request", (request, response) => {
    handle(request, response).catch((error: unknown) => {
      logError("A request failed", error);
      response.destroy();
    });
  });
  await pages;
  return server;
}
