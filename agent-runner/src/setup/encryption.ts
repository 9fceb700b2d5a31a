/** Who may open an agent's backup, from flags or from questions. Nothing is written. */
import {
  type AgentConfig,
  listAgents,
  readValidConfigs,
  findLastConfig,
} from "../config/config.ts";
import { NEW_ENCRYPTION, type Encryption } from "../config/encryption.ts";
import { readAgentKey } from "../machine/agent-key.ts";
import { type Check, fine, warning } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import { asFailure, usage } from "../protocol/failure.ts";
import { listMembers, type Member } from "../protocol/members.ts";
import { isSamePlace } from "../protocol/remote-url.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { makeKeyPair } from "../repository/encrypted/age.ts";
import { print } from "../terminal/output.ts";
import { askOne, askSecret, canPrompt } from "../terminal/prompts.ts";
import { fetchDashboardKey, parseRecipient } from "./keys.ts";

export interface KeyWishes {
  recipient?: string[] | undefined;
  dashboardReads?: boolean | undefined;
}

export const needsRecoveryKey = () =>
  usage(
    "An encrypted backup needs a recovery key that is kept off this machine.",
    "Add --recipient with its public half, which age-keygen prints. On a terminal, this command makes one.",
  );

/** Returns the public half, which is all that is kept. The owner types the key back, to show that it is stored. */
export async function makeRecoveryKey(): Promise<string> {
  const { identity, recipient } = await makeKeyPair();
  print();
  print("This is the recovery key. It is shown once, and memkeep does not keep it:");
  print();
  print("    ", ["bold", identity]);
  print();
  print(
    "Store it away from this machine, as in a password manager. If the machine is lost, nothing else opens the backup.",
  );
  print("For other machines, give --recipient its public half: ", recipient);
  let question = "Type or paste it back, from where you stored it";
  while ((await askSecret(question)).replace(/\s/g, "").toUpperCase() !== identity)
    question = "That is not the key above. Type or paste it again";
  return recipient;
}

async function askForPublicKey(): Promise<string> {
  for (;;) {
    try {
      // Hidden, because the secret half is easily pasted by mistake.
      return await parseRecipient(await askSecret("Its public half, which starts with age1"));
    } catch (error) {
      if (asFailure(error).code === "cancelled") throw error;
      print("That is no public key, or it has a typo. age-keygen -y FILE prints it.");
    }
  }
}

async function askForRecoveryKey(home: Home): Promise<string> {
  const users = new Map<string, string>();
  for (const { name, encryption } of readValidConfigs(home))
    for (const key of encryption?.recoveryKeys ?? []) users.set(key, users.get(key) ?? name);
  const inUse = Array.from(users, ([key, name]) => ({
    value: key,
    label: `The one that opens ${name}`,
    hint: key,
  }));
  const fresh = { value: "new", label: "Make a new one" };
  const [first = fresh, ...rest] = [...inUse, fresh];
  const answer = await askOne("Which recovery key should open it? One can serve all your agents.", [
    first,
    ...rest,
    { value: "own", label: "One that I have" },
  ]);
  return answer === "new" ? makeRecoveryKey() : answer === "own" ? askForPublicKey() : answer;
}

/** The guided set-up's questions. */
export async function askForEncryption(home: Home): Promise<Encryption> {
  const recoveryKeys = [await askForRecoveryKey(home)];
  const mayRead =
    readConnection(home) !== null &&
    (await askOne("May the dashboard read these notes? It checks the backup either way.", [
      { value: false, label: "No", hint: "no drills, sweep, morning report or search" },
      { value: true, label: "Yes", hint: "it keeps a decrypted copy" },
    ]));
  return {
    ...NEW_ENCRYPTION,
    recoveryKeys,
    dashboardKey: mayRead ? await fetchDashboardKey(home) : undefined,
  };
}

/** Adds the keys that the flags name. The result may still lack a recovery key. */
export async function withKeyWishes(
  home: Home,
  base: Encryption,
  wishes: KeyWishes,
): Promise<Encryption> {
  const { recipient = [], dashboardReads } = wishes;
  const added = await Promise.all(recipient.map(parseRecipient));
  const dashboardKey =
    dashboardReads === undefined
      ? base.dashboardKey
      : dashboardReads
        ? await fetchDashboardKey(home)
        : undefined;
  const recoveryKeys = [...new Set([...base.recoveryKeys, ...added])].filter(
    (key) => key !== dashboardKey,
  );
  return { ...base, recoveryKeys, dashboardKey };
}

