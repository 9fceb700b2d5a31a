/**
 * Every cause of trouble that a backup can have, with its remedy, scope and patience. The types of the
 * codes come from these rows, so a new cause is one entry, and a code without a row does not compile.
 */

/** The values that a command may quote. They come from reports, so they never go in bare. */
export interface RemedySubject {
  agent: string;
  path?: string | undefined;
  remote?: string | null | undefined;
  commit?: string | null | undefined;
}

/** The words that follow `memkeep`, not yet quoted. */
export type CommandWords = (subject: RemedySubject) => string[];

/** Who shares one fault, and so one alert. */
type Scope =
  | { scope: "agent" }
  /** Every agent of the machine that is backed up into the same repo. */
  | { scope: "repo" }
  /** Every agent whose remote is on the same host. */
  | { scope: "host" }
  /** Every agent of the machine. The title follows the machine's name. */
  | { scope: "machine"; title: string }
  /** Every agent that is checked with the same token, which the reason names. */
  | { scope: "token"; title: string }
  /** Every agent that the dashboard fails to check for this reason. */
  | { scope: "dashboard"; title: string };

export type Cause = Scope & {
  /** A passing cause usually ends by itself, so it deserves an alert only once it lasts. */
  patience: "none" | "passing";
  advice: string;
  /** Safe to paste on the agent's machine. Null where the cure lies elsewhere. */
  command: CommandWords | null;
  /** The remedy instead, where the trouble has a path. */
  withPath?: { advice: string; command: CommandWords };
  /** A way past the guard. It is for the owner, and never shown to an agent. */
  bypass?: { when: string; risk: string; command: CommandWords };
  /** Told once above the fleet, and not on the row of each agent that has it. */
  isFleetWide?: true;
};

const forAgent =
  (verb: string, ...flags: string[]): CommandWords =>
  ({ agent }) => [verb, agent, ...flags];

const backup = forAgent("backup");
const addNewRepo = forAgent("add", "--remote", "NEW_EMPTY_REPO_URL");
/** With a remote, `add` needs no sources: the machine has kept the config that it last used. */
const addAgain: CommandWords = ({ agent, remote }) =>
  remote
    ? ["add", agent, "--remote", remote]
    : ["add", agent, "--memory", "DIR", "--remote", "URL"];
/** Only where an agent has a deploy key does its failure have a path: that of the key's file. */
const rekeyIfKeyed: CommandWords = (subject) =>
  (subject.path === undefined ? backup : forAgent("rekey"))(subject);
const restorePath: CommandWords = ({ agent, path }) =>
  path === undefined ? ["restore", agent] : ["restore", agent, `--only=${path}`];

/** Most causes are one agent's own, and wait for the owner. */
const own = { scope: "agent", patience: "none" } as const;
const passing = { scope: "agent", patience: "passing" } as const;
const ofRepo = { scope: "repo", patience: "none" } as const;
const ofHost = { scope: "host", patience: "passing" } as const;
const ofMachine = (title: string) => ({ scope: "machine", patience: "none", title }) as const;
const ofToken = (title: string) => ({ scope: "token", patience: "none", title }) as const;
const ofDashboard = (title: string) => ({ scope: "dashboard", patience: "none", title }) as const;

const joinHere = {
  ...own,
  advice:
    "To have the agent on both machines, run memkeep invite AGENT --name NAME on the other one. Then join here, which merges this machine's notes. If the other one is gone, use restore --take-over instead.",
  command: () => ["join"],
};

const projectGone = {
  ...own,
  advice:
    "If the project was deleted, `memkeep remove` retires its agent and keeps the backup. If the project moved, move its memory with it.",
  command: forAgent("restore", "--project", "NEW_PROJECT_DIR"),
  withPath: {
    advice: "Move the project's memory with it.",
    command: ({ agent, path = "" }) => ["restore", agent, "--project", path],
  },
} satisfies Cause;

const acceptLoss = (when: string) => ({
  when,
  risk: "The text leaves the latest backup, and a restore no longer brings it back. It stays in the history.",
  command: forAgent("backup", "--accept-loss"),
});

const loss = {
  ...own,
  advice: "Bring back what was lost. Newer text stays as it is.",
  command: forAgent("restore", "--lost"),
  bypass: acceptLoss("If you meant to delete it"),
};

/** The owner may have rewritten the history by hand to remove a secret, so `put-back` asks first. */
const rewound = {
  ...own,
  advice:
    "If that was an accident, put the history back. The command asks first, and keeps today's files.",
  command: forAgent("put-back"),
  bypass: {
    when: "If you removed that history on purpose",
    risk: "The copies that were set aside are erased for good, on the machine and on the dashboard.",
    command: forAgent("forget"),
  },
};

