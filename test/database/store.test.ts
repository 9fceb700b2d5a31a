/** One suite, on both databases. */
import type { Report } from "memkeep/protocol/report";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../agent-runner/src/protocol/time.ts";
import { issueToken } from "../../app/_features/access/tokens.store.ts";
import {
  bringChecksForward,
  findDueChecks,
  readDueCheck,
  saveCheck,
} from "../../app/_features/fleet/checks.store.ts";
import * as agents from "../../app/_features/fleet/controls.store.ts";
import { storeReports } from "../../app/_features/fleet/reports.store.ts";
import { foldSomeRuns, readRunHours } from "../../app/_features/fleet/runs.store.ts";
import type { HeadSighting } from "../../app/_features/fleet/sighting.rules.ts";
import {
  findAgents,
  readFleet,
  readLastReports,
  readRetiredAgents,
} from "../../app/_features/fleet/store.ts";
import {
  enrollMachine,
  renameMachine,
  revokeMachine,
  setFolderIgnored,
} from "../../app/_features/machines/store.ts";
import { db, type Store, transaction } from "../../app/_server/database/db.ts";
import { watchedAgents } from "../../app/_features/alerts/causes.rules.ts";
import { swapValue, writeValue } from "../../app/_server/database/key-values.ts";
import { withLock } from "../../app/_server/database/locks.ts";
import { describeOnEachDatabase } from "../support/each-database.ts";
import { startPostgres, type TestPostgres } from "../support/postgres.ts";
import { checkInOf, failedWith, fakeCommit, makeReport, waited } from "../support/reports.ts";
import { openStore } from "../support/store.ts";

const NOW = Date.UTC(2026, 5, 15, 12, 10);
const [BOX, LAPTOP, ATLAS] = ["machine-box", "machine-laptop", "agent-id-atlas"];

async function send(fields: Partial<Report> = {}, receivedAt = NOW) {
  const report = makeReport({ machineId: BOX, ...fields });
  return (await storeReports([{ report, receivedAt }]))[0]!;
}

async function check(found: Partial<HeadSighting> = {}, newcomer?: string) {
  const subject = (await readDueCheck(ATLAS, NOW + DAY))!;
  const compared = subject.run!.commit;
  const head = { head: compared, compared, committedAt: null, claimedBy: null };
  const repo = { privacy: "private", repo: "acme/atlas", webUrl: null } as const;
  await saveCheck(
    subject,
    { sighting: { repo, head: { ...head, relation: "same", ...found } }, newcomer },
    NOW,
  );
}

const atlas = async () => (await findAgents(ATLAS, NOW))[0]!;

