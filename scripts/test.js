// Runs every test, or those whose file names match, after installing and building what is missing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { PassThrough } from "node:stream";
import { ensureBuilt } from "./build/ensure.js";
import { inRoot, ROOT } from "./build/run.js";
import { findChromium, isProgram, missingPrograms, testPath } from "./test-programs.js";

const VITEST = "node_modules/vitest/vitest.mjs";
const PLAYWRIGHT = "node_modules/@playwright/test/cli.js";

const NO_CHROMIUM = `The browser tests need Chromium. Do one of these, then run npm test again:
  Debian:    sudo apt-get install chromium
  anywhere:  npx playwright install --with-deps chromium
  or set MEMKEEP_CHROMIUM to the full path of a Chromium or Chrome that you have.`;

/**
 * @param {string[]} args
 * @param {{ env?: Record<string, string>, printAfter?: Promise<unknown> }} options
 * With `printAfter`, the output is held back so that it does not mingle with another suite's.
 */
async function succeeds(args, { env, printAfter } = {}) {
  const quiet = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };
  const child = spawn(process.execPath, args, {
    cwd: ROOT,
    env: { ...process.env, ...quiet, PATH: testPath(), ...env },
    stdio: printAfter ? ["ignore", "pipe", "pipe"] : "inherit",
  });
  const output = new PassThrough();
  for (const stream of [child.stdout, child.stderr]) stream?.pipe(output, { end: false });
  void printAfter?.then(() => output.pipe(process.stdout));
  await once(child, "close");
  return child.exitCode === 0;
}

async function getChromium() {
  const found = findChromium();
  if (found) return found;
  const downloaded = (await import("@playwright/test")).chromium.executablePath();
  if (!isProgram(downloaded)) {
    console.error("No Chromium was found, so Playwright downloads one.");
    await succeeds([PLAYWRIGHT, "install", "--no-shell", "chromium"]);
  }
  return downloaded;
}

/** @param {string[]} files @param {Promise<unknown> | undefined} printAfter */
async function runBrowserTests(files, printAfter) {
  const chromium = await getChromium();
  if (isProgram(chromium)) {
    const env = { MEMKEEP_CHROMIUM: chromium };
    return succeeds([PLAYWRIGHT, "test", ...files], { env, printAfter });
  }
  await printAfter;
  console.error(`There is no program at ${chromium}.\n${NO_CHROMIUM}`);
  return false;
}

function tellOfMissingPrograms() {
  const missing = missingPrograms();
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(", ");
  const packages = missing.map(({ debianPackage }) => debianPackage).join(" ");
  console.error(`Tests that need these programs fail without them: ${names}.
  On Debian or Ubuntu: sudo apt-get install ${packages}`);
}

/** @param {string[]} filters */
function testFiles(filters) {
  return fs
    .readdirSync(inRoot("test"), { recursive: true, encoding: "utf8" })
    .map((file) => `test/${file}`)
    .filter((file) => filters.length === 0 || filters.some((part) => file.includes(part)));
}

const filters = process.argv.slice(2).map((filter) => filter.replace(/^\.\//, ""));
const files = testFiles(filters);
const unitFiles = files.filter((file) => file.endsWith(".test.ts"));
const browserFiles = files.filter((file) => file.endsWith(".spec.ts"));
if (
  filters.some((filter) => filter.startsWith("-")) ||
  unitFiles.length + browserFiles.length === 0
) {
  console.error(`No test file matches ${filters.join(" ")}. Usage: npm test [PART_OF_A_FILE_NAME]...
For other options, call npx vitest or npx playwright.`);
  process.exit(2);
}

tellOfMissingPrograms();
await ensureBuilt();
// Side by side, because the browser tests spend much of their time waiting.
const unitTests = unitFiles.length > 0 ? succeeds([VITEST, "run", ...unitFiles]) : undefined;
const browserTests = browserFiles.length > 0 ? runBrowserTests(browserFiles, unitTests) : undefined;
const results = await Promise.all([unitTests, browserTests]);
if (results.includes(false)) {
  tellOfMissingPrograms();
  process.exitCode = 1;
}
