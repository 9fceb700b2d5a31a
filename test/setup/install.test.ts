import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ROUTES } from "../../agent-runner/src/protocol/report.ts";
import { shellCommand } from "../../agent-runner/src/protocol/text.ts";
import { installLine, installScript } from "../../app/_features/machines/install-script.ts";
import { startDashboard, type TestDashboard } from "../support/dashboard.ts";
import { TestRemote } from "../support/git.ts";
import { RUNNER_BUNDLE } from "../support/machine.ts";
import { Box } from "../support/box.ts";
import { need } from "../support/need.ts";

const INSTALLED = ".local/state/memkeep/bin/memkeep.cjs";
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

function paste(box: Box, line: string) {
  need("curl");
  return box.shell(line, { env: box.env });
}

it("npm run runner builds and installs the command, and passes its flags to init", async () => {
  const [box, remote] = [new Box(), new TestRemote({ branch: "main" })];
  const script = path.join(import.meta.dirname, "../../scripts/runner.js");
  const start = (...flags: string[]) =>
    box.shell(shellCommand(process.execPath, script, "--remote", remote.dir, ...flags), {
      env: box.env,
    });
  expect(await start()).toMatchObject({ status: 2, stderr: expect.stringContaining("add --yes") });
  expect(await start("--yes")).toMatchObject({ status: 0 });
  expect((await box.shell(".local/bin/memkeep")).stdout).toMatch(/^Safe\. 1 of 1 agent/);
});

describe("against the built dashboard", () => {
  let dashboard: TestDashboard;
  beforeAll(async () => void (dashboard = await startDashboard()));
  afterAll(() => dashboard.stop());

  it("one line installs and connects a machine, which checks in until it has an agent", async () => {
    const box = new Box();
    const line = installLine(dashboard.url, dashboard.enrollToken);
    expect(await paste(box, line)).toMatchObject({ status: 0, stderr: "" });
    expect(await paste(box, line)).toMatchObject({ status: 0, stderr: "" });
    const served = await dashboard.call(ROUTES.runner, dashboard.enrollToken);
    expect(await served.json()).toMatchObject({ sha256: sha256(box.read(INSTALLED)) });
    expect((await box.shell(".local/bin/memkeep connect")).stdout).toContain("Checked in");
    expect((await box.shell(".local/bin/memkeep upgrade")).stdout).toContain("Already at");

    const scheduled = () =>
      box
        .read(".scheduler/calls")
        .match(/(?<=able).*memkeep.[a-z]+/g)
        ?.join();
    expect(scheduled()).toContain("check");
    await box.register();
    expect(box.units().filter((name) => name.includes("check"))).toEqual([]);
  });

  it("a restore's line offers nothing else midway, and is quiet about its spent token", async () => {
    const [old, fresh, remote] = [new Box(), new Box(), new TestRemote()];
    old.write({ "notes/a.md": "A note.\n" });
    await old.add("scout", "--memory", "notes", "--remote", remote.dir);
    await old.backup("scout");
    const words = ["restore", "--machine=old", "--take-over", `--backup=scout=${remote.dir}`];
    for (const token of [dashboard.enrollToken, "spent"]) {
      const { status, stdout, stderr } = await paste(
        fresh,
        installLine(dashboard.url, token, words),
      );
      expect([status, stderr, stdout]).toEqual([0, "", expect.stringContaining("1 of 1 agent")]);
      expect(stdout).not.toMatch(/Next, pick|401/);
    }
    const refused = await paste(new Box(), installLine(dashboard.url, "spent", words));
    expect(refused).toMatchObject({ status: 1, stdout: expect.stringMatching(/401[^]*new one/) });
  });

  it("serves the runner to no one without a token for it", async () => {
    for (const route of [ROUTES.runner, ROUTES.runnerBundle, `${ROUTES.runner}/install.sh`]) {
      expect((await dashboard.call(route, null)).status).toBe(401);
      expect((await dashboard.call(route, dashboard.apiToken)).status).toBe(403);
    }
    const box = new Box();
    const refused = await paste(box, installLine(dashboard.url, "not-a-token"));
    expect(refused).toMatchObject({ status: 1, stdout: expect.stringContaining("get a new one") });
    expect(fs.existsSync(box.path(".local"))).toBe(false);
  });

  it("hears that an agent is retired, even if it was down at the time", async () => {
    const box = new Box();
    await box.must(["connect", `${dashboard.url}/`, dashboard.enrollToken]);
    await box.register("retiring");
    await box.backup("retiring");
    const names = async () => (await dashboard.agents()).map(({ name }) => name);
    expect(await names()).toContain("retiring");
    await dashboard.stop();
    expect((await box.must(["remove", "retiring"])).stdout).toContain("not yet heard");
    await dashboard.start();
    await box.must(["connect"]);
    expect(await names()).not.toContain("retiring");
  });
});

