/** Tells a status from the words of a task: "Closed" is one, and "Closed beta launch" is none. */
import { MONTH } from "../claims/words.ts";
import * as words from "./words.ts";

/** `started` comes only from a status field. Such an item is active under any heading. */
export type Status = "open" | "started" | "done" | "parked";

export const isActive = (status: Status | null) => status !== "done" && status !== "parked";

/** Longer text is no status and no label. */
const LONGEST = 80;

const unaccented = (text: string) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f\ufe0f]/g, "")
    .replaceAll("ı", "i");

/** In lower case, without accents, and without the symbols around it. */
function folded(text: string): string {
  return unaccented(text.slice(0, LONGEST).toLowerCase())
    .replaceAll("’", "'")
    .replace(/[\s_-]+/g, " ")
    .replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{M}\p{N}%]+$/gu, "");
}

/** Makes a test of whether a text is one of these words, and nothing more. */
export function oneOf(list: string): (text: string) => boolean {
  const choices = unaccented(list).trim().replace(/\s+/g, "|").replaceAll("~", " ");
  const pattern = new RegExp(`^(?:${choices})$`, "u");
  return (text) => pattern.test(folded(text));
}

const [isDone, isParked, isOpen] = [oneOf(words.DONE), oneOf(words.PARKED), oneOf(words.OPEN)];
const [isFiller, isSubject] = [oneOf(words.FILLER), oneOf(words.SUBJECT)];
const isUnderWay = oneOf(words.UNDER_WAY);

export const isStatusLabel = oneOf(words.STATUS_LABEL);
export const isNothing = oneOf(words.NOTHING);

/** Some part is still to do: "tests ✅, docs pending". */
const PART_IS_OPEN =
  /[⏳🚧❌⬜☐🔄]|\b(?:pending|to ?do|missing|open|not \w+|wip|in progress|under ?way)(?: ?[,;)]|$)/iu;

/** When or where it became so: "on 3 May", "to prod", "2026-05-03". "By Friday" is a deadline. */
const OCCASION = new RegExp(
  String.raw`,? (?!by (?:\w+day|tomorrow|the end|end|eod|\d|${MONTH}\b)|.*\b(?:but|except|in part|needs?|not)\b)` +
    String.raw`(?:(?:on|in|at|by|as|since|via|for|this|last|(?<=ed )to|am|le|el|em) .*|(?:${MONTH} )?[#v]?\d\S*[^\p{L}]*(?:${MONTH}.*)?)$`,
  "iu",
);

function wordStatus(text: string): Status | null {
  if (isDone(text)) return "done";
  if (isParked(text)) return "parked";
  return isOpen(text) ? "open" : null;
}

/** Of text that is a status and no more, or one with its occasion. */
function wholeStatus(text: string): Status | null {
  const short = text.trim().slice(0, LONGEST);
  if (/[✅✔☑✓]/u.test(short) && folded(short) === "") return "done";
  return wordStatus(short) ?? wordStatus(short.replace(OCCASION, ""));
}

/** Of what is known to give a status, such as a cell under "Status". Unknown words are open. */
export function statusOfValue(value: string): Status {
  if (/ but /i.test(value.slice(0, LONGEST))) return "open";
  const [first = ""] = value.split(/[,;:.(/—–]| - /);
  if (isUnderWay(first)) return "started";
  const status = wholeStatus(first) ?? wordStatus(folded(first).split(" ")[0] ?? "");
  return status ?? (/^\s*(?:[✅✔☑✓]|\[x\]|~~)/iu.test(value) ? "done" : "open");
}

/** What an item says of itself: by its box, by a `status:` in its line, or by being struck out. */
export function statusByBox(box: string, text: string): Status {
  if (/[x✓✔✅-]/iu.test(box) || text.startsWith("~~")) return "done";
  const [, value] = /(?:^|[^\p{L} ] ?)status::? ([^|·)\]]*)/iu.exec(text) ?? [];
  return value ? statusOfValue(value) : "open";
}

