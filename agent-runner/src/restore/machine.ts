/** `restore --machine`: one plan, one question, one summary. One agent's trouble stops no other. */
import { readConfig, type AgentConfig } from "../config/config.ts";
import { KEY_LOSS_WARNING } from "../hosts/github/deploy-key.ts";
import { hasDeployKey } from "../hosts/transport.ts";
import { asProblem, type Check, checking } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { withAgentLock } from "../machine/lock.ts";
import { readAgreedRestores, recordAgreedRestores } from "../machine/machine-restore.ts";
import type { ExitCode } from "../protocol/codes.ts";
import { Failure } from "../protocol/failure.ts";
import { withoutCredentials } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { plural } from "../protocol/text.ts";
import { checkCredentials } from "../setup/credentials.ts";
import { printLeftOut, printSummary, stopped, type Started } from "../setup/first-run.ts";
import type { Triggers } from "../setup/register.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { print } from "../terminal/output.ts";
import { startProgress } from "../terminal/progress.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { Access } from "./access.ts";
import {
  planMachine,
  type Arrival,
  type MachineWishes,
  type WantedBackup,
} from "./machine-plan.ts";
import { pathsOf, refuseDoubts } from "./move-in.ts";
import { findMachinesBackups } from "./owner.ts";
import { hasGaps, restoreCommit } from "./restore.ts";
import { printPlacement, printRestoration } from "./view.ts";

export interface MachineRequest extends MachineWishes, Triggers {
  machine: string;
  /** Either this, or the backups. */
  owner?: string | undefined;
  backups: WantedBackup[];
  yes?: boolean | undefined;
  dryRun?: boolean | undefined;
  /** Makes this machine the writer of an agent whose files are back. */
  start: (config: AgentConfig) => Promise<Started & { run: Run }>;
}

async function listBackups(
  home: Home,
  { machine, owner, backups }: MachineRequest,
  access: Access,
) {
  const earlier = readAgreedRestores(home).filter((each) => each.machine === machine);
  const isRetry = earlier.length > 0;
  const found =
    owner === undefined
      ? backups
      : await findMachinesBackups(await access.github(), { owner, machine }, isRetry);
  // An agent that has moved here is no longer the lost machine's, and may still lack its schedule.
  const moved =
    owner === undefined
      ? []
      : earlier.filter(({ name }) => !found.some((each) => each.name === name));
  return [...found, ...moved].map((each) => ({
    ...each,
    approved: earlier.find(({ name }) => name === each.name)?.approved,
  }));
}

function printPlan(arrivals: Arrival[]): void {
  for (const { request, way, planned } of arrivals) {
    const remark = planned ? (way.keyFor ? "gets a deploy key" : "") : "is here already";
    print(["bold", request.agent], ` from ${withoutCredentials(way.url)} `, ["dim", remark]);
    if (planned) printPlacement(planned);
  }
}

const approvedOf = ({ planned }: Arrival) => (planned?.moveIn ? pathsOf(planned.moveIn) : []);

function findDoubts({ request: { agent }, planned }: Arrival): Check[] {
  if (!planned?.moveIn?.doubts.length) return [];
  return [asProblem(agent, agent, refuseDoubts(planned, planned.moveIn))];
}

/** Whoever brings a key expects an encrypted backup. */
function refuseUnusedKey(arrivals: Arrival[], { identity, recipient }: MachineRequest): void {
  if ((identity ?? recipient) === undefined || arrivals.some(({ clone }) => clone.openers)) return;
  throw new Failure("restore-refused", {
    message: "A key was given, and none of these backups is encrypted. Nothing was changed.",
    remedy: "Check their addresses, or leave out the key.",
  });
}

async function restoreFiles(home: Home, arrival: Arrival, access: Access) {
  const progress = startProgress();
  const request = { ...arrival.request, approved: approvedOf(arrival) };
  const circumstances = {
    now: new Date(),
    onProgress: progress.show,
    reachCode: (url: string) => access.toCode(url),
  };
  const done = await withAgentLock(home, request.agent, () =>
    restoreCommit(home, request, arrival.clone, circumstances),
  ).finally(progress.clear);
  printRestoration(done);
  if (done.unwritten.length === 0) return done;
  const message = `${plural(done.unwritten.length, "file")} of ${request.agent} cannot be written.`;
  throw new Failure("restore-incomplete", { message, remedy: "Remove each cause named above." });
}

async function bringBack(
  home: Home,
  arrival: Arrival,
  { start, schedule }: MachineRequest,
  access: Access,
): Promise<Started> {
  const { agent } = arrival.request;
  try {
    await access.grant(agent, arrival.way);
    const done = arrival.planned && (await restoreFiles(home, arrival, access));
    const config = readConfig(home, agent);
    const started = await start(config);
    // This shell's SSH agent may have done what no timer can.
    const isKeyed = hasDeployKey(home, config);
    const isProbed = !isKeyed && schedule && started.run.outcome !== "failed";
    const credentials = isProbed
      ? await checking(agent, agent, () => checkCredentials(home, config))
      : [];
    const checks = [
      ...started.checks,
      ...credentials,
      ...(arrival.way.keyFor ? [KEY_LOSS_WARNING] : []),
    ];
    return { ...started, checks, hasGaps: !!done && hasGaps(done) };
  } catch (error) {
    return stopped(asProblem(agent, agent, error));
  }
}

export async function restoreMachine(home: Home, request: MachineRequest): Promise<ExitCode> {
  const { machine, yes, dryRun } = request;
  const { clone, overwrite, identity, recipient, dashboardReads } = request;
  const wishes = { clone, overwrite, identity, recipient, dashboardReads };
  const access = new Access(home);
  const backups = await listBackups(home, request, access);
  const plan = await planMachine(home, backups, wishes, access);
  print(`The plan for ${plural(backups.length, "agent")} of ${machine}:`);
  printPlan(plan.arrivals);
  if (plan.problems.length === 0) refuseUnusedKey(plan.arrivals, request);
  const doubts = plan.arrivals.flatMap(findDoubts);
  const isUnattended = yes && !canPrompt();
  const problems = [...plan.problems, ...(isUnattended ? doubts : [])];
  const arrivals = plan.arrivals.filter(({ request: { agent } }) =>
    doubts.every(({ topic }) => !isUnattended || topic !== agent),
  );
  if (dryRun) {
    const status = printLeftOut(problems);
    print("This was a dry run: nothing was changed.");
    return status;
  }
  if (arrivals.length > 0 && !isUnattended && (!yes || doubts.length > 0)) {
    printLeftOut(problems);
    await requireConsent(
      "Restore all this, and make this machine the one that backs it up?",
      "Yes, restore",
    );
  }
  const agreed = arrivals.map((arrival) => ({
    machine,
    name: arrival.request.agent,
    remote: withoutCredentials(arrival.way.url),
    approved: approvedOf(arrival),
  }));
  recordAgreedRestores(home, agreed);
  print();
  const started: Started[] = [];
  for (const arrival of arrivals) started.push(await bringBack(home, arrival, request, access));
  return printSummary([...started, ...problems.map(stopped)], {
    done: "restored",
    retry: "Put the rest right, then run the same command again.",
  });
}
