import { Moon } from "lucide-react";
import { plural, printable } from "memkeep/protocol/text";
import type { ReactNode } from "react";
import {
  type FleetAgent,
  type FleetMachine,
  seemsToSleep,
  type Verdict,
} from "../_features/fleet/index.ts";
import { ActionButton } from "../_ui/action-form.tsx";
import { agentPath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { InlineCommand } from "../_ui/command.tsx";
import { Link } from "../_ui/link.tsx";
import { withQuery } from "../_ui/query.ts";
import { Remedy } from "../_ui/remedy.tsx";
import { RunnerBuild } from "../_ui/runner-build.tsx";
import { Card, CardRow } from "../_ui/section.tsx";
import { STATE_LOOKS } from "../_ui/state-badge.tsx";
import { Time } from "../_ui/time.tsx";
import { giveUpUnsavedAction } from "./actions.ts";
import { MachineControls } from "./machine-controls.tsx";

const SHOWN_AGENTS = 12;

/** An agent, with what is true of it on this machine. */
export interface AgentHere extends FleetAgent {
  state: Verdict["state"];
  timerAt: number;
  isUntimed: boolean;
}

export interface MachineCardProps {
  machine: FleetMachine;
  agents: AgentHere[];
  /** The agents that were taken from it, and of which it has notes that no backup has. */
  unsaved: FleetAgent[];
  currentBuild: string;
  uncovered: number;
  hasNamesake: boolean;
  now: number;
}

export async function MachineCard(props: MachineCardProps) {
  const { machine, agents, currentBuild, uncovered, hasNamesake, now } = props;
  const name = printable(machine.name);
  const isConnected = machine.revokedAt === null;
  const untimed = agents.filter(({ isUntimed }) => isUntimed);
  const mayBeMarked = isConnected && !machine.isGuest && !machine.sleeps;
  const isSleeper = mayBeMarked && agents[0] && (await seemsToSleep(agents[0], machine.id, now));
  return (
    <article id={machine.id} aria-label={name} className="scroll-mt-6">
      <Card flush>
        <div className="grid grid-cols-2 gap-x-6 gap-y-3 p-4 wrap-anywhere md:grid-cols-4">
          <div className="max-md:col-span-2">
            <h2 className="text-base font-semibold tracking-tight">
              {name} {!isConnected && <Badge tone="red">Revoked</Badge>}{" "}
              {machine.isGuest && <Badge tone="zinc">Guest</Badge>}{" "}
              {hasNamesake && <Badge tone="amber">Name clash</Badge>}
            </h2>
            <p className="text-xs text-muted">{printable(machine.system)}</p>
          </div>
          <Figure name="Last seen">
            <Time at={machine.lastSeenAt} now={now} />
          </Figure>
          <Figure name="Timers">
            <Timers agents={agents} untimed={untimed.length} now={now} />
          </Figure>
          <Figure name="Runner">
            <RunnerBuild
              version={machine.runnerVersion}
              build={machine.runnerBuild}
              currentBuild={currentBuild}
            />
          </Figure>
          <div className="col-span-full space-y-2">
            <Agents {...props} />
            {uncovered > 0 && (
              <Link
                href={`${withQuery("/", { machine: machine.id })}#uncovered`}
                className="link block w-fit"
              >
                {plural(uncovered, "folder")} that no backup covers
              </Link>
            )}
          </div>
        </div>
        {props.unsaved.length > 0 && <Unsaved {...props} />}
        {isConnected && untimed.length > 0 && (
          <CardRow>
            <Remedy
              advice={`Only hooks or people start the backups of ${namesOf(untimed)}, so they stop when the agent does.`}
              command="memkeep doctor"
              machine={name}
            />
          </CardRow>
        )}
        {isConnected && !machine.isGuest && machine.runnerBuild !== currentBuild && (
          <CardRow>
            <Remedy
              advice="Its runner is not the dashboard's copy."
              command="memkeep upgrade"
              machine={name}
            />
          </CardRow>
        )}
        {isSleeper && (
          <CardRow>
            <Remark tone="sky" icon={Moon}>
              It is silent each night. Tick “This machine sleeps”, and its agents will be away then,
              not stale.
            </Remark>
          </CardRow>
        )}
        <MachineControls machine={machine} agentCount={agents.length} now={now} />
      </Card>
    </article>
  );
}

function Unsaved({ machine, unsaved }: MachineCardProps) {
  const giveUp = (
    <ActionButton
      action={giveUpUnsavedAction}
      values={{ id: machine.id }}

      confirm={`Stop warning of the notes that only ${machine.name} has? Nothing is deleted.`}
    >
      Give them up
    </ActionButton>
  );
  return (
    <CardRow actions={giveUp}>
      <Remark tone="amber">
        It has notes of {namesOf(unsaved)} that are in no backup. Before you wipe it, run{" "}
        <InlineCommand>memkeep status</InlineCommand> there, which names them.
      </Remark>
    </CardRow>
  );
}

function namesOf(agents: FleetAgent[]): string {
  if (agents.length > 3) return plural(agents.length, "agent");
  return new Intl.ListFormat("en").format(agents.map(({ name }) => printable(name)));
}

function Figure({ name, children }: { name: string; children: ReactNode }) {
  return (
    <dl>
      <dt className="text-xs leading-6 text-muted">{name}</dt>
      <dd>{children}</dd>
    </dl>
  );
}

function Timers({ agents, untimed, now }: { agents: AgentHere[]; untimed: number; now: number }) {
  if (untimed > 0) return <Badge tone="amber">{untimed} not firing</Badge>;
  const firedAt = Math.max(0, ...agents.map(({ timerAt }) => timerAt));
  if (firedAt === 0)
    return <span className="text-muted">{agents.length > 0 ? "None has fired yet" : "None"}</span>;
  return (
    <>
      Last fired <Time at={firedAt} now={now} />
    </>
  );
}

function Agents({ machine, agents, unsaved }: MachineCardProps) {
  if (agents.length === 0 && unsaved.length > 0) return null;
  if (agents.length === 0 && machine.isGuest) return <p className="text-muted">No run yet.</p>;
  if (agents.length === 0) {
    return (
      <p className="text-muted">
        It backs up no agent. To add one, run <InlineCommand>memkeep add</InlineCommand> on it. If
        its agents have moved and it is gone, remove it.
      </p>
    );
  }
  return (
    <ul aria-label="Agents" className="flex flex-wrap items-center gap-1.5">
      {agents.slice(0, SHOWN_AGENTS).map((agent) => {
        const { tone, icon: Icon } = STATE_LOOKS[agent.state];
        return (
          <li key={agent.id}>
            <Link href={agentPath(agent)} data-tone={tone} className="chip">
              <Icon className="size-3.5 text-tone" />
              {printable(agent.name)} <span className="font-normal text-tone">{agent.state}</span>
            </Link>
          </li>
        );
      })}
      {agents.length > SHOWN_AGENTS && (
        <li>
          <Link href={withQuery("/", { machine: machine.id })} className="chip">
            All {agents.length}
          </Link>
        </li>
      )}
    </ul>
  );
}
