import { ArrowLeft } from "lucide-react";
import { plural, printable, shortCommit } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import type { FleetAgent } from "../../../../_features/fleet/index.ts";
import {
  describeAuthors,
  type FileDiff,
  listSnapshotFiles,
  readSnapshot,
  readSnapshotDiff,
  type Snapshot,
} from "../../../../_features/history/index.ts";
import { requestTime } from "../../../../_server/request-time.ts";
import { filePath, snapshotPath } from "../../../../_ui/addresses.ts";
import { Badge } from "../../../../_ui/badge.tsx";
import { ButtonLink } from "../../../../_ui/button.tsx";
import { DiffLines } from "../../../../_ui/code-lines.tsx";
import { Disclosure } from "../../../../_ui/disclosure.tsx";
import { Link } from "../../../../_ui/link.tsx";
import { pageOf, Pager } from "../../../../_ui/pager.tsx";
import { queryOf, withQuery } from "../../../../_ui/query.ts";
import { Card, PageHeader, Section } from "../../../../_ui/section.tsx";
import { cutToFit } from "../../../../_ui/text.ts";
import { Time } from "../../../../_ui/time.tsx";
import { RestoreRemedy, UndoRemedy } from "../../../restore-remedy.tsx";
import { agentOfPage, type AgentPageProps } from "../../find-agent.ts";
import { CHANGE_LOOKS } from "../change-looks.ts";
import { FileList, HistoryLink, isAgents, Trail } from "../parts.tsx";
import { changesText } from "../snapshot-list.tsx";

export const metadata = { title: "Snapshot" };

/** Deletions first, so that none is on a later page. memkeep's own files come last. */
function inOrder<File extends { path: string; change?: string }>(files: File[] | null): File[] {
  const rank = (file: File) => (isAgents(file) ? Number(file.change !== "deleted") : 2);
  return (files ?? []).toSorted((a, b) => rank(a) - rank(b));
}

export default async function SnapshotPage({
  params,
  searchParams,
}: AgentPageProps<{ commit: string }>) {
  const asked = await params;
  const agent = await agentOfPage(asked.agent);
  const snapshot = (await readSnapshot(agent.id, asked.commit)) ?? notFound();
  const { commit, parent } = snapshot;
  const [query, [author]] = [await queryOf(searchParams), await describeAuthors(agent, [snapshot])];
  const changes = pageOf(inOrder(await readSnapshotDiff(agent.id, commit)), query.changes, 8);
  const files = pageOf(inOrder(await listSnapshotFiles(agent.id, commit)), query.files, 50);
  const hrefOf = (list: "changes" | "files") => (page: number) =>
    withQuery(snapshotPath(agent, commit), { ...query, [list]: String(page) });
  return (
    <>
      <div className="space-y-4">
        <PageHeader
          breadcrumbs={<Trail agent={agent} depth={2} />}
          title={`Snapshot ${shortCommit(commit)}`}
          description={
            <>
              {changesText(snapshot)}, {author}, <Time at={snapshot.at} now={requestTime()} />
            </>
          }
          actions={
            parent && (
              <ButtonLink href={snapshotPath(agent, parent)}>
                <ArrowLeft /> The one before
              </ButtonLink>
            )
          }
        />
        <UndoRemedy agent={agent} snapshot={snapshot} />
        <Disclosure
          summary="Put all files back as they were after this snapshot"
          className="text-muted"
        >
          <RestoreRemedy agent={agent} commit={commit} />
        </Disclosure>
      </div>
      <div className="grid items-start gap-8 lg:grid-cols-[minmax(0,1fr)_20rem]">
        <Section title="Changes">
          {changes.items.map((diff) => (
            <Change
              key={diff.path}
              agent={agent}
              snapshot={snapshot}
              diff={diff}
              among={changes.items.length}
            />
          ))}
          <Pager label="Pages of changes" page={changes} hrefOf={hrefOf("changes")} />
        </Section>
        <Section title={plural(files.total, "file")}>
          <FileList agent={agent} commit={commit} files={files.items} />
          <Pager label="Pages of files" page={files} hrefOf={hrefOf("files")} />
        </Section>
      </div>
    </>
  );
}

/** What all the changes on a page may show together. */
const SHOWN = { lines: 480, bytes: 40_000 };

interface ChangeProps {
  agent: FleetAgent;
  snapshot: Snapshot;
  diff: FileDiff;
  /** How many changes share the page. */
  among: number;
}

function Change({ agent, snapshot, among, diff: { path, from, change, lines } }: ChangeProps) {
  const { label, tone, icon } = CHANGE_LOOKS[change];
  const shown = lines?.slice(0, SHOWN.lines / among) ?? [];
  const cut = (lines?.length ?? 0) - shown.length;
  const isOwn = !isAgents({ path });
  const hasLostLines = lines?.some((line) => line.startsWith("-")) ?? true;
  const undo = !isOwn && snapshot.parent && (
    <RestoreRemedy agent={agent} commit={snapshot.parent} path={from ?? path} isLostText />
  );
  const version = (commit: string, text: string, at = path) => (
    <Link
      href={filePath(agent, commit, at)}
      aria-label={`${text}: ${printable(path)}`}
      className="link text-muted"
    >
      {text}
    </Link>
  );
  return (
    <Card flush>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
        <h3 className="min-w-0 grow wrap-anywhere">
          {from && (
            <>
              <code>{printable(from)}</code> to{" "}
            </>
          )}
          <code className="font-medium">{printable(path)}</code>
        </h3>
        {change !== "added" && snapshot.parent && version(snapshot.parent, "Before", from)}
        {change !== "deleted" && version(snapshot.commit, "After")}
        {isOwn || <HistoryLink agent={agent} path={path} />}
      </div>
      {undo && change === "deleted" && <div className="px-4 py-3">{undo}</div>}
      {undo && change !== "added" && change !== "deleted" && hasLostLines && (
        <Disclosure summary="Bring back the old text" className="px-4 py-2.5 text-muted">
          {undo}
        </Disclosure>
      )}
      {shown.length > 0 && <DiffLines lines={shown.map(cutToFit(shown, SHOWN.bytes / among))} />}
      {lines === null && <p className="px-4 py-3 text-muted">Binary, or too much to show here.</p>}
      {cut > 0 && <p className="px-4 py-3 text-muted">And {plural(cut, "more line")}.</p>}
    </Card>
  );
}
