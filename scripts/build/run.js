import { execFileSync } from "node:child_process";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");

/** @param {string[]} parts */
export const inRoot = (...parts) => path.join(ROOT, ...parts);

/**
 * Output goes to stderr, which keeps stdout clean for `npm pack`.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  const env = {
    ...process.env,
    NEXT_TELEMETRY_DISABLED: "1",
    CHECKPOINT_DISABLE: "1",
    // Generating needs no engine. Any existing file here keeps Prisma from downloading one.
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  };
  execFileSync(command, args, { cwd: ROOT, env, stdio: ["ignore", 2, 2] });
}

/**
 * An npm that started this script has put its own flags in the environment, so they are undone here.
 * @param {string} folder
 * @param {string[]} args
 */
export function npmIn(folder, ...args) {
  run("npm", ...args, "--prefix", folder, "--ignore-scripts", "--global=false", "--dry-run=false");
}

/**
 * @param {string} script From the project's root.
 * @param {string[]} args
 */
export function runNode(script, ...args) {
  run(process.execPath, inRoot(script), ...args);
}
