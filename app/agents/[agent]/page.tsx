import { Files } from "lucide-react";
import { printable } from "memkeep/protocol/text";
import {
  evidenceChain,
  isShared,
  namesOf,
  readLastReports,
  whyUnread,
} from "../../_features/fleet/index.ts";
import { readNewest, readTimeline } from "../../_features/history/index.ts";
import { requestTime } from "../../_server/request-time.ts";
import { agentPath, filesPath } from "../../_ui/addresses.ts";
import { ButtonLink } from "../../_ui/button.tsx";
import { EvidenceChain } from "../../_ui/evidence-chain.tsx";
import { pageOf, Pager } from "../../_ui/pager.tsx";
import { queryOf } from "../../_ui/query.ts";
import { Card, CardSection, PageHeader, Section } from "../../_ui/section.tsx";
import { StateBadge } from "../../_ui/state-badge.tsx";
import { GapRemark, orUnread, Unread } from "../gaps.tsx";
import { RestoreAgent } from "../restore-remedy.tsx";
import { Activity, MemorySize } from "./charts.tsx";
import { Controls, Manage } from "./controls.tsx";
import { agentOfPage, type AgentPageProps } from "./find-agent.ts";
import { RecentHistory } from "./history/snapshot-list.tsx";
import { Knowledge } from "./knowledge.tsx";
import { HeldFiles, Notices, RecentlyLost } from "./left-out.tsx";
import { SecondCopy } from "./second-copy.tsx";
import { SetUp, Sources } from "./set-up.tsx";
import { Timeline } from "./timeline.tsx";
import { Conflicts, Waiting } from "./two-versions.tsx";
import { Machines, Verdict, Warnings } from "./verdict.tsx";

const TIMELINE_PAGE = 12;

export async function generateMetadata({ params }: AgentPageProps) {
  return { title: printable((await agentOfPage((await params).agent)).name) };
}

export default async function AgentPage({ params, searchParams }: AgentPageProps) {
  const agent = await agentOfPage((await params).agent);
  const now = requestTime();
  const [reports, entries] = await Promise.all([readLastReports(agent.id), readTimeline(agent.id)]);
  const backup = await orUnread(agent, readNewest(agent.id));
  const query = await queryOf(searchParams);
  const timeline = pageOf(entries, query.timeline, TIMELINE_PAGE);
  const { evidence } = agent;
  // What one run said is shown of one machine: by default, the one with the worst trouble.
  const [chosen] = [
    query.machine,
    agent.verdict.troubles[0]?.machine?.id,
    agent.machine?.id,
  ].flatMap((id) => evidence.rows.filter(({ machineId, run }) => machineId === id && run));
  const shown = { ...agent, machine: chosen?.machine ?? agent.machine };
  const report = reports.find(({ machineId }) => machineId === chosen?.machineId) ?? null;
  return (
    <>
      <div className="space-y-4">
        <PageHeader
          title={
            <>
              <span className="mr-2">{printable(agent.name)}</span>{" "}
              <StateBadge state={agent.retiredAt === null ? agent.verdict.state : "retired"} />
            </>
          }
          description={
            agent.machine ? `On ${printable(namesOf(evidence).join(", "))}` : "Watched by its URL"
          }
          actions={
            <>
              <ButtonLink href={filesPath(agent)}>
                <Files /> Files
              </ButtonLink>
              <Controls agent={agent} now={now} />
            </>
          }
        />
        <Verdict agent={agent} now={now} />
        <Warnings agent={agent} />
      </div>
      {isShared(evidence) && <Machines agent={shown} now={now} />}
      <CardSection title="Chain of evidence">
        <EvidenceChain steps={evidenceChain(evidence, report, now, chosen?.run)} now={now} />
      </CardSection>
      {report && <Waiting agent={shown} backup={backup} query={query} report={report} />}
      <Conflicts agent={agent} backup={backup} query={query} />
      <SecondCopy agent={agent} now={now} />
      {report && <RecentlyLost agent={shown} report={report} now={now} />}
      {report && <HeldFiles agent={shown} report={report} />}
      {report && <Notices agent={shown} report={report} />}
      <div className="grid items-start gap-8 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
        <div className="min-w-0 space-y-8">
          {backup ? (
            <Knowledge agent={agent} backup={backup} query={query} now={now} />
          ) : (
            <Section title="Notes, board and claims">
              {whyUnread(agent) ? <GapRemark agent={agent} /> : <Unread />}
            </Section>
          )}
          <Activity agent={agent} now={now} />
          <Section id="timeline" title="Timeline">
            <Card>
              <Timeline entries={timeline.items} remote={agent.remote} now={now} />
            </Card>
            <Pager
              label="Pages of the timeline"
              page={timeline}
              hrefOf={(page) => `${agentPath(agent)}?timeline=${page}#timeline`}
            />
          </Section>
        </div>
        <div className="min-w-0 space-y-8">
          <RestoreAgent agent={agent} />
          <RecentHistory agent={agent} now={now} />
          <MemorySize agent={agent} report={report} now={now} />
          {report && <Sources report={report} />}
          <SetUp agent={shown} report={report} />
          <Manage agent={agent} />
        </div>
      </div>
    </>
  );
}
