/** The steps from an agent's files to a backup that is known to restore, each with its strength. */
import type { Report } from "memkeep/protocol/report";
import { staleLimitMs } from "memkeep/protocol/schedule";
import { plural, shortCommit } from "memkeep/protocol/text";
import { bearsOut, checkOverdueAfterMs } from "./agreement.rules.ts";
import type { Evidence } from "./evidence.rules.ts";

export type Strength = "holds" | "weak" | "broken" | "unknown" | "none";

export interface EvidenceStep {
  name: string;
  strength: Strength;
  /** What was seen, in a few words. */
  summary: string;
  at: number | null;
}

type StepResult = [standing: Strength, finding: string, at: number | null];
type LastRun = Pick<
  Report,
  "outcome" | "commit" | "changed" | "held" | "omitted" | "sources" | "failure"
> &
  Pick<Report, "notices" | "sourcesReadAt" | "committedAt" | "finishedAt">;

const NOT_REACHED: StepResult = ["none", "Not reached", null];

function step(name: string, [strength, summary, at]: StepResult): EvidenceStep {
  return { name, strength, summary, at };
}

/** What was true once, and is too old to vouch for today. */
function aged(found: StepResult, isOld: boolean, strength: Strength): StepResult {
  return isOld && found[0] === "holds"
    ? [strength, `${found[1]}, but too long ago`, found[2]]
    : found;
}

function runnerSteps(report: LastRun, finishedAt: number): [StepResult, StepResult, StepResult] {
  // The machine's clock may be wrong, so its times count back from when the run ended by ours.
  const ours = (time: string) => finishedAt - (Date.parse(report.finishedAt) - Date.parse(time));
  const failure: StepResult = [
    "broken",
    `Failed: ${report.failure?.code ?? "no cause"}`,
    finishedAt,
  ];
  if (report.outcome === "failed" && !report.sourcesReadAt) {
    return [failure, NOT_REACHED, NOT_REACHED];
  }
  const files = report.sources.reduce((sum, source) => sum + source.files, 0);
  const held = report.held.length + (report.omitted?.held ?? 0);
  const readAt = ours(report.sourcesReadAt ?? report.finishedAt);
  const isBehind = report.notices.some(({ code }) => code === "behind");
  const gap = isBehind ? "Behind the backup" : "Not all of them";
  const read: StepResult =
    report.outcome === "partial"
      ? ["weak", held > 0 ? `${plural(held, "file")} held` : gap, readAt]
      : ["holds", plural(files, "file"), readAt];
  if (report.outcome === "failed" || report.commit === null) {
    const { committedAt } = report;
    return [
      read,
      committedAt ? ["holds", "Made locally", ours(committedAt)] : NOT_REACHED,
      failure,
    ];
  }
  const commit = `${shortCommit(report.commit)}${report.changed ? "" : ", unchanged"}`;
  return [
    read,
    ["holds", commit, ours(report.committedAt ?? report.finishedAt)],
    ["holds", "Fetched back", finishedAt],
  ];
}

function sighting({ kind, run, check }: Evidence): StepResult {
  if (check?.problem) return ["unknown", "Cannot be checked", check.problem.since];
  if (!check?.checkedAt) return ["none", "Not checked yet", null];
  const at = check.checkedAt;
  if (!check.head) return [run?.commit ? "broken" : "unknown", "The repo is empty", at];
  const head = `${run?.outcome === "failed" ? "Still at" : "Head is"} ${shortCommit(check.head)}`;
  if (kind === "watched") return ["holds", head, at];
  if (check.claimedBy) return ["unknown", `Names another ${check.claimedBy.kind}`, at];
  if (!run?.commit || check.compared !== run.commit) return ["unknown", "Not compared yet", at];
  if (check.relation === "missing") return ["broken", "The commit is missing", at];
  return !bearsOut(check) ? ["unknown", "The head is newer", at] : ["holds", head, at];
}

function privacy({ check }: Evidence): StepResult {
  if (check?.privacy === "public" || check?.privacy === "internal") {
    return ["broken", `No: it is ${check.privacy}`, check.exposedSince];
  }
  if (check?.privacy !== "private") return ["none", "Privacy not checked", null];
  return check.problem
    ? ["unknown", "It was, when last seen", check.checkedAt]
    : ["holds", check.repo === null ? "Refuses a stranger" : "GitHub says so", check.checkedAt];
}

function drill({ drill: last, check }: Evidence): StepResult {
  if (!last && check?.encryption === "locked") return ["none", "Cannot be run: no key", null];
  if (!last) return ["none", "Not run yet", null];
  return last.passed ? ["holds", "Passed", last.at] : ["broken", "Failed", last.at];
}

/** `run` is that of the machine whose report this is. */
export function evidenceChain(
  evidence: Evidence,
  report: LastRun | null,
  now: number,
  run = evidence.run,
) {
  const { check, checkIntervalMs } = evidence;
  const isCheckOld = now - (check?.checkedAt ?? now) > checkOverdueAfterMs(checkIntervalMs);
  const host = check?.checkedAt && !check.repo ? "Seen on the host" : "Seen on GitHub";
  const ofDashboard = [
    step(host, aged(sighting(evidence), isCheckOld, "unknown")),
    step("Private", aged(privacy(evidence), isCheckOld, "unknown")),
  ];
  if (!run || !report) return ofDashboard;
  const isRunOld = now - run.at > staleLimitMs(run.intervalMinutes);
  const [read, committed, pushed] = runnerSteps(report, run.at);
  return [
    step("Sources read", aged(read, isRunOld, "weak")),
    step("Committed", committed),
    step("On the remote", pushed),
    ...ofDashboard,
    step("Restore drill", drill(evidence)),
  ];
}
