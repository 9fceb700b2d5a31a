/** Root restores for others: what it makes goes to the owner of the place that it is made in. */
import fs from "node:fs";
import { parentOf, toFsPath, type RawPath } from "../git/repo-path.ts";
import { lookAt } from "./survey.ts";

/** `made` is to take the place of `location`, or is it. */
export function handOver(made: RawPath, location: RawPath): void {
  if (process.geteuid?.() !== 0) return;
  const replaced = made === location ? undefined : lookAt(location);
  const { uid, gid } = replaced ?? fs.statSync(toFsPath(parentOf(location)));
  if (uid !== 0) fs.lchownSync(toFsPath(made), uid, gid);
}

/** With any folders above it, private to their owner. */
export function makeFolder(location: RawPath): void {
  if (fs.existsSync(toFsPath(location))) return;
  makeFolder(parentOf(location));
  fs.mkdirSync(toFsPath(location), 0o700);
  handOver(location, location);
}
