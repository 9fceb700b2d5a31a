import fs from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { makeKey } from "../support/age.ts";
import { TestAgent } from "../support/agent.ts";
import { git, TestRemote } from "../support/git.ts";
import { gitBytes } from "../support/plain-git.ts";
import { scratchDir, type Files } from "../support/scratch.ts";
import {
  change,
  commitsOf,
  editConfig,
  encryptedAgent,
  NO_TRIGGERS,
  restoreByReadme,
  restoreElsewhere,
  userFilesOf,
} from "./support.ts";

const name = (number: number) => `${String(number).padStart(10, "0")}.age`;
const partOf = (remote: TestRemote, number: number) =>
  gitBytes(remote.dir, ["cat-file", "blob", `HEAD:${name(number)}`]);

describe("a backup that is not as it should be", () => {
  let own: Awaited<ReturnType<typeof encryptedAgent>>;
  let [sibling, stranger]: TestRemote[] = [];
  let good: string;

  beforeAll(async () => {
    const withThreeParts = async (key = makeKey()) => {
      const made = await encryptedAgent(undefined, key);
      for (const text of ["One.\n", "Two.\n"]) await change(made.agent, { "tracker/log.md": text });
      return made;
    };
    own = await withThreeParts();
    [sibling, stranger] = (await Promise.all([withThreeParts(own.key), withThreeParts()])).map(
      ({ remote }) => remote,
    );
    good = own.remote.head();
  });

  const flipped = (part: Buffer) => part.fill(part.at(-1)! ^ 1, part.length - 1);
  const FAULTS: Record<string, [edit: () => Files, told: RegExp]> = {
    "its first part missing": [() => ({ [name(1)]: null }), /has 2 parts, and should have 3/],
    "its last part missing": [() => ({ [name(3)]: null }), /its last part is missing/],
    "a bit flipped": [() => ({ [name(2)]: flipped(partOf(own.remote, 2)) }), /0002.age is damaged/],
    "a part cut short": [
      () => ({ [name(3)]: partOf(own.remote, 3).subarray(0, -40) }),
      /0003.age is damaged/,
    ],
    "two parts swapped": [
      () => ({ [name(2)]: partOf(own.remote, 3), [name(3)]: partOf(own.remote, 2) }),
      /0002.age does not follow/,
    ],
    "a part twice": [() => ({ [name(3)]: partOf(own.remote, 2) }), /0003.age does not follow/],
    "a part of another agent, for the same key": [
      () => ({ [name(2)]: partOf(sibling!, 2) }),
      /0002.age does not follow|does not open 0+2.age/,
    ],
    "a part for another key": [
      () => ({ [name(3)]: partOf(stranger!, 3) }),
      /does not open 0+3.age/,
    ],
    "a part too many": [
      () => ({ "extra.age": partOf(own.remote, 3) }),
      /extra.age is no part of it/,
    ],
  };

  it.each(Object.entries(FAULTS))(
    "with %s is neither restored nor built on",
    async (_, [edit, told]) => {
      const { agent, remote, key } = own;
      remote.rewind(good);
      const tip = remote.commit(edit());
      const restored = await restoreElsewhere(remote, key.file);
      expect(restored).toMatchObject({ status: 1, files: [], stderr: expect.stringMatching(told) });
      agent.write({ "memory/new.md": "New.\n" });
      expect((await agent.backup()).failure).toMatchObject({
        code: "remote-damaged",
        message: expect.stringMatching(told),
      });
      expect(remote.head()).toBe(tip);
    },
  );

  it("with all the parts of another agent is not restored, though the key opens them", async () => {
    own.remote.rewind(good);
    own.remote.commit(
      Object.fromEntries([1, 2, 3].map((number) => [name(number), partOf(sibling!, number)])),
    );
    expect(await restoreElsewhere(own.remote, own.key.file)).toMatchObject({
      status: 1,
      files: [],
      stderr: expect.stringContaining("from another agent's backup"),
    });
  });

  it("is backed up again once the change is reverted", async () => {
    const { agent, remote } = own;
    remote.rewind(good);
    const part = partOf(remote, 2);
    remote.commit({ [name(2)]: null });
    expect((await agent.backup()).status).toBe(1);
    remote.commit({ [name(2)]: part, "README.md": "Edited on the web.\n" });
    expect(await change(agent, { "memory/new.md": "Newer.\n" })).toMatchObject({
      commit: remote.head(),
      notices: [],
    });
  });

  it("is not opened by a wrong key, or by none", async () => {
    const wrong = await restoreElsewhere(sibling!, makeKey().file);
    expect(wrong).toMatchObject({
      status: 1,
      files: [],
      stderr: expect.stringMatching(/key-wrong[^]*--identity/),
    });
    const none = await wrong.machine.run([
      "restore",
      "scout",
      "--remote",
      sibling!.dir,
      "--memory",
      "memory",
    ]);
    expect(none).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/key-wrong[^]*--identity/),
    });
  });
});

