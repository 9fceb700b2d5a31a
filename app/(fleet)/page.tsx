import { SearchX } from "lucide-react";
import { requireViewer } from "../_features/access/index.ts";
import { currentFleet, type Fleet, readRetiredAgents } from "../_features/fleet/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { AgentTable } from "../_ui/agent-table.tsx";
import { EmptyState } from "../_ui/empty-state.tsx";
import { Link } from "../_ui/link.tsx";
import { pageOf, Pager } from "../_ui/pager.tsx";
import { type Query, queryOf, type SearchParams, withQuery } from "../_ui/query.ts";
import { Card } from "../_ui/section.tsx";
import { StripLegend } from "../_ui/strip.tsx";
import { filterAgents, Filters, RETIRED } from "./filters.tsx";
import { FirstSteps } from "./first-steps.tsx";
import { FleetWideBanners, Headline, Warnings } from "./headline.tsx";
import { readRows } from "./rows.ts";
import { UncoveredFolders } from "./uncovered-folders.tsx";

export const metadata = { title: "Fleet" };

const PAGE_SIZE = 30;

export default async function FleetPage({ searchParams }: { searchParams: SearchParams }) {
  await requireViewer();
  const now = requestTime();
  const [fleet, query] = await Promise.all([currentFleet(), queryOf(searchParams)]);
  const isEmpty = fleet.agents.length === 0 && query.state !== RETIRED && !query.q;
  return (
    <>
      <div className="space-y-3">
        <Headline fleet={fleet} now={now} />
        <FleetWideBanners fleet={fleet} />
        <Warnings fleet={fleet} now={now} />
      </div>
      {isEmpty ? (
        <FirstSteps fleet={fleet} now={now} />
      ) : (
        <Agents fleet={fleet} query={query} now={now} />
      )}
      <UncoveredFolders
        agentNames={fleet.agents.map(({ name }) => name)}
        machineId={fleet.machines.find(({ id }) => id === query.machine)?.id}
      />
    </>
  );
}

async function Agents({ fleet, query, now }: { fleet: Fleet; query: Query; now: number }) {
  const filter = { q: query.q, state: query.state, machine: query.machine };
  const withRetired = filter.state ? filter.state === RETIRED : Boolean(filter.q);
  const all = withRetired ? [...fleet.agents, ...(await readRetiredAgents(now))] : fleet.agents;
  const page = pageOf(filterAgents(all, filter), query.page, PAGE_SIZE);
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-3">
        <Filters filter={filter} machines={fleet.machines} />
        <StripLegend />
      </div>
      {page.total > 0 ? (
        <Card flush>
          <AgentTable rows={await readRows(page.items, now)} now={now} />
        </Card>
      ) : (
        <EmptyState icon={SearchX} title="No agent matches">
          <Link href="/" className="link">
            Clear the filters
          </Link>
        </EmptyState>
      )}
      <Pager
        label="Pages of agents"
        page={page}
        hrefOf={(number) => withQuery("/", { ...filter, page: String(number) })}
      />
    </div>
  );
}
