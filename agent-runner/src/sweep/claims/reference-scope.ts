/** Decides which repo "PR 31" belongs to: the code repo, unless anything around it could mean another. */
import type { Reference } from "../findings.ts";
import type { ParsedNote } from "../markdown/note.ts";
import type { Passage } from "../markdown/passages.ts";
import type { Sentence } from "../markdown/sentences.ts";
import { lowerCase } from "./evidence.ts";
import { MONTH, oneOf } from "./words.ts";

/** Words that cannot name a project. Any other before a number, as in "vite PR 31", might. */
const NEUTRAL = new RegExp(
  `^${oneOf`the our my and but so also that on for by in as of since is are remains? has been not yet
    still now right currently current today status state update note reminder important next steps? todo
    work progress flight wip blocked blocker waiting awaiting pending open draft merged? unmerged closed
    review prs? pull requests? issues? main master pushed ${MONTH} st nd rd th`}$`,
);
const isNeutral = (text: string) =>
  (text.match(/[\p{L}_]+/gu) ?? []).every((word) => NEUTRAL.test(word));

const PROJECT = oneOf`clients? apps? projects? sdks? librar(?:y|ies) libs? plugins? packages? services?
  front-?end back-?end (?:web)?sites? extensions? dependenc(?:y|ies)`;
const ELSEWHERE = new RegExp(
  oneOf`\b(?:upstream|forks?|their|third-party|gitlab|jira|linear|https?)\b (?<!this~|our~)\brepo(?:s|sitory|sitories)?\b
    \b(?:in|on|for|of|at|against|from|to)~(?!this~)(?:[\w.-]{1,40}~){1,3}${PROJECT}\b`,
);
const PROJECT_TITLE = new RegExp(
  `(?<!^)\\b${PROJECT}\\b(?! (?:status|state))|^(?!project)${PROJECT}\\b|\\b(?:other|external)\\b`,
);
export const REPO = String.raw`[\w.-]{1,100}/[\w.-]{1,100}`;
/** `owner/name`, but no branch, file or fraction. */
const REPO_LIKE = new RegExp(
  String.raw`(?<![\w./-])(?!(?:feat|feature|fix|bugfix|hotfix|chore|release|origin|and|ci)/|\d+/)${REPO}(?<!\.\w{1,4}|\.)(?![\w/#-]|\.\w)`,
);
const REPO_LABEL = new RegExp(`^(?:in )?(${REPO})[:,]? $`);
const LISTED =
  /\b(?:findings?|items?|questions?|points?|options?|risks?|problems?|concerns?|above|below)\b/;
/** What sets off a label or an opening phrase, which holds for the rest of its sentence. */
const SET_OFF = /[,:|—–(]| --? /;
const REACH = 600;

function titlesOver(passage: Passage): Passage[] {
  const above = passage.leadIn ?? passage.heading;
  return above ? [above, ...titlesOver(above)] : [];
}

const titleText = ({ text }: Passage) => text.slice(0, REACH).toLowerCase();

function textAround({ passage, start, text }: Sentence): string {
  return passage.text.slice(Math.max(0, start - REACH), start + text.length + REACH).toLowerCase();
}

/** "#2" and "issue 2" can count the entries of the note's own list, and "PR 2" the steps of its plan. */
export function mayBeListed(
  sentence: Sentence,
  note: ParsedNote,
  { type, number }: Pick<Reference, "type" | "number">,
): boolean {
  if (type === "pull") return number < 20 && note.countsPulls;
  const around = [textAround(sentence), ...titlesOver(sentence.passage).map(titleText)];
  return (type === "either" && number < 10) || around.some((text) => LISTED.test(text));
}

function speaksOfElsewhere(sentence: Sentence): boolean {
  const { passage } = sentence;
  const titles = titlesOver(passage);
  const isLabel = (title: Passage) =>
    title.kind !== "heading" && title.text.split(" ", 4).length < 4 && !isNeutral(titleText(title));
  return (
    [passage, ...titles].some(({ links }) => links.some(({ href }) => href.startsWith("http"))) ||
    [textAround(sentence), ...titles.map(titleText)].some(
      (text) => ELSEWHERE.test(text) || REPO_LIKE.test(text),
    ) ||
    titles.some((title) => isLabel(title) || PROJECT_TITLE.test(titleText(title)))
  );
}

/** The repo that the number at this place belongs to: null for the code repo, undefined if in doubt. */
export function repoMeant(sentence: Sentence, at: number, { isReviewed }: { isReviewed: boolean }) {
  const before = lowerCase(sentence.text).slice(0, at);
  const [, named] = REPO_LABEL.exec(before) ?? [];
  if (named) return named;
  if (speaksOfElsewhere(sentence)) return undefined;
  const clauses = before.replace(/(?<=\d) \([^()]{1,80}\)/g, "").split(/; |, (?:and|but|so) /);
  // Any word before the number may name another project, as in "vite PR 31". Only a review can tell that it does not.
  const isClear = (clause: string, index: number) =>
    isNeutral(clause) || ((isReviewed || index < clauses.length - 1) && !SET_OFF.test(clause));
  return clauses.every(isClear) ? null : undefined;
}
