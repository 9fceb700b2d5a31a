import ignore from "ignore";

/** The manifest's `sweep`: patterns in .gitignore's syntax. `include` wins. */
export interface SweepOptions {
  exempt?: readonly string[];
  include?: readonly string[];
}

const DAY = "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]";

/** Files that hold status by design: daily and session logs, boards, and Cline's two status files. */
const BY_DESIGN = [
  ...[`${DAY}.md`, `${DAY}-[0-9][0-9][0-9][0-9].md`, "daily/", "journal/", "logs/", "sessions/"],
  ...["log.md", "worklog.md", "changelog.md", "session[-_]log.md", "daily[-_]log.md", "board.md"],
  ...["progress.md", "activeContext.md", "rollout_summaries/", "raw_memories.md"],
];

/** A test of whether the sweep leaves a note alone. */
export function exemptions({ exempt = [], include = [] }: SweepOptions): (path: string) => boolean {
  const matcher = (patterns: readonly string[]) =>
    ignore({ allowRelativePaths: true }).add(patterns);
  const [exempted, included] = [matcher([...BY_DESIGN, ...exempt]), matcher(include)];
  return (path) => {
    // People write a pattern from the top of the backup, or from the top of the memory folder.
    const forms = [path, path.slice(path.indexOf("/") + 1)];
    const matches = (patterns: typeof exempted) => forms.some((form) => patterns.ignores(form));
    return matches(exempted) && !matches(included);
  };
}
