import { ListMinus, Search, SearchX } from "lucide-react";
import { formatCount, plural, printable } from "memkeep/protocol/text";
import { markWords } from "memkeep/search/marks";
import { type FileMatches, groupMatches, type Match } from "memkeep/search/match";
import { TOO_BROAD } from "memkeep/search/query";
import { requireViewer } from "../_features/access/index.ts";
import { agentsCalled, type FleetAgent } from "../_features/fleet/index.ts";
import { listAgents, readQuery, search } from "../_features/search/index.ts";
import { requestTime } from "../_server/request-time.ts";
import { agentPath, filePath } from "../_ui/addresses.ts";
import { Badge, Remark } from "../_ui/badge.tsx";
import { ButtonLink } from "../_ui/button.tsx";
import { Disclosure } from "../_ui/disclosure.tsx";
import { EmptyState } from "../_ui/empty-state.tsx";
import { Field, SelectField } from "../_ui/field.tsx";
import { FilterForm } from "../_ui/filter-form.tsx";
import { Link } from "../_ui/link.tsx";
import { MarkedText } from "../_ui/marked-text.tsx";
import { pageOf, Pager } from "../_ui/pager.tsx";
import { type Query, queryOf, type SearchParams, withQuery } from "../_ui/query.ts";
import { Card, PageHeader } from "../_ui/section.tsx";
import { Time } from "../_ui/time.tsx";
import { HistoryLink } from "../agents/[agent]/history/parts.tsx";
import { Gaps } from "../agents/gaps.tsx";
import { RestoreRemedy } from "../agents/restore-remedy.tsx";

export const metadata = { title: "Search" };

const FILES_A_PAGE = 25;

export default async function SearchPage({ searchParams }: { searchParams: SearchParams }) {
  await requireViewer();
  const { q, agent, history, page } = await queryOf(searchParams);
  const query = { q, agent, history };
  const all = await listAgents(null, requestTime());
  const chosen = agent ? agentsCalled(all, agent) : all;
  // The choice keeps the spelling of the address, which may have a name or an id.
  const valueOf = ({ id, name }: FleetAgent) =>
    name === agent && id === chosen[0]?.id ? name : id;

  return (
    <>
      <div className="space-y-4">
        <PageHeader title="Search" description="Every agent's memory and tracker, as backed up." />
        <FilterForm label="Notes" path="/search" query={query}>
          <Field
            label="Search notes"
            hideLabel
            type="search"
            name="q"
            defaultValue={q}
            placeholder="Words that must all match"
            aria-keyshortcuts="/"
            autoFocus
            className="grow basis-64"
          />
          <SelectField
            label="Agent"
            hideLabel
            name="agent"
            defaultValue={agent}
            className="max-w-48"
          >
            <option value="">All agents</option>
            {all.map((each) => (
              <option key={each.id} value={valueOf(each)}>
                {printable(each.name) + (each.retiredAt === null ? "" : " (retired)")}
              </option>
            ))}
          </SelectField>
          <SelectField label="Where" hideLabel name="history" defaultValue={history}>
            <option value="">As it is now</option>
            <option value="true">Also in history</option>
          </SelectField>
        </FilterForm>
      </div>
      {q?.trim() ? (
        <Results agents={chosen} query={query} page={page} />
      ) : (
        <EmptyState icon={Search} title="Has any agent met this before?">
          <p>Letter case does not count, and no character is special.</p>
        </EmptyState>
      )}
    </>
  );
}

interface ResultsProps {
  agents: FleetAgent[];
  query: Query;
  page: string | undefined;
}