const openWithRecoveryKey = {
  ...own,
  advice: "Open it with a recovery key. That gives this machine a key of its own.",
  command: (({ agent, remote }) => [
    "restore",
    agent,
    "--remote",
    remote ?? "URL",
    "--identity",
    "RECOVERY_KEY_FILE",
    "--take-over",
  ]) satisfies CommandWords,
};

/** Why a run failed. */
export const RUN_FAILURES = {
  "config-missing": {
    ...own,
    advice: "Put the config file back, or register the agent.",
    command: addAgain,
  },
  "config-invalid": {
    ...own,
    advice: "Correct the agent's config file, then back up again.",
    command: backup,
  },
  "format-too-new": {
    ...ofMachine("needs a newer runner"),
    advice: "A newer memkeep wrote this. Upgrade the runner.",
    command: () => ["upgrade"],
  },
  "lock-held": {
    ...passing,
    advice: "Wait for the other run, or end it if it hangs, then back up again.",
    command: backup,
  },
  "git-missing": {
    ...ofMachine("has no usable git"),
    advice: "Install git 2.32 or later, then back up again.",
    command: backup,
  },
  "disk-full": {
    ...ofMachine("has a full disk"),
    advice: "Free some disk space, then back up again.",
    command: backup,
  },
  "source-missing": {
    ...own,
    advice: "Mount it, correct its path in the agent's config, or restore it.",
    command: restorePath,
  },
  "source-empty": {
    ...own,
    advice:
      "Check that its disk is mounted and its path is right. If the files are lost, restore them.",
    command: restorePath,
    bypass: acceptLoss("If you meant to empty it"),
  },
  "project-gone": projectGone,
  "source-clash": {
    ...own,
    advice:
      'Set tracker_folder = "tracker" in the agent\'s config if the tracker uses a name that the backup needs, or rename one of two files with one name.',
    command: backup,
  },
  "source-encrypted": {
    ...own,
    advice: "Take that source out of this agent's config, or encrypt this agent too.",
    command: forAgent("add", "--encrypt", "--remote", "NEW_EMPTY_REPO_URL"),
  },
  "too-many-files": {
    ...own,
    advice: "Name a narrower source, or add `exclude` rules to the config.",
    command: backup,
  },
  "too-deep": {
    ...own,
    advice: "Add the folder to `exclude` in the agent's config.",
    command: backup,
  },
  "remote-unreachable": {
    ...ofHost,
    advice:
      "Check the network. The next run tries again by itself. A Mac needs Local Network access for node to reach a host there.",
    command: backup,
  },
  "remote-timeout": {
    ...ofHost,
    advice: "Check the network. The next run tries again by itself.",
    command: backup,
  },
  "remote-auth": {
    ...ofMachine("is refused by a remote"),
    advice:
      "Give this machine write access without a prompt: a credential helper, an SSH key, or a new deploy key from `memkeep rekey`.",
    command: rekeyIfKeyed,
  },
  "remote-sso": {
    ...ofRepo,
    advice:
      "Authorise the token or SSH key for the organisation's single sign-on, in your settings on GitHub, then back up again.",
    command: backup,
  },
  "remote-ip-refused": {
    ...ofMachine("is outside a remote's IP allow list"),
    advice:
      "Join the network or VPN that is allowed, or have this address added, then back up again.",
    command: backup,
  },
  "remote-host-key": {
    ...ofMachine("does not trust a remote's host key"),
    advice:
      "Compare the host's key with the one that it publishes. With your own SSH key, connect once with ssh. With a deploy key, rekey pins the published one.",
    command: rekeyIfKeyed,
  },
  "remote-not-found": {
    ...ofRepo,
    advice:
      "Create the repo again, empty and private, or give this machine access to it. Then back up. If it moved, first give `memkeep add` its new URL.",
    command: backup,
  },
  "remote-foreign": {
    ...own,
    advice: "Use an empty repo. If this one is a backup that a script made, adopt it.",
    command: addNewRepo,
    bypass: {
      when: "If it is a backup that a script made",
      risk: "The agent's notes replace the files on its default branch, for all who can read the repo. The old files stay in the history.",
      command: ({ agent, commit }) => ["add", agent, "--adopt", commit ?? "TIP_COMMIT"],
    },
  },
  "remote-unrelated": {
    ...own,
    advice:
      "Find out who replaced the repo. Go on in a new, empty one. `memkeep put-back` then returns the backup's own history.",
    command: addNewRepo,
  },
  // Passing, because the dashboard has already told of the repo as `repo-exposed`.
  "remote-exposed": {
    ...ofRepo,
    patience: "passing",
    advice: "Make the repo private, then back up again.",
    command: backup,
  },
  "remote-busy": {
    ...passing,
    advice: "Stop whatever else keeps pushing to this repo, then back up again.",
    command: backup,
  },
  "remote-format": {
    ...own,
    advice: "Create a new, empty repo with SHA-1 object ids: git init --bare --object-format=sha1.",
    command: addNewRepo,
  },
  "remote-damaged": {
    ...own,
    advice:
      "If someone's commit did this, undo that with git revert. Otherwise back up into a new, empty repo, where the history starts anew.",
    command: addNewRepo,
  },
  "remote-plain": {
    ...own,
    advice:
      "An encrypted backup needs a repo of its own. If this was one, find out who replaced it.",
    command: addNewRepo,
  },
  "remote-encrypted": openWithRecoveryKey,
  "key-wrong": openWithRecoveryKey,
  "push-rejected": {
    ...ofRepo,
    advice:
      "Lift what blocks the push (branch protection, a hook, an archived repo, a quota), then back up again.",
    command: backup,
  },
  "push-secret": {
    ...own,
    advice: "Take the credential out of the file, then back up again.",
    command: backup,
  },
  "push-too-large": {
    ...own,
    advice:
      "Add the largest folders to `exclude` in the agent's config, and back up. Then take them out of it, one backup at a time.",
    command: backup,
  },
  "push-lost": {
    ...own,
    advice:
      "Check the remote's hooks and any pushInsteadOf in your git config, then back up again.",
    command: backup,
  },
  "other-agent": {
    ...own,
    advice: "Each agent needs a repo, or a branch, of its own.",
    command: addNewRepo,
  },
  "other-writer": {
    ...joinHere,
    advice: `If that is another project or someone else's, give this agent a repo of its own with memkeep add. ${joinHere.advice}`,
    bypass: {
      when: "If the agent is to move to this machine",
      risk: "The other machine's backups of it stop.",
      command: ({ agent, remote }) => [
        "restore",
        agent,
        ...(remote ? ["--remote", remote] : []),
        "--take-over",
      ],
    },
  },
  "taken-over": {
    ...joinHere,
    bypass: {
      when: "If the agent is to stay on one machine",
      risk: "Notes that are in no backup make this the machine that writes it again. With none, the agent leaves this one.",
      command: (subject) =>
        (subject.path ? forAgent("restore", "--take-over") : forAgent("remove"))(subject),
    },
  },
  "agent-moved": {
    ...own,
    advice:
      "If the agent is shared, have the machine that moved it invite this one again, and join. Otherwise go on from the encrypted repo, which a recovery key opens.",
    command: ({ agent, path }) => openWithRecoveryKey.command({ agent, remote: path }),
  },
  "agent-moved-out": {
    ...own,
    advice:
      "Go on in its new repo. If that takes a deploy key, `memkeep rekey` makes one. On a machine that lacks the agent, restore from there.",
    command: ({ agent, path }) => addAgain({ agent, remote: path ?? "URL" }),
  },
  "key-withdrawn": {
    ...own,
    advice:
      "This machine's config is older than the backup. Catch up with it, which drops the key here too.",
    command: forAgent("restore", "--take-over"),
  },
  unexpected: {
    ...own,
    advice: "Back up again. If this lasts, report it with what `memkeep log` shows.",
    command: backup,
  },
} satisfies Record<string, Cause>;

