import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse as parsePlist } from "plist";
import { afterEach, describe, expect, it, vi } from "vitest";
import { findHome } from "../../agent-runner/src/machine/home.ts";
import { renderLauncher } from "../../agent-runner/src/setup/install/launcher-script.ts";
import { backupTimer, cadenceOf, cronLine } from "../../agent-runner/src/schedule/timer.ts";
import {
  inspectSchedule,
  startTimer,
  stopTimer,
} from "../../agent-runner/src/schedule/schedule.ts";
import { need } from "../support/need.ts";
import { scratchDir } from "../support/scratch.ts";
import { Box } from "../support/box.ts";

const AWKWARD_NAME = `Ops & "R<D>" 100%h $HOME it's \\é\\`;
const awkwardBox = () => new Box(path.join(scratchDir(), `o'neil 5% $x "q"`));

function analyze(box: Box, ...args: string[]) {
  need("systemd");
  const env = { PATH: process.env.PATH, HOME: box.home, XDG_RUNTIME_DIR: scratchDir() };
  const options = { env: env as NodeJS.ProcessEnv, encoding: "utf8" } as const;
  return spawnSync("systemd-analyze", args, options);
}

/** The words of ExecStart, read by the rules of systemd.service(5). */
function execStartOf(service: string): string[] {
  const words = /^ExecStart=(.*)$/m.exec(service)![1]!.match(/"(?:[^"\\]|\\.)*"|\S+/g)!;
  return words.map((word) =>
    word.replace(/^"|"$/g, "").replace(/\\(.)|%(.)|\$(.)/g, (found, escaped, percent, dollar) => {
      if (escaped ?? (percent === "%" || dollar === "$")) return found[1]!;
      throw new Error(`systemd would expand ${found}`);
    }),
  );
}

afterEach(() => void vi.unstubAllEnvs());

describe("systemd", { tags: ["linux"] }, () => {
  it("writes units that verify and back up, whatever the path and the name", async () => {
    const box = awkwardBox();
    const remote = await box.register(AWKWARD_NAME);
    const [service, timer] = box.units().map((name) => box.path(".config/systemd/user", name));
    // Copied, because systemd-analyze cannot take such a folder on its command line.
    const copies = scratchDir();
    fs.cpSync(path.dirname(timer!), copies, { recursive: true });
    const files = box.units().map((name) => path.join(copies, name));
    const verified = analyze(new Box(), "--user", "verify", "--recursive-errors=no", ...files);
    expect([verified.status, verified.stderr]).toEqual([0, ""]);

    const [program, ...args] = execStartOf(fs.readFileSync(service!, "utf8"));
    const fire = () => spawnSync(program!, args, { env: { HOME: box.home } as NodeJS.ProcessEnv });
    expect(fire().status).toBe(0);
    expect(remote.files()).toHaveProperty(["memory/MEMORY.md"]);
    remote.hook("pre-receive", "exit 1");
    box.write({ [`${box.memory}/more.md`]: "More.\n" });
    expect(fire().status).toBe(1);
  });

  it("makes a timer that cannot go dead, with a time-out and lingering", async () => {
    const box = new Box();
    await box.register();
    const settings = (unit: string) => box.read(`.config/systemd/user/memkeep-atlas.${unit}`);
    expect(settings("timer").match(/^(On|Persistent).*/gm)).toEqual([
      "OnCalendar=*:0/15 UTC",
      "OnStartupSec=3min",
    ]);
    expect(settings("service")).toMatch(/^TimeoutStartSec=2h$/m);
    expect(settings("service")).not.toMatch(/SuccessExitStatus|RemainAfterExit/);
    expect(box.read(".scheduler/calls")).toMatch(
      /enable --now memkeep-atlas.timer[^]*enable-linger/,
    );

    for (const [minutes, gap] of [
      [1, 1],
      [45, 30],
      [90, 60],
      [300, 240],
      [1440, 1440],
    ] as const) {
      await box.must(["add", "atlas", "--interval", String(minutes)]);
      const calendar = /^OnCalendar=(.*)$/m.exec(settings("timer"))![1]!;
      const { stdout } = analyze(box, "calendar", "--iterations=30", calendar);
      const times = [...stdout.matchAll(/(\d{4}-\S+ \S+) UTC$/gm)].map(([, at]) =>
        Date.parse(`${at}Z`),
      );
      const gaps = times.slice(1).map((time, index) => (time - times[index]!) / 60_000);
      expect(new Set(gaps)).toEqual(new Set([gap]));
    }
  });

  it("says so when it cannot start the timer or turn on lingering, and finishes later", async () => {
    const box = new Box();
    box.write({ ".scheduler/refuse": "enable --now\n" });
    await expect(box.register()).rejects.toThrow(/Access denied \[schedule-failed\]/);
    box.write({ ".scheduler/refuse": "enable-linger\n" });
    expect((await box.must(["install"])).stdout).toContain("sudo loginctl enable-linger");
    expect(await box.complaints()).toContain("problem lingering");
  });

  it("refreshes the schedules that exist, and adds one only when asked by name", async () => {
    const box = new Box();
    await box.register("quiet", "--no-schedule");
    await box.register("atlas");
    box.write({ ".config/systemd/user/memkeep-atlas.timer": "[Timer]\nOnBootSec=1min\n" });
    await box.must(["install", "--refresh"]);
    await box.must(["install"]);
    expect(box.units()).toEqual(
      ["service", "timer", "watch.path", "watch.service"].map((end) => `memkeep-atlas.${end}`),
    );
    expect(box.read(".config/systemd/user/memkeep-atlas.timer")).toContain("OnCalendar");
    await box.must(["install", "quiet"]);
    expect(box.units()).toContain("memkeep-quiet.timer");
  });
});