async function Results({ agents, query, page }: ResultsProps) {
  const asked = readQuery(query.q ?? "");
  if ("refusal" in asked) return <Remark tone="amber">{asked.refusal}</Remark>;
  if (query.agent && agents.length === 0)
    return <Remark tone="amber">There is no such agent.</Remark>;
  const history = query.history === "true";
  const { matches, isTooBroad, gaps } = await search(agents, asked.words, history);
  const groups = groupMatches(matches);
  const files = pageOf(
    groups.flatMap((group) => group.files),
    page,
    FILES_A_PAGE,
  );
  const searched = agents.length - gaps.filter(({ isPartial }) => !isPartial).length;
  const scope = `${searched < agents.length ? `${formatCount(searched)} of ` : ""}${plural(agents.length, "agent")}`;

  return (
    <div className="space-y-6">
      <div role="status" className="space-y-2 empty:hidden">
        {isTooBroad && <Remark tone="amber">{TOO_BROAD}</Remark>}
        {matches.length > 0 && !isTooBroad && (
          <p className="text-muted">
            {plural(matches.length, "line")} in {plural(files.total, "file")}, from a search of{" "}
            {scope}.
          </p>
        )}
        <Gaps label="Not searched" gaps={gaps} />
      </div>
      {matches.length === 0 && (
        <EmptyState icon={SearchX} title={`Nothing matches in ${scope}`}>
          {!history && (
            <ButtonLink href={withQuery("/search", { ...query, history: "true" })}>
              Search deleted text too
            </ButtonLink>
          )}
        </EmptyState>
      )}
      {groupMatches(files.items.flatMap(({ lines }) => lines)).map((group) => (
        <AgentResults key={group.agent.id} {...group} words={asked.words} now={requestTime()} />
      ))}
      <Pager
        label="Pages of files"
        page={files}
        hrefOf={(number) => withQuery("/search", { ...query, page: String(number) })}
      />
    </div>
  );
}

const SHOWN_AT_FIRST = 4;

interface Asked {
  words: string[];
  now: number;
}

function Lines({ lines, words }: { lines: Match<FleetAgent>[]; words: string[] }) {
  return lines.map(({ agent, commit, path, line, text }) => (
    <Link key={line} href={filePath(agent, commit, path, line)} className="found-line">
      <span>{line}</span>
      <span>
        <MarkedText parts={markWords(text, words)} />
      </span>
    </Link>
  ));
}

function FileResults({ file, words, now }: Asked & { file: FileMatches<FleetAgent> }) {
  const { agent, path, commit, deletedAt, lines } = file;
  const rest = lines.slice(SHOWN_AT_FIRST);
  return (
    <div className="space-y-1.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <h3 className="min-w-0 wrap-anywhere">
          <Link href={filePath(agent, commit, path)} className="hover:underline">
            <code className="font-medium">{printable(path)}</code>
          </Link>
        </h3>
        {deletedAt !== null && (
          <Badge tone="red" icon={ListMinus}>
            Text deleted <Time at={deletedAt} now={now} />
          </Badge>
        )}
        <HistoryLink agent={agent} path={path} className="ml-auto" />
      </div>
      <div>
        <Lines lines={lines.slice(0, SHOWN_AT_FIRST)} words={words} />
      </div>
      {rest.length > 0 && (
        <Disclosure summary={plural(rest.length, "more line")} className="text-muted">
          <div>
            <Lines lines={rest} words={words} />
          </div>
        </Disclosure>
      )}
      {deletedAt !== null && <RestoreRemedy agent={agent} commit={commit} path={path} isLostText />}
    </div>
  );
}

interface AgentResultsProps extends Asked {
  agent: FleetAgent;
  files: FileMatches<FleetAgent>[];
}

function AgentResults({ agent, files, ...asked }: AgentResultsProps) {
  const where = agent.retiredAt === null ? agent.machine?.name : "retired";
  return (
    <section className="space-y-2">
      <h2 className="text-base font-semibold tracking-tight wrap-anywhere">
        <Link href={agentPath(agent)} className="hover:underline">
          {printable(agent.name)}
        </Link>{" "}
        {where && <span className="text-sm font-normal text-muted">{printable(where)}</span>}
      </h2>
      <Card flush>
        {files.map((file) => (
          <FileResults key={file.commit + file.path} file={file} {...asked} />
        ))}
      </Card>
    </section>
  );
}
