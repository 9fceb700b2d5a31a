import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { combine, weigh } from "../../app/_features/sweep/proof.rules.ts";
import { byNote, countsOf, nextDetail } from "../../app/_features/sweep/record.rules.ts";
import {
  isoWeek,
  lastSweepAt,
  sweepScheduleSchema,
  sweepWeek,
} from "../../app/_features/sweep/schedule.rules.ts";
import { sweepMarkdown } from "../../app/_features/sweep/text.rules.ts";

describe("the schedule", () => {
  const berlin = { weekday: "Sunday", time: "06:00", timeZone: "Europe/Berlin" };

  it.each([
    ["2027-01-10T04:59:59.999Z", berlin, "2027-01-03T05:00:00.000Z"],
    ["2027-01-10T05:00:00.000Z", berlin, "2027-01-10T05:00:00.000Z"],
    ["2027-03-28T04:00:00.000Z", berlin, "2027-03-28T04:00:00.000Z"],
    ["2027-10-31T04:30:00.000Z", berlin, "2027-10-24T04:00:00.000Z"],
    ["2027-03-29T00:00:00.000Z", { ...berlin, time: "02:30" }, "2027-03-28T01:00:00.000Z"],
  ])("at %s, with %j, last fell due at %s", (now, schedule, due) => {
    expect(new Date(lastSweepAt(schedule, Date.parse(now))).toISOString()).toBe(due);
  });

  it.each([
    ["2027-01-03T12:00:00Z", "UTC", "2026-W53"],
    ["2027-01-03T12:00:00Z", "Pacific/Auckland", "2027-W01"],
    ["2024-12-30T00:00:00Z", "UTC", "2025-W01"],
  ])("puts %s in %s into %s", (at, zone, week) => expect(isoWeek(Date.parse(at), zone)).toBe(week));

  it("stays in a week that has begun when the sweep moves to a later day", () => {
    const wednesday = Date.parse("2027-01-13T12:00:00Z");
    expect(sweepWeek(berlin, wednesday, [])).toBe("2027-W01");
    expect(sweepWeek(berlin, wednesday, ["2027-W02"])).toBe("2027-W02");
    expect(sweepWeek(berlin, wednesday, ["2027-W02", "2031-W09"])).toBe("2027-W02");
  });

  it.each([
    { time: "24:00" },
    { time: "* *" },
    { timeZone: "Mars/Base" },
    { timeZone: "" },
    { weekday: "8" },
  ])("refuses %j", (change) =>
    expect(sweepScheduleSchema.safeParse({ ...berlin, ...change }).success).toBe(false),
  );
});

describe("proof", () => {
  const ticket = (type, state) => ({ type, state, closedAt: "2027-05-02T10:00:00Z", url: "u" });

  it.each([
    ["pull", "open", ticket("pull", "merged"), "false"],
    ["pull", "open", ticket("pull", "draft"), "holds"],
    ["pull", "draft", ticket("pull", "open"), "false"],
    ["pull", "unmerged", ticket("pull", "closed"), "holds"],
    ["either", "closed", ticket("pull", "merged"), "holds"],
    ["either", "open", ticket("issue", "closed"), "false"],
    ["pull", "open", ticket("issue", "closed"), "unchecked"],
    ["either", "merged", ticket("issue", "closed"), "unchecked"],
    ["pull", "open", { unchecked: "GitHub is down" }, "unchecked"],
  ])("of a %s said to be %s, given %j, is %s", (type, asserts, found, outcome) => {
    expect(
      weigh({ repo: null, number: 31, type, asserts }, found, { since: null, orEarlier: false })
        .outcome,
    ).toBe(outcome);
  });

  it.each([
    ["2027-04-20", false, "false"],
    ["2027-05-02", false, "false"],
    ["2027-06-01", false, "unchecked"],
    ["2027-06-01", true, "false"],
    ["2029-06-01", true, "unchecked"],
    ["2027-03-01", true, "unchecked"],
  ])(
    "of a pull request open in April, by a line of %s (or earlier: %s), is %s",
    (day, orEarlier, outcome) => {
      const found = { ...ticket("pull", "merged"), createdAt: "2027-04-01T00:00:00Z" };
      const named = { repo: null, number: 31, type: "pull", asserts: "open" };
      expect(weigh(named, found, { since: Date.parse(day), orEarlier }).outcome).toBe(outcome);
    },
  );

  it("holds only if every part was checked", () => {
    const outcome = (...parts) => combine(parts.map((part) => ({ outcome: part })))?.outcome;
    expect(outcome("holds", "unchecked")).toBe("unchecked");
    expect(outcome("unchecked", "false")).toBe("false");
    expect(outcome()).toBeUndefined();
  });
});

