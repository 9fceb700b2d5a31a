import type { Report } from "memkeep/protocol/report";
import { withoutPaths } from "memkeep/protocol/without-paths";
import { expect, it } from "vitest";
import type { RunEvidence } from "../../app/_features/fleet/evidence.rules.ts";
import {
  describeConflicts,
  detailOf,
  nextRunEvidence,
  troubleOf,
} from "../../app/_features/fleet/intake.rules.ts";
import { failedWith, makeReport } from "../support/reports.ts";

const run = (fields: Partial<Report> = {}) => makeReport({ machineId: "machine-1", ...fields });
const hidden = (report: Report) => ({ ...report, ...withoutPaths(report) });

function withConflicts(...names: string[]): Report {
  const paths = names.map((name) => `${name}.conflict-box.md`);
  return run({ notices: paths.map((path) => ({ code: "conflict", message: path, path })) });
}

it.each([
  [run(), null],
  [withConflicts("a"), "1 conflict waits for a decision: a.conflict-box.md."],
  [
    withConflicts(..."abcde"),
    "5 conflicts wait for a decision: a.conflict-box.md, b.conflict-box.md, c.conflict-box.md and 2 more.",
  ],
  [
    { ...withConflicts("a"), omitted: { held: 0, skipped: 0, notices: 9, folders: 0 } },
    "At least 1 conflict waits for a decision: a.conflict-box.md.",
  ],
  [hidden(withConflicts("a", "b")), "2 conflicts wait for a decision."],
])("tells of a run's conflicts in one sentence: %#", (report, sentence) => {
  expect(describeConflicts(report)).toBe(sentence);
});

it("keeps conflicts open through a failure, and in the timeline only where they change", () => {
  const [one, two] = [withConflicts("a"), withConflicts("a", "b")];
  let evidence: RunEvidence | null = null;
  const seen = [one, one, run(failedWith("disk-full")), one, two, run()].map((report, at) => {
    const detail = detailOf(report, evidence);
    evidence = nextRunEvidence(evidence, report, at);
    return [evidence.conflicts?.since, detail?.notices.map(({ message }) => message)];
  });
  expect(seen).toEqual([
    [0, [describeConflicts(one)]],
    [0, undefined],
    [0, []],
    [0, undefined],
    [0, [describeConflicts(two)]],
    [undefined, undefined],
  ]);
});

it("says in plain words, and with no path, that an agent which it may not read is behind", () => {
  const notices = [{ code: "behind", message: "The backup has changes: memory/a.md." }];
  expect(troubleOf(hidden(run({ outcome: "partial", notices })))?.message).toBe(
    "The backup has changes that this machine lacks. The dashboard may not read this agent, so only its machine has the details.",
  );
});
