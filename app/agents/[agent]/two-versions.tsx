/** What waits for `pull`, and the conflicts: each file's two versions, side by side. */
import { originalOf } from "memkeep/protocol/conflicts";
import { remedyFor } from "memkeep/protocol/remedies";
import type { Report } from "memkeep/protocol/report";
import { plural, printable } from "memkeep/protocol/text";
import type { FleetAgent } from "../../_features/fleet/index.ts";
import {
  type Backup,
  compareConflicts,
  compareWaiting,
  type Comparison,
  listConflictCopies,
} from "../../_features/history/index.ts";
import { agentPath } from "../../_ui/addresses.ts";
import { SideBySide } from "../../_ui/code-lines.tsx";
import { pagedList } from "../../_ui/pager.tsx";
import type { Query } from "../../_ui/query.ts";
import { Remedy } from "../../_ui/remedy.tsx";
import { Card, CardRow, Section } from "../../_ui/section.tsx";
import { cutToFit } from "../../_ui/text.ts";
import { orUnread } from "../gaps.tsx";

/** What one section may show at a time. Its pager leads to the other files, and its command shows the other lines. */
const SHOWN = { files: 5, lines: 40, bytes: 8000 };

interface Props {
  agent: FleetAgent;
  /** Null where the dashboard cannot read it. */
  backup: Backup | null;
  query: Query;
}

interface ComparedProps {
  agent: FleetAgent;
  cause: "behind" | "conflict";
  files: Comparison[] | null;
  sidesOf: (path: string) => [string, string];
}

function Compared({ agent, cause, files, sidesOf }: ComparedProps) {
  return (
    <Card flush>
      <CardRow>
        <Remedy {...remedyFor(cause, { agent: agent.name })} machine={agent.machine?.name} />
        {!files && (
          <p className="text-muted">
            The dashboard cannot read this backup, so it cannot show the two versions.
          </p>
        )}
      </CardRow>
      {files?.map(({ path, lines }) => {
        const shown = typeof lines === "string" ? [] : lines.slice(0, SHOWN.lines / files.length);
        return (
          <div key={path} className="pb-2">
            <h3 className="mb-2 grid bg-subtle py-2 text-[13px] wrap-anywhere *:px-3 md:grid-cols-2">
              {sidesOf(path).map((side, index) => (
                <code key={index}>{`${"−+"[index]} ${printable(side)}`}</code>
              ))}
            </h3>
            <SideBySide lines={shown.map(cutToFit(shown, SHOWN.bytes / files.length))} />
            {lines.length > shown.length && (
              <p className="px-4 py-2 text-muted">
                {typeof lines === "string"
                  ? lines
                  : `And ${plural(lines.length - shown.length, "more line")}.`}
              </p>
            )}
          </div>
        );
      })}
    </Card>
  );
}

export async function Waiting({ agent, backup, query, report }: Props & { report: Report }) {
  const notice = report.notices.find(({ code }) => code === "behind");
  if (!notice) return null;
  const named = notice.files ?? [];
  const [shown, pager] = pagedList("waiting", named, SHOWN.files, agentPath(agent), query);
  const files = backup && (await orUnread(agent, compareWaiting(backup, shown)));
  const sidesOf = (path: string): [string, string] => [
    `${path} on ${report.machine.name}`,
    `${path} in the backup`,
  ];
  // A report names only so many files.
  const description =
    named.length >= SHOWN.files &&
    `The last report names ${named.length} files. The command shows all that wait.`;
  return (
    <Section id="waiting" title="Waiting for pull" description={description}>
      <Compared agent={agent} cause="behind" files={files} sidesOf={sidesOf} />
      {files && pager}
    </Section>
  );
}

export async function Conflicts({ agent, backup, query }: Props) {
  const conflicts = agent.evidence.run?.conflicts;
  if (!conflicts || agent.retiredAt !== null) return null;
  const copies = backup ? listConflictCopies(backup) : [];
  const [shown, pager] = pagedList("conflicts", copies, SHOWN.files, agentPath(agent), query);
  const files = backup && (await orUnread(agent, compareConflicts(backup, shown)));
  return (
    <Section id="conflicts" title="Conflicts" description={printable(conflicts.reason)}>
      <Compared
        agent={agent}
        cause="conflict"
        files={files}
        sidesOf={(path) => [originalOf(path), path]}
      />
      {pager}
    </Section>
  );
}
