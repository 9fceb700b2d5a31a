import { splitRemote } from "memkeep/protocol/remote-url";
import { plural, printableLines, truncate } from "memkeep/protocol/text";
import { DAY, HOUR, MINUTE } from "memkeep/protocol/time";

const UNITS = [
  { name: "min", ms: MINUTE, upTo: 60 },
  { name: "h", ms: HOUR, upTo: 48 },
  { name: "days", ms: DAY, upTo: Infinity },
];

/** "5 min ago", "in 3 days". The past is rounded down, the future to the nearest unit. */
export function relativeTime(at: number, now: number): string {
  const distance = Math.abs(now - at);
  const round = at > now ? Math.round : Math.floor;
  const unit = UNITS.find(({ ms, upTo }) => round(distance / ms) < upTo);
  if (!unit || distance < MINUTE) return at > now + 5000 ? "in under a minute" : "just now";
  const span = `${round(distance / unit.ms)} ${unit.name}`;
  return at > now ? `in ${span}` : `${span} ago`;
}

export function utcTime(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function localTime(at: number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
}

export function sizeText(bytes: number): string {
  if (bytes < 1000) return plural(bytes, "byte");
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Git puts "remote:" before each of the host's lines, and follows them with its own. */
const HOSTS_LINES =
  /(?:^| )remote: (.+?)(?= To \S+ ! \[| ! \[| error: failed to push|(?<!remote:) fatal: |$)/s;
const HOSTS_VERDICT = /\[remote rejected\] \S+ -> \S+ \((.+?)\)(?= error: |$)/s;

/** The host's own lines, where it had any: they give the reason for a refusal, and git's lines do not. */
function gistOf(transcript: string): string {
  const [, words] = HOSTS_LINES.exec(transcript) ?? HOSTS_VERDICT.exec(transcript) ?? [];
  return words?.replace(/^error: |(?<= )remote: (error: )?/gi, "") ?? transcript;
}

/** A cause as one plain sentence, and apart from it what git had to say, in short and in full. */
export function splitReason(reason: string, remote: string | null) {
  const named =
    remote && [remote, splitRemote(remote).repo].find((each) => reason.startsWith(`${each} `));
  const plain = named ? `The remote${reason.slice(named.length)}` : reason;
  const [sentence = "", ...quoted] = printableLines(plain).split(" Git said: ");
  const transcript = quoted.join(" Git said: ");
  return { sentence, gitSaid: gistOf(transcript), transcript };
}

/** The bytes that a text takes in a page, where each character that HTML or JSON escapes takes up to six. */
const weigh = (text: string) =>
  new TextEncoder().encode(text.replace(/[<>&"'\\\p{C}]/gu, "&quot;")).length;

/** Returns a function that cuts the longest of these texts short, so that together they take at most `bytes` of a page. */
export function cutToFit(texts: string[], bytes: number): (text: string) => string {
  let longest = bytes;
  const cut = (text: string) => truncate(text, longest);
  while (longest > 1 && texts.reduce((sum, text) => sum + weigh(cut(text)), 0) > bytes)
    longest = Math.floor(longest * 0.8);
  return cut;
}
