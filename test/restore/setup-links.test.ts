import fs from "node:fs";
import { expect, it } from "vitest";
import { TestRemote } from "../support/git.ts";
import { TestMachine } from "../support/machine.ts";
import { prose } from "../support/prose.ts";
import type { Files } from "../support/scratch.ts";
import {
  craft,
  filesIn,
  link,
  makeLink,
  manifest,
  NO_TRIGGERS,
  restoreFrom,
  TAKE_OVER,
  under,
  type Crafted,
} from "./support.ts";

const LINT = { "lint/SKILL.md": "Lint first.\n", "lint/run.sh": "make lint\n" };
const STORE = under(".agents/skills", LINT);
const RULE = { "CLAUDE.md": "Be brief.\n" };
const SHARED = "../.agents/skills";

async function backedUp(files: Files, links: Record<string, string> = {}) {
  const [old, remote] = [new TestMachine(), new TestRemote()];
  old.write({ ...under(".claude", RULE), ...files });
  for (const [name, to] of Object.entries(links)) makeLink(old, name, to.replace("~", old.home));
  await old.add("scout", "--setup", "--remote", remote.dir);
  await old.must(["backup", "scout"]);
  return { old, remote };
}

async function takeOver(remote: TestRemote, fresh = new TestMachine()) {
  const stored = remote.files();
  const { status, output } = await restoreFrom(remote, fresh, "--yes", ...TAKE_OVER);
  expect(status, output).toBe(0);
  const unmarked = JSON.stringify(remote.files()).replace(/\.restored-\w+/g, "");
  expect(JSON.parse(unmarked)).toMatchObject(stored);
  return { fresh, output };
}

it.each<[string, Files, Record<string, string>, Files]>([
  [
    "a skill",
    STORE,
    { ".claude/skills/lint": `../${SHARED}/lint` },
    { "skills/lint": `-> ../${SHARED}/lint` },
  ],
  [
    "all skills, by their whole path",
    STORE,
    { ".claude/skills": "~/.agents/skills" },
    { skills: `-> ${SHARED}` },
  ],
  [
    "a file",
    { ".codex/AGENTS.md": "A.\n" },
    { ".claude/AGENTS.md": "../.codex/AGENTS.md" },
    { "AGENTS.md": "-> ../.codex/AGENTS.md" },
  ],
  [
    "a skill whose store lay in a dotfiles repo",
    under("dot", LINT),
    { ".agents/skills": "../dot", ".claude/skills/lint": "~/.agents/skills/lint" },
    { "skills/lint": `-> ../${SHARED}/lint` },
  ],
  [
    "no skill whose store is not in the backup",
    under("dot", LINT),
    { ".claude/skills": "../dot" },
    under("skills", LINT),
  ],
])("brings back as a link %s", async (_, files, links, expected) => {
  const { fresh } = await takeOver((await backedUp(files, links)).remote);
  expect(filesIn(fresh, ".claude")).toEqual({ ...RULE, ...expected });
});

it("makes a link again whose store is still there, and fills a store whose link is", async () => {
  const { old } = await backedUp(STORE, { ".claude/skills/lint": `../${SHARED}/lint` });
  const read = () => [filesIn(old, ".claude"), filesIn(old, ".agents")];
  const before = read();
  old.write({ ".claude/skills": null });
  await old.must(["restore", "scout", "--only", "memory-claude-code/skills"]);
  expect(read()).toEqual(before);
  old.write({ ".agents/skills": null });
  await old.must(["restore", "scout"]);
  expect([read(), (await old.backup("scout")).changed]).toEqual([before, false]);
});

