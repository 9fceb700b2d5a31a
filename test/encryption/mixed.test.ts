/** Plain and encrypted agents on one machine, and the repo that a move leaves behind. */
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeLink } from "../restore/support.ts";
import { makeKey } from "../support/age.ts";
import { BOARD, LESSON, TestAgent } from "../support/agent.ts";
import { Box } from "../support/box.ts";
import { TestRemote } from "../support/git.ts";
import { startGitHub } from "../support/github/index.ts";
import { TestMachine } from "../support/machine.ts";
import { lessons } from "../support/prose.ts";
import { scratchDir } from "../support/scratch.ts";
import {
  encryptedAgent,
  NO_TRIGGERS,
  restoreByReadme,
  restoreElsewhere,
  TARGETS,
  userFilesOf,
} from "./support.ts";

const SUPPORT = "app/.claude/agent-memory/support";

async function plainProject() {
  const box = new Box();
  const plain = await box.register("app", ...NO_TRIGGERS);
  await box.must(["backup", "app"]);
  box.write({ [`${SUPPORT}/MEMORY.md`]: "Pays late.\n" });
  return { box, plain, encrypt: ["--encrypt", "--recipient", makeKey().recipient] };
}

describe("an encrypted agent's folder", () => {
  it("is taken by no plain agent, also after a typo in its config or its removal", async () => {
    const { box, plain, encrypt } = await plainProject();
    await box.add("support", "--memory", SUPPORT, "--remote", new TestRemote().dir, ...encrypt);
    const config = fs.readFileSync(box.configPath("support"));
    fs.appendFileSync(box.configPath("support"), "secret_guard = flase\n");
    await box.must(["backup", "app"]);
    const all = await box.run(["add", "--all", "--remote", `${scratchDir()}/{agent}`, "--yes"]);
    expect([all.status, all.stdout]).toEqual([
      1,
      expect.stringContaining('has been encrypted, by the agent "support"'),
    ]);
    fs.writeFileSync(box.configPath("support"), config);
    await box.must(["remove", "support"]);
    await box.must(["backup", "app"]);
    expect(plain.holds("Pays late")).toBe(false);
    const other = ["add", "other", "--memory", SUPPORT, "--remote", new TestRemote().dir];
    for (const flags of [[], ["--plain"]])
      expect((await box.run([...other, ...flags])).stderr).toContain("[source-encrypted]");
  });

  it("is not reached by a plain set-up through a link, nor as a part of a tool's folder", async () => {
    const [machine, plain] = [new TestMachine(), new TestRemote()];
    machine.write({ "notes/a.md": "Pays late.\n", ".claude/plans/b.md": "Call them.\n" });
    makeLink(machine, ".claude/skills/customers", "../../notes");
    const sources = ["--memory", "~/notes", "--tracker", "~/.claude/plans"];
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    await machine.add("support", ...sources, "--remote", new TestRemote().dir, ...encrypt);
    machine.write({ ".claude/CLAUDE.md": "Be brief.\n" });
    await machine.add("setup", "--setup", "--plain", "--remote", plain.dir);
    expect((await machine.backup("setup")).skipped).toEqual([
      { path: "memory-claude-code/plans", reason: "encrypted" },
      { path: "memory-claude-code/skills/customers", reason: "encrypted" },
    ]);
    expect(Object.keys(plain.files())).toEqual(["memory-claude-code/CLAUDE.md"]);
  });

  it("has neither its path, its plans nor its MCP servers in a plain set-up", async () => {
    const [machine, plain] = [new TestMachine(), new TestRemote()];
    const serving = (name: string) => ({ mcpServers: { [name]: { command: "serve" } } });
    const projects = {
      [machine.path("customers")]: serving("ledger"),
      [machine.path("blog")]: serving("drafts"),
    };
    machine.write({
      "customers/notes/a.md": "Pays late.\n",
      ".claude/CLAUDE.md": "Be brief.\n",
      ".claude/plans/calm-otter.md": "Write to the debtors.\n",
      ".claude.json": JSON.stringify({ projects }),
    });
    const sources = ["--project", "~/customers", "--memory", "~/customers/notes"];
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    await machine.add("support", ...sources, "--remote", new TestRemote().dir, ...encrypt);
    await machine.add("setup", "--setup", "--plain", "--remote", plain.dir);
    expect((await machine.backup("setup")).skipped).toEqual([
      { path: "memory-claude-code/plans", reason: "encrypted" },
    ]);
    expect(
      ["customers", "ledger", "debtors", "drafts"].filter((text) => plain.holds(text)),
    ).toEqual(["drafts"]);
  });

  it("keeps its plans out of a plain set-up that is restored without it", async () => {
    const [old, next, plain] = [new TestMachine(), new TestMachine(), new TestRemote()];
    old.write({ "customers/notes/a.md": "Pays late.\n", ".claude/CLAUDE.md": "Be brief.\n" });
    const sources = ["--project", "~/customers", "--memory", "~/customers/notes"];
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    await old.add("support", ...sources, "--remote", new TestRemote().dir, ...encrypt);
    await old.add("setup", "--setup", "--plain", "--remote", plain.dir);
    await old.backup("setup");
    await next.must([
      "restore",
      "setup",
      "--remote",
      plain.dir,
      "--take-over",
      "--yes",
      ...NO_TRIGGERS,
    ]);
    next.write({ ".claude/plans/calm-otter.md": "Write to the debtors.\n" });
    expect((await next.backup("setup")).skipped).toEqual([
      { path: "memory-claude-code/plans", reason: "encrypted" },
    ]);
    expect(plain.holds("debtors")).toBe(false);
  });

  it("is not put into a plain backup by add --all --encrypt", async () => {
    const { box, plain, encrypt } = await plainProject();
    const { status, stdout } = await box.run([
      "add",
      "--all",
      "--remote",
      `${scratchDir()}/{agent}`,
      "--yes",
      ...encrypt,
    ]);
    expect([status, stdout, plain.holds("Pays late")]).toEqual([
      1,
      expect.stringContaining("memkeep add app --encrypt"),
      false,
    ]);
  });

  it("stops a plain agent that has it as a whole source, and add says so", async () => {
    const { box, plain, encrypt } = await plainProject();
    const twin = ["--memory", box.memory, "--remote", new TestRemote().dir, ...encrypt];
    expect((await box.add("twin", ...twin)).stdout).toMatch(/"app" stops[^]*in the clear/);
    box.write({ [`${box.memory}/new.md`]: "Owes us money.\n" });
    expect((await box.backup("app")).failure?.code).toBe("source-encrypted");
    expect(plain.holds("Owes us")).toBe(false);
  });

  it("leaves the plain backup of the tracker around it, and is no loss there", async () => {
    const agent = await TestAgent.backedUp({
      ...BOARD,
      ...LESSON,
      ...lessons(10, { folder: "tracker/clients" }),
    });
    const image = agent.copyHome();
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    const flags = ["--memory", "~/tracker/clients", "--remote", new TestRemote().dir];
    await agent.machine.add("clients", ...flags, ...encrypt);
    agent.write({ "tracker/clients/acme.md": "Pays late.\n" });
    const skipped = [{ path: "clients", reason: "encrypted" }];
    for (const changed of [true, false])
      expect(await agent.backup()).toMatchObject({ status: 0, changed, skipped, notices: [] });
    expect(Object.keys(agent.remote.files())).toEqual(["board.md", "memory/lesson.md"]);

    await agent.machine.must(["remove", "clients"]);
    fs.renameSync(agent.machine.path("tracker/clients"), agent.machine.path("tracker/old"));
    await agent.backup();
    expect([agent.remote.holds("Pays late"), agent.remote.holds("acme.md")]).toEqual([
      false,
      false,
    ]);
    await image.run("pull", "--yes");
    expect(fs.readdirSync(image.machine.path("tracker/clients"))).toHaveLength(10);
  });

  it.each([[[]], [["--plain"]]])(
    "stays encrypted once its project is renamed, through add --all %j",
    async (flags) => {
      const [box, repos] = [new Box(), scratchDir()];
      await box.register("app", "--encrypt", "--recipient", makeKey().recipient, ...NO_TRIGGERS);
      await box.must(["backup", "app"]);
      fs.renameSync(box.project, box.path("shop"));
      await box.must(["restore", "app", "--project", box.path("shop")]);
      box.write({ [`${box.memory}/late.md`]: "Pays late.\n" });
      const remote = new TestRemote({ dir: `${repos}/claude-code` });
      const all = ["add", "--all", "--remote", `${repos}/{agent}`, "--yes", ...NO_TRIGGERS];
      const { output } = await box.run([...all, ...flags]);
      expect(output).toContain(flags.length > 0 ? "[source-encrypted]" : "1 of 1 agent backed up");
      for (const text of ["Tabs break", "Pays late"]) expect(remote.holds(text)).toBe(false);
    },
  );
});

