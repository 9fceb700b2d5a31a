/** Holds the model test's ports in memory to the real ones, so that what it proves is true of the runner. */
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { openCache } from "../../agent-runner/src/backup/cache.ts";
import { Publisher } from "../../agent-runner/src/backup/publish.ts";
import { ordinaryRequest } from "../../agent-runner/src/backup/request.ts";
import { readConfig } from "../../agent-runner/src/config/config.ts";
import type { Scan, Write } from "../../agent-runner/src/core/ports.ts";
import { reconcile } from "../../agent-runner/src/core/reconcile.ts";
import { send, type SendPorts } from "../../agent-runner/src/core/send.ts";
import { toRawPath } from "../../agent-runner/src/git/repo-path.ts";
import { blobId, MODE } from "../../agent-runner/src/git/tree.ts";
import { ensureAgentKey } from "../../agent-runner/src/machine/agent-key.ts";
import { findHome } from "../../agent-runner/src/machine/home.ts";
import { readMachine } from "../../agent-runner/src/machine/identity.ts";
import { writeBack } from "../../agent-runner/src/placement/write-back.ts";
import { MemoryMachine, MemoryRemote, SECRET, type Texts } from "../core/memory.ts";
import { TestAgent } from "../support/agent.ts";
import { madeUpToken } from "../support/credentials.ts";
import { TestRemote } from "../support/git.ts";

interface Rig {
  ports(): Promise<SendPorts<{ commit: string | null }>>;
  remote: { commit(files: Texts): string; rewind(commit: string | null): void; files(): Texts };
  write(files: Texts): void;
  files(): Texts;
  writeBack(commit: string, writes: Write[]): Promise<{ failed: string[] }>;
  loseCache(): void;
  secret: string;
}

function inMemory(): Rig {
  const machine = new MemoryMachine(new MemoryRemote(), "one");
  return {
    ports: async () => machine.ports(),
    remote: machine.remote,
    write: (files) => machine.write(files),
    files: machine.files,
    writeBack: (_, writes) => machine.writeBack(writes),
    loseCache: () => machine.loseCache(),
    secret: SECRET,
  };
}

function real(branch?: string): Rig {
  const test = new TestAgent({}, new TestRemote({ branch }));
  test.configure({ tracker: undefined, branch });
  fs.mkdirSync(test.machine.path("tracker"));
  vi.stubEnv("HOME", test.machine.home);
  const home = findHome({} as NodeJS.ProcessEnv);
  const agent = { home, machine: readMachine(home), config: readConfig(home, test.name) };
  const openRepo = async () => (await openCache(home, test.name)).repo;
  return {
    async ports() {
      if (agent.config.encryption) await ensureAgentKey(home, test.name);
      return new Publisher(ordinaryRequest(agent), await openRepo(), false);
    },
    remote: test.remote,
    write: (files) => test.write(files),
    files: () => test.sources(),
    writeBack: async (commit, writes) =>
      writeBack(agent, { repo: await openRepo(), commit }, writes, new Date()),
    loseCache: () => fs.rmSync(test.statePath("cache.git"), { recursive: true }),
    secret: madeUpToken(),
  };
}

afterEach(() => vi.unstubAllEnvs());

const [A, B] = [toRawPath("memory/a.md"), toRawPath("memory/b.md")];
const entry = (text: string) => ({ mode: MODE.file, id: blobId(Buffer.from(text)) });

async function backUp(rig: Rig, files: Texts): Promise<string> {
  rig.write(files);
  const { isProved, head } = await send(await rig.ports());
  expect(isProved).toBe(true);
  return head.commit!;
}

/** Commits the disk's files on top of the remote's head, and pushes nothing. */
async function draft(rig: Rig) {
  const ports = await rig.ports();
  const head = await ports.fetch();
  await ports.accept(head);
  let scan!: Scan;
  const { commit } = await ports.commit(head, (scanned, tip) =>
    reconcile(ports.history, (scan = scanned), tip, tip.tree),
  );
  return { ports, head, commit, scan };
}

