/** The common repo: reaching it, what it holds, and its default branch. */
import { withFreshClone } from "../backup/fresh-clone.ts";
import { commitTree } from "../backup/own-push.ts";
import { pushCommit } from "../backup/remote.ts";
import { ordinaryRequest } from "../backup/request.ts";
import { newAgentConfig, readValidConfigs } from "../config/config.ts";
import { listRefs, type Remote } from "../git/remote.ts";
import { toRawPath } from "../git/repo-path.ts";
import { blobId, MODE, type Tree } from "../git/tree.ts";
import { remoteOf } from "../hosts/transport.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { README_PATH } from "../protocol/encryption.ts";
import { Failure } from "../protocol/failure.ts";
import {
  COMMON_MANIFEST,
  formatJson,
  isCommonManifest,
  MANIFEST_PATH,
} from "../protocol/manifest.ts";
import { listMembers } from "../protocol/members.ts";
import { AGENT_BRANCHES, onBranch, withoutCredentials } from "../protocol/remote-url.ts";
import { isStarter } from "../repository/history.ts";
import { readMembersFile } from "../repository/signed.ts";

const README = `# Agents' backups, by memkeep

Each branch \`agents/NAME\` holds the notes of one agent, with all their history. Do not merge or delete them.

To bring an agent to a new machine:

    memkeep restore NAME --remote 'URL#branch=agents/NAME' --take-over

Or with git alone, into the folder \`notes\`:

    git clone --single-branch --branch agents/NAME URL notes

An encrypted agent's branch has a README of its own.
`;

/** Stands for any agent of the repo, where only the repo matters. */
export const ANY_AGENT = { name: "init", branch: `${AGENT_BRANCHES}any` };

/** The way to the repo as a whole, with the key that its agents have in common. */
export const wayTo = (home: Home, url: string): Remote => ({
  ...remoteOf(home, { name: ANY_AGENT.name, remote: onBranch(url, ANY_AGENT.branch) }),
  url,
});

export async function listBranches(remote: Remote): Promise<string[]> {
  const refs = await listRefs(remote, "refs/heads/*");
  return [...refs.keys()].map((ref) => ref.slice("refs/heads/".length));
}

/** Whether the repo still lacks its README. Throws if it holds anything but agents' branches. */
export function needsReadme(home: Home, remote: Remote, branches: string[]): Promise<boolean> {
  return withFreshClone(home, remote, async (repo, { commit, branch }) => {
    const manifest = commit && (await repo.findBlob(`${commit}:${MANIFEST_PATH}`));
    if (isCommonManifest(String(manifest)) || branch.startsWith(AGENT_BRANCHES)) return false;
    const isAlone = branches.every((name) => name === branch || name.startsWith(AGENT_BRANCHES));
    if (isAlone && (commit === null || (await isStarter(repo, commit)))) return true;
    throw new Failure("remote-foreign", {
      message: `${withoutCredentials(remote.url)} holds something other than the branches of memkeep init. Nothing was uploaded.`,
      remedy: "Name an empty repo with --remote URL, or a new one with --create OWNER/REPO.",
    });
  });
}

/** The README is pushed before any agent's branch, because a host makes the first branch that it gets its default. */
export function pushReadme(home: Home, url: string): Promise<void> {
  const [transport, config] = [wayTo(home, url), newAgentConfig(ANY_AGENT.name, url)];
  const request = { ...ordinaryRequest({ home, machine: readMachine(home), config }), transport };
  return withFreshClone(home, transport, async (repo, head) => {
    const tree: Tree = head.commit ? await repo.readTree(head.commit) : new Map<never, never>();
    const files = { [README_PATH]: README, [MANIFEST_PATH]: formatJson(COMMON_MANIFEST) };
    const contents = Object.entries(files).map(([path, text]) => {
      const content = Buffer.from(text);
      tree.set(toRawPath(path), { mode: MODE.file, id: blobId(content) });
      return content;
    });
    const commit = await commitTree(request, repo, { parent: head.commit, tree, contents });
    if ((await pushCommit(request, repo, commit, head)).head.commit === commit) return;
    const message = `${withoutCredentials(url)} has changed meanwhile. No notes were uploaded.`;
    throw new Failure("remote-busy", { message, remedy: "Run this again." });
  });
}

export interface Neighbour {
  name: string;
  remote: string;
  /** Its writer, or each member if it is shared. */
  machines: { id: string; name: string }[];
  isEncrypted: boolean;
  isSetup: boolean;
  isRemoved: boolean;
  leftOut: string[];
  /** Its branch has only the mark that says so. */
  hasMovedToEncrypted: boolean;
}

/** The agents that other machines have on these branches. Their clones last only while they are read. */
export async function listNeighbours(home: Home, reader: Remote, url: string, branches: string[]) {
  const keyring = { identities: [], isRequired: false, mayStayLocked: true };
  const neighbours: Neighbour[] = [];
  for (const branch of branches.filter((name) => name.startsWith(AGENT_BRANCHES))) {
    const remote = { ...reader, url: onBranch(reader.url, branch), keyring };
    // A branch that cannot be read is no obstacle, and its name stays taken.
    const { found, chain = [] } =
      (await withFreshClone(home, remote, async (repo, { commit, locked }) => ({
        found: commit ? await repo.readManifest(commit) : locked,
        chain: commit ? (await readMembersFile(repo, commit))?.chain : undefined,
      })).catch(() => null)) ?? {};
    if (!found || found.machine.id === readMachine(home).id) continue;
    const { agent, machine, encryption } = found;
    const members = listMembers(chain).flatMap(({ role, machineId: id, name }) =>
      role === "member" && id && id !== machine.id ? { id, name } : [],
    );
    // The mark of an agent that has moved to another repo still names the machine that moved it.
    if (readValidConfigs(home).some(({ id }) => id === agent.id)) continue;
    const inside = "rules" in found ? found : undefined;
    neighbours.push({
      name: agent.name,
      remote: onBranch(url, branch),
      machines: [machine, ...members],
      isEncrypted: !!encryption,
      isSetup: !!inside?.setup,
      isRemoved: !!inside?.isRemoved,
      leftOut: inside?.leftOut ?? [],
      hasMovedToEncrypted: inside?.movedTo !== undefined && !inside.isMovedOut,
    });
  }
  return neighbours;
}
