/** A machine that starts from a long history, and has not yet fetched the old versions of its log. */
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { blobId } from "../../agent-runner/src/git/tree.ts";
import { Repository } from "../../agent-runner/src/repository/repository.ts";
import { restoreFrom, TAKE_OVER, TARGETS } from "../restore/support.ts";
import { codesOf, joined, Peer } from "../sharing/support.ts";
import { TestAgent } from "../support/agent.ts";
import { git, PLAIN_GIT_ENV, TestRemote } from "../support/git.ts";
import { readFiles } from "../support/scratch.ts";
import { addVersions, cacheOf, countLeftOut, logOf, SECRET, VERSIONS, veteran } from "./support.ts";

async function restored() {
  const { remote } = await veteran();
  const machine = new Peer();
  expect(await restoreFrom(remote, machine, ...TARGETS, ...TAKE_OVER)).toMatchObject({ status: 0 });
  return { machine, remote };
}

const lineOf = (remote: TestRemote) =>
  remote.git("rev-list", "--first-parent", "--reverse", "HEAD").split("\n");

function recreate(remote: TestRemote): void {
  fs.rmSync(remote.dir, { recursive: true });
  fs.renameSync(new TestRemote().dir, remote.dir);
}

describe("a long history", () => {
  it("is restored with its times and backed up to, and no run by hand waits for all of it", async () => {
    const { machine, remote } = await restored();
    expect(machine.sources()).toEqual(remote.files());
    expect(fs.statSync(machine.path("tracker/log.md")).mtimeMs).toBe((1e9 + VERSIONS - 1) * 1000);
    machine.write({ "tracker/log.md": `${logOf(VERSIONS - 1)}- One more.\n` });
    expect(await machine.sync()).toMatchObject({ outcome: "verified", notices: [] });
    expect(await countLeftOut(machine)).toBe(VERSIONS - 1);
    expect(fs.readFileSync(`${cacheOf(machine)}/config`, "utf8")).not.toContain("memkeep");

    await machine.backup("scout", ["--trigger", "timer"]);
    expect(await countLeftOut(machine)).toBe(0);
    expect(new Repository(cacheOf(machine), () => ({ url: "" })).isPartial).toBe(false);
  });

  it("gives an old version to a restore and a search, and all of them to verify", async () => {
    const { machine, remote } = await restored();
    const old = remote.commits().at(-7)!;
    await machine.must(["restore", "scout", "--at", old, "--tracker", "~/old"]);
    expect(fs.readFileSync(machine.path("old/log.md"), "utf8")).toBe(logOf(5));
    expect((await machine.run(["search", SECRET, "--history"])).stdout).toContain("number 5 ");

    // Unpacked, so that the remote can lose one old version and nothing else.
    const id = remote.git("rev-parse", `${old}:log.md`);
    const [pack] = fs.readdirSync(`${remote.dir}/objects/pack`).sort().reverse();
    const input = fs.readFileSync(`${remote.dir}/objects/pack/${pack}`);
    fs.rmSync(`${remote.dir}/objects/pack`, { recursive: true });
    execFileSync("git", ["unpack-objects", "-q"], { cwd: remote.dir, env: PLAIN_GIT_ENV, input });
    fs.rmSync(`${remote.dir}/objects/${id.slice(0, 2)}/${id.slice(2)}`);
    expect((await machine.run(["verify", "scout"])).output).toContain("remote-damaged");
  });

  it("is joined by a guest, also where the last signed snapshot is not the newest", async () => {
    const { desk, remote } = await veteran();
    const invitation = await desk.invite("job", "--guest");
    const signed = desk.sources();
    remote.commit({ "log.md": `${logOf(0)}- Unsigned.\n` });
    const job = new Peer();
    await job.join(invitation);
    expect(job.sources()).toEqual(signed);
    expect(await countLeftOut(job)).toBeGreaterThan(200);
  });

  it.each([
    ["still has its objects", false, logOf(100)],
    ["has cleaned up", true, "[The remote lost this version before memkeep had fetched it.]"],
  ])("is set aside and put back after a rewind, where the host %s", async (_, cleans, text) => {
    const { machine, remote } = await restored();
    const kept = remote.commits().at(-50)!;
    if (cleans) remote.rewind(kept);
    else remote.git("update-ref", "HEAD", kept);
    expect(codesOf(await machine.backup("scout", ["--take-over"]))).toContain("history-rewound");
    await machine.must(["put-back", "scout", "--yes"]);
    const line = lineOf(remote);
    expect(remote.git("show", `${line[101]}:log.md`)).toBe(text.trim());
    expect(remote.git("show", `${line[VERSIONS]}:log.md`)).toBe(logOf(VERSIONS - 1).trim());
    expect(machine.sources()).toEqual(remote.files());
  });

  it.each([
    ["a hook's run", [], 0],
    ["no run of a guest", ["--guest"], VERSIONS - 1],
  ])("is fetched whole by %s", async (_, flags, leftOut) => {
    const laptop = await joined((await veteran()).desk, "laptop", ...flags);
    await laptop.backup("scout", ["--trigger", "cycle"]);
    expect(await countLeftOut(laptop)).toBe(leftOut);
  });

  it("is fetched whole when it is adopted", async () => {
    const [remote, machine] = [new TestRemote(), new Peer()];
    remote.commit({ "log.md": "Begun.\n" });
    addVersions(remote);
    machine.write({ "tracker/log.md": logOf(VERSIONS - 1) });
    const flags = ["--tracker", "~/tracker", "--remote", remote.dir, "--adopt", remote.head()];
    await machine.add("scout", ...flags, "--yes");
    await machine.must(["backup", "scout"]);
    expect(await countLeftOut(machine)).toBe(0);
  });

  it("has stand-ins counted, never restored or found, and replaced by a whole copy", async () => {
    const { machine, remote } = await restored();
    const bundle = machine.path("whole.bundle");
    remote.git("bundle", "create", "--quiet", bundle, "HEAD");
    remote.rewind(remote.commits().at(-50)!);
    const gaps = "It lacks 180 old versions of large files";
    expect((await machine.backup("scout", ["--take-over"])).output).toContain(gaps);
    const { stdout } = await machine.must(["put-back", "scout", "--yes"]);
    expect(stdout).toContain(gaps);
    expect(stdout).toContain("back on the remote, without those old versions");
    expect(fs.readdirSync(machine.statePath("agents/scout/set-aside"))).toEqual([]);

    const before = machine.sources();
    const restore = await machine.run([
      "restore",
      "scout",
      "--only=log.md",
      `--at=${lineOf(remote)[101]}`,
    ]);
    expect([restore.status, restore.output]).toEqual([3, expect.stringContaining("stand-in")]);
    const undo = await machine.run(["undo", "scout", lineOf(remote)[VERSIONS]!, "--yes"]);
    expect(undo.output).toContain("once lost a version of log.md");
    expect(machine.sources()).toEqual(before);
    const search = await machine.run(["search", "fetched", "--history"]);
    expect([search.status, search.output]).toEqual([
      3,
      expect.stringContaining("Old versions of log.md"),
    ]);
    expect(search.output).not.toContain("memkeep had");

    await machine.must(["put-back", "scout", "--yes", "--bundle", bundle]);
    expect(remote.git("show", `${lineOf(remote)[101]}:log.md`)).toBe(logOf(100).trim());
    expect((await machine.run(["search", "knock", "--history"])).status).toBe(0);
  });

  it.each([
    ["all of it", 0],
    ["an older backup of it", 20],
  ])("gets no stand-in for a version once the host has brought back %s", async (_, lacking) => {
    const { machine, remote } = await restored();
    const [copy, commits] = [machine.path("copy.git"), remote.commits()];
    fs.cpSync(remote.dir, copy, { recursive: true });
    recreate(remote);
    expect(codesOf(await machine.sync())).toContain("history-rewound");
    fs.rmSync(remote.dir, { recursive: true });
    fs.renameSync(copy, remote.dir);
    remote.rewind(commits[lacking]!);
    await machine.backup("scout", ["--take-over"]);
    const { stdout } = await machine.run(["put-back", "scout", "--yes"]);
    expect(stdout).toContain("That history is back on the remote");
    expect(stdout.match(/It lacks \d+/g)).toEqual(lacking ? [`It lacks ${lacking - 2}`] : null);
    expect(lineOf(remote).length).toBeLessThan(commits.length + 5);
    expect(remote.git("show", `${lineOf(remote)[101]}:log.md`)).toBe(logOf(100).trim());
    expect(remote.git("log", "--first-parent", "--diff-filter=D", "--", "log.md")).toBe("");
    expect(fs.readdirSync(machine.statePath("agents/scout/set-aside"))).toEqual([]);
  });

  it.each([
    ["from what is set aside", false],
    ["after a put-back", true],
  ])("gives back lost text %s, although stand-ins have changed its ids", async (_, putsBack) => {
    const { machine, remote } = await restored();
    const before = machine.sources();
    machine.write({ "tracker/log.md": "" });
    expect(codesOf(await machine.sync())).toContain("loss");
    machine.write({ "tracker/log.md": "Wiped.\n" });
    await machine.sync();
    recreate(remote);
    await machine.sync();
    if (putsBack) await machine.run(["put-back", "scout", "--yes"]);
    await machine.must(["restore", "scout", "--lost", ...(putsBack ? [] : ["--set-aside"])]);
    expect(machine.sources()["log.md"]).toContain(before["log.md"]);
  });

  it("makes a machine say that it cannot work out a purged text, until it is told", async () => {
    const { desk, remote } = await veteran();
    const laptop = await joined(desk, "laptop");
    await desk.sync();
    await desk.must(["purge", "scout", "--yes"], { input: SECRET });
    git(remote.dir, "gc", "--quiet", "--prune=now");
    for (const run of [await laptop.sync(), await laptop.sync()])
      expect(codesOf(run)).toEqual(["purge-unknown"]);
    await laptop.must(["purge", "scout", "--yes"], { input: SECRET });
    laptop.write({ "memory/again.md": `It is ${SECRET}.\n` });
    expect(await laptop.sync()).toMatchObject({ notices: [], held: [{ reason: "purged" }] });
  });

  it.each([
    ["by the machine that lacks it", (_: Peer, laptop: Peer) => laptop, []],
    ["by another machine", (desk: Peer) => desk, [{ code: "purge-unknown" }]],
  ])("is purged of a text in an old version %s", async (_, choose, notices) => {
    const { desk, remote } = await veteran();
    const laptop = await joined(desk, "laptop");
    await desk.sync();
    await choose(desk, laptop).must(["purge", "scout", "--yes"], { input: SECRET });
    git(remote.dir, "gc", "--quiet", "--prune=now");
    expect(await laptop.sync()).toMatchObject({ outcome: "verified", notices });
    const ids = git(
      cacheOf(laptop),
      "cat-file",
      "--batch-all-objects",
      "--batch-check=%(objectname)",
    );
    expect(ids).not.toContain(blobId(Buffer.from(logOf(5))));
    expect(JSON.stringify(readFiles(laptop.statePath()))).not.toContain(SECRET);
    expect(remote.git("log", "--format=%H", `-S${SECRET}`)).toBe("");
    expect(await countLeftOut(laptop)).toBe(0);
  });

  it("is fetched whole from a host that refuses the filter", async () => {
    const { remote } = await veteran();
    remote.git("config", "uploadpackfilter.allow", "false");
    const machine = new Peer();
    await restoreFrom(remote, machine, ...TARGETS, ...TAKE_OVER);
    expect(machine.sources()).toEqual(remote.files());
    expect(await countLeftOut(machine)).toBe(0);
  });
});

it("packs a remote on this disk once loose versions outweigh the rest", async () => {
  const agent = await TestAgent.backedUp();
  const noise = Array.from({ length: 22_000 }, () => `- ${crypto.randomUUID()}\n`).join("");
  for (const entry of ["One", "Two", "Three", "Four", "Five", "Six"]) {
    agent.write({ "tracker/log.md": `${noise}- ${entry}.\n` });
    await agent.backup();
  }
  expect(agent.remote.commits()).toHaveLength(7);
  expect(Number(/^size: (\d+)/m.exec(agent.remote.git("count-objects", "-v"))![1])).toBeLessThan(
    1000,
  );
});
