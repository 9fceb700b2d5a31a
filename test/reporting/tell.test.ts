import fs from "node:fs";
import { expect, it } from "vitest";
import { Box } from "../support/box.ts";
import { TestRemote } from "../support/git.ts";
import { startHttpReceiver } from "../support/receivers.ts";

/** Three agents that reach their repos over an SSH which refuses while ~/revoked exists. */
async function threeAgents() {
  const box = new Box();
  box.write({
    ssh: '[ -e "$HOME/revoked" ] || exec sh -c "$2"\necho "Permission denied (publickey)." >&2; exit 255\n',
    [box.memory]: null,
  });
  Object.assign(box.env, { GIT_SSH_COMMAND: `sh ${box.path("ssh")}`, GIT_SSH_VARIANT: "simple" });
  for (const name of ["a", "b", "c"]) {
    box.write({ [`${name}/note.md`]: "A note.\n" });
    await box.add(name, "--memory", name, "--remote", `127.0.0.1:${new TestRemote().dir}`);
  }
  await box.must(["backup", "--all"]);
  return box;
}

const notifications = (box: Box) => box.read(".desktop").split("\n").filter(Boolean);
const count = (text: string, part: string) => text.split(part).length - 1;

it("tells of a broken key once, in each place, and then of its end", async () => {
  const box = await threeAgents();
  const atStart = async () =>
    (await box.must(["hook", "start", "--tool", "claude-code"], { input: "{}" })).stdout;
  expect((await box.must([])).stdout).toMatch(/^Safe\. 3 of 3 agents/);
  await box.must(["status", "--check"]);
  expect(await atStart()).toBe("");

  // There is no desktop yet, so this does not count as told.
  box.write({ revoked: "" });
  await box.backup("a");
  box.write({ ".desktop": "" });
  await Promise.all(["a", "b", "c"].map((name) => box.start(["backup", name]).finished));
  await box.run(["backup", "--all"]);
  expect(notifications(box)).toEqual([expect.stringMatching(/remote-auth.*memkeep backup --all$/)]);
  expect(JSON.parse(await atStart())).toEqual({
    systemMessage: expect.stringMatching(/^memkeep: the backup of a, b, c is failing.*--all$/),
  });
  for (const args of [[], ["status", "--check"]]) {
    const { status, stdout } = await box.run(args);
    expect([status, count(stdout, "Run: "), stdout]).toEqual([
      1,
      1,
      expect.stringContaining("a, b, c"),
    ]);
  }
  const { stdout: doctor } = await box.run(["doctor"]);
  expect([count(doctor, "  problem "), count(doctor, " ok ")], doctor).toEqual([1, 0]);
  expect(doctor).toMatch(/ [1-9]\d* checks passed/);

  box.write({ revoked: null });
  await box.must(["backup", "--all"]);
  await box.must(["backup", "--all"]);
  expect(notifications(box).slice(1)).toEqual([expect.stringMatching(/ended.*a, b, c/)]);
  expect(await atStart()).toBe("");
});

it("leaves the telling to a dashboard, and has one quiet line while that is closed", async () => {
  const [box, monitor] = [await threeAgents(), await startHttpReceiver()];
  const connection = { format: 1, url: "http://127.0.0.1:1", token: "token" };
  box.write({ ".desktop": "", ".local/state/memkeep/dashboard.json": JSON.stringify(connection) });
  const { stderr } = await box.must(["backup", "--all"], {
    env: { MEMKEEP_HEARTBEAT_URL: monitor.url },
  });
  expect(stderr).toBe("The dashboard did not answer, so reports wait here until it does.\n");
  box.write({ revoked: "" });
  await box.run(["backup", "--all"]);
  expect([notifications(box), monitor.requests]).toEqual([[], []]);
});

it("calls the heartbeat from a scheduled run, only while all is well", async () => {
  const [box, monitor] = [new Box(), await startHttpReceiver()];
  await box.register();
  await box.must(["install", "--refresh"], { env: { MEMKEEP_HEARTBEAT_URL: monitor.url } });
  const timer = () =>
    box.shell(`/bin/sh ${box.statePath("bin/launcher")} backup --trigger timer atlas`);
  expect([(await timer()).status, monitor.requests.length]).toEqual([0, 1]);
  expect(await box.complaints()).toEqual([]);
  box.write({ [`${box.memory}/deploy.md`]: `Use ghp${"_"}Zq8vR2mK7xT4bN9cW1yH6dF3jL5sP0aE2uGo\n` });
  expect([(await timer()).status, monitor.requests.length]).toEqual([3, 1]);
  expect((await box.run(["status", "--check"])).status).toBe(3);

  box.write({ [`${box.memory}/deploy.md`]: null });
  const env = { MEMKEEP_HEARTBEAT_URL: "http://127.0.0.1:1/private-id" };
  const { stderr } = await box.must(["backup", "atlas"], { env });
  expect(stderr).toMatch(/^warning MEMKEEP_HEARTBEAT_URL did not answer/);
  expect(stderr).not.toContain("private-id");
});

it("offers init where nothing is backed up, and names memory that nobody covers", async () => {
  const box = new Box();
  expect(await box.run([])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("memkeep init"),
  });
  expect(fs.existsSync(box.path(".local"))).toBe(false);
  await box.register();
  expect((await box.run(["status", "--check"])).status).toBe(3);
  await box.backup("atlas");
  box.write({ ".codex/memories/MEMORY.md": "A note.\n" });
  for (const args of [[], ["status", "--check"]])
    expect(await box.run(args)).toMatchObject({
      status: 3,
      stdout: expect.stringContaining("~/.codex/memories"),
    });
  await box.must(["status"]);
  await box.must(["status", "atlas", "--check"]);
});

it("names a Beads database whose files are all hidden, with a command that covers it", async () => {
  const box = new Box();
  await box.register();
  box.write({ "app/.beads/embeddeddolt/app/.dolt/noms/manifest": "5:__DOLT__\n" });
  await box.must(["backup", "atlas"]);
  const { status, stdout } = await box.run([]);
  expect([status, stdout]).toEqual([3, expect.stringContaining("bd backup")]);
  const [, name, ...flags] = /run: memkeep (add .*)/.exec(stdout)![1]!.split(" ");
  await box.must(["discover", "--leave-out", flags.at(-1)!]);
  expect((await box.must([])).stdout).toMatch(/^Safe[^]*You left out/);
  await box.add(name!, ...flags, "--remote", new TestRemote().dir);
  await box.must(["backup", "--all"]);
  expect((await box.must([])).stdout).toMatch(/^Safe\. 2 of 2[^\n]*\n$/);
});

it("is safe without an agent that was removed, and not without one whose config is lost", async () => {
  const box = new Box();
  await box.register();
  box.write({ ".codex/memories/MEMORY.md": "A note.\n" });
  await box.add("codex", "--memory", "~/.codex/memories", "--remote", new TestRemote().dir);
  await box.must(["backup", "--all"]);
  const config = fs.readFileSync(box.configPath("codex"));
  fs.rmSync(box.configPath("codex"));
  expect((await box.run([])).status).toBe(3);
  fs.writeFileSync(box.configPath("codex"), config);
  await box.must(["remove", "codex"]);
  expect((await box.must([])).stdout).toMatch(/^Safe\.[^]*You left out ~\/\.codex\/memories/);
});