describe("against a dashboard that offers another runner", () => {
  const current = fs.readFileSync(RUNNER_BUNDLE, "utf8");
  const next = `${current}\n// The next release.\n`;

  async function offering(bundle: string, changes = {}) {
    const release = { version: "99.0.0", build: "next", sha256: sha256(bundle), ...changes };
    const answers: Record<string, string> = {
      [ROUTES.runner]: JSON.stringify(release),
      [ROUTES.runnerBundle]: bundle,
      [`${ROUTES.runner}/install.sh`]: installScript(release),
    };
    const otherwise = JSON.stringify({ token: "own", runner: release });
    const server = http.createServer((request, reply) =>
      reply.end(answers[request.url!] ?? otherwise),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async function connectedTo(url: string) {
    const box = new Box();
    await box.register();
    await box.must(["connect", url, "token"]);
    return box;
  }

  it("the line installs nothing that fails its checksum", async () => {
    const box = new Box();
    const url = await offering(next, { sha256: sha256(current) });
    expect((await paste(box, installLine(url, "token"))).stderr).toContain("checksum");
    expect(fs.existsSync(box.path(".local"))).toBe(false);
  });

  it("upgrade swaps the copy by a rename, and refreshes what starts it", async () => {
    const box = await connectedTo(await offering(next));
    const { ino } = fs.statSync(box.path(INSTALLED));
    const settings = box.read(".claude/settings.json");
    box.write({ ".claude/settings.json": settings.replaceAll("--tool", "--old-flag") });
    expect((await box.must(["upgrade"])).stdout).toContain("Upgraded to memkeep 99.0.0");
    expect(box.read(INSTALLED) === next).toBe(true);
    expect(fs.statSync(box.path(INSTALLED)).ino).not.toBe(ino);
    expect(box.read(".claude/settings.json")).toBe(settings);
  });

  it.each([
    ["fails its checksum", next, { sha256: sha256("other") }, "checksum"],
    ["does not start", "throw new Error('too new')", {}, "does not start"],
    ["is older", next, { version: "0.0.1" }, "--allow-older"],
  ])("upgrade keeps the old copy if the new one %s", async (_, bundle, changes, cause) => {
    const box = await connectedTo(await offering(bundle, changes));
    const refused = await box.run(["upgrade"]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
    expect(box.read(INSTALLED) === current).toBe(true);
    expect(fs.readdirSync(box.statePath("bin")).sort()).toEqual(["launcher", "memkeep.cjs"]);
  });

  it("a timer's run upgrades only a machine that has opted in", async () => {
    const box = await connectedTo(await offering(next));
    await box.backup("atlas", ["--trigger", "timer"]);
    expect(box.read(INSTALLED) === current).toBe(true);
    await box.must(["upgrade", "--auto"]);
    box.write({ [INSTALLED]: current });
    await box.backup("atlas", ["--trigger", "timer"]);
    expect(box.read(INSTALLED) === next).toBe(true);
  });
});
