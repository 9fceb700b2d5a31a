import js from "@eslint/js";
import importX, { createNodeResolver } from "eslint-plugin-import-x";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

/** Each half's folders from the top down. One may import only those after it, so none form a cycle. */
const RUNNER_FOLDERS = [
  "commands",
  "init",
  "tidy",
  "sharing",
  "restore",
  "setup",
  "backup",
  "placement",
  "hooks",
  "local-sweep",
  "reporting",
  "schedule",
  "discovery",
  "hosts",
  "sources",
  "reviewer",
  "secrets",
  "config",
  "terminal",
  "machine",
  "repository",
  "core",
  "git",
  "network",
  "merge",
  "search",
  "sweep",
  "protocol",
  "tools",
].map((name) => `agent-runner/src/${name}`);

const DASHBOARD_FOLDERS = [
  "_bin",
  "_features/history",
  "_features/search",
  "_features/alerts",
  "_features/morning",
  "_features/sweep",
  "_features/checks",
  "_features/fleet",
  "_features/machines",
  "_features/access",
  "_hosts",
].map((name) => `app/${name}`);

/** Only its owner writes to a table. checks/erase.store.ts, which lists them all, is the one exception. */
const TABLE_OWNERS = {
  "_features/access": ["Password", "Session", "SignInAttempt", "Token"],
  "_features/alerts": ["AgentEvent", "Alert", "AlertChannel", "Delivery", "Incident", "Standing"],
  "_features/fleet": ["Agent", "AgentMachine", "Drill", "Run", "RunDay", "WaitingRun"],
  "_features/machines": ["Folder", "Machine"],
  "_features/morning": ["TrackerReading"],
  "_features/search": ["Passage", "SearchIndex"],
  "_features/sweep": ["AgentSweep", "Dismissal", "ReviewAnswer", "ReviewPrompt"],
  _hosts: ["GitHubToken"],
};

const ROUTES = ["app/*.{ts,tsx}", "app/[!_]*/**"];
const SOURCE = ["agent-runner/src/**/*.ts", "app/**/*.{ts,tsx}"];
const PURE_FOLDERS = ["core", "merge", "search", "sweep", "protocol", "tools"].map(
  (name) => `agent-runner/src/${name}`,
);

const downwardOnly = (folders) =>
  folders.slice(1).map((target, index) => ({
    target,
    from: folders.slice(0, index + 1),
    message: "Imports run downward only: see the order in eslint.config.js.",
  }));

const ZONES = [
  ...downwardOnly(RUNNER_FOLDERS),
  ...downwardOnly(DASHBOARD_FOLDERS),
  {
    target: "app/_server",
    from: DASHBOARD_FOLDERS,
    message: "Features stand on _server, which knows none of them. _bin starts them.",
  },
  {
    target: ROUTES,
    from: ["app/_features/*/!(index.ts)", "app/_features/*/*/*", "app/{_hosts,_bin}/**"],
    message: "A route imports a feature's index.ts: export it there.",
  },
  {
    target: "app/_*/**",
    from: "app/_features/*/index.ts",
    message: "An index.ts is for routes, and may need Next. Import the file itself.",
  },
  {
    target: ["app/_features", "app/_hosts", "app/_server"],
    from: "app/_ui",
    message: "Only pages use components.",
  },
  {
    target: ["app/!(_features)/**", "app/*.{ts,tsx}", "app/_features/!(checks)/**"],
    from: "app/_features/checks/mirror.ts",
    message: "Read an agent's notes through openBackup, in checks/backup.ts.",
  },
  { target: "agent-runner", from: "app", message: "The runner never imports the dashboard." },
  { target: ["app", "agent-runner"], from: "test", message: "Test support is not the product." },
  {
    target: "app/{_ui/*,**/*.rules.ts}",
    from: "app/{_features,_hosts,_server}/**/!(*.rules).ts",
    message: "Rules and components import only rules: take the rest as an argument.",
  },
];

const ban = (regex, message) => ({ regex, message });
const outlet = (regex, importNames) => ({
  ...ban(regex, "What leaves the machine passes core/gate.ts: go through the file that asks it."),
  importNames,
});
const BANS = {
  io: ban(
    "^node:(fs|child_process|net|https?|os|process|worker_threads)|^memkeep/(git|network|repository|reviewer)/",
    "This file is pure: take what you need as an argument.",
  ),
  spawn: ban("^node:child_process", "Start git through the git folder."),
  runner: ban(
    "agent-runner/",
    "Import memkeep/repository, /git, /network, /reviewer, /search, /sweep, /protocol or /tools instead.",
  ),
  octokit: ban("^@octokit/", "Only a github/ folder talks to GitHub."),
  prisma: ban("^@prisma/|prisma/generated|^(pg|libsql)$", "Only a store talks to the database."),
  push: outlet("(remote|transfer)(\\.ts)?$", ["pushAndProve", "pushChild", "pushEncrypted"]),
  report: outlet("outbox\\.ts$", ["queueReport"]),
  dashboard: outlet("/dashboard\\.ts$", ["callDashboard"]),
  model: outlet("(command|endpoint)(\\.ts)?$", ["askCommand", "askEndpoint"]),
  queries: {
    regex: "database/db\\.ts$",
    importNames: ["db", "lockRows"],
    message: "Queries belong in a file named store.ts or *.store.ts.",
  },
};

