/** Everything that has to hold for backups to go on. It changes no source, config or remote. */
import fs from "node:fs";
import { previewBackup } from "../backup/preview.ts";
import { findPushedSecrets, describePushed } from "../backup/pushed-secrets.ts";
import { listAgents, readConfig, type AgentConfig } from "../config/config.ts";
import { surveyCoverage } from "../discovery/coverage.ts";
import { warnOfFlags } from "../discovery/discover.ts";
import { runGit, whatGitSaid } from "../git/process.ts";
import { inspectHooks } from "../hooks/hooks.ts";
import { resolveRemote } from "../hosts/resolve-remote.ts";
import { checking, fine, problem, warning, type Check } from "../machine/check.ts";
import { abbreviatePath, type Home } from "../machine/home.ts";
import { readMachine, RUNNER } from "../machine/identity.ts";
import { readMembership, selfIn } from "../machine/membership.ts";
import { runProgram } from "../machine/program.ts";
import { installedRunnerPath, launcherPath } from "../machine/runner-paths.ts";
import { listDropped } from "../protocol/gone.ts";
import { parseRemote } from "../protocol/remote-url.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { checkIn } from "../reporting/check-in.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { findDisplacement, withoutDisplaced } from "../reporting/displaced.ts";
import { ago, readStatus, type AgentStatus } from "../reporting/status.ts";
import { listGaps, listTroubles } from "../reporting/troubles.ts";
import { listUncovered } from "../reporting/uncovered.ts";
import { inspectSchedule, isInCrontab, kindOf } from "../schedule/schedule.ts";
import { backupTimer } from "../schedule/timer.ts";
import { inspectWatch } from "../schedule/watch.ts";
import { refusePublicRepo } from "./backup-repo.ts";
import { checkCredentials } from "./credentials.ts";
import { describeEncryption } from "./encryption.ts";
import { isRunningInstalledCopy, readRemembered } from "./install/install.ts";
import { fetchRelease, isOlder } from "./install/upgrade.ts";
import { checkAgentLimits, checkMachineLimits } from "./platform.ts";
import { chosenTriggers } from "./register.ts";

const OLDEST_GIT = "2.32";
const MOST_HELD = 5;
const LOST_SOURCE_CODES = ["source-missing", "source-empty", "project-gone"];

async function checkGit(): Promise<Check[]> {
  const { stdout, stderr } = await runGit(["--version"]);
  const [version] = /\d+(\.\d+)+/.exec(stdout.toString()) ?? [];
  const remedy = `Install git ${OLDEST_GIT} or later.`;
  if (!version) return [problem("git", `It does not start: ${whatGitSaid(stderr)}`, remedy)];
  return isOlder(version, OLDEST_GIT)
    ? [problem("git", `Version ${version} is too old.`, remedy)]
    : [fine("git", `Version ${version}.`)];
}

const hasSchedules = (home: Home) =>
  listAgents(home).some((agent) => chosenTriggers(home, agent).schedule);

async function checkLauncher(home: Home): Promise<Check[]> {
  const isNeeded = listAgents(home).some((agent) => kindOf(backupTimer(home, agent)) !== "none");
  if (!isNeeded && !fs.existsSync(launcherPath(home))) return [];
  // The launcher is tried with as bare an environment as a timer gives it.
  const env = { HOME: home.userDir } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv;
  const { ok, stdout, complaint } = await runProgram("/bin/sh", [launcherPath(home), "-V"], env);
  const remedy = "Run: memkeep install";
  if (!ok) return [problem("launcher", `Schedules cannot start memkeep: ${complaint}`, remedy)];
  if (isRunningInstalledCopy(home))
    return [fine("launcher", "It finds Node, and starts this copy.")];
  const message = `Schedules run another copy than this one: ${stdout.trim()} in ${installedRunnerPath(home)}.`;
  return [warning("launcher", message, "To have them run this one: memkeep install")];
}

function checkHeartbeat(home: Home): Check {
  if (readRemembered(home).MEMKEEP_HEARTBEAT_URL)
    return fine("dashboard", "Not connected. Runs call the heartbeat while all is well.");
  return warning(
    "dashboard",
    "Not connected, and schedules have no heartbeat, so nothing notices if this machine goes silent.",
    "Connect a dashboard, or run: MEMKEEP_HEARTBEAT_URL=URL memkeep install --refresh",
  );
}

