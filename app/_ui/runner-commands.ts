/** Commands to paste on a machine. Their values come from reports, so none goes in bare. */
import { parseRemote } from "memkeep/protocol/remote-url";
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

export interface Stranded extends Restorable {
  /** OWNER/REPO, for a backup on GitHub. */
  repo: string | null;
  /** As the backup's manifest has it. */
  project: string | null;
}

/** The lost machine wrote this path, so it may not be a home folder or lead into a hidden one. */
export function isPlainProject(project: string | null): project is string {
  return project !== null && /^~?(\/[^./][^/]*)+$/.test(project);
}

/** An SSH key is lost with its machine, and GitHub can issue another. */
export function needsNewKey({ remote, repo }: Stranded): boolean {
  return repo !== null && parseRemote(remote ?? "")?.protocol === "ssh";
}

/**
 * Moves an agent to another machine. The project is the only folder that it names: the runner
 * derives the others from that, and vets them.
 */
export function takeOverCommand(agent: Stranded): string {
  const { name, remote, repo, project } = agent;
  const from = needsNewKey(agent) ? `--owner=${repo}` : `--remote=${remote ?? "URL"}`;
  const into = isPlainProject(project) ? [`--project=${project}`] : [];
  return memkeep("restore", name, from, ...into, "--take-over");
}

interface Discovered {
  path: string;
  project: string | null;
  tool: string;
  /** Separated by commas. */
  flags: string;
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

/** It names no repo, so the runner asks for one. */
export function addCommand(name: string, { path, project, flags }: Discovered): string {
  // A project that is gone would make every run partial.
  const hasProject = project !== null && !flags.split(",").includes("orphaned");
  return memkeep("add", name, `--memory=${path}`, ...(hasProject ? [`--project=${project}`] : []));
}

function memkeep(...words: string[]): string {
  // Quoting the value alone reads better, and gives the same word.
  const quoted = words.map(printable).map((word) => {
    const [flag = ""] = /^--[a-z]+=/.exec(word) ?? [];
    return flag + shellWord(word.slice(flag.length));
  });
  return ["memkeep", ...quoted].join(" ");
}
