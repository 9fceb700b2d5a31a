import fc from "fast-check";
import { PhraseSet } from "memkeep/sweep/phrase-set";
import { expect, it } from "vitest";

it("offers every phrase that matches, and spares the others", () => {
  const choices = [
    "not yet",
    "to[ -]?dos?",
    "(?:is|are) (?:still )?open",
    "(?<!not )done",
    "\\d+ ok",
  ];
  const phrases = new PhraseSet();
  phrases.add(`(?:${choices.join("|")})`, "label");
  const words = ["not", "yet", "to", "do", "todos", "is", "still", "open", "done", "3", "ok"];
  const property = fc.property(fc.array(fc.constantFrom(...words)), (picked) => {
    const text = picked.join(" ");
    const found = phrases.candidatesFor(text).filter(({ pattern }) => text.search(pattern) >= 0);
    const expected = choices.filter((choice) => new RegExp(`\\b${choice}\\b`).test(text));
    expect(found).toHaveLength(expected.length);
  });
  fc.assert(property, { numRuns: 1000, seed: 1 });
  // Only "to do" has no three letters that are certain.
  expect(phrases.candidatesFor("a lesson")).toHaveLength(1);
});
