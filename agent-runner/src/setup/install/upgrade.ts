/** Replaces this machine's copy of the runner with the dashboard's. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { readIfPresent, writeAtomically } from "../../machine/files.ts";
import type { Home } from "../../machine/home.ts";
import { RUNNER } from "../../machine/identity.ts";
import { withLock } from "../../machine/lock.ts";
import { runProgram } from "../../machine/program.ts";
import { installedRunnerPath } from "../../machine/runner-paths.ts";
import { Failure } from "../../protocol/failure.ts";
import { ROUTES, runnerReleaseSchema, type RunnerRelease } from "../../protocol/report.ts";
import {
  callDashboard,
  readReply,
  requireConnection,
  type Connection,
} from "../../reporting/dashboard.ts";

const DOWNLOAD_TIMEOUT_MS = 120_000;

export async function fetchRelease(connection: Connection): Promise<RunnerRelease> {
  return readReply(await callDashboard(connection, ROUTES.runner), runnerReleaseSchema);
}

export function isOlder(version: string, than: string): boolean {
  const release = (text: string) => text.split("-")[0] ?? "";
  return release(version).localeCompare(release(than), "en", { numeric: true }) < 0;
}

const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

function refuse(problem: string, remedy: string): Failure {
  const message = `${problem} This machine's copy is untouched.`;
  return new Failure("upgrade-failed", { message, remedy });
}

async function download(connection: Connection, release: RunnerRelease): Promise<Buffer> {
  const { status, body } = await callDashboard(connection, ROUTES.runnerBundle, {
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  });
  if (status === 200 && sha256(body) === release.sha256) return body;
  throw refuse(
    status === 200
      ? "The download does not match the dashboard's checksum."
      : `The dashboard answered the download with ${status}.`,
    "Check what stands between this machine and the dashboard, then run: memkeep upgrade",
  );
}

/** A run under way keeps the copy that it has loaded, and the next one gets the whole new one. */
async function swap(target: string, bundle: Buffer): Promise<void> {
  const staged = path.join(path.dirname(target), "next.cjs");
  try {
    writeAtomically(staged, bundle, { mode: 0o700, durable: true });
    const trial = await runProgram(process.execPath, [staged, "--version"]);
    if (!trial.ok) {
      throw refuse(
        `The new runner does not start on Node ${process.versions.node}: ${trial.complaint}.`,
        "Upgrade Node, then run: memkeep upgrade",
      );
    }
    fs.renameSync(staged, target);
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

export interface Upgrade {
  release: RunnerRelease;
  isSwapped: boolean;
}

export function upgradeRunner(home: Home, { allowOlder = false } = {}): Promise<Upgrade> {
  const connection = requireConnection(home);
  const target = installedRunnerPath(home);
  return withLock(path.join(home.stateDir, "upgrade-lock"), 30, async () => {
    const release = await fetchRelease(connection);
    const installed = readIfPresent(target);
    const isSwapped = installed === null || sha256(installed) !== release.sha256;
    if (isSwapped && !allowOlder && isOlder(release.version, RUNNER.version)) {
      throw refuse(
        `The dashboard has runner ${release.version}, which is older than this ${RUNNER.version}.`,
        "Upgrade the dashboard. To go back on purpose, run: memkeep upgrade --allow-older",
      );
    }
    if (isSwapped) await swap(target, await download(connection, release));
    // The new copy writes the schedules, since it alone knows what they should say.
    const refresh = await runProgram(process.execPath, [target, "install", "--refresh"]);
    if (refresh.ok) return { release, isSwapped };
    throw new Failure("upgrade-failed", {
      message: `The runner is in place, but its schedules and hooks were not all refreshed: ${refresh.complaint}`,
      remedy: "Run: memkeep install",
    });
  });
}
