import { describe, expect, it } from "vitest";
import { claimsIn } from "./notes.ts";
import { CLAIMS, NOT_CLAIMS } from "./sentences.ts";

describe("a sentence on its own", () => {
  it.each(CLAIMS)("is a claim: %s", (sentence) => {
    expect(claimsIn(sentence)).toHaveLength(1);
  });

  it.each(NOT_CLAIMS)("is no claim: %s", (sentence) => {
    expect(claimsIn(sentence)).toEqual([]);
  });

  it.each([
    ["Since Monday, PR 31 is open.", "in-flight", "PR 31 is open"],
    ["**Next:** port the `csv` exporter", "next-step", "Next"],
    ["- [ ] Rotate the keys", "open-checkbox", "[ ]"],
    ["İİ 🎉 stage 3 done", "progress", "stage 3 done"],
    ["Billing is not yet covered.", "gap", "not yet"],
    ["We have 208 tests passing.", "live-value", "208 tests passing"],
    ["The launch is blocked on legal.", "blocked", "is blocked"],
  ])("names its rule and phrase: %s", (sentence, rule, phrase) => {
    const [claim] = claimsIn(sentence);
    expect(claim).toMatchObject({ rule, phrase: { text: phrase } });
    expect(claim!.text.slice(claim!.phrase.start, claim!.phrase.end)).toBe(phrase);
  });
});
