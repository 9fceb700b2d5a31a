/** What the dashboard says of claims from week to week, and when it does not know. */
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY, HOUR, MINUTE } from "../../agent-runner/src/protocol/time.ts";
import { retireAgent } from "../../app/_features/fleet/controls.store.ts";
import { applySighting } from "../../app/_features/fleet/sighting.rules.ts";
import { countListed, listClaims } from "../../app/_features/sweep/claim-list.ts";
import { readRows } from "../../app/(fleet)/rows.ts";
import { readLatestSweepReply } from "../../app/_features/sweep/latest-sweep.ts";
import { isWholeSweep, sweepSummary, withDetails } from "../../app/_features/sweep/report.ts";
import {
  readLatestSweep,
  setDismissed,
  writeSweepSchedule,
} from "../../app/_features/sweep/store.ts";
import { promptOf, sweepMarkdown } from "../../app/_features/sweep/text.rules.ts";
import { db } from "../../app/_server/database/db.ts";
import { unpackSample } from "../formats/sample.ts";
import { openStore } from "../support/store.ts";
import { ATLAS, manifest, openFleet, WEDNESDAY } from "./swept-fleet.ts";

const WAITING = "Waiting for the owner to pick a layout.";
const EXPORTER = "TODO: port the exporter.";
const WRITTEN = new Date(WEDNESDAY).toISOString();

it("counts a fault of the index in the headline, until it is dismissed", async () => {
  const fleet = await openFleet();
  await fleet.commit({ "memory/MEMORY.md": "- [Zoom](zoom.md)" });
  const { id, findings } = await fleet.work();
  const title = async () => (await sweepSummary(fleet.now))?.title;
  expect(await title()).toBe("Memory sweep: 1 index or path fault in 1 note");
  await setDismissed(id, findings[0].id, true);
  expect(await title()).toBe("Memory sweep: the rules found nothing in 1 note");
});

