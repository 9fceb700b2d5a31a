/** Where a path really leads, whether or not it can be looked at. */
import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../protocol/failure.ts";

export function attempt<Result>(look: () => Result): Result | null {
  try {
    return look();
  } catch {
    return null;
  }
}

/** Resolves links in as much of the path as exists. */
export function realPath(target: string): string {
  const real = fs.existsSync(target) && attempt(() => fs.realpathSync.native(target));
  const parent = path.dirname(target);
  return real || (parent === target ? target : path.join(realPath(parent), path.basename(target)));
}

/** Stays the same when a folder is renamed or moved on its disk. */
export function identityOf(folder: string): string | undefined {
  const stats = attempt(() => fs.statSync(folder));
  return stats ? `${stats.ino}:${Math.floor(stats.birthtimeMs)}` : undefined;
}

export function textOf(file: string): string {
  // Most of these files are absent, and asking is far cheaper than an exception.
  return (fs.existsSync(file) && attempt(() => fs.readFileSync(file, "utf8"))) || "";
}

/** A folder that this process may not look at is not gone. */
export function isGone(target: string): boolean {
  try {
    return fs.statSync(target, { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return errnoOf(error) === "ENOTDIR";
  }
}