const partsOf = (title: string) =>
  title
    .slice(0, LONGEST)
    .replace(/^[^\p{L}\p{N}]*(?:\d+[.)] )?/u, "")
    .split(/[(（[:,/&|·—–]| - | and /);

/** Without the words that any lane's name may have, as in "Recently completed tasks". */
function bareName(name: string): string {
  const all = folded(name.replace(words.UNSPACED_FILLER, " ")).split(" ");
  const telling = all.filter((word) => !isFiller(word) && !/^\d+$/.test(word));
  return (telling.every(isParked) ? telling.slice(0, 1) : telling).join(" ");
}

/** Of a title that begins as a lane's does: "Done", "Tareas completadas", "Shipped to prod". */
export function statusOfLane(title: string): Status | null {
  const [name = ""] = partsOf(title);
  const [, last = ""] = /^(?:done|completed) .* (\S+)$/.exec(folded(name)) ?? [];
  return isFiller(last) ? "done" : (wholeStatus(name) ?? wholeStatus(bareName(name)));
}

/** Whether a title names a lane and at most its date or count, so that taking it for one is no guess. */
export function isLaneName(title: string): boolean {
  const parts = partsOf(title.replace(/(?:[(（[]| (?:in|on) v?\d).*/, ""));
  const names = parts.filter((name) => /\p{L}/u.test(name));
  return names.length > 0 && names.every((name) => wordStatus(name) ?? wordStatus(bareName(name)));
}

/** For a lane whose items all have a box or a keyword, which outweighs a title that only sounds finished. */
export function statusOverBoxes(title: string): Status | null {
  const status = statusOfLane(title);
  return status === "done" && !isLaneName(title) ? null : status;
}

/** "Status: done" gives a status. "Backend: done" speaks of a part, and gives none. */
function fieldStatus(field: string, isOnlyField: boolean): Status | null {
  const [label = "", value, more] = field.split(/::?(?: |$)|：/);
  if (value === undefined) return wholeStatus(label);
  if (isStatusLabel(label)) return statusOfValue(value);
  return isOnlyField ? (wordStatus(label) ?? (more ? null : wholeStatus(value))) : null;
}

/** A guess, for an item or heading with no box: the status that stands apart from its words. */
export function statusWithin(text: string): Status | null {
  if (/^(?:~~|[✅✔☑✓])/u.test(text)) return "done";
  const shouted = wordStatus(/^\W{0,3}(\p{Lu}{4,}):? /u.exec(text)?.[1] ?? "");
  if (shouted) return shouted;
  // In "step 1 (done), step 2", the brackets are a part's.
  const whole = text.replace(/(?<=.)[([][^()[\]]*[)\]](?=[,;]| (?:and|but) )/g, "");
  const fields = whole
    .split(/[|·—–()[\]（）【】]| --? /, 30)
    .filter((field) => field.trim() !== "");
  if (/^\p{L}/u.test(text) && isSubject(text.split(/[:—–(|]| - /)[0] ?? "")) fields[0] = "";
  const statuses = fields.flatMap(
    (field, index) =>
      // "Fixed in place: the sidebar" and "Later in the flow" are how a task's own words begin.
      (index === 0 && fields.length > 1
        ? wordStatus(field)
        : fieldStatus(field, fields.length === 1)) ?? [],
  );
  const standsApart = fields.length > 1 || /[:：]/.test(text) || wordStatus(text);
  const isTicked = /[✅✔☑✓]\ufe0f?(?: (?:done|completed?|[\d-]+))?(?: \([^()]*\))?$/iu.test(text);
  const stated = standsApart ? (statuses.find(isActive) ?? statuses[0]) : undefined;
  const status = stated ?? (isTicked ? "done" : null);
  return status === "done" && PART_IS_OPEN.test(text) ? null : status;
}
