import { posix } from "node:path";
import type { Command } from "commander";
import { withLastBackup } from "../backup/last-backup.ts";
import { readAgent, type LocalAgent } from "../backup/request.ts";
import { findHome, resolvePath } from "../machine/home.ts";
import { Failure } from "../protocol/failure.ts";
import { memoryFolder } from "../protocol/layout.ts";
import { remedyFor } from "../protocol/remedies.ts";
import { plural, shellCommand, shortCommit } from "../protocol/text.ts";
import { findLog, listRows, listSnapshots, type SnapshotRow } from "../repository/changes.ts";
import type { Repository } from "../repository/repository.ts";
import { print, printJson, type Span } from "../terminal/output.ts";
import { printCapped } from "../terminal/run-view.ts";
import { parseCount } from "./count.ts";

const CHANGE_SPANS = {
  added: ["green", "added  "],
  modified: "changed",
  deleted: ["red", "deleted"],
} satisfies Record<string, Span>;

const timeOf = (at: number) => `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** What a path may mean: one in the backup, within a source, or on disk. */
function readingsOf({ home, config }: LocalAgent, typed: string) {
  const { sources, trackerFolder = "" } = config;
  const onDisk = resolvePath(typed, home.userDir);
  const inSources = sources.flatMap(({ kind, name, path }) => {
    const within = path === onDisk ? posix.basename(path) : posix.relative(path, onDisk);
    const folder = kind === "memory" ? memoryFolder(name) : trackerFolder;
    return [typed, within].filter((each) => !/^(\.\.)?\//.test(each)).map((each) => [folder, each]);
  });
  const paths = [[typed], ...inSources].map((parts) => posix.join(...parts).replace(/\/+$/, ""));
  return [...new Set(paths)];
}

async function listVersions(repo: Repository, tip: string, paths: string[], take: number) {
  for (const path of paths) {
    const versions = await listSnapshots(repo, tip, { paths: [path], take });
    if (versions.length > 0) return versions;
  }
  throw new Failure("restore-not-found", {
    message: `The backup has never had ${paths[0]}.`,
    remedy: "Give its path in the backup, such as memory/MEMORY.md.",
  });
}

function printRow(agent: string, { commit, parent, at, files, count, firstAt }: SnapshotRow): void {
  const folded = count > 1 ? `  ${plural(count, "snapshot")} since ${timeOf(firstAt)}` : "";
  print(["yellow", shortCommit(commit)], " ", ["dim", timeOf(at) + folded]);
  if (files.length === 0) print(["dim", "  only memkeep's own files"]);
  printCapped(files, ({ path, change }) => {
    print("  ", CHANGE_SPANS[change], ` ${path}`);
    if (change !== "deleted" || parent === null) return;
    const { command } = remedyFor("file-shrank", { agent, path, commit: shortCommit(parent) });
    print("    To bring it back: ", ["cyan", command ?? ""]);
  });
}

interface Flags {
  count: number;
  json?: true;
}

async function run(agent: string, typed: string | undefined, { count, json }: Flags) {
  const local = readAgent(findHome(), agent);
  const rows = await withLastBackup(local, async (repo, tip): Promise<SnapshotRow[]> => {
    if (typed === undefined)
      return listRows(repo, tip, json ? null : await findLog(repo, tip), count);
    const versions = await listVersions(repo, tip, readingsOf(local, typed), count);
    return versions.map((version) => ({ ...version, count: 1, firstAt: version.at }));
  });

  if (json) {
    const snapshots = rows.map(({ commit, parent, at, files }) => ({
      ...{ commit, parent, at: new Date(at).toISOString() },
      files: files.map(({ path, change }) => ({ path, change })),
    }));
    return printJson({ snapshots });
  }
  for (const row of rows) printRow(agent, row);
  const oldest = rows.at(-1);
  if (rows.length === count && oldest?.parent) print(["dim", "For older ones, raise --count."]);
  if (typed === undefined) return;
  const command = shellCommand("memkeep", "restore", agent, `--only=${typed}`, "--at=COMMIT");
  print("To put one of these versions back: ", ["cyan", command]);
}

export function define(command: Command): void {
  command
    .description("list a backup's snapshots with the files that they changed, the newest first")
    .argument("<agent>")
    .argument("[path]", "only the versions of this file or folder")
    .option("-n, --count <rows>", "how many", parseCount, 20)
    .option("--json", "as JSON")
    .action(run);
}
