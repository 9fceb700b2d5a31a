// Both packages ship other people's code inside bundles, so they must ship its licences too.
import fs from "node:fs";
import path from "node:path";
import { inRoot } from "./run.js";

const IMPORTED_PACKAGE = /\b(?:from|import) ?\(?["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/g;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = "-".repeat(80);

/** @param {string} file */
const read = (file) => fs.readFileSync(file, "utf8");

/**
 * Finds a package as Node would. The runner is a link, and not someone else's.
 * @param {string} name
 * @param {string} from
 * @returns {string[]} Its folder, if it is installed.
 */
function locate(name, from) {
  const folder = path.join(from, "node_modules", name);
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory() ? [folder] : [];
  return from === inRoot() ? [] : locate(name, path.dirname(from));
}

/** @param {string} sources */
function packagesImportedBy(sources) {
  return fs
    .readdirSync(inRoot(sources), { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(tsx?|css)$/.test(file))
    .flatMap((file) => [...read(inRoot(sources, file)).matchAll(IMPORTED_PACKAGE)])
    .flatMap(([, name = ""]) => locate(name, inRoot(sources)));
}

/**
 * @param {string} folder
 * @returns {{ name: string, version?: string, license?: string, dependencies?: object }}
 */
const manifestOf = (folder) => JSON.parse(read(path.join(folder, "package.json")));

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license } = manifestOf(folder);
  const texts = fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => read(path.join(folder, entry.name)).trim());
  const title = [name, version, license && `(${license})`].filter(Boolean).join(" ");
  return [`${RULE}\n${title}`, ...texts].join("\n\n");
}

/**
 * Lists what the sources import, and all that those packages depend on. That is more than a bundler
 * keeps, but it holds for every bundler.
 * @param {string} file
 * @param {string[]} sources Folders, from the project's root.
 * @param {string[]} [vendored] Folders of packages that another package holds a copy of.
 */
export function writeNotices(file, sources, vendored = []) {
  const folders = new Set(sources.flatMap(packagesImportedBy));
  for (const folder of folders) {
    const names = Object.keys(manifestOf(folder).dependencies ?? {});
    for (const dependency of names.flatMap((name) => locate(name, folder))) folders.add(dependency);
  }
  const notices = [...new Set([...folders, ...vendored].map(noticeOf))].sort();
  const opening = "This package may hold code from the following, each under its own licence.";
  fs.writeFileSync(inRoot(file), `${[opening, ...notices].join("\n\n")}\n`);
}

/** Next compiles its own dependencies into itself, each beside its licence. */
export function packagesInsideNext() {
  const compiled = inRoot("node_modules/next/dist/compiled");
  const files = fs.readdirSync(compiled, { recursive: true, encoding: "utf8" });
  return files
    .filter((file) => path.basename(file) === "LICENSE")
    .map((file) => path.join(compiled, path.dirname(file)))
    .filter((folder) => fs.existsSync(path.join(folder, "package.json")));
}
