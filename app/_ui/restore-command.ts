import { printable, shellCommand } from "memkeep/protocol/text";

interface Restorable {
  name: string;
  remote: string | null;
}

/** Puts a snapshot, or one file of it, back on the agent's own machine. */
export function restoreCommand({ name }: Restorable, commit: string, path?: string): string {
  const only = path === undefined ? [] : [`--only=${path}`];
  return command(name, "--at", commit.slice(0, 12), ...only);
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
  return command(name, `--remote=${remote ?? "URL"}`, ...targets, "--take-over");
}

function command(...words: string[]): string {
  return shellCommand("memkeep", "restore", ...words.map(printable));
}
