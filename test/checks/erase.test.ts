/** Whose notes a mirror shows, and that a marked word and path are nowhere after an erasure. */
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { withoutPaths } from "../../agent-runner/src/protocol/without-paths.ts";
import { makeKeyPair } from "../../agent-runner/src/repository/encrypted/age.ts";
import { Repository } from "../../agent-runner/src/repository/repository.ts";
import { fetchBackup, pushAndProve } from "../../agent-runner/src/repository/transfer.ts";
import { watchFleet } from "../../app/_features/alerts/job.ts";
import { openBackup } from "../../app/_features/checks/backup.ts";
import { dashboardKey } from "../../app/_features/checks/dashboard-key.ts";
import {
  forgetMirror,
  forgetSetAside,
  listSetAsideHistory,
} from "../../app/_features/checks/second-copy.ts";
import { watchRepo } from "../../app/_features/checks/watch.ts";
import { retireAgent } from "../../app/_features/fleet/controls.store.ts";
import { storeReports } from "../../app/_features/fleet/reports.store.ts";
import { findAgents } from "../../app/_features/fleet/store.ts";
import { readSnapshotFile } from "../../app/_features/history/snapshots.ts";
import { enrollMachine } from "../../app/_features/machines/store.ts";
import { trackersJob } from "../../app/_features/morning/job.ts";
import { readMorningReport } from "../../app/_features/morning/report.ts";
import { indexAgent } from "../../app/_features/search/job.ts";
import { search } from "../../app/_features/search/search.ts";
import { sweepJob } from "../../app/_features/sweep/job.ts";
import { readSweepReport } from "../../app/_features/sweep/report.ts";
import { recordPrompt } from "../../app/_features/sweep/review/store.ts";
import { db } from "../../app/_server/database/db.ts";
import { settings } from "../../app/_server/settings.ts";
import { Prisma } from "../../prisma/generated/sqlite/client.ts";
import { checkNow } from "../support/check.ts";
import { describeOnEachDatabase } from "../support/each-database.ts";
import { git, TestRemote } from "../support/git.ts";
import { startPostgres } from "../support/postgres.ts";
import { checkInOf, failedWith, makeReport, manifestOf } from "../support/reports.ts";
import { scratchDir } from "../support/scratch.ts";
import { openStore } from "../support/store.ts";

const [BOX, ATLAS] = ["machine-box", "agent-id-atlas"];
/** The mark is in a note's text, in its path, and in the board. */
const MARK = "xyzzy";
const NOTE = `memory/${MARK}.md`;
const MARKED = { [NOTE]: `TODO: port ${MARK}.\n`, "board.md": `- [ ] ${MARK}\n` };
const HELD = { outcome: "partial", held: [{ path: NOTE, reason: "secret" }] };
const UNDONE = { outcome: "partial", notices: [{ code: "purge-undone", message: "It is back." }] };
const EVERYWHERE =
  "AgentEvent AgentMachine AgentSweep Alert Passage ReviewPrompt Run TrackerReading WaitingRun mirror";
let store, remote, other, clean;

function report(fields = {}, hide = (run) => run) {
  const sent = makeReport({ machineId: BOX, remote: remote.dir, ...fields });
  return storeReports([{ report: { ...sent, ...hide(sent) }, receivedAt: Date.now() }]);
}

/** A check, and then each job that stores something of the notes. */
async function work() {
  const agent = await checkNow(ATLAS);
  const context = { now: Date.now, signal: new AbortController().signal };
  await indexAgent(ATLAS, context);
  await trackersJob.run(context);
  await sweepJob.run(context);
  await watchFleet(Date.now());
  return agent;
}

/** The tables that have the mark, and the files. Git's are compressed, so git reads them. */
async function findMark() {
  const places = [];
  for (const table of Object.keys(Prisma.ModelName)) {
    const rows = await db()[table[0].toLowerCase() + table.slice(1)].findMany();
    if (JSON.stringify(rows).includes(MARK)) places.push(table);
  }
  const isInTables = places.length > 0;
  for (const name of fs.readdirSync(settings().dataDir, { recursive: true })) {
    const file = path.join(settings().dataDir, name);
    if (name.endsWith(".git")) {
      if (git(file, "cat-file", "--batch-all-objects", "--batch").includes(MARK))
        places.push("mirror");
    } else if (!isInTables && fs.statSync(file).isFile() && fs.readFileSync(file).includes(MARK))
      places.push(name);
  }
  return places.sort().join(" ");
}

