/** The remedies are those that memkeep prints. The meanings are here, since each message says its own. */
import {
  type CauseCode,
  CHECK_PROBLEMS,
  CONCLUSIONS,
  HOLDS,
  PARTIAL_NOTICES,
  PLAIN_NOTICES,
  RUN_FAILURES,
} from "../../agent-runner/src/protocol/causes.ts";
import type { COMMAND_FAILURE_CODES, SkipReason } from "../../agent-runner/src/protocol/codes.ts";
import { remedyFor } from "../../agent-runner/src/protocol/remedies.ts";
import { code, list, table } from "./markdown.ts";

const MEANINGS: Record<CauseCode, string> = {
  "config-missing": "The agent has no config file.",
  "config-invalid": "The config has a typo, an unknown key or a bad value.",
  "format-too-new": "A later release wrote the backup, the config or the state.",
  "lock-held": "Another run of the agent held the lock for too long.",
  "git-missing": "Git is not on the PATH, or is only Apple's stub.",
  "disk-full": "There is no room for the cache or the state.",
  "source-missing": "A source does not exist.",
  "source-empty": "A source has nothing to back up.",
  "project-gone":
    "The project's folder is gone. The run fails if a source went with it, and is otherwise partial.",
  "source-clash": "The tracker has its own `memory/` or `.memkeep/`, or two trackers share a name.",
  "source-encrypted":
    "A plain agent's source is in an [encrypted place](encryption.md#encrypted-places).",
  "too-many-files": "The agent has more files than the [limit](limits.md).",
  "too-deep": "A folder lies deeper than the [limit](limits.md).",
  "remote-unreachable": "The network or the host is down, or has a fault of its own.",
  "remote-timeout": "A transfer stopped making progress.",
  "remote-auth": "The host refused the credentials, or asked for a password.",
  "remote-sso": "The organisation wants the credentials authorised for single sign-on.",
  "remote-ip-refused": "The machine is outside the host's IP allow list.",
  "remote-host-key": "The SSH host key is unknown or has changed.",
  "remote-not-found": "There is no such repo, or no access to it.",
  "remote-foreign": "The repo has content, and is no memkeep backup.",
  "remote-unrelated": "The repo's history was replaced by another.",
  "remote-exposed":
    "The repo is not private. Pushes resume once an anonymous read is refused or, for an internal repo, once the dashboard sees it private.",
  "remote-busy": "The remote's tip kept moving during the run.",
  "remote-format": "The repo has SHA-256 object ids.",
  "remote-damaged":
    "The remote has lost objects, or an encrypted part is missing, damaged, out of order or foreign.",
  "remote-plain": "An encrypted agent's repo holds plain files.",
  "remote-encrypted": "The repo is encrypted, and the agent's config is not.",
  "key-wrong": "No key at hand opens the backup.",
  "push-rejected": "The host refused the push. The message has its words.",
  "push-secret":
    "The host's push protection found a credential. The message has the file, and the host's link to allow it.",
  "push-too-large": "The new files are over the [limit](limits.md), or more than the host takes.",
  "push-lost": "The push was accepted, and a fetch does not show it.",
  "other-agent":
    "The repo belongs to another agent. If you only renamed the agent, run `memkeep backup AGENT --take-over`.",
  "other-writer": "Another machine writes this backup.",
  "taken-over": "The agent has moved to another machine, or this one was removed from its members.",
  "agent-moved": "The agent has left this plain repo for an encrypted one.",
  "agent-moved-out": "The agent has left this repo or branch for another.",
  "key-withdrawn":
    "The config has a key that was withdrawn from the backup, as on an old disk image.",
  unexpected: "Anything else went wrong.",

  loss: "A source [lost text](loss.md). The files that were deleted or blanked are held.",
  secret: "The file has a [credential](secrets.md) in its content or its name.",
  purged: "The file has text that was [purged](secrets.md#purging).",
  unreadable:
    "A file or folder cannot be read, never holds still, is only in iCloud, or is a damaged gzip. It is never taken for deleted.",
  "too-large": "The file is over the [limit](limits.md), or is a gzip that unpacks to more.",
  malformed: "A set-up has JSON, TOML or YAML settings that do not parse.",
  "outside-link": "A link leaves its source. One that stays inside is stored as a link.",

  "source-waiting": "A source has never had a file.",
  "purge-undone": "The remote has text again that was [purged](secrets.md#purging).",
  behind: "The backup has [changes that this machine lacks](merges.md).",
  "file-shrank": "The run [dropped text](loss.md#dropped-text), short of a loss.",
  "purge-unknown":
    "This machine met a [purge](secrets.md#purging) in the last week, and could not work out its text.",
  conflict: "A file has a [conflict copy](merges.md#merges).",
  "taken-in": "The run wrote what a [shared](sharing.md) agent's other machines changed.",
  "source-elsewhere": "Another machine of a shared agent has a source that this one lacks.",
  "agent-added": "A new project [got an agent](agents.md#staying-covered).",
  "source-added": "The run [took in](agents.md#staying-covered) a new folder or file.",
  "file-added": "The first run after an upgrade took a file that was left out before.",
  uncovered: "A set-up has [unknown files](setups.md#what-is-taken), or jobs that it cannot take.",
  "commits-elsewhere": "Someone else committed to the repo.",
  "history-rewound":
    "The remote lost commits. They are [set aside](loss.md#when-a-remote-loses-history).",
  "name-twins": "Two names differ only in letter case or Unicode form.",
  "no-default-branch": "The remote's HEAD names no branch, so a plain clone is empty.",

  "no-token":
    "There is no GitHub token for the repo's owner. A public repo still shows as `exposed`.",
  "token-rejected":
    "GitHub answered 401. The token is tried again once a check interval. Until it works, privacy is not checked.",
  "rate-limited": "GitHub's limit is used up. Nothing is sent with that token until it lifts.",
  "github-down": "GitHub answered 5xx, or not within 15 seconds.",
  "repo-forbidden": "GitHub answered 403.",
  "repo-not-found": "GitHub answered 404: the repo is gone, or the token may not see it.",
  "remote-not-allowed": "The remote is neither on GitHub nor under `MEMKEEP_GIT_REMOTES`.",
  "fetch-failed": "Git could not fetch into the dashboard's mirror.",
  "backup-too-new": "The manifest is in a format that this dashboard does not know.",

  "repo-exposed": "The repo is public, or internal to an enterprise.",
  "drill-failed": "The last [restore drill](dashboard.md#restore-drills) found damage.",
  "commit-lost": "Two checks in a row found that the remote's head lacks the reported commit.",
  "history-lost":
    "The remote [lost history](loss.md#when-a-remote-loses-history), and you have not chosen what becomes of it.",
  silent: "No run was reported for two intervals plus 5 minutes.",
  "machine-revoked": "The agent's machine was revoked, so its reports are refused.",
  removed:
    "`memkeep remove` took the agent off its machine, and you reinstated it on the dashboard.",
  "not-reporting": "The agent is silent, but its remote's head has moved since.",
  "head-too-old": "A watched repo's head is older than its limit.",
  "repo-empty": "A watched repo has no commit.",
  "check-overdue": "No check has succeeded for two check intervals plus 2 minutes.",
  "not-storing":
    "The dashboard cannot write to its database, as on a full disk. `/healthz` answers 503.",
  "repo-claimed": "The manifest names another agent, or a machine that has not reported here.",
  "head-newer":
    "The head has commits that no report names. If they are not its runner's, being away is no excuse.",
  unconfirmed:
    "The remote has not shown the reported commit, or the stored evidence of that is damaged.",
};

