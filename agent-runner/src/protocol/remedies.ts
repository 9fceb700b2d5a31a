import type { HoldReason, NoticeCode, RunFailureCode } from "./codes.ts";
import { printable, shellCommand } from "./text.ts";

/** The values that a remedy may quote. They come from reports, so they never go in bare. */
export interface RemedySubject {
  agent: string;
  path?: string | undefined;
  remote?: string | null | undefined;
  commit?: string | null | undefined;
}

export interface Remedy {
  advice: string;
  /** To paste on the agent's machine. */
  command: string;
}

type Recipe = (subject: RemedySubject) => Remedy;

function commandFor(verb: string, { agent }: RemedySubject, flags: string[] = []): string {
  return shellCommand(...["memkeep", verb, agent, ...flags].map(printable));
}

const recipe =
  (advice: string, verb: string, flags: (subject: RemedySubject) => string[] = () => []): Recipe =>
  (subject) => ({
    advice,
    command: commandFor(verb, subject, flags(subject)),
  });

const thenBackup = (advice: string) => recipe(advice, "backup");
const remoteFlag = ({ remote }: RemedySubject) => ["--remote", remote ?? "URL"];
const onlyFlag = ({ path }: RemedySubject) => (path === undefined ? [] : [`--only=${path}`]);
const newRemoteFlag = () => ["--remote", "NEW_EMPTY_REPO_URL"];
const upgrade: Recipe = () => ({
  advice: "A newer memkeep wrote this. Upgrade the runner.",
  command: "memkeep upgrade",
});

const RECIPES: Record<RunFailureCode | HoldReason | NoticeCode, Recipe> = {
  "config-missing": recipe("Put the config file back, or register the agent.", "add", (subject) => [
    "--memory",
    "DIR",
    ...remoteFlag(subject),
  ]),
  "config-invalid": thenBackup("Correct the agent's config file, then back up again."),
  "format-too-new": upgrade,
  "lock-held": thenBackup("Wait for the other run, or end it if it hangs, then back up again."),
  "git-missing": thenBackup("Install git 2.32 or later, then back up again."),
  "disk-full": thenBackup("Free some disk space, then back up again."),
  "source-missing": recipe(
    "Mount it, correct its path in the agent's config, or restore it.",
    "restore",
    onlyFlag,
  ),
  "source-empty": recipe(
    "Check that its disk is mounted and its path is right. If the files are lost, restore them.",
    "restore",
    onlyFlag,
  ),
  "source-clash": thenBackup(
    'Set tracker_folder = "tracker" in the agent\'s config if the tracker uses a name that the backup needs, or rename one of two files with one name.',
  ),
  "too-many-files": thenBackup("Name a narrower source, or add `exclude` rules to the config."),
  "too-deep": thenBackup("Add the folder to `exclude` in the agent's config."),
  "remote-unreachable": thenBackup("Check the network. The next run tries again by itself."),
  "remote-timeout": thenBackup("Check the network. The next run tries again by itself."),
  "remote-auth": recipe(
    "Give this machine write access without a prompt: a credential helper, an SSH key, or a new deploy key.",
    "rekey",
  ),
  "remote-host-key": thenBackup(
    "Connect once with ssh, compare the host's key with the one it publishes, then back up again.",
  ),
  "remote-not-found": recipe(
    "Create the repo or give this machine access to it. If it moved, set its new URL.",
    "add",
    () => ["--remote", "URL"],
  ),
  "remote-foreign": recipe(
    "Use an empty repo. If this one is a backup that a script made, adopt it.",
    "add",
    ({ commit }) => ["--adopt", commit ?? "TIP_COMMIT"],
  ),
  "remote-unrelated": recipe(
    "Find out who replaced the repo. Put its history back, or use a new, empty one.",
    "add",
    newRemoteFlag,
  ),
  "remote-exposed": thenBackup("Make the repo private, then back up again."),
  "remote-busy": thenBackup("Stop whatever else keeps pushing to this repo, then back up again."),
  "remote-damaged": recipe("Create a new, empty repo and back up into it.", "add", newRemoteFlag),
  "push-rejected": thenBackup(
    "Lift what blocks the push (branch protection, a hook, an archived repo, a quota), then back up again.",
  ),
  "push-lost": thenBackup(
    "Check the remote's hooks and any pushInsteadOf in your git config, then back up again.",
  ),
  "other-agent": recipe("Each agent needs a repo of its own.", "add", newRemoteFlag),
  "other-writer": recipe(
    "To move the agent to this machine, restore it here and take over.",
    "restore",
    (subject) => [...remoteFlag(subject), "--take-over"],
  ),
  "taken-over": recipe("If the move was meant, remove the agent from this machine.", "remove"),
  "take-over-refused": recipe("Restore the missing files first.", "restore", () => ["--take-over"]),
  unexpected: recipe("Look at the agent's recent runs, and report this if it lasts.", "log"),

  secret: recipe(
    "Take the credential out of the file. If it is a false alarm, allow it.",
    "allow",
    ({ path }) => ["--", path ?? "PATH"],
  ),
  loss: (subject) => ({
    advice: `If the files were lost, bring them back with \`${commandFor("restore", subject)}\`. If you meant it, accept the loss.`,
    command: commandFor("backup", subject, ["--accept-loss"]),
  }),
  unreadable: thenBackup("Make it readable by your user, or add it to `exclude` in the config."),
  "too-large": thenBackup("Split the file, or add it to `exclude` in the agent's config."),
  "outside-link": thenBackup("Add the link to `follow` or to `exclude` in the agent's config."),

  "source-waiting": thenBackup("Check the source's path. This ends once the source has a file."),
  "project-gone": recipe("If the project moved, move its memory with it.", "restore", () => [
    "--project",
    "NEW_PROJECT_DIR",
  ]),
  "file-shrank": recipe("If that was an accident, bring the file back.", "restore", (subject) => [
    `--only=${subject.path ?? "PATH"}`,
    `--at=${subject.commit ?? "COMMIT"}`,
  ]),
  "commits-elsewhere": recipe("If an old backup script still runs, turn it off.", "log"),
  "history-rewound": recipe("If you purged something, erase the copies set aside.", "forget"),
  "name-twins": thenBackup("Rename one of them, so that a Mac can hold both."),
  "no-default-branch": thenBackup("Make the backup's branch the remote's default branch."),
};

const recipes = new Map<string, Recipe>(Object.entries(RECIPES));

/**
 * The remedy for a failure, hold or notice. It is built here from the code, and never read from a
 * report, so that one machine cannot hand its owner a command to paste on another.
 */
export function remedyFor(code: string, subject: RemedySubject): Remedy {
  return (recipes.get(code) ?? RECIPES.unexpected)(subject);
}

export function remedyText({ advice, command }: Remedy): string {
  return `${advice} Run: ${command}`;
}
