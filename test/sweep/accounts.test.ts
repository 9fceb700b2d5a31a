/** Plays weeks of edits, renames, dismissals and changes of judge through the dashboard's sweep, in memory. */
import { createHash } from "node:crypto";
import fc from "fast-check";
import { answerKey } from "memkeep/reviewer/submission";
import { expect, it } from "vitest";
import { readMemory } from "../../app/_features/sweep/read-memory.ts";
import {
  countsOf,
  isOpenClaim,
  knownFindings,
  nextDetail,
  parseDetail,
  type Previous,
} from "../../app/_features/sweep/record.rules.ts";

/** Claims by their words, claims by their note's name, claims to a model alone, and lessons. */
const LINES = [
  ...["TODO: port the exporter to the new cache.", "TODO: port the importer to the new cache."],
  ...["Waiting for the owner to pick a layout.", "[ ] Rotate the keys"],
  ...["Search ignores accents", "The garden shed stands roofless."],
  ...["~~The barn is roofless~~", "Quote every path."],
];
const NAMES = ["a.md", "b.md", "todo.md", "progress.md"].map((name) => `memory/${name}`);

const [name, line] = [fc.constantFrom(...NAMES), fc.constantFrom(...LINES)];
const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant("write"), name, line) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("erase"), name, fc.nat()) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("week")) },
  fc.tuple(fc.constant("rename"), name, name),
  fc.tuple(fc.constantFrom("ignore", "hold"), name),
  fc.tuple(fc.constant("dismiss"), fc.nat()),
  fc.tuple(fc.constant("judge"), fc.constantFrom("rules", "review", "silent review", "unread")),
);

class World {
  notes = new Map<string, string[]>();
  ignored = new Set<string>();
  held = new Set<string>();
  dismissed = new Set<string>();
  judge = "rules";
  week = 10;
  latest: Previous | null = null;

  apply([verb, first, second]: unknown[]) {
    const [name, text, number] = [String(first), String(second), Number(second)];
    const lines = this.notes.get(name) ?? [];
    const toggle = (set: Set<string>, one: string) => set.delete(one) || set.add(one);
    if (verb === "write") this.notes.set(name, [...lines, text]);
    if (verb === "erase") lines.splice(number % (lines.length || 1), 1);
    if (verb === "rename" && this.notes.delete(name)) this.notes.set(text, lines);
    if (verb === "ignore") toggle(this.ignored, name);
    if (verb === "hold") toggle(this.held, name);
    if (verb === "judge") this.judge = name;
    if (verb === "week") this.week += 1;
    const claims = this.latest?.detail.findings ?? [];
    const chosen = verb === "dismiss" && claims[Number(first) % claims.length];
    if (chosen) chosen.dismissed = toggle(this.dismissed, chosen.id) !== true;
  }

  async sweep() {
    const files = [...this.notes].map(([path, lines]) => {
      const ignore = this.ignored.has(path) ? ["<!-- memkeep-ignore-file -->"] : [];
      const bytes = Buffer.from([...lines.map((text) => `- ${text}`), ...ignore].join("\n"));
      const id = createHash("sha1").update(bytes).digest("hex");
      const claims = lines.flatMap((text, at) =>
        /TODO|roofless/.test(text) ? { line: at + 1, kind: "gap", tickets: [] } : [],
      );
      return { path, id, bytes, claims, isMemory: true, isRegular: true };
    });
    const repo = {
      run: async () => ({ status: 1 }),
      readSizes: async (ids: string[]) => ids.map(() => 1),
      readBlobs: (some: typeof files) => some.map((file) => [file, file.bytes]),
    };
    const held = { files: [...this.held].map((path) => ({ path, reason: "secret" })), more: 0 };
    const answered = this.judge === "review" ? files : [];
    const answers = new Map(answered.map(({ bytes, claims }) => [answerKey("r", bytes), claims]));
    const week = `W${this.week}`;
    const { reading } = await readMemory(
      { repo, files, manifest: { sources: [], held } } as never,
      {
        ...{
          now: 0,
          signal: new AbortController().signal,
          lookUp: async () => ({ unchecked: "" }),
        },
        earlier: { findings: knownFindings(this.latest, week), sweptAt: 0 },
        review: this.judge.endsWith("review")
          ? { reviewerId: "r", answers: answers as never }
          : null,
      },
    );
    const read = this.judge === "unread" ? null : reading;
    const detail = nextDetail(read, week, this.latest, this.dismissed);
    this.latest = { week, detail: parseDetail(JSON.stringify(detail)) };
    return this.latest.detail;
  }
}

it("accounts for every claim of last week as still open, fixed, dismissed or no longer judged", async () => {
  const met = { added: 0, returned: 0, fixed: 0, setAside: 0 };
  const steps = fc.array(step, { minLength: 20, maxLength: 40 });
  const property = fc.asyncProperty(steps, async (all) => {
    const world = new World();
    let lastWeek = (await world.sweep()).findings;
    let isOnlyJudged = true;
    for (const next of all) {
      if (next[0] === "week") {
        [lastWeek, isOnlyJudged] = [world.latest!.detail.findings.filter(isOpenClaim), true];
      }
      isOnlyJudged &&= next[0] !== "erase" && !(next[0] === "rename" && world.notes.has(next[2]));
      // An exempt note is not read, so a claim is followed there only while the note is unchanged.
      isOnlyJudged &&= !(next[0] === "rename" && (next[2] === NAMES[3] || world.held.has(next[2])));
      world.apply(next);
      const detail = await world.sweep();

      const fates = [...detail.findings, ...detail.fixed, ...detail.unseen].map(({ id }) => id);
      expect(new Set(fates).size).toBe(fates.length);
      expect(fates).toEqual(expect.arrayContaining(lastWeek.map(({ id }) => id)));
      const counts = countsOf(detail);
      const { claims, added, returned, fixed, setAside } = counts;
      expect(lastWeek.length + added + returned - fixed - setAside).toBe(claims);
      if (isOnlyJudged) expect(detail.fixed).toEqual([]);
      for (const key of Object.keys(met) as (keyof typeof met)[]) met[key] += counts[key];
    }
  });
  await fc.assert(property, { numRuns: 200, seed: 1 });
  expect(Math.min(...Object.values(met))).toBeGreaterThan(20);
});