/** The guards, worst first. A held file keeps its last good version, and the run is partial. */
export const HOLDS = {
  loss,
  secret: {
    ...own,
    advice: "Take the credential out of the file, then back up again.",
    command: backup,
    bypass: {
      when: "If it is no credential",
      risk: "The file is pushed as it is. A real credential would stay in the repo's history, for all who can read it.",
      command: ({ agent, path }) => ["allow", agent, "--", path ?? "PATH"],
    },
  },
  purged: {
    ...own,
    advice: "The file still has text that was purged. Take that out, then back up again.",
    command: backup,
  },
  unreadable: {
    ...own,
    advice:
      "Make it readable by your user, or add it to `exclude` in the config. On a Mac, give node Full Disk Access, and keep iCloud files downloaded. A database is read once its program leaves it at rest.",
    command: backup,
  },
  "too-large": {
    ...own,
    advice: "Split the file, or add it to `exclude` in the agent's config.",
    command: backup,
  },
  malformed: {
    ...own,
    advice:
      "Mend the file's syntax, or add it to `exclude` in the agent's config. Credentials cannot be taken out of settings that do not parse.",
    command: null,
  },
  "outside-link": {
    ...own,
    advice: "Add the link to `follow` or to `exclude` in the agent's config.",
    command: backup,
  },
} satisfies Record<string, Cause>;

