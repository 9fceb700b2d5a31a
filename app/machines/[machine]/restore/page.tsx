import { printable } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import { requireViewer } from "../../../_server/auth/viewer.ts";
import { currentFleet } from "../../../_server/current-fleet.ts";
import { readLastReport } from "../../../_server/store/fleet.ts";
import { Command } from "../../../_ui/command.tsx";
import { CopyButton } from "../../../_ui/copy-button.tsx";
import { Link } from "../../../_ui/link.tsx";
import { takeOverCommand } from "../../../_ui/runner-commands.ts";
import { Card, CardRow, PageHeader, Section } from "../../../_ui/section.tsx";
import { AddMachine } from "../../add-machine.tsx";

export const metadata = { title: "Restore a machine" };

export default async function RestorePage({ params }: { params: Promise<{ machine: string }> }) {
  await requireViewer();
  const [{ machine: id }, fleet] = await Promise.all([params, currentFleet()]);
  const machine = fleet.machines.find((one) => one.id === id) ?? notFound();
  const restores = await Promise.all(
    fleet.agents
      .filter((agent) => agent.machine?.id === id)
      .map(async (agent) => {
        const sources = (await readLastReport(agent.id))?.sources ?? [];
        return { agent, command: takeOverCommand(agent, sources) };
      }),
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
        description="Each command puts the files back, schedules the agent, and makes the new machine its writer. The paths are where the files were: change any that should differ."
        actions={
          <CopyButton label="Copy all" text={restores.map(({ command }) => command).join("\n")} />
        }
      >
        <Card flush>
          {restores.map(({ agent, command }) => (
            <CardRow key={agent.id}>
              <h3 className="font-medium">{printable(agent.name)}</h3>
              <Command>{command}</Command>
            </CardRow>
          ))}
          <p className="px-4 py-3 text-muted">
            If the old machine took its deploy keys with it, <code>memkeep restore --help</code>{" "}
            tells how a one-off GitHub token gets new ones.
          </p>
        </Card>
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
