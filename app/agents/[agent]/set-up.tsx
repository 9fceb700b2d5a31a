import { branchOf, onBranch } from "memkeep/protocol/remote-url";
import type { Report } from "memkeep/protocol/report";
import { plural, printable } from "memkeep/protocol/text";
import { MINUTE, spanInWords } from "memkeep/protocol/time";
import { type FleetAgent, whyLocked } from "../../_features/fleet/index.ts";
import { readRunnerCopy } from "../../_features/machines/index.ts";
import { machinePath } from "../../_ui/addresses.ts";
import { Link } from "../../_ui/link.tsx";
import { RunnerBuild } from "../../_ui/runner-build.tsx";
import { CardRow, CardSection, Fact, Facts } from "../../_ui/section.tsx";
import { sizeText } from "../../_ui/text.ts";
import { GapReason } from "../gaps.tsx";
import { SkippedFiles } from "./left-out.tsx";

export function Sources({ report }: { report: Report }) {
  return (
    <CardSection title="Sources" flush>
      {report.sources.length === 0 && (
        <p className="px-4 py-3 text-muted">The last run ended before it had read them.</p>
      )}
      {report.sources.map(({ kind, name, path, files, bytes }, index) => (
        <CardRow key={index}>
          <p className="flex flex-wrap justify-between gap-x-4">
            <span className="font-medium first-letter:uppercase">
              {printable(name ? `${kind}: ${name}` : kind)}
            </span>
            <span className="text-muted">
              {plural(files, "file")}, {sizeText(bytes)}
            </span>
          </p>
          <code className="text-muted">{printable(path)}</code>
        </CardRow>
      ))}
      <SkippedFiles {...report} />
    </CardSection>
  );
}

function scheduleText({ kind, intervalMinutes }: Report["schedule"]): string {
  const every =
    intervalMinutes % 60 === 0
      ? plural(intervalMinutes / 60, "hour")
      : plural(intervalMinutes, "minute");
  return kind === "none"
    ? `No timer of its own. A run is expected every ${every}.`
    : `Every ${every}, by ${printable(kind)}`;
}

export async function SetUp({ agent, report }: { agent: FleetAgent; report: Report | null }) {
  const { machine, remote, evidence } = agent;
  const { release } = await readRunnerCopy();
  const { check, maxHeadAgeMinutes } = evidence;
  return (
    <CardSection title="Set-up">
      <Facts>
        {machine && (
          <Fact name="Machine">
            <Link href={machinePath(machine)} className="link">
              {printable(machine.name)}
            </Link>
          </Fact>
        )}
        <Fact name="Remote">
          {check?.repo && check.webUrl?.match(/^https?:\/\//) ? (
            <a href={check.webUrl} className="link">
              {onBranch(check.repo, branchOf(remote ?? ""))}
            </a>
          ) : (
            <code>{printable(remote ?? "not reported")}</code>
          )}
        </Fact>
        {check?.encryption && (
          <Fact name="Encrypted">
            <GapReason
              agent={agent}
              reason={whyLocked(agent) ?? "Yes, and the dashboard may read it."}
            />
          </Fact>
        )}
        {report && <Fact name="Schedule">{scheduleText(report.schedule)}</Fact>}
        {report && (
          <Fact name="Runner">
            <RunnerBuild {...report.runner} currentBuild={release.build} />
          </Fact>
        )}
        {evidence.kind === "watched" && (
          <Fact name="Stale after">
            {maxHeadAgeMinutes === null
              ? "No limit"
              : `${spanInWords(maxHeadAgeMinutes * MINUTE)} without a commit`}
          </Fact>
        )}
        <Fact name="Id">
          <code className="text-muted">{agent.id}</code>
        </Fact>
      </Facts>
    </CardSection>
  );
}
