import fs from "node:fs";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import type { Run } from "../../agent-runner/src/protocol/report.ts";
import { SLOW_SSH } from "../../scripts/bench/stand-ins.ts";
import { memoryOf } from "../restore/support.ts";
import { recoveryKey } from "../support/age.ts";
import { git, TestRemote } from "../support/git.ts";
import { FOURTEEN, Laptop } from "../support/laptop.ts";
import { readFiles } from "../support/scratch.ts";
import { startGitHubWithSsh } from "../support/sshd.ts";
import { KEYS, runInTerminal } from "../support/terminal.ts";

const QUIETLY = ["--yes", "--no-schedule", "--no-hook"];

const branchesOf = ({ dir }: TestRemote) =>
  git(dir, "for-each-ref", "--format=%(refname:short)").split("\n").filter(Boolean);

async function backUpAll(laptop: Laptop, flag = "--all"): Promise<Run[]> {
  const { stdout } = await laptop.run(["backup", flag, "--json"]);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function checkOut(laptop: Laptop, ...projects: string[]): void {
  for (const project of projects) {
    git(laptop.path("work", project), "init", "--quiet");
    git(
      laptop.path("work", project),
      "remote",
      "add",
      "origin",
      `git@127.0.0.1:acme/${project}.git`,
    );
  }
}

describe("on GitHub", () => {
  let host: Awaited<ReturnType<typeof startGitHubWithSsh>>;
  beforeEach(async () => void (host = await startGitHubWithSsh()));
  afterEach(() => host.close());

  const common = () => host.github.findRepo("acme/memkeep-agents")!;

  function laptopWith(projects: string[], { name = "laptop", token = host.github.token } = {}) {
    const laptop = new Laptop(projects, name);
    laptop.env.MEMKEEP_GITHUB_API_URL = host.github.apiUrl;
    if (token) laptop.write({ ".gh-token": `${token}\n` });
    return laptop;
  }

  it("takes 14 memory folders to verified in three answers, a fifteenth after its first turn, and tells of a broken key once", async () => {
    const laptop = laptopWith(FOURTEEN, { token: "" });
    const { status, screen } = await runInTerminal(
      laptop,
      ["init"],
      [
        ["GitHub token", host.github.token + KEYS.enter],
        ["Upload these files?", KEYS.down + KEYS.down + KEYS.enter],
        ["Type or paste it back", (shown) => /AGE-SECRET-KEY-\w+/.exec(shown)![0] + KEYS.enter],
      ],
    );
    expect(status, screen).toBe(0);
    expect(screen).toContain(`${host.github.origin}/settings/tokens/new?scopes=repo`);
    expect(screen).toContain("14 of 14 agents backed up and verified.");
    expect(host.github.repos()).toMatchObject([{ visibility: "private", keys: [{}] }]);
    const { remote } = common();
    expect(branchesOf(remote)).toEqual([
      ...FOURTEEN.map((name) => `agents/${name}`).sort(),
      "main",
    ]);
    expect(Object.keys(remote.files())).toEqual(["README.md"]);
    // One timer and one watch, each with its service.
    expect(fs.readdirSync(laptop.path(".config/systemd/user"))).toHaveLength(4);
    expect(JSON.stringify(readFiles(laptop.home))).not.toContain(host.github.token);

    laptop.startProject("fifteenth");
    const input = JSON.stringify({ cwd: laptop.path("work/fifteenth") });
    await laptop.start(["hook", "end", "--tool", "claude-code"], { input }).finished;
    await expect.poll(() => laptop.listProcesses(), { timeout: 60_000 }).toEqual([]);
    await expect.poll(() => branchesOf(remote), { timeout: 60_000 }).toContain("agents/fifteenth");
    expect((await laptop.must(["log", "fifteenth", "--json"])).stdout).toContain("agent-added");
    expect(remote.holds("Tabs break")).toBe(false);

    laptop.write({ ".desktop": "" });
    const round = () => laptop.run(["backup", "--trigger", "timer", "--round"]);
    const told = () => fs.readFileSync(laptop.path(".desktop"), "utf8").trim().split("\n");
    host.github.revokeToken(host.github.token);
    for (let turn = 0; turn < 2; turn += 1) expect((await round()).status).toBe(1);
    expect(told()).toEqual([expect.stringMatching(/and 12 more is failing.*memkeep rekey --all/)]);
    const atStart = await laptop.must(["hook", "start", "--tool", "claude-code"], { input });
    expect(JSON.parse(atStart.stdout).systemMessage).toMatch(/^.*memkeep rekey --all.*$/);
    await laptop.must(["rekey", "--all"], {
      env: { MEMKEEP_GITHUB_TOKEN: host.github.issueToken() },
    });
    expect((await round()).status).toBe(0);
    expect(told().slice(1)).toEqual([expect.stringContaining("a trouble has ended")]);
    expect((await laptop.must([])).stdout).toMatch(/^Safe\. 15 of 15 agents/);

    await laptop.must(["uninstall"]);
    expect(fs.readdirSync(laptop.path(".config/systemd/user"))).toEqual([]);
  }, 240_000);

  it("says what is wrong before it uploads anything, and finishes the job when run again", async () => {
    const { github } = host;
    const laptop = laptopWith(["api"]);
    const init = (flags: string[] = [], env = {}) =>
      laptop.run(["init", ...QUIETLY, ...flags], { env });
    const open = github.addRepo("acme/open", { visibility: "public" });
    const code = github.addRepo("acme/code");
    code.remote.commit({ "main.c": "int main;\n" });
    const mend = github.outage("drop");
    expect((await init()).stderr).toContain("github-unreachable");
    mend();
    const weak = { MEMKEEP_GITHUB_TOKEN: github.issueToken({ lacks: ["administration"] }) };
    expect((await init([], weak)).stderr).toMatch(/refused to create[^]*Administration: write/);
    expect((await init(["--create", "acme/open"])).stderr).toContain("remote-exposed");
    expect((await init(["--create", "acme/code"])).stderr).toContain("remote-foreign");
    expect((await laptop.run(["init"])).stderr).toContain("add --yes");
    expect([open, code].map(({ keys, remote }) => [keys, branchesOf(remote)])).toEqual([
      [[], []],
      [[], ["main"]],
    ]);
    expect(github.repos()).toHaveLength(2);

    github.outage("drop", { only: /\/keys/, times: 1 });
    expect([(await init()).status, laptop.agents()]).toEqual([1, []]);
    for (let turn = 0; turn < 2; turn += 1)
      expect((await init()).stdout).toContain("1 of 1 agent backed up");
    expect([common().keys.length, branchesOf(common().remote)]).toEqual([
      1,
      ["agents/api", "main"],
    ]);
  });

  it("tells a second machine how to join or restore, and keeps its namesake apart", async () => {
    await laptopWith(["api", "web"]).must(["init", ...QUIETLY]);
    const desk = laptopWith(["api"], { name: "desk" });
    const { stdout } = await desk.must(["init", ...QUIETLY]);
    expect(stdout).toContain("memkeep invite --all --name desk");
    expect(desk.agents()).toEqual(["api-desk"]);

    const fresh = laptopWith([], { name: "fresh" });
    fresh.write({ "work/api/README.md": "Code.\n", "work/web/README.md": "Code.\n" });
    await fresh.must([.../memkeep (restore .*)/.exec(stdout)![1].split(" "), ...QUIETLY]);
    expect(readFiles(fresh.path(fresh.memoryOf("web")))["MEMORY.md"]).toContain("of web.");
    expect([fresh.agents(), common().keys.length]).toEqual([["api", "web"], 3]);
  });

  it("gives a member of all agents one key, and moves an agent out before a guest gets any", async () => {
    const laptop = laptopWith(["api", "web"]);
    checkOut(laptop, "api", "web");
    await laptop.must(["init", ...QUIETLY]);
    const some = await laptop.run(["invite", "api", "--name", "desk"]);
    expect([some.status, some.stdout]).toEqual([2, ""]);
    expect(some.stderr).toContain("memkeep add api --create acme");

    const desk = laptopWith(["api", "web"], { name: "desk" });
    checkOut(desk, "api", "web");
    const MEMKEEP_INVITE = (await laptop.must(["invite", "--all", "--name", "desk"])).stdout;
    expect(common().keys).toHaveLength(2);
    await desk.must(["join", ...QUIETLY], { env: { MEMKEEP_INVITE } });
    expect(await backUpAll(desk)).toMatchObject([{ outcome: "verified" }, { outcome: "verified" }]);
    await laptop.must(["members", "web", "--remove", "desk"]);
    expect(common().keys).toHaveLength(1);
    expect((await laptop.must(["members", "api"])).stdout).not.toContain("desk");

    const before = git(common().remote.dir, "rev-parse", "agents/api");
    const { status, screen } = await runInTerminal(
      laptop,
      ["invite", "api", "--name", "ci", "--guest"],
      [["The repo of api is for several agents", KEYS.down + KEYS.enter]],
    );
    expect(status, screen).toBe(0);
    const own = host.github.findRepo("acme/memkeep-api")!;
    expect([own.keys.length, common().keys.length]).toEqual([2, 1]);
    expect(own.remote.commits()).toContain(before);
    expect(git(common().remote.dir, "rev-list", "--count", "agents/api")).toBe("1");
    await laptop.must(["invite", "web", "--name", "ci", "--guest", "--yes"]);
    expect(host.github.findRepo("acme/memkeep-web")!.keys).toHaveLength(2);
    expect((await backUpAll(laptop)).map(({ outcome }) => outcome)).toEqual([
      "verified",
      "verified",
    ]);
  });

  it.each([
    ["one key", ["init"]],
    ["a key each", ["add", "--all", "--create", "acme"]],
  ])("tells of a deleted token once, with one remedy, to agents that have %s", async (_, args) => {
    const laptop = laptopWith(["api", "docs", "web"]);
    expect((await laptop.must([...args, ...QUIETLY])).stdout).toContain("keep that token");
    const keys = () => host.github.repos().flatMap((repo) => repo.keys).length;
    const before = keys();
    host.github.revokeToken(host.github.token);
    const { status, output } = await laptop.run(["backup", "--all"]);
    expect([status, output.trim().split("\n")]).toEqual([
      1,
      [
        expect.stringMatching(/^api, docs, web failed +remote-auth/),
        expect.stringContaining("Run: memkeep rekey --all && memkeep backup --all"),
      ],
    ]);
    laptop.write({ ".gh-token": host.github.issueToken() });
    for (const verb of ["rekey", "backup"]) await laptop.must([verb, "--all"]);
    expect(keys()).toBe(before);
  });

  it("says once that GitHub makes no more repos, and asks for no more", async () => {
    const laptop = laptopWith(["a", "b", "c", "d"]);
    host.github.creationsLeft = 1;
    const { status, stdout } = await laptop.run(["add", "--all", "--create", "acme", ...QUIETLY]);
    expect([status, laptop.agents(), host.github.creationsLeft]).toEqual([1, ["a"], -1]);
    expect(stdout.match(/Run this again in an hour/g)).toHaveLength(1);
    expect(stdout).toMatch(/^d +failed +as for b$/m);
    expect(stdout).not.toMatch(/[{}]|Check the name and the token/);
  });

  it("gives the second person's api a repo of its own", async () => {
    const addAll = ["add", "--all", "--create", "acme", ...QUIETLY];
    await laptopWith(["api"]).must(addAll);
    const second = laptopWith(["api"], { name: "desk" });
    expect((await second.must(addAll)).output).not.toContain("take-over");
    expect(second.agents()).toEqual(["api-desk"]);
  });
});

describe("with a repo of the owner's", () => {
  async function covered(projects: string[], ...flags: string[]) {
    const [laptop, remote] = [new Laptop(projects), new TestRemote({ branch: "main" })];
    laptop.write(SLOW_SSH);
    await laptop.must(["init", "--remote", `127.0.0.1:${remote.dir}`, "--yes", ...flags]);
    return { laptop, remote };
  }

  it("looks at the remote once for an idle round, and gives each agent its own outcome", async () => {
    const { laptop, remote } = await covered(["api", "docs", "web"]);
    const round = async () => {
      laptop.write({ connections: "" });
      const runs = await backUpAll(laptop, "--round");
      const connections = fs.statSync(laptop.path("connections")).size;
      return {
        connections,
        ends: runs.map((run) => run.failure?.code ?? run.notices[0]?.code ?? run.outcome),
      };
    };
    expect(await round()).toEqual({ connections: 1, ends: ["verified", "verified", "verified"] });
    laptop.write({ offline: "" });
    expect(await round()).toEqual({ connections: 1, ends: Array(3).fill("remote-unreachable") });
    laptop.write({ offline: null });

    git(remote.dir, "update-ref", "-d", "refs/heads/agents/docs");
    fs.appendFileSync(laptop.configPath("api"), "typo = 1\n");
    expect((await round()).ends).toEqual(["config-invalid", "history-rewound", "verified"]);
    expect(branchesOf(remote)).toEqual(["agents/api", "agents/docs", "agents/web", "main"]);
    expect(laptop.agents()).toEqual(["api", "docs", "web"]);
  });

  it("covers a new project at the next run, under a name that is free, and leaves a removed one out", async () => {
    const { laptop, remote } = await covered(["api", "old"]);
    await laptop.must(["remove", "old"]);
    git(remote.dir, "branch", "agents/web", "main");
    laptop.startProject("web");
    expect(await backUpAll(laptop, "--round")).toMatchObject([
      { agent: "api" },
      { agent: "web-laptop", outcome: "verified", notices: [{ code: "agent-added" }] },
    ]);
    expect((await laptop.backup("web-laptop")).notices).toEqual([]);
    expect((await laptop.must(["init", "--yes"])).stdout).toMatch(/stays out.*: old/);
    expect(laptop.agents()).toEqual(["api", "web-laptop"]);
    await laptop.must(["uninstall"]);
    expect(fs.readdirSync(laptop.path(".config/systemd/user"))).toEqual([]);
  });

  it("leaves a removed project out under a new name, and in a new clone", async () => {
    const { laptop } = await covered(["api", "hr", "pay"], "--no-schedule", "--no-hook");
    checkOut(laptop, "pay");
    for (const name of ["hr", "pay"]) await laptop.must(["remove", name]);
    fs.renameSync(laptop.path("work/hr"), laptop.path("work/people"));
    for (const name of ["people", "wages", "web"]) laptop.startProject(name);
    fs.cpSync(laptop.path("work/pay/.git"), laptop.path("work/wages/.git"), { recursive: true });
    await laptop.must(["backup", "--all"]);
    expect(laptop.agents()).toEqual(["api", "web"]);
  });

  it("keeps a removed project out on the next machine too, and names one that has moved", async () => {
    const { laptop, remote } = await covered(["api", "hr", "crm"], "--no-schedule", "--no-hook");
    await laptop.must(["remove", "hr"]);
    const own = new TestRemote();
    await laptop.add("crm", "--remote", own.dir);
    const fresh = new Laptop([], "fresh");
    const offered = async (...args: string[]) => {
      const { stdout } = await fresh.run(args);
      const command = [...stdout.matchAll(/memkeep restore .*/g)].at(-1)![0];
      return `${command.replace("memkeep", "").replaceAll("'", "")} ${QUIETLY.join(" ")}`
        .trim()
        .split(" ");
    };
    const line = await offered("init", "--remote", remote.dir, "--dry-run");
    const { status, stdout } = await fresh.run(line);
    expect([status, fresh.agents()]).toEqual([1, ["api"]]);
    expect(stdout).toMatch(/hr was removed, and stays out[^]*It has moved to/);
    await fresh.must(await offered(...line));
    expect((await fresh.must(line)).stdout).toContain("2 of 2 agents");

    fresh.startProject("hr");
    const again = await fresh.must(["init", "--remote", remote.dir, ...QUIETLY]);
    expect(fresh.agents()).toEqual(["api", "crm"]);
    expect(again.stdout).not.toMatch(/agents? of .*crm/);
  });

  it.each(["before init", "after init"])(
    "uploads no project that another machine removed or encrypted, if it is begun %s",
    async (when) => {
      const { laptop, remote } = await covered(["api", "hr", "crm"], "--no-schedule", "--no-hook");
      await laptop.must(["remove", "hr"]);
      const keys = ["--encrypt", "--recipient", recoveryKey().recipient];
      await laptop.add("crm", "--remote", new TestRemote().dir, ...keys);
      const fresh = new Laptop([], "fresh");
      const begin = () => ["api", "hr", "crm"].forEach((name) => fresh.startProject(name));
      if (when === "before init") begin();
      await fresh.must(["init", "--remote", remote.dir, ...QUIETLY]);
      begin();
      await backUpAll(fresh);
      expect(fresh.agents()).toEqual(["api-fresh"]);
      expect(await fresh.run(["status", "--check"])).toMatchObject({
        status: 3,
        stdout: expect.stringContaining("No backup covers the memory of ~/work/crm, ~/work/hr."),
      });
    },
  );

  it("goes on in the repo that the machine's agents were restored from", async () => {
    const [remote, fresh] = [new TestRemote({ branch: "main" }), new Laptop([], "fresh")];
    await new Laptop(["api"]).must(["init", "--remote", remote.dir, ...QUIETLY]);
    expect((await fresh.run(["init", ...QUIETLY])).stderr).toContain("give init --remote URL");
    fresh.write({ "work/api/README.md": "Code.\n" });
    const from = ["--remote", `${remote.dir}#branch=agents/api`, "--project", "work/api"];
    await fresh.must(["restore", "api", ...from, "--take-over", ...QUIETLY]);
    fresh.startProject("web");
    await fresh.must(["init", ...QUIETLY]);
    expect(branchesOf(remote)).toEqual(["agents/api", "agents/web", "main"]);
  });

  it("lets a restore replace the agents that it made first on the new machine", async () => {
    const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook");
    const fresh = new Laptop(["api"], "fresh");
    for (const [index, machine] of [laptop, fresh].entries())
      machine.write({
        ".claude/CLAUDE.md": "Be brief.\n",
        [`${memoryOf(machine, "work/api")}/MEMORY.md`]: `- [Note](${index}.md)\n`,
      });
    await laptop.must(["backup", "--all"]);
    const { stdout } = await fresh.must(["init", "--remote", remote.dir, ...QUIETLY]);
    await fresh.must([
      .../memkeep (restore .*)/.exec(stdout)![1]!.replaceAll("'", "").split(" "),
      ...QUIETLY,
    ]);
    expect(fresh.agents()).toEqual(laptop.agents());
    const index = git(remote.dir, "show", "agents/api:memory/MEMORY.md");
    expect([index.includes("0.md"), index.includes("1.md")]).toEqual([true, true]);
  });

  it("gives the restored agent the rules and sources of the one that it replaces, and spares another of that project", async () => {
    const { remote } = await covered(["api"], "--no-schedule", "--no-hook");
    const fresh = new Laptop(["api"], "fresh");
    fresh.write({ "work/api/TODO.md": "- [ ] Ship it\n", "research/r.md": "A finding.\n" });
    const { stdout } = await fresh.must(["init", "--remote", remote.dir, ...QUIETLY]);
    await fresh.add("api-fresh", "--exclude", "memory/customers.md");
    const research = ["--project", "work/api", "--memory", "research", "--remote", remote.dir];
    await fresh.add("research", ...research, "--branch", "agents/research");
    fresh.write({ [`${fresh.memoryOf("api")}/customers.md`]: "Who owes what.\n" });
    const restore = /memkeep (restore .*)/.exec(stdout)![1]!.replaceAll("'", "").split(" ");
    await fresh.must([...restore, ...QUIETLY]);
    expect(fresh.agents()).toEqual(["api", "research"]);
    const stored = git(remote.dir, "ls-tree", "-r", "--name-only", "agents/api").split("\n");
    expect(stored).toContain("TODO.md");
    expect(git(remote.dir, "log", "--all", "--name-only")).not.toContain("customers.md");
  });

  it("shares every agent but the set-up, and joins by a late origin or by name", async () => {
    const { laptop } = await covered(["api", "docs", "web"], "--no-schedule", "--no-hook");
    const desk = new Laptop([], "desk");
    desk.write(SLOW_SSH);
    for (const name of ["api", "manual", "web"])
      desk.write({ [`work/${name}/README.md`]: "Code.\n" });
    for (const machine of [laptop, desk]) checkOut(machine, "api");
    laptop.write({ ".claude/CLAUDE.md": "Be brief.\n" });
    await laptop.must(["backup", "--all"]);
    const { stdout, stderr } = await laptop.must(["invite", "--all", "--name", "desk"]);
    expect(stderr).toContain("set-up, and is shared only if you name it");
    const joined = await desk.run(["join", ...QUIETLY], { env: { MEMKEEP_INVITE: stdout } });
    expect(joined.stdout).toContain("memkeep join docs --project DIR");
    await desk.must(["join", "docs", "--project", "~/work/manual", ...QUIETLY]);
    expect(desk.agents()).toEqual(["api", "docs"]);

    laptop.startProject("shop");
    await laptop.must(["backup", "--all"]);
    await laptop.must(["invite", "shop", "--name", "desk"]);
  });

  it("keeps what was excluded out of a second checkout, and of an agent that is added again", async () => {
    const { laptop, remote } = await covered(["web"], "--no-schedule", "--no-hook");
    checkOut(laptop, "web");
    await laptop.add("web", "--exclude", "private.md");
    await laptop.backup("web");
    laptop.startProject("copy");
    fs.cpSync(laptop.path("work/web/.git"), laptop.path("work/copy/.git"), { recursive: true });
    for (const name of ["web", "copy"])
      laptop.write({ [`${laptop.memoryOf(name)}/private.md`]: "Who owes what.\n" });
    await backUpAll(laptop);
    await laptop.must(["remove", "web"]);
    const place = `127.0.0.1:${remote.dir}#branch=agents/web`;
    await laptop.add("web", "--project", "work/web", "--remote", place);
    expect(await backUpAll(laptop)).toMatchObject([
      { outcome: "verified" },
      { outcome: "verified" },
    ]);
    expect(git(remote.dir, "log", "--all", "--name-only")).not.toContain("private.md");
  });

  it("joins a project that was removed here only once it is named, and invites to new agents later", async () => {
    const { laptop, remote } = await covered(["api", "web"], "--no-schedule", "--no-hook");
    const { laptop: desk } = await covered(["api", "web"], "--no-schedule", "--no-hook");
    for (const machine of [laptop, desk]) {
      checkOut(machine, "api", "web");
      await machine.must(["backup", "--all"]);
    }
    await desk.must(["remove", "web"]);
    desk.write({ [`${desk.memoryOf("web")}/private.md`]: "Who owes what.\n" });
    const { stdout } = await laptop.must(["invite", "--all", "--name", "desk"]);
    const joined = await desk.run(["join", ...QUIETLY], { env: { MEMKEEP_INVITE: stdout } });
    expect(joined.stdout).toContain("web waits, because its project is one that you left out");
    await backUpAll(desk);
    expect(git(remote.dir, "log", "--all", "--name-only")).not.toContain("private.md");
    expect((await desk.must(["status"])).stdout).toContain("memkeep join web --project DIR");
    await desk.must(["join", "web", "--project", "work/web", ...QUIETLY]);
    expect(desk.agents()).toEqual(["api", "web"]);

    laptop.startProject("shop");
    await backUpAll(laptop);
    const later = await laptop.must(["invite", "--all", "--name", "desk"]);
    expect(later.stderr).toContain("This invites desk to shop.");
  });

  it("names, when a project moves, only the files that no snapshot has", async () => {
    const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook");
    const old = laptop.memoryOf("api");
    await laptop.add("api", "--exclude", "private.md");
    laptop.write({ [`${old}/private.md`]: "Who owes what.\n" });
    await laptop.backup("api");
    const clone = laptop.path("clone");
    git(laptop.home, "clone", "--quiet", "--branch", "agents/api", remote.dir, clone);
    fs.appendFileSync(`${clone}/memory/note-0.md`, "Learned elsewhere.\n");
    git(clone, "commit", "--quiet", "--all", "--message", "Edit");
    git(clone, "push", "--quiet");
    fs.renameSync(laptop.path("work/api"), laptop.path("work/core"));
    const { stdout } = await laptop.must(["restore", "api", "--project", "work/core"]);
    expect(stdout).toContain(`${old}/private.md is skipped by a rule`);
    expect(stdout).not.toContain("is not in the backup");
  });

  it("takes in a board that a project gets later, once", async () => {
    const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook");
    laptop.write({ "work/api/TODO.md": "- [ ] Ship it\n" });
    expect(await laptop.backup("api")).toMatchObject({
      outcome: "verified",
      notices: [{ code: "source-added", path: laptop.path("work/api/TODO.md") }],
    });
    expect(git(remote.dir, "show", "agents/api:TODO.md")).toContain("Ship it");
    const read = () => fs.readFileSync(laptop.configPath("api"), "utf8");
    fs.writeFileSync(laptop.configPath("api"), read().replace(/^tracker.*\n/m, ""));
    await laptop.backup("api");
    expect(read()).not.toContain("TODO.md");
  });

  it("keeps plans out of a plain set-up once another machine has encrypted their project", async () => {
    const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook");
    const desk = new Laptop(["api"], "desk");
    desk.write({ ...SLOW_SSH, ".claude/CLAUDE.md": "Be brief.\n" });
    const { stdout } = await laptop.must(["invite", "--all", "--name", "desk"]);
    const join = ["join", "--project", "work/api", ...QUIETLY];
    await desk.must(join, { env: { MEMKEEP_INVITE: stdout } });
    await desk.must(["init", "--remote", remote.dir, ...QUIETLY]);
    const keys = ["--encrypt", "--recipient", recoveryKey().recipient];
    await laptop.add("api", "--remote", new TestRemote().dir, ...keys);
    expect((await desk.backup("api")).failure?.code).toBe("agent-moved");
    desk.write({ ".claude/plans/refund.md": "Whom to refund.\n" });
    expect(await backUpAll(desk)).toMatchObject([
      { failure: { code: "agent-moved" } },
      { outcome: "verified" },
    ]);
    expect(git(remote.dir, "log", "--all", "--name-only")).not.toContain("refund.md");
  });

  it("keeps plans out of a plain set-up that is restored before it knew of the encryption", async () => {
    const laptop = new Laptop(["api"], "laptop");
    const [remote, fresh] = [new TestRemote(), new Laptop([], "fresh")];
    laptop.write({ ".claude/CLAUDE.md": "Be brief.\n" });
    await laptop.must(["init", "--remote", remote.dir, ...QUIETLY]);
    const keys = ["--encrypt", "--recipient", recoveryKey().recipient];
    await laptop.add("api", "--remote", new TestRemote().dir, ...keys);
    const backups = laptop
      .agents()
      .map((name) => `--backup=${name}=${remote.dir}#branch=agents/${name}`);
    await fresh.run(["restore", "--machine", "laptop", ...backups, "--take-over", ...QUIETLY]);
    fresh.write({ ".claude/plans/refund.md": "Whom to refund.\n" });
    expect(await backUpAll(fresh)).toMatchObject([{ skipped: [{ reason: "encrypted" }] }]);
  });

  it.each(["a restore of its notes", "a join that waits", "another clone"])(
    "adds no plain agent for an encrypted project, after %s",
    async (way) => {
      const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook", "--plain");
      const [key, own] = [recoveryKey(), new TestRemote()];
      const first = way === "another clone" ? laptop : new Laptop([], "desk");
      first.startProject("crm");
      if (way === "another clone") checkOut(first, "crm");
      const flags = ["--remote", own.dir, "--encrypt", "--recipient", key.recipient];
      await first.add("crm", "--project", "work/crm", ...flags);
      await first.backup("crm");
      if (way === "a join that waits") {
        const { stdout } = await first.must(["invite", "crm", "--name", "laptop"]);
        await laptop.run(["join", ...QUIETLY], { env: { MEMKEEP_INVITE: stdout } });
        laptop.startProject("crm");
      } else if (way === "another clone") {
        laptop.startProject("hotfix");
        fs.cpSync(laptop.path("work/crm/.git"), laptop.path("work/hotfix/.git"), {
          recursive: true,
        });
      } else {
        laptop.write({ "work/crm/README.md": "Code.\n" });
        const from = ["--remote", own.dir, "--identity", key.file];
        await laptop.must(["restore", "crm", ...from, "--project", "work/crm"]);
      }
      await laptop.must(["backup", "--all"]);
      expect(branchesOf(remote)).toEqual(["agents/api", "main"]);
      expect((await laptop.run([])).stdout).toContain("No backup covers the memory of ~/work/");
    },
  );

  it("follows an origin that is set late or changed, until the owner takes it out", async () => {
    const { laptop } = await covered(["api"], "--no-schedule", "--no-hook");
    const read = () => fs.readFileSync(laptop.configPath("api"), "utf8");
    checkOut(laptop, "api");
    await laptop.backup("api");
    expect(read()).toContain("acme/api.git");
    git(laptop.path("work/api"), "remote", "set-url", "origin", "git@127.0.0.1:acme/core.git");
    await laptop.backup("api");
    expect(read()).toContain("acme/core.git");
    fs.writeFileSync(laptop.configPath("api"), read().replace(/^code_repo.*\n/m, ""));
    await laptop.backup("api");
    expect(read()).not.toContain("code_repo");
  });

  it("names the agents that stay plain when it is run again to encrypt", async () => {
    const { laptop, remote } = await covered(["api"], "--no-schedule", "--no-hook");
    laptop.startProject("web");
    const { stdout } = await laptop.must([
      "init",
      "--recipient",
      recoveryKey().recipient,
      ...QUIETLY,
    ]);
    expect(stdout.match(/\S+ was added before/g)).toEqual(["api was added before"]);
    expect([remote.holds("parser of api"), remote.holds("parser of web")]).toEqual([true, false]);
  });

  it("takes the repo as a whole for no agent's backup", async () => {
    const { remote } = await covered(["api"], "--no-schedule", "--no-hook");
    const other = new Laptop(["web"]);
    for (const verb of ["add", "restore"]) {
      const { status, stderr } = await other.run([
        verb,
        "web",
        "--project",
        "work/web",
        "--remote",
        remote.dir,
      ]);
      expect([status, stderr]).toEqual([1, expect.stringContaining("#branch=agents/NAME")]);
    }
  });

  it("shares on branches, and makes no new agent of a project that a shared one waits for", async () => {
    const [laptop, desk, remote] = [
      new Laptop(["api"]),
      new Laptop([], "desk"),
      new TestRemote({ branch: "main" }),
    ];
    checkOut(laptop, "api");
    for (const machine of [laptop, desk])
      await machine.must(["init", "--remote", remote.dir, ...QUIETLY]);
    const MEMKEEP_INVITE = (await laptop.must(["invite", "--all", "--name", "desk"])).stdout;
    await desk.run(["join", ...QUIETLY], { env: { MEMKEEP_INVITE } });
    desk.write({
      "work/api/README.md": "Code.\n",
      [`${desk.memoryOf("api")}/desk.md`]: "Learned at the desk.\n",
    });
    checkOut(desk, "api");
    expect(await backUpAll(desk)).toMatchObject([{ agent: "api", outcome: "verified" }]);
    await laptop.must(["backup", "api"]);
    expect(readFiles(laptop.path(laptop.memoryOf("api")))["desk.md"]).toBe(
      "Learned at the desk.\n",
    );
  });
});
