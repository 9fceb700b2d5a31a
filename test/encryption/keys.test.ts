import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { parseIdentities } from "../../agent-runner/src/setup/keys.ts";
import { makeKey } from "../support/age.ts";
import { TestAgent } from "../support/agent.ts";
import { madeUpToken } from "../support/credentials.ts";
import { git, TestRemote } from "../support/git.ts";
import { Laptop } from "../support/laptop.ts";
import { TestMachine } from "../support/machine.ts";
import { readFiles, scratchDir, writeFiles } from "../support/scratch.ts";
import { KEYS, runInTerminal } from "../support/terminal.ts";
import {
  change,
  commitsOf,
  editConfig,
  encryptedAgent,
  NO_TRIGGERS,
  partsOf,
  restoreByReadme,
  restoreElsewhere,
  userFilesOf,
} from "./support.ts";

const everythingOn = (machine: TestMachine) => JSON.stringify(readFiles(machine.home));

describe("add --encrypt", () => {
  it("refuses without a recovery key, and never repeats a secret key", async () => {
    const [machine, remote, key] = [new TestMachine(), new TestRemote(), makeKey()];
    machine.write({ "memory/a.md": "A note.\n" });
    const add = (...flags: string[]) =>
      machine.run([
        "add",
        "scout",
        "--memory",
        "memory",
        "--remote",
        remote.dir,
        ...NO_TRIGGERS,
        ...flags,
      ]);
    const typo = key.recipient.slice(0, -1) + (key.recipient.endsWith("q") ? "p" : "q");
    const refusals: [string[], RegExp][] = [
      [["--encrypt"], /needs a recovery key[^]*--recipient/],
      [["--recipient", key.recipient], /Add --encrypt/],
      [["--encrypt", "--recipient", typo], /has a typo/],
      [["--encrypt", "--recipient", "ssh-ed25519 AAAA"], /no public key that memkeep takes/],
      [["--encrypt", "--recipient", `age1pq1${"q".repeat(1950)}`], /post-quantum[^]*without -pq/],
      [["--encrypt", "--recipient", key.identity], /That is a secret key/],
    ];
    for (const [flags, told] of refusals) {
      const { status, output } = await add(...flags);
      expect([status, output, output.includes(key.identity.slice(20))]).toEqual([
        2,
        expect.stringMatching(told),
        false,
      ]);
    }
    expect(fs.existsSync(machine.configPath("scout"))).toBe(false);
    expect(
      (await add("--encrypt", "--recipient", ` ${key.recipient.toUpperCase()}\n`)).status,
    ).toBe(0);
  });

  it("is offered by the guided set-up, which shows a key once and has it typed back", async () => {
    const [machine, remote] = [new TestMachine(), new TestRemote()];
    machine.write({ "memory/a.md": "A note.\n", "more/b.md": "Another.\n" });
    const keyOn = (screen: string) => /AGE-SECRET-KEY-1\w+/.exec(screen)![0];
    const encrypt: [string, string] = ["Upload these files?", KEYS.down.repeat(3) + KEYS.enter];
    const place = (dir: string): [string, string][] => [
      ["Where should", KEYS.down + KEYS.enter],
      ["Its URL", dir + KEYS.enter],
    ];
    const { status, screen } = await runInTerminal(
      machine,
      ["add", "scout", "--memory", "memory", ...NO_TRIGGERS],
      [
        encrypt,
        ["Which recovery key", KEYS.enter],
        ["Type or paste it back", `AGE-SECRET-KEY-1WRONG${KEYS.enter}`],
        ["That is not the key above", (shown) => keyOn(shown).toLowerCase() + KEYS.enter],
        ...place(remote.dir),
      ],
    );
    const identity = keyOn(screen);
    expect([
      status,
      screen.split(identity).length,
      everythingOn(machine).includes(identity),
    ]).toEqual([0, 2, false]);

    const second = new TestRemote();
    const again = await runInTerminal(
      machine,
      ["add", "other", "--memory", "more", ...NO_TRIGGERS],
      place(second.dir),
    );
    expect(again.screen).not.toContain("AGE-SECRET-KEY");
    const file = `${scratchDir()}/key.txt`;
    fs.writeFileSync(file, identity);
    expect(userFilesOf(restoreByReadme(second, file))).toEqual({ "memory/b.md": "Another.\n" });

    const fresh = new TestMachine();
    const restored = await runInTerminal(
      fresh,
      ["restore", "scout", "--remote", remote.dir, "--memory", "memory"],
      [["This backup is encrypted", identity + KEYS.enter]],
    );
    expect([
      restored.status,
      restored.screen.includes(identity),
      readFiles(fresh.path("memory")),
    ]).toEqual([0, false, { "a.md": "A note.\n" }]);
  });

  it("moves a plain agent to a new repo with its history, and pushes no more to the old one", async () => {
    const [agent, key, sealed] = [await TestAgent.backedUp(), makeKey(), new TestRemote()];
    await change(agent, { "memory/lesson.md": "Quote every path in a shell script, always.\n" });
    const history = agent.remote.commits();
    agent.write({ "memory/customer.md": "Pays late.\n" });
    const move = (...flags: string[]) =>
      agent.run("add", "--encrypt", "--recipient", key.recipient, ...NO_TRIGGERS, ...flags);
    expect(await move()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("needs a new one"),
    });
    sealed.hook("pre-receive", "exit 1");
    expect((await move("--remote", sealed.dir)).status).toBe(1);
    expect(fs.readFileSync(agent.machine.configPath("scout"), "utf8")).not.toContain("recipients");

    sealed.hook("pre-receive", null);
    expect(await move("--remote", sealed.dir)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("still holds it in the clear"),
    });
    const notes = restoreByReadme(sealed, key.file);
    expect([userFilesOf(notes), commitsOf(notes).slice(1)]).toEqual([agent.sources(), history]);
    // The old repo has gained its mark, and nothing else.
    expect(agent.remote.git("diff", "--name-only", history[0]!, "HEAD")).toMatch(
      /^(\.memkeep\/.*\n?)+$/,
    );
    expect([agent.remote.commits().slice(1), sealed.holds("Quote every")]).toEqual([
      history,
      false,
    ]);
    expect(await agent.backup()).toMatchObject({
      changed: false,
      commit: sealed.head(),
      notices: [],
    });
  });
});

