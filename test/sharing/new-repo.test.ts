/** `add --remote` for an agent that has a repo of its own, and other machines or changes that wait. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { exposureOf } from "../../agent-runner/src/reporting/outbox.ts";
import { deleted } from "../support/agent.ts";
import { IS_ENCRYPTED_RUN, makeKey } from "../support/age.ts";
import { git, TestRemote } from "../support/git.ts";
import { lessons } from "../support/prose.ts";
import { founded, NO_TRIGGERS, NOTE, Peer, shared, TARGETS } from "./support.ts";

const moveTo = (peer: Peer, remote: string) =>
  peer.run(["add", "scout", "--remote", remote, ...NO_TRIGGERS]);

it("takes a guest's waiting work along, and stops the other machines until they follow", async () => {
  const [{ desk, laptop }, next] = [await shared(), new TestRemote()];
  const env = { MEMKEEP_INVITE: await desk.invite("ci", "--guest") };
  const script = ["run", ...TARGETS, "--", "sh", "-c", "echo Learned. > ~/memory/ci.md"];
  await new Peer().start(script, { env }).finished;
  const { stdout } = await moveTo(desk, next.dir);
  expect(stdout).toMatch(/"laptop" still has the old address, so its backups stop/);
  expect(stdout).toContain("memkeep invite scout --name ci --guest");
  expect((await new Peer().start(script, { env }).finished).stderr).toContain("has moved");

  laptop.write({ "memory/laptop.md": "From the laptop.\n" });
  expect((await laptop.sync()).failure).toMatchObject({ code: "agent-moved-out", path: next.dir });
  await moveTo(laptop, next.dir);
  await desk.pull();
  expect([(await desk.sync()).status, (await laptop.sync()).status]).toEqual([0, 0]);
  const both = { "memory/ci.md": "Learned.\n", "memory/laptop.md": "From the laptop.\n" };
  for (const peer of [desk, laptop]) expect(peer.sources()).toMatchObject(both);
});

it("names the machines that it could not stop, and they can follow after more backups", async () => {
  const [{ desk, laptop, remote }, next] = [await shared(), new TestRemote()];
  await desk.sync();
  fs.renameSync(remote.dir, `${remote.dir}.away`);
  const { stdout } = await moveTo(desk, next.dir);
  expect(stdout).toMatch(/Any change that only it has stays there[^]*"laptop".*nothing stops it/);
  fs.renameSync(`${remote.dir}.away`, remote.dir);
  for (const [name, peer] of Object.entries({ desk, laptop })) {
    peer.write({ [`memory/${name}.md`]: `From the ${name}.\n` });
    await peer.sync();
  }
  await moveTo(laptop, next.dir);
  await desk.sync();
  expect(desk.sources()).toEqual(laptop.sources());
  expect(Object.keys(desk.sources())).toEqual(
    expect.arrayContaining(["memory/desk.md", "memory/laptop.md"]),
  );
});

it("leaves no mark where the new address leads to the same repo", async () => {
  const { desk, laptop, remote } = await shared();
  fs.symlinkSync(remote.dir, desk.path("renamed.git"));
  await moveTo(desk, desk.path("renamed.git"));
  expect([(await desk.sync()).status, (await laptop.sync()).status]).toEqual([0, 0]);
});

it("marks the old repo where the new one is a copy of it, and lets nobody follow elsewhere", async () => {
  const { desk, laptop, remote } = await shared();
  fs.cpSync(remote.dir, desk.path("copy.git"), { recursive: true });
  expect((await moveTo(desk, desk.path("copy.git"))).status).toBe(0);
  expect((await laptop.sync()).failure?.code).toBe("agent-moved-out");
  expect((await moveTo(laptop, new TestRemote().dir)).stderr).toContain("lacks their backup");
  expect((await moveTo(laptop, desk.path("copy.git"))).status).toBe(0);
});

it("pushes nothing to a remote that was edited into the config, until it is moved there", async () => {
  const [{ desk, laptop, remote }, next] = [await shared(), new TestRemote()];
  const file = desk.configPath("scout");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(remote.dir, next.dir));
  const moved = { code: "agent-moved-out", path: next.dir };
  for (const run of [await desk.sync(), await desk.sync()])
    expect(run.failure).toMatchObject(moved);
  expect((await moveTo(desk, next.dir)).status).toBe(0);
  expect((await laptop.sync()).failure).toMatchObject(moved);
});

it("leaves no mark in a history that has replaced the backup", async () => {
  const [{ desk, remote }, next] = [await shared(), new TestRemote()];
  const other = (await founded()).remote;
  fs.rmSync(remote.dir, { recursive: true });
  fs.cpSync(other.dir, remote.dir, { recursive: true });
  expect((await moveTo(desk, next.dir)).status).toBe(0);
  const ref = (dir: string) => git(dir, "rev-parse", "HEAD");
  expect([ref(remote.dir), next.files()]).toEqual([ref(other.dir), desk.sources()]);
});

it("leaves a repo that others can read, and pushes no mark there", async () => {
  const [{ desk, remote }, next] = [await shared(), new TestRemote()];
  const home = { userDir: desk.home, configDir: "", stateDir: desk.statePath() };
  exposureOf(home, "scout").write("internal");
  const before = git(remote.dir, "rev-parse", "HEAD");
  const { status, stdout } = await moveTo(desk, next.dir);
  expect([status, git(remote.dir, "rev-parse", "HEAD")]).toEqual([0, before]);
  expect(stdout).toMatch(/"laptop".*nothing stops it/);
});

it("takes the history of an agent that is not shared along while an edit waits", async () => {
  const [{ desk, remote }, next] = [await founded(), new TestRemote()];
  remote.commit({ "memory/web.md": "From the web.\n" });
  expect((await moveTo(desk, next.dir)).status).toBe(3);
  await desk.pull();
  expect(desk.sources()["memory/web.md"]).toBe("From the web.\n");
});

it("offers a command that ends a loss whose text stays in the old repo", async () => {
  const { desk } = await founded();
  const before = desk.sources();
  desk.write({ ...deleted(lessons(4)), [NOTE]: null });
  expect((await desk.sync()).status).toBe(3);
  const { stdout } = await moveTo(desk, new TestRemote().dir);
  await desk.sync();
  await desk.must(/memkeep (restore .*)/.exec(stdout)![1]!.split(" "));
  expect(desk.sources()).toEqual(before);
});

if (IS_ENCRYPTED_RUN)
  it("gives the new repo to no key that another member has just withdrawn", async () => {
    const [{ desk, laptop, remote }, next, key] = [await shared(), new TestRemote(), makeKey()];
    await desk.must(["recipients", "scout", "--add", key.recipient]);
    await laptop.sync();
    await laptop.must(["recipients", "scout", "--withdraw", key.recipient]);
    await moveTo(desk, next.dir);
    expect(fs.readFileSync(desk.configPath("scout"), "utf8")).not.toContain(key.recipient);
    // The first commit is the move's own, so no earlier one is there for the key to open.
    const hashAt = (dir: string, commit: string) =>
      JSON.parse(git(dir, "show", `${commit}:.memkeep/manifest.json`)).recipientsHash;
    const first = git(next.dir, "rev-list", "--max-parents=0", "HEAD");
    expect(hashAt(next.dir, first)).toBe(hashAt(remote.dir, "HEAD~"));
  });
