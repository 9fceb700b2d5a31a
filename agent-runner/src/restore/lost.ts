/** `--lost`: which versions of which files bring the lost text back. */
import { fitToHistory } from "../backup/loss/judge.ts";
import { planCommit } from "../backup/plan.ts";
import { listAgentFiles, readSources } from "../backup/read.ts";
import type { LocalAgent } from "../backup/request.ts";
import { loadState } from "../backup/state.ts";
import { writeConfig, type AgentConfig } from "../config/config.ts";
import { isWithin, toTextPath, type RawPath } from "../git/repo-path.ts";
import type { LostFile } from "../machine/agent-state.ts";
import { readCoverageRecord, updateCoverageRecord } from "../machine/coverage-record.ts";
import { findAside } from "../placement/derived-targets.ts";
import type { RestoreRequest } from "../placement/request.ts";
import { isLike } from "../placement/stored-sources.ts";
import type { Situation } from "../placement/targets.ts";
import { Failure } from "../protocol/failure.ts";
import { shellCommand, shortCommit } from "../protocol/text.ts";
import type { Repository } from "../repository/repository.ts";
import { tidyPath } from "./selection.ts";

export interface LostText {
  /** The paths to restore from each commit. */
  byCommit: Map<string, Set<RawPath>>;
  /** Those whose text the remote no longer has. Only `--set-aside` restores them. */
  setAside: RawPath[];
}

/** Judges the sources as a run would, since the last run may have failed first. Dropped text counts if it went along with the loss, or `only` names it. */
export async function findLost(
  agent: LocalAgent,
  { repo, remote, tip }: { repo: Repository; remote: string; tip: string | null },
  { only, setAside }: RestoreRequest,
  now: number,
): Promise<LostText> {
  const base = tip === null ? null : { repo, commit: tip };
  const reading = await readSources(agent, listAgentFiles(agent), base, { ifLacking: "go-on" });
  const state = loadState(agent);
  const past = { ...(await fitToHistory(state, repo, tip)), repo };
  const { lost, dropped } = (await planCommit(agent, reading, { past, now })).loss;
  const files: LostFile[] =
    only === undefined
      ? [...lost, ...dropped.filter(({ atMs }) => lost.some((file) => file.atMs === atMs))]
      : [...lost, ...dropped].filter(({ path }) => isWithin(toTextPath(path), tidyPath(only)));
  // Where the restore reads another repo, text still counts as set aside if the agent's own remote lacks it.
  const known = remote === agent.config.remote ? past.lost : state.lost;
  const goneIds = new Set(known.filter(({ isSetAside }) => isSetAside).map(({ id }) => id));
  const isGone = ({ id }: LostFile) => goneIds.has(id);
  const byCommit = new Map<string, Set<RawPath>>();
  for (const { commit, path } of files.filter((file) => setAside || !isGone(file)))
    byCommit.set(commit, (byCommit.get(commit) ?? new Set<RawPath>()).add(path));
  for (const commit of byCommit.keys()) {
    if ((await repo.resolveCommit(commit)) !== null) continue;
    throw new Failure("restore-not-found", {
      message: `The lost text is in ${shortCommit(commit)}, which neither the remote nor this machine has.`,
      remedy: `If another repo has that commit, run: ${shellCommand("memkeep", "restore", agent.config.name, "--lost", "--set-aside", "--remote", "URL")}`,
    });
  }
  return { byCommit, setAside: [...new Set(files.filter(isGone).map(({ path }) => path))] };
}

/** Points each source that has lost `paths` with its worktree at a folder aside, so that the worktree's path stays free. */
export async function moveWorktreesAside(
  { home, request, sources: stored }: Situation,
  config: AgentConfig,
  paths: Set<RawPath>,
): Promise<AgentConfig> {
  const { name, project } = config;
  const needed = stored.filter(({ entries }) => entries.some((entry) => paths.has(entry.stored)));
  const sources = config.sources.map((own) => {
    const source = needed.find(isLike(own));
    const aside = source && findAside(home, name, { ...source, ...own }, project, project, true);
    return aside ? { ...own, path: aside } : own;
  });
  const left = config.sources.filter((own) => !sources.includes(own)).map(({ path }) => path);
  if (left.length > 0 && !request.dryRun) {
    await writeConfig(home, { ...config, sources });
    // A path that is known would not be taken in from the next worktree of that name.
    const known = readCoverageRecord(home, name).known?.filter((path) => !left.includes(path));
    updateCoverageRecord(home, name, { known });
  }
  return { ...config, sources };
}
