import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import type * as NextServer from "next/dist/server/lib/start-server.js";
import { settings } from "../settings.ts";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/**
 * Next's standalone build, as a handler. Its own server.js would own the socket, and then nothing
 * could tell a request's true peer. This does what that file does, short of listening.
 */
export async function loadPages(): Promise<Handler> {
  const { distDir, host, port } = settings();
  const dir = path.join(distDir, "web");
  const built = readFileSync(path.join(dir, ".next/required-server-files.json"), "utf8");
  Object.assign(process.env, {
    NODE_ENV: "production",
    NEXT_TELEMETRY_DISABLED: "1",
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(
      (JSON.parse(built) as { config: unknown }).config,
    ),
  });
  process.chdir(dir);
  const require = createRequire(path.join(dir, "server.js"));
  require("next");
  const next = require("next/dist/server/lib/start-server") as typeof NextServer;
  const options = { dir, port, hostname: host, isDev: false, onDevServerCleanup: undefined };
  return (await next.getRequestHandlers(options)).requestHandler;
}
