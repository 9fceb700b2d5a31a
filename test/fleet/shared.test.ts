/** An agent on several machines, through the dashboard's stores and rules. */
import type { Report } from "memkeep/protocol/report";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../agent-runner/src/protocol/time.ts";
import { findTokens } from "../../app/_features/access/tokens.store.ts";
import { watchedAgents } from "../../app/_features/alerts/causes.rules.ts";
import { planAlerts } from "../../app/_features/alerts/policy.rules.ts";
import { eraseRows } from "../../app/_features/checks/erase.store.ts";
import { describeAgent } from "../../app/_features/fleet/agents-api.ts";
import { readSubject, saveCheck } from "../../app/_features/fleet/checks.store.ts";
import { removeMachine } from "../../app/_features/fleet/controls.store.ts";
import { storeReports } from "../../app/_features/fleet/reports.store.ts";
import { findAgents, readFleet } from "../../app/_features/fleet/store.ts";
import {
  enrollMachine,
  inviteMachine,
  revokeMachine,
  setMachineSleeps,
} from "../../app/_features/machines/store.ts";
import { db } from "../../app/_server/database/db.ts";
import { sharedOn, strandedOn } from "../../app/machines/[machine]/restore/stranded.ts";
import { describeOnEachDatabase } from "../support/each-database.ts";
import { startPostgres } from "../support/postgres.ts";
import { checkInOf, failedWith, fakeCommit, makeReport, waited } from "../support/reports.ts";
import { openStore } from "../support/store.ts";

const ATLAS = "agent-id-atlas";
const ALL = ["desk", "laptop", "ci"];
const BEHIND = { outcome: "partial", notices: [{ code: "behind", message: "It lacks a.md." }] };
const HELD = { outcome: "partial", held: [{ path: "xyzzy.md", reason: "secret" }] };
let now: number, ledger, guestToken: string;

const idOf = (name: string) => `machine-${name}`;
const keyOf = (name: string) => name.padEnd(43, "-");

function listing(self: string, names = ALL, changes = 3): Partial<Report> {
  const members = names.map((name) => {
    const role = name === "ci" ? ("guest" as const) : ("member" as const);
    return { name, role, key: keyOf(name), machineId: idOf(name) };
  });
  return { shared: { key: keyOf(self), changes, members } };
}

/** A second later than whatever came before. */
async function send(name: string, fields = {}) {
  const report = makeReport({ ...checkInOf(idOf(name), name), ...listing(name), ...fields });
  now += 1000;
  return (await storeReports([{ report, receivedAt: now, isGuest: name === "ci" }]))[0];
}

async function check(found = {}, newcomer?: string) {
  const subject = (await readSubject({ id: ATLAS }))!;
  const compared = subject.run!.commit;
  const head = { head: compared, compared, relation: "same", claimedBy: null, ...found };
  const repo = { privacy: "private", repo: "acme/atlas", webUrl: null } as const;
  await saveCheck(subject, { sighting: { repo, head }, newcomer }, now);
}

/** Only these machines run meanwhile. */
async function pass(ms: number, ...running: string[]) {
  now += ms;
  for (const name of running) await send(name);
  await check();
}

const atlas = async () => describeAgent((await findAgents(ATLAS, now))[0]);
const troubles = async () => (await atlas()).troubles.map((each) => [each.cause, each.machine]);
const states = async () =>
  Object.fromEntries((await atlas()).machines.map(({ name, state }) => [name, state]));
const isGuestRevoked = async () => (await findTokens([guestToken]))[0]!.revokedAt !== null;

async function alerts() {
  const plan = planAlerts(ledger, watchedAgents((await readFleet(now)).agents, now), now);
  ledger = plan.ledger;
  return plan.alerts.map(({ title }) => title);
}

