import { placeOf } from "memkeep/protocol/layout";
import { printable } from "memkeep/protocol/text";
import type { FleetAgent } from "../../../_features/fleet/index.ts";
import type { SnapshotFile } from "../../../_features/history/index.ts";
import { filePath } from "../../../_ui/addresses.ts";
import { Link } from "../../../_ui/link.tsx";
import { Card } from "../../../_ui/section.tsx";
import { sizeText } from "../../../_ui/text.ts";
import { historyPath } from "../../paths.ts";

/** Whether the file is the agent's, and not one of memkeep's own. */
export const isAgents = ({ path }: { path: string }) => placeOf(path, null).kind !== "memkeep";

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
            {withHistory && (
              <Link
                href={historyPath(agent, { path })}
                aria-label={`History of ${printable(path)}`}
                className="link py-1 text-muted"
              >
                History
              </Link>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
