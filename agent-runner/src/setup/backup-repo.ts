/** Getting an agent a repo that only its owner can read. */
import type { Remote } from "../git/remote.ts";
import { probeAnonymousRead } from "../hosts/exposure.ts";
import { openGitHub, type GitHub, type RepoName } from "../hosts/github/api.ts";
import { issueKey, KEY_LOSS_WARNING } from "../hosts/github/deploy-key.ts";
import {
  chooseRepoName,
  ensurePrivateRepo,
  findOwnRepo,
  fullNameOf,
  remoteWithToken,
  requireOwner,
} from "../hosts/github/repos.ts";
import { remoteOf } from "../hosts/transport.ts";
import { fine, warning, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { Failure, usage } from "../protocol/failure.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { parseRemoteWish } from "./agent-plan.ts";
import { requireWriteAccess } from "./credentials.ts";

const PLACEHOLDER = "{agent}";

/** A repo to back up into. Finding it changes nothing. */
export interface Destination {
  label: string;
  /** Null for a repo that is still to be created. */
  found: { url: string; reader: Remote } | null;
  /** Makes the repo and this machine's key, or as much of that as is still to do. */
  make(): Promise<{ url: string; checks: Check[] }>;
}

export async function refusePublicRepo(remote: string): Promise<Check[]> {
  const shown = withoutCredentials(remote);
  const access = await probeAnonymousRead(remote);
  if (access === "readable") {
    throw new Failure("remote-exposed", {
      message: `Anyone can read ${shown} without signing in.`,
      remedy: "Make the repo private, then run this again.",
    });
  }
  if (access === "refused") return [];
  return [
    warning("privacy", `Whether ${shown} is private could not be checked.`, "Make sure it is."),
  ];
}

/** A repo that the owner has made. */
export async function atAddress(home: Home, reader: Remote): Promise<Destination> {
  const { url } = reader;
  const checks = await refusePublicRepo(url);
  await requireWriteAccess(home, reader);
  const make = () => Promise.resolve({ url, checks });
  return { label: withoutCredentials(url), found: { url, reader }, make };
}

/** The token reads a repo that exists, so that no key is added to one that turns out to hold something else. */
export async function onGitHub(
  home: Home,
  github: GitHub,
  agent: string,
  name: RepoName,
): Promise<Destination> {
  const [label, found] = [fullNameOf(name), await findOwnRepo(github, name)];
  const make = async () => {
    const { repo, isNew } = await ensurePrivateRepo(github, name);
    if (!found && !isNew) {
      const message = `${label} was created by something else just now, so it got no key.`;
      throw new Failure("remote-busy", { message, remedy: "Run this again." });
    }
    const checks = [
      fine("repo", `${isNew ? "Created" : "Found"} ${fullNameOf(repo)}, which is private.`),
      fine("deploy key", "It opens that repo alone. The host's key is pinned."),
      KEY_LOSS_WARNING,
    ];
    return { url: await issueKey(home, github, { agent, repo }), checks };
  };
  const reader = found && (await remoteWithToken(github, found));
  return { label, found: reader && { url: found.sshUrl, reader }, make };
}

/** Finds each agent a repo of its own. */
export type Supply = (agent: string) => Promise<Destination>;

export function supplyByUrl(home: Home, template: string, isSeveral: boolean): Supply {
  if (isSeveral && !template.includes(PLACEHOLDER)) {
    throw usage(
      `Each agent needs a repo of its own, so the URL must have ${PLACEHOLDER} where its name goes.`,
      `For example: git@example.com:backups/${PLACEHOLDER}.git`,
    );
  }
  return (name) => {
    const remote = parseRemoteWish(home, template.replaceAll(PLACEHOLDER, name));
    return atAddress(home, remoteOf(home, { name, remote }));
  };
}

/** `typed` is OWNER, or for a single agent OWNER/REPO. */
export async function supplyFromGitHub(
  home: Home,
  typed: string,
  isSeveral: boolean,
): Promise<Supply> {
  const { owner } = chooseRepoName(typed, "agent");
  if (isSeveral && owner !== typed)
    throw usage("Each agent's repo is named after it.", `Give only the owner: ${owner}`);
  const github = await openGitHub();
  if (isSeveral) await requireOwner(github, owner);
  return (agent) => onGitHub(home, github, agent, chooseRepoName(typed, agent));
}