describe("recipients", () => {
  it("are added and withdrawn, and the last recovery key stays", async () => {
    const [{ agent, key, remote }, second] = [await encryptedAgent(), makeKey()];
    await change(agent, { "memory/new.md": "New.\n" });
    expect(await agent.run("recipients", "--withdraw", key.recipient)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no recovery key"),
    });
    expect((await agent.run("recipients", "--add", second.recipient)).status).toBe(0);
    expect([partsOf(remote), commitsOf(restoreByReadme(remote, second.file)).length]).toEqual([
      ["0000000003.age"],
      3,
    ]);

    const { stdout } = await agent.run("recipients", "--withdraw", key.recipient);
    expect(stdout).toContain("It still opens the repo's earlier commits");
    expect([
      stdout.includes(key.recipient),
      stdout.includes(second.recipient),
      remote.commits().length,
    ]).toEqual([false, true, 4]);
    expect((await restoreElsewhere(remote, key.file)).stderr).toContain("key-wrong");
    expect((await restoreElsewhere(remote, second.file)).status).toBe(0);
  });

  it("after a take-over are the key that opened it and a new one, and it says who was dropped", async () => {
    const [{ agent, key, remote }, second] = [await encryptedAgent(), makeKey()];
    await agent.run("recipients", "--add", second.recipient);
    const oldKey = agent.statePath("age-key.txt");
    const { status, stdout, machine } = await restoreElsewhere(
      remote,
      key.file,
      "--take-over",
      ...NO_TRIGGERS,
    );
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(
        new RegExp(`The old key on .* is dropped[^]*recovery key ${second.recipient} is dropped`),
      ),
    ]);
    expect(everythingOn(machine) + stdout).not.toContain(key.identity);
    for (const dropped of [second.file, oldKey])
      expect((await restoreElsewhere(remote, dropped)).stderr).toContain("key-wrong");
    machine.write({ "memory/new.md": "New.\n" });
    await machine.must(["backup", "scout"]);
    expect(userFilesOf(restoreByReadme(remote, key.file))["memory/new.md"]).toBe("New.\n");
    expect((await agent.backup()).failure?.code).toBe("taken-over");
  });

  it("are asked for after a rewind to before a take-over, which is no take-over by the old machine", async () => {
    const { key, remote } = await encryptedAgent();
    const before = remote.head();
    const { machine } = await restoreElsewhere(remote, key.file, "--take-over", ...NO_TRIGGERS);
    machine.write({ "memory/new.md": "First.\n" });
    await machine.must(["backup", "scout"]);
    machine.write({ "memory/new.md": "Second.\n" });
    remote.git("update-ref", "HEAD", before);
    for (const run of [await machine.backup("scout"), await machine.backup("scout")])
      expect(run.failure).toMatchObject({
        code: "key-wrong",
        message: expect.stringContaining("has lost history"),
        remedy: expect.stringContaining("--identity RECOVERY_KEY_FILE --take-over"),
      });
    await machine.must(["restore", "scout", "--identity", key.file, "--take-over", ...NO_TRIGGERS]);
    await machine.must(["put-back", "scout", "--yes"]);
    const notes = restoreByReadme(remote, key.file);
    expect(userFilesOf(notes)["memory/new.md"]).toBe("Second.\n");
    expect(git(notes, "log", "-p", "--first-parent")).toContain("+First.");
  });

  it("do not return with an old disk image once they are withdrawn", async () => {
    const { agent, key, remote, machine } = await encryptedAgent();
    const [image, next] = [new TestMachine(), makeKey()];
    fs.cpSync(machine.home, image.home, { recursive: true });
    await agent.run("recipients", "--add", next.recipient, "--withdraw", key.recipient);
    expect((await image.run(["restore", "scout"])).stderr).toContain("need a recovery key");
    const flags = ["--take-over", "--identity", next.file, ...NO_TRIGGERS];
    expect((await image.run(["restore", "scout", ...flags])).status).toBe(0);
    expect((await restoreElsewhere(remote, key.file)).stderr).toContain("key-wrong");
  });

  it("get a new key for the machine when its own is lost, with or without the cache", async () => {
    const { agent, key, remote, machine } = await encryptedAgent();
    fs.rmSync(agent.statePath("age-key.txt"));
    await change(agent, {});
    expect((await agent.run("verify")).status).toBe(0);
    for (const lost of ["age-key.txt", "cache.git"])
      fs.rmSync(agent.statePath(lost), { recursive: true });
    expect((await agent.backup()).failure).toMatchObject({
      code: "key-wrong",
      remedy: expect.stringContaining("--identity"),
    });
    await machine.must(["restore", "scout", "--identity", key.file, "--take-over", ...NO_TRIGGERS]);
    expect(await agent.backup()).toMatchObject({ status: 0, commit: remote.head() });
  });

  it("are never quoted from a config that has a secret key by mistake", async () => {
    const { agent, key, machine } = await encryptedAgent();
    editConfig(agent, (text) => text.replace(key.recipient, key.identity));
    const { failure, output } = await agent.backup();
    expect(failure?.message).toContain("public keys");
    expect(output + JSON.stringify(readFiles(machine.statePath()))).not.toContain(
      key.identity.slice(20),
    );
  });
});

