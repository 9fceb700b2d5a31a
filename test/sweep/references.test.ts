import { sweepNotes } from "memkeep/sweep/sweep";
import { describe, expect, it } from "vitest";
import { claimsIn } from "./notes.ts";

/** Under this heading each line is a claim, so that only the reading of its references is tested. */
function referencesIn(line: string) {
  const claims = claimsIn(`## Next steps\n\n- ${line}`);
  expect(claims).toHaveLength(1);
  return claims[0]!.references;
}

describe("references", () => {
  it.each([
    ["PR 31 is open; main not pushed", null, "pull", "open"],
    ["Issue #31 is still open.", null, "issue", "open"],
    ["#31 (exporter): awaiting review", null, "either", "open"],
    ["PR (#31) is still open", null, "pull", "open"],
    ["PR #31 (draft)", null, "pull", "draft"],
    ["PR #31 is not yet merged", null, "pull", "unmerged"],
    ["PR #31 has not been merged yet", null, "pull", "unmerged"],
    ["PR #31 hasn't been merged", null, "pull", "unmerged"],
    ["PR #31 is awaiting review", null, "pull", "open"],
    ["PR #31 is open, not merged yet", null, "pull", "open"],
    ["Waiting for PR #31 to merge", null, "pull", "unmerged"],
    ["Pull request #31 is merged.", null, "pull", "merged"],
    ["PR #31 is open against main", null, "pull", "open"],
    ["Open PR: #31", null, "pull", "open"],
    ["Status (3 May): PR 31 is still open", null, "pull", "open"],
    ["Stage two went well; PR 31 is open", null, "pull", "open"],
    ["acme/web: PR 31 is open", "acme/web", "pull", "open"],
    ["In `acme/web`, PR 31 is open", "acme/web", "pull", "open"],
    ["Acme/Shop#31 is open", "acme/shop", "either", "open"],
    ["https://github.com/acme/shop/issues/31 is open", "acme/shop", "issue", "open"],
    ["[PR #31](https://github.com/acme/shop/pull/31) is open", "acme/shop", "pull", "open"],
  ])("reads %s", (line, repo, type, asserts) => {
    expect(referencesIn(line)).toEqual([{ repo, number: 31, type, asserts }]);
  });

  it.each([
    "PRs #31 and #32 are open",
    "PRs 31, 32 are both still open",
    "PR 31 and PR 32 are open",
    "Open PRs: #31, #32",
  ])("reads both in %s", (line) => {
    expect(referencesIn(line)).toEqual(
      [31, 32].map((number) => ({ repo: null, number, type: "pull", asserts: "open" })),
    );
  });

  it.each(["## acme/web\n\n", "# Web client\n\n## Status\n\n", "- vite:\n  "])(
    "asserts nothing under %j",
    (title) => {
      expect(claimsIn(`${title}- PR 31 is open`).at(-1)).toMatchObject({
        text: "PR 31 is open",
        references: [],
      });
    },
  );

  it.each(["The exporter PR (#31) is still open", "PR #31 is open for the exporter"])(
    "reads %s only once a review has said that the number is the code repo's",
    (line) => {
      const reviewed = (elsewhere: boolean) => {
        const tickets = [{ number: 31, state: "open" as const, elsewhere }];
        const review = [{ line: 1, kind: "in-flight" as const, tickets }];
        return sweepNotes([{ path: "a.md", bytes: Buffer.from(line), review }]).findings[0]!
          .references;
      };
      expect(referencesIn(line)).toEqual([]);
      expect(reviewed(true)).toEqual([]);
      expect(reviewed(false)).toEqual([{ repo: null, number: 31, type: "pull", asserts: "open" }]);
    },
  );

  it("gives each its own state", () => {
    expect(referencesIn("PR #4 is merged, and PR #5 is open.")).toMatchObject([
      { number: 4, asserts: "merged" },
      { number: 5, asserts: "open" },
    ]);
  });

  it.each([
    "Follow up on PR #31",
    "PR #43 - Drafts (merged), docs still missing",
    "PR #43: Draft (merged), docs still missing",
    "PR #44 - Open, read and close files",
    "PR #43 — Open, closed on 3 May",
    "PR #43 (merged): open, in the sense that docs are missing",
    "The plan: PR 1, PR 2, PR 3. PR 2 is in review",
    "In the web client, PR 31 is still open",
    "PR 31 is still open, in the web client",
    "Web: PR 31 is open",
    "Mobile — PR 31 is open",
    "PR 31 is open (acme/web)",
    "PR 31 is open against upstream",
    "We moved on to the Android app. PR 31 is open",
    "Of the three findings above, #1 is still open",
    "Twelve findings came back. #11 is still open",
    "#2 is still open",
    "Open PR #31",
    "No open PR: #31 took care of it",
    "After #30, #31 is open",
    "PR #31 was open for a week",
    "If PR #31 is merged, rebase",
    "Check whether PR #31 is open",
    "PR #31 is open?",
    "vite PR #31 is open",
    "Upstream: issue #31 is open",
    "PR #31 is open in the docs project",
    "shop#31 is open",
    "[The fix](https://github.com/acme/shop/pull/31), PR #31 is open",
    "PR #31 closed the gap",
    "Issue #31 is merged",
    "Question #31 is open",
    "[PR #31](https://git.example.com/acme/shop/pull/31) is open",
    "Remove `PR #31 is open` from the note",
  ])("asserts nothing in: %s", (line) => {
    expect(referencesIn(line)).toEqual([]);
  });
});