describe("a claim", () => {
  it.each([
    ["its note is renamed", { "memory/a.md": null, "memory/deep/b.md": WAITING }],
    ["a word changes", { "memory/a.md": WAITING.replace("pick", "choose") }],
    [
      "it moves to another note",
      {
        "memory/a.md": "Words.",
        "memory/c.md": `Words.\n\n- ${WAITING}`,
      },
    ],
  ])("keeps its id, age and dismissal when %s", async (_, change) => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/a.md": WAITING });
    const { id } = (await fleet.work()).claims[0]!;
    await setDismissed(ATLAS, id, true);
    expect(await fleet.nextWeek(change)).toMatchObject({
      claims: [],
      fixed: [],
      dismissed: [{ id, since: WRITTEN, isNew: false }],
    });
    await setDismissed(ATLAS, id, false);
    expect(await fleet.nextWeek()).toMatchObject({
      claims: [{ id, since: WRITTEN, isNew: false }],
      dismissed: [],
    });
  });

  it.each(["Words.", null])(
    "is new in other words in another note, with %j left of the first",
    async (left) => {
      const fleet = await openFleet();
      await fleet.commit({ "memory/a.md": "Next: port the exporter to the new cache." });
      await setDismissed(ATLAS, (await fleet.work()).claims[0]!.id, true);
      const change = {
        "memory/a.md": left,
        "memory/b.md": "Next: port the importer to the new cache.",
      };
      expect(await fleet.nextWeek(change)).toMatchObject({
        claims: [{ isNew: true }],
        dismissed: [],
      });
    },
  );

  const ISSUES = "- The importer drops empty rows\n- Search ignores accents\n";
  it.each([
    ["the rules pass it under a new name", { "memory/todo.md": null, "memory/known.md": ISSUES }],
    [
      "its note is renamed and edited",
      { "memory/todo.md": null, "memory/known.md": `${ISSUES}\nWords.` },
    ],
    ["its note becomes exempt", { "memory/todo.md": null, "memory/progress.md": ISSUES }],
    ["its note is ignored", { "memory/todo.md": `<!-- memkeep-ignore-file -->\n${ISSUES}` }],
    [
      "its line is ignored",
      { "memory/todo.md": ISSUES.replaceAll("\n", " <!-- memkeep-ignore -->\n") },
    ],
  ])("is no longer judged, and not fixed, when %s", async (_, change) => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/todo.md": ISSUES });
    expect((await fleet.work()).claims).toHaveLength(2);
    expect(await fleet.nextWeek(change)).toMatchObject({
      claims: [],
      fixed: [],
      noLongerJudged: [{}, {}],
    });
    expect((await fleet.report()).changes).toBe(
      "0 new and 0 fixed since last week. 2 set aside, as dismissed or no longer judged.",
    );
  });

  it("leaves the page once its clean-up is backed up, and is told in the next summary", async () => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/a.md": EXPORTER, "memory/b.md": WAITING });
    const { sweptAt } = await fleet.work();
    fleet.now += HOUR;
    await fleet.commit({ "board.md": "- Port the exporter" });
    expect((await fleet.work()).sweptAt).toBe(sweptAt);
    await fleet.commit({ "memory/a.md": "Words." });
    expect(await fleet.work()).toMatchObject({
      claims: [{ text: WAITING }],
      fixed: [{ text: EXPORTER }],
    });
    await fleet.nextWeek();
    expect((await sweepSummary(fleet.now))!.lines).toContain("Last week had 0 new and 1 fixed.");
  });

  it("stays dismissed after a rename when a rewind deletes the sweeps", async () => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/a.md": WAITING });
    await setDismissed(ATLAS, (await fleet.work()).claims[0]!.id, true);
    await fleet.nextWeek({ "memory/a.md": null, "memory/b.md": WAITING });
    await db().agentSweep.deleteMany();
    expect(await fleet.work()).toMatchObject({ claims: [], dismissed: [{ file: "memory/b.md" }] });
  });

  it.each([
    ["ticked", "- [ ] Rotate the keys", "- [x] Rotate the keys"],
    ["moved under Done", "## Next steps\n\n- Port the exporter", "## Done\n\n- Port the exporter"],
    ["struck out", EXPORTER, `~~${EXPORTER}~~`],
  ])("is fixed once it is %s", async (_, before, after) => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/a.md": before });
    await fleet.work();
    expect((await fleet.nextWeek({ "memory/a.md": after })).fixed).toHaveLength(1);
  });
});

describe("a note that was not judged", () => {
  it.each([
    [
      "held",
      manifest({ held: { files: [{ path: "memory/a.md", reason: "secret" }], more: 0 } }),
      "a guard holds it (secret)",
    ],
  ])("is named when it is %s, fixes nothing, and is never clean", async (_, change, reason) => {
    const fleet = await openFleet();
    await fleet.commit({ "memory/a.md": EXPORTER, "memory/b.md": "Quote every path." });
    await fleet.work();
    expect(await fleet.nextWeek(change)).toMatchObject({
      ...{ notes: 1, claims: [], fixed: [] },
      unjudged: [{ file: "memory/a.md", reason: expect.stringContaining(reason) }],
    });
    const { agents, gaps } = await fleet.report();
    expect([isWholeSweep(agents[0]!.row!), gaps]).toEqual([false, "1 note not judged."]);
    expect(await readRows([agents[0]!.agent], fleet.now)).toMatchObject([
      { claims: "not all judged" },
    ]);
    expect(
      (await fleet.nextWeek({ ...manifest({}), "memory/a.md": EXPORTER })).claims,
    ).toMatchObject([{ isNew: false, since: WRITTEN }]);
  });

  it("is known from the manifest, although the backup has no version of it", async () => {
    const fleet = await openFleet();
    const files = ["memory/new.md", "memory/photo.png", "log.md"].map((path) => ({
      path,
      reason: "secret",
    }));
    await fleet.commit({
      ...manifest({ held: { files, more: 0 } }),
      "memory/b.md": "Quote every path.",
    });
    expect((await fleet.work()).unjudged).toMatchObject([{ file: "memory/new.md" }]);
  });
});