describe.each([
  ["in memory", inMemory],
  ["for real", () => real()],
  ["on a branch", () => real("agents/contract")],
])("the ports %s", (_, open) => {
  it("read a history: trees, contents, versions, ancestry, and the last run", async () => {
    const rig = open();
    const first = await backUp(rig, { [A]: "one\n", [B]: "b\n" });
    await backUp(rig, { [A]: "two\n" });
    const third = await backUp(rig, { [A]: "one\n" });
    const web = rig.remote.commit({ [A]: "web\n", [B]: null });
    const { history, ...ports } = await rig.ports();
    expect([await history.has(third), await history.has(web)]).toEqual([true, false]);
    expect((await (await rig.ports()).fetch()).commit).toBe(web);
    expect(ports.lastSeen?.commit).not.toBe(web);

    expect((await history.readTree(first)).get(A)).toEqual(entry("one\n"));
    expect((await history.readContent(entry("two\n").id))?.toString()).toBe("two\n");
    expect(await history.readContent(entry("never\n").id)).toBeNull();
    expect(await history.listVersions(web, [A, B, toRawPath("none.md")])).toEqual(
      new Map([
        [A, ["web\n", "one\n", "two\n"].map(entry)],
        [B, [entry("b\n")]],
        ["none.md", []],
      ] as [string, object][]),
    );
    const pairs = [
      [web, first],
      [first, web],
      [web, web],
      [web, "0".repeat(40)],
    ] as const;
    expect(await Promise.all(pairs.map((pair) => history.descendsFrom(pair[0], pair[1])))).toEqual([
      true,
      false,
      true,
      false,
    ]);
    expect(await history.findLastRun(web)).toMatchObject({ commit: third });
  });

  it("push only onto the head that was built on, and commit nothing where nothing differs", async () => {
    const rig = open();
    const first = await backUp(rig, { [A]: "one\n" });
    expect((await draft(rig)).commit).toBe(first);
    const second = await backUp(rig, { [A]: "two\n" });
    rig.write({ [A]: "three\n" });
    const { ports, head, commit } = await draft(rig);
    expect(head.commit).toBe(second);
    rig.remote.rewind(first);
    expect((await ports.push(commit, head)).commit).toBe(first);
    expect(rig.remote.files()).toEqual({ [A]: "one\n" });
  });

  it("scan the bytes of one moment, and know nothing of a held file", async () => {
    const rig = open();
    await backUp(rig, { [A]: "one\n", [B]: "b\n" });
    rig.write({ [A]: "two\n", [B]: rig.secret });
    const { scan } = await draft(rig);
    rig.write({ [A]: "three\n" });
    expect([...scan.files]).toEqual([[A, entry("two\n")]]);
    expect([A, B, toRawPath("memory/c.md")].map(scan.standingOf)).toEqual([null, "unknown", null]);
    expect((await scan.read(A))?.toString()).toBe("two\n");
  });

  it("keep an agreement, and the versions that it names, without the cache", async () => {
    const rig = open();
    const commit = await backUp(rig, { [A]: "one\n" });
    const version = entry("absorbed\n");
    const base = {
      commit,
      atMs: 1,
      differs: [
        { path: A, version },
        { path: B, version: "unsure" as const },
      ],
    };
    const { ledger } = await rig.ports();
    await ledger.keep(version.id, async () => Buffer.from("absorbed\n"));
    ledger.write({ base, intent: { push: base } });
    rig.loseCache();
    const later = await rig.ports();
    expect(later.ledger.read()).toEqual({ base, intent: { push: base } });
    expect(await later.history.has(commit)).toBe(false);
    expect((await later.history.readContent(version.id))?.toString()).toBe("absorbed\n");
    later.ledger.write({ base: null, intent: null });
    expect(await later.history.readContent(version.id)).toBeNull();
  });

  it("write a file only while it is what was scanned", async () => {
    const rig = open();
    const names = ["kept", "merged", "gone", "stays", "new", "taken"].map((name) =>
      toRawPath(`memory/${name}.md`),
    );
    const [kept, merged, gone, stays, fresh, taken] = names;
    const commit = await backUp(rig, {
      [kept!]: "old\n",
      [merged!]: "old\n",
      [gone!]: "old\n",
      [stays!]: "old\n",
    });
    rig.write({ [kept!]: "edited\n", [stays!]: "edited\n", [taken!]: "edited\n" });
    const [old, content] = [entry("old\n"), Buffer.from("merged\n")];
    const writes = [
      ...[kept, merged].map((path) => ({ path, before: old, after: entry("merged\n"), content })),
      ...[gone, stays].map((path) => ({ path, before: old })),
      ...[fresh, taken].map((path) => ({ path, after: old })),
    ] as Write[];
    expect((await rig.writeBack(commit, writes)).failed).toEqual([kept, stays, taken]);
    expect(rig.files()).toEqual({
      ...{ [kept!]: "edited\n", [stays!]: "edited\n", [taken!]: "edited\n" },
      ...{ [merged!]: "merged\n", [fresh!]: "old\n" },
    });
  });
});
