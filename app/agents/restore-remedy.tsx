import { isUserFile } from "memkeep/protocol/layout";
import { shortCommit } from "memkeep/protocol/text";
import { type FleetAgent, isShared, lacksLastBackup } from "../_features/fleet/index.ts";
import type { Snapshot } from "../_features/history/index.ts";
import { bundlePath } from "../_ui/addresses.ts";
import { Remedy } from "../_ui/remedy.tsx";
import { keepDashboardKey, memkeep } from "../_ui/runner-commands.ts";
import { CardSection } from "../_ui/section.tsx";
import { restoreOffer, type Wanted } from "./restore-offer.ts";

function adviceFor({ path, isLostText }: Wanted, keepsNewer: boolean): string {
  if (keepsNewer) return "Bring it back. Newer text and all other files stay as they are.";
  if (path === undefined)
    return "Every file that has changed since is replaced, and a safety copy is kept.";
  return `Put this file back as it was ${isLostText ? "before" : "in this snapshot"}.`;
}

export function RestoreRemedy({ agent, ...wanted }: Wanted & { agent: FleetAgent }) {
  if (wanted.path !== undefined && !isUserFile(wanted.path)) return null;
  const { command, isRegistered, needsBundle, keepsNewer } = restoreOffer(agent, wanted);
  const hint =
    isRegistered && !needsBundle ? "" : " On a new machine, it answers with the folders to name.";
  return (
    <div className="space-y-1.5">
      {needsBundle && (
        <p className="text-muted">
          The remote cannot be read, so first{" "}
          <a href={bundlePath(agent)} className="link">
            download the dashboard&apos;s copy
          </a>
          .
        </p>
      )}
      <Remedy
        advice={adviceFor(wanted, keepsNewer) + hint}
        command={command}
        machine={hint ? null : agent.machine?.name}
      />
    </div>
  );
}

/** Nothing for a snapshot that `undo` cannot reverse, or where no machine could run it. */
export function UndoRemedy({ agent, snapshot }: { agent: FleetAgent; snapshot: Snapshot }) {
  const { commit, parent, files } = snapshot;
  const { isRegistered, needsBundle } = restoreOffer(agent, { commit });
  if (!isRegistered || needsBundle || parent === null || files.length === 0) return null;
  return (
    <Remedy
      advice={`Undo snapshot ${shortCommit(commit)}, and keep all later work. It asks first.`}
      command={memkeep("undo", agent.name, commit.slice(0, 12))}
      machine={agent.machine?.name}
    />
  );
}

/** How to get the whole agent back. */
export function RestoreAgent({ agent }: { agent: FleetAgent }) {
  const { name, remote, machine, evidence } = agent;
  // Where the remote has lost the backup, the page's trouble has the steps.
  if (remote === null || lacksLastBackup(agent)) return null;
  const takeOver = ["--take-over", ...keepDashboardKey([{ encryption: evidence.run?.encryption }])];
  // A take-over would stop the other members' backups.
  const elsewhere = isShared(evidence)
    ? {
        advice: "Invite a new machine, and run `memkeep join` there.",
        command: memkeep("invite", name, "--name=new-machine"),
        machine: machine?.name,
      }
    : {
        advice: "Bring it to a new machine. Run there:",
        command: memkeep("restore", name, `--remote=${remote}`, ...takeOver),
      };
  return (
    <CardSection title="Restore">
      {machine && agent.retiredAt === null && (
        <Remedy
          advice="Put every file back, and keep a safety copy of what it replaces."
          command={memkeep("restore", name)}
          machine={machine.name}
        />
      )}
      <Remedy {...elsewhere} />
    </CardSection>
  );
}
