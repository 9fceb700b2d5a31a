/** Whether a timer, with no prompt and no login session, could push to an agent's repo. */
import fs from "node:fs";
import path from "node:path";
import type { AgentConfig } from "../config/config.ts";
import { tryPush, type Remote } from "../git/remote.ts";
import { BareRepo } from "../git/repo.ts";
import { remoteOf } from "../hosts/transport.ts";
import { fine, problem, type Check } from "../machine/check.ts";
import { makePrivateDir } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand } from "../protocol/text.ts";

/** Blanks the credentials that only this shell has. launchd gives its jobs an SSH agent, and systemd does not. */
function withoutSession(remote: Remote): Remote {
  const isSessions = (name: string) =>
    /TOKEN|PASSWORD/.test(name) || (name === "SSH_AUTH_SOCK" && process.platform !== "darwin");
  const blanks = Object.keys(process.env)
    .filter(isSessions)
    .map((name) => [name, ""] as const);
  return { ...remote, env: { ...remote.env, ...Object.fromEntries(blanks) } };
}

async function probePush(home: Home, remote: Remote): Promise<Error | null> {
  makePrivateDir(home.stateDir);
  const dir = fs.mkdtempSync(path.join(home.stateDir, "probe-"));
  try {
    return await tryPush(await BareRepo.init(dir), remote);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

/** For an agent that is only planned. The usual remedies name its config, which does not exist yet. */
export async function requireWriteAccess(home: Home, remote: Remote): Promise<void> {
  const cause = await probePush(home, remote);
  if (!cause) return;
  const { code, message } = asFailure(cause);
  const remedy =
    "Make sure that this repo exists, is private, and lets this machine push without a prompt.";
  throw new Failure(code, { message, remedy, cause });
}

export async function checkCredentials(home: Home, config: AgentConfig): Promise<Check[]> {
  const [remote, shown] = [remoteOf(home, config), withoutCredentials(config.remote)];
  const failure = await probePush(home, withoutSession(remote));
  if (!failure) return [fine("credentials", `${shown} lets this machine in without a prompt.`)];
  if (await probePush(home, remote)) throw failure;
  const message = `${shown} lets in only this session's SSH agent or token, which a timer lacks.`;
  const rekey = shellCommand("memkeep", "rekey", config.name);
  return [problem("credentials", message, `Use a key without a passphrase. On GitHub: ${rekey}`)];
}
