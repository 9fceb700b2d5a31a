import { plural } from "memkeep/protocol/text";
import { type Fleet, readRetiredAgents } from "../_features/fleet/index.ts";
import { Badge } from "../_ui/badge.tsx";
import { Command, InlineCommand } from "../_ui/command.tsx";
import { Link } from "../_ui/link.tsx";
import { CardSection, Section } from "../_ui/section.tsx";
import { AddMachine } from "../machines/add-machine.tsx";

/** Stands where the first agent will appear. */
export async function FirstSteps({ fleet, now }: { fleet: Fleet; now: number }) {
  const connected = fleet.machines.filter(({ revokedAt }) => revokedAt === null).length;
  const retired = (await readRetiredAgents(now)).length;
  return (
    <>
      <Section
        title="1. Connect a machine"
        actions={
          connected > 0 && <Badge tone="zinc">{plural(connected, "machine")} connected</Badge>
        }
      >
        <AddMachine />
        <p className="text-muted">
          Where the runner is installed already,{" "}
          <InlineCommand>memkeep connect URL TOKEN</InlineCommand> does the same with the address
          and token at the end of that line.
        </p>
      </Section>
      <CardSection title="2. Back up its agents">
        <p>
          This finds their memory folders, and ends with the first backup. They then appear here.
        </p>
        <Command>memkeep add</Command>
      </CardSection>
      <Section title="3. Let the dashboard check for itself">
        <p className="text-muted">
          <Link href="/settings#github" className="link text-ink">
            Add a GitHub token
          </Link>{" "}
          that can read the backup repos. If another job makes your backups, you can{" "}
          <Link href="/settings#watch" className="link text-ink">
            watch its repo by URL
          </Link>
          .
        </p>
      </Section>
      {retired > 0 && (
        <Link href="/?state=retired" className="link text-muted">
          {plural(retired, "retired agent")}
        </Link>
      )}
    </>
  );
}
