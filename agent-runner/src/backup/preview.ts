import type { AgentConfig } from "../config/config.ts";
import { toTextPath, type RawPath } from "../git/repo-path.ts";
import { NO_LOSS } from "../machine/agent-state.ts";
import type { Home } from "../machine/home.ts";
import { isUserFile } from "../protocol/layout.ts";
import { describeContents, type Contents } from "./describe.ts";
import { planCommit } from "./plan.ts";
import { listAgentFiles, readSources, type Base } from "./read.ts";

export interface Preview extends Contents {
  /** Paths in the repo. */
  added: string[];
  modified: string[];
  deleted: string[];
  /** Any .gitignore in the sources, which has no power over the backup. */
  ignoreFiles: string[];
}

/** No machine is named in a preview, so none has to be made for it. */
const NO_MACHINE = { id: "preview", name: "preview" };

/** What a backup on top of `base` would do. It writes nothing, and throws what that run would. */
export async function previewBackup(
  home: Home,
  config: AgentConfig,
  base: Base | null = null,
): Promise<Preview> {
  const agent = { home, machine: NO_MACHINE, config };
  const reading = await readSources(agent, listAgentFiles(agent), base);
  const plan = await planCommit(agent, reading, {
    past: base && { ...NO_LOSS, repo: base.repo },
    now: Date.now(),
  });
  const shown = (paths: RawPath[]) => paths.filter(isUserFile).map(toTextPath).sort();
  const { added, modified, deleted } = plan.difference;
  return {
    ...describeContents(plan, []),
    added: shown(added),
    modified: shown(modified),
    deleted: shown(deleted),
    ignoreFiles: shown([...plan.tree.keys()].filter((path) => /(^|\/)\.gitignore$/.test(path))),
  };
}
