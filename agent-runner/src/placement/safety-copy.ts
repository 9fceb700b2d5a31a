/** Whatever a restore overwrites is first copied to the state folder, which no backup reads. */
import fs from "node:fs";
import path from "node:path";
import { attempt } from "../discovery/look.ts";
import { joinPath, parentOf, toFsPath, toRawPath, type RawPath } from "../git/repo-path.ts";
import { makePrivateDir } from "../machine/files.ts";
import type { Home } from "../machine/home.ts";

/** Not under the agent's own state, which goes when the agent is removed. */
const copiesDir = (home: Home, agent: string) => path.join(home.stateDir, "safety-copies", agent);

function flush(file: string | Buffer): void {
  const descriptor = fs.openSync(file, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export class SafetyCopy {
  /** Null until something has been saved. */
  dir: string | null = null;
  private readonly prefix: string;

  constructor(home: Home, agent: string, now: Date) {
    const stamp = now.toISOString().replace(/:|\.\d+/g, "");
    this.prefix = path.join(copiesDir(home, agent), `${stamp}-`);
  }

  /** Saves a file or link as `name`, and returns once it is on the disk. */
  save(location: RawPath, stats: fs.Stats, name: RawPath): void {
    if (this.dir === null) makePrivateDir(path.dirname(this.prefix));
    this.dir ??= fs.mkdtempSync(this.prefix);
    const saved = joinPath(toRawPath(this.dir), name);
    const [original, copy] = [toFsPath(location), toFsPath(saved)];
    fs.mkdirSync(toFsPath(parentOf(saved)), { recursive: true, mode: 0o700 });
    if (stats.isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(original, "buffer"), copy);
    fs.copyFileSync(original, copy, fs.constants.COPYFILE_EXCL);
    fs.chmodSync(copy, (stats.mode & 0o100) | 0o600);
    fs.utimesSync(copy, stats.atime, stats.mtime);
    flush(copy);
  }
}

/** They may be the only copy of other text too, so they are named and not erased. */
export function findInSafetyCopies(
  home: Home,
  agent: string,
  hasText: (content: Buffer) => boolean,
): string[] {
  const dir = copiesDir(home, agent);
  const names = fs.existsSync(dir)
    ? fs.readdirSync(dir, { recursive: true, encoding: "utf8" })
    : [];
  const holdsIt = (file: string) => fs.lstatSync(file).isFile() && hasText(fs.readFileSync(file));
  return names.map((name) => path.join(dir, name)).filter((file) => attempt(() => holdsIt(file)));
}
