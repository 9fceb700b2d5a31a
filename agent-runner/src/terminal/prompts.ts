/** Questions, for a terminal only. Ctrl-C at any of them throws `cancelled`. */
import type * as Clack from "@clack/prompts";
import { Failure } from "../protocol/failure.ts";
import { printable } from "../protocol/text.ts";
import { clearProgress } from "./progress.ts";

export interface Choice<Value> {
  value: Value;
  label: string;
  hint?: string | undefined;
  isTicked?: boolean;
}

export function canPrompt(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** The library loads only here, so that a command which asks nothing starts sooner. */
async function answerTo<Answer>(ask: (clack: typeof Clack) => Promise<Answer>) {
  const clack = await import("@clack/prompts");
  clearProgress();
  const answer = await ask(clack);
  if (typeof answer !== "symbol") return answer as Exclude<Answer, symbol>;
  throw new Failure("cancelled", {
    message: "Cancelled. What was finished before this question stays as it is.",
    remedy: "Run the command again to go on.",
  });
}

/** The library's type of an option cannot be worked out for a generic value, so indexes stand in. */
function toOptions(choices: Choice<unknown>[]) {
  return choices.map(({ label, hint }, value) => ({
    value,
    label: printable(label),
    ...(hint ? { hint: printable(hint) } : {}),
  }));
}

export async function askMany<Value>(
  message: string,
  choices: Choice<Value>[],
  { required = true } = {},
): Promise<Value[]> {
  const options = toOptions(choices);
  const initialValues = choices.flatMap(({ isTicked }, index) => (isTicked ? index : []));
  const question = { message: printable(message), options, initialValues, required };
  const chosen = await answerTo((clack) => clack.multiselect(question));
  return choices.filter((_, index) => chosen.includes(index)).map(({ value }) => value);
}

export async function askOne<Value>(
  message: string,
  choices: [Choice<Value>, ...Choice<Value>[]],
): Promise<Value> {
  const options = toOptions(choices);
  const chosen = await answerTo((clack) => clack.select({ message: printable(message), options }));
  return (choices[chosen] ?? choices[0]).value;
}

/** `findProblem` says what is wrong with an answer, which is then asked for again. */
export async function askText(
  message: string,
  findProblem: (answer: string) => string | null,
  suggestion = "",
): Promise<string> {
  const validate = (typed = "") => {
    const problem = findProblem(typed.trim());
    return problem === null ? undefined : printable(problem);
  };
  const initialValue = printable(suggestion);
  const question = { message: printable(message), initialValue, validate };
  return (await answerTo((clack) => clack.text(question))).trim();
}

/** The library redraws its whole mask at each character, so a long paste gets none. */
export async function askSecret(message: string, { isLong = false } = {}): Promise<string> {
  const validate = (typed = "") => (typed.trim() === "" ? "Paste it, or press Ctrl-C." : undefined);
  const question = { message, validate, ...(isLong && { mask: "" }) };
  return (await answerTo((clack) => clack.password(question))).trim();
}