describeOnEachDatabase((dialect) => {
  let postgres: TestPostgres | undefined, store: Store;

  beforeAll(async () => {
    postgres = dialect === "postgresql" ? await startPostgres() : undefined;
    store = await openStore({ MEMKEEP_DATABASE_URL: await postgres?.createDatabase() });
  });

  afterAll(async () => {
    await store.close();
    await postgres?.stop();
  });

  beforeEach(async () => {
    await db().agent.deleteMany();
    await db().machine.deleteMany();
    await enrollMachine(checkInOf(BOX), null, NOW);
    await enrollMachine(checkInOf(LAPTOP, "laptop"), null, NOW);
  });

  it.each([
    ["run", '{"outcome":"verified"}'],
    ["check", '{"relation":"same","privacy":"secret"}'],
    ["drill", '{"passed":"yes"}'],
    ["setAside", "[]"],
    ["run", '{"outcome":"veri'],
    ["check", ""],
    ["check", 'null,"name":"birch"'],
    ["drill", "not\nJSON\x1f at all"],
    ["setAside", dialect === "sqlite" ? "\0\0" : "}"],
    ["strip", "{"],
    ["unsaved", "{}"],
  ])("vouches for no agent whose stored %s is damaged, and for the others", async (name, json) => {
    await send();
    await check();
    await db()[name === "run" ? "agentMachine" : "agent"].updateMany({ data: { [name]: json } });
    await send({ agentId: "agent-id-birch", agent: "birch" });
    const { agents } = await readFleet(NOW + 3 * MINUTE);
    expect(agents.map(({ name, verdict }) => [name, verdict.state, verdict.reason])).toEqual([
      ["atlas", "unverified", expect.stringContaining("is damaged")],
      ["birch", "unverified", "The remote has not been checked yet."],
    ]);
    // What a start, a backup and a check do with it.
    await bringChecksForward(NOW + 1);
    await send();
    await check();
    if (name !== "drill" && name !== "setAside")
      expect((await atlas()).evidence.damaged).toEqual([]);
  });

  it("brings forward the checks that failed, however their JSON is spelled, and no others", async () => {
    await send();
    await check();
    const nextCheckAt = async () => {
      await bringChecksForward(NOW + 1);
      return (await db().agent.findFirst())!.nextCheckAt;
    };
    expect(await nextCheckAt()).toBeGreaterThan(NOW + 1);
    const problem = { code: "no-token", message: "No token.", since: NOW };
    const spaced = JSON.stringify({ ...(await atlas()).evidence.check, problem }, null, 2);
    await db().agent.updateMany({ data: { check: spaced } });
    expect((await atlas()).evidence.check?.problem).toEqual(problem);
    expect(await nextCheckAt()).toBe(NOW + 1);
  });

  it("lists an agent with a conflict ahead of the others in its state", async () => {
    await send();
    await send({ agent: "zephyr", notices: [{ code: "conflict", message: "", path: "a.md" }] });
    expect((await readFleet(NOW)).agents.map(({ name }) => name)).toEqual(["zephyr", "atlas"]);
  });

  it("reads a stored report that has no list of what is gone as one that has", async () => {
    await send({ outcome: "partial", held: [{ path: "a.md", reason: "loss" }] });
    expect((await readLastReports(ATLAS))[0]?.gone?.files).toMatchObject([{ path: "a.md" }]);
  });

  it("has an empty fleet, then a new agent, then a verified one", async () => {
    expect((await readFleet(NOW)).agents).toEqual([]);
    await send();
    expect((await atlas()).verdict.state).toBe("new");
    await check();
    expect(await readFleet(NOW)).toMatchObject({
      agents: [{ name: "atlas", machine: { name: "box" }, verdict: { state: "verified" } }],
      lastCheckedAt: NOW,
      checksBehindMs: null,
    });
  });

  it("reads back text that has line breaks, quotes and backslashes", async () => {
    const text = 'one\r\ntwo "three" \\n \u2028';
    const failure = { code: "push-rejected", message: text, remedy: "" };
    const report = makeReport({ machineId: BOX, outcome: "failed", commit: null, failure });
    await storeReports([{ report, receivedAt: NOW }]);
    await db().machine.update({ where: { id: BOX }, data: { system: text } });
    expect((await readFleet(NOW)).agents).toMatchObject([
      { machine: { system: text }, evidence: { run: { trouble: { message: text } } } },
    ]);
  });

  it("counts a report once, within one commit or across several", async () => {
    const arrival = { report: makeReport({ machineId: BOX }), receivedAt: NOW };
    await storeReports([arrival, arrival]);
    await storeReports([{ ...arrival, receivedAt: NOW + HOUR }]);
    expect(await db().run.count()).toBe(1);
    expect((await atlas()).evidence.run?.at).toBe(NOW);
  });

  it("takes the first reports of one agent side by side", async () => {
    await Promise.all(Array.from({ length: 8 }, () => send()));
    expect([await db().agent.count(), await db().run.count()]).toEqual([1, 8]);
  });

  it("keeps the newest of reports that arrive together", async () => {
    await send();
    const commits = ["1", "2", "3", "4", "5", "6"].map(fakeCommit);
    await Promise.all(commits.map((commit) => send({ commit })));
    expect((await atlas()).evidence.run?.commit).toBe(commits.at(-1));
    expect(await db().run.count()).toBe(7);
  });

  it("files a day's outbox in its true order, and lets no old report hide a newer one", async () => {
    await send({ sequence: 1, ...waited(DAY) });
    await send({ sequence: 3, ...waited(HOUR), ...failedWith("disk-full") });
    await send({ sequence: 2, ...waited(5 * HOUR) });
    const runs = await db().run.findMany({ orderBy: { at: "asc" } });
    expect(runs.map(({ at }) => (NOW - at) / HOUR)).toEqual([24, 5, 1]);
    expect((await atlas()).verdict.cause).toBe("disk-full");
  });

  it.each([DAY, -DAY])(
    "dates a run by its own clock when the machine's is %i ms off",
    async (skew) => {
      await send(waited(HOUR, skew));
      expect((await atlas()).verdict.state).toBe("stale");
      await send(waited(MINUTE, skew));
      expect((await atlas()).evidence.run?.at).toBe(NOW - MINUTE);
    },
  );

  it.each([0, -30 * DAY])(
    "counts the latest run of a disk image whose clock is %i ms off",
    async (skew) => {
      await send({ sequence: 900, ...waited(2 * MINUTE) });
      await send({ sequence: 5, ...waited(0, skew), ...failedWith("stale-copy") });
      expect((await atlas()).verdict.cause).toBe("stale-copy");
    },
  );

  it("checks a remote in trouble at once after a backup by hand, and not after a timer's", async () => {
    await send();
    const sighting = { repo: null, problem: { code: "repo-not-found", message: "404" } } as const;
    await saveCheck((await readDueCheck(ATLAS, NOW))!, { sighting }, NOW);
    expect((await send()).wantsCheck).toBe(false);
    expect((await send({ trigger: "manual" })).wantsCheck).toBe(true);
  });

  it("says that nothing backs up an agent that was removed and then brought back", async () => {
    await send({ retired: true });
    await agents.reinstateAgent(ATLAS, NOW);
    await check();
    expect((await atlas()).verdict).toMatchObject({ state: "stale", cause: "removed" });
  });

  it("keeps the owner's name for a machine until the machine is given another", async () => {
    await renameMachine(BOX, "attic");
    await renameMachine(BOX, "loft");
    await send();
    expect((await atlas()).machine?.name).toBe("loft");
    await send(checkInOf(BOX, "shed"));
    expect((await atlas()).machine?.name).toBe("shed");
  });

  it("removes a machine with its agents, each of which is back once it is restored", async () => {
    await send();
    await agents.removeMachine(BOX, NOW);
    expect(await readFleet(NOW)).toMatchObject({ agents: [], machines: [{ name: "laptop" }] });
    await send({ machineId: LAPTOP });
    await check({}, LAPTOP);
    expect((await readFleet(NOW)).agents).toMatchObject([{ machine: { id: LAPTOP } }]);
  });

  it("never dates a run in the future when a clock is set back before sending", async () => {
    await send(waited(-HOUR));
    expect((await atlas()).evidence.run?.at).toBe(NOW);
  });

  it("counts another machine's reports only once the manifest names it", async () => {
    await send();
    await check();
    const refused = await send({ machineId: LAPTOP, retired: true, ...failedWith("other-writer") });
    expect(refused.counted).toBe(false);
    await check();
    expect(await atlas()).toMatchObject({ retiredAt: null, verdict: { state: "verified" } });

    await send({ machineId: LAPTOP, commit: fakeCommit("b"), sequence: 2 ** 50 });
    await check({ head: fakeCommit("b"), relation: "ahead" }, LAPTOP);
    await check();
    expect((await send(failedWith("taken-over"))).counted).toBe(false);
    expect(await atlas()).toMatchObject({
      machine: { id: LAPTOP },
      verdict: { state: "verified" },
      evidence: { run: { commit: fakeCommit("b") } },
    });
    expect(await db().run.count({ where: { outcome: "failed" } })).toBe(0);
  });

  it("tells of notes that only a displaced machine has, until they are saved or given up", async () => {
    const { failure, ...failed } = failedWith("taken-over");
    const unsaved = { ...failed, failure: { ...failure!, path: "memory/offline.md" } };
    const troubles = async () => (await atlas()).verdict.troubles;
    const told = [{ state: "partial", cause: "taken-over", machine: { id: BOX } }];
    await send();
    // The old machine may report before the dashboard has seen the take-over.
    await send(unsaved);
    await send({ machineId: LAPTOP, commit: fakeCommit("b") }, NOW + 1);
    await check({ head: fakeCommit("b"), relation: "ahead" }, LAPTOP);
    await check();
    expect(await troubles()).toMatchObject(told);
    const [{ faults }] = watchedAgents([await atlas()], NOW);
    expect(faults).toMatchObject([
      { isDoubtful: false, patienceMs: 0, remedy: expect.stringContaining("memkeep join") },
    ]);
    await send({ machineId: LAPTOP, commit: fakeCommit("b") }, NOW + 2);
    await send(failedWith("remote-unreachable"));
    expect(await troubles()).toMatchObject(told);

    for (const end of [
      () => agents.giveUpUnsaved(BOX),
      () => send(failedWith("taken-over")),
      () => agents.removeMachine(BOX, NOW),
    ]) {
      await send(unsaved);
      await agents.giveUpUnsaved(LAPTOP);
      expect(await troubles()).toMatchObject(told);
      await end();
      expect(await troubles()).toEqual([]);
    }
  });

  it("trusts nothing that it saw of a former remote", async () => {
    await send();
    await check();
    await send({ remote: "git@example.invalid:acme/other.git" }, NOW + HOUR);
    expect((await findAgents(ATLAS, NOW + HOUR))[0]?.verdict.state).toBe("unverified");
  });

  it("shows two agents with one name, and their clash", async () => {
    await send();
    await send({ machineId: LAPTOP, agentId: "another-atlas" });
    expect((await findAgents("atlas", NOW)).map(({ nameClash }) => nameClash)).toEqual([
      true,
      true,
    ]);
    expect((await atlas()).nameClash).toBe(true);
    expect(await findAgents("atlas\0'--", NOW)).toEqual([]);
  });

  it("brings back an agent that its runner retired, and not one that the owner did", async () => {
    await send({ retired: true });
    expect(await readRetiredAgents(NOW)).toHaveLength(1);
    await send();
    expect((await readFleet(NOW)).agents).toHaveLength(1);
    await agents.retireAgent(ATLAS, NOW);
    await send();
    expect((await readFleet(NOW)).agents).toHaveLength(0);
  });

  it("pauses until a time, or until resumed", async () => {
    await send(failedWith("disk-full"));
    await agents.pauseAgent(ATLAS, NOW + HOUR, NOW);
    expect((await atlas()).verdict.state).toBe("paused");
    await agents.resumeAgent(ATLAS);
    expect((await atlas()).verdict.state).toBe("failed");
    await expect(agents.pauseAgent(ATLAS, NOW - 1, NOW)).rejects.toThrow("future");
  });

  it("checks changed agents first, and says when the round is behind", async () => {
    await send();
    await check();
    await send({ agent: "birch" }, NOW + HOUR);
    expect(await findDueChecks(NOW + HOUR, 9)).toMatchObject([
      { id: "agent-id-birch" },
      { id: ATLAS },
    ]);
    expect((await readFleet(NOW + 6 * MINUTE)).checksBehindMs).toBeNull();
    expect((await readFleet(NOW + 8 * MINUTE)).checksBehindMs).toBe(3 * MINUTE);
    expect((await readFleet(NOW + HOUR)).checksBehindMs).toBe(55 * MINUTE);
  });

  it("folds old runs without changing a count", async () => {
    for (const daysAgo of [20, 20, 19, 9, 0]) {
      await send({ changed: true, ...waited(daysAgo * DAY) });
      await send({ ...failedWith("disk-full"), ...waited(daysAgo * DAY) });
    }
    const before = await readRunHours(ATLAS, NOW - 30 * DAY, NOW);
    expect([...before.values()][0]).toEqual({ verified: 2, partial: 0, failed: 2, changed: 2 });
    while (await foldSomeRuns(NOW));
    await send({ sequence: 1, ...waited(20 * DAY) });
    expect(await db().run.count()).toBe(2);
    expect(await readRunHours(ATLAS, NOW - 30 * DAY, NOW)).toEqual(before);
  });

  it("keeps a folder ignored as the list changes, and takes no older list", async () => {
    const folder = (path: string) => ({
      path,
      tool: "codex",
      project: null,
      agent: null,
      flags: [],
    });
    await send({ folders: [folder("/a"), folder("/a"), folder("/b")] });
    await setFolderIgnored(BOX, "/a", NOW);
    await send({ folders: [folder("/a"), folder("/c")] });
    await send({ folders: [], ...waited(HOUR) });
    expect(await db().folder.findMany({ orderBy: { path: "asc" } })).toMatchObject([
      { path: "/a", ignoredAt: NOW },
      { path: "/c", ignoredAt: null },
    ]);
  });

  it("gives out a known machine's id only with a token issued after it was revoked", async () => {
    const enrollAt = async (createdAt: number) => {
      const { id } = await issueToken({ kind: "enroll", label: "" }, createdAt);
      return enrollMachine(checkInOf(BOX), { id, createdAt }, NOW + HOUR);
    };
    expect(await enrollAt(NOW)).toEqual({ refused: "connected" });
    await revokeMachine(BOX, NOW + 1);
    expect(await enrollAt(NOW)).toEqual({ refused: "revoked" });
    expect(await enrollMachine(checkInOf(BOX), null, NOW + 2)).toEqual({ refused: "revoked" });
    expect(await enrollAt(NOW + 2)).toHaveProperty("token");
  });

  it("keeps a write that was made while another transaction rolled back", async () => {
    let beside: Promise<void> | undefined;
    const doomed = transaction(async (tx) => {
      await swapValue("doomed", null, 1, tx);
      beside = writeValue("beside", 1);
      await tx.setting.count();
      throw new Error("undo");
    });
    await expect(doomed).rejects.toThrow("undo");
    await beside;
    expect(await db().setting.findMany()).toEqual([{ key: "beside", value: "1" }]);
  });

  it("gives a lock to one holder at a time, and frees it after an error", async () => {
    const nothing = async () => undefined;
    const held = withLock("work", async () => {
      throw new Error(`taken twice: ${await withLock("work", nothing)}`);
    });
    await expect(held).rejects.toThrow("taken twice: false");
    expect(await withLock("work", nothing)).toBe(true);
  });
});
