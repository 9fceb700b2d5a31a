/** `restore --machine`: one plan, one question, one summary. One agent's trouble stops no other. */
import fs from "node:fs";
import path from "node:path";
import { openFreshClone } from "../backup/fresh-clone.ts";
import { readStoredState } from "../backup/state.ts";
import {
  agentsInRepo,
  findConfig,
  keepLastConfig,
  readConfig,
  readValidConfigs,
  type AgentConfig,
} from "../config/config.ts";
import { isGone, realPath } from "../discovery/look.ts";
import { isWithin, toTextPath } from "../git/repo-path.ts";
import { KEY_LOSS_WARNING } from "../hosts/github/deploy-key.ts";
import { hasDeployKey, keyringOf } from "../hosts/transport.ts";
import { asProblem, checking, type Check } from "../machine/check.ts";
import { resolvePath, type Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import { withAgentLock } from "../machine/lock.ts";
import {
  readAgreedRestores,
  recordAgreedRestores,
  recordAwaited,
  stopAwaiting,
} from "../machine/machine-restore.ts";
import { readMembership } from "../machine/membership.ts";
import type { RestoreRequest } from "../placement/request.ts";
import type { ExitCode } from "../protocol/codes.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { Member } from "../protocol/members.ts";
import { isSamePlace, withoutCredentials } from "../protocol/remote-url.ts";
import type { Run } from "../protocol/report.ts";
import { hasSetup } from "../protocol/setup.ts";
import { plural, shellCommand } from "../protocol/text.ts";
import { readCommitTime } from "../repository/history.ts";
import { refusePublicRepo } from "../setup/backup-repo.ts";
import { checkCredentials } from "../setup/credentials.ts";
import { printLeftOut, printSummary, stopped, type Started } from "../setup/first-run.ts";
import type { Triggers } from "../setup/register.ts";
import { requireConsent } from "../setup/whole-plan.ts";
import { rememberEncrypted } from "../sources/encrypted-places.ts";
import { leaveOut, marksOfAgent } from "../sources/left-out.ts";
import { print } from "../terminal/output.ts";
import { canPrompt } from "../terminal/prompts.ts";
import { Access, type Way } from "./access.ts";
import { cloneFirst, makeProject, pathsOf, refuseDoubts, type MoveIn } from "./move-in.ts";
import { findMachinesBackups } from "./owner.ts";
import type { Clone, Restoration } from "./prepare.ts";
import { hasFolder, retire } from "./registration.ts";
import { hasGaps, restoreCommit, warnOfGaps, withAccessRemedy } from "./restore.ts";
import { printPlacement, printRestoration } from "./view.ts";

interface WantedBackup {
  name: string;
  remote: string;
  /** It was found with a token, which is then meant to give it a key. */
  wantsKey?: boolean;
  approved?: string[];
  /** Where its manifest says that it has gone on, once that is read. */
  movedTo?: string;
}

interface Arrival {
  request: RestoreRequest;
  way: Way;
  clone: Clone;
  /** The time of its newest commit. */
  backedUpAt: number;
  /** Null for an agent whose files an earlier attempt has brought back, and that this machine now writes. */
  planned: Restoration | null;
  /** Its owner had removed it, so it is not restored. */
  isRemoved: boolean;
}

export interface MachineRequest
  extends Triggers, Omit<RestoreRequest, "agent" | "named" | keyof Triggers> {
  machine: string;
  /** Set to find the backups on GitHub, in place of `backups`. */
  owner?: string | undefined;
  backups: WantedBackup[];
  /** Makes this machine the writer of an agent whose files are back. */
  start: (config: AgentConfig) => Promise<Started & { run: Run }>;
}

function requireWritable(target: string): void {
  if (isGone(target)) return requireWritable(path.dirname(target));
  try {
    fs.accessSync(target, fs.constants.W_OK);
  } catch (cause) {
    const remedy =
      "Make the folder and give it to this user, or restore that agent by itself and name another.";
    throw new Failure("restore-refused", {
      message: `This user may not write in ${target}.`,
      remedy,
      cause,
    });
  }
}

async function requireFeasible(
  { unwritten: [blocked], moveIn }: Restoration,
  access: Access,
): Promise<void> {
  if (blocked) {
    const message = `${toTextPath(blocked.location)} cannot be written: ${blocked.cause}.`;
    throw new Failure("restore-refused", { message, remedy: "Move what is in the way." });
  }
  if (!moveIn) return;
  const { checkout, request } = moveIn;
  pathsOf(moveIn).forEach(requireWritable);
  if (request.project && isGone(request.project)) requireWritable(request.project);
  if (!checkout?.isNeeded) return;
  await access.toCode(checkout.url).catch((error: unknown) => {
    throw cloneFirst(checkout, asFailure(error).message);
  });
}

const commandFor = (name: string, remote: string, ...flags: string[]) =>
  shellCommand(
    "memkeep",
    "restore",
    name,
    "--remote",
    withoutCredentials(remote),
    ...flags,
    "--take-over",
    "--yes",
  );

/** It is only named, since the agent may have gone on to another machine after it moved. */
function movedAway(
  name: string,
  { movedTo = "", isMovedOut }: Manifest,
  identity?: string,
): Failure {
  const file = identity ?? (isMovedOut ? undefined : "RECOVERY_KEY_FILE");
  const key = file === undefined ? [] : ["--identity", file];
  return new Failure(isMovedOut ? "agent-moved-out" : "agent-moved", {
    message: `It has moved to ${isMovedOut ? "" : "the encrypted repo "}${withoutCredentials(movedTo)}, and is not restored yet.`,
    remedy: `Before you work in its project, run: ${commandFor(name, movedTo, ...key)}`,
  });
}

/** `init` on the new machine may have come first. Two agents must not back up one folder. */
function findNewer(
  home: Home,
  manifest: Manifest,
  remote: string,
  { companions }: Pick<RestoreRequest, "companions">,
) {
  const project = manifest.project && realPath(resolvePath(manifest.project, home.userDir));
  const isSame = (own: AgentConfig) =>
    hasSetup(manifest) ? hasSetup(own) : !!own.project && realPath(own.project) === project;
  return agentsInRepo(home, remote).find(
    (own) =>
      isSame(own) &&
      !companions?.includes(own.name) &&
      !readMembership(home, own.name) &&
      // Its notes must not go on in the clear.
      (!own.encryption || !!manifest.encryption),
  );
}

async function planArrival(
  home: Home,
  wanted: WantedBackup,
  wishes: Omit<RestoreRequest, "agent">,
  access: Access,
): Promise<Arrival> {
  const { name, wantsKey = false, approved = [] } = wanted;
  const local = findConfig(home, name);
  const isLocal = local !== null && isSamePlace(local.remote, wanted.remote);
  const way = await access.toBackup(name, isLocal ? local.remote : wanted.remote, wantsKey);
  // GitHub has said whether a repo that gets a key is private.
  if (!way.keyFor) await refusePublicRepo(way.url);
  const keyring = keyringOf(home, name, isLocal && local.encryption !== undefined);
  const { repo, head } = await openFreshClone(home, { ...way.reader, keyring }).catch(
    withAccessRemedy,
  );
  const clone = { repo, remote: way.url, tip: head.commit, openers: head.openers };
  const manifest = head.commit ? await repo.readManifest(head.commit) : null;
  if (manifest?.movedTo !== undefined) {
    wanted.movedTo = manifest.movedTo;
    if (!local || !isSamePlace(local.remote, manifest.movedTo))
      throw movedAway(name, manifest, wishes.identity);
    if (!isLocal) return planArrival(home, { ...wanted, remote: local.remote }, wishes, access);
  }
  const isRemoved = !local && !!manifest?.isRemoved;
  const newer =
    local || isRemoved || !manifest ? undefined : findNewer(home, manifest, way.url, wishes);
  const companions = [...(wishes.companions ?? []), ...(newer ? [newer.name] : [])];
  const request = { ...wishes, agent: name, remote: way.url, approved, companions };
  const isHere =
    isLocal &&
    manifest?.machine.id === readMachine(home).id &&
    !readStoredState(home, name).unfinished;
  const planned = isHere
    ? null
    : await restoreCommit(home, { ...request, dryRun: true }, clone, { now: new Date() });
  if (planned && !isRemoved) await requireFeasible(planned, access);
  const backedUpAt = head.commit ? await readCommitTime(repo, head.commit) : 0;
  // An agent of the same project may have quite other notes.
  const isReplaced = newer && planned?.config?.sources.some((source) => hasFolder(newer, source));
  const replaced = isReplaced ? newer : undefined;
  return { request: { ...request, replaced }, way, clone, planned, isRemoved, backedUpAt };
}

/** A take-over drops every member, so it needs a command of its own while another may still work. */
function refuseOtherMembers(machine: string, { planned, request, way, clone }: Arrival): void {
  const writer = planned?.contents.manifest?.machine;
  const isLost = ({ name, machineId }: Member) =>
    name === machine ||
    (machine.length >= 8 && machineId?.startsWith(machine)) ||
    (writer?.name === machine && writer.id === machineId);
  const members = planned?.outside?.members.filter(({ role }) => role === "member") ?? [];
  const others = members.filter((each) => !isLost(each)).map(({ name }) => name);
  if (others.length === 0) return;
  const { agent, identity = "RECOVERY_KEY_FILE" } = request;
  const steps = [
    ...members.filter(isLost).map(({ name }) => ["members", agent, "--remove", name]),
    ["invite", agent, "--name", "NAME"],
  ].map((words) => shellCommand("memkeep", ...words));
  const takeOver = commandFor(agent, way.url, ...(clone.openers ? ["--identity", identity] : []));
  throw new Failure("restore-refused", {
    message: `${agent} is shared with ${others.join(", ")}, which a take-over would drop.`,
    remedy: `On ${others.join(" or ")}, run ${steps.join(", then ")}, and then memkeep join here. If no other machine still has it, run: ${takeOver}`,
  });
}

function refuseNamesake({ name, remote }: WantedBackup, arrivals: Arrival[]): void {
  if (!arrivals.some(({ request }) => request.agent === name)) return;
  throw new Failure("restore-refused", {
    message: `Two agents here would be named "${name}".`,
    remedy: `Give this one another name. Run: ${commandFor("NEW_NAME", remote)}`,
  });
}

/** It reads each backup once, and changes nothing. The clones stay until the process ends. */
async function planMachine(
  home: Home,
  backups: WantedBackup[],
  { machine, clone, overwrite, identity, recipient, dashboardReads }: MachineRequest,
  access: Access,
) {
  const companions = backups.map(({ name }) => name);
  const flags = { clone, overwrite, identity, recipient, dashboardReads };
  const wishes = { ...flags, companions, named: [], takeOver: true, yes: true };
  const arrivals: Arrival[] = [];
  const problems: Check[] = [];
  /** An agent that has moved to an encrypted repo, and is not restored. */
  let encrypted: string | undefined;
  for (const wanted of backups) {
    try {
      refuseNamesake(wanted, arrivals);
      const arrival = await planArrival(home, wanted, wishes, access);
      refuseOtherMembers(machine, arrival);
      arrivals.push(arrival);
    } catch (error) {
      if (asFailure(error).code === "cancelled") throw error;
      if (asFailure(error).code === "agent-moved") encrypted = wanted.name;
      problems.push(asProblem(wanted.name, wanted.name, error));
    }
  }
  // The set-up first, so that hooks find their tools. Where agents share a folder, the newest backup comes last.
  const rank = ({ planned, backedUpAt }: Arrival) =>
    planned && hasSetup(planned) ? 0 : backedUpAt;
  arrivals.sort((a, b) => rank(a) - rank(b));
  const removed = arrivals.filter(({ isRemoved }) => isRemoved);
  return { arrivals: arrivals.filter(({ isRemoved }) => !isRemoved), removed, problems, encrypted };
}

async function listBackups(
  home: Home,
  { machine, owner, backups }: MachineRequest,
  access: Access,
) {
  const earlier = readAgreedRestores(home).filter((each) => each.machine === machine);
  const found =
    owner === undefined
      ? backups
      : await findMachinesBackups(await access.github(), { owner, machine }, earlier.length > 0);
  // An agent that an earlier attempt moved here is no longer listed as the lost machine's, and may still lack its schedule.
  const moved = earlier.filter(
    ({ name }) => owner !== undefined && !found.some((each) => each.name === name),
  );
  return [...found, ...moved].map((each) => ({
    ...each,
    approved: earlier.find(({ name }) => name === each.name)?.approved,
  }));
}

function printPlan(arrivals: Arrival[]): void {
  for (const { request, way, planned } of arrivals) {
    const { replaced } = request;
    const remark = planned ? (way.keyFor ? "gets a deploy key" : "") : "is here already";
    print(["bold", request.agent], ` from ${withoutCredentials(way.url)} `, ["dim", remark]);
    if (planned) printPlacement(planned);
    if (replaced) print(`  It replaces ${replaced.name}, and their notes are merged.`);
  }
}

const approvedOf = ({ planned }: Arrival) => (planned?.moveIn ? pathsOf(planned.moveIn) : []);

function findDoubts({ request: { agent }, planned }: Arrival): Check[] {
  if (!planned?.moveIn?.doubts.length) return [];
  return [asProblem(agent, agent, refuseDoubts(planned, planned.moveIn))];
}

/** A user who gives a key expects encrypted backups, so plain ones mean a wrong address. */
function refuseUnusedKey(arrivals: Arrival[], { identity, recipient }: MachineRequest): void {
  if ((identity ?? recipient) === undefined || arrivals.some(({ clone }) => clone.openers)) return;
  throw new Failure("restore-refused", {
    message: "A key was given, and none of these backups is encrypted. Nothing was changed.",
    remedy: "Check their addresses, or leave out the key.",
  });
}

async function restoreFiles(home: Home, arrival: Arrival, access: Access) {
  const request = { ...arrival.request, approved: approvedOf(arrival) };
  const circumstances = { now: new Date(), reachCode: (url: string) => access.toCode(url) };
  const done = await withAgentLock(home, request.agent, () =>
    restoreCommit(home, request, arrival.clone, circumstances),
  );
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
  const { agent, replaced } = arrival.request;
  try {
    await access.grant(agent, arrival.way);
    const done = arrival.planned && (await restoreFiles(home, arrival, access));
    // Only now does the restored config have its rules. An earlier agent of that project may have retired it already.
    if (replaced && findConfig(home, replaced.name)) await retire(home, replaced);
    const config = readConfig(home, agent);
    const started = await start(config);
    // The run may have got in through this shell's SSH agent, which a timer does not have.
    const isKeyed = hasDeployKey(home, config);
    const isProbed = !isKeyed && schedule && started.run.outcome !== "failed";
    const credentials = isProbed
      ? await checking(agent, agent, () => checkCredentials(home, config))
      : [];
    const checks = [...started.checks, ...credentials];
    if (arrival.way.keyFor) checks.push(KEY_LOSS_WARNING);
    const gap = done && hasGaps(done) ? "some files were left out, as listed above" : undefined;
    return { ...started, checks, gap };
  } catch (error) {
    return stopped(asProblem(agent, agent, error));
  }
}

/** Until an agent is here, `status` names it with the line that brings it. */
function awaitAll(home: Home, backups: WantedBackup[], request: MachineRequest): void {
  const { machine, identity, clone, schedule, hook } = request;
  const off = Object.entries({ clone, schedule, hook }).filter(([, isOn]) => isOn === false);
  const flags = [
    "--yes",
    ...(identity ? ["--identity", resolvePath(identity, home.userDir)] : []),
    ...off.map(([flag]) => `--no-${flag}`),
  ];
  const wanted = backups.map(({ name, remote, movedTo = remote }) => ({
    machine,
    name,
    remote: withoutCredentials(movedTo),
    flags,
  }));
  recordAwaited(home, wanted);
  for (const { remote } of readValidConfigs(home)) stopAwaiting(home, remote);
}

/** Outermost first, since git clones only into an empty folder, and one project may lie in another. */
async function cloneOuterProjects(arrivals: Arrival[], access: Access): Promise<void> {
  const plans = arrivals.flatMap(({ planned }) => planned?.moveIn ?? []);
  const depthOf = ({ checkout }: MoveIn) => checkout?.dir.length ?? 0;
  const holdsOther = (plan: MoveIn) =>
    plans.some(
      (other) =>
        other !== plan &&
        pathsOf(other).some((at) => plan.checkout && isWithin(at, realPath(plan.checkout.dir))),
    );
  for (const plan of plans.filter(holdsOther).sort((a, b) => depthOf(a) - depthOf(b)))
    // The agent's own restore tries again, and reports the failure.
    await makeProject(plan, { reachCode: (url) => access.toCode(url) }).catch(() => undefined);
}

/** It comes after all the restores, since each can change what is found for another. */
function withCheck(home: Home, started: Started): Started {
  const config = started.run && findConfig(home, started.agent);
  const gaps = config ? warnOfGaps(home, config) : [];
  return { ...started, checks: [...started.checks, ...gaps], gap: started.gap ?? gaps[0]?.message };
}

export async function restoreMachine(home: Home, request: MachineRequest): Promise<ExitCode> {
  const { machine, yes, dryRun } = request;
  const access = new Access(home);
  const backups = await listBackups(home, request, access);
  const plan = await planMachine(home, backups, request, access);
  print(`The plan for ${plural(backups.length, "agent")} of ${machine}:`);
  printPlan(plan.arrivals);
  for (const {
    request: { agent },
    way,
  } of plan.removed)
    print(
      ["bold", agent],
      ` was removed, and stays out. To bring it back, run: ${commandFor(agent, way.url)}`,
    );
  if (plan.problems.length === 0) refuseUnusedKey([...plan.arrivals, ...plan.removed], request);
  const doubts = plan.arrivals.flatMap(findDoubts);
  const isUnattended = yes && !canPrompt();
  const problems = [...plan.problems, ...(isUnattended ? doubts : [])];
  const arrivals = plan.arrivals.filter(
    ({ planned }) => !isUnattended || !planned?.moveIn?.doubts.length,
  );
  if (dryRun) {
    const status = printLeftOut(problems);
    print("This was a dry run: nothing was changed.");
    return status;
  }
  if (arrivals.length > 0 && !isUnattended && (!yes || doubts.length > 0)) {
    printLeftOut(problems);
    const question = "Restore all this, and make this machine the one that backs it up?";
    await requireConsent(question, "Yes, restore");
  }
  const agreed = arrivals.map((arrival) => ({
    machine,
    name: arrival.request.agent,
    remote: withoutCredentials(arrival.way.url),
    approved: approvedOf(arrival),
  }));
  recordAgreedRestores(home, agreed);
  awaitAll(home, backups, request);
  // As `remove` would have left it here, so that its project is not taken for a new one.
  for (const config of plan.removed.flatMap(({ planned }) => planned?.config ?? [])) {
    stopAwaiting(home, config.remote);
    keepLastConfig(home, config);
    leaveOut(home, marksOfAgent(home, config));
  }
  print();
  await cloneOuterProjects(arrivals, access);
  const started: Started[] = [];
  for (const arrival of arrivals) started.push(await bringBack(home, arrival, request, access));
  if (plan.encrypted) rememberEncrypted(home, { name: plan.encrypted });
  return printSummary([...started.map((each) => withCheck(home, each)), ...problems.map(stopped)], {
    done: "restored",
    retry: "Put the rest right, then run the same command again.",
  });
}
