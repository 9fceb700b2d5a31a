/**
 * Finds the pull requests and issues whose state a claim asserts. A wrong one would have a true
 * note called false, so anything doubtful is left out.
 */
import type { Reference } from "../findings.ts";
import type { ParsedNote } from "../markdown/note.ts";
import type { Sentence } from "../markdown/sentences.ts";
import type { TicketReading } from "../review/answer.ts";
import { isAsserted, lowerCase } from "./evidence.ts";
import { mayBeListed, REPO, repoMeant } from "./reference-scope.ts";
import { oneOf, TRUNK } from "./words.ts";

const ADDRESS = String.raw`https://github\.com/(?<linkedRepo>${REPO})/(?<path>pull|issues)/(?<linked>\d{1,7})`;
const NOUN = oneOf`prs? pull~requests? issues?`;
/** One number, or a series such as "PRs #31, #32 and #40". */
const MENTION = new RegExp(
  String.raw`(?<![\w/#.-])(?:${ADDRESS}|(?:(?<noun>${NOUN}) ?(?:\(?#)?|(?<repo>${REPO})?#)(?<numbers>\d{1,7}(?:(?:,? and |, | & )(?:pr )?#?\d{1,7}){0,9}))(?![\w/-]|\.\d)`,
  "g",
);
const WHOLE_ADDRESS = new RegExp(`^${ADDRESS}(?:[/#?]|$)`, "i");

const LINK = String.raw`^\)?(?: \([^()]{1,80}\))?(?::|,| [—–|-])? \(?(?:is |are |remains? |ha(?:s|ve) been )?(?:both |all )?(?:still |now |currently )?`;
const END = String.raw`(?= ?(?:$|[.,;:)|(—–])| (?:and|but|with|since|as of|pending|awaiting|waiting|for review|- )\b| (?:against|into|to|on) ${TRUNK}\b)`;
const following = (state: string) => new RegExp(LINK + state + END);

type State = Reference["asserts"];

const STATE_AFTER: [State, RegExp][] = [
  [
    "unmerged",
    following(
      oneOf`unmerged (?:(?:is|are|has|have)~?)?(?:not|n't)~(?:yet~)?(?:been~)?merged(?:~yet)?`,
    ),
  ],
  ["draft", following(oneOf`(?:a~|in~)?draft (?<=are~(?:both~|all~)?(?:still~)?)drafts`)],
  [
    "open",
    following(oneOf`open not~(?:yet~)?closed(?:~yet)? (?:in|under|awaiting|pending|up~for|needs)~review
      waiting~(?:for|on)~(?:review|merge) awaiting~merge ready~(?:for~review|to~merge)`),
  ],
  ["merged", following("merged")],
  ["closed", following("closed")],
];

/** "Open PRs: #31 and #32". Without the colon, "open" could be an order. */
const LABEL = new RegExp(`\\b(?<state>open|draft|unmerged) (?<noun>${NOUN}): $`);
const ENDS = new RegExp(`^${END}`);

const OTHER_STATE =
  /(?:[(:,;—–|-]|\b(?:now|since|but|and|was|got|already)) ?(merged|closed|landed|open|draft)\b/;

function assertedState(before: string, after: string, isSeries: boolean): State | undefined {
  const awaitsMerge =
    /\b(?:waiting (?:on|for)|blocked (?:on|by)) $/.test(before) &&
    /^ (?:to (?:merge|land|be merged)|merging|landing)\b/.test(after);
  if (awaitsMerge) return "unmerged";
  const [stated, pattern] = STATE_AFTER.find(([, pattern]) => pattern.test(after)) ?? [];
  // In "PR 43 - Drafts (merged)", the first word that reads as a state is a title.
  const [rest = ""] = after.replace(pattern ?? "", "").split(/#\d|\b(?:prs?|issues?) \d/);
  const aside = /^ \([^()]*\)(?=.)/.exec(after)?.[0] ?? "";
  const others = [rest, aside].flatMap((text) => OTHER_STATE.exec(text)?.[1] ?? []);
  const isTitle = /^(?::| [—–-]) (?:open|draft|merged|closed)(?:,| and) /.test(after);
  if (stated && (isTitle || others.some((other) => other !== stated))) return undefined;
  // In "after #30, #31 is open" the state is of the last number alone.
  if (stated) return !isSeries || /^ (?:are|remain|have)(?:n't)? /.test(after) ? stated : undefined;
  return ENDS.test(after) ? (LABEL.exec(before)?.groups?.state as State | undefined) : undefined;
}

/** The numbers of all the pull requests and issues that a text may name, in whatever state. */
export function numbersIn(text: string): number[] {
  const named = text.matchAll(
    /(?:#|\b(?:prs?|pull requests?|issues?) \(?|\/(?:pull|issues)\/)(\d{1,7})\b/gi,
  );
  return Array.from(named, ([, number]) => Number(number));
}

type Target = Omit<Reference, "asserts">;

function targetOf(groups: Record<string, string | undefined>): Target {
  const { noun, repo, number, linkedRepo, path, linked } = groups;
  const kind = path ?? noun;
  return {
    repo: linkedRepo?.toLowerCase() ?? repo ?? null,
    number: Number(linked ?? number),
    type: kind === undefined ? "either" : kind.startsWith("issue") ? "issue" : "pull",
  };
}

/** Each number of a mention. One that is a link means what the link leads to. */
function targetsOf(found: RegExpExecArray, sentence: Sentence, before: string): Target[] {
  const { numbers, ...groups } = found.groups ?? {};
  if (numbers === undefined) return [targetOf(groups)];
  const noun = groups.noun ?? LABEL.exec(before)?.groups?.noun;
  const first = sentence.start + found.index + found[0].length - numbers.length;
  return [...numbers.matchAll(/\d+/g)].flatMap(({ 0: number, index }) => {
    const link = sentence.links.find(
      ({ start, end }) => start <= first + index && first + index < end,
    );
    const named = link ? WHOLE_ADDRESS.exec(link.href)?.groups : { ...groups, noun, number };
    return named ? targetOf(named) : [];
  });
}

/**
 * A review can say what state is meant where these patterns cannot, and can doubt a number. It cannot
 * add one that the sentence lacks, nor lift a doubt about whose it is.
 */
export function referencesIn(
  sentence: Sentence,
  note: ParsedNote,
  reviewed: TicketReading[] = [],
): Reference[] {
  const lower = lowerCase(sentence.spoken);
  if (lower.endsWith("?")) return [];
  return [...lower.matchAll(MENTION)].flatMap((found) => {
    if (!isAsserted(lower, found.index)) return [];
    const before = lower.slice(0, found.index);
    const after = lower.slice(found.index + found[0].length);
    const stated = assertedState(before, after, /\D/.test(found.groups?.numbers ?? ""));
    return targetsOf(found, sentence, before).flatMap((target) => {
      const reading = reviewed.find(({ number }) => number === target.number);
      const asserts = stated ?? reading?.state;
      if (!asserts || (asserts !== "open" && asserts !== "closed" && target.type === "issue"))
        return [];
      if (target.repo !== null) return { ...target, asserts };
      if (reading?.elsewhere || mayBeListed(sentence, note, target)) return [];
      const repo = repoMeant(sentence, found.index, { isReviewed: reading !== undefined });
      return repo === undefined ? [] : { ...target, repo, asserts };
    });
  });
}
