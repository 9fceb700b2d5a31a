import { plural, printable } from "memkeep/protocol/text";
import { notFound } from "next/navigation";
import { readSnapshot, readSnapshotFile } from "../../../../../_features/history/index.ts";
import { requestTime } from "../../../../../_server/request-time.ts";
import { filePath, historyPath, LINES_A_PAGE } from "../../../../../_ui/addresses.ts";
import { ButtonLink } from "../../../../../_ui/button.tsx";
import { FileLines } from "../../../../../_ui/code-lines.tsx";
import { pageOf, Pager } from "../../../../../_ui/pager.tsx";
import { queryOf } from "../../../../../_ui/query.ts";
import { Card, PageHeader } from "../../../../../_ui/section.tsx";
import { cutToFit, sizeText } from "../../../../../_ui/text.ts";
import { Time } from "../../../../../_ui/time.tsx";
import { RestoreRemedy } from "../../../../restore-remedy.tsx";
import { agentOfPage, type AgentPageProps } from "../../../find-agent.ts";
import { isAgents, Trail } from "../../parts.tsx";

export const metadata = { title: "File" };

const BYTES_A_PAGE = 80_000;

export default async function FilePage({
  params,
  searchParams,
}: AgentPageProps<{ commit: string }>) {
  const asked = await params;
  const agent = await agentOfPage(asked.agent);
  const { path = "", page } = await queryOf(searchParams);
  const { commit, at } = (await readSnapshot(agent.id, asked.commit)) ?? notFound();
  const file = (await readSnapshotFile(agent.id, commit, path)) ?? notFound();
  const { bytes, isLink } = file;
  const lines = pageOf(file.lines ?? [], page, LINES_A_PAGE);
  const shown = lines.items.map(cutToFit(lines.items, BYTES_A_PAGE));
  const isHuge = shown.some((line, index) => line !== lines.items[index]);
  const kind = isLink
    ? "A link, shown as its target"
    : file.lines === null
      ? "Binary or large"
      : plural(lines.total, "line");
  return (
    <div className="space-y-4">
      <PageHeader
        breadcrumbs={<Trail agent={agent} depth={3} commit={commit} />}
        title={printable(path)}
        description={
          <>
            {kind}, {sizeText(bytes)}, as it was <Time at={at} now={requestTime()} />
          </>
        }
        actions={
          isAgents(file) && (
            <ButtonLink href={historyPath(agent, { path })}>History of this file</ButtonLink>
          )
        }
      />
      {isAgents(file) && (
        <Card>
          <RestoreRemedy agent={agent} commit={commit} path={path} />
        </Card>
      )}
      {isHuge && <p className="text-muted">Long lines are cut short here.</p>}
      {lines.total > 0 && (
        <Card flush>
          <FileLines lines={shown} firstNumber={lines.first} />
        </Card>
      )}
      <Pager
        label="Pages of lines"
        page={lines}
        hrefOf={(number) => `${filePath(agent, commit, path)}&page=${number}`}
      />
    </div>
  );
}
