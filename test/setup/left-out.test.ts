/** What the owner leaves out, by every route that could take it in. And what must not be missed. */
import fs from "node:fs";
import { expect, it } from "vitest";
import { git, TestRemote } from "../support/git.ts";
import { Laptop } from "../support/laptop.ts";

const QUIETLY = ["--yes", "--no-schedule", "--no-hook"];

async function covered(projects: string[], prepare?: (laptop: Laptop) => unknown) {
  const [laptop, remote] = [new Laptop(projects, "laptop"), new TestRemote()];
  await prepare?.(laptop);
  await laptop.must(["init", "--remote", remote.dir, ...QUIETLY]);
  const stored = () => git(remote.dir, "log", "--all", "--patch");
  return { laptop, remote, stored };
}

const leaveOut = (laptop: Laptop, dir: string) => laptop.must(["discover", "--leave-out", dir]);

const workIn = (laptop: Laptop, dirs: string[], settings = {}) =>
  laptop.write({
    ".claude.json": JSON.stringify({
      projects: Object.fromEntries(dirs.map((dir) => [laptop.path(dir), settings])),
    }),
  });

it("covers nothing in a folder that was left out, until add names it", async () => {
  const { laptop } = await covered(["api"]);
  laptop.write({ "work/clients/README.md": "Theirs.\n" });
  for (const dir of ["work", "work/api", "work/typo", ""])
    expect((await laptop.run(["discover", "--leave-out", dir])).status).toBe(2);
  await leaveOut(laptop, "work/clients");
  fs.renameSync(laptop.path("work/clients"), laptop.path("work/firms"));
  for (const name of ["firms/bank", "firms/shop", "web"]) laptop.startProject(name);
  await laptop.must(["backup", "--all"]);
  // Its memory outlives it.
  laptop.write({ "work/firms/shop": null });
  await laptop.must(["backup", "--all"]);
  await laptop.must(["add", "--all", "--remote", `${laptop.home}/{agent}`, ...QUIETLY]);
  expect(laptop.agents()).toEqual(["api", "web"]);
  expect((await laptop.must([])).stdout).toMatch(/^Safe[^]*You left out .*firms\/bank/);
  laptop.write({ "work/firms/bank/CLAUDE.local.md": "Wanted.\n" });
  const own = new TestRemote();
  await laptop.add("bank", "--project", "work/firms/bank", "--remote", own.dir);
  expect([(await laptop.backup("bank")).outcome, own.holds("Wanted")]).toEqual(["verified", true]);
});

it("keeps a left-out project's plans and settings out of the set-up, and all of it out on the next machine", async () => {
  const { laptop, remote, stored } = await covered(["api", "clients/acme"], async (machine) => {
    workIn(machine, ["work/clients/acme"], { mcpServers: { ledger: { command: "serve" } } });
    machine.write({
      ".claude/CLAUDE.md": "Be brief.\n",
      ".claude/plans/a.md": "Call the debtors.\n",
    });
    await leaveOut(machine, "work/clients");
  });
  expect(stored()).toContain("Be brief");
  const next = new Laptop([], "next");
  const backups = laptop
    .agents()
    .map((name) => `--backup=${name}=${remote.dir}#branch=agents/${name}`);
  await next.must(["restore", "--machine", "laptop", ...backups, "--take-over", ...QUIETLY]);
  next.startProject("clients/acme");
  next.write({ ".claude/plans/b.md": "Call the debtors again.\n" });
  await next.must(["init", ...QUIETLY]);
  expect(stored()).not.toMatch(/debtors|ledger|clients|acme/);
});

it("takes in nothing below a folder that was left out", async () => {
  const { laptop, stored } = await covered(["api"]);
  laptop.write({ "work/api/.claude/agent-memory-local/.keep": "" });
  await leaveOut(laptop, "work/api/.claude/agent-memory-local");
  laptop.write({
    "work/api/.claude/agent-memory-local/sales/MEMORY.md": "Private.\n",
    "work/api/.claude/agent-memory/lint/MEMORY.md": "Wanted.\n",
  });
  await laptop.must(["backup", "--all"]);
  expect(stored().match(/Private|Wanted/g)).toEqual(["Wanted"]);
});

