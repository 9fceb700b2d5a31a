// Bundles the runner into one file that needs only Node and git.
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import manifest from "./package.json" with { type: "json" };

const BUILD_PLACEHOLDER = "@@@BUILD-@@@";

const { outputFiles } = await build({
  absWorkingDir: path.join(import.meta.dirname, "src"),
  entryPoints: ["./main.ts"],
  bundle: true,
  minify: true,
  platform: "node",
  // CommonJS starts faster, and runs from a folder with no package.json.
  format: "cjs",
  // A module then runs only once it is imported, so a command pays little for the others.
  supported: { "dynamic-import": false },
  target: "node20",
  mainFields: ["module", "main"],
  banner: { js: "#!/usr/bin/env node" },
  define: {
    MEMKEEP_VERSION: JSON.stringify(manifest.version),
    MEMKEEP_BUILD: JSON.stringify(BUILD_PLACEHOLDER),
  },
  write: false,
});
const code = outputFiles.map((file) => file.text).join("");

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
