/** Commands to paste on a machine. Their values come from reports, so none goes in bare. */
import { printable, shellWord } from "memkeep/protocol/text";

interface Restorable {
  name: string;
  remote: string | null;
}

interface RestorePoint {
  commit: string;
  /** Without it, the whole snapshot. */
  path: string | undefined;
  /** Whether a machine's config knows the agent's remote and folders. */
  isRegistered: boolean;
}

export function restoreCommand({ name, remote }: Restorable, point: RestorePoint): string {
  const only = point.path === undefined ? [] : [`--only=${point.path}`];
  const from = point.isRegistered ? [] : [`--remote=${remote ?? "URL"}`];
  return memkeep("restore", name, ...from, `--at=${point.commit.slice(0, 12)}`, ...only);
}

/**
 * Moves an agent to another machine. It names no folders, so that one machine's reports cannot
 * choose where files land on another: the runner vets the old paths, and suggests them.
 */
export function takeOverCommand({ name, remote }: Restorable): string {
  return memkeep("restore", name, `--remote=${remote ?? "URL"}`, "--take-over");
}

/** Lists a machine's backups with a one-off GitHub token, and issues new deploy keys. */
export function findBackupsCommand(owner: string, machine: string): string {
  return memkeep("restore", `--owner=${owner}`, `--machine=${machine}`);
}

interface Discovered {
  path: string;
  project: string | null;
  tool: string;
}

/** After its project, and never one that is taken: `add` would point that agent at this folder. */
export function suggestName({ project, tool }: Discovered, taken: Set<string>): string {
  const label = project?.split("/").findLast(Boolean) ?? tool;
  const base =
    label
      .replace(/[^\w.-]+/g, "-")
      .replace(/^[.-]+|-+$/g, "")
      .slice(0, 56) || "agent";
  let name = base;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${base}-${number}`;
  return name;
}

export function addCommand(name: string, { path, project }: Discovered): string {
  const projectFlag = project === null ? [] : [`--project=${project}`];
  return memkeep("add", name, `--memory=${path}`, ...projectFlag, "--remote=REPO_URL");
}

function memkeep(...words: string[]): string {
  // Quoting the value alone reads better, and gives the same word.
  const quoted = words.map(printable).map((word) => {
    const [flag = ""] = /^--[a-z]+=/.exec(word) ?? [];
    return flag + shellWord(word.slice(flag.length));
  });
  return ["memkeep", ...quoted].join(" ");
}
