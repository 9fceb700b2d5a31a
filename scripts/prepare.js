// npm's `prepare`. It builds when npm makes a package of this folder, as from a git URL. It does
// nothing after a plain `npm ci` or `npm install`: the scripts build what they need.
import fs from "node:fs";
import path from "node:path";
import manifest from "../package.json" with { type: "json" };
import { ensureBuilt } from "./build/ensure.js";
import { npmIn, ROOT } from "./build/run.js";

/**
 * Before it packs a git URL, npm runs a second npm in its clone, to install what the build needs.
 * That one inherits `--global`, so it links the clone in place of the folder that the first is
 * filling, and the install would end well with a dangling link (npm/cli issue 8440).
 * @param {string} prefix
 */
function undoGlobalLink(prefix) {
  const folder = path.join(prefix, "lib/node_modules", manifest.name);
  const isLink = fs.lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || fs.realpathSync(folder) !== ROOT) return;
  fs.rmSync(folder);
  fs.mkdirSync(folder);
  // The dependencies that the first npm had put there went with the folder.
  const { dependencies } = manifest;
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ dependencies }));
  npmIn(folder, "install", "--no-package-lock");
}

const { env } = process;
const isSecondNpm = env._PACOTE_NO_PREPARE_ !== undefined;
const isBecomingPackage = env.npm_package_resolved !== undefined;

if (isSecondNpm) {
  if (env.npm_config_global_prefix) undoGlobalLink(env.npm_config_global_prefix);
} else if (isBecomingPackage) {
  await ensureBuilt();
}