/** Notices that make a run partial. */
export const PARTIAL_NOTICES = {
  loss,
  "source-waiting": {
    ...own,
    advice: "Check the source's path. This ends once the source has a file.",
    command: backup,
  },
  "project-gone": projectGone,
  "purge-undone": {
    ...own,
    advice: "If a note has the text again, take it out. Then purge it once more.",
    command: forAgent("purge"),
  },
  behind: {
    ...own,
    advice:
      "Look at what waits, and take it in. Until then the backup keeps it, and goes on with this machine's other changes.",
    command: forAgent("pull"),
    bypass: {
      when: "If those changes are not wanted",
      risk: "This machine's version goes back on top. The other stays in the history.",
      command: forAgent("pull", "--reject"),
    },
  },
} satisfies Record<string, Cause>;

/** Notices that leave a run verified. */
export const PLAIN_NOTICES = {
  // It is also the remedy for each entry of a run's `gone` that is no part of a loss.
  "file-shrank": {
    ...own,
    advice: "If that was an accident, bring the text back. Newer text stays as it is.",
    command: ({ agent, path, commit }) => [
      ...["restore", agent, "--lost"],
      `--only=${path ?? "PATH"}`,
      `--at=${commit ?? "COMMIT"}`,
    ],
  },
  // One for each conflict copy, at every run until that copy is deleted.
  conflict: {
    ...own,
    advice:
      "Both sides changed the same part, and the other version lies beside the file. Compare the two, and keep what is right.",
    command: forAgent("conflicts"),
  },
  "taken-in": { ...own, advice: "The history has each earlier version.", command: null },
  "source-elsewhere": {
    ...own,
    advice: "To have it here too, give `memkeep add` the agent's name, and --tracker or --memory.",
    command: null,
  },
  "agent-added": {
    ...own,
    advice: "To leave it out from now on, give its name to `memkeep remove`.",
    command: null,
  },
  "source-added": {
    ...own,
    advice: "To leave it out from now on, take it out of the agent's config.",
    command: null,
  },
  "file-added": {
    ...own,
    advice:
      "To leave it out, add it to `exclude` in the agent's config. The history keeps it until a purge.",
    command: null,
  },
  uncovered: {
    ...own,
    advice:
      "Add each path to `include` or `exclude` in the agent's config. On a terminal, `memkeep backup` asks about unknown ones.",
    command: null,
  },
  "commits-elsewhere": {
    ...own,
    advice: "If an old backup script still runs, turn it off.",
    command: forAgent("log"),
  },
  "history-rewound": rewound,
  "purge-unknown": {
    ...own,
    advice:
      "Give the same text to `memkeep purge` on this machine, which then holds each note that has it.",
    command: null,
  },
  "name-twins": {
    ...own,
    advice: "Rename one of them, so that a Mac can hold both.",
    command: backup,
  },
  "no-default-branch": {
    ...own,
    advice: "Make the backup's branch the remote's default branch.",
    command: backup,
  },
} satisfies Record<string, Cause>;

