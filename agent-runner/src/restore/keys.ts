/** Opening an encrypted backup for a restore, and who may open it after a take-over. */
import { findLastConfig, type AgentConfig } from "../config/config.ts";
import { NEW_ENCRYPTION, type Encryption } from "../config/encryption.ts";
import { readAgentKey } from "../machine/agent-key.ts";
import type { Home } from "../machine/home.ts";
import { readMembership } from "../machine/membership.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { usage } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import { recipientOf } from "../repository/encrypted/age.ts";
import { withKeyWishes, withoutOwnKeys } from "../setup/encryption.ts";

interface OpenedBackup {
  local: AgentConfig | null;
  manifest: Manifest | null;
  /** The secret keys that opened it. Undefined where it was in the clear, as a dashboard's bundle may be. */
  openers: string[] | undefined;
  /** Whether another machine, or another copy of this one, has written since this one did. */
  isBehind: boolean;
}

/** A config that is behind must not let a key in again that has been withdrawn since. */
function withoutWithdrawn(own: Encryption, manifest: Manifest | null): Encryption {
  const current = manifest?.encryption;
  if (!current) return own;
  return {
    ...own,
    recoveryKeys: own.recoveryKeys.filter((key) => current.recoveryKeys.includes(key)),
    dashboardKey: own.dashboardKey === current.dashboardKey ? own.dashboardKey : undefined,
  };
}

/** The agent's encryption after a restore. Anyone who can push could name a key in the manifest, so none is taken from there. */
export async function encryptionAfter(
  home: Home,
  request: RestoreRequest,
  { local, manifest, openers, isBehind }: OpenedBackup,
): Promise<Encryption | undefined> {
  if (!request.takeOver && !(isBehind && local?.encryption)) return local?.encryption;
  const { recipient, companions } = request;
  if (!(openers ?? local?.encryption ?? manifest?.encryption)) {
    if (companions || (recipient ?? request.dashboardReads) === undefined) return undefined;
    throw usage(
      "This backup is plain, and would go on in the clear. Nothing was written.",
      "Check the address. To encrypt it, take it over without these flags, then run memkeep add with --encrypt.",
    );
  }
  // One flag for a whole machine must not open an agent that its owner kept from the dashboard.
  const dashboardReads =
    companions && !manifest?.encryption?.dashboardKey ? undefined : request.dashboardReads;
  const own = readAgentKey(home, request.agent)?.identity;
  const former =
    own && openers?.includes(own) ? findLastConfig(home, request.agent)?.encryption : undefined;
  const hasSecretGuard = manifest?.encryption?.hasSecretGuard ?? true;
  const known = local?.encryption ?? former ?? { ...NEW_ENCRYPTION, hasSecretGuard };
  const base = isBehind ? withoutWithdrawn(known, manifest) : known;
  const lent = await Promise.all((openers ?? home.lent?.identities ?? []).map(recipientOf));
  const { agentKey, recoveryKeys: listed } = manifest?.encryption ?? {};
  // The old machine's own key is no recovery key, since that disk may be about to go. A bundle in the
  // clear opens with any key, so there a wrong one must not replace those that the backup lists.
  const isRecoveryKey = (key: string) =>
    key !== agentKey && (openers || listed?.includes(key) !== false);
  const recoveryKeys = [
    ...base.recoveryKeys,
    ...lent.flatMap((key) => (key && isRecoveryKey(key) ? key : [])),
  ];
  const after = withoutOwnKeys(
    home,
    request.agent,
    await withKeyWishes(home, { ...base, recoveryKeys }, { recipient, dashboardReads }),
  );
  if (after.recoveryKeys.length > 0) return after;
  throw usage(
    "This agent's backups are encrypted, and need a recovery key. Nothing was written.",
    "Give --identity a file with one of their recovery keys, or add --recipient with the public half of a new one.",
  );
}

/** The keys that opened the backup before a take-over, and open no later snapshot. */
export function listDropped(
  home: Home,
  { name, encryption }: AgentConfig,
  manifest: Manifest | null,
) {
  if (!encryption || !manifest?.encryption) return [];
  const { agentKey, recoveryKeys, dashboardKey } = manifest.encryption;
  const kept = [
    readAgentKey(home, name)?.recipient,
    encryption.dashboardKey,
    ...encryption.recoveryKeys,
  ];
  const before = [
    // A member keeps its key for as long as it is on the list.
    { key: readMembership(home, name) ? undefined : agentKey, kind: "machine" as const },
    ...recoveryKeys.map((key) => ({ key, kind: "recovery" as const })),
    { key: dashboardKey, kind: "dashboard" as const },
  ];
  return before.flatMap(({ key, kind }) => (key && !kept.includes(key) ? [{ key, kind }] : []));
}
