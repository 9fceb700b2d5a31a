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
    ["PR #31 (draft)", null, "pull", "draft"],
    ["PR #31 is not yet merged", null, "pull", "unmerged"],
    ["Waiting for PR #31 to merge", null, "pull", "unmerged"],
    ["Pull request #31 is merged.", null, "pull", "merged"],
    ["Acme/Shop#31 is open", "acme/shop", "either", "open"],
    ["https://github.com/acme/shop/issues/31 is open", "acme/shop", "issue", "open"],
    ["[PR #31](https://github.com/acme/shop/pull/31) is open", "acme/shop", "pull", "open"],
  ])("reads %s", (line, repo, type, asserts) => {
    expect(referencesIn(line)).toEqual([{ repo, number: 31, type, asserts }]);
  });

  it("gives each its own state", () => {
    expect(referencesIn("PR #4 is merged, and PR #5 is open.")).toMatchObject([
      { number: 4, asserts: "merged" },
      { number: 5, asserts: "open" },
    ]);
  });

  it.each([
    "Follow up on PR #31",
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
