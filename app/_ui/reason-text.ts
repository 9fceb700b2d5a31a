import { printableLines } from "memkeep/protocol/text";

/** Git puts "remote:" before each of the host's lines, and follows them with its own. */
const HOSTS_LINES =
  /(?:^| )remote: (.+?)(?= To \S+ ! \[| ! \[| error: failed to push|(?<!remote:) fatal: |$)/s;
const HOSTS_VERDICT = /\[remote rejected\] \S+ -> \S+ \((.+?)\)(?= error: |$)/s;

/** The host's own words, where it had any. They say why, and git's only say that. */
function gistOf(transcript: string): string {
  const [, words] = HOSTS_LINES.exec(transcript) ?? HOSTS_VERDICT.exec(transcript) ?? [];
  return words?.replace(/^error: |(?<= )remote: (error: )?/gi, "") ?? transcript;
}

/** A cause as one plain sentence, and apart from it what git had to say, in short and in full. */
export function splitReason(reason: string, remote: string | null) {
  const plain =
    remote && reason.startsWith(`${remote} `) ? `The remote${reason.slice(remote.length)}` : reason;
  const [sentence = "", ...quoted] = printableLines(plain).split(" Git said: ");
  const transcript = quoted.join(" Git said: ");
  return { sentence, gitSaid: gistOf(transcript), transcript };
}
