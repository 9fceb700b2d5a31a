/** Takes away what a format puts between a label and its value, or into them. */
import { readEscapes } from "../search/escapes.ts";

/** Of a string, at any depth of quoting, and of a terminal. */
const ESCAPE = String.raw`(?:\x1b|\\u001b)\[[\d;]{0,20}m|\\{1,8}(?:u([\da-fA-F]{4})|([nrt"'/]))`;
const FLAG = String.raw`--?[a-zA-Z][\w-]{0,40}`;
/** Between two arguments in a list, of JSON or YAML. */
const JOINT = String.raw`(?:["'],\s{0,40}|\r?\n {0,40}- )`;
const ENCODED = new RegExp(
  `${ESCAPE}|${JOINT}(?:["']?(?=${FLAG})|(?<=["' ]${FLAG}["']?${JOINT}))`,
  "g",
);

/** The text with its escapes undone and its lists of arguments as commands, and the way back to an offset. */
export const spelledOut = (raw: string) => readEscapes(raw, ENCODED);

const URL_ESCAPE = /%(?:0A|2[027]|3[AD])/gi;
const ITALICS = /\b_{1,2}(?=\w{3})|_(?<=\w{17})_?\b/g;
/** In binary data, the last letter of the field before a token. */
const TOUCHING =
  /\w(?=gh[pousr]_[^\W_]{36}|github_pat_|glpat-|xox[abp]-\d|sk-(?:ant|proj|or)-|sk-(?![\da-f]{8})[^\W_]{32}|[sr]k_live_|(?:npm|hf|gsk)_[^\W_]{30}|A[KS]IA[A-Z\d]{16}\b|AIzaSy|eyJhbGci|memkeep_|SG\.[\w-]{22}\.)/g;

/** Blanks what hides where a token starts. The text keeps its length. */
export const withoutGlue = (text: string) =>
  [URL_ESCAPE, ITALICS, TOUCHING].reduce(
    (rest, glue) => rest.replace(glue, ({ length }) => " ".repeat(length)),
    text,
  );
