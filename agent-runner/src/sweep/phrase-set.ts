/**
 * Hundreds of patterns, of which a sentence can match only a few. Each pattern has some words that
 * any match must contain, so one pass over the sentence says which patterns are worth running.
 */

export interface Phrase<Label> {
  label: Label;
  pattern: RegExp;
}

const KEY_LENGTH = 3;
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<?[:=!])?|(?:[*+?]|\{\d+,?\d*\})\??|./gs;

export class PhraseSet<Label> {
  private readonly phrases: Phrase<Label>[] = [];
  private readonly always: number[] = [];
  private readonly byKey = new Map<number, { literal: string; phrase: number }[]>();

  /** Adds each choice of a group such as `(?:a|b)`, to be matched as whole words. */
  add(group: string, label: Label): void {
    for (const { source, literals } of readChoices((group.match(TOKEN) ?? []).slice(1).reverse())) {
      const pattern = new RegExp(`(?<![\\w-])(?=[^\\s_])${source}(?!\\w|-\\w)`, "g");
      const phrase = this.phrases.push({ label, pattern }) - 1;
      if (!literals) this.always.push(phrase);
      for (const literal of literals ?? []) {
        const key = keyAt(literal, 0);
        this.byKey.set(key, [...(this.byKey.get(key) ?? []), { literal, phrase }]);
      }
    }
  }

  /** Every phrase that matches the text, and some that do not, in the order of their adding. */
  candidatesFor(text: string): Phrase<Label>[] {
    const found = new Set(this.always);
    for (let at = 0; at + KEY_LENGTH <= text.length; at += 1) {
      const entries = this.byKey.get(keyAt(text, at));
      if (!entries) continue;
      for (const { literal, phrase } of entries)
        if (text.startsWith(literal, at)) found.add(phrase);
    }
    return [...found].sort((a, b) => a - b).flatMap((phrase) => this.phrases[phrase] ?? []);
  }
}

function keyAt(text: string, at: number): number {
  return (text.charCodeAt(at) << 14) ^ (text.charCodeAt(at + 1) << 7) ^ text.charCodeAt(at + 2);
}

interface Choice {
  source: string;
  /** Any match contains one of these. Undefined where nothing long enough is certain. */
  literals: string[] | undefined;
}

/** Takes tokens from the end of the array, up to and with the bracket that closes their group. */
function readChoices(tokens: string[]): Choice[] {
  const choices = [readChoice(tokens)];
  while (tokens.pop() === "|") choices.push(readChoice(tokens));
  return choices;
}

function readChoice(tokens: string[]): Choice {
  const options: string[][] = [];
  let [source, run] = ["", ""];
  while (!/^[|)]$/.test(tokens.at(-1) ?? ")")) {
    const token = tokens.pop() ?? "";
    const inner = token.startsWith("(") ? readChoices(tokens) : undefined;
    const repeat = /^[*+?{]/.test(tokens.at(-1) ?? "") ? (tokens.pop() ?? "") : "";
    source += token + (inner ? `${inner.map((choice) => choice.source).join("|")})` : "") + repeat;
    if (repeat === "" && /^[\w ':-]$/.test(token)) {
      run += token;
      continue;
    }
    options.push([run]);
    run = "";
    if (token === "(?:" && repeat === "" && inner?.every(({ literals }) => literals)) {
      options.push(inner.flatMap(({ literals }) => literals ?? []));
    }
  }
  const usable = [...options, [run]].filter((set) =>
    set.every(({ length }) => length >= KEY_LENGTH),
  );
  return { source, literals: usable.sort((a, b) => commonness(a) - commonness(b))[0] };
}

/** Many short words occur more often than a few long ones. */
function commonness(literals: string[]): number {
  return literals.reduce((sum, literal) => sum + 3 ** -literal.trim().length, 0);
}
