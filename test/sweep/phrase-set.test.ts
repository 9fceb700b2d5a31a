import fc from "fast-check";
import { PHRASE_PATTERNS } from "memkeep/sweep/claims/evidence";
import { PhraseSet } from "memkeep/sweep/claims/phrase-set";
import { expect, it } from "vitest";
import { CLAIMS, NOT_CLAIMS } from "./sentences.ts";

/** Makes a check that the set finds just what running each pattern over the whole text would. */
function checkerOf<Label>(set: PhraseSet<Label>) {
  const patterns = set.phrases.map(({ pattern }) => new RegExp(pattern.source, "g"));
  return (text: string) => {
    const expected = patterns.flatMap((pattern, rank) =>
      text.search(pattern) < 0
        ? []
        : Array.from(text.matchAll(pattern), ({ 0: found, index }) => [rank, index, found]),
    );
    const found = set
      .matchesIn(text)
      .map(({ phrase, start, end }) => [phrase.rank, start, text.slice(start, end)]);
    expect(found, text).toEqual(expected);
  };
}

it("finds every match of each kind of pattern, and no other", () => {
  const choices = [
    ...["not yet", "to[ -]?dos?", "(?:is|are) (?:still )?open", "(?<!not )done", "\\d+ ok"],
    ...["(?:(?:is|not) ){1,2}open", "(?:\\w+ ){0,2}?yet", "^to do$", "TODO", "✅", "is\\W{1,3}ok"],
  ];
  const check = checkerOf(
    new PhraseSet([[`(?:${choices.join("|")})`, "label"]], (source) => `(?<!\\w)${source}(?!\\w)`),
  );
  const words = "not yet to do todos is still open reopens done undone 33 ok TODO ✅ — _ é".split(
    " ",
  );
  const parts = fc.array(fc.tuple(fc.constantFrom(...words), fc.constantFrom(" ", " ", "-", "")));
  fc.assert(
    fc.property(parts, (picked) => check(picked.flat().join(""))),
    { numRuns: 2000, seed: 1 },
  );
});

it("passes over no cue or signal that matches", () => {
  const check = checkerOf(PHRASE_PATTERNS);
  for (const sentence of [...CLAIMS, ...NOT_CLAIMS]) check(sentence.toLowerCase());
});
