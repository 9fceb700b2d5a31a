/**
 * Writes a history again with marks in the place of some texts. It moves no ref, and gives the same
 * commits on every machine. The texts are never handed to git, so no process list shows them.
 */
import { markedPath, withMarks } from "../core/marks.ts";
import { asRawPath, type RawPath } from "../git/repo-path.ts";
import { blobId, MODE } from "../git/tree.ts";
import { CANDIDATE_REF, PendingCommit, quotePath } from "./commit.ts";
import { CHANGES, listLog } from "./history.ts";
import { markOf } from "./message.ts";
import type { Repository } from "./repository.ts";
import { STAND_IN, STAND_IN_ID } from "./stand-ins.ts";

export interface Rewrite {
  /** The new id of each commit and file version that changed. */
  ids: Map<string, string>;
  /** The files that have marks, by their new names. */
  paths: Set<RawPath>;
  /** How many commits changed. */
  count: number;
}

const PARENTS_FIRST = ["--reverse", "--topo-order", "--raw", "--date=raw", ...CHANGES];
const DETAILS = "%P%nauthor %an <%ae> %ad%ncommitter %cn <%ce> %cd%n%B";

/** The versions that are `gone` become stand-ins. */
export async function rewriteHistory(
  repo: Repository,
  tips: string[],
  texts: string[],
  onProgress: (text: string) => void,
  gone: string[] = [],
): Promise<Rewrite> {
  const [ids, paths] = [new Map(gone.map((id) => [id, STAND_IN_ID])), new Set<RawPath>()];
  onProgress("Listing snapshots");
  const commits = await listLog(repo, tips, PARENTS_FIRST, { details: DETAILS });
  const files = commits
    .flatMap(({ changes }) => changes)
    .flatMap(({ path, after }) => (after ? { path, ...after } : []));
  const names = new Map(files.map(({ path }) => [path, path]));
  for (const path of [...names.keys()]) {
    let name = markedPath(path, texts);
    // An earlier purge may have given another file that very name.
    while (name !== path && names.has(name)) name = asRawPath(`${name}~`);
    names.set(path, name);
  }
  const writer = new PendingCommit(repo);
  try {
    if (gone.length > 0) await writer.addContent(STAND_IN);
    // Path by path, because git stores each version as a change to the one before.
    const versions = [...new Map(files.map((file) => [file.id, file])).values()]
      .filter(({ mode, id }) => mode !== MODE.submodule && !ids.has(id))
      .sort((a, b) => (a.path < b.path ? -1 : Number(a.path > b.path)));
    let done = 0;
    for await (const [{ id }, content] of repo.readBlobs(versions)) {
      onProgress(`Reading versions of files: ${++done} of ${versions.length}`);
      const marked = withMarks(content, texts);
      if (marked === content) continue;
      await writer.addContent(marked);
      ids.set(id, blobId(marked));
    }
    for (const { path, id } of files)
      if (ids.has(id) || names.get(path) !== path) paths.add(names.get(path) ?? path);

    const numbers = new Map<string, string>();
    for (const [index, { commit, details, changes }] of commits.entries()) {
      onProgress(`Rewriting snapshots: ${index + 1} of ${commits.length}`);
      const [family = "", author, committer, ...lines] = details.split("\n");
      const parents = family.split(" ").filter(Boolean);
      const message = Buffer.from(lines.join("\n"), "latin1");
      // A message of memkeep's is a time and a random number, which a PIN could match by chance.
      const marked = markOf(details) ? message : withMarks(message, texts);
      const hasText = changes.some(
        ({ path, after }) => ids.has(after?.id ?? "") || names.get(path) !== path,
      );
      if (!hasText && marked === message && !parents.some((id) => numbers.has(id))) continue;
      const number = `:${numbers.size + 1}`;
      const edits = changes.map(({ path, after }) => {
        const name = quotePath(names.get(path) ?? path);
        return after ? `M ${after.mode} ${ids.get(after.id) ?? after.id} ${name}\n` : `D ${name}\n`;
      });
      await writer.send(
        `reset ${CANDIDATE_REF}\ncommit ${CANDIDATE_REF}\nmark ${number}\n`,
        Buffer.from(`${author}\n${committer}\ndata ${marked.length}\n`, "latin1"),
        marked,
        ...parents.map((id, at) => `\n${at === 0 ? "from" : "merge"} ${numbers.get(id) ?? id}`),
        // Sorted, the deletions come first, and so make room where a folder becomes a file.
        `\n${edits.sort().join("")}\nget-mark ${number}\n`,
      );
      numbers.set(commit, number);
    }
    const written = numbers.size > 0 ? (await writer.finish()).split("\n") : [];
    [...numbers.keys()].forEach((commit, at) => ids.set(commit, written[at] ?? commit));
    return { ids, paths, count: numbers.size };
  } finally {
    await writer.flush();
  }
}

/** A history that the remote has lost, with stand-ins for the `gaps` versions that are not to be had. */
export async function fillGaps(repo: Repository, commit: string) {
  const gone = await repo.findGone(commit);
  const filled = gone.length > 0 ? await rewriteHistory(repo, [commit], [], () => 0, gone) : null;
  return { commit: filled?.ids.get(commit) ?? commit, gaps: gone.length };
}

/** What a ref must name once its commit has a new id. An annotated tag that changes loses its signature. */
export async function rewriteRef(
  repo: Repository,
  id: string,
  ids: Rewrite["ids"],
  texts: string[],
): Promise<string> {
  if ((await repo.text(["cat-file", "-t", id])) !== "tag") return ids.get(id) ?? id;
  const tag = (await repo.output(["cat-file", "tag", id])).toString("latin1");
  const [, object = "", header, body = ""] = /^object (\w+)(.*?\n)(?:\n(.*))?$/s.exec(tag) ?? [];
  const target = await rewriteRef(repo, object, ids, texts);
  const message = Buffer.from(body.replace(/^-----BEGIN \w+ SIGNATURE-----.*/ms, ""), "latin1");
  const marked = withMarks(message, texts);
  if (target === object && marked === message) return id;
  const input = Buffer.concat([Buffer.from(`object ${target}${header}\n`, "latin1"), marked]);
  return repo.text(["hash-object", "-t", "tag", "-w", "--stdin"], { input });
}
