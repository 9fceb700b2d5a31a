/** What a shared agent's commit has beyond an ordinary one: the list of members, and a signature. */
import { isDeepStrictEqual } from "node:util";
import { settingsOf } from "../config/shared-settings.ts";
import { listDiffering, put } from "../core/base.ts";
import { keepAccepted, type Vouching } from "../core/trust.ts";
import { toRawPath } from "../git/repo-path.ts";
import { blobId, MODE, type Tree } from "../git/tree.ts";
import { readAgentKey } from "../machine/agent-key.ts";
import { membershipOf, selfIn, type Membership } from "../machine/membership.ts";
import { isUserFile } from "../protocol/layout.ts";
import { machinePathOf, MANIFEST_PATH, type Manifest } from "../protocol/manifest.ts";
import {
  extendChain,
  listMembers,
  MEMBERS_PATH,
  signCommit,
  type Member,
} from "../protocol/members.ts";
import type { Sign } from "../repository/commit.ts";
import { formatMembersFile } from "../repository/signed.ts";
import { historyOf } from "./ledger.ts";
import { withOwnFiles } from "./manifest.ts";
import type { Reading } from "./read.ts";
import type { LocalAgent } from "./request.ts";

export function signerOf(agent: LocalAgent): Sign | undefined {
  const membership = membershipOf(agent);
  return membership ? (commit) => signCommit(membership, membership.serial + 1, commit) : undefined;
}

/** An invitation whose time is up loses its keys, and this machine's age key is kept current. */
export function chainToPush({ home, config }: LocalAgent, membership: Membership, nowMs: number) {
  const [{ chain }, self] = [membership, selfIn(membership)];
  if (self?.role !== "member") return chain;
  const ageKey = config.encryption && readAgentKey(home, config.name)?.recipient;
  const add = listMembers(chain)
    .filter(({ role, expiresAtMs = 0 }) => role === "invited" && expiresAtMs < nowMs)
    .map((invited): Member => ({ ...invited, role: "expired", ageKey: undefined }))
    .concat(self.ageKey === ageKey ? [] : { ...self, ageKey });
  return add.length > 0 ? extendChain(chain, membership, { add }) : chain;
}

export function putMembersFile(tree: Tree, file: Parameters<typeof formatMembersFile>[0]): Buffer {
  const content = formatMembersFile(file);
  tree.set(toRawPath(MEMBERS_PATH), { mode: MODE.file, id: blobId(content) });
  return content;
}

export interface Draft extends Omit<Vouching, "pinned"> {
  /** The agent's files, to which memkeep's own are added. */
  tree: Tree;
  manifest: Manifest;
  nowMs: number;
}

/** Adds memkeep's own files to the tree. Returns the content that the repo may lack, and whether to commit even if the tree is the tip's. */
export async function withSharedFiles(
  agent: LocalAgent,
  membership: Membership,
  { base, tip, earlier }: Reading,
  { tree, manifest, nowMs, ...vouching }: Draft,
): Promise<{ contents: Buffer[]; mustSign: boolean }> {
  // Members ignore a guest's manifest, so a guest leaves memkeep's own files as they are.
  if (selfIn(membership)?.role === "guest" && earlier) {
    for (const [path, entry] of tip) if (!isUserFile(path)) tree.set(path, entry);
    return { contents: [], mustSign: false };
  }
  const isSigned = !!base && membership.vouched?.commit === base.commit;
  const history = base && historyOf(agent.home, agent.config.name, base.repo);
  const {
    waiting = [],
    contents = [],
    vouched,
  } = history ? await keepAccepted(history, { ...vouching, pinned: membership }, tree) : {};
  const chain = chainToPush(agent, membership, nowMs);
  for (const { machineId: id } of listMembers(chain)) {
    const path = id && toRawPath(machinePathOf({ id }));
    if (path) put(tree, path, (vouched ?? tip).get(path));
  }
  contents.push(...withOwnFiles(tree, manifest, tip), putMembersFile(tree, { chain, waiting }));
  // The manifest names its writer, which alone is no reason to write.
  const manifestPath = toRawPath(MANIFEST_PATH);
  const isIdle =
    isSigned &&
    listDiffering(tree, tip).join() === manifestPath &&
    isDeepStrictEqual(settingsOf(manifest), membership.settings);
  if (isIdle) put(tree, manifestPath, tip.get(manifestPath));
  return { contents, mustSign: !isSigned };
}