/** The remedy of these depends on the case, so each message brings its own. */
const COMMAND_FAILURES: Record<
  (typeof COMMAND_FAILURE_CODES)[number],
  [meaning: string, remedy: string]
> = {
  usage: ["The arguments are wrong. The exit code is 2.", "See `--help`."],
  "adopt-mismatch": [
    "`--adopt` does not name the remote's tip.",
    "Check the repo, and use the commit in the message.",
  ],
  "verify-mismatch": ["The sources differ from a fresh clone.", "Back up, then verify again."],
  "restore-not-found": [
    "There is no such backup, commit, time or path.",
    "Correct `--remote`, `--at` or `--only`.",
  ],
  "restore-refused": [
    "Restoring would harm something, or a target is unknown. Nothing was written.",
    "Use the command in the message.",
  ],
  "restore-incomplete": [
    "Some files could not be put back.",
    "Mend what is listed, and restore again.",
  ],
  "purge-refused": [
    "The exact text is in no snapshot, or is still in the newest or in a rule of the config.",
    "Check the text, or take it out of the notes.",
  ],
  "purge-incomplete": [
    "The purge is done, and the text is still there in another letter case or spelling, or under another ref.",
    "Purge the other spellings, and delete the refs that it names.",
  ],
  "invite-refused": [
    "The invitation is cut short, expired, used, or for another repo.",
    "Copy it again, or make a new one.",
  ],
  "sweep-unreadable": ["A note could not be read.", "Mend or exempt it."],
  "not-connected": ["The command needs a dashboard.", "Run `memkeep connect URL TOKEN`."],
  "dashboard-unreachable": [
    "The dashboard did not answer, or has another key than the pinned one.",
    "Check that it runs, and its address.",
  ],
  "dashboard-refused": [
    "The token is expired or revoked, or the address is wrong.",
    "Get a new line from the Machines page.",
  ],
  "github-unreachable": [
    "GitHub's API did not answer.",
    "Run the command again, and it finishes the job.",
  ],
  "github-refused": [
    "The token is wrong, or lacks a permission.",
    "Use one with the [permissions needed](agents.md#deploy-keys).",
  ],
  "key-failed": [
    "A deploy key could not be made or used.",
    "Install OpenSSH, then run `memkeep rekey AGENT`.",
  ],
  "schedule-failed": [
    "systemd or launchd refused the schedule.",
    "Mend what it said, then run `memkeep install`.",
  ],
  "hook-failed": [
    "A tool's settings file could not be changed. It is untouched.",
    "Mend it, then run `memkeep install`.",
  ],
  "upgrade-failed": [
    "The download was damaged or does not run. The old copy stays.",
    "Run `memkeep upgrade` again.",
  ],
  cancelled: ["You stopped at a prompt.", "None is needed."],
};

