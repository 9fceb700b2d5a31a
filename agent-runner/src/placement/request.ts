import type { AgentConfig, Source } from "../config/config.ts";

/** What the user asked for, with every path absolute. */
export interface RestoreRequest {
  agent: string;
  /** Absent for the remote in the agent's config. */
  remote?: string | undefined;
  /** For a take-over: a git bundle to read in place of the remote, which only later backups use. */
  bundle?: string | undefined;
  /** The file of the key that opens an encrypted backup. */
  identity?: string | undefined;
  recipient?: string[] | undefined;
  dashboardReads?: boolean | undefined;
  /** From `--tracker` and `--memory`. */
  named: Source[];
  project?: string | undefined;
  at?: string | undefined;
  only?: string | undefined;
  overwrite?: boolean | undefined;
  takeOver?: boolean | undefined;
  /** Take the manifest's paths for the sources that have no other target. */
  yes?: boolean | undefined;
  /** Real paths that the owner has agreed to, though `yes` alone would not take them. */
  approved?: string[] | undefined;
  /** The targets that `yes` or the owner accepted, by their source's path in the manifest. */
  accepted?: Record<string, string> | undefined;
  /** False to make a project's folder without its code. */
  clone?: boolean | undefined;
  /** Agents that are restored with this one, and so may share its folders. */
  companions?: string[] | undefined;
  /** The agent that has these notes here, and is retired next. Its rules and other sources go on in this one. */
  replaced?: AgentConfig | undefined;
  /** Restore only lost text, and merge it into any newer text. */
  lost?: boolean | undefined;
  /** With `lost`, also the text that the remote no longer has, which the owner may have removed on purpose. */
  setAside?: boolean | undefined;
  /** It finishes a restore that was cut short, so what was written since stays. */
  resume?: boolean | undefined;
  /** False for a take-over that is to set up no schedule, or no hooks. */
  schedule?: boolean;
  hook?: boolean;
  dryRun?: boolean | undefined;
}
