import { printable } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import { requireViewer } from "../../../_server/auth/viewer.ts";
import { currentFleet } from "../../../_server/current-fleet.ts";
import { Command } from "../../../_ui/command.tsx";
import { CopyButton } from "../../../_ui/copy-button.tsx";
import { Link } from "../../../_ui/link.tsx";
import { findBackupsCommand, takeOverCommand } from "../../../_ui/runner-commands.ts";
import { Card, PageHeader, Section } from "../../../_ui/section.tsx";
import { AddMachine } from "../../add-machine.tsx";

export const metadata = { title: "Restore a machine" };

export default async function RestorePage({ params }: { params: Promise<{ machine: string }> }) {
  await requireViewer();
  const [{ machine: id }, fleet] = await Promise.all([params, currentFleet()]);
  const machine = fleet.machines.find((one) => one.id === id) ?? notFound();
  const agents = fleet.agents.filter((agent) => agent.machine?.id === id);
  const owners = new Set(
    agents.flatMap(({ evidence }) => evidence.check?.repo?.split("/")[0] ?? []),
  );
  const name = printable(machine.name);
  return (
    <>
      <PageHeader
        title={`Restore ${name} elsewhere`}
        description="For a machine that is dead, lost or being replaced. Its backups are on their remotes."
      />
      <Section title="1. Connect the new machine">
        <AddMachine />
      </Section>
      <Section
        title="2. Restore its agents there"
        description="Each command first answers with the folders that the files came from, for you to check. Run that answer, and it puts the files back, schedules the agent, and makes the new machine its writer."
        actions={<CopyButton label="Copy all" text={agents.map(takeOverCommand).join("\n")} />}
      >
        <Card className="space-y-2!">
          {agents.map((agent) => (
            <Command key={agent.id}>{takeOverCommand(agent)}</Command>
          ))}
        </Card>
        {owners.size > 0 && (
          <Card className="space-y-2!">
            <p className="text-muted">
              If the old machine took its deploy keys with it, start here instead. This asks for a
              one-off GitHub token, lists the backups, and issues new keys.
            </p>
            {[...owners].map((owner) => (
              <Command key={owner}>{findBackupsCommand(owner, machine.name)}</Command>
            ))}
          </Card>
        )}
      </Section>
      <Section title="3. Revoke the old one">
        <p className="text-muted">
          Revoke it on the{" "}
          <Link href={`/machines#${id}`} className="link text-ink">
            Machines page
          </Link>
          . If someone else may have it, also delete its deploy keys on GitHub.
        </p>
      </Section>
    </>
  );
}
