/** What every sample of stored formats was made from, and how one is packed and unpacked. */
import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { git } from "../support/git.ts";
import { readFiles, scratchDir, writeFiles } from "../support/scratch.ts";

export const SAMPLES_DIR = path.join(import.meta.dirname, "../fixtures/formats");

export const PASSWORD = "the sample's password";
export const CHANNEL_URL = "http://127.0.0.1:1/hook";

export const FILES = {
  "app/tracker/board.md": "- [ ] Write the importer\n",
  "app/tracker/.gitattributes": "* text=auto\n",
  "app/memory/lesson.md": "Quote every path.\r\nIt broke the build on 2026-03-02.\r\n",
  "app/memory/café.md": "PR #31 is still open.\n",
  "app/reviewer/style.md": "Prefer small functions.\n",
};

/** The text of a note that was deleted, and in one sample purged. */
export const GONE = "Deleted later.\n";

/** Stands for the home folder in a sample, which must open anywhere. */
const HOME = "/home/sample";
const SIDE_FILES = /cache\.git|lock\//;

function dumpDatabase(file: string): string {
  const database = new Database(file);
  const rows = (sql: string) => (database.prepare(sql).raw().all() as string[][]).flat();
  const inserts = rows(
    "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
  ).flatMap((table) => {
    const values = rows(`SELECT name FROM pragma_table_info('${table}')`).map(
      (name) => `quote("${name}")`,
    );
    return rows(
      `SELECT 'INSERT INTO "${table}" VALUES (' || ${values.join(" || ', ' || ")} || ')' FROM "${table}"`,
    );
  });
  const statements = [
    // Search's index makes its own tables, and its triggers fill them.
    ...rows(`SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'
      AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')`),
    ...inserts,
  ];
  database.close();
  return `${statements.join(";\n")};\n`;
}

/** As text wherever possible, so that a change to a sample shows in a diff. */
export function packSample(
  name: string,
  home: string,
  dataDir: string,
  extras: Record<string, string>,
): void {
  const own = (folder: string, prefix: string) =>
    Object.entries(readFiles(path.join(home, folder), prefix));
  const texts = [
    ...own(".config/memkeep", "config/"),
    ...own(".local/state/memkeep", "state/").filter(([file]) => !SIDE_FILES.test(file)),
    ["dashboard.sql", dumpDatabase(path.join(dataDir, "memkeep.db"))],
    ["secret-key.hex", fs.readFileSync(path.join(dataDir, "secret.key"), "hex")],
    ...Object.entries(extras),
  ] as [string, string][];
  const dir = path.join(SAMPLES_DIR, name);
  // A repo's key is in small letters.
  const anywhere = (text: string) =>
    text.replaceAll(home, HOME).replaceAll(home.toLowerCase(), HOME);
  writeFiles(dir, Object.fromEntries(texts.map(([file, text]) => [file, anywhere(text)])));
  git(
    path.join(home, "backup.git"),
    "bundle",
    "create",
    "--quiet",
    path.join(dir, "backup.bundle"),
    "HEAD",
    "main",
  );
}

/** A home folder and a data folder as that release left them. */
export function unpackSample(name: string) {
  const dir = path.join(SAMPLES_DIR, name);
  const [home, dataDir] = [scratchDir(), scratchDir()];
  const read = (file: string) =>
    fs.readFileSync(path.join(dir, file), "utf8").replaceAll(HOME, home);
  for (const [folder, target] of Object.entries({
    config: ".config/memkeep",
    state: ".local/state/memkeep",
  })) {
    const files = Object.keys(readFiles(path.join(dir, folder)));
    writeFiles(
      path.join(home, target),
      Object.fromEntries(files.map((file) => [file, read(`${folder}/${file}`)])),
    );
  }
  git(home, "clone", "--quiet", "--bare", path.join(dir, "backup.bundle"), "backup.git");
  const database = new Database(path.join(dataDir, "memkeep.db"));
  database.exec(`PRAGMA foreign_keys = OFF; BEGIN; ${read("dashboard.sql")} COMMIT;`);
  database.close();
  writeFiles(dataDir, { "secret.key": Buffer.from(read("secret-key.hex"), "hex") });
  return { home, dataDir, read };
}
