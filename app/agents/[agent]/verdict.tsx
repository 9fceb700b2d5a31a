/** The top of an agent's page: its troubles, its warnings, and the state of each of its machines. */
import { printable, shortCommit } from "memkeep/protocol/text";
import {
  type FleetAgent,
  type Headline,
  isTimerSilent,
  nameOf,
  remedyOf,
  stateOn,
} from "../../_features/fleet/index.ts";
import { hasSnapshot } from "../../_features/history/index.ts";
import { agentPath, snapshotPath } from "../../_ui/addresses.ts";
import { Badge } from "../../_ui/badge.tsx";
import { Banner } from "../../_ui/banner.tsx";
import { ButtonLink } from "../../_ui/button.tsx";
import { Disclosure } from "../../_ui/disclosure.tsx";
import { Link } from "../../_ui/link.tsx";
import { withQuery } from "../../_ui/query.ts";
import { Remedy } from "../../_ui/remedy.tsx";
import { CardSection } from "../../_ui/section.tsx";
import { StateBadge, STATE_LOOKS } from "../../_ui/state-badge.tsx";
import { splitReason } from "../../_ui/text.ts";
import { Time } from "../../_ui/time.tsx";
import type { AgentProps } from "./find-agent.ts";

async function CommitLink({ agent, commit }: { agent: FleetAgent; commit: string }) {
  const label = <code>{shortCommit(commit)}</code>;
  if (agent.mirrorHead === null) return label;
  if (!(await hasSnapshot(agent.id, commit).catch(() => false)))
    return <>{label} (not in the history that the dashboard sees)</>;
  return (
    <Link href={snapshotPath(agent, commit)} className="link">
      {label}
    </Link>
  );
}

export function Verdict({ agent, now }: AgentProps) {
  if (agent.retiredAt !== null) {
    return (
      <Banner tone="zinc" icon={STATE_LOOKS.retired.icon} title="This agent has left the fleet.">
        <p>
          Retired <Time at={agent.retiredAt} now={now} />. It raises no alerts, and its history is
          kept.
        </p>
      </Banner>
    );
  }
  const { verdict } = agent;
  const all = verdict.troubles.length > 0 ? verdict.troubles : [verdict];
  return all.map((told, index) => {
    const key = `${told.cause} ${told.machine?.id}`;
    return <Told key={key} agent={agent} told={told} now={now} isFirst={index === 0} />;
  });
}

interface ToldProps extends AgentProps {
  told: Headline;
  isFirst: boolean;
}

function Told({ agent, told, isFirst, now }: ToldProps) {
  const { state, reason, since } = told;
  const { tone, icon } = STATE_LOOKS[state];
  const remedy = remedyOf(agent, told);
  const { sentence, gitSaid, transcript } = splitReason(reason, agent.remote);
  return (
    <Banner tone={tone} icon={icon} title={sentence}>
      {gitSaid && <p className="font-mono text-xs leading-5 whitespace-pre-line">{gitSaid}</p>}
      {transcript !== gitSaid && (
        <Disclosure summary="All that git said">
          <p className="font-mono text-xs leading-5 whitespace-pre-line">{transcript}</p>
        </Disclosure>
      )}
      {since !== null && (
        <p>
          This began <Time at={since} now={now} />.{" "}
          {isFirst && !told.machine && <LastVerified agent={agent} now={now} />}
        </p>
      )}
      {remedy && <Remedy {...remedy} machine={(told.machine ?? agent.machine)?.name} />}
    </Banner>
  );
}

function LastVerified({ agent, now }: AgentProps) {
  const { run } = agent.evidence;
  if (!run) return null;
  if (run.verifiedCommit === null || run.verifiedAt === null)
    return "No run has been verified yet.";
  return (
    <>
      The last verified commit is <CommitLink agent={agent} commit={run.verifiedCommit} />,{" "}
      <Time at={run.verifiedAt} now={now} />.
    </>
  );
}

/** What leaves the state as it is, and should still be put right. */
export function Warnings({ agent }: Pick<AgentProps, "agent">) {
  if (agent.retiredAt !== null) return null;
  const namesakes = <ButtonLink href={withQuery("/", { q: agent.name })}>Show them</ButtonLink>;
  return (
    <>
      {agent.nameClash && (
        <Banner tone="amber" title="Another agent has this name" aside={namesakes}>
          <p>Each has its own repo and state. If one is a leftover, retire it.</p>
        </Banner>
      )}
      {agent.evidence.rows.filter(isTimerSilent).map((row) => (
        <Banner key={row.machineId} tone="amber" title="Its timer does not fire">
          <Remedy
            advice="Its recent backups were all started by a hook or by hand."
            command="memkeep doctor"
            machine={row.machine?.name}
          />
        </Banner>
      ))}
    </>
  );
}

/** `agent.machine` is the one whose last run the page shows. */
export function Machines({ agent, now }: AgentProps) {
  const rows = agent.evidence.rows.toSorted(
    (a, b) => b.role.localeCompare(a.role) || nameOf(a).localeCompare(nameOf(b)),
  );
  return (
    <CardSection title="Machines" description="Choose one to see its last run below." flush>
      {rows.map((row) => {
        const { machineId, role, run } = row;
        const [name, state] = [printable(nameOf(row)), stateOn(agent, machineId)];
        const href = withQuery(agentPath(agent), { machine: machineId });
        return (
          <div key={machineId} className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
            <span className="w-26">{state && <StateBadge state={state} />}</span>
            <span className="font-medium wrap-anywhere">
              {run ? (
                <Link href={href} className="link">
                  {name}
                </Link>
              ) : (
                name
              )}
            </span>
            {role === "guest" && <Badge tone="zinc">Guest</Badge>}
            {machineId === agent.machine?.id && <span className="text-muted">shown below</span>}
            <span className="ml-auto text-muted">
              {run ? (
                <>
                  {state ? "Last run" : "Has left. Last run"} <Time at={run.at} now={now} />{" "}
                  {run.commit && <code className="ml-2">{shortCommit(run.commit)}</code>}
                </>
              ) : (
                "Has not reported here"
              )}
            </span>
          </div>
        );
      })}
    </CardSection>
  );
}