it("misses another project at the path of one that was removed", async () => {
  const { laptop } = await covered(["api", "demo"]);
  await laptop.must(["remove", "demo"]);
  await laptop.must([]);
  fs.renameSync(laptop.path("work/demo"), laptop.path("old"));
  laptop.startProject("demo");
  expect(await laptop.run([])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("No backup covers the memory of ~/work/demo"),
  });
});

it("keeps a removed agent's excludes for its project, under other names", async () => {
  const [laptop, own] = [new Laptop(["api"], "laptop"), new TestRemote()];
  const project = ["--project", "work/api"];
  const named = ["--memory", "~/other", "--memory", `old=${laptop.memoryOf("api")}`];
  laptop.write({ "other/a.md": "Other.\n" });
  const exclude = ["--exclude", "/memory-old/note-0.md"];
  await laptop.add("api", ...project, ...named, ...exclude, "--remote", new TestRemote().dir);
  await laptop.must(["remove", "api"]);
  await laptop.add("backend", ...project, "--remote", own.dir);
  await laptop.backup("backend");
  expect([own.holds("Rule 0"), own.holds("Rule 1")]).toEqual([false, true]);
});

it("covers a project that has a board or a private file before it has a note", async () => {
  const { laptop, remote } = await covered(["api"], (machine) => {
    workIn(machine, ["work/api", "work/web", "work/theirs", "work/web/pkg"]);
    machine.write({
      "work/web/TODO.md": "- [ ] Mine\n",
      "work/web/pkg/CLAUDE.local.md": "Inner.\n",
      "work/theirs/TODO.md": "- [ ] In their git\n",
    });
    for (const dir of ["work/web", "work/theirs"]) git(machine.path(dir), "init", "--quiet");
    git(machine.path("work/theirs"), "add", ".");
  });
  expect(laptop.agents()).toEqual(["api", "web"]);
  laptop.startProject("web");
  expect((await laptop.backup("web")).outcome).toBe("verified");
  expect(git(remote.dir, "ls-tree", "-r", "--name-only", "agents/web").split("\n")).toEqual(
    expect.arrayContaining([
      "TODO.md",
      "memory/MEMORY.md",
      "memory-found-CLAUDE-local/CLAUDE.local.md",
    ]),
  );
});

it("gives an agent its project once that is back, and a board that replaces a deleted one", async () => {
  const { laptop, stored } = await covered(["api"], (machine) => {
    workIn(machine, ["work/api"]);
    machine.write({ "work/api": null });
  });
  laptop.write({ "work/api/TODO.md": "- [ ] First\n" });
  await laptop.must(["backup", "--all"]);
  laptop.write({ "work/api/TODO.md": null, "work/api/BOARD.md": "- [ ] Second\n" });
  await laptop.must(["backup", "api", "--accept-loss", "--yes"]);
  expect([laptop.agents(), stored().match(/^\+.*(First|Second)/gm)?.length]).toEqual([["api"], 2]);
});

it("keeps another clone out on a member, and lists a shared agent under each of its machines", async () => {
  const checkOut = (machine: Laptop, dir: string, name = dir) => {
    git(machine.path("work", dir), "init", "--quiet");
    git(machine.path("work", dir), "remote", "add", "origin", `git@127.0.0.1:acme/${name}.git`);
  };
  const { laptop, remote, stored } = await covered(["api", "client"], async (machine) => {
    for (const dir of ["api", "client"]) checkOut(machine, dir);
    await leaveOut(machine, "work/client");
  });
  const desk = new Laptop(["api"], "desk");
  const { stdout } = await laptop.must(["invite", "--all", "--name", "desk"]);
  await desk.must(["join", "--project", "work/api", ...QUIETLY], {
    env: { MEMKEEP_INVITE: stdout },
  });
  desk.startProject("theirs");
  checkOut(desk, "theirs", "client");
  await desk.must(["init", "--remote", remote.dir, ...QUIETLY]);
  expect(stored()).not.toContain("of theirs");
  const plan = await new Laptop([], "next").run(["init", "--remote", remote.dir, "--dry-run"]);
  expect(plan.stdout.match(/agent of \w+: api/g)).toHaveLength(2);
});