describe("proof", () => {
  async function withCode(note: string, closedAt = WEDNESDAY + HOUR) {
    const fleet = await openFleet();
    const code = fleet.github.addVirtualRepo("acme/atlas", { head: "0".repeat(40) });
    for (const number of [1, 31, 32])
      code.tickets.set(number, { kind: "pull", state: "merged", closedAt });
    await fleet.commit({ ...manifest({ codeRepo: code.url }), "memory/a.md": note });
    return fleet;
  }
  const outcomes = ({ claims }: { claims: { proof: { outcome: string } | null }[] }) =>
    claims.map(({ proof }) => proof?.outcome);

  it.each([
    "PR #31 is open against main",
    "Open PR: #31",
    "PRs #31 and #32 are open",
    "acme/atlas: PR 31 is open",
  ])("calls false: %s", async (note) => {
    expect(outcomes(await (await withCode(note)).work())).toEqual(["false"]);
  });

  it.each([
    "acme/web: PR 31 is open",
    "In the web client, PR 31 is still open",
    "Of the three findings above, #1 is still open",
  ])("never calls false: %s", async (line) => {
    const found = outcomes(await (await withCode(`## Next steps\n\n- ${line}`)).work());
    expect(found).toHaveLength(1);
    expect(found).not.toContain("false");
  });

  it.each([
    ["PR #31 has not been merged yet", "false"],
    ["PR #31 is awaiting review", "false"],
    ["The exporter PR (#31) is still open", "unchecked"],
    ["PR #31 is open for the exporter", "unchecked"],
    ["PR #31 - Drafts (merged), docs still missing", "unchecked"],
    ["PR 1, PR 2 and PR 3 are planned. PR 1 is in review", "unchecked"],
  ])("labels %j as %s", async (line, outcome) => {
    expect(outcomes(await (await withCode(`## Next steps\n\n- ${line}`)).work())).toEqual([
      outcome,
    ]);
  });

  it("doubts a number that was merged long before a new note came", async () => {
    const fleet = await withCode("Words.\n", WEDNESDAY - 60 * DAY);
    await fleet.work();
    expect(outcomes(await fleet.nextWeek({ "memory/b.md": "PR 31 is open." }))).toEqual([
      "unchecked",
    ]);
  });

  it("doubts a number that was merged before the line was written", async () => {
    const fleet = await withCode("Words.\n", WEDNESDAY);
    expect(
      (await fleet.nextWeek({ "memory/a.md": "Words.\n\nPR 31 is open.\n" })).claims[0]!.proof,
    ).toMatchObject({
      outcome: "unchecked",
      evidence:
        "pull request 31 was merged on 2027-01-06, before this was written, so another may be meant",
    });
  });

  it("stands while GitHub answers 503, which is said, and is renewed unasked", async () => {
    const fleet = await withCode("PR 31 is open.");
    await fleet.work();
    const mend = fleet.github.outage(503);
    const during = await fleet.nextWeek({ "memory/b.md": "PR 32 is open." });
    expect(outcomes(during)).toEqual(["false", "unchecked"]);
    expect(during.setbacks).toEqual([expect.stringContaining("earlier proofs stand")]);
    expect((await fleet.report()).gaps).toBe("Proofs could not be renewed for 1 agent.");
    mend();
    fleet.now += HOUR;
    const after = await fleet.work();
    expect([outcomes(after), after.setbacks]).toEqual([["false", "false"], []]);
  });
});

it("says that it swept an old mirror, and sweeps again after the next good check", async () => {
  const fleet = await openFleet();
  const head = { head: null, committedAt: null, compared: null, relation: null, claimedBy: null };
  const { check } = applySighting({ run: null, check: null }, { repo: null, head }, fleet.now);
  const checked = (problem: object | null) =>
    db().agent.updateMany({ data: { check: JSON.stringify({ ...check, problem }) } });
  await fleet.commit({ "memory/a.md": "Quote every path." });
  await fleet.work();
  await checked({ code: "github-down", message: "GitHub did not answer.", since: fleet.now });
  const { setbacks, sweptAt } = await fleet.nextWeek();
  expect(setbacks).toEqual([expect.stringContaining("GitHub did not answer.")]);
  expect(isWholeSweep((await fleet.report()).agents[0]!.row!)).toBe(false);
  fleet.now += HOUR;
  expect((await fleet.work()).sweptAt).toBe(sweptAt);
  await fleet.commit({ "memory/a.md": EXPORTER });
  await checked(null);
  expect(await fleet.work()).toMatchObject({ claims: [{ text: EXPORTER }], setbacks: [] });
});