const SKIPS: Record<SkipReason, [what: string, canInclude: boolean]> = {
  "env-file": ["`.env`, `.env.local`, `.envrc`, `prod.env`, but not `.env.example`", true],
  "secret-name": [
    "`secrets.md`, `db-passwords.md`, `credentials.json`, `token.txt`, `.netrc`, `secrets/`",
    true,
  ],
  "key-file": ["`id_rsa`, `*.pem`, `*.key`, `*.p12`, `.ssh/`", true],
  "login-store": ["`*.session`, `cookies.txt`, a browser's profile", true],
  installed: ["What can be installed again: `node_modules/`, `.venv/`, `site-packages/`", true],
  image: ["`*.png`, `*.jpg`, `*.gif`, `*.webp`, but not `*.svg`", true],
  transcript: [
    "`<uuid>.jsonl`, `rollout-<time>.jsonl`, `agent-<id>.jsonl`, `transcript.txt`, `transcripts/`, but not `agent-memory.jsonl`",
    true,
  ],
  litter: ["`.DS_Store`, `._*`, `*~`, `*.swp`", true],
  uncovered: ["In a set-up, an [unknown file](setups.md#what-is-taken) that nothing cites", true],
  "side-file": [
    "The `-wal`, `-shm` and `-journal` of a [database](backups.md#databases), which is stored whole",
    false,
  ],
  "git-folder": ["`.git`, in any spelling that a file system takes for it", false],
  "special-file": ["Sockets, FIFOs and devices", false],
  "dangling-link": ["A link to nothing", false],
  "memkeep-home": [
    "memkeep's own config and state, and the backup repo if it lies in a source",
    false,
  ],
  excluded: [
    "What `exclude` matches. A file that was backed up leaves the tip, and the history keeps it",
    false,
  ],
  encrypted: [
    "In a plain agent, what lies in an [encrypted place](encryption.md#encrypted-places)",
    false,
  ],
  "left-out": ["What you [left out](agents.md#leaving-a-project-out)", false],
  "not-setup": ["In a set-up, logins, histories, caches and the like", false],
  "unwanted-link": ["In a set-up, a link to what a set-up never takes", false],
};

function describeCauses(causes: Partial<Record<CauseCode, unknown>>): string[] {
  return (Object.keys(causes) as CauseCode[]).flatMap((name) => {
    const { advice, command, bypass } = remedyFor(name, { agent: "AGENT", remote: "URL" });
    return [
      `### ${name}`,
      MEANINGS[name],
      list([
        `Remedy: ${advice}`,
        ...(command ? [`Command: ${code(command)}`] : []),
        ...(bypass ? [`${bypass.when}: ${code(bypass.command)}. ${bypass.risk}`] : []),
      ]),
    ];
  });
}

export const codesPage = () => [
  "# Codes",
  "Every trouble has a code, a cause and a remedy. Do what the remedy says, then paste its command on the agent's machine, with a value in place of each upper-case word. Once the cause is gone, the next run also ends the trouble by itself.",
  "Some codes have a way past the guard, with its risk. That needs a terminal or `--yes`, and is never shown in JSON or through a pipe, where an agent could read it.",
  "## A run failed",
  ...describeCauses(RUN_FAILURES),
  "## Another command failed",
  ...Object.entries(COMMAND_FAILURES).flatMap(([name, [meaning, remedy]]) => [
    `### ${name}`,
    meaning,
    `- Remedy: ${remedy}`,
  ]),
  "## Held files",
  "A held file keeps its last good version in the backup. All else is backed up, and the run is partial.",
  ...describeCauses(HOLDS),
  "## Notices that make a run partial",
  ...describeCauses(PARTIAL_NOTICES),
  "## Notices",
  "These leave the run verified.",
  ...describeCauses(PLAIN_NOTICES),
  "## Skipped files",
  "A skipped file is listed, and leaves the run verified. Letter case does not matter.",
  table(
    ["Reason", "What", "`include` takes it"],
    Object.entries(SKIPS).map(([name, [what, canInclude]]) => [
      code(name),
      what,
      canInclude ? "Yes" : "No",
    ]),
  ),
  'A note is a `secret-name` only if its name is one or two words that end in "secrets", "passwords" or the like. So `how-to-reset-a-password.md`, `design-tokens.json` and `block-secrets.sh` are judged by their content.',
  "## Dashboard causes",
  "The dashboard shows the codes above as the runner reports them, and adds these from its own [checks](dashboard.md#checks). [States](dashboard.md#states) says which state each one gives.",
  ...describeCauses({ ...CHECK_PROBLEMS, ...CONCLUSIONS }),
];
