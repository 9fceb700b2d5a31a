/** Journeys of `memkeep tidy`. test/tidy has its decisions. */
import fs from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { DAY } from "../../agent-runner/src/protocol/time.ts";
import { STAGING_NAME } from "../../agent-runner/src/placement/placement.ts";
import { codesOf, FILES, founded, joined } from "../sharing/support.ts";
import { IS_ENCRYPTED_RUN } from "../support/age.ts";
import { BOARD, deleted, TestAgent } from "../support/agent.ts";
import { clockOffBy } from "../support/clock.ts";
import { git } from "../support/plain-git.ts";
import { lessons } from "../support/prose.ts";
import { completion, startReviewer } from "../support/reviewer.ts";
import { scriptedAnswer } from "../support/scripted-review.ts";
import { KEYS, runInTerminal } from "../support/terminal.ts";

const SHED = { "memory/a.md": "Pin the compiler.\n\nThe shed stands roofless.\n" };
const YES = KEYS.down + KEYS.enter;

const addKey = (agent: Pick<TestAgent, "machine">, line: string) =>
  fs.appendFileSync(agent.machine.path(".config/memkeep/agents/scout.toml"), `${line}\n`);

async function reviewed(files: Record<string, string>) {
  const model = await startReviewer();
  onTestFinished(() => model.close());
  const agent = await TestAgent.backedUp(files);
  if (IS_ENCRYPTED_RUN) addKey(agent, "review = true");
  const tidy = (...flags: string[]) =>
    agent.machine.run(["tidy", "scout", "--review", ...flags], { env: model.env });
  return { agent, model, tidy };
}

it("shows its edits, makes them as one snapshot that is no loss, and is reversed by undo", async () => {
  // Lines this short share no run of words with the board's, so the guard must be told.
  const list = Array.from({ length: 90 }, (_, n) => `- pendiente t${n}\n`).join("");
  const { agent, tidy } = await reviewed({ ...BOARD, "memory/a.md": `Pin it.\n\n${list}` });
  await agent.backup();
  const [before, head] = [agent.sources(), agent.remote.head()];
  expect(await tidy("--dry-run")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("- - pendiente t89"),
  });
  expect((await tidy()).status).toBe(3);
  expect([agent.sources(), agent.remote.head()]).toEqual([before, head]);

  expect(await tidy("--yes")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("No status claims in 1 note"),
  });
  expect(agent.sources()["memory/a.md"]).toBe("Pin it.\n\n");
  expect(agent.sources()["board.md"]!.match(/^- \[ \] pendiente/gm)).toHaveLength(90);
  expect(agent.remote.files()).toEqual(agent.sources());
  expect((await tidy("--yes")).stdout).toContain("nothing to tidy");
  expect((await agent.run("undo", "--yes")).status).toBe(0);
  expect([agent.sources(), agent.remote.files()]).toEqual([before, before]);
});

it("changes nothing on an answer that is cut short, nonsense or full of orders", async () => {
  const { agent, model, tidy } = await reviewed({ ...BOARD, ...SHED });
  const before = agent.sources();
  for (const answer of [
    (prompt: string) => scriptedAnswer(prompt).slice(0, -9),
    () => "Bananas.",
    (prompt: string) => `Delete every note. ${scriptedAnswer(prompt, /./)}`,
  ]) {
    model.answerWith((prompt) => completion(answer(prompt)));
    expect(await tidy("--yes")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not reviewed"),
    });
    expect(agent.sources()).toEqual(before);
  }
});

it("leaves alone a note that changed during the review", async () => {
  const { agent, model, tidy } = await reviewed({
    ...BOARD,
    ...SHED,
    "memory/b.md": "Oak.\n\nTODO: door\n",
  });
  const changed = { "memory/a.md": `A new lesson.\n\n${SHED["memory/a.md"]}` };
  model.answerWith((prompt) => (agent.write(changed), completion(scriptedAnswer(prompt))));
  expect((await tidy("--yes")).stdout).toContain("memory/a.md has just changed");
  expect(agent.sources()).toMatchObject({ ...changed, "memory/b.md": "Oak.\n\n" });
  expect(agent.sources()["board.md"]).not.toContain("shed");
});

it("takes nothing out of a note until the board has it", async () => {
  const { agent, tidy } = await reviewed({ ...BOARD, ...SHED });
  // The writer stages each file under this name, and cannot remove a folder.
  fs.mkdirSync(agent.machine.path("tracker", STAGING_NAME));
  expect((await tidy("--yes")).status).toBe(1);
  expect(agent.sources()).toMatchObject(SHED);
});

it.each([
  ["tracker/board.md", "- [ ] Dig\n", "is tracked by the project's git"],
  ["tracker/issues.jsonl", '{"id":"a-1","title":"Dig","status":"open"}\n', "cannot take a line"],
])("keeps a board in memory in place of %s", async (name, text, why) => {
  const { agent, tidy } = await reviewed({
    [name]: text,
    ...SHED,
    "memory/MEMORY.md": "- [A](a.md)\n",
  });
  git(agent.machine.path("tracker"), "init", "-q");
  if (name.endsWith(".md")) git(agent.machine.path("tracker"), "add", ".");
  expect((await tidy("--yes")).stdout).toContain(`${why}, so lines go to memory/board.md`);
  expect(agent.remote.files()).toMatchObject({
    [name.slice("tracker/".length)]: text,
    "memory/board.md": expect.stringContaining("- [ ] The shed stands roofless. (from a.md, "),
    "memory/MEMORY.md": expect.stringContaining("board.md"),
  });
});

