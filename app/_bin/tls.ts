/** The dashboard's own key and certificate, and the server that speaks with them. */
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  X509Certificate,
} from "node:crypto";
import fs from "node:fs";
import { createServer, type Server, type ServerOptions } from "node:https";
import { isIP, type Socket } from "node:net";
import { pinOf } from "memkeep/network/pin";
import { messageOf } from "memkeep/protocol/failure";
import { DAY, MINUTE } from "memkeep/protocol/time";
import { Refusal } from "../_server/refusal.ts";
import { runtime } from "../_server/runtime.ts";
import { dataPath, readOrCreate } from "../_server/seal.ts";
import { dashboardUrl, settings } from "../_server/settings.ts";

const LIFE_MS = 3650 * DAY;
const TLS_HANDSHAKE = 0x16;

/** Asked for as text, because Node 20 can deadlock while it exports a key that it has just generated. */
const makeKey = () =>
  generateKeyPairSync("ec", {
    namedCurve: "P-256",
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  }).privateKey;

async function certify(privateKey: string, names: string[], now: number): Promise<string> {
  const { default: selfsigned } = await import("selfsigned");
  const publicKey = createPublicKey(privateKey).export({ type: "spki", format: "pem" }).toString();
  const altNames = names.map((name) =>
    isIP(name) ? ({ type: 7, ip: name } as const) : ({ type: 2, value: name } as const),
  );
  const { cert } = await selfsigned.generate([{ name: "commonName", value: "memkeep" }], {
    ...{ keyType: "ec", algorithm: "sha256", keyPair: { privateKey, publicKey } },
    ...{ notBeforeDate: new Date(now - DAY), notAfterDate: new Date(now + LIFE_MS) },
    extensions: [
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames },
    ],
  });
  return cert;
}

/** Machines pin the key, so it is never replaced. A certificate is, once it has expired or lacks the address. */
async function ownCertificate(now: number): Promise<{ key: string; cert: string }> {
  const [keyFile, file] = [dataPath("tls.key"), dataPath("tls.crt")];
  const host = new URL(dashboardUrl()).hostname.replace(/^\[|\]$/g, "");
  try {
    const key = readOrCreate(keyFile, makeKey).toString();
    const known = fs.existsSync(file) && new X509Certificate(fs.readFileSync(file));
    const isGood =
      known &&
      known.checkPrivateKey(createPrivateKey(key)) &&
      Date.parse(known.validTo) > now &&
      (isIP(host) ? known.checkIP(host) : known.checkHost(host));
    if (isGood) return { key, cert: known.toString() };
    fs.rmSync(file, { force: true });
    const cert = await certify(key, [...new Set([host, "localhost", "127.0.0.1"])], now);
    return { key, cert: readOrCreate(file, () => cert).toString() };
  } catch (cause) {
    const message = `Cannot use ${keyFile} and tls.crt beside it: ${messageOf(cause)}. Restore them from a backup. If you delete tls.key instead, each machine must be connected again.`;
    throw new Refusal(message, { cause });
  }
}

/** Null where the dashboard speaks HTTP. From here on, the lines that it offers carry the pin. */
export async function loadCertificate(now: number) {
  if (!settings().hasOwnTls) return null;
  const own = await ownCertificate(now);
  const certificate = new X509Certificate(own.cert);
  runtime.tls = { pin: pinOf(certificate), fingerprint: certificate.fingerprint256 };
  return own;
}

/** A browser is sent on to HTTPS. An older runner prints the message, and keeps its reports. */
function replyToPlainHttp(request: string): string {
  const [, path] = /^GET (\/[!-~]*) /.exec(request) ?? [];
  const [, host] = /^host: *([\w.:[\]-]+)\r$/im.exec(request) ?? [];
  if (path && host && /^accept:.*text\/html/im.test(request))
    return `HTTP/1.1 307 Temporary Redirect\r\nlocation: https://${host}${path}\r\nconnection: close\r\n\r\n`;
  const message = `It now speaks HTTPS, at ${dashboardUrl()}.`;
  const body = JSON.stringify({ error: { code: "https-required", message } });
  return `HTTP/1.1 426 Upgrade Required\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n${body}`;
}

/** Node would only hang up on plain HTTP, so each connection's first byte is looked at before TLS gets it. */
export function createSecureServer(options: ServerOptions): Server {
  const server = createServer(options);
  const [startTls] = server.listeners("connection");
  return server.removeAllListeners("connection").on("connection", (socket: Socket) => {
    const hangUp = () => socket.destroy();
    socket.on("error", hangUp).setTimeout(MINUTE, hangUp);
    socket.once("readable", () => {
      const first = socket.read() as Buffer | null;
      if (first?.[0] !== TLS_HANDSHAKE)
        return socket.resume().end(replyToPlainHttp(first?.toString("latin1") ?? ""));
      socket.setTimeout(0).unshift(first);
      startTls?.call(server, socket);
    });
  });
}
