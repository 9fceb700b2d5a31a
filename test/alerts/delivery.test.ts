import fs from "node:fs";
import path from "node:path";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../agent-runner/src/protocol/time.ts";
import { watchedAgents } from "../../app/_features/alerts/causes.rules.ts";
import {
  addChannel,
  describeChannels,
  editChannel,
  removeChannel,
} from "../../app/_features/alerts/channel-list.ts";
import { deliverDue, sendTest } from "../../app/_features/alerts/deliver.ts";
import { beat, describeHeartbeat, setHeartbeat } from "../../app/_features/alerts/heartbeat.ts";
import { followCalendar, watchFleet } from "../../app/_features/alerts/job.ts";
import { readLedger, storePlan } from "../../app/_features/alerts/ledger.store.ts";
import { planAlerts } from "../../app/_features/alerts/policy.rules.ts";
import { oldestPending, reserveDelivery } from "../../app/_features/alerts/queue.store.ts";
import { writeDigestSchedule } from "../../app/_features/alerts/settings.store.ts";
import { storeReports } from "../../app/_features/fleet/reports.store.ts";
import { readFleet } from "../../app/_features/fleet/store.ts";
import { readAgentEvents } from "../../app/_features/history/timeline.store.ts";
import { enrollMachine } from "../../app/_features/machines/store.ts";
import { db, store } from "../../app/_server/database/db.ts";
import { CHECKS_JOB, heartbeats } from "../../app/_server/jobs.ts";
import { keyPath } from "../../app/_server/seal.ts";
import { settings } from "../../app/_server/settings.ts";
import { describeOnEachDatabase } from "../support/each-database.ts";
import { query, startPostgres } from "../support/postgres.ts";
import { startHttpReceiver, startSmtpReceiver } from "../support/receivers.ts";
import { checkInOf, failedWith, makeReport } from "../support/reports.ts";
import { openStore } from "../support/store.ts";

let now, receiver, log;

const MACHINE = checkInOf("attic-machine", "attic");

function report(agent, code) {
  // So that the failure stays its only trouble, however much time passes.
  const schedule = { intervalMinutes: 100_000, kind: "none" };
  const failed = makeReport({ ...MACHINE, agent, schedule, ...failedWith(code, `Met ${code}.`) });
  return storeReports([{ report: failed, receivedAt: ++now }]);
}
const deliver = () => deliverDue({ now: () => now, signal: new AbortController().signal });
const titles = () => receiver.bodies().map(({ data }) => data.title);
const ids = () => receiver.requests.map(({ headers }) => headers["webhook-id"]);
const answer = (status, headers?) => receiver.answerWith(() => ({ status, headers }));

async function turn(afterMs = 0) {
  now += afterMs;
  await watchFleet(now);
  await followCalendar(now);
  await deliver();
}

async function anotherReceiver() {
  const other = await startHttpReceiver();
  onTestFinished(other.close);
  return other;
}

