import { printableLines } from "memkeep/protocol/text";

/** A cause as one plain sentence, and apart from it whatever git had to say. */
export function splitReason(reason: string, remote: string | null) {
  const plain =
    remote && reason.startsWith(`${remote} `) ? `The remote${reason.slice(remote.length)}` : reason;
  const [sentence = "", ...quoted] = printableLines(plain).split(" Git said: ");
  return { sentence, gitSaid: quoted.join(" Git said: ") };
}
