/** `add` for an agent that is to be encrypted, or to change its repo. */
import fs from "node:fs";
import path from "node:path";
import {
  carryHistory,
  fetchHistory,
  findFreeHead,
  formerReposOf,
  liftMark,
  markMoved,
  requireBackupAt,
} from "../backup/move.ts";
import { mayCarry } from "../backup/purge-undone.ts";
import { findLeftRemote, loadState, writeStoredState } from "../backup/state.ts";
import { findConfig, type AgentConfig } from "../config/config.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { remoteOf } from "../hosts/transport.ts";
import { warning } from "../machine/check.ts";
import { readIfPresent, writeAtomically } from "../machine/files.ts";
import { type Home, agentStateDir } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import { membershipOf, readMembership } from "../machine/membership.ts";
import { usage } from "../protocol/failure.ts";
import { branchOf, isSamePlace, withoutCredentials } from "../protocol/remote-url.ts";
import { listSome, shellCommand } from "../protocol/text.ts";
import { readRuns } from "../reporting/run-log.ts";
import type { BackupRemote } from "../repository/transfer.ts";
import { printChecks } from "../terminal/check-view.ts";
import { print } from "../terminal/output.ts";
import { inviteAgain, listOtherMembers } from "./encryption.ts";
import { saveAgent } from "./register.ts";

export const moveCommand = (agent: string) =>
  shellCommand("memkeep", "add", agent, "--encrypt", "--remote", "NEW_EMPTY_REPO_URL");

const needsNewRepo = ({ name }: AgentConfig) =>
  usage(
    `The repo of ${name} holds its notes in the clear, and always will, so an encrypted backup needs a new one.`,
    `Run: ${moveCommand(name)}, or give --create OWNER/NEW_REPO.`,
  );

/** The way to the old repo, with a copy in `dir` of the key that a new repo's will replace. */
function keepTransport(home: Home, before: AgentConfig, dir: string): BackupRemote {
  const transport = remoteOf(home, before);
  if (!transport.deployKey) return transport;
  const deployKey = { key: `${dir}/key`, knownHosts: `${dir}/known-hosts` };
  for (const part of ["key", "knownHosts"] as const)
    writeAtomically(deployKey[part], readIfPresent(transport.deployKey[part]) ?? "");
  return { ...transport, deployKey };
}

/** An agent's config. A shared one has the remote that it last used, so that an edit of the file is moved as any other. */
export function findLastUsed(home: Home, name: string) {
  const config = findConfig(home, name);
  if (!config || !readMembership(home, name)) return config;
  const left = findLeftRemote({ home, machine: readMachine(home), config });
  return { ...config, remote: left ?? config.remote };
}

/** Where the agent is to go. The remote is null for a repo that is still to be created. */
type Goal = Pick<AgentConfig, "encryption"> & { remote: string | null };

const isEncrypting = (before: AgentConfig, goal: Goal) => !before.encryption && !!goal.encryption;

export const isMove = (before: AgentConfig, goal: Goal) =>
  isEncrypting(before, goal) || goal.remote === null || !isSamePlace(before.remote, goal.remote);

/** From a repo of its own, an agent otherwise starts its history anew, unless that would leave others or their changes behind. */
const alwaysCarries = (before: AgentConfig, goal: Goal) =>
  isEncrypting(before, goal) || (!!branchOf(before.remote) && isMove(before, goal));

const warnOf = ({ remote }: { remote: string }, text: string) =>
  print(["yellow", "warning"], ` ${withoutCredentials(remote)} ${text}`);

function printMove(before: AgentConfig, after: AgentConfig, isWhole: boolean, isMarked: boolean) {
  const [from, to] = [before.remote, after.remote].map(withoutCredentials);
  if (isWhole)
    print(`The history of ${before.name} is now in ${to}${after.encryption ? ", encrypted" : ""}.`);
  else if (isMarked) print(`${from} is now marked as moved, and keeps its history.`);
  if (isWhole && branchOf(before.remote) && isMarked)
    print(
      `${from} now holds only a mark. The host keeps what it replaced until its next clean-up.`,
    );
  else if (isWhole && branchOf(before.remote))
    warnOf(
      before,
      "may still hold the history. If it is not the new place under another name, delete that branch, and not the repo.",
    );
  else if (isEncrypting(before, after))
    warnOf(
      before,
      "still holds it in the clear. Delete that repo once a restore from the new one has worked.",
    );
  if (!isMarked)
    print(`${from} is not marked as moved, so an old copy of this machine would still push to it.`);
}

/** The other machines have the old address in their configs, and guests in their invitations. */
function listLeftBehind(home: Home, { name, remote }: AgentConfig, isMarked: boolean) {
  const fate = isMarked
    ? "so its backups stop"
    : "and nothing stops it there. Unless both lead to one repo, its notes no longer reach this machine";
  const follow = shellCommand("memkeep", "add", name, "--remote", withoutCredentials(remote));
  return listOtherMembers(home, name).map((member) =>
    warning(
      "members",
      `"${member.name}" still has the old address, ${fate}.`,
      member.role === "member"
        ? `On that machine, run: ${follow}`
        : `It needs a new invitation. Run: ${inviteAgain(name, member)}`,
    ),
  );
}