it.each<[string, Files]>([
  ["is yet to be made", {}],
  ["has other skills", { ".agents/skills/new/SKILL.md": "New.\n" }],
])("brings a machine back through a link to a store that %s", async (_, present) => {
  const workspace = { ".openclaw/agents/ops/workspace/MEMORY.md": "Check the disks.\n" };
  const own = { "deploy/SKILL.md": "On Tuesdays.\n" };
  const skills = under(".claude/skills", { ...LINT, ...own });
  const { old, remote } = await backedUp({ ...STORE, ...skills, ...workspace });
  const [ops, fresh] = [new TestRemote(), new TestMachine()];
  await old.add("ops", "--memory", "~/.openclaw/agents/ops/workspace", "--remote", ops.dir);
  await old.must(["backup", "ops"]);
  fresh.write(present);
  makeLink(fresh, ".claude/skills", SHARED);
  const backups = [`--backup=scout=${remote.dir}`, `--backup=ops=${ops.dir}`];
  await fresh.must([
    "restore",
    "--machine=old",
    ...backups,
    "--take-over",
    "--yes",
    ...NO_TRIGGERS,
  ]);
  expect(filesIn(fresh, ".claude")).toEqual({ ...RULE, skills: `-> ${SHARED}` });
  expect(filesIn(fresh, "")).toMatchObject({
    ...STORE,
    ...under(".agents/skills", own),
    ...present,
    ...workspace,
  });
});

it("merges once into a skill that both machines reach by two paths", async () => {
  const { remote } = await backedUp(STORE, { ".claude/skills": SHARED });
  const fresh = new TestMachine();
  fresh.write({ ".agents/skills/lint/SKILL.md": "Mine.\n" });
  makeLink(fresh, ".claude/skills", SHARED);
  const { status, stdout } = await restoreFrom(remote, fresh, "--yes", ...TAKE_OVER);
  const merged = { ...LINT, "lint/SKILL.md": "Lint first.\nMine.\n" };
  expect([status, stdout.includes("kept"), filesIn(fresh, ".agents/skills")]).toEqual([
    0,
    false,
    merged,
  ]);
  expect(remote.files()).toMatchObject(under("memory-claude-code/skills", merged));
});

it("names the version that this machine's link leaves no place for", async () => {
  const { remote } = await backedUp({ ...STORE, ".claude/skills/lint/SKILL.md": "Another.\n" });
  const fresh = new TestMachine();
  makeLink(fresh, ".claude/skills", SHARED);
  const { status, stdout } = await restoreFrom(remote, fresh, "--yes", ...TAKE_OVER);
  expect([status, filesIn(fresh, ".agents/skills")]).toEqual([3, LINT]);
  expect(stdout).toContain("left out memory-claude-code/skills/lint/SKILL.md (duplicate");
});

it("fills a linked dotfiles repo that is there, and makes none that is yet to be cloned", async () => {
  const { remote } = await backedUp(under(".claude/skills", LINT));
  const fresh = new TestMachine();
  makeLink(fresh, ".claude/skills", "../dot/skills");
  expect((await restoreFrom(remote, fresh, "--yes")).status).toBe(1);
  expect(fs.existsSync(fresh.path("dot"))).toBe(false);
  fs.mkdirSync(fresh.path("dot/skills"), { recursive: true });
  await takeOver(remote, fresh);
  expect(filesIn(fresh, "dot/skills")).toEqual(LINT);
});

it("switches no hook on through a link", async () => {
  const { old, remote } = await backedUp({ "dot/a.sh": "true\n" }, { ".claude/hooks": "../dot" });
  remote.commit({ "memory-claude-code/hooks/b.sh": "false\n" });
  await old.run(["pull", "scout", "--yes"]);
  expect(filesIn(old, "dot")).toEqual({ "a.sh": "true\n" });
  expect(Object.values(filesIn(old, ".claude"))).toContain("false\n");
});

it("brings back what was overwritten through a link into dotfiles, and keeps the link", async () => {
  const dot = { "a/RULES.md": prose("first", 40), "b/RULES.md": prose("second", 40) };
  const links = {
    ".claude/rules/a.md": "~/dot/a/RULES.md",
    ".claude/rules/b.md": "~/dot/b/RULES.md",
  };
  const { old, remote } = await backedUp(under("dot", dot), links);
  const [good, before] = [remote.head(), filesIn(old, ".claude")];
  for (const flags of [["--lost"], ["--only", "rules", "--at", good]]) {
    old.write({ "dot/a/RULES.md": "", "dot/b/RULES.md": "" });
    expect((await old.backup("scout")).status).toBe(3);
    await old.must(["restore", "scout", ...flags]);
    expect([filesIn(old, "dot"), filesIn(old, ".claude")]).toEqual([dot, before]);
    expect((await old.backup("scout")).status).toBe(0);
  }
});