/** A key that would be lost with this machine is no recovery key. */
export function withoutOwnKeys(home: Home, agent: string, encryption: Encryption): Encryption {
  const own = [agent, ...listAgents(home)].map((name) => readAgentKey(home, name)?.recipient);
  return {
    ...encryption,
    recoveryKeys: encryption.recoveryKeys.filter((key) => !own.includes(key)),
  };
}

export interface EncryptionWishes extends KeyWishes {
  encrypt?: boolean | undefined;
  plain?: boolean | undefined;
  dryRun?: boolean | undefined;
}

/** The recovery keys that all of this machine's encrypted agents have. Null if it has no such agent. */
function findCommonKeys(home: Home): string[] | null {
  const valid = readValidConfigs(home);
  const [first, ...others] = listAgents(home).flatMap(
    (name) =>
      (valid.find((each) => each.name === name) ?? findLastConfig(home, name))?.encryption ?? [],
  );
  if (!first) return null;
  return first.recoveryKeys.filter((key) =>
    others.every((each) => each.recoveryKeys.includes(key)),
  );
}

/** For `add`. Undefined for an agent that is to be plain. */
export async function planEncryption(
  home: Home,
  { name, remote = "", encryption }: Pick<AgentConfig, "name"> & Partial<AgentConfig>,
  wishes: EncryptionWishes,
): Promise<Encryption | undefined> {
  const isRegistered = remote !== "" && listAgents(home).includes(name);
  const last = isRegistered ? null : findLastConfig(home, name);
  const former = last && isSamePlace(last.remote, remote) ? last : null;
  const base = encryption ?? former?.encryption;
  if (base && wishes.plain)
    throw usage(`${name} is encrypted, and stays so.`, "Leave out --plain.");
  const commonKeys = findCommonKeys(home);
  const isDefault = commonKeys !== null && !isRegistered && !former && !wishes.plain;
  if (!base && !wishes.encrypt && !isDefault) {
    if ((wishes.recipient ?? wishes.dashboardReads) === undefined) return undefined;
    throw usage(
      "--recipient and --dashboard-reads are about an encrypted backup.",
      "Add --encrypt.",
    );
  }
  const planned = withoutOwnKeys(
    home,
    name,
    await withKeyWishes(home, base ?? NEW_ENCRYPTION, wishes),
  );
  if (planned.recoveryKeys.length > 0) return planned;
  const canAsk = !wishes.dryRun && canPrompt();
  if (commonKeys?.length && !wishes.recipient && !(wishes.encrypt && canAsk))
    return { ...planned, recoveryKeys: commonKeys };
  if (wishes.dryRun) return planned;
  if (canAsk) return { ...planned, recoveryKeys: [await askForRecoveryKey(home)] };
  throw needsRecoveryKey();
}

export function listOtherMembers(home: Home, agent: string) {
  const membership = readMembership(home, agent);
  return membership
    ? listMembers(membership.chain).filter(({ key }) => key !== membership.key)
    : [];
}

/** The other machines, guests and invitations of a shared agent that have a key to it. */
export const listOtherOpeners = (home: Home, agent: string) =>
  listOtherMembers(home, agent).filter(({ ageKey }) => ageKey);

export function inviteAgain(agent: string, { name, role }: Member): string {
  const guest = role === "guest" ? ["--guest"] : [];
  const remove = shellCommand("memkeep", "members", agent, "--remove", name);
  return `${remove} && ${shellCommand("memkeep", "invite", agent, "--name", name, ...guest)}`;
}

/** Whoever joined while the agent was plain has no key to it. */
function warnOfLockedOut(home: Home, agent: string): Check[] {
  return listOtherMembers(home, agent).flatMap((member) => {
    if (member.ageKey) return [];
    const message = `"${member.name}" shares ${agent} and has no key, so its backups stop until it joins again.`;
    return warning(
      "members",
      message,
      `Once ${agent} is encrypted, run: ${inviteAgain(agent, member)}`,
    );
  });
}

export function describeEncryption(home: Home, config: AgentConfig): Check[] {
  if (!config.encryption) return [];
  const { recoveryKeys, dashboardKey, hasSecretGuard } = config.encryption;
  const others = listOtherOpeners(home, config.name).map(({ name }) => `, "${name}"`);
  const keys =
    recoveryKeys.length > 0 ? plural(recoveryKeys.length, "recovery key") : "a new recovery key";
  const readers = `this machine${others.join("")}${dashboardKey ? ", the dashboard" : ""} and ${keys}`;
  const guard = hasSecretGuard ? "" : " The secret guard is off.";
  const summary = fine("encryption", `Only ${readers} can open it.${guard}`);
  return [summary, ...warnOfLockedOut(home, config.name)];
}