function warnOfLostText({ name, remote }: AgentConfig) {
  const from = withoutCredentials(remote);
  const command = shellCommand(
    "memkeep",
    "restore",
    name,
    "--lost",
    "--set-aside",
    "--remote",
    from,
  );
  const message = `A loss is open, and the lost text stays in ${from}.`;
  printChecks([warning("loss", message, `To bring it back, run: ${command}`)]);
}

function warnOfHeld(home: Home, before: AgentConfig) {
  const held =
    readRuns(home, before.name, 1)[0]?.held.filter(({ reason }) => reason !== "loss") ?? [];
  if (held.length === 0) return;
  const names = listSome(held.map((each) => each.path));
  warnOf(
    before,
    `has the only backup of what is held: ${names}. Keep that repo until the hold has ended.`,
  );
}

/** Records the repo that is left, if it `keepsHistory`. Returns those from before it. */
function noteMove(home: Home, before: AgentConfig, after: AgentConfig, keepsHistory: boolean) {
  const record = formerReposOf(home, before.name);
  const earlier = (record.read() ?? []).filter(({ remote }) => !isSamePlace(remote, after.remote));
  const left = { remote: withoutCredentials(before.remote), isPlain: !before.encryption };
  record.write(
    keepsHistory && !isSamePlace(before.remote, after.remote) ? [...earlier, left] : earlier,
  );
  return earlier;
}

/**
 * `settleRepo` makes the new repo ready, which may take away the key to the old one. The lock keeps a
 * run from pushing to the old one meanwhile. With `mustRun`, the caller backs up at once, since the old repo takes no more.
 */
export function moveAgent(
  home: Home,
  before: AgentConfig,
  goal: Goal,
  settleRepo: () => Promise<AgentConfig>,
): Promise<{ config: AgentConfig; mustRun?: boolean | undefined }> {
  const agent = { home, machine: readMachine(home), config: before };
  const keys = path.join(agentStateDir(home, before.name), "former-key");
  const encrypts = isEncrypting(before, goal);
  return withAgentLock(home, before.name, async () => {
    const fetched = await fetchHistory(agent, encrypts);
    const mark = fetched && "movedTo" in fetched ? fetched : null;
    const history = fetched && "commit" in fetched ? fetched : null;
    if (history && goal.remote !== null && isSamePlace(goal.remote, before.remote))
      throw needsNewRepo(before);
    const isShared = !!membershipOf(agent);
    const mustCarry = alwaysCarries(before, goal) || isShared || history?.hasWaiting;
    const isTainted = !!history && !!mustCarry && !(await mayCarry(agent, history));
    const transport = keepTransport(home, before, keys);
    const config = await settleRepo();
    if (!isMove(before, config)) return { config };
    const { seen, lost } = loadState(agent);
    if (mark && isShared) await requireBackupAt({ ...agent, config }, mark.movedTo);
    // No other machine can have moved an agent on that is not shared, while its repo is still in use.
    const isReturn = (movedTo: string) =>
      !mark &&
      (isSamePlace(movedTo, resolveRemote(before.remote)) || (!isShared && !!history?.tip));
    await liftMark(agent, config, isReturn);
    // A mark must not lead to a mistyped address.
    const free = mustCarry ? null : await findFreeHead({ ...agent, config }).catch(() => null);
    // A repo with the same tip may be the old one under a new name, which only carrying finds out.
    const carries = mustCarry ? !isTainted : !!history && free?.commit === history.commit;
    const carried = history && carries ? await carryHistory(agent, config, history.commit) : null;
    const [tip, isWhole] = [history?.tip ?? null, !!carried?.isWhole];
    const isReplaced = !!branchOf(before.remote) && (carried?.isWhole ?? true);
    // The mark comes before the config, so that a crash leaves an agent that is stopped, and not one that pushes in the clear.
    const isMarked =
      !isSamePlace(config.remote, before.remote) &&
      (carried ? !carried.mayBeSamePlace : encrypts || (!!free && !!tip)) &&
      (await markMoved(agent, transport, config, { tip, isReplaced }).catch(() => false));
    const mustRun = carries || isMarked;
    await saveAgent(home, config);
    if (carried) carried.keepState();
    // Otherwise the new remote would pass for an edit of the config.
    else if (isShared) writeStoredState(home, config.name, loadState({ ...agent, config }));
    const earlier = noteMove(home, before, config, !(isMarked && isReplaced));
    if (mark) return { config, mustRun };
    if (history) printMove(before, config, isWhole, isMarked);
    for (const { remote } of encrypts ? earlier.filter(({ isPlain }) => isPlain) : [])
      warnOf({ remote }, "is an earlier repo of this agent, and holds its notes in the clear too.");
    if (!carried && lost.length > 0) warnOfLostText(before);
    if (!carried && history) warnOfHeld(home, before);
    if (isTainted)
      print(
        `The history has purged text, so it is set aside on this machine. To return it, run ${shellCommand("memkeep", "purge", before.name)}, and then ${shellCommand("memkeep", "put-back", before.name)}.`,
      );
    if (seen && !history?.tip)
      warnOf(before, "does not give this agent's backup. Any change that only it has stays there.");
    // Encrypting has told them already that they have no key.
    if (isShared && !encrypts) printChecks(listLeftBehind(home, config, isMarked));
    return { config, mustRun };
  }).finally(() => fs.rmSync(keys, { recursive: true, force: true }));
}
