import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const ban = (regex, message) => ({ regex, message });
const folders = (...names) =>
  ban(
    `^\\.{1,2}/(.*/)?(${names.join("|")})/`,
    "Imports run downward only: see docs/architecture.md.",
  );

const noIo = ban(
  "^node:(fs|child_process|net|https?|os|process|worker_threads)",
  "This folder is pure: take what you need as an argument.",
);
const noDashboard = ban(
  "(^|/)app/|^(next|react|@prisma)",
  "The runner never imports the dashboard.",
);
const noRunnerInternals = ban("agent-runner/", "Import memkeep/git, /protocol or /sweep instead.");
const noTestSupport = ban("(^|/)test/", "Test support is never part of the product.");
const noPrisma = ban(
  "^@prisma/|prisma/generated|^(pg|libsql)$",
  "Only _server/store talks to the database.",
);
const noOctokit = ban("^@octokit/", "Only _server/remotes talks to GitHub.");
const noSpawn = ban("^node:child_process", "Start git through the runner's git folder.");

const layer = (files, ...patterns) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns: [noTestSupport, ...patterns] }] },
});
/** From the top down. Each may import only those after it. */
const RUNNER_LAYERS = [
  "commands",
  "restore",
  "setup",
  "backup",
  "machine",
  "terminal",
  "git",
  "sweep",
  "protocol",
];
const runnerLayer = (name, ...patterns) => {
  const above = RUNNER_LAYERS.slice(0, RUNNER_LAYERS.indexOf(name));
  return layer([`agent-runner/src/${name}/**`], noDashboard, folders(...above), ...patterns);
};
const appLayer = (folder, ...patterns) =>
  layer([`app/${folder}**/*.{ts,tsx}`], noRunnerInternals, noSpawn, ...patterns);

export default defineConfig(
  globalIgnores(["**/dist", ".next", "prisma/generated", "next-env.d.ts", "test-results"]),
  js.configs.recommended,
  typescript.configs.strict,
  // tsc checks names in the scripts, and knows Node's globals.
  { rules: { "no-undef": "off", eqeqeq: "error" } },
  {
    files: ["agent-runner/src/**/*.ts", "app/**/*.{ts,tsx}"],
    // One program for both halves, where the project service would build and check two.
    languageOptions: { parserOptions: { project: "./tsconfig.json" } },
    rules: {
      "@typescript-eslint/await-thenable": "error",
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/no-unsafe-argument": "error",
      "@typescript-eslint/no-unsafe-assignment": "error",
      "@typescript-eslint/no-unsafe-member-access": "error",
      "@typescript-eslint/no-unsafe-return": "error",
    },
  },
  { files: ["app/**/*.tsx"], extends: [reactHooks.configs.flat.recommended] },
  { files: ["test/**"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },

  layer(["agent-runner/src/**"], noDashboard),
  runnerLayer("restore", noSpawn),
  runnerLayer("setup", noSpawn),
  runnerLayer("backup", noSpawn),
  runnerLayer("machine"),
  runnerLayer("terminal"),
  runnerLayer("git"),
  runnerLayer("sweep", noIo),
  runnerLayer("protocol", noIo),

  appLayer("", noPrisma, noOctokit),
  appLayer("_ui/", noPrisma, noOctokit, noIo, folders("_server")),
  appLayer("_server/", noPrisma, noOctokit, folders("_ui")),
  appLayer("_server/store/", noOctokit, folders("_ui", "remotes", "worker")),
  appLayer("_server/remotes/", noPrisma, folders("_ui", "worker")),
  appLayer("_health/", noPrisma, noOctokit, noIo, folders("_server", "_ui")),
);
