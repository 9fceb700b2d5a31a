/**
 * A purge replaces only the spellings that it knows. So whether a text is gone is decided here, by reading
 * the result as search and the secret guard do.
 */
import { withMarks } from "../core/marks.ts";
import type { RawPath } from "../git/repo-path.ts";
import { MODE } from "../git/tree.ts";
import { CHANGES, listLog } from "../repository/history.ts";
import { markOf } from "../repository/message.ts";
import type { Repository } from "../repository/repository.ts";
import { fold, foldLines } from "../search/query.ts";
import { spelledOut } from "../secrets/glue.ts";
import { readingsOf } from "../secrets/readings.ts";
import { startsWith } from "../sources/sqlite-format.ts";
import { salvageNote } from "../sweep/decode.ts";

const unwrapped = (text: string) => text.replace(/\s{2,}|[^\S ]/g, " ");

/** In any letter case or spelling, and also where a line break parts its words. */
export function hasText(content: Buffer, text: string): boolean {
  if (withMarks(content, [text]) !== content) return true;
  const readings = new Set([salvageNote(content) ?? "", ...readingsOf(content)]);
  for (const each of [...readings]) if (each.includes("\\")) readings.add(spelledOut(each).text);
  return [...readings].some((each) => unwrapped(foldLines(each)).includes(unwrapped(fold(text))));
}

/** More than any spelling takes for one character. */
const BYTES_A_CHAR = 100;

/** The files of these histories that have the text in a version or in their name, and whether a commit message has it. */
export async function findInHistory(repo: Repository, tips: string[], text: string) {
  const commits = await listLog(repo, tips, ["--reverse", "--raw", ...CHANGES], { details: "%B" });
  const files = commits
    .flatMap(({ changes }) => changes)
    .flatMap(({ path, after }) => (after ? { path, ...after } : []));
  const has = (raw: string) => hasText(Buffer.from(raw, "latin1"), text);
  const paths = new Set<RawPath>([...new Set(files.map(({ path }) => path))].filter(has));
  const versions = [...new Map(files.map((file) => [file.id, file])).values()]
    .filter(({ mode }) => mode !== MODE.submodule)
    .sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
  let clean: Buffer = Buffer.alloc(0);
  for await (const [{ path }, content] of repo.readBlobs(versions)) {
    if (paths.has(path)) continue;
    // A log has thousands of versions, so of each only what was appended is read.
    const known = startsWith(content, clean) && !content.includes(0) ? clean.length : 0;
    const start = Math.max(0, known - BYTES_A_CHAR * text.length);
    if (hasText(content.subarray(start), text)) paths.add(path);
    else clean = content;
  }
  const isInMessage = commits.some(({ details }) => !markOf(details) && has(details));
  return { paths: [...paths], isInMessage, isFound: isInMessage || paths.size > 0 };
}
