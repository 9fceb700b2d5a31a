/**
 * One run an agent at a time, without flock, which macOS and Node lack. A contender puts a ticket
 * named after its process into a folder, and holds the lock if no other ticket's process is alive.
 * So a crash leaves nothing that must time out, and no child process inherits the lock.
 */
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { blame, Failure } from "../protocol/failure.ts";
import { makePrivateDir } from "./files.ts";
import { agentStateDir, type Home } from "./home.ts";
import { secondsSetting } from "./settings.ts";

/** Tells a process from a later one with the same id. Null if it is not running. */
function birthOf(pid: number): string | null {
  if (process.platform === "linux") {
    try {
      const stat = fs.readFileSync(`/proc/${pid}/stat`, "latin1");
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
      return fields[0] === "Z" ? null : `${boot}_${fields[19]}`;
    } catch {
      return null;
    }
  }
  const { stdout } = spawnSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C", TZ: "UTC" },
  });
  return /^\s*[^Z\s]\S*\s+(.+)/.exec(stdout)?.[1]?.replace(/\W/g, "") ?? null;
}

function findLiveHolder(dir: string): number | null {
  for (const ticket of fs.readdirSync(dir)) {
    if (path.join(dir, ticket) === ticketIn(dir)) continue;
    const pid = Number.parseInt(ticket, 10);
    if (pid > 0 && ticket === `${pid}-${birthOf(pid)}`) return pid;
    fs.rmSync(path.join(dir, ticket), { recursive: true, force: true });
  }
  return null;
}

let ownTicket: string | undefined;
const ticketIn = (dir: string) =>
  path.join(dir, (ownTicket ??= `${process.pid}-${birthOf(process.pid)}`));
const withdraw = (dir: string) => fs.rmSync(ticketIn(dir), { force: true });

/** Yields how many ms to pause, until this process holds the lock. Throws `lock-held`. */
function* contend(dir: string, waitSeconds: number): Generator<number> {
  if (fs.lstatSync(dir, { throwIfNoEntry: false })?.isFile()) fs.rmSync(dir, { force: true });
  makePrivateDir(dir);
  const deadline = performance.now() + waitSeconds * 1000;
  for (;;) {
    fs.writeFileSync(ticketIn(dir), "");
    const holder = findLiveHolder(dir);
    if (holder === null) return;
    withdraw(dir);
    if (performance.now() >= deadline) {
      throw new Failure("lock-held", {
        message: `Another run (process ${holder}) still held the lock after ${waitSeconds} s.`,
      });
    }
    // At random, so that two contenders do not keep meeting.
    yield 20 + Math.random() * 100;
  }
}

/** Runs `work` while no other process holds the lock in `dir`. */
export async function withLock<Result>(
  dir: string,
  waitSeconds: number,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  for (const ms of contend(dir, waitSeconds)) await sleep(ms);
  try {
    return await work();
  } finally {
    withdraw(dir);
  }
}

/** For the short, synchronous writes to a state folder's records, log and outbox. It may be nested. */
export function withRecordLock(stateDir: string, work: () => void): void {
  const dir = path.join(stateDir, "record-lock");
  if (fs.existsSync(ticketIn(dir))) return work();
  for (const ms of contend(dir, 10))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  try {
    work();
  } finally {
    withdraw(dir);
  }
}

export function withAgentLock<Result>(
  home: Home,
  agent: string,
  work: () => Result | Promise<Result>,
) {
  const dir = path.join(agentStateDir(home, agent), "lock");
  return withLock(dir, secondsSetting("MEMKEEP_LOCK_WAIT_SECONDS"), work).catch((error: unknown) =>
    blame(agent, error),
  );
}
