/** Knows a finding again after its note was renamed, or it was moved or slightly reworded. */
import { createHash } from "node:crypto";
import type { Finding } from "./findings.ts";

type Sighted = Pick<Finding, "id" | "file" | "kind" | "text"> & { judge?: string | undefined };

/** A finding of an earlier sweep. `id` is the one that it was first found under. */
export interface KnownFinding extends Sighted {
  /** The id that its path and words gave it when it was last seen, where that is another. */
  key?: string | undefined;
}

/** The share of their words that two versions of a claim have in common: in one note, and in two. */
const ALIKE = { inPlace: 0.7, moved: 0.8 };
/** Past this many pairs in one comparison, only the same words make the same claim. */
const MOST_PAIRS = 250_000;
const FILLERS = new Set(["a", "an", "the", "still", "now", "currently", "yet"]);
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{N}+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}])+/gu;

function worded<Fresh extends KnownFinding>(found: Fresh) {
  const words = (found.text.toLowerCase().match(WORD) ?? []).filter((word) => !FILLERS.has(word));
  const numbers = words.filter((word) => /^\p{N}/u.test(word));
  return { found, phrase: ` ${words.join(" ")} `, words: new Set(words), numbers };
}

type Worded = ReturnType<typeof worded<KnownFinding>>;

/** The share of words that two claims have in common, or 0 unless one is clearly a rewording of the other. */
function likeness(a: Worded, b: Worded, mayHaveMoved: boolean): number {
  const hasNumbersOf = (one: Worded, other: Worded) => other.numbers.every((n) => one.words.has(n));
  // "PR 32 is open" is not "PR 31 is open" reworded.
  if (a.found.kind !== "status" || (!hasNumbersOf(a, b) && !hasNumbersOf(b, a))) return 0;
  let shared = 0;
  for (const word of a.words) if (b.words.has(word)) shared += 1;
  const score = (2 * shared) / (a.words.size + b.words.size);
  const isPart = shared >= 3 && (a.phrase.includes(b.phrase) || b.phrase.includes(a.phrase));
  if (a.found.file === b.found.file) return isPart || score >= ALIKE.inPlace ? score : 0;
  // The rules quote a sentence where a review quotes its whole line.
  const isRequoted = isPart && a.found.judge !== b.found.judge;
  return isRequoted || (mayHaveMoved && score >= ALIKE.moved) ? score : 0;
}

export function groupBy<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}

/** What makes two findings the same, the surest first. */
const SAME: ((one: Worded) => string)[] = [
  ({ found }) => found.key ?? found.id,
  ({ found, phrase }) => `${found.kind}${phrase}${found.file}`,
  ({ found, phrase }) => `${found.kind}${phrase}`,
];

/** Where a rewording is looked for: in the same note, then in any. */
const NEAR: typeof SAME = [({ found }) => `${found.kind} ${found.file}`, ({ found }) => found.kind];

/**
 * Gives each finding the lasting id of the earlier one that it continues, and as `key` the id that it came
 * with. `mayHaveMoved` says of an earlier one whether other words in another note may continue it.
 */
export function follow<Fresh extends Sighted, Known extends KnownFinding>(
  known: readonly Known[],
  findings: readonly Fresh[],
  mayHaveMoved: (earlier: Known) => boolean = () => false,
): { finding: Fresh & { key: string }; earlier: Known | undefined }[] {
  const pairs = new Map<Fresh, Known>();
  const [olds, news] = [new Set(known.map(worded)), new Set(findings.map(worded))];
  const pair = (old: ReturnType<typeof worded<Known>>, fresh: ReturnType<typeof worded<Fresh>>) => {
    if (news.has(fresh) && olds.delete(old) && news.delete(fresh))
      pairs.set(fresh.found, old.found);
  };
  for (const keyOf of SAME) {
    const waiting = groupBy(olds, keyOf);
    for (const fresh of news) {
      const old = waiting.get(keyOf(fresh))?.shift();
      if (old) pair(old, fresh);
    }
  }
  const movable = new Set([...olds].filter(({ found }) => mayHaveMoved(found)));
  for (const groupOf of NEAR) {
    const earlier = groupBy(olds, groupOf);
    for (const [group, later] of groupBy(news, groupOf)) {
      const candidates = earlier.get(group) ?? [];
      if (candidates.length * later.length > MOST_PAIRS) continue;
      const alike = later.flatMap((fresh) =>
        candidates
          .map((old) => ({ old, fresh, score: likeness(old, fresh, movable.has(old)) }))
          .filter(({ score }) => score > 0),
      );
      for (const { old, fresh } of alike.sort((a, b) => b.score - a.score)) pair(old, fresh);
    }
  }

  const taken = new Set(known.map(({ id }) => id));
  // A claim that moved to another note keeps its id, so a new claim with the same words in the old note needs another.
  const unused = (id: string): string =>
    taken.has(id) ? unused(createHash("sha256").update(id).digest("hex").slice(0, id.length)) : id;
  return findings.map((finding) => {
    const earlier = pairs.get(finding);
    const id = earlier?.id ?? unused(finding.id);
    return { finding: { ...finding, id, key: finding.id }, earlier };
  });
}

/**
 * The ids by which the dashboard tells a runner that a claim is false. One matches while the claim has the
 * same words, and one while it says the same of the same numbers. The claim's key would not do, since it
 * stays the same when the claim's second sentence is corrected.
 */
export function disproofIds(
  key: string,
  { text, references }: Pick<Finding, "text" | "references">,
): string[] {
  const asserted = references.map(({ repo, number, asserts }) => `${repo}#${number} ${asserts}`);
  return [[text], ...(asserted.length > 0 ? [asserted] : [])].map((said) =>
    createHash("sha256")
      .update([key, ...said].join("\0"))
      .digest("hex")
      .slice(0, 16),
  );
}
