import { plural, printable } from "memkeep/protocol/text";
import { listSnapshotFiles, readSnapshot } from "../../../_features/history/index.ts";
import { requestTime } from "../../../_server/request-time.ts";
import { filesPath } from "../../../_ui/addresses.ts";
import { Field } from "../../../_ui/field.tsx";
import { pageOf, Pager } from "../../../_ui/pager.tsx";
import { queryOf, withQuery } from "../../../_ui/query.ts";
import { PageHeader } from "../../../_ui/section.tsx";
import { sizeText } from "../../../_ui/text.ts";
import { Time } from "../../../_ui/time.tsx";
import { GapRemark } from "../../gaps.tsx";
import { agentOfPage, type AgentPageProps } from "../find-agent.ts";
import { FileList, isAgents, Trail } from "../history/parts.tsx";
import { DownloadCopy, InTheClear } from "../second-copy.tsx";

export const metadata = { title: "Files" };

export default async function FilesPage({ params, searchParams }: AgentPageProps) {
  const agent = await agentOfPage((await params).agent);
  const head = await readSnapshot(agent.id, undefined);
  const all = ((head && (await listSnapshotFiles(agent.id, head.commit))) ?? []).filter(isAgents);
  const files = pageOf(all, (await queryOf(searchParams)).page, 100);
  const bytes = all.reduce((sum, file) => sum + file.bytes, 0);

  return (
    <div className="space-y-4">
      <PageHeader
        breadcrumbs={<Trail agent={agent} depth={1} />}
        title="Files"
        description={
          head && (
            <>
              {plural(files.total, "file")}, {sizeText(bytes)}, as the backup has had them since{" "}
              <Time at={head.at} now={requestTime()} />
            </>
          )
        }
        actions={head && <DownloadCopy agent={agent} />}
      />
      <GapRemark agent={agent} />
      {head && <InTheClear agent={agent} />}
      {head && (
        <>
          <form action="/search" role="search" aria-label="This agent">
            <input type="hidden" name="agent" value={agent.id} />
            <Field
              label={`Search ${printable(agent.name)}`}
              hideLabel
              type="search"
              name="q"
              placeholder="Search these files"
              className="max-w-sm"
            />
          </form>
          <FileList agent={agent} commit={head.commit} files={files.items} withHistory />
        </>
      )}
      <Pager
        label="Pages of files"
        page={files}
        hrefOf={(page) => withQuery(filesPath(agent), { page: String(page) })}
      />
    </div>
  );
}