it("fails, and names the link, where text that is asked for lies behind one that no backup reads", async () => {
  const [{ remote }, fresh] = [await backedUp({}), new TestMachine()];
  fresh.write({ "dot/CLAUDE.md": "Newer.\n" });
  makeLink(fresh, ".claude/CLAUDE.md", "../dot/CLAUDE.md");
  const { status, stdout } = await restoreFrom(remote, fresh, "--yes", "--overwrite");
  expect([status, filesIn(fresh, "dot")]).toEqual([1, { "CLAUDE.md": "Newer.\n" }]);
  expect(stdout).toContain("behind a link");
});

it("changes no hook through a link that leads to it under another name", async () => {
  const links = { ".claude/hooks": "../dot", ".claude/rules/a.md": "../hooks/a.sh" };
  const { old, remote } = await backedUp({ "dot/a.sh": "true\n" }, links);
  remote.commit({ "memory-claude-code/rules/a.md": "false\n" });
  expect((await old.run(["pull", "scout", "--yes"])).stdout).toContain("behind a link");
  expect(filesIn(old, "dot")).toEqual({ "a.sh": "true\n" });
});

const crafted = (entries: Crafted[], aliases: object[] = []) => {
  const sources = [
    { kind: "memory", name: "claude-code", path: "~/.claude", policy: "setup", aliases },
  ];
  return craft([manifest({ sources }), ["memory-claude-code", entries]]);
};

it("writes no setting through a link that an earlier restore made", async () => {
  const fresh = new TestMachine();
  await restoreFrom(crafted([link("skills", ".")]), fresh, "--yes");
  await restoreFrom(crafted([["skills", [["settings.json", "{}"]]]]), fresh, "--yes");
  expect(filesIn(fresh, ".claude")).toEqual({ skills: "-> ." });
});

it.each(["", "/skills", "/rules", "/hooks", "/rules/.."])(
  "keeps the copy where a manifest would link it to ~/.claude%s",
  async (to) => {
    const holding = (text: string): Crafted[] => [["a.md", text]];
    const remote = crafted(
      [...holding("A"), ["hooks", holding("A")], ["rules", holding("B")], ["skills", holding("A")]],
      [{ path: "memory-claude-code/skills", to: `memory-claude-code${to}` }],
    );
    const fresh = new TestMachine();
    await restoreFrom(remote, fresh, "--yes");
    expect(filesIn(fresh, ".claude")["skills/a.md"]).toBe("A");
  },
);

it("points out each restored file that names the old home", async () => {
  const { old, remote } = await backedUp({});
  old.write({
    ".claude/settings.json": JSON.stringify(
      { hooks: { command: old.path(".claude/hooks/a.sh") } },
      null,
      2,
    ),
    ".claude/hooks/a.sh": `cd ${old.home}-other/\ncd app${old.home}/\n`,
    ".claude/rules/style.md": `@${old.path("style.md")}\n`,
  });
  await old.must(["backup", "scout"]);
  old.write({ ".claude/rules": null });
  expect((await old.must(["restore", "scout"])).stdout).not.toContain("old home");
  const { fresh, output } = await takeOver(remote);
  const notes = output.split("\n").filter((line) => line.includes("old home"));
  expect(notes.map((line) => line.replace(/restored-\w+/, "restored").trim())).toEqual(
    ["rules/style.md:1", "settings.json.restored:3"].map(
      (place) =>
        `note ${fresh.path(".claude", place)} names the old home, ${old.home}. Change each such path to ${fresh.home}`,
    ),
  );
});
