/** A machine that starts from a long encrypted history, and has not yet indexed the old versions of its log. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { blobId } from "../../agent-runner/src/git/tree.ts";
import { partsOf, restoreByReadme, userFilesOf } from "../encryption/support.ts";
import { restoreFrom, TAKE_OVER, TARGETS } from "../restore/support.ts";
import { codesOf, joined, Peer } from "../sharing/support.ts";
import { age, makeKey } from "../support/age.ts";
import { git, TestRemote } from "../support/git.ts";
import { gitBytes } from "../support/plain-git.ts";
import { cacheOf, countLeftOut, logOf, SECRET, VERSIONS, veteran } from "./support.ts";

const OLD_VERSIONS = "0000000001-002.age";

async function encryptedVeteran() {
  const [{ desk }, remote, key] = [await veteran(), new TestRemote(), makeKey()];
  await desk.add("scout", "--encrypt", "--recipient", key.recipient, "--remote", remote.dir);
  return { desk, remote, key };
}

async function restored() {
  const { desk, remote, key } = await encryptedVeteran();
  const machine = new Peer();
  const flags = [...TARGETS, ...TAKE_OVER, "--identity", key.file];
  expect(await restoreFrom(remote, machine, ...flags)).toMatchObject({ status: 0 });
  expect([machine.sources(), await countLeftOut(machine)]).toEqual([desk.sources(), VERSIONS - 1]);
  return { machine, remote, key };
}

/** By the README's lines, with stock age and git. */
function readLogs(remote: TestRemote, keyFile: string) {
  const notes = restoreByReadme(remote, keyFile);
  git(notes, "fsck", "--no-dangling");
  const commits = git(notes, "rev-list", "--reverse", "HEAD", "--", "log.md").split("\n");
  return { notes, fifth: `${git(notes, "show", `${commits[5]}:log.md`)}\n` };
}

describe("a long encrypted history", () => {
  it("is taken over and backed up to, stays whole for age and git, and only the timer's run waits for all of it", async () => {
    const { machine, remote, key } = await restored();
    machine.write({ "tracker/log.md": `${logOf(VERSIONS - 1)}- One more.\n` });
    expect(await machine.sync()).toMatchObject({ outcome: "verified", notices: [] });
    expect(await countLeftOut(machine)).toBe(VERSIONS - 1);
    const { notes, fifth } = readLogs(remote, key.file);
    expect([userFilesOf(notes), fifth]).toEqual([machine.sources(), logOf(5)]);
    // This machine's own key opens every part.
    await machine.must(["verify", "scout"]);

    await machine.backup("scout", ["--trigger", "timer"]);
    expect(await countLeftOut(machine)).toBe(0);
    const packs = fs.readdirSync(`${cacheOf(machine)}/objects/pack`);
    expect(packs.filter((name) => name.endsWith(".waiting"))).toEqual([]);
  });

  it("gives an old version to a restore, and to a search that has no remote", async () => {
    const { machine, remote } = await restored();
    const listed = await machine.must(["history", "scout", "log.md", "--json", "-n", "300"]);
    const old = JSON.parse(listed.stdout).snapshots.at(-6).commit;
    await machine.must(["restore", "scout", "--at", old, "--tracker", "~/old"]);
    expect(fs.readFileSync(machine.path("old/log.md"), "utf8")).toBe(logOf(5));
    fs.rmSync(remote.dir, { recursive: true });
    expect((await machine.run(["search", SECRET, "--history"])).stdout).toContain("number 5 ");
  });

  it("is encrypted for a new key by a machine that has left it for later", async () => {
    const [{ machine, remote }, other] = [await restored(), makeKey()];
    await machine.must(["recipients", "scout", "--add", other.recipient]);
    expect(readLogs(remote, other.file).fifth).toBe(logOf(5));
  });

  it("is set aside and put back whole after the remote has lost it", async () => {
    const { machine, remote, key } = await restored();
    fs.rmSync(remote.dir, { recursive: true });
    new TestRemote({ dir: remote.dir });
    expect(codesOf(await machine.sync())).toContain("history-rewound");
    await machine.must(["put-back", "scout", "--yes"]);
    const notes = restoreByReadme(remote, key.file);
    expect(git(notes, "cat-file", "blob", blobId(Buffer.from(logOf(5))))).toBe(logOf(5).trim());
  });

  it.each([
    ["by the machine that lacks it", (_: Peer, laptop: Peer) => laptop],
    ["by another machine", (desk: Peer) => desk],
  ])("is joined, and purged of a text in an old version %s", async (_, choose) => {
    const { desk, remote, key } = await encryptedVeteran();
    const laptop = await joined(desk, "laptop");
    expect(await countLeftOut(laptop)).toBe(VERSIONS - 1);
    await desk.sync();
    await choose(desk, laptop).must(["purge", "scout", "--yes"], { input: SECRET });
    expect(await laptop.sync()).toMatchObject({ outcome: "verified", notices: [] });
    await laptop.backup("scout", ["--trigger", "timer"]);
    const list = ["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"];
    expect(git(cacheOf(laptop), ...list)).not.toContain(blobId(Buffer.from(logOf(5))));
    expect(readLogs(remote, key.file).fifth).toBe(logOf(5).replace(SECRET, "[purged]"));
  });

  it("fails verify if its old versions cannot be unpacked", async () => {
    const { desk, remote, key } = await encryptedVeteran();
    expect(partsOf(remote)).toContain(OLD_VERSIONS);
    const part = gitBytes(remote.dir, ["cat-file", "blob", `HEAD:${OLD_VERSIONS}`]);
    const cut = age(["-d", "-i", key.file], part).subarray(0, -100);
    const own = /age1\w+/.exec((await desk.must(["recipients", "scout"])).stdout)![0];
    remote.commit({ [OLD_VERSIONS]: age(["-r", key.recipient, "-r", own], cut) });
    expect((await desk.run(["verify", "scout"])).output).toMatch(/remote-damaged[^]*index-pack/);
  });
});
