/** Paths that a note takes to exist. One is dead only by the commit that deleted or renamed it. */
import { shortCommit } from "../protocol/text.ts";
import { idsOf, toFinding } from "./draft.ts";
import type { Finding } from "./findings.ts";
import type { ParsedNote } from "./markdown/note.ts";

export interface Mention extends Pick<Finding, "id" | "file" | "line" | "endLine"> {
  /** From the top of the project. */
  path: string;
}

/** What the project's history says of the mention with this id. */
export interface DeadPath {
  id: string;
  commit: string;
  /** Known only on the agent's machine. */
  renamedTo?: string | undefined;
}

/** A file in a folder. A bare name could be any folder's. */
export const PATH =
  /(?<=(?<![\w./~@:$>}*\\-])(?:\.\/)?)(?:\.?[\w@][\w@.-]{0,99}\/){1,20}[\w@.-]{0,99}\.[a-z]\w{0,9}(?![\w/-]|\.\w)/gi;

/** A sentence with such a word may know that the file is gone, or plan to make it. */
const KNOWS_BETTER =
  /\b(?:delet|remov|renam|mov(?:ed|ing)|replac|(?:re)?creat|deprecat|supersed|former|previous|migrat(?:ed|ing))|\b(?:was|were|had|old|gone|legacy|dropped|split|merged|will|planned|never|no longer|used to|instead of|not exist)\b|→|->/i;

/** Each path once, where the note first names it. */
export function mentionsIn(note: ParsedNote): Mention[] {
  const [mentions, idOf] = [new Map<string, Mention>(), idsOf(note.path)];
  for (const passage of note.passages.filter(({ opensStruck }) => !opensStruck)) {
    for (const { text, line, endLine } of passage.sentences) {
      const paths = text.includes("/") && text.match(PATH);
      if (!paths || note.ignores(line, endLine)) continue;
      if (KNOWS_BETTER.test(text.replace(/(?<![\w.-])[\w.-]*\/[\w./-]*/g, ""))) continue;
      for (const path of paths) {
        if (mentions.has(path) || path.includes("..")) continue;
        mentions.set(path, { id: idOf("path", path), file: note.path, line, endLine, path });
      }
    }
  }
  return [...mentions.values()];
}

export function deadPathFindings(mentions: Mention[], dead: readonly DeadPath[]): Finding[] {
  const evidence = new Map(dead.map((one) => [one.id, one]));
  return mentions.flatMap(({ id, file, path, ...lines }) => {
    const { commit, renamedTo } = evidence.get(id) ?? {};
    if (commit === undefined) return [];
    const text = `${path} is gone since commit ${shortCommit(commit)}${renamedTo ? `, which renamed it to ${renamedTo}` : ""}`;
    const draft = { ...lines, text, phrase: { start: 0, end: path.length } };
    return {
      ...toFinding({ id, file, judge: "rules" }, { ...draft, rule: "dead-path" }),
      renamedTo,
    };
  });
}
