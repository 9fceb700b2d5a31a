import { printable } from "memkeep/protocol/text";
import {
  countListed,
  listClaims,
  type ListedClaim,
  type ListName,
  type SweepReport,
  type SweptFinding,
} from "../_features/sweep/index.ts";
import { Link } from "../_ui/link.tsx";
import { pageOf, Pager } from "../_ui/pager.tsx";
import { type Query, withQuery } from "../_ui/query.ts";
import { Card, Section } from "../_ui/section.tsx";
import { NoteFindings } from "./finding.tsx";

export const LIST_TITLES: Record<ListName, string> = {
  false: "No longer true",
  new: "New",
  oldest: "Oldest first",
};

const CLAIMS_A_PAGE = 40;

/** Neighbours that lie in one note share a heading. */
function runsOf(listed: ListedClaim[]) {
  const runs: { swept: ListedClaim["swept"]; file: string; claims: SweptFinding[] }[] = [];
  for (const { swept, claim } of listed) {
    const run = runs.at(-1);
    if (run?.swept === swept && run.file === claim.file) run.claims.push(claim);
    else runs.push({ swept, file: claim.file, claims: [claim] });
  }
  return runs;
}

interface FleetClaimsProps {
  name: ListName;
  report: SweepReport;
  query: Query;
  now: number;
}

export async function FleetClaims({ name, report, query, now }: FleetClaimsProps) {
  const page = pageOf(
    Array.from({ length: countListed(report.agents, name) }),
    query.page,
    CLAIMS_A_PAGE,
  );
  const listed = (await listClaims(report.agents, name, page.last)).slice(page.first - 1);
  return (
    <Section
      title={`${LIST_TITLES[name]} (${page.total.toLocaleString("en-US")})`}
      description={page.total === 0 && "This sweep has no such claim."}
    >
      {listed.length > 0 && (
        <Card flush>
          {runsOf(listed).map(({ swept: { agent, row }, file, claims }) => (
            <NoteFindings
              key={`${agent.id}/${claims[0]?.id}`}
              findings={claims}
              context={{ agent, commit: row.commit, canDismiss: report.isLatest, now }}
            >
              <Link
                href={withQuery("/sweep", { agent: agent.id, week: query.week })}
                className="link"
              >
                {printable(agent.name)}
              </Link>
              : {printable(file)}
            </NoteFindings>
          ))}
        </Card>
      )}
      <Pager
        label="Claims"
        page={page}
        hrefOf={(number) => withQuery("/sweep", { ...query, page: String(number) })}
      />
    </Section>
  );
}