describe("a key file", () => {
  it("is read however it was saved", async () => {
    const { key, remote } = await encryptedAgent();
    const text = fs.readFileSync(key.file, "utf8");
    const dir = scratchDir();
    const saved = {
      windows: Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
      titled: `Recovery key\n\n  ${key.identity.toLowerCase()}  \n${makeKey().identity}`,
    };
    writeFiles(dir, saved);
    for (const name of Object.keys(saved))
      expect((await restoreElsewhere(remote, `${dir}/${name}`)).status).toBe(0);
    expect(await parseIdentities(key.identity.slice(0, -1))).toBeNull();
    expect(await parseIdentities(key.recipient)).toBeNull();
    const { status, output } = await restoreElsewhere(remote, key.identity);
    expect([status, output.includes(key.identity.slice(20))]).toEqual([2, false]);
  });
});

describe("the secret guard", () => {
  it("is on, can be turned off for an encrypted agent alone, and stays off after a take-over", async () => {
    const [{ agent, key, remote }, token] = [await encryptedAgent(), madeUpToken()];
    agent.write({ "memory/deploy.md": `The token is ${token}\n` });
    expect(await agent.backup()).toMatchObject({ status: 3, held: [{ reason: "secret" }] });
    editConfig(agent, (text) => `secret_guard = false\n${text}`);
    expect(await change(agent, {})).toMatchObject({ held: [] });
    const { machine } = await restoreElsewhere(remote, key.file, "--take-over", ...NO_TRIGGERS);
    expect(readFiles(machine.path("memory"))["deploy.md"]).toContain(token);
    expect(fs.readFileSync(machine.configPath("scout"), "utf8")).toContain("secret_guard = false");

    const plain = new TestAgent({ "tracker/board.md": token, "memory/a.md": "A note.\n" });
    editConfig(plain, (text) => `secret_guard = false\n${text}`);
    expect([(await plain.backup()).failure?.code, plain.remote.commits()]).toEqual([
      "config-invalid",
      [],
    ]);
  });
});

describe("a review", () => {
  it("gets an encrypted agent's notes only with that agent's own consent", async () => {
    const { agent, machine } = await encryptedAgent();
    const env = { MEMKEEP_REVIEW_COMMAND: `cat >> ${machine.path("sent")}` };
    const sent = async (...targets: string[]) => {
      machine.write({ sent: "" });
      await machine.run(["sweep", ...targets, "--review"], { env });
      return fs.readFileSync(machine.path("sent"), "utf8");
    };
    expect([await sent("scout"), await sent("./memory")]).toEqual(["", ""]);
    editConfig(agent, (text) => `review = true\n${text}`);
    expect(await sent("scout")).toContain("Quote every path");
  });

  it("gets no note of another clone of an encrypted project, or of one that was left out", async () => {
    const machine = new Laptop(["crm", "hotfix", "theirs", "blog"], "laptop");
    for (const dir of ["work/crm", "work/hotfix"]) {
      git(machine.path(dir), "init", "--quiet");
      git(machine.path(dir), "remote", "add", "origin", "git@127.0.0.1:acme/crm.git");
    }
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    await machine.add("crm", "--project", "work/crm", "--remote", new TestRemote().dir, ...encrypt);
    await machine.must(["discover", "--leave-out", "work/theirs"]);
    const env = { MEMKEEP_REVIEW_COMMAND: `cat >> ${machine.path("sent")}` };
    for (const name of ["hotfix", "theirs", "blog"])
      await machine.run(["sweep", machine.path(machine.memoryOf(name)), "--review"], { env });
    const sent = fs.readFileSync(machine.path("sent"), "utf8");
    expect(new Set(sent.match(/hotfix|theirs|blog/g))).toEqual(new Set(["blog"]));
  });
});
