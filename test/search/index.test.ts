/** The dashboard's index, from a real mirror into each database. */
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { passagesOf } from "memkeep/search/passages";
import { parseQuery } from "memkeep/search/query";
import { afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { eraseRows } from "../../app/_features/checks/erase.store.ts";
import { forgetSetAside } from "../../app/_features/checks/second-copy.ts";
import { watchRepo } from "../../app/_features/checks/watch.ts";
import { readSnapshotFile } from "../../app/_features/history/snapshots.ts";
import { COMMITS_A_TURN, indexAgent } from "../../app/_features/search/job.ts";
import { AGENTS_A_SCAN, listAgents, search } from "../../app/_features/search/search.ts";
import {
  findUnindexed,
  lookUpPassages,
  MOST_LOOKED_UP,
  saveIndexState,
  savePassages,
} from "../../app/_features/search/store.ts";
import { db, type Store } from "../../app/_server/database/db.ts";
import { settings } from "../../app/_server/settings.ts";
import { checkNow } from "../support/check.ts";
import { describeOnEachDatabase } from "../support/each-database.ts";
import { TestRemote } from "../support/git.ts";
import { importHistory } from "../support/import-history.ts";
import { query, startPostgres, type TestPostgres } from "../support/postgres.ts";
import { openStore } from "../support/store.ts";
import { CASES, entries, placesOf, STORY } from "./cases.ts";

let store: Store, remote: TestRemote, id: string;

async function index(): Promise<void> {
  for (let turn = 0; (await findUnindexed(Date.now(), 1)).length > 0; turn += 1) {
    expect(turn).toBeLessThan(10);
    await indexAgent(id, { now: Date.now });
  }
}

const follow = () => checkNow(id).then(index);

/** Watches the remote, among so many agents with no notes that a search of all uses the index. */
async function startFleet(MEMKEEP_DATABASE_URL: string | undefined) {
  store = await openStore({ MEMKEEP_DATABASE_URL, MEMKEEP_GIT_REMOTES: remote.dir });
  id = await watchRepo({ url: remote.dir }, Date.now());
  for (let number = 0; number < AGENTS_A_SCAN; number += 1) {
    const name = `empty-${number}`;
    const data = { id: name, name, kind: "watched", createdAt: 0, mirrorHead: "c" } as const;
    await db().agent.create({ data });
    await saveIndexState(name, { askedHead: "c", head: "c", deletionsUpTo: "c" }, 0);
  }
}

/** Each query must give the same through the index as by a scan of the one agent. */
async function find(query: string, history = true) {
  const [words, agents] = [parseQuery(query), await listAgents(null, Date.now())];
  const found = await search(agents, words, history);
  const alone = agents.filter((agent) => agent.id === id);
  expect(await search(alone, words, history), query).toEqual(found);
  const results = found.matches.map((match) => ({ ...match, deleted: match.deletedAt !== null }));
  return {
    ...found,
    results,
    count: results.length,
    reasons: found.gaps.map(({ reason }) => reason).join(),
  };
}

const storedText = async () => (await db().passage.findMany()).map(({ text }) => text).join("\n");

describeOnEachDatabase((dialect) => {
  let postgres: TestPostgres | undefined;
  beforeAll(async () => {
    postgres = dialect === "sqlite" ? undefined : await startPostgres();
    return postgres?.stop;
  });
  beforeEach(async () => {
    remote = new TestRemote();
    await startFleet(await postgres?.createDatabase());
  });
  afterEach(() => store.close());

  it.each(["after each snapshot", "once"])(
    "finds what the runner finds, indexed %s",
    async (how) => {
      const commits: string[] = [];
      for (const step of STORY) {
        commits.push(remote.commit(step));
        if (how !== "once") await follow();
      }
      await follow();
      for (const [query, now, inHistory = now] of CASES) {
        expect(placesOf((await find(query, false)).results, commits), query).toEqual(now);
        expect(placesOf((await find(query)).results, commits), query).toEqual(inHistory);
      }
      expect(await find("exporter")).toMatchObject({ isTooBroad: true, count: 1000 });
      expect(await find("a\0\ud800b")).toMatchObject({ results: [], gaps: [] });
      expect(
        await find(Array.from({ length: 500 }, (_, n) => String.fromCharCode(0x4e00 + n)).join("")),
      ).toMatchObject({ count: 0 });
      const crashed = await readSnapshotFile(id, undefined, "memory/crashed.md");
      expect(crashed?.lines).toEqual(["First", "A stray pangolin"]);
    },
  );

  it("looks up only what was asked for, and scans where too many passages have the words", async () => {
    remote.commit({ "a.md": "A common word.\n" });
    await follow();
    const added = Array.from({ length: MOST_LOOKED_UP }, (_, n) =>
      passagesOf(`b${n}.md`, `common ${n}`).map((passage) => ({ ...passage, blob: "b" })),
    ).flat();
    await savePassages("another", { added, moved: [], removedIds: [] });
    expect(await lookUpPassages([id], ["common"], true)).toMatchObject([{ path: "a.md" }]);
    expect(await lookUpPassages([id, "another"], ["common"], true)).toBeNull();
    await savePassages(id, { added, moved: [], removedIds: [] });
    const { results, isTooBroad } = await find("common");
    expect([results[0].path, results.length, isTooBroad]).toEqual(["a.md", 1000, true]);
  });

  if (dialect === "postgresql")
    it("has an index of trigrams, and does without where its user may not add the extension", async () => {
      const url = new URL(await postgres!.createDatabase());
      const countIndexes = () =>
        db().$queryRaw`SELECT 1 FROM pg_indexes WHERE indexdef LIKE '%gin_trgm_ops%'`;
      expect(await countIndexes()).toHaveLength(1);
      await store.close();
      await query(
        url.href,
        "CREATE USER guest PASSWORD 'guest'; GRANT ALL ON SCHEMA public TO guest",
      );
      url.username = url.password = "guest";
      await startFleet(url.href);
      expect(await countIndexes()).toHaveLength(0);
      remote.commit({ "a.md": "A lesson.\n" });
      await follow();
      expect((await find("lesson")).count).toBe(1);
    });
  else {
    // The index stores a term without the start that it shares with the one before.
    const isInFiles = () =>
      ["memkeep.db", "memkeep.db-wal"].some((name) =>
        fs.readFileSync(path.join(settings().dataDir, name)).includes("鵺"),
      );
    const addNote = (agentId: string, text: string) => {
      const added = passagesOf("a.md", text).map((passage) => ({ ...passage, blob: "b" }));
      return savePassages(agentId, { added, moved: [], removedIds: [] });
    };
    const eraseAgent = (agentId: string) =>
      eraseRows({ agentId, goneCommits: [], askedAt: null, isTotal: false });

    it("leaves no trigram after any erasure, however the index is laid out by then", async () => {
      let seed = 1;
      const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
      const letters = () =>
        Array.from({ length: 5 + below(50) }, () => String.fromCharCode(97 + below(26))).join("");
      for (let round = 0; round < 60; round += 1) {
        for (let left = below(8); left > 0; left -= 1)
          await addNote(`other-${below(3)}`, letters());
        await addNote("erased", `鵺鵺鵺 ${letters()}`);
        if (below(4) === 0)
          await db().passage.deleteMany({ where: { agentId: `other-${below(3)}` } });
        await eraseAgent("erased");
        expect(isInFiles(), `round ${round}`).toBe(false);
      }
    });

    it("lets other work through while it merges a large index, and loses no note that comes meanwhile", async () => {
      const signs = (from: number) =>
        Array.from({ length: 5000 }, (_, n) => String.fromCharCode(0x4e00 + ((n * from) % 9973)));
      for (let note = 1; note <= 20; note += 1) await addNote("other", signs(note).join(""));
      await addNote("erased", "鵺鵺鵺 one");
      await addNote("next", "鵺鵺鵺 two");
      let [turns, isErased] = [0, false];
      const erasing = eraseAgent("erased").then(() => (isErased = true));
      for (; !isErased && turns < 5; turns += 1) await nextTurn();
      // A deletion now would finish the merge in one long commit.
      const erasingNext = eraseAgent("next");
      for (; !isErased && turns < 10; turns += 1) await nextTurn();
      expect(await db().passage.count({ where: { agentId: "next" } })).toBe(1);
      expect(isErased).toBe(false);
      await Promise.all([erasing, erasingNext, addNote("other", "A late lesson.")]);
      expect(isInFiles()).toBe(false);
      expect(await lookUpPassages(["other"], ["lesson"], false)).toHaveLength(1);
    });

    it("leaves no trigram of erased text in the database's files", async () => {
      const clean = remote.commit({ "a.md": "A lesson.\n" });
      for (const text of ["鵺鵺鵺 one\n", "鵺鵺鵺 two\n"]) {
        remote.commit({ "b.md": text });
        await follow();
      }
      expect(isInFiles()).toBe(true);
      remote.rewind(clean);
      await follow();
      expect(isInFiles()).toBe(false);
      expect((await find("lesson")).count).toBe(1);
    });
  }

  it("stores a log once however often it grows, and rewrites only the ends that did", async () => {
    const logs = Array.from({ length: 60 }, (_, run) => entries(1000 - run, 5000 + run));
    await importHistory(
      remote,
      logs.map((log) => ({ "log.md": log })),
    );
    await follow();
    const before = await db().passage.findMany();
    expect(before.length).toBeGreaterThan(10);
    expect((await storedText()).length).toBe(logs.at(-1)!.length);

    remote.commit({ "log.md": entries(900, 5100) });
    await follow();
    const kept = await db().passage.count({ where: { id: { in: before.map((row) => row.id) } } });
    expect(kept).toBeGreaterThanOrEqual(before.length - 3);
    expect((await find("entry 3000:")).results).toMatchObject([{ line: 2101 }]);
  });

  it("says at each stage what it has not searched, and has today's files before the history", async () => {
    const days = Array.from({ length: COMMITS_A_TURN + 5 }, (_, day) => ({
      "a.md": `day-${day}.\n`,
    }));
    await importHistory(remote, days);
    expect((await find("day")).reasons).toContain("not fetched its backup yet");
    await checkNow(id);
    expect((await find("day")).reasons).toContain("being indexed");
    await indexAgent(id, { now: Date.now });
    expect(await find("day", false)).toMatchObject({ count: 1, gaps: [] });
    expect((await find("day")).reasons).toBe("Its history is still being indexed.");
    await index();
    expect(await find("day")).toMatchObject({ count: days.length, gaps: [] });

    remote.commit({ "huge.md": "x".repeat(10_000_001) });
    await follow();
    expect((await find("day")).reasons).toBe("huge.md is over 10 MB, and not searched.");
    fs.rmSync(remote.dir, { recursive: true });
    await follow();
    expect(await find("day-3.")).toMatchObject({
      count: 1,
      reasons: expect.stringContaining("remote cannot be read now"),
    });
  });

  it("drops what the remote has purged, even before it is indexed again", async () => {
    const clean = remote.commit({ "a.md": "A lesson.\n" });
    remote.commit({ "b.md": "swordfish one\n", "c.md": "swordfish two\n" });
    remote.commit({ "b.md": null });
    await follow();
    expect((await find("swordfish")).results).toHaveLength(2);

    remote.rewind(clean);
    remote.commit({ "d.md": "Newer.\n" });
    await checkNow(id);
    expect((await find("swordfish")).results).toEqual([]);
    await index();
    expect(await storedText()).not.toContain("swordfish");
    expect((await find("lesson")).results).toHaveLength(1);

    for (const history of [true, false])
      expect((await find("swordfish", history)).reasons).toContain("set aside, and not searched");
    await forgetSetAside((await listAgents([id], Date.now()))[0], Date.now());
    await follow();
    expect(await find("swordfish")).toMatchObject({ count: 0, gaps: [] });
  });

  it.each(["the remote is emptied", "the mirror is deleted"])(
    "keeps nothing once %s",
    async (how) => {
      remote.commit({ "a.md": "A lesson.\n" });
      await follow();
      if (how.includes("emptied")) remote.rewind(null);
      else
        for (const dir of [remote.dir, path.join(settings().dataDir, "mirrors")])
          fs.rmSync(dir, { recursive: true });
      await follow();
      expect(await db().passage.count()).toBe(0);
      expect((await find("lesson")).gaps).toMatchObject([{ isPartial: false }]);
    },
  );
});