async function spreadMark(fields) {
  await report({ ...fields, ...HELD });
  await report({ ...fields, ...HELD, machineId: "machine-spare" });
  const { mirrorHead: commit } = await work();
  const sent = { destination: "model", chars: 1, files: [NOTE], week: "2027-W01", at: Date.now() };
  await recordPrompt(
    { ...sent, id: crypto.randomUUID(), agentId: ATLAS, commit },
    { since: 0, maxChars: 10 },
  );
  expect(await findMark()).toBe(EVERYWHERE);
}

function rewriteWith(purges: number) {
  remote.rewind(clean);
  return remote.commit({ ...manifestOf(ATLAS, BOX, { purges }), "memory/b.md": "[purged]\n" });
}

/** Pushes the remote's history to `other`, encrypted, and returns what a report says of that. */
async function pushEncrypted({ identity, recipient }, ...recipients: string[]) {
  const keyring = { identities: [identity], isRequired: true };
  const repo = await Repository.init(scratchDir());
  const names = { agent: { id: ATLAS, name: "atlas" }, machine: { id: BOX, name: "box" } };
  const writer = { ...names, recipients: [recipient, ...recipients], now: () => new Date() };
  const target = { url: other.dir, config: {}, keyring, writer };
  const { commit } = await fetchBackup(repo, { url: remote.dir, config: {} });
  const { head } = await pushAndProve(repo, target, commit, await fetchBackup(repo, target));
  return { remote: other.dir, commit: head.outer, encryption: { dashboardKey: recipients[0] } };
}

const readAtlas = async () => (await findAgents(ATLAS, Date.now()))[0];

