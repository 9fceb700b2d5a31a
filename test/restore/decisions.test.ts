import { describe, expect, it } from "vitest";
import { toRawPath } from "../../agent-runner/src/git/repo-path.ts";
import { parseMoment } from "../../agent-runner/src/restore/moment.ts";
import { placeEntries } from "../../agent-runner/src/placement/placement.ts";
import { lastEntries } from "../../agent-runner/src/sweep/boards/tracker-files.ts";

describe("twins", () => {
  function place(mergesTwins: boolean, ...paths: string[]): string[] {
    const entries = paths
      .map(toRawPath)
      .map((path) => ({ path, stored: path, mode: "100644", id: "", size: 0 }));
    const target = { source: { kind: "memory", entries }, path: "/m", origin: "flag" } as const;
    const site = { target, root: toRawPath("/m"), alias: toRawPath("/m"), mergesTwins };
    return placeEntries([site], { guarded: [], hasManifest: true }).placed.map(({ path }) => path);
  }

  it.each([
    ["Note.md", "note.md", /^note\.twin-\w{6}\.md$/],
    ["e\u0301.md", "é.md", /\.twin-\w{6}\.md$/],
    ["A/x.md", "a/x.md", /^a\/x\.twin-\w{6}\.md$/],
    ["a/x.md", "A", /^A\.twin-\w{6}$/],
  ])("%s and %s get two names where the disk would merge them", (first, second, renamed) => {
    expect(place(true, first, second)).toEqual([toRawPath(first), expect.stringMatching(renamed)]);
    expect(place(false, first, second)).toEqual([first, second].map(toRawPath));
  });
});

describe("--at", () => {
  const now = new Date("2026-03-10T12:00:00Z");

  it.each([
    ["2 hours ago", new Date("2026-03-10T10:00:00Z")],
    ["3d", new Date("2026-03-07T12:00:00Z")],
    ["yesterday", new Date("2026-03-09T12:00:00Z")],
    ["2026-03-01", new Date(2026, 2, 1, 23, 59, 59)],
    ["2026-03-01 14:30", new Date(2026, 2, 1, 14, 30)],
    ["2026-03-01 14:30:05 +0100", new Date("2026-03-01T13:30:05Z")],
    ["2026-03-01 14:30 UTC", new Date("2026-03-01T14:30:00Z")],
  ])("reads %s", (typed, time) => {
    expect(parseMoment(typed, now)).toEqual({ time });
  });

  it.each(["2026-02-30", "2026-13-01", "2026-03-01 25:00", "03/01/2026", "2 months ago", "--all"])(
    "refuses %s",
    (typed) => expect(() => parseMoment(typed, now)).toThrow("neither a commit nor a time"),
  );
});

describe("a log's last entries", () => {
  it.each([
    ["oldest first", "# Log\n- 2026-01-01 a\n- 2026-01-02 b\n  more\n", ["- 2026-01-02 b\n  more"]],
    ["newest first", "## 2026-01-02\nb\n\n## 2026-01-01\na\n", ["## 2026-01-02\nb"]],
    ["without dates", "- a\r\n- b\r\n  more\r\n", ["- b\n  more"]],
    ["empty", "", []],
  ])("%s", (_, log, entries) => {
    expect(lastEntries(log, 1)).toEqual(entries);
  });
});