const claim = (id, more) => ({
  ...{ id, file: `${id}.md`, line: 1, kind: "status", rule: "progress", text: id },
  ...{ since: 0, proof: null, ...more },
});
const reading = (ids, more) => ({
  ...{ notes: 3, exempt: [], unreadable: [], unjudged: [], unreviewed: [], reviewed: 0 },
  ...{ board: null, setbacks: {}, lingering: new Map() },
  ...{ findings: [...ids].map((id) => claim(id)), ...more },
});

/** The counts after these sweeps, each a week, a reading and the ids dismissed by then. */
function after(...sweeps) {
  let previous = null;
  for (const [week, read, dismissed = ""] of sweeps) {
    previous = { week, detail: nextDetail(read, week, previous, new Set(dismissed)) };
  }
  const { claims, added, fixed } = countsOf(previous.detail);
  return { claims, added, fixed };
}

describe("from week to week", () => {
  const first = ["W1", reading("ab")];

  it("calls nothing new in a first sweep, even after one that failed", () => {
    expect(after(["W0", null], first)).toEqual({ claims: 2, added: 0, fixed: 0 });
  });

  it("compares with last week however often this week is swept", () => {
    const second = ["W2", reading("bc")];
    expect(after(first, second, second)).toEqual({ claims: 2, added: 1, fixed: 1 });
    expect(after(first, second, ["W2", reading("ab")])).toEqual({ claims: 2, added: 0, fixed: 0 });
    expect(after(first, second, ["W3", reading("bc")])).toEqual({ claims: 2, added: 0, fixed: 0 });
  });

  it("calls a claim neither fixed nor new for having gone unread", () => {
    const unread = [
      "W2",
      reading("b", { unreadable: [{ file: "a.md" }], lingering: new Map([["a", "a.md"]]) }),
    ];
    expect(after(first, unread).fixed).toBe(0);
    expect(after(first, unread, ["W3", null], ["W4", reading("ab")]).added).toBe(0);
  });

  it("counts a dismissed claim nowhere", () => {
    expect(after(first, ["W2", reading("abc"), "ac"])).toEqual({ claims: 1, added: 0, fixed: 0 });
    expect(after(["W1", reading("ab"), "a"], ["W2", reading("b"), "a"]).fixed).toBe(0);
  });
});

it("puts false claims first, then the oldest, and keeps a note's together", () => {
  const notes = byNote([
    claim("undated", { since: null }),
    claim("young", { since: 9, file: "x" }),
    claim("old", { since: 1 }),
    claim("false", { since: 10, file: "x", proof: { outcome: "false" } }),
  ]);
  expect(notes.flatMap(([, claims]) => claims.map(({ id }) => id))).toEqual([
    "false",
    "young",
    "old",
    "undated",
  ]);
});

it("exports a note's words as text, never as markup", () => {
  const text = "![x](http://127.0.0.1/x) <img src=x> `a` *b* &amp; \\";
  const detail = nextDetail(
    reading("", { findings: [claim("a", { text })] }),
    "W1",
    null,
    new Set(),
  );
  const counts = countsOf(detail);
  const markdown = sweepMarkdown({ week: "W1", total: counts, changes: "", gaps: null }, [
    { agent: { name: "<b>" }, problem: null, row: counts, detail },
  ]);
  const leaves = new MarkdownIt({ html: true })
    .parse(markdown, {})
    .filter(({ nesting }) => nesting === 0)
    .flatMap((block) => block.children ?? [block]);
  expect(new Set(leaves.map(({ type }) => type))).toEqual(new Set(["text"]));
  expect(leaves.at(-1).content).toContain(text);
});
