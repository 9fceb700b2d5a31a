import { ArrowRight } from "lucide-react";
import { printable, shortCommit } from "memkeep/protocol/text";
import { listSnapshotRows, listVersions, type Version } from "../../../_features/history/index.ts";
import { requestTime } from "../../../_server/request-time.ts";
import { filePath, filesPath, historyPath, snapshotPath } from "../../../_ui/addresses.ts";
import { Badge } from "../../../_ui/badge.tsx";
import { ButtonLink } from "../../../_ui/button.tsx";
import { Link } from "../../../_ui/link.tsx";
import { queryOf } from "../../../_ui/query.ts";
import { Card, PageHeader } from "../../../_ui/section.tsx";
import { sizeText } from "../../../_ui/text.ts";
import { Time } from "../../../_ui/time.tsx";
import { GapRemark } from "../../gaps.tsx";
import { RestoreRemedy, UndoRemedy } from "../../restore-remedy.tsx";
import { agentOfPage, type AgentPageProps, type AgentProps } from "../find-agent.ts";
import { CHANGE_LOOKS } from "./change-looks.ts";
import { Trail } from "./parts.tsx";
import { SnapshotList } from "./snapshot-list.tsx";

export const metadata = { title: "History" };

const ROWS_A_PAGE = 50;

export default async function HistoryPage({ params, searchParams }: AgentPageProps) {
  const agent = await agentOfPage((await params).agent);
  const { from, path } = await queryOf(searchParams);
  const [listing, now] = [{ from, take: ROWS_A_PAGE }, requestTime()];
  const versions = path ? await listVersions(agent.id, path, listing) : [];
  const rows = path ? [] : await listSnapshotRows(agent.id, listing);
  const older = (versions[ROWS_A_PAGE - 1] ?? rows.at(-1))?.parent;
  const isMissing = agent.mirrorHead !== null && versions.length + rows.length === 0;

  return (
    <div className="space-y-4">
      <PageHeader
        breadcrumbs={<Trail agent={agent} depth={path ? 2 : 1} />}
        title={path ? `History of ${printable(path)}` : "History"}
        description={`A snapshot for each run that found ${path ? "this file changed" : "changes"}.`}
        actions={<ButtonLink href={filesPath(agent)}>Files</ButtonLink>}
      />
      <GapRemark agent={agent} />
      {isMissing && (
        <p className="text-muted">The history that the remote has now holds no such snapshot.</p>
      )}
      {path && <VersionList agent={agent} path={path} versions={versions} now={now} />}
      {rows[0] && <UndoRemedy agent={agent} snapshot={rows[0]} />}
      <SnapshotList agent={agent} rows={rows} now={now} />
      {older && (
        <ButtonLink href={historyPath(agent, { path, from: older })}>
          Older <ArrowRight />
        </ButtonLink>
      )}
    </div>
  );
}

type VersionListProps = AgentProps & { path: string; versions: Version[] };

function SizeChange({ bytesBefore, bytes }: Version) {
  const growth = bytes - bytesBefore;
  const isGutted = bytes < bytesBefore / 2;
  return (
    <span className="grow text-muted">
      {sizeText(bytes)}{" "}
      <span data-tone={isGutted ? "red" : "zinc"} className="text-tone">
        ({growth < 0 ? "−" : "+"}
        {sizeText(Math.abs(growth))})
      </span>
    </span>
  );
}

function VersionList({ agent, path, versions, now }: VersionListProps) {
  if (versions.length === 0) return null;
  return (
    <Card flush>
      {versions.map((version) => {
        const { commit, parent, at, change, renamed } = version;
        const { label, tone, icon } = CHANGE_LOOKS[change];
        const isGone = change === "deleted" || renamed?.way === "to";
        const holder = isGone ? parent : commit;
        return (
          <div key={commit} className="space-y-2 px-4 py-2.5">
            <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
              <Link href={snapshotPath(agent, commit)} className="link">
                <code>{shortCommit(commit)}</code>
              </Link>
              <Badge tone={tone} icon={icon}>
                {label}
              </Badge>
              {renamed ? (
                <Link href={historyPath(agent, { path: renamed.path })} className="link grow">
                  {renamed.way} <code>{printable(renamed.path)}</code>
                </Link>
              ) : (
                <SizeChange {...version} />
              )}
              {holder && (
                <Link href={filePath(agent, holder, path)} className="link text-muted">
                  {isGone ? "Old text" : "This version"}
                </Link>
              )}
              <span className="text-xs text-muted sm:w-20 sm:text-right">
                <Time at={at} now={now} />
              </span>
            </div>
            {change === "deleted" && parent && (
              <RestoreRemedy agent={agent} commit={parent} path={path} isLostText />
            )}
          </div>
        );
      })}
    </Card>
  );
}
