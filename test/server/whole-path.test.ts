/** The real runner, the built dashboard and real repos behind a GitHub-shaped server. */
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { MINUTE } from "../../agent-runner/src/protocol/time.ts";
import { db, type Store } from "../../app/_server/database/db.ts";
import { requestCheck } from "../../app/_features/fleet/controls.store.ts";
import { startDashboard, type TestDashboard, until } from "../support/dashboard.ts";
import { git } from "../support/git.ts";
import { type GitHubStandIn, startGitHub } from "../support/github/index.ts";
import { TestMachine } from "../support/machine.ts";
import { openStore } from "../support/store.ts";

let github: GitHubStandIn, dashboard: TestDashboard, store: Store, box: TestMachine;

async function connectMachine(name: string) {
  const machine = new TestMachine();
  machine.env.MEMKEEP_GITHUB_API_URL = github.apiUrl;
  machine.write({ ".gitconfig": github.gitConfig() });
  await machine.must([
    "connect",
    dashboard.url,
    dashboard.enrollToken,
    "--name",
    name,
    "--no-schedule",
  ]);
  return machine;
}

beforeAll(async () => {
  github = await startGitHub();
  dashboard = await startDashboard({
    MEMKEEP_GITHUB_API_URL: github.apiUrl,
    MEMKEEP_GITHUB_TOKEN: github.token,
    MEMKEEP_CHECK_SECONDS: "2",
  });
  store = await openStore(dashboard.env);
  box = await connectMachine("box");
});

afterAll(async () => {
  await dashboard.stop();
  await Promise.all([store.close(), github.close()]);
});

async function backedUp(name: string) {
  const repo = github.addRepo(`acme/${name}`);
  box.write({ [`${name}/lesson.md`]: "Pin the compiler.\n" });
  await box.add(name, "--memory", box.path(name), "--remote", repo.url);
  await box.backup(name);
  const { id } = await dashboard.agent(name, "verified");
  const change = (text: string) => {
    box.write({ [`${name}/lesson.md`]: text });
    return box.backup(name);
  };
  return { id, repo, change, mirror: path.join(dashboard.dataDir, "mirrors", `${id}.git`) };
}

/** Stands for the two minutes that report and head have to agree. */
async function letAgreementLapse(id: string) {
  const where = { id, differsSince: { not: null } };
  const data = { differsSince: { decrement: 2 * MINUTE } };
  await until(async () => (await db().agent.updateMany({ where, data })).count);
}

it("is verified, fails on a rejected push, and mends unaided", async () => {
  const { repo, change } = await backedUp("atlas");
  expect(await dashboard.agent("atlas", ({ drill }) => drill)).toMatchObject({
    machine: "box",
    commit: repo.remote.head(),
    remoteHead: repo.remote.head(),
    privacy: "private",
    drill: { passed: true },
  });

  repo.rejectPushes();
  await change("Pin the linker too.\n");
  expect(await dashboard.agent("atlas", "failed")).toMatchObject({
    cause: "push-rejected",
    remedy: { command: "memkeep backup atlas" },
  });

  repo.rejectPushes(null);
  const { commit } = await box.backup("atlas");
  expect((await dashboard.agent("atlas", (agent) => agent.remoteHead === commit)).state).toBe(
    "verified",
  );
});

it("fails when the remote loses the commit, and keeps that history until it is forgotten", async () => {
  const { id, repo, change, mirror } = await backedUp("birch");
  const { commit: lost } = await change("Something that must be purged.\n");
  await dashboard.agent("birch", ({ remoteHead }) => remoteHead === lost);
  repo.loseCommit();
  await letAgreementLapse(id);
  expect((await dashboard.agent("birch", "failed")).cause).toBe("commit-lost");

  await change("Pin the linker too.\n");
  await dashboard.agent("birch", ({ cause }) => cause === "history-lost");
  const objects = () => git(mirror, "cat-file", "--batch-all-objects", "--batch");
  expect(objects()).toContain("must be purged");
  await box.must(["forget", "birch", "--yes"]);
  await until(async () => (await db().agent.findUnique({ where: { id } }))?.forgetAt === null);
  expect(objects()).not.toContain("must be purged");
  await dashboard.agent("birch", "verified");
});

