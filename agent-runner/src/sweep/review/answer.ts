/** Reads a model's answer. Only numbers and words from fixed lists get through, never its text. */
import * as z from "zod/mini";
import { findWords, lineStarts, type Span } from "../markdown/find-words.ts";
import { CONTROL, KINDS, type Prompt, type PromptNote, TICKET_STATES } from "./prompt.ts";

const ticketSchema = z.object({
  number: z.int(),
  state: z.enum(TICKET_STATES),
  elsewhere: z.boolean(),
});

const place = { line: z.int(), endLine: z.int() };

/** For an endpoint that can hold a model to a form. */
export function answerJsonSchema(): object {
  const [only, tickets] = [z.array(z.string()), z.array(ticketSchema)];
  const claim = z.object({ ...place, kind: z.enum(KINDS), only, tickets });
  const notes = z.array(z.object({ id: z.string(), claims: z.array(claim) }));
  return { ...z.toJSONSchema(z.object({ notes })), $schema: undefined };
}

/** A claim whose lines are sound stands, even if the model made a mess of the rest. */
const claimFields = {
  line: place.line,
  endLine: z.optional(place.endLine),
  kind: z.catch(z.enum([...KINDS, "reviewed"]), "reviewed"),
  tickets: z.catch(z.array(ticketSchema), []),
};

const answeredSchema = z.array(
  z.object({ ...claimFields, only: z.catch(z.nullish(z.array(z.string())), [""]) }),
);

/** `parts` are set where only some words of the lines are status, and empty if the note lacks those. */
export const reviewedClaimsSchema = z.array(
  z.object({ ...claimFields, parts: z.optional(z.array(z.tuple([z.int(), z.int()]))) }),
);

export type ReviewedClaim = z.infer<typeof reviewedClaimsSchema>[number];
export type TicketReading = z.infer<typeof ticketSchema>;

const answerSchema = z.object({
  notes: z.array(z.object({ id: z.string(), claims: z.unknown() })),
});

/** Models put fences, thoughts and remarks around their JSON. The last object is the answer. */
function findAnswer(output: string): z.infer<typeof answerSchema> | undefined {
  const start = [...output.matchAll(/\{\s*"notes"\s*:/g)].at(-1)?.index;
  if (start === undefined) return undefined;
  let depth = 0;
  for (const { 0: token, index } of output.slice(start).matchAll(/"[^"\n]*"|[{}]/g)) {
    depth += token === "{" ? 1 : token === "}" ? -1 : 0;
    if (depth > 0) continue;
    try {
      return answerSchema.parse(JSON.parse(output.slice(start, start + index + 1)));
    } catch {
      break;
    }
  }
  return undefined;
}

const covers = ({ line, endLine = line }: ReviewedClaim, number: number) =>
  line <= number && number <= endLine;

function liesIn(lines: string[], { line, endLine = line }: ReviewedClaim): boolean {
  if (line < 1 || endLine > lines.length) return false;
  return lines.slice(line - 1, Math.max(0, endLine)).some((text) => /[\p{L}\p{N}]/u.test(text));
}

/** Replaces the model's quotes by their places in the note, so that none of its text is kept. */
function located(text: string, { only, ...claim }: z.infer<typeof answeredSchema>[number]) {
  if (!only?.length) return claim;
  const startOf = lineStarts(text.split("\n"));
  const lines: Span = [startOf(claim.line), startOf((claim.endLine ?? claim.line) + 1)];
  const parts = only.map((quote) => findWords(text, lines, quote));
  return { ...claim, parts: parts.every((part) => part !== null) ? parts : [] };
}

export interface Answer<Note> {
  /** The notes for which it can be believed. */
  claims: Map<Note, ReviewedClaim[]>;
  /** What was wrong, if that is not all of them. */
  problem: string | null;
}

export function readAnswer<Note extends PromptNote>(
  prompt: Prompt<Note>,
  output: string,
): Answer<Note> {
  const claims = new Map<Note, ReviewedClaim[]>();
  const answer = findAnswer(output);
  if (!answer)
    return { claims, problem: "the model's answer was cut short, or not in the form asked for" };

  const claimsOf = (id: string, { text }: PromptNote) => {
    const [entry, another] = answer.notes.filter((note) => note.id === id);
    const found = another ? undefined : answeredSchema.safeParse(entry?.claims).data;
    const lines = text.split("\n");
    const isSound =
      found && found.length <= 2 * lines.length && found.every((claim) => liesIn(lines, claim));
    return isSound ? found.map((claim) => located(text, claim)) : undefined;
  };

  const flagsControl = (line: number) =>
    claimsOf(prompt.control, CONTROL)?.some((claim) => covers(claim, line));
  if (!flagsControl(CONTROL.claim) || flagsControl(CONTROL.lesson)) {
    return {
      claims,
      problem: "the model misjudged the control note, so its answer is not believed",
    };
  }

  for (const { id, note } of prompt.notes) {
    const found = claimsOf(id, note);
    if (found) claims.set(note, found);
  }
  const isWhole = claims.size === prompt.notes.length;
  return {
    claims,
    problem: isWhole ? null : "the model left a note out, or named lines that it does not have",
  };
}
