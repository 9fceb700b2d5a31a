/** What the pages of an agent's files and snapshots share. */
import clsx from "clsx";
import { isUserFile } from "memkeep/protocol/layout";
import { printable, shortCommit } from "memkeep/protocol/text";
import type { FleetAgent } from "../../../_features/fleet/index.ts";
import type { SnapshotFile } from "../../../_features/history/index.ts";
import { agentPath, filePath, historyPath, snapshotPath } from "../../../_ui/addresses.ts";
import { Link } from "../../../_ui/link.tsx";
import { Breadcrumbs, Card } from "../../../_ui/section.tsx";
import { sizeText } from "../../../_ui/text.ts";

interface TrailProps {
  agent: FleetAgent;
  /** How many steps to show of: the agent, its history, the snapshot. */
  depth: number;
  commit?: string;
}

export function Trail({ agent, depth, commit = "" }: TrailProps) {
  const steps = [
    { href: agentPath(agent), label: printable(agent.name) },
    { href: `${agentPath(agent)}/history`, label: "History" },
    { href: snapshotPath(agent, commit), label: shortCommit(commit) },
  ];
  return <Breadcrumbs trail={steps.slice(0, depth)} />;
}

/** Whether the file is the agent's, and not one of memkeep's own. */
export const isAgents = ({ path }: { path: string }) => isUserFile(path);

interface FileListProps {
  agent: FleetAgent;
  commit: string;
  files: SnapshotFile[];
  withHistory?: boolean;
}

export function FileList({ agent, commit, files, withHistory }: FileListProps) {
  return (
    <Card>
      <ul>
        {files.map(({ path, bytes }) => (
          <li key={path} className="flex items-baseline gap-3">
            <Link
              href={filePath(agent, commit, path)}
              className="mr-auto min-w-0 py-1 wrap-anywhere hover:underline"
            >
              <code>{printable(path)}</code>
            </Link>
            <span className="text-xs whitespace-nowrap text-muted">{sizeText(bytes)}</span>
            {withHistory && <HistoryLink agent={agent} path={path} className="py-1" />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function HistoryLink({
  agent,
  path,
  className,
}: {
  agent: FleetAgent;
  path: string;
  className?: string;
}) {
  const [href, label] = [historyPath(agent, { path }), `History of ${printable(path)}`];
  return (
    <Link href={href} aria-label={label} className={clsx("link text-muted", className)}>
      History
    </Link>
  );
}
