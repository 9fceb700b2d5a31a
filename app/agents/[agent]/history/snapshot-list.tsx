import { formatCount, plural, printable, shortCommit } from "memkeep/protocol/text";
import { type FleetAgent, isShared } from "../../../_features/fleet/index.ts";
import {
  describeAuthors,
  listSnapshotRows,
  type Snapshot,
  type SnapshotRow,
} from "../../../_features/history/index.ts";
import { historyPath, snapshotPath } from "../../../_ui/addresses.ts";
import { Link } from "../../../_ui/link.tsx";
import { Card, Section } from "../../../_ui/section.tsx";
import { TimeSpan } from "../../../_ui/time.tsx";
import { GapRemark, orUnread, Unread } from "../../gaps.tsx";
import type { AgentProps } from "../find-agent.ts";
import { CHANGE_LOOKS } from "./change-looks.ts";

const RECENT = 6;
const NAMED_FILES = 4;
const OWN_ONLY = "Only memkeep's own files";

export function changesText({ files }: Snapshot): string {
  const parts = Object.entries(CHANGE_LOOKS).flatMap(([kind, { label }]) => {
    const { length } = files.filter(({ change }) => change === kind);
    return length > 0 ? `${formatCount(length)} ${label.toLowerCase()}` : [];
  });
  return parts.join(", ") || OWN_ONLY;
}

/** What a reader most likely looks for comes first: deletions, and then memory. */
const weight = ({ change, path }: Snapshot["files"][number]) =>
  2 * Number(change === "deleted") + Number(path.startsWith("memory"));

function ChangedFiles({ agent, row }: { agent: FleetAgent; row: SnapshotRow }) {
  const { files, count, commit } = row;
  const named = files.toSorted((a, b) => weight(b) - weight(a)).slice(0, NAMED_FILES);
  return (
    <ul className="flex min-w-0 grow flex-wrap gap-x-4 wrap-anywhere max-sm:order-last max-sm:basis-full">
      {files.length === 0 && <li className="text-muted">{OWN_ONLY}</li>}
      {named.map(({ path, change, from }) => (
        <li key={path} data-tone={CHANGE_LOOKS[change].tone}>
          <span className="text-tone">{CHANGE_LOOKS[change].label}</span>{" "}
          {from && (
            <>
              <code>{printable(from)}</code> to{" "}
            </>
          )}
          <Link
            href={historyPath(agent, { path, ...(count > 1 && { from: commit }) })}
            className="inline-block py-0.5 hover:underline"
          >
            <code>{printable(path)}</code>
          </Link>
          {count > 1 && <span className="text-muted"> in {plural(count, "snapshot")}</span>}
        </li>
      ))}
      {files.length > NAMED_FILES && (
        <li className="py-0.5 text-muted">and {formatCount(files.length - NAMED_FILES)} more</li>
      )}
    </ul>
  );
}

export async function SnapshotList({ agent, rows, now }: AgentProps & { rows: SnapshotRow[] }) {
  if (rows.length === 0) return null;
  const isMixed =
    isShared(agent.evidence) || rows.some((row) => row.machineId !== (agent.machine?.id ?? null));
  const authors = isMixed ? await describeAuthors(agent, rows) : null;
  return (
    <Card flush>
      {rows.map((row, index) => (
        <div key={row.commit} className="flex items-baseline gap-x-3 px-4 py-2 max-sm:flex-wrap">
          <Link href={snapshotPath(agent, row.commit)} className="link">
            <code>{shortCommit(row.commit)}</code>
          </Link>
          <ChangedFiles agent={agent} row={row} />
          <span className="ml-auto text-right text-xs text-muted">
            {authors && `${authors[index]}, `}
            <TimeSpan from={row.firstAt} at={row.at} now={now} />
          </span>
        </div>
      ))}
    </Card>
  );
}

export async function RecentHistory({ agent, now }: AgentProps) {
  const rows = await orUnread(agent, listSnapshotRows(agent.id, { take: RECENT }));
  const all = rows?.[0] && (
    <Link href={historyPath(agent)} className="link text-muted">
      All snapshots
    </Link>
  );
  return (
    <Section title="History" actions={all}>
      <GapRemark agent={agent} />
      {rows ? <SnapshotList agent={agent} rows={rows} now={now} /> : <Unread />}
    </Section>
  );
}
