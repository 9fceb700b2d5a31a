// Bundles the runner into one file that needs only Node and git.
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import manifest from "./package.json" with { type: "json" };

const BUILD_PLACEHOLDER = "@@@BUILD-@@@";
const outfile = path.join(import.meta.dirname, "dist/memkeep.cjs");

const { outputFiles } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/cli.ts"],
  outfile,
  write: false,
  bundle: true,
  minify: true,
  platform: "node",
  // CommonJS starts faster, and runs from a folder with no package.json.
  format: "cjs",
  target: "node20",
  mainFields: ["module", "main"],
  alias: { "@secretlint/profiler": "./src/backup/secrets/no-profiler.ts" },
  banner: { js: "#!/usr/bin/env node" },
  define: {
    MEMKEEP_VERSION: JSON.stringify(manifest.version),
    MEMKEEP_BUILD: JSON.stringify(BUILD_PLACEHOLDER),
  },
});

// The build id is a hash of the code, so the same source gives the same id on every machine.
const code = outputFiles.map((file) => file.text).join("");
const buildId = createHash("sha256").update(code).digest("hex").slice(0, BUILD_PLACEHOLDER.length);

mkdirSync(path.dirname(outfile), { recursive: true });
const staged = `${outfile}.${process.pid}`;
writeFileSync(staged, code.replaceAll(BUILD_PLACEHOLDER, buildId), { mode: 0o755 });
renameSync(staged, outfile);
writeFileSync(
  path.join(path.dirname(outfile), "build.json"),
  `${JSON.stringify({ version: manifest.version, build: buildId })}\n`,
);
