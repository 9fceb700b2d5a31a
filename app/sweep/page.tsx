import { ScanSearch } from "lucide-react";
import { plural, printable } from "memkeep/protocol/text";
import { describeSent, sweepHeadline } from "memkeep/sweep/findings";
import { requireViewer } from "../_features/access/index.ts";
import {
  isClean,
  isListName,
  judgedBy,
  readSweepReport,
  sentOf,
  type SweepReport,
  withDetails,
} from "../_features/sweep/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { Banner } from "../_ui/banner.tsx";
import { EmptyState } from "../_ui/empty-state.tsx";
import { Link } from "../_ui/link.tsx";
import { pageOf, Pager } from "../_ui/pager.tsx";
import { type Query, queryOf, type SearchParams, withQuery } from "../_ui/query.ts";
import { Time } from "../_ui/time.tsx";
import { AgentFindings, type Excerpt } from "./agent-findings.tsx";
import { FleetClaims } from "./fleet-claims.tsx";
import { Toolbar } from "./toolbar.tsx";
import { Trend } from "./trend.tsx";

export const metadata = { title: "Sweep" };

/** An agent's heading takes about as much of a page as two findings. */
const ROWS = { aPage: 48, aHeading: 2 };
const FINDINGS_IN_OVERVIEW = 6;
const FINDINGS_A_PAGE = 40;

/** How many agents a page takes: as many as fit when those with the most findings share one. */
function agentsAPage({ agents }: SweepReport): number {
  const weights = agents.map(
    ({ row }) => ROWS.aHeading + Math.min(row?.listed.claims ?? 0, FINDINGS_IN_OVERVIEW),
  );
  let rows = 0;
  return weights.sort((a, b) => b - a).filter((weight) => (rows += weight) <= ROWS.aPage).length;
}

function toneOf({ total, gaps }: SweepReport) {
  if (total.claims > 0) return "violet";
  return gaps === null && isClean(total) ? "emerald" : "zinc";
}

function Headline({ report, query, now }: { report: SweepReport; query: Query; now: number }) {
  const { week, weeks, total, gaps, pending, reviewing, isLatest, changes } = report;
  const hrefOf = (week: string) =>
    withQuery("/sweep", { show: query.show, agent: query.agent, week });
  const sent = sentOf(report.agents).map(describeSent).join(" ");
  return (
    <Banner
      as="h1"
      tone={toneOf(report)}
      title={week === null ? "Not swept yet" : sweepHeadline(total)}
      aside={weeks.length > 1 && <Trend weeks={weeks} shown={week} hrefOf={hrefOf} />}
    >
      <p>
        {week !== null && changes} {gaps}
      </p>
      <p role="status">
        {pending > 0 && `Sweeping: ${plural(pending, "agent")} to go. `}
        {reviewing > 0 && `Reviewing: ${plural(reviewing, "note")} to go.`}
      </p>
      {total.notes > 0 && (
        <p>
          {judgedBy(total)}{" "}
          {printable(sent) ||
            (total.reviewed > 0 && "No note had to be sent to the model this week.")}
          {isLatest && total.reviewed + total.unreviewed === 0 && (
            <Link href="/settings#review" className="link">
              A review by your own model finds more, in any language.
            </Link>
          )}
        </p>
      )}
      {isLatest ? (
        <p>
          Memory is for lessons; status belongs on the board. The next sweep is{" "}
          <Time at={report.nextAt} now={now} />.
        </p>
      ) : (
        <p>This is {week}, as it stood at its last sweep.</p>
      )}
    </Banner>
  );
}

/** The overview shows the start of each list. One agent's own page pages through them. */
function excerptFor(agentId: string, query: Query): Excerpt {
  return function excerpt(all, label) {
    if (query.agent) {
      const key = label.toLowerCase().replaceAll(" ", "-");
      const page = pageOf(all, query[key], FINDINGS_A_PAGE);
      const hrefOf = (number: number) => withQuery("/sweep", { ...query, [key]: String(number) });
      return { items: page.items, more: <Pager label={label} page={page} hrefOf={hrefOf} /> };
    }
    const more = all.length > FINDINGS_IN_OVERVIEW && (
      <Link
        href={withQuery("/sweep", { agent: agentId, week: query.week })}
        className="link block w-fit"
      >
        Show all {all.length.toLocaleString("en-US")}
      </Link>
    );
    return { items: all.slice(0, FINDINGS_IN_OVERVIEW), more };
  };
}

async function ByAgent({ report, query, now }: { report: SweepReport; query: Query; now: number }) {
  const page = pageOf(report.agents, query.page, agentsAPage(report));
  const hrefOf = (number: number) => withQuery("/sweep", { ...query, page: String(number) });
  return (
    <>
      {(await withDetails(page.items)).map((swept) => (
        <AgentFindings
          key={swept.agent.id}
          swept={swept}
          canDismiss={report.isLatest}
          excerpt={excerptFor(swept.agent.id, query)}
          now={now}
        />
      ))}
      <Pager label="Agents" page={page} hrefOf={hrefOf} />
    </>
  );
}

export default async function SweepPage({ searchParams }: { searchParams: SearchParams }) {
  await requireViewer();
  const now = requestTime();
  const query = await queryOf(searchParams);
  const report = await readSweepReport(now, query);
  if (report.agents.length === 0) {
    return (
      <EmptyState
        as="h1"
        icon={ScanSearch}
        title={query.agent ? "No such agent in this sweep" : "Nothing to sweep yet"}
      >
        <p>
          Each agent’s memory is swept for status claims after its first backup, and then weekly.
        </p>
        <Link href={query.agent ? "/sweep" : "/"} className="link">
          {query.agent ? "All agents" : "Connect a machine"}
        </Link>
      </EmptyState>
    );
  }
  return (
    <>
      <div className="space-y-4">
        <Headline report={report} query={query} now={now} />
        <Toolbar report={report} query={query} />
      </div>
      {isListName(query.show) ? (
        <FleetClaims name={query.show} report={report} query={query} now={now} />
      ) : (
        <ByAgent report={report} query={query} now={now} />
      )}
    </>
  );
}
