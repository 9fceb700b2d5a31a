/** Runs the git commands that talk to a remote: with whose settings and key, and by which port. */
import { LIMITS } from "../protocol/limits.ts";
import { parseRemote, splitRemote } from "../protocol/remote-url.ts";
import { shellWord } from "../protocol/text.ts";
import type { ConfigEntry } from "./environment.ts";
import { runGit, type GitOptions, type GitResult } from "./process.ts";
import {
  GITHUB_ON_443,
  isGitHubOn22,
  keyedSshCommand,
  readSshSettings,
  viaPort443,
  type DeployKey,
} from "./ssh.ts";
import { readTransportConfig, rewriteUrl, withoutIdentity, withUserConfig } from "./user-config.ts";

/** A remote, and how to reach it. */
export interface Remote extends Pick<
  GitOptions,
  "config" | "env" | "idleTimeoutMs" | "patience" | "onProgress"
> {
  /** It may name a branch: see protocol/remote-url.ts. */
  url: string;
  /** Take credentials, proxies and the like from the user's git config. Off by default. */
  userConfig?: boolean;
  /** Offer no credential of any kind. */
  isAnonymous?: boolean;
  /** What a fetch asks the remote to leave out, as git's `--filter` spells it. A remote need not do so. */
  filter?: string;
  /** Sign in over SSH with this key alone. */
  deployKey?: DeployKey | undefined;
  /** Where a recent look has shown its branch. A repo that has fetched that commit needs no connection. */
  listed?: string | undefined;
}

/** Stands for the remote in a command, so that its URL is in no process list. */
export const REMOTE_NAME = "memkeep";
const UPLOAD_PACK = `remote.${REMOTE_NAME}.uploadpack`;

/** With another HOME, curl does not sign in from ~/.netrc. Nor may it show a client certificate. */
const ANONYMOUS_ENVIRONMENT = {
  HOME: "/nonexistent",
  GIT_SSL_CERT: undefined,
  GIT_SSL_KEY: undefined,
};

/** The URL that git will use, and the user's settings that count for it. */
async function chooseRoute({ url: remote, userConfig, isAnonymous, deployKey }: Remote) {
  const url = splitRemote(remote).repo;
  const settings = userConfig ? await readTransportConfig(url) : [];
  if (isAnonymous) return { url, settings: withoutIdentity(settings) };
  if (!deployKey || parseRemote(url)?.protocol !== "ssh") {
    return { url, settings: [...settings, ...settingsForOwnDisk(url, settings)] };
  }
  // A rule that turns SSH into HTTPS would leave the key unused.
  const rewritten = rewriteUrl(url, settings);
  return {
    url: parseRemote(rewritten)?.protocol === "ssh" ? rewritten : url,
    settings: [],
    deployKey,
  };
}

/** The far end of a remote on this disk inherits no settings, and must know whose repos to trust. */
function settingsForOwnDisk(url: string, settings: ConfigEntry[]): ConfigEntry[] {
  const isLocal = parseRemote(rewriteUrl(url, settings))?.protocol === "file";
  if (!isLocal) return [];
  const uploadPack = "git -c uploadpack.allowFilter=true upload-pack";
  if (!settings.some(([key]) => key === "safe.directory")) return [[UPLOAD_PACK, uploadPack]];
  return [
    [UPLOAD_PACK, withUserConfig(uploadPack)],
    [`remote.${REMOTE_NAME}.receivepack`, withUserConfig("git receive-pack")],
  ];
}

function usersSshCommand(settings: ConfigEntry[]): string {
  const { GIT_SSH_COMMAND, GIT_SSH } = process.env;
  const configured = settings.findLast(([key]) => key === "core.sshcommand")?.[1];
  return GIT_SSH_COMMAND || configured || shellWord(GIT_SSH || "ssh");
}

const NO_CONNECTION =
  /^(ssh: connect to host|kex_exchange_identification:|Connection (timed out during banner|(closed|reset) by \S+ port))/m;

const foundNoSshServer = ({ status, stderr, timedOut }: GitResult) =>
  status !== 0 && (NO_CONNECTION.test(stderr) || (timedOut && stderr === ""));

/** Once port 443 was needed, the later transfers of this process do not wait for port 22 first. */
let wasPort443Needed = false;

/** A clone reads no remote's settings, so it is told them. */
function cloneSource(url: string, settings: ConfigEntry[]): string[] {
  const uploadPack = settings.find(([key]) => key === UPLOAD_PACK)?.[1];
  return [...(uploadPack ? [`--upload-pack=${uploadPack}`] : []), "--", url];
}

/**
 * A command names the remote as REMOTE_NAME, or is handed the words that name it to a clone. A non-zero
 * exit is a result.
 */
export async function runTransfer(
  remote: Remote,
  args: string[] | ((source: string[]) => string[]),
): Promise<GitResult> {
  const { url, settings, deployKey } = await chooseRoute(remote);
  // Git would otherwise store these in the repo, and from then on fetch whatever any command misses.
  const partial = remote.filter && {
    [`remote.${REMOTE_NAME}.promisor`]: "true",
    [`remote.${REMOTE_NAME}.partialCloneFilter`]: remote.filter,
  };
  const run = (sshCommand?: string) =>
    runGit(Array.isArray(args) ? args : args(cloneSource(url, settings)), {
      idleTimeoutMs: LIMITS.transferIdleSeconds * 1000,
      ...remote,
      baseConfig: settings,
      config: { ...remote.config, ...partial, [`remote.${REMOTE_NAME}.url`]: url },
      env: {
        ...remote.env,
        ...(remote.isAnonymous && ANONYMOUS_ENVIRONMENT),
        ...(sshCommand && { GIT_SSH_COMMAND: sshCommand, GIT_SSH_VARIANT: "ssh" }),
      },
    });
  const address = parseRemote(rewriteUrl(url, settings));
  if (address?.protocol !== "ssh") return run();

  const keyed = deployKey && { deployKey, route: readSshSettings(address) };
  const hasOtherPort = () => isGitHubOn22(keyed?.route ?? readSshSettings(address));
  const asConfigured = () => run(keyed && keyedSshCommand(keyed.deployKey, keyed.route));
  const onPort443 = () =>
    run(
      keyed
        ? keyedSshCommand(keyed.deployKey, { ...keyed.route, ...GITHUB_ON_443 })
        : viaPort443(usersSshCommand(settings)),
    );

  const startsOn443 = wasPort443Needed && hasOtherPort();
  const first = await (startsOn443 ? onPort443() : asConfigured());
  if (!foundNoSshServer(first) || !hasOtherPort()) return first;
  const second = await (startsOn443 ? asConfigured() : onPort443());
  if (foundNoSshServer(second)) return first;
  wasPort443Needed = !startsOn443;
  return second;
}
