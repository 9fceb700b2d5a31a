/** What the pages draw: marks in a line, and the size of memory. */
import { excerpt, markWords, type Part } from "memkeep/search/marks";
import { parseQuery } from "memkeep/search/query";
import { expect, it } from "vitest";
import {
  largestFall,
  sizeSteps,
  thinSteps,
} from "../../app/_features/history/memory-size.rules.ts";
import { markChangedWords, readHunks } from "../../app/_ui/diff-lines.ts";

const bracketed = (parts: Part[]) =>
  parts.map(({ text, isMarked }) => (isMarked ? `[${text}]` : text)).join("");

it.each([
  ["Pin the PINs", "pin", "[Pin] the [PIN]s"],
  ["Größe der Straße 😀 hier", "strasse HIER", "Größe der [Straße] 😀 [hier]"],
  ["ｻｰﾊﾞｰ ﾊﾞｸﾞ Maß Fuß ＵＳＢ", "バグ usb", "ｻｰﾊﾞｰ [ﾊﾞｸﾞ] Maß Fuß [ＵＳＢ]"],
  ["ﾊﾞ here ß", "here", "ﾊﾞ [here] ß"],
  ["abcd", "abc bcd", "[abcd]"],
  ["先清空缓存目录", "缓存", "先清空[缓存]目录"],
])("marks the words in %s", (line, query, expected) => {
  expect(bracketed(markWords(line, parseQuery(query)))).toBe(expected);
});

it("quotes the part of a long line that matches, and splits no character", () => {
  const text = excerpt(`${"ß😀".repeat(999)}needle${"😀".repeat(999)}`, ["needle"]);
  expect(text).toMatch(/^….{30,80}needle.{50,}…$/u);
  expect(text).not.toMatch(/\p{Surrogate}/u);
});

it.each([
  ["zürich", '{"city":"Zürich"}'],
  ["city", String.raw`{"city":"Z\u00fcrich"}`],
])("quotes escapes as they read only where they hide a word: %s", (query, expected) => {
  expect(excerpt(String.raw`{"city":"Z\u00fcrich"}`, parseQuery(query))).toBe(expected);
});

it("quotes the start of a long line where only the file's name matches", () => {
  expect(excerpt(`Start ${"é".repeat(999)}`, ["name"])).toMatch(/^Start é+…$/);
});

it("marks the changed words of a line, and none of a line that is new", () => {
  const hunk = [
    "@@ -1,3 +1,3 @@",
    "-Wait 30 s for the lock.\r",
    "-Old.",
    "+Wait 90 s for the lock.",
    "+Unrelated text",
    " Same",
  ];
  expect(markChangedWords(readHunks(hunk)).map(bracketed)).toEqual([
    ...["Wait [30] s for the lock.", "Old."],
    ...["Wait [90] s for the lock.", "Unrelated text", "Same"],
  ]);
});

it("keeps a loss on the chart that was mended a moment later, whatever the clock did", () => {
  const growths = [
    { at: 5000, commit: "later", bytes: 10 },
    { at: 502, commit: "restored", bytes: 800 },
    { at: 501, commit: "lost", bytes: -800 },
    ...[500, 500, 500].map((at) => ({ at, commit: "edit", bytes: 1 })),
  ];
  const steps = sizeSteps(1010, growths, 0, 1000);
  expect(thinSteps(steps, 100).map(({ at, bytes }) => [at, bytes])).toEqual([
    [0, 997],
    [500, 1000],
    [501, 200],
    [502, 1000],
    [1000, 1010],
  ]);
  expect(largestFall(steps)).toMatchObject({ commit: "lost", share: 0.8 });
  expect(largestFall(steps.slice(0, 4))).toBeNull();
});
