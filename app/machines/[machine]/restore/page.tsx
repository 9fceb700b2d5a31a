import { plural, printable } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import { requireViewer } from "../../../_features/access/index.ts";
import { currentFleet } from "../../../_features/fleet/index.ts";
import { requestTime } from "../../../_server/request-time.ts";
import { ActionForm, SubmitButton } from "../../../_ui/action-form.tsx";
import { agentPath } from "../../../_ui/addresses.ts";
import { Banner } from "../../../_ui/banner.tsx";
import { Command } from "../../../_ui/command.tsx";
import { Link } from "../../../_ui/link.tsx";
import { Remedy } from "../../../_ui/remedy.tsx";
import { machineRestoreWords, memkeep } from "../../../_ui/runner-commands.ts";
import { Card, CardRow, CardSection, PageHeader, Section } from "../../../_ui/section.tsx";
import { replaceMachineAction } from "../../actions.ts";
import { sharedOn, strandedOn, unreachableOn, withRemoved } from "./stranded.ts";

export const metadata = { title: "Restore a machine" };

export default async function RestorePage({ params }: { params: Promise<{ machine: string }> }) {
  await requireViewer();
  const { machine: id } = await params;
  const fleet = await withRemoved(await currentFleet(), requestTime());
  const machine = fleet.machines.find((one) => one.id === id) ?? notFound();
  const agents = strandedOn(fleet.agents, id);
  const unreachable = unreachableOn(fleet.agents, id);
  const shared = sharedOn(fleet.agents, id);
  const name = printable(machine.name);
  return (
    <>
      <PageHeader
        title={`Restore ${name} elsewhere`}
        description="For a machine that is dead, lost or being replaced."
      />
      {unreachable.length > 0 && (
        <Banner
          tone="amber"
          title={`The dashboard cannot find the last backup in ${plural(unreachable.length, "repo")}`}
        >
          <p>
            The other agents come back all the same. If a repo was deleted, rewound or replaced,
            bring its agent back from the dashboard&apos;s copy.
          </p>
          <p className="flex flex-wrap gap-x-4">
            {unreachable.map((agent) => (
              <Link key={agent.id} href={`${agentPath(agent)}#copy`} className="link text-ink">
                {printable(agent.name)}
              </Link>
            ))}
          </p>
        </Banner>
      )}
      {shared.length > 0 && (
        <CardSection
          title="Agents that other machines still write"
          description="No restore on this page touches these. If those machines are lost too, remove them on the Machines page first."
          flush
        >
          {shared.map(({ id, name: agent, listedAs, inviter }) => (
            <CardRow key={id}>
              <Remedy
                advice={`Take the old machine off the list, where it is called ${listedAs}.`}
                command={memkeep("members", agent, `--remove=${listedAs}`)}
                machine={inviter}
              />
              <Remedy
                advice="Invite the new one, and run `memkeep join` on it."
                command={memkeep("invite", agent, `--name=${listedAs}`)}
                machine={inviter}
              />
            </CardRow>
          ))}
        </CardSection>
      )}
      {agents.length > 0 && (
        <>
          <CardSection title="On a new machine">
            <ActionForm
              action={replaceMachineAction}
              values={{ id }}
              className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3"
            >
              <p className="grow basis-72">
                One line installs the runner, connects it, clones the projects, and brings back{" "}
                {plural(agents.length, "agent")}. It shows its plan and asks first. After a failure,
                paste it again.
              </p>
              <SubmitButton variant="primary">Make the line</SubmitButton>
            </ActionForm>
          </CardSection>
          <Section title="On a machine that is connected already">
            <Card>
              <Command>{memkeep(...machineRestoreWords(machine.name, agents))}</Command>
            </Card>
            <p className="text-muted">
              Neither carries access to the repos. For one on GitHub that the machine cannot reach,
              the runner asks once for a token, makes a new deploy key, and does not store the
              token.
            </p>
            {agents.some(({ encryption }) => encryption) && (
              <p className="text-muted">
                Some of these backups are encrypted, so the runner asks for their recovery key.
                Without a terminal, add <code>--identity FILE</code>.
              </p>
            )}
          </Section>
        </>
      )}
      <Section title="Afterwards">
        <p className="text-muted">
          Remove the old machine on the{" "}
          <Link href={`/machines#${id}`} className="link text-ink">
            Machines page
          </Link>
          . If someone else may have it, also delete its deploy keys on GitHub.
        </p>
      </Section>
    </>
  );
}
