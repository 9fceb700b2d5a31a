/** The search index. The database only narrows the passages down: memkeep/search/match decides. */
import { MINUTE } from "memkeep/protocol/time";
import { foldPassage } from "memkeep/search/match";
import type { Deletion, Kind, Passage, Placed } from "memkeep/search/passages";
import {
  deleteRows,
  insertRows,
  listed,
  selectRows,
  updateRows,
} from "../../_server/database/bulk.ts";
import { db, fromJson, isSqlite, storable } from "../../_server/database/db.ts";
import { betweenMerges } from "../../_server/database/trigrams.ts";
import type { DueAgent } from "../../_server/jobs.ts";
import type { IndexState } from "./gap.rules.ts";

const RETRY_MS = 5 * MINUTE;

/** Those whose files have changed come before those that only have more history to read. */
export function findUnindexed(now: number, take: number): Promise<DueAgent[]> {
  return db().$queryRaw<DueAgent[]>`
    SELECT a."id", NULL AS "remote" FROM "Agent" a LEFT JOIN "SearchIndex" i ON i."agentId" = a."id"
    WHERE a."mirrorHead" IS NOT NULL AND CASE
      WHEN a."mirrorHead" <> COALESCE(i."askedHead", '') THEN TRUE
      WHEN i."problem" IS NOT NULL THEN i."indexedAt" < ${now - RETRY_MS}
      ELSE i."head" <> COALESCE(i."deletionsUpTo", '') END
    ORDER BY a."mirrorHead" = COALESCE(i."askedHead", ''), COALESCE(i."indexedAt", 0) LIMIT ${take}`;
}

export async function readIndexing(agentId: string) {
  const select = { mirrorHead: true };
  const agent = await db().agent.findUnique({ where: { id: agentId }, select });
  const index = await db().searchIndex.findUnique({ where: { agentId } });
  return { mirrorHead: agent?.mirrorHead ?? null, index };
}

export async function readIndexStates(): Promise<Map<string, IndexState>> {
  const rows = await selectRows("SearchIndex", {
    plain: ["agentId", "askedHead", "head", "deletionsUpTo", "oversized", "problem"],
  });
  return new Map(rows.map((row) => [row.agentId, row]));
}

export async function saveIndexState(
  agentId: string,
  state: Partial<IndexState>,
  indexedAt: number,
) {
  const row = { ...state, problem: state.problem && storable(state.problem), indexedAt };
  await db().searchIndex.upsert({ where: { agentId }, create: { agentId, ...row }, update: row });
}

export function deleteDeletions(agentId: string): Promise<void> {
  return betweenMerges(async (tx) => {
    await tx.passage.deleteMany({ where: { agentId, blob: null } });
    await tx.searchIndex.updateMany({ where: { agentId }, data: { deletionsUpTo: null } });
  });
}

export const idOf = (agentId: string, { key }: Passage) => `${agentId}/${key}`;

/** Those of the files as they are now, without their text. */
export function listPresent(agentId: string) {
  const condition = `"agentId" = ? AND "kind" IN ('note', 'long')`;
  return selectRows("Passage", { plain: ["id", "path", "blob"] }, condition, agentId);
}

export interface PassageChanges {
  /** Each takes the place of a stored one with its id. */
  added: (Passage & { blob: string | null })[];
  moved: { id: string; blob: string; firstLine: number }[];
  removedIds: string[];
}

function toRow(agentId: string, passage: PassageChanges["added"][number]) {
  const { kind, path, blob, firstLine, deletion, text } = passage;
  return {
    ...{ id: idOf(agentId, passage), agentId, kind, path, blob, firstLine },
    ...{ deletedAt: deletion?.at ?? null, deletion: deletion && JSON.stringify(deletion) },
    ...{ folded: foldPassage(passage), text },
  };
}

export async function savePassages(agentId: string, changes: PassageChanges): Promise<void> {
  const rows = new Map(changes.added.map((each) => [each.key, toRow(agentId, each)]));
  const added = [...rows.values()];
  const replaced = [...changes.removedIds, ...added.map(({ id }) => id)];
  if (replaced.length + changes.moved.length === 0) return;
  await betweenMerges(async (tx) => {
    await deleteRows(tx, "Passage", "id", replaced);
    await insertRows(tx, "Passage", added);
    await updateRows(tx, "Passage", changes.moved);
  });
}

/** Where a passage stands. `key` is the row's id. */
export type Place = Placed & { agentId: string; kind: Kind };

async function selectPlaces(condition: string, values: string[]): Promise<Place[]> {
  const rows = await selectRows(
    "Passage",
    { plain: ["id", "agentId", "kind", "path", "firstLine", "deletedAt"] },
    condition,
    ...values,
  );
  return rows.map((row) => Object.assign(row, { key: row.id, kind: row.kind as Kind }));
}

/** The passages that have all the words, by reading each. In no order. */
export function scanPassages(agentIds: string[], kind: Kind, words: string[]) {
  const condition = [
    `"agentId" IN (${agentIds.map(() => "?").join()}) AND "kind" = ?`,
    ...words.map(() => `${isSqlite() ? "instr" : "strpos"}("folded", ?) > 0`),
  ];
  return selectPlaces(condition.join(" AND "), [...agentIds, kind, ...words]);
}

/** If more passages than this have the words, a scan reaches the limit of results sooner than the index would. */
export const MOST_LOOKED_UP = 5000;

/** On each database, what follows FROM in a query that its index of trigrams answers. */
function throughIndex(agentIds: string[], words: string[], trigrams: string[]): [string, string[]] {
  if (isSqlite()) {
    const terms = trigrams.map((trigram) => `"${trigram.replaceAll('"', '""')}"`);
    const sql = `"PassageTrigrams"(?) AS found CROSS JOIN "Passage" ON "number" = found.rowid
      WHERE "agentId" IN ${listed()} ${'AND instr("folded", ?) > 0 '.repeat(words.length)}`;
    return [sql, [terms.join(" "), JSON.stringify(agentIds), ...words]];
  }
  const sql = `"Passage" WHERE "agentId" = ANY(string_to_array(?, ','))
    ${'AND "folded" LIKE ? '.repeat(words.length)}`;
  return [sql, [agentIds.join(), ...words.map((word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`)]];
}

/** What `scanPassages` would give for all agents and kinds. Null if no word has three characters, or there are too many. */
export async function lookUpPassages(agentIds: string[], words: string[], history: boolean) {
  const trigrams = Array.from(words.join(" ").matchAll(/(?=(\S{3}))/gu), ([, each = ""]) => each);
  if (trigrams.length === 0) return null;
  const [source, values] = throughIndex(agentIds, words, trigrams);
  const rest = `${history ? "" : 'AND "deletedAt" IS NULL'} LIMIT ${MOST_LOOKED_UP + 1}`;
  const places = await selectPlaces(`"number" IN (SELECT "number" FROM ${source} ${rest})`, values);
  return places.length > MOST_LOOKED_UP ? null : places;
}

export async function readTexts(ids: string[]) {
  // Long texts come sooner as they are than as JSON.
  const rows = await db().$queryRawUnsafe<{ id: string; text: string; deletion: string | null }[]>(
    `SELECT "id", "text", "deletion" FROM "Passage" WHERE "id" IN ${listed()}`,
    JSON.stringify(ids),
  );
  return new Map(
    rows.map(({ id, text, deletion }) => [id, { text, deletion: fromJson<Deletion>(deletion) }]),
  );
}