describe("launchd", () => {
  function mac(agent: string) {
    const box = awkwardBox();
    vi.stubEnv("HOME", box.home);
    vi.stubEnv("PATH", box.env.PATH);
    const home = findHome({} as NodeJS.ProcessEnv);
    return { box, home, job: backupTimer(home, agent), dir: box.path("Library/LaunchAgents") };
  }

  it("writes a plist that a real parser reads back, and loads it once", async () => {
    const { box, home, job, dir } = mac(AWKWARD_NAME);
    await startTimer(home, job, "darwin");
    await startTimer(home, job, "darwin");
    const file = path.join(dir, fs.readdirSync(dir)[0]!);
    expect(parsePlist(fs.readFileSync(file, "utf8"))).toMatchObject({
      Label: path.basename(file, ".plist"),
      ProgramArguments: [
        box.statePath("bin/memkeep"),
        ...["backup", "--trigger", "timer", "--", AWKWARD_NAME],
      ],
      RunAtLoad: true,
      StartCalendarInterval: [0, 15, 30, 45].map((Minute) => ({ Minute })),
    });
    expect(fs.statSync(file).mode & 0o022).toBe(0);
    expect(box.read(".scheduler/calls").match(/bootstrap/g)).toHaveLength(1);

    const slower = { ...job, intervalMinutes: 720 };
    expect(await inspectSchedule(slower)).toMatchObject([{ status: "ok" }, { status: "warning" }]);
    await startTimer(home, slower, "darwin");
    expect(
      box
        .read(".scheduler/calls")
        .match(/bootout|bootstrap/g)
        ?.join(),
    ).toBe("bootstrap,bootout,bootstrap");
    await stopTimer(job);
    expect(fs.readdirSync(dir)).toEqual([]);
  });

  it("starts a program called memkeep, which hands every word to the launcher", async () => {
    const { box, home, job, dir } = mac(AWKWARD_NAME);
    await startTimer(home, job, "darwin");
    fs.writeFileSync(box.statePath("bin/launcher"), 'printf "%s\\n" "$@"');
    const plist = parsePlist(fs.readFileSync(path.join(dir, fs.readdirSync(dir)[0]!), "utf8"));
    const [program, ...args] = (plist as { ProgramArguments: string[] }).ProgramArguments;
    expect([path.basename(program!), spawnSync(program!, args).stdout.toString()]).toEqual([
      "memkeep",
      `backup\n--trigger\ntimer\n--\n${AWKWARD_NAME}\n`,
    ]);
  });

  it("leaves the unloading of its own job to a process that waits for the run to end", async () => {
    const { box, home, job, dir } = mac("atlas");
    await startTimer(home, job, "darwin");
    vi.stubEnv("MEMKEEP_LAUNCHD_JOB", job.slug);
    await stopTimer(job);
    expect(fs.readdirSync(dir)).toEqual([]);
    await expect
      .poll(() => box.read(".scheduler/calls"), { timeout: 60_000 })
      .toMatch(/list memkeep.atlas\nlaunchctl bootout/);
  });
});

