/**
 * Hundreds of patterns, of which a sentence matches only a few. Running each one takes too long, so all are
 * merged into one automaton, which reads on from the start of each word and names the patterns that may
 * match there. It can name too many, since it ignores lookarounds and counts, so the pattern itself decides.
 */

interface Phrase<Label> {
  label: Label;
  pattern: RegExp;
  /** Its place among the phrases. */
  rank: number;
}

export interface Match<Label> {
  phrase: Phrase<Label>;
  start: number;
  end: number;
}

/** A character, a class or a group of a pattern, with its quantifier. */
interface Piece {
  source: string;
  token: string;
  choices: Piece[][] | undefined;
  quantifier: string;
}

/** A place in a pattern: the symbols that may come there, and the places after it. */
interface Step<Label> {
  id: number;
  symbols: boolean[];
  next: Step<Label>[];
  /** Set on a last step, where enough has been read for this phrase to be tried. */
  phrase: Phrase<Label> | undefined;
}

/** The steps that some text leads to. A state is made only when a text first needs it. */
interface State<Label> {
  steps: Step<Label>[];
  phrasesToTry: Phrase<Label>[] | null;
  /** By symbol. */
  next: (State<Label> | undefined)[];
}

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<?[:=!])?|(?:[*+?]|\{\d+,?\d*\})\??|./gs;
const TAKES_NO_TEXT = /^(?:\(\?<?[=!]|\\b|[$^])$/;
/** A character's symbol is its place here. All other characters share the first, which keeps a state small. */
const ALPHABET = "\0abcdefghijklmnopqrstuvwxyz0123456789 -";
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
const SYMBOLS = ASCII.map((character) => Math.max(0, ALPHABET.indexOf(character)));
const IS_IN_WORD = ASCII.map((character) => /\w/.test(character));

/** Takes tokens from the end of the array, up to and with the bracket that closes their group. */
function readChoices(tokens: string[]): Piece[][] {
  const choices: Piece[][] = [];
  do {
    const pieces: Piece[] = [];
    while (!"|)".includes(tokens.at(-1) ?? ")")) pieces.push(readPiece(tokens));
    choices.push(pieces);
  } while (tokens.pop() === "|");
  return choices;
}

function readPiece(tokens: string[]): Piece {
  const token = tokens.pop() ?? "";
  const choices = token.startsWith("(") ? readChoices(tokens) : undefined;
  const quantifier = "*+?{".includes(tokens.at(-1)?.[0] ?? ")") ? (tokens.pop() ?? "") : "";
  const source = token + (choices ? `${choices.map(sourceOf).join("|")})` : "") + quantifier;
  return { source, token, choices, quantifier };
}

const sourceOf = (pieces: Piece[]) => pieces.map(({ source }) => source).join("");

const symbolAt = (text: string, at: number) => SYMBOLS[Math.min(text.charCodeAt(at), 127)] ?? 0;

const symbolsByToken = new Map<string, boolean[]>();

/** For each symbol, whether a character or class may match it. */
function symbolsOf(token: string): boolean[] {
  const symbols =
    symbolsByToken.get(token) ??
    Array.from(ALPHABET, (character, symbol) =>
      token.length === 1 && token !== "."
        ? symbolAt(token, 0) === symbol
        : symbol === 0 || new RegExp(token).test(character),
    );
  symbolsByToken.set(token, symbols);
  return symbols;
}

function tryPhrases<Label>(
  phrases: Phrase<Label>[],
  text: string,
  start: number,
  found: Match<Label>[],
) {
  for (const phrase of phrases) {
    phrase.pattern.lastIndex = start;
    if (!phrase.pattern.test(text)) continue;
    if (!found.some((other) => other.phrase === phrase && other.end > start))
      found.push({ phrase, start, end: phrase.pattern.lastIndex });
  }
}

export class PhraseSet<Label> {
  readonly phrases: Phrase<Label>[] = [];
  private readonly states = new Map<string, State<Label>>();
  private readonly nowhere = this.stateOf([]);
  private readonly first: State<Label>;
  private stepCount = 0;

  /** Each choice of a group such as `(?:a|b)` is a phrase. `bounded` adds what must lie around one. */
  constructor(groups: (readonly [group: string, Label])[], bounded: (source: string) => string) {
    const firstSteps = groups.flatMap(([group, label]) =>
      readChoices((group.match(TOKEN) ?? []).slice(1).reverse()).flatMap((pieces) => {
        const pattern = new RegExp(bounded(sourceOf(pieces)), "y");
        const phrase = { label, pattern, rank: this.phrases.length };
        this.phrases.push(phrase);
        const last = [{ id: this.stepCount++, symbols: [], next: [], phrase }];
        return this.stepsInto(pieces, last, last);
      }),
    );
    this.first = this.stateOf(firstSteps);
  }

  /** The matches that do not start within a word, by phrase and then by place. Those of one phrase do not overlap. */
  matchesIn(text: string): Match<Label>[] {
    const found: Match<Label>[] = [];
    for (let start = 0; start < text.length; start += 1) {
      for (let at = start, state = this.first; state !== this.nowhere; at += 1) {
        if (state.phrasesToTry) tryPhrases(state.phrasesToTry, text, start, found);
        if (at === text.length) break;
        const symbol = symbolAt(text, at);
        state = state.next[symbol] ??= this.after(state, symbol);
      }
      while (start < text.length && IS_IN_WORD[Math.min(text.charCodeAt(start), 127)]) start += 1;
    }
    return found.sort((a, b) => a.phrase.rank - b.phrase.rank);
  }

  /** The steps with which these pieces may begin, when `following` come after them. */
  private stepsInto(pieces: Piece[], following: Step<Label>[], last: Step<Label>[]): Step<Label>[] {
    return pieces.reduceRight((next, { token, choices, quantifier }) => {
      if (TAKES_NO_TEXT.test(token)) return next;
      const isRepeated = /^[*+{]/.test(quantifier);
      const isOptional = /^(?:[*?]|\{0)/.test(quantifier);
      // A repeated group stands for "some more words", and to follow those would take countless states.
      if (choices && isRepeated && isOptional) return last;
      const first = choices
        ? choices.flatMap((choice) => this.stepsInto(choice, isRepeated ? last : next, last))
        : [{ id: this.stepCount++, symbols: symbolsOf(token), next, phrase: undefined }];
      if (isRepeated && !choices) for (const step of first) step.next = [step, ...next];
      return isOptional ? [...first, ...next] : first;
    }, following);
  }

  private after({ steps }: State<Label>, symbol: number): State<Label> {
    const reached: Step<Label>[] = [];
    for (const { symbols, next } of steps) if (symbols[symbol]) reached.push(...next);
    return reached.length > 0 ? this.stateOf(reached) : this.nowhere;
  }

  private stateOf(reached: Step<Label>[]): State<Label> {
    const all = [...new Set(reached)].sort((a, b) => a.id - b.id);
    const key = all.map(({ id }) => id).join();
    const known = this.states.get(key);
    if (known) return known;
    const phrases = all.map(({ phrase }) => phrase).filter((phrase) => phrase !== undefined);
    const state = {
      steps: all,
      phrasesToTry: phrases.length > 0 ? phrases : null,
      next: new Array<State<Label> | undefined>(ALPHABET.length),
    };
    this.states.set(key, state);
    return state;
  }
}
