/** `add --remote` for an agent that has a repo of its own, and other machines or changes that wait. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { exposureOf } from "../../agent-runner/src/reporting/outbox.ts";
import { deleted } from "../support/agent.ts";
import { IS_ENCRYPTED_RUN, makeKey } from "../support/age.ts";
import { madeUpToken } from "../support/credentials.ts";
import { git, TestRemote } from "../support/git.ts";
import { lessons } from "../support/prose.ts";
import {
  codesOf,
  founded,
  joined,
  NO_TRIGGERS,
  NOTE,
  Peer,
  RULES,
  shared,
  TARGETS,
} from "./support.ts";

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

it("lets a member follow that slept through a purge, the move and the old repo's deletion", async () => {
  const [{ desk, laptop, remote }, next] = [await shared(), new TestRemote()];
  desk.write({ [NOTE]: `${RULES}The code word is tangerine.\n` });
  for (const peer of [desk, laptop]) await peer.sync();
  desk.write({ [NOTE]: RULES });
  await desk.sync();
  await desk.must(["purge", "scout", "--yes"], { input: "tangerine" });
  await moveTo(desk, next.dir);
  fs.rmSync(remote.dir, { recursive: true });
  laptop.write({ "memory/new.md": "New.\n", "memory/old.md": "We said tangerine.\n" });
  expect((await moveTo(laptop, next.dir)).stderr).not.toContain("error");
  const run = await laptop.sync();
  expect(run.held).toContainEqual(
    expect.objectContaining({ path: "memory/old.md", reason: "purged" }),
  );
  expect(codesOf(run).join()).not.toMatch(/history-/);
  expect(next.files()["memory/new.md"]).toBe("New.\n");
  expect(next.git("log", "-p")).not.toContain("tangerine");
});

it("tells a machine that the new repo no longer lists to ask for an invitation", async () => {
  const [{ desk, laptop, remote }, next] = [await shared(), new TestRemote()];
  fs.renameSync(remote.dir, `${remote.dir}.away`);
  await moveTo(desk, next.dir);
  await desk.must(["members", "scout", "--remove", "laptop"]);
  fs.renameSync(`${remote.dir}.away`, remote.dir);
  laptop.write({ "memory/new.md": "New.\n" });
  await laptop.sync();
  const { status, stderr } = await moveTo(laptop, next.dir);
  expect([status, stderr.includes("empty")]).toEqual([1, false]);
  expect(stderr).toMatch(/run:? memkeep invite/);
});

it.each([
  ["a guest", ["--guest"], "old"],
  ["a removed member", [], "old"],
  ["a member that is still listed", [], "again"],
])("takes %s to the repo that a new invitation names", async (_, flags, name) => {
  const [{ desk }, next] = [await founded(), new TestRemote()];
  const peer = await joined(desk, "old", ...flags);
  await moveTo(desk, next.dir);
  peer.write({ "memory/new.md": "New.\n" });
  if (name === "old") await desk.must(["members", "scout", "--remove", name]);
  expect((await peer.join(await desk.invite(name, ...flags))).status).toBe(0);
  expect(next.files()).toEqual({ ...desk.sources(), "memory/new.md": "New.\n" });
});

it("names the agent in the remedy of a join or a wrapped command that fails", async () => {
  const [{ desk }, next, guest] = [await founded(), new TestRemote(), new Peer()];
  const env = { MEMKEEP_INVITE: await desk.invite("ci", "--guest") };
  await guest.join(env.MEMKEEP_INVITE);
  await moveTo(desk, next.dir);
  for (const args of [["join"], ["run", "--", "true"]])
    expect((await guest.run(args, { env })).stderr).toContain("Run: memkeep add scout --remote");
});

it("marks the repo of an agent that is not shared, which still gives up its past", async () => {
  const [{ desk, remote }, next, fresh] = [await founded(), new TestRemote(), new Peer()];
  const { commit } = await desk.sync();
  desk.write({ [NOTE]: `${RULES}Newer.\n` });
  expect((await moveTo(desk, next.dir)).stdout).toContain("is now marked as moved");
  expect([next.files(), next.commits().includes(commit!)]).toEqual([desk.sources(), false]);
  const { status, stderr } = await fresh.run([
    "restore",
    "scout",
    "--remote",
    remote.dir,
    ...TARGETS,
  ]);
  expect([status, fs.existsSync(fresh.path("memory"))]).toEqual([1, false]);
  expect(stderr).toContain(`Run this again with --remote ${next.dir}`);
  await desk.must(["restore", "scout", "--remote", remote.dir, "--at", commit!, "--only", NOTE]);
  expect(desk.sources()[NOTE]).toBe(RULES);
});

it.each([
  ["shared", shared],
  ["not shared", founded],
])("lets an agent that is %s move back", async (_, start) => {
  const [{ desk, remote }, next] = [await start(), new TestRemote()];
  const { commit } = await desk.sync();
  await moveTo(desk, next.dir);
  desk.write({ [NOTE]: `${RULES}Newer.\n`, "memory/new.md": "New.\n" });
  await desk.sync();
  const newest = desk.sources();
  expect((await moveTo(desk, remote.dir)).status).toBe(0);
  expect([remote.files(), desk.sources()]).toEqual([newest, newest]);
  expect(remote.commits()).toContain(commit);
  expect(git(next.dir, "show", "HEAD:.memkeep/manifest.json")).toContain(remote.dir);
});

it("names a held note's last version and a purged text that stay in the old repo, and does not return there", async () => {
  const [{ desk, remote }, next] = [await founded(), new TestRemote()];
  desk.write({ [NOTE]: `${RULES}${madeUpToken()}\n` });
  await desk.sync();
  expect((await moveTo(desk, next.dir)).stdout).toContain(`only backup of what is held: ${NOTE}`);
  desk.write({ [NOTE]: `${RULES}It is tangerine.\n` });
  await desk.sync();
  desk.write({ [NOTE]: RULES });
  const purged = await desk.must(["purge", "scout", "--yes"], { input: "tangerine\n" });
  expect(purged.stdout).toContain(`earlier repo ${remote.dir} may have it`);
  const marked = git(remote.dir, "rev-parse", "HEAD");
  expect((await moveTo(desk, remote.dir)).stderr).toContain("may have text that was purged");
  expect(git(remote.dir, "rev-parse", "HEAD")).toBe(marked);
});

it("lets no member that has missed two moves take the mark off the repo between them", async () => {
  const [{ desk, laptop, remote }, second, third] = [
    await shared(),
    new TestRemote(),
    new TestRemote(),
  ];
  for (const { dir } of [second, third]) await moveTo(desk, dir);
  fs.rmSync(remote.dir, { recursive: true });
  expect((await moveTo(laptop, second.dir)).stderr).toContain(`--remote ${third.dir}`);
  expect((await moveTo(laptop, third.dir)).status).toBe(0);
});

it.each([
  ["missing", false, () => undefined],
  ["the same repo", false, fs.symlinkSync],
  ["a copy", true, (from: string, to: string) => fs.cpSync(from, to, { recursive: true })],
])(
  "where the new address of an agent that is not shared is %s, a mark is %s",
  async (_, isMarked, make) => {
    const { desk, remote } = await founded();
    make(remote.dir, desk.path("new.git"));
    expect((await moveTo(desk, desk.path("new.git"))).status).toBe(0);
    expect(git(remote.dir, "show", "HEAD:.memkeep/manifest.json").includes("movedTo")).toBe(
      isMarked,
    );
  },
);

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
