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
  const places = point.isRegistered
    ? []
    : [`--remote=${remote ?? "URL"}`, "--tracker=TRACKER_DIR", "--memory=MEMORY_DIR"];
  return memkeep("restore", name, `--at=${point.commit.slice(0, 12)}`, ...only, ...places);
}

/**
 * Moves an agent to another machine. `restore` takes its targets from flags alone, so the paths
 * that the agent reported are spelled out, for the owner to read and change.
 */
export function takeOverCommand(
  { name, remote }: Restorable,
  sources: { kind: string; name?: string | undefined; path: string }[],
): string {
  const targets = sources.map(({ kind, name: folder, path }) =>
    kind === "tracker" ? `--tracker=${path}` : `--memory=${folder ? `${folder}=` : ""}${path}`,
  );
  return memkeep("restore", name, `--remote=${remote ?? "URL"}`, ...targets, "--take-over");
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