describeOnEachDatabase((dialect) => {
  let postgres;
  beforeAll(async () => {
    postgres = dialect === "sqlite" ? undefined : await startPostgres();
    return postgres?.stop;
  });
  beforeEach(async () => {
    [remote, other] = [new TestRemote(), new TestRemote()];
    store = await openStore({
      MEMKEEP_DATABASE_URL: await postgres?.createDatabase(),
      MEMKEEP_GIT_REMOTES: `${remote.dir},${other.dir}`,
    });
    for (const id of [BOX, "machine-spare"]) await enrollMachine(checkInOf(id), null, Date.now());
    clean = remote.commit({ ...manifestOf(ATLAS, BOX, { purges: 1 }), "memory/a.md": "Quote.\n" });
  });
  afterEach(() => store.close());

  it("keeps nothing after a purge that is reported", async () => {
    await spreadMark({ commit: remote.commit(MARKED) });
    await report({ commit: rewriteWith(2), forget: true });
    expect(await checkNow(ATLAS)).toMatchObject({ setAside: null, forgetAt: null });
    expect(await findMark()).toBe("");
  });

  it("shows nothing while a purge is undone, and all again after the next", async () => {
    const hidden = { reason: expect.stringContaining("until you run memkeep purge") };
    const find = async (word: string) => search([await readAtlas()], [word], true);
    const commit = remote.commit(MARKED);
    await report({ commit });
    await work();
    expect(await findMark()).toBe("AgentSweep Passage TrackerReading mirror");
    expect(await find(MARK)).not.toMatchObject({ matches: [] });

    expect(await report({ commit, ...UNDONE })).toMatchObject([{ wantsCheck: true }]);
    expect(await openBackup(ATLAS)).toEqual(hidden);
    expect(await find(MARK)).toMatchObject({ matches: [], gaps: [hidden] });
    await work();
    await report(failedWith("push-rejected"));
    await work();
    expect(await findMark()).toBe("mirror");
    expect((await readSweepReport(Date.now())).agents).toMatchObject([{ problem: hidden.reason }]);
    expect((await readMorningReport(Date.now())).agents).toMatchObject([{ gap: hidden.reason }]);

    const purged = rewriteWith(2);
    await report({ commit: purged, forget: true });
    expect(await openBackup(ATLAS)).toHaveProperty("reason");
    await work();
    expect(await findMark()).toBe("");
    expect(await openBackup(ATLAS)).toMatchObject({ head: purged });
    expect(await find("quote")).toMatchObject({ matches: [{}], gaps: [] });
    expect((await readSweepReport(Date.now())).agents).toMatchObject([{ row: { commit: purged } }]);
    expect((await readMorningReport(Date.now())).agents).toMatchObject([{ gap: null }]);
  });

  it("hides the notes of an undone purge though the remote cannot be read", async () => {
    const commit = remote.commit(MARKED);
    await report({ commit });
    await work();
    fs.rmSync(remote.dir, { recursive: true });
    await report({ commit, ...UNDONE });
    expect((await work()).check.problem).not.toBeNull();
    expect(await findMark()).toBe("mirror");
  });

  it("does not take an encrypted backup for locked while its purge is undone", async () => {
    const pushed = await pushEncrypted(await makeKeyPair(), await dashboardKey());
    await report({ ...pushed, ...UNDONE });
    await checkNow(ATLAS);
    expect(await checkNow(ATLAS)).toMatchObject({
      mirrorHead: null,
      check: { encryption: "opened" },
    });
  });

  it.each([
    [2, "a purge", true],
    [1, "lost history", false],
    [0, "lost history", false],
  ])("takes a count of %i after 1 for %s, and waits for the owner", async (count, _, isPurged) => {
    await spreadMark({ commit: remote.commit(MARKED) });
    await report({ commit: rewriteWith(count) });
    expect((await checkNow(ATLAS)).setAside === null).toBe(isPurged);
    expect(await listSetAsideHistory(ATLAS)).toMatchObject([
      { snapshots: 1, fate: isPurged ? "purged" : null },
    ]);
    expect(await findMark()).toBe("AgentEvent Alert Run WaitingRun mirror");
    await forgetSetAside(await readAtlas(), Date.now());
    expect(await findMark()).toBe("");
  });

  it("takes another agent's purged backup in its place for lost history", async () => {
    await spreadMark({ commit: remote.commit(MARKED) });
    remote.rewind(clean);
    remote.commit(manifestOf("agent-id-other", BOX, { purges: 2 }));
    expect((await checkNow(ATLAS)).setAside).not.toBeNull();
    expect(await listSetAsideHistory(ATLAS)).toMatchObject([{ fate: null, isSettled: false }]);
  });

  it("keeps nothing of a retired agent that is forgotten", async () => {
    await spreadMark({ commit: remote.commit(MARKED) });
    await retireAgent(ATLAS, Date.now());
    await forgetMirror(await readAtlas(), Date.now());
    expect(await findMark()).toBe("");
  });

  it("keeps nothing once its key is withdrawn, though the remote was rewound before", async () => {
    const own = await makeKeyPair();
    const push = (...recipients: string[]) => pushEncrypted(own, ...recipients);
    const key = await dashboardKey();
    remote.commit(MARKED);
    await spreadMark(await push(key));
    other.rewind(null);
    remote.rewind(clean);
    remote.commit({ ...MARKED, "memory/b.md": "Newer.\n" });
    await report(await push(key));
    expect((await work()).setAside).not.toBeNull();

    await report({ ...failedWith("push-rejected"), remote: other.dir }, withoutPaths);
    await checkNow(ATLAS);
    expect(await listSetAsideHistory(ATLAS)).toHaveLength(1);
    remote.commit({ "memory/b.md": "Newest.\n" });
    await report(await push(), withoutPaths);
    expect(await checkNow(ATLAS)).toMatchObject({ setAside: null, forgetAt: null });
    expect(await openBackup(ATLAS)).toEqual({ reason: expect.stringContaining("may not read") });
    expect(await findMark()).toBe("");

    // That was asked once: what the remote loses later is kept, encrypted.
    other.rewind(null);
    await report(await push(), withoutPaths);
    expect((await checkNow(ATLAS)).setAside).not.toBeNull();
  });

  it.each([
    ["no manifest", {}, "no manifest that names this agent"],
    ["another's manifest", manifestOf("agent-id-birch", BOX), "another agent's backup"],
  ])("shows nothing of a repo with %s, and erases it afterwards", async (_, manifest, reason) => {
    await report({ commit: clean });
    await work();
    other.commit({ ...MARKED, ...manifest });
    await watchRepo({ url: other.dir }, Date.now());
    await report({ ...failedWith("other-agent"), remote: other.dir });
    await work();
    await work();
    expect(await openBackup(ATLAS)).toEqual({ reason: expect.stringContaining(reason) });
    expect(await readSnapshotFile(ATLAS, undefined, NOTE)).toBeNull();
    expect(await findMark()).toBe("mirror");
    expect(await listSetAsideHistory(ATLAS)).toMatchObject([{ commit: clean }]);

    await report({ commit: clean });
    await work();
    expect(await openBackup(ATLAS)).toMatchObject({ head: clean });
    expect(await findMark()).toBe("");
  });

  it("shows a repo once its manifest names the agent, and keeps it if that is removed", async () => {
    await report({ remote: other.dir, commit: other.commit(MARKED) });
    await work();
    const named = other.commit(manifestOf(ATLAS, BOX));
    await work();
    expect(await openBackup(ATLAS)).toMatchObject({ head: named });
    other.commit({ ".memkeep/manifest.json": null });
    await work();
    await report({ commit: clean });
    await work();
    expect(await listSetAsideHistory(ATLAS)).toMatchObject([{ snapshots: 3 }]);
  });
});
