import type { Command } from "commander";
import { listSetAside } from "../backup/cache.ts";
import { requireAgentName } from "../config/config.ts";
import { surveyCoverage } from "../discovery/coverage.ts";
import { findHome, type Home } from "../machine/home.ts";
import { EXIT, type ExitCode } from "../protocol/codes.ts";
import { listSome, plural, shellCommand, shortCommit } from "../protocol/text.ts";
import { readConnection } from "../reporting/dashboard.ts";
import { ago, readStatus, readStatuses, type AgentStatus } from "../reporting/status.ts";
import { listTroubles, type Trouble } from "../reporting/troubles.ts";
import { listUncovered, type Uncovered } from "../reporting/uncovered.ts";
import { listRestoreGaps } from "../reporting/unrestored.ts";
import { listWaiters } from "../sharing/join.ts";
import { print, printJson, printTable, type Span } from "../terminal/output.ts";
import { OUTCOME_SPANS, printContents, printDropped, printRemedy } from "../terminal/run-view.ts";

const STATE_SPANS: Record<AgentStatus["state"], Span> = {
  ...OUTCOME_SPANS,
  stale: ["yellow", "stale"],
  new: "new",
};

const NO_AGENT = "Nothing on this machine is backed up. Run: memkeep init";

function printTrouble({ agents, state, code, message, remedy }: Trouble): void {
  print();
  print(["bold", listSome(agents)], " ", STATE_SPANS[state], `  ${code}: ${message}`);
  print("  ", remedy);
}

function printLastRun({ agent, state, lastRun }: AgentStatus, now: number): void {
  if (!lastRun) return;
  // Dropped text has a list of its own.
  const notices = lastRun.notices.filter(({ code }) => code !== "file-shrank");
  if (state !== "verified" && lastRun.held.length + notices.length > 0) {
    print();
    print(["bold", agent], " ", STATE_SPANS[state]);
    printContents(agent, { ...lastRun, notices, skipped: [] });
  }
  printDropped(lastRun, now);
}

function printRewound({ agent }: AgentStatus): void {
  print();
  print(["bold", agent], " has history set aside that its remote lost.");
  printRemedy("history-rewound", { agent });
}

function printStatuses(home: Home, statuses: AgentStatus[], now: number): void {
  if (statuses.length === 0) return print(NO_AGENT);
  printTable([
    ["AGENT", "STATE", "LAST RUN", "COMMIT", "SCHEDULE"].map((title): Span => ["dim", title]),
    ...statuses.map(({ agent, state, lastRun, schedule }) => [
      agent,
      STATE_SPANS[state],
      lastRun ? ago(lastRun.finishedAt, now) : "never",
      shortCommit(lastRun?.commit ?? "-"),
      schedule,
    ]),
  ]);
  // What is held is listed file by file, below.
  const isOfWholeRun = ({ state, code }: Trouble) => state === "failed" || code === "silent";
  listTroubles(statuses).filter(isOfWholeRun).forEach(printTrouble);
  for (const status of statuses) printLastRun(status, now);
  // `put-back` needs a backup that works, so a failing agent is not offered it.
  statuses
    .filter(({ agent, state }) => state !== "failed" && listSetAside(home, agent).length > 0)
    .forEach(printRewound);
  const unsent = statuses.reduce((sum, { unsentReports }) => sum + unsentReports, 0);
  const dashboard = readConnection(home)?.url;
  print();
  if (!dashboard) print(["dim", "No dashboard is connected."]);
  else if (unsent > 0)
    print(["yellow", `Not yet delivered to ${dashboard}: ${plural(unsent, "report")}.`]);
  else print(["dim", `Reporting to ${dashboard}.`]);
}

const findUncovered = (home: Home) => listUncovered(home, surveyCoverage(home).folders);

function printUncovered(uncovered: Uncovered[]): void {
  for (const { message, isGap, remedies } of uncovered) {
    print();
    print([isGap ? "yellow" : "dim", message]);
    for (const remedy of remedies) print("  ", remedy);
  }
}

/** An agent that was joined has no config until its project is found. */
function printWaiting(home: Home): void {
  for (const { name } of listWaiters(home)) {
    const command = shellCommand("memkeep", "join", name, "--project", "DIR");
    print();
    print(["bold", name], ` is shared with this machine, and waits for its project: ${command}`);
  }
}

function exitCodeFor(statuses: AgentStatus[], uncovered: Uncovered[]): ExitCode {
  if (statuses.length === 0 || statuses.some(({ state }) => state === "failed")) return EXIT.failed;
  const isSafe =
    uncovered.every(({ isGap }) => !isGap) && statuses.every(({ state }) => state === "verified");
  return isSafe ? EXIT.ok : EXIT.partial;
}

/** `memkeep` alone: am I safe? */
export function answerSafety(): ExitCode {
  const [home, now] = [findHome(), Date.now()];
  const statuses = readStatuses(home, now);
  if (statuses.length === 0) {
    print(NO_AGENT);
    printUncovered(listRestoreGaps(home).map((gap) => ({ ...gap, isGap: true })));
    print(["dim", "For every command, run: memkeep --help"]);
    return EXIT.failed;
  }
  const uncovered = findUncovered(home);
  const status = exitCodeFor(statuses, uncovered);
  const verified = statuses.filter(({ state }) => state === "verified").length;
  const count = ` ${verified} of ${plural(statuses.length, "agent")} backed up and verified`;
  const [oldest = ""] = statuses.map(({ lastRun }) => lastRun?.finishedAt).sort();
  if (status === EXIT.ok) print(["green", "Safe."], `${count}, as of ${ago(oldest, now)}.`);
  else print(["red", "Not safe."], `${count}.`);
  listTroubles(statuses).forEach(printTrouble);
  printUncovered(uncovered);
  printWaiting(home);
  return status;
}

export function define(command: Command): void {
  command
    .description("show how each agent's backup stands")
    .argument("[agent]")
    .option("--json", "as JSON")
    .option("--check", "exit 1 if a backup fails, and 3 if any memory is not safely backed up")
    .action((only: string | undefined, flags: { json?: boolean; check?: boolean }) => {
      const [home, now] = [findHome(), Date.now()];
      const statuses =
        only === undefined
          ? readStatuses(home, now)
          : [readStatus(home, requireAgentName(only), now)];
      const uncovered = flags.check && only === undefined ? findUncovered(home) : [];
      if (flags.check) process.exitCode = exitCodeFor(statuses, uncovered);
      if (!flags.json) {
        printStatuses(home, statuses, now);
        if (only === undefined) printWaiting(home);
        return printUncovered(uncovered);
      }
      // A config's remote may hold a password.
      const agents = statuses.map((status) => ({ ...status, config: undefined }));
      printJson({ dashboard: readConnection(home)?.url ?? null, agents });
    });
}
