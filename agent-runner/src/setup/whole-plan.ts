/** The owner's consent: to a whole plan, or to a way past a guard. */
import { Failure, usage } from "../protocol/failure.ts";
import { askOne, canPrompt, type Choice } from "../terminal/prompts.ts";

export const UPLOAD_QUESTION =
  "Upload these files? The guard knows only common credentials and no customer data, and git never forgets.";

export const ENCRYPTED = {
  value: "encrypted",
  label: "Yes, encrypted",
  hint: "with a recovery key that you keep",
};

/** Returns only if the owner agrees on a terminal: "yes", or the value of one of the `others`. Enter alone refuses. */
export async function requireConsent(
  question: string,
  yes: string,
  { others = [] as Choice<string>[], refusal = "Nothing was changed." } = {},
): Promise<string> {
  if (!canPrompt()) {
    const message =
      "That is the plan. Nothing was changed, because there is no terminal to ask on.";
    throw usage(message, "To carry it out, add --yes.");
  }
  const no = { value: "no", label: "No, change nothing" };
  const answer = await askOne(question, [no, { value: "yes", label: yes }, ...others]);
  if (answer !== no.value) return answer;
  throw new Failure("cancelled", {
    message: refusal,
    remedy: "Run this again when you are ready.",
  });
}

/** An agent's shell has no terminal, so the agent does not get past a guard by pasting a command. */
export function requireOwner(way: string, { yes }: { yes?: boolean }): void {
  if (yes || canPrompt()) return;
  throw usage(
    `${way} is a way past a guard, and there is no terminal. Nothing was changed.`,
    "Only the owner can decide that: in a terminal, or with --yes.",
  );
}