it("erases the dashboard's copy of what a purge replaced, and calls no history lost", async () => {
  const { id, change, mirror } = await backedUp("alder");
  const { commit } = await change("The vault opens with marmalade.\n");
  await dashboard.agent("alder", ({ remoteHead }) => remoteHead === commit);
  await change("The vault opens with a key.\n");
  await box.must(["purge", "alder", "--yes"], { input: "marmalade" });
  const objects = () => git(mirror, "cat-file", "--batch-all-objects", "--batch");
  await until(async () => (await db().agent.findUnique({ where: { id } }))?.forgetAt === null);
  await dashboard.agent("alder", "verified");
  expect([objects().includes("marmalade"), objects().includes("[purged]")]).toEqual([false, true]);
});

it("is stale at once when the dashboard comes back to a runner that fell silent", async () => {
  const { id } = await backedUp("cedar");
  await dashboard.stop();
  const run = JSON.parse(
    (await db().agentMachine.findFirstOrThrow({ where: { agentId: id } })).run!,
  );
  const data = { run: JSON.stringify({ ...run, at: run.at - 36 * MINUTE }) };
  await db().agentMachine.updateMany({ where: { agentId: id }, data });
  await dashboard.start();
  const cedar = (await dashboard.agents()).find((agent) => agent.id === id);
  expect(cedar).toMatchObject({ state: "stale", cause: "silent" });
});

it("is exposed when the repo goes public, and the runner stops pushing", async () => {
  const { repo, change } = await backedUp("dune");
  repo.visibility = "public";
  await dashboard.agent("dune", "exposed");
  await box.backup("dune");
  const head = repo.remote.head();
  expect((await change("Not for the public.\n")).failure?.code).toBe("remote-exposed");
  expect(repo.remote.head()).toBe(head);

  repo.visibility = "private";
  await box.backup("dune");
  await dashboard.agent("dune", "verified");
});

it("stops pushing to an internal repo until the dashboard sees it private", async () => {
  const { repo, change } = await backedUp("dale");
  repo.visibility = "internal";
  await dashboard.agent("dale", "exposed");
  await box.backup("dale");
  const head = repo.remote.head();
  for (const text of ["Not for the enterprise.\n", "Still not for it.\n"])
    expect((await change(text)).failure?.code).toBe("remote-exposed");
  expect(repo.remote.head()).toBe(head);

  repo.visibility = "private";
  await dashboard.agent("dale", ({ state }) => state !== "exposed");
  expect((await box.backup("dale")).outcome).toBe("verified");
});

it("is unverified while GitHub is down", async () => {
  await backedUp("elm");
  const mend = github.outage(503);
  expect((await dashboard.agent("elm", "unverified")).cause).toBe("github-down");
  mend();
  await dashboard.agent("elm", "verified");
});

it("fails the drill when the remote has lost an object though its ref is intact", async () => {
  const { id, repo } = await backedUp("fern");
  await dashboard.agent("fern", ({ drill }) => drill?.passed);
  const blob = repo.remote.git("rev-parse", "HEAD:memory/lesson.md");
  fs.rmSync(path.join(repo.remote.dir, "objects", blob.slice(0, 2), blob.slice(2)));
  await requestCheck(id, Date.now());
  const fern = await dashboard.agent("fern", "failed");
  expect(fern).toMatchObject({ cause: "drill-failed", remoteHead: fern.commit });

  await box.add("fern", "--remote", github.addRepo("acme/fern-anew").url);
  await box.backup("fern");
  await dashboard.agent("fern", "verified");
});

it("follows a take-over, and no longer counts the displaced machine", async () => {
  const { id, repo } = await backedUp("gale");
  const laptop = await connectMachine("laptop");
  laptop.write({ "gale/lesson.md": "Pin the compiler.\n" });
  await laptop.add("gale", "--memory", laptop.path("gale"), "--remote", repo.url);
  const { commit } = await laptop.backup("gale", ["--take-over"]);
  const isMoved = (agent: { id: string; machine: string | null; state: string }) =>
    agent.id === id && agent.machine === "laptop" && agent.state === "verified";
  expect((await dashboard.agent("gale", isMoved)).commit).toBe(commit);

  expect((await box.backup("gale")).failure?.code).toBe("taken-over");
  expect((await dashboard.agents()).filter(({ name }) => name === "gale").map(isMoved)).toEqual([
    true,
  ]);

  // What is then written there is in no backup, so the agent is not verified.
  box.write({ "gale/offline.md": "Written while it was away.\n" });
  await box.backup("gale");
  expect(await dashboard.agent("gale", "partial")).toMatchObject({ cause: "taken-over" });
});

it("has logged no error, and never its GitHub token", () => {
  expect(dashboard.output).not.toMatch(/failed|Error/);
  expect(dashboard.output).not.toContain(github.token);
});
