import { printable } from "memkeep/protocol/text";
import { Badge } from "./badge.tsx";

interface RunnerBuildProps {
  version: string;
  build: string;
  /** Of the dashboard's own copy. */
  currentBuild: string;
}

export function RunnerBuild({ version, build, currentBuild }: RunnerBuildProps) {
  return (
    <>
      {printable(version)} <code className="text-muted">{printable(build.slice(0, 7))}</code>{" "}
      {build !== currentBuild && <Badge tone="amber">Outdated</Badge>}
    </>
  );
}