describeOnEachDatabase((dialect) => {
  let postgresUrl;
  beforeAll(async () => {
    if (dialect === "sqlite") return;
    const postgres = await startPostgres();
    postgresUrl = await postgres.createDatabase();
    return postgres.stop;
  });

  beforeEach(async () => {
    now = Date.now();
    log = vi.spyOn(console, "error").mockImplementation(() => undefined);
    receiver = await startHttpReceiver();
    await openStore({
      MEMKEEP_DATABASE_URL: postgresUrl,
      MEMKEEP_WEBHOOK_URL: `${receiver.url}/hidden-path`,
    });
    await enrollMachine(MACHINE, null, now);
    await report("scout", "push-rejected");
  });

  afterEach(async () => {
    log.mockRestore();
    await receiver.close();
    await store().close();
    if (postgresUrl) await query(postgresUrl, "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  });

  it("sends a failure once, signed, with a remedy of its own, and puts it on the timeline", async () => {
    await turn();
    await turn(MINUTE);
    const secret = fs.readFileSync(path.join(settings().dataDir, "webhook-secret"), "utf8").trim();
    expect(
      receiver.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers)),
    ).toMatchObject([
      { type: "problem", data: { title: "scout on attic failed", agents: [{ state: "failed" }] } },
    ]);
    expect(receiver.requests[0].body).toContain("memkeep backup scout");
    expect(receiver.requests[0].body).not.toContain("Mend it");
    expect(await readAgentEvents("agent-id-scout", 10)).toMatchObject([
      { kind: "alert", title: "scout on attic failed", delivery: "sent" },
      { kind: "state", from: null, to: "failed", reason: "Met push-rejected." },
    ]);
  });

  it("stores neither the change nor its alert when one of them cannot be stored", async () => {
    await db().$executeRaw`ALTER TABLE "Delivery" RENAME TO "Away"`;
    await expect(watchFleet(now)).rejects.toThrow();
    await db().$executeRaw`ALTER TABLE "Away" RENAME TO "Delivery"`;
    expect(await readAgentEvents("agent-id-scout", 10)).toEqual([]);
    await turn();
    expect(titles()).toEqual(["scout on attic failed"]);
  });

  it("announces once when two instances work from the same ledger", async () => {
    for (const code of ["source-missing", "source-empty"]) {
      await report("scout", code);
      const ledger = await readLedger();
      const plan = planAlerts(ledger, watchedAgents((await readFleet(now)).agents, now), now);
      const store = () => storePlan(ledger, plan, ["environment"], now);
      await Promise.all([store(), store()]);
      await Promise.all([deliver(), deliver()]);
    }
    await turn(MINUTE);
    expect(receiver.bodies().map(({ data }) => data.agents[0].reason)).toEqual([
      "Met source-missing.",
      "Met source-empty.",
    ]);
  });

  it("takes up a delivery whose sender died", async () => {
    await watchFleet(now);
    await reserveDelivery(await oldestPending("environment"), now + MINUTE);
    await turn();
    expect(titles()).toEqual([]);
    await turn(MINUTE);
    expect(titles()).toEqual(["scout on attic failed"]);
  });

  it("retries under one id, keeps the order, and holds up no other channel", async () => {
    const other = await anotherReceiver();
    await addChannel({ kind: "slack", url: other.url }, now);
    answer(500);
    await turn();
    await report("sage", "source-missing");
    await turn(SECOND);
    expect([receiver.requests.length, other.requests.length]).toEqual([1, 2]);
    await turn(5 * SECOND);
    expect((await describeChannels())[0]).toMatchObject({
      pending: 2,
      lastAttempt: { error: expect.stringContaining("answered 500") },
    });

    answer(200);
    await turn(10 * SECOND);
    expect(titles()).toEqual([...Array(3).fill("scout on attic failed"), "sage on attic failed"]);
    expect(new Set(ids()).size).toBe(2);
    expect((await describeChannels())[0]).toMatchObject({
      pending: 0,
      lastAttempt: { error: null },
    });
    expect(log).toHaveBeenCalledOnce();
    expect(log.mock.calls[0][0]).not.toContain("hidden-path");
  });

  it("waits as long as the receiver asks, unless a test gets through", async () => {
    answer(429, { "retry-after": "3600" });
    await turn();
    answer(200);
    await turn(30 * MINUTE);
    expect(receiver.requests).toHaveLength(1);
    expect(await sendTest("environment", now)).toBeNull();
    await turn();
    expect(titles().slice(1)).toEqual(["A test from memkeep", "scout on attic failed"]);
  });

  it("gives up on an alert that is refused for good, and says so", async () => {
    answer(413);
    await turn();
    await turn(HOUR);
    expect(receiver.requests).toHaveLength(1);
    expect((await readAgentEvents("agent-id-scout", 1))[0]).toMatchObject({ delivery: "failed" });
  });

  it("calls a receiver that is gone no more, and sends what waited to its new address", async () => {
    const [gone, moved] = [await anotherReceiver(), await anotherReceiver()];
    gone.answerWith(() => ({ status: 410 }));
    const id = await addChannel({ kind: "slack", url: gone.url }, now);
    await turn();
    await report("sage", "source-missing");
    await turn(10 * MINUTE);
    await editChannel(id, { kind: "slack", url: moved.url }, "Ops", now);
    await turn();
    expect([gone.requests.length, moved.requests.length]).toEqual([1, 2]);
    expect((await describeChannels())[1]).toMatchObject({ name: "Ops", pending: 0 });
  });

  it("refuses a second channel to one address, or with one name", async () => {
    const slack = (place) => ({ kind: "slack", url: `${receiver.url}/${place}` });
    await addChannel(slack("a"), now, "Ops");
    await expect(addChannel(slack("a"), now)).rejects.toThrow("go there already, as Ops");
    await expect(addChannel(slack("b"), now, "ops")).rejects.toThrow("has that name");
    await addChannel(slack("b"), now);
  });

  it("says who did not get an e-mail", async () => {
    const onRcptTo = ({ address }, _session, done) =>
      done(address.startsWith("left") ? new Error("No such user") : null);
    const smtp = await startSmtpReceiver({ onRcptTo });
    onTestFinished(smtp.close);
    const server = { kind: "email", host: "127.0.0.1", port: smtp.port, security: "none" };
    await addChannel(
      { ...server, from: "keep@example.com", to: "me@example.com, left@example.com" },
      now,
    );
    await turn();
    expect(smtp.mails).toMatchObject([{ recipients: ["me@example.com"] }]);
    expect((await describeChannels())[1].lastAttempt.shortfall).toMatch(
      /refused left@example.com\.$/,
    );
  });

  it("sends nothing more to a channel that was removed", async () => {
    const other = await anotherReceiver();
    const id = await addChannel({ kind: "slack", url: other.url }, now);
    await watchFleet(now);
    await removeChannel(id);
    await turn();
    expect([other.requests.length, receiver.requests.length]).toEqual([0, 1]);
  });

  it("keeps a channel's secret out of the database, and says when its key is lost", async () => {
    const id = await addChannel({ kind: "slack", url: `${receiver.url}/slack-path` }, now);
    const visible = [await db().alertChannel.findMany(), await describeChannels()];
    expect(JSON.stringify(visible)).not.toMatch(/slack-path|hidden-path/);
    fs.rmSync(keyPath());
    expect(await sendTest(id, now)).toContain("secret.key");
  });

  it("repeats an open problem daily, and keeps 90 days", async () => {
    await turn();
    await turn(DAY);
    await turn(HOUR);
    expect(titles()).toEqual(["scout on attic failed", "Still open: scout on attic failed"]);
    await turn(91 * DAY);
    const counts = [db().alert.count(), db().delivery.count(), db().agentEvent.count()];
    expect(await Promise.all(counts)).toEqual([1, 1, 0]);
  });

  it("announces a token's expiry two weeks ahead, once", async () => {
    const token = {
      owner: "acme",
      fingerprint: "",
      createdAt: now,
      expiresAt: now + 14 * DAY + HOUR,
    };
    await db().gitHubToken.create({ data: token });
    for (let hour = 0; hour < 3; hour++) await turn(hour && HOUR);
    expect(titles().slice(1)).toEqual(["The GitHub token for acme expires within 14 days"]);
  });

  it("sends the morning report once a day, from its hour on, and only if asked", async () => {
    const mornings = () => receiver.bodies().filter(({ type }) => type === "morning");
    await turn(DAY - (now % DAY) + 8 * HOUR);
    await writeDigestSchedule({ morning: true, sweep: false, hour: 9, timeZone: "UTC" });
    await turn();
    expect(mornings()).toEqual([]);
    for (const afterMs of [HOUR, HOUR, DAY]) await turn(afterMs);
    const report = { data: { title: "Morning report: 1 of 1 backup needs attention" } };
    expect(mornings()).toMatchObject([report, report]);
  });

  it("announces a large fleet at once, and forgets it when it is retired", async () => {
    const { run, machineId } = await db().agentMachine.findFirstOrThrow();
    const data = Array.from({ length: 1200 }, (_, n) => ({
      id: `many-${n}`,
      name: `n${n}`,
      createdAt: now,
    }));
    await db().agent.createMany({ data });
    const rows = data.map(({ id }) => ({ id: `${id}/${machineId}`, agentId: id, machineId, run }));
    await db().agentMachine.createMany({ data: rows });
    await turn();
    await db().agent.updateMany({ data: { retiredAt: now } });
    await turn(MINUTE);
    expect(receiver.bodies()).toMatchObject([{ data: { agentCount: 1201 } }]);
    expect([await db().standing.count(), await db().incident.count()]).toEqual([0, 0]);
  });

  describe("the heartbeat", () => {
    let monitor;
    const working = (name = CHECKS_JOB, at = now) => heartbeats.set(name, { at, everyMs: SECOND });

    beforeEach(async () => {
      monitor = await startHttpReceiver();
      await setHeartbeat(`${monitor.url}/ping`);
      heartbeats.clear();
      working();
      return monitor.close;
    });

    it("goes out once a minute, though a backup is failing", async () => {
      for (const at of [now, now + SECOND, now + MINUTE]) await beat(at, now);
      expect(monitor.requests).toMatchObject(Array(2).fill({ method: "GET", url: "/ping" }));
    });

    it("fails when the monitor says OK about a check that it does not know", async () => {
      monitor.answerWith(() => ({ status: 200, body: "OK (not found)" }));
      await beat(now, now);
      expect((await describeHeartbeat()).lastAttempt.error).toContain("no longer exists");
      monitor.answerWith(() => ({ status: 200, body: "OK" }));
      await beat(now + MINUTE, now);
      expect((await describeHeartbeat()).lastAttempt.error).toBeNull();
    });

    it("stops when the checks, the alerts or another job stand still", async () => {
      await beat(now + 3 * MINUTE, now + 3 * MINUTE);
      await beat(now, now - 6 * MINUTE);
      working("drills", now - HOUR);
      await beat(now, now);
      expect(monitor.requests).toEqual([]);
    });

    it("stops while an alert reaches nobody, and is back once it has", async () => {
      answer(500);
      await turn();
      await turn(31 * MINUTE);
      working();
      await beat(now, now);
      expect(monitor.requests).toEqual([]);
      expect((await describeHeartbeat()).lastAttempt.error).toContain("withheld");

      answer(200);
      await turn(MINUTE);
      await beat(now, now);
      expect(monitor.requests).toHaveLength(1);
    });
  });
});