it.each([
  [
    "to a zone where it is still Sunday",
    Date.UTC(2027, 0, 11, 7),
    { weekday: "Sunday", time: "22:30", timeZone: "America/Los_Angeles" },
  ],
  [
    "to a day that has passed",
    Date.UTC(2027, 0, 11, 5),
    { weekday: "Saturday", time: "06:00", timeZone: "UTC" },
  ],
] as const)("leaves a past week alone when the sweep moves %s", async (_, at, schedule) => {
  const fleet = await openFleet();
  await fleet.commit({ "memory/a.md": EXPORTER });
  await fleet.work();
  fleet.now = at;
  await fleet.work();
  await fleet.commit({ "memory/b.md": WAITING });
  await writeSweepSchedule(schedule, fleet.now);
  await fleet.sweepNow();
  expect((await fleet.report()).weeks).toEqual([
    { week: "2027-W01", claims: 1 },
    { week: "2027-W02", claims: 2 },
  ]);
});

it.each(["06:00", "07:00"])(
  "stays in its week when the schedule is saved with %s, and an agent is added",
  async (time) => {
    const fleet = await openFleet();
    const schedule = { weekday: "Friday", time: "06:00", timeZone: "UTC" } as const;
    await writeSweepSchedule(schedule);
    await fleet.commit({ "memory/a.md": EXPORTER });
    const { week } = await fleet.work();
    await writeSweepSchedule({ ...schedule, time }, (fleet.now += HOUR));
    await fleet.commit({ "memory/a.md": WAITING }, "birch");
    await fleet.work();
    expect((await fleet.report()).weeks).toEqual([{ week, claims: 2 }]);
  },
);

it("has headline and trend agree in every week after an agent is removed", async () => {
  const fleet = await openFleet();
  await fleet.commit({ "memory/a.md": EXPORTER });
  await fleet.commit({ "memory/a.md": `${EXPORTER}\n\n${WAITING}` }, "birch");
  await fleet.work();
  await fleet.nextWeek();
  await retireAgent("agent-birch", fleet.now);
  const [latest, past] = [await fleet.report(), await fleet.report({ week: "2027-W01" })];
  expect([past.total.claims, latest.total.claims]).toEqual([3, 1]);
  expect(latest.changes).toBe("0 new and 0 fixed since last week. 2 left with removed agents.");
  for (const { weeks } of [latest, past]) expect(weeks.map(({ claims }) => claims)).toEqual([3, 1]);
});

it("lists every false, new or old claim of the fleet, and a dismissal moves nothing", async () => {
  const fleet = await openFleet();
  const code = fleet.github.addVirtualRepo("acme/atlas", { head: "0".repeat(40) });
  const numbers = Array.from({ length: 15 }, (_, index) => 31 + index);
  for (const number of numbers)
    code.tickets.set(number, { kind: "pull", state: "merged", closedAt: WEDNESDAY + DAY });
  await fleet.commit({ "memory/a.md": WAITING }, "birch");
  await fleet.commit({ "memory/a.md": "Quote every path." }, "alder");
  fleet.now += MINUTE;
  await fleet.commit({
    ...manifest({ codeRepo: code.url }),
    "memory/a.md": numbers.map((number) => `- PR ${number} is open.`).join("\n"),
  });
  await fleet.work();
  await fleet.nextWeek({ "memory/b.md": EXPORTER });

  const view = async () => {
    const { agents } = await fleet.report();
    const list = async (name: "false" | "new" | "oldest", count = 99) =>
      (await listClaims(agents, name, count)).map(({ claim }) => claim.text);
    return {
      order: agents.map(({ agent }) => agent.name),
      counts: (["false", "new", "oldest"] as const).map((name) => countListed(agents, name)),
      lists: [await list("false"), await list("new"), await list("oldest", 2)],
    };
  };
  const before = await view();
  expect(before).toEqual({
    order: ["atlas", "birch", "alder"],
    counts: [15, 1, 17],
    lists: [
      numbers.map((number) => `PR ${number} is open.`),
      [EXPORTER],
      [WAITING, "PR 31 is open."],
    ],
  });
  await setDismissed(ATLAS, { file: "memory/a.md" }, true);
  await setDismissed("agent-birch", { file: "memory/a.md" }, true);
  expect((await fleet.report()).total).toMatchObject({ claims: 1, disproved: 0 });
  expect(await view()).toEqual(before);
});

