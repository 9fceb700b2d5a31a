import { gunzipSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { findTraced, inferPurged, tracesOf, withMarks } from "../../agent-runner/src/core/marks.ts";

const TEXT = 'mär"malade';
const wide = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
const escaped = (text: string) =>
  JSON.stringify({ text })
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll("/", "\\/");

it.each(["key-🔑-4711", "abc/def+ghi", "Ümit Özgür", "C:\\Ümit\\notes", "abcdef\\"])(
  "escaped JSON is still JSON once %s is marked",
  (text) => {
    const file = Buffer.from(escaped(`a\\${text}ü ${text}`));
    expect(JSON.parse(withMarks(file, [text]).toString())).toEqual({
      text: "a\\[purged]ü [purged]",
    });
    expect(findTraced(file, tracesOf([text]))).not.toBeNull();
  },
);

it("marks a leading slash along with its escape, also in JSON inside JSON", () => {
  for (const file of [escaped, (text: string) => escaped(escaped(text))])
    expect(withMarks(Buffer.from(file("/abc/def")), ["/abc/def"]).toString()).toBe(
      file("[purged]"),
    );
});

it.each<[string, (text: string) => Buffer]>([
  ["UTF-8", (text) => Buffer.from(`a ${text}\r\n${text}`)],
  ["UTF-16", (text) => wide(`a ${text}\n`)],
  ["big-endian UTF-16", (text) => wide(`a ${text}`).swap16()],
  ["JSON", (text) => Buffer.from(JSON.stringify({ text }))],
  ["Python's JSON", (text) => Buffer.from(escaped(text))],
  ["JSON with capital hex", (text) => Buffer.from(escaped(text).replace("00e4", "00E4"))],
  ["JSON with every sign escaped", (text) => Buffer.from(escaped(text).replace('\\"', "\\u0022"))],
  ["JSON inside JSON", (text) => Buffer.from(JSON.stringify([escaped(text)]))],
  ["escaped JSON in UTF-16", (text) => wide(escaped(text))],
  ["decomposed letters", (text) => Buffer.from(text.normalize("NFD"))],
  ["escaped, decomposed letters", (text) => Buffer.from(escaped(text.normalize("NFD")))],
  ["gzip", (text) => gzipSync(`a ${text}\n`)],
])("a text in %s is marked, and its trace finds it", (_, file) => {
  expect(withMarks(file(TEXT), [TEXT])).toEqual(file("[purged]"));
  expect(findTraced(file(TEXT), tracesOf([TEXT]))).toMatchObject({ line: 1 });
  expect(findTraced(file('mär"maldae'), tracesOf([TEXT]))).toBeNull();
});

it.each([
  ["123456", "[purg]"],
  ["12345678", "[purged]"],
  ["1234567890", "[purged  ]"],
])("a database keeps its length where %s goes", (text, mark) => {
  const page = (value: string) => Buffer.from(`\0\0\0${value}\0`);
  expect(gunzipSync(withMarks(gzipSync(page(text)), [text]))).toEqual(page(mark));
});

it.each([
  ["a line", ["Log in with [purged].\n"], "New.\r\nLog in with hunter22.\r\n", ["hunter22"]],
  ["a whole file", ["[purged]\n"], "hunter22\n", ["hunter22"]],
  ["a bare item", ["- a pin\n- [purged]\n"], "- a pin\n- hunter22\n- an axe too\n", ["hunter22"]],
  [
    "two marks",
    ["user [purged], word [purged]\n"],
    "user robert, word hunter22\n",
    ["robert", "hunter22"],
  ],
  [
    "words that the history has",
    ["Log in with [purged].\n", "Log in with the key.\n"],
    "Log in with the key.\n",
    [],
  ],
  ["escapes", [escaped("by [purged].")], escaped("by Jürgen Müller."), ["Jürgen Müller"]],
  ["another line", ["Log in with [purged].\n"], "Log out with hunter22.\n", []],
])("what was purged is inferred from %s", async (_, history, disk, texts) => {
  const version = (text: string): [{ path: string }, Buffer] => [
    { path: "a.md" },
    Buffer.from(text),
  ];
  expect(await inferPurged(() => history.map(version), [version(disk)])).toEqual(texts);
});