describeOnEachDatabase((dialect) => {
  let postgres, store;

  beforeAll(async () => {
    postgres = dialect === "postgresql" ? await startPostgres() : undefined;
    store = await openStore({ MEMKEEP_DATABASE_URL: await postgres?.createDatabase() });
  });

  afterAll(async () => {
    await store.close();
    await postgres?.stop();
  });

  beforeEach(async () => {
    [now, ledger] = [Date.UTC(2026, 5, 15), { standings: [], incidents: [] }];
    await db().agent.deleteMany();
    await db().machine.deleteMany();
    for (const name of ["desk", "laptop", "other"])
      await enrollMachine(checkInOf(idOf(name), name), null, now);
    guestToken = (await inviteMachine(idOf("desk"), { name: "ci", guestId: idOf("ci") }, now))!;
    await pass(0, "desk", "laptop");
  });

  it("is as bad as its worst machine, and tells of each machine by name", async () => {
    expect(await states()).toEqual({ desk: "verified", laptop: "verified", ci: null });
    await send("laptop", HELD);
    await send("desk");
    expect(await atlas()).toMatchObject({
      state: "partial",
      reason: expect.stringMatching(/^On laptop: xyzzy/),
    });
    expect(await alerts()).toEqual(["atlas on laptop is partial"]);
    await send("desk", HELD);
    expect(await alerts()).toEqual(["atlas on desk is partial"]);
    await send("laptop");
    expect(await alerts()).toEqual(["A problem is over for atlas"]);
    expect(await troubles()).toEqual([["secret", "desk"]]);
  });

  it.each([
    ["is taken off the list", () => send("desk", listing("desk", ["desk"], 4))],
    ["is removed by the owner", () => removeMachine(idOf("laptop"), now)],
    ["removes the agent", () => send("laptop", { retired: true })],
  ])("is stale for a silent member until that %s", async (_, leave) => {
    await pass(HOUR, "desk");
    expect(await troubles()).toEqual([["silent", "laptop"]]);
    expect(await alerts()).toEqual(["atlas on laptop is stale"]);
    await leave();
    expect(await alerts()).toEqual(["atlas recovered"]);
    now += DAY;
    await send("desk", listing("desk", ALL, 2));
    await check();
    expect((await readFleet(now)).agents).toMatchObject([{ verdict: { state: "verified" } }]);
  });

  it("is retired with its last member", async () => {
    await send("ci");
    await send("laptop", { retired: true });
    await send("desk", { retired: true });
    expect((await readFleet(now)).agents).toEqual([]);
  });

  it("lets a machine sleep for as long as another backs it up", async () => {
    for (const name of ["desk", "laptop"]) await setMachineSleeps(idOf(name), true);
    await pass(30 * DAY, "desk");
    expect(await states()).toMatchObject({ desk: "verified", laptop: "away" });
    await pass(2 * DAY);
    expect([(await atlas()).state, await alerts()]).toEqual(["away", []]);
    await pass(2 * DAY);
    expect((await atlas()).state).toBe("stale");
  });

  it("ends a sleeping machine's `behind` when another has pulled, and no sooner", async () => {
    await setMachineSleeps(idOf("laptop"), true);
    await send("laptop", BEHIND);
    expect(await alerts()).toHaveLength(1);
    now += HOUR;
    await send("desk", BEHIND);
    await check();
    expect([(await troubles()).length, await alerts()]).toEqual([2, []]);
    await send("desk", failedWith("disk-full"));
    expect(await troubles()).toContainEqual(["behind", "laptop"]);
    await send("desk");
    expect([await troubles(), await alerts()]).toEqual([[], ["atlas recovered"]]);
  });

  it.each([
    [{ signedBy: "members" }, []],
    [{ signedBy: "guests" }, [["behind", null]]],
    [{ isForeign: true }, [["head-newer", null]]],
  ])("judges a later head with %o", async (found, expected) => {
    await check({ head: fakeCommit("b"), relation: "ahead", ...found });
    now += 3 * MINUTE;
    expect(await troubles()).toEqual(expected);
  });

  it("compares the remote with the newest backup, and not the newest failure", async () => {
    await send("desk", { commit: fakeCommit("b") });
    await send("laptop", failedWith("disk-full"));
    expect(await atlas()).toMatchObject({ commit: fakeCommit("b"), cause: "disk-full" });
  });

  it("stays where it is when members spell its remote differently, and moves with one", async () => {
    const { remote } = await atlas();
    await send("desk", listing("desk", [...ALL, "other"], 4));
    for (let turn = 0; turn < 2; turn += 1)
      await send("other", { remote: "https://example.invalid/acme/atlas" });
    expect(await atlas()).toMatchObject({ remote, state: "verified" });
    await send("desk", { remote: "/moved.git" });
    expect(await atlas()).toMatchObject({ remote: "/moved.git", checkedAt: null });
  });

  it("never calls a guest stale or behind, and orders its containers by time", async () => {
    await send("ci", { ...BEHIND, sequence: 900 });
    await pass(30 * DAY, "desk", "laptop");
    expect([await troubles(), (await states()).ci]).toEqual([[], "verified"]);
    await send("ci", { sequence: 900 });
    await send("ci", { ...failedWith("push-rejected"), sequence: 5, ...waited(500) });
    await send("ci", { sequence: 901, ...waited(HOUR) });
    expect(await troubles()).toEqual([["push-rejected", "ci"]]);
  });

  it("gives a guest no say in the agent, and none in another", async () => {
    const before = await atlas();
    const meddling = { remote: "/x.git", retired: true, forget: true };
    await send("ci", { ...meddling, ...listing("ci", ["ci"], 9) });
    expect(await readSubject({ id: ATLAS })).toMatchObject({
      ...{ remote: before.remote, retiredAt: null, forgetAt: null, rows: { length: 3 } },
    });
    await send("desk", { agent: "birch", shared: undefined });
    for (const agent of ["birch", "cedar"])
      expect((await send("ci", { agent })).counted).toBe(false);
    expect([await db().agent.count(), await db().waitingRun.count()]).toEqual([2, 0]);
  });

  it.each([
    ["a machine that is not on it", "other", listing("other", ["other"], 9)],
    ["an old report", "laptop", listing("laptop", ["desk", "laptop"], 2)],
    ["a failed run", "desk", { ...listing("desk", ["desk"], 4), ...failedWith("disk-full") }],
    ["a member under another's key", "desk", listing("laptop", ["laptop"], 4)],
  ])("takes no list from %s", async (_, name, fields) => {
    await send(name, fields);
    await check();
    expect(Object.keys(await states()).sort()).toEqual(ALL.toSorted());
    expect(await isGuestRevoked()).toBe(false);
  });

  it.each(["the manifest", "a member"])("counts a newcomer once %s names it", async (who) => {
    const names = [...ALL, "other"];
    await send("other", failedWith("other-writer"));
    expect((await send("other", listing("other", names, 5))).counted).toBe(false);
    if (who === "a member") await send("desk", listing("desk", names, 5));
    await check({}, who === "a member" ? undefined : idOf("other"));
    expect(await states()).toMatchObject({ desk: "verified", other: "verified" });
    expect(await db().run.count({ where: { outcome: "failed" } })).toBe(0);
  });

  it("follows a take-over to its new, shorter list", async () => {
    await send("other", listing("other", ["other"], 1));
    await check({}, idOf("other"));
    expect(await states()).toEqual({ other: "verified" });
  });

  it("revokes a guest when the last agent drops it", async () => {
    await send("desk", { agent: "birch" });
    await send("desk", listing("desk", ["desk", "laptop"], 4));
    expect(await isGuestRevoked()).toBe(false);
    await send("desk", { agent: "birch", ...listing("desk", ["desk"], 4) });
    expect(await isGuestRevoked()).toBe(true);
    expect((await readFleet(now)).machines.map(({ name }) => name)).not.toContain("ci");
  });

  it("gives an invitation no known machine's place", async () => {
    const taken = { name: "x", guestId: idOf("laptop") };
    expect(await inviteMachine(idOf("other"), taken, now)).toBeNull();
    await revokeMachine(idOf("laptop"), now);
    const [ticket] = await findTokens([
      (await inviteMachine(idOf("other"), { name: "x" }, now + 1))!,
    ]);
    expect(ticket).toMatchObject({ kind: "enroll", expiresAt: now + 1 + DAY });
    expect(await enrollMachine(checkInOf(idOf("laptop")), ticket!, now + 2)).toEqual({
      refused: "revoked",
    });
  });

  it("offers a take-over of a lost machine's agent only once no other member is left", async () => {
    const offers = async () => {
      const { agents } = await readFleet(now);
      const invited = sharedOn(agents, idOf("laptop")).map(({ inviter }) => inviter);
      return [invited, strandedOn(agents, idOf("laptop")).map(({ name }) => name)];
    };
    expect(await offers()).toEqual([["desk"], []]);
    await removeMachine(idOf("desk"), now);
    expect(await offers()).toEqual([[], ["atlas"]]);
  });

  it("hides the notes from a member's undone purge until any member purges, and not for a guest's", async () => {
    const undone = { outcome: "partial", notices: [{ code: "purge-undone", message: "Back." }] };
    async function isHiddenAfter(name: string, fields = {}) {
      await send(name, fields);
      await check();
      return (await readSubject({ id: ATLAS }))!.mirrorHead === null;
    }
    expect(await isHiddenAfter("ci", undone)).toBe(false);
    expect(await isHiddenAfter("laptop", undone)).toBe(true);
    expect(await isHiddenAfter("desk")).toBe(true);
    expect(await isHiddenAfter("ci", { forget: true })).toBe(true);
    expect(await isHiddenAfter("desk", { forget: true })).toBe(false);
    expect(await isHiddenAfter("laptop", failedWith("push-rejected"))).toBe(false);
    expect(await isHiddenAfter("laptop", { ...undone, forget: true })).toBe(true);
    expect(await isHiddenAfter("laptop")).toBe(false);
  });

  it("keeps an undone purge open when the machine that found it goes, until a member forgets", async () => {
    const undone = { outcome: "partial", notices: [{ code: "purge-undone", message: "Back." }] };
    async function troublesAfter(name: string, fields = {}) {
      await send(name, fields);
      await check();
      const [open, { mirrorHead }] = [await troubles(), (await readSubject({ id: ATLAS }))!];
      expect(mirrorHead === null).toBe(open.length > 0);
      return open;
    }
    expect(await troublesAfter("laptop", undone)).toEqual([["purge-undone", "laptop"]]);
    expect(await troublesAfter("desk", { forget: true })).toEqual([]);

    const left = [["purge-undone", null]];
    const alone = listing("desk", ["desk"], 4);
    expect(await troublesAfter("laptop", { ...undone, retired: true })).toEqual(left);
    expect(await troublesAfter("desk", alone)).toEqual(left);
    expect(await troublesAfter("desk", alone)).toEqual(left);
    expect(await troublesAfter("desk", { ...alone, forget: true })).toEqual([]);
    expect(await troublesAfter("desk", alone)).toEqual([]);
  });

  it("forgets what a sleeping machine's last report said, and keeps its trouble", async () => {
    await send("laptop", HELD);
    await send("desk", { forget: true });
    await eraseRows({ agentId: ATLAS, goneCommits: [], askedAt: now, isTotal: false });
    expect(JSON.stringify(await db().agentMachine.findMany())).not.toContain("xyzzy");
    expect(await troubles()).toEqual([["secret", "laptop"]]);
  });
});
