/** The programs that tests start, and where to look for them. Needs nothing but Node. */
import fs from "node:fs";
import path from "node:path";

const PATH = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);

/** Debian keeps the server off the PATH, in a folder for each version. */
function postgresFolders() {
  const root = "/usr/lib/postgresql";
  const versions = fs.existsSync(root) ? fs.readdirSync(root) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((one) => path.join(root, one, "bin"));
}

const PROGRAMS = [
  { name: "git", debianPackage: "git" },
  { name: "initdb", debianPackage: "postgresql", folders: postgresFolders() },
  { name: "sshd", debianPackage: "openssh-server", folders: ["/usr/sbin"] },
  { name: "ssh-keygen", debianPackage: "openssh-client" },
  { name: "systemd-analyze", debianPackage: "systemd" },
  { name: "curl", debianPackage: "curl" },
  { name: "openssl", debianPackage: "openssl" },
  { name: "ps", debianPackage: "procps" },
  { name: "rsync", debianPackage: "rsync" },
];

/** @param {string} file */
export function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** @param {string} name @param {string[]} folders */
function locate(name, folders = []) {
  return [...PATH, ...folders].map((folder) => path.join(folder, name)).find(isProgram);
}

export function missingPrograms() {
  return PROGRAMS.filter(({ name, folders }) => !locate(name, folders));
}

/** A PATH that has every program that was found. */
export function testPath() {
  const found = PROGRAMS.flatMap(({ name, folders }) => locate(name, folders) ?? []);
  return [...new Set([...PATH, ...found.map((file) => path.dirname(file))])].join(path.delimiter);
}

export function findChromium() {
  if (process.env.MEMKEEP_CHROMIUM) return process.env.MEMKEEP_CHROMIUM;
  const onPath = [
    // The same engine without the browser's own windows, which cost processor time in every test.
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
  ];
  const onMac = ["Chromium", "Google Chrome"].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  );
  return onPath.map((name) => locate(name)).find(Boolean) ?? onMac.find(isProgram);
}
