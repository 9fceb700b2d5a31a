import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { scratchDir } from "../../support/scratch.ts";

function makeCertificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(scratchDir(), name));
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, "-keyout", key!, "-out", cert!], { stdio: "ignore" });
  return { key: fs.readFileSync(key!), cert: fs.readFileSync(cert!) };
}

/**
 * An HTTPS reverse proxy on loopback. A `bare` one rewrites Host and says nothing of host or
 * protocol, as nginx does unless it is told to; a `forwarding` one says all, as Caddy does.
 */
export async function startProxy(manner: "bare" | "forwarding") {
  const server = https.createServer(makeCertificate()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const proxy = {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    target: "",
    /** What it gives as the visitor's address. */
    visitor: "192.0.2.1",
    close: () => server.close().closeAllConnections(),
  };
  server.on("request", (request, response) => {
    const told =
      manner === "bare"
        ? { host: new URL(proxy.target).host }
        : { "x-forwarded-host": request.headers.host, "x-forwarded-proto": "https" };
    const hops = [request.headers["x-forwarded-for"] ?? [], proxy.visitor].flat().join(", ");
    const headers = { ...request.headers, ...told, "x-forwarded-for": hops };
    const onward = http.request(proxy.target + request.url, { method: request.method, headers });
    onward.on("response", (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    onward.on("error", () => response.destroy());
    request.pipe(onward);
  });
  return proxy;
}
