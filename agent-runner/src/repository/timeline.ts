/** Splits a history at a point in time. Any run's clock may have been wrong, so the order of commits decides. */
import { HOUR } from "../protocol/time.ts";
import { walkLog, type Commit } from "./history.ts";
import type { Repository } from "./repository.ts";

export interface Period {
  since: number;
  now: number;
}

/** Two machines' clocks may differ by this much, and both be right. */
const SLACK_MS = HOUR;
/** So many earlier dates in a row show that the commit before them was ahead, and not they behind. */
const WITNESSES = 20;
/** The walk ends after so many commits in a row from before the period. */
const LOOK_BACK = 1000;

/** The commits whose clock was not ahead, and that have no later ancestor. They are given oldest first. */
function findWellDated(commits: Commit[], latest: number): Set<Commit> {
  const wellDated = new Set<Commit>();
  let floor = -Infinity;
  for (const [index, commit] of commits.entries()) {
    const next = commits.slice(index + 1, index + 1 + WITNESSES);
    const witnesses = next.filter(({ at }) => at >= floor && at < commit.at);
    if (commit.at < floor || commit.at > latest || witnesses.length === WITNESSES) continue;
    wellDated.add(commit);
    floor = commit.at;
  }
  return wellDated;
}

/**
 * The last commit at or before `since`, and the later ones, of commits that are newest first. A later
 * one with a wrong date gets the latest that it can have been made at. Pure.
 */
export function splitByTime(commits: Commit[], { since, now }: Period) {
  const wellDated = findWellDated(commits.toReversed(), Math.max(since, now + SLACK_MS));
  const later: Commit[] = [];
  for (const commit of commits) {
    if (!wellDated.has(commit)) later.push({ ...commit, at: later.at(-1)?.at ?? now });
    else if (commit.at > since) later.push(commit);
    else return { last: commit, later };
  }
  return { last: null, later };
}

/** With `known`, `later` has only the commits after that one. */
export async function splitHistory(repo: Repository, tip: string, period: Period, known?: string) {
  const commits: Commit[] = [];
  let earlier = 0;
  for await (const { commit, parent, at } of walkLog(repo, [tip], ["--first-parent"])) {
    commits.push({ commit, parent, at });
    earlier = at <= period.since ? earlier + 1 : 0;
    if (commit === known || earlier === LOOK_BACK) break;
  }
  const { last, later } = splitByTime(commits, period);
  return { last, later: later.filter(({ commit }) => commit !== known) };
}