async function checkDashboard(home: Home): Promise<Check[]> {
  const connection = readConnection(home);
  if (!connection) return [checkHeartbeat(home)];
  await checkIn(home, connection);
  const { version, build } = await fetchRelease(connection);
  const own = `${RUNNER.version} (${RUNNER.build})`;
  return [
    fine("dashboard", `${connection.url} knows this machine.`),
    build === RUNNER.build
      ? fine("version", `${own}, as on the dashboard.`)
      : warning(
          "version",
          `${own}; the dashboard has ${version} (${build}).`,
          "Run: memkeep upgrade",
        ),
  ];
}

function checkCoverage(home: Home): Check[] {
  const { folders, setup } = withoutDisplaced(home, surveyCoverage(home));
  const flagged = folders.flatMap(({ path, flags, agent }) => {
    // An agent's own checks tell that its project is gone, and where to.
    const isTold = flags.includes("orphaned") && agent && readConfig(home, agent).project;
    const untold = flags.filter((flag) => !isTold || flag !== "orphaned");
    return warnOfFlags("coverage", abbreviatePath(path, home.userDir), untold);
  });
  const gaps = listUncovered(home, folders).map(({ message, remedies: [remedy] }) =>
    remedy ? warning("coverage", message, remedy) : fine("coverage", message),
  );
  if (gaps.length === 0) gaps.push(fine("coverage", "No uncovered memory folder was found."));
  const idle = warning("agents", "None is registered.", "Run: memkeep init");
  const tools = [
    ...new Set(setup.flatMap(({ tool, agent, remedy }) => (agent || remedy ? [] : tool))),
  ];
  const message = `No backup covers the set-up (instructions, skills and settings) of ${tools.join(", ")}.`;
  const ofSetup = tools.length > 0 ? [warning("set-up", message, "Run: memkeep add")] : [];
  return [...gaps, ...flagged, ...ofSetup, ...(listAgents(home).length === 0 ? [idle] : [])];
}

async function checkSources(home: Home, config: AgentConfig, { lastRun }: AgentStatus) {
  const { sources, held, notices: all } = await previewBackup(home, config);
  // A verified run has settled the going of each source in which it found no file.
  const settled =
    lastRun?.outcome === "verified" ? lastRun.sources.filter(({ files }) => files === 0) : [];
  const notices = all.filter(
    ({ code, path }) => code !== "source-waiting" || !settled.some((each) => each.path === path),
  );
  // A preview knows no history, so it takes a source that was lost for one that is yet to come.
  const loss = LOST_SOURCE_CODES.includes(lastRun?.failure?.code ?? "") && lastRun?.failure;
  // For the same reason, it takes a credential that was pushed for one that is held.
  const secrets = held.filter(({ reason }) => reason === "secret").map(({ path }) => path);
  const pushed =
    secrets.length > 0
      ? await findPushedSecrets({ home, config, machine: readMachine(home) }, secrets)
      : [];
  const stillHeld = held.filter(({ path }) => !pushed.includes(path)).slice(0, MOST_HELD);
  const troubles = [
    ...pushed.map((path) => problem("sources", ...describePushed(path))),
    ...listGaps(config.name, { held: stillHeld, notices }).map(({ code, message, path, remedy }) =>
      loss && code === "source-waiting"
        ? problem("sources", `${path} is missing or empty.`, loss.remedy)
        : problem("sources", `${message} [${code}]`, remedy),
    ),
  ];
  const files = sources.reduce((sum, source) => sum + source.files, 0);
  const summary = `${plural(files, "file")} in ${plural(sources.length, "source")}.`;
  return troubles.length > 0 ? troubles : [fine("sources", summary)];
}

