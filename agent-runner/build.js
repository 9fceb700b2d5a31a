// Bundles the runner into one file that needs only Node and git.
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import manifest from "./package.json" with { type: "json" };

const BUILD_PLACEHOLDER = "@@@BUILD-@@@";
/** Large, and of no use to an idle run or a hook. */
const RARELY_USED =
  /^(markdown-it|jsonc-parser|@clack\/prompts|@octokit\/rest|@secretlint\/(core|secretlint-rule-preset-recommend))$/;

/** @param {import("esbuild").BuildOptions} options */
async function bundle(options) {
  const { outputFiles } = await build({
    absWorkingDir: import.meta.dirname,
    bundle: true,
    minify: true,
    platform: "node",
    // CommonJS starts faster, and runs from a folder with no package.json.
    format: "cjs",
    target: "node20",
    mainFields: ["module", "main"],
    alias: { "@secretlint/profiler": "./src/backup/secrets/no-profiler.ts" },
    ...options,
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/**
 * V8 parses a whole file before it runs any of it, which was the larger part of the runner's start.
 * A library that is embedded as a string is parsed only once it is imported.
 * @type {import("esbuild").Plugin}
 */
const parseOnImport = {
  name: "parse-on-import",
  setup(plugin) {
    plugin.onResolve({ filter: RARELY_USED }, ({ path }) => ({ path, namespace: "library" }));
    plugin.onLoad({ filter: /./, namespace: "library" }, async ({ path }) => {
      const code = JSON.stringify(await bundle({ entryPoints: [path] }));
      const run = `new Function("module", "require", ${code})(module, process.getBuiltinModule);`;
      // To an ES module, the default export of CommonJS is `module.exports` itself.
      return { contents: `${run} module.exports = module.exports.default ?? module.exports;` };
    });
  },
};

const code = await bundle({
  entryPoints: ["src/main.ts"],
  plugins: [parseOnImport],
  banner: { js: "#!/usr/bin/env node" },
  define: {
    MEMKEEP_VERSION: JSON.stringify(manifest.version),
    MEMKEEP_BUILD: JSON.stringify(BUILD_PLACEHOLDER),
  },
});

// The build id is a hash of the code, so the same source gives the same id on every machine.
const buildId = createHash("sha256").update(code).digest("hex").slice(0, BUILD_PLACEHOLDER.length);

const dist = path.join(import.meta.dirname, "dist");
mkdirSync(dist, { recursive: true });
const staged = path.join(dist, `staged-${process.pid}`);
writeFileSync(staged, code.replaceAll(BUILD_PLACEHOLDER, buildId), { mode: 0o755 });
renameSync(staged, path.join(dist, "memkeep.cjs"));
writeFileSync(
  path.join(dist, "build.json"),
  `${JSON.stringify({ version: manifest.version, build: buildId })}\n`,
);
