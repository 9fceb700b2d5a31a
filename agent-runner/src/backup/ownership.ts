/** Whose repo a remote is, and what has happened to its history since this machine last saw it. */
import type { AgentConfig } from "../config/config.ts";
import type { BareRepo } from "../git/repo.ts";
import { agentIdOf, type Machine } from "../machine/identity.ts";
import type { OuterManifest } from "../protocol/encryption.ts";
import { Failure } from "../protocol/failure.ts";
import { refuseMoved, type Manifest, type PurgeRecord } from "../protocol/manifest.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import { shellCommand, shortCommit } from "../protocol/text.ts";
import { wrongKey } from "../repository/encrypted/transfer.ts";
import { isStarter } from "../repository/history.ts";
import type { Standing } from "./members.ts";
import type { LocalAgent } from "./request.ts";

export interface Provenance {
  commit: string;
  manifest: Pick<Manifest, "agent" | "machine" | keyof PurgeRecord> | null;
  /** How the commit stands to the tip that was last seen. */
  lineage: "first-sight" | "continued" | "rewound" | "unrelated";
  isStarter: boolean;
  isAdopted: boolean;
}

async function traceLineage(
  repo: BareRepo,
  commit: string,
  seen: string | null,
): Promise<Provenance["lineage"]> {
  if (seen === null) return "first-sight";
  if (await repo.descendsFrom(commit, seen)) return "continued";
  const isKnown = (await repo.resolveCommit(seen)) !== null;
  return isKnown && (await repo.shareHistory(commit, seen)) ? "rewound" : "unrelated";
}

export async function traceProvenance(
  repo: BareRepo,
  commit: string,
  { seen, adopt }: { seen: string | null; adopt: string | undefined },
): Promise<Provenance> {
  const manifest = refuseMoved(await repo.readManifest(commit));
  return {
    commit,
    manifest,
    lineage: await traceLineage(repo, commit, seen),
    isStarter: !manifest && (await isStarter(repo, commit)),
    isAdopted: !manifest && adopt !== undefined && (await repo.descendsFrom(commit, adopt)),
  };
}

/** Null if this machine may write the agent's next commit on top. Pure. */
export function findRefusal(
  provenance: Provenance,
  config: AgentConfig,
  machine: Machine,
  standing: Standing = null,
): Failure | null {
  const { commit, manifest, lineage } = provenance;
  const remote = withoutCredentials(config.remote);
  const unrelated = new Failure("remote-unrelated", {
    message: `${remote} now holds a history that has nothing to do with this agent's backup. Nothing was pushed.`,
  });
  if (standing === "removed") {
    const message = "This machine has been removed from the agent's members. Nothing was pushed.";
    return new Failure("taken-over", { message });
  }
  if (!manifest) {
    const isOwnHistory = lineage === "continued" || lineage === "rewound";
    if (provenance.isStarter || provenance.isAdopted || isOwnHistory) return null;
    if (lineage === "unrelated") return unrelated;
    return new Failure("remote-foreign", {
      message: `${remote} holds files and is no memkeep backup (its tip is ${shortCommit(commit)}). Nothing was pushed.`,
      commit,
    });
  }
  const isThisAgent = manifest.agent.id === agentIdOf(config, machine);
  const isThisMachine = standing ? standing === "member" : manifest.machine.id === machine.id;
  // The owner may have rewritten every commit, so the manifest decides, and not the lineage.
  if (isThisAgent && isThisMachine) return null;
  if (!isThisAgent && lineage === "unrelated") return unrelated;
  if (isThisMachine) {
    return new Failure("other-agent", {
      message: `${remote} is the backup of "${manifest.agent.name}", which was registered apart from this agent. Nothing was pushed. If they are one agent, back up with --take-over.`,
    });
  }
  const writer = `the machine "${manifest.machine.name}" (${manifest.machine.id.slice(0, 8)})`;
  // Taking that over would replace this agent's notes, and stop the other's backups.
  if (!isThisAgent && manifest.agent.name !== config.name && lineage !== "continued") {
    return new Failure("other-agent", {
      message: `${remote} is the backup of "${manifest.agent.name}", on ${writer}. Nothing was pushed. To move that agent here, restore it under its own name.`,
    });
  }
  if (lineage === "continued") {
    const message = `This agent has moved to ${writer}, which now writes its backup.`;
    return new Failure("taken-over", { message });
  }
  const writers = standing ? `its members write it, such as ${writer}` : `${writer} writes it`;
  // Two machines can have one name and one config, so only the owner can tell.
  const ifOwn =
    isThisAgent && manifest.machine.name === machine.name
      ? ` If that is this machine, it has lost its state folder. Then run: ${shellCommand("memkeep", "backup", config.name, "--take-over")}`
      : "";
  return new Failure("other-writer", {
    message: `${remote} is the backup of "${manifest.agent.name}", and only ${writers}. Nothing was pushed.${ifOwn}`,
  });
}

/** Why this machine may not write to an encrypted backup that it cannot open. Pure. */
export function refuseLocked(
  { config, machine }: Omit<LocalAgent, "home">,
  manifest: OuterManifest,
  wasSeen: boolean,
): Failure {
  const isSame = manifest.agent.id === agentIdOf(config, machine);
  const lineage = wasSeen ? (isSame ? "continued" : "unrelated") : "first-sight";
  const provenance = { commit: "", manifest, lineage, isStarter: false, isAdopted: false } as const;
  return findRefusal(provenance, config, machine) ?? wrongKey(config.remote);
}
