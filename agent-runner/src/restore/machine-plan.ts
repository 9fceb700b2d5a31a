/** The plan for every agent of a lost machine. It reads each backup once, and changes nothing. */
import fs from "node:fs";
import path from "node:path";
import { openFreshClone } from "../backup/fresh-clone.ts";
import { readStoredState } from "../backup/state.ts";
import { findConfig } from "../config/config.ts";
import { isGone } from "../discovery/look.ts";
import { toTextPath } from "../git/repo-path.ts";
import { keyringOf } from "../hosts/transport.ts";
import { asProblem, type Check } from "../machine/check.ts";
import type { Home } from "../machine/home.ts";
import { readMachine } from "../machine/identity.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { asFailure, Failure } from "../protocol/failure.ts";
import { isSamePlace, withoutCredentials } from "../protocol/remote-url.ts";
import { hasSetup } from "../protocol/setup.ts";
import { shellCommand } from "../protocol/text.ts";
import { readCommitTime } from "../repository/history.ts";
import { refusePublicRepo } from "../setup/backup-repo.ts";
import type { Access, Way } from "./access.ts";
import { cloneFirst, pathsOf } from "./move-in.ts";
import type { Clone, Restoration } from "./prepare.ts";
import { restoreCommit, withAccessRemedy } from "./restore.ts";

export interface WantedBackup {
  name: string;
  remote: string;
  /** It was found with a token, which is then meant to give it a key. */
  wantsKey?: boolean;
  approved?: string[];
}

export interface Arrival {
  request: RestoreRequest;
  way: Way;
  clone: Clone;
  /** Of its newest commit. */
  backedUpAt: number;
  /** Null for an agent whose files an earlier attempt has brought back, and that this machine now writes. */
  planned: Restoration | null;
}

export type MachineWishes = Pick<
  RestoreRequest,
  "clone" | "overwrite" | "identity" | "recipient" | "dashboardReads"
>;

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
  [
    ...pathsOf(moveIn),
    ...(request.project && isGone(request.project) ? [request.project] : []),
  ].forEach(requireWritable);
  if (!checkout?.isNeeded) return;
  await access.toCode(checkout.url).catch((error: unknown) => {
    throw cloneFirst(checkout, asFailure(error).message);
  });
}

async function planArrival(
  home: Home,
  wanted: WantedBackup,
  wishes: Partial<RestoreRequest>,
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
  const request = {
    ...wishes,
    agent: name,
    remote: way.url,
    named: [],
    takeOver: true,
    yes: true,
    approved,
  };
  const writer =
    isLocal && head.commit ? (await repo.readManifest(head.commit))?.machine.id : undefined;
  const isHere =
    writer !== undefined &&
    writer === readMachine(home).id &&
    !readStoredState(home, name).unfinished;
  const circumstances = { now: new Date(), onProgress: () => undefined };
  const planned = isHere
    ? null
    : await restoreCommit(home, { ...request, dryRun: true }, clone, circumstances);
  if (planned) await requireFeasible(planned, access);
  return {
    request,
    way,
    clone,
    planned,
    backedUpAt: head.commit ? await readCommitTime(repo, head.commit) : 0,
  };
}

function refuseNamesake({ name, remote }: WantedBackup, arrivals: Arrival[]): void {
  if (!arrivals.some(({ request }) => request.agent === name)) return;
  throw new Failure("restore-refused", {
    message: `Two agents here would be named "${name}".`,
    remedy: `Give this one another name. Run: ${shellCommand("memkeep", "restore", "NEW_NAME", "--remote", withoutCredentials(remote), "--take-over", "--yes")}`,
  });
}

/** The clones stay until the process ends. */
export async function planMachine(
  home: Home,
  backups: WantedBackup[],
  wishes: MachineWishes,
  access: Access,
): Promise<{ arrivals: Arrival[]; problems: Check[] }> {
  const companions = backups.map(({ name }) => name);
  const arrivals: Arrival[] = [];
  const problems: Check[] = [];
  for (const wanted of backups) {
    try {
      refuseNamesake(wanted, arrivals);
      arrivals.push(await planArrival(home, wanted, { ...wishes, companions }, access));
    } catch (error) {
      if (asFailure(error).code === "cancelled") throw error;
      problems.push(asProblem(wanted.name, wanted.name, error));
    }
  }
  // The set-up first, so that hooks find their tools. Where agents share a folder, the newest backup comes last.
  const rank = ({ planned, backedUpAt }: Arrival) =>
    planned && hasSetup(planned) ? 0 : backedUpAt;
  return { arrivals: arrivals.sort((a, b) => rank(a) - rank(b)), problems };
}