describe("without a scheduler", () => {
  it("says so, and offers a cron line that works", async () => {
    const box = awkwardBox();
    const remote = await box.register(AWKWARD_NAME, "--no-schedule");
    box.write({ ".scheduler": null });
    const { stdout } = await box.must(["install", AWKWARD_NAME]);
    expect(stdout).toContain("Nothing is scheduled");
    const command = /: \*\/15 \* \* \* \* (.*)/.exec(stdout)![1]!;
    expect(command).not.toMatch(/(?<!\\)%/);
    expect((await box.shell(command.replaceAll("\\%", "%"))).status).toBe(0);
    expect(remote.commits()).toHaveLength(1);
    box.write({ ".scheduler/crontab": `*/15 * * * * ${command}\n` });
    expect(await box.complaints()).toEqual(["warning dashboard"]);
  });

  it("never waits longer than the interval", () => {
    for (let minutes = 1; minutes <= 1440; minutes++) {
      const { unit, step } = cadenceOf(minutes);
      expect(unit === "hour" ? step * 60 : step).toBeLessThanOrEqual(minutes);
    }
    const home = { userDir: "/u", configDir: "/c", stateDir: "/s" };
    expect(cronLine(backupTimer(home, "a", 1440))).toMatch(/^0 0 \* \* \* /);
  });
});

describe("the launcher", () => {
  it("passes over a Node that is gone, and one that is too old", async () => {
    const box = new Box();
    const settings = { runner: box.path("runner.cjs"), node: box.path("gone"), defaults: {} };
    box.write({
      "runner.cjs": "console.log(process.argv.slice(2).join('|'))",
      "old/node": "#!/bin/sh\nexit 1\n",
      ".volta/bin/node": `#!/bin/sh\nexec '${process.execPath}' "$@"\n`,
      launcher: renderLauncher({ ...settings, fixed: { PATH: box.path("old") } }),
    });
    for (const node of ["old/node", ".volta/bin/node"]) fs.chmodSync(box.path(node), 0o755);
    expect(await box.shell("/bin/sh launcher 'a b' c")).toMatchObject({ stdout: "a b|c\n" });
  });

  it("has Node keep the compiled runner beside it, whatever the caller's own cache is", async () => {
    const box = new Box();
    await box.must(["install"]);
    fs.writeFileSync(
      box.statePath("bin/memkeep.cjs"),
      "console.log(process.env.NODE_COMPILE_CACHE)",
    );
    const { stdout } = await box.shell(
      "NODE_COMPILE_CACHE=other .local/state/memkeep/bin/launcher",
    );
    expect(stdout).toBe(`${box.statePath("bin/compiled")}\n`);
  });

  it("remembers MEMKEEP_HOME and the tools' folders for a timer", async () => {
    const box = new Box();
    box.write({ "codex/memories/MEMORY.md": "A note.\n" });
    const env = { MEMKEEP_HOME: box.path("own"), CODEX_HOME: box.path("codex") };
    await box.must(["add", "atlas", "--memory", "codex/memories", "--remote", box.home], { env });
    const { stdout } = await box.shell("/bin/sh own/state/bin/launcher discover --json");
    expect(JSON.parse(stdout).folders).toContainEqual(
      expect.objectContaining({ tool: "codex", agent: "atlas" }),
    );
  });
});