it("exports what was fixed, unread and unjudged, and speaks of last week only once there is one", async () => {
  const fleet = await openFleet();
  const exported = async () => {
    const report = await fleet.report();
    return sweepMarkdown(report, await withDetails(report.agents));
  };
  const held = manifest({ held: { files: [{ path: "memory/es.md", reason: "secret" }], more: 0 } });
  await fleet.commit({ ...held, "memory/a.md": EXPORTER, "memory/bin.md": "\0" });
  await fleet.work();
  expect(await exported()).toContain(
    "This is the first sweep. 1 note could not be read. 1 note not judged.",
  );
  expect((await exported()) + JSON.stringify(await sweepSummary(fleet.now))).not.toContain(
    "last week",
  );
  await fleet.nextWeek({ "memory/a.md": "Words." });
  for (const part of [
    "1 fixed since last week",
    `### Fixed\n\n- memory/a.md: ${EXPORTER}`,
    "### Not judged\n\n- memory/es.md",
    "could not be read\n\n- memory/bin.md",
  ]) {
    expect(await exported()).toContain(part);
  }
});

it("names files in the brief as they lie on the agent's machine", async () => {
  const fleet = await openFleet();
  const sources = [
    { kind: "tracker", path: "~/app/tracker" },
    { kind: "memory", path: "~/.claude/projects/-app/memory" },
    { kind: "memory", name: "local", path: "/srv/app/NOTES.md", file: true },
  ];
  await fleet.commit({
    ...manifest({ sources }),
    "board.md": "- one",
    "memory/deep/a.md": EXPORTER,
    "memory-local/NOTES.md": WAITING,
  });
  await fleet.work();
  const brief = promptOf((await readLatestSweep(ATLAS))!.detail);
  for (const file of [
    "~/app/tracker/board.md",
    "~/.claude/projects/-app/memory/deep/a.md",
    "/srv/app/NOTES.md",
  ])
    expect(brief).toContain(`"${file}"`);
});

it("carries over a sweep and a dismissal that were stored before reviews", async () => {
  const { dataDir } = unpackSample("0.1.0");
  const old = await openStore({ MEMKEEP_DATA_DIR: dataDir });
  onTestFinished(() => old.close());
  const [shown] = (await readLatestSweepReply(WEDNESDAY)).agents;
  expect(shown).toMatchObject({
    notes: 4,
    unjudged: [],
    findings: [{ id: "510014c4c80577b3", judge: "rules" }],
  });
  const row = (await db().agentSweep.findFirst())!;

  // The same row over a mirror of the test's, with a dismissal as that release wrote it.
  const fleet = await openFleet();
  await fleet.commit({ "memory/renamed.md": "PR #31 is open." });
  await db().agentSweep.create({
    data: { ...row, agentId: ATLAS, commit: fleet.remotes.get("atlas")!.head()! },
  });
  await db().dismissal.create({ data: { agentId: ATLAS, findingId: "510014c4c80577b3" } });
  const { id, since } = shown!.findings[0]!;
  expect(await fleet.work()).toMatchObject({
    week: "2027-W01",
    claims: [],
    fixed: [],
    dismissed: [{ id, since, file: "memory/renamed.md" }],
  });
  expect((await fleet.report({ week: "2026-W52" })).total.claims).toBe(1);
});
