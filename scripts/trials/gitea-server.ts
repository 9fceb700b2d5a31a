/** A real Gitea on loopback, with one user, in a scratch folder. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { until } from "../../test/support/dashboard.ts";
import { freePort } from "../../test/support/port.ts";
import { makeKey } from "../../test/support/sshd.ts";
import { handOver, ScratchUser } from "./user.ts";

export const OWNER = "owner";

function settingsFor(dir: string, httpPort: number, sshPort: number): string {
  return `WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${httpPort}
ROOT_URL = http://127.0.0.1:${httpPort}/
OFFLINE_MODE = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_DOMAIN = 127.0.0.1
SSH_PORT = ${sshPort}
SSH_LISTEN_HOST = 127.0.0.1
SSH_LISTEN_PORT = ${sshPort}
SSH_SERVER_HOST_KEYS = ${dir}/host-key
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[actions]
ENABLED = false
`;
}

export async function startGitea(program: string) {
  // Gitea refuses to run as root.
  const user = new ScratchUser();
  const [httpPort, sshPort] = [await freePort(), await freePort()];
  const settings = path.join(user.home, "app.ini");
  fs.writeFileSync(settings, settingsFor(user.home, httpPort, sshPort));
  const hostKey = makeKey(path.join(user.home, "host-key"));
  handOver(user.home);

  const gitea = (...args: string[]) => user.run(program, "--config", settings, ...args);
  const admin = (verb: string, ...args: string[]) =>
    gitea("admin", "user", verb, "--username", OWNER, ...args);
  await gitea("migrate");
  const email = `--email=${OWNER}@example.invalid`;
  await admin("create", email, "--random-password", "--must-change-password=false");
  const issueToken = (scopes: string) =>
    admin("generate-access-token", `--token-name=${randomUUID()}`, `--scopes=${scopes}`, "--raw");
  const token = await issueToken("all");

  const server = spawn(program, ["--config", settings, "web"], user.spawnOptions);
  process.on("exit", () => server.kill("SIGKILL"));
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));
  const httpUrl = `http://127.0.0.1:${httpPort}`;
  await until(
    async () => (await fetch(`${httpUrl}/api/healthz`).catch(() => null))?.ok,
    () => `Gitea to start:\n${log}`,
  );

  return {
    version: await user.run(program, "--version"),
    httpUrl,
    sshUrl: `ssh://git@127.0.0.1:${sshPort}`,
    knownHost: `[127.0.0.1]:${sshPort} ${hostKey}\n`,
    token,
    issueToken,
    async api<Reply>(method: string, route: string, body?: object): Promise<Reply> {
      const reply = await fetch(`${httpUrl}/api/v1${route}`, {
        method,
        headers: { authorization: `token ${token}`, "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      const text = await reply.text();
      if (!reply.ok) throw new Error(`${method} ${route} answered ${reply.status}: ${text}`);
      return JSON.parse(text || "null") as Reply;
    },
    async stop(): Promise<void> {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
  };
}