describe("a repo that is deleted", () => {
  it("is not taken over from a copy in the clear with a key that was never its own", async () => {
    const { remote, key } = await encryptedAgent();
    const [bundle, empty] = [`${scratchDir()}/scout.bundle`, new TestRemote()];
    git(
      restoreByReadme(remote, key.file),
      "bundle",
      "create",
      "--quiet",
      bundle,
      "HEAD",
      "--branches",
    );
    const flags = ["--bundle", bundle, "--take-over", ...NO_TRIGGERS];
    expect(await restoreElsewhere(empty, makeKey().file, ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("one of their recovery keys"),
    });
    expect((await restoreElsewhere(empty, key.file, ...flags)).status).toBe(0);
  });

  it("comes back with its history from a copy that is still encrypted", async () => {
    const { agent, remote, key } = await encryptedAgent();
    await change(agent, { "memory/new.md": "New.\n" });
    const [bundle, empty] = [`${scratchDir()}/scout.bundle`, new TestRemote()];
    remote.git("bundle", "create", "--quiet", bundle, "HEAD", "main");
    const { status, machine } = await restoreElsewhere(
      empty,
      key.file,
      "--bundle",
      bundle,
      "--take-over",
      ...NO_TRIGGERS,
    );
    const putBack = (...flags: string[]) =>
      machine.run(["put-back", "scout", "--bundle", bundle, "--yes", ...flags]);
    expect([status, (await putBack()).stderr]).toEqual([
      0,
      expect.stringContaining("Add --identity"),
    ]);
    expect(await putBack("--identity", key.file)).toMatchObject({
      status: 0,
      output: expect.not.stringContaining("made elsewhere"),
    });
    const notes = restoreByReadme(empty, key.file);
    expect([userFilesOf(notes), commitsOf(notes).length, empty.holds("Quote every")]).toEqual([
      agent.sources(),
      3,
      false,
    ]);
  });
});

describe("nothing is sent in the clear", () => {
  it("to a plain repo that stands where the encrypted one was", async () => {
    const [{ agent, remote, key }, plain] = await Promise.all([
      encryptedAgent(),
      TestAgent.backedUp(),
    ]);
    fs.rmSync(remote.dir, { recursive: true });
    fs.cpSync(plain.remote.dir, remote.dir, { recursive: true });
    agent.write({ "memory/customer.md": "Pays late.\n" });
    expect((await agent.backup()).failure?.code).toBe("remote-plain");
    expect(remote.commits()).toEqual(plain.remote.commits());
    expect(await restoreElsewhere(remote, key.file)).toMatchObject({
      status: 1,
      files: [],
      stderr: expect.stringContaining("remote-plain"),
    });
  });

  it("after the keys were taken out of the config", async () => {
    const { agent, remote } = await encryptedAgent();
    const tip = remote.head();
    agent.write({ "memory/customer.md": "Pays late.\n" });
    editConfig(agent, (text) => text.replace(/^recipients.*\n/m, ""));
    expect((await agent.backup()).failure?.message).toContain('"recipients" is missing');
    editConfig(agent, (text) => text.replace("format = 2", ""));
    for (const flags of [[], ["--take-over", "--accept-loss", "--yes"]])
      expect((await agent.backup(flags)).failure?.code).toBe("remote-encrypted");
    expect([remote.commits(), remote.holds("Pays late")]).toEqual([[tip], false]);
  });

  it("when the agent is removed and added again, or gets another repo", async () => {
    const { agent, remote, machine } = await encryptedAgent();
    await machine.must(["remove", "scout"]);
    await machine.add(
      "scout",
      "--tracker",
      "tracker",
      "--memory",
      "memory",
      "--remote",
      remote.dir,
    );
    expect(await change(agent, { "memory/customer.md": "Pays late.\n" })).toMatchObject({
      commit: remote.head(),
    });
    const other = new TestRemote({ dir: path.join(scratchDir(), "other.git") });
    await machine.add("scout", "--remote", other.dir);
    await change(agent, {});
    expect([remote.holds("Pays late"), other.holds("Pays late"), other.commits().length]).toEqual([
      false,
      false,
      1,
    ]);
  });
});