async function checkSchedule(home: Home, { name, intervalMinutes }: AgentConfig): Promise<Check[]> {
  // The schedule of an agent that was taken over was stopped on purpose, and its last run says so.
  if (findDisplacement(home, name)) return [];
  const membership = readMembership(home, name);
  if (membership && selfIn(membership)?.role === "guest") return [];
  const timer = backupTimer(home, name, intervalMinutes);
  if (chosenTriggers(home, name).schedule || (await isInCrontab(timer)))
    return inspectSchedule(timer);
  return [warning("schedule", "The agent was added without a schedule.", `Run: ${timer.repair}`)];
}

function checkLastRun(status: AgentStatus, now: number): Check[] {
  const { agent, state, lastRun, isStopped } = status;
  const remedy = `Run: ${shellCommand("memkeep", "backup", agent)}`;
  if (!lastRun) return [warning("last run", "There has been no backup yet.", remedy)];
  const faults = listTroubles([status]).filter(({ code }) => code !== "silent" && code !== "loss");
  if (faults.length > 0)
    return faults.map((each) => problem("last run", `${each.message} [${each.code}]`, each.remedy));
  const message = `It was ${lastRun.outcome}, ${ago(lastRun.finishedAt, now)}.`;
  // The check of the schedule tells of one that is gone.
  return [
    state === "stale" && !isStopped
      ? warning("last run", message, remedy)
      : fine("last run", message),
  ];
}

function checkLoss({ agent, lastRun: run }: AgentStatus, now: number): Check[] {
  if (!run) return [];
  const losses = listGaps(agent, { ...run, held: [] }).filter(({ code }) => code === "loss");
  const dropped = listDropped(run, now).length;
  const message = `${plural(dropped, "file")} dropped text in the last 30 days.`;
  const list = `To see which, run: ${shellCommand("memkeep", "status", agent)}`;
  return [
    ...losses.map((loss) => problem("loss", loss.message, loss.remedy)),
    ...(dropped > 0 ? [warning("loss", message, list)] : []),
  ];
}

/** Git's defaults suit code and not backups. It is only advice, because a server's settings cannot be read from here. */
function adviseOwnServer({ remote }: AgentConfig): Check[] {
  const address = parseRemote(resolveRemote(remote));
  if (address?.protocol !== "ssh" || address.host.endsWith("github.com")) return [];
  const message =
    "If it is a bare repo on your own server, set receive.unpackLimit 1, gc.autoPackLimit 4 and uploadpack.allowFilter true there with git config. They keep it small, and a restore quick.";
  return [{ topic: "remote", status: "ok", message, isAdvice: true }];
}

function checkOutbox(home: Home, { unsentReports }: AgentStatus): Check[] {
  if (unsentReports === 0 || !readConnection(home)) return [];
  const message = `The dashboard still lacks ${plural(unsentReports, "report")}.`;
  return [warning("reports", message, "Run: memkeep connect")];
}

type Steps = Record<string, () => Check[] | Promise<Check[]>>;

async function runSteps(agent: string, steps: Steps): Promise<Check[]> {
  const results = Object.entries(steps).map(([topic, step]) => checking(topic, agent, step));
  return (await Promise.all(results)).flat();
}

export function examineMachine(home: Home): Promise<Check[]> {
  return runSteps("AGENT", {
    git: checkGit,
    launcher: () => checkLauncher(home),
    dashboard: () => checkDashboard(home),
    platform: () => (hasSchedules(home) ? checkMachineLimits(home) : []),
    coverage: () => checkCoverage(home),
  });
}

export function examineAgent(home: Home, agent: string, now: number): Promise<Check[]> {
  return checking("config", agent, () => {
    const [config, status] = [readConfig(home, agent), readStatus(home, agent, now)];
    return runSteps(agent, {
      sources: () => checkSources(home, config, status),
      credentials: () => checkCredentials(home, config),
      privacy: () => refusePublicRepo(config.remote),
      encryption: () => describeEncryption(home, config),
      remote: () => adviseOwnServer(config),
      schedule: () => checkSchedule(home, config),
      watch: () => inspectWatch(home, config),
      platform: () => (chosenTriggers(home, agent).schedule ? checkAgentLimits(home, config) : []),
      hook: () => inspectHooks(home, config),
      "last run": () => checkLastRun(status, now),
      loss: () => checkLoss(status, now),
      reports: () => checkOutbox(home, status),
    });
  });
}