it("names each earlier plain repo of an agent that is encrypted", async () => {
  const { box, plain, encrypt } = await plainProject();
  await box.add("app", "--remote", new TestRemote().dir);
  const { stdout } = await box.add("app", "--remote", new TestRemote().dir, ...encrypt);
  expect(stdout).toContain(`${plain.dir} is an earlier repo of this agent`);
});

it("encrypts a new agent on a machine that has an encrypted one, unless given --plain", async () => {
  const { machine, key } = await encryptedAgent();
  const [sealed, plain] = [new TestRemote(), new TestRemote()];
  machine.write({ "a/note.md": "Pays late.\n", "b/note.md": "Use tabs.\n" });
  await machine.add("a", "--memory", "~/a", "--remote", sealed.dir);
  await machine.add("b", "--memory", "~/b", "--remote", plain.dir, "--plain");
  await machine.must(["backup", "--all"]);
  expect([sealed.holds("Pays late"), plain.holds("Use tabs")]).toEqual([false, true]);
  expect(userFilesOf(restoreByReadme(sealed, key.file))).toEqual({
    "memory/note.md": "Pays late.\n",
  });
});

describe("the plain repo that an agent has left", () => {
  it("stops a home from before the move, and every restore, and names the new repo", async () => {
    const [agent, sealed] = [await TestAgent.backedUp(), new TestRemote()];
    const [image, fresh, before] = [agent.copyHome(), new TestMachine(), agent.remote.head()];
    const encrypt = ["--encrypt", "--recipient", makeKey().recipient];
    await agent.machine.add("scout", ...encrypt, "--remote", sealed.dir);
    const tip = agent.remote.head();
    image.write({ "memory/new.md": "Pays late.\n" });
    const other = new TestMachine();
    other.write({ ...BOARD, ...LESSON });
    const restore = ["restore", "scout", "--remote", agent.remote.dir, ...TARGETS];
    for (const { status, output } of [
      await image.run("backup"),
      await image.run("backup"),
      await image.run("backup", "--take-over"),
      await fresh.run(restore),
      await fresh.run([...restore, "--at", before]),
      await fresh.run([...restore, "--take-over", "--yes", ...NO_TRIGGERS]),
      await other.run(["add", "scout", ...TARGETS, "--remote", agent.remote.dir, ...NO_TRIGGERS]),
    ])
      expect([status, output]).toEqual([
        1,
        expect.stringContaining(`encrypted repo ${sealed.dir}`),
      ]);
    expect([agent.remote.head(), agent.remote.holds("Pays late")]).toEqual([tip, false]);
  });

  it("is not taken over by someone who expects the encrypted one", async () => {
    const [agent, key, sealed] = [await TestAgent.backedUp(), makeKey(), new TestRemote()];
    await agent.machine.add(
      "scout",
      "--encrypt",
      "--recipient",
      key.recipient,
      "--remote",
      sealed.dir,
    );
    const [old, tip, fresh] = [agent.remote.dir, agent.remote.head(), new TestMachine()];
    const takeOver = ["--take-over", "--yes", ...NO_TRIGGERS];
    const refusals = [
      await agent.run("restore", "--remote", old, ...takeOver),
      await fresh.run([
        "restore",
        "scout",
        "--remote",
        old,
        "--recipient",
        key.recipient,
        ...takeOver,
      ]),
      await fresh.run([
        "restore",
        "--machine=old",
        `--backup=scout=${old}`,
        "--identity",
        key.file,
        ...takeOver,
      ]),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([1, 1, 1]);
    expect([agent.remote.head(), fs.existsSync(fresh.path("memory"))]).toEqual([tip, false]);
    expect(await agent.backup()).toMatchObject({ status: 0, commit: sealed.head() });
  });

  it("is left out of an owner's backups", async ({ onTestFinished }) => {
    const github = await startGitHub();
    onTestFinished(() => github.close());
    const [old, sealed] = ["acme/old", "acme/sealed"].map((name) => github.addRepo(name).remote);
    github.account("acme").type = "Organization";
    const agent = new TestAgent(undefined, old);
    await agent.backup();
    await agent.machine.add(
      "scout",
      "--encrypt",
      "--recipient",
      makeKey().recipient,
      "--remote",
      sealed!.dir,
    );
    const env = { MEMKEEP_GITHUB_API_URL: github.apiUrl, MEMKEEP_GITHUB_TOKEN: github.token };
    const { stdout } = await new TestMachine().must(["restore", "--owner", "acme"], { env });
    expect(stdout).toMatch(/acme\/old is left out[^]*1 backup\n +scout +acme\/sealed +encrypted/);
  });
});

describe("an encrypted agent", () => {
  it("takes no machine's own key for a recovery key", async () => {
    const { agent, remote, machine } = await encryptedAgent();
    const file = agent.statePath("age-key.txt");
    const sibling = /age1\w+/.exec(fs.readFileSync(file, "utf8"))![0];
    const added = await machine.run([
      "add",
      "other",
      ...TARGETS,
      "--remote",
      new TestRemote().dir,
      "--encrypt",
      "--recipient",
      sibling,
    ]);
    const restored = await restoreElsewhere(remote, file, "--take-over", ...NO_TRIGGERS);
    for (const { status, stderr } of [added, restored])
      expect([status, stderr]).toEqual([2, expect.stringMatching(/needs? a recovery key/)]);
  });

  it("tells of files that something else has pushed in the clear", async () => {
    const { agent, remote } = await encryptedAgent();
    remote.commit({ "memory/MEMORY.md": "By an old script.\n" });
    const notices = [
      {
        code: "commits-elsewhere",
        message: expect.stringContaining("1 file into the encrypted repo"),
      },
    ];
    expect(await agent.backup()).toMatchObject({ changed: false, notices });
    agent.write({ "memory/new.md": "New.\n" });
    await agent.backup();
    expect((await agent.backup()).notices).toEqual([]);
  });
});
