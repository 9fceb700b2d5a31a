import fs from "node:fs";
import path from "node:path";
import { runTransfer, type Remote } from "./connection.ts";
import { runGit } from "./process.ts";
import { diagnose } from "./remote-failure.ts";
import { asRawPath, joinPath, toTextPath, type RawPath } from "./repo-path.ts";
import { BareRepo } from "./repo.ts";

/** Clones a code repo into a folder that is absent or empty. It appears whole or not at all. */
export async function cloneCheckout(remote: Remote, dir: string, origin: string): Promise<void> {
  const staged = path.join(path.dirname(dir), `.#memkeep-clone-${path.basename(dir)}`);
  const remove = () => fs.rmSync(staged, { recursive: true, force: true });
  remove();
  fs.mkdirSync(path.dirname(dir), { recursive: true });
  try {
    const flags = ["--progress", "--no-local", "--no-recurse-submodules"];
    const result = await runTransfer(remote, (source) => ["clone", ...flags, ...source, staged]);
    if (result.status !== 0) throw diagnose("clone", remote, result);
    await new BareRepo(`${staged}/.git`).output(["remote", "set-url", "--", "origin", origin]);
    fs.renameSync(staged, dir);
  } finally {
    remove();
  }
}

/** The files below a folder that a checkout around it tracks. None if it is in no checkout. */
export async function listTracked(folder: RawPath): Promise<Set<RawPath>> {
  // The fixed settings turn off core.fsmonitor, by which a checkout's own config could start a program.
  const { stdout } = await runGit(["-C", toTextPath(folder), "ls-files", "-z"]);
  const names = stdout.toString("latin1").split("\0").filter(Boolean);
  return new Set(names.map((name) => joinPath(folder, asRawPath(name))));
}

async function ask(folder: string, args: string[], lines: string[]): Promise<string[]> {
  const options = {
    input: `${lines.join("\n")}\n`,
    // A partial clone would fetch what it lacks.
    env: { GIT_ALLOW_PROTOCOL: "" },
    config: { "core.quotePath": "false" },
  };
  return String((await runGit(["-C", folder, ...args], options)).stdout).split("\n");
}

/** The blob id that HEAD has for each of these files below a folder, where it has one. */
export async function readHead(folder: string, files: string[]) {
  const asked = files.map((file) => `HEAD:./${file}`);
  const ids = asked[0] ? await ask(folder, ["cat-file", "--batch-check=%(objectname)"], asked) : [];
  return new Map(files.map((file, at) => [file, /^\w+$/.exec(ids[at] ?? "")?.[0]]));
}

const REFS = {
  head: [],
  // A side branch that was never pushed may be thrown away.
  lasting: ["--ignore-missing", "refs/heads/main", "refs/heads/master", "--tags", "--remotes"],
  any: ["--branches", "--tags", "--remotes"],
};

/** Which histories are looked in, beside HEAD's. */
export type Reach = keyof typeof REFS;

/** The ids of these files' committed versions, among others. What is only staged, stashed or in the reflog does not last, and is left out. */
export async function listCommitted(
  folder: string,
  files: string[],
  on: Reach,
): Promise<Set<string>> {
  const walk = [
    "rev-list",
    "--objects",
    "--no-object-names",
    "--full-history",
    "--missing=allow-any",
  ];
  const starts = [...REFS[on], "--stdin"];
  return new Set(files[0] ? await ask(folder, [...walk, ...starts], ["HEAD", "--", ...files]) : []);
}

/** Those of these files below a folder whose last commit deleted them, or renamed them `to` another. */
export async function findRemovals(folder: string, files: ReadonlySet<string>) {
  const removals = new Map<string, { commit: string; to?: string | undefined }>();
  if (files.size === 0) return removals;
  const flags = ["--no-show-signature", "--relative", "--name-status", "--format=%H", "--stdin"];
  const log = (args: string[], lines: string[]) => ask(folder, ["log", ...flags, ...args], lines);
  const unseen = new Set(files);
  let commit = "";
  for (const line of await log(["--no-renames"], ["HEAD", "--", ...files])) {
    const [status = "", file] = line.split("\t");
    if (file === undefined) commit = status || commit;
    else if (unseen.delete(file) && status === "D") removals.set(file, { commit });
  }
  if (removals.size === 0) return removals;
  const commits = [...removals.values()].map((removal) => removal.commit);
  const renames = (await log(["--no-walk", "-M", "--diff-filter=R"], commits)).join("\n");
  for (const [, from = "", to] of renames.matchAll(/^R\d+\t(.+)\t(.+)$/gm)) {
    const removal = removals.get(from);
    if (removal) removal.to ??= to;
  }
  return removals;
}
