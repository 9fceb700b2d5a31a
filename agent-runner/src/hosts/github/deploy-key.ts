/** A key that opens one repo, for one agent on one machine. */
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listHead } from "../../git/remote.ts";
import { warning } from "../../machine/check.ts";
import { makePrivateDir, writeAtomically } from "../../machine/files.ts";
import type { Home } from "../../machine/home.ts";
import { readMachine } from "../../machine/identity.ts";
import { runProgram } from "../../machine/program.ts";
import { secondsSetting } from "../../machine/settings.ts";
import { asFailure, Failure } from "../../protocol/failure.ts";
import { parseRemote } from "../../protocol/remote-url.ts";
import { deployKeyPaths, remoteOf } from "../transport.ts";
import { ask, askIfThere, type GitHub, type RepoName } from "./api.ts";
import { fullNameOf, type GitHubRepo } from "./repos.ts";

const PUBLIC_KEY = /(?:ssh|ecdsa)-\S+ [A-Za-z0-9+/]+=*/g;

export const KEY_LOSS_WARNING = warning(
  "deploy key",
  "GitHub deletes a deploy key when the token that made it is deleted or revoked.",
  "So keep that token. If it leaks, regenerate it instead. If the key is lost, run: memkeep rekey --all",
);

const publicKeysIn = (text: string): string[] => text.match(PUBLIC_KEY) ?? [];

export async function publicKeyOf(file: string): Promise<string | undefined> {
  if (!fs.existsSync(file)) return undefined;
  return publicKeysIn((await runProgram("ssh-keygen", ["-y", "-P", "", "-f", file])).stdout)[0];
}

async function generateKey(file: string): Promise<string> {
  makePrivateDir(path.dirname(file));
  fs.rmSync(file, { force: true });
  const flags = ["-q", "-t", "ed25519", "-N", "", "-C", "memkeep", "-f", file];
  const { complaint } = await runProgram("ssh-keygen", flags);
  fs.rmSync(`${file}.pub`, { force: true });
  const publicKey = await publicKeyOf(file);
  if (publicKey) return publicKey;
  throw new Failure("key-failed", {
    message: `No key could be made: ${complaint}.`,
    remedy: "Install OpenSSH's client, then run this again.",
  });
}

/** From GitHub's API, which TLS vouches for, or else from the user's own known hosts. */
async function findHostKeys(home: Home, github: GitHub, url: string): Promise<string[]> {
  const { data } = await ask("show its host keys", github.meta.get());
  const published = publicKeysIn(data.ssh_keys?.join("\n") ?? "");
  if (published.length > 0) return published;
  const address = parseRemote(url);
  const { host = "", port = null } = address?.protocol === "ssh" ? address : {};
  const lookUp = ["-F", port ? `[${host}]:${port}` : host];
  const file = path.join(home.userDir, ".ssh/known_hosts");
  const { stdout } = await runProgram("ssh-keygen", [...lookUp, "-f", file]);
  const known = publicKeysIn(stdout.replace(/^@.*$/gm, ""));
  if (known.length > 0) return known;
  throw new Failure("key-failed", {
    message: `${host} publishes no host key, and ${file} has none for it.`,
    remedy: "Connect once with ssh, check the key with its administrator, then run this again.",
  });
}

/** A new repo or key can take some seconds to reach GitHub's SSH servers. */
async function proveKey(home: Home, agent: string, url: string, key: string): Promise<void> {
  const deployKey = { ...deployKeyPaths(home, { name: agent, remote: url }), key };
  const deadline = performance.now() + secondsSetting("MEMKEEP_RETRY_SECONDS") * 1000;
  for (;;) {
    try {
      await listHead({ ...remoteOf(home, { name: agent, remote: url }), deployKey });
      return;
    } catch (cause) {
      if (performance.now() < deadline) await sleep(1000);
      else {
        throw new Failure("key-failed", {
          message: `The deploy key is on GitHub, but does not work: ${asFailure(cause).message}`,
          remedy: "Check that this machine can reach GitHub over SSH, then run this again.",
          cause,
        });
      }
    }
  }
}

const titleOf = ({ branch }: RepoName, agent: string, machine: string) =>
  `memkeep: ${branch ? "all agents" : agent} on ${machine}`;

function listKeys(github: GitHub, { owner, repo }: RepoName) {
  const listing = github.paginate(github.repos.listDeployKeys, { owner, repo, per_page: 100 });
  return ask(`list the deploy keys of ${fullNameOf({ owner, repo })}`, listing);
}

function deleteKey(github: GitHub, { owner, repo }: RepoName, id: number) {
  const request = github.repos.deleteDeployKey({ owner, repo, key_id: id });
  return askIfThere(`delete a key of ${fullNameOf({ owner, repo })}`, request);
}

/** Deletes another machine's key, and any that it has got since by `rekey`. `spared` are the keys of those who stay. */
export async function revokeKeys(
  github: GitHub,
  repo: RepoName,
  holder: {
    agent: string;
    machine: string | null;
    publicKey: string | undefined;
    spared: string[];
  },
): Promise<void> {
  for (const { id, key, title } of await listKeys(github, repo)) {
    const [publicKey = ""] = publicKeysIn(key);
    const isNamed =
      holder.machine !== null && title === titleOf(repo, holder.agent, holder.machine);
    if (publicKey === holder.publicKey || (isNamed && !holder.spared.includes(publicKey)))
      await deleteKey(github, repo, id);
  }
}

export interface KeyRequest {
  agent: string;
  repo: GitHubRepo;
  /** The SSH URL that the agent will use, if not the repo's own. */
  url?: string;
  /** Replace a key that is still good. */
  renew?: boolean;
}

/**
 * Gives the agent a working key, and pins the host's. The old key stays until the new one is proved,
 * and a key that an earlier attempt left on GitHub is taken up again. Returns the remote to use.
 */
export async function issueKey(home: Home, github: GitHub, request: KeyRequest): Promise<string> {
  const { agent, url = request.repo.sshUrl } = request;
  const { key, knownHosts } = deployKeyPaths(home, { name: agent, remote: url });
  const repo = { owner: request.repo.owner, repo: request.repo.repo };
  const hostKeys = await findHostKeys(home, github, url);
  // For any host name, because this file serves one remote, which ~/.ssh/config may reroute.
  writeAtomically(knownHosts, hostKeys.map((hostKey) => `* ${hostKey}\n`).join(""));

  const listed = await listKeys(github, repo);
  const findListed = async (file: string) => {
    const publicKey = await publicKeyOf(file);
    return listed.find((each) => publicKeysIn(each.key)[0] === publicKey);
  };
  const old = await findListed(key);
  if (old && !request.renew) {
    await proveKey(home, agent, url, key);
    return url;
  }
  const next = `${key}.next`;
  if (!(await findListed(next))) {
    const title = titleOf(request.repo, agent, readMachine(home).name);
    const wanted = { ...repo, title, key: await generateKey(next), read_only: false };
    await ask(`add a deploy key to ${fullNameOf(repo)}`, github.repos.createDeployKey(wanted));
  }
  await proveKey(home, agent, url, next);
  fs.renameSync(next, key);
  if (old) await deleteKey(github, repo, old.id);
  return url;
}
