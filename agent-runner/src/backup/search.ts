/** Searches this machine's backups, with no dashboard. */
import fs from "node:fs";
import { readIfPresent } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";
import { messageOf } from "../protocol/failure.ts";
import { redact } from "../protocol/redact.ts";
import { listSome, parseJson } from "../protocol/text.ts";
import { listCommitsAfter } from "../repository/changes.ts";
import type { Repository } from "../repository/repository.ts";
import { listStandIns } from "../repository/stand-ins.ts";
import { listTextFiles, readDeletions, readPassages } from "../repository/text.ts";
import { findMatches, foldPassage, hasAll, type MaybeMatch } from "../search/match.ts";
import { byCode, byPlace, KINDS, type Passage } from "../search/passages.ts";
import { describeOversized, SET_ASIDE } from "../search/query.ts";
import { deletionsFile, listSetAside } from "./cache.ts";
import { withLastBackup } from "./last-backup.ts";
import { readAgent } from "./request.ts";

export interface SearchRequest {
  agents: string[];
  words: string[];
  history: boolean;
  onProgress: (text: string) => void;
}

const COMMITS_AT_ONCE = 500;

/** Raise it when a history would give other passages, so that each is read again. */
const FORMAT = 2;

interface Deletions {
  format?: number;
  upTo: string | null;
  passages: Passage[];
}

function readKnownDeletions(file: string): Deletions {
  const known = parseJson(readIfPresent(file)?.toString("utf8") ?? "") as Deletions | undefined;
  return known?.format === FORMAT ? known : { upTo: null, passages: [] };
}

/** What was deleted is remembered in the cache, so that a long history is read only once. */
async function listDeletions(repo: Repository, tip: string, onProgress: (text: string) => void) {
  const file = deletionsFile(repo);
  const known = readKnownDeletions(file);
  const { commits, isAnew } = await listCommitsAfter(repo, tip, known.upTo);
  if (commits.length === 0) return known.passages;
  const byKey = new Map((isAnew ? [] : known.passages).map((passage) => [passage.key, passage]));
  for (let done = 0; done < commits.length; done += COMMITS_AT_ONCE) {
    onProgress(`reading snapshot ${done + 1} of ${commits.length}`);
    for (const passage of await readDeletions(repo, commits.slice(done, done + COMMITS_AT_ONCE)))
      byKey.set(passage.key, passage);
  }
  const passages = [...byKey.values()];
  try {
    const json = JSON.stringify({ format: FORMAT, upTo: tip, passages });
    fs.writeFileSync(file, json, { mode: 0o600 });
  } catch {
    // A full disk, or an agent's sandbox, only makes the next search as slow as this one.
  }
  return passages;
}

async function readCandidates(repo: Repository, head: string, request: SearchRequest) {
  const { words, history, onProgress } = request;
  const { files, oversized } = await listTextFiles(repo, head);
  const found: Passage[] = [];
  const keep = (passages: Passage[]) => {
    for (const passage of passages) if (hasAll(foldPassage(passage), words)) found.push(passage);
  };
  for await (const { passages } of readPassages(repo, files)) keep(passages);
  if (history) keep(await listDeletions(repo, head, onProgress));
  const placed = found.map((passage) => ({ ...passage, deletedAt: passage.deletion?.at ?? null }));
  const withGaps = history ? await listStandIns(repo, head) : [];
  return { head, oversized, withGaps, passages: placed.sort(byPlace) };
}

export async function searchBackups(home: Home, request: SearchRequest) {
  const candidates: MaybeMatch<{ name: string }>[] = [];
  const unsearched: { agent: string; reason: string }[] = [];
  for (const name of request.agents.toSorted(byCode)) {
    const onProgress = (text: string) => request.onProgress(`${name}: ${text}`);
    try {
      const { head, oversized, withGaps, passages } = await withLastBackup(
        readAgent(home, name),
        (repo, tip) => readCandidates(repo, tip, { ...request, onProgress }),
      );
      const agent = { name };
      for (const passage of passages) candidates.push({ agent, head, passage });
      const setAside = listSetAside(home, name).length > 0 && SET_ASIDE;
      const gaps =
        withGaps.length > 0 &&
        `Old versions of ${redact(listSome(withGaps))} were lost by its remote, and are not searched.`;
      const reason = [describeOversized(oversized), setAside, gaps].filter(Boolean).join(" ");
      if (reason) unsearched.push({ agent: name, reason });
    } catch (error) {
      unsearched.push({ agent: name, reason: redact(messageOf(error)) });
    }
  }
  const inOrder = KINDS.flatMap((kind) =>
    candidates.filter(({ passage }) => passage.kind === kind),
  );
  return { ...(await findMatches(inOrder, request.words)), unsearched };
}
