import { ArrowLeft } from "lucide-react";
import { plural, shortCommit } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import {
  describeAuthors,
  listSnapshotFiles,
  readSnapshot,
  readSnapshotDiff,
} from "../../../../_features/history/index.ts";
import { requestTime } from "../../../../_server/request-time.ts";
import { snapshotPath } from "../../../../_ui/addresses.ts";
import { ButtonLink } from "../../../../_ui/button.tsx";
import { Disclosure } from "../../../../_ui/disclosure.tsx";
import { pageOf, Pager } from "../../../../_ui/pager.tsx";
import { queryOf, type SearchParams, withQuery } from "../../../../_ui/query.ts";
import { PageHeader, Section } from "../../../../_ui/section.tsx";
import { Time } from "../../../../_ui/time.tsx";
import { RestoreRemedy, UndoRemedy } from "../../../restore-remedy.tsx";
import { agentOfPage } from "../../find-agent.ts";
import { FileList, isAgents } from "../file-list.tsx";
import { changesText } from "../snapshot-list.tsx";
import { Trail } from "../trail.tsx";
import { Change } from "./changes.tsx";

export const metadata = { title: "Snapshot" };

interface Props {
  params: Promise<{ agent: string; commit: string }>;
  searchParams: SearchParams;
}

/** Deletions first, so that none is on a later page. memkeep's own files come last. */
function inOrder<File extends { path: string; change?: string }>(files: File[] | null): File[] {
  const rank = (file: File) => (isAgents(file) ? Number(file.change !== "deleted") : 2);
  return (files ?? []).toSorted((a, b) => rank(a) - rank(b));
}

export default async function SnapshotPage({ params, searchParams }: Props) {
  const asked = await params;
  const agent = await agentOfPage(asked.agent);
  const snapshot = (await readSnapshot(agent.id, asked.commit)) ?? notFound();
  const { commit, parent } = snapshot;
  const [diffs, allFiles, query, [author]] = await Promise.all([
    readSnapshotDiff(agent.id, commit),
    listSnapshotFiles(agent.id, commit),
    queryOf(searchParams),
    describeAuthors(agent, [snapshot]),
  ]);
  const changes = pageOf(inOrder(diffs), query.changes, 8);
  const files = pageOf(inOrder(allFiles), query.files, 50);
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
