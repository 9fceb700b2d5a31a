/** Looks at other programs' files, any of which may be missing, unreadable or malformed. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt, isGone, realPath, textOf } from "../machine/paths.ts";
import { parseJson } from "../protocol/text.ts";
import { fieldOf } from "../tools/json.ts";

export { findCheckoutAbove, repoRootOf } from "../sources/checkout.ts";
export { attempt, isGone, realPath, textOf };

/** What decides where a tool keeps its files. */
export interface Surroundings {
  userDir: string;
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
  /** For the Windows side of WSL: the folder in which its drives are mounted. */
  drives?: string;
}

export function currentSurroundings(): Surroundings {
  return { userDir: os.homedir(), env: process.env, platform: process.platform };
}

export function jsonField(file: string, key: string): unknown {
  const text = textOf(file);
  return text.includes(key) ? fieldOf(parseJson(text), key) : undefined;
}

export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, found]) => found ?? []);
}

export function childrenOf(dir: string): string[] {
  const names = (fs.existsSync(dir) && attempt(() => fs.readdirSync(dir))) || [];
  return names.sort().map((name) => path.join(dir, name));
}