/** Why the dashboard could not check a remote. */
export const CHECK_PROBLEMS = {
  "no-token": {
    ...ofToken("The dashboard lacks a GitHub token"),
    isFleetWide: true,
    advice: "Add a GitHub token for the repo's owner in Settings, with read access to contents.",
    command: null,
  },
  "token-rejected": {
    ...ofToken("GitHub rejects the dashboard's token"),
    isFleetWide: true,
    advice: "Replace the GitHub token in Settings, or in MEMKEEP_GITHUB_TOKEN.",
    command: null,
  },
  "rate-limited": {
    ...ofDashboard("GitHub's rate limit holds up the checks"),
    patience: "passing",
    isFleetWide: true,
    advice: "Checks resume by themselves. If this recurs, raise MEMKEEP_CHECK_SECONDS.",
    command: null,
  },
  "github-down": {
    ...ofHost,
    isFleetWide: true,
    advice: "Checks resume by themselves. If this lasts, check the dashboard's network.",
    command: null,
  },
  "repo-forbidden": {
    ...ofDashboard("GitHub refuses access to a backup"),
    advice: "Give the token read access to the repo's contents, and authorise it for SSO.",
    command: null,
  },
  "repo-not-found": {
    ...ofDashboard("A backup cannot be found on GitHub"),
    advice:
      "Let the GitHub token see the repo. If it was deleted, create it again, empty and private, and back up. If it had a deploy key, run `memkeep rekey` first.",
    command: backup,
  },
  "remote-not-allowed": {
    ...ofDashboard("The dashboard may not read a backup's remote"),
    advice: "Add the remote's prefix to MEMKEEP_GIT_REMOTES, and restart the dashboard.",
    command: null,
  },
  "fetch-failed": {
    ...ofHost,
    advice: "Check that the dashboard's user can fetch the remote without a prompt.",
    command: null,
  },
  "backup-too-new": {
    ...ofDashboard("The dashboard is too old to read a backup"),
    advice: "Upgrade the dashboard.",
    command: null,
  },
} satisfies Record<string, Cause>;

/** What the dashboard concludes from its evidence. */
export const CONCLUSIONS = {
  "repo-exposed": {
    ...own,
    advice: "Make the repo private, and treat what it holds as seen. Then back up.",
    command: backup,
  },
  "drill-failed": {
    ...own,
    advice: "Create a new, empty repo and back up into it.",
    command: addNewRepo,
  },
  "commit-lost": {
    ...own,
    advice: "Find out who rewrote the remote. A backup puts the files back on it.",
    command: backup,
  },
  "history-lost": {
    ...rewound,
    advice:
      "Put it back, which asks first and keeps today's files. If the machine has no copy, the agent's page has one. If it went on purpose, forget it there.",
  },
  silent: {
    ...ofMachine("has gone silent"),
    advice:
      "Check that the machine, or its WSL, is up. If this comes back, `memkeep doctor` says why.",
    command: backup,
  },
  "machine-revoked": {
    ...ofMachine("was revoked"),
    advice:
      "Connect it again with the line that Machines gives under Add a machine, or retire its agents.",
    command: null,
  },
  removed: {
    ...own,
    advice: "Register it again, or retire it here.",
    command: addAgain,
  },
  "not-reporting": {
    ...ofMachine("pushes, but does not report"),
    advice:
      "Backups arrive and reports do not. Mend the link to the dashboard, which `memkeep doctor` tests, then back up. A Mac needs Local Network access for node to reach one there.",
    command: backup,
  },
  "head-too-old": {
    ...own,
    advice: "Check the job that backs up this repo, or raise the limit on its age.",
    command: null,
  },
  "repo-empty": {
    ...passing,
    advice: "Check the URL, and the job that should fill this repo.",
    command: null,
  },
  "check-overdue": {
    ...ofDashboard("The dashboard's checks are overdue"),
    patience: "passing",
    isFleetWide: true,
    advice: "Look at the dashboard's log. A large fleet needs a higher MEMKEEP_CHECK_SECONDS.",
    command: null,
  },
  "not-storing": {
    ...ofDashboard("The dashboard cannot write to its database"),
    patience: "passing",
    isFleetWide: true,
    advice:
      "Free some space where its database is, or see its log. Backups go on, and their reports wait on the machines.",
    command: null,
  },
  "repo-claimed": {
    ...own,
    advice:
      "If the agent moved, connect its new machine. If not, `memkeep status` there says who writes.",
    command: null,
  },
  "head-newer": {
    ...passing,
    advice: "Something else pushed, or a report is late. A backup settles it.",
    command: backup,
  },
  unconfirmed: {
    ...passing,
    advice: "The next check settles it. If this lasts, back up again.",
    command: backup,
  },
} satisfies Record<string, Cause>;

export const CAUSES = {
  ...RUN_FAILURES,
  ...HOLDS,
  ...PARTIAL_NOTICES,
  ...PLAIN_NOTICES,
  ...CHECK_PROBLEMS,
  ...CONCLUSIONS,
};

export type CauseCode = keyof typeof CAUSES;

/** For a code of an older or newer runner. If the trouble is still there, a backup prints its remedy. */
const UNKNOWN_CAUSE: Cause = {
  ...own,
  advice:
    "A runner of another release reported this cause. Back up on its machine, and do what it prints.",
  command: backup,
};

const causesByCode = new Map<string, Cause>(Object.entries(CAUSES));

export function causeOf(code: string): Cause {
  return causesByCode.get(code) ?? UNKNOWN_CAUSE;
}