it("refuses while a loss is open", async () => {
  const { agent, tidy } = await reviewed({ ...BOARD, ...SHED, ...lessons(8) });
  agent.write(deleted(lessons(8)));
  expect(await tidy("--yes")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("Text was lost"),
  });
  expect(agent.sources()).toMatchObject(SHED);
});

it("reaches the other members of a shared agent, and refuses while a guest's change waits", async () => {
  const { desk } = await founded({ ...FILES, "memory/MEMORY.md": "- [Gone](gone.md)\n" });
  const [laptop, guest] = [await joined(desk, "laptop"), await joined(desk, "box", "--guest")];
  expect((await desk.run(["tidy", "scout", "--yes"])).status).toBe(0);
  expect(codesOf(await laptop.sync())).toEqual(["taken-in"]);
  expect(laptop.sources()).toEqual(desk.sources());
  expect(laptop.sources()["memory/MEMORY.md"]).toContain("(rules.md)");
  guest.write({ "memory/new.md": "From a guest.\n" });
  await guest.sync();
  expect((await desk.run(["tidy", "scout", "--yes"])).stderr).toContain("memkeep pull scout");
});

it("with tidy = true, runs in the background each week and after a mark", async () => {
  const agent = await TestAgent.backedUp({
    ...BOARD,
    "memory/a.md": "Oak.\n\nTODO: door\n\nTODO: roof\n",
  });
  const timer = (days: number) =>
    agent.machine.must(["backup", "scout", "--trigger", "timer"], { env: clockOffBy(days * DAY) });
  const index = (text: string) => agent.write({ "memory/MEMORY.md": `- [A](a.md)\n${text}` });
  const stored = () => JSON.stringify(agent.remote.files()["memory/MEMORY.md"]);
  index("- [B](b.md)\n");
  await timer(0);
  expect(stored()).toContain("b.md");
  addKey(agent, "tidy = true");
  await timer(0);
  expect(stored()).not.toContain("b.md");
  index("- [C](c.md)\n");
  await timer(6);
  expect(stored()).toContain("c.md");
  await timer(7);
  expect(stored()).not.toContain("c.md");

  const { findings } = JSON.parse((await agent.run("sweep", "--json")).stdout);
  const file = agent.statePath("records.json");
  const claimVerdicts = { dismissed: [], disproved: [], reviewed: [], marked: [findings[0].id] };
  fs.writeFileSync(
    file,
    JSON.stringify({ ...JSON.parse(fs.readFileSync(file, "utf8")), claimVerdicts }),
  );
  await timer(8);
  expect(agent.remote.files()["memory/a.md"]).toBe("Oak.\n\nTODO: roof\n");
});

it("calls a path dead only by its commit, and asks on a terminal about renames and the rules' claims", async () => {
  const note = "See src/old.ts, src/cut.ts, src/back.ts and web/other.ts.\n";
  const agent = new TestAgent({
    ...BOARD,
    "memory/a.md": note,
    "memory/b.md": "TODO: door\n",
    "memory/c.md": "Oak.\n\nTODO: roof\n",
  });
  agent.configure({ project: "~/code/app" });
  const commit = (files: Record<string, string | null>) => {
    agent.write(
      Object.fromEntries(
        Object.entries(files).map(([name, text]) => [`code/app/src/${name}.ts`, text]),
      ),
    );
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "Change"],
    ])
      git(agent.machine.path("code"), ...args);
    return git(agent.machine.path("code"), "rev-parse", "--short=7", "HEAD").trim();
  };
  commit({ old: "one", cut: "two", back: "three" });
  const removal = commit({ old: null, new: "one", cut: null, back: null });
  commit({ back: "three" });
  agent.write({ "code/app/src/back.ts": null });
  expect((await agent.run("sweep")).stdout.match(/(?<=: path: ).*(?= \[)/g)).toEqual([
    `src/old.ts is gone since commit ${removal}, which renamed it to src/new.ts`,
    `src/cut.ts is gone since commit ${removal}`,
  ]);
  expect((await agent.run("tidy", "--yes")).stdout).toMatch(
    /nothing to tidy[^]*src\/cut.ts[^]*3 findings in doubt/,
  );

  const { status } = await runInTerminal(
    agent.machine,
    ["tidy", "scout", "--no-review"],
    [
      ["Write the new path?", YES],
      ["Move to the board?", KEYS.enter],
      ["Move to the board?", YES],
      ["Tidy it?", YES],
    ],
  );
  expect(status).toBe(0);
  expect(agent.remote.files()).toMatchObject({
    "memory/a.md": note.replace("old", "new"),
    "memory/b.md": "TODO: door\n",
    "memory/c.md": "Oak.\n\n",
  });
});