const OPENS_A_REPO = ban(
  "^memkeep/repository/(repository|mirror|transfer)$",
  "Read an agent's notes through openBackup, in checks/backup.ts.",
);

/** Source files are under every ban but `io`, less those that they are `allowed`. */
function importsOf(files, { allowed = [], isPure = false } = {}) {
  const names = Object.keys(BANS).filter((name) =>
    name === "io" ? isPure : !allowed.includes(name),
  );
  const patterns = names.map((name) => BANS[name]);
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

/** Bans every write but those to these tables, so a new table needs an owner before it can be used. */
function writesOf(files, tables) {
  const oneOf = (names) => `/^(${names.join("|")})$/`;
  const delegates = tables.map((table) => table[0].toLowerCase() + table.slice(1));
  const client = `:matches([object.object.name="tx"], [object.object.callee.name="db"])`;
  const selectors = [
    `MemberExpression[property.name=/^(create|update|upsert|delete)/]${client}[object.property.name!=${oneOf(delegates)}]`,
    `CallExpression[callee.name=/^(insert|update|delete)Rows$/][arguments.1.value!=${oneOf(tables)}]`,
    `Identifier[name=/^.executeRaw/]`,
  ];
  const message = "Only its owner writes to a table: see TABLE_OWNERS in eslint.config.js.";
  const bans = selectors.map((selector) => ({ selector, message }));
  const ignores = ["app/_features/checks/erase.store.ts", "app/_server/database/*"];
  return { files, ignores, rules: { "no-restricted-syntax": ["error", ...bans] } };
}

export default defineConfig(
  globalIgnores(["**/dist", ".next", "prisma/generated", "next-env.d.ts", "test-results"]),
  js.configs.recommended,
  typescript.configs.strict,
  // tsc checks names in the scripts, and knows Node's globals.
  { rules: { "no-undef": "off", eqeqeq: "error" } },
  {
    files: SOURCE,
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

  {
    files: SOURCE,
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [createNodeResolver()],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/order": [
        "error",
        {
          alphabetize: { order: "asc" },
          groups: ["builtin", ["external", "internal", "unknown"], "parent", "sibling"],
        },
      ],
      "import-x/no-restricted-paths": ["error", { basePath: import.meta.dirname, zones: ZONES }],
    },
  },
  {
    files: ["app/**/*.{ts,tsx}"],
    ignores: ["app/_features/checks/*"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        { patterns: [{ ...OPENS_A_REPO, allowTypeImports: true }] },
      ],
    },
  },
  writesOf(["app/**/*.{ts,tsx}"], []),
  Object.entries(TABLE_OWNERS).map(([owner, tables]) => writesOf([`app/${owner}/**/*.ts`], tables)),
  importsOf(SOURCE),
  importsOf(["agent-runner/src/{git,hooks,hosts,machine,reviewer,schedule}/*"], {
    allowed: ["spawn"],
  }),
  importsOf(
    ["agent-runner/src/{backup/remote,repository/transfer,repository/encrypted/transfer}.ts"],
    { allowed: ["push"] },
  ),
  importsOf(["agent-runner/src/backup/record.ts"], { allowed: ["report"] }),
  importsOf(
    [
      "agent-runner/src/{reporting/outbox,reporting/check-in,setup/install/upgrade,commands/mcp}.ts",
    ],
    {
      allowed: ["dashboard"],
    },
  ),
  importsOf(["agent-runner/src/reviewer/reviewer.ts"], { allowed: ["spawn", "model"] }),
  {
    files: SOURCE,
    ignores: ["agent-runner/src/core/gate.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "TSAsExpression > TSTypeReference[typeName.name=/^(Cleared|Submission)$/]",
          message: "Only core/gate.ts clears what leaves the machine.",
        },
      ],
    },
  },
  importsOf(["agent-runner/src/hosts/github/*", "app/_hosts/github/*"], { allowed: ["octokit"] }),
  importsOf(["app/**/{store,*.store}.ts", "app/_server/database/*"], {
    allowed: ["prisma", "queries"],
  }),
  importsOf([...PURE_FOLDERS.map((folder) => `${folder}/**`), "app/_ui/*", "app/**/*.rules.ts"], {
    isPure: true,
  }),
);
